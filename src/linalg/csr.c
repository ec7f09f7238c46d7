/* The life of a sparse matrix, and matrices on arrays of the user's. No kernel follows an offset or an index that has
 * not been checked. */
#include "csr.h"

#include <inttypes.h>
#include <stdlib.h>

EK_KERNELS_BEGIN

EK_REDUCE(ek_check_offsets, (r), (ek_minloc(ek_index, bad)), ek_struct_in(ek_integers, offsets),
          ek_value(ek_index, rows), ek_value(ek_index, entries)) {
  const ek_index offset = ek_integer(offsets, r);
  const bool rises = r ? offset >= ek_integer(offsets, r - 1) : offset == 0;
  if (!rises || offset > entries || (r == rows && offset != entries)) ek_keep_min(bad, r, r);
}

EK_REDUCE(ek_check_columns, (k), (ek_minloc(ek_index, bad)), ek_in(int32_t, 1, indices), ek_value(ek_index, columns)) {
  if (ek_at(indices, k) < 0 || ek_at(indices, k) >= columns) ek_keep_min(bad, k, k);
}

EK_KERNELS_END

ek_integers ek_integers_of(ek_any_view view) {
  ek_integers integers = {0};
  (void)ek_deliver_(view.element_size == sizeof(int64_t) ? (void *)&integers.wide : (void *)&integers.narrow, &view,
                    EK_OK);
  return integers;
}

static void free_state(void *context) {
  ek_csr_state *const A = context;
  for (ek_csr_workspace *next = NULL; A->workspaces; A->workspaces = next) {
    next = A->workspaces->next;
    free(A->workspaces);
  }
  pthread_mutex_destroy(&A->lock);
  free(A);
}

ek_csr_state *ek_csr_begin(ek_la_call *call, ek_index rows, ek_index columns) {
  ek_la_refuse_recording(call);
  ek_la_require(call, rows >= 0 && columns >= 0 && rows <= INT32_MAX && columns <= INT32_MAX, EK_ERROR_ARGUMENT,
                "the matrix would be %" PRId64 " by %" PRId64 ", and each size must be from 0 to %d.", rows, columns,
                INT32_MAX);
  if (call->status) return NULL;
  ek_csr_state *const A = malloc(sizeof *A);
  ek_la_require(call, A != NULL, EK_ERROR_MEMORY, "there is no host memory for a matrix.");
  if (!A) return NULL;
  *A = (ek_csr_state){.matrix = {.rows = rows, .columns = columns, .ek_state_ = A}, .lock = PTHREAD_MUTEX_INITIALIZER};
  ek_object object = {0};
  EK_STEP_OF(call, ek_object_create(&object, "sparse matrix", free_state, A));
  A->matrix.handle = object.handle;
  if (!call->status) return A;
  free(A);
  return NULL;
}

/* Keeps the view's memory alive for the matrix, and gives a view that borrows it. */
static ek_any_view hold(ek_la_call *call, const ek_csr_state *A, ek_any_view view) {
  ek_any_view owner = view;
  EK_STEP_OF(call, ek_retain(&owner, view));
  if (owner.handle == view.handle) return view; /* wrapped memory has no owners */
  EK_STEP_OF(call, ek_hold((ek_object){EK_BORROWED_(A->matrix.handle)}, owner));
  call->status = ek_end_with_(call->status, owner.handle);
  view.handle = EK_BORROWED_(view.handle);
  return view;
}

ek_any_view ek_csr_alloc(ek_la_call *call, const ek_csr_state *A, const char *label, ek_any_view shape) {
  EK_STEP_OF(call, ek_alloc_any(&shape, label, EK_OPTIONS(.exec = call->exec, .no_zero = true), shape));
  if (call->status) return shape;
  const ek_any_view held = hold(call, A, shape);
  call->status = ek_end_with_(call->status, shape.handle);
  return held;
}

ek_status ek_csr_end(ek_la_call *call, ek_csr *out, ek_csr_state *A) {
  if (!A) return ek_la_end(call);
  ek_csr_cut(call, A);
  EK_STEP_OF(call, ek_fence(call->exec));
  if (ek_la_end(call) || !out) return ek_end_with_(call->status, A->matrix.handle);
  A->matrix.offsets.read_only = A->matrix.indices.read_only = true;
  *out = A->matrix;
  return EK_OK;
}

