/* What a device compiler needs before a kernel that is passed on as C++: the C library's names, and C's spellings. */
#ifndef EK_DEVICE_CPLUSPLUS_CUH
#define EK_DEVICE_CPLUSPLUS_CUH

#include <device/prelude.cuh>

#include <device/cplusplus_builtins.cuh>
#include <device/cplusplus_math.cuh>

/* The translation writes ek_type_<T>{...} for (T){...}. */
template <class T> using ek_type_ = T;

/* The translation ends with these, for each argument. */
#define EK_CHECK_FIELD_(S, path, offset, size, element_size, message) \
  static_assert(offsetof(S, path) == offset && sizeof(((S *)0)->path) == size, message);
#define EK_CHECK_VIEW_(S, path, offset, size, element_size, message) \
  EK_CHECK_FIELD_(S, path, offset, size, element_size, message)      \
  static_assert(sizeof(*((S *)0)->path.data) == element_size, message);

/* C11 and GNU C. */
#define restrict __restrict__
#define _Alignas(...) alignas(__VA_ARGS__)
#define _Alignof(...) alignof(__VA_ARGS__)
#define _Bool bool
#define _Noreturn
#define _Static_assert(...) static_assert(__VA_ARGS__)
#define __auto_type auto
#define __extension__
#define __inline__ inline

template <class T> struct ek_unreferenced_ { using type = T; };
template <class T> struct ek_unreferenced_<T &> : ek_unreferenced_<T> {};
#define __typeof__(...) typename ek_unreferenced_<decltype(__VA_ARGS__)>::type
#define typeof __typeof__

#include <einkorn/kernel/kernel.h>

#endif
