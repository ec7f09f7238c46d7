/* The C library's integer types, limits, strings and built-ins mean in a kernel what they do on the host. Runs on every
 * back end. */
#include "agreement.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/types.h>

EK_KERNELS_BEGIN

/* The host compiler holds these against its own headers, and the front end against the device's. */
#define IS(T, expression) _Generic((expression), T : 1, default : 0)
#define HOLDS(condition) _Static_assert(condition, #condition)
HOLDS(IS(long, (int_fast16_t)0) && IS(unsigned long, (uint_fast32_t)0) && IS(short, (int_least16_t)0));
HOLDS(IS(long, (ssize_t)0) && IS(long, (off_t)0) && IS(float, (float_t)0) && IS(double, (double_t)0));
HOLDS(IS(wchar_t, L'x') && IS(wchar_t, WCHAR_MAX) && (wchar_t)((long)WCHAR_MAX + 1) == WCHAR_MIN);
HOLDS(IS(long, INTMAX_C(1)) && IS(unsigned long, UINTMAX_C(1)) && IS(int, UINT_LEAST16_MAX) && IS(unsigned, WINT_MIN));
HOLDS(INT_FAST8_MIN == -128 && INT_FAST16_MAX == LONG_MAX && UINT_FAST32_MAX == ULONG_MAX && SSIZE_MAX == LONG_MAX);
HOLDS(INT_LEAST32_MIN == INT_MIN && SIG_ATOMIC_MAX == INT_MAX && MB_LEN_MAX == 16 && LONG_BIT == 64 && WORD_BIT == 32);
HOLDS(INT_WIDTH == 32 && UINT_FAST16_WIDTH == 64 && SIZE_WIDTH == 64 && UCHAR_WIDTH == 8);
HOLDS(FLT_DECIMAL_DIG == 9 && DBL_DECIMAL_DIG == 17 && FLT_EVAL_METHOD == 0 && DBL_HAS_SUBNORM == 1);
HOLDS(sizeof(max_align_t) == 32 && _Alignof(max_align_t) == 16 && sizeof(div_t) == 8 && sizeof(imaxdiv_t) == 16);

static uint64_t digest(const char *text, size_t size) {
  uint64_t sum = 0;
  for (size_t i = 0; i < size; i++) sum = sum * 257 + (unsigned char)text[i];
  return sum;
}

#define SIGN(x) (((x) > 0) - ((x) < 0))
#define PLACE(found) EXACT((found) ? (const char *)(found)-text : -1)

static void use_text(outcome *out, uint64_t a, uint64_t b, int c) {
  static const char formats[] = PRId8 PRIu16 PRIX32 PRIo64 PRIiFAST16 PRIxLEAST64 PRIdMAX PRIuPTR SCNd8 SCNuLEAST16;
  static const char letters[] = "0129ax -";
  BITS(digest(formats, sizeof formats));
  char text[32] = "", other[32] = "", *end;
  for (uint64_t i = 0; i < a % 13; i++) text[i] = letters[b >> 3 * i & 7];
  const char part[] = {letters[a >> 8 & 7], letters[a >> 11 & 7], 0};
  EXACT(strlen(text) + 32 * strnlen(text, 5) + 1024 * strspn(text, part) + 32768 * strcspn(text, part));
  EXACT(SIGN(strcmp(text, part)) + 3 * SIGN(strncmp(text, part, 1)) + 9 * SIGN(memcmp(text, part, 3)));
  PLACE(strchr(text, part[0])), PLACE(strrchr(text, part[0])), PLACE(memchr(text, part[1], 9));
  PLACE(strstr(text, part)), PLACE(strpbrk(text, part));
  BITS(strtol(text, &end, 0)), PLACE(end), BITS(strtoull(text, NULL, 36));
  EXACT(atoi(text));                                       /* NOLINT(cert-err34-c) */
  strncat(strcat(strcpy(other, part), text), part, b % 4); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
  memmove(other + a % 5, other + b % 5, 8);
  BITS(digest(other, sizeof other));
  EXACT(isalpha(c) | isdigit(c) | isalnum(c) | isspace(c) | ispunct(c) | isupper(c) | islower(c) | isxdigit(c));
  EXACT(isblank(c) | iscntrl(c) | isgraph(c) | isprint(c)), EXACT(tolower(c) + 512 * toupper(c));
}

