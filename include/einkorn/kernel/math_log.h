/* Logarithms, powers and roots. Each writes its argument as m 2^e, and works on m. math_real.h has the rules. */
#ifndef EK_REAL_
#include <einkorn/kernel/math.h>
#else

/* sqrt(1/2) <= m < sqrt(2), and e is an integer. */
#define EK_FACTORS_ EK_FN_(factors)
typedef struct EK_FACTORS_ {
  EK_REAL_ m, e;
} EK_FACTORS_;

/* For a positive normal x, whose exponent is counted from `bias`. AVX2 cannot convert a 64-bit integer, so the exponent
 * becomes a real by being put in the low bits of one. */
EK_INLINE_ EK_FACTORS_ EK_FN_(factor_normal)(EK_REAL_ x, EK_REAL_ bias) {
  const EK_WORD_ least = EK_BITS_(EK_ROOT_HALF_), bits = EK_BITS_(x) + (EK_EXPONENT_(EK_BIAS_) - least);
  const EK_FACTORS_ factors = {EK_FROM_BITS_((bits & (EK_EXPONENT_(1) - 1)) + least),
                               EK_FROM_BITS_(EK_BITS_(EK_INTEGRAL_) | bits >> EK_FRACTION_BITS_) - bias};
  return factors;
}

/* For any positive finite x. */
EK_INLINE_ EK_FACTORS_ EK_FN_(factor)(EK_REAL_ x) {
  const bool subnormal = x < EK_LEAST_NORMAL_;
  const EK_REAL_ bias = EK_INTEGRAL_ + EK_BIAS_;
  return EK_FN_(factor_normal)(EK_WHERE_(subnormal, x * EK_INTEGRAL_, x),
                               EK_WHERE_(subnormal, bias + EK_FRACTION_BITS_, bias));
}

EK_INLINE_ bool EK_FN_(is_positive_finite)(EK_REAL_ x) { return EK_BITS_(x) - 1 < EK_BITS_(EK_R_INF_) - 1; }

/* y if x is positive and finite, and otherwise the logarithm of x. */
EK_INLINE_ EK_REAL_ EK_FN_(log_cases)(EK_REAL_ x, EK_REAL_ y) {
  const EK_REAL_ other = EK_WHERE_(x == 0, -EK_R_INF_, EK_FMA_(x, EK_R_INF_, EK_R_INF_)); /* NaN if x is negative */
  return EK_WHERE_(EK_FN_(is_positive_finite)(x), y, other);
}

/* log(1 + f) - f + small, for f = m - 1. One polynomial in f is enough for float. For double, log(1 + f) = 2 atanh s
 * with s = f / (2 + f), and 2 s = f - f^2 / 2 + s f^2 / 2 keeps the error of s out of the leading terms. */
EK_INLINE_ EK_REAL_ EK_FN_(log_tail)(EK_REAL_ f, EK_REAL_ small) {
#if EK_PICK_(1, 0)
  return EK_FMA_(f * EK_LOG1P_POLYNOMIAL_(f), f, small);
#else
  const double s = f / (2 + f), z = s * s, half = 0.5 * f;
  return EK_FMA_(-half, f, EK_FMA_(s, EK_FMA_(z, EK_ATANH_POLYNOMIAL_(z), EK_MUL_(half, f)), small));
#endif
}

EK_INLINE_ EK_REAL_ EK_FN_(log)(EK_REAL_ x) {
  const EK_FACTORS_ of = EK_FN_(factor)(x);
  const EK_REAL_ f = of.m - 1, tail = EK_FN_(log_tail)(f, EK_MUL_(of.e, EK_LN2_LO_));
  return EK_FN_(log_cases)(x, EK_FMA_(of.e, EK_LN2_HI_, f + tail));
}

EK_INLINE_ EK_REAL_ EK_FN_(log2)(EK_REAL_ x) {
  const EK_FACTORS_ of = EK_FN_(factor)(x);
  const EK_REAL_ f = of.m - 1, tail = EK_FMA_(EK_FN_(log_tail)(f, 0), EK_LOG2_E_, EK_MUL_(f, EK_LOG2_E_LO_));
  return EK_FN_(log_cases)(x, of.e + EK_FMA_(f, EK_LOG2_E_, tail));
}

