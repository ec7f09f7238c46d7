/* What the front end says may be changed about a kernel with no effect on its results. */
#include "runtime/plan.h"
#include "sample.h"
#include "support.h"

#include <einkorn/einkorn.h>
#include <math.h>

// clang-format off
EK_KERNELS_BEGIN

#define ARGUMENTS ek_inout(double, 2, a), ek_inout(int, 1, n), ek_value(int, m)
#define ROW ek_at(a, i, k)

EK_FOR(nested, (i), ARGUMENTS) { for (int j = 0; j < m; j++) for (ek_index k = j; k < a.extent[1]; k++) ROW += sqrt(j); }
EK_FOR(skipping, (i), ARGUMENTS) { for (int k = m; k > 0; k--) { if (ROW < 0) continue; ROW = ek_exp(ROW); } }
EK_FOR(counting, (i), ARGUMENTS) { for (int k = 0; k < m; k++) ek_atomic_inc(&ek_at(n, (int)ROW)); }
EK_FOR(inexact, (i), ARGUMENTS) { for (int k = 0; k < m; k++) ROW = logf((float)k); }
EK_FOR(dividing, (i), ARGUMENTS) { ek_at(a, i, 0) /= m; }

EK_FOR(triangular, (i), ARGUMENTS) { for (int k = 0; k < i; k++) ROW = 1; }
EK_FOR(wrapping, (i), ARGUMENTS) { for (int k = 0; k < (signed char)(i + m) - (signed char)i; k++) ROW = 1; }
EK_FOR(choosing, (i), ARGUMENTS) { int end = m; if (i > 3) end--; for (int k = 0; k < end; k++) ROW = 1; }
EK_FOR(loaded, (i), ARGUMENTS) { for (int k = 0; k < ek_at(n, i); k++) ROW = 1; }
EK_FOR(breaking, (i), ARGUMENTS) { for (int k = 0; k < m; k++) if (ROW++ < 0) break; }
EK_FOR(returning, (i), ARGUMENTS) { if (i % 2) return; for (int k = 0; k < m; k++) ROW = 1; }
EK_FOR(conditional, (i), ARGUMENTS) { if (i % 2) for (int k = 0; k < m; k++) ROW = 1; }
EK_FOR(aligned, (i), ARGUMENTS) { _Alignas(32) double t = 2; for (int k = 0; k < m; k++) ROW = t++; }
EK_REDUCE(reducing, (i), (ek_sum(double, sum)), ARGUMENTS) { for (int k = 0; k < m; k++) *sum += ROW; }

EK_FOR(fetching, (i), ARGUMENTS) { for (int k = 0; k < m; k++) ROW = ek_atomic_fetch_add(&ek_at(n, k), 1); }
EK_FOR(fencing, (i), ARGUMENTS) { for (int k = 0; k < m; k++) ROW = 1, ek_memory_fence(); }
EK_FOR(polling, (i), ARGUMENTS) { for (int k = 0; k < m; k++) ROW = *(volatile int *)&ek_at(n, k); }
EK_FOR(printing, (i), ARGUMENTS) { for (int k = 0; k < m; k++) printf("%g", ROW); }

EK_FOR(native, (i), ARGUMENTS) {
#if EK_ON_DEVICE
  for (int k = 0; k < m; k++) ROW = ::threadIdx.x;
#endif
}

EK_KERNELS_END
// clang-format on

static const ek_facts *facts_of(ek_listing_ *listing) {
  ek_plan *plan;
  assert_ok(ek_plan_for(&plan, &listing->kernel));
  const ek_translation *const translation = translation_of(&plan->site);
  if (translation->status) fail_msg("%s", translation->refusals);
  return &translation->facts;
}

#define FACTS(kernel) facts_of(&kernel##_ek_listing)

static void loops_that_all_items_share_are_interleaved(void **state) {
  (void)state;
  assert_true(FACTS(nested)->interleavable && FACTS(skipping)->interleavable);
  assert_true(FACTS(counting)->interleavable);
  const ek_facts *const others[] = {FACTS(triangular), FACTS(wrapping),    FACTS(loaded),  FACTS(breaking),
                                    FACTS(returning),  FACTS(conditional), FACTS(aligned), FACTS(reducing),
                                    FACTS(inexact),    FACTS(choosing)};
  for (size_t k = 0; k < sizeof others / sizeof *others; k++)
    assert_true(others[k]->independent && !others[k]->interleavable);
}

static void items_that_can_see_each_other_keep_their_order(void **state) {
  (void)state;
  const ek_facts *const all[] = {FACTS(fetching), FACTS(fencing), FACTS(polling), FACTS(printing)};
  for (size_t k = 0; k < sizeof all / sizeof *all; k++)
    assert_true(all[k]->transparent && !all[k]->independent && !all[k]->interleavable);
}

static void only_the_devices_own_transcendentals_are_inexact(void **state) {
  (void)state;
  assert_true(FACTS(nested)->exact && FACTS(skipping)->exact);
  assert_false(FACTS(inexact)->exact);
  assert_true(FACTS(nested)->costly_maths && FACTS(skipping)->costly_maths && FACTS(dividing)->costly_maths);
  assert_false(FACTS(counting)->costly_maths);
}

static void nothing_may_change_around_the_device_compilers_own_names(void **state) {
  (void)state;
  const ek_facts *const facts = FACTS(native);
  assert_false(facts->transparent || facts->exact || facts->independent || facts->interleavable);
}

static void an_addition_is_noted_only_if_it_gives_no_value(void **state) {
  (void)state;
  int adds = 0;
  for (const ek_view_access *access = FACTS(counting)->footprint.accesses; access; access = access->next)
    adds += access->adds;
  assert_int_equal(adds, 1);
  for (const ek_view_access *access = FACTS(fetching)->footprint.accesses; access; access = access->next)
    assert_false(access->adds);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(loops_that_all_items_share_are_interleaved),
    cmocka_unit_test(items_that_can_see_each_other_keep_their_order),
    cmocka_unit_test(only_the_devices_own_transcendentals_are_inexact),
    cmocka_unit_test(nothing_may_change_around_the_device_compilers_own_names),
    cmocka_unit_test(an_addition_is_noted_only_if_it_gives_no_value),
};
EK_TEST_MAIN(tests)