#define CHECKED(op, T, x, y)                                       \
  do {                                                             \
    T result;                                                      \
    EXACT(__builtin_##op##_overflow(x, y, &result)), BITS(result); \
  } while (0)

static void use_integers(outcome *out, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  const long x = (long)a, y = (long)b;
  CHECKED(add, long, x, y);
  CHECKED(sub, unsigned, (int)x, b);
  CHECKED(mul, long, a, b);
  CHECKED(mul, unsigned long, a, y);
  CHECKED(mul, signed char, (short)x, 3);
  CHECKED(smul, int, (int)x, (int)y);
  CHECKED(uaddll, unsigned long long, a, b);
  EXACT(__builtin_bswap16((uint16_t)a)), EXACT(__builtin_bswap32((uint32_t)a)), BITS(__builtin_bswap64(a));
  EXACT(__builtin_ffs((int)x)), EXACT(__builtin_ffsll(x)), EXACT(ffs((int)y));
  EXACT(__builtin_parity((unsigned)a)), EXACT(__builtin_parityl(a));
  EXACT(__builtin_clrsb((int)x)), EXACT(__builtin_clrsbll(x));
  const int divisor = (int)(d % 1000) + 2;
  EXACT(div((int)x, -divisor).quot), EXACT(ldiv(x, divisor).rem), BITS(imaxabs(x / 2)), EXACT(abs((short)x));
  __builtin_prefetch(out, 1, 3);
  EXACT(((const outcome *)__builtin_assume_aligned(out, 8))->count);
  if (divisor < 2) __builtin_unreachable();
  if (!out->count) __builtin_trap();

  /* Few hosts have C23's headers yet, so theirs is the definition in plain C. */
  const unsigned short bits = (unsigned short)a;
#if EK_ON_DEVICE
  int sum;
  EXACT(ckd_add(&sum, x, 1)), EXACT(stdc_bit_width(bits)), EXACT(stdc_bit_floor(bits));
  EXACT(stdc_leading_ones(bits)), EXACT(stdc_count_zeros(a)), EXACT(stdc_first_trailing_one(a));
#else
  int width = 0, ones = 0;
  while (bits >> width) width++;
  while (ones < 16 && bits >> (15 - ones) & 1) ones++;
  EXACT(x < INT_MIN - 1L || x >= INT_MAX), EXACT(width), EXACT(1 << width >> 1);
  EXACT(ones), EXACT(__builtin_popcountl(~a)), EXACT(__builtin_ffsl(x));
#endif
  use_text(out, c, d, (int)(c % 257) - 1);
}

EK_FOR(integers, (i), ek_in(uint64_t, 2, in), ek_inout(outcome, 1, out)) {
  use_integers(&ek_at(out, i), ek_at(in, i, 0), ek_at(in, i, 1), ek_at(in, i, 2), ek_at(in, i, 3));
}

EK_KERNELS_END

/* Numbers of every size and sign, which start with all pairs of the limits. */
static uint64_t operand(ek_test_rng *rng, int i, int k) {
  static const uint64_t limits[] = {0, 1, UINT64_MAX, INT64_MAX, 1UL << 63, INT32_MAX, (uint64_t)INT32_MIN, UINT32_MAX};
  const uint64_t bits = ek_test_bits(rng);
  if (k > 1) return bits;
  return i < 64 ? limits[k ? i / 8 : i % 8] : (uint64_t)((int64_t)bits >> ek_test_between(rng, 0, 64));
}

static void integers_and_text_agree(void **state) {
  (void)state;
  ek_test_rng rng = {12};
  assert_agreement(integers, use_integers, uint64_t, 2000, operand(&rng, i, k));
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(integers_and_text_agree)};
EK_TEST_MAIN(tests)
