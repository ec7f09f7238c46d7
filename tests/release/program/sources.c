/* The ways that text reaches a device: imports, admitted headers, a header for each type, and code for one processor.
 * The build defines DIMENSIONS and DAMPED. */
#include "particle.h"
#include "program.h"
#include "shared.h"
#include "units.h"

#include <assert.h>
#include <limits.h>

#define T int
#include "scale.h"
#define T double
#include "scale.h"

EK_IMPORT(DIMENSIONS, DAMPED, NOT_DEFINED)
EK_KERNELS_INCLUDE("particle.h")
EK_KERNELS_INCLUDE_FROM_PATH("units.h")

EK_KERNELS_BEGIN

EK_VIEW_TYPES(particle)
_Static_assert(DIMENSIONS == 3 && CHAR_BIT == 8, "imported");

static inline double damp(double v) {
#if defined(DAMPED) && !defined(NOT_DEFINED)
  v /= 2;
#endif
  return v;
}

/* These are keywords or built-in names to a device compiler. */
static void place(particle *restrict this, int class) {
  const particle new = {.x = {1, 2, class}, .kind = class % 2 ? ION : ELECTRON, .charge = (char)(class % 3)};
  memcpy(this, &new, sizeof new);
}

EK_REDUCE(drop, (i), (ek_sum(double, total)), ek_out(particle, 1, p), ek_in(int, 1, x)) {
  assert(i >= 0);
  place(&ek_at(p, i), ek_at(x, i));
  *total += damp(fall(&ek_at(p, i))) * weights[i % 4] + (int)ek_at(p, i).kind + (double)shifted(0);
}

/* CUDA's own functions, from code that is otherwise C. */
static inline double inverse_root(double x) {
#if EK_ON_DEVICE
  return ::rsqrt(x);
#else
  return 1 / sqrt(x);
#endif
}
EK_REDUCE(inverse_roots, (i), (ek_sum(double, total)), ek_in(int, 1, x)) { *total += inverse_root(ek_at(x, i) + 1); }

/* Real C++ on the device alone, at file scope and inside a body. In a C file `template` is an ordinary name, so
 * templates are in cpp.cpp. */
#if EK_ON_DEVICE
static inline long cubed(const long &x) {
  return [&] { return x * x * x; }();
}
static inline double cubed(double x) { return -x; }
#else
#define cubed(x) ((x) * (x) * (x))
#endif
EK_REDUCE(cubes, (i), (ek_sum(long, total)), ek_in(int, 1, x)) {
#if EK_ON_DEVICE
  const auto value = static_cast<long>(ek_at(x, i));
#else
  const long value = ek_at(x, i);
#endif
  *total += cubed(value);
}

EK_KERNELS_END

static void imports_and_admitted_headers(void **state) {
  (void)state;
  ek_view(particle, 1) p;
  ek_alloc(&p, "particles", exec, N);
  double total = 0, want = 0;
  shift = 3;
  drop(ek_range(exec, 0, N), &total, p, input);
  for (int i = 0; i < N; i++)
    want += (numbers[i] - 4 * (numbers[i] % 3)) / 2.0 * weights[i % 4] + numbers[i] % 2 * 5 + 3;
  assert_true(total == want);
  assert_int_equal(library_sum_shifted(1), 3);
}

static void one_header_for_two_types(void **state) {
  (void)state;
  int whole = 0;
  double real = 0;
  scaled_sum_int(ek_range(exec, 0, 100), &whole, 3);
  scaled_sum_double(ek_range(exec, 0, 100), &real, 0.25);
  assert_true(whole == 3 * 4950 && real == 0.25 * 4950);
}

static void code_for_one_processor(void **state) {
  (void)state;
  double roots = 0;
  long sum = 0;
  inverse_roots(ek_range(exec, 0, N), &roots, input);
  cubes(ek_range(exec, 0, N), &sum, input);
  for (int i = 0; i < N; i++) roots -= pow(numbers[i] + 1, -0.5), sum -= (long)numbers[i] * numbers[i] * numbers[i];
  assert_true(fabs(roots) < 1e-9 && !sum);
}

int test_sources(void) {
  const struct CMUnitTest sources[] = {cmocka_unit_test(imports_and_admitted_headers),
                                       cmocka_unit_test(one_header_for_two_types),
                                       cmocka_unit_test(code_for_one_processor)};
  return cmocka_run_group_tests(sources, NULL, NULL);
}
