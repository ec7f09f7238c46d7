/* The opencl back end: the vendor-neutral GPU code, over Intel's OpenCL drivers and Clang. */
#include "backends/gpu/backend.h"
#include "backends/opencl/compiler.h"
#include "backends/opencl/driver.h"
#include "backends/opencl/toolchain.h"

extern const ek_backend ek_opencl_backend;

static ek_status open_device(ek_device *device) { return ek_gpu_open(device, &ek_opencl_driver); }

static ek_status verify(const ek_job *job) { return ek_gpu_verify(job, &ek_opencl_backend); }

const ek_backend ek_opencl_backend = {
    .name = "opencl",
    .dialect = &ek_opencl_dialect,
    .start = ek_opencl_start,
    .describe = ek_opencl_describe,
    .open_device = open_device,
    .locate = ek_opencl_locate,
    .verify = verify,
    .target_for = ek_opencl_target,
    .describe_compiler = ek_toolchain_probe,
    EK_GPU_BACKEND_ENTRIES,
};
