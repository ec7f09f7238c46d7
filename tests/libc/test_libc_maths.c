/* <math.h>, <complex.h> and <tgmath.h> mean in a kernel what they do on the host. Runs on every back end. */
#include "agreement.h"

#include <complex.h>
#include <float.h>

EK_KERNELS_BEGIN

// NOLINTNEXTLINE(performance-type-promotion-in-math-fn)
_Static_assert(sizeof sqrt((float)2) == sizeof(double), "this region has no <tgmath.h>");

#define CLASSIFY(x)                                                                                           \
  EXACT(fpclassify(x) + 8 * !isnormal(x) + 16 * !isnan(x) + 32 * !isfinite(x) + 64 * (x == x && signbit(x)) + \
        128 * isinf(x))

/* A result is near if it is so beside the size of the whole number, and beside 1. */
static void record_complex(outcome *out, double complex z, double epsilon, int line) {
  const double slack = 64 * epsilon * (1 + fmax(fabs(creal(z)), fabs(cimag(z))));
  record(out, creal(z), slack, line), record(out, cimag(z), slack, line);
}
#define WHOLE(z) \
  record_complex(out, z, sizeof(z) == sizeof(float complex) ? (double)FLT_EPSILON : DBL_EPSILON, __LINE__)
#define BOTH(name) WHOLE(name(z)), WHOLE(name##f(narrow))

#ifdef __SPIRV__ /* which has none */
#define BESSEL(value, slack) NEAR(0, -1)
#else
#define BESSEL NEAR
#endif

static void use_maths(outcome *out, double a, double b, double c, double d) {
  const float single = (float)a;
  CLASSIFY(a), CLASSIFY(single);
  EXACT(isgreater(a, b) + 2 * isless(single, b) + 4 * islessgreater(a, b) + 8 * isunordered(a, b));
  EXACT(isgreaterequal(a, b) + 2 * islessequal(a, b) + 4 * !__builtin_isnan(a) + 8 * !__builtin_isfinite(single));
  EXACT(__builtin_fpclassify(10, 11, 12, 13, 14, single)), EXACT(nan("")), EXACT(M_PI_4);
  int exponent = 0, quotient = 0;
  double whole;
  EXACT(frexp(a, &exponent)), EXACT(isfinite(a) ? exponent : 0), EXACT(a == a ? ilogb(a) : 0);
  EXACT(modf(a, &whole)), EXACT(whole), EXACT(scalbln(a, -(1L << 40)));
  EXACT(remquo(a, b / 8, &quotient)), EXACT(isfinite(a) && fabs(b) > 0 ? quotient % 8 : 0);

  const double complex z = __builtin_complex(a, b), w = __builtin_complex(c, d);
  const float complex narrow = (float complex)z;
  WHOLE(z * w), WHOLE(z / w), WHOLE(narrow * (float complex)w), BOTH(conj), BOTH(cproj), BOTH(csqrt);
  if (!(fabs(a) > 0.01 && fabs(a) < 5 && fabs(b) > 0.01 && fabs(b) < 5 && isfinite(c) && isfinite(d))) return;

  double sine, cosine;
  sincos(a, &sine, &cosine);
  NEAR(sine, 1e-14), NEAR(cosine, 1e-14), NEAR(__builtin_powi(a, (int)c), 1e-13 * fabs(pow(a, (int)c)));
  BESSEL(j0f(single), 1e-5), BESSEL(jn((int)c, a), 1e-10), BESSEL(jnf(-3, single), 1e-5);
  BESSEL(yn((int)c, 1 + fabs(a)), 1e-9), NEAR(cabs(z), 1e-14), NEAR(cargf(narrow), 1e-5);
  BOTH(cexp), BOTH(clog), BOTH(csin), BOTH(ccos), BOTH(ctan), BOTH(csinh), BOTH(ccosh), BOTH(ctanh);
  BOTH(casin), BOTH(cacos), BOTH(catan), BOTH(casinh), BOTH(cacosh), BOTH(catanh);
  WHOLE(cpow(z, w / 8)), WHOLE(a + b * (double complex)I);
}

EK_KERNELS_END

#include <tgmath.h>

EK_KERNELS_BEGIN

#define IS(T, expression) _Static_assert(_Generic((expression), T : 1, default : 0), #expression)
IS(float, sqrt(2.0F));
IS(double, sqrt(2));
IS(double, pow(2.0F, 2));
IS(float, fma(1.0F, 2.0F, 3.0F));
IS(float, ldexp(1.0F, 2));
IS(float, fabs(I));
IS(float complex, exp(I));
IS(double complex, pow(I, 2.0));
IS(float, creal(2.0F));
IS(long, lround(2.0F));

static void use_generic_maths(outcome *out, double a, double b, double c, double d) {
  use_maths(out, a, b, c, d);
  EXACT(sqrt((float)a)), EXACT(nextafter((float)a, (float)b)), WHOLE(sqrt(__builtin_complex(c, d)));
}

EK_FOR(maths, (i), ek_in(double, 2, in), ek_inout(outcome, 1, out)) {
  use_generic_maths(&ek_at(out, i), ek_at(in, i, 0), ek_at(in, i, 1), ek_at(in, i, 2), ek_at(in, i, 3));
}

EK_KERNELS_END

/* Every four of the special values, then subnormal numbers of both precisions, and then ordinary ones. */
static double operand(ek_test_rng *rng, int i, int k) {
  static const double special[] = {0, -0.0, 1.5, -2, HUGE_VAL, -HUGE_VAL, (double)NAN};
  if (i >= 2401) return !k && i < 2403 ? (i % 2 ? 1e-40 : -1e-310) : 8 * ek_test_real(rng) - 4;
  while (k--) i /= 7;
  return special[i % 7];
}

static void maths_agrees(void **state) {
  (void)state;
  ek_test_rng rng = {13};
  assert_agreement(maths, use_generic_maths, double, 3000, operand(&rng, i, k));
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(maths_agrees)};
EK_TEST_MAIN(tests)
