/* Exponentials, and the hyperbolic and error functions that are made from them. Each writes its argument as
 * k log 2 + r, with |r| <= log 2 / 2, takes e^r from a polynomial, and multiplies by 2^k. math_real.h has the rules. */
#ifndef EK_REAL_
#include <einkorn/kernel/math.h>
#else

/* k travels as k + EK_K_OFFSET_, with k + EK_K_BIAS_ in its low bits. The bias saves a CPU an addition in ek_scale_. */
#define EK_K_BIAS_ (EK_BRANCHES_ ? 0 : 2 * EK_BIAS_)
#define EK_K_OFFSET_ (EK_ROUNDER_ + EK_K_BIAS_)

/* Below this, a function that is x + O(x^2) rounds to x. */
#define EK_TINY_ EK_PICK_(0x1p-25F, 0x1p-54)

/* p 2^k, for 2^-8 < p < 2. Where k is far out of range, p may be anything. */
EK_INLINE_ EK_REAL_ EK_FN_(scale)(EK_REAL_ p, EK_REAL_ offset_k) {
  const EK_REAL_ k = offset_k - EK_K_OFFSET_, far = EK_R_(1.5 * EK_BIAS_);
  const EK_WORD_ bits = EK_BITS_(offset_k) - EK_K_BIAS_;
  if (EK_RARELY_(!(EK_ABS_(k) < EK_BIAS_ - 10))) {
    /* With two factors, overflow and gradual underflow come about by themselves. */
    const EK_WORD_ both = bits + 2 * EK_BIAS_, first = EK_EXPONENT_(both >> 1), second = EK_EXPONENT_(both) - first;
    const EK_REAL_ y = EK_MUL_(p * EK_FROM_BITS_(first), EK_FROM_BITS_(second));
    return EK_WHERE_(k > far, EK_R_INF_, EK_WHERE_(k < -far, 0, y));
  }
  return EK_FROM_BITS_(EK_BITS_(p) + EK_EXPONENT_(bits));
}

/* factor e^x, where the factor is 1 or a half. */
EK_INLINE_ EK_REAL_ EK_FN_(scaled_exp)(EK_REAL_ x, EK_REAL_ factor) {
  const EK_REAL_ offset_k = EK_FMA_(x, EK_LOG2_E_, EK_K_OFFSET_), k = offset_k - EK_K_OFFSET_;
  const EK_REAL_ r = EK_FMA_(k, -EK_LN2_LO_, EK_FMA_(k, -EK_LN2_HI_, x));
  return EK_FN_(scale)(EK_HORNER3_(r, 1, 1, EK_EXP_POLYNOMIAL_(r)) * factor, offset_k);
}

EK_INLINE_ EK_REAL_ EK_FN_(exp)(EK_REAL_ x) { return EK_FN_(scaled_exp)(x, 1); }

EK_INLINE_ EK_REAL_ EK_FN_(exp2)(EK_REAL_ x) {
  x = EK_ROUNDED_(x);
  const EK_REAL_ offset_k = x + EK_K_OFFSET_, r = x - (offset_k - EK_K_OFFSET_);
  return EK_FN_(scale)(EK_FMA_(EK_EXP2_POLYNOMIAL_(r), r, 1), offset_k);
}

/* factor e^(hi + lo), for 2^-7 < factor <= 1. It carries the rounding errors of r and of 1 + r. */
EK_INLINE_ EK_REAL_ EK_FN_(exp_of_pair)(EK_REAL_ hi, EK_REAL_ lo, EK_REAL_ factor) {
  const EK_REAL_ offset_k = EK_FMA_(hi, EK_LOG2_E_, EK_K_OFFSET_), k = offset_k - EK_K_OFFSET_;
  const EK_PAIR_ r = EK_FN_(exact_add)(EK_FMA_(k, -EK_LN2_HI_, hi), EK_FMA_(k, -EK_LN2_LO_, lo));
  const EK_PAIR_ linear = EK_FN_(exact_add)(1, r.hi);
  const EK_REAL_ rest = EK_FMA_(r.hi * r.hi, EK_EXPM1_POLYNOMIAL_(r.hi), EK_FMA_(r.lo, linear.hi, linear.lo));
  return EK_FN_(scale)((linear.hi + rest) * factor, offset_k);
}

