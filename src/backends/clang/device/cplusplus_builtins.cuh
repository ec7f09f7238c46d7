/* What a kernel that is passed on as C++ may use, and Clang has only in a library's headers. */
#ifndef EK_DEVICE_CPLUSPLUS_BUILTINS_CUH
#define EK_DEVICE_CPLUSPLUS_BUILTINS_CUH

#define offsetof(T, member) __builtin_offsetof(T, member)
#define assert(...) ((__VA_ARGS__) ? (void)0 : ek_assertion_failed_(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#define __builtin_trap() __trap()
#define __builtin_prefetch(address, ...) ((void)(address))

int printf(const char *format, ...); /* print.cuh replaces each call */

template <class T> EK_INLINE_ bool isnan(T x) { return x != x; }
template <class T> EK_INLINE_ bool isinf(T x) { return fabs(x * 1.0F) == EK_INFF_; }
template <class T> EK_INLINE_ bool isfinite(T x) { return fabs(x * 1.0F) < EK_INFF_; }
template <class T> EK_INLINE_ bool signbit(T x) { return copysign(1.0, (double)x) < 0; }
EK_INLINE_ double pow(double x, int n) { return pow(x, (double)n); }

namespace std {
/* The compiler fills in the two members. */
template <class T> class initializer_list {
  const T *first_;
  size_t size_;

public:
  constexpr initializer_list() : first_(nullptr), size_(0) {}
  constexpr size_t size() const { return size_; }
  constexpr const T *begin() const { return first_; }
  constexpr const T *end() const { return first_ + size_; }
};
} // namespace std

#endif
