/* What device code is compiled for: an architecture, its limits, and the compiler that makes its images. A target is
 * plain data that needs no GPU and no driver, so kernels can be compiled for a machine that is not at hand. */
#ifndef EK_BACKENDS_GPU_TARGET_H
#define EK_BACKENDS_GPU_TARGET_H

#include "base/digest.h"
#include "base/text.h"
#include "frontend/frontend.h"
#include "profile/spills.h"

#include <einkorn/kernel/view_types.h>
#include <stdatomic.h>

/* Compiled device code, in a form that only its vendor's driver reads. */
typedef struct ek_image {
  void *data; /* from malloc */
  size_t size;
  ek_digest key;        /* of all that decided it */
  bool cached, shipped; /* it came from the disk cache, or from the kernel file */
} ek_image;

/* One input of a device compiler, with the options that decide its arithmetic. */
typedef struct ek_device_source {
  ek_text text;
  bool contract; /* the compiler may fuse a product into a sum wherever it likes */
  bool fast_math;
  const atomic_bool *cancelled; /* NULL, or a flag on which the compiler may give up */
} ek_device_source;

typedef struct ek_target ek_target;

/* A device compiler. Any number of threads may call it at once. Errors are set, not raised. */
typedef struct ek_compiler {
  const ek_dialect *dialect;
  const char *source_suffix; /* of a dumped source, such as ".cu" */
  bool scratch_parameter;    /* it has no `extern __shared__`, so an entry point ends with a pointer to that memory */

  /* Adds to `key` all that decides an image but the source and the embedded headers: the compiler's build, its fixed
   * options and the architecture. It should not load the compiler, which a run from the disk cache never needs. */
  ek_status (*identify)(ek_digest *key, const ek_target *target);

  /* On failure it appends the compiler's whole log to `log`, and sets an error in terms of the kernel's C. */
  ek_status (*compile)(ek_image *image, ek_text *log, const ek_target *target, const ek_kernel_site *kernel,
                       const ek_device_source *source);

  /* Optional: what an image says of its spilled registers; all zeros if it does not say. */
  ek_spills (*spills)(const ek_image *image);
} ek_compiler;

struct ek_target {
  const ek_compiler *compiler;
  const struct ek_heuristics *heuristics; /* see tuning.h */
  char arch[64];                          /* in the compiler's spelling, such as "sm_90" */
  char macros[96];                        /* that the compiler defines for it, as #define lines */
  const char *image_suffix;               /* of a dumped image, such as ".cubin" */

  int warp;                   /* the lanes that shuffle together: a power of two, and the device loops' EK_WARP_ */
  int wave;                   /* the lanes that run in lockstep, which are whole warps; 0 if they are independent */
  int max_block_threads;      /* a power of two */
  int max_block_threads_z;    /* along that axis alone */
  ek_index max_blocks[3];     /* in one grid, along each axis */
  size_t max_argument_bytes;  /* for a kernel's arguments and globals, without what the launch adds */
  size_t max_shared_bytes;    /* for one block */
  size_t max_static_bytes;    /* the part of those that __shared__ variables may take */
  size_t max_recursion_bytes; /* of a thread's stack, whatever the setting says; 0 for no such limit */

  char model[96];                              /* the GPU's own name, or empty */
  int multiprocessors, multiprocessor_threads; /* both 0 where there is no GPU */
  double peak_bandwidth;                       /* in bytes a second; likewise */

  bool misses_host_writes; /* a running kernel may never see what the host writes to pinned memory */

  const char *shipped_arch;     /* which of the kernel file's images it runs, or NULL for none */
  bool no_compiler;             /* so it runs no others */
  struct ek_archive *collected; /* if not NULL, each image that is made for it is added there */
};

/* The shared memory of a block that is kept for a team's collectives and for the globals. */
enum { EK_RESERVED_SHARED_BYTES = 8 << 10 };

/* The most scratch that a team can have in shared memory. */
static inline size_t ek_target_fast_scratch(const ek_target *target) {
  return target->max_shared_bytes - EK_RESERVED_SHARED_BYTES;
}

/* Rounds down to whole warps. */
static inline ek_index ek_target_whole_warps(const ek_target *target, ek_index threads) {
  return threads & -(ek_index)target->warp;
}

#endif
