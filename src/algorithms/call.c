/* A call runs the handler once, for its first failure, and leaves no temporary behind. */
#include "algorithms/call.h"
#include "base/describe.h"
#include "base/shape.h"

#include <assert.h>
#include <einkorn/host/library.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

EK_KERNELS_BEGIN

EK_FOR(ek_copy_cells, (i), ek_struct(ek_column, to), ek_struct_in(ek_column, from)) { ek_move_cell(to, i, from, i); }

EK_FOR(ek_gather_cells, (i), ek_struct(ek_column, to), ek_struct_in(ek_column, from), ek_struct_in(ek_column, order),
       ek_value(ek_index, first)) {
  ek_move_cell(to, i, from, ek_integer_at(order, i) - first);
}

EK_FOR(ek_iota_cells, (i), ek_struct(ek_column, to), ek_value(ek_index, first)) {
  ek_put_word(to, i, (uint64_t)(first + i));
}

EK_KERNELS_END

ek_call ek_call_begin(const char *name, ek_exec *exec) {
  return (ek_call){.name = name, .exec = exec, .status = ek_check_exec_(exec, name)};
}

ek_status ek_call_end(ek_call *call) {
  while (call->temporary_count) {
    const ek_status released = ek_release((ek_object){call->temporaries[--call->temporary_count]});
    EK_THEN(call, released);
  }
  return call->status;
}

void ek_call_require(ek_call *call, bool holds, ek_status status, const char *format, ...) {
  if (holds || call->status) return;
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  call->status = ek_fail(status, "%s: %s", call->name, message);
}

ek_column ek_column_of(const ek_any_view *view) {
  const ek_index length = view->extent[0], size = (ek_index)view->element_size;
  ek_column column = {
      .bytes = {.data = view->data, .handle = view->handle}, .type = (int)view->type, .size = (int)size};
  column.bytes.extent[0] = length;
  column.bytes.stride[0] = (length > 1 ? view->stride[0] : 1) * size;
  column.bytes.extent[1] = size;
  column.bytes.stride[1] = 1;
  column.word = 1 << __builtin_ctzll((uintptr_t)view->data | view->element_size | 8);
  return column;
}

static void check_memory(ek_call *call, const char *role, const ek_any_view *view, bool anywhere) {
  if (call->status || (!view->handle && !ek_count_of(view))) return;
  const char *const elsewhere = anywhere ? NULL : ek_out_of_reach_(call->exec, view->handle);
  if (elsewhere)
    ek_call_require(call, false, EK_ERROR_SPACE,
                    "the queue runs on %s, but %s (view \"%s\") is in %s.\n"
                    "Copy it with %s, or allocate it with ek_alloc_dual.",
                    ek_exec_name(call->exec), role, ek_label(*view), elsewhere,
                    ek_exec_is_device(call->exec) ? "ek_mirror_to" : "ek_mirror_copy");
  else if (!ek_is_live(*view))
    ek_call_require(call, false, EK_ERROR_STALE,
                    "%s (view \"%s\") has been released, or was never allocated. Keep it alive with ek_retain.", role,
                    ek_last_label_(view->handle));
}

ek_column ek_call_argument(ek_call *call, const char *role, ek_any_view view, unsigned needs) {
  const ek_status bad = EK_ERROR_ARGUMENT;
  ek_call_require(call, view.rank == 1 || (needs & EK_NEED_ANY_RANK && view.rank >= 0 && view.rank <= EK_MAX_RANK), bad,
                  "%s has rank %d, not 1. Flatten it with ek_reshape, or take a slice.", role, view.rank);
  for (int d = 0; !call->status && d < view.rank; d++)
    ek_call_require(call, view.extent[d] >= 0, bad, "extent %d of %s is negative.", d, role);
  ek_call_require(call, view.element_size && view.element_size <= INT_MAX, bad,
                  "%s has elements of %zu bytes, and the size must be from 1 to %d.", role, view.element_size, INT_MAX);
  ek_call_require(call, !(needs & EK_NEED_BUILTIN) || EK_IS_BUILTIN_TYPE_(view.type), bad,
                  "the elements of %s are structs, and this call takes only built-in types.", role);
  ek_call_require(call, !(needs & EK_NEED_ORDERED) || EK_IS_REAL_TYPE_(view.type), bad,
                  "the elements of %s have no order of their own. Use a real type, or define one with EK_COMPARISON.",
                  role);
  ek_call_require(call, !(needs & EK_NEED_INTEGER) || EK_IS_INTEGER_TYPE_(view.type), bad,
                  "the elements of %s must be integers.", role);
  if (needs & EK_NEED_WRITABLE) {
    ek_call_require(call, !view.read_only, bad, "%s is a const view, and this call writes to it.", role);
    for (int d = 0; !call->status && d < view.rank; d++)
      ek_call_require(call, view.stride[d] || view.extent[d] < 2 || !ek_count_of(&view), bad,
                      "%s has stride 0 in dimension %d, so its elements cannot hold different values.", role, d);
  }
  check_memory(call, role, &view, needs & EK_NEED_ANYWHERE);
  return call->status ? (ek_column){0} : ek_column_of(&view);
}

void ek_call_require_same_type(ek_call *call, ek_column a, ek_column b) {
  if (a.type == b.type && a.size == b.size) return;
  ek_call_require(call, false, EK_ERROR_ARGUMENT, "the two views have different element types, %s and %s. Convert one.",
                  ek_describe_type((ek_type)a.type, (size_t)a.size).text,
                  ek_describe_type((ek_type)b.type, (size_t)b.size).text);
}

