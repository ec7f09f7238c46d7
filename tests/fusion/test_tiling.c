/* Fusion on the host: the planner's schedules against a brute-force check, the steps that must tile, and what a program
 * sees of a group. */
#include "test_tiling/model.h"

#include <einkorn/einkorn.h>
#include <stdlib.h>

EK_KERNELS_BEGIN

EK_GLOBAL(double, gain)

EK_FOR(amplify, (i), ek_inout(double, 1, x)) { ek_at(x, i) = gain * ek_at(x, i) + (double)i; }

EK_FOR(blur, (i), ek_out(double, 1, y), ek_in(double, 1, x)) { ek_at(y, i) = ek_at(x, i - 1) + ek_at(x, i + 1); }

EK_FOR(mirror, (i), ek_out(double, 1, y), ek_in(double, 1, x)) { ek_at(y, i) = ek_at(x, x.extent[0] - 1 - i); }

EK_FOR(object, (i), ek_inout(double, 1, x), ek_value(ek_index, at)) {
  ek_at(x, i) += 1;
  if (i == at) ek_report_error("item %d objects", (int)i);
}

EK_REDUCE(add_up, (i), (ek_sum(double, sum)), ek_in(double, 1, x)) { *sum += ek_at(x, i); }

EK_KERNELS_END

enum { N = 5000 };

static int count_groups(const ek_host_schedule *schedule) {
  return schedule->forks[schedule->fork_count - 1].groups.end;
}

static void random_schedules_keep_every_dependence(void **state) {
  (void)state;
  const char *const wanted = getenv("EK_TEST_SEEDS");
  const uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : 400;
  int seams = 0, rims = 0, strips = 0, splits = 0;
  for (uint64_t seed = 0; seed < seeds; seed++) {
    const model m = random_model(seed);
    const ek_host_schedule *const schedule = plan_model(&m, seed % 4);
    check_order(&m, (int)(seed % EK_HOST_TILINGS), seed);
    const ek_host_group *const first = schedule->groups;
    seams += first->seams, rims += first->rim, strips += first->tilings[0].strips > 1;
    splits += count_groups(schedule) > 1;
  }
  plan_model(NULL, false);
  assert_true(seams > 20 && rims > 20 && strips > 20 && splits > 20);
}

/* Sweeps between two arrays, each followed by a launch for every face. */
static model jacobi(int rank, ek_index size, int sweeps, bool periodic) {
  model m = {.rank = rank, .threads = 16, .extent = {size, size, size}};
  for (int sweep = 0; sweep < sweeps; sweep++) {
    add_stencil(&m, sweep % 2, 1 - sweep % 2, 1);
    for (int d = 0; d < rank; d++) {
      add_face(&m, sweep % 2, d, -1, periodic ? size - 1 : 0);
      add_face(&m, sweep % 2, d, size, periodic ? 0 : size - 1);
    }
  }
  return m;
}

static void time_steps_with_boundaries_are_one_sweep(void **state) {
  (void)state;
  for (int periodic = 0; periodic < 2; periodic++) {
    const model m = jacobi(2, 6000, 8, periodic);
    const ek_host_schedule *const schedule = plan_model(&m, false);
    assert_int_equal(count_groups(schedule), 1);
    assert_int_equal(schedule->groups->rim, periodic);
    assert_true(schedule->groups->tilings[0].steps > 1000);
    assert_true(schedule->groups->bands > m.threads); /* some to steal */
  }
  plan_model(NULL, false);
}

static void large_planes_are_swept_in_strips(void **state) {
  (void)state;
  const model m = jacobi(3, 512, 4, false);
  const ek_host_schedule *const schedule = plan_model(&m, false);
  assert_int_equal(count_groups(schedule), 1);
  assert_true(schedule->groups->tilings[0].strips >= 8);
  assert_int_equal(schedule->groups->bands, m.threads);
  /* The last sweep can start on a strip as soon as the one before it is a row ahead. */
  const ek_host_member *const last = &schedule->members[21];
  assert_true(last->strip_overlaps.end > last->strip_overlaps.first);
  for (int k = last->strip_overlaps.first; k < last->strip_overlaps.end; k++)
    assert_true(ek_overlap_first_from(&schedule->overlaps[k], 100) >= 99);
  plan_model(NULL, false);
}

static void narrow_bands_end_a_group_but_not_its_fork(void **state) {
  (void)state;
  const model m = jacobi(2, 96, 8, false);
  const ek_host_schedule *const schedule = plan_model(&m, false);
  assert_in_range(count_groups(schedule), 2, 4);
  assert_int_equal(schedule->fork_count, 1);
  check_order(&m, 0, 0);
  plan_model(NULL, false);
}

/* Its chunks of 32 rows do not divide as 1,000 rows do. */
static void a_closing_reduction_needs_no_seams(void **state) {
  (void)state;
  model m = {.rank = 2, .threads = 16, .extent = {1000, 4}};
  add_stencil(&m, 1, 0, 0);
  add_stencil(&m, 2, 1, 0)->reduces = true;
  const ek_host_schedule *const schedule = plan_model(&m, false);
  assert_int_equal(schedule->members[1].slabs.count, 32);
  assert_true(count_groups(schedule) == 1 && !schedule->groups->seams);
  check_order(&m, 0, 0);
  plan_model(NULL, false);
}

/* The two sums do not conflict, and the search for the second's dependences still ends at the first. */
static void a_repeated_reader_waits_for_the_writer(void **state) {
  (void)state;
  model m = {.rank = 2, .threads = 3, .extent = {200, 8}};
  add_stencil(&m, 1, 0, 0);
  for (int k = 0; k < 2; k++) {
    launch *const sum = add_stencil(&m, 1, 1, 1);
    sum->reduces = true, sum->accesses[0].writes = false;
  }
  assert_int_equal(count_groups(plan_model(&m, true)), 1);
  check_order(&m, 0, 0);
  plan_model(NULL, false);
}

