/* Arguments and globals of 28 KiB, the most that a GPU takes, fit every pattern beside its own shared memory.
 * Runs on every back end. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <string.h>

EK_KERNELS_BEGIN

enum { ENTRIES = ((28 << 10) - 128) / sizeof(int) }; /* the rest is for the arguments */
typedef struct table {
  int weight[ENTRIES];
} table;
EK_GLOBAL(table, weights)

/* Of all partials, one of 60 bytes would have the largest tile, and one of 1,024 takes the most besides. */
#define SCAN_OF(words)                                                                                                \
  typedef struct sums##words {                                                                                        \
    int word[words];                                                                                                  \
  } sums##words;                                                                                                      \
  static void clear##words(sums##words *s) { memset(s, 0, sizeof *s); }                                               \
  static void add##words(sums##words *to, const sums##words *from) { to->word[words - 1] += from->word[words - 1]; }  \
  EK_SCAN(scan##words, (i), (ek_custom(sums##words, sum, clear##words, add##words)), final, ek_out(int, 1, before)) { \
    if (final) ek_at(before, i) = sum->word[words - 1];                                                               \
    sum->word[words - 1] += weights.weight[i % ENTRIES];                                                              \
  }
SCAN_OF(1)
SCAN_OF(2)
SCAN_OF(15)
SCAN_OF(256)

EK_TEAM_REDUCE(total_by_teams, team, (ek_sum(int, total)), ek_scratch(int, 1, copy)) {
  int sum;
  EK_THREAD_FOR(team, k, 0, ENTRIES) {
    ek_at(copy, k) = weights.weight[k];
  }
  ek_barrier(team);
  EK_THREAD_REDUCE(team, k, 0, ENTRIES, sum, sum) {
    sum += ek_at(copy, ENTRIES - 1 - k);
  }
  EK_SINGLE(team) {
    *total += sum;
  }
}

EK_KERNELS_END

enum { N = 20000 };

static void check_prefixes(ek_view(int, 1) before) {
  ek_view(int, 1) host;
  assert_ok(ek_mirror_copy(&host, before));
  for (int i = 0, sum = 0; i < N; sum += weights.weight[i++ % ENTRIES]) assert_int_equal(host.data[i], sum);
  assert_ok(ek_release(host));
  assert_ok(ek_fill(before, -1));
}

static void every_pattern_has_room(void **state) {
  (void)state;
  if (ek_test_backend_is("opencl")) skip(); /* whose kernels take fewer bytes */
  ek_test_rng rng = {28};
  int total = 0, want = 0;
  for (int k = 0; k < ENTRIES; k++) want += weights.weight[k] = (int)ek_test_between(&rng, 0, 1000);

  const ek_policy1 range = ek_range(ek_default_exec(), 0, N);
  ek_view(int, 1) before;
  assert_ok(ek_alloc(&before, "before", range.exec, N));
  assert_ok(scan1(range, NULL, before)), check_prefixes(before);
  assert_ok(scan2(range, NULL, before)), check_prefixes(before);
  assert_ok(scan15(range, NULL, before)), check_prefixes(before);
  assert_ok(scan256(range, NULL, before)), check_prefixes(before);
  assert_ok(ek_release(before));

  assert_ok(total_by_teams(ek_teams(range.exec, 3, EK_AUTO, 1), &total, ek_shape(ENTRIES)));
  assert_int_equal(total, 3 * want);
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(every_pattern_has_room)};
EK_TEST_MAIN(tests)
