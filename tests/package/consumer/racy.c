/* A missing atomic, for the checker to find. This is C and C++. */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN
EK_FOR(deposit, (i), ek_inout(double, 1, rho)) { ek_at(rho, 3 + 0 * i) += 1; }
EK_FOR(clear, (i, j), ek_out(double, 2, grid)) { ek_at(grid, i, j + 1) = 0; }
EK_KERNELS_END

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  ek_view(double, 1) rho;
  ek_view(double, 2) grid;
  ek_alloc(&rho, "rho", ek_default_exec(), 8);
  ek_alloc(&grid, "grid", ek_default_exec(), 2, 4);
  deposit(ek_range(ek_default_exec(), 0, 100), rho);
  clear(ek_range2(ek_default_exec(), 0, 1, 0, 4), grid);
  ek_release(rho, grid);
  return ek_finalize();
}
