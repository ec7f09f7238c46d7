/* Runs on every back end. With -DEK_CHECK a bad access stops the program, and says where and why. */
#define EK_CHECK
#include "data.h"

#undef NDEBUG
#include <assert.h>
#include <stdio.h>

EK_KERNELS_BEGIN

EK_REDUCE(look_ahead, (i, j), (ek_sum(double, sum)), ek_inout(double, 2, A), ek_value(int, reach)) {
  *sum += ek_at(A, i, j + reach) + (double)(i * j);
}
enum { LOOK_AHEAD_LINE = __LINE__ - 2 };

EK_TEAM_FOR(overrun, team, ek_scratch(int, 1, s)) {
  EK_SINGLE(team) ek_at(s, s.extent[0]) = 1;
}

EK_FOR(take_row, (i), ek_in(double, 2, A)) {
  ek_const_view(double, 1) row;
  ek_slice(&row, A, EK_INDEX(i), EK_ALL);
}

EK_FOR(insist, (i), ek_value(int, bad)) {
  if (i == 2) printf("item %d speaks\n", (int)i);
  assert(i != bad);
}

EK_KERNELS_END

static ek_view(double, 2) start_with_grid(void) {
  ek_view(double, 2) A;
  ek_init(NULL, NULL);
  ek_alloc_with(&A, "pressure", EK_OPTIONS(.begin = {-1, 0}), 1, 5);
  return A;
}

EK_TEST_CHILD(kernel_reads_past_a_row) {
  double sum = 0;
  const ek_view(double, 2) A = start_with_grid();
  look_ahead(ek_range2(ek_default_exec(), -1, 0, 0, 5), &sum, A, 1);
  return 0;
}

EK_TEST_CHILD(kernel_overruns_scratch) {
  ek_init(NULL, NULL);
  overrun(ek_teams(ek_default_exec(), 1, EK_AUTO, EK_AUTO), ek_shape(6));
  return (int)ek_finalize();
}

EK_TEST_CHILD(kernel_cuts_past_the_rows) {
  const ek_view(double, 2) A = start_with_grid();
  take_row(ek_range(ek_default_exec(), -1, 1), A);
  return (int)ek_fence(ek_default_exec());
}

EK_TEST_CHILD(host_reads_before_the_start) {
  ek_view(double, 2) host;
  ek_mirror(&host, start_with_grid());
  return (int)ek_at(host, -2, 0);
}

EK_TEST_CHILD(host_reads_released_memory) {
  const ek_view(double, 2) A = start_with_grid();
  ek_release(A);
  return (int)ek_at(A, -1, 0);
}

EK_TEST_CHILD(host_reads_the_device) { return (int)ek_at(start_with_grid(), -1, 0); }

EK_TEST_CHILD(kernel_prints) {
  ek_init(NULL, NULL);
  insist(ek_range(ek_default_exec(), 0, 4), -1);
  return (int)ek_finalize();
}

EK_TEST_CHILD(kernel_asserts) {
  ek_init(NULL, NULL);
  insist(ek_range(ek_default_exec(), 0, 4), 3);
  return (int)ek_finalize();
}

static void expect_stop(const char *child, const char *words) {
  const ek_test_outcome outcome = ek_test_run_child(child, NULL);
  assert_contains(outcome.err, words);
  assert_int_not_equal(outcome.status, 0);
}

static void good_accesses_pass(void **state) {
  (void)state;
  double sum = 0;
  const ek_view(double, 2) A = start_with_grid();
  assert_ok(ek_fill(A, 0.5));
  assert_ok(look_ahead(ek_range2(ek_default_exec(), -1, 0, 0, 4), &sum, A, 1));
  assert_same(sum, 2 - 6);
  assert_ok(ek_release(A));
  assert_ok(ek_finalize());
}

static void names_the_kernel_view_index_bounds_and_line(void **state) {
  (void)state;
  char words[256];
  (void)snprintf(words, sizeof words,
                 "test_checked.c:%d: kernel 'look_ahead' uses view \"pressure\" at index (-1, 5), outside its bounds "
                 "[-1, 0) x [0, 5).",
                 LOOK_AHEAD_LINE);
  expect_stop("kernel_reads_past_a_row", words);
  expect_stop("kernel_overruns_scratch", "kernel 'overrun' uses a scratch view at index (6)");
  expect_stop("kernel_cuts_past_the_rows", ek_test_on_gpu()
                                               ? "kernel 'take_row' uses view \"pressure\" at index (0)"
                                               : "EK_INDEX(0) does not fit dimension 0 of view \"pressure\"");
}

static void checks_host_code_too(void **state) {
  (void)state;
  expect_stop("host_reads_before_the_start", "at index (-2, 0)");
  expect_stop("host_reads_released_memory", "has been released");
  if (ek_exec_is_device(ek_default_exec()))
    expect_stop("host_reads_the_device", "uses view \"pressure\", which is out of its reach");
}

static void printf_and_assert_work_in_a_kernel(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("kernel_prints", NULL);
  assert_int_equal(outcome.status, 0);
  assert_string_equal(outcome.out, "item 2 speaks\n");
  expect_stop("kernel_asserts", "i != bad");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(good_accesses_pass),
    cmocka_unit_test(names_the_kernel_view_index_bounds_and_line),
    cmocka_unit_test(checks_host_code_too),
    cmocka_unit_test(printf_and_assert_work_in_a_kernel),
};
EK_TEST_MAIN(tests)
