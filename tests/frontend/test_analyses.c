/* What the front end says of a kernel. Its footprint is held against the elements that a launch on the host touches. */
#include "runtime/plan.h"
#include "sample.h"
#include "support.h"

#include <einkorn/einkorn.h>
#include <math.h>
#include <stdlib.h>

#define N 20
EK_IMPORT(N)

// clang-format off
EK_KERNELS_BEGIN

#define GRID ek_in(double, 2, a), ek_out(double, 2, b), ek_value(int, r)
#define A(di, dj) ek_at(a, i + (di), j + (dj))
EK_STRUCT(mesh, ek_value(int, r), ek_in(double, 2, a), ek_out(double, 2, b))

static inline ek_index before(ek_index i, int by) { return i - by; }
static inline double across(ek_const_view(double, 2) v, ek_index i, ek_index j) { return ek_at(v, i, j - 2) + ek_at(v, i, j + 1); }
static inline void put(double *to, double value) { *to = value; }
static inline void relax(mesh m, ek_index i, ek_index j) { ek_at(m.b, i, j + 1) = ek_at(m.a, i - m.r, j) + ek_at(m.a, i, j); }
static inline void step(ek_index *i) { ++*i; }
static double chain(ek_const_view(double, 2) v, ek_index i, int n) { return ek_at(v, i, n) + (n ? chain(v, i + 1, n - 1) : 0); }

/* A footprint is exact for these. */
EK_FOR(macros, (i, j), GRID) { ek_at(b, i, j) = A(-1, 0) + A(2, 0) + A(0, -3) + A(0, r); }
EK_FOR(locals, (i, j), GRID) { const ek_index up = i + r; int left = (int)j - 1; ek_at(b, up, j) = ek_at(a, up + 1, left); }
EK_FOR(helpers, (i, j), GRID) { put(&ek_at(b, before(i, 1), j), across(a, before(i, r), j) + across(a, i + 1, j + 1)); }
EK_FOR(bundled, (i, j), ek_struct(mesh, m)) { relax(m, i, j); }
EK_FOR(counted, (i, j), GRID) {
  double sum = 0;
  for (int di = -r; di <= r; di++)
    for (int dj = 2; dj > di; --dj) sum += A(di, 0) + A(0, 1);
  for (int di = -r; di <= r; di++) sum += A(di, -1);
  ek_at(b, i, j) = sum + A(0, 1);
}
EK_FOR(strided, (int i, int j), GRID) { ek_at(b, j, i) = ek_at(a, 2 * i - 5, (int)a.extent[1] - 1 - j); }
EK_FOR(atomic, (i, j), GRID) { ek_atomic_add(&ek_at(b, i + 1, j - r), A(0, 0)); }
EK_FOR(clamped, (i, j), GRID) { ek_index up = i + r; if (up > 9) up = 9; ek_at(b, i, j) = ek_at(a, up, j < 7 ? 7 : j - 1); }

