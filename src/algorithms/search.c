/* Finding, counting and comparing elements. Each answer is exact, and the first where several tie, so it is the same on
 * every processor. */
#include "algorithms/array.h"
#include "algorithms/match.h"

#include "base/arithmetic.h"
#include "base/shape.h"

#include <string.h>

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

/* The same for elements that are not evenly spaced, or not in C's order. */
EK_REDUCE(ek_seek_in_array, (i, j, k), (ek_sum(ek_index, count), ek_min(ek_index, first)), ek_struct_in(ek_array, v),
          ek_struct_in(ek_walk, positions), ek_value(sought, x)) {
  if (!holds(v.cells, ek_place_at(&v.walk, i, j, k), x, 0)) return;
  const ek_index position = ek_place_at(&positions, i, j, k);
  *count += 1;
  if (position < *first) *first = position;
}

EK_REDUCE(ek_compare_arrays, (i, j, k), (ek_bor(int, differ)), ek_struct_in(ek_array, a), ek_struct_in(ek_array, b),
          ek_value(ek_format, format)) {
  *differ |= !same_cells(a.cells, ek_place_at(&a.walk, i, j, k), b.cells, ek_place_at(&b.walk, i, j, k), format, 0);
}

EK_REDUCE(ek_find_least_in_array, (i, j, k), (ek_minloc(uint64_t, least)), ek_struct_in(ek_array, v),
          ek_struct_in(ek_walk, positions), ek_value(ek_format, format), ek_value(uint64_t, flip),
          ek_constant(int, size, 4, 8)) {
  const uint64_t bits = ek_word_at(sized(v.cells, size), ek_place_at(&v.walk, i, j, k));
  const uint64_t key = ek_value_key(bits, format) ^ flip;
  if (key <= least->value && !ek_is_nan(bits, format)) ek_keep_min(least, key, ek_place_at(&positions, i, j, k));
}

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

static sought take_with_value(ek_call *call, ek_any_view view, const void *value) {
  const ek_column column = ek_call_argument(call, "the view", view, EK_NEED_BUILTIN | EK_NEED_ANY_RANK);
  ek_call_require(call, value, EK_ERROR_ARGUMENT, "the value is NULL.");
  const int part = part_size(column);
  sought x = {.format = format_of(column)};
  if (call->status) return x;
  x.first = ek_load_word(value, part);
  if (part < column.size) x.second = ek_load_word((const char *)value + part, part);
  return x;
}

/* What the caller is told of a position in C's order, where any beyond the last stands for none. */
static ek_index index_for(const ek_call *call, const ek_any_view *view, ek_index position) {
  if (call->status) return 0;
  return (view->rank == 1 ? view->begin[0] : 0) + ek_min_index(position, ek_count_of(view));
}

/* Counts the matches, or else finds the first. Only that needs the loops to keep track of C's order. */
static ek_status seek(ek_call call, ek_index *result, ek_any_view view, const void *value, bool counts) {
  ek_call_require_variable(&call, counts ? "count" : "index", result);
  const sought x = take_with_value(&call, view, value);
  const ek_any_view positions = counts ? view : ek_positions_in(&call, view);
  const ek_nest nest = EK_NEST(&call, view, positions);
  ek_index count = 0, first = 0;
  if (nest.depth > 1)
    EK_THEN(&call, ek_seek_in_array(ek_nest_range(&call, &nest), &count, &first, ek_array_in(&nest, &view),
                                    ek_walk_of(&nest, &positions), x));
  else if (counts)
    count = count_of(&call, ek_flat_column(&nest, &view), x);
  else
    first = index_of(&call, ek_flat_column(&nest, &view), x);
  return end_with_result(&call, result, counts ? count : index_for(&call, &view, first));
}

ek_status ek_count_any(ek_exec *exec, ek_index *count, ek_any_view view, const void *value) {
  return seek(ek_call_begin("ek_count", exec), count, view, value, true);
}

ek_status ek_find_any(ek_exec *exec, ek_index *index, ek_any_view view, const void *value) {
  return seek(ek_call_begin("ek_find", exec), index, view, value, false);
}

