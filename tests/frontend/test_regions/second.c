/* A second unit, which has other meanings for the first one's names. */
#undef NDEBUG
#define NDEBUG 1
#include "common.h"

#include <assert.h>

EK_KERNELS_BEGIN;
static const int table[] = {7, 8};
enum { LINE = __LINE__ + 1 };
static double f(int i) {
  assert(not_even_declared);
  return force((particle){table[i], 0});
}
EK_KERNELS_END;

ek_kernel_site second_site(void) { return (ek_kernel_site){ek_unit_, "f", __FILE__, LINE}; }
double second_f(int i) { return f(i); }
