/* Bounds, lifetime, memory that nothing wrote, and memory that is out of reach. */
#include "program.h"

EK_KERNELS_BEGIN

EK_FOR(set_ones, (i), ek_out(double, 1, u)) { ek_at(u, i) = 1; } /* !range_too_long */

EK_FOR(look_left, (i, j), ek_out(double, 2, to), ek_in(double, 2, from)) {
  ek_at(to, i, j) = ek_at(from, i, j - 1); /* !column_out_of_bounds */
}

EK_FOR(look_right, (i, j), ek_out(double, 2, to), ek_in(double, 2, from)) {
  ek_at(to, i, j) = ek_at(from, i, j + 1); /* !column_past_the_end */
}

EK_FOR(set_raw, (i), ek_pointer(float, x)) { x[i] = 1; } /* !pointer_out_of_bounds !pointer_freed */

EK_TEAM_FOR(fill_tiles, team, ek_scratch(int, 1, tile), ek_scratch(int, 1, other), ek_value(int, count)) {
  int *const cells = tile.data;
  EK_THREAD_FOR(team, j, 0, count) cells[j] = 1; /* !scratch_out_of_bounds */
}

EK_FOR(add_one, (i), ek_inout(double, 1, u)) { ek_at(u, i) += 1; } /* !unwritten_view */

EK_FOR(count_in, (i), ek_inout(int, 1, counts)) { ek_atomic_inc(&ek_at(counts, i % 4)); } /* !unwritten_counter */

EK_TEAM_FOR(tally, team, ek_out(int, 1, out), ek_scratch(int, 1, counts), ek_value(ek_index, zeroing)) {
  EK_THREAD_FOR(team, j, 0, 64) {
    if (team.league_rank < zeroing) ek_at(counts, j) = 0;
  }
  ek_barrier(team);
  EK_THREAD_FOR(team, j, 0, 64) ek_at(counts, j) += 1; /* !unwritten_scratch */
  ek_barrier(team);
  EK_SINGLE(team) ek_at(out, team.league_rank) = ek_at(counts, 63);
}

typedef struct material {
  const double *coefficients;
  int count;
} material;
EK_VIEW_TYPES(material)

EK_FOR(by_value, (i), ek_out(double, 1, u), ek_value(material, m)) {
  ek_at(u, i) = m.coefficients[i % m.count]; /* !stack_pointer_in_struct !constant_table_in_struct !null_in_struct */
}

EK_FOR(by_element, (i), ek_out(double, 1, u), ek_in(material, 1, materials)) {
  ek_at(u, i) = ek_at(materials, 0).coefficients[i % 2]; /* !heap_pointer_in_element */
}

typedef struct grid {
  ek_view(double, 1) heights;
} grid;

EK_FOR(by_hidden_view, (i), ek_out(double, 1, u), ek_value(grid, g)) {
  ek_at(u, i) = ek_at(g.heights, i); /* !host_view_in_value !released_view_in_value */
}

EK_KERNELS_END

static ek_view(double, 2) table(const char *label) {
  ek_view(double, 2) made;
  ek_alloc(&made, label, exec, 10, 10);
  ek_fill(made, 1.0);
  return made;
}

static bool is_one(ek_view(double, 2) cells) {
  double value = 0;
  ek_get(&value, cells, 5, 5);
  return value == 1;
}

MISTAKE(range_too_long, "out of bounds in kernel 'set_ones' on view .u. at \\(1001\\).\n  item 1001 writes ") {
  const doubles u = ramp("u", EK_DEVICE, 1001);
  set_ones(upto(1001 + wrong), u);
  return sum_of(u) == 1001;
}

/* These two stay within the block. */
MISTAKE(column_out_of_bounds,
        "out of bounds in kernel 'look_left' on view .from. at \\((\\d), -1\\).\n  item \\(\\1, 0\\)") {
  const ek_view(double, 2) to = table("to");
  look_left(ek_range2(exec, 1, 9, wrong ? 0 : 1, 10), to, table("from"));
  return is_one(to);
}

MISTAKE(column_past_the_end, "out of bounds in kernel 'look_right' on view .from. at \\(\\d, 10\\)") {
  const ek_view(double, 2) to = table("to");
  look_right(ek_range2(exec, 1, 9, 0, wrong ? 10 : 9), to, table("from"));
  return is_one(to);
}

MISTAKE(pointer_out_of_bounds, "out of bounds in kernel 'set_raw' on memory .x. at \\(100\\)") {
  float *const x = ek_malloc(exec, EK_SHARED, 100 * sizeof *x, "x");
  set_raw(upto(100 + wrong), x);
  ek_fence(exec);
  return x[99] == 1;
}

MISTAKE(scratch_out_of_bounds, "out of bounds in kernel 'fill_tiles' on scratch .tile. at \\(64\\)") {
  return !fill_tiles(league_of(2), ek_shape(64), ek_shape(64), 64 + wrong) && !ek_fence(exec);
}

MISTAKE(host_out_of_bounds, "out of bounds in host code on view .h. at \\(-1\\)") {
  double *const h = ramp("h", EK_HOST, 100).data;
  return h[wrong ? -1 : 0] == 0; /* !host_out_of_bounds */
}

MISTAKE(pointer_freed, "use after release in kernel 'set_raw' on memory .x. at \\(\\d+\\)") {
  float *const x = ek_malloc(exec, EK_DEVICE, 100 * sizeof *x, "x");
  if (wrong) ek_free(x); /* !pointer_freed */
  ek_malloc(exec, EK_DEVICE, 100 * sizeof *x, "another");
  return !set_raw(upto(100), x) && !ek_fence(exec);
}

