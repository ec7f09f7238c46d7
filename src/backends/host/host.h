/* Running commands on the host. A host back end is these and its own way of running workers in parallel.
 * Everything here finishes before it returns. */
#ifndef EK_BACKENDS_HOST_HOST_H
#define EK_BACKENDS_HOST_HOST_H

#include "runtime/backend.h"

/* For a back end's table. */
ek_status ek_host_submit(ek_exec *exec, const ek_command *command);
void ek_host_set_limits(ek_device *device, int threads);

/* The two kinds of launch: items or teams that are independent but for a reduction, and scans. */
ek_status ek_host_run_items(const ek_exec *exec, const ek_job *job);
ek_status ek_host_run_scan(const ek_exec *exec, const ek_job *job);

/* Memory for one launch: on the stack if it fits, and aligned to a cache line. */
typedef struct ek_host_buffer {
  _Alignas(64) char small[8192];
  char *data;
} ek_host_buffer;

ek_status ek_host_buffer_alloc(ek_host_buffer *buffer, size_t size, const ek_job *job);
void ek_host_buffer_free(ek_host_buffer *buffer);

#endif
