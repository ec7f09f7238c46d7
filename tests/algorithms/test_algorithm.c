/* Reductions, scans, searches and selections, against serial loops. Runs on every back end. */
#include "samples.h"

#include <complex.h>

EK_KERNELS_BEGIN

typedef struct grain {
  int32_t mass, kind, id;
} grain;
EK_VIEW_TYPES(grain)

EK_PREDICATE(is_heavy, grain, g, ek_value(int32_t, least), ek_inout(int, 0, calls)) {
  ek_atomic_inc(&ek_scalar(calls));
  return g.mass >= least;
}

EK_PREDICATE(is_odd, int16_t, x) { return x % 2 != 0; }

EK_KERNELS_END

enum { ROUNDS = 3 + SPREADS, LONGEST = 5000 };

static void check_integer_arithmetic(kind k, ek_index length, ek_test_rng *rng) {
  ek_exec *const exec = ek_default_exec();
  void *const data = random_array(k, length, ANY_BITS, rng);
  void *const before = new_array(k, length), *const through = new_array(k, length);
  uint64_t sum = 0, product = 1, got = 7;
  for (ek_index i = 0; i < length; i++) {
    uint64_t x = 0;
    *nth(k, data, i) |= 1; /* or the product would soon be 0 */
    memcpy(&x, nth(k, data, i), k.size);
    memcpy(nth(k, before, i), &sum, k.size);
    sum += x, product *= x;
    memcpy(nth(k, through, i), &sum, k.size);
  }
  const sample from = new_sample(k, data, length, any_form(rng)), to = new_sample(k, NULL, length, any_form(rng));
  assert_ok(ek_reduce_sum_any(exec, &got, from.view));
  assert_memory_equal(&got, &sum, k.size);
  assert_ok(ek_reduce_prod_any(exec, &got, from.view));
  assert_memory_equal(&got, &product, k.size);
  assert_ok(ek_inclusive_scan_any(exec, NULL, to.view, from.view));
  assert_ok(ek_exclusive_scan_any(exec, &got, from.view, from.view));
  assert_memory_equal(&got, &sum, k.size);
  end_sample_as(to, through);
  end_sample_as(from, before);
  free(data), free(before), free(through);
}

static void integers_sum_multiply_and_scan_with_wrap_around(void **state) {
  ek_test_rng rng = {1};
  (void)state;
  for (int t = 0; t < COUNT_OF(real_kinds); t++) {
    const kind k = real_kinds[t];
    if (k.type == EK_TYPE_BOOL || !EK_IS_INTEGER_TYPE_(k.type) || !covers(k)) continue;
    for (int round = 0; round < 6; round++) check_integer_arithmetic(k, any_length(round, LONGEST, &rng), &rng);
    check_integer_arithmetic(k, 70001, &rng);
  }
}

/* Sums of small whole numbers and products of powers of two are exact in any order. */
static void reals_and_complex_numbers_sum_multiply_and_scan(void **state) {
  enum { LENGTH = 3000 };
  static ek_complex_double data[LENGTH], through[LENGTH];
  static float factors[LENGTH];
  ek_complex_double sum = 0, got;
  float product = 1, got_product;
  ek_test_rng rng = {2};
  (void)state;
  for (int i = 0; i < LENGTH; i++) {
    data[i] = (double)ek_test_between(&rng, -99, 99) + (double)ek_test_between(&rng, -9, 99) * (ek_complex_double)I;
    through[i] = sum += data[i];
    product *= factors[i] = (i % 97 ? 1 : i % 3 ? 2 : 0.5F) * (ek_test_bits(&rng) % 2 ? 1.0F : -1.0F);
  }
  const sample a = new_sample(KIND_OF(ek_complex_double), data, LENGTH, STRIDED);
  const sample b = new_sample(KIND_OF(float), factors, LENGTH, DUAL);
  TYPED(ek_complex_double, z, a);
  TYPED(float, x, b);
  ek_view(float, 0) kept;
  assert_ok(ek_alloc(&kept, "kept", ek_default_exec()));
  assert_ok(ek_reduce_sum(ek_default_exec(), &got, ek_const(z)));
  assert_ok(ek_inclusive_scan(ek_default_exec(), NULL, z, z));
  assert_ok(ek_reduce_prod(ek_default_exec(), ek_into(kept), x));
  assert_ok(ek_get(&got_product, kept));
  assert_true(got == sum && got_product == product);
  assert_ok(ek_release(kept));
  end_sample_as(a, through);
  end_sample_as(b, factors);
}

