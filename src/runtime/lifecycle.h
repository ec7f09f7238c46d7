/* A run lasts from the first ek_init to the last ek_finalize, which alone call these, one at a time. */
#ifndef EK_RUNTIME_LIFECYCLE_H
#define EK_RUNTIME_LIFECYCLE_H

#include "runtime/queue.h"

/* Makes these the queues of ek_default_exec and ek_host_exec, and lets ek_require_init pass. */
void ek_mark_initialized(ek_exec *chosen, ek_exec *host);
void ek_mark_finalized(void);

#endif
