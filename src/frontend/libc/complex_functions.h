/* The functions of <complex.h> for one precision, with the special values of C's Annex G. complex.h reads this twice,
 * with EK_PART_ as the real type, and with macros that give a function's name, a real function and a limit for it.
 *
 * ctanh and the inverse functions follow Kahan, "Branch cuts for complex elementary functions" (1987). */

#define EK_Z_ EK_PART_ _Complex
#define EK_CMPLX_(x, y) __builtin_complex((EK_PART_)(x), (EK_PART_)(y))
#define EK_LN2_ ((EK_PART_)0.69314718055994530942)
#define EK_RIGHT_ANGLE_ ((EK_PART_)1.57079632679489661923)

EK_INLINE_ EK_PART_ EK_NAMED_(creal)(EK_Z_ z) { return __real__ z; }
EK_INLINE_ EK_PART_ EK_NAMED_(cimag)(EK_Z_ z) { return __imag__ z; }
EK_INLINE_ EK_PART_ EK_NAMED_(cabs)(EK_Z_ z) { return EK_CMATH_(hypot)(__real__ z, __imag__ z); }
EK_INLINE_ EK_PART_ EK_NAMED_(carg)(EK_Z_ z) { return EK_CMATH_(atan2)(__imag__ z, __real__ z); }
EK_INLINE_ EK_Z_ EK_NAMED_(conj)(EK_Z_ z) { return EK_CMPLX_(__real__ z, -__imag__ z); }
EK_INLINE_ EK_Z_ EK_NAMED_(cproj)(EK_Z_ z) {
  return isinf(__real__ z) || isinf(__imag__ z) ? EK_CMPLX_(INFINITY, EK_CMATH_(copysign)(0, __imag__ z)) : z;
}

/* The mirror image in the diagonal, which turns an odd hyperbolic function into its circular twin. */
EK_INLINE_ EK_Z_ EK_NAMED_(ek_swapped_)(EK_Z_ z) { return EK_CMPLX_(__imag__ z, __real__ z); }

/* factor e^x (cos y + i sin y), whose parts may be finite though e^x is not. */
static inline EK_Z_ EK_NAMED_(ek_spiral_)(EK_PART_ factor, EK_PART_ x, EK_PART_ y) {
  EK_PART_ sine, cosine;
  EK_CMATH_(sincos)(y, &sine, &cosine);
  const int is_large = x > (EK_LIMIT_(MAX_EXP) - 1) * EK_LN2_;
  const EK_PART_ size = EK_CMATH_(exp)(is_large ? x / 2 : x), rest = is_large ? size : 1;
  return EK_CMPLX_(factor * size * cosine * rest, factor * size * sine * rest);
}

static inline EK_Z_ EK_NAMED_(cexp)(EK_Z_ z) {
  const EK_PART_ x = __real__ z, y = __imag__ z;
  if (isinf(x) && !isfinite(y)) return x < 0 ? EK_CMPLX_(0, EK_CMATH_(copysign)(0, y)) : EK_CMPLX_(x, NAN);
  const EK_Z_ w = EK_NAMED_(ek_spiral_)(1, x, y);
  return y == 0 ? EK_CMPLX_(__real__ w, y) : w;
}

/* log |z|, which is accurate near the unit circle and at both ends of the range. */
static inline EK_PART_ EK_NAMED_(ek_log_size_)(EK_Z_ z) {
  const EK_PART_ x = EK_CMATH_(fabs)(__real__ z), y = EK_CMATH_(fabs)(__imag__ z), large = x > y ? x : y,
                 small = x > y ? y : x;
  if (large > (EK_PART_)0.5 && large < 2) {
    const EK_PART_ square = small * small;
    return EK_CMATH_(log1p)(EK_CMATH_(fma)(large, large, -1) + square + EK_CMATH_(fma)(small, small, -square)) / 2;
  }
  const int shift = large > EK_LIMIT_(MAX) / 2 ? -1 : large < EK_LIMIT_(MIN) ? EK_LIMIT_(MANT_DIG) : 0;
  const EK_PART_ scale = shift < 0 ? (EK_PART_)0.5 : shift ? 2 / EK_LIMIT_(EPSILON) : 1;
  return EK_CMATH_(log)(EK_CMATH_(hypot)(x * scale, y * scale)) - (EK_PART_)shift * EK_LN2_;
}

static inline EK_Z_ EK_NAMED_(clog)(EK_Z_ z) { return EK_CMPLX_(EK_NAMED_(ek_log_size_)(z), EK_NAMED_(carg)(z)); }
static inline EK_Z_ EK_NAMED_(clog10)(EK_Z_ z) { return EK_NAMED_(clog)(z) * (EK_PART_)0.43429448190325182765; }
static inline EK_Z_ EK_NAMED_(cpow)(EK_Z_ z, EK_Z_ power) { return EK_NAMED_(cexp)(power * EK_NAMED_(clog)(z)); }

