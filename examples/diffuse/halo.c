/* One kernel for each edge. The five-point stencil never reads a corner. */
#include "halo.h"

EK_KERNELS_BEGIN

EK_FOR(west_halo, (j), ek_inout(double, 2, x)) { ek_at(x, j, 0) = ek_at(x, j, 1); }

EK_FOR(east_halo, (j), ek_inout(double, 2, x), ek_value(int, n)) { ek_at(x, j, n + 1) = ek_at(x, j, n); }

EK_FOR(south_halo, (i), ek_inout(double, 2, x)) { ek_at(x, 0, i) = ek_at(x, 1, i); }

EK_FOR(north_halo, (i), ek_inout(double, 2, x), ek_value(int, n)) { ek_at(x, n + 1, i) = ek_at(x, n, i); }

EK_KERNELS_END

void update_halo(ek_exec *exec, field x, int size) {
  const ek_policy1 edge = ek_range(exec, 1, size + 1);
  west_halo(edge, x);
  east_halo(edge, x, size);
  south_halo(edge, x);
  north_halo(edge, x, size);
}
