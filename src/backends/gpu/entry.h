/* The text of a kernel's entry point. Its parameters are the arguments, an ek_launch_, the packed globals if the
 * kernel uses any, and the address of each view for which ek_traits_restrict holds. */
#ifndef EK_BACKENDS_GPU_ENTRY_H
#define EK_BACKENDS_GPU_ENTRY_H

#include "backends/gpu/tuning.h"

/* All that the text depends on. */
typedef struct ek_entry {
  const ek_plan *plan;
  const ek_target *target;
  const ek_traits *traits;
  ek_kernel_facts facts;
  ek_tuning tuning;
} ek_entry;

/* These append the function's name, the macros that go before all other source, and the function. */
void ek_entry_name(ek_text *text, const ek_entry *entry);
void ek_entry_defines(ek_text *text, const ek_entry *entry);
void ek_entry_function(ek_text *text, const ek_entry *entry);

#endif
