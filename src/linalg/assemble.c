/* Assembly from triplets. A stable sort brings each entry's triplets together in the order given, and one item then
 * sums them. So there are no atomics, the bits do not depend on the processor, and refilling repeats only the sums. */
#include "csr.h"

#include <inttypes.h>

EK_KERNELS_BEGIN

/* A key has the row above the column. Those of triplets outside the matrix are never used. */
EK_REDUCE(ek_key_triplets, (k), (ek_minloc(ek_index, bad)), ek_out(uint64_t, 1, keys), ek_struct(ek_integers, order),
          ek_struct_in(ek_integers, i), ek_struct_in(ek_integers, j), ek_value(ek_index, rows),
          ek_value(ek_index, columns)) {
  const ek_index row = ek_integer(i, k), column = ek_integer(j, k);
  if (row < 0 || row >= rows || column < 0 || column >= columns) ek_keep_min(bad, k, k);
  ek_at(keys, k) = (uint64_t)row << 32 | (uint64_t)column;
  ek_set_integer(order, k, k);
}

static inline bool starts_entry(ek_const_view(uint64_t, 1) keys, ek_index k) {
  return !k || ek_at(keys, k) != ek_at(keys, k - 1);
}

EK_REDUCE(ek_count_entries, (k), (ek_sum(ek_index, entries)), ek_in(uint64_t, 1, keys)) {
  *entries += starts_entry(keys, k);
}

/* The range has one more item than there are triplets, which closes `starts`. */
EK_SCAN(ek_list_entries, (k), (ek_sum(ek_index, entry)), final, ek_struct(ek_integers, starts),
        ek_out(int32_t, 1, indices), ek_in(uint64_t, 1, keys)) {
  const bool closes = k == keys.extent[0];
  if (!closes && !starts_entry(keys, k)) return;
  if (final) ek_set_integer(starts, *entry, k);
  if (final && !closes) ek_at(indices, *entry) = (int32_t)(ek_at(keys, k) & INT32_MAX);
  *entry += 1;
}

/* A bisection for each row takes the same time however many rows are empty. */
EK_FOR(ek_find_offsets, (row), ek_struct(ek_integers, offsets), ek_struct_in(ek_integers, starts),
       ek_in(uint64_t, 1, keys), ek_value(ek_index, entries)) {
  ek_index before = 0;
  for (ek_index left = entries; left; left /= 2)
    if (ek_at(keys, ek_integer(starts, before + left / 2)) >> 32 < (uint64_t)row) before += left - left / 2;
  ek_set_integer(offsets, row, before);
}

/* The row of each entry, likewise whatever the rows' lengths. */
EK_FOR(ek_find_rows, (e), ek_struct(ek_integers, i), ek_struct_in(ek_integers, offsets), ek_value(ek_index, rows)) {
  ek_index before = 0;
  for (ek_index left = rows; left; left /= 2)
    if (ek_integer(offsets, before + left / 2 + 1) <= e) before += left - left / 2;
  ek_set_integer(i, e, before);
}

EK_KERNELS_END

#define TYPED_FILE "assemble_typed.h"
#include "both_types.h"

static ek_any_view integers_shape(bool wide, ek_index length) {
  return wide ? EK_SHAPE_OF(int64_t, 1, length) : EK_SHAPE_OF(int32_t, 1, length);
}

static ek_index read_index(ek_la_call *call, ek_any_view indices, ek_index k) {
  int32_t narrow = 0;
  int64_t wide = 0;
  const bool is_wide = indices.type == EK_TYPE_INT64;
  EK_STEP_OF(call, ek_get_on_any(call->exec, is_wide ? (void *)&wide : (void *)&narrow, indices, &k));
  EK_STEP_OF(call, ek_fence(call->exec));
  return is_wide ? wide : narrow;
}

static void refuse_triplet(ek_la_call *call, const ek_csr *A, ek_any_view i, ek_any_view j, ek_index k) {
  const ek_index row = read_index(call, i, k), column = read_index(call, j, k);
  ek_la_require(call, false, EK_ERROR_BOUNDS,
                "triplet %" PRId64 " is at (%" PRId64 ", %" PRId64 "), outside a matrix of %" PRId64 " by %" PRId64
                ". Indices count from 0.",
                k, row, column, A->rows, A->columns);
}

static ek_any_view alloc_map(ek_la_call *call, const ek_csr_state *A, const char *label, ek_any_view shape, bool kept) {
  return kept ? ek_csr_alloc(call, A, label, shape) : ek_la_temporary(call, label, shape);
}

