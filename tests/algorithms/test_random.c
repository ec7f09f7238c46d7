/* Random streams and fills: known answers, distributions, and the same bits on the host and in kernels.
 * Runs on every back end. */
#include "samples.h"

EK_KERNELS_BEGIN

enum { DRAWS = 6 };

static void draw(uint64_t out[DRAWS], uint64_t stream) {
  ek_random r = ek_random_stream(0x0123456789ABCDEF, stream << 31);
  out[0] = ek_float_to_bits(ek_random_float(&r));
  out[1] = ek_double_to_bits(ek_random_double(&r));
  out[2] = ek_random_below(&r, 0xC000000000000001);
  out[3] = (uint64_t)ek_random_between(&r, -5, (int64_t)stream);
  ek_random_skip(&r, stream);
  out[4] = ek_double_to_bits(ek_random_normal(&r));
  out[5] = ek_double_to_bits(ek_random_normal(&r) + 1);
}

EK_FOR(draw_all, (i), ek_out(uint64_t, 1, all)) { draw(&ek_at(all, i * DRAWS), (uint64_t)i); }

EK_KERNELS_END

/* The vectors for philox4x32 with 10 rounds that D. E. Shaw Research publishes with its Random123 library. */
static void gives_the_published_answers(void **state) {
  static const struct {
    ek_philox_block counter;
    uint64_t key;
    ek_philox_block answer;
  } known[] = {{{{0, 0, 0, 0}}, 0, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}},
               {{{~0U, ~0U, ~0U, ~0U}}, UINT64_MAX, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}},
               {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
                0x299f31d0a4093822,
                {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}}};
  (void)state;
  for (int k = 0; k < COUNT_OF(known); k++) {
    const uint32_t *const counter = known[k].counter.word;
    const ek_philox_block got = ek_philox(known[k].counter, known[k].key);
    assert_memory_equal(&got, &known[k].answer, sizeof got);
    ek_random r = ek_random_stream(known[k].key, (uint64_t)counter[3] << 32 | counter[2]);
    for (int times = 0; times < 4; times++) ek_random_skip(&r, (uint64_t)counter[1] << 32 | counter[0]);
    for (int word = 0; word < 4; word++) assert_int_equal(ek_random_u32(&r), known[k].answer.word[word]);
  }
}

static void skipping_is_drawing(void **state) {
  ek_random drawn = ek_random_stream(5, 6), skipped = drawn;
  (void)state;
  for (uint64_t count = 0; count < 40; count++) {
    for (uint64_t k = 0; k < count; k++) ek_random_u32(&drawn);
    ek_random_skip(&skipped, count);
    assert_int_equal(ek_random_u32(&skipped), ek_random_u32(&drawn));
  }
}

static void kernels_draw_the_hosts_bits(void **state) {
  enum { STREAMS = 20000 };
  static uint64_t want[STREAMS * DRAWS];
  const sample s = new_sample(KIND_OF(uint64_t), NULL, STREAMS * DRAWS, PLAIN);
  TYPED(uint64_t, all, s);
  (void)state;
  assert_ok(draw_all(ek_range(ek_default_exec(), 0, STREAMS), all));
  for (uint64_t i = 0; i < STREAMS; i++) draw(want + i * DRAWS, i);
  end_sample_as(s, want);
}

/* Pearson's test, at about six deviations. */
static void assert_even(const int *counts, int cells, int total) {
  const double expected = (double)total / cells;
  double chi = 0;
  for (int k = 0; k < cells; k++) chi += (counts[k] - expected) * (counts[k] - expected) / expected;
  if (chi > cells + 6 * sqrt(2.0 * cells) + 10) fail_msg("chi-squared is %g over %d cells", chi, cells);
}

/* For three quarters of 2^64, a remainder would favour the lowest third, and a bare product every third number. */
static void wide_ranges_are_unbiased(void **state) {
  enum { TOTAL = 60000 };
  int thirds[3] = {0}, residues[3] = {0}, halves[2] = {0};
  ek_random r = ek_random_stream(1, 2);
  (void)state;
  for (int k = 0; k < TOTAL; k++) {
    const uint64_t x = ek_random_below(&r, (uint64_t)3 << 62);
    assert_true(x >> 62 < 3);
    thirds[x >> 62]++, residues[x % 3]++;
    halves[ek_random_between(&r, INT64_MIN, INT64_MAX) < 0]++;
    assert_int_equal(ek_random_between(&r, INT64_MIN, INT64_MIN + 1), INT64_MIN);
  }
  assert_even(thirds, 3, TOTAL), assert_even(residues, 3, TOTAL), assert_even(halves, 2, TOTAL);
}

