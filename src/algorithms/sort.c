/* Sorting, and the calls that go with it. Any rank-1 views are brought into the form that the radix sorts take, and a
 * key or an index that is out of range is refused before anything is written. */
#include "algorithms/radix.h"

#include "base/arithmetic.h"

#include <inttypes.h>

EK_KERNELS_BEGIN

/* The first element that is not from `lo` up to `hi`. */
EK_REDUCE(ek_find_outside, (i), (ek_min(ek_index, first)), ek_struct_in(ek_column, numbers), ek_value(ek_index, lo),
          ek_value(ek_index, hi)) {
  const ek_index number = ek_integer_at(numbers, i);
  const bool huge = number < 0 && numbers.type == EK_TYPE_UINT64;
  if ((number < lo || number >= hi || huge) && i < *first) *first = i;
}

/* How many sorted elements have a value key below `sought`, or if `upper` not above it. */
EK_INLINE_ ek_index count_below(ek_column sorted, ek_format format, uint64_t sought, bool upper) {
  ek_index below = 0;
  for (ek_index left = ek_length(sorted); left; left /= 2) {
    const uint64_t key = ek_value_key(ek_word_at(sorted, below + left / 2), format);
    below += (upper ? key <= sought : key < sought) ? left - left / 2 : 0;
  }
  return below;
}

EK_FOR(ek_search_cells, (i), ek_struct(ek_column, positions), ek_struct_in(ek_column, sorted),
       ek_struct_in(ek_column, values), ek_value(ek_index, first), ek_constant(bool, upper)) {
  const ek_format format = ek_format_of(sorted.type, sorted.size);
  const ek_index below = count_below(sorted, format, ek_value_key(ek_word_at(values, i), format), upper);
  ek_put_word(positions, i, (uint64_t)(first + below));
}

/* One launch writes both outputs, so that a failure writes neither. A bin's number may lie outside the keys' type. */
EK_FOR(ek_put_bins, (i), ek_struct(ek_column, starts), ek_struct(ek_column, members), ek_struct_in(ek_column, sorted),
       ek_struct_in(ek_column, indices), ek_value(ek_index, first_bin), ek_value(ek_index, first)) {
  if (i < ek_length(members)) ek_put_word(members, i, ek_word_at(indices, i));
  if (i >= ek_length(starts)) return;
  const ek_format format = ek_format_of(sorted.type, sorted.size);
  const ek_index bin = first_bin + i;
  const bool too_low = bin < 0 && 0 - (uint64_t)bin > format.sign;
  const ek_index below = too_low ? 0 : count_below(sorted, format, (uint64_t)bin + format.sign, false);
  ek_put_word(starts, i, (uint64_t)(first + below));
}

/* With `payload`, the sorted values are positions in that. */
EK_FOR(ek_put_records, (i), ek_struct(ek_column, keys), ek_struct(ek_column, values), ek_struct_in(ek_sorting, sorted),
       ek_struct_in(ek_column, payload)) {
  ek_put_word(keys, i, ek_word_at(sorted.keys, i));
  if (payload.size)
    ek_move_cell(values, i, payload, (ek_index)ek_word_at(sorted.values, i));
  else if (values.size)
    ek_put_word(values, i, ek_word_at(sorted.values, i));
}

EK_KERNELS_END

static void sort_in_place(ek_call *call, ek_sorting *s) {
  s->spare_keys = ek_call_temporary_like(call, s->keys);
  if (s->values.size) s->spare_values = ek_call_temporary_like(call, s->values);
  if (!call->status) (ek_exec_is_device(call->exec) ? ek_radix_sort_gpu : ek_radix_sort_cpu)(call, *s);
}

/* Unless both columns suit the radix sorts, both are sorted in clones, and one launch brings them back: so no failure
 * can part a key from its value. A value that is not one word of 4 or 8 bytes is a payload, which stays put while its
 * position is sorted.
 */
