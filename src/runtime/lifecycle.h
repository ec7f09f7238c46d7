/* Whether the library is running, from the first ek_init to the last ek_finalize. Only those call these functions. */
#ifndef EK_RUNTIME_LIFECYCLE_H
#define EK_RUNTIME_LIFECYCLE_H

#include "runtime/queue.h"

/* Makes these the queues of ek_default_exec and ek_host_exec, and lets ek_require_init pass. */
void ek_mark_initialized(ek_exec *chosen, ek_exec *host);
void ek_mark_finalized(void);

#endif
