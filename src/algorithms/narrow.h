/* Rounding to a floating type that is a value. */
#ifndef EK_ALGORITHMS_NARROW_H
#define EK_ALGORITHMS_NARROW_H

#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

/* Rounds *x to a floating type of `size` bytes, and gives its bits there. */
EK_INLINE_ uint64_t ek_narrow(double *x, int type, int size) {
  if (size == 8) return ek_double_to_bits(*x);
  if (size == 4) {
    const float single = (float)*x;
    *x = ek_unfused_((double)single, 1); /* GCC 12 drops a bare round trip when it vectorises one */
    return ek_float_to_bits(single);
  }
  const ek_half half = ek_half_from_double(*x);
  const ek_bfloat16 brain = ek_bfloat16_from_double(*x);
  *x = (double)(type == EK_TYPE_HALF ? ek_half_to_float(half) : ek_bfloat16_to_float(brain));
  return type == EK_TYPE_HALF ? half.bits : brain.bits;
}

EK_KERNELS_END

#endif