EK_INLINE_ EK_REAL_ EK_FN_(log10)(EK_REAL_ x) {
  const EK_FACTORS_ of = EK_FN_(factor)(x);
  const EK_REAL_ f = of.m - 1, small = EK_FMA_(f, EK_LOG10_E_LO_, EK_MUL_(of.e, EK_LOG10_2_LO_));
  const EK_REAL_ tail = EK_FMA_(EK_FN_(log_tail)(f, 0), EK_LOG10_E_, small);
  return EK_FN_(log_cases)(x, EK_FMA_(of.e, EK_LOG10_2_HI_, EK_FMA_(f, EK_LOG10_E_, tail)));
}

/* If 1 + x rounds to u with error d, log(1 + x) = log u + d / u. */
EK_INLINE_ EK_REAL_ EK_FN_(log1p)(EK_REAL_ x) {
  const EK_REAL_ rounded = EK_ROUNDED_(x), u = 1 + rounded, correction = (rounded - (u - 1)) / u;
  const EK_FACTORS_ of = EK_FN_(factor_normal)(u, EK_INTEGRAL_ + EK_BIAS_);
  const EK_REAL_ f = of.m - 1, tail = EK_FN_(log_tail)(f, EK_FMA_(of.e, EK_LN2_LO_, correction));
  return EK_COPYSIGN_(EK_FN_(log_cases)(u, EK_FMA_(of.e, EK_LN2_HI_, f + tail)), x);
}

/* log x with about 12 more bits than the type has, which pow loses when it multiplies by y. The series is
 * log m = 2 s + s^3 (2 / 3 + ...), with s = (m - 1) / (m + 1). */
EK_INLINE_ EK_PAIR_ EK_FN_(log_as_pair)(EK_REAL_ x) {
  const EK_FACTORS_ of = EK_FN_(factor)(x);
  const EK_REAL_ f = of.m - 1, inverse = 1 / (of.m + 1), s = f * inverse;
  const EK_REAL_ s_lo = EK_MUL_(EK_FMA_(-s, f, EK_FMA_(s, -2, f)), inverse);

  const EK_PAIR_ square = EK_FN_(exact_multiply)(s, s), cube = EK_FN_(exact_multiply)(square.hi, s);
  const EK_REAL_ z = square.hi;
  const EK_PAIR_ series = EK_FN_(exact_add)(EK_TWO_THIRDS_, EK_FMA_(z, EK_POW_POLYNOMIAL_(z), EK_TWO_THIRDS_LO_));
  const EK_PAIR_ tail = EK_FN_(exact_multiply)(cube.hi, series.hi);
  const EK_PAIR_ of_m = EK_FN_(exact_add)(EK_MUL_(s, 2), tail.hi);
  EK_PAIR_ sum = EK_FN_(exact_add)(EK_MUL_(of.e, EK_LN2_HI_), of_m.hi);

  EK_REAL_ lo = EK_FMA_(EK_FMA_(square.lo, s, cube.lo), series.hi, EK_FMA_(cube.hi, series.lo, tail.lo));
  lo = EK_FMA_(EK_FMA_(s_lo, EK_FMA_(z, z, z), s_lo), 2, lo); /* the derivative of 2 atanh s is 2 / (1 - z) */
  sum.lo += EK_FMA_(of.e, EK_LN2_LO_, lo + of_m.lo);
  return sum;
}

