/* The kernel file that ships with the program. It is read once, when a GPU back end starts, and is then constant until
 * ek_finalize. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_SHIPPED_H
#define EK_BACKENDS_GPU_SHIPPED_H

#include "backends/gpu/archive.h"
#include "backends/gpu/traits.h"

/* Reads the file that the setting 'kernels' names, or else any beside the program, where a bad one is only a
 * warning. */
ek_status ek_shipped_open(void);
void ek_shipped_close(void);

/* NULL if there is no file. */
ek_archive *ek_shipped(void);

/* Of the file's architectures, the one that `rate` puts highest for a GPU. A rating of 0 means that the GPU cannot run
 * it. NULL if it can run none; the error then says so, to follow the reason why there is no compiler. */
const char *ek_shipped_arch(int (*rate)(const char *arch, const void *gpu), const void *gpu);

/* For a back end whose GPUs each run one architecture. Has the target use the file's code for that, if there is any.
 * `no_compiler` says why nothing can be compiled, or is NULL; then the GPU needs that code, or this fails. */
ek_status ek_shipped_choose(ek_target *target, const char *no_compiler);

/* Copies out the image of the source that has this digest, if the file has one for `arch`. NULL is any. */
bool ek_shipped_image(ek_image *image, const char *arch, ek_digest source);

/* The error for a kernel that cannot run, because there is no compiler and the file has no image for it. */
ek_status ek_shipped_refuse(const ek_plan *plan);

/* For a variant that had to be compiled: warns, once in a run, if the file was meant to have it. */
void ek_shipped_warn_if_stale(const ek_plan *plan, const ek_traits *traits);

#endif
