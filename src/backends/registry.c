/* The back ends in this build. A new one adds its folder and a line here. */
#include "runtime/backend.h"

extern const ek_backend ek_serial_backend, ek_threads_backend, ek_openmp_backend, ek_sim_backend, ek_cuda_backend,
    ek_hip_backend, ek_opencl_backend;

const ek_backend *const ek_backends[] = {
    &ek_serial_backend, &ek_threads_backend,
#ifdef EK_HAVE_OPENMP
    &ek_openmp_backend,
#endif
    &ek_sim_backend,    &ek_cuda_backend,    &ek_hip_backend, &ek_opencl_backend, NULL,
};

const ek_backend *const ek_automatic_gpu = &ek_cuda_backend, *const ek_automatic_cpu = &ek_threads_backend;