static inline EK_Z_ EK_NAMED_(csqrt)(EK_Z_ z) {
  const EK_PART_ x = __real__ z, y = __imag__ z;
  if (isinf(y)) return EK_CMPLX_(INFINITY, y);
  if (x == 0 && y == 0) return EK_CMPLX_(0, y);
  const EK_PART_ size = EK_CMATH_(fabs)(x) + EK_CMATH_(fabs)(y);
  const EK_PART_ root = size > EK_LIMIT_(MAX) / 4   ? (EK_PART_)0.5
                        : size < 4 * EK_LIMIT_(MIN) ? 1 / EK_LIMIT_(EPSILON)
                                                    : 1,
                 scale = root * root;
  const EK_PART_ large =
      EK_CMATH_(sqrt)((EK_CMATH_(fabs)(x) * scale + EK_CMATH_(hypot)(x * scale, y * scale)) / 2) * (1 / root);
  const EK_PART_ small = EK_CMATH_(fabs)(y) / (2 * large);
  return x < 0 ? EK_CMPLX_(small, EK_CMATH_(copysign)(large, y)) : EK_CMPLX_(large, EK_CMATH_(copysign)(small, y));
}

/* Beyond this, e^-|x| is lost beside e^|x|. */
#define EK_ONE_SIDED_(x) (EK_CMATH_(fabs)(x) > (EK_PART_)0.4 * EK_LIMIT_(MANT_DIG))

static inline EK_Z_ EK_NAMED_(ccosh)(EK_Z_ z) {
  const EK_PART_ x = __real__ z, y = __imag__ z;
  const EK_PART_ sign = EK_CMATH_(copysign)(1, x);
  if (y == 0) return EK_CMPLX_(EK_CMATH_(cosh)(x), sign * y);
  if (!isfinite(y)) return EK_CMPLX_(isinf(x) ? INFINITY : NAN, x == 0 ? 0 : NAN);
  if (EK_ONE_SIDED_(x)) return EK_NAMED_(ek_spiral_)((EK_PART_)0.5, EK_CMATH_(fabs)(x), sign * y);
  return EK_CMPLX_(EK_CMATH_(cosh)(x) * EK_CMATH_(cos)(y), EK_CMATH_(sinh)(x) * EK_CMATH_(sin)(y));
}

static inline EK_Z_ EK_NAMED_(csinh)(EK_Z_ z) {
  const EK_PART_ x = __real__ z, y = __imag__ z;
  const EK_PART_ sign = EK_CMATH_(copysign)(1, x);
  if (y == 0) return EK_CMPLX_(EK_CMATH_(sinh)(x), y);
  if (!isfinite(y)) return EK_CMPLX_(x == 0 || isinf(x) ? x : NAN, NAN);
  if (EK_ONE_SIDED_(x)) return EK_NAMED_(ek_spiral_)(sign / 2, EK_CMATH_(fabs)(x), sign * y);
  return EK_CMPLX_(EK_CMATH_(sinh)(x) * EK_CMATH_(cos)(y), EK_CMATH_(cosh)(x) * EK_CMATH_(sin)(y));
}

static inline EK_Z_ EK_NAMED_(ctanh)(EK_Z_ z) {
  const EK_PART_ x = __real__ z, y = __imag__ z;
  if (isnan(x)) return EK_CMPLX_(x, y == 0 ? y : x);
  if (!isfinite(y))
    return isinf(x) ? EK_CMPLX_(EK_CMATH_(copysign)(1, x), EK_CMATH_(copysign)(0, y))
                    : EK_CMPLX_(x == 0 ? x : NAN, NAN);
  const EK_PART_ tangent = EK_CMATH_(tan)(y), secant2 = 1 + tangent * tangent;
  if (EK_ONE_SIDED_(x))
    return EK_CMPLX_(EK_CMATH_(copysign)(1, x), 4 * tangent / secant2 * EK_CMATH_(exp)(-2 * EK_CMATH_(fabs)(x)));
  const EK_PART_ s = EK_CMATH_(sinh)(x), divisor = 1 + secant2 * s * s;
  return EK_CMPLX_(secant2 * EK_CMATH_(sqrt)(1 + s * s) * s / divisor, tangent / divisor);
}

static inline EK_Z_ EK_NAMED_(ccos)(EK_Z_ z) { return EK_NAMED_(ccosh)(EK_CMPLX_(-__imag__ z, __real__ z)); }
static inline EK_Z_ EK_NAMED_(csin)(EK_Z_ z) {
  return EK_NAMED_(ek_swapped_)(EK_NAMED_(csinh)(EK_NAMED_(ek_swapped_)(z)));
}
static inline EK_Z_ EK_NAMED_(ctan)(EK_Z_ z) {
  return EK_NAMED_(ek_swapped_)(EK_NAMED_(ctanh)(EK_NAMED_(ek_swapped_)(z)));
}

