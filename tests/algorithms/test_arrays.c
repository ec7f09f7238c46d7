/* Algorithms on views of any rank and layout, against plain loops over their elements in C's order.
 * Runs on every back end. */
#include "samples.h"

#include <float.h>
#include <stdio.h>

typedef struct shape {
  int rank;
  ek_index extent[EK_MAX_RANK];
} shape;

static ek_index size_of(shape s) { return ek_product_(s.extent, s.rank); }

/* Each depth of loops is compiled apart, and the deepest take longest. */
static int most_rank(void) { return getenv("EINKORN_VERIFY") ? 4 : EK_MAX_RANK; }
static int rounds(void) { return compiles_kernels() ? most_rank() + 2 : 54; }

/* The rounds take each rank in turn. Now and then the first extent is long, or 0. */
static shape any_shape(int round, int least_rank, ek_test_rng *rng) {
  shape s = {least_rank + round % (most_rank() + 1 - least_rank), {0}};
  for (int d = 0; d < s.rank; d++) s.extent[d] = ek_test_between(rng, s.rank > 5 ? 2 : 1, s.rank > 3 ? 4 : 12);
  if (s.rank && s.rank < 4 && round % 2) s.extent[0] *= 37;
  if (round % 19 == 11) s.extent[0] = 0;
  return s;
}

static ek_any_view in_c_order(kind k, const void *array, shape s) {
  ek_any_view view;
  assert_ok(ek_wrap_any(&view, array, EK_HOST, EK_RIGHT, ek_any_shape(k.type, k.size, s.rank, s.extent)));
  return view;
}

/* The dimensions lie in any order and run in either direction, and most often with gaps. */
static sample new_block(kind k, const void *array, shape s, ek_test_rng *rng) {
  ek_any_view view = ek_any_shape(k.type, k.size, s.rank, s.extent);
  int order[EK_MAX_RANK] = {0};
  for (int d = 0; d < s.rank; d++) {
    const ek_index other = ek_test_between(rng, 0, d + 1);
    order[d] = order[other], order[other] = d;
  }
  const bool gaps = ek_test_between(rng, 0, 4);
  ek_index span = 1, first = 0;
  for (int n = 0; n < s.rank; n++) {
    const int d = order[n];
    const bool backwards = gaps && s.extent[d] && !ek_test_between(rng, 0, 4);
    view.stride[d] = backwards ? -span : span, view.begin[d] = d ? ek_test_between(rng, -3, 4) : -2;
    first += backwards ? span * (s.extent[d] - 1) : 0;
    span = span * (s.extent[d] ? s.extent[d] : 1) + gaps;
  }
  sample block = new_sample(k, NULL, span, ek_test_between(rng, 0, 4) ? PLAIN : DUAL);
  view.data = nth(k, block.view.data, first), view.handle = block.view.handle;
  block.view = view;
  if (array) assert_ok(ek_copy_any(view, in_c_order(k, array, s)));
  return block;
}

/* Checks the gaps, releases the block, and gives its elements in a new array. */
static void *end_block(sample block) {
  const kind k = {block.view.type, block.view.element_size};
  shape s = {block.view.rank, {0}};
  memcpy(s.extent, block.view.extent, sizeof s.extent);
  void *const array = new_array(k, size_of(s));
  char guard[32];
  assert_ok(ek_copy_any(in_c_order(k, array, s), block.view));
  assert_ok(ek_fill_any(block.view, memset(guard, GUARD, sizeof guard)));
  block.view.extent[0] = 0;
  free(end_sample(block));
  return array;
}

static void end_block_as(sample block, const void *expected) {
  const size_t bytes = (size_t)ek_product_(block.view.extent, block.view.rank) * block.view.element_size;
  void *const got = end_block(block);
  assert_memory_equal(got, expected, bytes);
  free(got);
}

static void sums_and_products_take_any_rank(void **state) {
  ek_test_rng rng = {1};
  const kind k = KIND_OF(uint32_t);
  (void)state;
  for (int round = 0; round < rounds(); round++) {
    const shape s = any_shape(round, 0, &rng);
    uint32_t *const data = random_array(k, size_of(s), ANY_BITS, &rng), sum = 0, product = 1, got;
    for (ek_index i = 0; i < size_of(s); i++) sum += data[i] |= 1, product *= data[i];
    const sample block = new_block(k, data, s, &rng);
    assert_ok(ek_reduce_sum_any(ek_default_exec(), &got, block.view));
    assert_int_equal(got, sum);
    assert_ok(ek_reduce_prod_any(ek_default_exec(), &got, block.view));
    assert_int_equal(got, product);
    end_block_as(block, data);
    free(data);
  }
}

