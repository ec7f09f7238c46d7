/* Device: included for ek_popc* ek_lead* ek_trail* ek_rotate* ek_reverse* ek_byte* ek_mult* ek_float* ek_double* */
/* Operations on bits, each an instruction or a few on any processor. All are defined for every input. */
#ifndef EK_KERNEL_BITS_H
#define EK_KERNEL_BITS_H

#include <einkorn/kernel/types.h>

#if EK_ON_DEVICE
#define EK_BY_SIDE_(device, host) (device)
#else
#define EK_BY_SIDE_(device, host) (host)
#endif

/* The number of ones. */
EK_INLINE_ int ek_popcount32(uint32_t x) { return EK_BY_SIDE_(::__popc(x), __builtin_popcount(x)); }
EK_INLINE_ int ek_popcount64(uint64_t x) { return EK_BY_SIDE_(::__popcll(x), __builtin_popcountll(x)); }

/* Zero has as many leading and trailing zeros as it has bits. */
EK_INLINE_ int ek_leading_zeros32(uint32_t x) { return EK_BY_SIDE_(::__clz((int)x), x ? __builtin_clz(x) : 32); }
EK_INLINE_ int ek_leading_zeros64(uint64_t x) {
  return EK_BY_SIDE_(::__clzll((long long)x), x ? __builtin_clzll(x) : 64);
}
EK_INLINE_ int ek_trailing_zeros32(uint32_t x) {
  return EK_BY_SIDE_(::__clz((int)::__brev(x)), x ? __builtin_ctz(x) : 32);
}
EK_INLINE_ int ek_trailing_zeros64(uint64_t x) {
  return EK_BY_SIDE_(::__clzll((long long)::__brevll(x)), x ? __builtin_ctzll(x) : 64);
}

/* The count may be negative, or wider than the word. */
EK_INLINE_ uint32_t ek_rotate_left32(uint32_t x, int by) { return x << (by & 31) | x >> (-(unsigned)by & 31); }
EK_INLINE_ uint64_t ek_rotate_left64(uint64_t x, int by) { return x << (by & 63) | x >> (-(unsigned)by & 63); }
EK_INLINE_ uint32_t ek_rotate_right32(uint32_t x, int by) { return x >> (by & 31) | x << (-(unsigned)by & 31); }
EK_INLINE_ uint64_t ek_rotate_right64(uint64_t x, int by) { return x >> (by & 63) | x << (-(unsigned)by & 63); }

/* The bytes in the opposite order. */
EK_INLINE_ uint16_t ek_byte_swap16(uint16_t x) { return (uint16_t)(x << 8 | x >> 8); }
EK_INLINE_ uint32_t ek_byte_swap32(uint32_t x) {
  return EK_BY_SIDE_(::__byte_perm(x, 0, 0x0123), __builtin_bswap32(x));
}
EK_INLINE_ uint64_t ek_byte_swap64(uint64_t x) {
  return EK_BY_SIDE_((uint64_t)ek_byte_swap32((uint32_t)x) << 32 | ek_byte_swap32((uint32_t)(x >> 32)),
                     __builtin_bswap64(x));
}

/* The bits in the opposite order. */
EK_INLINE_ uint64_t ek_reverse_bits64(uint64_t x) {
#if EK_ON_DEVICE
  return ::__brevll(x);
#else
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0F0F0F0F0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0F);
  return ek_byte_swap64(x);
#endif
}
EK_INLINE_ uint32_t ek_reverse_bits32(uint32_t x) {
  return EK_BY_SIDE_(::__brev(x), (uint32_t)(ek_reverse_bits64(x) >> 32));
}

/* The upper half of the full product. */
EK_INLINE_ uint32_t ek_multiply_high32(uint32_t a, uint32_t b) {
  return EK_BY_SIDE_(::__umulhi(a, b), (uint32_t)((uint64_t)a * b >> 32));
}
EK_INLINE_ uint64_t ek_multiply_high64(uint64_t a, uint64_t b) {
  return EK_BY_SIDE_(::__umul64hi(a, b), (uint64_t)((__uint128_t)a * b >> 64));
}

/* ek_float_to_bits, ek_float_from_bits, ek_double_to_bits and ek_double_from_bits give the same bits as another
 * type. */
#define EK_DEFINE_BIT_CAST_(To, name, From, intrinsic)                                 \
  EK_INLINE_ To name(From from) {                                                      \
    To to;                                                                             \
    EK_BY_SIDE_(to = (To)::intrinsic(+from), __builtin_memcpy(&to, &from, sizeof to)); \
    return to;                                                                         \
  }
EK_DEFINE_BIT_CAST_(uint32_t, ek_float_to_bits, float, __float_as_uint)
EK_DEFINE_BIT_CAST_(float, ek_float_from_bits, uint32_t, __uint_as_float)
EK_DEFINE_BIT_CAST_(uint64_t, ek_double_to_bits, double, __double_as_longlong)
EK_DEFINE_BIT_CAST_(double, ek_double_from_bits, uint64_t, __longlong_as_double)

#endif
