/* Reading one element is a copy of rank 0, so it is ordered, and syncs a dual view, as any copy is. */
#include "base/describe.h"
#include "base/error.h"
#include "launch/arguments.h"
#include "view/check.h"
#include "view/copy.h"

static ek_status get(ek_exec *exec, void *to, const ek_any_view *view, const ek_index *index, const char *call) {
  ek_block_info info;
  const ek_status status = ek_check_view(&info, view, call);
  if (status) return status;
  if (!to) return ek_error_set(EK_ERROR_ARGUMENT, "%s: the address of the variable is NULL.", call);
  if (ek_result_is_parked(to))
    return ek_error_set(EK_ERROR_ARGUMENT, "%s takes a variable, not ek_into. Use ek_copy to fill a view.", call);
  if (!index && ek_count_of(view) != 1)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: view \"%s\" has extents %s. Give the indices of one element.", call,
                        info.label, ek_describe_tuple(view->extent, view->rank).text);
  ek_index offset = 0;
  for (int d = 0; index && d < view->rank; d++) {
    if (index[d] < view->begin[d] || index[d] >= view->begin[d] + view->extent[d])
      return ek_error_set(EK_ERROR_BOUNDS, "%s: index %s is outside view \"%s\", which has extents %s from %s.", call,
                          ek_describe_tuple(index, view->rank).text, info.label,
                          ek_describe_tuple(view->extent, view->rank).text,
                          ek_describe_tuple(view->begin, view->rank).text);
    offset += (index[d] - view->begin[d]) * view->stride[d];
  }
  ek_any_view element = ek_any_shape(view->type, view->element_size, 0, NULL), variable = element;
  element.data = (char *)view->data + offset * (ek_index)view->element_size;
  element.handle = view->handle;
  variable.data = to;
  ek_place place = {EK_HOST, NULL};
  const ek_status opened = exec ? ek_place_open(&place, to, call) : EK_OK;
  if (opened) return opened;
  variable.handle = ek_handle_for_wrapped(place);
  return ek_view_copy(exec, variable, element, call);
}

ek_status ek_get_any(void *to, ek_any_view view, const ek_index *index) {
  return ek_error_raise(get(NULL, to, &view, index, "ek_get"));
}

ek_status ek_get_on_any(ek_exec *exec, void *to, ek_any_view view, const ek_index *index) {
  const ek_status status = ek_require_exec(exec, "ek_get_on");
  return ek_error_raise(status ? status : get(exec, to, &view, index, "ek_get_on"));
}