static int rising(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void many_streams_give_distinct_reals_of_full_precision(void **state) {
  enum { TOTAL = 100000 };
  static double firsts[TOTAL];
  int high[64] = {0}, low[64] = {0}, low_of_float[64] = {0};
  (void)state;
  for (uint64_t k = 0; k < TOTAL; k++) {
    ek_random r = k % 2 ? ek_random_stream(k << 40, 0) : ek_random_stream(0, k << 40);
    const double x = firsts[k] = ek_random_double(&r);
    assert_true(x >= 0 && x < 1);
    high[(int)(x * 64)]++, low[(uint64_t)(x * 0x1p53) % 64]++;
    low_of_float[(int)(ek_random_float(&r) * 0x1p24F) % 64]++;
  }
  assert_even(high, 64, TOTAL), assert_even(low, 64, TOTAL), assert_even(low_of_float, 64, TOTAL);
  qsort(firsts, TOTAL, sizeof *firsts, rising);
  for (int k = 1; k < TOTAL; k++) assert_true(firsts[k - 1] < firsts[k]);
}

static void normals_follow_the_formula_and_the_distribution(void **state) {
  enum { TOTAL = 200000, CELLS = 500 };
  int counts[CELLS] = {0};
  ek_random r = ek_random_stream(3, 4);
  (void)state;
  for (int k = 0; k < TOTAL; k++) {
    ek_random copy = r;
    const double x = ek_random_normal(&r), u = ek_random_double(&copy), v = ek_random_double(&copy);
    const long double want = sqrtl(-2 * logl(1 - u)) * sinl(acosl(-1) * ((long double)v - 0.5L + 0x1p-54L));
    if (fabsl(x - want) > 1e-15L * fabsl(want)) fail_msg("%.17g is not %.17Lg", x, want);
    counts[(int)(erfc(x / sqrt(2)) / 2 * (double)CELLS)]++;
  }
  assert_even(counts, CELLS, TOTAL);
  for (int k = 0; k < 128; k++) { /* down to 2^-53, which draws seldom come near */
    const double x = pow(0.75, k);
    assert_true(fabs(ek_log_by_series_(x) - log(x)) <= 5e-16 * -log(x));
  }
}

static void a_fill_is_the_same_in_any_layout(void **state) {
  enum { A = 5, B = 1, C = 7, D = 9 };
  ek_exec *const exec = ek_default_exec();
  (void)state;
  for (int variant = 0; variant < 4; variant++) {
    ek_view(double, 4) whole, v, host;
    const ek_options options = {.layout = variant % 2 ? EK_LEFT : EK_RIGHT, .dual = variant == 1, .pad = variant == 2};
    assert_ok(ek_alloc_with(&whole, "whole", options, A, B, 2 * C, D));
    assert_ok(ek_slice(&v, whole, EK_ALL, EK_ALL, EK_STEP(0, variant < 2 ? C : 2 * C, variant < 2 ? 1 : 2), EK_ALL));
    assert_ok(variant < 3 ? ek_fill_random(exec, v, 9, -2, 2) : ek_fill_normal(exec, v, 9, 1, 2));
    assert_ok(ek_mirror_copy(&host, whole));
    for (int k = 0; k < A * 2 * C * D; k++) {
      const int a = k / (2 * C * D), row = k / D % (2 * C), d = k % D, c = variant < 2 ? row : row % 2 ? C : row / 2;
      ek_random r = ek_random_stream(9, ((uint64_t)a * C + (uint64_t)c) * D + (uint64_t)d);
      const double want = c >= C ? 0 : variant < 3 ? -2 + 4 * ek_random_double(&r) : 1 + 2 * ek_random_normal(&r);
      assert_true(ek_at(host, a, 0, row, d) == want);
    }
    assert_ok(ek_release(whole, host));
  }
}

static void fills_every_type_within_its_bounds(void **state) {
  enum { LENGTH = 6000 };
  ek_test_rng rng = {1};
  (void)state;
  for (int t = 0; t < COUNT_OF(real_kinds); t++)
    for (int widest = 0; covers(real_kinds[t]) && widest < 2; widest++) {
      const kind k = real_kinds[t];
      const bool is_signed = !EK_IS_INTEGER_TYPE_(k.type) || k.type == EK_TYPE_INT8 || k.type == EK_TYPE_INT16 ||
                             k.type == EK_TYPE_INT32 || k.type == EK_TYPE_INT64;
      long double count = k.type == EK_TYPE_BOOL                  ? 2
                          : widest && EK_IS_INTEGER_TYPE_(k.type) ? ldexpl(1, 8 * (int)k.size)
                                                                  : 4;
      const long double low = is_signed ? -count / 2 : widest || k.type == EK_TYPE_BOOL ? 0 : 200;
      const sample s = new_sample(k, NULL, LENGTH, any_form(&rng));
      assert_ok(ek_fill_random_any(ek_default_exec(), s.view, (uint64_t)widest, low, low + count));
      void *const got = end_sample(s);
      int halves[2] = {0};
      for (int i = 0; i < LENGTH; i++) {
        assert_true(value_at(k, got, i) >= low && value_at(k, got, i) < low + count);
        halves[value_at(k, got, i) < low + count / 2]++;
      }
      assert_even(halves, 2, LENGTH);
      free(got);
    }
}

static void integer_and_complex_fills_are_the_streams_first_draws(void **state) {
  int64_t integers[50];
  double parts[100];
  for (uint64_t k = 0; k < 50; k++) {
    ek_random r = ek_random_stream(7, k), same = r;
    integers[k] = ek_random_between(&r, INT64_MIN, INT64_MAX - 2);
    parts[2 * k] = ek_random_normal(&same);
    parts[2 * k + 1] = ek_random_normal(&same);
  }
  const sample a = new_sample(KIND_OF(int64_t), NULL, 50, BACKWARDS);
  const sample b = new_sample(KIND_OF(ek_complex_double), NULL, 50, BOUNDED);
  TYPED(int64_t, n, a);
  TYPED(ek_complex_double, z, b);
  (void)state;
  assert_ok(ek_fill_random(ek_default_exec(), n, 7, INT64_MIN, INT64_MAX - 2));
  assert_ok(ek_fill_normal(ek_default_exec(), z, 7, 0, 1));
  end_sample_as(a, integers);
  end_sample_as(b, parts);
}

static void fills_scalars_and_empty_views_and_refuses_bad_bounds(void **state) {
  ek_exec *const exec = ek_default_exec();
  ek_view(float, 0) x;
  ek_view(uint8_t, 2) none;
  float got;
  (void)state;
  assert_ok(ek_alloc(&x, "x", exec));
  assert_ok(ek_alloc(&none, "none", exec, 3, 0));
  assert_ok(ek_fill_random(exec, none, 0, 0, 256));
  for (uint64_t seed = 0; seed < 20; seed++) {
    assert_ok(ek_fill_random(exec, x, seed, 3, nextafterf(3, 4)));
    assert_ok(ek_get(&got, x));
    assert_true(got == 3);
  }
  assert_fails(ek_fill_random(exec, none, 0, 0, 257), EK_ERROR_ARGUMENT, "from 0 to 256");
  assert_fails(ek_fill_random(exec, none, 0, 4, 4), EK_ERROR_ARGUMENT, "rising");
  assert_fails(ek_fill_random(exec, none, 0, 0, 1.5), EK_ERROR_ARGUMENT, "whole");
  assert_fails(ek_fill_random(exec, x, 0, 1, 1 + 1e-12), EK_ERROR_ARGUMENT, "are 1 and 1");
  assert_fails(ek_fill_random(exec, x, 0, 0, 1e300), EK_ERROR_ARGUMENT, "finite");
  assert_fails(ek_fill_random(exec, x, 0, NAN, 1), EK_ERROR_ARGUMENT, "nan");
  assert_fails(ek_fill_normal(exec, x, 0, 0, -1), EK_ERROR_ARGUMENT, "not negative");
  assert_fails(ek_fill_normal(exec, none, 0, 0, 1), EK_ERROR_ARGUMENT, "integers");
  assert_ok(ek_release(x, none));
  assert_fails(ek_fill_random(exec, x, 0, 0, 1), EK_ERROR_STALE, "ek_fill_random");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(gives_the_published_answers),
    cmocka_unit_test(skipping_is_drawing),
    cmocka_unit_test(kernels_draw_the_hosts_bits),
    cmocka_unit_test(wide_ranges_are_unbiased),
    cmocka_unit_test(many_streams_give_distinct_reals_of_full_precision),
    cmocka_unit_test(normals_follow_the_formula_and_the_distribution),
    cmocka_unit_test(a_fill_is_the_same_in_any_layout),
    cmocka_unit_test(fills_every_type_within_its_bounds),
    cmocka_unit_test(integer_and_complex_fills_are_the_streams_first_draws),
    cmocka_unit_test(fills_scalars_and_empty_views_and_refuses_bad_bounds),
};
EK_TEST_MAIN(tests)
