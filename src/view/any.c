/* Between typed view variables and ek_any_view. Nothing here needs ek_init. */
#include "base/describe.h"
#include "base/error.h"
#include "runtime/job.h"
#include "view/check.h"

ek_any_view ek_any_shape(ek_type type, size_t element_size, int rank, const ek_index *extent) {
  ek_any_view shape = {.element_size = element_size, .type = type, .rank = rank};
  for (int d = 0; extent && d < rank && d < EK_MAX_RANK; d++) shape.extent[d] = extent[d];
  return shape;
}

ek_any_view ek_view_load_(ek_view_ref_ from) {
  ek_packed_view *const variable = from.address;
  if (!variable) return ek_any_shape(from.type, from.element_size, from.rank, NULL);
  ek_any_view view = ek_any_shape(from.type, from.element_size, from.rank, ek_packed_extents(variable));
  view.data = variable->data;
  view.handle = variable->handle;
  view.read_only = from.read_only;
  for (int d = 0; d < from.rank; d++) {
    view.stride[d] = ek_packed_strides(variable, from.rank)[d];
    view.begin[d] = ek_packed_begins(variable, from.rank)[d];
  }
  return view;
}

ek_status ek_deliver_(void *variable, const ek_any_view *view, ek_status status) {
  if (status) return status;
  if (!variable) { /* the macros of 1.0 learn of this only here, after the view was made */
    if (view->handle != EK_BORROWED_(view->handle)) ek_handle_release(view->handle);
    return ek_fail_null("a call that sets a view", "the view");
  }
  ek_pack_view(variable, view);
  return EK_OK;
}

ek_status ek_view_store_(ek_view_ref_ to, ek_any_view view) {
  if (!to.address) return ek_fail_null("ek_view_from_any", "the view");
  if (to.type != view.type || to.element_size != view.element_size || to.rank != view.rank)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "ek_view_from_any: view \"%s\" has %s elements and rank %d, but the variable has %s and rank %d.",
                   ek_label_or_none(view.handle), ek_describe_type(view.type, view.element_size).text, view.rank,
                   ek_describe_type(to.type, to.element_size).text, to.rank);
  if (view.read_only && !to.read_only)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_view_from_any: view \"%s\" is read-only. Take it as an ek_const_view.",
                   ek_label_or_none(view.handle));
  return ek_deliver_(to.address, &view, EK_OK);
}
