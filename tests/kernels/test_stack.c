/* Recursion and variable-length arrays work, and on a GPU an overflow is named. Runs on every back end. */
#include "support.h"

#include <einkorn/einkorn.h>

#pragma GCC diagnostic ignored "-Wvla"

EK_KERNELS_BEGIN

/* NOLINTNEXTLINE(misc-no-recursion) */
static void quicksort(int *a, int first, int last) {
  if (first >= last) return;
  int split = first;
  for (int k = first; k <= last; k++) {
    const int value = a[k];
    if (value <= a[last]) a[k] = a[split], a[split++] = value;
  }
  quicksort(a, first, split - 2);
  quicksort(a, split, last);
}

/* Each level's array must survive the calls below it. NOLINTNEXTLINE(misc-no-recursion) */
static long nested(int depth, int length, long seed) {
  if (length < 1) return 0;
  long own[length];
  for (int k = 0; k < length; k++) own[k] = (seed + k) * (k + depth) % 1009;
  long sum = depth ? nested(depth - 1, length, own[seed % length]) : 0;
  for (int k = 0; k < length; k++) sum += own[(k + sum) % length];
  return sum;
}

/* Recursion alone, in a form that no compiler turns into a loop. NOLINTNEXTLINE(misc-no-recursion) */
static long descend(int depth, long seed) { return depth ? descend(depth - 1, seed * 3 % 1009) * 7 % 1013 + seed : 1; }

/* The array is freed on each pass. */
static long repeated(int length, long seed) {
  for (int pass = 0; pass < 50; pass++) {
    long own[length];
    for (int k = 0; k < length; k++) own[k] = (seed + k) * k % 1009;
    seed += own[seed % length];
  }
  return seed;
}

EK_REDUCE(sorts, (i), (ek_sum(long, misplaced))) {
  int a[64];
  for (int k = 0; k < 64; k++) a[k] = k ^ (int)(i % 64); /* in order for item 0, which recurses deepest */
  quicksort(a, 0, 63);
  for (int k = 0; k < 64; k++) *misplaced += a[k] != k;
}

EK_REDUCE(nests, (i), (ek_sum(long, sum)), ek_value(int, depth)) { *sum += nested(depth, 1 + (int)(i % 13), i); }
EK_REDUCE(descends, (i), (ek_sum(long, sum)), ek_value(int, depth)) { *sum += descend(depth, i); }
EK_REDUCE(repeats, (i), (ek_sum(long, sum)), ek_value(int, length)) { *sum += repeated(length + (int)(i % 7), i); }

EK_KERNELS_END

enum { ITEMS = 1000 };

static void modest_recursion_works(void **state) {
  (void)state;
  if (ek_test_on_spirv()) skip();
  long misplaced = -1;
  assert_ok(sorts(ek_range(ek_default_exec(), 0, ITEMS), &misplaced));
  assert_int_equal(misplaced, 0);
}

static void arrays_keep_their_values(void **state) {
  (void)state;
  if (ek_test_on_spirv()) skip();
  long got_nested = 0, got_repeated = 0, want_nested = 0, want_repeated = 0;
  for (int i = 0; i < ITEMS; i++) want_nested += nested(20, 1 + i % 13, i), want_repeated += repeated(500 + i % 7, i);
  assert_ok(nests(ek_range(ek_default_exec(), 0, ITEMS), &got_nested, 20));
  assert_ok(repeats(ek_range(ek_default_exec(), 0, ITEMS), &got_repeated, 500));
  assert_int_equal(got_nested, want_nested);
  assert_int_equal(got_repeated, want_repeated);
}

EK_TEST_CHILD(recurses_deeply) {
  long sum = 0;
  ek_init(NULL, NULL);
  descends(ek_range(ek_default_exec(), 5, 6), &sum, 1200);
  return ek_finalize() || sum != descend(1200, 5);
}

EK_TEST_CHILD(makes_a_long_array) {
  long sum = 0;
  ek_init(NULL, NULL);
  repeats(ek_range(ek_default_exec(), 7, 8), &sum, 4000);
  return ek_finalize() || sum != repeated(4000, 7);
}

static void assert_needs_more(const char *child, const char *words) {
  if (!ek_test_backend_is("cuda") && !ek_test_backend_is("hip")) skip();
  const ek_test_outcome outcome = ek_test_run_child(child, "EINKORN_STACK_SIZE", NULL);
  assert_contains(outcome.err, words);
  assert_contains(outcome.err, "Raise EINKORN_STACK_SIZE");
  assert_int_equal(ek_test_run_child(child, "EINKORN_STACK_SIZE=64K", NULL).status, 0);
}

static void deep_recursion_is_named(void **state) {
  (void)state;
  if (ek_test_on_spirv()) skip();
  if (ek_test_backend_is("hip")) /* where no setting gives recursion more */
    assert_contains(ek_test_run_child("recurses_deeply", NULL).err, "where a kernel that recurses has 5120 bytes");
  else
    assert_needs_more("recurses_deeply", "kernel 'descends' overflowed its stack");
}

static void a_long_array_is_named(void **state) {
  (void)state;
  assert_needs_more("makes_a_long_array", "kernel 'repeats' overflowed its stack");
  assert_contains(ek_test_run_child("makes_a_long_array", "EINKORN_STACK_SIZE=1G", NULL).err,
                  "Lower EINKORN_STACK_SIZE");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(modest_recursion_works),
    cmocka_unit_test(arrays_keep_their_values),
    cmocka_unit_test(deep_recursion_is_named),
    cmocka_unit_test(a_long_array_is_named),
};
EK_TEST_MAIN(tests)
