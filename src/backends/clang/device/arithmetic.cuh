/* <math.h> and CUDA's functions on bits, for Clang. EK_NATIVE_ is a function of the vendor's maths library. */
#ifndef EK_DEVICE_ARITHMETIC_CUH
#define EK_DEVICE_ARITHMETIC_CUH

EK_INLINE_ int __popc(unsigned x) { return __builtin_popcount(x); }
EK_INLINE_ int __popcll(uint64_t x) { return __builtin_popcountll(x); }
EK_INLINE_ int __clz(int x) { return x ? __builtin_clz(x) : 32; }
EK_INLINE_ int __clzll(int64_t x) { return x ? __builtin_clzll(x) : 64; }
EK_INLINE_ int __ffs(int x) { return __builtin_ffs(x); }
EK_INLINE_ int __ffsll(int64_t x) { return __builtin_ffsll(x); }
EK_INLINE_ unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
EK_INLINE_ uint64_t __brevll(uint64_t x) { return __builtin_bitreverse64(x); }
EK_INLINE_ unsigned __umulhi(unsigned a, unsigned b) { return (uint64_t)a * b >> 32; }

/* Each of the selector's four digits picks a byte of the two words. */
EK_INLINE_ unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const auto pick = [=](int k) {
    return (unsigned)(((uint64_t)high << 32 | low) >> 8 * (selector >> 4 * k & 7)) & 255;
  };
  return pick(0) | pick(1) << 8 | pick(2) << 16 | pick(3) << 24;
}

EK_INLINE_ long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
EK_INLINE_ double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
EK_INLINE_ int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
EK_INLINE_ float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
EK_INLINE_ unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
EK_INLINE_ float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }

/* The compiler fuses only within one expression, so each of these is rounded by itself. */
EK_INLINE_ double __dmul_rn(double a, double b) { return a * b; }
EK_INLINE_ double __dadd_rn(double a, double b) { return a + b; }
EK_INLINE_ double __dsqrt_rn(double x) { return __builtin_sqrt(x); }
EK_INLINE_ double __fma_rn(double a, double b, double c) { return __builtin_fma(a, b, c); }
EK_INLINE_ float __fmul_rn(float a, float b) { return a * b; }
EK_INLINE_ float __fadd_rn(float a, float b) { return a + b; }
EK_INLINE_ float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

EK_INLINE_ int abs(int x) { return x < 0 ? -x : x; }
EK_INLINE_ long abs(long x) { return x < 0 ? -x : x; }
EK_INLINE_ long long abs(long long x) { return x < 0 ? -x : x; }
EK_INLINE_ long labs(long x) { return abs(x); }
EK_INLINE_ long long llabs(long long x) { return abs(x); }

/* The functions are defined once for each type, as overloads, and then the float's is given its name in C. */
#define EK_FROM_LIBM_1_(T, bits, name)          \
  EK_LIBM_LINKAGE_ T EK_NATIVE_(name, bits)(T); \
  EK_INLINE_ T name(T x) { return EK_NATIVE_(name, bits)(x); }
#define EK_FROM_LIBM_2_(T, bits, name, U)          \
  EK_LIBM_LINKAGE_ T EK_NATIVE_(name, bits)(T, U); \
  EK_INLINE_ T name(T x, U y) { return EK_NATIVE_(name, bits)(x, y); }

// clang-format off
#define EK_LIBM_UNARY_(X, ...)                                                                                         \
  X(__VA_ARGS__, acos)  X(__VA_ARGS__, asin)  X(__VA_ARGS__, atan)   X(__VA_ARGS__, cos)    X(__VA_ARGS__, sin)        \
  X(__VA_ARGS__, tan)   X(__VA_ARGS__, acosh) X(__VA_ARGS__, asinh)  X(__VA_ARGS__, atanh)  X(__VA_ARGS__, cosh)       \
  X(__VA_ARGS__, sinh)  X(__VA_ARGS__, tanh)  X(__VA_ARGS__, exp)    X(__VA_ARGS__, exp2)   X(__VA_ARGS__, exp10)      \
  X(__VA_ARGS__, expm1) X(__VA_ARGS__, log)   X(__VA_ARGS__, log2)   X(__VA_ARGS__, log10)  X(__VA_ARGS__, log1p)      \
  X(__VA_ARGS__, logb)  X(__VA_ARGS__, cbrt)  X(__VA_ARGS__, erf)    X(__VA_ARGS__, erfc)   X(__VA_ARGS__, lgamma)     \
  X(__VA_ARGS__, ceil)  X(__VA_ARGS__, floor) X(__VA_ARGS__, trunc)  X(__VA_ARGS__, round)  X(__VA_ARGS__, tgamma)     \
  X(__VA_ARGS__, rint)  X(__VA_ARGS__, rsqrt)
