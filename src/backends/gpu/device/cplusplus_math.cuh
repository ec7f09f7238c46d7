/* <math.h> with its C meaning for the regions: sqrt takes and returns a double whatever it is given, and abs an int.
 * The compiler's overloads and extra functions stay at global scope, for the library's headers and for "::rsqrt". */
#ifndef EK_DEVICE_CPLUSPLUS_MATH_CUH
#define EK_DEVICE_CPLUSPLUS_MATH_CUH

#include <float.h>
#include <limits.h>
#include <math.h>

#define INFINITY EK_INFF_
#define NAN EK_NANF_
#define HUGE_VAL EK_INF_
#define HUGE_VALF EK_INFF_

namespace ek_c {

#if EK_HOST_CPLUSPLUS_
/* A C++ host has the overloads too, and takes an integer as a double. */
#define EK_UNARY_(R, name) \
  using ::name;            \
  template <class T> R name(T x) { return ::name((double)x); }
#define EK_BINARY_(name, A, B) \
  using ::name;                \
  template <class S, class T> double name(S a, T b) { return ::name((A)a, (B)b); }
/* CUDA's pow of a float and an int is a float, as it was before C++11. */
inline float pow(float x, float y) { return ::powf(x, y); }
template <class S, class T> double pow(S x, T y) { return ::pow((double)x, (double)y); }
template <class S> double pow(S x, int n) { return ::pow((double)x, n); }
#else
/* One declaration here hides all the overloads outside. The forms that end in f have none. */
#define EK_UNARY_(R, name) \
  inline R name(double x) { return ::name(x); }
#define EK_BINARY_(name, A, B) \
  inline double name(A a, B b) { return ::name(a, b); }
inline double pow(double x, double y) { return ::pow(x, y); }
inline double fma(double x, double y, double z) { return ::fma(x, y, z); }
inline double remquo(double x, double y, int *quotient) { return ::remquo(x, y, quotient); }
inline int abs(int x) { return ::abs(x); }
#endif

// clang-format off
EK_UNARY_(double, acos)   EK_UNARY_(double, asin)      EK_UNARY_(double, atan)
EK_UNARY_(double, cos)    EK_UNARY_(double, sin)       EK_UNARY_(double, tan)
EK_UNARY_(double, acosh)  EK_UNARY_(double, asinh)     EK_UNARY_(double, atanh)
EK_UNARY_(double, cosh)   EK_UNARY_(double, sinh)      EK_UNARY_(double, tanh)
EK_UNARY_(double, exp)    EK_UNARY_(double, exp2)      EK_UNARY_(double, exp10)  EK_UNARY_(double, expm1)
EK_UNARY_(double, log)    EK_UNARY_(double, log2)      EK_UNARY_(double, log10)  EK_UNARY_(double, log1p)
EK_UNARY_(double, logb)   EK_UNARY_(int, ilogb)
EK_UNARY_(double, sqrt)   EK_UNARY_(double, cbrt)      EK_UNARY_(double, fabs)
EK_UNARY_(double, erf)    EK_UNARY_(double, erfc)      EK_UNARY_(double, lgamma) EK_UNARY_(double, tgamma)
EK_UNARY_(double, j0)     EK_UNARY_(double, j1)        EK_UNARY_(double, y0)     EK_UNARY_(double, y1)
EK_UNARY_(double, ceil)   EK_UNARY_(double, floor)     EK_UNARY_(double, trunc)  EK_UNARY_(double, round)
EK_UNARY_(double, rint)   EK_UNARY_(double, nearbyint)
EK_UNARY_(long, lrint)    EK_UNARY_(long long, llrint) EK_UNARY_(long, lround)   EK_UNARY_(long long, llround)

EK_BINARY_(atan2, double, double)    EK_BINARY_(hypot, double, double)
EK_BINARY_(fmod, double, double)     EK_BINARY_(remainder, double, double) EK_BINARY_(fdim, double, double)
EK_BINARY_(fmin, double, double)     EK_BINARY_(fmax, double, double)
EK_BINARY_(copysign, double, double) EK_BINARY_(nextafter, double, double)
EK_BINARY_(ldexp, double, int)       EK_BINARY_(scalbn, double, int)       EK_BINARY_(scalbln, double, long)
EK_BINARY_(frexp, double, int *)     EK_BINARY_(modf, double, double *)

#undef EK_UNARY_
#undef EK_BINARY_

/* CUDA's own give a NaN for a negative order, where the sign just alternates. */
inline double jn(int n, double x) { return (n < 0 && n % 2 ? -1 : 1) * ::jn(::abs(n), x); }
inline double yn(int n, double x) { return (n < 0 && n % 2 ? -1 : 1) * ::yn(::abs(n), x); }
// clang-format on

template <class T> int fpclassify(T x) {
  if (isnan(x)) return FP_NAN;
  if (isinf(x)) return FP_INFINITE;
  if (x == 0) return FP_ZERO;
  return ::fabs(x) < (sizeof x == sizeof(float) ? FLT_MIN : DBL_MIN) ? FP_SUBNORMAL : FP_NORMAL;
}
template <class T> int isnormal(T x) { return fpclassify(x) == FP_NORMAL; }
inline int isunordered(double x, double y) { return isnan(x) || isnan(y); }
inline int isgreater(double x, double y) { return x > y; }
inline int isgreaterequal(double x, double y) { return x >= y; }
inline int isless(double x, double y) { return x < y; }
inline int islessequal(double x, double y) { return x <= y; }
inline int islessgreater(double x, double y) { return x < y || x > y; }

/* On the host each of these is the user's own, or a service that the device has in another sense. Declared twice, a
 * name is an error to use, unless a region declares it. */
#define EK_HIDDEN_NAMES_                                                                                               \
  min, max, umin, umax, llmin, llmax, ullmin, ullmax, rsqrt, rsqrtf, rcbrt, rcbrtf, rhypot, rhypotf, sinpi, sinpif,    \
      cospi, cospif, sincospi, sincospif, norm, normf, rnorm, rnormf, norm3d, norm3df, rnorm3d, rnorm3df, norm4d,      \
      norm4df, rnorm4d, rnorm4df, normcdf, normcdff, normcdfinv, normcdfinvf, erfinv, erfinvf, erfcinv, erfcinvf,      \
      erfcx, erfcxf, cyl_bessel_i0, cyl_bessel_i0f, cyl_bessel_i1, cyl_bessel_i1f, fdivide, fdividef, saturate, mulhi, \
      mul24, umul24, mul64hi, make_int2, make_int3, make_int4, make_float2, make_float3, make_float4, make_double2,    \
      make_double3, make_double4, malloc, free, clock, clock64
inline namespace hidden {
enum { EK_HIDDEN_NAMES_ };
}
inline namespace hidden_again {
enum { EK_HIDDEN_NAMES_ };
}
#undef EK_HIDDEN_NAMES_

} // namespace ek_c

#endif
