/* Device: included for isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper
 * isxdigit tolower toupper __builtin_is* __builtin_to* */
/* <ctype.h> in the "C" locale. A true result is the same bit as in glibc. This file is C++ as well as C. */
#ifndef EK_LIBC_CTYPE_H
#define EK_LIBC_CTYPE_H

EK_INLINE_ int isascii(int c) { return c >= 0 && c <= 127; }
EK_INLINE_ int isupper(int c) { return (c >= 'A' && c <= 'Z') << 8; }
EK_INLINE_ int islower(int c) { return (c >= 'a' && c <= 'z') << 9; }
EK_INLINE_ int isalpha(int c) { return (isupper(c) || islower(c)) << 10; }
#ifdef __cplusplus /* where it is no macro, and the host compiler has it built in */
EK_INLINE_ int isdigit(int c) { return c >= '0' && c <= '9'; }
#else
EK_INLINE_ int isdigit(int c) { return (c >= '0' && c <= '9') << 11; }
#endif
EK_INLINE_ int isxdigit(int c) { return (isdigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f')) << 12; }
EK_INLINE_ int isspace(int c) { return (c == ' ' || (c >= '\t' && c <= '\r')) << 13; }
EK_INLINE_ int isprint(int c) { return (c >= ' ' && c <= '~') << 14; }
EK_INLINE_ int isgraph(int c) { return (c > ' ' && c <= '~') << 15; }
EK_INLINE_ int isblank(int c) { return c == ' ' || c == '\t'; }
EK_INLINE_ int iscntrl(int c) { return (isascii(c) && !isprint(c)) << 1; }
EK_INLINE_ int isalnum(int c) { return (isalpha(c) || isdigit(c)) << 3; }
EK_INLINE_ int ispunct(int c) { return (isgraph(c) && !isalnum(c)) << 2; }

/* glibc takes a negative char, other than EOF, for the unsigned one. */
EK_INLINE_ int tolower(int c) { return isupper(c) ? c + 32 : c >= -128 && c < -1 ? c + 256 : c; }
EK_INLINE_ int toupper(int c) { return islower(c) ? c - 32 : c >= -128 && c < -1 ? c + 256 : c; }

#ifdef __cplusplus
namespace std {
using ::isalnum, ::isalpha, ::isblank, ::iscntrl, ::isdigit, ::isgraph, ::islower, ::isprint, ::ispunct, ::isspace,
    ::isupper, ::isxdigit, ::tolower, ::toupper;
}
#endif

#endif
