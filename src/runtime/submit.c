/* Submitting a command: it is recorded if this thread is recording a graph on the queue, may be held if the queue is
 * fused, and otherwise goes to the back end. On a host queue it first waits for its turn. */
#include "runtime/submit.h"

#include "base/error.h"
#include "base/settings.h"
#include "runtime/hold.h"
#include "runtime/observer.h"
#include "runtime/order.h"

#include <stdlib.h>

ek_observer ek_observing;

static _Thread_local struct {
  ek_recording *recording;
  int pauses;
} thread;

/* How many threads are recording. While none is, a launch need not look at thread-local storage, which is slower. */
static _Atomic int recorders;

ek_recording *ek_recording_swap(ek_recording *recording) {
  ek_recording *const previous = thread.recording;
  thread.recording = recording;
  recorders += (recording != NULL) - (previous != NULL);
  return previous;
}

bool ek_queue_is_recording(const ek_exec *exec) {
  if (!atomic_load_explicit(&recorders, memory_order_relaxed)) return false;
  return thread.recording && !thread.pauses && (!exec || thread.recording->exec == exec);
}

void ek_recording_pause(void) { thread.pauses++; }
void ek_recording_resume(void) { thread.pauses--; }

ek_status ek_recording_add(ek_recording *recording, const ek_command *command) {
  if (recording->count == recording->capacity) {
    const size_t capacity = 2 * recording->capacity + 16;
    ek_command *const commands = realloc(recording->commands, capacity * sizeof *commands);
    if (commands) recording->commands = commands, recording->capacity = capacity;
  }
  ek_command own = *command;
  if (recording->count == recording->capacity || (own.job && !(own.job = ek_job_clone(own.job))))
    return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to record another command.");
  recording->commands[recording->count++] = own;
  return EK_OK;
}

void ek_recording_clear(ek_recording *recording) {
  for (size_t k = 0; k < recording->count; k++) free(recording->commands[k].job);
  free(recording->commands);
  *recording = (ek_recording){0};
}

ek_status ek_verify_job(const ek_job *job, const ek_exec *exec) {
  ek_status status = EK_OK;
  for (const ek_backend *const *other = ek_backends; *other && !status; other++)
    if ((*other)->verify && *other != exec->backend) status = (*other)->verify(job);
  return status;
}

ek_status ek_queue_submit(ek_exec *exec, const ek_command *command) {
  if (ek_queue_is_recording(exec)) return ek_recording_add(thread.recording, command);
  return ek_queue_is_fused(exec) ? exec->hold->submit(exec, command) : ek_queue_submit_now(exec, command);
}

ek_status ek_queue_submit_now(ek_exec *exec, const ek_command *command) {
  const ek_backend *const backend = exec->backend;
  ek_turn turn;
  const bool takes_turn = !backend->discrete && !command->unordered;
  if (takes_turn) ek_turn_begin(&turn, exec);
  const ek_status status = ek_observing.submit ? ek_observing.submit(exec, command) : ek_backend_submit(exec, command);
  if (takes_turn) ek_turn_end(&turn);
  return status || !ek_config.sync || !backend->discrete ? status : ek_queue_wait(exec);
}

ek_status ek_queue_copy(ek_exec *exec, ek_bytes to, ek_bytes from, size_t size) {
  const ek_command command = {.kind = EK_COMMAND_COPY, .to = to, .from = from, .size = size};
  return size ? ek_queue_submit(exec, &command) : EK_OK;
}

ek_status ek_queue_set(ek_exec *exec, ek_bytes to, unsigned char byte, size_t size) {
  const ek_command command = {.kind = EK_COMMAND_SET, .to = to, .size = size, .byte = byte};
  return size ? ek_queue_submit(exec, &command) : EK_OK;
}

ek_status ek_queue_set_new(ek_exec *exec, void *data, unsigned char byte, size_t size) {
  const ek_command command = {.kind = EK_COMMAND_SET, .to = {data, 0}, .size = size, .byte = byte, .unordered = true};
  return size ? ek_queue_submit(exec, &command) : EK_OK;
}
