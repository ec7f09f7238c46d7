/* GCC's built-in functions, other than those of parse/builtin.c and those that are the C library's with a prefix. */
#ifndef EK_LIBC_BUILTINS_H
#define EK_LIBC_BUILTINS_H

typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;

long __builtin_expect(long value, long expected);

EK_INLINE_ int __builtin_popcount(unsigned x) { return ::__popc(x); }
EK_INLINE_ int __builtin_popcountl(unsigned long x) { return ::__popcll(x); }
EK_INLINE_ int __builtin_popcountll(unsigned long long x) { return ::__popcll(x); }
EK_INLINE_ int __builtin_clz(unsigned x) { return ::__clz((int)x); }
EK_INLINE_ int __builtin_clzl(unsigned long x) { return ::__clzll((long long)x); }
EK_INLINE_ int __builtin_clzll(unsigned long long x) { return ::__clzll((long long)x); }
EK_INLINE_ int __builtin_ctz(unsigned x) { return ::__ffs((int)x) - 1; }
EK_INLINE_ int __builtin_ctzl(unsigned long x) { return ::__ffsll((long long)x) - 1; }
EK_INLINE_ int __builtin_ctzll(unsigned long long x) { return ::__ffsll((long long)x) - 1; }

#endif
