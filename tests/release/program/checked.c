/* A file built with -DEK_CHECK, in which every access to a view, scratch or container calls the library. */
#include "program.h"

EK_KERNELS_BEGIN

#ifndef EK_CHECK
#error "this file must be built with -DEK_CHECK"
#endif

EK_MAP_TYPES(int, int)

EK_TEAM_REDUCE(checked_sums, team, (ek_sum(long, total)), ek_in(int, 1, x), ek_scratch(int, 1, copy),
               ek_scatter(long, 1, bins), ek_map_inout(int, int, firsts)) {
  const ek_index first = 100 * team.league_rank;
  EK_SPREAD_FOR(team, j, 0, 100) {
    ek_at(copy, j) = ek_at(x, first + j);
  }
  ek_barrier(team);
  EK_THREAD_FOR(team, j, 0, 100) {
    EK_SINGLE_THREAD(team) {
      ek_scatter_add(bins, ek_at(copy, 99 - j), j % 2);
    }
  }
  EK_SINGLE(team) {
    *total += ek_map_value(firsts, ek_map_insert(firsts, (int)first, ek_at(copy, 0)).index);
  }
}

EK_KERNELS_END

static void checked_accesses_pass(void **state) {
  (void)state;
  ek_view(long, 1) bins;
  ek_map(int, int) firsts;
  long total = 0, got[2];
  ek_alloc(&bins, "bins", exec, 2);
  ek_map_alloc(&firsts, "firsts", exec, N / 100);
  checked_sums(ek_teams(exec, N / 100, EK_AUTO, EK_AUTO), &total, input, ek_shape(100), bins, firsts);
  DOWNLOAD(long, got, bins);
  for (int i = 0; i < N; i++) got[1 - i % 2] -= numbers[i], total -= i % 100 ? 0 : numbers[i];
  assert_true(!total && !got[0] && !got[1]);
}

int test_checked(void) {
  const struct CMUnitTest checked[] = {cmocka_unit_test(checked_accesses_pass)};
  return cmocka_run_group_tests(checked, NULL, NULL);
}
