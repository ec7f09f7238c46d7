/* Device: included for ek_complex* ek_real ek_imag ek_conj ek_norm ek_cabs ek_carg ek_cexp ek_csqrt ek_polar* */
/* Complex numbers in kernels. ek_complex_float and ek_complex_double take + - * / == != and their assignments, with
 * each other and with reals. The functions here take either, and keep its precision. They need no <complex.h>. */
#ifndef EK_KERNEL_COMPLEX_H
#define EK_KERNEL_COMPLEX_H

#include <einkorn/kernel/types.h>

#if EK_ON_DEVICE && defined(__cplusplus)
#include <device/complex.cuh>
#define EK_REAL_OF_(z) (z).ek_real_
#define EK_IMAG_OF_(z) (z).ek_imag_
#define EK_LIBM_(name, f) ::name##f
#else
#define EK_REAL_OF_(z) __real__(z)
#define EK_IMAG_OF_(z) __imag__(z)
#define EK_LIBM_(name, f) __builtin_##name##f
#endif

/* ek_complex(re, im) and ek_polar(radius, angle) make an ek_complex_double; ek_complexf and ek_polarf, a float one. */

/* As creal, cimag, conj, cabs, carg, cexp and csqrt. */
#define ek_real(z) EK_BY_PRECISION_(real, z)
#define ek_imag(z) EK_BY_PRECISION_(imag, z)
#define ek_conj(z) EK_BY_PRECISION_(conj, z)
#define ek_norm(z) EK_BY_PRECISION_(norm, z) /* the square of ek_cabs */
#define ek_cabs(z) EK_BY_PRECISION_(cabs, z)
#define ek_carg(z) EK_BY_PRECISION_(carg, z)
#define ek_cexp(z) EK_BY_PRECISION_(cexp, z)
#define ek_csqrt(z) EK_BY_PRECISION_(csqrt, z) /* on the negative axis, the sign of the zero picks the side */

#ifdef __cplusplus
#define EK_COMPLEX_NAME_(name, f) ek_##name##_of_
#define EK_BY_PRECISION_(name, z) ek_##name##_of_(z)
#else
#define EK_COMPLEX_NAME_(name, f) ek_##name##f##_of_
#define EK_BY_PRECISION_(name, z) \
  _Generic((z), ek_complex_float : ek_##name##f_of_, ek_complex_double : ek_##name##_of_)(z)
#endif

/* `f` is the suffix of T's functions in libm, and `big` a power of two near the root of its greatest value. */
/* clang-format off */
#define EK_DEFINE_COMPLEX_(Z, T, f, big)                                                                               \
  EK_INLINE_ Z ek_complex##f(T re, T im) {                                                                             \
    Z z;                                                                                                               \
    EK_REAL_OF_(z) = re;                                                                                               \
    EK_IMAG_OF_(z) = im;                                                                                               \
    return z;                                                                                                          \
  }                                                                                                                    \
  EK_INLINE_ Z ek_polar##f(T radius, T angle) {                                                                        \
    return ek_complex##f(radius * EK_LIBM_(cos, f)(angle), radius * EK_LIBM_(sin, f)(angle));                          \
  }                                                                                                                    \
  EK_INLINE_ T EK_COMPLEX_NAME_(real, f)(Z z) { return EK_REAL_OF_(z); }                                               \
  EK_INLINE_ T EK_COMPLEX_NAME_(imag, f)(Z z) { return EK_IMAG_OF_(z); }                                               \
  EK_INLINE_ Z EK_COMPLEX_NAME_(conj, f)(Z z) { return ek_complex##f(EK_REAL_OF_(z), -EK_IMAG_OF_(z)); }               \
  EK_INLINE_ T EK_COMPLEX_NAME_(norm, f)(Z z) {                                                                        \
    return EK_REAL_OF_(z) * EK_REAL_OF_(z) + EK_IMAG_OF_(z) * EK_IMAG_OF_(z);                                          \
  }                                                                                                                    \
  EK_INLINE_ T EK_COMPLEX_NAME_(cabs, f)(Z z) { return EK_LIBM_(hypot, f)(EK_REAL_OF_(z), EK_IMAG_OF_(z)); }           \
  EK_INLINE_ T EK_COMPLEX_NAME_(carg, f)(Z z) { return EK_LIBM_(atan2, f)(EK_IMAG_OF_(z), EK_REAL_OF_(z)); }           \
  EK_INLINE_ Z EK_COMPLEX_NAME_(cexp, f)(Z z) {                                                                        \
    const T radius = EK_LIBM_(exp, f)(EK_REAL_OF_(z)), angle = EK_IMAG_OF_(z);                                         \
    return angle == 0 ? ek_complex##f(radius, angle) : ek_polar##f(radius, angle);                                     \
  }                                                                                                                    \
  EK_INLINE_ Z EK_COMPLEX_NAME_(csqrt, f)(Z z) {                                                                       \
    const T re = EK_REAL_OF_(z), im = EK_IMAG_OF_(z), x = EK_LIBM_(fabs, f)(re), y = EK_LIBM_(fabs, f)(im);            \
    if (y == (T)EK_INFINITY_ || x + y == 0) return ek_complex##f(y, im);                                               \
    /* Scaling keeps the sum below from overflowing, and from losing bits among the subnormals. */                     \
    const T scale = x + y > (big) ? (T)0.5 : x + y < 1 / (big) ? (big) : 1;                                            \
    const T a = x * scale * scale, b = y * scale * scale;                                                              \
    const T larger = EK_LIBM_(sqrt, f)((a + EK_LIBM_(hypot, f)(a, b)) / 2) / scale, smaller = y / (2 * larger);        \
    return ek_complex##f(re < 0 ? smaller : larger, EK_LIBM_(copysign, f)(re < 0 ? larger : smaller, im));             \
  }
EK_DEFINE_COMPLEX_(ek_complex_float, float, f, 0x1p60F)
EK_DEFINE_COMPLEX_(ek_complex_double, double, , 0x1p500)
/* clang-format on */

#endif
