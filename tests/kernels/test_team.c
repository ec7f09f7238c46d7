/* Runs on every back end. Teams of many shapes: loops, reductions and scans at each level, singles and scratch. */
#include "data.h"

#include <math.h>

EK_KERNELS_BEGIN

static int64_t item(ek_index team, ek_index i) { return (team * 31 + i * i * 17 + i) % 101 - 40; }

typedef struct word {
  uint32_t hash, power;
} word;
static void empty_word(word *w) { w->hash = 0, w->power = 1; }
static void append(word *w, const word *next) { w->hash = w->hash * next->power + next->hash, w->power *= next->power; }

/* Each level's loop should cover its range once, and each single should run once. */
EK_TEAM_FOR(cover, team, ek_inout(int, 3, hits), ek_inout(int, 2, singles)) {
  const ek_index e = team.league_rank, columns = hits.extent[2];
  EK_THREAD_FOR(team, j, 1, hits.extent[1]) {
    EK_VECTOR_FOR(team, k, 0, columns) ek_at(hits, e, j, k) += (int)(j + k);
    EK_SINGLE_THREAD(team) ek_at(hits, e, j, columns - 1) += 1000;
  }
  EK_SPREAD_FOR(team, k, -2, columns - 2) ek_at(hits, e, 0, k + 2) += (int)(k + 2);
  EK_SINGLE(team) ek_at(singles, e, 0) += (int)team.league_size;
  int secret = team.team_rank + team.vector_rank ? -1 : (int)e + 5, own = team.vector_rank ? -1 : team.team_rank;
  ek_broadcast(team, &secret);
  ek_thread_broadcast(team, &own);
  if (secret != e + 5 || own != team.team_rank) ek_atomic_add(&ek_at(singles, e, 1), 1);
}

EK_TEAM_REDUCE(batched, team, (ek_sum(double, total)), ek_in(double, 3, A), ek_in(double, 1, x)) {
  double rows = 1e9;
  EK_THREAD_REDUCE(team, j, 0, A.extent[1], sum, rows) {
    double row = 1e9;
    EK_VECTOR_REDUCE(team, i, 0, A.extent[2], sum, row) {
      row += ek_at(A, team.league_rank, j, i) * ek_at(x, i);
    }
    rows += (double)(j + 1) * row;
  }
  EK_SINGLE(team) {
    *total += rows;
  }
}

EK_TEAM_REDUCE(census, team, (ek_sum(int64_t, threads), ek_max(int, size), ek_sum_array(int, by_parity))) {
  *threads += 1, *size = team.team_size, by_parity[team.league_rank % 2]++;
}

/* Everyone compares each nested result with a serial loop of its own. */
EK_TEAM_FOR(reduce_each_way, team, ek_value(ek_index, n), ek_inout(int, 1, wrong)) {
  const ek_index e = team.league_rank;
  int64_t want_low = INT64_MAX, want_bits = 0, want_parts[3] = {0, 0, 0};
  ek_loc(double) want_top = {-INFINITY, -1};
  for (ek_index i = 0; i < n; i++) {
    if (item(e, i) < want_low) want_low = item(e, i);
    if ((double)item(e, i) > want_top.value) want_top.value = (double)item(e, i), want_top.index = i;
    want_bits ^= item(e, i), want_parts[i % 3] += item(e, i);
  }
  int64_t low = -999, bits = 5, parts[3] = {1, 1, 1};
  ek_loc(double) top;
  double exact = 3, far = 0;
  int any = 1;
  EK_THREAD_REDUCE(team, i, 0, n, min, low)
    if (item(e, i) < low) low = item(e, i);
  EK_VECTOR_REDUCE(team, i, 0, n, bxor, bits) bits ^= item(e, i);
  EK_SPREAD_REDUCE(team, i, 0, n, maxloc, top) ek_keep_max(&top, (double)item(e, i), i);
  EK_SPREAD_REDUCE(team, i, 0, n, sum_array, parts) parts[i % 3] += item(e, i);
  EK_THREAD_REDUCE(team, i, 0, n, lor, any) any = any || i == 40;
  EK_VECTOR_REDUCE(team, i, 0, n, min, far) far = far < INFINITY ? far : INFINITY;
  EK_SPREAD_REDUCE(team, i, 0, 3 * n, exact_sum, exact) exact += i % 3 == 1 ? 0.5 : i % 3 ? -1e30 : 1e30;
  const bool right[] = {low == want_low,
                        bits == want_bits,
                        top.index == want_top.index && top.value == want_top.value,
                        parts[0] == want_parts[0] && parts[1] == want_parts[1] && parts[2] == want_parts[2],
                        any == (n > 40),
                        far == INFINITY,
                        exact == 0.5 * (double)n};
  for (int k = 0; k < 7; k++)
    if (!right[k]) ek_atomic_add(&ek_at(wrong, k), 1);
}

