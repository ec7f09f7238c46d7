/* Compiling ahead of time, running from the file, and preparing. Mocks play the driver and the compiler, and the mock
 * driver prints each image that it loads. */
#include "backends/gpu/archive.h"
#include "support.h"

#include <einkorn/einkorn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

EK_KERNELS_BEGIN
EK_FOR(scale, (i), ek_inout(double, 1, v), ek_constant(int, factor)) { ek_at(v, i) *= factor; }
EK_FOR(number, (i, j), ek_out(double, 2, m)) { ek_at(m, i, j) = (double)(i - j); }
EK_TEAM_FOR(stage, team, ek_scratch(int, 1, room)) {
  EK_THREAD_FOR(team, k, 0, 4) ek_at(room, k) = 0;
}
EK_KERNELS_END

EK_FOR(on_host_alone, (i), ek_out(double, 1, v)) { ek_at(v, i) = (double)getpid(); }

static int from_environment(const char *name) { return getenv(name) ? (int)strtol(getenv(name), NULL, 10) : 0; }

/* Launches `number`, and `scale` with the constant FACTOR, unless that is 0. With MORE it launches every sort of thing
 * that a file must serve. */
EK_TEST_CHILD(program) {
  ek_init(NULL, NULL);
  ek_exec *const exec = ek_default_exec();
  if (getenv("PREPARE")) ek_prepare(exec);
  printf("begins on %s\n", ek_exec_name(exec));
  ek_view(double, 1) v;
  ek_view(double, 2) m, left;
  ek_alloc(&v, "v", exec, 900);
  ek_alloc(&m, "m", exec, 70, 90);
  ek_alloc_with(&left, "left", EK_OPTIONS(.exec = exec, .layout = EK_LEFT), 70, 90);
  number(ek_range2(exec, 0, 70, 0, 90), m);
  if (from_environment("FACTOR")) scale(ek_range(exec, 0, 900), v, from_environment("FACTOR"));
  if (getenv("MORE")) {
    for (int factor = 1; factor < 100; factor++) scale(ek_range(exec, 0, 900), v, factor);
    number(ek_range2(exec, 0, 70, 0, 90), left);
    for (int lanes = 1; lanes <= 32; lanes *= 2) stage(ek_teams(exec, 3, 5, lanes), ek_thread_shape(4));
    ek_copy(left, m);
    ek_fill(v, 1.5);
    ek_sort(exec, v);
  }
  ek_release(v), ek_release(m), ek_release(left);
  return (int)ek_finalize();
}

#define run(...) ek_test_run_child("program", __VA_ARGS__, NULL)
#define NO_NVRTC "EINKORN_NVRTC=/nowhere"

/* "NAME=value", which lasts until the next call but three. */
static const char *setting(const char *name, const char *value) {
  static char texts[4][PATH_MAX];
  static int turn;
  char *const text = texts[turn++ % 4];
  (void)snprintf(text, PATH_MAX, "%s=%s", name, value);
  return text;
}

static int count_in(const char *text, const char *words) {
  int count = 0;
  for (; (text = strstr(text, words)); text++) count++;
  return count;
}

static int loads_after_the_start(const ek_test_outcome *outcome) {
  assert_int_equal(outcome->status, 0);
  return count_in(strstr(outcome->out, "begins on cuda"), "loads");
}

static const char *file;

/* Makes the file that the tests share, from the recordings of two runs. */
static int make_file(void) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/tests/mock", getenv("EK_BUILD_DIR"));
  setenv("LD_LIBRARY_PATH", path, 1);
  (void)snprintf(path, sizeof path, "%s/tests/mock/libmock_nvrtc.so", getenv("EK_BUILD_DIR"));
  setenv("EINKORN_NVRTC", path, 1);
  setenv("EINKORN_CACHE_DIR", "off", 1);
  setenv("MOCK_TRACE", "1", 1);
  unsetenv("EINKORN_BACKEND");
  file = ek_test_path("program.kernels");
  const char *const record = setting("EINKORN_RECORD", ek_test_path("recording"));
  assert_int_equal(run(record, "EINKORN_BACKEND=sim", NO_NVRTC, "FACTOR=7").status, 0);
  assert_int_equal(run(record, "EINKORN_BACKEND=serial", NO_NVRTC, "FACTOR=8").status, 0);
  const ek_test_outcome made = run(record, setting("EINKORN_PRECOMPILE", file), "EINKORN_ARCH=sm_80,sm_90");
  assert_contains(made.err, "3 compiled, 0 refused, 1 for the host only");
  assert_contains(made.err, "3 recorded variants");
  assert_string_equal(made.out, "");
  return made.status;
}

static int set_up(void **state) {
  (void)state;
  if (!file) assert_int_equal(make_file(), 0);
  setenv("EINKORN_THREADS", "1", 1); /* for the mock driver */
  return setenv("EINKORN_KERNELS", file, 1);
}

static void auto_takes_the_gpu_with_the_file_and_no_compiler(void **state) {
  (void)state;
  assert_contains(run(NO_NVRTC, "EINKORN_KERNELS=off").out, "begins on threads");
  const ek_test_outcome outcome = run(NO_NVRTC, "MORE=1");
  assert_string_equal(outcome.err, "");
  assert_in_range(loads_after_the_start(&outcome), 12, 20); /* the 99 constants share their code */
}

