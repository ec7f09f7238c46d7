/* Device: included for EK_PREDICATE */
/* A user's own test of an element, for ek_count_if, ek_find_if, ek_copy_if and ek_partition. */
#ifndef EK_KERNEL_ALGORITHM_H
#define EK_KERNEL_ALGORITHM_H

#include <einkorn/kernel/callback.h>

/* EK_PREDICATE(name, T, x, params...) { return whether x passes; }
 *
 * It goes in a region, and takes the same parameters as a kernel. A call evaluates it exactly once for each element. */
#define EK_PREDICATE(name, T, ...) EK_PREDICATE_(name, T, __VA_ARGS__)

/* One kernel writes each element's verdict to a temporary, and the library does the rest. */
/* clang-format off */
#define EK_PREDICATE_(name, T, ...)                                                                                    \
  EK_PREDICATE_HEADER_(name, T, __VA_ARGS__);                                                                          \
  EK_FOR(name##_ek_judge, (ek_item), ek_out(bool, 1, ek_verdicts), ek_in(T, 1, ek_all)                                 \
         EK_PARAMS_(EK_PARAM_AGAIN_, ~, __VA_ARGS__)) {                                                                \
    ek_at(ek_verdicts, ek_item) =                                                                                      \
        name##_ek_passes(EK_NTH_(ek_all, ek_item) EK_PARAMS_(EK_PARAM_NAME_, ~, __VA_ARGS__));                         \
  }                                                                                                                    \
  EK_SELECT_DRIVER_(name, T, __VA_ARGS__)                                                                              \
  EK_PREDICATE_HEADER_(name, T, __VA_ARGS__)
#define EK_PREDICATE_HEADER_(name, T, ...)                                                                             \
  EK_INLINE_ bool name##_ek_passes(const T EK_FIRST_(__VA_ARGS__) EK_PARAMS_(EK_PARAM_DECLARE_, ~, __VA_ARGS__))
/* clang-format on */

#if EK_ON_DEVICE
#define EK_SELECT_DRIVER_(...)
#endif

#endif