EK_INLINE_ EK_REAL_ EK_FN_(pow)(EK_REAL_ x, EK_REAL_ y) {
  const EK_REAL_ a = EK_ABS_(x), b = EK_ABS_(y);
  EK_UNUSED_ const bool unusual = !(x > 0 && x < EK_R_INF_ && b < EK_R_INF_);
  EK_PAIR_ of_a = EK_FN_(log_as_pair)(a);
  if (EK_RARELY_(unusual)) of_a.hi = EK_WHERE_(a == 0, -EK_R_INF_, EK_WHERE_(a < EK_R_INF_, of_a.hi, a));
  const EK_PAIR_ product = EK_FN_(exact_multiply)(y, of_a.hi);
  EK_REAL_ power = EK_FN_(exp_of_pair)(product.hi, EK_FMA_(y, of_a.lo, product.lo), 1);
  if (EK_RARELY_(unusual)) {
    /* A negative x needs an integer y, and keeps its sign if that is odd. */
    const EK_REAL_ shift = EK_WHERE_(b < EK_INTEGRAL_, EK_INTEGRAL_, 0), shifted = b + shift;
    const bool integer = shifted - shift == b;
    const EK_REAL_ odd = EK_FROM_BITS_(EK_BITS_(shifted) << (8 * sizeof x - 1)); /* in the sign bit */
    const EK_REAL_ sign = EK_WHERE_(integer & (b < 2 * EK_INTEGRAL_), odd, 0);
    power = EK_WHERE_((y == 0) | (x == 1) | ((a == 1) & (b == EK_R_INF_)), 1, power);
    power =
        EK_WHERE_(!integer & (x < 0) & (a < EK_R_INF_), EK_R_NAN_, EK_FN_(flip)(power, EK_BITS_(x) & EK_BITS_(sign)));
  }
  return power;
}

/* With e = 3 k + i and i from -1 to 1, the root is 2^k times that of v = m 2^i. Newton's method finds r = v^(-1/3) with
 * no division, and a last step on v r^2, with an exact residual, nearly always rounds correctly. */
EK_INLINE_ EK_REAL_ EK_FN_(cbrt)(EK_REAL_ x) {
  const EK_REAL_ a = EK_ABS_(x), third = EK_TWO_THIRDS_ / 2;
  const EK_FACTORS_ of = EK_FN_(factor)(a);
  const EK_REAL_ offset_k = EK_FMA_(of.e, third, EK_ROUNDER_), i = EK_FMA_(offset_k - EK_ROUNDER_, -3, of.e);
  const EK_REAL_ v = EK_MUL_(of.m, EK_HORNER3_(i, 1, 0.75, 0.25));
  EK_REAL_ r = EK_MUL_(EK_CBRT_POLYNOMIAL_(of.m), EK_HORNER3_(i, 1, EK_CBRT_ODD_, EK_CBRT_EVEN_));
  if (EK_PICK_(false, true)) r = EK_FMA_(r * third, EK_FMA_(-v * r, r * r, 1), r);
  const EK_REAL_ y = EK_MUL_(v, r * r);
  const EK_PAIR_ square = EK_FN_(exact_multiply)(y, y);
  const EK_REAL_ root = EK_FMA_(EK_FMA_(-square.lo, y, EK_FMA_(-square.hi, y, v)), r * r * third, y);
  const EK_REAL_ scaled = EK_FROM_BITS_(EK_BITS_(root) + EK_EXPONENT_(EK_BITS_(offset_k)));
  return EK_COPYSIGN_(EK_WHERE_(EK_FN_(is_positive_finite)(a), scaled, a), x);
}

/* Scaling by a power of two near the larger argument keeps the squares in range. Without the low two bits of that
 * exponent, both the power and its inverse are normal numbers. */
EK_INLINE_ EK_REAL_ EK_FN_(hypot)(EK_REAL_ x, EK_REAL_ y) {
  const EK_REAL_ a = EK_ABS_(x), b = EK_ABS_(y), larger = EK_WHERE_(a < b, b, a), smaller = EK_WHERE_(a < b, a, b);
  const EK_WORD_ exponent = EK_BITS_(larger) & EK_EXPONENT_(2 * EK_BIAS_ - 2);
  const EK_REAL_ down = EK_FROM_BITS_(EK_EXPONENT_(2 * EK_BIAS_ - 1) - exponent), p = larger * down, q = smaller * down;
  const EK_REAL_ root = EK_FN_(sqrt)(EK_FMA_(p, p, EK_MUL_(q, q)));
  const bool a_infinite = a == EK_R_INF_, b_infinite = b == EK_R_INF_;
  return EK_WHERE_(a_infinite | b_infinite, EK_R_INF_, EK_MUL_(root, EK_FROM_BITS_(exponent + EK_EXPONENT_(1))));
}

#endif
