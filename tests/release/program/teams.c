/* Team kernels: each level's loops, reductions and scans, both kinds of scratch, the collectives and the team sort. */
#include "program.h"

#include <stdlib.h>

EK_KERNELS_BEGIN

enum { ROWS = 6, COLUMNS = 50, PLANES = 10 };

/* Each row becomes the running sums of its sorted elements, less the sum of the row. */
EK_TEAM_FOR(sorted_sums, team, ek_out(int, 1, y), ek_in(int, 1, x), ek_scratch(int, 1, row)) {
  const ek_index first = team.league_rank * COLUMNS;
  EK_SPREAD_FOR(team, j, 0, COLUMNS) {
    ek_at(row, j) = ek_at(x, first + j);
  }
  ek_team_sort(team, row);
  int running;
  EK_SPREAD_SCAN(team, j, 0, COLUMNS, sum, running, final) {
    running += ek_at(row, j);
    if (final) ek_at(y, first + j) = running;
  }
  ek_barrier(team);
  int last = 0;
  EK_SINGLE(team) {
    last = ek_at(y, first + COLUMNS - 1);
  }
  ek_broadcast(team, &last);
  ek_barrier(team);
  EK_THREAD_FOR(team, j, 0, COLUMNS) {
    EK_SINGLE_THREAD(team) {
      ek_at(y, first + j) -= last;
    }
  }
}

/* `peaks` sums each plane's greatest row sum, `prefixes` every running sum of a row, `firsts` the column of each
 * plane's first least element, and `steps` the running sums of each plane's first column. */
EK_TEAM_REDUCE(planes, team, (ek_sum(long, peaks), ek_sum(long, prefixes), ek_sum(long, firsts), ek_sum(long, steps)),
               ek_in(int, 3, A), ek_scratch(int, 1, mine)) {
  const ek_index p = team.league_rank;
  int peak, column;
  EK_THREAD_REDUCE(team, i, 0, ROWS, max, peak) {
    int sum;
    EK_VECTOR_REDUCE(team, j, 0, COLUMNS, sum, sum) {
      sum += ek_at(A, p, i, j);
    }
    if (sum > peak) peak = sum;
  }
  EK_THREAD_FOR(team, i, 0, ROWS) {
    int running, sum = 0;
    EK_VECTOR_FOR(team, j, 0, COLUMNS) {
      ek_at(mine, j) = ek_at(A, p, i, j);
    }
    EK_VECTOR_SCAN(team, j, 0, COLUMNS, sum, running, final) {
      running += ek_at(mine, j);
      if (final) ek_at(mine, j) = running;
    }
    EK_SINGLE_THREAD(team) {
      for (int j = 0; j < COLUMNS; j++) sum += ek_at(mine, j);
    }
    ek_thread_broadcast(team, &sum);
    *prefixes += sum;
  }
  EK_THREAD_SCAN(team, i, 0, ROWS, sum, column, final) {
    column += ek_at(A, p, i, 0);
    if (final) *steps += column;
  }
  ek_loc(int) least;
  EK_SPREAD_REDUCE(team, j, 0, COLUMNS, minloc, least) {
    ek_keep_min(&least, ek_at(A, p, 0, j), j);
  }
  EK_SINGLE(team) {
    *peaks += peak, *firsts += least.index;
  }
}

EK_KERNELS_END

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void a_team_sorts_and_scans_in_scratch(void **state) {
  (void)state;
  int got[ROWS * COLUMNS];
  ek_view(int, 1) y;
  ek_alloc(&y, "y", exec, ROWS * COLUMNS);
  sorted_sums(ek_teams(exec, ROWS, EK_AUTO, EK_AUTO), y, input, ek_shape(COLUMNS));
  DOWNLOAD(int, got, y);
  for (int i = 0; i < ROWS; i++) {
    int row[COLUMNS];
    qsort(memcpy(row, numbers + i * COLUMNS, sizeof row), COLUMNS, sizeof *row, ascending);
    for (int j = COLUMNS - 1, rest = 0; j >= 0; rest += row[j--]) assert_int_equal(got[i * COLUMNS + j], -rest);
  }
}

static void nested_reductions_and_scans(void **state) {
  (void)state;
  ek_view(int, 3) A;
  ek_wrap(&A, input.data, EK_DEFAULT_SPACE, EK_RIGHT, PLANES, ROWS, COLUMNS);
  long peaks = 0, prefixes = 0, firsts = 0, steps = 0;
  planes(ek_teams(exec, PLANES, 4, 8), &peaks, &prefixes, &firsts, &steps, A, ek_thread_shape(COLUMNS));

  for (const int *plane = numbers; plane < numbers + N; plane += ROWS * COLUMNS) {
    int peak = 0, column = 0, least = 0;
    for (int i = 0; i < ROWS; i++) {
      int sum = 0;
      for (int j = 0; j < COLUMNS; j++) prefixes -= sum += plane[i * COLUMNS + j];
      peak = sum > peak ? sum : peak;
      steps -= column += plane[i * COLUMNS];
    }
    for (int j = 0; j < COLUMNS; j++) least = plane[j] < plane[least] ? j : least;
    peaks -= peak, firsts -= least;
  }
  assert_true(!peaks && !prefixes && !firsts && !steps);
}

int test_teams(void) {
  const struct CMUnitTest teams[] = {cmocka_unit_test(a_team_sorts_and_scans_in_scratch),
                                     cmocka_unit_test(nested_reductions_and_scans)};
  return cmocka_run_group_tests(teams, NULL, NULL);
}
