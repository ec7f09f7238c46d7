/* From a kernel's regions to an image, through the kernel file and the disk cache. It needs no GPU and no driver, and
 * any number of threads may compile at once. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_COMPILE_H
#define EK_BACKENDS_GPU_COMPILE_H

#include "backends/gpu/target.h"

/* Of `kernel` it reads only the name, the file and the line. The caller frees image->data, which a failure leaves
 * alone.
 */
ek_status ek_gpu_compile_source(ek_image *image, const ek_target *target, const ek_kernel_site *kernel,
                                const ek_device_source *source);

/* The same after ek_source_assemble, for an image that is only read and never run. */
ek_status ek_gpu_compile(ek_image *image, const ek_target *target, const ek_kernel_site *kernel, const char *defines,
                         const char *entry);

/* Writes "<kernel>-<key><suffix>" in the folder of the setting 'dump-dir', if there is one. */
void ek_gpu_dump(const char *kernel, ek_digest key, const char *suffix, const void *bytes, size_t size);

#endif
