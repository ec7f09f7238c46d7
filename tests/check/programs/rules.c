/* False declarations, and the rules of scans and of a team's loops. */
#include "program.h"

EK_KERNELS_BEGIN

EK_GLOBAL(int, steps)
EK_STRUCT(mesh, ek_inout(double, 1, heights))

static void twice(double *x) { *x *= 2; } /* !input_written */
EK_FOR(scale_input, (i), ek_in(double, 1, u)) { twice((double *)&ek_at(u, i)); }
EK_FOR(scale, (i), ek_inout(double, 1, u)) { twice(&ek_at(u, i)); }

EK_FOR(flatten_input, (i), ek_struct_in(mesh, m)) { ek_at(m.heights, i) = 0; } /* !bundle_written */
EK_FOR(flatten, (i), ek_struct(mesh, m)) { ek_at(m.heights, i) = 0; }

EK_FOR(spread_out, (i), ek_scatter(double, 1, f), ek_value(bool, plain)) {
  ek_scatter_add(f, plain ? 0 : 1, i);
  if (plain) ek_at(f, i) += 1; /* !scatter_accessed */
}

/* The front end reads the device's branch, and sim runs the host's. */
EK_FOR(copy_shifted, (i), ek_out(double, 1, to), ek_in(double, 1, from), ek_value(ek_index, shifted)) {
#if EK_ON_DEVICE
  ek_at(to, i) = ek_at(from, i);
#else
  ek_at(to, i) = ek_at(from, i + (i == shifted)); /* !outside_footprint */
#endif
}

EK_FOR(read_beyond, (i), ek_out(double, 1, to), ek_in(double, 1, from)) {
  ek_at(to, i) = from.data[i]; /* !outside_slice */
}

EK_FOR(count_steps, (i), ek_value(bool, counts)) {
  int *const where = &steps;
  if (counts) *where = (int)i; /* !global_written */
}

EK_SCAN(offsets, (i), (ek_sum(double, sum)), final, ek_out(double, 1, x), ek_value(bool, always)) {
  if (final || always) ek_at(x, i) = *sum; /* !scan_writes_early */
  *sum += 1;
}

EK_TEAM_REDUCE(count_cells, team, (ek_sum(double, rows), ek_sum(double, total)), ek_value(bool, direct)) {
  EK_THREAD_FOR(team, j, 0, 8) {
    double row;
    EK_VECTOR_REDUCE(team, k, 0, 64, sum, row) row += 1;
    EK_VECTOR_FOR(team, k, 0, direct ? 64 : 0) {
      *total += 1; /* !result_in_vector_loop */
    }
    *total += direct ? 0 : row;
    *rows += 1;
  }
}

EK_TEAM_FOR(sum_by_local, team, ek_inout(double, 1, u)) {
  double sum = 0;
  EK_VECTOR_FOR(team, k, 0, 64) {
    sum += ek_at(u, k); /* !local_in_vector_loop */
  }
  ek_barrier(team);
  EK_SINGLE(team) ek_at(u, 0) = sum;
}

static void keep_higher(double *highest, double x) {
  if (x > *highest) *highest = x; /* !local_through_helper */
}

EK_TEAM_FOR(highest_by_helper, team, ek_inout(double, 1, u)) {
  double highest = 0;
  EK_SPREAD_FOR(team, k, 0, 64) keep_higher(&highest, ek_at(u, k));
  ek_barrier(team);
  EK_SINGLE(team) ek_at(u, 0) = highest;
}

/* A temporary from outside the loop is no mistake, and nor are a lane's own elements of an array. */
EK_TEAM_FOR(sum_and_highest, team, ek_inout(double, 1, u), ek_value(bool, sums)) {
  double sum, highest, x, kept[64], moments[2];
  ek_loc(double) best;
  EK_VECTOR_FOR(team, k, 0, 64) {
    x = ek_at(u, k);
    kept[k] = x;
  }
  EK_VECTOR_REDUCE(team, k, 0, 64, sum, sum) sum += kept[k];
  EK_VECTOR_REDUCE(team, k, 0, 64, exact_sum, x) x += kept[k];
  EK_VECTOR_REDUCE(team, k, 0, 64, sum_array, moments) moments[k % 2] += kept[k];
  EK_SPREAD_REDUCE(team, k, 0, 64, maxloc, best) ek_keep_max(&best, ek_at(u, k), k);
  EK_SPREAD_REDUCE(team, k, 0, 64, max, highest) keep_higher(&highest, ek_at(u, k));
  EK_SINGLE(team) ek_at(u, 0) = sums ? sum + x - moments[0] - moments[1] : highest + best.value - 63;
}

