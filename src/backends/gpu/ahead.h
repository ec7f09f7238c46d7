/* Variants that are compiled in the background, for ek_gpu_is_compiled. */
#ifndef EK_BACKENDS_GPU_AHEAD_H
#define EK_BACKENDS_GPU_AHEAD_H

#include "backends/gpu/variant.h"

/* After the background threads have stopped. */
void ek_ahead_close(const ek_gpu *gpu);

#endif
