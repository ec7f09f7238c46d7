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
  bool reports;            /* it may call ek_report_error */
  bool writes;             /* it may write memory other than its results */
  bool partials_in_memory; /* they are too large for registers, or hold arrays, so they are in the workspace */
} ek_kernel_facts;

ek_kernel_facts ek_source_facts(const ek_plan *plan, const ek_target *target);

/* Whether the kernel may use this EK_GLOBAL of its translation unit. */
bool ek_source_uses_global(const ek_plan *plan, const ek_target *target, const char *name);

/* Appends what a C identifier, or a path such as "mesh.x", is called in the translation. */
void ek_source_spell(ek_text *text, const ek_target *target, const char *name);

/* Appends the whole input of the device compiler, in this order: `defines`; the vendor's C prelude;
 * <einkorn/kernel/kernel.h>; the other kernel headers that the rest needs; the regions, as namespace ek_user; and
 * `entry`, at global scope and free of the user's macros. A function with no annotation is a device function. */
ek_status ek_source_assemble(ek_text *source, const ek_target *target, const ek_kernel_site *kernel,
                             const char *defines, const char *entry);

#endif
