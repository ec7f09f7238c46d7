/* An open GPU of any vendor. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_GPU_H
#define EK_BACKENDS_GPU_GPU_H

#include "backends/gpu/backend.h"
#include "backends/gpu/device/protocol.cuh"

/* A device's `state`. */
typedef struct ek_gpu {
  const ek_device *device;
  const ek_driver *driver;
  ek_driver_context *context;
  ek_target target;
  ek_fault_ *fault;                  /* pinned: where a checked kernel reports a bad index */
  _Atomic(const char *) last_kernel; /* to blame for a fault */
} ek_gpu;

/* Makes the GPU's context current on this thread. Leaving restores the caller's own, if it had another. */
static inline ek_driver_context *ek_gpu_enter(const ek_gpu *gpu) { return gpu->driver->enter(gpu->context); }

static inline void ek_gpu_leave(const ek_gpu *gpu, ek_driver_context *previous) {
  if (previous) (void)gpu->driver->enter(previous);
}

/* The error for a driver call that failed while `doing` something, perhaps because an earlier kernel had faulted. */
ek_status ek_gpu_fail(const ek_gpu *gpu, ek_driver_result result, const char *doing);

/* Whether a kernel has stopped itself with no trap, which the driver then knows nothing of. It stays true. */
static inline bool ek_gpu_has_stopped(const ek_gpu *gpu) {
  return gpu->target.wave && __atomic_load_n(&gpu->fault->stopped, __ATOMIC_ACQUIRE);
}

static inline ek_status ek_gpu_check(const ek_gpu *gpu, ek_driver_result result, const char *doing) {
  return result || ek_gpu_has_stopped(gpu) ? ek_gpu_fail(gpu, result, doing) : EK_OK;
}

#endif