/* It may cover more, or be unknown, but it never covers less. */
EK_FOR(guarded, (i, j), GRID) { ek_at(b, i, j) = i > 7 ? A(-3, 0) : A(0, r); }
EK_FOR(changed, (i, j), GRID) { ek_index k = i; if (j % 2) k += 3; r++; ek_at(b, k, j) = ek_at(a, k, j + r); }
EK_FOR(changed_through, (i, j), GRID) { ek_index k = i; step(&k); ek_at(b, k, j) = ek_at(a, k + 1, j); }
EK_FOR(changed_index, (i, j), GRID) { i += 2; ek_at(b, i, j) = A(1, 0); }
EK_FOR(skipping, (i, j), GRID) { for (int k = 0; k < 2; k++) { k += 2; ek_at(b, i + k, j) = A(0, k); } }
EK_FOR(afterwards, (i, j), GRID) { int k = 0; for (; k < 3; k++) {} ek_at(b, i + k, j) = A(0, k); }
EK_FOR(nested_twice, (i, j), GRID) { double s = 0; int k = 0; for (int t = 0; t < 2; t++) for (; k < 2 + t; k++) s += A(k, t); ek_at(b, i, j) = s; }
EK_FOR(jumping, (i, j), GRID) { int k = 0; double s = 0; again: s += A(k, 0); if (++k < 4) goto again; ek_at(b, i, j) = s; }
EK_FOR(wrapping, (i, j), GRID) { ek_at(b, (unsigned char)(i + 258), j) = ek_at(a, (i + 12) % N, (unsigned)j - 4294967295U); }
EK_FOR(swapped, (i, j), GRID) { ek_const_view(double, 2) v = a; v.data += 2; ek_at(b, i, j) = ek_at(v, i, j); }
EK_FOR(neighbour, (i, j), GRID) { double *p = &ek_at(b, i, j); p[1] = (&A(0, 0))[-2]; }
EK_FOR(copied, (i, j), GRID) { memcpy(&ek_at(b, i, j), &A(0, 0), 2 * sizeof(double)); }
EK_FOR(sliced, (i, j), GRID) { ek_const_view(double, 1) row; ek_slice(&row, a, EK_INDEX(i + 2), EK_ALL); ek_at(b, i, j) = ek_at(row, j + 1); }
EK_FOR(recursive, (i, j), GRID) { ek_at(b, i, j) = chain(a, i, r); }

/* It is unknown for `a`. */
EK_FOR(indirect, (i, j), GRID) { ek_at(b, i, j) = ek_at(a, (int)ek_at(a, i, j), j); }
EK_FOR(escaping, (i, j), GRID) { const double *p = &A(0, 0); for (int k = 0; k < r; k++) p++; ek_at(b, i, j) = *p; }
EK_FOR(raw, (i, j), GRID, ek_pointer(double, p)) { p[i] = A(0, 0); }

EK_FOR(steered, (i), ek_out(double, 1, v), ek_value(int, bound), ek_value(long, divisor), ek_value(int, place), ek_value(int, shift)) {
  double local[4] = {1, 2, 3, 4};
  const int twice = 2 * bound;
  for (int k = 0; k < twice; k++) ek_at(v, i / divisor + shift) += local[place] * shift;
}
EK_REDUCE(reducing, (i, j), (ek_sum(double, sum), ek_max(double, most)), GRID) { *sum += A(-1, r); *most = fmax(*most, A(1, 0)); }
EK_FOR(once, (i), ek_out(double, 1, v)) { do { ek_at(v, i) = 1; } while (0); for (int k = 0; k < 1; k++) ek_at(v, i)++; }
static double wide(ek_index i) { double t[100] = {1}; return t[i]; }
EK_FOR(stacked, (i), ek_out(double, 1, v)) { double t[50] = {wide(i)}; ek_at(v, i) = t[i] + wide(i + 1); printf("."); }

EK_KERNELS_END
// clang-format on

static double input[N][N], output[N][N];
static ek_view(double, 2) a, b;

typedef struct stencil {
  ek_listing_ *listing;
  ek_status (*launch)(ek_policy2 range, int r);
} stencil;

#define EXACT(X) X(macros) X(locals) X(helpers) X(counted) X(strided) X(atomic) X(clamped)
// clang-format off
#define COVERING(X)                                                                                              \
  X(changed) X(changed_through) X(changed_index) X(skipping) X(afterwards) X(nested_twice) X(jumping)            \
  X(wrapping) X(swapped) X(neighbour) X(copied) X(sliced) X(recursive)
// clang-format on
#define LAUNCHER(name) \
  static ek_status launch_##name(ek_policy2 range, int r) { return name(range, a, b, r); }
#define ROW(name) {&name##_ek_listing, launch_##name},
EXACT(LAUNCHER)
COVERING(LAUNCHER)

static ek_status launch_bundled(ek_policy2 range, int r) {
  mesh m = {.r = r, .b = b};
  memcpy(&m.a, &a, sizeof a);
  return bundled(range, m);
}

