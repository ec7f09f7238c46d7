/* Finding and opening AMD GPUs. Memory and streams pass freely between Einkorn and any other user of the runtime. */
#include "backends/gpu/shipped.h"
#include "backends/hip/compiler.h"
#include "backends/hip/driver.h"
#include "backends/hip/hiprtc.h"
#include "backends/hip/libhip.h"
#include "base/error.h"

#include <stdio.h>

static int attribute(int ordinal, unsigned which) {
  int value = 0;
  ek_hip.hipDeviceGetAttribute(&value, which, ordinal);
  return value;
}

ek_status ek_hip_start(int *device_count) {
  const ek_status status = ek_hip_load();
  if (status) return status;
  int count = 0;
  const ek_hip_result result = ek_hip.hipGetDeviceCount(&count);
  if (result) return ek_error_set(EK_ERROR_UNAVAILABLE, "AMD's runtime reports: %s.", ek_hip_explain(result));
  if (!count) return ek_error_set(EK_ERROR_UNAVAILABLE, "AMD's runtime finds no GPU.");
  *device_count = count;
  return ek_shipped_open();
}

/* The version is 10^7 times the major number, and 10^5 times the minor. */
void ek_hip_describe(ek_text *text, int ordinal) {
  ek_hip_properties gpu = {.name = ""};
  int version = 0;
  ek_hip.hipGetDevicePropertiesR0600(&gpu, ordinal);
  ek_hip.hipRuntimeGetVersion(&version);
  ek_text_printf(text, "%s, %s, %d compute units, %.1f GiB, HIP %d.%d (experimental)", gpu.name, gpu.gcnArchName,
                 attribute(ordinal, EK_HIP_MULTIPROCESSORS), (double)gpu.totalGlobalMem / (1 << 30), version / 10000000,
                 version / 100000 % 100);
}

ek_space ek_hip_locate(const void *address, int *ordinal) {
  ek_hip_pointer_attributes found;
  const ek_hip_pointer_query query = address ? ek_hip_find_pointer_query() : NULL;
  if (!query || query(&found, address)) return EK_HOST;
  if (found.isManaged || found.type == EK_HIP_MANAGED_MEMORY) return EK_SHARED;
  if (found.type != EK_HIP_DEVICE_MEMORY) return found.type == EK_HIP_HOST_MEMORY ? EK_PINNED : EK_HOST;
  *ordinal = found.device;
  return EK_DEVICE;
}

/* Code that names no features, such as xnack, runs with any. */
ek_status ek_hip_open(ek_driver_context **context, ek_target *target, const ek_device *device) {
  const int ordinal = device->ordinal;
  ek_hip_properties gpu = {.name = ""};
  const ek_hip_result result = ek_hip.hipGetDevicePropertiesR0600(&gpu, ordinal);
  if (result)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "%s cannot be opened: %s.", device->name, ek_hip_explain(result));
  gpu.gcnArchName[strcspn(gpu.gcnArchName, ":")] = '\0';
  const int wave = attribute(ordinal, EK_HIP_WARP_SIZE);
  if (!ek_hip_target(target, gpu.gcnArchName) || target->wave != wave)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "%s is a %s with waves of %d lanes, which Einkorn does not know.",
                        device->name, gpu.gcnArchName, wave);

  (void)snprintf(target->model, sizeof target->model, "%.*s", (int)sizeof target->model - 1, gpu.name);
  target->max_shared_bytes = (size_t)attribute(ordinal, EK_HIP_BLOCK_SHARED_BYTES);
  target->multiprocessors = attribute(ordinal, EK_HIP_MULTIPROCESSORS);
  target->multiprocessor_threads = attribute(ordinal, EK_HIP_MULTIPROCESSOR_THREADS);
  /* The clock is in kHz and the width in bits. HBM3, which came with gfx942, moves four words in a cycle of it. */
  const bool has_hbm3 =
      !strncmp(target->arch, "gfx94", strlen("gfx94")) || !strncmp(target->arch, "gfx95", strlen("gfx95"));
  if (target->wave == 64)
    target->peak_bandwidth = (has_hbm3 ? 4e3 : 2e3) * attribute(ordinal, EK_HIP_MEMORY_CLOCK_RATE) *
                             attribute(ordinal, EK_HIP_MEMORY_BUS_WIDTH) / 8;
  *context = ek_hip_context(ordinal);
  ek_digest identity = 0;
  return ek_shipped_choose(target, ek_hiprtc_identify(&identity) ? ek_last_error() : NULL);
}