static void check_extreme(ek_any_view view, const void *data, ek_index size, int sign) {
  const kind k = {view.type, view.element_size};
  ek_index best = size, index;
  uint64_t value = 0;
  for (ek_index i = 0; i < size; i++)
    if (!isnan(value_at(k, data, i)) && (best == size || sign * value_at(k, data, i) > sign * value_at(k, data, best)))
      best = i;
  assert_ok((sign > 0 ? ek_max_element_any : ek_min_element_any)(ek_default_exec(), &value, &index, view));
  assert_int_equal(index, best + (view.rank == 1 ? view.begin[0] : 0));
  if (best < size) assert_memory_equal(&value, nth(k, data, best), k.size);
}

static void searches_take_any_rank(void **state) {
  ek_test_rng rng = {2};
  ek_exec *const exec = ek_default_exec();
  (void)state;
  for (int round = 0; round < rounds(); round++) {
    const kind k = compiles_kernels() ? KIND_OF(double) : real_kinds[round % COUNT_OF(real_kinds)];
    const shape s = any_shape(round, 0, &rng);
    const ek_index size = size_of(s);
    void *const data = random_array(k, size, round % 2 ? EXTREMES : SKEWED, &rng);
    const void *const sought = nth(k, data, size * 2 / 3);
    ek_index count = 0, first = size, got;
    bool equal = true, same;
    for (ek_index i = size - 1; i >= 0; i--) {
      if (value_at(k, data, i) == value_of(k, sought)) count++, first = i;
      equal &= !isnan(value_at(k, data, i));
    }
    const sample a = new_block(k, data, s, &rng), b = new_block(k, data, s, &rng);
    check_extreme(a.view, data, size, 1);
    check_extreme(a.view, data, size, -1);
    assert_ok(ek_count_any(exec, &got, a.view, sought));
    assert_int_equal(got, count);
    assert_ok(ek_find_any(exec, &got, a.view, sought));
    assert_int_equal(got, first + (s.rank == 1 ? a.view.begin[0] : 0));
    assert_ok(ek_equal_any(exec, &same, a.view, b.view));
    assert_int_equal(same, equal);
    *nth(k, data, size / 2) ^= 1;
    assert_ok(ek_copy_any(b.view, in_c_order(k, data, s)));
    assert_ok(ek_equal_any(exec, &same, a.view, b.view));
    assert_int_equal(same, size == 0);
    free(end_block(a)), free(end_block(b)), free(data);
  }
}

static void a_graph_records_the_sum_of_an_interior(void **state) {
  ek_exec *const exec = ek_default_exec();
  ek_view(float, 2) single;
  ek_view(double, 2) u, inside, transposed;
  ek_view(double, 0) sum;
  ek_graph *graph;
  double total;
  bool same;
  (void)state;
  assert_ok(ek_alloc(&single, "single", exec, 6, 7));
  assert_ok(ek_alloc(&u, "u", exec, 6, 7));
  assert_ok(ek_alloc(&sum, "sum", exec));
  assert_ok(ek_slice(&inside, u, EK_SPAN(1, 5), EK_SPAN(1, 6)));
  assert_ok(ek_graph_begin(exec));
  assert_ok(ek_convert_on(exec, u, single));
  assert_fails(ek_convert_on(exec, single, u), EK_ERROR_STATE, "from float64 to float32");
  assert_ok(ek_reduce_sum(exec, ek_into(sum), inside));
  assert_ok(ek_graph_end(&graph, exec));
  assert_ok(ek_fill(single, 1.5F));
  assert_ok(ek_graph_launch(graph));
  assert_ok(ek_get(&total, sum));
  assert_true(total == 30);
  assert_ok(ek_permute(&transposed, u, 1, 0));
  assert_ok(ek_equal(exec, &same, u, transposed));
  assert_false(same);
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(single, u, sum));
}

