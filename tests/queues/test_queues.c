/* Runs on every back end. Several queues, several host threads, and launches where none can run. */
#include "kernels/data.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

EK_KERNELS_BEGIN

/* Long enough that a GPU is still busy when the host has moved on. */
static uint32_t churn(uint32_t x, int rounds) {
  while (rounds--) x = x * 1664525U + 1013904223U;
  return x;
}

EK_FOR(stir, (i), ek_inout(uint32_t, 1, v), ek_value(int, rounds)) {
  ek_at(v, i) = churn(ek_at(v, i) + (uint32_t)i, rounds);
}
EK_REDUCE(total, (i), (ek_sum(uint32_t, sum)), ek_in(uint32_t, 1, v)) { *sum += ek_at(v, i); }

#if !EK_ON_DEVICE
static void launch_inside(ek_index i);
#endif
EK_FOR(outer, (i)) {
#if !EK_ON_DEVICE
  launch_inside(i);
#endif
}

EK_KERNELS_END

enum { COUNT = 64, LONG = 200000 };

static uint32_t expected_total(int launches, int rounds) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < COUNT; i++) {
    uint32_t x = 0;
    for (int k = 0; k < launches; k++) x = churn(x + i, rounds);
    sum += x;
  }
  return sum;
}

static void wait_for_orders_two_queues(void **state) {
  (void)state;
  ek_exec *queues[2];
  for (int k = 0; k < 2; k++) assert_ok(ek_exec_create(&queues[k], ek_exec_name(ek_default_exec())));
  ek_view(uint32_t, 1) v;
  assert_ok(ek_alloc(&v, "v", queues[0], COUNT));
  for (int k = 0; k < 5; k++) {
    assert_ok(stir(ek_range(queues[k % 2], 0, COUNT), v, LONG));
    assert_ok(ek_wait_for(queues[1 - k % 2], queues[k % 2]));
  }
  uint32_t sum = 0;
  assert_ok(total(ek_range(queues[1], 0, COUNT), &sum, v));
  assert_int_equal(sum, expected_total(5, LONG));
  for (int k = 0; k < 2; k++) assert_ok(ek_exec_destroy(queues[k]));
  assert_ok(total(ek_range(ek_default_exec(), 0, COUNT), &sum, v));
  assert_int_equal(sum, expected_total(5, LONG));
  assert_ok(ek_release(v));
}

static void the_host_can_wait_for_a_device(void **state) {
  (void)state;
  const ek_space spaces[] = {EK_PINNED, EK_SHARED};
  for (int k = 0; k < 2; k++) {
    ek_view(uint32_t, 1) v;
    assert_ok(ek_alloc_with(&v, "both", EK_OPTIONS(.space = spaces[k]), COUNT));
    uint32_t sum = 0;
    assert_ok(stir(ek_range(ek_default_exec(), 0, COUNT), v, LONG));
    assert_ok(ek_wait_for(ek_host_exec(), ek_default_exec()));
    assert_ok(stir(ek_range(ek_host_exec(), 0, COUNT), v, LONG));
    assert_ok(total(ek_range(ek_default_exec(), 0, COUNT), &sum, v));
    assert_int_equal(sum, expected_total(2, LONG));
    assert_ok(ek_release(v));
  }
}

static void uses_a_second_device(void **state) {
  (void)state;
  const char *const second = ek_test_backend_is("sim") ? "sim:1" : ek_test_backend_is("hip") ? "hip:1" : "cuda:1";
  if (!ek_exec_is_device(ek_default_exec()) || ek_test_backend_is("opencl") || ek_device_count(second) < 2) skip();
  ek_exec *other = NULL;
  assert_ok(ek_exec_create(&other, second));
  ek_view(uint32_t, 1) here, there;
  assert_ok(ek_alloc(&here, "here", ek_default_exec(), COUNT));
  assert_ok(stir(ek_range(ek_default_exec(), 0, COUNT), here, 3));
  assert_fails(stir(ek_range(other, 0, COUNT), here, 3), EK_ERROR_SPACE, "the memory of");
  assert_ok(ek_mirror_to(&there, other, here));
  assert_ok(stir(ek_range(other, 0, COUNT), there, 3));
  uint32_t sum = 0;
  assert_ok(total(ek_range(other, 0, COUNT), &sum, there));
  assert_int_equal(sum, expected_total(2, 3));
  assert_ok(ek_release(here, there));
  assert_ok(ek_exec_destroy(other));
}