EK_TEAM_FOR(scan_each_way, team, ek_out(int64_t, 3, out)) {
  const ek_index e = team.league_rank, n = out.extent[2] - 1;
  int64_t sum = 77, top = 77;
  word w;
  EK_THREAD_SCAN(team, i, 0, n, sum, sum, final) {
    if (final)
      EK_SINGLE_THREAD(team) ek_at(out, e, 0, i) = sum;
    sum += item(e, i);
  }
  EK_SPREAD_SCAN(team, i, 0, n, custom(empty_word, append), w, final) {
    const word letter = {(uint32_t)item(e, i), 33};
    append(&w, &letter);
    if (final) ek_at(out, e, 1, i) = w.hash;
  }
  if (team.team_rank == team.team_size - 1) {
    EK_VECTOR_SCAN(team, i, 0, n, max, top, final) {
      if (item(e, i) + i > top) top = item(e, i) + i;
      if (final) ek_at(out, e, 2, i) = top;
    }
    EK_SINGLE_THREAD(team) ek_at(out, e, 0, n) = sum, ek_at(out, e, 1, n) = w.hash, ek_at(out, e, 2, n) = top;
  }
}

/* Reverses a row through the team's scratch, staging each piece in a thread's own. */
EK_TEAM_REDUCE(reverse, team, (ek_sum(int64_t, wrong)), ek_scratch(char, 1, odd), ek_scratch(double, 1, row),
               ek_scratch(int, 2, own)) {
  const ek_index e = team.league_rank, n = row.extent[0];
  EK_SPREAD_FOR(team, i, 0, odd.extent[0]) ek_at(odd, i) = (char)(i + 1);
  EK_SPREAD_FOR(team, i, 0, n) ek_at(row, i) = (double)item(e, i);
  EK_VECTOR_FOR(team, k, 0, 15) ek_at(own, k / 5, k % 5) = team.team_rank * 100 + (int)k;
  ek_barrier(team);
  EK_THREAD_FOR(team, i, 0, n) *wrong += ek_at(row, n - 1 - i) != (double)item(e, n - 1 - i);
  *wrong += ek_at(own, 2, 4) != team.team_rank * 100 + 14 || ek_at(odd, 2) != 3 || (uintptr_t)row.data % 16 != 0;
}

EK_TEAM_REDUCE(widest, team, (ek_max(int, lanes))) { *lanes = team.vector_size; }

EK_KERNELS_END

static const int shapes[][2] = {{EK_AUTO, EK_AUTO}, {1, 1}, {5, 4}, {96, 1}, {100000, 100}};

static ek_team_policy teams_of(int shape, ek_index league) {
  return ek_teams(ek_default_exec(), league, shapes[shape][0], shapes[shape][1]);
}

static void loops_cover_their_ranges_and_singles_run_once(void **state) {
  (void)state;
  enum { LEAGUE = 3, ROWS = 37, COLUMNS = 71 };
  for (int shape = 0; shape < COUNT_OF(shapes); shape++) {
    ek_view(int, 3) hits, host;
    ek_view(int, 2) singles, host_singles;
    assert_ok(ek_alloc(&hits, "hits", ek_default_exec(), LEAGUE, ROWS, COLUMNS));
    assert_ok(ek_alloc(&singles, "singles", ek_default_exec(), LEAGUE, 2));
    assert_ok(cover(teams_of(shape, LEAGUE), hits, singles));
    assert_ok(ek_mirror_copy(&host, hits));
    assert_ok(ek_mirror_copy(&host_singles, singles));
    for (int e = 0; e < LEAGUE; e++) {
      assert_int_equal(ek_at(host_singles, e, 0), LEAGUE);
      assert_int_equal(ek_at(host_singles, e, 1), 0);
      for (int j = 0; j < ROWS; j++)
        for (int k = 0; k < COLUMNS; k++)
          assert_int_equal(ek_at(host, e, j, k), j + k + (j && k == COLUMNS - 1 ? 1000 : 0));
    }
    assert_ok(ek_release(hits, host, singles, host_singles));
  }
}

static void check_batched(int shape, ek_index league, ek_index rows, ek_index columns) {
  double *const values = whole_numbers(1, league * rows * columns, -9, 20);
  double *const weights = whole_numbers(2, columns, -5, 9);
  double expected = 0, total = 1;
  for (ek_index at = 0; at < league * rows * columns; at++) {
    const ek_index row = at / columns % rows;
    expected += values[at] * weights[at % columns] * (double)(row + 1);
  }
  ek_view(double, 1) x;
  ek_view(double, 3) host, A;
  upload(&x, weights, columns);
  assert_ok(ek_wrap(&host, values, EK_HOST, EK_RIGHT, league, rows, columns));
  assert_ok(ek_mirror_to(&A, ek_default_exec(), host));
  assert_ok(batched(teams_of(shape, league), &total, A, x));
  assert_same(total, expected);
  assert_ok(ek_release(x, A));
  free(values), free(weights);
}

static void reduces_on_three_levels(void **state) {
  (void)state;
  for (int shape = 0; shape < COUNT_OF(shapes); shape++) check_batched(shape, 5, 43, 131);
  check_batched(0, 0, 4, 4);
  check_batched(0, 2, 0, 4);
  check_batched(0, 9001, 2, 3); /* more teams than a GPU runs at once */
}

