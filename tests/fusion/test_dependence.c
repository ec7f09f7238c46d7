/* The tests of dependence, against trying every pair of elements of small random lattices. */
#include "fuse/dependence.h"
#include "support.h"

#include <stdlib.h>

enum { RANK = 2, AXES = 3 };

static ek_effects *random_effects(ek_test_rng *rng, const int64_t *steps) {
  ek_effects *const made = calloc(1, sizeof *made + sizeof(ek_touch));
  assert_non_null(made);
  made->rank = RANK, made->touch_count = 1;
  ek_touch *const touch = made->touches;
  *touch = (ek_touch){.first = 4000 + 4 * ek_test_between(rng, -12, 12),
                      .size = 4 * ek_test_between(rng, 1, 3),
                      .axes = AXES,
                      .high = 8000,
                      .access = (int)ek_test_between(rng, EK_READ, EK_READ + EK_WRITE + 1),
                      .field = -1};
  for (int axis = 0; axis < AXES; axis++) {
    touch->count[axis] = ek_test_between(rng, 1, axis < RANK ? 5 : 3);
    touch->step[axis] = axis < RANK && ek_test_between(rng, 0, 8) ? steps[axis] : 8 * ek_test_between(rng, -2, 3);
  }
  for (int d = 0; d < RANK; d++) made->lo[d] = ek_test_between(rng, -1, 2);
  return made;
}

/* The address of a point, and the indices of its item. */
static int64_t locate(ek_index *indices, const ek_effects *effects, int64_t point) {
  const ek_touch *const touch = effects->touches;
  int64_t address = touch->first;
  for (int axis = 0; axis < AXES; point /= touch->count[axis++]) {
    address += point % touch->count[axis] * touch->step[axis];
    indices[axis] = effects->lo[axis] + point % touch->count[axis];
  }
  return address;
}

static int64_t points_of(const ek_touch *touch) { return touch->count[0] * touch->count[1] * touch->count[2]; }

static ek_dependence_kind by_trying(const ek_effects *earlier, const ek_effects *later) {
  const ek_touch *const a = earlier->touches, *const b = later->touches;
  ek_dependence_kind kind = EK_INDEPENDENT;
  for (int64_t p = 0; p < points_of(a) && (a->access | b->access) & EK_WRITE; p++)
    for (int64_t q = 0; q < points_of(b); q++) {
      ek_index i[AXES], j[AXES];
      const int64_t x = locate(i, earlier, p), y = locate(j, later, q);
      if (x >= y + b->size || y >= x + a->size) continue;
      if (i[0] != j[0] || i[1] != j[1]) return EK_DEPENDENT;
      kind = EK_ELEMENTWISE;
    }
  return kind;
}

/* It is exact, but that launches which step differently are never called element-wise. */
static void agrees_with_trying_every_pair(void **state) {
  (void)state;
  ek_test_rng rng = {3};
  int seen[EK_DEPENDENT + 1] = {0};
  for (int round = 0; round < 40000; round++) {
    const int64_t steps[RANK] = {8 * ek_test_between(&rng, -9, 10), 8 * ek_test_between(&rng, -2, 3)};
    ek_effects *const earlier = random_effects(&rng, steps), *const later = random_effects(&rng, steps);
    const int64_t *const a = earlier->touches->step, *const b = later->touches->step;
    ek_dependence_kind want = by_trying(earlier, later);
    if (want == EK_ELEMENTWISE && (a[0] != b[0] || a[1] != b[1])) want = EK_DEPENDENT;
    assert_int_equal(ek_dependence_of(earlier, later).kind, want);
    seen[want]++;
    free(earlier), free(later);
  }
  for (int kind = 0; kind <= EK_DEPENDENT; kind++) assert_true(seen[kind] > 50);
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_trying_every_pair)};
EK_TEST_MAIN_PLAIN(tests)
