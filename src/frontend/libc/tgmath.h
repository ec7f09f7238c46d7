/* <tgmath.h>, for the regions in which the host had it. These macros replace those of einkorn/kernel/vector.h, as the
 * host's do. Each function is named with __builtin_, so that nothing of the user's can hide it. */
#ifndef EK_LIBC_TGMATH_H
#define EK_LIBC_TGMATH_H

#include <complex.h>

// clang-format off
#define EK_FOR_REAL_(name, x) _Generic((x), float: __builtin_##name##f, default: __builtin_##name)
#define EK_REAL_OR_COMPLEX_(name, cname, x)                                                            \
  _Generic((x), float: __builtin_##name##f, float _Complex: __builtin_##cname##f,                      \
           double _Complex: __builtin_##cname, default: __builtin_##name)

/* A number of the type that x counts as, which for an integer is double. */
#define EK_LIKE_(x) _Generic((x), float: 0.0F, float _Complex: 0.0iF, double _Complex: 0.0i, default: 0.0)
// clang-format on

#define acos(x) EK_REAL_OR_COMPLEX_(acos, cacos, x)(x)
#define asin(x) EK_REAL_OR_COMPLEX_(asin, casin, x)(x)
#define atan(x) EK_REAL_OR_COMPLEX_(atan, catan, x)(x)
#define acosh(x) EK_REAL_OR_COMPLEX_(acosh, cacosh, x)(x)
#define asinh(x) EK_REAL_OR_COMPLEX_(asinh, casinh, x)(x)
#define atanh(x) EK_REAL_OR_COMPLEX_(atanh, catanh, x)(x)
#define cos(x) EK_REAL_OR_COMPLEX_(cos, ccos, x)(x)
#define sin(x) EK_REAL_OR_COMPLEX_(sin, csin, x)(x)
#define tan(x) EK_REAL_OR_COMPLEX_(tan, ctan, x)(x)
#define cosh(x) EK_REAL_OR_COMPLEX_(cosh, ccosh, x)(x)
#define sinh(x) EK_REAL_OR_COMPLEX_(sinh, csinh, x)(x)
#define tanh(x) EK_REAL_OR_COMPLEX_(tanh, ctanh, x)(x)
#define exp(x) EK_REAL_OR_COMPLEX_(exp, cexp, x)(x)
#define log(x) EK_REAL_OR_COMPLEX_(log, clog, x)(x)
#define sqrt(x) EK_REAL_OR_COMPLEX_(sqrt, csqrt, x)(x)
#define log10(x) EK_REAL_OR_COMPLEX_(log10, clog10, x)(x)
#define fabs(x) EK_REAL_OR_COMPLEX_(fabs, cabs, x)(x)
#define pow(x, y) EK_REAL_OR_COMPLEX_(pow, cpow, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define cbrt(x) EK_FOR_REAL_(cbrt, x)(x)
#define ceil(x) EK_FOR_REAL_(ceil, x)(x)
#define erf(x) EK_FOR_REAL_(erf, x)(x)
#define erfc(x) EK_FOR_REAL_(erfc, x)(x)
#define exp2(x) EK_FOR_REAL_(exp2, x)(x)
#define expm1(x) EK_FOR_REAL_(expm1, x)(x)
#define floor(x) EK_FOR_REAL_(floor, x)(x)
#define ilogb(x) EK_FOR_REAL_(ilogb, x)(x)
#define lgamma(x) EK_FOR_REAL_(lgamma, x)(x)
#define llrint(x) EK_FOR_REAL_(llrint, x)(x)
#define llround(x) EK_FOR_REAL_(llround, x)(x)
#define log1p(x) EK_FOR_REAL_(log1p, x)(x)
#define log2(x) EK_FOR_REAL_(log2, x)(x)
#define logb(x) EK_FOR_REAL_(logb, x)(x)
#define lrint(x) EK_FOR_REAL_(lrint, x)(x)
#define lround(x) EK_FOR_REAL_(lround, x)(x)
#define nearbyint(x) EK_FOR_REAL_(nearbyint, x)(x)
#define rint(x) EK_FOR_REAL_(rint, x)(x)
#define round(x) EK_FOR_REAL_(round, x)(x)
#define tgamma(x) EK_FOR_REAL_(tgamma, x)(x)
#define trunc(x) EK_FOR_REAL_(trunc, x)(x)
#define atan2(x, y) EK_FOR_REAL_(atan2, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define copysign(x, y) EK_FOR_REAL_(copysign, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define fdim(x, y) EK_FOR_REAL_(fdim, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define fmax(x, y) EK_FOR_REAL_(fmax, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define fmin(x, y) EK_FOR_REAL_(fmin, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define fmod(x, y) EK_FOR_REAL_(fmod, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define hypot(x, y) EK_FOR_REAL_(hypot, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define nextafter(x, y) EK_FOR_REAL_(nextafter, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define remainder(x, y) EK_FOR_REAL_(remainder, EK_LIKE_(x) + EK_LIKE_(y))(x, y)
#define frexp(x, n) EK_FOR_REAL_(frexp, x)(x, n)
#define ldexp(x, n) EK_FOR_REAL_(ldexp, x)(x, n)
#define scalbn(x, n) EK_FOR_REAL_(scalbn, x)(x, n)
#define scalbln(x, n) EK_FOR_REAL_(scalbln, x)(x, n)
#define fma(x, y, z) EK_FOR_REAL_(fma, EK_LIKE_(x) + EK_LIKE_(y) + EK_LIKE_(z))(x, y, z)
#define remquo(x, y, n) EK_FOR_REAL_(remquo, EK_LIKE_(x) + EK_LIKE_(y))(x, y, n)
#define carg(z) EK_REAL_OR_COMPLEX_(carg, carg, z)(z)
#define cimag(z) EK_REAL_OR_COMPLEX_(cimag, cimag, z)(z)
#define conj(z) EK_REAL_OR_COMPLEX_(conj, conj, z)(z)
#define cproj(z) EK_REAL_OR_COMPLEX_(cproj, cproj, z)(z)
#define creal(z) EK_REAL_OR_COMPLEX_(creal, creal, z)(z)

#endif