/* What a number becomes in a type, by the type's digits and range alone. False if it does not fit. */
static bool model_conversion(long double *x, kind to, kind from) {
  if (EK_IS_INTEGER_TYPE_(to.type)) {
    const uint64_t ones = UINT64_MAX;
    const bool sign = value_of(to, &ones) < 0;
    const long double end = to.type == EK_TYPE_BOOL ? 2 : ldexpl(1, 8 * (int)to.size - sign);
    return *x == floorl(*x) && *x >= (sign ? -end : 0) && *x < end;
  }
  if (!isfinite(*x) || *x == 0) return true;
  const int digits = to.size == 8 ? 53 : to.size == 4 ? 24 : to.type == EK_TYPE_HALF ? 11 : 8;
  const int top = to.size == 8 ? 1023 : to.type == EK_TYPE_HALF ? 15 : 127;
  const int unit = (ilogbl(*x) > 1 - top ? ilogbl(*x) : 1 - top) - digits + 1;
  const long double exact = *x;
  *x = ldexpl(rintl(ldexpl(exact, -unit)), unit);
  return fabsl(*x) < ldexpl(1, top + 1) && (*x == exact || !EK_IS_INTEGER_TYPE_(from.type));
}

/* Numbers at the edges of every type, as far as this one comes near them, among random bits. */
static void *edge_cases(kind k, ek_index length, ek_test_rng *rng) {
  static const int powers[] = {0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64, 128};
  void *const data = random_array(k, length, ek_test_between(rng, 0, 2) ? EXTREMES : SKEWED, rng);
  for (ek_index i = 0; i < length && k.type != EK_TYPE_BOOL; i += 2) {
    const int power = powers[ek_test_between(rng, 0, COUNT_OF(powers))], sign = ek_test_between(rng, 0, 2) ? 1 : -1;
    const int64_t offset = ek_test_between(rng, -1, 2);
    const double wide = sign * (ldexp(1, power) + (double)offset);
    const float single = (float)wide;
    uint64_t bits = (uint64_t)sign * (((uint64_t)1 << power % 64) + (uint64_t)offset);
    if (k.type == EK_TYPE_DOUBLE) bits = ek_double_to_bits(wide);
    if (k.type == EK_TYPE_FLOAT) bits = ek_float_to_bits(single);
    if (k.type == EK_TYPE_HALF) bits = ek_half_from_double(wide).bits;
    if (k.type == EK_TYPE_BFLOAT16) bits = ek_bfloat16_from_double(wide).bits;
    memcpy(nth(k, data, i), &bits, k.size);
  }
  return data;
}

/* Each element that does not fit must be refused in its turn, and is then made 0. */
static void check_conversion(kind to, kind from, ek_test_rng *rng) {
  const shape s = {2, {5, 8}};
  void *const data = edge_cases(from, size_of(s), rng), *const zeros = new_array(to, size_of(s));
  const sample source = new_block(from, data, s, rng), target = new_block(to, zeros, s, rng);
  for (ek_index i = 0; i < size_of(s); i++) {
    long double x = value_at(from, data, i);
    if (model_conversion(&x, to, from)) continue;
    char words[64];
    snprintf(words, sizeof words, "element (%ld, %ld)", source.view.begin[0] + i / 8, source.view.begin[1] + i % 8);
    assert_fails(ek_convert_on_any(ek_default_exec(), target.view, source.view), EK_ERROR_ARGUMENT, words);
    memset(nth(from, data, i), 0, from.size);
    assert_ok(ek_copy_any(source.view, in_c_order(from, data, s)));
  }
  assert_ok(ek_copy_any(in_c_order(to, zeros, s), target.view));
  for (ek_index i = 0; i < size_of(s); i++) assert_true(value_at(to, zeros, i) == 0);
  assert_ok(ek_convert_on_any(ek_default_exec(), target.view, source.view));
  void *const got = end_block(target);
  for (ek_index i = 0; i < size_of(s); i++) {
    long double x = value_at(from, data, i);
    model_conversion(&x, to, from);
    if (value_at(to, got, i) != x && !(isnan(x) && isnan(value_at(to, got, i))))
      fail_msg("%Lg of type %d became %Lg of type %d", value_at(from, data, i), from.type, value_at(to, got, i),
               to.type);
  }
  end_block_as(source, data);
  free(got), free(data), free(zeros);
}

