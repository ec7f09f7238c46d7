/* Fusing never changes a bit: random chains of launches give the same results fused, and as graphs, as they do one by
 * one. Runs on every back end.
 *
 * EK_TEST_SEEDS=n runs that many small chains, and larger ones in proportion. EK_TEST_SEED=s runs only that seed, at
 * each size. A chain that fails is cut down to the operations that it needs to fail, and printed. */
#include "test_chains/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const manners[] = {"Unfused", "Fused", "As graphs", "As graphs while fusing"};

/* Its length is 0 between chains. */
static chain running;

static uint64_t from_environment(const char *name, uint64_t otherwise) {
  const char *const text = getenv(name);
  return text ? strtoull(text, NULL, 10) : otherwise;
}

/* Where a GPU's compiler runs, each variant of a kernel and each merged group takes a tenth of a second. */
static uint64_t small_chains(void) {
  if (ek_test_on_gpu()) return from_environment("EK_TEST_SEEDS", 30);
  if (getenv("EINKORN_VERIFY")) return from_environment("EK_TEST_SEEDS", 8);
  return from_environment("EK_TEST_SEEDS", ek_test_backend_is("sim") || ek_test_is_sanitized() ? 200 : 800);
}

/* Says in `where` how the two first differ, if they do. */
static bool differ(const chain *c, const outcome *got, const outcome *want, char *where, size_t size) {
  for (ek_index k = 0; k < ARRAYS * c->cells; k++)
    if (ek_double_to_bits(got->arrays[k]) != ek_double_to_bits(want->arrays[k]))
      return snprintf(where, size, "element %" PRId64 " of %c, counted in C's order, is %a and not %a", k % c->cells,
                      (char)('A' + k / c->cells), got->arrays[k], want->arrays[k]);
  for (int k = 0; k < SCALARS; k++)
    if (ek_double_to_bits(got->scalars[k]) != ek_double_to_bits(want->scalars[k]))
      return snprintf(where, size, "scalar %d is %a and not %a", k, got->scalars[k], want->scalars[k]);
  if (memcmp(got->counts, want->counts, sizeof got->counts) != 0) return snprintf(where, size, "the counts differ");
  return got->seen != want->seen && snprintf(where, size, "the host read other values on the way");
}

/* The first manner in which the chain gives other results than unfused, or else UNFUSED. */
static manner first_failure(const chain *c, char *where, size_t size) {
  const manner tried[] = {FUSED, c->seed / 2 % 2 ? AS_GRAPHS : AS_GRAPHS_WHILE_FUSING};
  const outcome want = run_chain(c, UNFUSED);
  manner failed = UNFUSED;
  for (int k = 0; k < 2 && failed == UNFUSED; k++) {
    const outcome got = run_chain(c, tried[k]);
    if (differ(c, &got, &want, where, size)) failed = tried[k];
    free(got.arrays);
  }
  free(want.arrays);
  return failed;
}

/* Leaves out each repeat and each operation that the failure does not need. */
static void shrink(manner *failed, char *where, size_t size) {
  for (int k = running.length + running.repeats - 2; k >= 0; k--) {
    chain shorter = running;
    if (k >= running.length)
      shorter.repeats--;
    else
      memmove(&shorter.operations[k], &shorter.operations[k + 1], (size_t)(--shorter.length - k) * sizeof(operation));
    const manner still = shorter.length ? first_failure(&shorter, where, size) : UNFUSED;
    if (still != UNFUSED) running = shorter, *failed = still;
  }
}

/* Each size has seeds of its own, from `cells` on. */
static void check_chains(ek_index cells, uint64_t count) {
  const bool only_one = getenv("EK_TEST_SEED");
  if (!only_one && count == 0) skip();
  for (uint64_t k = 0; k < (only_one ? 1 : count); k++) {
    char where[200];
    running = make_chain(from_environment("EK_TEST_SEED", (uint64_t)cells + k), cells);
    manner failed = first_failure(&running, where, sizeof where);
    if (failed == UNFUSED) continue;
    shrink(&failed, where, sizeof where);
    fail_msg("%s, %s", manners[failed], where);
  }
  running.length = 0;
}

/* This runs after a failed assertion or a crash too. */
static int print_any_failure(void **state) {
  (void)state;
  if (running.length) print_chain(&running);
  return 0;
}

static void small_arrays(void **state) {
  (void)state;
  check_chains(40, small_chains());
}

static void arrays_for_several_threads(void **state) {
  (void)state;
  check_chains(30000, small_chains() / 8);
}

static void arrays_of_several_tiles(void **state) {
  (void)state;
  check_chains(400000, small_chains() / (ek_test_on_gpu() ? 10 : 80));
}

/* Otherwise a change to the generator could leave a kind out unnoticed. */
static void the_seeds_reach_every_kind(void **state) {
  (void)state;
  int chosen[KIND_COUNT] = {0};
  for (uint64_t seed = 40; seed < 240; seed++) {
    const chain c = make_chain(seed, 40);
    for (int k = 0; k < c.length; k++) chosen[c.operations[k].kind]++;
  }
  for (int k = 0; k < KIND_COUNT; k++)
    if (!chosen[k]) fail_msg("no chain has a '%s'", facts[k].name);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(the_seeds_reach_every_kind),
    cmocka_unit_test_teardown(small_arrays, print_any_failure),
    cmocka_unit_test_teardown(arrays_for_several_threads, print_any_failure),
    cmocka_unit_test_teardown(arrays_of_several_tiles, print_any_failure),
};
EK_TEST_MAIN(tests)
