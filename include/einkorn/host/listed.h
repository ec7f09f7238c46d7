/* The host's loops for constants that list their common values. The combinations of a kernel's lists are numbered, with
 * the first list as the lowest digit, and each has a copy of the unit-stride loop in which the values are known. */
#ifndef EK_HOST_LISTED_H
#define EK_HOST_LISTED_H

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

#include <einkorn/host/lengths.h>

enum { EK_UNLISTED_ = -1, EK_MOST_COMBINATIONS_ = 16 };

/* Applies aspect(context, name, values...) to each listed constant among the parameters. */
#define EK_EACH_LIST_(aspect, context, ...) EK_PARAMS_(EK_IF_LISTED_, (aspect, context), __VA_ARGS__)
#define EK_IF_LISTED_(call, FORM, name, access, T, values) EK_PROBE_(FORM##LIST_, EK_NOTHING_)(call, name, values)
#define EK_LISTED_LIST_ ~, EK_APPLY_LIST_
#define EK_APPLY_LIST_(call, name, values) EK_CALL_(EK_FIRST_ call, EK_TAIL_OF_ call, name, EK_UNWRAP_ values)

/* `with` if any parameter has a list, and otherwise `without`. */
#define EK_BY_LISTS_(with, without, ...) EK_VERDICT_(EK_EACH_LIST_(EK_FOUND_LIST_, with, __VA_ARGS__) ~, without, ~)
#define EK_FOUND_LIST_(with, ...) ~, with,

/* clang-format off */
/* Writes the lists, and NAME_ek_combination, which numbers a launch's values. They match by their bits, so -0.0 is not
 * taken for 0.0. */
#define EK_DEFINE_LISTS_(name, ...)                                                                                    \
  EK_EACH_LIST_(EK_DEFINE_LIST_, name, __VA_ARGS__)                                                                    \
  enum { name##_ek_combinations = 1 EK_EACH_LIST_(EK_TIMES_LENGTH_, ~, __VA_ARGS__) };                                 \
  EK_STATIC_ASSERT_((int)name##_ek_combinations <= (int)EK_MOST_COMBINATIONS_,                                         \
                    "kernel " #name " lists over 16 combinations of its constants' values");                           \
  EK_INLINE_ int name##_ek_combination(const name##_ek_args *ek_args) {                                                \
    int ek_number = 0, ek_weight = 1, ek_k;                                                                            \
    EK_EACH_LIST_(EK_FIND_IN_LIST_, name, __VA_ARGS__)                                                                 \
    return ek_number;                                                                                                  \
  }
#define EK_DEFINE_LIST_(kernel, name, ...)                                                                             \
  static EK_TYPE_NAME_(kernel, name) const kernel##_ek_list_##name[] = {__VA_ARGS__};
#define EK_TIMES_LENGTH_(c, ...) * EK_COUNT_(__VA_ARGS__)
#define EK_FIND_IN_LIST_(kernel, name, ...)                                                                            \
  for (ek_k = 0; __builtin_memcmp(&ek_args->name, &kernel##_ek_list_##name[ek_k], sizeof ek_args->name) != 0;)         \
    if (++ek_k == EK_COUNT_(~, __VA_ARGS__)) return EK_UNLISTED_;                                                      \
  ek_number += ek_k * ek_weight, ek_weight *= EK_COUNT_(~, __VA_ARGS__);

/* In a walk, this takes a digit from ek_combination, and writes that value into the arguments as a constant. */
#define EK_RESTATE_LISTED_(kernel, name, ...)                                                                          \
  if (ek_combination != EK_UNLISTED_) {                                                                                \
    __builtin_memcpy((void *)&ek_args.name, &kernel##_ek_list_##name[ek_combination % EK_COUNT_(~, __VA_ARGS__)],      \
                     sizeof ek_args.name);                                                                             \
    ek_combination /= EK_COUNT_(~, __VA_ARGS__);                                                                       \
  }

/* These run a task in the copy of the walk for its values. The compiler drops the cases that the lists do not reach. */
#define EK_WALK_UNLISTED_(name, unit) EK_WALK_BY_LENGTHS_(name, name##_ek_walk(ek_task, unit, EK_UNLISTED_))
#define EK_WALK_LISTED_(name, unit)                                                                                    \
  switch (name##_ek_combination((const name##_ek_args *)ek_task->args)) {                                              \
    EK_EACH_(EK_LISTED_CASE_, (name, unit), ~, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)                   \
    default: EK_WALK_UNLISTED_(name, unit)                                                                             \
  }
#define EK_LISTED_CASE_(pair, k, number)                                                                               \
  case number:                                                                                                         \
    if (number < (int)EK_PASTE_(EK_FIRST_ pair, _ek_combinations))                                                     \
      EK_PASTE_(EK_FIRST_ pair, _ek_walk)(ek_task, EK_TAIL_OF_ pair, number);                                          \
    break;

#define EK_REFUSE_LIST_(S, name, ...)                                                                                  \
  EK_STATIC_ASSERT_(0, "member " #name " of " #S " lists values, and only a parameter of a kernel can");
/* clang-format on */

#endif
