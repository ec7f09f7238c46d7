/* Under a limit on address space, sim takes only what its views need, and still guards them. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

static const ek_index gibibyte = (ek_index)1 << 30;

static void start_under_limit(void) {
  const struct rlimit limit = {(rlim_t)gibibyte, (rlim_t)gibibyte};
  if (getenv("EK_TEST_LIMIT_DATA") ? setrlimit(RLIMIT_DATA, &limit) : setrlimit(RLIMIT_AS, &limit)) exit(2);
  ek_init(NULL, NULL);
}

static bool program_can_map(ek_index bytes) {
  void *const data = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return data != MAP_FAILED && !munmap(data, (size_t)bytes);
}

/* The program, and then each space of each device, gets most of the limit in turn. */
EK_TEST_CHILD(shares_the_limit) {
  start_under_limit();
  if (!program_can_map(gibibyte / 4 * 3)) return 3;
  static const ek_space spaces[] = {EK_DEVICE, EK_PINNED, EK_SHARED};
  for (int k = 0; k < 6; k++) {
    ek_options options = {.space = spaces[k % 3]};
    ek_exec_create(&options.exec, k < 3 ? "sim:0" : "sim:1");
    const ek_index count = k ? 40 << 20 : gibibyte / 8 * 5;
    ek_view(char, 1) v;
    char last = 0;
    ek_alloc_with(&v, "v", options, count);
    ek_fill(v, (char)(k + 1));
    ek_get(&last, v, count - 1);
    if (last != k + 1) return 4;
    ek_release(v);
    ek_fence_all();
    ek_collect();
    if (!program_can_map(gibibyte / 4 * 3)) return 5;
  }
  ek_view(char, 1) too_much;
  ek_set_error_handler(ek_errors_return, NULL);
  return ek_alloc(&too_much, "too much", ek_default_exec(), gibibyte - (4 << 20)) == EK_ERROR_MEMORY ? ek_finalize()
                                                                                                     : 6;
}

EK_TEST_CHILD(touches_memory_that_was_mapped_late) {
  start_under_limit();
  ek_view(char, 1) first, second;
  ek_alloc(&first, "first", ek_default_exec(), 100);
  ek_alloc(&second, "second", ek_default_exec(), 9 << 20);
  return ((volatile char *)second.data)[8 << 20];
}

static ek_test_outcome run(const char *child, const char *setting) {
  if (ek_test_is_sanitized()) skip(); /* its shadow memory fits no limit */
  return ek_test_run_child(child, "EINKORN_BACKEND=sim", "EINKORN_THREADS=2", setting, NULL);
}

static void leaves_room_for_the_program(void **state) {
  (void)state;
  assert_int_equal(run("shares_the_limit", NULL).status, 0);
  assert_int_equal(run("shares_the_limit", "EK_TEST_LIMIT_DATA=1").status, 0);
}

static void guards_what_it_maps(void **state) {
  (void)state;
  const ek_test_outcome outcome = run("touches_memory_that_was_mapped_late", NULL);
  assert_int_equal(outcome.status, 128 + SIGABRT);
  assert_contains(outcome.err, "touched view \"second\"");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(leaves_room_for_the_program),
    cmocka_unit_test(guards_what_it_maps),
};
EK_TEST_MAIN_PLAIN(tests)