static void a_scan_may_overlap_its_input(void **state) {
  enum { LENGTH = 4000 };
  static uint32_t data[LENGTH], want[LENGTH];
  for (uint32_t i = 0; i < LENGTH; i++) data[i] = i * i % 17, want[i] = i ? (i > 1 ? want[i - 1] : 0) + data[i - 1] : 0;
  const sample s = new_sample(KIND_OF(uint32_t), data, LENGTH, PLAIN);
  TYPED(uint32_t, all, s);
  ek_view(uint32_t, 1) head, tail;
  (void)state;
  assert_ok(ek_slice(&head, all, EK_SPAN(0, LENGTH - 1)));
  assert_ok(ek_slice(&tail, all, EK_SPAN(1, LENGTH)));
  assert_ok(ek_inclusive_scan(ek_default_exec(), NULL, tail, head));
  end_sample_as(s, want);
}

static void check_extreme(kind k, const void *data, ek_any_view view, int sign) {
  const ek_index length = view.extent[0];
  ek_index best = length, index;
  uint64_t value;
  for (ek_index i = 0; i < length; i++)
    if (!isnan(value_at(k, data, i)) &&
        (best == length || sign * value_at(k, data, i) > sign * value_at(k, data, best)))
      best = i;
  assert_ok((sign > 0 ? ek_max_element_any : ek_min_element_any)(ek_default_exec(), &value, &index, view));
  assert_int_equal(index, view.begin[0] + best);
  if (best < length) assert_memory_equal(&value, nth(k, data, best), k.size);
}

static void check_seeking(kind k, const void *data, ek_any_view view, const void *sought) {
  ek_index count = 0, first = view.extent[0], got;
  for (ek_index i = view.extent[0]; i--;)
    if (value_at(k, data, i) == value_of(k, sought)) count++, first = i;
  assert_ok(ek_count_any(ek_default_exec(), &got, view, sought));
  assert_int_equal(got, count);
  assert_ok(ek_find_any(ek_default_exec(), &got, view, sought));
  assert_int_equal(got, view.begin[0] + first);
}

static void check_equality(kind k, void *data, ek_any_view view, ek_test_rng *rng) {
  const ek_index length = view.extent[0], changed = ek_test_between(rng, 0, length + 1);
  void *const other = memcpy(new_array(k, length), data, (size_t)length * k.size);
  if (ek_test_bits(rng) % 2) memcpy(nth(k, other, changed), nth(k, data, changed / 2), k.size);
  bool want = true, got;
  for (ek_index i = 0; i < length; i++) want &= value_at(k, data, i) == value_at(k, other, i);
  const sample s = new_sample(k, other, length, any_form(rng));
  assert_ok(ek_equal_any(ek_default_exec(), &got, view, s.view));
  assert_int_equal(got, want);
  end_sample_as(s, other);
  free(other);
}

static void every_type_is_searched_compared_and_made_unique(void **state) {
  ek_test_rng rng = {3};
  (void)state;
  for (int t = 0; t < COUNT_OF(real_kinds); t++)
    for (int round = 0; covers(real_kinds[t]) && round < ROUNDS; round++) {
      const kind k = real_kinds[t];
      const ek_index length = any_length(round, LONGEST, &rng);
      void *const data = random_array(k, length + 1, (spread)(round % SPREADS), &rng);
      const sample s = new_sample(k, data, length, any_form(&rng));
      check_extreme(k, data, s.view, 1);
      check_extreme(k, data, s.view, -1);
      check_seeking(k, data, s.view, nth(k, data, length));
      check_seeking(k, data, s.view, nth(k, data, length / 2));
      check_equality(k, data, s.view, &rng);

      void *const want = memcpy(new_array(k, length), data, (size_t)length * k.size);
      ek_index kept = 0, got;
      for (ek_index i = 0; i < length; i++)
        if (!i || value_at(k, data, i) != value_at(k, data, i - 1))
          memcpy(nth(k, want, kept++), nth(k, data, i), k.size);
      assert_ok(ek_unique_any(ek_default_exec(), &got, s.view));
      assert_int_equal(got, kept);
      end_sample_as(s, want);
      free(data), free(want);
    }
}

