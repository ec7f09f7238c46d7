/* Algorithms on views. Each call takes a queue, then its outputs, then its inputs, and gives an ek_status. It is
 * ordered on that queue as a launch is. A result is a host variable, for which the call waits, or NULL. An output may
 * overlap an input. docs/algorithms.md is the manual.
 *
 * Sums, products, extremes, ek_count, ek_find and ek_equal take any rank, and the rest rank 1 unless they say so. In
 * rank 1 an index is one of the view's own, and "none" is ek_end(v, 0). In another it is a position in C's order,
 * counted from 0, and "none" is ek_size(v). */
#ifndef EK_ALGORITHM_H
#define EK_ALGORITHM_H

#include <einkorn/host/algorithm_calls.h>
#include <einkorn/kernel/algorithm.h>

/* For integers, which wrap around, float, double and the complex types. The result has the element's type, and may
 * also be ek_into(view). */
#define ek_reduce_sum(exec, total, v) EK_FOLD_("ek_reduce_sum", ek_reduce_sum_any, exec, total, v)
#define ek_reduce_prod(exec, product, v) EK_FOLD_("ek_reduce_prod", ek_reduce_prod_any, exec, product, v)

/* to[i] is the sum of the elements of `from` up to and including i, or before i. The types and `total` are as for
 * ek_reduce_sum. */
#define ek_inclusive_scan(exec, total, to, from) \
  EK_PREFIX_SUMS_("ek_inclusive_scan", ek_inclusive_scan_any, exec, total, to, from)
#define ek_exclusive_scan(exec, total, to, from) \
  EK_PREFIX_SUMS_("ek_exclusive_scan", ek_exclusive_scan_any, exec, total, to, from)

/* The first least or greatest element of a real type, and its index. NaN never wins. If nothing does, the value is
 * ek_highest or ek_lowest. */
#define ek_min_element(exec, value, index, v) EK_EXTREME_("ek_min_element", ek_min_element_any, exec, value, index, v)
#define ek_max_element(exec, value, index, v) EK_EXTREME_("ek_max_element", ek_max_element_any, exec, value, index, v)

/* ek_count(exec, &count, v, value) and ek_find(exec, &index, v, value), for built-in types. They compare as == does. */
#define ek_count(exec, count, v, ...) EK_SEEK_("ek_count", ek_count_any, exec, count, v, (__VA_ARGS__))
#define ek_find(exec, index, v, ...) EK_SEEK_("ek_find", ek_find_any, exec, index, v, (__VA_ARGS__))

/* Whether the two have equal extents and equal elements. Built-in types compare as == does, and structs by bytes. */
#define ek_equal(exec, same, a, b) \
  EK_AFTER_(EK_ALIKE_("ek_equal", a, b), ek_equal_any(exec, same, ek_any(a), ek_any(b)))

/* Moves the first of each run of equal elements to the front of v, and counts them. The rest of v is unchanged. */
#define ek_unique(exec, count, v) EK_AFTER_(EK_WRITES_("ek_unique", v), ek_unique_any(exec, count, ek_any(v)))

/* Reverses the elements in place. */
#define ek_reverse(exec, v) EK_AFTER_(EK_WRITES_("ek_reverse", v), ek_reverse_any(exec, ek_any(v)))

/* Copies the elements whose integer in `mask` is not 0 to the front of `to`, in order, and counts them. If `to` is the
 * shorter, it waits, and refuses more than fit. */
#define ek_compact(exec, count, to, from, mask)                                                          \
  EK_AFTER_(EK_WRITES_("ek_compact", to) EK_ALIKE_("ek_compact", to, from) EK_READS_("ek_compact", mask) \
                EK_INTEGERS_("ek_compact", mask),                                                        \
            ek_compact_any(exec, count, ek_any(to), ek_any(from), ek_any(mask)))

