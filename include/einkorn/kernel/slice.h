/* Device: included for ek_slice EK_ALL EK_SPAN EK_STEP EK_INDEX ek_cut */
/* Slices: views of part of another view's elements. They are made inline, so a kernel can slice on any processor. */
#ifndef EK_KERNEL_SLICE_H
#define EK_KERNEL_SLICE_H

#include <einkorn/kernel/status.h>
#include <einkorn/kernel/view.h>

/* ek_slice(&s, v, cuts...) takes one cut for each dimension of v, in v's own indices. The slice counts from 0, and
 * borrows v's memory. A cut outside v gives EK_ERROR_BOUNDS; on a GPU it is reported only in a checked build. */
#define ek_slice(pointer, ...) EK_WITH_NAME_(EK_SLICE_, pointer, __VA_ARGS__)

/* A whole dimension; from lo up to hi; every step-th of those, with step > 0; one index, which drops the dimension. */
#define EK_ALL (EK_CUT_ALL, 0, 0, 1)
#define EK_SPAN(lo, hi) (EK_CUT_SPAN, lo, hi, 1)
#define EK_STEP(lo, hi, step) (EK_CUT_SPAN, lo, hi, step)
#define EK_INDEX(i) (EK_CUT_INDEX, i, 0, 1)

/* A cut as a value, for ek_slice_any. `kind` is one of the EK_CUT_ names, and an index is in `lo`. All zeros is
 * EK_ALL. */
typedef struct ek_cut {
  int kind;
  ek_index lo, hi, step;
} ek_cut;
enum { EK_CUT_ALL, EK_CUT_SPAN, EK_CUT_INDEX };

/* Whether the view `to` may refer to the elements of the view `from`. */
#define EK_CHECK_ELEMENTS_(call, to, from)                             \
  EK_STATIC_ASSERT_(EK_SAME_TYPE_(EK_ELEMENT_(to), EK_ELEMENT_(from)), \
                    call ": the two views have different element types");
#define EK_CHECK_SHARING_(call, to, from) \
  EK_CHECK_ELEMENTS_(call, to, from)      \
  EK_STATIC_ASSERT_(EK_IS_WRITABLE_(from) || !EK_IS_WRITABLE_(to), call ": a const view gives only a const view");

/* clang-format off */
#define EK_SLICE_(name, pointer, ...)                                                                                  \
  EK_BLOCK_(                                                                                                           \
    EK_DECLARE_VIEW_(name, EK_FIRST_(__VA_ARGS__))                                                                     \
    EK_DECLARE_TARGET_(EK_PASTE_(name, _to), pointer)                                                                  \
    EK_EACH_(EK_CHECK_CUT_, ~, __VA_ARGS__)                                                                            \
    const ek_cut EK_PASTE_(name, _cuts)[] = {EK_EACH_(EK_CUT_VALUE_, ~, __VA_ARGS__) {0, 0, 0, 0}};                    \
    EK_CHECK_SHARING_("ek_slice", *EK_PASTE_(name, _to), name)                                                         \
    EK_STATIC_ASSERT_(ek_rank(name) == EK_COUNT_(__VA_ARGS__), "ek_slice takes one cut for each dimension");           \
    EK_STATIC_ASSERT_(ek_rank(*EK_PASTE_(name, _to)) == 0 EK_EACH_(EK_CUT_RANK_, ~, __VA_ARGS__),                      \
                      "ek_slice: the result has one dimension for each cut that is not an EK_INDEX");                  \
    EK_SLICE_INTO_(EK_PASTE_(name, _to), name, EK_PASTE_(name, _cuts)))
#define EK_SLICE_INTO_(to, from, cuts)                                                                                 \
  const ek_status ek_verdict_ = !to ? ek_refuse_null_slice_()                                                          \
      : ek_check_cuts_(from.handle, ek_rank(from), from.ek_begin_, from.extent, cuts, __FILE__, __LINE__);             \
  if (to && ek_verdict_ == EK_OK) {                                                                                    \
    EK_TYPEOF_(*to) ek_part_ = EK_ZERO_;                                                                               \
    ek_part_.data = (EK_TYPEOF_(ek_part_.data))from.data + ek_apply_cuts_(ek_part_.extent, ek_part_.stride,            \
        ek_rank(from), from.ek_begin_, from.extent, from.stride, cuts);                                                \
    ek_part_.handle = EK_BORROWED_(from.handle);                                                                       \
    *to = ek_part_;                                                                                                    \
  } else if (to) {                                                                                                     \
    EK_LEAVE_AS_IT_IS_(*to)                                                                                            \
  }                                                                                                                    \
  EK_YIELD_ ek_verdict_;
/* clang-format on */

/* A failed slice leaves its output alone, and GCC would warn at each later use that it may be uninitialised. */
#if defined(__GNUC__) && !defined(__clang__) && !EK_ON_DEVICE
#define EK_LEAVE_AS_IT_IS_(v) \
  EK_TYPEOF_(v) ek_spare_;    \
  ek_round_trip_(&(v), &ek_spare_, sizeof ek_spare_);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
