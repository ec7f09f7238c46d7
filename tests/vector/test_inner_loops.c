/* Runs on every back end. Items with inner loops, which GCC may run in the lanes of one vector, give the bits of a
 * plain loop at every length. */
#include "kernels/data.h"

#include <math.h>
#include <string.h>

EK_KERNELS_BEGIN

EK_FOR(filter, (i), ek_out(double, 1, y), ek_in(double, 1, x), ek_value(int, length)) {
  double sum = 0.25;
  for (int k = 0; k < length; k++) sum += ek_at(x, k) / ek_at(x, i + k);
  ek_at(y, i) = sum;
}
EK_FOR(newton, (i), ek_out(double, 1, y), ek_in(double, 1, x), ek_value(size_t, steps), ek_value(double, start)) {
  double root = start;
  for (size_t k = 1; k < steps; k++) root = (root + ek_at(x, i) / root) / 3;
  ek_at(y, i) = root;
}
/* Each item has every 300th element, and reads what it has written by way of the other parameter. */
EK_FOR(recur, (i), ek_out(double, 1, y), ek_in(double, 1, same), ek_value(ek_index, length)) {
  for (ek_index k = 1; k < length; k++)
    ek_at(y, 300 * k + i) = 1 + ek_at(same, 300 * k + i) / ek_at(same, 300 * k + i - 300);
}
EK_FOR(prefixes, (i), ek_out(double, 1, y), ek_in(double, 1, x), ek_value(int, length)) {
  double own[40];
  own[0] = 0.25;
  for (int k = 1; k < length; k++) own[k] = own[k - 1] + 1 / ek_at(x, i + k);
  ek_at(y, i) = own[length > 0 ? i % length : 0];
}
EK_FOR(tally, (i), ek_inout(double, 1, y), ek_scatter(double, 1, z), ek_value(int, length)) {
  for (int k = 0; k < length; k++) {
    ek_atomic_add(&ek_at(y, k), (double)(i * k % 7));
    ek_scatter_add(z, (double)(i * k % 5), k);
  }
}
EK_REDUCE(greatest, (i), (ek_max(double, most)), ek_in(double, 1, x), ek_value(int, length)) {
  double sum = 0.25;
  for (int k = 0; k < length; k++) sum += ek_at(x, k) / ek_at(x, i + k);
  *most = sum > *most ? sum : *most;
}
EK_FOR(is_known, (i), ek_value(int, length), ek_out(int, 1, known)) {
#if !EK_ON_DEVICE
  ek_at(known, i) = __builtin_constant_p(length > 1);
#endif
}

EK_KERNELS_END

enum { ITEMS = 291, SIZE = 300 * 40 };
static const int lengths[] = {-3, 0, 1, 2, 3, 8, 37};
static double values[SIZE], wanted[SIZE], got[SIZE];
static ek_view(double, 1) x, y;

static int allocate(void **state) {
  (void)state;
  ek_test_rng rng = {3};
  for (int k = 0; k < SIZE; k++) wanted[k] = values[k] = 0.5 + ek_test_real(&rng);
  upload(&x, values, SIZE);
  upload(&y, values, SIZE);
  return 0;
}

static int release(void **state) {
  (void)state;
  return (int)ek_release(x, y);
}

static ek_policy1 items(void) { return ek_range(ek_default_exec(), 0, ITEMS); }

static void expect_wanted(void) {
  download(got, y);
  for (int k = 0; k < SIZE; k++) assert_same(got[k], wanted[k]);
}

static void sums_keep_their_order(void **state) {
  (void)state;
  for (const int *length = lengths; length < lengths + COUNT_OF(lengths); length++) {
    double most = 0, got_most = 0;
    for (int i = 0; i < ITEMS; i++) {
      wanted[i] = 0.25;
      for (int k = 0; k < *length; k++) wanted[i] += values[k] / values[i + k];
      if (wanted[i] > most) most = wanted[i];
    }
    assert_ok(filter(items(), y, x, *length));
    expect_wanted();
    assert_ok(greatest(items(), &got_most, x, *length));
    assert_same(got_most, most);
  }
}

static void a_recurrence_may_work_in_place(void **state) {
  (void)state;
  for (size_t steps = 0; steps < 7; steps++) {
    for (int i = 0; i < ITEMS; i++) {
      double root = 1.5;
      for (size_t k = 1; k < steps; k++) root = (root + wanted[i] / root) / 3;
      wanted[i] = root;
    }
    assert_ok(newton(items(), y, y, steps, 1.5));
    expect_wanted();
  }
  for (const int *length = lengths; length < lengths + COUNT_OF(lengths); length++) {
    for (int k = 300; k < 300 * *length; k++)
      if (k % 300 < ITEMS) wanted[k] = 1 + wanted[k] / wanted[k - 300];
    assert_ok(recur(items(), y, y, *length));
    expect_wanted();
  }
}

static void each_item_has_its_own_arrays(void **state) {
  (void)state;
  for (const int *length = lengths; length < lengths + COUNT_OF(lengths); length++) {
    for (int i = 0; i < ITEMS; i++) {
      wanted[i] = 0.25;
      for (int k = 1; *length > 0 && k <= i % *length; k++) wanted[i] += 1 / values[i + k];
    }
    assert_ok(prefixes(items(), y, x, *length));
    expect_wanted();
  }
}

static void no_update_is_lost(void **state) {
  (void)state;
  enum { LENGTH = 37 };
  assert_ok(ek_fill(x, 0.0));
  assert_ok(ek_fill(y, 0.0));
  assert_ok(tally(items(), y, x, LENGTH));
  for (int scattered = 0; scattered < 2; scattered++) {
    memset(wanted, 0, sizeof wanted);
    for (int i = 0; i < ITEMS; i++)
      for (int k = 0; k < LENGTH; k++) wanted[k] += i * k % (scattered ? 5 : 7);
    if (scattered) assert_ok(ek_copy(y, x));
    expect_wanted();
  }
}

static void gcc_knows_that_the_loop_runs(void **state) {
  (void)state;
#if defined(__clang__) || __GNUC__ < 12 || !defined(__x86_64__)
  skip();
#else
  if (ek_exec_is_device(ek_default_exec()) || ek_test_is_sanitized() || !__builtin_cpu_supports("avx2")) skip();
  int known[1] = {0};
  ek_view(int, 1) view;
  assert_ok(ek_wrap(&view, known, EK_HOST, EK_RIGHT, 1));
  assert_ok(is_known(ek_range(ek_default_exec(), 0, 1), 2, view));
  assert_true(known[0]);
#endif
}

#define WITH_VIEWS(test) cmocka_unit_test_setup_teardown(test, allocate, release)
static const struct CMUnitTest tests[] = {WITH_VIEWS(sums_keep_their_order), WITH_VIEWS(a_recurrence_may_work_in_place),
                                          WITH_VIEWS(each_item_has_its_own_arrays), WITH_VIEWS(no_update_is_lost),
                                          cmocka_unit_test(gcc_knows_that_the_loop_runs)};
EK_TEST_MAIN(tests)
