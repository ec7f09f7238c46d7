/* A command on the host is complete on return, and a large copy or set is divided as a launch over it would be. */
#include "backends/host/host.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* Less than this for each thread is quicker done than handed over. */
enum { BYTES_PER_WORKER = 64 << 10, PAGE = 4096 };

/* Workers are contiguous, as a launch's are, so a page is first touched by the thread that will use it. */
static void move_worker(void *context, int worker, int workers) {
  const ek_command *const command = context;
  const ek_index pages = ek_divide_up((ek_index)command->size, PAGE);
  const ek_index from = ek_part_begin(pages, worker, workers) * PAGE;
  const size_t size =
      (size_t)(ek_min_index(ek_part_begin(pages, worker + 1, workers) * PAGE, (ek_index)command->size) - from);
  if (command->kind == EK_COMMAND_SET)
    memset((char *)command->to.data + from, command->byte, size);
  else
    memcpy((char *)command->to.data + from, (const char *)command->from.data + from, size);
}

ek_status ek_host_submit(ek_exec *exec, const ek_command *command) {
  ek_job *const job = command->job;
  if (!job) {
    ek_command move = *command;
    const ek_index workers = ek_clamp_index((ek_index)(move.size / BYTES_PER_WORKER), 1, exec->device->concurrency);
    exec->backend->parallel(move_worker, &move, (int)workers);
    return EK_OK;
  }
  if (job->globals) ek_job_swap_globals(job);
  const ek_status status = (job->plan->kernel->pattern == EK_SCAN_ ? ek_host_run_scan : ek_host_run_items)(exec, job);
  if (job->globals) ek_job_swap_globals(job);
  return status;
}

void ek_host_set_limits(ek_device *device, int threads) {
  device->concurrency = threads;
  device->max_team_size = device->max_vector_size = 1;
  device->fast_scratch = 256 << 10; /* within any current core's second-level cache */
}

ek_status ek_host_buffer_alloc(ek_host_buffer *buffer, size_t size, const ek_job *job) {
  buffer->data = size <= sizeof buffer->small ? buffer->small : aligned_alloc(64, ek_round_up(size, 64));
  if (buffer->data) return EK_OK;
  return ek_error_set(EK_ERROR_MEMORY,
                      "kernel '%s' needs %zu bytes of host memory for its scratch and partial results, "
                      "and there is not that much.",
                      job->plan->site.name, size);
}

void ek_host_buffer_free(ek_host_buffer *buffer) {
  if (buffer->data != buffer->small) free(buffer->data);
}
