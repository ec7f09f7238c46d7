/* A second unit, which has other meanings for the first one's names. */
#undef NDEBUG
#define NDEBUG 1
#include "common.h"

#include <assert.h>

EK_KERNELS_BEGIN;
static const int table[] = {7, 8};
static double f(int i) {
  assert(not_even_declared);
  return force((particle){table[i], 0});
}
EK_FOR(k, (i), ek_out(double, 1, v)) { ek_at(v, i) = f((int)i); }
EK_KERNELS_END;

ek_kernel_site second_site(void) { return (ek_kernel_site){.unit = ek_unit_, .name = "k", .file = __FILE__}; }
double second_f(int i) { return f(i); }
