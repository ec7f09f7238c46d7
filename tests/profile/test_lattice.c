/* The size of a union of lattices, against marking every point. */
#include "profile/lattice.h"
#include "support.h"

#include <string.h>

enum { REACH = 1 << 14, MOST_LATTICES = 5 };

static void mark(bool *marks, const ek_lattice *lattice, int axis, int64_t at) {
  if (axis == lattice->rank) marks[REACH + at] = true;
  for (int64_t k = 0; axis < lattice->rank && k < lattice->axes[axis].count; k++)
    mark(marks, lattice, axis + 1, at + k * lattice->axes[axis].stride);
}

static int64_t count_marks(const ek_lattice *lattices, int count) {
  static bool marks[2 * REACH];
  int64_t total = 0;
  memset(marks, 0, sizeof marks);
  for (int k = 0; k < count; k++) mark(marks, &lattices[k], 0, lattices[k].first);
  for (int k = 0; k < 2 * REACH; k++) total += marks[k];
  return total;
}

/* Its strides are either those of one grid, or anything. */
static ek_lattice random_lattice(ek_test_rng *rng, const int64_t *grid) {
  ek_lattice lattice = {.first = ek_test_between(rng, -60, 60), .rank = (int)ek_test_between(rng, 0, 4)};
  for (int d = 0; d < lattice.rank; d++) {
    const int64_t stride = grid ? grid[ek_test_between(rng, 0, 3)] : ek_test_between(rng, 0, 40);
    lattice.axes[d].stride = ek_test_between(rng, 0, 4) ? stride : -stride;
    lattice.axes[d].count = ek_test_between(rng, 1, 12);
  }
  return lattice;
}

static void a_union_has_the_size_of_its_points(void **state) {
  (void)state;
  ek_test_rng rng = {7};
  int filled = 0;
  for (int round = 0; round < 3000; round++) {
    const int64_t row = ek_test_between(&rng, 2, 16), grid[] = {1, row, row * ek_test_between(&rng, 2, 16)};
    const int count = (int)ek_test_between(&rng, 0, MOST_LATTICES + 1);
    ek_lattice given[MOST_LATTICES], normal[MOST_LATTICES];
    bool same = true;
    for (int k = 0; k < count; k++) {
      normal[k] = given[k] = random_lattice(&rng, round % 2 ? grid : NULL);
      const ek_lattice_fit fit = ek_lattice_normalise(&normal[k]);
      assert_int_not_equal(fit, EK_LATTICE_OVERFLOWS);
      same &= fit == EK_LATTICE_SAME;
      assert_int_equal(count_marks((ek_lattice[]){normal[k], given[k]}, 2), count_marks(&normal[k], 1));
    }
    assert_int_equal(ek_lattice_union_size(normal, count), count_marks(same ? given : normal, count));
    filled += !same;
  }
  assert_in_range(filled, 1, 1500);
}

static void a_huge_stencil_is_counted_exactly(void **state) {
  (void)state;
  const int64_t n = 100000, inner = n - 2, shifts[] = {0, 1, -1, n, -n, n * n, -n * n};
  ek_lattice points[7];
  for (int k = 0; k < 7; k++) {
    points[k] = (ek_lattice){shifts[k], 3, {{n * n, inner}, {1, inner}, {n, inner}}};
    assert_int_equal(ek_lattice_normalise(&points[k]), EK_LATTICE_SAME);
  }
  assert_int_equal(ek_lattice_union_size(points, 7), inner * inner * inner + 6 * inner * inner);
}

static void what_is_too_hard_is_refused(void **state) {
  (void)state;
  ek_lattice far = {0, 1, {{INT64_MIN, 2}}}, shifted = {INT64_MAX, 0, {{0}}};
  assert_int_equal(ek_lattice_normalise(&far), EK_LATTICE_OVERFLOWS);
  assert_int_equal(ek_lattice_normalise(&shifted), EK_LATTICE_OVERFLOWS);
  const ek_lattice coprime[] = {{0, 1, {{1000003, 1000000}}}, {0, 1, {{999983, 1000000}}}};
  assert_int_equal(ek_lattice_union_size(coprime, 2), -1);
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(a_union_has_the_size_of_its_points),
                                          cmocka_unit_test(a_huge_stencil_is_counted_exactly),
                                          cmocka_unit_test(what_is_too_hard_is_refused)};
EK_TEST_MAIN_PLAIN(tests)
