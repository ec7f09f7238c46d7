/* Selecting and reordering elements. A selection keeps their order, and one launch writes all of its output, so a
 * failure writes none. */
#include "algorithms/match.h"

#include <inttypes.h>

EK_KERNELS_BEGIN

/* In ek_select_cells with `keep_rest`, the elements that the mask rejects follow from `rest` on. */
/* clang-format off */
#define KERNELS(size)                                                                                                  \
  EK_FOR(ek_mark_run_starts##size, (i), ek_struct(ek_column, mask), ek_struct_in(ek_column, v),                        \
         ek_value(ek_format, format)) {                                                                                \
    *ek_cell(mask, i) = (char)(i == 0 || !same_cells(v, i, v, i - 1, format, size));                                   \
  }                                                                                                                    \
  EK_SCAN(ek_select_cells##size, (i), (ek_sum(ek_index, count)), final, ek_struct(ek_column, to),                      \
          ek_struct_in(ek_column, from), ek_struct_in(ek_column, mask), ek_constant(bool, keep_rest),                  \
          ek_value(ek_index, rest)) {                                                                                  \
    const bool chosen = ek_word_at(sized(mask, size ? 1 : 0), i) != 0;                                                 \
    if (final && (keep_rest || chosen))                                                                                \
      ek_move_cell(sized(to, size), chosen ? *count : rest + i - *count, sized(from, size), i);                        \
    *count += chosen;                                                                                                  \
  }
/* clang-format on */
SIZES(KERNELS)

EK_FOR(ek_reverse_cells, (i), ek_struct(ek_column, column)) {
  char *const low = ek_cell(column, i), *const high = ek_cell(column, ek_length(column) - 1 - i);
  for (int at = 0; at < column.size; at += column.word) {
    const uint64_t held = ek_load_word(low + at, column.word);
    ek_store_word(low + at, column.word, ek_load_word(high + at, column.word));
    ek_store_word(high + at, column.word, held);
  }
}

EK_KERNELS_END

ek_status ek_reverse_any(ek_exec *exec, ek_any_view view) {
  ek_call call = ek_call_begin("ek_reverse", exec);
  const ek_column column = ek_call_argument(&call, "the view", view, EK_NEED_WRITABLE);
  EK_THEN(&call, ek_reverse_cells(ek_range(exec, 0, ek_length(column) / 2), column));
  return ek_call_end(&call);
}

/* Ends the call. Without a count to deliver, and with room for everything, it does not wait. */
static ek_status compact(ek_call *call, ek_index *count, ek_column to, ek_column from, ek_column mask) {
  ek_index chosen = ek_length(to) < ek_length(from) ? ek_count_chosen(call, mask) : 0;
  ek_call_require(call, chosen <= ek_length(to), EK_ERROR_BOUNDS,
                  "%" PRId64 " elements were chosen, but the output holds only %" PRId64 ". Make it longer.", chosen,
                  ek_length(to));
  from = ek_call_unaliased(call, from, to);
  mask = ek_call_unaliased(call, mask, to);
  EK_THEN(call, BY_SIZE(ek_select_cells, mask.size == 1 ? size_for(to, from) : 0)(
                    all_of(call, from), count ? &chosen : NULL, to, from, mask, false, 0));
  return end_with_result(call, count, chosen);
}

ek_status ek_compact_any(ek_exec *exec, ek_index *count, ek_any_view to, ek_any_view from, ek_any_view mask) {
  ek_call call = ek_call_begin("ek_compact", exec);
  ek_call_require_variable(&call, "count", count);
  const ek_column output = ek_call_argument(&call, "to", to, EK_NEED_WRITABLE);
  const ek_column input = ek_call_argument(&call, "from", from, 0);
  const ek_column flags = ek_call_argument(&call, "mask", mask, EK_NEED_INTEGER);
  ek_call_require_same_type(&call, output, input);
  ek_call_require_same_length(&call, "from and mask", input, flags);
  return compact(&call, count, output, input, flags);
}

ek_status ek_unique_any(ek_exec *exec, ek_index *count, ek_any_view view) {
  ek_call call = ek_call_begin("ek_unique", exec);
  ek_call_require_variable(&call, "count", count);
  const ek_column column = ek_call_argument(&call, "the view", view, EK_NEED_WRITABLE);
  const ek_column mask = ek_call_temporary(&call, EK_TYPE_BOOL, 1, ek_length(column));
  EK_THEN(&call, BY_SIZE(ek_mark_run_starts, size_for(column, column))(all_of(&call, column), mask, column,
                                                                       format_of(column)));
  return compact(&call, count, column, column, mask);
}

static ek_call begin_selection(const ek_selection_ *selection) {
  static const char *const names[] = {"ek_count_if", "ek_find_if", "ek_copy_if", "ek_partition"};
  return ek_call_begin(names[selection->kind], selection->exec);
}

ek_status ek_selection_begin_(ek_selection_ *selection) {
  ek_call call = begin_selection(selection);
  ek_call_require_variable(&call, "the result", selection->result);
  const ek_column from = ek_call_argument(&call, "the view", selection->from, 0);
  selection->verdicts = ek_call_detach(&call, ek_call_temporary(&call, EK_TYPE_BOOL, 1, ek_length(from)));
  return call.status;
}

static ek_status use_verdicts(const ek_selection_ *selection) {
  ek_call call = begin_selection(selection);
  const ek_column mask = ek_call_argument(&call, "the verdicts", selection->verdicts, 0);
  if (selection->kind == EK_COUNT_IF_) return end_with_result(&call, selection->result, ek_count_chosen(&call, mask));
  if (selection->kind == EK_FIND_IF_)
    return end_with_result(&call, selection->result, selection->from.begin[0] + ek_first_chosen(&call, mask));

  const ek_column to = ek_call_argument(&call, "the output", selection->to, EK_NEED_WRITABLE);
  const ek_column from = ek_call_argument(&call, "the view", selection->from, 0);
  if (selection->kind == EK_COPY_IF_) return compact(&call, selection->result, to, from, mask);
  const ek_index chosen = ek_count_chosen(&call, mask);
  const ek_column clone = ek_call_clone(&call, from);
  EK_THEN(&call,
          BY_SIZE(ek_select_cells, size_for(to, clone))(all_of(&call, from), NULL, to, clone, mask, true, chosen));
  return end_with_result(&call, selection->result, chosen);
}

ek_status ek_selection_end_(const ek_selection_ *selection, ek_status status) {
  return ek_end_with_(status ? status : use_verdicts(selection), selection->verdicts.handle);
}
