/* General variants, which together serve every launch of a kernel. One assumes nothing about the arguments, takes its
 * constants as values, and leaves a team's size and scratch to the launch. It is compiled only for a loop order and a
 * vector size, and is slower than the variant that a launch would compile. */
#ifndef EK_BACKENDS_GPU_GENERAL_H
#define EK_BACKENDS_GPU_GENERAL_H

#include "backends/gpu/entry.h"

/* `traits` has room for those of any launch of the kernel. */
void ek_general_traits(ek_traits *traits, const ek_plan *plan, const ek_target *target, bool left, int vector_size);

/* ek_entry_defines and ek_entry_function, for general traits. */
void ek_general_entry(ek_text *defines, ek_text *function, const ek_entry *entry);

#endif