void ek_call_require_same_length(ek_call *call, const char *roles, ek_column a, ek_column b) {
  ek_call_require(call, ek_length(a) == ek_length(b), EK_ERROR_ARGUMENT,
                  "%s must be equally long, but have %" PRId64 " and %" PRId64 " elements.", roles, ek_length(a),
                  ek_length(b));
}

void ek_call_require_variable(ek_call *call, const char *role, const void *result) {
  ek_call_require(call, !ek_is_into_(result), EK_ERROR_ARGUMENT,
                  "%s must be a host variable or NULL. Only sums, products and scans take ek_into.", role);
}

void ek_call_require_range(ek_call *call, const char *role, ek_column column, ek_index low, ek_index high) {
  if (call->status || high < low) return;
  const ek_format format = ek_format_of(column.type, column.size);
  const uint64_t most = column.type == EK_TYPE_BOOL ? 1 : format.all - format.sign;
  ek_call_require(call, (low >= 0 || -(uint64_t)low <= format.sign) && (high < 0 || (uint64_t)high <= most),
                  EK_ERROR_ARGUMENT, "the elements of %s cannot hold %" PRId64 " to %" PRId64 ". Make them ek_index.",
                  role, low, high);
}

ek_column ek_call_temporary(ek_call *call, ek_type type, size_t size, ek_index length) {
  assert(call->temporary_count < (int)(sizeof call->temporaries / sizeof *call->temporaries));
  ek_any_view view = {.element_size = size, .type = type, .rank = 1, .extent = {length}};
  ek_index bytes = 0;
  ek_call_require(call, !ek_is_recording_(call->exec), EK_ERROR_STATE,
                  "this call needs temporary memory, so a graph cannot record it. Make it outside the graph.");
  ek_call_require(call, !__builtin_mul_overflow(size, length, &bytes), EK_ERROR_MEMORY,
                  "no memory can hold %" PRId64 " temporary elements of %zu bytes.", length, size);
  EK_THEN(call, ek_alloc_any(&view, call->name, EK_OPTIONS(.exec = call->exec, .no_zero = true), view));
  if (call->status) return (ek_column){0};
  call->temporaries[call->temporary_count++] = view.handle;
  return ek_column_of(&view);
}

ek_column ek_call_temporary_like(ek_call *call, ek_column model) {
  return ek_call_temporary(call, (ek_type)model.type, (size_t)model.size, ek_length(model));
}

ek_column ek_call_clone(ek_call *call, ek_column column) {
  const ek_column clone = ek_call_temporary_like(call, column);
  EK_THEN(call, ek_copy_cells(ek_range(call->exec, 0, ek_length(column)), clone, column));
  return clone;
}

ek_column ek_call_unaliased(ek_call *call, ek_column from, ek_column to) {
  return ek_columns_may_overlap(from, to) ? ek_call_clone(call, from) : from;
}

static ek_any_view view_of(ek_column column, ek_type type) {
  return (ek_any_view){.data = column.bytes.data,
                       .handle = column.bytes.handle,
                       .element_size = (size_t)column.size,
                       .type = type,
                       .rank = 1,
                       .extent = {ek_length(column)},
                       .stride = {column.size ? column.bytes.stride[0] / column.size : 0}};
}

void ek_call_sync(ek_call *call, ek_column *column) {
  if (!ek_is_dual(column->bytes)) return;
  ek_any_view view = view_of(*column, (ek_type)column->type);
  EK_THEN(call, ek_access_(&view, call->exec, EK_READ | EK_WRITE));
  column->bytes.data = view.data;
  column->bytes.handle = view.handle;
}

void ek_call_view(ek_call *call, ek_view_ref_ variable, ek_column column) {
  EK_THEN(call, ek_view_store_(variable, view_of(column, variable.type)));
}

ek_any_view ek_call_detach(ek_call *call, ek_column temporary) {
  call->temporary_count = 0;
  return view_of(temporary, (ek_type)temporary.type);
}

ek_status ek_end_with_(ek_status status, uint64_t temporary) {
  return ek_call_end(&(ek_call){.status = status, .temporary_count = 1, .temporaries = {temporary}});
}

void ek_call_gather(ek_call *call, ek_column to, ek_column from, ek_column order, ek_index first) {
  EK_THEN(call, ek_gather_cells(ek_range(call->exec, 0, ek_length(to)), to, from, order, first));
}

void ek_call_iota(ek_call *call, ek_column to, ek_index first) {
  EK_THEN(call, ek_iota_cells(ek_range(call->exec, 0, ek_length(to)), to, first));
}

/* The first byte of the column's lowest element, and the byte after its highest. */
static void byte_range(intptr_t range[2], ek_column column) {
  const ek_index reach = (ek_length(column) - 1) * column.bytes.stride[0];
  range[0] = (intptr_t)column.bytes.data + (reach < 0 ? reach : 0);
  range[1] = (intptr_t)column.bytes.data + (reach < 0 ? 0 : reach) + column.size;
}

bool ek_columns_may_overlap(ek_column a, ek_column b) {
  if (!ek_length(a) || !ek_length(b)) return false;
  intptr_t of_a[2], of_b[2];
  byte_range(of_a, a);
  byte_range(of_b, b);
  if (of_a[1] <= of_b[0] || of_b[1] <= of_a[0]) return false;
  /* Columns of one stride may interleave, as two members of an array of structs do. */
  const ek_index period = imaxabs(a.bytes.stride[0]);
  if (!period || period != imaxabs(b.bytes.stride[0])) return true;
  const ek_index phase = ((of_b[0] - of_a[0]) % period + period) % period;
  return phase < a.size || phase + b.size > period;
}
