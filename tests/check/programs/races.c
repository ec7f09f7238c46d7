/* Races between items, teams, threads and lanes. */
#include "program.h"

EK_KERNELS_BEGIN

EK_FOR(deposit, (i), ek_inout(double, 1, rho), ek_value(bool, plain)) {
  if (plain)
    ek_at(rho, i % 8) += 1; /* !missing_atomic !several_mistakes */
  else
    ek_atomic_add(&ek_at(rho, i % 8), 1);
}

EK_FOR(smooth, (i), ek_inout(double, 1, to), ek_inout(double, 1, from)) {
  const double right = ek_at(from, i + 1); /* !stencil_in_place */
  ek_at(to, i) = right;                    /* !stencil_in_place */
}

EK_FOR(raise_flag, (i), ek_out(int, 0, flag), ek_value(bool, plain)) {
  if (i % 10 != 3) return;
  if (plain)
    ek_scalar(flag) = 1; /* !shared_flag */
  else
    ek_atomic_store(&ek_scalar(flag), 1);
}

EK_FOR(keep_highest, (i), ek_inout(double, 0, highest), ek_value(bool, plain)) {
  double *const best = &ek_scalar(highest);
  const double seen = plain ? *best : ek_atomic_load(best); /* !mixed_atomic */
  if ((double)i > seen) ek_atomic_max(best, (double)i);     /* !mixed_atomic */
}

EK_FOR(count_letters, (i), ek_pointer(unsigned char, counts), ek_value(int, sharing)) {
  counts[i / sharing]++; /* !race_in_raw_bytes */
}

typedef struct particle {
  char kind;
  double x, v;
} particle;
EK_VIEW_TYPES(particle)

EK_FOR(shift_particles, (i), ek_inout(particle, 1, all), ek_value(int, by)) {
  ek_at(all, i) = ek_at(all, i + by); /* !race_in_struct_copy */
}

EK_FOR(clear_rows, (i), ek_out(int, 2, rows), ek_value(size_t, bytes)) {
  memset(&ek_at(rows, i, 0), 0, bytes); /* !race_in_memset */
}

EK_FOR(write_unaligned, (i), ek_out(uint8_t, 1, bytes), ek_value(int, pitch)) {
  const uint32_t word = (uint32_t)i;
  memcpy(bytes.data + 1 + i * pitch, &word, sizeof word); /* !race_unaligned */
}

EK_FOR(sum_columns, (i, j), ek_inout(double, 2, sums), ek_value(int, rows)) {
  ek_at(sums, i % rows, j) += 1; /* !race_in_two_indices */
}

EK_TEAM_FOR(flip, team, ek_out(double, 1, out), ek_scratch(double, 1, tile), ek_value(int, zeroed),
            ek_value(bool, waits)) {
  EK_THREAD_FOR(team, j, 0, zeroed) ek_at(tile, j) = 0;
  ek_barrier(team);
  EK_THREAD_FOR(team, j, 0, 64) ek_at(tile, j) = (double)j; /* !missing_barrier !read_before_write */
  if (waits) ek_barrier(team);
  EK_THREAD_FOR(team, j, 0, 64) ek_at(out, j) = ek_at(tile, (j + 32) % 64); /* !missing_barrier !read_before_write */
}

EK_TEAM_FOR(add_tiles, team, ek_inout(double, 1, out), ek_scratch(double, 1, tile), ek_value(bool, waits)) {
  for (int round = 0; round < 2; round++) {
    EK_THREAD_FOR(team, j, 0, 64) ek_at(tile, j) = (double)round; /* !scratch_reused_early */
    ek_barrier(team);
    EK_THREAD_FOR(team, j, 0, 64) ek_at(out, j) += ek_at(tile, 63 - j); /* !scratch_reused_early */
    if (waits) ek_barrier(team);
  }
}

EK_TEAM_FOR(store_sums, team, ek_out(double, 1, sums), ek_value(bool, everyone)) {
  double sum;
  EK_THREAD_REDUCE(team, j, 0, 100, sum, sum) sum += (double)j;
  if (everyone) ek_at(sums, team.league_rank) = sum; /* !missing_single */
  EK_SINGLE(team) ek_at(sums, team.league_rank) = sum;
}

