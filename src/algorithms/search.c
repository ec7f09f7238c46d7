/* Finding, counting and comparing elements. Each answer is exact, and the first where several tie, so it is the same on
 * every processor. */
#include "algorithms/match.h"

EK_KERNELS_BEGIN

/* A number to look for. `second` is a complex one's imaginary part. */
typedef struct sought {
  uint64_t first, second;
  ek_format format;
} sought;

EK_INLINE_ bool holds(ek_column column, ek_index i, sought x, int size) {
  const int part = size ? size : part_size(column);
  const bool first = same_parts(ek_load_word(ek_cell(column, i), part), x.first, x.format);
  if (size || part == column.size) return first;
  return first && same_parts(ek_load_word(ek_cell(column, i) + part, part), x.second, x.format);
}

/* In ek_find_least, `flip` is all ones to find the greatest. */
/* clang-format off */
#define KERNELS(size)                                                                                                  \
  EK_REDUCE(ek_count_cells##size, (i), (ek_sum(ek_index, count)), ek_struct_in(ek_column, v), ek_value(sought, x)) {   \
    *count += holds(v, i, x, size);                                                                                    \
  }                                                                                                                    \
  EK_REDUCE(ek_find_cell##size, (i), (ek_min(ek_index, index)), ek_struct_in(ek_column, v), ek_value(sought, x)) {     \
    if (holds(v, i, x, size) && i < *index) *index = i;                                                                \
  }                                                                                                                    \
  EK_REDUCE(ek_compare_cells##size, (i), (ek_bor(int, differ)), ek_struct_in(ek_column, a),                            \
            ek_struct_in(ek_column, b), ek_value(ek_format, format)) {                                                 \
    *differ |= !same_cells(a, i, b, i, format, size);                                                                  \
  }                                                                                                                    \
  EK_REDUCE(ek_find_least##size, (i), (ek_minloc(uint64_t, least)), ek_struct_in(ek_column, v),                        \
            ek_value(ek_format, format), ek_value(uint64_t, flip)) {                                                   \
    const uint64_t bits = ek_word_at(sized(v, size), i), key = ek_value_key(bits, format) ^ flip;                      \
    if (key <= least->value && !ek_is_nan(bits, format)) ek_keep_min(least, key, i);                                   \
  }
/* clang-format on */
SIZES(KERNELS)

EK_KERNELS_END

static ek_index count_of(ek_call *call, ek_column column, sought x) {
  ek_index count = 0;
  EK_THEN(call, BY_SIZE(ek_count_cells, size_for(column, column))(all_of(call, column), &count, column, x));
  return count;
}

ek_index ek_count_chosen(ek_call *call, ek_column mask) {
  return ek_length(mask) - count_of(call, mask, (sought){0, 0, format_of(mask)});
}

/* Looks in growing windows, so that an early match costs little. */
static ek_index index_of(ek_call *call, ek_column column, sought x) {
  const ek_index length = ek_length(column);
  ek_index index = length;
  for (ek_index lo = 0, hi; !call->status && lo < length && index >= length; lo = hi) {
    const ek_index window = 3 * lo + 4096 * (ek_index)ek_exec_concurrency(call->exec);
    hi = length - lo < window ? length : lo + window;
    call->status = BY_SIZE(ek_find_cell, size_for(column, column))(ek_range(call->exec, lo, hi), &index, column, x);
  }
  return index < length ? index : length;
}

ek_index ek_first_chosen(ek_call *call, ek_column mask) {
  return index_of(call, mask, (sought){true, 0, format_of(mask)});
}

static ek_column take_with_value(ek_call *call, sought *x, ek_any_view view, const void *value) {
  const ek_column column = ek_call_argument(call, "the view", view, EK_NEED_BUILTIN);
  ek_call_require(call, value, EK_ERROR_ARGUMENT, "the value is NULL.");
  const int part = part_size(column);
  *x = (sought){.format = format_of(column)};
  if (call->status) return column;
  x->first = ek_load_word(value, part);
  if (part < column.size) x->second = ek_load_word((const char *)value + part, part);
  return column;
}

ek_status ek_count_any(ek_exec *exec, ek_index *count, ek_any_view view, const void *value) {
  ek_call call = ek_call_begin("ek_count", exec);
  ek_call_require_variable(&call, "count", count);
  sought x;
  const ek_column column = take_with_value(&call, &x, view, value);
  return end_with_result(&call, count, count_of(&call, column, x));
}

ek_status ek_find_any(ek_exec *exec, ek_index *index, ek_any_view view, const void *value) {
  ek_call call = ek_call_begin("ek_find", exec);
  ek_call_require_variable(&call, "index", index);
  sought x;
  const ek_column column = take_with_value(&call, &x, view, value);
  return end_with_result(&call, index, view.begin[0] + index_of(&call, column, x));
}

ek_status ek_equal_any(ek_exec *exec, bool *same, ek_any_view a, ek_any_view b) {
  ek_call call = ek_call_begin("ek_equal", exec);
  ek_call_require_variable(&call, "same", same);
  const ek_column left = ek_call_argument(&call, "a", a, 0), right = ek_call_argument(&call, "b", b, 0);
  ek_call_require_same_type(&call, left, right);
  int differ = ek_length(left) != ek_length(right);
  if (!differ)
    EK_THEN(&call, BY_SIZE(ek_compare_cells, size_for(left, right))(all_of(&call, left), &differ, left, right,
                                                                    format_of(left)));
  if (!call.status && same) *same = !differ;
  return ek_call_end(&call);
}

/* The bits of ek_highest, or of ek_lowest. */
static uint64_t identity_of(ek_column column, bool lowest) {
  const ek_format format = format_of(column);
  if (format.fraction) return (lowest ? format.sign : 0) | format.infinity;
  return lowest ? format.sign : column.type == EK_TYPE_BOOL ? 1 : format.all - format.sign;
}

static ek_status extreme(ek_call call, void *value, ek_index *index, ek_any_view view, bool greatest) {
  ek_call_require_variable(&call, "value", value);
  ek_call_require_variable(&call, "index", index);
  const ek_column column = ek_call_argument(&call, "the view", view, EK_NEED_ORDERED);
  ek_loc(uint64_t) best = {0, -1};
  EK_THEN(&call, BY_SIZE(ek_find_least, size_for(column, column))(all_of(&call, column), &best, column,
                                                                  format_of(column), greatest ? UINT64_MAX : 0));
  const ek_index found = view.begin[0] + (best.index < 0 ? ek_length(column) : best.index);
  if (value && best.index >= 0)
    EK_THEN(&call, ek_get_on_any(call.exec, value, view, &found));
  else if (value && !call.status)
    ek_store_word(value, column.size, identity_of(column, greatest));
  return end_with_result(&call, index, found);
}

ek_status ek_min_element_any(ek_exec *exec, void *value, ek_index *index, ek_any_view view) {
  return extreme(ek_call_begin("ek_min_element", exec), value, index, view, false);
}

ek_status ek_max_element_any(ek_exec *exec, void *value, ek_index *index, ek_any_view view) {
  return extreme(ek_call_begin("ek_max_element", exec), value, index, view, true);
}
