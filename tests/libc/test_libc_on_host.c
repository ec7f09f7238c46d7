/* The device's complex functions and arithmetic, compiled for the host under other names and held against glibc's. */
#include "support.h"

#include <complex.h>
#include <einkorn/kernel/language.h>
#include <float.h>
#include <limits.h>
#include <math.h>

#define EK_PART_ double
#define EK_NAMED_(name) own_##name
#define EK_CMATH_(name) name
#define EK_LIMIT_(name) DBL_##name
#include "frontend/libc/complex_functions.h"

#define EK_PART_ float
#define EK_NAMED_(name) own_##name##f
#define EK_CMATH_(name) name##f
#define EK_LIMIT_(name) FLT_##name
#include "frontend/libc/complex_functions.h"

#include "frontend/libc/complex_arithmetic.h"

static int faults;

static bool is_near(double got, double want, double slack) {
  return isnan(want) ? isnan(got) : got == want || (isfinite(want) && fabs(got - want) <= slack);
}

/* Annex G leaves some signs open where the argument is not finite. */
static void compare(const char *name, double complex z, double complex got, double complex want, bool is_float) {
  if (!isfinite(creal(z)) || !isfinite(cimag(z)))
    if (isnan(creal(want)) || isnan(cimag(want))) {
      got = __builtin_complex(fabs(creal(got)), fabs(cimag(got)));
      want = __builtin_complex(fabs(creal(want)), fabs(cimag(want)));
    }
  const double size = fmax(fabs(creal(want)), fabs(cimag(want)));
  const double slack =
      8 * (is_float ? (double)FLT_EPSILON * size + (double)FLT_TRUE_MIN : DBL_EPSILON * size + DBL_TRUE_MIN);
  if (is_near(creal(got), creal(want), slack) && is_near(cimag(got), cimag(want), slack)) return;
  if (faults++ < 30)
    print_error("%s(%g%+gi) is %.17g%+.17gi, not %.17g%+.17gi\n", name, creal(z), cimag(z), creal(got), cimag(got),
                creal(want), cimag(want));
}

#define BOTH(name)                                  \
  compare(#name, z, own_##name(z), name(z), false), \
      compare(#name "f", narrow, own_##name##f(narrow), name##f(narrow), true)

static void compare_functions(double x, double y) {
  const double complex z = __builtin_complex(x, y);
  const float complex narrow = (float complex)z;
  BOTH(cproj), BOTH(cexp), BOTH(clog), BOTH(csqrt), BOTH(csin), BOTH(ccos), BOTH(ctan), BOTH(csinh), BOTH(ccosh);
  BOTH(ctanh), BOTH(casin), BOTH(cacos), BOTH(catan), BOTH(casinh), BOTH(cacosh), BOTH(catanh);
}

static void complex_functions_match(void **state) {
  (void)state;
  static const double sizes[] = {0,  1e-310, 1e-40, 1e-9, 0.5,     1,        2,          30,
                                 89, 710,    1e20,  3e38, 1.7e308, HUGE_VAL, (double)NAN};
  enum { COUNT = 2 * sizeof sizes / sizeof *sizes };
  faults = 0;
  for (int i = 0; i < COUNT; i++)
    for (int j = 0; j < COUNT; j++)
      compare_functions(i % 2 ? -sizes[i / 2] : sizes[i / 2], j % 2 ? -sizes[j / 2] : sizes[j / 2]);
  ek_test_rng rng = {14};
  for (int i = 0; i < 5000; i++) {
    const double x = ldexp(ek_test_real(&rng) - 0.5, (int)ek_test_between(&rng, -8, 8));
    compare_functions(x, ldexp(ek_test_real(&rng) - 0.5, (int)ek_test_between(&rng, -8, 8)));
  }
  assert_int_equal(faults, 0);
}

static void products_and_quotients_match(void **state) {
  (void)state;
  static const double parts[] = {0, -0.0, 1.5, -2, HUGE_VAL, -HUGE_VAL, (double)NAN};
  faults = 0;
  for (int i = 0; i < 7 * 7 * 7 * 7; i++) {
    const double a = parts[i % 7], b = parts[i / 7 % 7], c = parts[i / 49 % 7], d = parts[i / 343];
    const double complex z = __builtin_complex(a, b), w = __builtin_complex(c, d);
    compare("product", z, ek_complex_product_(a, b, c, d), z * w, false);
    compare("quotient", z, ek_complex_quotient_(a, b, c, d), z / w, false);
  }
  assert_int_equal(faults, 0);
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(complex_functions_match),
                                          cmocka_unit_test(products_and_quotients_match)};
EK_TEST_MAIN_PLAIN(tests)
