/* What the host back ends have in common: submitting a command, which has finished when the call returns, and the
 * limits of a CPU. A large copy or set runs in parallel. */
#include "backends/host/host.h"

#include "base/aligned.h"
#include "base/error.h"
#include "runtime/checker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* With less than this for each thread, one thread finishes before the others would have started. */
enum { BYTES_PER_WORKER = 64 << 10, PAGE = 4096 };

void ek_host_move(const ek_command *command, ek_index from, ek_index to) {
  if (command->kind == EK_COMMAND_SET)
    memset((char *)command->to.data + from, command->byte, (size_t)(to - from));
  else
    memcpy((char *)command->to.data + from, (const char *)command->from.data + from, (size_t)(to - from));
}

/* Each worker takes a contiguous range, as in a launch, so a page is first touched by the thread that will use it. */
static void move_worker(void *context, int worker, int workers) {
  const ek_command *const command = context;
  const ek_index pages = ek_divide_up((ek_index)command->size, PAGE);
  ek_host_move(command, ek_part_begin(pages, worker, workers) * PAGE,
               ek_min_index(ek_part_begin(pages, worker + 1, workers) * PAGE, (ek_index)command->size));
}

ek_status ek_host_submit(ek_exec *exec, const ek_command *command) {
  ek_job *const job = command->job;
  if (!job) {
    EK_TELL_CHECKER(host_transfer, command);
    ek_command move = *command;
    const ek_index workers = ek_clamp_index((ek_index)(move.size / BYTES_PER_WORKER), 1, exec->device->concurrency);
    exec->backend->parallel(move_worker, &move, (int)workers);
    return EK_OK;
  }
  return ek_job_run(job, exec, job->plan->kernel->pattern == EK_SCAN_ ? ek_host_run_scan : ek_host_run_items, job);
}

void ek_host_set_limits(ek_device *device, int threads) {
  device->concurrency = threads;
  device->max_team_size = device->max_vector_size = 1;
  device->fast_scratch = 256 << 10; /* within any current core's second-level cache */
}

/* Under `ulimit -s unlimited`, which job scripts set to get more stack, glibc gives a new thread only 2 MiB. */
bool ek_host_raise_stack_size(pthread_attr_t *attributes) {
  enum { USUAL_STACK = 8 << 20 };
  struct rlimit limit;
  size_t size = 0;
  if (getrlimit(RLIMIT_STACK, &limit) || pthread_attr_getstacksize(attributes, &size)) return false;
  const size_t wanted = limit.rlim_cur < USUAL_STACK ? (size_t)limit.rlim_cur : USUAL_STACK;
  return size < wanted && !pthread_attr_setstacksize(attributes, wanted);
}

bool ek_host_buffer_try(ek_host_buffer *buffer, size_t size) {
  buffer->data = size <= sizeof buffer->small ? buffer->small : ek_allocate_aligned(size);
  return buffer->data != NULL;
}

ek_status ek_host_buffer_alloc(ek_host_buffer *buffer, size_t size, const ek_job *job) {
  if (ek_host_buffer_try(buffer, size)) return EK_OK;
  return ek_error_set(EK_ERROR_MEMORY,
                      "kernel '%s' needs %zu bytes of host memory for its scratch and partial results, "
                      "and there is not that much.",
                      job->plan->site.name, size);
}

void ek_host_buffer_free(ek_host_buffer *buffer) {
  if (buffer->data != buffer->small) free(buffer->data);
}
