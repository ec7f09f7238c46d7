/* Reading a view's shape and elements, on the host or in a kernel.
 *
 * ek_view(T, R) is a small struct passed by value: `data` (its first element), `extent[R]`, `stride[R]` in elements,
 * and `handle`, which names its allocation. ek_const_view(T, R) is the read-only kind. ek_rank(v) is a constant. */
#ifndef EK_KERNEL_VIEW_H
#define EK_KERNEL_VIEW_H

#include <einkorn/kernel/view_types.h>

#if !EK_ON_DEVICE
#include <einkorn/api.h>
#endif

/* Any integer, and nothing else, as an ek_index. A compiler that refuses one quotes the line, remedy and all. */
#define EK_INDEX_OF_(i) ((ek_index)((i) | 0)) /* an index or extent must be an integer: cast it to ek_index */

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

/* Dimension d runs from ek_begin(v, d) up to, and not including, ek_end(v, d). */
#define ek_begin(v, d) ((v).ek_begin_[d] + 0)
#define ek_end(v, d) EK_WITH_NAME_(EK_END_, v, d)
#define EK_END_(name, v, d)                                                                    \
  EK_WITH_VIEW_(name, v, const ek_index EK_PASTE_(name, _d) = (d);                             \
                EK_IF_DROPPED_(ek_index, name) EK_YIELD_ name.ek_begin_[EK_PASTE_(name, _d)] + \
                name.extent[EK_PASTE_(name, _d)];)

/* The number of elements. */
#define ek_size(v) EK_WITH_NAME_(EK_SIZE_, v)
#define EK_SIZE_(name, v) \
  EK_WITH_VIEW_(name, v, EK_IF_DROPPED_(ek_index, name) EK_YIELD_ ek_product_(name.extent, ek_rank(name));)

EK_INLINE_ ek_index ek_product_(const ek_index *extent, int rank) {
  uint64_t product = 1; /* unsigned, because huge extents may stand beside a zero */
  for (int d = 0; d < rank; d++) product *= (uint64_t)extent[d];
  return (ek_index)product;
}

/* ek_at(v, i...) is an element, and ek_scalar(v) is a rank-0 view's. Each argument is evaluated once. */
#define ek_scalar(v) ek_at(v)

#define EK_NEXT_INDEX_(c, k, i) , EK_INDEX_OF_(i)

/* With -DEK_CHECK every ek_at passes through this, which returns the element's distance from `data`. It does not return
 * if the index is out of bounds, or on the host if the view is stale or out of reach. */
#if EK_ON_DEVICE
static ek_index ek_checked_offset_(uint64_t handle, int rank, const ek_index *index, const ek_index *begin,
                                   const ek_index *extent, const ek_index *stride, const char *file, int line);
#else
EK_C_BEGIN_
EK_API ek_index ek_checked_offset_(uint64_t handle, int rank, const ek_index *index, const ek_index *begin,
                                   const ek_index *extent, const ek_index *stride, const char *file, int line);
EK_C_END_
#endif

/* The address `by` elements from where index 0 would be. GCC would add the lower bounds' offset again to each index
 * that is read from memory, so for a vector, which such indices mostly address, it is added first and as a shift. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__cplusplus)
#define EK_DISPLACED_(v, rank, by)                                                                               \
  (__builtin_choose_expr(                                                                                        \
       rank == 1, (__typeof__((v).data + 0))((uintptr_t)(v).data + EK_BYTES_((v).ek_offset_, sizeof *(v).data)), \
       (v).data) +                                                                                               \
   ((rank == 1 ? 0 : (v).ek_offset_) + (by)))
#define EK_BYTES_(count, size) ((uintptr_t)(count) * ((size) >> __builtin_ctzl(size)) << __builtin_ctzl(size))
#else
#define EK_DISPLACED_(v, rank, by) ((v).data + ((v).ek_offset_ + (by)))
#endif

#define EK_IS_OUTSIDE_(v, d, i) ((uint64_t)(i) - (uint64_t)(v).ek_begin_[d] >= (uint64_t)(v).extent[d])

#define EK_WRONG_INDEX_COUNT_ "ek_at takes one index for each dimension of the view"

#ifdef __cplusplus

#ifdef EK_CHECK
#define ek_at(...) ek_at_(__FILE__, __LINE__, __VA_ARGS__)
template <class T, int R, class... I>
EK_INLINE_ T &ek_at_(const char *file, int line, const ek_view_<T, R> &v, I... i) {
  static_assert(sizeof...(I) == R, EK_WRONG_INDEX_COUNT_);
  const ek_index index[] = {EK_INDEX_OF_(i)..., 0};
  return v.data[ek_checked_offset_(v.handle, R, index, v.ek_begin_, v.extent, v.stride, file, line)];
}
#elif defined(EK_CHECKER_)
#define ek_at(...) ek_at_(__FILE__, __LINE__, __VA_ARGS__)
template <class T, int R, class... I>
EK_INLINE_ T &ek_at_(const char *file, int line, const ek_view_<T, R> &v, I... i) {
  static_assert(sizeof...(I) == R, EK_WRONG_INDEX_COUNT_);
  T *element = v.data + v.ek_offset_;
  bool outside = false;
  EK_UNUSED_ int d = 0;
  ((element += EK_INDEX_OF_(i) * v.stride[d], outside |= EK_IS_OUTSIDE_(v, d, EK_INDEX_OF_(i)), d++), ...);
  if (outside) {
    ek_index subscripts[3 * R + 1];
    d = 0;
    ((subscripts[3 * d] = EK_INDEX_OF_(i), subscripts[3 * d + 1] = v.ek_begin_[d], subscripts[3 * d + 2] = v.extent[d],
      d++),
     ...);
    ek_checker_index_(v.data, element, sizeof *element, R, subscripts, file, line);
  }
  return *element;
}
#else
#define ek_at(...) ek_at_(__VA_ARGS__)
template <class T, int R, class... I> EK_INLINE_ T &ek_at_(const ek_view_<T, R> &v, I... i) {
  static_assert(sizeof...(I) == R, EK_WRONG_INDEX_COUNT_);
  ek_index offset = 0;
  EK_UNUSED_ int d = 0;
  ((offset += EK_INDEX_OF_(i) * v.stride[d++]), ...);
  return *EK_DISPLACED_(v, R, offset);
}
#endif

/* The read-only view of the same elements. */
#define ek_const(v) ek_const_(v)
template <class T, int R> EK_INLINE_ ek_view_<const T, R> ek_const_(const ek_view_<T, R> &v) { return v; }

