/* Device: included for stdc_* __STDC_ENDIAN_* */
/* C23's <stdbit.h>. */
#if !defined(EK_LIBC_STDBIT_H) && !defined(__cplusplus)
#define EK_LIBC_STDBIT_H

#define __STDC_ENDIAN_LITTLE__ 1234
#define __STDC_ENDIAN_BIG__ 4321
#define __STDC_ENDIAN_NATIVE__ __STDC_ENDIAN_LITTLE__

/* The functions for a type T of `bits` bits, from the built-ins that end in `l`, which take `wide` bits. */
#define EK_BIT_FUNCTIONS_(T, s, bits, l, wide)                                                            \
  EK_INLINE_ unsigned stdc_bit_width_##s(T x) { return x ? wide - (unsigned)__builtin_clz##l(x) : 0; }    \
  EK_INLINE_ unsigned stdc_leading_zeros_##s(T x) { return bits - stdc_bit_width_##s(x); }                \
  EK_INLINE_ unsigned stdc_leading_ones_##s(T x) { return stdc_leading_zeros_##s((T)~x); }                \
  EK_INLINE_ unsigned stdc_trailing_zeros_##s(T x) { return x ? (unsigned)__builtin_ctz##l(x) : bits; }   \
  EK_INLINE_ unsigned stdc_trailing_ones_##s(T x) { return stdc_trailing_zeros_##s((T)~x); }              \
  EK_INLINE_ unsigned stdc_first_leading_one_##s(T x) { return x ? stdc_leading_zeros_##s(x) + 1 : 0; }   \
  EK_INLINE_ unsigned stdc_first_leading_zero_##s(T x) { return stdc_first_leading_one_##s((T)~x); }      \
  EK_INLINE_ unsigned stdc_first_trailing_one_##s(T x) { return x ? stdc_trailing_zeros_##s(x) + 1 : 0; } \
  EK_INLINE_ unsigned stdc_first_trailing_zero_##s(T x) { return stdc_first_trailing_one_##s((T)~x); }    \
  EK_INLINE_ unsigned stdc_count_ones_##s(T x) { return (unsigned)__builtin_popcount##l(x); }             \
  EK_INLINE_ unsigned stdc_count_zeros_##s(T x) { return bits - stdc_count_ones_##s(x); }                 \
  EK_INLINE_ _Bool stdc_has_single_bit_##s(T x) { return stdc_count_ones_##s(x) == 1; }                   \
  EK_INLINE_ T stdc_bit_floor_##s(T x) { return (T)(x ? (T)1 << (stdc_bit_width_##s(x) - 1) : 0); }       \
  EK_INLINE_ T stdc_bit_ceil_##s(T x) { return (T)(x > 1 ? stdc_bit_floor_##s((T)(x - 1)) << 1 : 1); }
EK_BIT_FUNCTIONS_(unsigned char, uc, 8, , 32)
EK_BIT_FUNCTIONS_(unsigned short, us, 16, , 32)
EK_BIT_FUNCTIONS_(unsigned, ui, 32, , 32)
EK_BIT_FUNCTIONS_(unsigned long, ul, 64, l, 64)
EK_BIT_FUNCTIONS_(unsigned long long, ull, 64, ll, 64)

// clang-format off
#define EK_BY_WIDTH_(name, x)                                                                            \
  _Generic((x), unsigned char: stdc_##name##_uc, unsigned short: stdc_##name##_us,                       \
           unsigned: stdc_##name##_ui, unsigned long: stdc_##name##_ul, unsigned long long: stdc_##name##_ull)(x)
// clang-format on
#define stdc_leading_zeros(x) EK_BY_WIDTH_(leading_zeros, x)
#define stdc_leading_ones(x) EK_BY_WIDTH_(leading_ones, x)
#define stdc_trailing_zeros(x) EK_BY_WIDTH_(trailing_zeros, x)
#define stdc_trailing_ones(x) EK_BY_WIDTH_(trailing_ones, x)
#define stdc_first_leading_zero(x) EK_BY_WIDTH_(first_leading_zero, x)
#define stdc_first_leading_one(x) EK_BY_WIDTH_(first_leading_one, x)
#define stdc_first_trailing_zero(x) EK_BY_WIDTH_(first_trailing_zero, x)
#define stdc_first_trailing_one(x) EK_BY_WIDTH_(first_trailing_one, x)
#define stdc_count_zeros(x) EK_BY_WIDTH_(count_zeros, x)
#define stdc_count_ones(x) EK_BY_WIDTH_(count_ones, x)
#define stdc_has_single_bit(x) EK_BY_WIDTH_(has_single_bit, x)
#define stdc_bit_width(x) EK_BY_WIDTH_(bit_width, x)
#define stdc_bit_floor(x) EK_BY_WIDTH_(bit_floor, x)
#define stdc_bit_ceil(x) EK_BY_WIDTH_(bit_ceil, x)

#endif
