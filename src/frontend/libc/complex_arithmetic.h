/* Complex products and quotients, which parse/complex.c calls. They have the infinities of C's Annex G, at the price of
 * one test: only a result with two NaNs is computed again. */
#ifndef EK_LIBC_COMPLEX_ARITHMETIC_H
#define EK_LIBC_COMPLEX_ARITHMETIC_H

/* A part of a number, as it counts towards the direction of an infinite result. */
EK_INLINE_ double ek_direction_(double part, double other) {
  return isinf(part) || isinf(other) || isnan(part) ? copysign(isinf(part) != 0, part) : part;
}

/* (a + bi)(c + di), or else the quotient, where the plain formula has given no number. */
static __attribute__((noinline)) double _Complex ek_complex_limit_(double a, double b, double c, double d, int divides,
                                                                   int overflowed) {
  const int left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);
  double size = left || right || overflowed ? INFINITY : NAN;
  if (divides) {
    if (c == 0 && d == 0) return __builtin_complex(copysign(INFINITY, c) * a, copysign(INFINITY, c) * b);
    size = left && isfinite(c) && isfinite(d) ? INFINITY : right && isfinite(a) && isfinite(b) ? 0 : NAN;
    d = -d;
  }
  const double p = ek_direction_(a, b), q = ek_direction_(b, a), r = ek_direction_(c, d), s = ek_direction_(d, c);
  return __builtin_complex(size * (p * r - q * s), size * (p * s + q * r));
}

/* The quotient is Smith's, scaled so that a very large or small divisor does no harm. */
#define EK_COMPLEX_ARITHMETIC_(T, f, PREFIX)                                                                  \
  EK_INLINE_ T _Complex ek_complex_product##f##_(T a, T b, T c, T d) {                                        \
    const T x = a * c - b * d, y = a * d + b * c;                                                             \
    if (__builtin_expect(x == x || y == y, 1)) return __builtin_complex(x, y);                                \
    const T largest = fmax##f(fabs##f(a), fabs##f(b)) * fmax##f(fabs##f(c), fabs##f(d));                      \
    return (T _Complex)ek_complex_limit_(a, b, c, d, 0, largest == INFINITY);                                 \
  }                                                                                                           \
  EK_INLINE_ T _Complex ek_complex_quotient##f##_(T a, T b, T c, T d) {                                       \
    const int turned = fabs##f(c) < fabs##f(d);                                                               \
    const T large = fabs##f(turned ? d : c);                                                                  \
    const T scale = large >= PREFIX##_MAX / 2 ? (T)0.5 : large < PREFIX##_EPSILON ? 1 / PREFIX##_EPSILON : 1; \
    const T p = scale * (turned ? b : a), q = scale * (turned ? -a : b);                                      \
    const T r = scale * (turned ? d : c), s = scale * (turned ? -c : d);                                      \
    const T ratio = s / r, size = r + s * ratio, x = (p + q * ratio) / size, y = (q - p * ratio) / size;      \
    if (__builtin_expect(x == x || y == y, 1)) return __builtin_complex(x, y);                                \
    return (T _Complex)ek_complex_limit_(a, b, c, d, 1, 0);                                                   \
  }
EK_COMPLEX_ARITHMETIC_(double, , DBL)
EK_COMPLEX_ARITHMETIC_(float, f, FLT)

#endif
