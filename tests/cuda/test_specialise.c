/* Runs on every back end. What makes a kernel compile again, and what never does. Skips where none compiles. */
#include "base/settings.h"
#include "kernels/data.h"
#include "runtime/plan.h"

#include <string.h>

EK_KERNELS_BEGIN
EK_FOR(scale, (i), ek_out(float, 2, to), ek_in(float, 2, from), ek_constant(int, factor), ek_value(int, column)) {
  ek_at(to, i, column) = (float)factor * ek_at(from, i, column);
}
EK_KERNELS_END

static int compiles(void) {
  int count = 0;
  for (const ek_plan *plan = ek_plans(); plan; plan = plan->next)
    for (const ek_compiled *link = plan->compiled; link; link = link->next) count += !strcmp(plan->site.name, "scale");
  return count;
}

static int compiles_after(ek_index rows, ek_index columns, ek_layout layout, int factor, bool in_place) {
  ek_view(float, 2) to, from;
  assert_ok(ek_alloc_with(&from, "from", EK_OPTIONS(.layout = layout), rows, columns));
  assert_ok(ek_alloc_like(&to, "to", NULL, from));
  assert_ok(scale(ek_range(ek_default_exec(), 0, rows), in_place ? from : to, from, factor, (int)columns - 1));
  assert_ok(ek_release(to, from));
  return compiles();
}

static void only_strides_overlap_and_constants_recompile(void **state) {
  (void)state;
  if (!ek_config.verify && !ek_test_backend_is("cuda")) exit(EK_TEST_SKIP);
  assert_int_equal(compiles_after(10, 3, EK_RIGHT, 2, false), 1);
  assert_int_equal(compiles_after(1, 1, EK_RIGHT, 2, false), 1);
  assert_int_equal(compiles_after(2000003, 2, EK_RIGHT, 2, false), 1);
  assert_int_equal(compiles_after(10, 3, EK_LEFT, 2, false), 2);
  assert_int_equal(compiles_after(10, 3, EK_RIGHT, 2, true), 3);
  assert_int_equal(compiles_after(10, 3, EK_RIGHT, 5, false), 4);
  assert_int_equal(compiles_after(77, 9, EK_RIGHT, 2, false), 4);
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(only_strides_overlap_and_constants_recompile)};
EK_TEST_MAIN(tests)
