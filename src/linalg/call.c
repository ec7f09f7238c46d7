/* A call checks every argument before it writes anything of the user's, and leaves no temporary behind. */
#include "call.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

ek_la_call ek_la_begin(const char *name, ek_exec *exec) {
  ek_la_call call = {.name = name, .exec = exec};
  call.status = ek_check_exec_(exec, name);
  return call;
}

ek_status ek_la_end(ek_la_call *call) {
  for (; call->temporary_count; call->temporary_count--)
    call->status = ek_end_with_(call->status, call->temporaries[call->temporary_count - 1]);
  return call->status;
}

void ek_la_require(ek_la_call *call, bool holds, ek_status status, const char *format, ...) {
  if (call->status || holds) return;
  va_list values;
  va_start(values, format);
  char problem[768];
  (void)vsnprintf(problem, sizeof problem, format, values);
  call->status = ek_fail(status, "%s: %s", call->name, problem);
  va_end(values);
}

void ek_la_refuse_recording(ek_la_call *call) {
  if (call->status) return;
  ek_la_require(call, !ek_is_recording_(call->exec), EK_ERROR_STATE,
                "this call waits for its queue, so a graph cannot record it. Make it outside the graph.");
}

void ek_la_require_type(ek_la_call *call, const char *role, ek_type type) {
  ek_la_require(call, type == EK_TYPE_FLOAT || type == EK_TYPE_DOUBLE, EK_ERROR_ARGUMENT,
                "the elements of %s must be float or double.", role);
  if (!call->typed) call->type = type, call->typed = role;
  ek_la_require(call, type == call->type, EK_ERROR_ARGUMENT, "%s holds %s, but %s holds %s. Convert one.", call->typed,
                type == EK_TYPE_FLOAT ? "double" : "float", role, type == EK_TYPE_FLOAT ? "float" : "double");
}

static ek_any_view checked(ek_la_call *call, const char *role, ek_any_view view, int rank) {
  ek_la_require(call, view.rank == rank, EK_ERROR_ARGUMENT, "%s has rank %d, not %d.", role, view.rank, rank);
  ek_la_require(call, view.handle != 0, EK_ERROR_ARGUMENT,
                "%s was never allocated. Call ek_alloc or ek_wrap first; an extent may be 0.", role);
  EK_STEP_OF(call, ek_check_view_(view, call->name));
  const char *const place = call->status ? NULL : ek_out_of_reach_(call->exec, view.handle);
  if (place)
    ek_la_require(call, false, EK_ERROR_SPACE, "%s (view \"%s\") is in %s, which a queue on %s cannot reach.", role,
                  ek_label(view), place, ek_exec_name(call->exec));
  view.begin[0] = view.begin[1] = 0;
  return view;
}

ek_any_view ek_la_input(ek_la_call *call, const char *role, ek_any_view view, int rank) {
  ek_la_require_type(call, role, view.element_size == ek_la_real_size(view.type) ? view.type : EK_TYPE_OTHER);
  return checked(call, role, view, rank);
}

ek_any_view ek_la_output(ek_la_call *call, const char *role, ek_any_view view, int rank) {
  view = ek_la_input(call, role, view, rank);
  ek_la_require(call, !view.read_only, EK_ERROR_ARGUMENT, "%s is a const view, and this call writes to it.", role);
  for (int d = 0; d < rank && ek_product_(view.extent, rank); d++)
    ek_la_require(call, view.stride[d] || view.extent[d] == 1, EK_ERROR_ARGUMENT,
                  "%s has stride 0 in dimension %d, so its elements cannot hold different values.", role, d);
  return view;
}

ek_any_view ek_la_indices(ek_la_call *call, const char *role, ek_any_view view) {
  ek_la_require(call, EK_IS_INTEGER_TYPE_(view.type) && (view.element_size == 4 || view.element_size == 8),
                EK_ERROR_ARGUMENT, "the elements of %s must be integers of 32 or 64 bits.", role);
  view.type = view.element_size == 4 ? EK_TYPE_INT32 : EK_TYPE_INT64;
  return checked(call, role, view, 1);
}

void ek_la_require_length(ek_la_call *call, const char *role, const ek_any_view *vector, ek_index length,
                          const char *because) {
  ek_la_require(call, vector->extent[0] == length, EK_ERROR_ARGUMENT,
                "%s has %" PRId64 " elements, but needs %" PRId64 " to match %s.", role, vector->extent[0], length,
                because);
}

static bool is_empty(const ek_any_view *view) { return !ek_product_(view->extent, view->rank); }

/* The distance in bytes from the first element to the last along a dimension. A missing dimension has extent 0. */
static ek_index reach(const ek_any_view *view, int d) {
  return view->extent[d] > 1 ? (view->extent[d] - 1) * view->stride[d] * (ek_index)view->element_size : 0;
}

/* Counts from the view's lowest element, in steps of the longer stride and then of the shorter. */
static bool has_element_at(const ek_any_view *view, intptr_t address) {
  ek_index rest = address - (intptr_t)view->data;
  for (int d = 0; d < 2; d++) rest -= ek_la_min(reach(view, d), 0);
  if (rest < 0) return false;
  const int outer = imaxabs(view->stride[1]) > imaxabs(view->stride[0]);
  for (int k = 0; k < 2; k++) {
    const int d = outer ^ k;
    const ek_index step = imaxabs(view->stride[d]) * (ek_index)view->element_size;
    if (reach(view, d)) rest -= ek_la_min(rest / step, view->extent[d] - 1) * step;
  }
  return rest == 0;
}

static bool has_corner_of(const ek_any_view *view, const ek_any_view *other) {
  for (int corner = 0; corner < 1 << other->rank; corner++)
    if (has_element_at(view, (intptr_t)other->data + corner % 2 * reach(other, 0) + corner / 2 * reach(other, 1)))
      return true;
  return false;
}

void ek_la_require_apart(ek_la_call *call, const char *roles, const ek_any_view *a, const ek_any_view *b) {
  if (call->status || is_empty(a) || is_empty(b)) return;
  ek_la_require(call, !has_corner_of(a, b) && !has_corner_of(b, a), EK_ERROR_ARGUMENT,
                "%s overlap. Give the output memory of its own.", roles);
}

ek_any_view ek_la_temporary(ek_la_call *call, const char *label, ek_any_view shape) {
  assert(call->temporary_count < (int)(sizeof call->temporaries / sizeof *call->temporaries));
  const ek_options options = {.exec = call->exec, .no_zero = true, .pad = shape.rank > 1};
  EK_STEP_OF(call, ek_alloc_any(&shape, label, options, shape));
  if (!call->status) call->temporaries[call->temporary_count++] = shape.handle;
  return shape;
}

ek_any_view ek_la_vector(ek_la_call *call, const char *label, ek_index length) {
  return ek_la_temporary(call, label, ek_any_shape(call->type, ek_la_real_size(call->type), 1, &length));
}
