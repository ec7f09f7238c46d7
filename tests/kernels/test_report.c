/* Runs on every back end. An item's ek_report_error reaches the next wait on its queue, once, and stops nothing. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

EK_KERNELS_BEGIN

enum { CHECK_LINE = __LINE__ + 2 };
static void check(ek_index i, ek_index bad) {
  if (i == bad || bad == -2) ek_report_error("cell %ld has density %g", i, -0.25 * (double)i);
}

EK_FOR(bump, (i), ek_inout(ek_index, 1, v), ek_value(ek_index, bad)) {
  check(i, bad);
  ek_at(v, i) += i;
}

EK_REDUCE(add_up, (i), (ek_sum(ek_index, sum), ek_max(ek_index, most)), ek_in(ek_index, 1, v),
          ek_value(ek_index, bad)) {
  check(i, bad);
  *sum += ek_at(v, i);
  if (ek_at(v, i) > *most) *most = ek_at(v, i);
}

EK_SCAN(running_sum, (i), (ek_sum(ek_index, sum)), final, ek_out(ek_index, 1, v), ek_value(ek_index, bad)) {
  *sum += 1;
  if (final) check(i, bad), ek_at(v, i) = *sum;
}

EK_TEAM_FOR(bump_in_teams, team, ek_inout(ek_index, 1, v), ek_value(ek_index, bad)) {
  if (team.team_rank == team.team_size - 1) check(team.league_rank, bad);
  ek_barrier(team);
  EK_SINGLE(team) {
    ek_at(v, team.league_rank) += team.league_rank;
  }
}

#define MANY_KINDS(n)                                                                                               \
  "%d|%5u|%-4hhd|%llx|%zu|%+.2e|%*.*f|%c|%s|%.3s|100%%", -7 * (n), 4000000000U, (signed char)-(n), 0xFEDCBA9876ULL, \
      sizeof(double), 1234.5F * (float)(n), 8, 2, 0.125, 'x', (n) ? "yes" : "no", "abcdef"
#define FIFTY "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN"
#define TOO_LONG FIFTY FIFTY FIFTY FIFTY FIFTY FIFTY

EK_FOR(say, (i), ek_value(int, which)) {
  if (which == 0) ek_report_error("no values");
  if (which == 1) ek_report_error(MANY_KINDS(which));
  if (which == 2) ek_report_error(TOO_LONG TOO_LONG "%d", which);
  if (which == 3) ek_report_error("%s%s", TOO_LONG, TOO_LONG);
}

EK_KERNELS_END

enum { COUNT = 50021, BAD = 43210, NONE = -1, ALL = -2 };
static const ek_index sum_of_indices = (ek_index)COUNT * (COUNT - 1) / 2;

static ek_exec *exec;
static ek_view(ek_index, 1) v;
static ek_policy1 range;

static int set_up(void **state) {
  (void)state;
  exec = ek_default_exec();
  range = ek_range(exec, 0, COUNT);
  return ek_alloc(&v, "v", exec, COUNT);
}

static int tear_down(void **state) {
  (void)state;
  return ek_fence_all() || ek_release(v);
}

/* A CPU's launch returns the error itself, and a device's leaves it to the wait. */
static ek_status waited(ek_status launched) {
  assert_true(!launched || !ek_exec_is_device(exec));
  return launched ? launched : ek_fence(exec);
}

static void assert_reported(ek_status status, const char *kernel) {
  char want[256];
  (void)snprintf(want, sizeof want, "test_report.c:%d: kernel '%s' reported an error: cell 43210 has density -10802.5",
                 CHECK_LINE, kernel);
  assert_fails(status, EK_ERROR_KERNEL, want);
  assert_ok(ek_fence(exec));
}

static void assert_sum(ek_index want) {
  ek_index sum = 0;
  assert_ok(add_up(range, &sum, NULL, v, NONE));
  assert_int_equal(sum, want);
}

static void every_pattern_reports_and_finishes(void **state) {
  (void)state;
  for (int round = 1; round <= 2; round++) {
    assert_ok(waited(bump(range, v, NONE)));
    assert_reported(waited(bump(range, v, BAD)), "bump");
    assert_reported(waited(bump_in_teams(ek_teams(exec, COUNT, EK_AUTO, 1), v, BAD)), "bump_in_teams");
    assert_sum(sum_of_indices * 3 * round);
  }
  assert_reported(waited(running_sum(range, NULL, v, BAD)), "running_sum");
  assert_sum(sum_of_indices + COUNT);
}

