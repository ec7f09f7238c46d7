/* The radix sorts, binning, gathering and searching, against qsort and linear scans. Runs on every back end. */
#include "samples.h"

#include "algorithms/radix.h"

static const kind index_kind = {EK_TYPE_INT64, 8};

typedef struct record {
  long double value;
  ek_index position;
} record;

/* The documented order. NaNs rank alike here. */
static int by_value(long double a, long double b) {
  if (isnan(a) || isnan(b)) return !!isnan(a) - !!isnan(b);
  return a != b ? (a > b) - (a < b) : !!signbit(b) - !!signbit(a);
}

static int stably(const void *left, const void *right) {
  const record *const a = left, *const b = right;
  const int order = by_value(a->value, b->value);
  return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* Where each element of the sorted array comes from. */
static ek_index *model_order(kind k, const void *keys, ek_index length) {
  record *const records = new_array(KIND_OF(record), length);
  ek_index *const order = new_array(index_kind, length);
  for (ek_index i = 0; i < length; i++) records[i] = (record){value_at(k, keys, i), i};
  qsort(records, (size_t)length, sizeof *records, stably);
  for (ek_index i = 0; i < length; i++) order[i] = records[i].position;
  free(records);
  return order;
}

static void *permuted(kind k, const void *array, const ek_index *order, ek_index length) {
  void *const result = new_array(k, length);
  for (ek_index i = 0; i < length; i++) memcpy(nth(k, result, i), nth(k, array, order[i]), k.size);
  return result;
}

static ek_index *numbers(ek_index length) {
  ek_index *const array = new_array(index_kind, length);
  for (ek_index i = 0; i < length; i++) array[i] = i;
  return array;
}

/* The order that a sort took must be a permutation in which keys rise, and equal bits keep their order. */
static void check_order(kind k, const void *keys, const ek_index *order, ek_index length) {
  bool *const seen = new_array(KIND_OF(bool), length);
  for (ek_index i = 0; i < length; i++) {
    if (order[i] < 0 || order[i] >= length || seen[order[i]]) fail_msg("place %ld repeats or invents an element", i);
    seen[order[i]] = true;
    if (!i) continue;
    const char *const a = nth(k, keys, order[i - 1]), *const b = nth(k, keys, order[i]);
    if (memcmp(a, b, k.size) == 0 ? order[i - 1] > order[i] : by_value(value_of(k, a), value_of(k, b)) > 0)
      fail_msg("places %ld and %ld of %ld (type %d) are out of order", i - 1, i, length, k.type);
  }
  free(seen);
}

/* Sorts the keys with their positions, alone, and with values of the given kind: all three must agree. */
static void check_sorts(kind k, kind of_values, ek_index length, spread how, ek_test_rng *rng) {
  ek_exec *const exec = ek_default_exec();
  void *const keys = random_array(k, length, how, rng), *const values = random_array(of_values, length, ANY_BITS, rng);
  ek_index *const positions = numbers(length);

  sample by = new_sample(k, keys, length, any_form(rng)),
         with = new_sample(index_kind, positions, length, any_form(rng));
  assert_ok(ek_sort_by_key_any(exec, by.view, with.view));
  ek_index *const order = end_sample(with);
  check_order(k, keys, order, length);
  void *const sorted = permuted(k, keys, order, length), *const carried = permuted(of_values, values, order, length);
  end_sample_as(by, sorted);

  by = new_sample(k, keys, length, any_form(rng));
  assert_ok(ek_sort_any(exec, by.view));
  end_sample_as(by, sorted);

  by = new_sample(k, keys, length, any_form(rng));
  with = new_sample(of_values, values, length, any_form(rng));
  assert_ok(ek_sort_by_key_any(exec, by.view, with.view));
  end_sample_as(by, sorted);
  end_sample_as(with, carried);
  free(keys), free(values), free(positions), free(order), free(sorted), free(carried);
}

static void sorts_every_type_stably(void **state) {
  static const kind values[] = {{EK_TYPE_FLOAT, 4}, {EK_TYPE_OTHER, 12}, {EK_TYPE_UINT8, 1}, {EK_TYPE_OTHER, 3}};
  ek_test_rng rng = {1};
  (void)state;
  for (int t = 0; t < COUNT_OF(real_kinds); t++)
    for (int round = 0; covers(real_kinds[t]) && round < 3 + SPREADS; round++)
      check_sorts(real_kinds[t], values[round % (compiles_kernels() ? 2 : 4)], any_length(round, 2500, &rng),
                  (spread)(round % SPREADS), &rng);
}

/* Long enough for threads to split, to split again, and to meet parts that do not fit a cache. */
static void sorts_long_views(void **state) {
  const ek_index length = ek_test_backend_is("sim") ? 6000 : ek_test_on_gpu() ? 1500000 : 150000;
  ek_test_rng rng = {2};
  (void)state;
  for (spread how = 0; how < SPREADS; how++) {
    check_sorts(KIND_OF(uint32_t), KIND_OF(float), length + how, how, &rng);
    check_sorts(how % 2 ? KIND_OF(double) : KIND_OF(int16_t), KIND_OF(float), length - how, how, &rng);
  }
}

/* On CPU threads its teams truly overlap, so that some look back past tiles that have not finished. */
static void the_gpu_sort_is_right_on_any_queue(void **state) {
  const ek_index length = ek_test_backend_is("sim") ? 3840 : 100000;
  const kind k = KIND_OF(uint32_t);
  ek_test_rng rng = {3};
  (void)state;
  for (spread how = ANY_BITS; how <= LOW_BITS; how++) {
    void *const keys = random_array(k, length, how, &rng);
    ek_index *const order = model_order(k, keys, length), *const positions = numbers(length);
    const sample by = new_sample(k, keys, length, PLAIN), with = new_sample(index_kind, positions, length, PLAIN);
    ek_call call = ek_call_begin("test", ek_default_exec());
    ek_sorting s = {.keys = ek_call_argument(&call, "keys", by.view, 0),
                    .values = ek_call_argument(&call, "values", with.view, 0)};
    s.spare_keys = ek_call_temporary_like(&call, s.keys);
    s.spare_values = ek_call_temporary_like(&call, s.values);
    ek_radix_sort_gpu(&call, s);
    assert_ok(ek_call_end(&call));
    end_sample_as(with, order);
    free(end_sample(by)), free(keys), free(order), free(positions);
  }
}

static void orders_zeros_nans_and_the_lowest_integer(void **state) {
  const double reals[] = {-(double)NAN, 0.0, (double)INFINITY, -0.0, (double)NAN, -(double)INFINITY, 0.0, -5e-324};
  const double sorted_reals[] = {-(double)INFINITY, -5e-324,     -0.0,        0.0, 0.0,
                                 (double)INFINITY,  (double)NAN, -(double)NAN};
  const int64_t integers[] = {0, INT64_MAX, -1, INT64_MIN, INT64_MIN + 1};
  const int64_t sorted_integers[] = {INT64_MIN, INT64_MIN + 1, -1, 0, INT64_MAX};
  const sample a = new_sample(KIND_OF(double), reals, 8, PLAIN), b = new_sample(index_kind, integers, 5, BOUNDED);
  TYPED(double, x, a);
  TYPED(int64_t, n, b);
  (void)state;
  assert_ok(ek_sort(ek_default_exec(), x));
  assert_ok(ek_sort(ek_default_exec(), n));
  end_sample_as(a, sorted_reals);
  end_sample_as(b, sorted_integers);
}

static void sorts_one_column_by_another(void **state) {
  const uint32_t pairs[] = {9, 0, 4, 1, 9, 2, 1, 3}, sorted[] = {1, 3, 4, 1, 9, 0, 9, 2};
  const sample s = new_sample(KIND_OF(uint32_t), pairs, 8, PLAIN);
  TYPED(uint32_t, all, s);
  ek_view(uint32_t, 1) keys, values;
  (void)state;
  assert_ok(ek_slice(&keys, all, EK_STEP(0, 8, 2)));
  assert_ok(ek_slice(&values, all, EK_STEP(1, 8, 2)));
  assert_fails(ek_sort_by_key(ek_default_exec(), keys, keys), EK_ERROR_ARGUMENT, "share memory");
  assert_ok(ek_sort_by_key(ek_default_exec(), keys, values));
  end_sample_as(s, sorted);
}

static void bins_in_rising_order_and_gathers(void **state) {
  ek_exec *const exec = ek_default_exec();
  ek_test_rng rng = {4};
  (void)state;
  for (int round = 0; round < 16; round++) {
    const ek_index length = any_length(round, 3000, &rng), bins = ek_test_between(&rng, 1, 400);
    const sample starts = new_sample(KIND_OF(int), NULL, bins + 1, any_form(&rng));
    const sample members = new_sample(index_kind, NULL, length, any_form(&rng));
    const ek_index first_bin = starts.view.begin[0];
    int16_t *const cells = new_array(KIND_OF(int16_t), length);
    for (ek_index i = 0; i < length; i++)
      cells[i] = (int16_t)(first_bin + ek_test_between(&rng, 0, ek_test_between(&rng, 1, bins + 1)));
    const sample given = new_sample(KIND_OF(int16_t), cells, length, any_form(&rng));
    TYPED(int, offsets, starts);
    TYPED(ek_index, order, members);
    TYPED(int16_t, keys, given);
    assert_ok(ek_bin(exec, offsets, order, ek_const(keys)));
    assert_ok(ek_gather(exec, keys, keys, order));

    int *const want_offsets = new_array(KIND_OF(int), bins + 1);
    ek_index *const want_order = new_array(index_kind, length), at = 0;
    int16_t *const want_keys = new_array(KIND_OF(int16_t), length);
    for (ek_index bin = 0; bin <= bins; bin++) {
      want_offsets[bin] = (int)(ek_begin(order, 0) + at);
      for (ek_index i = 0; i < length; i++)
        if (cells[i] == first_bin + bin) want_keys[at] = cells[i], want_order[at++] = ek_begin(keys, 0) + i;
    }
    end_sample_as(starts, want_offsets);
    end_sample_as(members, want_order);
    end_sample_as(given, want_keys);
    free(cells), free(want_offsets), free(want_order), free(want_keys);
  }
}

static void bins_may_lie_outside_the_keys_type(void **state) {
  const uint8_t cells[] = {255, 0, 255};
  int want[300];
  for (int k = 0; k < 300; k++) want[k] = k - 7 <= 0 ? 0 : k - 7 <= 255 ? 1 : 3;
  const sample keys = new_sample(KIND_OF(uint8_t), cells, 3, PLAIN), order = new_sample(KIND_OF(int), NULL, 3, PLAIN);
  const sample offsets = new_sample(KIND_OF(int), NULL, 300, BOUNDED);
  (void)state;
  assert_ok(ek_bin_any(ek_default_exec(), offsets.view, order.view, keys.view));
  end_sample_as(offsets, want);
  end_sample_as(order, (int[]){1, 0, 2});
  end_sample_as(keys, cells);
}

static bool below(long double a, long double b) { return a < b || (isnan(b) && !isnan(a)); }

static void searches_as_a_linear_scan_does(void **state) {
  ek_test_rng rng = {5};
  (void)state;
  for (int t = 0; t < COUNT_OF(real_kinds); t++)
    for (int round = 0; covers(real_kinds[t]) && round < 8; round++) {
      const kind k = real_kinds[t];
      const spread how = round % 2 ? EXTREMES : SKEWED;
      const ek_index length = any_length(round, 200, &rng), count = 30;
      void *const keys = random_array(k, length, how, &rng), *const values = random_array(k, count, how, &rng);
      ek_index *const order = model_order(k, keys, length), lower[30], upper[30];
      void *const sorted = permuted(k, keys, order, length);
      const sample among = new_sample(k, sorted, length, any_form(&rng)),
                   sought = new_sample(k, values, count, any_form(&rng));
      const sample low = new_sample(index_kind, NULL, count, any_form(&rng)),
                   high = new_sample(index_kind, NULL, count, PLAIN);
      for (ek_index j = 0; j < count; j++) {
        lower[j] = upper[j] = among.view.begin[0];
        for (ek_index i = 0; i < length; i++) {
          lower[j] += below(value_at(k, keys, i), value_at(k, values, j));
          upper[j] += !below(value_at(k, values, j), value_at(k, keys, i));
        }
      }
      assert_ok(ek_lower_bound_each_any(ek_default_exec(), low.view, among.view, sought.view));
      assert_ok(ek_upper_bound_each_any(ek_default_exec(), high.view, among.view, sought.view));
      end_sample_as(low, lower);
      end_sample_as(high, upper);
      end_sample_as(among, sorted);
      end_sample_as(sought, values);
      free(keys), free(values), free(order), free(sorted);
    }
}

static void refuses_bad_arguments_and_changes_nothing(void **state) {
  ek_exec *const exec = ek_default_exec();
  const int data[] = {2, -1, 3, 0};
  const sample a = new_sample(KIND_OF(int), data, 4, BOUNDED), b = new_sample(KIND_OF(int), data, 4, PLAIN);
  const sample c = new_sample(KIND_OF(int), data, 3, PLAIN), gone = new_sample(KIND_OF(int), data, 4, PLAIN);
  const sample narrow = new_sample(KIND_OF(uint8_t), data, 4, PLAIN);
  ek_any_view changed = a.view;
  (void)state;
  free(end_sample(gone));
  assert_fails(ek_sort_any(NULL, a.view), EK_ERROR_ARGUMENT, "ek_sort");
  assert_fails(ek_sort_by_key_any(exec, a.view, c.view), EK_ERROR_ARGUMENT, "have 4 and 3 elements");
  assert_fails(ek_sort_by_key_any(exec, a.view, gone.view), EK_ERROR_STALE, "values");
  assert_fails(ek_bin_any(exec, c.view, b.view, a.view), EK_ERROR_BOUNDS,
               "keys[-7] is 2, but the bins of offsets run from 0 up to 2");
  assert_fails(ek_gather_any(exec, a.view, c.view, b.view), EK_ERROR_BOUNDS, "order[1] is -1");
  assert_fails(ek_lower_bound_each_any(exec, narrow.view, a.view, b.view), EK_ERROR_ARGUMENT, "cannot hold -7 to -3");
  changed.stride[0] = 0;
  assert_fails(ek_sort_any(exec, changed), EK_ERROR_ARGUMENT, "stride 0");
  changed = a.view, changed.read_only = true;
  assert_fails(ek_sort_any(exec, changed), EK_ERROR_ARGUMENT, "const view");
  changed = a.view, changed.rank = 2;
  assert_fails(ek_sort_any(exec, changed), EK_ERROR_ARGUMENT, "rank 2");
  changed = a.view, changed.type = EK_TYPE_OTHER;
  assert_fails(ek_sort_any(exec, changed), EK_ERROR_ARGUMENT, "EK_COMPARISON");
  if (ek_exec_is_device(exec))
    assert_fails(ek_sort_any(ek_host_exec(), a.view), EK_ERROR_SPACE, "keys (view \"sample\")");

  ek_graph *graph;
  assert_ok(ek_graph_begin(exec));
  assert_fails(ek_sort_any(exec, a.view), EK_ERROR_STATE, "graph");
  assert_ok(ek_graph_end(&graph, exec));
  assert_ok(ek_graph_destroy(graph));
  end_sample_as(a, data), end_sample_as(b, data), end_sample_as(c, data), end_sample_as(narrow, data);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(sorts_every_type_stably),
    cmocka_unit_test(sorts_long_views),
    cmocka_unit_test(the_gpu_sort_is_right_on_any_queue),
    cmocka_unit_test(orders_zeros_nans_and_the_lowest_integer),
    cmocka_unit_test(sorts_one_column_by_another),
    cmocka_unit_test(bins_in_rising_order_and_gathers),
    cmocka_unit_test(bins_may_lie_outside_the_keys_type),
    cmocka_unit_test(searches_as_a_linear_scan_does),
    cmocka_unit_test(refuses_bad_arguments_and_changes_nothing),
};
EK_TEST_MAIN(tests)