EK_TEAM_FOR(add_rows, team, ek_inout(double, 1, sums), ek_value(bool, every_lane)) {
  EK_THREAD_FOR(team, j, 0, sums.extent[0]) {
    double sum;
    EK_VECTOR_REDUCE(team, k, 0, 100, sum, sum) sum += (double)k;
    if (every_lane) {
      ek_at(sums, j) += sum; /* !missing_single_thread */
    } else {
      EK_SINGLE_THREAD(team) ek_at(sums, j) += sum;
    }
  }
}

EK_TEAM_FOR(count_teams, team, ek_inout(double, 1, count), ek_value(bool, plain)) {
  EK_SINGLE(team) {
    if (plain)
      ek_at(count, 0) += 1; /* !race_between_teams */
    else
      ek_atomic_inc(&ek_at(count, 0));
  }
}

EK_TEAM_FOR(carry_along, team, ek_inout(double, 1, x), ek_value(int, back)) {
  EK_VECTOR_FOR(team, k, 32, 64) ek_at(x, k + 32) = ek_at(x, k + 32 - back); /* !dependent_iterations */
}

/* The last team to finish adds up what all have written. */
EK_TEAM_FOR(finish_last, team, ek_inout(double, 1, parts), ek_inout(int, 0, done), ek_value(bool, fences)) {
  EK_SINGLE(team) {
    ek_at(parts, team.league_rank + 1) = 2; /* !missing_memory_fence */
    if (fences) ek_memory_fence();
    if (ek_atomic_fetch_add(&ek_scalar(done), 1) == team.league_size - 1) {
      ek_memory_fence();
      for (ek_index k = 1; k <= team.league_size; k++) ek_at(parts, 0) += ek_at(parts, k); /* !missing_memory_fence */
    }
  }
}

EK_KERNELS_END

MISTAKE(missing_atomic,
        "data race in kernel 'deposit' on view .rho. at \\([0-7]\\).\n  item \\d+ writes .* item \\d+ ") {
  const doubles rho = ramp("rho", EK_DEVICE, 8);
  deposit(upto(1000), rho, wrong);
  return sum_of(rho) == 1028;
}

MISTAKE(stencil_in_place, "data race in kernel 'smooth' on view .u. at \\(\\d+\\)") {
  const doubles u = ramp("u", EK_DEVICE, 100), next = wrong ? u : ramp("next", EK_DEVICE, 100);
  smooth(upto(99), next, u);
  return sum_of(next) == 4950 + 99;
}

MISTAKE(shared_flag, "data race in kernel 'raise_flag' on view .flag. at \\(\\)(.|\n)*ek_atomic_store") {
  ek_view(int, 0) flag;
  ek_alloc(&flag, "flag", exec);
  raise_flag(upto(100), flag, wrong);
  int raised = 0;
  ek_get(&raised, flag);
  return raised;
}

MISTAKE(mixed_atomic, "data race in kernel 'keep_highest' on view .highest.(.|\n)* atomically at ") {
  ek_view(double, 0) highest;
  ek_alloc(&highest, "highest", exec);
  keep_highest(upto(100), highest, wrong);
  double found = 0;
  ek_get(&found, highest);
  return found == 99;
}

MISTAKE(race_in_raw_bytes, "data race in kernel 'count_letters' on memory .counts. at \\(\\d+\\)") {
  unsigned char *const counts = ek_malloc(exec, EK_SHARED, 101, "counts");
  memset(counts, 0, 101);
  count_letters(upto(101), counts, wrong ? 2 : 1);
  ek_fence(exec);
  return counts[100] == 1;
}

MISTAKE(race_in_struct_copy, "data race in kernel 'shift_particles' on view .particles. at \\(\\d+\\)") {
  ek_view(particle, 1) all;
  ek_alloc_with(&all, "particles", EK_OPTIONS(.space = EK_SHARED), 100);
  ek_at(all, 99).x = 5;
  shift_particles(upto(50), all, wrong ? 49 : 50);
  ek_fence(exec);
  return ek_at(all, 49).x == 5;
}

MISTAKE(race_in_memset, "data race in kernel 'clear_rows' on view .rows. at \\(\\d+, 0\\)") {
  ek_view(int, 2) rows;
  ek_alloc(&rows, "rows", exec, 10, 7);
  ek_fill(rows, 1);
  clear_rows(upto(9), rows, 7 * sizeof(int) + wrong);
  int last = 1;
  ek_get(&last, rows, 8, 6);
  return !last;
}

