/* From a kernel's regions to an image, through the kernel file and the disk cache. It needs no GPU and no driver, and
 * any number of threads may compile at once. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_COMPILE_H
#define EK_BACKENDS_GPU_COMPILE_H

#include "backends/gpu/target.h"

/* `defines` and `entry` are as for ek_source_assemble. The caller frees image->data, which a failure leaves alone. */
ek_status ek_gpu_compile(ek_image *image, const ek_target *target, const ek_kernel_site *kernel, const char *defines,
                         const char *entry);

#endif
