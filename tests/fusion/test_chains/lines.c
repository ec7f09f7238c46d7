/* Kernels whose indices are not their subscripts: boundaries, loops along a line, and rearrangements of a plane. */
#include "run.h"

EK_KERNELS_BEGIN

EK_FOR(row_sums, (i), ek_inout(double, 2, to), ek_in(double, 2, x), ek_value(ek_index, lo), ek_value(ek_index, hi)) {
  double sum = 0;
  for (ek_index j = lo; j < hi; j++) sum += ek_at(x, i, j);
  if (lo < hi) ek_at(to, i, lo) += 0.1 * sum;
}

EK_FOR(sweep, (j), ek_inout(double, 2, to), ek_in(double, 2, x), ek_value(ek_index, lo), ek_value(ek_index, hi)) {
  for (ek_index i = lo + 1; i < hi; i++) ek_at(to, i, j) = 0.5 * ek_at(to, i - 1, j) + 0.7 * ek_at(x, i, j);
}

EK_FOR(outer_product, (i, j), ek_inout(double, 2, to), ek_in(double, 2, x), ek_in(double, 2, y),
       ek_value(ek_index, row), ek_value(ek_index, column)) {
  ek_at(to, i, j) += ek_at(x, i, column) * ek_tanh(ek_at(y, row, j));
}

EK_FOR(transpose, (i, j), ek_inout(double, 2, to), ek_in(double, 2, x)) { ek_at(to, i, j) -= 0.6 * ek_at(x, j, i); }

/* The boundaries have a depth that is a value, one that is a constant, and none. */
EK_FOR(rows, (j), ek_out(double, 2, to), ek_in(double, 2, x), ek_value(int, at), ek_value(int, from),
       ek_value(int, depth)) {
  for (int k = 0; k < depth; k++) ek_at(to, at + k, j) = 0.9 * ek_at(x, from - k, j);
}

EK_FOR(columns, (i), ek_out(double, 2, to), ek_in(double, 2, x), ek_value(int, at), ek_value(int, from)) {
  for (int k = 0; k < 3; k++) ek_at(to, i, at + k) = 0.9 * ek_at(x, i, from - k);
}

EK_FOR(first_face, (j, k), ek_out(double, 3, to), ek_in(double, 3, x), ek_value(int, at), ek_value(int, from)) {
  ek_at(to, at, j, k) = 0.9 * ek_at(x, from, j, k);
}

EK_FOR(middle_face, (i, k), ek_out(double, 3, to), ek_in(double, 3, x), ek_value(int, at), ek_value(int, from)) {
  ek_at(to, i, at, k) = 0.9 * ek_at(x, i, from, k);
}

EK_FOR(last_face, (i, j), ek_out(double, 3, to), ek_in(double, 3, x), ek_value(int, at), ek_value(int, from)) {
  ek_at(to, i, j, at) = 0.9 * ek_at(x, i, j, from);
}

EK_KERNELS_END

static ek_policy1 line(const launch *l, int d) { return ek_range(l->exec, l->op.lo[d], l->op.hi[d]); }

static ek_policy2 plane(const launch *l, int first, int second) {
  const operation *const op = &l->op;
  return (ek_policy2){l->exec, {op->lo[first], op->lo[second]}, {op->hi[first], op->hi[second]}, op->hints};
}

ek_status launch_on_plane(const launch *l) {
  DECLARE_OPERANDS(l, 2);
  const operation *const op = &l->op;
  switch (op->kind) {
  case do_row_sums: return row_sums(line(l, 0), to, x, op->lo[1], op->hi[1]);
  case do_sweep: return sweep(line(l, 1), to, x, op->lo[0], op->hi[0]);
  case do_outer_product: return outer_product(plane(l, 0, 1), to, x, y, op->hi[0] - 1, op->lo[1]);
  default: return transpose(plane(l, 0, 1), to, x);
  }
}

ek_status launch_on_edge(const launch *l) {
  const int at = l->op.number[0], from = l->op.number[1], dimension = l->op.number[2];
  if (l->op.rank == 2) {
    DECLARE_OPERANDS(l, 2);
    return dimension == 0 ? rows(line(l, 1), to, x, at, from, HALO) : columns(line(l, 0), to, x, at, from);
  }
  DECLARE_OPERANDS(l, 3);
  const int inmost = at == ek_begin(to, dimension) ? at + HALO - 1 : at;
  if (dimension == 0) return first_face(plane(l, 1, 2), to, x, inmost, from);
  return (dimension == 1 ? middle_face : last_face)(plane(l, 0, 3 - dimension), to, ek_const(x), inmost, from);
}
