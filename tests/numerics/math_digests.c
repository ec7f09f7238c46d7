/* Prints a digest of each maths function's results, for test_math_builds.sh. Besides the plain call there is one
 * between a product and a sum, and there are some with a constant argument, which give a compiler new chances to
 * contract. */
#include "math_cases.h"

#include <inttypes.h>
#include <stdio.h>

enum { CASES = MATH_FIXED_CASES + 20000 };

#define LOOP(function, T, ...)                                                                         \
  __attribute__((noinline)) static void function(T *__restrict out, const T *first, const T *second) { \
    for (int k = 0; k < CASES; k++) {                                                                  \
      EK_UNUSED_ T x = first[k], y = second[k];                                                        \
      __VA_ARGS__;                                                                                     \
    }                                                                                                  \
  }
#define LOOPS_OF(T, name, arguments)                        \
  LOOP(plain_##name##_##T, T, out[k] = ek_##name arguments) \
  LOOP(between_##name##_##T, T, x *= (T)0.9, y *= (T)1.1, out[k] = ek_##name arguments - (T)0.9)
#define LOOPS(name, arguments, bound) LOOPS_OF(double, name, arguments) LOOPS_OF(float, name, arguments)
MATH_FUNCTIONS(LOOPS)

/* clang-format off */
#define WITH_CONSTANTS(X)                                                                                              \
  X(pow_x_1, ek_pow(x, one))      X(pow_x_2, ek_pow(x, 2 * one))   X(pow_x_less_1, ek_pow(x, -one))                    \
  X(pow_2_y, ek_pow(2 * one, y))  X(pow_3_y, ek_pow(3 * one, y))   X(hypot_x_1, ek_hypot(x, one))                      \
  X(atan2_x_1, ek_atan2(x, one))  X(atan2_x_2, ek_atan2(x, 2 * one)) X(atan2_1_y, ek_atan2(one, y))
/* clang-format on */
#define CONSTANT_LOOP(T, name, call) LOOP(name##_##T, T, const T one = 1; x *= (T)0.9, y *= (T)1.1, out[k] = call + one)
#define CONSTANT_LOOPS(name, call) CONSTANT_LOOP(double, name, call) CONSTANT_LOOP(float, name, call)
WITH_CONSTANTS(CONSTANT_LOOPS)

static double xs[CASES], ys[CASES], doubles[CASES];
static float float_xs[CASES], float_ys[CASES], floats[CASES];

static uint64_t mixed(uint64_t digest, double x) { return math_hash(digest ^ (isnan(x) ? 1 : ek_double_to_bits(x))); }

static void report(const char *name, void of_doubles(double *, const double *, const double *),
                   void of_floats(float *, const float *, const float *)) {
  of_doubles(doubles, xs, ys);
  of_floats(floats, float_xs, float_ys);
  uint64_t wide = 0, narrow = 0;
  for (int k = 0; k < CASES; k++) wide = mixed(wide, doubles[k]), narrow = mixed(narrow, floats[k]);
  printf("%-14s double %016" PRIx64 ", float %016" PRIx64 "\n", name, wide, narrow);
}

int main(void) {
  for (uint64_t k = 0; k < CASES; k++) {
    double x, y;
    math_case(k, false, &xs[k], &ys[k]);
    math_case(k, true, &x, &y);
    float_xs[k] = (float)x, float_ys[k] = (float)y;
  }
#define REPORT(name, ...) report(#name, name##_double, name##_float);
#define REPORT_BOTH(name, ...) REPORT(plain_##name, ~) REPORT(between_##name, ~)
  MATH_FUNCTIONS(REPORT_BOTH)
  WITH_CONSTANTS(REPORT)
  return 0;
}
