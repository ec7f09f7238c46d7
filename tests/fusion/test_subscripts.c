/* Subscripts that are one of several values. Each kernel records the elements of `a` that it reads, and those are held
 * against the touches that its effects give to the same item. */
#include "fuse/effects.h"
#include "support.h"

#include <einkorn/einkorn.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
EK_KERNELS_BEGIN

enum { ITEMS = 12, HALO = 6, SIDE = ITEMS + 2 * HALO, SLOTS = 4 };

#define GRID ek_in(int, 2, a), ek_in(int, 2, wind), ek_out(int, 3, seen), ek_value(int, n)
#define READ(slot, row, column) (ek_at(seen, i, j, slot) = ek_at(a, HALO + (row), HALO + (column)))
#define WIND ek_at(wind, i, j) /* from -2 to 2 */
#define LESSER(x, y) ((y) < (x) ? (y) : (x))
#define GREATER(x, y) ((x) < (y) ? (y) : (x))

static inline int clamp(int x, int low, int high) { if (x < low) return low; if (x > high) return high; return x; }
static inline int wrap(int x, int n) { if (x < 0) x += n; else if (x >= n) x -= n; return x; }
static inline int toward(int x, int way) { switch (way) { case -1: return x - 1; case 1: return x + 1; default: return x; } }
static inline int first_above(int limit) { for (int k = 0; k < 4; k++) if (k > limit) return k; return -1; }
static inline void advance(int *x) { *x += 2; }

/* These are followed. */
EK_FOR(upwind, (int i, int j), GRID) {
  int far, donor;
  if (WIND > 0) { far = i - 2; donor = i - 1; } else { far = LESSER(i + 1, n - 1); donor = i; }
  READ(0, far, j), READ(1, donor, j);
}
EK_FOR(together, (int i, int j), GRID) { int r = i, c = j; if (WIND > 0) r--, c--; READ(0, r, c); }
EK_FOR(signs, (i, j), GRID) { const int sign = WIND < 0 ? -1 : 1; const bool up = WIND > 1; READ(0, i - sign, j), READ(1, i + up, j + (WIND != 0)); }
EK_FOR(returns, (int i, int j), GRID) { READ(0, toward(i, WIND), j); }
EK_FOR(clamped, (int i, int j), GRID) {
  int up = i + 1;
  if (up > n - 1) up = n - 1;
  READ(0, up, j), READ(1, clamp(i - 1, 0, n - 1), j), READ(2, i, GREATER(LESSER(j + 1, n - 1), 0));
}
EK_FOR(windowed, (int i, int j), GRID) { for (int k = i - 1; k <= i + 1; k++) READ(k - i + 1, clamp(k, 0, n - 1), j); }
EK_FOR(guarded, (int i, int j), GRID) { READ(0, WIND && !(i <= 0) ? i - 1 : i, j), READ(1, i == n - 1 || WIND < 0 ? i : i + 1, j); }
EK_FOR(periodic, (i, j), GRID) { READ(0, (i + 1) % n, j), READ(1, i == 0 ? n - 1 : i - 1, j), READ(2, (i + n - 1) % n, j), READ(3, wrap((int)i + 1, n), j); }
EK_FOR(sized, (i, j), GRID) { const size_t at = (size_t)i; size_t next = at + 1; next %= (size_t)n; READ(0, at ? at - 1 : (size_t)n - 1, j), READ(1, next, j); }

/* These keep to their row or near it, though the column is unknown. */
EK_FOR(around_row, (int i, int j), GRID) { for (int k = SIDE - 2; k < SIDE; k++) READ(k - SIDE + 2, i, (k + 1) % SIDE - HALO); }
EK_FOR(from_memory, (int i, int j), GRID) { const short c = (short)(WIND > 0 ? WIND : j); READ(0, i, c); }
EK_FOR(scattered, (int i, int j), GRID) { READ(0, i, 9 * j % n); }