ek_csr_state *ek_csr_state_of(ek_la_call *call, const ek_csr *A) {
  ek_la_require(call, A && A->handle && A->ek_state_, EK_ERROR_ARGUMENT,
                "the matrix is %s. Make one with ek_csr_assemble, ek_csr_wrap or ek_load_mtx.",
                A ? "all zeros" : "NULL");
  if (!A || call->status) return NULL;
  ek_la_require(call, ek_is_live(*A), EK_ERROR_STALE, "the matrix has been released. Keep it alive with ek_retain.");
  return call->status ? NULL : A->ek_state_;
}

ek_csr_state *ek_csr_input(ek_la_call *call, const ek_csr *A) {
  if (!ek_csr_state_of(call, A)) return NULL;
  (void)ek_la_input(call, "the matrix", A->ek_state_->matrix.values, 1);
  const char *const place = call->status ? NULL : ek_out_of_reach_(call->exec, A->ek_state_->tiling.tiles.handle);
  if (place)
    ek_la_require(call, false, EK_ERROR_SPACE, "the matrix was made for %s, which a queue on %s cannot reach.", place,
                  ek_exec_name(call->exec));
  return call->status ? NULL : A->ek_state_;
}

static void require_contiguous(ek_la_call *call, const char *role, const ek_any_view *view) {
  ek_la_require(call, view->stride[0] == 1 || view->extent[0] < 2, EK_ERROR_ARGUMENT,
                "%s has stride %" PRId64 ", and must be contiguous. Copy it first.", role, view->stride[0]);
}

static void check_pattern(ek_la_call *call, const ek_csr *A) {
  ek_loc(ek_index) row = {0, -1}, entry = {0, -1};
  EK_STEP_OF(call, ek_check_offsets(ek_range(call->exec, 0, A->rows + 1), &row, ek_integers_of(A->offsets), A->rows,
                                    A->entries));
  ek_la_require(call, row.index < 0, EK_ERROR_BOUNDS,
                "offsets[%" PRId64 "] is out of order. The offsets must run from 0 to the %" PRId64
                " entries, and never fall.",
                row.index, A->entries);
  EK_STEP_OF(call, ek_check_columns(ek_range(call->exec, 0, A->entries), &entry, EK_AS_VIEW(int32_t, 1, A->indices),
                                    A->columns));
  ek_la_require(call, entry.index < 0, EK_ERROR_BOUNDS,
                "indices[%" PRId64 "] is outside the matrix, whose columns run from 0 up to %" PRId64 ".", entry.index,
                A->columns);
}

ek_status ek_csr_wrap_any(ek_csr *out, ek_exec *exec, ek_index columns, ek_any_view offsets, ek_any_view indices,
                          ek_any_view values) {
  ek_la_call call = ek_la_begin("ek_csr_wrap", exec);
  ek_la_require(&call, out != NULL, EK_ERROR_ARGUMENT, "the output is NULL.");
  offsets = ek_la_indices(&call, "offsets", offsets);
  indices = ek_la_indices(&call, "indices", indices);
  values = ek_la_input(&call, "values", values, 1);
  ek_la_require(&call, indices.type == EK_TYPE_INT32, EK_ERROR_ARGUMENT,
                "indices must have 32 bits. Only the offsets may have 64.");
  ek_la_require(&call, offsets.extent[0] > 0, EK_ERROR_ARGUMENT,
                "offsets is empty, and needs one more element than there are rows.");
  ek_la_require_length(&call, "values", &values, indices.extent[0], "indices");
  require_contiguous(&call, "offsets", &offsets);
  require_contiguous(&call, "indices", &indices);
  require_contiguous(&call, "values", &values);

  ek_csr_state *const A = ek_csr_begin(&call, offsets.extent[0] - 1, columns);
  if (!A) return ek_la_end(&call);
  A->matrix.entries = values.extent[0];
  A->matrix.offsets = hold(&call, A, offsets);
  A->matrix.indices = hold(&call, A, indices);
  A->matrix.values = hold(&call, A, values);
  check_pattern(&call, &A->matrix);
  return ek_csr_end(&call, out, A);
}
