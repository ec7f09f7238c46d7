/* Running a job on the calling thread, in an order that a GPU might choose and a CPU never would. The order depends on
 * the job alone. */
#ifndef EK_SIM_LAUNCH_H
#define EK_SIM_LAUNCH_H

#include "runtime/running.h"

/* Runs a clone and delivers its results. One job runs at a time. The error is set, not raised. */
ek_status ek_sim_run(ek_job *job, const ek_exec *exec);

#endif
