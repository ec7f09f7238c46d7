/* Runs on every back end. An index that is declared int has that type and the right values, and a range that it cannot
 * hold is refused. */
#include "data.h"

#include <limits.h>

EK_KERNELS_BEGIN

EK_FOR(smooth, (int j, int i), ek_value(int, n), ek_out(double, 1, b), ek_in(double, 1, a)) {
  const int k = i + j * n;
  ek_at(b, k) = ek_at(a, k - 1) + 2 * ek_at(a, k + 1) + 3 * ek_at(a, k - n) + 5 * ek_at(a, k + n);
}
EK_REDUCE(sizes, (int i, j, ek_index k), (ek_max(int, packed))) {
  *packed = (int)(100 * sizeof i + 10 * sizeof j + sizeof k);
}
EK_REDUCE(narrow, (int i, int j), (ek_sum(double, total)), ek_in(double, 2, x)) { *total += ek_at(x, i, j) / 7; }
EK_REDUCE(wide, (i, j), (ek_sum(double, total)), ek_in(double, 2, x)) { *total += ek_at(x, i, j) / 7; }
EK_REDUCE(add_up, (int i), (ek_sum(int64_t, total))) { *total += i; }
EK_REDUCE(mixed, (i, int j), (ek_sum(int64_t, total))) { *total += i - j; }
EK_SCAN(running, (int i), (ek_sum(double, sum)), final, ek_inout(double, 1, x)) {
  *sum += ek_at(x, i) * (double)sizeof i;
  if (final) ek_at(x, i) = *sum;
}

EK_KERNELS_END

static void subscripts_a_flat_array(void **state) {
  (void)state;
  enum { N = 67, SIZE = N * N };
  double *const values = whole_numbers(1, SIZE, -99, 99), got[SIZE];
  ek_view(double, 1) a, b;
  upload(&a, values, SIZE);
  for (int left = 0; left < 2; left++) {
    upload(&b, values, SIZE);
    const ek_policy2 range = ek_range2(ek_default_exec(), 1, N - 1, 2, N - 1);
    assert_ok(smooth(ek_with(range, .order = left ? EK_LEFT : EK_RIGHT), N, b, a));
    download(got, b);
    for (int k = 0; k < SIZE; k++) {
      const bool inside = k / N >= 1 && k / N < N - 1 && k % N >= 2 && k % N < N - 1;
      assert_same(got[k],
                  inside ? values[k - 1] + 2 * values[k + 1] + 3 * values[k - N] + 5 * values[k + N] : values[k]);
    }
    assert_ok(ek_release(b));
  }
  assert_ok(ek_release(a));
  free(values);
}

static void has_the_declared_type(void **state) {
  (void)state;
  int packed = 0;
  assert_ok(sizes(ek_range3(ek_default_exec(), 0, 2, 0, 2, 0, 2), &packed));
  assert_int_equal(packed, 488);
}

static void leaves_a_sum_its_bits(void **state) {
  (void)state;
  ek_view(double, 2) x;
  assert_ok(ek_alloc(&x, "x", ek_default_exec(), 83, 131));
  assert_ok(ek_fill_random(ek_default_exec(), x, 5, -1, 1));
  double by_int = 0, by_index = 1;
  assert_ok(narrow(ek_range2(ek_default_exec(), 0, 83, 0, 131), &by_int, x));
  assert_ok(wide(ek_range2(ek_default_exec(), 0, 83, 0, 131), &by_index, x));
  assert_same(by_int, by_index);
  assert_ok(ek_release(x));
}

static void scans(void **state) {
  (void)state;
  enum { N = 20011 };
  double *const values = whole_numbers(2, N, -9, 9), *const got = whole_numbers(3, N, 0, 1), total = 0, sum = 0;
  ek_view(double, 1) x;
  upload(&x, values, N);
  assert_ok(running(ek_range(ek_default_exec(), 0, N), &total, x));
  download(got, x);
  for (int i = 0; i < N; i++) assert_same(got[i], sum += 4 * values[i]);
  assert_same(total, sum);
  assert_ok(ek_release(x));
  free(values), free(got);
}

static void reaches_both_limits_and_no_further(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const ek_index top = INT_MAX, bottom = INT_MIN;
  int64_t total = 0;
  assert_ok(add_up(ek_range(exec, top - 1003, top), &total));
  assert_true(total == 1003 * (top - 502));
  assert_ok(add_up(ek_range(exec, bottom, bottom + 1003), &total));
  assert_true(total == 1003 * (bottom + 501));
  assert_fails(add_up(ek_range(exec, top - 1, top + 1), &total), EK_ERROR_ARGUMENT, "from 2147483646 to 2147483648");
  assert_fails(add_up(ek_range(exec, bottom - 1, bottom), &total), EK_ERROR_ARGUMENT, "declares index 0 as an int");
  assert_ok(add_up(ek_range(exec, 4 * top, 4 * top), &total));
  assert_true(total == 0);

  assert_ok(mixed(ek_range2(exec, 4 * top, 4 * top + 1, 1, 4), &total));
  assert_true(total == 12 * top - 6);
  assert_fails(mixed(ek_with(ek_range2(exec, 0, 1, top, top + 2), .order = EK_LEFT), &total), EK_ERROR_ARGUMENT,
               "kernel 'mixed' declares index 1 as an int");
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(subscripts_a_flat_array),
                                          cmocka_unit_test(has_the_declared_type),
                                          cmocka_unit_test(leaves_a_sum_its_bits), cmocka_unit_test(scans),
                                          cmocka_unit_test(reaches_both_limits_and_no_further)};
EK_TEST_MAIN(tests)
