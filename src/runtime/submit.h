/* All work reaches a back end through ek_queue_submit. Errors are set, not raised. */
#ifndef EK_RUNTIME_SUBMIT_H
#define EK_RUNTIME_SUBMIT_H

#include "runtime/backend.h"

/* Queues the command, holds it back, or adds it to the graph that this thread is recording on `exec`. */
ek_status ek_queue_submit(ek_exec *exec, const ek_command *command);

/* Gives it to the back end, ahead of any work that is held. */
ek_status ek_queue_submit_now(ek_exec *exec, const ek_command *command);

/* Has the other back ends compile or record the job, as the settings 'verify' and 'record' ask. */
ek_status ek_verify_job(const ek_job *job, const ek_exec *exec);

/* What a graph has recorded. Each job is a clone that the list owns. */
typedef struct ek_recording {
  ek_exec *exec;
  ek_command *commands;
  size_t count, capacity;
} ek_recording;

/* Adds the command, with a clone of its job. */
ek_status ek_recording_add(ek_recording *recording, const ek_command *command);
void ek_recording_clear(ek_recording *recording);

/* Sends this thread's work on recording->exec to `recording`, or with NULL stops. Returns the previous one. */
ek_recording *ek_recording_swap(ek_recording *recording);

#endif
