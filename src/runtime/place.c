/* Where memory is, and which processor reaches it. Only ek_place_open takes a lock. */
#include "base/error.h"
#include "runtime/device.h"

#include <stdio.h>

static const ek_place host_place = {EK_HOST, NULL};

bool ek_exec_reaches(const ek_exec *exec, ek_place place) {
  if (place.space == EK_DEVICE) return exec->device == place.device;
  return !exec->backend->discrete || (place.device && place.device->backend == exec->backend);
}

ek_place ek_place_for(const ek_exec *exec, ek_space space) {
  if (!exec->backend->discrete && (space == EK_PINNED || space == EK_SHARED)) exec = ek_default_exec();
  if (!exec->backend->discrete || space == EK_HOST) return host_place;
  return (ek_place){space == EK_DEFAULT_SPACE ? EK_DEVICE : space, exec->device};
}

/* Pinned and shared memory belong to the first open device of their back end. */
ek_place ek_place_of(const void *address) {
  ek_place place = host_place;
  ek_device *device = NULL;
  for (int number = 0; (device = ek_device_numbered(number)); number++) {
    if (!device->backend->discrete) continue;
    int ordinal = 0;
    const ek_space space = device->backend->locate(address, &ordinal);
    if (space == EK_HOST) continue;
    if (space != EK_DEVICE || ordinal == device->ordinal) return (ek_place){space, device};
    place.space = EK_DEVICE;
  }
  return place;
}

static bool has_open_device(const ek_backend *backend) {
  const ek_device *device = NULL;
  for (int number = 0; (device = ek_device_numbered(number)); number++)
    if (device->backend == backend) return true;
  return false;
}

ek_status ek_place_open(ek_place *place, const void *address, const char *call) {
  *place = ek_place_of(address);
  for (const ek_backend *const *backend = ek_backends; *backend && !place->device; backend++) {
    int ordinal = 0;
    const bool has_denied_it = place->space == EK_HOST && has_open_device(*backend);
    if (!(*backend)->discrete || has_denied_it || (*backend)->locate(address, &ordinal) != EK_DEVICE) continue;
    char name[48];
    (void)snprintf(name, sizeof name, "%s:%d", (*backend)->name, ordinal);
    const ek_status status = ek_device_open(&place->device, name);
    if (status)
      return ek_error_set(status, "%s: the pointer %p is in the memory of %s, but %s", call, address, name,
                          ek_last_error());
    place->space = EK_DEVICE;
  }
  return EK_OK;
}

ek_exec *ek_place_exec(ek_place place) {
  return place.space == EK_DEVICE || place.space == EK_SHARED ? place.device->exec : ek_host_exec();
}

const char *ek_place_name(ek_place place) {
  static _Thread_local char name[48];
  if (place.space == EK_PINNED) return "pinned memory";
  if (place.space == EK_SHARED) return "shared memory";
  if (place.space != EK_DEVICE) return "host memory";
  if (!place.device) return "the memory of a GPU that has no queue";
  (void)snprintf(name, sizeof name, "the memory of %s", place.device->name);
  return name;
}
