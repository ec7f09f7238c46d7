/* From an element type's name to its view struct, in C. A typedef of a built-in type finds that type's views, and any
 * other name finds the structs that EK_VIEW_TYPES made for it.
 *
 * The branch that is not taken names a tag that may never be declared, which both compilers remark on inside a
 * parameter list. This file stands alone so that only that remark is silenced. */
#ifndef EK_HOST_VIEW_LOOKUP_H
#define EK_HOST_VIEW_LOOKUP_H

/* EK_SIZE_IF_KNOWN_(T) is nonzero for a type. For an undeclared name it is 0, or an error that is not reported
 * again. */
#ifdef __clang__
#define EK_TAG_MAY_BE_NEW_(...)                                                         \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wvisibility\"") \
      __VA_ARGS__ _Pragma("clang diagnostic pop")
#define EK_SIZE_IF_KNOWN_(T) EK_IS_TYPE_(T)
#else
#pragma GCC system_header
#define EK_TAG_MAY_BE_NEW_(...) __VA_ARGS__
#define EK_SIZE_IF_KNOWN_(T) sizeof(T)
#endif

/* Whether T names a type. If it does not, `int(T)` declares an int called T, so neither of these is ever an error. */
#define EK_IS_TYPE_(T) (!EK_SAME_TYPE_(EK_MENTION_(T), void (*)(int)))
#define EK_MENTION_(T) void (*)(int(T))

/* The ways to find a view of T. Where there is none they give a view of doubles, so that no errors follow from its
 * uses. `check` is EK_ASSERTED_, which then states the remedy, or EK_ASSUMED_. Both have a value that goes unused. */
/* clang-format off */
#define EK_VIEW_LOOKUP_(T, R, check)                                                                                   \
  __typeof__(*_Generic((EK_MENTION_(T))check(T, EK_HAS_VIEWS_, EK_LACKS_VIEWS_), EK_BUILTIN_TYPES_(EK_VIEW_CASE_, R)   \
                       default: __builtin_choose_expr(EK_HAS_TAG_(view_types_of_##T),                                  \
                                                      EK_TAG_MAY_BE_NEW_((struct ek_view_of_##T##_##R *)0),            \
                                                      (struct ek_view_double_##R *)0)))
#define EK_VIEW_BUILT_IN_(T, R, check) /* for a type of several words, such as unsigned char, which no tag can spell */\
  __typeof__(*_Generic((EK_MENTION_(T))check(T, EK_IS_BUILT_IN_, EK_NOT_BUILT_IN_),                                    \
                       EK_BUILTIN_TYPES_(EK_VIEW_CASE_, R) default: (struct ek_view_double_##R *)0))
#define EK_VIEW_MISSPELT_(T, R, check)                                                                                 \
  __typeof__(*(struct ek_view_double_##R *)check(T, EK_ASSUMED_, EK_IS_MISSPELT_))
#define EK_VIEW_CASE_(R, T, tag, code) EK_MENTION_(T): (struct ek_view_##tag##_##R *)0,

#define EK_ASSUMED_(...) 0
#define EK_ASSERTED_(T, exists, why)                                                                                   \
  sizeof(struct {                                                                                                      \
    _Static_assert(EK_IS_TYPE_(T), #T " is not a declared type");                                                      \
    _Static_assert(!EK_IS_TYPE_(T) || exists(T), why(T));                                                              \
    char ek_unused_;                                                                                                   \
  })

#define EK_IS_BUILT_IN_(T) _Generic((EK_MENTION_(T))0, EK_BUILTIN_TYPES_(EK_BUILT_IN_CASE_, ~) default: 0)
#define EK_BUILT_IN_CASE_(c, T, tag, code) EK_MENTION_(T): 1,
#define EK_HAS_VIEWS_(T) (EK_IS_BUILT_IN_(T) || EK_HAS_TAG_(view_types_of_##T))
#define EK_LACKS_VIEWS_(T) "write EK_VIEW_TYPES(" #T ") before this line"
#define EK_NOT_BUILT_IN_(T) "there are no views of " #T
#define EK_IS_MISSPELT_(T) EK_NOT_BUILT_IN_(T) ": name a struct or enum by a typedef, and write ek_in for const"

/* For EK_HOLD_VIEW_. The typedef `Element` has already reported a T that is not a type. The stand-in for that has an
 * erroneous `data`, so whatever the body does with an element passes in silence. */
#define EK_HOLD_IF_(exists, why, held, View, name, Element, T, R)                                                      \
  enum { held##_exists = exists(T), held##_known = EK_SIZE_IF_KNOWN_(T) };                                             \
  EK_REQUIRE_(name, held##_exists || !held##_known, why(T))                                                            \
  typedef __typeof__(*__builtin_choose_expr(held##_exists, (View *)0, __builtin_choose_expr(EK_IS_TYPE_(T),            \
    (struct { EK_VIEW_HEAD_(Element, Element, double, R) EK_VIEW_FIELDS_(R) } *)0,                                     \
    (struct { char (*data)[sizeof(T)], (*ek_rank_)[(R) + 1]; EK_VIEW_FIELDS_(R) } *)0))) held;
/* clang-format on */

/* Whether struct ek_`name` has been declared: if not, each parameter list makes a type of its own. */
#define EK_HAS_TAG_(name) EK_HAS_TAG_NOW_(name)
#define EK_HAS_TAG_NOW_(name) EK_TAG_MAY_BE_NEW_(EK_SAME_TYPE_(void(struct ek_##name *), void(struct ek_##name *)))

/* A static assertion about the parameter `name`. Clang would follow one with a trace through six macros, so there it is
 * a use of an unavailable member, which is reported at the user's own word. */
#ifdef __clang__
#define EK_REQUIRE_(name, condition, message)                                                                       \
  _Static_assert(sizeof __builtin_choose_expr(condition, (struct { char name; } *)0,                                \
                                              (struct { char name __attribute__((__unavailable__(message))); } *)0) \
                     ->name,                                                                                        \
                 "");
#else
#define EK_REQUIRE_(name, condition, message) _Static_assert(condition, message);
#endif

#endif
