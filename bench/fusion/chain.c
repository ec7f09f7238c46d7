/* Six vector operations, the last a dot product on the host. The numbers stay bounded however often they repeat. */
#include "workload.h"

EK_KERNELS_BEGIN

static inline double combined(double a, double x, double b, double y) { return a * x + b * y; }

EK_FOR(axpby, (i), ek_inout(double, 1, y), ek_value(double, a), ek_in(double, 1, x), ek_value(double, b)) {
  ek_at(y, i) = combined(a, ek_at(x, i), b, ek_at(y, i));
}

EK_FOR(multiply, (i), ek_out(double, 1, z), ek_in(double, 1, x), ek_in(double, 1, y)) {
  ek_at(z, i) = ek_at(x, i) * ek_at(y, i);
}

EK_FOR(shift, (i), ek_inout(double, 1, x), ek_value(double, by)) { ek_at(x, i) += by; }

EK_REDUCE(dot, (i), (ek_sum(double, sum)), ek_in(double, 1, x), ek_in(double, 1, y)) {
  *sum += ek_at(x, i) * ek_at(y, i);
}

EK_REDUCE(all_six, (i), (ek_sum(double, sum)), ek_in(double, 1, x), ek_inout(double, 1, y), ek_out(double, 1, z),
          ek_inout(double, 1, w), ek_value(double, a), ek_value(double, b)) {
  const double first_y = combined(a, ek_at(x, i), b, ek_at(y, i));
  const double new_z = ek_at(x, i) * first_y + a;
  const double new_w = combined(b, new_z, a, ek_at(w, i));
  const double new_y = combined(a, new_w, b, first_y);
  ek_at(y, i) = new_y, ek_at(z, i) = new_z, ek_at(w, i) = new_w;
  *sum += new_y * new_w;
}

EK_KERNELS_END

static const double small = 0.3, large = 0.6;

void make_chain(state *s) { make_vectors(s, 4); }

void chain_step(state *s) {
  const ek_policy1 all = ek_range(s->exec, 0, s->n);
  const ek_view(double, 1) x = s->vector[0], y = s->vector[1], z = s->vector[2], w = s->vector[3];
  axpby(all, y, small, x, large);
  multiply(all, z, x, y);
  shift(all, z, small);
  axpby(all, w, large, z, small);
  axpby(all, y, small, w, large);
  dot(all, &s->result, y, w);
}

void chain_by_hand(state *s) {
  all_six(ek_range(s->exec, 0, s->n), &s->result, s->vector[0], s->vector[1], s->vector[2], s->vector[3], small, large);
}
