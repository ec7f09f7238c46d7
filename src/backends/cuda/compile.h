/* From a kernel's regions to a CUBIN, through the disk cache. It needs no GPU and no driver. Callable from any thread;
 * errors are set, not raised. */
#ifndef EK_CUDA_COMPILE_H
#define EK_CUDA_COMPILE_H

#include "frontend/unit.h"

typedef struct ek_cubin {
  void *image; /* the caller frees it */
  size_t size;
  bool cached; /* it came from the disk */
} ek_cubin;

/* Compiles, in this order: `defines`; the C prelude; <einkorn/kernel/kernel.h>; the headers that the rest asks for (see
 * ek_headers_include); the regions, as namespace ek_user; and `entry`, at global scope and free of the user's macros.
 * A function with no annotation is a device function. `arch` is such as "sm_90". */
ek_status ek_cuda_compile(ek_cubin *out, const ek_kernel_site *kernel, const char *defines, const char *entry,
                          const char *arch);

/* Appends NVRTC's version and path, or fails with the reason why there is none. This loads it, which a run from the
 * disk cache need not: ek_nvrtc_identify only checks that it is there. */
ek_status ek_nvrtc_probe(ek_text *description);

#endif
