/* Changing a view's extents. The old memory is released only once the new is ready, so a failure loses nothing, and
 * work that is still queued sees the old elements. */
#include "base/error.h"
#include "memory/scopes.h"
#include "view/alloc.h"
#include "view/copy.h"

#include <string.h>

static ek_status keep_overlap(ek_any_view to, ek_any_view from, const char *call) {
  for (int d = 0; d < to.rank; d++)
    to.extent[d] = from.extent[d] = to.extent[d] < from.extent[d] ? to.extent[d] : from.extent[d];
  return ek_view_copy(NULL, to, from, call);
}

static ek_status change_extents(ek_any_view *view, const ek_index *extent, bool keep, const char *call) {
  if (!view) return ek_fail_null(call, "the view");
  if (!extent && view->rank) return ek_fail_null(call, "the extents");
  ek_block_info info;
  ek_status status = ek_check_view(&info, view, call);
  if (!status && !view->handle && !view->data)
    status = ek_error_set(EK_ERROR_ARGUMENT,
                          "%s: the view was never allocated. Call ek_alloc first; an extent may be 0.", call);
  if (!status && (info.wrapped || view->handle == EK_BORROWED_(view->handle)))
    status =
        ek_error_set(EK_ERROR_ARGUMENT, "%s: view \"%s\" does not own its memory. Pass the view that was allocated.",
                     call, info.label);
  if (!status) status = ek_handle_check_release(call, view->handle);
  if (status) return ek_error_raise(status);
  const size_t extents_size = (size_t)view->rank * sizeof *extent;
  if (keep && (!view->rank || memcmp(view->extent, extent, extents_size) == 0)) return EK_OK;

  ek_any_view changed = *view;
  if (view->rank) memcpy(changed.extent, extent, extents_size);
  ek_block_request request = ek_request_like(&info, info.label);
  request.no_zero = keep;
  for (int d = 0; d < view->rank; d++) request.no_zero &= extent[d] <= view->extent[d];
  status = ek_view_create(&changed, ek_order_of(view), !ek_is_contiguous_any(*view), request, call);
  if (!status && keep) status = keep_overlap(changed, *view, call);
  if (!status && keep) status = ek_block_succeed(changed.handle, view->handle);
  if (!status) ek_scope_replace(changed.handle, view->handle);
  if (!status) status = ek_handle_release(view->handle);
  return ek_view_finish(view, &changed, status);
}

ek_status ek_resize_any(ek_any_view *view, const ek_index *extent) {
  return change_extents(view, extent, true, "ek_resize");
}

ek_status ek_realloc_any(ek_any_view *view, const ek_index *extent) {
  return change_extents(view, extent, false, "ek_realloc");
}