MISTAKE(race_unaligned, "data race in kernel 'write_unaligned' on view .bytes. at \\(\\d+\\)") {
  ek_view(uint8_t, 1) bytes;
  ek_alloc(&bytes, "bytes", exec, 101);
  write_unaligned(upto(20), bytes, wrong ? 3 : 5);
  uint8_t last = 0;
  ek_get(&last, bytes, 96);
  return last == 19;
}

MISTAKE(race_in_two_indices, "data race in kernel 'sum_columns' on view .sums. at \\(0, (\\d)\\).\n"
                             "  item \\([04], \\1\\) writes .* item \\([04], \\1\\) ") {
  ek_view(double, 2) sums;
  ek_alloc_with(&sums, "sums", EK_OPTIONS(.layout = EK_LEFT), 5, 7);
  sum_columns(ek_range2(exec, 0, 5, 2, 7), sums, wrong ? 4 : 5);
  double first = 0;
  ek_get(&first, sums, 0, 2);
  return first == 1;
}

MISTAKE(missing_barrier,
        "data race in kernel 'flip' on scratch .tile. at \\(\\d+\\).\n  thread \\d+ of team 0 .* thread") {
  const doubles out = ramp("out", EK_DEVICE, 64);
  flip(league_of(1), out, ek_shape(64), 64, !wrong);
  return element_of(out, 0) == 32;
}

/* What is read has not been written yet, but the race is the better account of that. */
MISTAKE(read_before_write, "data race in kernel 'flip' on scratch .tile.") {
  const doubles out = ramp("out", EK_DEVICE, 64);
  flip(league_of(1), out, ek_shape(64), 0, !wrong);
  return element_of(out, 0) == 32;
}

MISTAKE(scratch_reused_early, "data race in kernel 'add_tiles' on scratch .tile. at \\(\\d+\\)") {
  const doubles out = ramp("out", EK_DEVICE, 64);
  add_tiles(league_of(1), out, ek_shape(64), !wrong);
  return sum_of(out) == 2016 + 64;
}

MISTAKE(missing_single, "data race in kernel 'store_sums' on view .sums. at \\((\\d+)\\).\n  thread \\d of team \\1 ") {
  const doubles sums = ramp("sums", EK_DEVICE, 40);
  store_sums(league_of(40), sums, wrong);
  return sum_of(sums) == 40 * 4950;
}

MISTAKE(missing_single_thread,
        "data race in kernel 'add_rows' on view .sums. at \\(\\d+\\).\n  lane \\d .* lane \\d ") {
  const doubles sums = ramp("sums", EK_DEVICE, 20);
  add_rows(league_of(1), sums, wrong);
  return sum_of(sums) == 190 + 20 * 4950;
}

MISTAKE(race_between_teams, "data race in kernel 'count_teams' on view .count. at \\(0\\).\n  team \\d+ writes") {
  const doubles count = ramp("count", EK_DEVICE, 1);
  count_teams(league_of(200), count, wrong);
  return sum_of(count) == 200;
}

/* Both iterations fall to one lane, at any vector size. */
MISTAKE(dependent_iterations, "data race in kernel 'carry_along' on view .x. at \\(\\d+\\).\n  an earlier iteration") {
  const doubles x = ramp("x", EK_DEVICE, 96);
  carry_along(ek_teams(exec, 1, 1, 4), x, wrong ? 16 : 32);
  return element_of(x, 95) == 63;
}

MISTAKE(missing_memory_fence, "data race in kernel 'finish_last' on view .parts. at \\(\\d+\\)") {
  const doubles parts = ramp("parts", EK_DEVICE, 31);
  ek_view(int, 0) done;
  ek_alloc(&done, "done", exec);
  finish_last(league_of(30), parts, done, !wrong);
  return element_of(parts, 0) == 60;
}

MISTAKE(several_mistakes, "data race in kernel 'deposit'") {
  const doubles rho = ramp("rho", EK_SHARED, 8);
  ek_view(int, 0) flag;
  ek_alloc(&flag, "flag", exec);
  for (int step = 0; step < 3; step++) {
    deposit(upto(1000), rho, wrong);
    raise_flag(upto(100), flag, wrong);
    ek_fence(exec);
    ek_at(rho, wrong ? 8 + step : step) = 0;
  }
  return ek_at(rho, 7) == 7 + 375;
}
