/* A view that passes ek_check_view has a possible shape, and either live memory or no elements. */
#include "view/check.h"

#include "base/error.h"

bool ek_is_contiguous_any(ek_any_view view) {
  return view.rank >= 0 && view.rank <= EK_MAX_RANK && ek_is_packed(&view, ek_order_of(&view));
}

ek_status ek_check_view(ek_block_info *info, const ek_any_view *view, const char *call) {
  const ek_status status = ek_require_init(call);
  if (status) return status;
  if (ek_handle_lookup(info, view->handle)) return ek_check_shape(view, call);
  if (view->handle == EK_SCRATCH_HANDLE_)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s cannot take a scratch view. Loop over its elements instead.", call);
  if (view->handle)
    return ek_error_set(EK_ERROR_STALE,
                        "%s: view \"%s\" is stale: its memory was released, or it was never set. Keep an owner with "
                        "ek_retain for as long as it is used.",
                        call, ek_label_or_none(view->handle));
  if (ek_check_shape(view, call) || ek_count_of(view))
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the view was never allocated. Call ek_alloc or ek_wrap first.", call);
  *info = (ek_block_info){.place = {EK_HOST, NULL}, .label = "", .wrapped = true, .pageable = true, .exposed = true};
  return EK_OK;
}

const char *ek_label_or_none(uint64_t handle) {
  ek_block_info info;
  const char *label = ek_handle_lookup(&info, handle) ? info.label : ek_handle_last_label(handle);
  return label ? label : "";
}
