/* The hip back end: the vendor-neutral GPU code, over AMD's HIP runtime and hiprtc. */
#include "backends/gpu/backend.h"
#include "backends/hip/compiler.h"
#include "backends/hip/driver.h"
#include "backends/hip/hiprtc.h"

extern const ek_backend ek_hip_backend;

static ek_status open_device(ek_device *device) { return ek_gpu_open(device, &ek_hip_driver); }

static ek_status verify(const ek_job *job) { return ek_gpu_verify(job, &ek_hip_backend); }

const ek_backend ek_hip_backend = {
    .name = "hip",
    .dialect = &ek_hip_dialect,
    .start = ek_hip_start,
    .describe = ek_hip_describe,
    .open_device = open_device,
    .locate = ek_hip_locate,
    .verify = verify,
    .target_for = ek_hip_target,
    .describe_compiler = ek_hiprtc_probe,
    EK_GPU_BACKEND_ENTRIES,
};
