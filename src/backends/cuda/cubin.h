/* What NVIDIA's machine code says of itself. It needs no GPU, and serves an image from any cache or file. */
#ifndef EK_BACKENDS_CUDA_CUBIN_H
#define EK_BACKENDS_CUDA_CUBIN_H

#include "backends/gpu/target.h"

/* All zeros for PTX, and for the code of a compiler that does not mark its spills: NVRTC 12.6 does, and 12.1 not. */
ek_spills ek_cubin_spills(const ek_image *image);

#endif