static const ek_plan *plan_of(ek_listing_ *listing) {
  ek_plan *plan;
  assert_ok(ek_plan_for(&plan, &listing->kernel));
  return plan;
}

static const ek_facts *facts_of(ek_listing_ *listing) {
  const ek_translation *const translation = translation_of(&plan_of(listing)->site);
  if (translation->status) fail_msg("%s", translation->refusals);
  return &translation->facts;
}

/* By the last part of its path. */
static const ek_field *field_of(const ek_plan *plan, const char *name) {
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
    if (strcmp(strchr(field->name, '.') ? strchr(field->name, '.') + 1 : field->name, name) == 0) return field;
  abort();
}

static bool predict(ek_subscript_box *box, ek_listing_ *listing, const char *view, int access, const ek_index *lo,
                    const ek_index *hi, int r) {
  const ek_plan *const plan = plan_of(listing);
  char args[512] = {0};
  memcpy(args + field_of(plan, "a")->offset, &a, sizeof a);
  memcpy(args + field_of(plan, "b")->offset, &b, sizeof b);
  memcpy(args + field_of(plan, "r")->offset, &r, sizeof r);
  return ek_footprint_bounds(box, &facts_of(listing)->footprint, (int)(field_of(plan, view) - plan->fields), 2, access,
                             args, lo, hi);
}

static void extend(ek_subscript_box *box, int element) {
  const ek_index subscripts[] = {element / N, element % N};
  for (int d = 0; d < 2; d++) {
    if (box->empty || subscripts[d] < box->first[d]) box->first[d] = subscripts[d];
    if (box->empty || subscripts[d] > box->last[d]) box->last[d] = subscripts[d];
  }
  box->empty = false;
}

/* An element was read if a 1 there, among zeros, reaches the output. Some items write the same element, so one thread
 * runs them all. */
static void observe(ek_subscript_box *read, ek_subscript_box *written, const stencil *s, ek_policy2 range, int r) {
  *read = *written = (ek_subscript_box){.empty = true};
  for (int source = 0; source < N * N; source++) {
    memset(output, 0, sizeof output);
    input[source / N][source % N] = 1;
    assert_ok(s->launch(ek_with(range, .chunk = N * N), r));
    assert_ok(ek_fence(ek_host_exec()));
    input[source / N][source % N] = 0;
    for (int target = 0; target < N * N; target++)
      if (output[target / N][target % N] > 0) extend(read, source), extend(written, target);
  }
  assert_false(read->empty);
}

static void check(const stencil *s, bool exact) {
  ek_test_rng rng = {12};
  for (int round = 0; round < 4; round++) {
    const int r = round % 3;
    const ek_index lo[] = {ek_test_between(&rng, 5, 9), ek_test_between(&rng, 5, 9)};
    const ek_index hi[] = {ek_test_between(&rng, 9, 12), ek_test_between(&rng, 9, 12)};
    ek_subscript_box seen[2], box;
    observe(&seen[0], &seen[1], s, ek_range2(ek_host_exec(), lo[0], hi[0], lo[1], hi[1]), r);
    for (int k = 0; k < 2; k++) {
      const bool known = predict(&box, s->listing, k ? "b" : "a", k ? EK_WRITE : EK_READ, lo, hi, r);
      if (!known && exact) fail_msg("%s: view %d is unknown", s->listing->kernel.name, k);
      for (int d = 0; known && d < 2; d++) {
        const ek_index below = seen[k].first[d] - box.first[d], above = box.last[d] - seen[k].last[d];
        if (box.empty || below < 0 || above < 0 || (exact && below + above))
          fail_msg("%s: view %d, dimension %d has margins %ld and %ld", s->listing->kernel.name, k, d, (long)below,
                   (long)above);
      }
    }
    if (exact) assert_true(predict(&box, s->listing, "a", EK_WRITE, lo, hi, r) && box.empty);
  }
}

