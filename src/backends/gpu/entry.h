/* The text of a kernel's entry point. Its parameters are the arguments, an ek_launch_, the packed globals if the
 * kernel uses any, and the address of each view for which ek_entry_restricts holds. */
#ifndef EK_BACKENDS_GPU_ENTRY_H
#define EK_BACKENDS_GPU_ENTRY_H

#include "backends/gpu/pins.h"
#include "backends/gpu/tuning.h"

/* All that the text depends on. */
typedef struct ek_entry {
  const ek_plan *plan;
  const ek_target *target;
  const ek_traits *traits;
  ek_kernel_facts facts;
  ek_tuning tuning;
  const ek_pins *pins; /* or NULL */
} ek_entry;

/* Whether the compiler is told that nothing else touches this argument. That sends the loads of an ek_in down the
 * read-only path, and lets loads pass the stores to another view. */
static inline bool ek_entry_restricts(const ek_traits *traits, const ek_kernel_facts *facts, const ek_field *arg) {
  return arg->kind == EK_PARAM_VIEW_ &&
         (arg->access == EK_READ ? traits->disjoint : traits->apart && facts->only_views);
}

/* These append the function's name, the macros that go before all other source, and the function. */
void ek_entry_name(ek_text *text, const ek_plan *plan);
void ek_entry_defines(ek_text *text, const ek_entry *entry);
void ek_entry_function(ek_text *text, const ek_entry *entry);

#endif
