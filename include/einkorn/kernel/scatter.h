/* Device: included for ek_scatter* */
/* Scatter views: many items contribute to the same elements of an ordinary view, whose old contents take part too.
 *
 * A GPU uses atomics. A CPU gives each thread a copy where that pays, and merges them when the launch ends. So the
 * kernel may only contribute: what it would read from the view is unspecified. */
#ifndef EK_KERNEL_SCATTER_H
#define EK_KERNEL_SCATTER_H

#include <einkorn/kernel/atomic.h>
#include <einkorn/kernel/params.h>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

/* The parameter, for ek_scatter_add; and with `op` as sum, min or max, for the call of that name. */
#define ek_scatter(T, R, name) ek_scatter_with(T, R, name, sum)
#define ek_scatter_with(T, R, name, op) (EK_SCATTER_, name, EK_READ | EK_WRITE | EK_SCATTER_OP_##op##_, T, R)

/* ek_scatter_add(f, value, i...). Each argument is evaluated once. On any other view these are atomics. */
#define ek_scatter_add(f, ...) EK_CONTRIBUTE_(f, EK_SCATTER_OP_sum_, ek_atomic_add, EK_PLAIN_ADD_, __VA_ARGS__)
#define ek_scatter_min(f, ...) EK_CONTRIBUTE_(f, EK_SCATTER_OP_min_, ek_atomic_min, EK_PLAIN_MIN_, __VA_ARGS__)
#define ek_scatter_max(f, ...) EK_CONTRIBUTE_(f, EK_SCATTER_OP_max_, ek_atomic_max, EK_PLAIN_MAX_, __VA_ARGS__)

/* The rest is how that works. The operation is stored in spare bits of the parameter's access. When no other thread
 * updates a thread's elements, its view gets EK_SCRATCH_HANDLE_ plus the operation as its handle, and needs no
 * atomics. */
enum { EK_SCATTER_OP_sum_ = 0x10, EK_SCATTER_OP_min_ = 0x20, EK_SCATTER_OP_max_ = 0x30, EK_SCATTER_OPS_ = 0x30 };

#define EK_SCATTER_GIVEN_ EK_VIEW_OF_
#define EK_SCATTER_HELD_ EK_VIEW_OF_
#define EK_SCATTER_HOLD_ EK_VIEW_HOLD_
#define EK_SCATTER_DEEP_ EK_VIEW_DEEP_
#define EK_SCATTER_UNIT_ EK_VIEW_UNIT_
#define EK_SCATTER_ABOUT_(T, R) EK_PARAM_SCATTER_, R, ek_type_of(T), sizeof(T), NULL, EK_ALIGNOF_(T)

/* The library runs the unit-stride copy of an EK_FOR only with such views, so there the tests of the handle fold. */
#ifndef EK_CHECK
#define EK_SCATTER_OWN_ ~, EK_SCATTER_IS_OWN_
#define EK_SCATTER_IS_OWN_(x, access) \
  if (ek_owns) (x).handle = EK_SCRATCH_HANDLE_ | (EK_SCATTER_OPS_ & (access));
#endif

/* Not by EK_WITH_NAME_, which ek_at needs and the preprocessor would not enter twice. */
#define EK_CONTRIBUTE_(...) EK_CONTRIBUTE_AS_(EK_PASTE_(ek_local_, __COUNTER__), __VA_ARGS__)
#define EK_CONTRIBUTE_AS_(...) EK_CONTRIBUTE_NAMED_(__VA_ARGS__)
#define EK_CONTRIBUTE_NAMED_(name, f, op, atomic, plain, ...)                                                   \
  EK_WITH_VIEW_(name, f, const EK_ELEMENT_(name) name##_value = (EK_FIRST_(__VA_ARGS__));                       \
                EK_ELEMENT_(name) *name##_to = &EK_CALL_(ek_at, name EK_EACH_(EK_NEXT_INDEX_, ~, __VA_ARGS__)); \
                EK_UPDATE_ELEMENT_(name, op, atomic, plain))

#if EK_ON_DEVICE

#define EK_UPDATE_ELEMENT_(name, op, atomic, plain) atomic(name##_to, name##_value);

#else

EK_C_BEGIN_
EK_API void ek_scatter_mismatch_(int declared, int used, const char *file, int line) __attribute__((noreturn, cold));
EK_C_END_

/* A loop over items is marked as free of dependences, which these updates are not. No compiler vectorises a loop with
 * an asm in it, or reorders accesses through a pointer that it cannot follow. */
/* clang-format off */
#define EK_UPDATE_ELEMENT_(name, op, atomic, plain)                                                                    \
  __asm__ volatile("" : "+r"(name##_to));                                                                              \
  if (__builtin_expect(name.handle == (EK_SCRATCH_HANDLE_ | op) || name.handle == EK_SCRATCH_HANDLE_, 1)) {            \
    plain(*name##_to, name##_value);                                                                                   \
  } else if (EK_BORROWED_(name.handle) == EK_SCRATCH_HANDLE_)                                                          \
    ek_scatter_mismatch_((int)(name.handle & EK_SCATTER_OPS_), op, __FILE__, __LINE__);                                \
  else                                                                                                                 \
    atomic(name##_to, name##_value);
/* clang-format on */

#define EK_PLAIN_ADD_(to, value) to = (EK_TYPEOF_(to))(to + value)
#define EK_PLAIN_MIN_(to, value) to = value < to ? value : to
#define EK_PLAIN_MAX_(to, value) to = value > to ? value : to

#endif

#endif
