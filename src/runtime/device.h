/* Starting back ends and opening their devices, each at most once in a run. Errors are set, not raised. */
#ifndef EK_RUNTIME_DEVICE_H
#define EK_RUNTIME_DEVICE_H

#include "runtime/backend.h"

/* By a name such as "threads" or "cuda:1". A GPU back end with no number means the `device` setting. */
ek_status ek_device_open(ek_device **device, const char *name);

/* Starts the back end if it has not started. */
ek_status ek_backend_start(const ek_backend *backend, int *device_count);

/* The back end that a name begins with, or NULL. */
const ek_backend *ek_backend_named(const char *name);

/* Closes every device and stops every back end. Their queues must be closed already. */
void ek_devices_close(void);

#endif
