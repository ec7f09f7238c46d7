/* Fibers: functions with stacks of their own, which run only while a thread resumes them. The sanitizers are told of
 * every switch, and a stack that overflows faults. */
#ifndef EK_SIM_FIBER_H
#define EK_SIM_FIBER_H

#include "base/span.h"

typedef struct ek_fiber ek_fiber;

/* `body` starts at the first resume and must not return. NULL if memory runs out. */
ek_fiber *ek_fiber_create(void (*body)(ek_fiber *self));

/* Abandons the fiber where it last paused. */
void ek_fiber_destroy(ek_fiber *fiber);

ek_span ek_fiber_stack(const ek_fiber *fiber);

/* Runs the fiber until it pauses. */
void ek_fiber_resume(ek_fiber *fiber);
void ek_fiber_pause(ek_fiber *self);

#endif
