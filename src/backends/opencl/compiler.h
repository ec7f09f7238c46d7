/* Clang as a device compiler for SPIR-V. None of this needs a GPU or an OpenCL runtime. */
#ifndef EK_BACKENDS_OPENCL_COMPILER_H
#define EK_BACKENDS_OPENCL_COMPILER_H

#include "backends/gpu/target.h"

/* The only architecture. A device's driver compiles that further when a kernel is loaded. */
#define EK_OPENCL_ARCH "spirv64"

extern const ek_dialect ek_opencl_dialect;

/* False for any other architecture. What differs between devices is a Ponte Vecchio's until a driver says more. */
bool ek_opencl_target(ek_target *target, const char *arch);

/* What is left for a kernel's arguments and globals, of the bytes of parameters that a device takes. */
size_t ek_opencl_argument_bytes(size_t parameter_bytes);

#endif
