/* The HIP runtime behind the table of gpu/driver.h, and the entries of ek_backend that need no open GPU. */
#ifndef EK_BACKENDS_HIP_DRIVER_H
#define EK_BACKENDS_HIP_DRIVER_H

#include "backends/gpu/driver.h"

/* Usable once ek_hip_start has succeeded. */
extern const ek_driver ek_hip_driver;

/* HIP has a current device in place of a context. These turn its number into one that is never NULL, and back. */
static inline ek_driver_context *ek_hip_context(int ordinal) {
  return (ek_driver_context *)(uintptr_t)(ordinal + 1); // NOLINT(performance-no-int-to-ptr)
}
static inline int ek_hip_ordinal(const ek_driver_context *context) { return (int)(uintptr_t)context - 1; }

/* devices.c */
ek_status ek_hip_start(int *device_count);
void ek_hip_describe(ek_text *text, int ordinal);
ek_space ek_hip_locate(const void *address, int *ordinal);
ek_status ek_hip_open(ek_driver_context **context, ek_target *target, const ek_device *device);

#endif
