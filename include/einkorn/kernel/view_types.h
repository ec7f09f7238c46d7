/* The view structs. C and C++ get the same bytes: C as a family of named structs, C++ as one template. */
#ifndef EK_KERNEL_VIEW_TYPES_H
#define EK_KERNEL_VIEW_TYPES_H

#include <einkorn/kernel/types.h>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

/* The most dimensions that a view can have. */
#define EK_MAX_RANK 8

/* Everything after `data`. ek_offset_ is minus the sum of ek_begin_[d] * stride[d], so that lower bounds cost one
 * addition that leaves every loop. Rank 0 keeps one unused entry in each array. */
#define EK_VIEW_FIELDS_(R) \
  uint64_t handle;         \
  ek_index ek_offset_;     \
  ek_index extent[(R) + !(R)], stride[(R) + !(R)], ek_begin_[(R) + !(R)];

/* The low bits of a handle tell an allocation's owners apart, and are zero in a view that only borrows. */
#define EK_BORROWED_(handle) ((handle) & ~(uint64_t)0xffff)

/* The handle of every scratch view. */
#define EK_SCRATCH_HANDLE_ ((uint64_t)0x10000)

#ifdef __cplusplus

template <class T, int R> struct ek_view_ {
  T *data;
  EK_VIEW_FIELDS_(R)

  static constexpr int ek_rank_ = R;
  typedef ek_view_<const T, R> ek_const_;

  template <class U, ek_plain_type_<decltype(static_cast<const U *>((T *)0))> = nullptr>
  operator ek_view_<const U, R>() const {
    static_assert(ek_same_<const U, const T>::value, "a view converts only to a const view of the same type");
    ek_view_<const U, R> view;
    view.data = data, view.handle = handle, view.ek_offset_ = ek_offset_;
    for (int d = 0; d < R + !R; d++)
      view.extent[d] = extent[d], view.stride[d] = stride[d], view.ek_begin_[d] = ek_begin_[d];
    return view;
  }
};

/* With decltype, parentheses keep the template's comma from splitting a macro's argument. */
#define EK_VIEW_OF_(T, R) decltype(ek_view_<T, R>())
#define EK_READ_VIEW_OF_(T, R) EK_VIEW_OF_(const T, R)

/* The types of a view of rank R, and of a read-only one. In C, T is a built-in type or one identifier. */
#define ek_view(T, R) EK_VIEW_OF_(T, R)
#define ek_const_view(T, R) EK_READ_VIEW_OF_(T, R)

#define EK_VIEW_TYPES(T)

/* A view's number of dimensions, as a constant. */
#define ek_rank(v) (EK_TYPEOF_(v)::ek_rank_)
#define EK_ELEMENT_(v) EK_TYPEOF_(*(v).data)
#define EK_CONST_VIEW_OF_(v) typename EK_TYPEOF_(v)::ek_const_

#define EK_AS_VIEW_(v) (v)
#define EK_DECLARE_VIEW_(name, v) const auto name = (v);
#define EK_DECLARE_TARGET_(name, pointer) const auto name = (pointer);

#else

#include <einkorn/host/view_lookup.h>

/* The pointers beside `data` are never read: their types carry the rank, the unqualified element and the const view.
 * A const view is a transparent union, so that a function that takes one also takes the mutable view. */
#define EK_VIEW_HEAD_(Element, T, tag, R)       \
  union {                                       \
    Element *data;                              \
    T *ek_element_;                             \
    char (*ek_rank_)[(R) + 1];                  \
    union ek_const_view_##tag##_##R *ek_const_; \
  };
#define EK_VIEW_TYPE_(T, tag, R)                                       \
  struct ek_view_##tag##_##R {                                         \
    EK_VIEW_HEAD_(T, T, tag, R) EK_VIEW_FIELDS_(R)                     \
  };                                                                   \
  union __attribute__((transparent_union)) ek_const_view_##tag##_##R { \
    struct {                                                           \
      EK_VIEW_HEAD_(const T, T, tag, R) EK_VIEW_FIELDS_(R)             \
    };                                                                 \
    struct ek_view_##tag##_##R ek_mutable_;                            \
  };
/* clang-format off */
#define EK_VIEW_RANKS_(c, T, tag, code)                                                                                \
  EK_VIEW_TYPE_(T, tag, 0) EK_VIEW_TYPE_(T, tag, 1) EK_VIEW_TYPE_(T, tag, 2)                                           \
  EK_VIEW_TYPE_(T, tag, 3) EK_VIEW_TYPE_(T, tag, 4) EK_VIEW_TYPE_(T, tag, 5)                                           \
  EK_VIEW_TYPE_(T, tag, 6) EK_VIEW_TYPE_(T, tag, 7) EK_VIEW_TYPE_(T, tag, 8)
/* clang-format on */
EK_BUILTIN_TYPES_(EK_VIEW_RANKS_, ~)

