/* An item behaves the same on every thread: it has the floating-point mode of its launch, and the usual stack. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREADS = 3 };

/* What the arithmetic of the calling thread shows of its mode. */
__attribute__((noinline)) static uint64_t observed_mode(void) {
  volatile double one = 1, tiny = DBL_MIN, denormal = DBL_TRUE_MIN, huge = 0x1p100;
  volatile long double long_one = 1, long_tiny = DBL_MIN;
  const volatile bool signs[] = {one + tiny > 1, -one - tiny < -1,
                                 one - tiny<1, tiny / 2 == 0, denormal * huge == 0, long_one + long_tiny> 1};
  uint64_t mode = (uint64_t)fegetexcept();
  for (size_t k = 0; k < sizeof signs / sizeof *signs; k++) mode = 2 * mode + signs[k];
  return mode;
}

/* Holds each item until all have begun, which puts each on a thread of its own. */
static atomic_int arrived;
static void meet(bool meets) {
  arrived++;
  for (int waited = 0; meets && arrived % THREADS && waited < 10000; waited++) usleep(1000);
}

static uint64_t stack_size(void) {
  pthread_attr_t attributes;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes)) return 0;
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size;
}

EK_KERNELS_BEGIN
EK_FOR(observe, (i), ek_out(uint64_t, 1, seen), ek_value(bool, meets)) {
#if !EK_ON_DEVICE
  meet(meets);
  ek_at(seen, i) = observed_mode();
#endif
}
EK_TEAM_FOR(observe_in_teams, team, ek_out(uint64_t, 1, seen)) {
  ek_barrier(team);
#if !EK_ON_DEVICE
  ek_at(seen, team.league_rank) = observed_mode();
#endif
}
EK_REDUCE(least_stack, (i), (ek_min(uint64_t, least))) {
#if !EK_ON_DEVICE
  meet(true);
  if (stack_size() < *least) *least = stack_size();
#endif
}
EK_KERNELS_END

static void round_up(void) { fesetround(FE_UPWARD); }
static void round_down(void) { fesetround(FE_DOWNWARD); }
static void trap(void) { feenableexcept(FE_DIVBYZERO | FE_INVALID); }
static void flush_to_zero(void) {
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
  __asm__ volatile("mrs x9, fpcr; orr x9, x9, #0x1000000; msr fpcr, x9" ::: "x9");
#endif
}
static void leave_alone(void) {}

/* The mode goes back before the wait, which is when sim runs the kernels. */
static void check_modes_on(const char *backend) {
  static void (*const changes[])(void) = {leave_alone, round_up, flush_to_zero, round_down, trap, leave_alone};
  ek_exec *exec = NULL;
  if (!ek_device_count(backend)) skip();
  assert_ok(ek_exec_create(&exec, backend));
  ek_view(uint64_t, 1) items, teams;
  assert_ok(ek_alloc(&items, "items", exec, THREADS));
  assert_ok(ek_alloc(&teams, "teams", exec, THREADS));
  const uint64_t usual = observed_mode();
  for (size_t k = 0; k < sizeof changes / sizeof *changes; k++) {
    fenv_t saved;
    fegetenv(&saved);
    changes[k]();
    const uint64_t want = observed_mode();
    arrived = 0;
    const bool launched = !observe(ek_range(exec, 0, THREADS), items, !ek_exec_is_device(exec)) &&
                          !observe_in_teams(ek_teams(exec, THREADS, EK_AUTO, 1), teams);
    fesetenv(&saved);
    assert_true(launched);
    if (changes[k] == round_up) assert_int_not_equal(want, usual);
    for (int i = 0; i < THREADS; i++) {
      uint64_t got[2];
      assert_ok(ek_get(&got[0], items, i));
      assert_ok(ek_get(&got[1], teams, i));
      assert_int_equal(got[0], want);
      assert_int_equal(got[1], want);
    }
    assert_int_equal(observed_mode(), usual);
  }
  assert_ok(ek_release(items, teams));
  assert_ok(ek_exec_destroy(exec));
}

static void threads_take_the_callers_mode(void **state) { (void)state, check_modes_on("threads"); }
static void openmp_takes_the_callers_mode(void **state) { (void)state, check_modes_on("openmp"); }
static void sim_takes_the_callers_mode(void **state) { (void)state, check_modes_on("sim"); }

EK_TEST_CHILD(measures_its_stacks) {
  uint64_t least = 0;
  ek_init(NULL, NULL);
  least_stack(ek_range(ek_default_exec(), 0, THREADS), &least);
  return ek_finalize() || least < 7 << 20;
}

/* The C library reads the limit when a process starts. */
static void check_stack_on(const char *backend, const char *setting) {
  struct rlimit limit;
  assert_int_equal(getrlimit(RLIMIT_STACK, &limit), 0);
  if (!ek_device_count(backend) || ek_test_is_sanitized() || limit.rlim_max != RLIM_INFINITY) skip();
  assert_int_equal(setrlimit(RLIMIT_STACK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}), 0);
  const int status = ek_test_run_child("measures_its_stacks", setting, "OMP_STACKSIZE", NULL).status;
  assert_int_equal(setrlimit(RLIMIT_STACK, &limit), 0);
  assert_int_equal(status, 0);
}

static void threads_have_the_usual_stack(void **state) {
  (void)state, check_stack_on("threads", "EINKORN_BACKEND=threads");
}
static void openmp_has_the_usual_stack(void **state) {
  (void)state, check_stack_on("openmp", "EINKORN_BACKEND=openmp");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_take_the_callers_mode), cmocka_unit_test(openmp_takes_the_callers_mode),
      cmocka_unit_test(sim_takes_the_callers_mode),    cmocka_unit_test(threads_have_the_usual_stack),
      cmocka_unit_test(openmp_has_the_usual_stack),
  };
  ek_test_begin(argc, argv);
  setenv("EINKORN_BACKEND", "threads", 1);
  setenv("EINKORN_THREADS", "3", 1);
  ek_test_require(ek_init(NULL, NULL));
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  return ek_test_end(failures, ek_finalize());
}
