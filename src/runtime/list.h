/* Opening and closing queues. Errors are set, not raised. */
#ifndef EK_RUNTIME_LIST_H
#define EK_RUNTIME_LIST_H

#include "runtime/queue.h"

/* With `foreign`, on the caller's stream `native`. */
ek_status ek_queue_open(ek_exec **out, ek_device *device, bool foreign, void *native);

/* The queue must be idle. */
void ek_queue_close(ek_exec *exec);
void ek_queues_close(void);

/* From now on something else may reach device memory: see ek_queue_is_alone. A fault in the work that this waits for
 * goes to the next wait. */
void ek_queues_expose(void);

/* Whether this process is the child of a fork that came after a device's queue was opened. */
bool ek_queues_forked(void);

#endif