static int wrap_views(void **state) {
  (void)state;
  return ek_wrap(&a, &input[0][0], EK_HOST, EK_RIGHT, N, N) || ek_wrap(&b, &output[0][0], EK_HOST, EK_RIGHT, N, N);
}

static void a_stencils_footprint_is_what_it_touches(void **state) {
  (void)state;
  static const stencil stencils[] = {EXACT(ROW) ROW(bundled)};
  for (size_t i = 0; i < sizeof stencils / sizeof *stencils; i++) check(&stencils[i], true);
}

static void a_footprint_never_covers_less(void **state) {
  (void)state;
  static const stencil stencils[] = {COVERING(ROW)};
  for (size_t i = 0; i < sizeof stencils / sizeof *stencils; i++) check(&stencils[i], false);
}

static void what_cannot_be_followed_is_unknown(void **state) {
  (void)state;
  const ek_index lo[] = {5, 5}, hi[] = {9, 9};
  ek_subscript_box box;
  assert_false(predict(&box, &indirect_ek_listing, "a", EK_READ, lo, hi, 1));
  assert_true(predict(&box, &indirect_ek_listing, "b", EK_WRITE, lo, hi, 1));
  assert_false(predict(&box, &escaping_ek_listing, "a", EK_READ, lo, hi, 1));
  assert_true(predict(&box, &escaping_ek_listing, "b", EK_WRITE, lo, hi, 1));
  assert_false(predict(&box, &raw_ek_listing, "b", EK_WRITE, lo, hi, 1));
  assert_false(predict(&box, &macros_ek_listing, "a", EK_READ, lo, (ek_index[]){INT64_MAX, 9}, 1));
}

static void reducers_leave_a_footprint_known(void **state) {
  (void)state;
  ek_subscript_box box;
  assert_true(predict(&box, &reducing_ek_listing, "a", EK_READ, (ek_index[]){5, 6}, (ek_index[]){9, 8}, 2));
  assert_true(box.first[0] == 4 && box.last[0] == 9 && box.first[1] == 6 && box.last[1] == 9);
}

static bool steers(const char *name) {
  const size_t offset = field_of(plan_of(&steered_ek_listing), name)->offset;
  for (const ek_factor *factor = facts_of(&steered_ek_listing)->footprint.arguments; factor; factor = factor->next)
    if (factor->offset == offset && factor->steers) return true;
  return false;
}

static void an_integer_steers_if_it_bounds_divides_or_indexes_a_local(void **state) {
  (void)state;
  assert_true(steers("bound"));
  assert_true(steers("divisor"));
  assert_true(steers("place"));
  assert_false(steers("shift"));
}

static void loops_recursion_and_the_stack_are_found(void **state) {
  (void)state;
  assert_true(facts_of(&counted_ek_listing)->user_loops);
  assert_true(facts_of(&recursive_ek_listing)->user_loops);
  assert_true(facts_of(&jumping_ek_listing)->user_loops);
  assert_false(facts_of(&once_ek_listing)->user_loops);
  assert_false(facts_of(&helpers_ek_listing)->user_loops || facts_of(&helpers_ek_listing)->library_loops);
  assert_true(facts_of(&recursive_ek_listing)->deep_stack);
  const ek_facts *const facts = facts_of(&stacked_ek_listing);
  assert_false(facts->deep_stack);
  assert_in_range(facts->stack_bytes, 150 * sizeof(double), 200 * sizeof(double));
  assert_true(facts->prints && !facts_of(&once_ek_listing)->prints);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_setup(a_stencils_footprint_is_what_it_touches, wrap_views),
    cmocka_unit_test_setup(a_footprint_never_covers_less, wrap_views),
    cmocka_unit_test_setup(what_cannot_be_followed_is_unknown, wrap_views),
    cmocka_unit_test_setup(reducers_leave_a_footprint_known, wrap_views),
    cmocka_unit_test(an_integer_steers_if_it_bounds_divides_or_indexes_a_local),
    cmocka_unit_test(loops_recursion_and_the_stack_are_found),
};
EK_TEST_MAIN(tests)