static void sort_columns(ek_call *call, ek_column keys, ek_column values) {
  const ek_index length = ek_length(keys);
  if (call->status || length < 2) return;
  const bool words = !values.size || (values.size >= 4 && values.size == values.word);
  if (words && ek_column_is_contiguous(keys) && ek_column_is_contiguous(values)) {
    sort_in_place(call, &(ek_sorting){.keys = keys, .values = values});
    return;
  }

  ek_sorting s = {.keys = ek_call_clone(call, keys)};
  ek_column payload = {0};
  if (values.size) *(words ? &s.values : &payload) = ek_call_clone(call, values);
  if (!words) {
    const bool wide = length > UINT32_MAX;
    s.values = ek_call_temporary(call, wide ? EK_TYPE_UINT64 : EK_TYPE_UINT32, wide ? 8 : 4, length);
    ek_call_iota(call, s.values, 0);
  }
  sort_in_place(call, &s);
  EK_THEN(call, ek_put_records(ek_range(call->exec, 0, length), keys, values, s, payload));
}

static void require_apart(ek_call *call, const char *roles, ek_column a, ek_column b) {
  ek_call_require(call, a.bytes.stride[0] != b.bytes.stride[0] || !ek_columns_may_overlap(a, b), EK_ERROR_ARGUMENT,
                  "%s share memory, and this call writes to both. Give each its own.", roles);
}

ek_status ek_sort_any(ek_exec *exec, ek_any_view keys) {
  ek_call call = ek_call_begin("ek_sort", exec);
  sort_columns(&call, ek_call_argument(&call, "keys", keys, EK_NEED_WRITABLE | EK_NEED_ORDERED), (ek_column){0});
  return ek_call_end(&call);
}

ek_status ek_sort_by_key_any(ek_exec *exec, ek_any_view keys, ek_any_view values) {
  ek_call call = ek_call_begin("ek_sort_by_key", exec);
  const ek_column by = ek_call_argument(&call, "keys", keys, EK_NEED_WRITABLE | EK_NEED_ORDERED);
  const ek_column with = ek_call_argument(&call, "values", values, EK_NEED_WRITABLE);
  ek_call_require_same_length(&call, "keys and values", by, with);
  require_apart(&call, "keys and values", by, with);
  sort_columns(&call, by, with);
  return ek_call_end(&call);
}

void ek_call_require_within(ek_call *call, const char *role, ek_any_view view, ek_index lo, ek_index hi,
                            const char *what) {
  const ek_column numbers = ek_call_argument(call, role, view, EK_NEED_INTEGER);
  ek_index first = 0;
  EK_THEN(call, ek_find_outside(ek_range(call->exec, 0, ek_length(numbers)), &first, numbers, lo, hi));
  if (call->status || first >= ek_length(numbers)) return;
  uint64_t element = 0;
  first += view.begin[0];
  EK_THEN(call, ek_get_on_any(call->exec, &element, view, &first));
  const ek_format format = ek_format_of(numbers.type, numbers.size);
  const uint64_t bits = ek_load_word((const char *)&element, numbers.size);
  ek_call_require(call, false, EK_ERROR_BOUNDS,
                  "%s[%" PRId64 "] is %s%" PRIu64 ", but %s run from %" PRId64 " up to %" PRId64 ".", role, first,
                  bits & format.sign ? "-" : "", bits & format.sign ? -bits & format.all : bits, what, lo, hi);
}

ek_status ek_bin_any(ek_exec *exec, ek_any_view offsets, ek_any_view order, ek_any_view keys) {
  ek_call call = ek_call_begin("ek_bin", exec);
  const ek_column starts = ek_call_argument(&call, "offsets", offsets, EK_NEED_WRITABLE | EK_NEED_INTEGER);
  const ek_column members = ek_call_argument(&call, "order", order, EK_NEED_WRITABLE | EK_NEED_INTEGER);
  const ek_column bins = ek_call_argument(&call, "keys", keys, EK_NEED_INTEGER);
  const ek_index length = ek_length(bins);
  ek_call_require(&call, ek_length(starts) > 0, EK_ERROR_ARGUMENT,
                  "offsets is empty. It needs an element for each bin, and one more.");
  ek_call_require_same_length(&call, "order and keys", members, bins);
  require_apart(&call, "offsets and order", starts, members);
  ek_call_require_range(&call, "offsets", starts, order.begin[0], order.begin[0] + length);
  ek_call_require_range(&call, "order", members, keys.begin[0], keys.begin[0] + length - 1);
  ek_call_require_within(&call, "keys", keys, offsets.begin[0], offsets.begin[0] + ek_length(starts) - 1,
                         "the bins of offsets");

  const ek_column sorted = ek_call_clone(&call, bins), indices = ek_call_temporary_like(&call, members);
  ek_call_iota(&call, indices, keys.begin[0]);
  sort_columns(&call, sorted, indices);
  EK_THEN(&call, ek_put_bins(ek_range(exec, 0, ek_max_index(ek_length(starts), length)), starts, members, sorted,
                             indices, offsets.begin[0], order.begin[0]));
  return ek_call_end(&call);
}

