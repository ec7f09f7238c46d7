/* Device: included for div div_t ldiv* lldiv* imaxdiv* imaxabs ffs ffsl ffsll atoi atol atoll strtol strtoll strtoul
 * strtoull strtoimax strtoumax __builtin_ffs* __builtin_imaxabs */
/* The integer functions of <stdlib.h>, <inttypes.h> and <strings.h>. None sets errno. This file is C++ as well as C. */
#ifndef EK_LIBC_INTEGERS_H
#define EK_LIBC_INTEGERS_H

#define EK_DIVISION_(T, name)               \
  typedef struct {                          \
    T quot, rem;                            \
  } name##_t;                               \
  EK_INLINE_ name##_t name(T x, T y) {      \
    const name##_t result = {x / y, x % y}; \
    return result;                          \
  }
EK_DIVISION_(int, div)
EK_DIVISION_(long, ldiv)
EK_DIVISION_(long long, lldiv)
EK_DIVISION_(intmax_t, imaxdiv)

EK_INLINE_ intmax_t imaxabs(intmax_t x) { return x < 0 ? -x : x; }

EK_INLINE_ int ffs(int x) { return x ? __builtin_ctz((unsigned)x) + 1 : 0; }
EK_INLINE_ int ffsl(long x) { return x ? __builtin_ctzl((unsigned long)x) + 1 : 0; }
EK_INLINE_ int ffsll(long long x) { return ffsl(x); }

/* What is no digit in any base counts as 36. */
EK_INLINE_ unsigned ek_digit_value_(char c) {
  return (unsigned)(c >= '0' && c <= '9' ? c - '0' : (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' + 10 : 36);
}

/* The bits of strtol's result, or of strtoul's. A number out of range gives the nearest limit. */
static inline unsigned long ek_read_integer_(const char *text, char **end, int base, int is_signed) {
  if (base < 0 || base == 1 || base > 36) return 0;
  const char *at = text;
  while (*at == ' ' || (*at >= '\t' && *at <= '\r')) at++;
  const int negative = *at == '-';
  at += negative || *at == '+';
  const int has_prefix = (!base || base == 16) && at[0] == '0' && (at[1] | 32) == 'x' && ek_digit_value_(at[2]) < 16;
  const unsigned radix = has_prefix ? 16 : base ? (unsigned)base : *at == '0' ? 8 : 10;
  const char *const first = at += has_prefix ? 2 : 0;

  const unsigned long limit = is_signed ? (unsigned long)LONG_MAX + (unsigned)negative : ULONG_MAX;
  unsigned long value = 0;
  int overflows = 0;
  for (unsigned digit; (digit = ek_digit_value_(*at)) < radix; at++) {
    overflows |= value > (limit - digit) / radix;
    value = value * radix + digit;
  }
  if (end) *end = (char *)(at == first ? text : at);
  return overflows ? limit : negative ? -value : value;
}

#define EK_CONVERSION_(T, name, is_signed) \
  EK_INLINE_ T name(const char *text, char **end, int base) { return (T)ek_read_integer_(text, end, base, is_signed); }
EK_CONVERSION_(long, strtol, 1)
EK_CONVERSION_(long long, strtoll, 1)
EK_CONVERSION_(intmax_t, strtoimax, 1)
EK_CONVERSION_(unsigned long, strtoul, 0)
EK_CONVERSION_(unsigned long long, strtoull, 0)
EK_CONVERSION_(uintmax_t, strtoumax, 0)

EK_INLINE_ int atoi(const char *text) { return (int)strtol(text, NULL, 10); }
EK_INLINE_ long atol(const char *text) { return strtol(text, NULL, 10); }
EK_INLINE_ long long atoll(const char *text) { return strtol(text, NULL, 10); }

#endif