static bool elements_differ(ek_call *call, ek_any_view a, ek_any_view b) {
  const ek_nest nest = EK_NEST(call, a, b);
  const ek_column left = ek_flat_column(&nest, &a), right = ek_flat_column(&nest, &b);
  int differ = 0;
  if (nest.depth > 1)
    EK_THEN(call, ek_compare_arrays(ek_nest_range(call, &nest), &differ, ek_array_in(&nest, &a), ek_array_in(&nest, &b),
                                    format_of(left)));
  else
    EK_THEN(call, BY_SIZE(ek_compare_cells, size_for(left, right))(all_of(call, left), &differ, left, right,
                                                                   format_of(left)));
  return differ;
}

ek_status ek_equal_any(ek_exec *exec, bool *same, ek_any_view a, ek_any_view b) {
  ek_call call = ek_call_begin("ek_equal", exec);
  ek_call_require_variable(&call, "same", same);
  const ek_column left = ek_call_argument(&call, "a", a, EK_NEED_ANY_RANK);
  ek_call_require_same_type(&call, left, ek_call_argument(&call, "b", b, EK_NEED_ANY_RANK));
  if (call.status) return call.status;
  const bool equal = a.rank == b.rank && !memcmp(a.extent, b.extent, (size_t)a.rank * sizeof *a.extent) &&
                     !elements_differ(&call, a, b);
  if (!call.status && same) *same = equal;
  return ek_call_end(&call);
}

/* The bits of ek_highest, or of ek_lowest. */
static uint64_t identity_of(ek_column column, bool lowest) {
  const ek_format format = format_of(column);
  if (format.fraction) return (lowest ? format.sign : 0) | format.infinity;
  return lowest ? format.sign : column.type == EK_TYPE_BOOL ? 1 : format.all - format.sign;
}

/* The position in C's order of the first extreme, or -1. */
static ek_index find_extreme(ek_call *call, ek_any_view view, bool greatest) {
  const ek_any_view positions = ek_positions_in(call, view);
  const ek_nest nest = EK_NEST(call, view, positions);
  const ek_column column = ek_flat_column(&nest, &view);
  const uint64_t flip = greatest ? UINT64_MAX : 0;
  const int size = size_for(column, column);
  ek_loc(uint64_t) best = {0, -1};
  if (nest.depth > 1)
    EK_THEN(call, ek_find_least_in_array(ek_nest_range(call, &nest), &best, ek_array_in(&nest, &view),
                                         ek_walk_of(&nest, &positions), format_of(column), flip, size));
  else
    EK_THEN(call, BY_SIZE(ek_find_least, size)(all_of(call, column), &best, column, format_of(column), flip));
  return best.index;
}

static ek_status extreme(ek_call call, void *value, ek_index *index, ek_any_view view, bool greatest) {
  ek_call_require_variable(&call, "value", value);
  ek_call_require_variable(&call, "index", index);
  const ek_column column = ek_call_argument(&call, "the view", view, EK_NEED_ORDERED | EK_NEED_ANY_RANK);
  if (call.status) return call.status;
  const ek_index position = find_extreme(&call, view, greatest);
  if (value && position >= 0) {
    ek_index indices[EK_MAX_RANK];
    ek_indices_at(indices, &view, position);
    EK_THEN(&call, ek_get_on_any(call.exec, value, view, indices));
  } else if (value && !call.status) {
    ek_store_word(value, column.size, identity_of(column, greatest));
  }
  return end_with_result(&call, index, index_for(&call, &view, position < 0 ? INT64_MAX : position));
}

ek_status ek_min_element_any(ek_exec *exec, void *value, ek_index *index, ek_any_view view) {
  return extreme(ek_call_begin("ek_min_element", exec), value, index, view, false);
}

ek_status ek_max_element_any(ek_exec *exec, void *value, ek_index *index, ek_any_view view) {
  return extreme(ek_call_begin("ek_max_element", exec), value, index, view, true);
}