MISTAKE(host_use_after_release, "use after release in host code on view .h. at \\(3\\)") {
  const doubles h = ramp("h", EK_HOST, 100);
  if (wrong) ek_release(h); /* !host_use_after_release */
  ramp("another", EK_HOST, 100);
  return ek_at(h, 3) == 3; /* !host_use_after_release */
}

MISTAKE(released_view_in_value, "use after release in kernel 'by_hidden_view' on view .heights. at \\(\\d+\\)") {
  doubles u = ramp("u", EK_DEVICE, 100), heights = ramp("heights", EK_DEVICE, 100);
  const grid g = {heights};
  if (wrong) ek_resize(&heights, 200); /* !released_view_in_value */
  by_hidden_view(upto(100), u, g);
  return sum_of(u) == 4950;
}

MISTAKE(unwritten_view, "read of unwritten memory in kernel 'add_one' on view .u. at \\((\\d+)\\).\n  item \\1 reads") {
  doubles u;
  ek_alloc_with(&u, "u", EK_OPTIONS(.no_zero = wrong), 1000);
  add_one(upto(1000), u);
  return sum_of(u) == 1000;
}

MISTAKE(unwritten_counter, "read of unwritten memory in kernel 'count_in' on view .counts. at \\([0-3]\\)") {
  ints counts;
  ek_alloc_with(&counts, "counts", EK_OPTIONS(.no_zero = wrong), 4);
  count_in(upto(100), counts);
  int first = 0;
  ek_get(&first, counts, 0);
  return first == 25;
}

MISTAKE(unwritten_scratch, "read of unwritten memory in kernel 'tally' on scratch .counts. at \\(\\d+\\)") {
  ints out;
  ek_alloc(&out, "out", exec, 3);
  tally(league_of(3), out, ek_shape(64), wrong ? 2 : 3);
  int last = 0;
  ek_get(&last, out, 2);
  return last == 1;
}

MISTAKE(unwritten_in_algorithm, "read of unwritten memory in kernel 'ek_\\w+' on view .u. at \\(99\\)") {
  doubles u;
  ek_alloc_with(&u, "u", EK_OPTIONS(.no_zero = true), 100);
  set_ones(upto(100 - wrong), u);
  double sum = 0;
  ek_reduce_sum(exec, &sum, u); /* !unwritten_in_algorithm */
  return sum == 100;
}

MISTAKE(unwritten_element_fetched, "read of unwritten memory in a copy or fill on view .u. at \\(99\\)") {
  doubles u;
  ek_alloc_with(&u, "u", EK_OPTIONS(.no_zero = true), 100);
  set_ones(upto(100 - wrong), u);
  double last = 0;
  ek_get(&last, u, 99); /* !unwritten_element_fetched */
  return last == 1;
}

/* A plain copy and a strided one each carry the hole along. */
MISTAKE(unwritten_after_copies, "read of unwritten memory in host code on view .host. at \\(98\\)") {
  doubles u, even, host;
  ek_alloc_with(&u, "u", EK_OPTIONS(.no_zero = true), 50);
  set_ones(upto(49), u);
  const doubles spread = ramp("spread", EK_DEVICE, 100);
  ek_slice(&even, spread, EK_STEP(0, 100, 2));
  ek_copy(even, u);
  ek_alloc(&host, "host", ek_host_exec(), 100);
  ek_copy(host, spread);
  return ek_at(host, wrong ? 98 : 96) == 1 && ek_at(host, 99) == 99; /* !unwritten_after_copies */
}

MISTAKE(host_reads_device, "device memory reached in host code on view .u. at \\(5\\)") {
  const doubles u = ramp("u", wrong ? EK_DEVICE : EK_SHARED, 100);
  return ek_at(u, 5) == 5; /* !host_reads_device */
}

static bool sums_to_200(material m) {
  const doubles u = ramp("u", EK_DEVICE, 100);
  by_value(upto(100), u, m);
  return sum_of(u) == 200;
}

static const double *on_device(const double *pair) {
  return memcpy(ek_malloc(exec, EK_SHARED, 2 * sizeof *pair, "pair"), pair, 2 * sizeof *pair);
}

MISTAKE(stack_pointer_in_struct,
        "host memory reached in kernel 'by_value' on what its argument m points to, at \\([01]") {
  const double pair[] = {1, 3};
  return sums_to_200((material){wrong ? pair : on_device(pair), 2});
}

MISTAKE(constant_table_in_struct, "host memory reached in kernel 'by_value' on what its argument m points to") {
  static const double pair[] = {1, 3};
  return sums_to_200((material){wrong ? pair : on_device(pair), 2});
}

MISTAKE(null_in_struct, "null pointer in kernel 'by_value'") {
  return sums_to_200((material){wrong ? NULL : on_device((const double[]){1, 3}), 2});
}

MISTAKE(heap_pointer_in_element,
        "host memory reached in kernel 'by_element' on what view .materials. at \\(0\\) points to") {
  double *const pair = malloc(2 * sizeof *pair);
  if (!pair) return false;
  pair[0] = 1, pair[1] = 3;
  const doubles u = ramp("u", EK_DEVICE, 100);
  ek_view(material, 1) materials;
  ek_alloc(&materials, "materials", exec, 1);
  ek_fill(materials, ((material){wrong ? pair : on_device(pair), 2}));
  by_element(upto(100), u, materials);
  const bool right = sum_of(u) == 200;
  free(pair);
  return right;
}

MISTAKE(host_view_in_value, "host memory reached in kernel 'by_hidden_view' on view .heights. at \\(\\d+\\)") {
  const doubles u = ramp("u", EK_DEVICE, 100);
  by_hidden_view(upto(100), u, (grid){ramp("heights", wrong ? EK_HOST : EK_DEVICE, 100)});
  return sum_of(u) == 4950;
}
