/* Work that offers nothing to fuse, and so shows what holding launches back costs. */
#include "workload.h"

EK_KERNELS_BEGIN

EK_FOR(choose_neighbours, (i), ek_out(int, 1, order)) {
  ek_at(order, i) = (int)((i + i * 7919 % 1009) % order.extent[0]);
}

EK_FOR(gather, (i), ek_out(double, 1, to), ek_in(double, 1, from), ek_in(int, 1, order)) {
  ek_at(to, i) = 0.5 * (ek_at(from, i) + ek_at(from, ek_at(order, i)));
}

EK_FOR(relax, (i), ek_inout(double, 1, x)) { ek_at(x, i) = 0.5 * ek_at(x, i) + 0.25; }

EK_REDUCE(relax_and_sum, (i), (ek_sum(double, sum)), ek_inout(double, 1, x)) {
  ek_at(x, i) = 0.5 * ek_at(x, i) + 0.25;
  *sum += ek_at(x, i);
}

EK_KERNELS_END

void make_gathers(state *s) {
  make_vectors(s, 2);
  ek_alloc(&s->order, "order", s->exec, s->n);
  choose_neighbours(ek_range(s->exec, 0, s->n), s->order);
}

void gathers_step(state *s) {
  gather(ek_range(s->exec, 0, s->n), s->vector[1], s->vector[0], s->order);
  gather(ek_range(s->exec, 0, s->n), s->vector[0], s->vector[1], s->order);
}

void make_waits(state *s) { make_vectors(s, 1); }

void fenced_step(state *s) {
  relax(ek_range(s->exec, 0, s->n), s->vector[0]);
  ek_fence(s->exec);
}

void reduced_step(state *s) { relax_and_sum(ek_range(s->exec, 0, s->n), &s->result, s->vector[0]); }
