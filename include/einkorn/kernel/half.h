/* Device: included for ek_half_* ek_bfloat16_* */
/* Conversions of the 16-bit storage types: ek_half is IEEE binary16, and ek_bfloat16 is the upper half of a float.
 * Narrowing rounds once, to nearest even. Every processor gives the same bits, but for the payload of a widened NaN. */
#ifndef EK_KERNEL_HALF_H
#define EK_KERNEL_HALF_H

#include <einkorn/kernel/bits.h>

/* What any NaN narrows to, in both types. */
#define EK_NAN16_ 0x7FFF

/* Rounds x / 2^shift to nearest even. It needs 0 < shift < 32, and that x + 2^(shift - 1) does not overflow. */
EK_INLINE_ uint32_t ek_round_off_(uint32_t x, uint32_t shift) {
  return (x + (1U << (shift - 1)) - 1 + (x >> shift & 1)) >> shift;
}

/* Rounds to odd at 13 bits, which is enough for a second rounding to either type to be right, and which a float holds
 * exactly down to sizes that both round to zero. Comparing with (double)(float)x would do too, but GCC 12 drops that
 * round trip when it vectorises one. */
EK_INLINE_ float ek_narrow_to_odd_(double x) {
  const uint64_t bits = ek_double_to_bits(x), dropped = ((uint64_t)1 << 40) - 1;
  return (float)ek_double_from_bits((bits | ((bits & dropped) + dropped)) & ~dropped);
}

/* Widens exactly. */
EK_INLINE_ float ek_half_to_float(ek_half x) {
#if EK_ON_DEVICE && defined(__CUDA_ARCH__)
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
#else
  const uint32_t size = x.bits & 0x7FFFU, sign = (x.bits & 0x8000U) << 16;
  const uint32_t subnormal = ek_float_to_bits((float)(int)size * 0x1p-24F);
  const uint32_t normal = (size << 13) + ((size < 0x7C00 ? 127U - 15 : 255U - 31) << 23);
  const uint32_t is_subnormal = 0U - (size < 0x400);
  return ek_float_from_bits(sign | (subnormal & is_subnormal) | (normal & ~is_subnormal));
#endif
}

/* Keeps subnormals, and overflows to infinity. */
EK_INLINE_ ek_half ek_half_from_float(float x) {
  ek_half narrow;
#if EK_ON_DEVICE && defined(__CUDA_ARCH__)
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
#else
  const uint32_t bits = ek_float_to_bits(x), size = bits & 0x7FFFFFFF, exponent = size >> 23;
  uint32_t rounded = 0;
  if (exponent > 127 + 15)
    rounded = 0x7C00;
  else if (exponent > 127 - 15)
    rounded = ek_round_off_(size - ((127U - 15) << 23), 13);
  else if (exponent >= 127 - 25)
    rounded = ek_round_off_((size & 0x7FFFFF) | 0x800000, 126 - exponent);
  narrow.bits = (uint16_t)(size > 0x7F800000 ? EK_NAN16_ : (bits >> 16 & 0x8000) | rounded);
#endif
  return narrow;
}

/* Widens exactly. */
EK_INLINE_ float ek_bfloat16_to_float(ek_bfloat16 x) { return ek_float_from_bits((uint32_t)x.bits << 16); }

/* Keeps subnormals, and overflows to infinity. */
EK_INLINE_ ek_bfloat16 ek_bfloat16_from_float(float x) {
  const uint32_t bits = ek_float_to_bits(x);
  const ek_bfloat16 narrow = {(uint16_t)((bits & 0x7FFFFFFF) > 0x7F800000 ? EK_NAN16_ : ek_round_off_(bits, 16))};
  return narrow;
}

/* One rounding, where going through a float would make two. */
EK_INLINE_ ek_half ek_half_from_double(double x) { return ek_half_from_float(ek_narrow_to_odd_(x)); }
EK_INLINE_ ek_bfloat16 ek_bfloat16_from_double(double x) { return ek_bfloat16_from_float(ek_narrow_to_odd_(x)); }

#endif