static void every_pair_of_real_types_converts_or_refuses(void **state) {
  ek_test_rng rng = {3};
  (void)state;
  for (int to = 0; to < COUNT_OF(real_kinds); to++)
    for (int from = 0; from < COUNT_OF(real_kinds); from++)
      if (!compiles_kernels() || (to % 2 == 0 && from == (to + 5) % COUNT_OF(real_kinds)))
        check_conversion(real_kinds[to], real_kinds[from], &rng);
}

static void conversions_cross_memories_and_take_complex_numbers(void **state) {
  ek_complex_double wide[] = {ek_complex(1, 0), ek_complex(-2.5, 0), ek_complex(0.1, 3)};
  ek_view(ek_complex_double, 1) on_host;
  ek_view(ek_complex_float, 1) narrow;
  ek_view(double, 1) real, shorter;
  double second;
  (void)state;
  assert_ok(ek_wrap(&on_host, wide, EK_HOST, EK_RIGHT, 3));
  assert_ok(ek_alloc(&narrow, "narrow", NULL, 3));
  assert_ok(ek_alloc(&real, "real", NULL, 3));
  assert_ok(ek_convert(narrow, on_host));
  assert_ok(ek_convert(on_host, narrow));
  assert_true(wide[2] == ek_complex((double)0.1F, 3));
  assert_fails(ek_convert(real, narrow), EK_ERROR_ARGUMENT, "(2) of view \"narrow\" is 0.10000000149011612+3i");
  wide[2] = ek_complex(0, 1e300);
  assert_fails(ek_convert(narrow, on_host), EK_ERROR_ARGUMENT, "complex64 cannot hold");
  wide[2] = 7;
  assert_ok(ek_convert(real, on_host));
  assert_ok(ek_get(&second, real, 1));
  assert_true(second == -2.5);
  assert_ok(ek_slice(&shorter, real, EK_SPAN(0, 2)));
  assert_fails(ek_convert(shorter, narrow), EK_ERROR_ARGUMENT, "extents (2), but its source \"narrow\" has (3)");

  ek_any_view in_place = ek_any(real); /* floats over the first half of the same bytes */
  float back[3];
  in_place.type = EK_TYPE_FLOAT, in_place.element_size = sizeof(float), in_place.stride[0] = -1;
  in_place.data = (float *)in_place.data + 2;
  assert_ok(ek_convert_any(in_place, ek_any(real)));
  assert_ok(ek_copy_any(host_view(KIND_OF(float), back, 3), in_place));
  assert_true(back[0] == 1 && back[1] == -2.5F && back[2] == 7);
  in_place.type = EK_TYPE_OTHER;
  assert_fails(ek_convert_any(in_place, ek_any(real)), EK_ERROR_ARGUMENT, "structs");
  assert_ok(ek_release(narrow, real));
}

/* Even rounds reorder, and odd ones filter. The last view of some lists is the first again. */
static void rows_of_several_views_move_in_step(void **state) {
  static const kind kinds[] = {{EK_TYPE_DOUBLE, 8}, {EK_TYPE_OTHER, 12}, {EK_TYPE_INT16, 2}};
  enum { VIEWS = COUNT_OF(kinds) };
  ek_test_rng rng = {4};
  (void)state;
  for (int round = 0; round < rounds() / 2; round++) {
    const ek_index rows = any_length(round, 60, &rng);
    int *const key = new_array(KIND_OF(int), rows), *const source = new_array(KIND_OF(int), rows), kept = 0;
    for (int r = 0; r < rows; r++) {
      key[r] = round % 2 ? (int)ek_test_between(&rng, 0, 3) : (int)ek_test_between(&rng, -2, rows - 2);
      if (key[r] || round % 2 == 0) source[kept++] = round % 2 ? r : key[r] + 2;
    }
    sample blocks[VIEWS];
    ek_any_view views[VIEWS + 1];
    void *want[VIEWS];
    for (int v = 0; v < VIEWS; v++) {
      shape s = any_shape(v ? 2 * round + v : 0, 1, &rng);
      s.extent[0] = 1;
      const kind row = {EK_TYPE_OTHER, (size_t)size_of(s) * kinds[v].size};
      s.extent[0] = rows;
      void *const data = random_array(kinds[v], size_of(s), ANY_BITS, &rng);
      want[v] = memcpy(new_array(row, rows), data, (size_t)rows * row.size);
      for (int r = 0; r < kept; r++) memcpy(nth(row, want[v], r), nth(row, data, source[r]), row.size);
      blocks[v] = new_block(kinds[v], data, s, &rng);
      views[v] = blocks[v].view;
      free(data);
    }
    views[VIEWS] = views[0];
    const sample by = new_sample(KIND_OF(int), key, rows, any_form(&rng));
    const int listed = VIEWS + (round % 3 == 0);
    ek_index count = rows;
    assert_ok(round % 2 ? ek_filter_any(ek_default_exec(), &count, by.view, views, listed)
                        : ek_reorder_any(ek_default_exec(), by.view, views, listed));
    assert_int_equal(count, kept);
    for (int v = 0; v < VIEWS; v++) end_block_as(blocks[v], want[v]), free(want[v]);
    end_sample_as(by, key);
    free(key), free(source);
  }
}