static void *work_alone(void *slot) {
  uint32_t *const sum = slot;
  ek_exec *own = NULL;
  ek_view(uint32_t, 1) v;
  if (*sum % 2 && ek_exec_create(&own, ek_exec_name(ek_default_exec()))) return slot;
  const ek_policy1 range = ek_range(own ? own : ek_default_exec(), 0, COUNT);
  bool failed = ek_alloc(&v, "v", range.exec, COUNT);
  for (int k = 0; k < 200 && !failed; k++) failed = stir(range, v, 50) || (k % 10 == 9 && total(range, sum, v));
  return failed || ek_release(v) || ek_exec_destroy(own) ? slot : NULL;
}

static void any_thread_may_launch(void **state) {
  (void)state;
  pthread_t threads[6];
  uint32_t sums[6] = {0, 1, 2, 3, 4, 5};
  for (int k = 0; k < 6; k++) assert_int_equal(pthread_create(&threads[k], NULL, work_alone, &sums[k]), 0);
  void *failures[6];
  for (int k = 0; k < 6; k++) pthread_join(threads[k], &failures[k]);
  for (int k = 0; k < 6; k++) {
    assert_null(failures[k]);
    assert_int_equal(sums[k], expected_total(200, 50));
  }
}

static ek_view(uint32_t, 1) inner_view;
static ek_status inner_status[4];
static uint32_t inner_sums[4];

static void launch_inside(ek_index i) {
  inner_status[i] = total(ek_range(ek_default_exec(), 0, COUNT), &inner_sums[i], inner_view);
}

static void a_launch_inside_a_kernel_works_or_is_refused(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  assert_ok(ek_alloc(&inner_view, "inner", exec, COUNT));
  assert_ok(stir(ek_range(exec, 0, COUNT), inner_view, 1));
  assert_ok(outer(ek_range(ek_host_exec(), 0, 4)));
  for (int i = 0; i < 4; i++) {
    assert_int_equal(inner_status[i], ek_exec_is_device(exec) ? EK_ERROR_STATE : EK_OK);
    if (!inner_status[i]) assert_int_equal(inner_sums[i], expected_total(1, 1));
  }
  assert_ok(ek_release(inner_view));
}

static void a_launch_after_fork_works_or_is_refused(void **state) {
  (void)state;
  ek_view(uint32_t, 1) v;
  uint32_t sum = 0;
  const ek_policy1 range = ek_range(ek_host_exec(), 0, COUNT);
  assert_ok(ek_alloc(&v, "v", range.exec, COUNT));
  assert_ok(stir(range, v, LONG));
  assert_ok(total(range, &sum, v));
  const pid_t child = fork();
  if (!child) {
    alarm(60);
    const ek_status on_default = ek_fence(ek_default_exec());
    const bool right = !stir(range, v, LONG) && !total(range, &sum, v) && sum == expected_total(2, LONG);
    _exit(right && on_default == (ek_exec_is_device(ek_default_exec()) ? EK_ERROR_STATE : EK_OK) ? 0 : 1);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_ok(ek_release(v));
}

static void refuses_bad_queues_by_name(void **state) {
  (void)state;
  ek_exec *exec = NULL;
  assert_fails(ek_exec_create(&exec, "cudaa"), EK_ERROR_ARGUMENT, "no back end \"cudaa\"");
  assert_fails(ek_exec_create(&exec, "sim:"), EK_ERROR_ARGUMENT, "sim:");
  assert_fails(ek_exec_create(&exec, "sim:99999999999999999999"), EK_ERROR_UNAVAILABLE, "no device");
  assert_fails(ek_exec_create(&exec, "serial:1"), EK_ERROR_UNAVAILABLE, "no device serial:1");
  assert_fails(ek_exec_from_native(&exec, "threads", NULL), EK_ERROR_ARGUMENT, "no native streams");
  assert_null(exec);
  assert_fails(ek_exec_destroy(ek_default_exec()), EK_ERROR_ARGUMENT, "own queue");
  assert_ok(ek_exec_create(&exec, "serial"));
  assert_ok(ek_exec_destroy(exec));
  assert_fails(ek_fence(exec), EK_ERROR_ARGUMENT, "destroyed");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(wait_for_orders_two_queues),
    cmocka_unit_test(the_host_can_wait_for_a_device),
    cmocka_unit_test(uses_a_second_device),
    cmocka_unit_test(any_thread_may_launch),
    cmocka_unit_test(a_launch_inside_a_kernel_works_or_is_refused),
    cmocka_unit_test(a_launch_after_fork_works_or_is_refused),
    cmocka_unit_test(refuses_bad_queues_by_name),
};
EK_TEST_MAIN(tests)
