/* What a kernel that is passed on as C++ may use, and NVRTC lacks. */
#ifndef EK_DEVICE_CPLUSPLUS_BUILTINS_CUH
#define EK_DEVICE_CPLUSPLUS_BUILTINS_CUH

/* NVRTC does not count. The kernel headers need no more than this: a name that they make with it is only ever
 * shadowed. */
#define __COUNTER__ 0

#define offsetof(T, member) ((size_t)__INTADDR__(&((T *)0)->member))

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

#endif
