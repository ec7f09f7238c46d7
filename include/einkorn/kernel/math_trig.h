/* The trigonometric functions and their inverses. math_real.h has the rules. */
#ifndef EK_REAL_
#include <einkorn/kernel/math.h>
#else

/* An angle as k pi / 2 + hi + lo, with |hi| <= pi / 4. Only the low two bits of `quadrant` are those of k. */
#define EK_ANGLE_ EK_FN_(angle)
typedef struct EK_ANGLE_ {
  EK_REAL_ hi, lo;
  EK_WORD_ quadrant;
} EK_ANGLE_;

/* Payne and Hanek's reduction of a large finite angle. The leading bits of 2 / pi would only give whole turns, so the
 * angle's exponent chooses a row of a table that leaves them out. Any other argument reads within the table too. */
#if EK_PICK_(1, 0)
EK_INLINE_ ek_angle_float_ ek_reduce_large_float_(float a) {
  static const double table[] = {EK_FLOAT_QUADRANTS_};
  const double x = (double)a, rounder = 0x1.8p52;
  const uint64_t row = ek_double_to_bits(x) >> 55 & 15;
  const double first = table[row], offset_k = ek_fma_double_(x, first, rounder);
  const double fraction = ek_fma_double_(x, table[16 + row], ek_fma_double_(x, first, rounder - offset_k));
  const double r = ek_fma_double_(fraction, 0x1.921fb54442d18p0, 0);
  const double hi = ek_double_from_bits((ek_double_to_bits(r) + (1 << 28)) >> 29 << 29); /* rounded to 24 bits */
  const ek_angle_float_ angle = {(float)hi, (float)(r - hi), (uint32_t)ek_double_to_bits(offset_k)};
  return angle;
}
#else
/* m t exactly, as a multiple of the last place of `rounder` and the rest. */
EK_INLINE_ ek_pair_double_ ek_split_product_(double m, double t, double rounder) {
  const double hi = EK_FMA_(m, t, rounder) - rounder;
  const ek_pair_double_ pair = {hi, EK_FMA_(m, t, -hi)};
  return pair;
}

/* a = m 2^(16 row - 51) power, for an integer m. Products with the row's columns are summed in fixed point, as three
 * digits of 48 bits, so nothing is rounded until the whole quadrants are gone. As little as 2^-62 may be left then. */
EK_INLINE_ ek_angle_double_ ek_reduce_large_double_(double a) {
  static const double table[] = {EK_DOUBLE_QUADRANTS_};
  const uint64_t bits = EK_BITS_(a), row = bits >> 56 & 63;
  const double m = EK_FROM_BITS_((bits & (EK_EXPONENT_(1) - 1)) | EK_BITS_(EK_INTEGRAL_));
  const double power = EK_FROM_BITS_((bits & EK_EXPONENT_(15)) + EK_EXPONENT_(EK_BIAS_));
  const ek_pair_double_ p0 = ek_split_product_(m, table[row], 0x1.8p55),
                        p1 = ek_split_product_(m, table[64 + row], 0x1.8p5),
                        p2 = ek_split_product_(m, table[128 + row], 0x1.8p-43);
  const double first = p0.lo + p1.hi, second = p1.lo + p2.hi, third = EK_FMA_(m, table[192 + row], p2.lo);

  const double offset_k = EK_FMA_(first, power, EK_ROUNDER_), fraction = EK_FMA_(first, power, EK_ROUNDER_ - offset_k);
  const double hi = EK_FMA_(second, power, fraction), lo = EK_FMA_(third, power, EK_FMA_(second, power, fraction - hi));
  const ek_pair_double_ r = ek_exact_multiply_double_(hi, EK_HALF_PI_);
  const ek_angle_double_ angle = {r.hi, EK_FMA_(lo, EK_HALF_PI_, EK_FMA_(hi, EK_HALF_PI_LO_, r.lo)),
                                  EK_BITS_(offset_k)};
  return angle;
}
#endif

/* For a >= 0. Cody and Waite's reduction, with pi / 2 in three parts, serves while k times the middle one is exact. It
 * also turns infinity into NaN. */