static void extremes_of_infinities_zeros_and_nothing(void **state) {
  ek_exec *const exec = ek_default_exec();
  const double infinity = (double)INFINITY, data[] = {(double)NAN, infinity, infinity, 0.0, -0.0, -3, -2};
  const sample s = new_sample(KIND_OF(double), data, 7, PLAIN), empty = new_sample(KIND_OF(int16_t), NULL, 0, BOUNDED);
  TYPED(double, all, s);
  TYPED(int16_t, none, empty);
  static const struct {
    ek_index lo, hi, least, greatest;
  } cases[] = {{0, 1, 1, 1}, {0, 3, 1, 1}, {3, 5, 0, 0}, {5, 7, 0, 1}};
  ek_index index;
  (void)state;
  for (int c = 0; c < COUNT_OF(cases); c++) {
    ek_view(double, 1) part;
    double value;
    assert_ok(ek_slice(&part, all, EK_SPAN(cases[c].lo, cases[c].hi)));
    assert_ok(ek_min_element(exec, NULL, &index, part));
    assert_int_equal(index, cases[c].least);
    assert_ok(ek_max_element(exec, &value, &index, part));
    assert_int_equal(index, cases[c].greatest);
    assert_true(value == (c ? data[cases[c].lo + index] : -infinity));
  }
  int16_t low, high;
  assert_ok(ek_min_element(exec, &low, &index, none));
  assert_ok(ek_max_element(exec, &high, NULL, none));
  assert_true(index == -7 && low == INT16_MAX && high == INT16_MIN);
  assert_ok(ek_count(exec, &index, all, -0.0));
  assert_int_equal(index, 2);
  end_sample_as(s, data);
  free(end_sample(empty));
}

static void complex_numbers_compare_by_both_parts(void **state) {
  const float data[] = {1, 2, 1, 0.0F, 1, -0.0F, 2, 0, 2, NAN, 2, NAN};
  const sample s = new_sample(KIND_OF(ek_complex_float), data, 6, BACKWARDS);
  TYPED(ek_complex_float, z, s);
  ek_index count, index, kept;
  (void)state;
  assert_ok(ek_count(ek_default_exec(), &count, z, 1));
  assert_ok(ek_find(ek_default_exec(), &index, z, 2));
  assert_ok(ek_unique(ek_default_exec(), &kept, z));
  assert_true(count == 2 && index == 3 && kept == 5);
  free(end_sample(s));
}

static void finds_in_every_window(void **state) {
  const ek_index length = 4096 * 6 * (ek_index)ek_exec_concurrency(ek_default_exec()) % 9999991;
  ek_view(int16_t, 1) v, one;
  (void)state;
  assert_ok(ek_alloc(&v, "v", ek_default_exec(), length));
  for (ek_index at = length - 1, found; at; at /= 6) {
    assert_ok(ek_slice(&one, v, EK_SPAN(at, at + 1)));
    assert_ok(ek_fill(one, 5));
    assert_ok(ek_find(ek_default_exec(), &found, v, 5));
    assert_int_equal(found, at);
  }
  assert_ok(ek_release(v));
}

