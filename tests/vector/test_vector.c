/* Runs on every back end. Under einkorn-vector the names of <math.h> are Einkorn's functions, in a kernel as on the
 * host. */
#include "kernels/data.h"

#include <math.h>

// clang-format off
#define UNARY(X)                                                                                        \
  X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p) X(cbrt) X(sin) X(cos) X(tan) X(asin) X(acos) \
  X(atan) X(sinh) X(cosh) X(tanh) X(erf) X(erfc)
// clang-format on
#define BINARY(X) X(pow) X(hypot) X(atan2)
enum { FUNCTIONS = 22, COUNT = 203 };

EK_KERNELS_BEGIN

EK_FOR(in_double, (i), ek_out(double, 1, r), ek_in(double, 1, a), ek_value(double, y)) {
  const double x = ek_at(a, i);
  const double all[] = {exp(x),  exp2(x), expm1(x), log(x),    log2(x),     log10(x),   log1p(x), cbrt(x),
                        sin(x),  cos(x),  tan(x),   asin(x),   acos(x),     atan(x),    sinh(x),  cosh(x),
                        tanh(x), erf(x),  erfc(x),  pow(x, y), hypot(x, y), atan2(x, y)};
  for (int k = 0; k < 22; k++) ek_at(r, 22 * i + k) = all[k];
}

EK_FOR(in_float, (i), ek_out(double, 1, r), ek_in(double, 1, a), ek_value(float, y)) {
  const float x = (float)ek_at(a, i);
  const float all[] = {expf(x),  exp2f(x), expm1f(x), logf(x),    log2f(x),     log10f(x),   log1pf(x), cbrtf(x),
                       sinf(x),  cosf(x),  tanf(x),   asinf(x),   acosf(x),     atanf(x),    sinhf(x),  coshf(x),
                       tanhf(x), erff(x),  erfcf(x),  powf(x, y), hypotf(x, y), atan2f(x, y)};
  for (int k = 0; k < 22; k++) ek_at(r, 22 * i + k) = all[k];
}

EK_FOR(others, (i), ek_out(double, 1, r), ek_in(double, 1, a)) {
  const double x = ek_at(a, i / 4), y = ek_at(a, i % 4);
  ek_at(r, 5 * i) = fmin(x, y), ek_at(r, 5 * i + 1) = fmax(x, y);
  ek_at(r, 5 * i + 2) = fminf((float)x, (float)y), ek_at(r, 5 * i + 3) = fmaxf((float)x, (float)y);
  ek_at(r, 5 * i + 4) = pow(x, 2);
}

EK_KERNELS_END

/* A name in parentheses is the C library's. */
#define EXPECT_UNARY(name) expect(*next++, single ? ek_##name((float)x) : ek_##name(x), (name)(x), single);
#define EXPECT_BINARY(name) \
  expect(*next++, single ? ek_##name((float)x, 1.75F) : ek_##name(x, 1.75), (name)(x, 1.75), single);

static void expect(double got, double einkorn, double library, bool single) {
  assert_same(got, einkorn);
  assert_true(fabs(got - library) <= (single ? 1e-6 : 2e-15) * fabs(library));
}

static void the_names_are_einkorns(void **state) {
  (void)state;
  static double values[COUNT], got[COUNT * FUNCTIONS];
  ek_test_rng rng = {1};
  for (int i = 0; i < COUNT; i++) values[i] = (float)(0.001 + 0.99 * ek_test_real(&rng));
  ek_view(double, 1) a, r;
  upload(&a, values, COUNT);
  upload(&r, got, COUNT_OF(got));
  const ek_policy1 range = ek_range(ek_default_exec(), 0, COUNT);
  for (int single = 0; single < 2; single++) {
    assert_ok(single ? in_float(range, r, a, 1.75F) : in_double(range, r, a, 1.75));
    download(got, r);
    const double *next = got;
    for (int i = 0; i < COUNT; i++) {
      const double x = values[i];
      UNARY(EXPECT_UNARY)
      BINARY(EXPECT_BINARY)
    }
  }
  assert_ok(ek_release(a, r));
}

static void extremes_and_squares_keep_their_meaning(void **state) {
  (void)state;
  double values[] = {-1.5, NAN, 3.25, INFINITY}, got[80] = {0};
  ek_view(double, 1) a, r;
  upload(&a, values, 4);
  upload(&r, got, 80);
  assert_ok(others(ek_range(ek_default_exec(), 0, 16), r, a));
  download(got, r);
  for (int k = 0; k < 80; k++) {
    const double x = values[k / 20], y = values[k / 5 % 4];
    const double wanted = k % 5 == 4 ? x * x : k % 5 % 2 ? (fmax)(x, y) : (fmin)(x, y);
    assert_true(isnan(wanted) ? isnan(got[k]) : got[k] == wanted);
  }
  assert_ok(ek_release(a, r));
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(the_names_are_einkorns),
                                          cmocka_unit_test(extremes_and_squares_keep_their_meaning)};
EK_TEST_MAIN(tests)