/* Beyond this, 1 is lost beside z. */
#define EK_FAR_OUT_(x, y) (EK_CMATH_(fabs)(x) > 1 / EK_LIMIT_(EPSILON) || EK_CMATH_(fabs)(y) > 1 / EK_LIMIT_(EPSILON))

static inline EK_Z_ EK_NAMED_(casin)(EK_Z_ z) {
  const EK_PART_ x = __real__ z, y = __imag__ z;
  if (EK_FAR_OUT_(x, y))
    return EK_CMPLX_(EK_CMATH_(atan2)(x, EK_CMATH_(fabs)(y)),
                     EK_CMATH_(copysign)(EK_NAMED_(ek_log_size_)(z) + EK_LN2_, y));
  if (x == 0) return EK_CMPLX_(x, EK_CMATH_(asinh)(y));
  const EK_Z_ a = EK_NAMED_(csqrt)(EK_CMPLX_(1 - x, -y)), b = EK_NAMED_(csqrt)(EK_CMPLX_(1 + x, y));
  return EK_CMPLX_(EK_CMATH_(atan2)(x, __real__ a * __real__ b - __imag__ a * __imag__ b),
                   EK_CMATH_(asinh)(__real__ a * __imag__ b - __imag__ a * __real__ b));
}

static inline EK_Z_ EK_NAMED_(cacos)(EK_Z_ z) {
  const EK_PART_ x = __real__ z, y = __imag__ z;
  if (EK_FAR_OUT_(x, y))
    return EK_CMPLX_(EK_CMATH_(atan2)(EK_CMATH_(fabs)(y), x),
                     EK_CMATH_(copysign)(EK_NAMED_(ek_log_size_)(z) + EK_LN2_, -y));
  if (x == 0) return EK_CMPLX_(EK_RIGHT_ANGLE_, EK_CMATH_(asinh)(-y));
  const EK_Z_ a = EK_NAMED_(csqrt)(EK_CMPLX_(1 - x, -y)), b = EK_NAMED_(csqrt)(EK_CMPLX_(1 + x, y));
  return EK_CMPLX_(2 * EK_CMATH_(atan2)(__real__ a, __real__ b),
                   EK_CMATH_(asinh)(__real__ b * __imag__ a - __imag__ b * __real__ a));
}

static inline EK_Z_ EK_NAMED_(catanh)(EK_Z_ z) {
  const EK_PART_ x = __real__ z, y = __imag__ z;
  const EK_PART_ angle = isnan(y) ? y : EK_CMATH_(copysign)(EK_RIGHT_ANGLE_, y);
  if (isinf(x) || isinf(y)) return EK_CMPLX_(EK_CMATH_(copysign)(0, x), angle);
  if (isnan(x) || isnan(y)) return EK_CMPLX_(x == 0 ? x : NAN, NAN);
  if (EK_FAR_OUT_(x, y)) {
    const EK_PART_ half = EK_CMATH_(hypot)(x / 2, y / 2);
    return EK_CMPLX_(x / half / 4 / half, angle);
  }
  const EK_PART_ a = EK_CMATH_(fabs)(x), b = EK_CMATH_(fabs)(y);
  const EK_PART_ size = a == 1 && b < EK_LIMIT_(EPSILON) ? (EK_LN2_ - EK_CMATH_(log)(b)) / 2
                                                         : EK_CMATH_(log1p)(4 * a / ((1 - a) * (1 - a) + b * b)) / 4;
  return EK_CMPLX_(EK_CMATH_(copysign)(size, x), EK_CMATH_(atan2)(2 * y, (1 - a) * (1 + a) - b * b) / 2);
}

static inline EK_Z_ EK_NAMED_(cacosh)(EK_Z_ z) {
  const EK_Z_ w = EK_NAMED_(cacos)(z);
  return EK_CMPLX_(EK_CMATH_(fabs)(__imag__ w), EK_CMATH_(copysign)(__real__ w, __imag__ z));
}

static inline EK_Z_ EK_NAMED_(casinh)(EK_Z_ z) {
  return EK_NAMED_(ek_swapped_)(EK_NAMED_(casin)(EK_NAMED_(ek_swapped_)(z)));
}
static inline EK_Z_ EK_NAMED_(catan)(EK_Z_ z) {
  return EK_NAMED_(ek_swapped_)(EK_NAMED_(catanh)(EK_NAMED_(ek_swapped_)(z)));
}

#undef EK_PART_
#undef EK_NAMED_
#undef EK_CMATH_
#undef EK_LIMIT_