#define EK_LIBM_BINARY_(X, T, bits)                                                                                    \
  X(T, bits, atan2, T) X(T, bits, hypot, T) X(T, bits, pow, T)  X(T, bits, fmod, T)      X(T, bits, remainder, T)      \
  X(T, bits, fdim, T)  X(T, bits, fmin, T)  X(T, bits, fmax, T) X(T, bits, nextafter, T) X(T, bits, ldexp, int)
// clang-format on

/* Those that give a result through a pointer are made of the others, since each library wants another address space. */
#define EK_MATHS_OF_(T, bits, f)                                                                                    \
  EK_LIBM_UNARY_(EK_FROM_LIBM_1_, T, bits)                                                                          \
  EK_LIBM_BINARY_(EK_FROM_LIBM_2_, T, bits)                                                                         \
  EK_INLINE_ T sqrt(T x) { return __builtin_sqrt##f(x); }                                                           \
  EK_INLINE_ T fabs(T x) { return __builtin_fabs##f(x); }                                                           \
  EK_INLINE_ T abs(T x) { return fabs(x); }                                                                         \
  EK_INLINE_ T copysign(T x, T y) { return __builtin_copysign##f(x, y); }                                           \
  EK_INLINE_ T fma(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                                             \
  EK_INLINE_ T nearbyint(T x) { return rint(x); }                                                                   \
  EK_INLINE_ T scalbn(T x, int n) { return ldexp(x, n); }                                                           \
  EK_INLINE_ T scalbln(T x, long n) { return ldexp(x, (int)(n < -9999 ? -9999 : n > 9999 ? 9999 : n)); }            \
  EK_INLINE_ long lrint(T x) { return (long)rint(x); }                                                              \
  EK_INLINE_ long lround(T x) { return (long)round(x); }                                                            \
  EK_INLINE_ long long llrint(T x) { return lrint(x); }                                                             \
  EK_INLINE_ long long llround(T x) { return lround(x); }                                                           \
  EK_INLINE_ int ilogb(T x) { return !(fabs(x) > 0) ? INT32_MIN : fabs(x) == EK_INFF_ ? INT32_MAX : (int)logb(x); } \
  EK_INLINE_ T frexp(T x, int *exponent) {                                                                          \
    *exponent = fabs(x) > 0 && fabs(x) < EK_INFF_ ? ilogb(x) + 1 : 0;                                               \
    return ldexp(x, -*exponent);                                                                                    \
  }                                                                                                                 \
  EK_INLINE_ T modf(T x, T *whole) {                                                                                \
    *whole = trunc(x);                                                                                              \
    return copysign(fabs(x) == EK_INFF_ ? 0 : x - *whole, x);                                                       \
  }                                                                                                                 \
  EK_INLINE_ T remquo(T x, T y, int *quotient) {                                                                    \
    const T unit = fabs(y), part = fmod(fabs(x), 8 * unit);                                                         \
    const T times = rint(part / unit - remainder(part, unit) / unit);                                               \
    const int low_bits = times == times ? (int)times % 8 : 0;                                                       \
    *quotient = (x < 0) == (y < 0) ? low_bits : -low_bits;                                                          \
    return remainder(x, y);                                                                                         \
  }                                                                                                                 \
  EK_INLINE_ void sincos(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); }                             \
  EK_INLINE_ T nan##f(const char *) { return EK_NANF_; }
EK_MATHS_OF_(double, 64, )
EK_MATHS_OF_(float, 32, f)

#define EK_NAME_IN_C_(unused, name) \
  EK_INLINE_ auto name##f(float x) { return name(x); }
#define EK_NAME_IN_C_2_(T, unused, name, U) \
  EK_INLINE_ float name##f(float x, U y) { return name(x, y); }
// clang-format off
EK_LIBM_UNARY_(EK_NAME_IN_C_, ~)
EK_LIBM_BINARY_(EK_NAME_IN_C_2_, float, ~)
EK_NAME_IN_C_(~, sqrt)   EK_NAME_IN_C_(~, fabs)   EK_NAME_IN_C_(~, nearbyint) EK_NAME_IN_C_(~, ilogb)
EK_NAME_IN_C_(~, lrint)  EK_NAME_IN_C_(~, lround) EK_NAME_IN_C_(~, llrint)    EK_NAME_IN_C_(~, llround)
EK_NAME_IN_C_2_(~, ~, copysign, float) EK_NAME_IN_C_2_(~, ~, scalbn, int)   EK_NAME_IN_C_2_(~, ~, scalbln, long)
EK_NAME_IN_C_2_(~, ~, frexp, int *)    EK_NAME_IN_C_2_(~, ~, modf, float *)
EK_INLINE_ float fmaf(float x, float y, float z) { return fma(x, y, z); }
// clang-format on
EK_INLINE_ float remquof(float x, float y, int *quotient) { return remquo(x, y, quotient); }
EK_INLINE_ void sincosf(float x, float *sine, float *cosine) { sincos(x, sine, cosine); }

#include <device/bessel.cuh>

#endif
