/* One spelling for what C and C++ spell differently. The host and the device each read a kernel as either. */
#ifndef EK_KERNEL_LANGUAGE_H
#define EK_KERNEL_LANGUAGE_H

#include <einkorn/kernel/preprocessor.h>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

/* 1 while a kernel region is compiled for a GPU, else 0. */
#ifndef EK_ON_DEVICE
#define EK_ON_DEVICE 0
#endif

#if !EK_ON_DEVICE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#define EK_UNUSED_ __attribute__((__unused__))

/* Under a sanitizer, forced inlining would only multiply the instrumented code, and the time to compile it. The checker
 * does need it, to find the user's line from the address of one instruction. */
#ifdef EK_CHECKER_
#include <einkorn/host/checker.h>
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define EK_INLINE_ static inline __attribute__((__unused__))
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define EK_INLINE_ static inline __attribute__((__unused__))
#endif
#endif
#ifndef EK_INLINE_
#define EK_INLINE_ static inline __attribute__((always_inline, __unused__))
#endif

/* The last value of each enum that the library keeps in a struct. Under -fshort-enums it keeps the enum's size, and
 * otherwise it repeats the value 0, so that no switch misses it. */
enum ek_least_enum_ { EK_LEAST_ENUM_ };
#define EK_AS_WIDE_AS_INT_ (sizeof(enum ek_least_enum_) == sizeof(int) ? 0 : 0x7FFFFFFF)

/* A name that no enclosing macro uses: EK_WITH_NAME_(m, x) is m(fresh_name, x). */
#define EK_WITH_NAME_(macro, ...) EK_WITH_NAME_NOW_(macro, EK_PASTE_(ek_local_, __COUNTER__), __VA_ARGS__)
#define EK_WITH_NAME_NOW_(macro, ...) macro(__VA_ARGS__)

/* EK_BLOCK_(statements; EK_YIELD_ value;) is an expression. EK_TYPEOF_ is meant for unqualified operands. */
#ifdef __cplusplus

template <class T> struct ek_plain_ { typedef T type; };
template <class T> struct ek_plain_<const T> : ek_plain_<T> {};
template <class T> struct ek_plain_<T &> : ek_plain_<T> {};
template <class T> using ek_plain_type_ = typename ek_plain_<T>::type;
template <class A, class B> struct ek_same_ { static constexpr bool value = false; };
template <class A> struct ek_same_<A, A> { static constexpr bool value = true; };

#define EK_BLOCK_(...) ([&] { __VA_ARGS__ }())
#define EK_YIELD_ return
#define EK_AUTO_TYPE_ auto
#define EK_TYPEOF_(x) ek_plain_type_<decltype(x)>
#define EK_SAME_TYPE_(A, B) (ek_same_<A, B>::value)
#define EK_STATIC_ASSERT_ static_assert
#define EK_ALIGNOF_ alignof
#define EK_ZERO_ \
  {}

#else

#define EK_BLOCK_(...) (__extension__({__VA_ARGS__}))
#define EK_YIELD_
#define EK_AUTO_TYPE_ __auto_type
#define EK_TYPEOF_(x) __typeof__(x)
#define EK_SAME_TYPE_(A, B) __builtin_types_compatible_p(A, B)
#define EK_STATIC_ASSERT_ _Static_assert
#define EK_ALIGNOF_ _Alignof
#define EK_ZERO_ \
  { 0 }

#endif

/* These keep one mistake to one error. EK_TYPE_ONCE_(T) is T: GCC reports an undeclared name only once in a __typeof__.
 *
 * EK_WITH_VIEW_ is an expression that declares `name` as a copy of the view v, and runs the statements. If v is an
 * error, GCC drops that declaration and finds an outer `name`, whose type is erroneous and so draws no remark. */
#if EK_ON_DEVICE || defined(__clang__) || defined(__cplusplus)
#define EK_TYPE_ONCE_(T) T
#define EK_WITH_VIEW_(name, v, ...) EK_BLOCK_(const EK_AUTO_TYPE_ name = (v); __VA_ARGS__)
#else
#define EK_TYPE_ONCE_(T) __typeof__(T)
#define EK_WITH_VIEW_(name, v, ...) \
  EK_BLOCK_(EK_UNUSED_ char(*name)[sizeof(v)]; EK_BLOCK_(const __auto_type name = (v); __VA_ARGS__);)
#endif

/* Clang drops the statements that use such a view. This goes before the last, and then gives the block its type. */
#if !EK_ON_DEVICE && defined(__clang__) && !defined(__cplusplus)
#define EK_IF_DROPPED_(T, name)           \
  EK_UNUSED_ T EK_PASTE_(name, _dropped); \
  EK_PASTE_(name, _dropped) = 0;
#else
#define EK_IF_DROPPED_(T, name)
#endif

#endif
