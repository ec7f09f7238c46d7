/* Runs on every back end. What a GPU fuses, and what fast maths changes there. */
#include "base/settings.h"
#include "kernels/data.h"

#include <float.h>
#include <math.h>

EK_KERNELS_BEGIN
enum { FORMS = 8, FUNCTIONS = 5 };

EK_FOR(contract, (i), ek_out(double, 1, got), ek_value(double, x), ek_value(double, y), ek_value(double, z)) {
  const double product = x * y;
  double up = z, down = -z;
  up += x * y, down -= x * y;
  const double forms[FORMS] = {x * y + z, z + x * y, x * y - -z, -z - x * y, up, down, product + z, x * y - x * y};
  ek_at(got, i) = forms[i];
}

EK_FOR(approximate, (i), ek_out(float, 1, got), ek_in(float, 1, from)) {
  const float x = ek_at(from, i / FUNCTIONS);
  const float values[FUNCTIONS] = {1.7F / x, sqrtf(x), ek_exp(x), ek_sin(x), x * FLT_MIN / 64};
  ek_at(got, i) = values[i % FUNCTIONS];
}
EK_KERNELS_END

static void a_gpu_fuses_within_an_expression_and_nowhere_else(void **state) {
  (void)state;
  const double x = 1 + 0x1p-30, z = -(1 + 0x1p-29), rest = 0x1p-60;
  const double want[FORMS] = {rest, rest, rest, -rest, rest, -rest, 0, rest};
  double got[FORMS];
  ek_view(double, 1) results;
  assert_ok(ek_alloc(&results, "results", ek_default_exec(), FORMS));
  assert_ok(contract(ek_range(ek_default_exec(), 0, FORMS), results, x, x, z));
  download(got, results);
  assert_ok(ek_release(results));
  if (!ek_test_on_gpu()) skip();
  for (int k = 0; k < FORMS; k++) assert_same(got[k], want[k]);
}

/* Checks each value against the exact one, and returns a bit for each function that differs from the host's float. */
static unsigned approximated(bool hint) {
  enum { COUNT = 2000 };
  static float x[COUNT], got[COUNT * FUNCTIONS];
  ek_test_rng rng = {3};
  for (int k = 0; k < COUNT; k++) x[k] = (float)(0.1 + 3 * ek_test_real(&rng));
  ek_view(float, 1) from, results;
  upload(&from, x, COUNT);
  assert_ok(ek_alloc(&results, "results", ek_default_exec(), COUNT * FUNCTIONS));
  assert_ok(approximate(ek_with(ek_range(ek_default_exec(), 0, COUNT * FUNCTIONS), .fast_math = hint), results, from));
  download(got, results);
  assert_ok(ek_release(from, results));
  unsigned differing = 0;
  for (int k = 0; k < COUNT * FUNCTIONS; k++) {
    const float own = x[k / FUNCTIONS];
    const float host[FUNCTIONS] = {1.7F / own, sqrtf(own), ek_exp(own), ek_sin(own), own * FLT_MIN / 64};
    const double wide = own, exact[FUNCTIONS] = {1.7 / wide, sqrt(wide), exp(wide), sin(wide), 0};
    assert_true(fabs(got[k] - exact[k % FUNCTIONS]) < 1e-6 * (1 + exact[k % FUNCTIONS]));
    differing |= (unsigned)(got[k] != host[k % FUNCTIONS]) << k % FUNCTIONS;
  }
  return differing;
}

static void fast_maths_comes_only_on_request_and_only_on_a_gpu(void **state) {
  (void)state;
  const unsigned all = approximated(true);
  if (ek_test_backend_is("cuda"))
    assert_int_equal(all, (1U << FUNCTIONS) - 1);
  else
    assert_int_equal(all != 0, ek_test_on_gpu()); /* the other vendors approximate only some */
  assert_int_equal(approximated(false), 0);
  ek_config.fast_math = true;
  assert_int_equal(approximated(false), all);
  ek_config.fast_math = false;
}

static void the_setting_leaves_the_librarys_kernels_exact(void **state) {
  (void)state;
  float tiny[] = {FLT_MIN / 4, FLT_MIN / 8, FLT_MIN / 16}, sum = 0;
  ek_view(float, 1) values;
  upload(&values, tiny, COUNT_OF(tiny));
  ek_config.fast_math = true;
  assert_ok(ek_reduce_sum(ek_default_exec(), &sum, values));
  ek_config.fast_math = false;
  assert_same(sum, FLT_MIN * 7 / 16);
  assert_ok(ek_release(values));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_gpu_fuses_within_an_expression_and_nowhere_else),
    cmocka_unit_test(fast_maths_comes_only_on_request_and_only_on_a_gpu),
    cmocka_unit_test(the_setting_leaves_the_librarys_kernels_exact),
};
EK_TEST_MAIN(tests)
