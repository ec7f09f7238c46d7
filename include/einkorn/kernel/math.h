/* Device: included for ek_exp* ek_log* ek_pow* ek_sin* ek_cos* ek_tan* ek_asin* ek_acos* ek_atan* ek_erf* ek_sqrt*
 * ek_cbrt* ek_hypot* ek_fma* */
/* Maths functions that give the same bits on every processor, and that a compiler can vectorise. They use only
 * operations that IEEE 754 rounds exactly. Each has the special cases of its namesake in <math.h>. The result is a
 * float if every argument is one, and otherwise a double. docs/maths.md is the manual. */
#ifndef EK_KERNEL_MATH_H
#define EK_KERNEL_MATH_H

#include <einkorn/kernel/bits.h>
#include <einkorn/kernel/math_constants.h>

/* Within 1 ulp. */
#define ek_exp(x) EK_MATH1_(ek_exp_float_, ek_exp_double_, x)
#define ek_exp2(x) EK_MATH1_(ek_exp2_float_, ek_exp2_double_, x)
#define ek_log(x) EK_MATH1_(ek_log_float_, ek_log_double_, x)
#define ek_sin(x) EK_MATH1_(ek_sin_float_, ek_sin_double_, x)
#define ek_cos(x) EK_MATH1_(ek_cos_float_, ek_cos_double_, x)
#define ek_cbrt(x) EK_MATH1_(ek_cbrt_float_, ek_cbrt_double_, x)

/* Within the bounds that the manual gives. */
#define ek_expm1(x) EK_MATH1_(ek_expm1_float_, ek_expm1_double_, x)
#define ek_log2(x) EK_MATH1_(ek_log2_float_, ek_log2_double_, x)
#define ek_log10(x) EK_MATH1_(ek_log10_float_, ek_log10_double_, x)
#define ek_log1p(x) EK_MATH1_(ek_log1p_float_, ek_log1p_double_, x)
#define ek_pow(x, y) EK_MATH2_(ek_pow_float_, ek_pow_double_, x, y)
#define ek_hypot(x, y) EK_MATH2_(ek_hypot_float_, ek_hypot_double_, x, y)
#define ek_tan(x) EK_MATH1_(ek_tan_float_, ek_tan_double_, x)
#define ek_asin(x) EK_MATH1_(ek_asin_float_, ek_asin_double_, x)
#define ek_acos(x) EK_MATH1_(ek_acos_float_, ek_acos_double_, x)
#define ek_atan(x) EK_MATH1_(ek_atan_float_, ek_atan_double_, x)
#define ek_atan2(y, x) EK_MATH2_(ek_atan2_float_, ek_atan2_double_, y, x)
#define ek_sinh(x) EK_MATH1_(ek_sinh_float_, ek_sinh_double_, x)
#define ek_cosh(x) EK_MATH1_(ek_cosh_float_, ek_cosh_double_, x)
#define ek_tanh(x) EK_MATH1_(ek_tanh_float_, ek_tanh_double_, x)
#define ek_erf(x) EK_MATH1_(ek_erf_float_, ek_erf_double_, x)
#define ek_erfc(x) EK_MATH1_(ek_erfc_float_, ek_erfc_double_, x)

/* Correctly rounded. */
#define ek_sqrt(x) EK_MATH1_(ek_sqrt_float_, ek_sqrt_double_, x)
#define ek_fma(x, y, z) EK_MATH3_(ek_fma_float_, ek_fma_double_, x, y, z) /* x y + z */

/* These call `f` if every argument is a float and otherwise `d`, and evaluate each argument once. */
#ifdef __cplusplus
#define EK_MATH1_(f, d, x) (ek_call_<f, d>(x))
#define EK_MATH2_(f, d, x, y) (ek_call_<f, d>(x, y))
#define EK_MATH3_(f, d, x, y, z) (ek_call_<f, d>(x, y, z))
/* clang-format off */
template <float f(float), double d(double)> EK_INLINE_ float ek_call_(float x) { return f(x); }
template <float f(float), double d(double), class A> EK_INLINE_ double ek_call_(A x) { return d((double)x); }
template <float f(float, float), double d(double, double)>
EK_INLINE_ float ek_call_(float x, float y) { return f(x, y); }
template <float f(float, float), double d(double, double), class A, class B>
EK_INLINE_ double ek_call_(A x, B y) { return d((double)x, (double)y); }
template <float f(float, float, float), double d(double, double, double)>
EK_INLINE_ float ek_call_(float x, float y, float z) { return f(x, y, z); }
template <float f(float, float, float), double d(double, double, double), class A, class B, class T>
EK_INLINE_ double ek_call_(A x, B y, T z) { return d((double)x, (double)y, (double)z); }
/* clang-format on */
#else
/* A temporary holds each argument, so that nested calls expand to text of linear size. */
#define EK_MATH1_(f, d, x) EK_WITH_NAME_(EK_CALL1_, f, d, x)
#define EK_MATH2_(f, d, x, y) EK_WITH_NAME_(EK_CALL2_, f, d, x, y)
#define EK_MATH3_(f, d, x, y, z) EK_WITH_NAME_(EK_CALL3_, f, d, x, y, z)
#define EK_CALL1_(n, f, d, x) EK_BLOCK_(EK_AS_REAL_(n, x) EK_CHOOSE_(n, f, d)(n);)
#define EK_CALL2_(n, f, d, x, y) \
  EK_BLOCK_(EK_AS_REAL_(n##x_, x) EK_AS_REAL_(n##y_, y) EK_CHOOSE_(n##x_ + n##y_, f, d)(n##x_, n##y_);)
#define EK_CALL3_(n, f, d, x, y, z)                                           \
  EK_BLOCK_(EK_AS_REAL_(n##x_, x) EK_AS_REAL_(n##y_, y) EK_AS_REAL_(n##z_, z) \
                EK_CHOOSE_(n##x_ + n##y_ + n##z_, f, d)(n##x_, n##y_, n##z_);)
#define EK_AS_REAL_(n, x)             \
  const __auto_type n##given_ = +(x); \
  const __auto_type n = _Generic(n##given_, float : n##given_, default : (double)n##given_);
#define EK_CHOOSE_(like, f, d) _Generic(like, float : f, default : d)
#endif

/* Each function is written once, in terms of EK_REAL_, and compiled twice. EK_PICK_ chooses by type. */
#define EK_REAL_ double
#define EK_WORD_ uint64_t
#define EK_PICK_(for_float, for_double) for_double
#include <einkorn/kernel/math_real.h>
#undef EK_REAL_
#undef EK_WORD_
#undef EK_PICK_

#define EK_REAL_ float
#define EK_WORD_ uint32_t
#define EK_PICK_(for_float, for_double) for_float
#include <einkorn/kernel/math_real.h>
#undef EK_REAL_
#undef EK_WORD_
#undef EK_PICK_

#endif
