/* Which processor reaches which memory. Every answer follows from the open devices alone, and takes no lock here. */
#include "runtime/backend.h"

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

ek_place ek_place_of(const void *address) {
  ek_device *device = NULL;
  for (int number = 0; (device = ek_device_numbered(number)); number++) {
    if (!device->backend->discrete) continue;
    int ordinal = 0;
    const ek_space space = device->backend->locate(address, &ordinal);
    if (space != EK_HOST && (space != EK_DEVICE || ordinal == device->ordinal)) return (ek_place){space, device};
  }
  return host_place;
}

ek_exec *ek_place_exec(ek_place place) {
  return place.space == EK_DEVICE || place.space == EK_SHARED ? place.device->exec : ek_host_exec();
}

const char *ek_place_name(ek_place place) {
  static _Thread_local char name[48];
  if (place.space == EK_PINNED) return "pinned memory";
  if (place.space == EK_SHARED) return "shared memory";
  if (place.space != EK_DEVICE) return "host memory";
  (void)snprintf(name, sizeof name, "the memory of %s", place.device->name);
  return name;
}
