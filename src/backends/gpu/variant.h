/* A variant: a kernel compiled for one set of traits, and loaded on one GPU. Finding it again takes no lock. Errors are
 * set, not raised. */
#ifndef EK_BACKENDS_GPU_VARIANT_H
#define EK_BACKENDS_GPU_VARIANT_H

#include "backends/gpu/entry.h"
#include "backends/gpu/gpu.h"

/* The variants of all GPUs, of every vendor, share their plan's one list. */
typedef struct ek_variant {
  ek_compiled link;
  const ek_gpu *gpu; /* NULL for one that was only verified */
  const ek_compiler *compiler;
  const ek_traits *asked;  /* the traits of the launches that it serves */
  const ek_traits *traits; /* those that it runs with: the same, unless it borrows a general variant's code */
  atomic_bool launched;
  ek_kernel_facts facts;
  ek_tuning tuning;
  ek_driver_kernel kernel;
  ek_spills spills;
  int resident_threads;           /* that the whole GPU can run at once, scratch aside */
  ek_digest key;                  /* of its image */
  struct ek_tuner *_Atomic tuner; /* NULL until a launch is large enough to tune */
} ek_variant;

/* Compiles and loads the variant if it is new. The GPU's context must be current. */
ek_status ek_variant_for(const ek_variant **out, const ek_job *job, const ek_gpu *gpu);
ek_status ek_variant_prepare(ek_plan *plan, const ek_gpu *gpu, const ek_traits *traits);

/* Compiles it with no GPU, and keeps nothing but what the disk cache and the target collect. */
ek_status ek_variant_compile(ek_plan *plan, const ek_target *target, const ek_traits *traits);

/* The same for a job's variant, which is remembered. `made` is NULL unless this is its first job. */
ek_status ek_variant_verify(const ek_variant **made, const ek_job *job, const ek_target *target);

/* For code that is compiled elsewhere: whether the variant is loaded, and loading it from its image. */
bool ek_variant_exists(const ek_plan *plan, const ek_gpu *gpu, const ek_traits *traits);
ek_status ek_variant_adopt(ek_plan *plan, const ek_gpu *gpu, const ek_traits *traits, const ek_image *image);

/* What a variant is compiled from before any tuning. */
ek_entry ek_untuned_entry(const ek_plan *plan, const ek_target *target, const ek_traits *traits);

/* The two ends of compiling, for a variant that is in no list. The caller frees source->text, also after a failure. */
ek_status ek_variant_source(ek_device_source *source, const ek_entry *entry);
ek_status ek_variant_load(ek_variant *variant, const ek_plan *plan, const ek_image *image);

/* Also tells the history which were launched. */
void ek_variants_unload(const ek_gpu *gpu);

#endif
