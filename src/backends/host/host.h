/* Running commands on the host. A host back end consists of these functions and its own `parallel`.
 * Everything here finishes before it returns. */
#ifndef EK_BACKENDS_HOST_HOST_H
#define EK_BACKENDS_HOST_HOST_H

#include "runtime/backend.h"

#include <pthread.h>

/* For a back end's table. */
ek_status ek_host_submit(ek_exec *exec, const ek_command *command);
void ek_host_set_limits(ek_device *device, int threads);

/* Raises the stack size in `attributes` to what the main thread may use, up to the usual 8 MiB. Returns whether it was
 * less than that. */
bool ek_host_raise_stack_size(pthread_attr_t *attributes);

/* For ek_job_run, with the job as the context. The first runs every kind of kernel but scans. */
ek_status ek_host_run_items(const ek_running *running, void *context);
ek_status ek_host_run_scan(const ek_running *running, void *context);

/* Copies or sets the command's bytes from `from` up to `to`, on this thread. */
void ek_host_move(const ek_command *command, ek_index from, ek_index to);

/* Memory for one launch: on the stack if it fits, and aligned for any type. */
typedef struct ek_host_buffer {
  _Alignas(EK_MAX_ALIGNMENT_) char small[8192];
  char *data;
} ek_host_buffer;

ek_status ek_host_buffer_alloc(ek_host_buffer *buffer, size_t size, const ek_job *job);
bool ek_host_buffer_try(ek_host_buffer *buffer, size_t size); /* sets no error */
void ek_host_buffer_free(ek_host_buffer *buffer);

#endif
