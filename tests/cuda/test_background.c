/* Compiling in the background, and stopping or exiting in the middle of it. It needs NVRTC and no GPU. */
#include "backends/gpu/source.h"
#include "backends/gpu/tuner/background.h"
#include "frontend/compiling.h"
#include "frontend/sample.h"

#include <sys/wait.h>
#include <unistd.h>

static ek_target target;

static ek_compilation *start(const char *defines) {
  sample s;
  ek_device_source source = {0};
  if (!target.compiler) target = ek_cuda_target("sm_90"), ek_config.cache_dir = "off";
  assert_ok(ek_source_assemble(&source, &target, sample_of(&s, REGION(FUNCTION("return pow(i, i);"))), defines, ENTRY));
  ek_compilation *const compilation = ek_background_compile(&source, &target, "k");
  assert_non_null(compilation);
  return compilation;
}

static void each_ends_with_an_image_or_with_none(void **state) {
  (void)state;
  require_nvrtc();
  ek_compilation *const good = start(""), *const bad = start("#error"), *const unwanted = start("");
  ek_compilation_free(unwanted);
  assert_true(ek_compilation_has_ended(good, true) && ek_compilation_has_ended(bad, true));
  assert_memory_equal(ek_compilation_image(good)->data, "\177ELF", 4);
  assert_null(ek_compilation_image(bad));
  ek_compilation_free(good), ek_compilation_free(bad);
}

static void one_that_is_stopped_starts_again(void **state) {
  (void)state;
  ek_compilation *const compilation = start("");
  usleep(10000);
  ek_background_stop();
  while (!ek_compilation_has_ended(compilation, false)) usleep(1000);
  assert_non_null(ek_compilation_image(compilation));
  ek_compilation_free(compilation);
  ek_background_stop();
}

static ek_compilation *volatile left_running;

EK_TEST_CHILD(exits_meanwhile) {
  left_running = start("");
  usleep((useconds_t)strtoul(getenv("DELAY"), NULL, 10));
  int status = 0;
  const pid_t copy = ek_test_is_sanitized() ? -1 : fork();
  if (!copy) ek_background_stop(), _exit(0);
  if (copy > 0) waitpid(copy, &status, 0);
  return status ? 1 : 42;
}

static void a_program_may_fork_and_exit_at_any_moment(void **state) {
  (void)state;
  for (int delay = 1000; delay < 200000; delay *= 2) {
    char setting[32];
    snprintf(setting, sizeof setting, "DELAY=%d", delay);
    assert_int_equal(ek_test_run_child("exits_meanwhile", setting, NULL).status, 42);
  }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(each_ends_with_an_image_or_with_none),
    cmocka_unit_test(one_that_is_stopped_starts_again),
    cmocka_unit_test(a_program_may_fork_and_exit_at_any_moment),
};
EK_TEST_MAIN_PLAIN(tests)
