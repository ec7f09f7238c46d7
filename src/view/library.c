/* The calls of einkorn/host/library.h. Each raises at most one error, with no lock held. */
#include <einkorn/host/library.h>

#include "base/error.h"
#include "base/file.h"
#include "base/settings.h"
#include "launch/arguments.h"
#include "memory/dual.h"
#include "memory/scopes.h"
#include "runtime/device.h"
#include "runtime/hold.h"
#include "view/check.h"

ek_status ek_check_exec_(const ek_exec *exec, const char *call) { return ek_error_raise(ek_require_exec(exec, call)); }

ek_status ek_check_view_(ek_any_view view, const char *call) {
  ek_block_info info;
  return ek_error_raise(ek_check_view(&info, &view, call));
}

int ek_switch_setting_(const char *name) { return ek_settings_switch(name); }
bool ek_is_recording_(const ek_exec *exec) { return ek_queue_is_recording(exec); }
bool ek_is_into_(const void *result) { return ek_result_is_parked(result); }
const char *ek_last_label_(uint64_t handle) { return ek_label_or_none(handle); }

ek_exec *ek_home_exec_(uint64_t handle) {
  ek_block_info info;
  return ek_handle_lookup(&info, handle) ? ek_place_exec(info.place) : ek_host_exec();
}

void *ek_enter_device_(const ek_exec *exec) {
  return exec && ek_is_initialized() && exec->backend->enter ? exec->backend->enter(exec->device) : NULL;
}

void ek_leave_device_(const ek_exec *exec, void *previous) {
  if (previous) exec->backend->leave(exec->device, previous);
}

const char *ek_out_of_reach_(const ek_exec *exec, uint64_t handle) {
  ek_block_info info;
  if (!ek_handle_lookup(&info, handle) || info.dual || ek_exec_reaches(exec, info.place)) return NULL;
  return ek_place_name(info.place);
}

ek_status ek_access_(ek_any_view *view, ek_exec *exec, int access) {
  ek_status status = exec ? ek_queue_start_held(exec) : ek_queues_wait();
  if (!status && view) status = ek_dual_use_view(view, exec ? exec : ek_home_exec_(view->handle), access);
  return ek_error_raise(status);
}

ek_status ek_wrapped_handle_(uint64_t *handle, const char *device, ek_space space, const char *call) {
  ek_place place = {device ? space : EK_HOST, NULL};
  ek_status status = ek_require_init(call);
  if (!status && device && (status = ek_device_open(&place.device, device)))
    ek_error_set(status, "%s: the memory is on %s, but %s", call, device, ek_last_error());
  if (!status) *handle = ek_handle_for_wrapped(place);
  return ek_error_raise(status);
}

ek_status ek_save_bytes_(const char *path, const char *bytes, size_t size, const char *call) {
  const ek_status status = ek_replace_file(path, (ek_file_contents){.head = bytes, .head_size = size});
  return status ? ek_fail(status, "%s: cannot save \"%s\": %s", call, path, ek_last_error()) : EK_OK;
}

ek_status ek_replace_owner_(uint64_t fresh, uint64_t old) {
  const ek_status status = ek_block_succeed(fresh, old);
  if (!status) ek_scope_replace(fresh, old);
  return ek_error_raise(status ? status : ek_handle_release(old));
}
