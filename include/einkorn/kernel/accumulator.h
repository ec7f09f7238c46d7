/* A kernel's accumulator: one member for each of its reducers, and the code that starts, joins and delivers it.
 *
 * A reducer is a tuple (FORM, name, T, init, join). An array reducer's elements follow the accumulator in memory, and
 * the two together are a partial. Several threads may work on one partial. Each takes the array elements `first`,
 * `first + step` and so on, and the thread whose `first` is 0 takes everything else as well. */
#ifndef EK_KERNEL_ACCUMULATOR_H
#define EK_KERNEL_ACCUMULATOR_H

#include <einkorn/kernel/params.h>
#include <einkorn/kernel/reducers.h>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

/* Where a reducer's result goes. The last three are for arrays: their length, the result's stride, and their offset in
 * a partial. */
typedef struct ek_result_ {
  void *to;
  uint64_t handle; /* of the view that `to` is in, or 0 */
  ek_index length, stride, offset;
} ek_result_;

/* These expand inside functions that have ek_args, ek_acc, ek_from, ek_first and ek_step in scope. */
#define EK_PLAIN_STATE_(T) T
#define EK_PLAIN_INIT_(name, T, init, join) \
  if (!ek_first) init(&ek_acc->name);
#define EK_PLAIN_JOIN_(name, T, init, join) \
  if (!ek_first) join(&ek_acc->name, &ek_from->name);
#define EK_PLAIN_FINISH_(name, T, init, join) EK_DELIVER_(name, T, ek_from->name)
#define EK_PLAIN_ENTER_(name, T, init, join) T *const name = &ek_acc->name;
#define EK_PLAIN_LEAVE_ EK_NOTHING_

#define EK_EXACT_STATE_(T) ek_exact
#define EK_EXACT_INIT_ EK_PLAIN_INIT_
#define EK_EXACT_JOIN_ EK_PLAIN_JOIN_
#define EK_EXACT_FINISH_(name, T, init, join) EK_DELIVER_(name, T, EK_EXACT_ROUND_(T, &ek_from->name))
#define EK_EXACT_ENTER_(name, T, init, join)                                                                    \
  EK_STATIC_ASSERT_(EK_SAME_TYPE_(T, float) || EK_SAME_TYPE_(T, double), "ek_exact_sum takes float or double"); \
  T name[1] = {0};
#define EK_EXACT_LEAVE_(name, T, init, join) ek_exact_add(&ek_acc->name, (double)*name);
#define EK_EXACT_ROUND_(T, exact) (T)(sizeof(T) == 4 ? (double)ek_exact_float(exact) : ek_exact_double(exact))

#define EK_ARRAY_STATE_(T) char
#define EK_ARRAY_INIT_(name, T, init, join) EK_FOR_ELEMENTS_(name) init(EK_ELEMENTS_(, T, ek_acc, name) + ek_k);
#define EK_ARRAY_JOIN_(name, T, init, join) \
  EK_FOR_ELEMENTS_(name) join(EK_ELEMENTS_(, T, ek_acc, name) + ek_k, EK_ELEMENTS_(const, T, ek_from, name) + ek_k);
#define EK_ARRAY_FINISH_(name, T, init, join)  \
  if (ek_args->name.to) EK_FOR_ELEMENTS_(name) \
  ((T *)ek_args->name.to)[ek_k * ek_args->name.stride] = EK_ELEMENTS_(const, T, ek_from, name)[ek_k];
#define EK_ARRAY_ENTER_(name, T, init, join) T *const name = EK_ELEMENTS_(, T, ek_acc, name);
#define EK_ARRAY_LEAVE_ EK_NOTHING_

#define EK_DELIVER_(name, T, value) \
  if (!ek_first && ek_args->name.to) *(T *)ek_args->name.to = value;
#define EK_FOR_ELEMENTS_(name) for (ek_index ek_k = ek_first; ek_k < ek_args->name.length; ek_k += ek_step)
#define EK_ELEMENTS_(qualifier, T, partial, name) \
  ((T qualifier *)(qualifier void *)((qualifier char *)(partial) + ek_args->name.offset))

/* Aspects, for EK_PARAMS_ over the reducers. They know T by a typedef, as params.h does a parameter's type. The context
 * is the kernel's name, in a pair with an array's brackets or an action: INIT_, JOIN_, FINISH_, ENTER_ or LEAVE_. */
#define EK_REDUCER_TYPE_(kernel, FORM, name, T, init, join) typedef EK_TYPE_ONCE_(T) EK_TYPE_NAME_(kernel, name);
#define EK_REDUCER_DO_(pair, ...) EK_REDUCER_DO_NOW_(EK_UNWRAP_ pair, __VA_ARGS__)
#define EK_REDUCER_DO_NOW_(...) EK_REDUCER_ACT_(__VA_ARGS__)
#define EK_REDUCER_ACT_(kernel, action, FORM, name, T, init, join) \
  FORM##action(name, EK_TYPE_NAME_(kernel, name), init, join)
#define EK_REDUCER_STATE_(pair, FORM, name, T, init, join) \
  FORM##STATE_(EK_TYPE_NAME_(EK_FIRST_ pair, name)) name EK_TAIL_OF_ pair;
#define EK_REDUCER_RESULT_(c, FORM, name, T, init, join) ek_result_ name;
#define EK_REDUCER_DECLARE_(kernel, FORM, name, T, init, join) , EK_UNUSED_ EK_TYPE_NAME_(kernel, name) *const name
#define EK_REDUCER_PASS_(c, FORM, name, T, init, join) , name
#define EK_REDUCER_FORM_(c, FORM, name, T, init, join) | FORM##BIT_
enum { EK_PLAIN_BIT_ = 1, EK_EXACT_BIT_ = 2, EK_ARRAY_BIT_ = 4 };

#endif