ek_status ek_gather_any(ek_exec *exec, ek_any_view to, ek_any_view from, ek_any_view order) {
  ek_call call = ek_call_begin("ek_gather", exec);
  const ek_column output = ek_call_argument(&call, "to", to, EK_NEED_WRITABLE);
  ek_column input = ek_call_argument(&call, "from", from, 0);
  ek_column indices = ek_call_argument(&call, "order", order, EK_NEED_INTEGER);
  ek_call_require_same_type(&call, output, input);
  ek_call_require_same_length(&call, "to and order", output, indices);
  ek_call_require_within(&call, "order", order, from.begin[0], from.begin[0] + ek_length(input), "the indices of from");
  input = ek_call_unaliased(&call, input, output);
  indices = ek_call_unaliased(&call, indices, output);
  ek_call_gather(&call, output, input, indices, from.begin[0]);
  return ek_call_end(&call);
}

static ek_status search(ek_call call, ek_any_view positions, ek_any_view sorted, ek_any_view values, bool upper) {
  const ek_column found = ek_call_argument(&call, "positions", positions, EK_NEED_WRITABLE | EK_NEED_INTEGER);
  ek_column among = ek_call_argument(&call, "sorted", sorted, EK_NEED_ORDERED);
  ek_column sought = ek_call_argument(&call, "values", values, EK_NEED_ORDERED);
  ek_call_require_same_type(&call, among, sought);
  ek_call_require_same_length(&call, "positions and values", found, sought);
  ek_call_require_range(&call, "positions", found, sorted.begin[0], sorted.begin[0] + ek_length(among));
  among = ek_call_unaliased(&call, among, found);
  sought = ek_call_unaliased(&call, sought, found);
  EK_THEN(&call,
          ek_search_cells(ek_range(call.exec, 0, ek_length(found)), found, among, sought, sorted.begin[0], upper));
  return ek_call_end(&call);
}

ek_status ek_lower_bound_each_any(ek_exec *exec, ek_any_view positions, ek_any_view sorted, ek_any_view values) {
  return search(ek_call_begin("ek_lower_bound_each", exec), positions, sorted, values, false);
}

ek_status ek_upper_bound_each_any(ek_exec *exec, ek_any_view positions, ek_any_view sorted, ek_any_view values) {
  return search(ek_call_begin("ek_upper_bound_each", exec), positions, sorted, values, true);
}

/* The runs are made in place, so an even number of merges ends in the user's view. */
ek_status ek_merging_begin_(ek_merging_ *merging, ek_exec *exec, ek_any_view view) {
  ek_call call = ek_call_begin("ek_sort_with", exec);
  const ek_column column = ek_call_argument(&call, "the view", view, EK_NEED_WRITABLE);
  *merging = (ek_merging_){.side = {view, view}, .run = 8};
  int merges = 0;
  while (merging->run << merges < ek_length(column)) merges++;
  merging->run <<= merges % 2;
  if (merges > 1) merging->side[1] = ek_call_detach(&call, ek_call_temporary_like(&call, column));
  if (call.status) return call.status;
  merging->side[0].begin[0] = merging->side[1].begin[0] = 0;
  merging->spare = merges > 1 ? merging->side[1].handle : 0;
  merging->grain = ek_exec_is_device(exec) ? 8 : 4096;
  return EK_OK;
}
