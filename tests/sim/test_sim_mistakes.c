/* Programs that are each wrong in one way. Each must fail on sim, and its corrected twin must pass. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <pthread.h>
#include <stdlib.h>

enum { N = 100, LEAGUE = 3, WRONG_ANSWER = 3, ABORTED = 128 + 6 };

EK_KERNELS_BEGIN

EK_GLOBAL(int, steps)
EK_STRUCT(mesh, ek_inout(long, 1, heights))

EK_FOR(squares, (i), ek_out(long, 1, x)) { ek_at(x, i) = i * i; }
EK_FOR(add_squares, (i), ek_inout(long, 1, x)) { ek_at(x, i) += i * i; }
EK_FOR(assign, (i), ek_out(long, 1, to), ek_in(long, 1, from)) { ek_at(to, i) = ek_at(from, i); }
EK_FOR(assign_raw, (i), ek_out(long, 1, to), ek_value(uintptr_t, from)) { ek_at(to, i) = ((const long *)from)[i]; }

EK_FOR(recurrence, (i), ek_inout(long, 1, x), ek_value(bool, wrong)) {
  ek_at(x, i) = wrong && i ? ek_at(x, i - 1) + 2 * i - 1 : i * i;
}

EK_REDUCE(sum_squares, (i), (ek_sum(long, total)), ek_value(bool, wrong)) { *total = (wrong ? 0 : *total) + i * i; }

EK_SCAN(sum_odd_numbers, (i), (ek_sum(long, sum)), final, ek_out(long, 1, x), ek_value(bool, wrong)) {
  if (final || wrong) ek_at(x, i) = *sum;
  *sum += 2 * i + 1;
}

EK_SCAN(sum_in_place, (i), (ek_sum(long, sum)), final, ek_inout(long, 1, x), ek_value(bool, wrong)) {
  const long item = ek_at(x, i);
  if (final || wrong) ek_at(x, i) = *sum;
  *sum += item;
}

EK_FOR(counts_steps, (i), ek_out(long, 1, x), ek_value(bool, wrong)) {
  ek_at(x, i) = i * i;
  if (wrong) steps++;
}

EK_FOR(squares_by_cast, (i), ek_in(long, 1, x)) { *(long *)&ek_at(x, i) = i * i; }

EK_FOR(squares_by_reader, (i), ek_struct_in(mesh, grid)) { ek_at(grid.heights, i) = i * i; }
EK_FOR(squares_by_writer, (i), ek_struct(mesh, grid)) { ek_at(grid.heights, i) = i * i; }

/* The team kernels total the squares below N. */
EK_TEAM_REDUCE(gathers_to_one, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  EK_THREAD_FOR(team, i, 0, s.extent[0]) ek_at(s, i) = i * i;
  if (!wrong) ek_barrier(team);
  EK_SINGLE(team) {
    for (ek_index i = 0; i < s.extent[0]; i++) *total += ek_at(s, i);
  }
}

EK_TEAM_REDUCE(spreads_from_one, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  EK_SINGLE(team) {
    for (ek_index i = 0; i < s.extent[0]; i++) ek_at(s, i) = i * i;
  }
  if (!wrong) ek_barrier(team);
  EK_THREAD_FOR(team, i, 0, s.extent[0]) *total += ek_at(s, i);
}

EK_TEAM_REDUCE(reuses_scratch, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  EK_THREAD_FOR(team, i, 0, s.extent[0]) ek_at(s, i) = i * i;
  ek_barrier(team);
  EK_THREAD_FOR(team, i, 0, s.extent[0]) *total += ek_at(s, (i + 1) % s.extent[0]);
  if (!wrong) ek_barrier(team);
  EK_THREAD_FOR(team, i, 0, s.extent[0]) ek_at(s, i) = 0;
}

EK_TEAM_REDUCE(adds_to_scratch, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  EK_THREAD_FOR(team, i, 0, s.extent[0]) {
    if (!wrong) ek_at(s, i) = 0;
    ek_at(s, i) += i * i;
    *total += ek_at(s, i);
  }
}

