/* The padding in a kernel's constants. It holds whatever was on the stack, so it must not count as part of their
 * values.
 */
#ifndef EK_BACKENDS_GPU_PADDING_H
#define EK_BACKENDS_GPU_PADDING_H

#include "backends/gpu/target.h"
#include "runtime/plan.h"

/* A mask as long as the argument struct, which lasts as long as the plan: 0 for each bit that is known to be
 * padding, and otherwise 1. Only the first call does any work. NULL if memory runs out. */
const unsigned char *ek_value_mask(ek_plan *plan, const ek_target *target);

#endif
