/* An open GPU and its memory. Errors are set, not raised. */
#ifndef EK_BACKENDS_CUDA_GPU_H
#define EK_BACKENDS_CUDA_GPU_H

#include "backends/cuda/device/protocol.cuh"
#include "backends/cuda/driver.h"
#include "runtime/backend.h"

/* A device's `state`. */
typedef struct ek_gpu {
  const ek_device *device;
  int handle;
  ek_cu_context context;
  char arch[16];
  int multiprocessors;
  size_t shared_memory; /* the most that one block can have */
  ek_fault_ *fault;     /* pinned */
  _Atomic(const char *) last_kernel;
} ek_gpu;

ek_status ek_gpu_start(int *device_count);
void ek_gpu_describe(ek_text *text, int ordinal);
ek_status ek_gpu_open(ek_device *device);
void ek_gpu_close(ek_device *device);

void *ek_gpu_allocate(ek_device *device, ek_space space, size_t size);
void ek_gpu_deallocate(ek_device *device, ek_space space, void *data, size_t size);
ek_space ek_gpu_locate(const void *address, int *ordinal);

/* Makes the GPU's context current on this thread. Leaving restores the caller's own, if it had another. */
static inline ek_cu_context ek_gpu_enter(const ek_gpu *gpu) {
  ek_cu_context previous = NULL;
  ek_cu.cuCtxGetCurrent(&previous);
  if (previous == gpu->context) return NULL;
  ek_cu.cuCtxSetCurrent(gpu->context);
  return previous;
}

static inline void ek_gpu_leave(ek_cu_context previous) {
  if (previous) ek_cu.cuCtxSetCurrent(previous);
}

/* The error for a driver call that failed while `doing` something, perhaps because an earlier kernel had faulted. */
ek_status ek_gpu_fail(const ek_gpu *gpu, ek_cu_result result, const char *doing);

static inline ek_status ek_gpu_check(const ek_gpu *gpu, ek_cu_result result, const char *doing) {
  return result ? ek_gpu_fail(gpu, result, doing) : EK_OK;
}

#endif
