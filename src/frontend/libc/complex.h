/* Complex products and quotients, which parse/complex.c calls. */
#ifndef EK_LIBC_COMPLEX_H
#define EK_LIBC_COMPLEX_H

#define EK_COMPLEX_ARITHMETIC_(T, f)                                            \
  EK_INLINE_ T _Complex ek_complex_product##f##_(T a, T b, T c, T d) {          \
    return __builtin_complex(a * c - b * d, a * d + b * c);                     \
  }                                                                             \
  EK_INLINE_ T _Complex ek_complex_quotient##f##_(T a, T b, T c, T d) {         \
    if (c == 0 && d == 0) return __builtin_complex(a / c, b / c);               \
    if (fabs##f(c) >= fabs##f(d)) {                                             \
      const T ratio = d / c, size = c + d * ratio;                              \
      return __builtin_complex((a + b * ratio) / size, (b - a * ratio) / size); \
    }                                                                           \
    const T ratio = c / d, size = c * ratio + d;                                \
    return __builtin_complex((a * ratio + b) / size, (b * ratio - a) / size);   \
  }
EK_COMPLEX_ARITHMETIC_(double, )
EK_COMPLEX_ARITHMETIC_(float, f)

#endif
