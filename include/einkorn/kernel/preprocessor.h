/* The preprocessor machinery that the other headers share: pasting, counting, probing and mapping over a list. */
#ifndef EK_KERNEL_PREPROCESSOR_H
#define EK_KERNEL_PREPROCESSOR_H

/* GCC then leaves this file's macros out of the trace under an error. Clang still warns about them. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header
#endif

#define EK_PASTE_(a, b) EK_PASTE_NOW_(a, b)
#define EK_PASTE_NOW_(a, b) a##b
#define EK_PRAGMA_(...) _Pragma(#__VA_ARGS__)

/* Unrolls the host loop that follows. Older versions of Clang do not know GCC's spelling. */
#ifdef __clang__
#define EK_UNROLL_(times) EK_PRAGMA_(unroll times)
#else
#define EK_UNROLL_(times) EK_PRAGMA_(GCC unroll times)
#endif
#define EK_NOTHING_(...)
#define EK_UNWRAP_(...) __VA_ARGS__
#define EK_CALL_(macro, ...) macro(__VA_ARGS__)
#define EK_FIRST_(...) EK_FIRST_OF_(__VA_ARGS__, ~)
#define EK_FIRST_OF_(first, ...) first
#define EK_TAIL_(...) EK_TAIL_OF_(__VA_ARGS__)
#define EK_TAIL_OF_(head, ...) __VA_ARGS__

/* `otherwise`, unless `probe` expands to "~, x": then x. */
#define EK_PROBE_(probe, otherwise) EK_SECOND_(probe, otherwise, ~)
#define EK_SECOND_(first, second, ...) second

/* `yes` when x begins with a parenthesis, else `no`. */
#define EK_IF_TUPLE_(x, yes, no) EK_THIRD_(EK_COMMA_ x, yes, no, ~)
#define EK_COMMA_(...) ~, ~
#define EK_THIRD_(...) EK_THIRD_OF_(__VA_ARGS__)
#define EK_THIRD_OF_(first, second, third, ...) third

/* For EK_EACH_: the items as further arguments of a call. */
#define EK_NEXT_ARGUMENT_(c, k, x) , x

/* ISO C has no empty variadic argument, so every list here starts with a head that is not one of its items.
 * EK_COUNT_(head, a, b) is 2. EK_EACH_(m, c, head, a, b) is m(c, 2, a) m(c, 1, b): the number counts down. */