static void structs_are_selected_partitioned_and_reversed(void **state) {
  ek_exec *const exec = ek_default_exec();
  const kind k = KIND_OF(grain);
  ek_test_rng rng = {4};
  ek_view(int, 0) calls;
  (void)state;
  assert_ok(ek_alloc(&calls, "calls", exec));
  for (int round = 0; round < 14; round++) {
    const ek_index length = any_length(round, LONGEST, &rng);
    const int32_t least = (int32_t)ek_test_between(&rng, -20, 120);
    grain *const data = new_array(k, length), *const parted = new_array(k, length),
                 *const turned = new_array(k, length);
    ek_index heavy = 0, first = length, got;
    for (int32_t i = 0; i < length; i++) data[i] = (grain){(int32_t)ek_test_between(&rng, 0, 100), i % 3, i};
    for (ek_index i = length; i--;)
      if (data[i].mass >= least) heavy++, first = i;
    for (ek_index i = 0, yes = 0, no = heavy; i < length; i++) parted[data[i].mass >= least ? yes++ : no++] = data[i];
    for (ek_index i = 0; i < length; i++) turned[i] = parted[length - 1 - i];

    const sample all = new_sample(k, data, length, any_form(&rng)), some = new_sample(k, NULL, heavy, any_form(&rng));
    TYPED(grain, v, all);
    TYPED(grain, chosen, some);
    assert_ok(ek_fill(calls, 0));
    assert_ok(ek_count_if(exec, &got, ek_const(v), is_heavy, least, calls));
    assert_int_equal(got, heavy);
    assert_ok(ek_find_if(exec, &got, v, is_heavy, least, calls));
    assert_int_equal(got, ek_begin(v, 0) + first);
    assert_ok(ek_copy_if(exec, &got, chosen, v, is_heavy, least, calls));
    assert_int_equal(got, heavy);
    assert_ok(ek_partition(exec, &got, v, is_heavy, least, calls));
    assert_int_equal(got, heavy);
    bool same;
    assert_ok(ek_equal(exec, &same, chosen, v));
    assert_int_equal(same, heavy == length);
    assert_ok(ek_reverse(exec, v));
    int evaluated;
    assert_ok(ek_get(&evaluated, calls));
    assert_int_equal(evaluated, 4 * length);
    end_sample_as(some, parted);
    end_sample_as(all, turned);
    free(data), free(parted), free(turned);
  }
  assert_ok(ek_release(calls));
}

static void compacts_in_place_and_refuses_too_little_room(void **state) {
  ek_exec *const exec = ek_default_exec();
  const int16_t data[] = {4, 0, -3, 256, 0, 7}, room[] = {9};
  const sample a = new_sample(KIND_OF(int16_t), data, 6, STRIDED), b = new_sample(KIND_OF(int16_t), room, 1, PLAIN);
  TYPED(int16_t, v, a);
  TYPED(int16_t, small, b);
  ek_index count = -1;
  (void)state;
  assert_fails(ek_copy_if(exec, &count, small, v, is_odd), EK_ERROR_BOUNDS, "2 elements were chosen");
  assert_fails(ek_compact(exec, &count, v, v, small), EK_ERROR_ARGUMENT, "have 6 and 1 elements");
  assert_fails(ek_inclusive_scan(exec, NULL, small, v), EK_ERROR_ARGUMENT, "have 1 and 6 elements");
  ek_any_view halves = a.view;
  halves.type = EK_TYPE_HALF;
  assert_fails(ek_reduce_sum_any(exec, &count, halves), EK_ERROR_ARGUMENT, "EK_REDUCE");
  assert_fails(ek_equal_any(exec, NULL, halves, a.view), EK_ERROR_ARGUMENT, "different element types");
  assert_int_equal(count, -1);
  assert_ok(ek_compact(exec, &count, v, v, v));
  assert_int_equal(count, 4);
  end_sample_as(a, (int16_t[]){4, -3, 256, 7, 0, 7});
  end_sample_as(b, room);
  assert_fails(ek_partition(exec, &count, v, is_odd), EK_ERROR_STALE, "ek_partition");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(integers_sum_multiply_and_scan_with_wrap_around),
    cmocka_unit_test(reals_and_complex_numbers_sum_multiply_and_scan),
    cmocka_unit_test(a_scan_may_overlap_its_input),
    cmocka_unit_test(every_type_is_searched_compared_and_made_unique),
    cmocka_unit_test(extremes_of_infinities_zeros_and_nothing),
    cmocka_unit_test(complex_numbers_compare_by_both_parts),
    cmocka_unit_test(finds_in_every_window),
    cmocka_unit_test(structs_are_selected_partitioned_and_reversed),
    cmocka_unit_test(compacts_in_place_and_refuses_too_little_room),
};
EK_TEST_MAIN(tests)
