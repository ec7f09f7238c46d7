/* The cuda back end: the vendor-neutral GPU code, over the CUDA driver and NVRTC. */
#include "backends/cuda/compiler.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/nvrtc.h"
#include "backends/gpu/backend.h"

static ek_status open_device(ek_device *device) { return ek_gpu_open(device, &ek_cuda_driver); }

static bool target_for(ek_target *target, const char *arch) {
  *target = ek_cuda_target(arch);
  return ek_starts_with(arch, "sm_") || ek_starts_with(arch, "compute_");
}

extern const ek_backend ek_cuda_backend;

static ek_status verify(const ek_job *job) { return ek_gpu_verify(job, &ek_cuda_backend); }

const ek_backend ek_cuda_backend = {
    .name = "cuda",
    .dialect = &ek_cuda_dialect,
    .start = ek_cuda_start,
    .describe = ek_cuda_describe,
    .open_device = open_device,
    .locate = ek_cuda_locate,
    .verify = verify,
    .target_for = target_for,
    .describe_compiler = ek_nvrtc_probe,
    EK_GPU_BACKEND_ENTRIES,
};
