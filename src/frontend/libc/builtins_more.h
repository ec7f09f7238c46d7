/* Device: included for __builtin_* ckd_* */
/* The common built-in functions of GCC and Clang, and C23's <stdckdint.h>. */
#if !defined(EK_LIBC_BUILTINS_MORE_H) && !defined(__cplusplus)
#define EK_LIBC_BUILTINS_MORE_H

/* Hints. */
#define __builtin_prefetch(address, ...) ((void)(address))
#define __builtin_assume_aligned(address, ...) ((void *)(address))
#define __builtin_assume(condition) ((void)0)
#define __builtin_unpredictable(condition) ((long)(condition))

#define __builtin_isnan(x) isnan(x)
#define __builtin_isinf(x) (isinf(x) != 0)
#define __builtin_isinf_sign(x) isinf(x)
#define __builtin_isfinite(x) isfinite(x)
#define __builtin_isnormal(x) isnormal(x)
#define __builtin_signbit(x) signbit(x)
#define __builtin_signbitf(x) signbit((float)(x))
#define __builtin_fpclassify(nan, infinite, normal, subnormal, zero, x) \
  ((const int[]){nan, infinite, zero, subnormal, normal}[fpclassify(x)])

/* The result is computed in 128 bits, and has overflowed if storing it changes it. The largest unsigned products wrap
 * even there, but to numbers that no narrower type holds. */
#define EK_OVERFLOWS_(a, op, b, T, store)                                                                 \
  __extension__({                                                                                         \
    _Static_assert(sizeof((a) + (b)) <= 8 && sizeof(T) <= 8, "overflow is checked for 64 bits at most."); \
    const __int128 ek_wide_ = (__int128)((unsigned __int128)(a)op(unsigned __int128)(b));                 \
    (_Bool)((store(T) ek_wide_) != ek_wide_);                                                             \
  })
#define __builtin_add_overflow(a, b, to) EK_OVERFLOWS_(a, +, b, __typeof__(*(to)), *(to) =)
#define __builtin_sub_overflow(a, b, to) EK_OVERFLOWS_(a, -, b, __typeof__(*(to)), *(to) =)
#define __builtin_mul_overflow(a, b, to) EK_OVERFLOWS_(a, *, b, __typeof__(*(to)), *(to) =)
#define __builtin_add_overflow_p(a, b, like) EK_OVERFLOWS_(a, +, b, __typeof__(like), )
#define __builtin_sub_overflow_p(a, b, like) EK_OVERFLOWS_(a, -, b, __typeof__(like), )
#define __builtin_mul_overflow_p(a, b, like) EK_OVERFLOWS_(a, *, b, __typeof__(like), )
#define ckd_add(to, a, b) __builtin_add_overflow(a, b, to)
#define ckd_sub(to, a, b) __builtin_sub_overflow(a, b, to)
#define ckd_mul(to, a, b) __builtin_mul_overflow(a, b, to)

#define EK_TYPED_OVERFLOW_(T, l, op)                                                             \
  EK_INLINE_ _Bool __builtin_s##op##l##_overflow(T a, T b, T *to) { return ckd_##op(to, a, b); } \
  EK_INLINE_ _Bool __builtin_u##op##l##_overflow(unsigned T a, unsigned T b, unsigned T *to) {   \
    return ckd_##op(to, a, b);                                                                   \
  }
#define EK_INTEGER_BUILTINS_(T, l)                                                          \
  EK_TYPED_OVERFLOW_(T, l, add)                                                             \
  EK_TYPED_OVERFLOW_(T, l, sub)                                                             \
  EK_TYPED_OVERFLOW_(T, l, mul)                                                             \
  EK_INLINE_ int __builtin_parity##l(unsigned T x) { return __builtin_popcount##l(x) & 1; } \
  EK_INLINE_ int __builtin_clrsb##l(T x) { return __builtin_clz##l((unsigned T)(x < 0 ? ~x : x) << 1 | 1); }
EK_INTEGER_BUILTINS_(int, )
EK_INTEGER_BUILTINS_(long, l)
EK_INTEGER_BUILTINS_(long long, ll)

EK_INLINE_ uint16_t __builtin_bswap16(uint16_t x) { return (uint16_t)(x << 8 | x >> 8); }

#define EK_ROTATIONS_(bits)                                                                    \
  EK_INLINE_ uint##bits##_t __builtin_rotateleft##bits(uint##bits##_t x, uint##bits##_t by) {  \
    return x << by % bits | x >> -by % bits;                                                   \
  }                                                                                            \
  EK_INLINE_ uint##bits##_t __builtin_rotateright##bits(uint##bits##_t x, uint##bits##_t by) { \
    return x >> by % bits | x << -by % bits;                                                   \
  }
EK_ROTATIONS_(32)
EK_ROTATIONS_(64)

/* By repeated squaring, in the order of GCC's run-time library. */
#define EK_INTEGER_POWER_(T, f)                                              \
  static inline T __builtin_powi##f(T x, int exponent) {                     \
    unsigned rest = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent; \
    T power = rest % 2 ? x : 1;                                              \
    while (rest /= 2) {                                                      \
      x *= x;                                                                \
      if (rest % 2) power *= x;                                              \
    }                                                                        \
    return exponent < 0 ? 1 / power : power;                                 \
  }
EK_INTEGER_POWER_(double, )
EK_INTEGER_POWER_(float, f)

#endif
