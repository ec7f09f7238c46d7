/* Kernels on arrays of rank 1. Most have a footprint that is hard or impossible to know, or items that cooperate. */
#include "run.h"

EK_KERNELS_BEGIN

enum { TEAM_ITEMS = 200 };

typedef struct holder {
  double *hidden;
} holder;

static inline ek_index bin_of(double value, ek_index bins) {
  return (ek_index)(ek_double_to_bits(value) % (uint64_t)bins);
}

EK_FOR(flat_stencil, (int j, int i), ek_inout(double, 1, to), ek_in(double, 1, x), ek_value(int, width)) {
  const int k = i + j * width;
  ek_at(to, k) += 0.3 * (ek_at(x, k - 1) - ek_at(x, k + 1)) + 0.2 * (ek_at(x, k + width) - ek_at(x, k - width));
}

EK_FOR(gather, (i), ek_inout(double, 1, to), ek_in(double, 1, x), ek_in(int, 1, order)) {
  ek_at(to, i) -= 0.6 * ek_at(x, ek_at(order, i));
}

EK_FOR(permute, (i), ek_out(double, 1, to), ek_in(double, 1, x), ek_in(int, 1, order)) {
  ek_at(to, ek_at(order, i)) = ek_at(x, i);
}

EK_FOR(read_pointer, (i), ek_inout(double, 1, to), ek_pointer(double, x)) { ek_at(to, i) += 0.5 * x[i + 1]; }

EK_FOR(write_pointer, (i), ek_pointer(double, to), ek_in(double, 1, x)) { to[i - 1] += 0.5 * ek_at(x, i); }

EK_FOR(hidden_pointer, (i), ek_value(holder, to), ek_in(double, 1, x)) { to.hidden[i + 1] -= 0.5 * ek_at(x, i); }

EK_FOR(past_address, (i), ek_inout(double, 1, to), ek_in(double, 1, x)) {
  const double *const mine = &ek_at(x, i);
  to.data[i - 1] += 0.5 * mine[1];
}

EK_SCAN(scan, (i), (ek_sum(double, sum)), final, ek_inout(double, 1, to), ek_in(double, 1, x)) {
  const double mine = ek_at(x, i);
  *sum += 0.001 * mine;
  if (final) ek_at(to, i) = mine - *sum;
}

/* Each team reverses its items through scratch. */
EK_TEAM_REDUCE(reverse_blocks, team, (ek_sum(double, sum)), ek_inout(double, 1, to), ek_in(double, 1, x),
               ek_value(ek_index, lo), ek_value(ek_index, hi), ek_scratch(double, 1, saved)) {
  const ek_index first = lo + team.league_rank * TEAM_ITEMS, items = hi - first < TEAM_ITEMS ? hi - first : TEAM_ITEMS;
  EK_THREAD_FOR(team, k, 0, items) {
    ek_at(saved, k) = ek_at(x, first + k);
  }
  ek_barrier(team);
  EK_THREAD_FOR(team, k, 0, items) {
    ek_at(to, first + k) += 0.5 * ek_at(saved, items - 1 - k);
  }
  EK_SINGLE(team) {
    *sum += ek_at(saved, 0);
  }
}

EK_FOR(tally, (i), ek_inout(int, 1, counts), ek_in(double, 1, x)) {
  ek_atomic_inc(&ek_at(counts, bin_of(ek_at(x, i), counts.extent[0])));
}

EK_FOR(count, (i), ek_inout(int, 1, counts), ek_in(double, 1, x)) {
  if (ek_at(x, i) > 0.5) ek_atomic_inc(&ek_at(counts, 0));
}

EK_FOR(scatter, (i), ek_scatter(int, 1, counts), ek_in(double, 1, x), ek_value(ek_index, bins)) {
  ek_scatter_add(counts, 1, bin_of(ek_at(x, i), bins));
}

EK_FOR(add_counts, (i), ek_inout(double, 1, to), ek_in(int, 1, counts)) {
  ek_at(to, i) += 1e-5 * (ek_at(counts, 0) - ek_at(counts, i % counts.extent[0]));
}

EK_FOR(mix_scalars, (i), ek_inout(double, 1, scalars), ek_in(double, 1, x), ek_value(int, from)) {
  ek_at(scalars, i) += 0.5 * ek_at(scalars, from) + ek_at(x, x.extent[0] / 2);
}

EK_KERNELS_END

/* The rows are the array's own, if it has any. */
static ek_status launch_flat_stencil(const launch *l, ek_view(double, 1) to, ek_view(double, 1) x) {
  const chain *const c = l->world->chain;
  const ek_index width = c->rank == 1 ? 3 : c->extent[c->layout[l->array] == EK_LEFT ? 0 : c->rank - 1];
  const int margin = l->op.number[0] < 0; /* without one, a row's last item reads the next row's first element */
  return flat_stencil(ek_range2(l->exec, 1, c->cells / width - 1, margin, width - margin), to, x, (int)width);
}

ek_status launch_on_flat(const launch *l) {
  DECLARE_OPERANDS(l, 1);
  const operation *const op = &l->op;
  const world *const w = l->world;
  const ek_index lo = op->lo[0], hi = op->hi[0], teams = hi > lo ? (hi - lo + TEAM_ITEMS - 1) / TEAM_ITEMS : 0;
  const ek_policy1 range = {l->exec, {lo}, {hi}, op->hints};
  switch (op->kind) {
  case do_flat_stencil: return launch_flat_stencil(l, to, x);
  case do_gather: return gather(range, to, x, w->order);
  case do_permute: return permute(range, to, x, w->order);
  case do_read_pointer: return read_pointer(range, to, x.data);
  case do_write_pointer: return write_pointer(range, to.data, x);
  case do_hidden_pointer: return hidden_pointer(range, (holder){to.data}, x);
  case do_past_address: return past_address(range, to, x);
  case do_scan: return scan(range, RESULT(l), to, x);
  case do_team:
    return reverse_blocks(ek_teams(l->exec, teams, EK_AUTO, 1), RESULT(l), to, x, lo, hi, ek_shape(TEAM_ITEMS));
  case do_tally: return tally(range, w->counts, x);
  case do_count: return count(range, w->counts, x);
  case do_scatter: return scatter(range, w->counts, x, BINS);
  case do_add_counts: return add_counts(range, to, w->counts);
  default: return mix_scalars(ek_range(l->exec, op->scalar, op->scalar + 1), w->scalars, x, (op->scalar + 1) % SCALARS);
  }
}
