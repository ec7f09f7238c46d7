/* Device: included for ssize_t off_t u_char u_short u_int* u_long ushort uint ulong wchar_t wint_t char8_t char16_t
 * char32_t sig_atomic_t float_t double_t max_align_t nullptr_t unreachable */
/* The rarer names of <stddef.h>, and the plain types of other headers. This file is C++ as well as C. */
#ifndef EK_LIBC_TYPES_H
#define EK_LIBC_TYPES_H

typedef long ssize_t, off_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, ushort, u_int16_t;
typedef unsigned u_int, uint, u_int32_t, wint_t;
typedef unsigned long u_long, ulong, u_int64_t;
typedef int sig_atomic_t;
typedef float float_t;
typedef double double_t;

/* The host's holds a long long and a long double. */
typedef struct {
  unsigned char ek_bytes_[32] __attribute__((aligned(16)));
} max_align_t;

#ifndef __cplusplus
typedef __typeof__(L'x') wchar_t;
typedef unsigned char char8_t;
typedef unsigned short char16_t;
typedef unsigned char32_t;
typedef void *nullptr_t; /* which is the type that the front end gives to nullptr */

EK_INLINE_ void unreachable(void) { __builtin_unreachable(); }
#endif

#endif