EK_TEAM_REDUCE(adds_the_sum, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  long sum;
  EK_THREAD_REDUCE(team, i, 0, s.extent[0], sum, sum) sum += i * i;
  if (wrong) *total += sum;
  EK_SINGLE(team) *total += wrong ? 0 : sum;
}

EK_TEAM_REDUCE(updates_by_lanes, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  EK_THREAD_FOR(team, i, 0, s.extent[0]) {
    EK_SINGLE_THREAD(team) ek_at(s, i) = 0;
    long square;
    EK_VECTOR_REDUCE(team, k, 0, i, sum, square) square += i;
    if (wrong) ek_at(s, i) += square;
    EK_SINGLE_THREAD(team) ek_at(s, i) += wrong ? 0 : square;
    *total += ek_at(s, i);
  }
}

EK_TEAM_REDUCE(leaves_early, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  EK_THREAD_FOR(team, i, 0, s.extent[0]) *total += i * i;
  if (wrong && team.team_rank == 2) return;
  ek_barrier(team);
}

EK_TEAM_REDUCE(waits_apart, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  EK_THREAD_FOR(team, i, 0, s.extent[0]) *total += i * i;
  if (wrong && team.team_rank % 2) ek_barrier(team);
  if (!wrong || team.team_rank % 2 == 0) ek_barrier(team);
}

EK_TEAM_REDUCE(loses_its_lanes, team, (ek_sum(long, total)), ek_scratch(long, 1, s), ek_value(bool, wrong)) {
  if (team.team_rank || (wrong && team.vector_rank)) return;
  long sum;
  EK_VECTOR_REDUCE(team, i, 0, s.extent[0], sum, sum) sum += i * i;
  *total += sum;
}

EK_TEAM_REDUCE(adds_in_lanes, team, (ek_sum(long, total)), ek_value(int, n)) {
  EK_SPREAD_FOR(team, i, 0, n) *total += i * i;
}

EK_TEAM_REDUCE(adds_to_a_local, team, (ek_sum(long, total)), ek_value(int, n)) {
  long sum = 0;
  EK_SPREAD_FOR(team, i, 0, n) sum += i * i;
  *total += sum;
}

EK_TEAM_REDUCE(waits_in_a_loop, team, (ek_sum(long, total)), ek_value(int, n)) {
  EK_THREAD_FOR(team, i, 0, n) {
    *total += i * i;
    ek_barrier(team);
  }
}

EK_TEAM_REDUCE(counts_members, team, (ek_max(int, threads), ek_max(int, lanes))) {
  EK_THREAD_FOR(team, j, 0, team.team_size) {
    int size;
    EK_VECTOR_REDUCE(team, k, 0, 1, max, size) size = team.vector_size;
    *threads = team.team_size, *lanes = size;
  }
}

EK_KERNELS_END

typedef ek_view(long, 1) longs;

static bool wrong;
static ek_exec *exec;

/* Starts a program, and gives it N zeros. */
static longs begin(ek_space space) {
  wrong = getenv("MISTAKE") != NULL;
  ek_init(NULL, NULL);
  exec = ek_default_exec();
  longs x;
  ek_alloc_with(&x, "heights", EK_OPTIONS(.space = space), N);
  return x;
}

static int verdict(bool right) { return right ? (int)ek_finalize() : WRONG_ANSWER; }

static int expect_squares_here(longs x) {
  bool right = true;
  for (ek_index i = 0; i < N; i++) right &= ek_at(x, i) == i * i;
  return verdict(right);
}

static longs mirrored(longs x) {
  longs host;
  ek_mirror_copy(&host, x);
  return host;
}

static int expect_squares(longs x) { return expect_squares_here(mirrored(x)); }
static int expect_total(long total, long times) { return verdict(total == times * (N - 1) * N * (2 * N - 1) / 6); }
static ek_policy1 all(void) { return ek_range(exec, 0, N); }

