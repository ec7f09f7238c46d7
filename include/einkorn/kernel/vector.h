/* Under einkorn-vector, which defines EK_VECTOR, the names of <math.h> mean the functions of math.h beside this file.
 * Both processors read this, so their results agree. C lets any library function be a macro; C++ does not, and keeps
 * its own. So does a file that has included <tgmath.h>. docs/vector.md is the manual. */
#ifndef EK_KERNEL_VECTOR_H
#define EK_KERNEL_VECTOR_H

#if defined(EK_VECTOR) && !defined(__cplusplus)

#if !EK_ON_DEVICE
#include <math.h> /* now, as its declarations must not meet the macros */
#endif

#include <einkorn/kernel/math.h>

/* Compilers call the C library for these on x86, which keeps a loop from vectorising. A NaN loses to a number. */
EK_INLINE_ double ek_fmin_double_(double x, double y) { return x < y || y != y ? x : y; }
EK_INLINE_ double ek_fmax_double_(double x, double y) { return x > y || y != y ? x : y; }
EK_INLINE_ float ek_fmin_float_(float x, float y) { return x < y || y != y ? x : y; }
EK_INLINE_ float ek_fmax_float_(float x, float y) { return x > y || y != y ? x : y; }

/* Compilers turn pow(x, 2) into a product, and programs rely on that for speed. */
EK_INLINE_ double ek_power_double_(double x, double y) { return y == 2 ? x * x : ek_pow_double_(x, y); }
EK_INLINE_ float ek_power_float_(float x, float y) { return y == 2 ? x * x : ek_pow_float_(x, y); }

#if !defined(exp) && !defined(EK_HOST_TGMATH_) /* the first on the host, and the second on a device */
#define exp(...) ek_exp_double_(__VA_ARGS__)
#define exp2(...) ek_exp2_double_(__VA_ARGS__)
#define expm1(...) ek_expm1_double_(__VA_ARGS__)
#define log(...) ek_log_double_(__VA_ARGS__)
#define log2(...) ek_log2_double_(__VA_ARGS__)
#define log10(...) ek_log10_double_(__VA_ARGS__)
#define log1p(...) ek_log1p_double_(__VA_ARGS__)
#define pow(...) ek_power_double_(__VA_ARGS__)
#define cbrt(...) ek_cbrt_double_(__VA_ARGS__)
#define hypot(...) ek_hypot_double_(__VA_ARGS__)
#define sin(...) ek_sin_double_(__VA_ARGS__)
#define cos(...) ek_cos_double_(__VA_ARGS__)
#define tan(...) ek_tan_double_(__VA_ARGS__)
#define asin(...) ek_asin_double_(__VA_ARGS__)
#define acos(...) ek_acos_double_(__VA_ARGS__)
#define atan(...) ek_atan_double_(__VA_ARGS__)
#define atan2(...) ek_atan2_double_(__VA_ARGS__)
#define sinh(...) ek_sinh_double_(__VA_ARGS__)
#define cosh(...) ek_cosh_double_(__VA_ARGS__)
#define tanh(...) ek_tanh_double_(__VA_ARGS__)
#define erf(...) ek_erf_double_(__VA_ARGS__)
#define erfc(...) ek_erfc_double_(__VA_ARGS__)
#define fmin(...) ek_fmin_double_(__VA_ARGS__)
#define fmax(...) ek_fmax_double_(__VA_ARGS__)
#endif

#define expf(...) ek_exp_float_(__VA_ARGS__)
#define exp2f(...) ek_exp2_float_(__VA_ARGS__)
#define expm1f(...) ek_expm1_float_(__VA_ARGS__)
#define logf(...) ek_log_float_(__VA_ARGS__)
#define log2f(...) ek_log2_float_(__VA_ARGS__)
#define log10f(...) ek_log10_float_(__VA_ARGS__)
#define log1pf(...) ek_log1p_float_(__VA_ARGS__)
#define powf(...) ek_power_float_(__VA_ARGS__)
#define cbrtf(...) ek_cbrt_float_(__VA_ARGS__)
#define hypotf(...) ek_hypot_float_(__VA_ARGS__)
#define sinf(...) ek_sin_float_(__VA_ARGS__)
#define cosf(...) ek_cos_float_(__VA_ARGS__)
#define tanf(...) ek_tan_float_(__VA_ARGS__)
#define asinf(...) ek_asin_float_(__VA_ARGS__)
#define acosf(...) ek_acos_float_(__VA_ARGS__)
#define atanf(...) ek_atan_float_(__VA_ARGS__)
#define atan2f(...) ek_atan2_float_(__VA_ARGS__)
#define sinhf(...) ek_sinh_float_(__VA_ARGS__)
#define coshf(...) ek_cosh_float_(__VA_ARGS__)
#define tanhf(...) ek_tanh_float_(__VA_ARGS__)
#define erff(...) ek_erf_float_(__VA_ARGS__)
#define erfcf(...) ek_erfc_float_(__VA_ARGS__)
#define fminf(...) ek_fmin_float_(__VA_ARGS__)
#define fmaxf(...) ek_fmax_float_(__VA_ARGS__)

#endif

#endif