/* These need only be covered. */
EK_FOR(carried, (int i, int j), GRID) { int r = i; for (int k = 0; k < 3; k++) { READ(k, r, j); if (WIND > 0) r++; } READ(3, r + 1, j); }
EK_FOR(left_early, (int i, int j), GRID) { int r = i; do { r = i + 1; if (WIND > 0) break; r = i - 1; } while (0); READ(0, r, j); }
EK_FOR(tested_last, (int i, int j), GRID) { int r = i - 3, k = 0; do READ(k, r, j); while (r = i + 1, ++k < 2); }
EK_FOR(continued, (int i, int j), GRID) { int r = i; for (int k = 0; k < 2; READ(k, r, j), k++) { r = i - 2; if (WIND > k) continue; r = i + 2; } }
EK_FOR(skipped, (int i, int j), GRID) { int r = i - 2; if (WIND > 0) goto inside; if (i > 5) { r = i; inside: READ(0, r, j), READ(1, i > 5 ? 0 : i + 4, j); } }
EK_FOR(repeated, (int i, int j), GRID) { int r = i, k = 0; again: READ(k, r, j); r = i + 3; if (++k < 2) goto again; }
EK_FOR(switched, (int i, int j), GRID) { int r = i; switch (WIND) { case 0: r = i + 2; READ(0, r, j); __attribute__((fallthrough)); case 1: READ(1, r, j); break; default: r = i - 2; } READ(2, r - 1, j); }
EK_FOR(short_circuit, (int i, int j), GRID) { int r = i; if (WIND > 0 && (r = i + 2) > 6) READ(0, r + 1, j); else READ(1, r, j); }
EK_FOR(addressed, (int i, int j), GRID) { int r, *const p = &r; r = i; if (WIND) advance(p); READ(0, r, j); }
EK_FOR(narrow, (int i, int j), GRID) { unsigned char r = 254; if (WIND > 0) r += (unsigned char)(i + 2); else r = 1; signed char c = 127; c++; READ(0, r, c + 128); }
EK_FOR(modular, (int i, int j), GRID) { READ(0, (unsigned)(i - 3) < (unsigned)n ? i : i + 5, j), READ(1, (i - 5) % n, (9 * j) % -n); }
EK_FOR(searched, (int i, int j), GRID) { READ(0, i + first_above(WIND + 1), j); }

EK_KERNELS_END

/* For a range that ends by n: the most elements that an item is given, and how many rows they may be from its own, around
 * a ring of n rows. -1 makes no claim. */
#define KERNELS(X)                                                                                                     \
  X(upwind, 4, 2) X(together, 2, 1) X(signs, 5, 1) X(returns, 3, 1) X(clamped, 4, 1) X(windowed, 5, 2)                 \
  X(guarded, 3, 1) X(periodic, 2, 1) X(sized, 2, 1) X(around_row, -1, 0) X(from_memory, -1, 0) X(scattered, -1, 2)     \
  X(carried, -1, -1) X(left_early, -1, -1) X(tested_last, -1, -1) X(continued, -1, -1) X(skipped, -1, -1)              \
  X(repeated, -1, -1) X(switched, -1, -1) X(short_circuit, -1, -1) X(addressed, -1, -1) X(narrow, -1, -1)              \
  X(modular, -1, -1) X(searched, -1, -1)
// clang-format on

static int numbers[SIDE * SIDE], winds[ITEMS][ITEMS], records[ITEMS][ITEMS][SLOTS];
static ek_view(int, 2) a, wind;
static ek_view(int, 3) seen;

typedef struct subject {
  ek_listing_ *listing;
  ek_status (*launch)(ek_policy2 range, int n);
  int most, reach;
} subject;

#define LAUNCHER(name, most, reach) \
  static ek_status launch_##name(ek_policy2 range, int n) { return name(range, a, wind, seen, n); }
#define ROW(name, most, reach) {&name##_ek_listing, launch_##name, most, reach},
KERNELS(LAUNCHER)

/* With `left`, the second index is the outer loop. */
static ek_effects *effects_of(const subject *s, const ek_index *lo, const ek_index *hi, int n, bool left) {
  upwind_ek_args args = {.n = n};
  memcpy(&args.a, &a, sizeof a);
  ek_job job = {.args = &args, .rank = 2, .count = (hi[0] - lo[0]) * (hi[1] - lo[1]), .left = left};
  for (int d = 0; d < 2; d++) job.lo[d ^ left] = lo[d], job.hi[d ^ left] = hi[d];
  assert_ok(ek_plan_for(&job.plan, &s->listing->kernel));
  ek_effects *const effects = ek_effects_of(&(ek_command){.job = &job});
  assert_true(effects && ek_effects_are_known(effects));
  return effects;
}