static void each_thread_and_not_each_lane_adds_to_a_result(void **state) {
  (void)state;
  for (int shape = 0; shape < COUNT_OF(shapes); shape++) {
    int64_t threads = 0;
    int size = 0, by_parity[2];
    assert_ok(census(teams_of(shape, 7), &threads, &size, ek_into_array(by_parity, 2)));
    assert_in_range(size, 1, ek_team_size_max(ek_default_exec()));
    assert_int_equal(threads, 7 * size);
    assert_int_equal(by_parity[0], 4 * size);
    assert_int_equal(by_parity[1], 3 * size);
  }
}

static void lanes_are_clamped_to_the_stated_maximum(void **state) {
  (void)state;
  int lanes = 0;
  assert_ok(widest(ek_teams(ek_default_exec(), 2, 1, 4096), &lanes));
  assert_int_equal(lanes, ek_vector_size_max(ek_default_exec()));
}

static void nested_reductions_overwrite_and_reach_everyone(void **state) {
  (void)state;
  const ek_index lengths[] = {0, 1, 301};
  ek_view(int, 1) wrong;
  assert_ok(ek_alloc(&wrong, "wrong", ek_default_exec(), 7));
  for (int shape = 0; shape < COUNT_OF(shapes) - 1; shape++)
    for (int k = 0; k < COUNT_OF(lengths); k++) assert_ok(reduce_each_way(teams_of(shape, 2), lengths[k], wrong));
  int got[7];
  download(got, wrong);
  for (int k = 0; k < 7; k++)
    if (got[k]) fail_msg("reduction %d was wrong %d times", k, got[k]);
  assert_ok(ek_release(wrong));
}

static void check_scans(int shape, ek_index n) {
  ek_view(int64_t, 3) out, host;
  assert_ok(ek_alloc(&out, "out", ek_default_exec(), 2, 3, n + 1));
  assert_ok(scan_each_way(teams_of(shape, 2), out));
  assert_ok(ek_mirror_copy(&host, out));
  for (ek_index e = 0; e < 2; e++) {
    int64_t sum = 0, top = INT64_MIN;
    uint32_t hash = 0;
    for (ek_index i = 0; i <= n; i++) {
      assert_int_equal(ek_at(host, e, 0, i), sum);
      if (i < n)
        sum += item(e, i), hash = hash * 33 + (uint32_t)item(e, i), top = item(e, i) + i > top ? item(e, i) + i : top;
      assert_int_equal(ek_at(host, e, 1, i), hash);
      assert_int_equal(ek_at(host, e, 2, i), top);
    }
  }
  assert_ok(ek_release(out, host));
}

static void nested_scans_keep_their_order(void **state) {
  (void)state;
  for (int shape = 0; shape < COUNT_OF(shapes); shape++)
    check_scans(shape, 0), check_scans(shape, 3), check_scans(shape, 333);
}

static void scratch_of_any_size_is_usable(void **state) {
  (void)state;
  const ek_index fast = (ek_index)ek_scratch_size_max(ek_default_exec());
  const ek_index lengths[] = {0, 13, (fast - 16 - (ek_index)32 * 64) / 8, 400001};
  for (int k = 0; k < COUNT_OF(lengths); k++) {
    int64_t wrong = -1;
    assert_ok(reverse(ek_teams(ek_default_exec(), k < 2 ? 4000 : 3, k < 2 ? 8 : 32, 4), &wrong, ek_shape(3),
                      ek_shape(lengths[k]), ek_thread_shape(3, 5)));
    assert_int_equal(wrong, 0);
  }
}

static void refuses_impossible_teams(void **state) {
  (void)state;
  const ek_team_policy teams = teams_of(0, 1);
  assert_fails(reverse(teams, NULL, ek_shape(3), ek_shape(-1), ek_thread_shape(3, 5)), EK_ERROR_ARGUMENT,
               "scratch row");
  assert_fails(reverse(teams, NULL, ek_shape(3), ek_shape(1), ek_thread_shape(INT64_MAX, 5)), EK_ERROR_ARGUMENT,
               "impossible size");
  int64_t wrong = 0;
  if (!ek_test_is_sanitized())
    assert_fails(reverse(teams, &wrong, ek_shape(3), ek_shape((ek_index)1 << 40), ek_thread_shape(3, 5)),
                 EK_ERROR_MEMORY, "scratch");
  assert_fails(census(ek_teams(teams.exec, 1, -2, 1), NULL, NULL, NULL), EK_ERROR_ARGUMENT, "-2 as its team size");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(loops_cover_their_ranges_and_singles_run_once),
    cmocka_unit_test(reduces_on_three_levels),
    cmocka_unit_test(each_thread_and_not_each_lane_adds_to_a_result),
    cmocka_unit_test(lanes_are_clamped_to_the_stated_maximum),
    cmocka_unit_test(nested_reductions_overwrite_and_reach_everyone),
    cmocka_unit_test(nested_scans_keep_their_order),
    cmocka_unit_test(scratch_of_any_size_is_usable),
    cmocka_unit_test(refuses_impossible_teams),
};
EK_TEST_MAIN(tests)
