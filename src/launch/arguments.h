/* Checking a launch's arguments against the queue that will run it. Errors are set, not raised. */
#ifndef EK_LAUNCH_ARGUMENTS_H
#define EK_LAUNCH_ARGUMENTS_H

#include "runtime/job.h"
#include "runtime/queue.h"

/* No processor has this much memory, and sums of such sizes cannot overflow. */
#define EK_MOST_BYTES ((ek_index)1 << 44)

/* Turns each result and scratch argument from what the user passed into what the kernel reads, and sizes both. */
ek_status ek_arguments_lay_out(ek_job *job, const ek_exec *exec);

/* The part of that for the result which is the job's argument `k`. */
ek_status ek_result_lay_out(ek_job *job, int k, const ek_exec *exec);

/* Refuses memory that is stale or out of the queue's reach, changing nothing. Says whether any view is dual. */
ek_status ek_arguments_check(bool *has_dual, const ek_job *job, const ek_exec *exec);

/* Points each dual view at the queue's side. If the job is about to run, also brings that side up to date. */
ek_status ek_arguments_use_duals(ek_job *job, ek_exec *exec, bool about_to_run);

/* Whether this came from ek_into or ek_into_array on this thread, so that only a launch can deliver to it. */
bool ek_result_is_parked(const void *result);

#endif
