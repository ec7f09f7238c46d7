/* The CUDA driver behind the table of gpu/driver.h, and the entries of ek_backend that need no open GPU. */
#ifndef EK_BACKENDS_CUDA_DRIVER_H
#define EK_BACKENDS_CUDA_DRIVER_H

#include "backends/gpu/driver.h"

/* Usable once ek_cuda_start has succeeded. */
extern const ek_driver ek_cuda_driver;

/* devices.c */
ek_status ek_cuda_start(int *device_count);
void ek_cuda_describe(ek_text *text, int ordinal);
ek_space ek_cuda_locate(const void *address, int *ordinal);
ek_status ek_cuda_open(ek_driver_context **context, ek_target *target, const ek_device *device);

#endif
