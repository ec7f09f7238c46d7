/* Every reducer, and every place that a result can go. */
#include "program.h"

EK_KERNELS_BEGIN

EK_REDUCE(arithmetic, (i), (ek_sum(double, sum), ek_prod(uint64_t, product), ek_min(float, low), ek_max(short, high)),
          ek_in(int, 1, x)) {
  const int value = ek_at(x, i);
  *sum += value;
  *product *= (uint64_t)(value | 1);
  if ((float)value < *low) *low = (float)value;
  if (value > *high) *high = (short)value;
}

EK_REDUCE(logic, (i),
          (ek_land(bool, all), ek_lor(int, any), ek_band(unsigned, both), ek_bor(unsigned, either),
           ek_bxor(unsigned, odd)),
          ek_in(int, 1, x)) {
  const unsigned value = (unsigned)ek_at(x, i);
  *all = *all && value < 1000;
  *any = *any || i == 1234;
  *both &= value | 0x5000;
  *either |= value & 0x155;
  *odd ^= value;
}

EK_REDUCE(extremes, (i),
          (ek_minloc(int, least), ek_maxloc(double, most), ek_minmax(int, span), ek_exact_sum(double, exact)),
          ek_in(int, 1, x)) {
  ek_keep_min(least, ek_at(x, i), i);
  ek_keep_max(most, ek_at(x, i), i);
  ek_keep_bounds(span, ek_at(x, i));
  *exact += i == 0 ? 1e30 : i == 1 ? -1e30 : ek_at(x, i);
}

typedef struct moments {
  long count, squares;
} moments;
static void no_moments(moments *m) { m->count = m->squares = 0; }
static void add_moments(moments *to, const moments *from) { to->count += from->count, to->squares += from->squares; }

EK_REDUCE(arrays, (i),
          (ek_custom(moments, whole, no_moments, add_moments), ek_sum_array(int, sums), ek_min_array(int, lows),
           ek_max_array(int, highs), ek_custom_array(moments, parts, no_moments, add_moments)),
          ek_in(int, 1, x)) {
  const int value = ek_at(x, i), bin = value % 7;
  const moments one = {1, value * value};
  add_moments(whole, &one);
  add_moments(&parts[bin], &one);
  sums[bin] += value;
  if (value < lows[bin]) lows[bin] = value;
  if (value > highs[bin]) highs[bin] = value;
}

EK_KERNELS_END

static void plain_reducers(void **state) {
  (void)state;
  long want_sum = 0;
  uint64_t want_product = 1;
  unsigned want_both = ~0U, want_either = 0, want_odd = 0;
  int least_at = 0, most_at = 0;
  for (int i = 0; i < N; i++) {
    const unsigned value = (unsigned)numbers[i];
    want_sum += value, want_product *= value | 1;
    want_both &= value | 0x5000, want_either |= value & 0x155, want_odd ^= value;
    if (numbers[i] < numbers[least_at]) least_at = i;
    if (numbers[i] > numbers[most_at]) most_at = i;
  }

  double sum = 0;
  uint64_t product = 0;
  float low = -1;
  short high = 0;
  arithmetic(ek_range(exec, 0, N), &sum, &product, &low, &high, input);
  assert_true(sum == (double)want_sum && product == want_product);
  assert_true(low == (float)numbers[least_at] && high == numbers[most_at]);
  arithmetic(ek_range(exec, 0, 0), &sum, &product, &low, NULL, input);
  assert_true(sum == 0 && product == 1 && low == INFINITY);

  bool all = false;
  int any = 0;
  unsigned both = 0, either = 0, odd = 0;
  logic(ek_range(exec, 0, N), &all, &any, &both, &either, &odd, input);
  assert_true(all && any == 1 && both == want_both && either == want_either && odd == want_odd);

  ek_loc(int) least;
  ek_loc(double) most;
  ek_bounds(int) span;
  extremes(ek_range(exec, 0, N), &least, &most, &span, &sum, input);
  assert_true(least.index == least_at && least.value == numbers[least_at] && span.low == numbers[least_at]);
  assert_true(most.index == most_at && most.value == numbers[most_at] && span.high == numbers[most_at]);
  assert_true(sum == (double)(want_sum - numbers[0] - numbers[1]));
}

static void custom_and_array_reducers(void **state) {
  (void)state;
  moments whole, parts[7];
  int sums[7], lows[7], highs[7];
  ek_view(int, 1) into;
  ek_alloc(&into, "sums", exec, 7);
  arrays(ek_range(exec, 0, N), &whole, ek_into(into), ek_into_array(lows, 7), ek_into_array(highs, 7),
         ek_into_array(parts, 7), input);
  DOWNLOAD(int, sums, into);

  long all_squares = 0;
  for (int bin = 0; bin < 7; bin++) {
    long count = 0, sum = 0, squares = 0, low = 1000, high = -1;
    for (int i = 0; i < N; i++) {
      const long value = numbers[i];
      if (value % 7 != bin) continue;
      count++, sum += value, squares += value * value;
      low = value < low ? value : low, high = value > high ? value : high;
    }
    assert_true(sums[bin] == sum && lows[bin] == low && highs[bin] == high);
    assert_true(parts[bin].count == count && parts[bin].squares == squares);
    all_squares += squares;
  }
  assert_true(whole.count == N && whole.squares == all_squares);
}

int test_reducers(void) {
  const struct CMUnitTest reducers[] = {cmocka_unit_test(plain_reducers), cmocka_unit_test(custom_and_array_reducers)};
  return cmocka_run_group_tests(reducers, NULL, NULL);
}
