/* What a profiler can ask to be shown. Each member is NULL while nothing listens, and testing it is all that it then
 * costs. They are constant from ek_init to ek_finalize. */
#ifndef EK_RUNTIME_OBSERVER_H
#define EK_RUNTIME_OBSERVER_H

#include "runtime/backend.h"

typedef struct ek_observer {
  /* Takes the place of the back end's `submit`, and calls that itself. */
  ek_status (*submit)(ek_exec *exec, const ek_command *command);

  /* A block has just been made, or has died. It runs with the table of blocks locked. */
  void (*memory)(bool allocated, ek_place place, const char *label, const void *data, size_t size);
} ek_observer;

extern ek_observer ek_observing;

#endif
