/* <math.h>, but for the rarer names in math_more.h. A function with no body is the device compiler's own. */
#ifndef EK_LIBC_MATH_H
#define EK_LIBC_MATH_H

#if EK_HOST_XSI_
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

#ifndef __cplusplus

#include <einkorn/kernel/language.h>

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()

#define EK_BOTH_PRECISIONS_(T, f)                                                                                    \
  T acos##f(T), asin##f(T), atan##f(T), cos##f(T), sin##f(T), tan##f(T), acosh##f(T), asinh##f(T), atanh##f(T),      \
      cosh##f(T), sinh##f(T), tanh##f(T), exp##f(T), exp2##f(T), exp10##f(T), expm1##f(T), log##f(T), log2##f(T),    \
      log10##f(T), log1p##f(T), logb##f(T), sqrt##f(T), cbrt##f(T), fabs##f(T), erf##f(T), erfc##f(T), lgamma##f(T), \
      tgamma##f(T), ceil##f(T), floor##f(T), trunc##f(T), round##f(T), rint##f(T), nearbyint##f(T);                  \
  T atan2##f(T, T), hypot##f(T, T), pow##f(T, T), fmod##f(T, T), remainder##f(T, T), fdim##f(T, T), fmin##f(T, T),   \
      fmax##f(T, T), copysign##f(T, T), nextafter##f(T, T);                                                          \
  T fma##f(T, T, T), remquo##f(T, T, int *), ldexp##f(T, int), scalbn##f(T, int), scalbln##f(T, long);               \
  T frexp##f(T, int *), modf##f(T, T *), nan##f(const char *);                                                       \
  void sincos##f(T, T *, T *);                                                                                       \
  int ilogb##f(T);                                                                                                   \
  long lrint##f(T), lround##f(T);                                                                                    \
  long long llrint##f(T), llround##f(T);
EK_BOTH_PRECISIONS_(double, )
EK_BOTH_PRECISIONS_(float, f)

/* Each classifies a float as it is, and any other real type as a double. */
#define EK_CLASSIFY_(name, x) _Generic((x), float : ek_##name##f_, default : ek_##name##_)(x)
#define fpclassify(x) EK_CLASSIFY_(fpclassify, x)
#define isfinite(x) EK_CLASSIFY_(isfinite, x)
#define isinf(x) EK_CLASSIFY_(isinf, x)
#define isnan(x) EK_CLASSIFY_(isnan, x)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define signbit(x) EK_CLASSIFY_(signbit, x)

/* As in glibc, isinf gives the sign of the infinity. */
#define EK_CLASSIFIERS_(T, f, least)                                                \
  EK_INLINE_ int ek_isnan##f##_(T x) { return x != x; }                             \
  EK_INLINE_ int ek_isinf##f##_(T x) { return (x == INFINITY) - (x == -INFINITY); } \
  EK_INLINE_ int ek_isfinite##f##_(T x) { return fabs##f(x) < INFINITY; }           \
  EK_INLINE_ int ek_signbit##f##_(T x) { return copysign##f(1, x) < 0; }            \
  EK_INLINE_ int ek_fpclassify##f##_(T x) {                                         \
    return x != x                ? FP_NAN                                           \
           : isinf(x)            ? FP_INFINITE                                      \
           : fabs##f(x) >= least ? FP_NORMAL                                        \
           : x != 0              ? FP_SUBNORMAL                                     \
                                 : FP_ZERO;                                                      \
  }
EK_CLASSIFIERS_(double, , DBL_MIN)
EK_CLASSIFIERS_(float, f, FLT_MIN)

#endif

#endif