static void a_recorded_launch_runs_its_own_variant(void **state) {
  (void)state;
  for (int factor = 7; factor <= 9; factor++) {
    const ek_test_outcome outcome =
        run(NO_NVRTC, "EINKORN_PROFILE=1", setting("FACTOR", (char[]){(char)('0' + factor), 0}));
    assert_int_equal(count_in(outcome.err, "general"), factor == 9);
    assert_int_equal(count_in(outcome.err, "shipped"), factor == 9 ? 1 : 2);
  }
  const ek_test_outcome outcome = run("EINKORN_PROFILE=1", "FACTOR=9"); /* a compiler does better than general code */
  assert_int_equal(count_in(outcome.err, "general"), 0);
  assert_int_equal(count_in(outcome.err, "shipped"), 1);
  assert_null(strstr(outcome.err, "stale"));
}

static void each_gpu_gets_the_best_architecture(void **state) {
  (void)state;
  assert_contains(run(NO_NVRTC, "MOCK_ARCHS=90").out, "sm_90");
  assert_contains(run(NO_NVRTC, "MOCK_ARCHS=86").out, "sm_80");
  const ek_test_outcome outcome = run(NO_NVRTC, "MOCK_ARCHS=75");
  assert_contains(outcome.out, "begins on threads");
  assert_contains(outcome.err, "which this GPU cannot run. Make it again with --einkorn-arch=sm_75");
  assert_contains(run("MOCK_ARCHS=75").out, "sm_75");
}

static void a_stale_file_never_runs(void **state) {
  (void)state;
  ek_test_outcome outcome = run(NO_NVRTC, "EINKORN_FMA=off");
  assert_int_equal(outcome.status, 1);
  assert_contains(outcome.err, "is stale: kernel 'number'");
  assert_null(strstr(outcome.out, "loads"));
  outcome = run("EINKORN_FMA=off", "FACTOR=7");
  assert_int_equal(outcome.status, 0);
  assert_int_equal(count_in(outcome.err, "is stale"), 1);
}

static void a_missing_kernel_is_named(void **state) {
  (void)state;
  ek_archive other = {0};
  ek_archive_add(&other, &(ek_archive_member){.kind = EK_MEMBER_IMAGE, .name = "sm_90", .data = "x", .size = 1}, 1);
  assert_ok(ek_archive_write(&other, ek_test_path("other")));
  ek_archive_free(&other);
  const ek_test_outcome outcome = run(NO_NVRTC, setting("EINKORN_KERNELS", ek_test_path("other")));
  assert_int_equal(outcome.status, 1);
  assert_contains(outcome.err, "kernel 'number' (");
  assert_contains(outcome.err, "is missing from");
}

static void bad_files_and_settings_fail_at_the_start(void **state) {
  (void)state;
  const char *const notes = ek_test_path("notes");
  ek_test_write(notes, "These are someone's notes, which are long enough to hold a header.\n");
  ek_test_outcome outcome = run("EINKORN_BACKEND=cuda", setting("EINKORN_KERNELS", notes));
  assert_int_equal(outcome.status, 1);
  assert_contains(outcome.err, "is not a file of Einkorn's kernels");
  outcome = run(setting("EINKORN_RECORD", notes));
  assert_contains(outcome.err, "is not a file of Einkorn's kernels");
  assert_string_equal(outcome.out, "");

  const char *const precompile = setting("EINKORN_PRECOMPILE", ek_test_path("never"));
  outcome = run(precompile, "EINKORN_ARCH=sm_90,,sm_80");
  assert_int_equal(outcome.status, 2);
  assert_contains(outcome.err, "no back end compiles for \"\"");
  assert_int_equal(run(precompile, NO_NVRTC).status, 2);
  assert_int_equal(run(precompile, "EINKORN_RECORD=/nowhere").status, 2);
  assert_int_not_equal(access(ek_test_path("never"), F_OK), 0);
}

static void preparing_loads_what_earlier_runs_launched(void **state) {
  (void)state;
  setenv("EINKORN_KERNELS", "off", 1);
  const char *const cache = setting("EINKORN_CACHE_DIR", ek_test_path("cache"));
  ek_test_outcome outcome = run(cache, "PREPARE=1", "FACTOR=5");
  assert_int_equal(loads_after_the_start(&outcome), 1); /* a first run can guess all but the constant */
  outcome = run(cache, "EINKORN_PREPARE=1", "FACTOR=5");
  assert_int_equal(loads_after_the_start(&outcome), 0);
  assert_int_equal(count_in(outcome.out, "loads"), 2);
  outcome = run(cache, "FACTOR=6");
  assert_int_equal(loads_after_the_start(&outcome), 2);
  outcome = run(cache, "PREPARE=1", "EINKORN_PREPARE=1", "FACTOR=6");
  assert_int_equal(loads_after_the_start(&outcome), 0);
  assert_int_equal(count_in(outcome.out, "loads"), 3);
}

static void preparing_loads_what_the_file_recorded(void **state) {
  (void)state;
  const ek_test_outcome outcome = run(NO_NVRTC, "PREPARE=1", "FACTOR=8");
  assert_int_equal(loads_after_the_start(&outcome), 0);
  assert_int_equal(run("EINKORN_BACKEND=serial", NO_NVRTC, "PREPARE=1").status, 0);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_setup(auto_takes_the_gpu_with_the_file_and_no_compiler, set_up),
    cmocka_unit_test_setup(a_recorded_launch_runs_its_own_variant, set_up),
    cmocka_unit_test_setup(each_gpu_gets_the_best_architecture, set_up),
    cmocka_unit_test_setup(a_stale_file_never_runs, set_up),
    cmocka_unit_test_setup(a_missing_kernel_is_named, set_up),
    cmocka_unit_test_setup(bad_files_and_settings_fail_at_the_start, set_up),
    cmocka_unit_test_setup(preparing_loads_what_earlier_runs_launched, set_up),
    cmocka_unit_test_setup(preparing_loads_what_the_file_recorded, set_up),
};
EK_TEST_MAIN_PLAIN(tests)