static void a_list_may_hold_its_own_order_or_mask(void **state) {
  ek_exec *const exec = ek_default_exec();
  const sample a = new_sample(KIND_OF(int), (int[]){2, 0, 3, 1}, 4, PLAIN);
  const sample b = new_sample(KIND_OF(double), (double[]){10, 20, 30, 40}, 4, STRIDED);
  TYPED(int, order, a);
  TYPED(double, x, b);
  ek_view(double, 1) shorter;
  ek_index count;
  (void)state;
  assert_ok(ek_slice(&shorter, x, EK_SPAN(0, 3)));
  assert_fails(ek_reorder(exec, order, x, shorter), EK_ERROR_ARGUMENT, "view 2 of the list (\"sample\") has 3 rows");
  assert_fails(ek_filter(exec, &count, order, shorter), EK_ERROR_ARGUMENT, "mask has 4");
  assert_ok(ek_reorder(exec, order, order, x));        /* 3, 2, 1, 0 and 30, 10, 40, 20 */
  assert_ok(ek_reverse(exec, order));                  /* 0, 1, 2, 3 */
  assert_ok(ek_filter(exec, &count, order, order, x)); /* drops the first */
  assert_int_equal(count, 3);
  end_sample_as(a, (int[]){1, 2, 3, 3});

  const sample c = new_sample(KIND_OF(int), (int[]){0, 1, 4, 2}, 4, PLAIN);
  TYPED(int, outside, c);
  assert_fails(ek_reorder(exec, outside, x), EK_ERROR_BOUNDS, "order[2] is 4");
  free(end_sample(c));
  end_sample_as(b, (double[]){10, 40, 20, 20});
}

/* The addends span 36 binary orders, so none is cut. Each sum must then be the exact one, rounded. */
static void a_scatter_sum_is_exact_in_any_order(void **state) {
  ek_test_rng rng = {5};
  const kind k = KIND_OF(double);
  (void)state;
  for (int round = 0; round < rounds() / 3; round++) {
    shape to = any_shape(round % 5, 1, &rng), from = to;
    from.extent[0] = any_length(round, to.rank == 1 ? 20000 : 200, &rng);
    const ek_index rows = from.extent[0], width = size_of(to) / to.extent[0];
    double *const values = new_array(k, size_of(from)), *const old = new_array(k, size_of(to));
    ek_index *const indices = new_array(KIND_OF(ek_index), rows);
    ek_exact *const exact = new_array((kind){EK_TYPE_OTHER, sizeof(ek_exact)}, size_of(to));
    for (ek_index i = 0; i < size_of(to); i++) old[i] = round % 2 ? ek_test_real(&rng) : 0;
    for (ek_index r = 0; r < rows; r++) indices[r] = ek_test_between(&rng, 0, r % 2 ? to.extent[0] : 1) - 2;
    for (ek_index i = 0; i < size_of(from); i++) {
      values[i] = ldexp(i % 3 ? 1 + ek_test_real(&rng) : -2, (int)ek_test_between(&rng, -18, 18));
      ek_exact_add(&exact[(indices[i / width] + 2) * width + i % width], values[i]);
    }
    const sample by = new_sample(KIND_OF(ek_index), indices, rows, any_form(&rng));
    sample addends = new_block(k, values, from, &rng);
    const sample forwards = new_block(k, old, to, &rng), backwards = new_block(k, old, to, &rng);
    assert_ok(ek_scatter_sum_any(ek_default_exec(), forwards.view, by.view, addends.view));
    ek_any_view reversed[] = {by.view, addends.view};
    for (int v = 0; rows && v < 2; v++)
      reversed[v].data = (double *)reversed[v].data + (rows - 1) * reversed[v].stride[0], reversed[v].stride[0] *= -1;
    assert_ok(ek_scatter_sum_any(ek_default_exec(), backwards.view, reversed[0], reversed[1]));
    double *const got = end_block(forwards);
    for (ek_index i = 0; i < size_of(to); i++) {
      const double sum = ek_exact_double(&exact[i]), want = old[i] + sum;
      assert_true(fabs(got[i] - want) <= DBL_EPSILON * (fabs(sum) + fabs(want)));
    }
    end_block_as(backwards, got);
    end_block_as(addends, values);
    end_sample_as(by, indices);
    free(values), free(old), free(indices), free(exact), free(got);
  }
}

