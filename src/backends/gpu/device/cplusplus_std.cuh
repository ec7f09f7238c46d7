/* Device: included for std */
/* The part of C++'s library that kernels use most: <cmath>, <cstdint>, <limits>, and a little of <algorithm> and
 * <utility>. The front end passes over it, as only a device compiler defines __CUDACC__ or __HIP__. */
#if (defined(__CUDACC__) || defined(__HIP__)) && EK_HOST_CPLUSPLUS_ && !defined(EK_DEVICE_CPLUSPLUS_STD_CUH)
#define EK_DEVICE_CPLUSPLUS_STD_CUH

namespace std {

using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::int_fast8_t, ::int_fast16_t, ::int_fast32_t, ::int_fast64_t;
using ::int_least8_t, ::int_least16_t, ::int_least32_t, ::int_least64_t;
using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t, ::intmax_t, ::uintmax_t;
using ::uint_fast8_t, ::uint_fast16_t, ::uint_fast32_t, ::uint_fast64_t;
using ::uint_least8_t, ::uint_least16_t, ::uint_least32_t, ::uint_least64_t;
using nullptr_t = decltype(nullptr);

using ::abs, ::labs, ::llabs, ::fma, ::fmaf, ::remquo, ::remquof, ::nan, ::nanf, ::memcpy, ::memset, ::printf;
using ek_c::fpclassify;

#define EK_BOTH_(name) using ek_c::name, ::name##f;
// clang-format off
EK_BOTH_(acos) EK_BOTH_(asin) EK_BOTH_(atan) EK_BOTH_(atan2) EK_BOTH_(cos) EK_BOTH_(sin) EK_BOTH_(tan) EK_BOTH_(acosh)
EK_BOTH_(asinh) EK_BOTH_(atanh) EK_BOTH_(cosh) EK_BOTH_(sinh) EK_BOTH_(tanh) EK_BOTH_(exp) EK_BOTH_(exp2)
EK_BOTH_(expm1) EK_BOTH_(log) EK_BOTH_(log2) EK_BOTH_(log10) EK_BOTH_(log1p) EK_BOTH_(logb) EK_BOTH_(ilogb)
EK_BOTH_(sqrt) EK_BOTH_(cbrt) EK_BOTH_(hypot) EK_BOTH_(pow) EK_BOTH_(fabs) EK_BOTH_(erf) EK_BOTH_(erfc)
EK_BOTH_(lgamma) EK_BOTH_(tgamma) EK_BOTH_(ceil) EK_BOTH_(floor) EK_BOTH_(trunc) EK_BOTH_(round) EK_BOTH_(rint)
EK_BOTH_(nearbyint) EK_BOTH_(lrint) EK_BOTH_(llrint) EK_BOTH_(lround) EK_BOTH_(llround) EK_BOTH_(fmod)
EK_BOTH_(remainder) EK_BOTH_(fdim) EK_BOTH_(fmin) EK_BOTH_(fmax) EK_BOTH_(copysign) EK_BOTH_(nextafter)
EK_BOTH_(ldexp) EK_BOTH_(scalbn) EK_BOTH_(scalbln) EK_BOTH_(frexp) EK_BOTH_(modf)
#undef EK_BOTH_

template <class T> bool isnan(T x) { return x != x; }
// clang-format on
template <class T> bool isinf(T x) { return ek_c::fabs(x) == INFINITY; }
template <class T> bool isfinite(T x) { return ek_c::fabs(x) < INFINITY; }
template <class T> bool isnormal(T x) { return fpclassify(x * 1.0F) == FP_NORMAL; }
template <class T> bool signbit(T x) { return ::signbit(x * 1.0F); }
using ek_c::isgreater, ek_c::isgreaterequal, ek_c::isless, ek_c::islessequal, ek_c::islessgreater, ek_c::isunordered;

template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T, class Less> constexpr const T &min(const T &a, const T &b, Less less) { return less(b, a) ? b : a; }
template <class T, class Less> constexpr const T &max(const T &a, const T &b, Less less) { return less(a, b) ? b : a; }
template <class T> constexpr const T &clamp(const T &x, const T &low, const T &high) { return min(max(x, low), high); }

template <class T> constexpr T min(initializer_list<T> list) {
  T least = *list.begin();
  for (const T &x : list) least = min(least, x);
  return least;
}

template <class T> constexpr T max(initializer_list<T> list) {
  T greatest = *list.begin();
  for (const T &x : list) greatest = max(greatest, x);
  return greatest;
}

template <class T> constexpr void swap(T &a, T &b) {
  T held = static_cast<T &&>(a);
  a = static_cast<T &&>(b);
  b = static_cast<T &&>(held);
}

/* This one is for the integer types. */
template <class T> struct numeric_limits {
  static constexpr bool is_specialized = true, is_integer = true, is_exact = true, is_signed = T(-1) < T(0);
  static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false;
  static constexpr int radix = 2, digits = T(2) == T(1) ? 1 : 8 * sizeof(T) - is_signed, digits10 = digits * 643 / 2136;
  static constexpr T max() { return T(((T(1) << (digits - 1)) - 1) * 2 + 1); }
  static constexpr T min() { return is_signed ? T(-max() - 1) : T(0); }
  static constexpr T lowest() { return min(); }
  static constexpr T epsilon() { return 0; }
  static constexpr T infinity() { return 0; }
  static constexpr T quiet_NaN() { return 0; }
  static constexpr T denorm_min() { return 0; }
};

#define EK_LIMITS_(T, PREFIX, infinite, not_a_number)                                                    \
  template <> struct numeric_limits<T> {                                                                 \
    static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_signed = true; \
    static constexpr bool has_infinity = true, has_quiet_NaN = true, is_iec559 = true;                   \
    static constexpr int radix = 2, digits = PREFIX##_MANT_DIG, digits10 = PREFIX##_DIG;                 \
    static constexpr int max_digits10 = PREFIX##_DECIMAL_DIG;                                            \
    static constexpr int min_exponent = PREFIX##_MIN_EXP, max_exponent = PREFIX##_MAX_EXP;               \
    static constexpr int min_exponent10 = PREFIX##_MIN_10_EXP, max_exponent10 = PREFIX##_MAX_10_EXP;     \
    static constexpr T max() { return PREFIX##_MAX; }                                                    \
    static constexpr T min() { return PREFIX##_MIN; }                                                    \
    static constexpr T lowest() { return -PREFIX##_MAX; }                                                \
    static constexpr T epsilon() { return PREFIX##_EPSILON; }                                            \
    static constexpr T infinity() { return infinite; }                                                   \
    static constexpr T quiet_NaN() { return not_a_number; }                                              \
    static constexpr T denorm_min() { return PREFIX##_TRUE_MIN; }                                        \
  };
EK_LIMITS_(float, FLT, EK_INFF_, EK_NANF_)
EK_LIMITS_(double, DBL, EK_INF_, EK_NAN_)
#undef EK_LIMITS_
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

} // namespace std

/* With this, "using namespace std" in a region finds min and max ahead of the names that cplusplus_math.cuh hides. */
namespace ek_c::ek_user::std {
using namespace ::std;
using ::std::min, ::std::max;
} // namespace ek_c::ek_user::std

#endif