#else

#define ek_at(...) EK_WITH_NAME_(EK_AT_, EK_COUNT_(__VA_ARGS__), __VA_ARGS__)
#define EK_AT_(name, count, ...)                                                                           \
  (*EK_WITH_VIEW_(name, EK_FIRST_(__VA_ARGS__), enum {EK_PASTE_(name, _wrong) = ek_rank(name) != (count)}; \
                  _Static_assert(!EK_PASTE_(name, _wrong), EK_WRONG_INDEX_COUNT_);                         \
                  EK_IF_DROPPED_(double *, name) EK_ADDRESS_(name, count, __VA_ARGS__);))

#ifdef EK_CHECK
#define EK_ADDRESS_(name, count, ...)                                                                                \
  name.data + ek_checked_offset_(name.handle, count,                                                                 \
                                 (const ek_index[]){0 EK_EACH_(EK_NEXT_INDEX_, ~, __VA_ARGS__)} + 1, name.ek_begin_, \
                                 name.extent, name.stride, __FILE__, __LINE__)
#elif defined(EK_CHECKER_)
/* The view's address is never taken, so it stays in registers, where the checker is not told of each use. */
/* clang-format off */
#define EK_ADDRESS_(name, count, ...)                                                                                  \
  EK_EACH_(EK_NAME_INDEX_, name, __VA_ARGS__)                                                                          \
  const __auto_type name##_element = EK_DISPLACED_(name, count, 0 EK_EACH_(EK_NAMED_TERM_, name, __VA_ARGS__));        \
  if (0 EK_EACH_(EK_OR_OUTSIDE_, name, __VA_ARGS__))                                                                   \
    ek_checker_index_((const void *)name.data, (const void *)name##_element, sizeof *name.data, count,                 \
                      (const ek_index[]){EK_EACH_(EK_SUBSCRIPT_, name, __VA_ARGS__) 0}, __FILE__, __LINE__);           \
  name##_element
/* clang-format on */
#define EK_NAME_INDEX_(name, k, i) const ek_index name##_index##k = EK_INDEX_OF_(i);
#define EK_NAMED_TERM_(name, k, i) EK_OFFSET_TERM_(name, k, name##_index##k)
#define EK_OR_OUTSIDE_(name, k, i) || EK_IS_OUTSIDE_(name, EK_DIMENSION_(name, k), name##_index##k)
#define EK_SUBSCRIPT_(name, k, i) \
  name##_index##k, name.ek_begin_[EK_DIMENSION_(name, k)], name.extent[EK_DIMENSION_(name, k)],
#else
#define EK_ADDRESS_(name, count, ...) EK_DISPLACED_(name, count, 0 EK_EACH_(EK_OFFSET_TERM_, name, __VA_ARGS__))
#endif
#define EK_OFFSET_TERM_(name, k, i) +EK_INDEX_OF_(i) * name.stride[EK_DIMENSION_(name, k)]
#define EK_DIMENSION_(name, k) (ek_rank(name) < (k) ? 0 : ek_rank(name) - (k))

/* The read-only view of the same elements. */
#define ek_const(v) EK_WITH_NAME_(EK_CONST_, v)
#define EK_CONST_(name, v)                                \
  __extension__({                                         \
    const __auto_type name = (v);                         \
    EK_CONST_VIEW_OF_(name) ek_read_only_;                \
    __builtin_memcpy(&ek_read_only_, &name, sizeof name); \
    ek_read_only_;                                        \
  })

#endif

#endif
