/* Finding and opening NVIDIA GPUs. Each runs in its primary context, which the CUDA runtime and every library on it
 * share, so memory and streams pass freely between Einkorn and those. */
#include "backends/cuda/compiler.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/libcuda.h"
#include "backends/cuda/nvrtc.h"
#include "backends/gpu/shipped.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

/* Team kernels rely on the lanes of a warp making progress independently. */
enum { OLDEST_CAPABILITY = 70 };

/* Why NVRTC cannot be used, or "" if it can. Each start sets it. */
static char without_nvrtc[1024];

static int attribute(int handle, unsigned which) {
  int value = 0;
  ek_cu.cuDeviceGetAttribute(&value, which, handle);
  return value;
}

/* The compute capability, as in the name of its architecture: 90 for sm_90. */
static int capability_of(int handle) {
  return 10 * attribute(handle, EK_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(handle, EK_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/* Among the GPUs that Einkorn supports; 0 if there is none. */
static int oldest_capability(int count) {
  int oldest = 0;
  for (int ordinal = 0, handle = 0; ordinal < count; ordinal++) {
    const int capability = ek_cu.cuDeviceGet(&handle, ordinal) ? 0 : capability_of(handle);
    if (capability >= OLDEST_CAPABILITY && (!oldest || capability < oldest)) oldest = capability;
  }
  return oldest;
}

ek_status ek_cuda_start(int *device_count) {
  ek_status status = ek_cu_open();
  if (status) return status;
  int count = 0;
  if (ek_cu.cuDeviceGetCount(&count) || !count) return ek_error_set(EK_ERROR_UNAVAILABLE, "the driver finds no GPU.");
  *device_count = count;
  int version = 0;
  ek_cu.cuDriverGetVersion(&version);
  if ((status = ek_shipped_open())) return status;
  status = ek_nvrtc_choose(version / 1000, oldest_capability(count));
  (void)snprintf(without_nvrtc, sizeof without_nvrtc, "%s", status ? ek_last_error() : "");
  return ek_shipped() ? EK_OK : status;
}

void ek_cuda_describe(ek_text *text, int ordinal) {
  int handle = 0, version = 0;
  char name[128] = "";
  size_t bytes = 0;
  ek_cu.cuDeviceGet(&handle, ordinal);
  ek_cu.cuDeviceGetName(name, sizeof name, handle);
  ek_cu.cuDeviceTotalMem(&bytes, handle);
  ek_cu.cuDriverGetVersion(&version);
  ek_text_printf(text, "%s, sm_%d, %d multiprocessors, %.1f GiB, driver for CUDA %d.%d", name, capability_of(handle),
                 attribute(handle, EK_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), (double)bytes / (1 << 30),
                 version / 1000, version % 1000 / 10);
}

ek_space ek_cuda_locate(const void *address, int *ordinal) {
  unsigned asked[] = {EK_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, EK_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      EK_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0, managed = 0;
  void *answers[] = {&type, &managed, ordinal};
  const ek_cu_pointer_query query = ek_cu_find_pointer_query();
  if (!query || query(3, asked, answers, (uintptr_t)address)) return EK_HOST;
  if (managed) return EK_SHARED;
  return type == EK_CU_MEMORYTYPE_DEVICE ? EK_DEVICE : type == EK_CU_MEMORYTYPE_HOST ? EK_PINNED : EK_HOST;
}

static ek_status refuse(const ek_device *device, ek_cu_result result) {
  return ek_error_set(EK_ERROR_UNAVAILABLE, "%s cannot be opened: %s.", device->name, ek_cu_explain(result));
}

typedef struct gpu_kind {
  int capability;
  bool integrated;
  const char *compiled_for; /* by NVRTC; NULL if that cannot serve it */
} gpu_kind;

/* How well an architecture of the kernel file suits the GPU, by the rules of ek_nvrtc_arch_for: its own machine code
 * best, then its family's, and then the newest PTX, unless NVRTC could do better than that. */
static int rate_arch(const char *arch, const void *kind) {
  const gpu_kind *const gpu = kind;
  const char *const digits = strchr(arch, '_');
  char *suffix = NULL;
  const long number = digits ? strtol(digits + 1, &suffix, 10) : 0;
  if (number <= 0 || number > gpu->capability || (*suffix && number != gpu->capability)) return 0;
  if (ek_starts_with(arch, "compute_")) return !gpu->compiled_for || !strcmp(arch, gpu->compiled_for) ? (int)number : 0;
  const bool runs = number == gpu->capability || (!gpu->integrated && number == gpu->capability / 10 * 10);
  return runs && ek_starts_with(arch, "sm_") ? gpu->capability + (int)number : 0;
}

/* A GPU needs NVRTC, or the kernel file, or both. */
static ek_status choose_code(ek_target *target, int capability, bool integrated) {
  char arch[sizeof target->arch], reason[sizeof without_nvrtc];
  const ek_status status = *without_nvrtc ? ek_error_set(EK_ERROR_UNAVAILABLE, "%s", without_nvrtc)
                                          : ek_nvrtc_arch_for(arch, sizeof arch, capability, integrated);
  if (status && !ek_shipped()) return status;
  (void)snprintf(reason, sizeof reason, "%s", status ? ek_last_error() : "");
  const char *const shipped = ek_shipped_arch(rate_arch, &(gpu_kind){capability, integrated, status ? NULL : arch});
  if (status && !shipped)
    return ek_error_set(status, "%s Make it again with --einkorn-arch=sm_%d.\nNor can kernels be compiled here: %s",
                        ek_last_error(), capability, reason);
  *target = ek_cuda_target(status ? shipped : arch);
  target->shipped_arch = shipped;
  target->no_compiler = status != EK_OK;
  return EK_OK;
}

static ek_status describe_target(ek_target *target, const ek_device *device, int handle) {
  const int capability = capability_of(handle);
  if (capability < OLDEST_CAPABILITY)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "%s is sm_%d, and Einkorn needs sm_%d or later.", device->name,
                        capability, OLDEST_CAPABILITY);
  const ek_status status = choose_code(target, capability, attribute(handle, EK_CU_DEVICE_ATTRIBUTE_INTEGRATED));
  if (status) return status;
  target->max_shared_bytes = (size_t)attribute(handle, EK_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  ek_cu.cuDeviceGetName(target->model, sizeof target->model, handle);
  target->multiprocessors = attribute(handle, EK_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  target->multiprocessor_threads = attribute(handle, EK_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  /* The clock is in kHz and the width in bits, and data moves on both edges of the clock. */
  target->peak_bandwidth = 2e3 * attribute(handle, EK_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                           attribute(handle, EK_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  return EK_OK;
}

/* The context is never released. The last release would reset it, and a CUDA-aware MPI, or any library that found it
 * current, may go on using it after ek_finalize without having retained it. */
ek_status ek_cuda_open(ek_driver_context **context, ek_target *target, const ek_device *device) {
  int handle = 0;
  ek_cu_result result = ek_cu.cuDeviceGet(&handle, device->ordinal);
  const ek_status status = result ? refuse(device, result) : describe_target(target, device, handle);
  if (status) return status;
  ek_cu_context primary = NULL;
  result = ek_cu.cuDevicePrimaryCtxRetain(&primary, handle);
  *context = (ek_driver_context *)primary;
  return result ? refuse(device, result) : EK_OK;
}
