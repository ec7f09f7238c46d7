/* Queues that put their work off until somebody waits for it, and then run no more than was waited for. So whatever a
 * program does not wait for has not happened. These are the functions of backend.h. */
#ifndef EK_SIM_QUEUE_H
#define EK_SIM_QUEUE_H

#include "runtime/backend.h"

ek_status ek_sim_open_queue(ek_exec *exec, bool foreign, void *native);
void ek_sim_close_queue(ek_exec *exec);
void ek_sim_queues_stop(void);

ek_status ek_sim_submit(ek_exec *exec, const ek_command *command);
ek_status ek_sim_submit_timed(ek_exec *exec, const ek_command *command, ek_timer *timer);
ek_status ek_sim_wait_for(ek_exec *later, ek_exec *earlier);
ek_status ek_sim_fence(ek_exec *exec);
void ek_sim_settle(ek_exec *exec);
bool ek_sim_idle(ek_exec *exec);

#endif