/* ek_filter(exec, &count, mask, v...) is ek_compact in place, for the rows of up to 64 views of any types and ranks. A
 * row is all that shares a first index. It waits. */
#define ek_filter(exec, count, mask, ...)                                                                         \
  EK_AFTER_(EK_READS_("ek_filter", mask) EK_INTEGERS_("ek_filter", mask) EK_VIEW_LIST_("ek_filter", __VA_ARGS__), \
            ek_filter_any(exec, count, ek_any(mask), ek_views_, EK_COUNT_(~, __VA_ARGS__)))

/* Adds row r of `values` to row indices[r] of `to`, for every r. The result has the same bits on every run and every
 * processor, and for any order of the rows. The two views have one rank, and hold float, double or a complex type. It
 * waits, and refuses an index outside `to`. */
#define ek_scatter_sum(exec, to, indices, values)                                                           \
  EK_AFTER_(EK_CHECK_WRITABLE_("ek_scatter_sum", EK_VIEW_LIKE_(to)) EK_ALIKE_("ek_scatter_sum", to, values) \
                EK_READS_("ek_scatter_sum", indices) EK_INTEGERS_("ek_scatter_sum", indices),               \
            ek_scatter_sum_any(exec, ek_any(to), ek_any(indices), ek_any(values)))

/* With what EK_PREDICATE defined, and its arguments:
 *
 *   ek_count_if(exec, &count, v, predicate, args...)
 *   ek_find_if(exec, &index, v, predicate, args...)
 *   ek_copy_if(exec, &count, to, from, predicate, args...)    as ek_compact
 *   ek_partition(exec, &count, v, predicate, args...)         those that pass first, both parts in order; waits */
#define ek_count_if(exec, count, v, ...) EK_SELECT_(EK_COUNT_IF_, exec, count, ek_no_view_(), v, __VA_ARGS__)
#define ek_find_if(exec, index, v, ...) EK_SELECT_(EK_FIND_IF_, exec, index, ek_no_view_(), v, __VA_ARGS__)
#define ek_copy_if(exec, count, to, from, ...)                              \
  EK_AFTER_(EK_WRITES_("ek_copy_if", to) EK_ALIKE_("ek_copy_if", to, from), \
            EK_SELECT_(EK_COPY_IF_, exec, count, ek_any(to), from, __VA_ARGS__))
#define ek_partition(exec, count, v, ...)                                      \
  EK_AFTER_(EK_WRITES_("ek_partition", v) const EK_AUTO_TYPE_ ek_whole_ = (v); \
            , EK_SELECT_(EK_PARTITION_, exec, count, ek_any(ek_whole_), ek_whole_, __VA_ARGS__))

EK_C_BEGIN_

/* The macros above, for an ek_any_view. Each void pointer is to one element. */
EK_API ek_status ek_reduce_sum_any(ek_exec *exec, void *total, ek_any_view view);
EK_API ek_status ek_reduce_prod_any(ek_exec *exec, void *product, ek_any_view view);
EK_API ek_status ek_inclusive_scan_any(ek_exec *exec, void *total, ek_any_view to, ek_any_view from);
EK_API ek_status ek_exclusive_scan_any(ek_exec *exec, void *total, ek_any_view to, ek_any_view from);
EK_API ek_status ek_min_element_any(ek_exec *exec, void *value, ek_index *index, ek_any_view view);
EK_API ek_status ek_max_element_any(ek_exec *exec, void *value, ek_index *index, ek_any_view view);
EK_API ek_status ek_count_any(ek_exec *exec, ek_index *count, ek_any_view view, const void *value);
EK_API ek_status ek_find_any(ek_exec *exec, ek_index *index, ek_any_view view, const void *value);
EK_API ek_status ek_equal_any(ek_exec *exec, bool *same, ek_any_view a, ek_any_view b);
EK_API ek_status ek_unique_any(ek_exec *exec, ek_index *count, ek_any_view view);
EK_API ek_status ek_reverse_any(ek_exec *exec, ek_any_view view);
EK_API ek_status ek_compact_any(ek_exec *exec, ek_index *count, ek_any_view to, ek_any_view from, ek_any_view mask);
EK_API ek_status ek_filter_any(ek_exec *exec, ek_index *count, ek_any_view mask, const ek_any_view *views,
                               int view_count);
