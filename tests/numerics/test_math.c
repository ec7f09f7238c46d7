/* The maths functions in kernels give the host's bits. Runs on every back end. */
#include "math_cases.h"
#include "shared.h"

#include <float.h>

EK_KERNELS_INCLUDE("math_list.h")

EK_KERNELS_BEGIN

#define NUMBER(name, arguments, bound) OF_##name,
enum { MATH_FUNCTIONS(NUMBER) FUNCTIONS };

/* Each call is made twice: plainly, and between a product and a sum that a compiler would like to fuse with it. */
#define CALL(name, arguments, bound) \
  case OF_##name:                    \
    return between ? (x *= scale, y *= scale, ek_##name arguments - scale) : ek_##name arguments;
#define DEFINE(T)                                                                                   \
  static T call_##T(int function, bool between, T x, T y) {                                         \
    const T scale = (T)0.9;                                                                         \
    switch (function) { MATH_FUNCTIONS(CALL) }                                                      \
    return ek_fma(x, y, scale);                                                                     \
  }                                                                                                 \
  EK_FOR(apply_##T, (i), ek_out(double, 2, out), ek_in(double, 2, in), ek_value(int, function)) {   \
    for (int between = 0; between < 2; between++)                                                   \
      ek_at(out, i, between) = call_##T(function, between, (T)ek_at(in, i, 0), (T)ek_at(in, i, 1)); \
  }
DEFINE(double)
DEFINE(float)

EK_FOR(mix_types, (i), ek_out(double, 1, out), ek_value(float, x), ek_value(int, n)) {
  int calls = 0;
  ek_at(out, 0) = ek_sqrt(x);
  ek_at(out, 1) = ek_sqrt(n + i);
  ek_at(out, 2) = ek_hypot(x, n);
  ek_at(out, 3) = ek_hypot(x, x);
  ek_at(out, 4) = ek_fma(x, x, 0x1p-40);
  ek_at(out, 5) = ek_exp2(ek_log2(ek_pow(++calls + 1, ek_cbrt(27))));
  ek_at(out, 6) = calls;
}

/* A compiler may make one test of a number's class from each pair of comparisons. */
#define CLASSES(x, size, least)                                                                             \
  (((x) > 0 && (x) < INFINITY) | ((x) < 0 && (x) > -INFINITY) << 1 | ((x) != 0 && size(x) < (least)) << 2 | \
   ((x) != (x) || (x) == 0) << 3 | ((x) >= (least) && (x) < INFINITY) << 4)
EK_FOR(classify, (i), ek_out(double, 2, out), ek_in(double, 2, in)) {
  const double wide = ek_at(in, i, 0);
  const float narrow = (float)ek_at(in, i, 1);
  ek_at(out, i, 0) = CLASSES(wide, fabs, DBL_MIN), ek_at(out, i, 1) = CLASSES(narrow, fabsf, FLT_MIN);
}

EK_KERNELS_END

static void kernels_give_the_bits_of_the_host(EK_UNUSED_ void **state) {
  enum { CASES = MATH_FIXED_CASES + 20000 };
  ek_view(double, 2) in, out;
  alloc_shared(in, CASES, 2);
  alloc_shared(out, CASES, 2);
  for (int single = 0; single < 2; single++) {
    for (int k = 0; k < CASES; k++) math_case((uint64_t)k, single, &ek_at(in, k, 0), &ek_at(in, k, 1));
    for (int function = 0; function <= FUNCTIONS; function++) {
      if (single) run_over(CASES, apply_float, out, in, function);
      if (!single) run_over(CASES, apply_double, out, in, function);
      for (int k = 0; k < 2 * CASES; k++) {
        const double x = ek_at(in, k / 2, 0), y = ek_at(in, k / 2, 1), got = ek_at(out, k / 2, k % 2);
        const double want =
            single ? call_float(function, k % 2, (float)x, (float)y) : call_double(function, k % 2, x, y);
        if (isnan(want) ? !isnan(got) : ek_double_to_bits(got) != ek_double_to_bits(want))
          fail_msg("%s function %d, form %d, of %a and %a is %a, not %a", single ? "float" : "double", function, k % 2,
                   x, y, got, want);
      }
    }
  }
  assert_ok(ek_release(in, out));
}

static void only_floats_give_a_float(EK_UNUSED_ void **state) {
  ek_view(double, 1) out;
  alloc_shared(out, 7);
  run_over(1, mix_types, out, 2.0F, 2);
  const double wanted[] = {sqrtf(2), sqrt(2), sqrt(8), sqrtf(8), 4 + 0x1p-40, 8, 1};
  for (int k = 0; k < 7; k++) assert_identical(ek_at(out, k), wanted[k]);
  assert_ok(ek_release(out));
}

static void comparisons_tell_every_class(EK_UNUSED_ void **state) {
  static const struct {
    double wide, narrow;
    int classes;
  } cases[] = {{0, 0, 8},
               {-0.0, -0.0, 8},
               {NAN, NAN, 8},
               {INFINITY, INFINITY, 0},
               {-INFINITY, -INFINITY, 0},
               {DBL_MIN, FLT_MIN, 17},
               {-DBL_MAX, -FLT_MAX, 2},
               {0x1p-1074, 0x1p-149, 5},
               {-0x1p-1074, -0x1p-149, 6},
               {-0x1p-1023, -0x1p-127, 6}};
  enum { CASES = sizeof cases / sizeof *cases };
  ek_view(double, 2) in, out;
  alloc_shared(in, CASES, 2);
  alloc_shared(out, CASES, 2);
  for (int k = 0; k < CASES; k++) ek_at(in, k, 0) = cases[k].wide, ek_at(in, k, 1) = cases[k].narrow;
  run_over(CASES, classify, out, in);
  for (int k = 0; k < CASES; k++)
    for (int single = 0; single < 2; single++) assert_identical(ek_at(out, k, single), cases[k].classes);
  assert_ok(ek_release(in, out));
}

static void exact_results_are_exact(EK_UNUSED_ void **state) {
  for (int n = -1074; n < 1024; n++) {
    assert_identical(ek_exp2(n), ldexp(1, n));
    assert_identical(ek_pow(2, n), ldexp(1, n));
    assert_identical(ek_log2(ldexp(1, n)), n);
  }
  for (int base = -300; base <= 300; base++) {
    assert_identical(ek_cbrt(base * base * base), base);
    double power = 1;
    for (int n = 0; n < 60 && fabs(power) < 0x1p53; n++) {
      assert_identical(ek_pow(base, n), power);
      if (fabs(power) < 0x1p24) assert_identical(ek_pow((float)base, (float)n), power);
      if (base == 10) assert_identical(ek_log10(power), n);
      power *= base;
    }
  }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(kernels_give_the_bits_of_the_host), cmocka_unit_test(only_floats_give_a_float),
    cmocka_unit_test(comparisons_tell_every_class), cmocka_unit_test(exact_results_are_exact)};
EK_TEST_MAIN(tests)