static void host_results_are_left_unchanged(void **state) {
  (void)state;
  ek_index sum = 77, most = 0;
  ek_view(ek_index, 0) kept;
  assert_ok(ek_alloc(&kept, "kept", exec));
  assert_ok(bump(range, v, NONE));
  assert_reported(add_up(range, &sum, ek_into(kept), v, BAD), "add_up");
  assert_reported(running_sum(range, &sum, v, BAD), "running_sum");
  assert_int_equal(sum, 77);
  assert_ok(ek_get(&most, kept));
  assert_int_equal(most, COUNT - 1);
  assert_ok(ek_release(kept));
}

static void a_later_reduction_is_a_wait(void **state) {
  (void)state;
  if (!ek_exec_is_device(exec)) skip();
  ek_index sum = 77;
  assert_ok(bump(range, v, BAD));
  assert_ok(bump(range, v, 5));
  assert_reported(add_up(range, &sum, NULL, v, NONE), "bump");
  assert_int_equal(sum, 77);
  assert_sum(2 * sum_of_indices);
}

static void one_of_many_is_heard_whole(void **state) {
  (void)state;
  assert_fails(waited(bump(range, v, ALL)), EK_ERROR_KERNEL, "cell ");
  char want[64];
  const long cell = strtol(strstr(ek_last_error(), "cell ") + 5, NULL, 10);
  (void)snprintf(want, sizeof want, "cell %ld has density %g", cell, -0.25 * (double)cell);
  assert_string_equal(strstr(ek_last_error(), "cell "), want);
  assert_sum(sum_of_indices);
}

static void a_graph_runs_to_its_end(void **state) {
  (void)state;
  ek_graph *graph = NULL;
  assert_ok(ek_graph_begin(exec));
  assert_ok(bump(range, v, BAD));
  assert_ok(bump(range, v, 5));
  assert_ok(bump(range, v, NONE));
  assert_ok(ek_graph_end(&graph, exec));
  for (int round = 1; round <= 3; round++) {
    assert_reported(waited(ek_graph_launch(graph)), "bump");
    assert_sum(sum_of_indices * 3 * round);
  }
  assert_ok(ek_graph_destroy(graph));
}

static void each_queue_has_its_own(void **state) {
  (void)state;
  if (!ek_exec_is_device(exec)) skip();
  ek_exec *other = NULL;
  assert_ok(bump(range, v, BAD));
  assert_ok(ek_exec_create(&other, ek_exec_name(exec))); /* which waits for the first, but must not take its error */
  assert_ok(ek_wait_for(other, exec));
  assert_ok(ek_fence(other));
  assert_reported(ek_fence(exec), "bump");

  assert_ok(bump(range, v, BAD));
  assert_ok(say(ek_range(other, 0, 1), 0));
  assert_fails(ek_fence_all(), EK_ERROR_KERNEL, "no values");
  assert_contains(ek_last_error(), "cell 43210");
  assert_ok(ek_exec_destroy(other));
}

static void assert_says(int which, const char *want) {
  assert_fails(waited(say(ek_range(exec, 0, 1), which)), EK_ERROR_KERNEL, "an error: ");
  assert_string_equal(strstr(ek_last_error(), "an error: ") + strlen("an error: "), want);
}

static void the_text_is_printfs(void **state) {
  (void)state;
  char want[sizeof TOO_LONG] = TOO_LONG;
  want[255] = '\0';
  assert_says(2, want);
  assert_says(3, want);
  assert_says(0, "no values");
  (void)snprintf(want, sizeof want, MANY_KINDS(1));
  assert_says(1, want);
}

static void note_status(ek_status status, const char *message, void *seen) {
  (void)message;
  *(ek_status *)seen = status;
}

static void outside_a_kernel_it_runs_the_handler(void **state) {
  (void)state;
  ek_status seen = EK_OK;
  assert_ok(ek_push_error_handler(note_status, &seen));
  check(8, 8);
  assert_ok(ek_pop_error_handler());
  assert_fails(seen, EK_ERROR_KERNEL, "cell 8 has density -2");
}

#define WITH_VIEW(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
static const struct CMUnitTest tests[] = {
    WITH_VIEW(every_pattern_reports_and_finishes),
    WITH_VIEW(host_results_are_left_unchanged),
    WITH_VIEW(a_later_reduction_is_a_wait),
    WITH_VIEW(one_of_many_is_heard_whole),
    WITH_VIEW(a_graph_runs_to_its_end),
    WITH_VIEW(each_queue_has_its_own),
    WITH_VIEW(the_text_is_printfs),
    WITH_VIEW(outside_a_kernel_it_runs_the_handler),
};
EK_TEST_MAIN(tests)
