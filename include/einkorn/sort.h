/* Sorting, binning and searching rank-1 views. Each call takes a queue, then its outputs, then its inputs, and gives an
 * ek_status. It is ordered on that queue as a launch is. docs/algorithms.md is the manual.
 *
 * The order is by value, with -0.0 before 0.0 and every NaN after infinity. All these sorts are stable. */
#ifndef EK_SORT_H
#define EK_SORT_H

#include <einkorn/host/algorithm_calls.h>
#include <einkorn/kernel/sort.h>

/* Radix sorts, for keys of any built-in type that is not complex. The values may be of any type. */
#define ek_sort(exec, keys) \
  EK_AFTER_(EK_WRITES_("ek_sort", keys) EK_ORDERED_("ek_sort", keys), ek_sort_any(exec, ek_any(keys)))
#define ek_sort_by_key(exec, keys, values)                                         \
  EK_AFTER_(EK_WRITES_("ek_sort_by_key", keys) EK_ORDERED_("ek_sort_by_key", keys) \
                EK_WRITES_("ek_sort_by_key", values),                              \
            ek_sort_by_key_any(exec, ek_any(keys), ek_any(values)))

/* ek_sort_with(exec, v, comparison, args...): a merge sort by what EK_COMPARISON defined. */
#define ek_sort_with(exec, v, ...) \
  EK_PASTE_(EK_FIRST_(__VA_ARGS__), _ek_sort)(exec, v EK_EACH_(EK_NEXT_ARGUMENT_, ~, __VA_ARGS__))

/* Groups the indices of `keys` by key. Bin b holds order[offsets[b]] up to order[offsets[b + 1]], in rising order.
 * All three hold integers. Waits, and refuses a key that is no index of `offsets`, or is its last. */
#define ek_bin(exec, offsets, order, keys)                                                                  \
  EK_AFTER_(EK_WRITES_("ek_bin", offsets) EK_WRITES_("ek_bin", order) EK_READS_("ek_bin", keys)             \
                EK_INTEGERS_("ek_bin", offsets) EK_INTEGERS_("ek_bin", order) EK_INTEGERS_("ek_bin", keys), \
            ek_bin_any(exec, ek_any(offsets), ek_any(order), ek_any(keys)))

/* to[i] = from[order[i]], where `to` may be `from`. Waits, and refuses an index outside `from`. */
#define ek_gather(exec, to, from, order)                                                               \
  EK_AFTER_(EK_WRITES_("ek_gather", to) EK_ALIKE_("ek_gather", to, from) EK_READS_("ek_gather", order) \
                EK_INTEGERS_("ek_gather", order),                                                      \
            ek_gather_any(exec, ek_any(to), ek_any(from), ek_any(order)))

/* ek_reorder(exec, order, v...) is ek_gather in place, for the rows of up to 64 views of any types and ranks. A row is
 * all that shares a first index. */
#define ek_reorder(exec, order, ...)                                                                                   \
  EK_AFTER_(EK_READS_("ek_reorder", order) EK_INTEGERS_("ek_reorder", order) EK_VIEW_LIST_("ek_reorder", __VA_ARGS__), \
            ek_reorder_any(exec, ek_any(order), ek_views_, EK_COUNT_(~, __VA_ARGS__)))

/* positions[i] = ek_lower_bound(sorted, values[i]), or ek_upper_bound. */
#define ek_lower_bound_each(exec, positions, sorted, values) \
  EK_SEARCH_EACH_("ek_lower_bound_each", ek_lower_bound_each_any, exec, positions, sorted, values)
#define ek_upper_bound_each(exec, positions, sorted, values) \
  EK_SEARCH_EACH_("ek_upper_bound_each", ek_upper_bound_each_any, exec, positions, sorted, values)
#define EK_SEARCH_EACH_(call, function, exec, positions, sorted, values)                      \
  EK_AFTER_(EK_WRITES_(call, positions) EK_INTEGERS_(call, positions) EK_READS_(call, sorted) \
                EK_ORDERED_(call, sorted) EK_ALIKE_(call, sorted, values),                    \
            function(exec, ek_any(positions), ek_any(sorted), ek_any(values)))

EK_C_BEGIN_

EK_API ek_status ek_sort_any(ek_exec *exec, ek_any_view keys);
EK_API ek_status ek_sort_by_key_any(ek_exec *exec, ek_any_view keys, ek_any_view values);
EK_API ek_status ek_bin_any(ek_exec *exec, ek_any_view offsets, ek_any_view order, ek_any_view keys);
EK_API ek_status ek_gather_any(ek_exec *exec, ek_any_view to, ek_any_view from, ek_any_view order);
EK_API ek_status ek_reorder_any(ek_exec *exec, ek_any_view order, const ek_any_view *views, int view_count);
EK_API ek_status ek_lower_bound_each_any(ek_exec *exec, ek_any_view positions, ek_any_view sorted, ek_any_view values);
EK_API ek_status ek_upper_bound_each_any(ek_exec *exec, ek_any_view positions, ek_any_view sorted, ek_any_view values);

/* A merge sort's plan: the view and its spare, both counted from 0; the length of the first sorted runs; the elements
 * that one item of a merge writes; and the temporary for ek_end_with_. */
typedef struct ek_merging_ {
  ek_any_view side[2];
  ek_index run, grain;
  uint64_t spare;
} ek_merging_;

EK_API ek_status ek_merging_begin_(ek_merging_ *merging, ek_exec *exec, ek_any_view view);

EK_C_END_

/* The host's half of EK_COMPARISON. */
/* clang-format off */
#define EK_MERGE_DRIVER_(name, T, ...)                                                                                 \
  EK_UNUSED_ static ek_status name##_ek_sort(ek_exec *ek_queue, EK_VIEW_OF_(T, 1) ek_all                               \
                                             EK_PARAMS_(EK_PARAM_GIVEN_, ~, __VA_ARGS__)) {                            \
    ek_merging_ ek_plan;                                                                                               \
    EK_VIEW_OF_(T, 1) ek_sides[2];                                                                                     \
    const ek_index ek_n = ek_all.extent[0];                                                                            \
    ek_status ek_outcome = ek_merging_begin_(&ek_plan, ek_queue, ek_view_load_(EK_REF_(&ek_all)));                     \
    if (ek_outcome) return ek_outcome;                                                                                 \
    for (int ek_k = 0; ek_k < 2; ek_k++) ek_deliver_(&ek_sides[ek_k], &ek_plan.side[ek_k], EK_OK);                     \
    ek_outcome = name##_ek_runs(ek_range(ek_queue, 0, (ek_n + ek_plan.run - 1) / ek_plan.run), ek_sides[0],            \
                                ek_plan.run EK_PARAMS_(EK_PARAM_NAME_, ~, __VA_ARGS__));                               \
    for (ek_index ek_run = ek_plan.run, ek_k = 0; !ek_outcome && ek_run < ek_n; ek_run *= 2, ek_k ^= 1) {              \
      const ek_index ek_grain = ek_plan.grain < 2 * ek_run ? ek_plan.grain : 2 * ek_run;                               \
      ek_outcome = name##_ek_merge(ek_range(ek_queue, 0, (ek_n + ek_grain - 1) / ek_grain), ek_sides[ek_k ^ 1],        \
                                   ek_sides[ek_k], ek_run, ek_grain EK_PARAMS_(EK_PARAM_NAME_, ~, __VA_ARGS__));       \
    }                                                                                                                  \
    return ek_end_with_(ek_outcome, ek_plan.spare);                                                                    \
  }
/* clang-format on */

#endif
