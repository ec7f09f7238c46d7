/* The host's stand-in for what a device compiler has built in. */
#ifndef EK_DEVICE_PRELUDE_CUH
#define EK_DEVICE_PRELUDE_CUH

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <einkorn/kernel/language.h>

#define __device__
#define __shared__ static

#define EK_INFF_ __builtin_inff()
#define EK_NANF_ __builtin_nanf("")
#define EK_INF_ __builtin_inf()
#define EK_NAN_ __builtin_nan("")

EK_INLINE_ void ek_assertion_failed_(const char *text, const char *file, int line, const char *function) {
  fprintf(stderr, "%s:%d: %s: assertion %s failed.\n", file, line, function, text);
  abort();
}

EK_INLINE_ void __trap() { abort(); }

EK_INLINE_ int __popc(unsigned x) { return __builtin_popcount(x); }
EK_INLINE_ int __popcll(uint64_t x) { return __builtin_popcountll(x); }
EK_INLINE_ int __clz(int x) { return x ? __builtin_clz(x) : 32; }
EK_INLINE_ int __clzll(int64_t x) { return x ? __builtin_clzll(x) : 64; }
EK_INLINE_ int __ffs(int x) { return __builtin_ffs(x); }
EK_INLINE_ int __ffsll(int64_t x) { return __builtin_ffsll(x); }
EK_INLINE_ unsigned __umulhi(unsigned a, unsigned b) { return (uint64_t)a * b >> 32; }
EK_INLINE_ uint64_t __umul64hi(uint64_t a, uint64_t b) { return (unsigned __int128)a * b >> 64; }

EK_INLINE_ uint64_t __brevll(uint64_t x) {
  uint64_t reversed = 0;
  for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
EK_INLINE_ unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

EK_INLINE_ unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned chosen = 0;
  for (int k = 0; k < 4; k++) chosen |= (((uint64_t)high << 32 | low) >> 8 * (selector >> 4 * k & 7) & 255) << 8 * k;
  return chosen;
}

EK_INLINE_ double __dmul_rn(double a, double b) { return a * b; }
EK_INLINE_ double __dadd_rn(double a, double b) { return a + b; }
EK_INLINE_ double __dsqrt_rn(double x) { return sqrt(x); }
EK_INLINE_ double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
EK_INLINE_ float __fmul_rn(float a, float b) { return a * b; }
EK_INLINE_ float __fadd_rn(float a, float b) { return a + b; }
EK_INLINE_ float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }

EK_INLINE_ long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
EK_INLINE_ double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
EK_INLINE_ int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
EK_INLINE_ float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
EK_INLINE_ unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
EK_INLINE_ float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }

#endif