/* Admits a struct, named by one identifier, as an element type. Once in a translation unit, before its first view. */
#define EK_VIEW_TYPES(T)                  \
  struct EK_PASTE_(ek_view_types_of_, T); \
  EK_VIEW_RANKS_(~, T, EK_PASTE_(of_, T), ~)

/* ek_view says so if T was never admitted. A kernel's parameter is checked once by EK_HOLD_VIEW_, and otherwise named
 * by EK_VIEW_OF_ and EK_READ_VIEW_OF_, which never fail.
 *
 * The commonest names skip the lookup. In a type of several words the closing underscore joins the last, so the first
 * word alone tells it. */
#define ek_view(T, R) EK_VIEW_NAMED_(T, R, EK_ASSERTED_)
#define ek_const_view(T, R) EK_CONST_VIEW_OF_(*(ek_view(T, R) *)0)
#define EK_VIEW_OF_(T, R) EK_VIEW_NAMED_(T, R, EK_ASSUMED_)
#define EK_READ_VIEW_OF_(T, R) EK_CONST_VIEW_OF_(*(EK_VIEW_OF_(T, R) *)0)
#define EK_VIEW_NAMED_(T, R, check) EK_PROBE_(EK_COMMON_##T##_, EK_VIEW_LOOKUP_)(T, R, check)
#define EK_VIEW_DIRECT_(T, R, check) struct ek_view_##T##_##R
#define EK_COMMON_double_ ~, EK_VIEW_DIRECT_
#define EK_COMMON_float_ ~, EK_VIEW_DIRECT_
#define EK_COMMON_int_ ~, EK_VIEW_DIRECT_
#define EK_COMMON_unsigned ~, EK_VIEW_BUILT_IN_,
#define EK_COMMON_signed ~, EK_VIEW_BUILT_IN_,
#define EK_COMMON_short ~, EK_VIEW_BUILT_IN_,
#define EK_COMMON_long ~, EK_VIEW_BUILT_IN_,
#define EK_COMMON_float ~, EK_VIEW_BUILT_IN_,
#define EK_COMMON_double ~, EK_VIEW_BUILT_IN_,
#define EK_COMMON_const ~, EK_VIEW_MISSPELT_,
#define EK_COMMON_struct ~, EK_VIEW_MISSPELT_,
#define EK_COMMON_enum ~, EK_VIEW_MISSPELT_,

/* Declares `held` as View, the type of the parameter `name`, whose element type T has the typedef `Element`. If there
 * are no views of T it says why, and `held` is a stand-in with which the kernel's body gives no further errors. */
#define EK_HOLD_VIEW_(held, View, name, Element, T, R)                   \
  _Static_assert((R) <= EK_MAX_RANK, "a view has at most 8 dimensions"); \
  EK_PASTE_(EK_PROBE_(EK_COMMON_##T##_, EK_VIEW_LOOKUP_), HOLD_)(held, View, name, Element, T, R)
#define EK_VIEW_DIRECT_HOLD_(held, View, ...) typedef View held;
#define EK_VIEW_BUILT_IN_HOLD_(...) EK_HOLD_IF_(EK_IS_BUILT_IN_, EK_NOT_BUILT_IN_, __VA_ARGS__)
#define EK_VIEW_LOOKUP_HOLD_(...) EK_HOLD_IF_(EK_HAS_VIEWS_, EK_LACKS_VIEWS_, __VA_ARGS__)
#define EK_VIEW_MISSPELT_HOLD_(...) EK_HOLD_IF_(EK_ASSUMED_, EK_IS_MISSPELT_, __VA_ARGS__)

#define ek_rank(v) ((int)sizeof(*(v).ek_rank_) - 1)
#define EK_ELEMENT_(v) __typeof__(*(v).ek_element_)
#define EK_CONST_VIEW_OF_(v) __typeof__(*(v).ek_const_)

/* These declare `name` as a macro's argument: a view, or the address of a view variable. With an & too many or too few
 * it gets a stand-in, so that the one error that says so is not followed by dozens. */
#define EK_IS_POINTER_(x) (__builtin_classify_type(x) == __builtin_classify_type((void *)0))
#define EK_AS_VIEW_(v) __builtin_choose_expr(EK_IS_POINTER_(v), (struct ek_view_double_1){.handle = 0}, (v))
#define EK_DECLARE_VIEW_(name, v)                                                                               \
  _Static_assert(!EK_IS_POINTER_(v), "this call takes a view, not a pointer: drop the &, or ek_wrap an array"); \
  const __auto_type name = EK_AS_VIEW_(v);
#define EK_DECLARE_TARGET_(name, pointer)                                                                 \
  _Static_assert(EK_IS_POINTER_(pointer), "this call sets a view, so it takes its address: write &view"); \
  const __auto_type name = __builtin_choose_expr(EK_IS_POINTER_(pointer), (pointer), (__typeof__(pointer) *)0);

#endif

#define EK_IS_WRITABLE_(v) EK_SAME_TYPE_(EK_TYPEOF_((v).data + 0), EK_ELEMENT_(v) *)

#endif
