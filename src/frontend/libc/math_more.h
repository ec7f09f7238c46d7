/* Device: included for j0 j0f j1 j1f jn jnf y0 y0f y1 y1f yn ynf isgreater* isless* isunordered isnanf isinff finite
 * finitef issubnormal iszero roundeven* nextup* nextdown* FP_ILOGB* MAXFLOAT M_Ef M_LOG* M_LN* M_PIf M_PI_* M_1_PIf
 * M_2_* M_SQRT* __builtin_* */
/* The rarer names of <math.h>. */
#if !defined(EK_LIBC_MATH_MORE_H) && !defined(__cplusplus)
#define EK_LIBC_MATH_MORE_H

#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MIN

/* A double holds any float, so one function compares both. */
EK_INLINE_ int isgreater(double x, double y) { return x > y; }
EK_INLINE_ int isgreaterequal(double x, double y) { return x >= y; }
EK_INLINE_ int isless(double x, double y) { return x < y; }
EK_INLINE_ int islessequal(double x, double y) { return x <= y; }
EK_INLINE_ int islessgreater(double x, double y) { return x < y || x > y; }
EK_INLINE_ int isunordered(double x, double y) { return x != x || y != y; }
EK_INLINE_ int iszero(double x) { return x == 0; }
#define issubnormal(x) (fpclassify(x) == FP_SUBNORMAL)

#define EK_NEIGHBOURS_(T, f)                                        \
  EK_INLINE_ T roundeven##f(T x) { return rint##f(x); }             \
  EK_INLINE_ T nextup##f(T x) { return nextafter##f(x, INFINITY); } \
  EK_INLINE_ T nextdown##f(T x) { return nextafter##f(x, -INFINITY); }
EK_NEIGHBOURS_(double, )
EK_NEIGHBOURS_(float, f)

#if EK_HOST_XSI_
EK_INLINE_ int isnanf(float x) { return isnan(x); }
EK_INLINE_ int isinff(float x) { return isinf(x); }
EK_INLINE_ int finite(double x) { return isfinite(x); }
EK_INLINE_ int finitef(float x) { return isfinite(x); }

/* The device compiler's own give a NaN for a negative order, where the sign just alternates. */
#define EK_BESSEL_(T, f, kind)                                   \
  T kind##0##f(T), kind##1##f(T);                                \
  static inline T kind##n##f(int order, T x) {                   \
    const T value = ::kind##n##f(order < 0 ? -order : order, x); \
    return order < 0 && order % 2 ? -value : value;              \
  }
EK_BESSEL_(double, , j)
EK_BESSEL_(double, , y)
EK_BESSEL_(float, f, j)
EK_BESSEL_(float, f, y)

/* Many programs define these for themselves, so they are no macros. */
static const float MAXFLOAT = FLT_MAX, M_Ef = M_E, M_LOG2Ef = M_LOG2E, M_LOG10Ef = M_LOG10E, M_LN2f = M_LN2,
                   M_LN10f = M_LN10, M_PIf = M_PI, M_PI_2f = M_PI_2, M_PI_4f = M_PI_4, M_1_PIf = M_1_PI,
                   M_2_PIf = M_2_PI, M_2_SQRTPIf = M_2_SQRTPI, M_SQRT2f = M_SQRT2, M_SQRT1_2f = M_SQRT1_2;
#endif

#endif