static void check(const char *program, int status, const char *words) {
  const ek_test_outcome right = ek_test_run_child(program, "EINKORN_BACKEND=sim", "MISTAKE", NULL);
  if (right.status) fail_msg("the corrected program ended with %d: %s", right.status, right.err);
  const ek_test_outcome mistaken = ek_test_run_child(program, "EINKORN_BACKEND=sim", "MISTAKE=1", NULL);
  assert_contains(mistaken.err, words);
  assert_int_equal(mistaken.status, status);
}

/* Defines a program, and the test that with `wrong` set it ends with that status and prints those words. */
#define MISTAKE(name, status, words)        \
  static void name(void **state) {          \
    (void)state;                            \
    check(#name "_program", status, words); \
  }                                         \
  EK_TEST_CHILD(name##_program)

MISTAKE(host_reads_device_memory, ABORTED,
        "host code touched view \"heights\", which is in the memory of sim:0.\nCopy") {
  const longs x = begin(EK_DEVICE);
  squares(all(), x);
  ek_fence(exec);
  return expect_squares_here(wrong ? x : mirrored(x));
}

static void *write_last(void *view) {
  ek_at(*(longs *)view, N - 1) = 0;
  return NULL;
}

MISTAKE(another_thread_writes_device_memory, ABORTED, "host code touched view \"heights\"") {
  longs x = begin(EK_DEVICE), host = mirrored(x);
  pthread_t thread;
  if (pthread_create(&thread, NULL, write_last, wrong ? &x : &host) || pthread_join(thread, NULL)) return 1;
  squares(all(), x);
  return expect_squares(x);
}

MISTAKE(kernel_reads_the_other_device, ABORTED, "kernel 'assign_raw' runs on sim:0, but touched view \"far\"") {
  const longs x = begin(EK_DEVICE);
  ek_exec *other;
  longs far, near;
  ek_exec_create(&other, "sim:1");
  ek_alloc(&far, "far", other, N);
  squares(ek_range(other, 0, N), far);
  ek_mirror_to(&near, exec, far);
  assign_raw(all(), x, (uintptr_t)(wrong ? far.data : near.data));
  return expect_squares(x);
}

MISTAKE(no_copy_to_the_host, WRONG_ANSWER, "") {
  const longs x = begin(EK_DEVICE), host = mirrored(x);
  squares(all(), x);
  ek_fence(exec);
  if (!wrong) ek_copy(host, x);
  return expect_squares_here(host);
}

MISTAKE(no_copy_to_the_device, WRONG_ANSWER, "") {
  const longs x = begin(EK_DEVICE), host = mirrored(x);
  for (ek_index i = 0; i < N; i++) ek_at(host, i) = i * i;
  if (!wrong) ek_copy(x, host);
  return expect_squares(x);
}

MISTAKE(no_fence_after_a_kernel, WRONG_ANSWER, "") {
  const longs x = begin(EK_SHARED);
  squares(all(), x);
  if (!wrong) ek_fence(exec);
  return expect_squares_here(x);
}

MISTAKE(no_fence_after_a_copy, WRONG_ANSWER, "") {
  const longs x = begin(EK_DEVICE), host = mirrored(x);
  squares(all(), x);
  ek_copy_on(exec, host, x);
  if (!wrong) ek_fence(exec);
  return expect_squares_here(host);
}

MISTAKE(source_reused_before_its_copy, WRONG_ANSWER, "") {
  const longs x = begin(EK_DEVICE), host = mirrored(x);
  for (ek_index i = 0; i < N; i++) ek_at(host, i) = i * i;
  ek_copy_on(exec, x, host);
  if (!wrong) ek_fence(exec);
  ek_at(host, 7) = 0;
  return expect_squares(x);
}

MISTAKE(no_wait_between_queues, WRONG_ANSWER, "") {
  const longs x = begin(EK_DEVICE);
  ek_exec *second;
  longs y;
  ek_exec_create(&second, "sim");
  ek_alloc(&y, "y", second, N);
  squares(all(), x);
  if (!wrong) ek_wait_for(second, exec);
  assign(ek_range(second, 0, N), y, x);
  ek_fence(second);
  return expect_squares(y);
}

MISTAKE(unzeroed_memory_is_read, WRONG_ANSWER, "") {
  longs x = begin(EK_DEVICE);
  ek_release(x); /* so that the cache holds a block of zeros */
  ek_alloc_with(&x, "x", EK_OPTIONS(.no_zero = wrong), N);
  add_squares(all(), x);
  return expect_squares(x);
}

MISTAKE(native_layout_taken_for_rows, WRONG_ANSWER, "") {
  begin(EK_DEVICE);
  ek_view(long, 2) table;
  ek_alloc_with(&table, "table", EK_OPTIONS(.space = EK_SHARED, .layout = wrong ? EK_NATIVE : EK_RIGHT), 3, 5);
  ek_at(table, 1, 2) = 9;
  return verdict((&ek_at(table, 1, 0))[2] == 9);
}

MISTAKE(item_needs_the_one_before, WRONG_ANSWER, "") {
  const longs x = begin(EK_DEVICE);
  recurrence(all(), x, wrong);
  return expect_squares(x);
}

MISTAKE(accumulator_is_overwritten, WRONG_ANSWER, "") {
  begin(EK_DEVICE);
  long total;
  sum_squares(all(), &total, wrong);
  return expect_total(total, 1);
}

MISTAKE(scan_writes_when_not_final, WRONG_ANSWER, "") {
  const longs x = begin(EK_DEVICE);
  long total;
  sum_odd_numbers(all(), &total, x, wrong);
  return expect_squares(x);
}

MISTAKE(scan_in_place_writes_when_not_final, WRONG_ANSWER, "") {
  const longs x = begin(EK_SHARED);
  for (ek_index i = 0; i < N; i++) ek_at(x, i) = 2 * i + 1;
  long total;
  sum_in_place(all(), &total, x, wrong);
  return expect_squares_here(x);
}

MISTAKE(kernel_writes_a_global, 1, "wrote to an EK_GLOBAL") {
  const longs x = begin(EK_DEVICE);
  counts_steps(all(), x, wrong);
  return expect_squares(x);
}

MISTAKE(kernel_writes_a_read_only_bundle, 1, "wrote to grid.heights") {
  const mesh grid = {begin(EK_DEVICE)};
  (wrong ? squares_by_reader : squares_by_writer)(all(), grid);
  return expect_squares(grid.heights);
}

MISTAKE(kernel_writes_its_input, 1, "wrote to x (view \"heights\"), which it takes as read-only") {
  const longs x = begin(EK_DEVICE);
  wrong ? squares_by_cast(all(), x) : squares(all(), x);
  return expect_squares(x);
}

MISTAKE(range_is_too_long, 1, "wrote past the end of x (view \"heights\"), whose extents are (100)") {
  const longs x = begin(EK_DEVICE);
  squares(ek_range(exec, 0, N + wrong), x);
  return expect_squares(x);
}

/* These break a rule of a team's loops, at sizes where the answer is right. They only draw a warning. */
#define TEAM_WARNING(name, kernel, words)                                                   \
  MISTAKE(name, 0, words) {                                                                 \
    begin(EK_DEVICE);                                                                       \
    long total;                                                                             \
    wrong ? kernel(ek_teams(exec, 1, 4, 1), &total, N) : sum_squares(all(), &total, false); \
    return expect_total(total, 1);                                                          \
  }

TEAM_WARNING(result_in_a_spread_loop, adds_in_lanes, "in kernel 'adds_in_lanes', the result 'total' is updated")
TEAM_WARNING(local_in_a_spread_loop, adds_to_a_local, "in kernel 'adds_to_a_local', the outer local 'sum' is updated")
TEAM_WARNING(barrier_in_a_thread_loop, waits_in_a_loop,
             "in kernel 'waits_in_a_loop', a barrier or collective is inside")

/* 100 iterations divide among sim's own 4 threads, but not among a GPU's. */
MISTAKE(teams_of_a_gpus_sizes, 1, "has left the kernel") {
  if (getenv("MISTAKE")) setenv("EINKORN_GPU_TEAMS", "on", 1);
  begin(EK_DEVICE);
  int threads, lanes;
  counts_members(ek_teams(exec, 1, EK_AUTO, EK_AUTO), &threads, &lanes);
  if (threads != (wrong ? 8 : 4) || lanes != (wrong ? 32 : 4) || lanes != ek_vector_size_max(exec)) return WRONG_ANSWER;
  long total;
  waits_in_a_loop(ek_teams(exec, 1, EK_AUTO, EK_AUTO), &total, N);
  return expect_total(total, 1);
}

/* The mistake must show in a single team. */
#define TEAM_MISTAKE(name, kernel, status, words)                              \
  MISTAKE(name, status, words) {                                               \
    begin(EK_DEVICE);                                                          \
    long one, several;                                                         \
    kernel(ek_teams(exec, 1, EK_AUTO, EK_AUTO), &one, ek_shape(N), wrong);     \
    kernel(ek_teams(exec, LEAGUE, 32, EK_AUTO), &several, ek_shape(N), false); \
    return several == LEAGUE * one ? expect_total(one, 1) : WRONG_ANSWER;      \
  }

TEAM_MISTAKE(no_barrier_before_a_single, gathers_to_one, WRONG_ANSWER, "")
TEAM_MISTAKE(no_barrier_after_a_single, spreads_from_one, WRONG_ANSWER, "")
TEAM_MISTAKE(no_barrier_before_reuse, reuses_scratch, WRONG_ANSWER, "")
TEAM_MISTAKE(scratch_taken_for_zeros, adds_to_scratch, WRONG_ANSWER, "")
TEAM_MISTAKE(no_single, adds_the_sum, WRONG_ANSWER, "")
TEAM_MISTAKE(no_single_thread, updates_by_lanes, WRONG_ANSWER, "")
TEAM_MISTAKE(a_thread_skips_a_barrier, leaves_early, 1, "but thread 2 has left the kernel")
TEAM_MISTAKE(threads_wait_at_two_barriers, waits_apart, 1, "but thread 1 waits for the team at " __FILE__ ":")
TEAM_MISTAKE(lanes_skip_a_reduction, loses_its_lanes, 1, "lane 0 of thread 0 waits for its thread's lanes at " __FILE__)

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(host_reads_device_memory),
    cmocka_unit_test(another_thread_writes_device_memory),
    cmocka_unit_test(kernel_reads_the_other_device),
    cmocka_unit_test(no_copy_to_the_host),
    cmocka_unit_test(no_copy_to_the_device),
    cmocka_unit_test(no_fence_after_a_kernel),
    cmocka_unit_test(no_fence_after_a_copy),
    cmocka_unit_test(source_reused_before_its_copy),
    cmocka_unit_test(no_wait_between_queues),
    cmocka_unit_test(unzeroed_memory_is_read),
    cmocka_unit_test(native_layout_taken_for_rows),
    cmocka_unit_test(item_needs_the_one_before),
    cmocka_unit_test(accumulator_is_overwritten),
    cmocka_unit_test(scan_writes_when_not_final),
    cmocka_unit_test(scan_in_place_writes_when_not_final),
    cmocka_unit_test(kernel_writes_a_global),
    cmocka_unit_test(kernel_writes_a_read_only_bundle),
    cmocka_unit_test(kernel_writes_its_input),
    cmocka_unit_test(range_is_too_long),
    cmocka_unit_test(result_in_a_spread_loop),
    cmocka_unit_test(local_in_a_spread_loop),
    cmocka_unit_test(barrier_in_a_thread_loop),
    cmocka_unit_test(teams_of_a_gpus_sizes),
    cmocka_unit_test(no_barrier_before_a_single),
    cmocka_unit_test(no_barrier_after_a_single),
    cmocka_unit_test(no_barrier_before_reuse),
    cmocka_unit_test(scratch_taken_for_zeros),
    cmocka_unit_test(no_single),
    cmocka_unit_test(no_single_thread),
    cmocka_unit_test(a_thread_skips_a_barrier),
    cmocka_unit_test(threads_wait_at_two_barriers),
    cmocka_unit_test(lanes_skip_a_reduction),
};
EK_TEST_MAIN_PLAIN(tests)