EK_API ek_status ek_scatter_sum_any(ek_exec *exec, ek_any_view to, ek_any_view indices, ek_any_view values);

/* The rest is how the macros work. A selection begins by allocating `verdicts`, and ends by using and releasing it. */
typedef enum ek_selection_kind_ { EK_COUNT_IF_, EK_FIND_IF_, EK_COPY_IF_, EK_PARTITION_ } ek_selection_kind_;

typedef struct ek_selection_ {
  ek_selection_kind_ kind;
  ek_exec *exec;
  ek_index *result;
  ek_any_view to, from, verdicts;
} ek_selection_;

EK_API ek_status ek_selection_begin_(ek_selection_ *selection);
EK_API ek_status ek_selection_end_(const ek_selection_ *selection, ek_status status);

EK_INLINE_ ek_any_view ek_no_view_(void) { return ek_any_shape(EK_TYPE_OTHER, 0, 0, NULL); }

EK_C_END_

#define EK_FOLD_(call, function, exec, result, v) \
  EK_AFTER_(EK_RESULT_FOR_(call, result, v), function(exec, ek_answer_, ek_any(v)))
#define EK_PREFIX_SUMS_(call, function, exec, total, to, from)                              \
  EK_AFTER_(EK_WRITES_(call, to) EK_ALIKE_(call, to, from) EK_RESULT_FOR_(call, total, to), \
            function(exec, ek_answer_, ek_any(to), ek_any(from)))
#define EK_EXTREME_(call, function, exec, value, index, v) \
  EK_AFTER_(EK_ORDERED_(call, v) EK_RESULT_FOR_(call, value, v), function(exec, ek_answer_, index, ek_any(v)))
#define EK_SEEK_(call, function, exec, result, v, value) \
  EK_AFTER_(const EK_ELEMENT_OF_(v) ek_element_ = value;, function(exec, result, ek_any(v), &ek_element_))

#define EK_SELECT_(kind, exec, result, to, from, ...) \
  EK_PASTE_(EK_FIRST_(__VA_ARGS__), _ek_select)       \
  (kind, exec, result, to, from EK_EACH_(EK_NEXT_ARGUMENT_, ~, __VA_ARGS__))

/* The host's half of EK_PREDICATE. */
/* clang-format off */
#define EK_SELECT_DRIVER_(name, T, ...)                                                                                \
  EK_UNUSED_ static ek_status name##_ek_select(ek_selection_kind_ ek_kind, ek_exec *ek_queue, ek_index *ek_result,     \
                                               ek_any_view ek_to, EK_READ_VIEW_OF_(T, 1) ek_all                        \
                                               EK_PARAMS_(EK_PARAM_GIVEN_, ~, __VA_ARGS__)) {                          \
    ek_selection_ ek_job = {ek_kind, ek_queue, ek_result, ek_to, ek_view_load_(EK_REF_(&ek_all)), ek_no_view_()};      \
    EK_VIEW_OF_(bool, 1) ek_verdicts;                                                                                  \
    const ek_status ek_outcome = ek_deliver_(&ek_verdicts, &ek_job.verdicts, ek_selection_begin_(&ek_job));            \
    if (ek_outcome) return ek_outcome;                                                                                 \
    return ek_selection_end_(&ek_job, name##_ek_judge(ek_range(ek_queue, 0, ek_all.extent[0]), ek_verdicts,            \
                                                      ek_all EK_PARAMS_(EK_PARAM_NAME_, ~, __VA_ARGS__)));             \
  }
/* clang-format on */

#endif
