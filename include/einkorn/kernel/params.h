/* Kernel parameters, and bundles of them. Each says how the kernel uses its argument, so that a launch can refuse a
 * view that is stale or out of reach, and sync a dual one. */
#ifndef EK_KERNEL_PARAMS_H
#define EK_KERNEL_PARAMS_H

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

#include <einkorn/kernel/view.h>

/* How a kernel or the host uses a view. */
typedef enum ek_access { EK_READ = 1, EK_WRITE = 2 } ek_access;

/* A const view. On a GPU its loads take the read-only path. */
#define ek_in(T, R, name) (EK_CONST_VIEW_, name, EK_READ, T, R)

/* A view that the kernel only writes, and one that it also reads. In both, elements that it does not write are kept:
 * the difference is for the reader, the profile's estimate of bytes, and the checks of sim. */
#define ek_out(T, R, name) (EK_VIEW_, name, EK_WRITE, T, R)
#define ek_inout(T, R, name) (EK_VIEW_, name, EK_READ | EK_WRITE, T, R)

/* A copy. ek_constant(T, name, values...) is also compiled into the device code, once for each value that it takes. It
 * may list its common values, as in ek_constant(int, n, 3, 5), and each of those gets its own host loop. */
#define ek_value(T, name) (EK_VALUE_, name, 0, T, EK_PARAM_VALUE_)
#define ek_constant(T, ...) EK_PROBE_(EK_PASTE_(EK_LISTS_, EK_COUNT_(__VA_ARGS__)), EK_WITH_LIST_)(T, __VA_ARGS__)
#define EK_LISTS_0 ~, EK_WITHOUT_LIST_
#define EK_WITHOUT_LIST_(T, name) (EK_VALUE_, name, 0, T, EK_PARAM_CONSTANT_)
#define EK_WITH_LIST_(T, name, ...) (EK_LISTED_, name, 0, T, (__VA_ARGS__))

/* A T *, which the launch refuses if the processor cannot reach it. */
#define ek_pointer(T, name) (EK_VALUE_, name, 0, T *, EK_PARAM_POINTER_)

/* A bundle declared by EK_STRUCT. Through ek_struct_in the kernel promises to write none of its views. */
#define ek_struct(S, name) (EK_BUNDLE_, name, EK_READ | EK_WRITE, S, S)
#define ek_struct_in(S, name) (EK_BUNDLE_, name, EK_READ, S, S)

/* A team kernel's workspace, launched with ek_shape or ek_thread_shape. It starts with arbitrary contents. */
#define ek_scratch(T, R, name) (EK_SCRATCH_, name, EK_READ | EK_WRITE, T, R)

/* EK_STRUCT(S, params...) declares struct S with up to 64 members, each written as a parameter. A view member may be
 * left all zeros. */
#define EK_STRUCT(...) EK_STRUCT_(EK_FIRST_(__VA_ARGS__), __VA_ARGS__)
#define EK_STRUCT_(S, ...)                      \
  EK_PARAMS_(EK_PARAM_TYPES_, S, __VA_ARGS__)   \
  typedef struct S {                            \
    EK_PARAMS_(EK_PARAM_FIELD_, S, __VA_ARGS__) \
  } S;                                          \
  EK_STRUCT_DESCRIPTION_(S, __VA_ARGS__)

/* A parameter expands to a tuple (FORM, name, access, A, B), where A is a type. A form is a family of four macros over
 * A and B:
 *   FORM_GIVEN_  the type that a launch passes
 *   FORM_HELD_   the type that the body sees; it has the same size, and starts as the same bytes
 *   FORM_UNIT_   statements that restate the unit stride of each view in it as a constant (host only)
 *   FORM_ABOUT_  kind, rank, element type, element size, members and alignment for its ek_param_ (host only)
 * Others are optional, and are looked up with EK_PROBE_:
 *   FORM_ALIAS_  says that a typedef of A may stand for it
 *   FORM_NEEDS_  in C, a static assertion that the parameter's type has been declared
 *   FORM_HOLD_   in C, declares the typedef of the type that the body sees, with checks of its own
 *   FORM_DEEP_   whether it holds a view of several dimensions (host only)
 *   FORM_OWN_    for a scatter view, a statement that marks it as private to the thread if ek_owns is true */

#define EK_VIEW_GIVEN_ EK_VIEW_OF_
#define EK_VIEW_HELD_ EK_VIEW_OF_
#define EK_VIEW_HOLD_ ~, EK_HOLD_VIEW_
#define EK_VIEW_DEEP_ ~, EK_VIEW_IS_DEEP_
#define EK_VIEW_IS_DEEP_(T, R) ((R) > 1)
#define EK_VIEW_UNIT_(x, left, T, R) (x).stride[(left) || !(R) ? 0 : (R)-1] = 1;
#define EK_VIEW_ABOUT_(T, R) EK_PARAM_VIEW_, R, ek_type_of(T), sizeof(T), NULL, EK_ALIGNOF_(T)

