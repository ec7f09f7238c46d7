/* A GPU from opening to closing: its limits, its memory, and what its driver's errors mean to the user. */
#include "backends/gpu/gpu.h"

#include "backends/gpu/ahead.h"
#include "backends/gpu/tuner/candidates.h"
#include "backends/gpu/tuner/tuner.h"
#include "base/error.h"
#include "base/settings.h"
#include "memory/check.h"

#include <stdlib.h>
#include <string.h>

static ek_status attach(ek_gpu *gpu, ek_device *device) {
  const ek_status status = gpu->driver->open(&gpu->context, &gpu->target, device);
  if (status) return status;
  gpu->fault = ek_gpu_allocate(device, EK_PINNED, sizeof *gpu->fault);
  if (!gpu->fault)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "%s cannot be opened: no host memory can be pinned.", device->name);
  memset(gpu->fault, 0, sizeof *gpu->fault);

  const ek_target *const target = &gpu->target;
  device->concurrency = target->multiprocessors * target->multiprocessor_threads;
  device->peak_bandwidth = target->peak_bandwidth;
  device->max_team_size = target->max_block_threads;
  device->max_vector_size = target->warp;
  device->fast_scratch = ek_target_fast_scratch(target);
  return EK_OK;
}

ek_status ek_gpu_open(ek_device *device, const ek_driver *driver) {
  ek_gpu *const gpu = calloc(1, sizeof *gpu);
  if (!gpu) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to open %s.", device->name);
  gpu->device = device;
  gpu->driver = driver;
  device->state = gpu;
  const ek_status status = attach(gpu, device);
  if (status) free(gpu);
  return status;
}

void ek_gpu_close(ek_device *device) {
  ek_gpu *const gpu = device->state;
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  ek_tuners_close(gpu);
  ek_ahead_close(gpu);
  ek_variants_unload(gpu);
  gpu->driver->deallocate(gpu->context, EK_PINNED, gpu->fault);
  ek_gpu_leave(gpu, previous);
  free(gpu);
}

const ek_backend *ek_gpu_target_for(ek_target *target, const char *list) {
  char arch[sizeof target->arch] = "";
  memcpy(arch, list, ek_min_size(strcspn(list, ","), sizeof arch - 1));
  for (const ek_backend *const *backend = ek_backends; *backend; backend++)
    if ((*backend)->target_for && (*backend)->target_for(target, arch)) return *backend;
  (void)ek_automatic_gpu->target_for(target, arch);
  return NULL;
}

/* An architecture that is nobody's is left to the usual compiler to refuse. */
ek_status ek_gpu_verify(const ek_job *job, const ek_backend *backend) {
  ek_target target;
  const ek_backend *const owner = ek_gpu_target_for(&target, ek_config.arch);
  if (backend != (owner ? owner : ek_automatic_gpu)) return EK_OK;
  const ek_variant *made = NULL;
  const ek_status status = ek_variant_verify(&made, job, &target);
  return made && ek_config.tune == EK_TUNE_ALL ? ek_candidates_verify(made, job, &target) : status;
}

void *ek_gpu_enter_device(ek_device *device) { return ek_gpu_enter(device->state); }
void ek_gpu_leave_device(ek_device *device, void *previous) { ek_gpu_leave(device->state, previous); }

void *ek_gpu_allocate(ek_device *device, ek_space space, size_t size) {
  const ek_gpu *const gpu = device->state;
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  void *const data = gpu->driver->allocate(gpu->context, space, size ? size : 1);
  ek_gpu_leave(gpu, previous);
  return data;
}

void ek_gpu_deallocate(ek_device *device, ek_space space, void *data, size_t size) {
  (void)size;
  const ek_gpu *const gpu = device->state;
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  gpu->driver->deallocate(gpu->context, space, data);
  ek_gpu_leave(gpu, previous);
}

#define UNUSABLE "The device is unusable until the program restarts."

/* The error for a kernel that has stopped itself, or EK_OK if none has. */
static ek_status explain_stop(const ek_gpu *gpu) {
  const ek_fault_ *const fault = gpu->fault;
  const char *const device = gpu->device->name;
  if (gpu->target.wave && !ek_gpu_has_stopped(gpu)) return EK_OK;
  if (fault->happened)
    return ek_report_bad_index(&(ek_bad_index){fault->kernel, fault->file, fault->line, fault->rank, fault->handle,
                                               fault->index, fault->begin, fault->extent});
  if (fault->overflowed && fault->stack_bytes)
    return ek_error_set(EK_ERROR_DEVICE,
                        "kernel '%s' overflowed its stack on %s, where a kernel that recurses has %d bytes for that "
                        "and as many for variable-length arrays. Use a loop, or a view as the stack. " UNUSABLE,
                        fault->kernel, device, fault->stack_bytes);
  if (fault->overflowed)
    return ek_error_set(EK_ERROR_DEVICE,
                        "kernel '%s' overflowed its stack on %s: its recursion and variable-length arrays take more "
                        "than %lld bytes. Raise EINKORN_STACK_SIZE. " UNUSABLE,
                        fault->kernel, device, (long long)ek_config.stack_size);
  if (*fault->assertion)
    return ek_error_set(EK_ERROR_DEVICE, "%s:%d: kernel '%s' failed the assertion `%s` on %s. " UNUSABLE, fault->file,
                        fault->line, fault->kernel, fault->assertion, device);
  if (fault->crowded_lanes)
    return ek_error_set(EK_ERROR_DEVICE,
                        "kernel '%s' has %d lanes that run in lockstep on %s and each want a token, and there are %d. "
                        "Allocate at least %d, or acquire one for the team under EK_SINGLE. " UNUSABLE,
                        fault->kernel, fault->crowded_lanes, device, fault->tokens, gpu->target.wave);
  if (fault->stopped)
    return ek_error_set(EK_ERROR_DEVICE, "kernel '%s' reached a trap on %s. " UNUSABLE, fault->kernel, device);
  return EK_OK;
}

ek_status ek_gpu_fail(const ek_gpu *gpu, ek_driver_result result, const char *doing) {
  const ek_driver_error error = gpu->driver->classify(result);
  if (error == EK_DRIVER_SHUT_DOWN) /* first, because the fault report has gone with the driver's memory */
    return ek_error_set(EK_ERROR_STATE,
                        "%s failed while %s, because the program is exiting and the driver has shut down. "
                        "Register the exit handler after ek_init, or do this before exiting.",
                        gpu->device->name, doing);
  const ek_status stop = explain_stop(gpu);
  if (stop) return stop;
  const char *const kernel = gpu->last_kernel;
  if (!kernel || error != EK_DRIVER_KERNEL_FAULT)
    return ek_error_set(error == EK_DRIVER_OUT_OF_MEMORY ? EK_ERROR_MEMORY : EK_ERROR_DEVICE, "%s failed while %s: %s.",
                        gpu->device->name, doing, gpu->driver->explain(result));
  return ek_error_set(
      EK_ERROR_DEVICE,
      "kernel '%s', or one launched before it, faulted on %s: %s. The device is unusable until the program "
      "restarts.\nEINKORN_SYNC=1 finds the kernel, and building with -DEK_CHECK finds a bad index.",
      kernel, gpu->device->name, gpu->driver->explain(result));
}
