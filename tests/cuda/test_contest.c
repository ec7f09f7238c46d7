/* The tuner's contest and its budget, on made-up times. */
#include "backends/gpu/tuner/budget.h"
#include "backends/gpu/tuner/contest.h"
#include "support.h"

#include <einkorn/exec.h>
#include <math.h>

/* A whole round is started before any of it is reported, as when the host runs ahead. One time in ten is doubled. */
static int winner_of(const double *times, int count, double noise, ek_test_rng *rng, int *runs) {
  ek_contest contest = {.count = count};
  for (*runs = 0; ek_contest_winner(&contest) < 0;) {
    int round[EK_MOST_CANDIDATES], started = 0;
    for (int next; (next = ek_contest_next(&contest)) >= 0;) round[started++] = next;
    assert_true(started > 0);
    *runs += started;
    while (started--) {
      const double disturbed = noise > 0 && ek_test_between(rng, 0, 10) == 0 ? 2 : 1 + noise * ek_test_real(rng);
      ek_contest_report(&contest, round[started], times[round[started]] * disturbed);
    }
  }
  assert_int_equal(ek_contest_next(&contest), -1);
  return ek_contest_winner(&contest);
}

static void with_no_noise_the_quickest_wins_and_the_slow_run_once(void **state) {
  (void)state;
  int runs = 0;
  assert_int_equal(winner_of((double[]){10, 30, 7, INFINITY, 7.1, 20}, 6, 0, &(ek_test_rng){1}, &runs), 2);
  assert_int_equal(runs, 3 * EK_ROUNDS + 3);
  assert_int_equal(winner_of((double[]){10, 30, 14}, 3, 0, &(ek_test_rng){1}, &runs), 0);
  assert_int_equal(runs, 3);
}

static void the_incumbent_keeps_a_tie(void **state) {
  (void)state;
  int runs = 0;
  assert_int_equal(winner_of((double[]){10, 9.95, 10}, 3, 0, &(ek_test_rng){1}, &runs), 0);
}

static void with_noise_the_winner_is_near_the_best_and_no_worse_than_the_incumbent(void **state) {
  (void)state;
  enum { CONTESTS = 2000 };
  ek_test_rng rng = {7};
  double regret = 0;
  int harmful = 0, runs = 0;
  for (int contest = 0; contest < CONTESTS; contest++) {
    double times[EK_MOST_CANDIDATES], best = INFINITY;
    for (int k = 0; k < EK_MOST_CANDIDATES; k++) best = fmin(best, times[k] = 1 + ek_test_real(&rng));
    const int winner = winner_of(times, EK_MOST_CANDIDATES, 0.03, &rng, &runs);
    regret += times[winner] / best - 1;
    harmful += times[winner] > 1.03 * times[0];
  }
  assert_true(regret / (double)CONTESTS < 0.01);
  assert_true(harmful < CONTESTS / 200);
}

static void a_budget_gives_only_what_time_has_earned(void **state) {
  (void)state;
  ek_budget_open();
  assert_false(ek_budget_take(100));
  ek_budget_adjust(-150);
  assert_true(ek_budget_take(100));
  assert_false(ek_budget_take(100));
  assert_true(ek_budget_take(49));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(with_no_noise_the_quickest_wins_and_the_slow_run_once),
    cmocka_unit_test(the_incumbent_keeps_a_tie),
    cmocka_unit_test(with_noise_the_winner_is_near_the_best_and_no_worse_than_the_incumbent),
    cmocka_unit_test(a_budget_gives_only_what_time_has_earned),
};
EK_TEST_MAIN_PLAIN(tests)
