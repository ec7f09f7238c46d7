/* The operations that the maths functions are made of, and then the functions. math.h includes this file once for each
 * EK_REAL_, float and double.
 *
 * Two rules keep the bits the same whatever a compiler contracts. A product that is added to something, or returned, is
 * written with EK_MUL_. An argument, which may be the caller's product, goes through EK_ROUNDED_ before it is added. */
#ifndef EK_REAL_
#include <einkorn/kernel/math.h>
#else

#ifndef EK_FN_
#define EK_FN_(name) EK_PICK_(ek_##name##_float_, ek_##name##_double_)
#define EK_R_(x) ((EK_REAL_)(x))

/* The format. */
#define EK_FRACTION_BITS_ EK_PICK_(23, 52)
#define EK_BIAS_ EK_PICK_(127, 1023)
#define EK_EXPONENT_(n) ((EK_WORD_)(n) << EK_FRACTION_BITS_) /* n in the exponent's field */
#define EK_SIGN_BIT_ EK_EXPONENT_(2 * EK_BIAS_ + 2)
#define EK_R_INF_ EK_FROM_BITS_(EK_EXPONENT_(2 * EK_BIAS_ + 1))
#define EK_R_NAN_ EK_FROM_BITS_(~(EK_WORD_)0)
#define EK_LEAST_NORMAL_ EK_PICK_(0x1p-126F, 0x1p-1022)
#define EK_INTEGRAL_ EK_PICK_(0x1p23F, 0x1p52) /* from here up, every number is an integer */

/* Adding this rounds a small number to an integer, which is then also in the low bits of the sum. */
#define EK_ROUNDER_ EK_PICK_(0x1.8p23F, 0x1.8p52)

/* No compiler may drop the addition of zero, which turns -0 into 0, and so none can fuse these with a later sum. */
#define EK_MUL_(a, b) EK_FMA_(a, b, 0)
#define EK_ROUNDED_(x) ((x) + 0)

#define EK_AT_MOST_(x, most) EK_WHERE_((x) > (most), most, x) /* NaN stays NaN */

/* Vector lanes cannot branch, so a CPU always runs the code under `if (EK_RARELY_(c))`, which selects its results. A
 * GPU skips that code unless c holds, and so does a build with no fma instruction, which cannot vectorise. The bits are
 * the same either way: a test defines EK_MATH_BRANCHES_ to check that. */
#if EK_ON_DEVICE || defined(EK_MATH_BRANCHES_) || (defined(__x86_64__) && !defined(__FMA__) && !defined(EK_VECTOR))
#define EK_BRANCHES_ 1
#define EK_RARELY_(condition) __builtin_expect(condition, 0)
#else
#define EK_BRANCHES_ 0
#define EK_RARELY_(condition) 1
#endif

/* These take no parameters, since macros that nest deeply in each other's arguments are slow to preprocess. */
#define EK_WHERE_ EK_FN_(where)
#define EK_FMA_ EK_FN_(fma)
#define EK_ABS_ EK_FN_(abs)
#define EK_COPYSIGN_ EK_FN_(copysign)
#define EK_BITS_ EK_PICK_(ek_float_to_bits, ek_double_to_bits)
#define EK_FROM_BITS_ EK_PICK_(ek_float_from_bits, ek_double_from_bits)
#endif

/* What each processor does exactly, in an instruction or a few. */
#if EK_ON_DEVICE
EK_INLINE_ EK_REAL_ EK_FN_(fma)(EK_REAL_ x, EK_REAL_ y, EK_REAL_ z) {
  return (EK_REAL_)EK_PICK_(::__fmaf_rn, ::__fma_rn)(x, y, z);
}
EK_INLINE_ EK_REAL_ EK_FN_(sqrt)(EK_REAL_ x) { return (EK_REAL_)EK_PICK_(::sqrtf, ::sqrt)(x); }
EK_INLINE_ EK_REAL_ EK_FN_(abs)(EK_REAL_ x) { return (EK_REAL_)EK_PICK_(::fabsf, ::fabs)(x); }
EK_INLINE_ EK_REAL_ EK_FN_(copysign)(EK_REAL_ x, EK_REAL_ sign) {
  return (EK_REAL_)EK_PICK_(::copysignf, ::copysign)(x, sign);
}
#else
EK_INLINE_ EK_REAL_ EK_FN_(fma)(EK_REAL_ x, EK_REAL_ y, EK_REAL_ z) {
  return EK_PICK_(__builtin_fmaf, __builtin_fma)(x, y, z);
}
EK_INLINE_ EK_REAL_ EK_FN_(sqrt)(EK_REAL_ x) { return EK_PICK_(__builtin_sqrtf, __builtin_sqrt)(x); }
EK_INLINE_ EK_REAL_ EK_FN_(abs)(EK_REAL_ x) { return EK_PICK_(__builtin_fabsf, __builtin_fabs)(x); }
EK_INLINE_ EK_REAL_ EK_FN_(copysign)(EK_REAL_ x, EK_REAL_ sign) {
  return EK_PICK_(__builtin_copysignf, __builtin_copysign)(x, sign);
}
#endif

/* Lanes select with a mask. Given `?:`, GCC moves the work into branches, and may then fail to vectorise it. */
EK_INLINE_ EK_REAL_ EK_FN_(where)(bool condition, EK_REAL_ a, EK_REAL_ b) {
#if EK_BRANCHES_
  return condition ? a : b;
#else
  const EK_WORD_ mask = condition ? ~(EK_WORD_)0 : 0;
  return EK_FROM_BITS_((EK_BITS_(a) & mask) | (EK_BITS_(b) & ~mask));
#endif
}

/* x, negated if the top bit of `sign` is set. */
EK_INLINE_ EK_REAL_ EK_FN_(flip)(EK_REAL_ x, EK_WORD_ sign) {
  return EK_FROM_BITS_(EK_BITS_(x) ^ (sign & EK_SIGN_BIT_));
}

/* A number held as a sum, for more precision than the type has. */
#define EK_PAIR_ EK_FN_(pair)
typedef struct EK_PAIR_ {
  EK_REAL_ hi, lo;
} EK_PAIR_;

/* a + b exactly, provided that `a` is the larger, or is a multiple of b's last place. */
EK_INLINE_ EK_PAIR_ EK_FN_(exact_add)(EK_REAL_ a, EK_REAL_ b) {
  const EK_REAL_ sum = a + b;
  const EK_PAIR_ pair = {sum, (a - sum) + b};
  return pair;
}

/* a b exactly. */
EK_INLINE_ EK_PAIR_ EK_FN_(exact_multiply)(EK_REAL_ a, EK_REAL_ b) {
  const EK_REAL_ product = EK_MUL_(a, b);
  const EK_PAIR_ pair = {product, EK_FMA_(a, b, -product)};
  return pair;
}

#include <einkorn/kernel/math_exp.h>
#include <einkorn/kernel/math_log.h>
#include <einkorn/kernel/math_trig.h>

#endif
