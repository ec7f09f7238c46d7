/* The built-in functions that Einkorn's own headers need. GCC's others are in parse/builtin.c and builtins_more.h, or
 * are the C library's with a prefix. */
#ifndef EK_LIBC_BUILTINS_H
#define EK_LIBC_BUILTINS_H

typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;

void *memcpy(void *to, const void *from, size_t count);
void *memset(void *to, int byte, size_t count);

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
EK_INLINE_ uint32_t __builtin_bswap32(uint32_t x) { return ::__byte_perm(x, 0U, 0x123U); }
EK_INLINE_ uint64_t __builtin_bswap64(uint64_t x) {
  return (uint64_t)__builtin_bswap32((uint32_t)x) << 32 | __builtin_bswap32((uint32_t)(x >> 32));
}
EK_INLINE_ void __builtin_trap(void) { ::__trap(); }
void __builtin_unreachable(void);

#endif