#define EK_CONST_VIEW_GIVEN_ EK_READ_VIEW_OF_
#define EK_CONST_VIEW_HELD_ EK_READ_VIEW_OF_
#define EK_CONST_VIEW_HOLD_ EK_VIEW_HOLD_
#define EK_CONST_VIEW_DEEP_ EK_VIEW_DEEP_
#define EK_CONST_VIEW_UNIT_ EK_VIEW_UNIT_
#define EK_CONST_VIEW_ABOUT_ EK_VIEW_ABOUT_

#define EK_VALUE_GIVEN_(T, kind) T
#define EK_VALUE_HELD_(T, kind) T
#define EK_VALUE_ALIAS_ ~, EK_FIRST_OF_
#define EK_VALUE_UNIT_(x, left, T, kind)
#define EK_VALUE_ABOUT_(T, kind) kind, 0, ek_type_of(T), sizeof(T), NULL, EK_ALIGNOF_(T)

#define EK_LISTED_GIVEN_ EK_VALUE_GIVEN_
#define EK_LISTED_HELD_ EK_VALUE_HELD_
#define EK_LISTED_ALIAS_ EK_VALUE_ALIAS_
#define EK_LISTED_UNIT_ EK_VALUE_UNIT_
#define EK_LISTED_ABOUT_(T, values) EK_VALUE_ABOUT_(T, EK_PARAM_CONSTANT_)

#define EK_BUNDLE_GIVEN_(T, S) T
#define EK_BUNDLE_HELD_(T, S) T
#define EK_BUNDLE_ALIAS_ EK_VALUE_ALIAS_
#define EK_BUNDLE_DEEP_ ~, EK_BUNDLE_IS_DEEP_
#define EK_BUNDLE_IS_DEEP_(T, S) (int)S##_ek_deep
#define EK_BUNDLE_UNIT_(x, left, T, S) S##_ek_unit(&(x), left, ek_owns);
#define EK_BUNDLE_ABOUT_(T, S) EK_PARAM_BUNDLE_, 0, EK_TYPE_OTHER, 0, S##_ek_members, EK_ALIGNOF_(T)

#define EK_SCRATCH_GIVEN_(T, R) EK_VIEW_OF_(ek_shape_, R)
#define EK_SCRATCH_HELD_ EK_VIEW_OF_
#define EK_SCRATCH_HOLD_ EK_VIEW_HOLD_
#define EK_SCRATCH_UNIT_(x, left, T, R) EK_VIEW_UNIT_(x, 0, T, R)
#define EK_SCRATCH_ABOUT_(T, R) EK_PARAM_SCRATCH_, R, ek_type_of(T), sizeof(T), NULL, EK_ALIGNOF_(T)

/* Expands the macro aspect(context, FORM, name, access, A, B) for each parameter after the list's head. */
#define EK_PARAMS_(aspect, context, ...) EK_EACH_(EK_APPLY_TUPLE_, (aspect, context), __VA_ARGS__)
#define EK_APPLY_TUPLE_(call, k, tuple) EK_APPLY_FLAT_(EK_UNWRAP_ call, EK_UNWRAP_ tuple)
#define EK_APPLY_FLAT_(...) EK_APPLY_ASPECT_(__VA_ARGS__)
#define EK_APPLY_ASPECT_(aspect, ...) aspect(__VA_ARGS__)

/* Each parameter of a kernel or a bundle, its `owner`, gets two typedefs: one of A, and one of the type that the body
 * sees. The rest of the expansion uses those, so a type that was never declared is reported once. */
#define EK_TYPE_NAME_(owner, name) EK_PASTE_(owner, _ek_type_##name)
#define EK_HELD_NAME_(owner, name) owner##_ek_held_##name
#define EK_ALIASED_(owner, FORM, name, A) EK_PROBE_(FORM##ALIAS_, EK_TAIL_OF_)(EK_TYPE_NAME_(owner, name), A)
#define EK_PARAM_TYPES_(owner, FORM, name, access, A, B)                                                     \
  typedef EK_TYPE_ONCE_(A) EK_TYPE_NAME_(owner, name);                                                       \
  EK_IN_HOST_C_(FORM##NEEDS_, EK_NOTHING_)                                                                   \
  (name, A, B) EK_IN_HOST_C_(FORM##HOLD_, EK_HOLD_)(EK_HELD_NAME_(owner, name),                              \
                                                    FORM##HELD_(EK_ALIASED_(owner, FORM, name, A), B), name, \
                                                    EK_TYPE_NAME_(owner, name), A, B)
#define EK_HOLD_(held, T, ...) typedef T held;
#if EK_ON_DEVICE || defined(__cplusplus)
#define EK_IN_HOST_C_(probe, otherwise) otherwise
#else
#define EK_IN_HOST_C_ EK_PROBE_
#endif

#define EK_PARAM_FIELD_(owner, FORM, name, access, A, B) EK_HELD_NAME_(owner, name) name;
#define EK_PARAM_RECEIVE_(owner, FORM, name, access, A, B) , EK_UNUSED_ EK_HELD_NAME_(owner, name) name
#define EK_PARAM_DECLARE_(c, FORM, name, access, A, B) , EK_UNUSED_ FORM##HELD_(A, B) name
#define EK_PARAM_PASS_(args, FORM, name, access, A, B) , (args)->name

#endif
