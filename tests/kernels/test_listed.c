/* Runs on every back end. A constant that lists its common values has the launch's value, listed or not. */
#include "data.h"

#include <math.h>

EK_KERNELS_BEGIN

enum { FIVE = 5 };

EK_FOR(block_sums, (e), ek_constant(int, n, 2, 3, FIVE), ek_in(double, 1, x), ek_constant(bool, flip, false, true),
       ek_out(double, 1, y)) {
  double sum = 0;
  for (int k = 0; k < n; k++) sum += ek_at(x, e * n + k) * (flip ? n - k : k + 1);
  ek_at(y, e) = sum;
}
EK_REDUCE(scaled_sum, (i), (ek_sum(double, total)), ek_constant(double, a, 0, 0.5), ek_in(double, 1, x)) {
  *total += ek_at(x, i) * (signbit(a) ? -1 : a);
}
EK_TEAM_REDUCE(team_sum, team, (ek_sum(double, total)), ek_constant(int, n, 4), ek_in(double, 1, x)) {
  EK_THREAD_FOR(team, k, 0, n) *total += ek_at(x, team.league_rank * n + k);
}
EK_FOR(is_known, (i), ek_constant(int, n, 3, 5), ek_out(int, 1, known)) {
#if !EK_ON_DEVICE
  ek_at(known, i) = __builtin_constant_p(n);
#endif
}

EK_KERNELS_END

enum { COUNT = 301, SIZE = 7 * COUNT };

static void every_combination_is_right(void **state) {
  (void)state;
  double *const values = whole_numbers(1, SIZE, -99, 99), got[COUNT];
  ek_view(double, 1) x, y;
  upload(&x, values, SIZE);
  upload(&y, values, COUNT);
  for (int n = 2; n <= 5; n++)
    for (int flip = 0; flip < 2; flip++) {
      assert_ok(block_sums(ek_range(ek_default_exec(), 0, COUNT), n, x, flip, y));
      download(got, y);
      for (int e = 0; e < COUNT; e++) {
        double sum = 0;
        for (int k = 0; k < n; k++) sum += values[e * n + k] * (flip ? n - k : k + 1);
        assert_same(got[e], sum);
      }
    }
  assert_ok(ek_release(x, y));
  free(values);
}

static void reductions_and_teams_take_lists(void **state) {
  (void)state;
  double *const values = whole_numbers(2, SIZE, 1, 99), total = 0, sums[8] = {0};
  for (int k = 0; k < SIZE; k++)
    for (int n = k / COUNT + 1; n < 8; n++) sums[n] += values[k];
  ek_view(double, 1) x;
  upload(&x, values, SIZE);
  const double factors[][2] = {{0, 0}, {0.5, 0.5}, {3, 3}, {-0.0, -1}};
  for (int k = 0; k < COUNT_OF(factors); k++) {
    assert_ok(scaled_sum(ek_range(ek_default_exec(), 0, SIZE), &total, factors[k][0], x));
    assert_same(total, factors[k][1] * sums[7]);
  }
  for (int n = 3; n <= 4; n++) {
    assert_ok(team_sum(ek_teams(ek_default_exec(), COUNT, EK_AUTO, 1), &total, n, x));
    assert_same(total, sums[n]);
  }
  assert_ok(ek_release(x));
  free(values);
}

static void the_host_compiler_knows_a_listed_value(void **state) {
  (void)state;
#ifndef __OPTIMIZE__
  skip();
#endif
  if (ek_exec_is_device(ek_default_exec()) || ek_test_is_sanitized()) skip();
  int known[1] = {-1};
  ek_view(int, 1) view;
  assert_ok(ek_wrap(&view, known, EK_HOST, EK_RIGHT, 1));
  for (int n = 3; n <= 5; n++) {
    assert_ok(is_known(ek_range(ek_default_exec(), 0, 1), n, view));
    assert_int_equal(known[0], n != 4);
  }
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(every_combination_is_right),
                                          cmocka_unit_test(reductions_and_teams_take_lists),
                                          cmocka_unit_test(the_host_compiler_knows_a_listed_value)};
EK_TEST_MAIN(tests)
