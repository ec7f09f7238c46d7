/* NVRTC's own words, but for its built-in functions, which device/c_math.cuh hides. */
#include "frontend/dialect.h"

#define VECTORS(T) " " #T "1 " #T "2 " #T "3 " #T "4"
#define INTEGER_VECTORS(T) VECTORS(T) VECTORS(u##T)

const ek_dialect ek_device_dialect = {
    .macros = "__CUDA_ARCH__",
    .pragmas = "pack unroll nv_diag_suppress",
    .names = "threadIdx blockIdx blockDim gridDim warpSize dim3" INTEGER_VECTORS(char) INTEGER_VECTORS(short)
        INTEGER_VECTORS(int) INTEGER_VECTORS(long) INTEGER_VECTORS(longlong) VECTORS(float) VECTORS(double),
};
