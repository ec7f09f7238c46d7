/* A kernel's source, as the GPU code sees it: what its text tells, and its translation for a device compiler. No other
 * file of this folder calls the front end. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_SOURCE_H
#define EK_BACKENDS_GPU_SOURCE_H

#include "backends/gpu/target.h"
#include "runtime/plan.h"

/* What holds for every launch of a kernel. */
typedef struct ek_kernel_facts {
  bool loops;  /* the body has a loop, so an item may be long */
  bool uneven; /* the user wrote that loop, so items may also differ widely in length */
  bool uses_globals;
  bool reports; /* it may call ek_report_error */
  bool prints;
  bool deep_stack; /* it has recursion or a variable-length array */
  bool recursive, variable_arrays;
  bool writes;             /* it may write memory other than its results */
  bool partials_in_memory; /* they are too large for registers, or hold arrays, so they are in the workspace */
  bool tunable;            /* a tuner can change its code and its blocks with no effect on the results */
  bool only_views;         /* it is flat, its items are independent, and they reach memory through views alone */
  bool independent, interleavable; /* as in ek_facts */
} ek_kernel_facts;

ek_kernel_facts ek_source_facts(const ek_plan *plan, const ek_target *target);

/* Whether its blocks may take the range from its end. A reduction's tree would change. */
static inline bool ek_is_reversible(const ek_plan *plan, const ek_kernel_facts *facts) {
  return facts->independent && plan->kernel->pattern == EK_FLAT_ && !plan->kernel->acc_size;
}

/* What a thread may take for recursion and variable-length arrays. */
size_t ek_stack_bytes(const ek_kernel_facts *facts, const ek_target *target);

/* Only the first call for a kernel and a target does any work. */
const ek_translation *ek_source_translation(const ek_kernel_site *kernel, const ek_target *target);

/* Writes the whole input of the device compiler, in this order: `defines`; the headers that the kernel needs; its
 * translation, as namespace ek_user; and `entry`, at global scope. A function with no annotation is a device function.
 * `source` starts as zeros, but for `fast_math`. The caller frees its text, also after a failure. */
ek_status ek_source_assemble(ek_device_source *source, const ek_target *target, const ek_kernel_site *kernel,
                             const char *defines, const char *entry);

#endif