EK_INLINE_ void ek_round_trip_(void *object, void *spare, size_t size) {
  __builtin_memcpy(spare, object, size);
  __asm__("" : : "r"(spare) : "memory");
  __builtin_memcpy(object, spare, size);
}
#pragma GCC diagnostic pop
#else
#define EK_LEAVE_AS_IT_IS_(v)
#endif

/* A bare index is refused, and then read as an EK_INDEX so that no other error follows. */
#define EK_CHECK_CUT_(c, k, cut) \
  EK_STATIC_ASSERT_(EK_IF_TUPLE_(cut, 1, 0), "ek_slice: each cut is EK_ALL, EK_SPAN(lo, hi), EK_STEP or EK_INDEX(i)");
#define EK_OF_CUT_(macro, cut) EK_OF_TUPLE_(macro, EK_IF_TUPLE_(cut, cut, EK_INDEX(0)))
#define EK_OF_TUPLE_(macro, tuple) macro tuple
#define EK_CUT_VALUE_(c, k, cut) EK_OF_CUT_(EK_CUT_FIELDS_, cut),
#define EK_CUT_FIELDS_(kind, lo, hi, step) \
  { kind, EK_INDEX_OF_(lo), EK_INDEX_OF_(hi), EK_INDEX_OF_(step) }
#define EK_CUT_RANK_(c, k, cut) +(EK_OF_CUT_(EK_FIRST_, cut) != EK_CUT_INDEX)

#if EK_ON_DEVICE
#define EK_UNROLL_RANKS_ _Pragma("unroll")
#else
#define EK_UNROLL_RANKS_ EK_UNROLL_(8)
#endif

#if EK_ON_DEVICE
EK_INLINE_ ek_status ek_refuse_cut_(EK_UNUSED_ uint64_t handle, EK_UNUSED_ int dimension, EK_UNUSED_ ek_index begin,
                                    EK_UNUSED_ ek_index extent, EK_UNUSED_ ek_cut cut, EK_UNUSED_ const char *file,
                                    EK_UNUSED_ int line) {
#ifdef EK_CHECK
  const ek_index end = begin + extent, stride = 0;
  const ek_index outside = cut.lo < begin || cut.lo >= end ? cut.lo : cut.hi > end ? cut.hi - 1 : end;
  ek_checked_offset_(handle, 1, &outside, &begin, &extent, &stride, file, line);
#endif
  return EK_ERROR_BOUNDS;
}
EK_INLINE_ ek_status ek_refuse_null_slice_(void) { return EK_ERROR_ARGUMENT; }
#else
EK_C_BEGIN_
EK_API ek_status ek_refuse_cut_(uint64_t handle, int dimension, ek_index begin, ek_index extent, ek_cut cut,
                                const char *file, int line) __attribute__((cold));
EK_API ek_status ek_refuse_null_slice_(void) __attribute__((cold));
EK_C_END_
#endif

EK_INLINE_ ek_status ek_check_cuts_(uint64_t handle, int rank, const ek_index *begin, const ek_index *extent,
                                    const ek_cut *cuts, const char *file, int line) {
  EK_UNROLL_RANKS_
  for (int d = 0; d < rank; d++) {
    const ek_cut cut = cuts[d];
    const ek_index end = begin[d] + extent[d];
    if (cut.kind == EK_CUT_ALL) continue;
    if (cut.lo < begin[d] ||
        (cut.kind == EK_CUT_INDEX ? cut.lo >= end : cut.hi < cut.lo || cut.hi > end || cut.step < 1)) {
      ek_refuse_cut_(handle, d, begin[d], extent[d], cut, file, line);
      return EK_ERROR_BOUNDS;
    }
  }
  return EK_OK;
}

/* Writes the shape that valid cuts leave, and returns the distance to its first element. */
EK_INLINE_ ek_index ek_apply_cuts_(ek_index *to_extent, ek_index *to_stride, int rank, const ek_index *begin,
                                   const ek_index *extent, const ek_index *stride, const ek_cut *cuts) {
  ek_index offset = 0;
  EK_UNROLL_RANKS_
  for (int d = 0; d < rank; d++) {
    const ek_cut cut = cuts[d];
    if (cut.kind == EK_CUT_ALL) {
      *to_extent++ = extent[d];
      *to_stride++ = stride[d];
    } else if (cut.kind == EK_CUT_INDEX) {
      offset += (cut.lo - begin[d]) * stride[d];
    } else {
      const ek_index length = cut.hi - cut.lo;
      if (length) offset += (cut.lo - begin[d]) * stride[d];
      *to_extent++ = length ? (length - 1) / cut.step + 1 : 0;
      *to_stride++ = length > cut.step ? stride[d] * cut.step : stride[d];
    }
  }
  return offset;
}

#endif
