/* The maths functions against MPFR, which also has C's special cases. It prints the worst errors that it finds.
 * EK_TEST_MATH_CASES asks for more cases than the default. */
#include "support.h"

#include <stdio.h>

#ifndef HAVE_MPFR
int main(void) {
  puts("Skipped, because MPFR is not installed (libmpfr-dev).");
  return EK_TEST_SKIP;
}
#else

#include "math_cases.h"

#include <mpfr.h>
#include <stdlib.h>

#define LIST(...) __VA_ARGS__
#define DEFINE(name, arguments, bound)                                                       \
  static double name##_double(double x, EK_UNUSED_ double y) { return ek_##name arguments; } \
  static float name##_float(float x, EK_UNUSED_ float y) { return ek_##name arguments; }     \
  static int name##_exactly(mpfr_ptr result, mpfr_srcptr x, EK_UNUSED_ mpfr_srcptr y) {      \
    return (mpfr_##name)(result, LIST arguments, MPFR_RNDN);                                 \
  }
MATH_FUNCTIONS(DEFINE)

typedef struct function {
  const char *name;
  double (*of_double)(double, double);
  float (*of_float)(float, float);
  int (*exactly)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr);
  double bound;
} function;

#define ROW(name, arguments, bound) {#name, name##_double, name##_float, name##_exactly, bound},
static const function functions[] = {MATH_FUNCTIONS(ROW)};

/* The distance from `got` to `want`, in last places of `want`. An infinity counts as the number after the greatest. A
 * wrong sign or class is infinitely far. */
static double error_in_ulps(double got, mpfr_ptr want, bool single) {
  const long precision = single ? FLT_MANT_DIG : DBL_MANT_DIG, least = single ? FLT_MIN_EXP : DBL_MIN_EXP;
  const long most = single ? FLT_MAX_EXP : DBL_MAX_EXP;
  if (mpfr_nan_p(want) || isnan(got)) return mpfr_nan_p(want) && isnan(got) ? 0 : INFINITY;
  if (!signbit(got) != !mpfr_signbit(want)) return INFINITY;
  if (mpfr_zero_p(want)) return got == 0 ? 0 : INFINITY;
  if (mpfr_inf_p(want) || mpfr_get_exp(want) > most) return isinf(got) ? 0 : INFINITY;
  const long exponent = mpfr_get_exp(want) < least ? least : mpfr_get_exp(want);
  mpfr_mul_2si(want, want, precision - exponent, MPFR_RNDN);
  const double scaled = isinf(got) ? ldexp(copysign(1, got), (int)(most + precision - exponent))
                                   : ldexp(got, (int)(precision - exponent));
  mpfr_sub_d(want, want, scaled, MPFR_RNDN);
  return fabs(mpfr_get_d(want, MPFR_RNDN));
}

static bool keeps_its_bound(const function *f, bool single, uint64_t cases) {
  MPFR_DECL_INIT(exact_x, 53);
  MPFR_DECL_INIT(exact_y, 53);
  MPFR_DECL_INIT(want, 80);
  double worst = 0, worst_x = 0, worst_y = 0;
  for (uint64_t k = 0; k < cases; k++) {
    double x, y;
    math_case(k, single, &x, &y);
    mpfr_set_d(exact_x, x, MPFR_RNDN);
    mpfr_set_d(exact_y, y, MPFR_RNDN);
    f->exactly(want, exact_x, exact_y);
    const double error = error_in_ulps(single ? f->of_float((float)x, (float)y) : f->of_double(x, y), want, single);
    if (error > worst) worst = error, worst_x = x, worst_y = y;
  }
  printf("%-6s %-6s %.3f ulp of %g allowed, at %a, %a\n", f->name, single ? "float" : "double", worst, f->bound,
         worst_x, worst_y);
  return worst <= f->bound;
}

static void errors_are_within_their_bounds(EK_UNUSED_ void **state) {
  const char *const asked = getenv("EK_TEST_MATH_CASES");
  const uint64_t cases = MATH_FIXED_CASES + (asked ? strtoull(asked, NULL, 10) : 24000);
  int failures = 0;
  for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
    failures += !keeps_its_bound(&functions[f], false, cases) + !keeps_its_bound(&functions[f], true, cases);
  assert_int_equal(failures, 0);
}

/* In each binade, the numbers nearest to a multiple of pi / 2 are convergents of a continued fraction. They lose the
 * most bits in reduction, and between them they read every row of its table. */
static void reduction_survives_the_worst_angles(EK_UNUSED_ void **state) {
  MPFR_DECL_INIT(rest, 1400);
  MPFR_DECL_INIT(angle, 53);
  MPFR_DECL_INIT(want, 80);
  for (int single = 0; single < 2; single++) {
    const int precision = single ? FLT_MANT_DIG : DBL_MANT_DIG;
    for (int exponent = -precision; exponent <= (single ? FLT_MAX_EXP : DBL_MAX_EXP) - precision; exponent++) {
      mpfr_const_pi(rest, MPFR_RNDN);
      mpfr_d_div(rest, ldexp(2, exponent), rest, MPFR_RNDN);
      double m = 1, before = 0;
      for (;;) {
        mpfr_frac(rest, rest, MPFR_RNDN);
        mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
        const double next = floor(mpfr_get_d(rest, MPFR_RNDD)) * m + before;
        if (next >= ldexp(1, precision)) break;
        before = m, m = next;
      }
      const double x = ldexp(m, exponent);
      mpfr_set_d(angle, x, MPFR_RNDN);
      mpfr_sin(want, angle, MPFR_RNDN);
      const double of_sin = error_in_ulps(single ? ek_sin((float)x) : ek_sin(x), want, single);
      mpfr_cos(want, angle, MPFR_RNDN);
      const double of_cos = error_in_ulps(single ? ek_cos((float)x) : ek_cos(x), want, single);
      mpfr_tan(want, angle, MPFR_RNDN);
      const double of_tan = error_in_ulps(single ? ek_tan((float)x) : ek_tan(x), want, single);
      if (of_sin > 1 || of_cos > 1 || of_tan > 1.5) fail_msg("%g, %g and %g ulp at %a", of_sin, of_cos, of_tan, x);
    }
  }
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(errors_are_within_their_bounds),
                                          cmocka_unit_test(reduction_survives_the_worst_angles)};
EK_TEST_MAIN_PLAIN(tests)

#endif
