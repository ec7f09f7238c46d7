/* The vector operations of conjugate gradients. */
#include "vectors.h"

EK_KERNELS_BEGIN

EK_FOR(assign, (j, i), ek_out(double, 2, y), ek_in(double, 2, x)) { ek_at(y, j, i) = ek_at(x, j, i); }

EK_FOR(add_multiple, (j, i), ek_inout(double, 2, y), ek_value(double, a), ek_in(double, 2, x)) {
  ek_at(y, j, i) += a * ek_at(x, j, i);
}

EK_FOR(scale_and_add, (j, i), ek_inout(double, 2, y), ek_value(double, a), ek_in(double, 2, x)) {
  ek_at(y, j, i) = ek_at(x, j, i) + a * ek_at(y, j, i);
}

EK_REDUCE(sum_products, (j, i), (ek_sum(double, sum)), ek_in(double, 2, x), ek_in(double, 2, y)) {
  *sum += ek_at(x, j, i) * ek_at(y, j, i);
}

EK_KERNELS_END

void copy(ek_policy2 cells, field y, field x) { assign(cells, y, x); }

void axpy(ek_policy2 cells, field y, double a, field x) { add_multiple(cells, y, a, x); }

void xpay(ek_policy2 cells, field y, double a, field x) { scale_and_add(cells, y, a, x); }

double dot(ek_policy2 cells, field x, field y) {
  double sum;
  sum_products(cells, &sum, x, y);
  return sum;
}