EK_INLINE_ EK_ANGLE_ EK_FN_(reduce)(EK_REAL_ a) {
  const EK_REAL_ offset_k = EK_FMA_(a, EK_TWO_OVER_PI_, EK_ROUNDER_), k = offset_k - EK_ROUNDER_;
  const EK_REAL_ rough = EK_FMA_(k, -EK_HALF_PI_, a), hi = EK_FMA_(k, -EK_HALF_PI_MIDDLE_, rough);
  const EK_REAL_ lo = EK_FMA_(k, -EK_HALF_PI_LAST_, EK_FMA_(k, -EK_HALF_PI_MIDDLE_, rough - hi));
  EK_ANGLE_ angle = {hi, lo, EK_BITS_(offset_k)};
  const EK_REAL_ limit = EK_PICK_(400, 0x1p20);
  if (EK_RARELY_(a > limit)) {
    const bool large = (a > limit) & (a < EK_R_INF_);
    const EK_ANGLE_ other = EK_FN_(reduce_large)(a);
    angle.hi = EK_WHERE_(large, other.hi, hi);
    angle.lo = EK_WHERE_(large, other.lo, lo);
    angle.quadrant = EK_BITS_(EK_WHERE_(large, EK_FROM_BITS_(other.quadrant), offset_k));
  }
  return angle;
}

/* sin(hi + lo), or its cosine if `turns` is odd, as a leading term and the rest. `alone` says that the other of
 * the two is not wanted. */
EK_INLINE_ EK_PAIR_ EK_FN_(sin_or_cos)(EK_ANGLE_ angle, EK_WORD_ turns, EK_UNUSED_ bool alone) {
  const EK_REAL_ r = angle.hi, z = r * r, half = EK_R_(-0.5) * r;
  const EK_REAL_ cos_hi = EK_FMA_(half, r, 1), cos_error = EK_FMA_(half, r, 1 - cos_hi);
  const EK_REAL_ cos_small = EK_FMA_(-r, angle.lo, cos_error), sin_small = EK_MUL_(angle.lo, cos_hi);
#if EK_BRANCHES_
  const bool odd = (turns & 1) != 0;
#elif defined(__clang__) || __GNUC__ < 13
  const bool odd = (turns & 1) != 0;
#else /* GCC 14 makes that a conversion to bool, which it cannot vectorise. */
  const bool odd = EK_FROM_BITS_((turns & 1) << (8 * sizeof r - 2)) != 0;
#endif
#if EK_BRANCHES_ && EK_PICK_(0, 1)
  /* Outside vector lanes it is quicker to load one polynomial than to evaluate both. */
  if (alone) {
    static const double terms[2][6] __attribute__((__aligned__(16))) = {{EK_SIN_DOUBLE_TERMS_}, {EK_COS_DOUBLE_TERMS_}};
    const double *const t = terms[turns & 1], polynomial = EK_HORNER6_(z, t[0], t[1], t[2], t[3], t[4], t[5]);
    const EK_PAIR_ one = {odd ? cos_hi : r, EK_FMA_((odd ? z : r) * z, polynomial, odd ? cos_small : sin_small)};
    return one;
  }
#endif
  const EK_REAL_ cos_lo = EK_FMA_(z * z, EK_COS_POLYNOMIAL_(z), cos_small);
  const EK_REAL_ sin_lo = EK_FMA_(r * z, EK_SIN_POLYNOMIAL_(z), sin_small);
  const EK_PAIR_ pair = {EK_WHERE_(odd, cos_hi, r), EK_WHERE_(odd, cos_lo, sin_lo)};
  return pair;
}

/* sin(a + turns pi / 2), for a >= 0. */
EK_INLINE_ EK_REAL_ EK_FN_(turned_sin)(EK_REAL_ a, EK_WORD_ turns) {
  const EK_ANGLE_ angle = EK_FN_(reduce)(a);
  const EK_PAIR_ y = EK_FN_(sin_or_cos)(angle, angle.quadrant + turns, true);
  return EK_FN_(flip)(y.hi + y.lo, (angle.quadrant + turns) << (8 * sizeof a - 2));
}

EK_INLINE_ EK_REAL_ EK_FN_(sin)(EK_REAL_ x) { return EK_FN_(flip)(EK_FN_(turned_sin)(EK_ABS_(x), 0), EK_BITS_(x)); }

EK_INLINE_ EK_REAL_ EK_FN_(cos)(EK_REAL_ x) { return EK_FN_(turned_sin)(EK_ABS_(x), 1); }