#define EK_COUNT_(...)                                                                                                 \
  EK_COUNT_OF_(__VA_ARGS__, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, 48, 47, 46, 45, 44, 43,    \
               42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, \
               16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define EK_COUNT_OF_(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, _20, \
                     _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, _34, _35, _36, _37, _38, _39, \
                     _40, _41, _42, _43, _44, _45, _46, _47, _48, _49, _50, _51, _52, _53, _54, _55, _56, _57, _58, \
                     _59, _60, _61, _62, _63, _64, count, ...)                                                      \
  count
#define EK_EACH_(m, c, ...) EK_EACH_OF_(EK_COUNT_(__VA_ARGS__))(m, c, __VA_ARGS__, ~)
#define EK_EACH_OF_(n) EK_EACH_NUMBERED_(n)
#define EK_EACH_NUMBERED_(n) EK_EACH_##n##_
#define EK_EACH_0_(m, c, ...)
#define EK_EACH_1_(m, c, head, x, ...) m(c, 1, x) EK_EACH_0_(m, c, ~, __VA_ARGS__)
#define EK_EACH_2_(m, c, head, x, ...) m(c, 2, x) EK_EACH_1_(m, c, ~, __VA_ARGS__)
#define EK_EACH_3_(m, c, head, x, ...) m(c, 3, x) EK_EACH_2_(m, c, ~, __VA_ARGS__)
#define EK_EACH_4_(m, c, head, x, ...) m(c, 4, x) EK_EACH_3_(m, c, ~, __VA_ARGS__)
#define EK_EACH_5_(m, c, head, x, ...) m(c, 5, x) EK_EACH_4_(m, c, ~, __VA_ARGS__)
#define EK_EACH_6_(m, c, head, x, ...) m(c, 6, x) EK_EACH_5_(m, c, ~, __VA_ARGS__)
#define EK_EACH_7_(m, c, head, x, ...) m(c, 7, x) EK_EACH_6_(m, c, ~, __VA_ARGS__)
#define EK_EACH_8_(m, c, head, x, ...) m(c, 8, x) EK_EACH_7_(m, c, ~, __VA_ARGS__)
#define EK_EACH_9_(m, c, head, x, ...) m(c, 9, x) EK_EACH_8_(m, c, ~, __VA_ARGS__)
#define EK_EACH_10_(m, c, head, x, ...) m(c, 10, x) EK_EACH_9_(m, c, ~, __VA_ARGS__)
#define EK_EACH_11_(m, c, head, x, ...) m(c, 11, x) EK_EACH_10_(m, c, ~, __VA_ARGS__)
#define EK_EACH_12_(m, c, head, x, ...) m(c, 12, x) EK_EACH_11_(m, c, ~, __VA_ARGS__)
#define EK_EACH_13_(m, c, head, x, ...) m(c, 13, x) EK_EACH_12_(m, c, ~, __VA_ARGS__)
#define EK_EACH_14_(m, c, head, x, ...) m(c, 14, x) EK_EACH_13_(m, c, ~, __VA_ARGS__)
#define EK_EACH_15_(m, c, head, x, ...) m(c, 15, x) EK_EACH_14_(m, c, ~, __VA_ARGS__)
#define EK_EACH_16_(m, c, head, x, ...) m(c, 16, x) EK_EACH_15_(m, c, ~, __VA_ARGS__)
#define EK_EACH_17_(m, c, head, x, ...) m(c, 17, x) EK_EACH_16_(m, c, ~, __VA_ARGS__)
#define EK_EACH_18_(m, c, head, x, ...) m(c, 18, x) EK_EACH_17_(m, c, ~, __VA_ARGS__)
#define EK_EACH_19_(m, c, head, x, ...) m(c, 19, x) EK_EACH_18_(m, c, ~, __VA_ARGS__)
#define EK_EACH_20_(m, c, head, x, ...) m(c, 20, x) EK_EACH_19_(m, c, ~, __VA_ARGS__)
#define EK_EACH_21_(m, c, head, x, ...) m(c, 21, x) EK_EACH_20_(m, c, ~, __VA_ARGS__)
#define EK_EACH_22_(m, c, head, x, ...) m(c, 22, x) EK_EACH_21_(m, c, ~, __VA_ARGS__)
#define EK_EACH_23_(m, c, head, x, ...) m(c, 23, x) EK_EACH_22_(m, c, ~, __VA_ARGS__)
#define EK_EACH_24_(m, c, head, x, ...) m(c, 24, x) EK_EACH_23_(m, c, ~, __VA_ARGS__)
#define EK_EACH_25_(m, c, head, x, ...) m(c, 25, x) EK_EACH_24_(m, c, ~, __VA_ARGS__)
#define EK_EACH_26_(m, c, head, x, ...) m(c, 26, x) EK_EACH_25_(m, c, ~, __VA_ARGS__)
#define EK_EACH_27_(m, c, head, x, ...) m(c, 27, x) EK_EACH_26_(m, c, ~, __VA_ARGS__)
#define EK_EACH_28_(m, c, head, x, ...) m(c, 28, x) EK_EACH_27_(m, c, ~, __VA_ARGS__)
#define EK_EACH_29_(m, c, head, x, ...) m(c, 29, x) EK_EACH_28_(m, c, ~, __VA_ARGS__)
#define EK_EACH_30_(m, c, head, x, ...) m(c, 30, x) EK_EACH_29_(m, c, ~, __VA_ARGS__)
#define EK_EACH_31_(m, c, head, x, ...) m(c, 31, x) EK_EACH_30_(m, c, ~, __VA_ARGS__)
#define EK_EACH_32_(m, c, head, x, ...) m(c, 32, x) EK_EACH_31_(m, c, ~, __VA_ARGS__)
#define EK_EACH_33_(m, c, head, x, ...) m(c, 33, x) EK_EACH_32_(m, c, ~, __VA_ARGS__)
#define EK_EACH_34_(m, c, head, x, ...) m(c, 34, x) EK_EACH_33_(m, c, ~, __VA_ARGS__)
#define EK_EACH_35_(m, c, head, x, ...) m(c, 35, x) EK_EACH_34_(m, c, ~, __VA_ARGS__)
#define EK_EACH_36_(m, c, head, x, ...) m(c, 36, x) EK_EACH_35_(m, c, ~, __VA_ARGS__)
#define EK_EACH_37_(m, c, head, x, ...) m(c, 37, x) EK_EACH_36_(m, c, ~, __VA_ARGS__)
#define EK_EACH_38_(m, c, head, x, ...) m(c, 38, x) EK_EACH_37_(m, c, ~, __VA_ARGS__)
#define EK_EACH_39_(m, c, head, x, ...) m(c, 39, x) EK_EACH_38_(m, c, ~, __VA_ARGS__)
#define EK_EACH_40_(m, c, head, x, ...) m(c, 40, x) EK_EACH_39_(m, c, ~, __VA_ARGS__)
#define EK_EACH_41_(m, c, head, x, ...) m(c, 41, x) EK_EACH_40_(m, c, ~, __VA_ARGS__)
#define EK_EACH_42_(m, c, head, x, ...) m(c, 42, x) EK_EACH_41_(m, c, ~, __VA_ARGS__)
#define EK_EACH_43_(m, c, head, x, ...) m(c, 43, x) EK_EACH_42_(m, c, ~, __VA_ARGS__)
#define EK_EACH_44_(m, c, head, x, ...) m(c, 44, x) EK_EACH_43_(m, c, ~, __VA_ARGS__)
#define EK_EACH_45_(m, c, head, x, ...) m(c, 45, x) EK_EACH_44_(m, c, ~, __VA_ARGS__)
#define EK_EACH_46_(m, c, head, x, ...) m(c, 46, x) EK_EACH_45_(m, c, ~, __VA_ARGS__)
#define EK_EACH_47_(m, c, head, x, ...) m(c, 47, x) EK_EACH_46_(m, c, ~, __VA_ARGS__)
#define EK_EACH_48_(m, c, head, x, ...) m(c, 48, x) EK_EACH_47_(m, c, ~, __VA_ARGS__)
#define EK_EACH_49_(m, c, head, x, ...) m(c, 49, x) EK_EACH_48_(m, c, ~, __VA_ARGS__)
#define EK_EACH_50_(m, c, head, x, ...) m(c, 50, x) EK_EACH_49_(m, c, ~, __VA_ARGS__)
#define EK_EACH_51_(m, c, head, x, ...) m(c, 51, x) EK_EACH_50_(m, c, ~, __VA_ARGS__)
#define EK_EACH_52_(m, c, head, x, ...) m(c, 52, x) EK_EACH_51_(m, c, ~, __VA_ARGS__)
#define EK_EACH_53_(m, c, head, x, ...) m(c, 53, x) EK_EACH_52_(m, c, ~, __VA_ARGS__)
#define EK_EACH_54_(m, c, head, x, ...) m(c, 54, x) EK_EACH_53_(m, c, ~, __VA_ARGS__)
#define EK_EACH_55_(m, c, head, x, ...) m(c, 55, x) EK_EACH_54_(m, c, ~, __VA_ARGS__)
#define EK_EACH_56_(m, c, head, x, ...) m(c, 56, x) EK_EACH_55_(m, c, ~, __VA_ARGS__)
#define EK_EACH_57_(m, c, head, x, ...) m(c, 57, x) EK_EACH_56_(m, c, ~, __VA_ARGS__)
#define EK_EACH_58_(m, c, head, x, ...) m(c, 58, x) EK_EACH_57_(m, c, ~, __VA_ARGS__)
#define EK_EACH_59_(m, c, head, x, ...) m(c, 59, x) EK_EACH_58_(m, c, ~, __VA_ARGS__)
#define EK_EACH_60_(m, c, head, x, ...) m(c, 60, x) EK_EACH_59_(m, c, ~, __VA_ARGS__)
#define EK_EACH_61_(m, c, head, x, ...) m(c, 61, x) EK_EACH_60_(m, c, ~, __VA_ARGS__)
#define EK_EACH_62_(m, c, head, x, ...) m(c, 62, x) EK_EACH_61_(m, c, ~, __VA_ARGS__)
#define EK_EACH_63_(m, c, head, x, ...) m(c, 63, x) EK_EACH_62_(m, c, ~, __VA_ARGS__)
#define EK_EACH_64_(m, c, head, x, ...) m(c, 64, x) EK_EACH_63_(m, c, ~, __VA_ARGS__)

#endif
