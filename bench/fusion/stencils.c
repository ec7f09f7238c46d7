/* Two steps on a square grid, with one kernel for each loop and each edge, and no wait. */
#include "workload.h"

EK_KERNELS_BEGIN

#define COURANT 0.4

EK_FOR(push_x, (j, i), ek_inout(double, 2, u), ek_in(double, 2, p)) {
  ek_at(u, j, i) -= COURANT * (ek_at(p, j, i) - ek_at(p, j, i - 1));
}

EK_FOR(push_y, (j, i), ek_inout(double, 2, v), ek_in(double, 2, p)) {
  ek_at(v, j, i) -= COURANT * (ek_at(p, j, i) - ek_at(p, j - 1, i));
}

EK_FOR(compress, (j, i), ek_inout(double, 2, p), ek_in(double, 2, u), ek_in(double, 2, v)) {
  ek_at(p, j, i) -= COURANT * (ek_at(u, j, i + 1) - ek_at(u, j, i) + ek_at(v, j + 1, i) - ek_at(v, j, i));
}

EK_FOR(smooth, (j, i), ek_out(double, 2, to), ek_in(double, 2, from)) {
  const double around = ek_at(from, j, i - 1) + ek_at(from, j, i + 1) + ek_at(from, j - 1, i) + ek_at(from, j + 1, i);
  ek_at(to, j, i) = 0.2 * (ek_at(from, j, i) + around);
}

EK_FOR(copy_row, (i), ek_inout(double, 2, x), ek_value(ek_index, to), ek_value(ek_index, from)) {
  ek_at(x, to, i) = ek_at(x, from, i);
}

EK_FOR(copy_column, (j), ek_inout(double, 2, x), ek_value(ek_index, to), ek_value(ek_index, from)) {
  ek_at(x, j, to) = ek_at(x, j, from);
}

EK_KERNELS_END

static void copy_edges(const state *s, ek_view(double, 2) x) {
  const ek_index last = s->n - 1;
  const ek_policy1 edge = ek_range(s->exec, 1, last);
  copy_row(edge, x, 0, 1);
  copy_row(edge, x, last, last - 1);
  copy_column(edge, x, 0, 1);
  copy_column(edge, x, last, last - 1);
}

void make_wave(state *s) { make_grids(s, 3); }

/* Sound on a staggered grid: seven launches. */
void wave_step(state *s) {
  const ek_index n = s->n;
  const ek_view(double, 2) p = s->grid[0], u = s->grid[1], v = s->grid[2];
  push_x(ek_range2(s->exec, 1, n - 1, 1, n), u, p);
  push_y(ek_range2(s->exec, 1, n, 1, n - 1), v, p);
  compress(ek_range2(s->exec, 1, n - 1, 1, n - 1), p, u, v);
  copy_edges(s, p);
}

void make_sweeps(state *s) { make_grids(s, 2); }

/* Four Jacobi sweeps, back and forth between two grids: twenty launches. */
void sweeps_step(state *s) {
  for (int sweep = 0; sweep < 4; sweep++) {
    smooth(ek_range2(s->exec, 1, s->n - 1, 1, s->n - 1), s->grid[1 - sweep % 2], s->grid[sweep % 2]);
    copy_edges(s, s->grid[1 - sweep % 2]);
  }
}
