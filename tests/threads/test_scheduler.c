/* The scheduler: every chunk is claimed once, however the workers interleave, and each schedule keeps its promise. */
#include "backends/host/scheduler.h"
#include "support.h"

#include <string.h>

enum { MOST_WORKERS = 40, MOST_CHUNKS = 3000, LONG_RUN = 1000000000 /* ticks */ };

static ek_chunk_range ranges[MOST_WORKERS];
static int claimed_by[MOST_CHUNKS];

static ek_scheduler schedule_chunks(ek_schedule schedule, ek_index first, ek_index end, int workers, float ticks) {
  ek_scheduler scheduler = {.ranges = ranges};
  ek_scheduler_init(&scheduler, schedule, first, end, workers, ticks);
  memset(claimed_by, -1, sizeof claimed_by);
  return scheduler;
}

static bool take(const ek_scheduler *scheduler, ek_claim *claim) {
  if (!ek_scheduler_claim(scheduler, claim)) return false;
  assert_true(0 <= claim->first && claim->first < claim->end && claim->end <= MOST_CHUNKS);
  for (ek_index chunk = claim->first; chunk < claim->end; chunk++) {
    assert_int_equal(claimed_by[chunk], -1);
    claimed_by[chunk] = claim->worker;
  }
  return true;
}

static void each_chunk_is_claimed_once(void **state) {
  (void)state;
  static const float ticks[] = {0, 1000, 900000, LONG_RUN};
  ek_test_rng rng = {11};
  for (int round = 0; round < 600; round++) {
    const int workers = (int)ek_test_between(&rng, 1, MOST_WORKERS + 1);
    const ek_index first = ek_test_between(&rng, 0, 100);
    const ek_index end = first + workers + ek_test_between(&rng, 0, round % 5 ? 2000 : 3);
    const ek_scheduler scheduler = schedule_chunks((ek_schedule)(round % 3), first, end, workers, ticks[round % 4]);

    ek_claim claims[MOST_WORKERS];
    for (int worker = 0; worker < workers; worker++) claims[worker] = (ek_claim){.worker = worker};
    for (int active = workers; active > 0;) {
      ek_claim *const claim = &claims[ek_test_between(&rng, 0, active)];
      if (!take(&scheduler, claim)) *claim = claims[--active];
    }
    for (ek_index chunk = 0; chunk < MOST_CHUNKS; chunk++)
      assert_int_equal(claimed_by[chunk] >= 0, first <= chunk && chunk < end);
  }
}

/* Worker 1 of 4 runs while the others are held up. Returns how many of 400 chunks it took. */
static int taken_alone(ek_schedule schedule, float ticks) {
  const ek_scheduler scheduler = schedule_chunks(schedule, 0, 400, 4, ticks);
  ek_claim claim = {.worker = 1};
  assert_true(take(&scheduler, &claim));
  assert_int_equal(claim.first, schedule == EK_DYNAMIC ? 0 : 100);
  while (take(&scheduler, &claim)) {
  }
  int count = 0;
  for (int chunk = 0; chunk < 400; chunk++) count += claimed_by[chunk] == 1;
  return count;
}

static void only_a_long_balanced_or_a_dynamic_launch_helps_others(void **state) {
  (void)state;
  assert_int_equal(taken_alone(EK_BALANCED, LONG_RUN), 400);
  assert_int_equal(taken_alone(EK_BALANCED, 1000), 100);
  assert_int_equal(taken_alone(EK_STATIC, LONG_RUN), 100);
  assert_int_equal(taken_alone(EK_DYNAMIC, 1000), 400);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(each_chunk_is_claimed_once),
    cmocka_unit_test(only_a_long_balanced_or_a_dynamic_launch_helps_others),
};
EK_TEST_MAIN_PLAIN(tests)