ek_status ek_csr_from_triplets(ek_la_call *call, ek_csr *out, const ek_triplets *given) {
  const ek_any_view i = given->i, j = given->j, values = given->values;
  const bool refillable = given->refillable;
  ek_la_require(call, out != NULL, EK_ERROR_ARGUMENT, "the output is NULL.");
  ek_csr_state *const state = ek_csr_begin(call, given->rows, given->columns);
  if (!state) return ek_la_end(call);
  ek_csr *const A = &state->matrix;
  ek_exec *const exec = call->exec;
  const ek_index count = values.extent[0];
  const bool many = count > INT32_MAX;

  const ek_view(uint64_t, 1) keys =
      EK_AS_VIEW(uint64_t, 1, ek_la_temporary(call, "triplet keys", EK_SHAPE_OF(uint64_t, 1, count)));
  const ek_any_view order = alloc_map(call, state, "triplet order", integers_shape(many, count), refillable);
  ek_loc(ek_index) bad = {0, -1};
  EK_STEP_OF(call, ek_key_triplets(ek_range(exec, 0, count), &bad, keys, ek_integers_of(order), ek_integers_of(i),
                                   ek_integers_of(j), A->rows, A->columns));
  if (bad.index >= 0) refuse_triplet(call, A, i, j, bad.index);
  EK_STEP_OF(call, ek_sort_by_key_any(exec, ek_any(keys), order));
  EK_STEP_OF(call, ek_count_entries(ek_range(exec, 0, count), &A->entries, keys));

  const bool wide = given->wide || A->entries > INT32_MAX;
  const ek_any_view starts = alloc_map(call, state, "triplet starts", integers_shape(many, A->entries + 1), refillable);
  A->offsets = ek_csr_alloc(call, state, "matrix offsets", integers_shape(wide, A->rows + 1));
  A->indices = ek_csr_alloc(call, state, "matrix indices", integers_shape(false, A->entries));
  A->values =
      ek_csr_alloc(call, state, "matrix values", ek_any_shape(values.type, values.element_size, 1, &A->entries));
  EK_STEP_OF(call, ek_list_entries(ek_range(exec, 0, count + 1), NULL, ek_integers_of(starts),
                                   EK_AS_VIEW(int32_t, 1, A->indices), keys));
  EK_STEP_OF(call, ek_find_offsets(ek_range(exec, 0, A->rows + 1), ek_integers_of(A->offsets), ek_integers_of(starts),
                                   keys, A->entries));
  EK_STEP_OF(call, EK_BY_TYPE(call, sum_triplets)(exec, A->values, starts, order, values));
  if (refillable) state->order = order, state->starts = starts;
  return ek_csr_end(call, out, state);
}

ek_status ek_csr_assemble_any(ek_csr *A, ek_exec *exec, ek_index rows, ek_index columns, ek_any_view i, ek_any_view j,
                              ek_any_view values) {
  ek_la_call call = ek_la_begin("ek_csr_assemble", exec);
  i = ek_la_indices(&call, "i", i);
  j = ek_la_indices(&call, "j", j);
  values = ek_la_input(&call, "values", values, 1);
  ek_la_require_length(&call, "j", &j, i.extent[0], "i");
  ek_la_require_length(&call, "values", &values, i.extent[0], "i");
  return ek_csr_from_triplets(&call, A, &(ek_triplets){rows, columns, i, j, values, i.type == EK_TYPE_INT64, true});
}

ek_status ek_csr_refill_any(ek_exec *exec, const ek_csr *matrix, ek_any_view values) {
  ek_la_call call = ek_la_begin("ek_csr_refill", exec);
  const ek_csr_state *const A = ek_csr_input(&call, matrix);
  if (!A) return ek_la_end(&call);
  values = ek_la_input(&call, "values", values, 1);
  ek_la_require(&call, A->order.handle != 0, EK_ERROR_ARGUMENT,
                "this matrix was wrapped or loaded, so it has no triplets. Write to its values instead.");
  ek_la_require_length(&call, "values", &values, A->order.extent[0], "the triplets of the matrix");
  ek_la_require_apart(&call, "values and the matrix", &values, &A->matrix.values);
  EK_STEP_OF(&call, EK_BY_TYPE(&call, sum_triplets)(exec, A->matrix.values, A->starts, A->order, values));
  return ek_la_end(&call);
}

ek_status ek_csr_transpose(ek_csr *transposed, ek_exec *exec, const ek_csr *matrix) {
  ek_la_call call = ek_la_begin("ek_csr_transpose", exec);
  const ek_csr_state *const state = ek_csr_input(&call, matrix);
  if (!state) return ek_la_end(&call);
  const ek_csr *const A = &state->matrix;
  ek_la_refuse_recording(&call);
  const ek_any_view rows = ek_la_temporary(&call, "rows of entries", integers_shape(false, A->entries));
  EK_STEP_OF(&call,
             ek_find_rows(ek_range(exec, 0, A->entries), ek_integers_of(rows), ek_integers_of(A->offsets), A->rows));
  const ek_triplets triplets = {A->columns, A->rows, A->indices, rows, A->values, A->offsets.type == EK_TYPE_INT64,
                                true};
  return ek_csr_from_triplets(&call, transposed, &triplets);
}
