/* A copy of the unit-stride loop for launches whose integer parameters all exceed 1.
 *
 * GCC vectorises across items with an inner loop only if it knows that the inner loop runs at least once. It cannot
 * move that test out of the loop over items, so the test is made here, around two identical calls. GCC also refuses an
 * inner loop that steps by a view's stride, so the copy is made only for one index and no copy for EK_FIRST_UNIT_. */
#ifndef EK_HOST_LENGTHS_H
#define EK_HOST_LENGTHS_H

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

#include <einkorn/kernel/params.h>

#if defined(EK_VECTOR) && defined(__OPTIMIZE__) && !defined(__clang__)

/* clang-format off */
#define EK_DEFINE_LENGTHS_(wanted, name, ...)                                                                          \
  EK_INLINE_ bool name##_ek_has_lengths(EK_UNUSED_ const name##_ek_args *ek_args) {                                    \
    enum { ek_wanted = (wanted) && (0 EK_EACH_VALUE_(EK_OR_IS_LENGTH_, name, __VA_ARGS__)) };                          \
    return ek_wanted EK_EACH_VALUE_(EK_AND_EXCEEDS_ONE_, name, __VA_ARGS__);                                           \
  }
#define EK_WALK_BY_LENGTHS_(name, walk)                                                                                \
  if (name##_ek_has_lengths((const name##_ek_args *)ek_task->args)) walk; else walk;
/* clang-format on */

/* Applies aspect(type code, name) to each parameter that is a copy of a value, and has no list. */
#define EK_EACH_VALUE_(aspect, kernel, ...) EK_PARAMS_(EK_IF_VALUE_, (aspect, kernel), __VA_ARGS__)
#define EK_IF_VALUE_(call, FORM, name, access, A, B) \
  EK_PROBE_(FORM##LENGTH_, EK_NOTHING_)(EK_FIRST_ call, ek_type_of(EK_TYPE_NAME_(EK_TAIL_OF_ call, name)), name)
#define EK_VALUE_LENGTH_ ~, EK_APPLY_TO_VALUE_
#define EK_APPLY_TO_VALUE_(aspect, type, name) aspect(type, name)

#define EK_OR_IS_LENGTH_(type, name) \
  || (type) == EK_TYPE_INT32 || (type) == EK_TYPE_UINT32 || (type) == EK_TYPE_INT64 || (type) == EK_TYPE_UINT64
#define EK_AND_EXCEEDS_ONE_(type, name) &&ek_exceeds_one_((const void *)&ek_args->name, type)

/* True too for a value of a type that is no length's. */
EK_INLINE_ bool ek_exceeds_one_(const void *value, ek_type type) {
  typedef int32_t __attribute__((__may_alias__)) narrow;
  typedef int64_t __attribute__((__may_alias__)) wide;
  if (type == EK_TYPE_INT32 || type == EK_TYPE_UINT32) return *(const narrow *)value > 1;
  if (type == EK_TYPE_INT64 || type == EK_TYPE_UINT64) return *(const wide *)value > 1;
  return true;
}

#else
#define EK_DEFINE_LENGTHS_(...)
#define EK_WALK_BY_LENGTHS_(name, walk) walk;
#endif

#endif