/* sin r / cos r, or -cos r / sin r in an odd quadrant. The quotient is corrected by its residual. */
EK_INLINE_ EK_REAL_ EK_FN_(tan)(EK_REAL_ x) {
  const EK_ANGLE_ angle = EK_FN_(reduce)(EK_ABS_(x));
  const EK_PAIR_ over = EK_FN_(sin_or_cos)(angle, angle.quadrant, false),
                 under = EK_FN_(sin_or_cos)(angle, ~angle.quadrant, false);
  const EK_REAL_ inverse = 1 / (under.hi + under.lo), q = EK_MUL_(over.hi + over.lo, inverse);
  const EK_REAL_ residual = EK_FMA_(-q, under.hi, over.hi) + EK_FMA_(-q, under.lo, over.lo);
  return EK_FN_(flip)(EK_FMA_(residual, inverse, q), EK_BITS_(x) ^ angle.quadrant << (8 * sizeof x - 1));
}

/* turns pi / 2 + atan q, for |q| <= 1. */
EK_INLINE_ EK_REAL_ EK_FN_(turned_atan)(EK_REAL_ q, EK_REAL_ turns) {
  const EK_REAL_ z = q * q;
  return EK_FMA_(turns, EK_HALF_PI_, q + EK_FMA_(q * z, EK_ATAN_POLYNOMIAL_(z), EK_MUL_(turns, EK_HALF_PI_LO_)));
}

EK_INLINE_ EK_REAL_ EK_FN_(atan)(EK_REAL_ x) {
  const EK_REAL_ a = EK_ABS_(x);
  return EK_COPYSIGN_(EK_FN_(turned_atan)(EK_WHERE_(a > 1, -1 / a, a), EK_WHERE_(a > 1, 1, 0)), x);
}

/* The angle is measured from the nearest axis. */
EK_INLINE_ EK_REAL_ EK_FN_(atan2)(EK_REAL_ y, EK_REAL_ x) {
  const EK_REAL_ a = EK_ABS_(x), b = EK_ABS_(y);
  const bool steep = b > a;
  EK_REAL_ q = EK_ROUNDED_(EK_WHERE_(steep, -a, b) / EK_WHERE_(steep, b, a));
  if (EK_RARELY_(a == b)) q = EK_WHERE_(a == b, EK_WHERE_(a == 0, 0, 1), q); /* for 0 / 0 and inf / inf */
  const EK_REAL_ turns = EK_WHERE_(steep, 1, 1 - EK_COPYSIGN_(1, x));
  return EK_COPYSIGN_(EK_FN_(turned_atan)(EK_FN_(flip)(q, EK_BITS_(x)), turns), y);
}

/* turns pi / 2 + factor asin s. Up to a half, s is a itself. Beyond that asin a = pi / 2 - 2 asin s, where
 * s^2 = (1 - a) / 2. */
EK_INLINE_ EK_REAL_ EK_FN_(turned_asin)(EK_REAL_ a, EK_REAL_ factor, EK_REAL_ turns) {
  const bool far = a > EK_R_(0.5);
  const EK_REAL_ complement = EK_FMA_(a, -0.5, 0.5), z = EK_WHERE_(far, complement, a * a);
  const EK_REAL_ lead = EK_MUL_(factor, EK_WHERE_(far, EK_FN_(sqrt)(complement), a));
  const EK_REAL_ hi = EK_FMA_(turns, EK_HALF_PI_, lead), error = EK_FMA_(turns, EK_HALF_PI_, -hi) + lead;
  return hi + EK_FMA_(lead * z, EK_ASIN_POLYNOMIAL_(z), EK_FMA_(turns, EK_HALF_PI_LO_, error));
}

EK_INLINE_ EK_REAL_ EK_FN_(asin)(EK_REAL_ x) {
  const bool far = EK_ABS_(x) > EK_R_(0.5);
  return EK_COPYSIGN_(EK_FN_(turned_asin)(EK_ABS_(x), EK_WHERE_(far, -2, 1), EK_WHERE_(far, 1, 0)), x);
}

EK_INLINE_ EK_REAL_ EK_FN_(acos)(EK_REAL_ x) {
  const bool far = EK_ABS_(x) > EK_R_(0.5);
  const EK_REAL_ factor = EK_FN_(flip)(EK_WHERE_(far, 2, -1), EK_BITS_(x));
  return EK_FN_(turned_asin)(EK_ABS_(x), factor, EK_WHERE_(far, 1 - EK_COPYSIGN_(1, x), 1));
}

#endif