/* Marks the elements that a touch reaches from `address` along its further axes. */
static void mark(bool *given, const ek_touch *touch, int64_t address, int axis) {
  if (axis < touch->axes) {
    for (int64_t k = 0; k < touch->count[axis]; k++) mark(given, touch, address + k * touch->step[axis], axis + 1);
    return;
  }
  for (int64_t at = address; at < address + touch->size; at += (int64_t)sizeof(int))
    if (at >= touch->low && at < touch->high) given[(at - (intptr_t)numbers) / (int64_t)sizeof(int)] = true;
}

static void check_item(const subject *s, const ek_effects *effects, ek_index i, ek_index j, int n, bool is_claimed) {
  const char *const name = s->listing->kernel.name;
  const ek_index outer = (effects->left ? j : i) - effects->lo[0], inner = (effects->left ? i : j) - effects->lo[1];
  bool given[SIDE * SIDE] = {0};
  for (const ek_touch *touch = effects->touches; touch < effects->touches + effects->touch_count; touch++) {
    assert_true(touch->count[0] * touch->count[1] == effects->count);
    mark(given, touch, touch->first + outer * touch->step[0] + inner * touch->step[1], 2);
  }
  for (int slot = 0; slot < SLOTS; slot++)
    if (records[i][j][slot] >= 0 && !given[records[i][j][slot]])
      fail_msg("%s: with n = %d, read %d of item (%ld, %ld) is in no touch", name, n, slot, (long)i, (long)j);

  int count = 0;
  for (int element = 0; is_claimed && element < SIDE * SIDE; element++) {
    const int rows = abs(element / SIDE - HALO - (int)i);
    if (given[element] && s->reach >= 0 && LESSER(rows, abs(n - rows)) > s->reach)
      fail_msg("%s: with n = %d, item (%ld, %ld) is given an element %d rows off", name, n, (long)i, (long)j, rows);
    count += given[element];
  }
  if (s->most >= 0 && count > s->most)
    fail_msg("%s: with n = %d, item (%ld, %ld) is given %d elements", name, n, (long)i, (long)j, count);
}

static void check(const subject *s) {
  ek_test_rng rng = {14};
  for (int round = 0; round < 24; round++) {
    const bool is_claimed = round % 2;
    const int n = (int)ek_test_between(&rng, is_claimed ? 8 : 1, ITEMS + 1), end = is_claimed ? n : ITEMS;
    ek_index lo[2], hi[2];
    for (int d = 0; d < 2; d++) {
      lo[d] = round < 12 ? 0 : ek_test_between(&rng, 0, end);
      hi[d] = round < 12 ? end : ek_test_between(&rng, lo[d], end) + 1;
    }
    for (int k = 0; k < ITEMS * ITEMS; k++) winds[k / ITEMS][k % ITEMS] = (int)ek_test_between(&rng, -2, 3);
    memset(records, 0xFF, sizeof records);
    assert_ok(s->launch(ek_range2(ek_host_exec(), lo[0], hi[0], lo[1], hi[1]), n));
    assert_ok(ek_fence(ek_host_exec()));
    ek_effects *const effects = effects_of(s, lo, hi, n, round / 2 % 2);
    for (ek_index i = lo[0]; i < hi[0]; i++)
      for (ek_index j = lo[1]; j < hi[1]; j++) check_item(s, effects, i, j, n, is_claimed);
    free(effects);
  }
}

static int wrap_views(void **state) {
  (void)state;
  for (int k = 0; k < SIDE * SIDE; k++) numbers[k] = k;
  return ek_wrap(&a, &numbers[0], EK_HOST, EK_RIGHT, SIDE, SIDE) ||
         ek_wrap(&wind, &winds[0][0], EK_HOST, EK_RIGHT, ITEMS, ITEMS) ||
         ek_wrap(&seen, &records[0][0][0], EK_HOST, EK_RIGHT, ITEMS, ITEMS, SLOTS);
}

static void an_items_touches_cover_its_reads_and_stay_near_it(void **state) {
  (void)state;
  static const subject subjects[] = {KERNELS(ROW)};
  for (size_t k = 0; k < sizeof subjects / sizeof *subjects; k++) check(&subjects[k]);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_setup(an_items_touches_cover_its_reads_and_stay_near_it, wrap_views),
};
EK_TEST_MAIN(tests)