static void a_scatter_sum_takes_extremes_and_other_types(void **state) {
  ek_exec *const exec = ek_default_exec();
  const double inf = (double)INFINITY, nan = (double)NAN, least = 0x1p-1074;
  const double values[] = {1e20, 1,       -1e20,   inf,      1,     -inf,      inf, -inf,
                           -nan, DBL_MAX, DBL_MAX, -DBL_MAX, least, 2 * least, -1,  0x1p-53};
  const int8_t indices[] = {0, 0, 0, 1, 1, 2, 3, 3, 4, 5, 5, 5, 6, 6, 7, 7};
  const sample by = new_sample(KIND_OF(int8_t), indices, COUNT_OF(indices), PLAIN);
  const sample addends = new_sample(KIND_OF(double), values, COUNT_OF(values), PLAIN);
  const sample sums = new_sample(KIND_OF(double), (double[9]){[8] = -0.0}, 9, PLAIN);
  TYPED(int8_t, index, by);
  TYPED(double, from, addends);
  TYPED(double, to, sums);
  ek_view(double, 1) shorter;
  (void)state;
  assert_ok(ek_slice(&shorter, to, EK_SPAN(0, 7)));
  assert_fails(ek_scatter_sum(exec, shorter, index, from), EK_ERROR_BOUNDS, "indices[14] is 7");
  assert_fails(ek_scatter_sum(exec, to, index, shorter), EK_ERROR_ARGUMENT, "extents (7), but needs (16)");
  assert_fails(ek_scatter_sum(exec, index, index, index), EK_ERROR_ARGUMENT, "ek_scatter_add");
  assert_ok(ek_scatter_sum(exec, to, index, from));
  end_sample_as(sums, (double[]){1, inf, -inf, nan, nan, DBL_MAX, 3 * least, 0x1p-53 - 1, -0.0});

  ek_complex_float waves[COUNT_OF(indices)], want[8] = {0};
  for (int i = 0; i < COUNT_OF(indices); i++) want[indices[i]] += waves[i] = ek_complexf((float)i / 4, (float)(-i * i));
  const sample each = new_sample(KIND_OF(ek_complex_float), waves, COUNT_OF(waves), BACKWARDS);
  const sample total = new_sample(KIND_OF(ek_complex_float), (ek_complex_float[8]){0}, 8, STRIDED);
  assert_ok(ek_scatter_sum_any(exec, total.view, by.view, each.view));
  end_sample_as(total, want);
  free(end_sample(each)), free(end_sample(by)), free(end_sample(addends));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(sums_and_products_take_any_rank),
    cmocka_unit_test(searches_take_any_rank),
    cmocka_unit_test(a_graph_records_the_sum_of_an_interior),
    cmocka_unit_test(every_pair_of_real_types_converts_or_refuses),
    cmocka_unit_test(conversions_cross_memories_and_take_complex_numbers),
    cmocka_unit_test(rows_of_several_views_move_in_step),
    cmocka_unit_test(a_list_may_hold_its_own_order_or_mask),
    cmocka_unit_test(a_scatter_sum_is_exact_in_any_order),
    cmocka_unit_test(a_scatter_sum_takes_extremes_and_other_types),
};
EK_TEST_MAIN(tests)
