/* NVRTC as a device compiler. None of this needs a GPU or a driver. */
#ifndef EK_BACKENDS_CUDA_COMPILER_H
#define EK_BACKENDS_CUDA_COMPILER_H

#include "backends/gpu/target.h"

extern const ek_dialect ek_cuda_dialect;

/* The target for an architecture such as "sm_90", or "compute_90" for PTX. What differs between GPUs is an H100's until
 * a driver says more. */
ek_target ek_cuda_target(const char *arch);

#endif