/* (e^x - 1) / 4, for -80 <= x <= EK_SINH_LIMIT_. A quarter is finite wherever sinh x is. */
#define EK_SINH_LIMIT_ EK_PICK_(89.5F, 710.6)
EK_INLINE_ EK_REAL_ EK_FN_(quarter_expm1)(EK_REAL_ x) {
  const EK_REAL_ offset = EK_ROUNDER_ + (EK_BIAS_ - 2), offset_k = EK_FMA_(x, EK_LOG2_E_, offset);
  const EK_REAL_ k = offset_k - offset, power = EK_FROM_BITS_(EK_EXPONENT_(EK_BITS_(offset_k))); /* 2^k / 4 */
  const EK_REAL_ r_hi = EK_FMA_(k, -EK_LN2_HI_, x), r_lo = EK_MUL_(k, -EK_LN2_LO_), r = r_hi + r_lo;
  const EK_REAL_ rest = EK_FMA_(r * r, EK_EXPM1_POLYNOMIAL_(r), r_lo);
  return EK_FMA_(power, rest, EK_FMA_(power, r_hi, power - EK_R_(0.25)));
}

EK_INLINE_ EK_REAL_ EK_FN_(expm1)(EK_REAL_ x) {
  EK_REAL_ y = EK_MUL_(EK_FN_(quarter_expm1)(x), 4);
  if (EK_RARELY_(!(EK_ABS_(x) >= EK_TINY_ && EK_ABS_(x) <= 80)))
    y = EK_WHERE_(EK_ABS_(x) < EK_TINY_, x, EK_WHERE_(x > EK_SINH_LIMIT_, EK_R_INF_, EK_WHERE_(x < -80, -1, y)));
  return y;
}

/* With E = e^|x| - 1, sinh |x| = (E + E / (E + 1)) / 2, in which nothing cancels. */
EK_INLINE_ EK_REAL_ EK_FN_(sinh)(EK_REAL_ x) {
  const EK_REAL_ a = EK_ABS_(x), q = EK_FN_(quarter_expm1)(EK_AT_MOST_(a, EK_SINH_LIMIT_));
  const EK_REAL_ y = EK_FMA_(q / (q + EK_R_(0.25)), 0.5, EK_MUL_(q, 2));
  return EK_COPYSIGN_(EK_WHERE_(a < EK_TINY_, a, y), x);
}

EK_INLINE_ EK_REAL_ EK_FN_(cosh)(EK_REAL_ x) {
  const EK_REAL_ half = EK_FN_(scaled_exp)(EK_ABS_(x), EK_R_(0.5));
  return EK_FMA_(1 / half, 0.25, half);
}

/* With E = e^(2 |x|) - 1, tanh |x| = E / (E + 2). */
EK_INLINE_ EK_REAL_ EK_FN_(tanh)(EK_REAL_ x) {
  const EK_REAL_ a = EK_ABS_(x), q = EK_FN_(quarter_expm1)(2 * EK_AT_MOST_(a, 20));
  return EK_COPYSIGN_(EK_WHERE_(a < EK_TINY_, a, q / (q + EK_R_(0.5))), x);
}

/* erf a = 1 - e^-g, where g = -log(erfc a) is smooth enough for one polynomial to cover every a. */
EK_INLINE_ EK_REAL_ EK_FN_(erf)(EK_REAL_ x) {
  const EK_REAL_ a = EK_AT_MOST_(EK_ABS_(x), EK_PICK_(4, 6)), g = EK_FMA_(a, EK_ERF_POLYNOMIAL_(a), a);
  return EK_COPYSIGN_(EK_WHERE_(g < EK_TINY_, g, 4 * EK_FN_(quarter_expm1)(-g)), x);
}

/* (1 + 2 a) e^(a^2) erfc a stays near 1, and is smooth in (a - 4) / (a + 4) (Shepherd and Laframboise, 1981). */
EK_INLINE_ EK_REAL_ EK_FN_(erfc)(EK_REAL_ x) {
  const EK_REAL_ a = EK_AT_MOST_(EK_ABS_(x), EK_PICK_(10.25F, 28)), q = EK_FMA_(a / (a + 4), 2, -1);
  const EK_REAL_ inverse = 1 / EK_FMA_(a, 2, 1), factor = EK_FMA_(EK_ERFC_POLYNOMIAL_(q), inverse, inverse);
  const EK_PAIR_ square = EK_FN_(exact_multiply)(a, a);
  const EK_REAL_ y = EK_FN_(exp_of_pair)(-square.hi, -square.lo, factor);
  return EK_WHERE_(a < EK_TINY_, 1, EK_WHERE_(x < 0, 2 - y, y));
}

#endif