/* Whichever way is quickest wins, and the others then take less than a hundredth of the time. */
static void trials_follow_the_quickest_choice(void **state) {
  (void)state;
  ek_host_trial trial = {.choices = 0xB};
  static const float ticks[2][EK_TRIAL_CHOICES] = {{200, 100, 1, 300}, {200, 300, 1, 100}};
  for (int phase = 0; phase < 2; phase++) {
    double total = 0;
    for (int flush = -10000; flush < 100000; flush++) {
      const bool timed = ek_host_trial_begin(&trial);
      if (flush >= 0) total += (double)ticks[phase][trial.current];
      if (timed) ek_host_trial_end(&trial, ticks[phase][trial.current]);
    }
    assert_int_equal(trial.winner, phase ? 3 : 1);
    assert_true(total >= 100 * 1e5 && total < 101 * 1e5);
  }
}

/* The clock is moved by moving the mark. */
static void holding_pauses_while_it_does_not_pay(void **state) {
  (void)state;
  ek_payoff payoff = {0};
  ek_payoff_review(&payoff);
  for (int k = 0; k < 100000; k++) {
    assert_true(ek_payoff_holds(&payoff));
    ek_payoff_credit(&payoff, EK_HOLD_TICKS);
  }
  payoff.debt = 1e12F;
  for (int k = 0; k < 100; k++) assert_false(ek_payoff_holds(&payoff));
  payoff.mark -= UINT64_C(1) << 50;
  for (int k = 0; k < 100; k++) ek_payoff_holds(&payoff);
  assert_true(ek_payoff_holds(&payoff));
}

/* The same sequence comes twice: first with one value throughout, and then with a change in the middle. */
static void each_launch_sees_its_own_globals(void **state) {
  (void)state;
  ek_view(double, 1) x;
  assert_ok(ek_alloc(&x, "x", ek_default_exec(), N));
  const ek_policy1 all = ek_range(ek_default_exec(), 0, N);
  double factor = 0;
  for (int round = 0; round < 6; round++) {
    for (int k = 0; k < 4; k++) {
      gain = round >= 3 && k >= 2 ? -1 : 2;
      factor = gain * factor + 1;
      assert_ok(amplify(all, x));
    }
    gain = 7;
    assert_ok(ek_fence(all.exec));
    assert_true(gain == 7);
    for (int i = 0; i < N; i++) assert_true(x.data[i] == factor * i);
  }
  assert_ok(ek_release(x));
}

/* The later launch reports first, in the first tile. */
static void the_earliest_launchs_error_wins(void **state) {
  (void)state;
  ek_view(double, 1) x;
  assert_ok(ek_alloc(&x, "x", ek_default_exec(), N));
  const ek_policy1 all = ek_range(ek_default_exec(), 0, N);
  double sum = -1;
  assert_ok(amplify(all, x));
  assert_ok(object(all, x, N - 1));
  assert_ok(object(all, x, 0));
  assert_fails(add_up(all, &sum, x), EK_ERROR_KERNEL, "kernel 'object' reported an error: item 4999 objects");
  assert_true(sum == -1);
  assert_ok(add_up(all, &sum, x));
  assert_true(sum == N * (N - 1.0) / 2 + 2 * N);
  assert_ok(ek_release(x));
}

EK_TEST_CHILD(blurs_and_mirrors) {
  ek_init(NULL, NULL);
  ek_scope_begin();
  ek_view(double, 1) x, y;
  ek_alloc(&x, "x", ek_default_exec(), N);
  ek_alloc(&y, "y", ek_default_exec(), N);
  const ek_policy1 all = ek_range(ek_default_exec(), 0, N);
  ek_fence(all.exec);
  amplify(all, x);
  blur(ek_range(all.exec, 1, N - 1), y, x);
  mirror(all, x, y);
  amplify(all, x);
  ek_fence(all.exec);
  ek_scope_end();
  return ek_finalize();
}

static void the_profile_names_groups_and_what_ended_them(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("blurs_and_mirrors", "EINKORN_PROFILE=1", NULL);
  assert_int_equal(outcome.status, 0);
  assert_contains(outcome.err, "tiled: amplify + blur");
  assert_contains(outcome.err, "tiled: mirror + amplify");
  assert_contains(outcome.err, "apart: blur | mirror: ");
  assert_contains(outcome.err, "test_tiling.c:16: mirror ");
}

int main(int argc, char **argv) {
  static const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_schedules_keep_every_dependence),
      cmocka_unit_test(time_steps_with_boundaries_are_one_sweep),
      cmocka_unit_test(large_planes_are_swept_in_strips),
      cmocka_unit_test(narrow_bands_end_a_group_but_not_its_fork),
      cmocka_unit_test(a_closing_reduction_needs_no_seams),
      cmocka_unit_test(a_repeated_reader_waits_for_the_writer),
      cmocka_unit_test(trials_follow_the_quickest_choice),
      cmocka_unit_test(holding_pauses_while_it_does_not_pay),
      cmocka_unit_test(each_launch_sees_its_own_globals),
      cmocka_unit_test(the_earliest_launchs_error_wins),
      cmocka_unit_test(the_profile_names_groups_and_what_ended_them),
  };
  if (setenv("EINKORN_BACKEND", "threads", 1) || setenv("EINKORN_THREADS", "3", 0) || setenv("EINKORN_FUSE", "all", 1))
    return 1;
  ek_test_begin(argc, argv);
  ek_test_require(ek_init(NULL, NULL));
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  return ek_test_end(failures, ek_finalize());
}