EK_TEAM_FOR(step_in_loop, team, ek_out(double, 1, u), ek_value(bool, waits)) {
  EK_THREAD_FOR(team, j, 0, u.extent[0]) { /* !barrier_in_thread_loop */
    ek_at(u, j) = 1;
    if (waits) ek_barrier(team); /* !barrier_in_thread_loop */
  }
}

EK_KERNELS_END

MISTAKE(input_written, "write to a read-only view in kernel 'scale_input' on view .u. at \\((\\d+)\\).\n  item \\1 ") {
  const doubles u = ramp("u", EK_DEVICE, 100);
  if (wrong)
    scale_input(upto(100), u);
  else
    scale(upto(100), u);
  return sum_of(u) == 9900;
}

MISTAKE(bundle_written, "write to a read-only view in kernel 'flatten_input' on view .heights.(.|\n)*m.heights") {
  const mesh m = {ramp("heights", EK_DEVICE, 100)};
  (wrong ? flatten_input : flatten)(upto(100), m);
  return sum_of(m.heights) == 0;
}

MISTAKE(scatter_accessed, "plain access to a scatter view in kernel 'spread_out' on view .f. at \\(\\d+\\)") {
  const doubles f = ramp("f", EK_DEVICE, 100);
  spread_out(upto(100), f, wrong);
  return sum_of(f) == 5050;
}

/* The item is none of those that are held to the footprint's subscripts. */
MISTAKE(outside_footprint, "access outside the footprint in kernel 'copy_shifted' on view .from. at \\(5001\\)") {
  const doubles to = ramp("to", EK_DEVICE, 9000), from = ramp("from", EK_DEVICE, 9000);
  copy_shifted(upto(9000), to, from, -1);
  copy_shifted(upto(9000), to, from, wrong ? 5000 : -1);
  return element_of(to, 5000) == 5000;
}

MISTAKE(outside_slice, "access outside the footprint in kernel 'read_beyond' on view .whole. at \\(50\\)") {
  doubles to = ramp("to", EK_DEVICE, 100), half;
  ek_slice(&half, ramp("whole", EK_DEVICE, 100), EK_SPAN(0, 50));
  read_beyond(upto(50 + wrong), to, half);
  return sum_of(to) == 4950;
}

MISTAKE(global_written, "write to an EK_GLOBAL in kernel 'count_steps' on global .steps.") {
  return !count_steps(upto(10), wrong) && !ek_fence(exec);
}

MISTAKE(scan_writes_early, "write before a scan's final pass in kernel 'offsets' on view .x. at \\(\\d+\\)") {
  const doubles x = ramp("x", EK_DEVICE, 1000);
  offsets(upto(1000), NULL, x, wrong);
  return element_of(x, 999) == 999;
}

MISTAKE(result_in_vector_loop, "result updated in a vector loop in kernel 'count_cells' on .total.") {
  double rows = 0, total = 0;
  count_cells(league_of(1), &rows, &total, wrong);
  return rows == 8 && total == 512;
}

MISTAKE(local_in_vector_loop, "outer local updated in a vector loop in kernel 'sum_by_local' on .sum.") {
  const doubles u = ramp("u", EK_DEVICE, 64);
  wrong ? sum_by_local(league_of(1), u) : sum_and_highest(league_of(1), u, true);
  return element_of(u, 0) == 2016;
}

MISTAKE(local_through_helper, "outer local updated in a spread loop in kernel 'highest_by_helper' on .highest.") {
  const doubles u = ramp("u", EK_DEVICE, 64);
  wrong ? highest_by_helper(league_of(1), u) : sum_and_highest(league_of(1), u, false);
  return element_of(u, 0) == 63;
}

MISTAKE(barrier_in_thread_loop, "barrier inside a thread loop in kernel 'step_in_loop'") {
  const doubles u = ramp("u", EK_DEVICE, 100);
  step_in_loop(league_of(1), u, wrong);
  return sum_of(u) == 100;
}
