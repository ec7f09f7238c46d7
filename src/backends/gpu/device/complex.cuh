/* C's complex types for a device compiler that lacks them: the same size, alignment, conversions and operators.
 * Products and quotients do not recover an infinity from NaN parts, as C's Annex G would. Included by
 * kernel/complex.h. */
#ifndef EK_DEVICE_COMPLEX_CUH
#define EK_DEVICE_COMPLEX_CUH

/* Exists only for arithmetic types, which keeps the templates below from matching anything else. */
template <class R> using ek_if_real_ = decltype(R() < 1.0F);

template <class T> struct ek_complex_ {
  T ek_real_, ek_imag_;

  ek_complex_() = default;
  constexpr ek_complex_(T re) : ek_real_(re), ek_imag_(0) {}
  constexpr ek_complex_(T re, T im) : ek_real_(re), ek_imag_(im) {}
  template <class U> constexpr ek_complex_(ek_complex_<U> z) : ek_real_((T)z.ek_real_), ek_imag_((T)z.ek_imag_) {}

  /* As in C, a cast to a real type drops the imaginary part, and a number is true unless both parts are zero. */
  explicit operator float() const { return (float)ek_real_; }
  explicit operator double() const { return (double)ek_real_; }
  explicit operator bool() const { return ek_real_ || ek_imag_; }

  ek_complex_ operator+() const { return *this; }
  ek_complex_ operator-() const { return {-ek_real_, -ek_imag_}; }
  template <class U> ek_complex_ &operator+=(U other) { return *this = *this + other; }
  template <class U> ek_complex_ &operator-=(U other) { return *this = *this - other; }
  template <class U> ek_complex_ &operator*=(U other) { return *this = *this * other; }
  template <class U> ek_complex_ &operator/=(U other) { return *this = *this / other; }
};

typedef ek_complex_<float> ek_complex_float;
typedef ek_complex_<double> ek_complex_double;

/* Smith's method, which divides by the larger part first and so squares nothing. */
template <class T> EK_INLINE_ ek_complex_<T> ek_quotient_(T a, T b, T c, T d) {
  if (c == 0 && d == 0) return {a / c, b / c};
  if ((c < 0 ? -c : c) >= (d < 0 ? -d : d)) {
    const T ratio = d / c, size = c + d * ratio;
    return {(a + b * ratio) / size, (b - a * ratio) / size};
  }
  const T ratio = c / d, size = c * ratio + d;
  return {(a * ratio + b) / size, (b * ratio - a) / size};
}

/* An operator for two complex operands, a + bi and c + di, and with a real one on either side. T is their common real
 * type. A real operand has no imaginary part, not a zero one, so signed zeros and infinities come out as in C. */
#define EK_DEFINE_OPERATOR_(op, Result, both, real_right, real_left)                 \
  template <class A, class B, class T = decltype(A() + B())>                         \
  EK_INLINE_ Result operator op(ek_complex_<A> x, ek_complex_<B> y) {                \
    const T a = x.ek_real_, b = x.ek_imag_, c = y.ek_real_, d = y.ek_imag_;          \
    return Result both;                                                              \
  }                                                                                  \
  template <class A, class B, class = ek_if_real_<B>, class T = decltype(A() + B())> \
  EK_INLINE_ Result operator op(ek_complex_<A> x, B y) {                             \
    const T a = x.ek_real_, b = x.ek_imag_, c = (T)y;                                \
    return Result real_right;                                                        \
  }                                                                                  \
  template <class A, class B, class = ek_if_real_<A>, class T = decltype(A() + B())> \
  EK_INLINE_ Result operator op(A x, ek_complex_<B> y) {                             \
    const T a = (T)x, c = y.ek_real_, d = y.ek_imag_;                                \
    return Result real_left;                                                         \
  }

/* clang-format off */
EK_DEFINE_OPERATOR_(+, ek_complex_<T>, (a + c, b + d), (a + c, b), (a + c, d))
EK_DEFINE_OPERATOR_(-, ek_complex_<T>, (a - c, b - d), (a - c, b), (a - c, -d))
EK_DEFINE_OPERATOR_(*, ek_complex_<T>, (a * c - b * d, a * d + b * c), (a * c, b * c), (a * c, a * d))
EK_DEFINE_OPERATOR_(/, ek_complex_<T>, (ek_quotient_(a, b, c, d)), (a / c, b / c), (ek_quotient_(a, T(), c, d)))
EK_DEFINE_OPERATOR_(==, bool, (a == c && b == d), (a == c && b == 0), (a == c && d == 0))
EK_DEFINE_OPERATOR_(!=, bool, (a != c || b != d), (a != c || b != 0), (a != c || d != 0))
/* clang-format on */

#endif
