/* What NVRTC needs before a kernel that is passed on as C++: the C library's names, and C's spellings. */
#ifndef EK_DEVICE_CPLUSPLUS_CUH
#define EK_DEVICE_CPLUSPLUS_CUH

#include <device/prelude.cuh>

#include <device/cplusplus_math.cuh>

/* The translation writes ek_type_<T>{...} for (T){...}. */
template <class T> using ek_type_ = T;

/* NVRTC does not count. The kernel headers need no more than this: a name that they make with it is only ever shadowed.
 */
#define __COUNTER__ 0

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
#define offsetof(T, member) ((size_t)__INTADDR__(&((T *)0)->member))

template <class T> struct ek_unreferenced_ { using type = T; };
template <class T> struct ek_unreferenced_<T &> : ek_unreferenced_<T> {};
#define __typeof__(...) typename ek_unreferenced_<decltype(__VA_ARGS__)>::type
#define typeof __typeof__

#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountl(x) __popcll(x)
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_clz(x) __clz(x)
#define __builtin_clzl(x) __clzll(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) (__ffs(x) - 1)
#define __builtin_ctzl(x) (__ffsll(x) - 1)
#define __builtin_ctzll(x) (__ffsll(x) - 1)
#define __builtin_ffs(x) __ffs(x)
#define __builtin_ffsl(x) __ffsll(x)
#define __builtin_ffsll(x) __ffsll(x)
#define __builtin_parity(x) (__popc(x) & 1)
#define __builtin_parityl(x) (__popcll(x) & 1)
#define __builtin_parityll(x) (__popcll(x) & 1)
#define __builtin_prefetch(address, ...) ((void)(address))
#define __builtin_trap() __trap()

#include <einkorn/kernel/kernel.h>

#endif
