/* Queuing a kernel, and collecting results that go to host variables. The device posts the final result to pinned
 * memory and the host delivers from that, which saves both a copy and a synchronisation. */
#include "backends/gpu/replay.h"

#include "backends/gpu/padding.h"
#include "backends/gpu/tuner/tuner.h"
#include "base/aligned.h"
#include "base/error.h"
#include "base/settings.h"

#include <alloca.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A kernel that faults never posts, so now and then the wait asks the driver. Each spin takes about a nanosecond. */
enum { SPINS_BETWEEN_QUERIES = 1 << 16 };

/* A larger launch lasts longer than a graph could save, so it starts at once. */
enum { MOST_BATCHED_ITEMS = 1 << 22 };

/* Copies the arguments, keeping only the results that go to host variables, or only those that go to views. */
static void keep_results(void *args, const ek_job *job, bool on_host) {
  memcpy(args, job->args, job->plan->kernel->args_size);
  for (int k = 0; k < job->plan->field_count && ek_field_is_result(&job->plan->fields[k]); k++)
    if ((job->host_results >> k & 1) != on_host) ((ek_result_ *)ek_field_in(args, &job->plan->fields[k]))->to = NULL;
}

/* A batch compares arguments byte by byte, so this copies them with zeros for all that has no meaning. */
static void *copy_without_padding(unsigned char *restrict to, void *args, const ek_job *job, const ek_target *target) {
  const unsigned char *const mask = ek_value_mask(job->plan, target), *const from = args;
  if (!mask || job->plan->site.merge) return args; /* a merged job starts from zeros */
  const size_t size = job->plan->kernel->args_size;
  for (size_t k = 0; k < size; k++) to[k] = from[k] & mask[k];
  memset(to, 0, ek_plan_unused_bytes(job->plan));
  return to;
}

static ek_launch_ describe(const ek_stream *stream, const ek_job *job, const ek_grid *grid) {
  ek_launch_ launch = {.rest = job->count != 0,
                       .batch = grid->batch,
                       .turn_lanes = grid->turn_lanes,
                       .workspace = stream->workspace,
                       .fault = stream->gpu->fault,
                       .report = stream->report,
                       .publish = grid->variant->facts.writes || ek_job_has_view_result(job),
                       .partial_size = job->record_size,
                       .team_scratch = job->team_scratch,
                       .thread_scratch = job->thread_scratch};
  for (int d = 0; d < job->rank && job->count; d++) {
    launch.lo[d] = job->lo[d], launch.extent[d] = job->hi[d] - job->lo[d];
    if (d < job->rank - 2) launch.rest *= launch.extent[d];
  }
  if (grid->variant->facts.prints) launch.print = stream->printer->reader.log;
  if (grid->variant->facts.deep_stack) launch.stack_bytes = (size_t)ek_config.stack_size;
  if (job->returns) launch.mailbox = stream->mailbox;
  if (grid->spilled_bytes) launch.scratch = stream->workspace + EK_WORKSPACE_HEADER_ + grid->workspace_bytes;
  return launch;
}

/* Covers the blocks with as many grids as the target's limits need. `launch` is among the parameters, and tells each
 * grid where it starts. */
static ek_driver_result launch_grids(ek_stream *stream, const ek_grid *grid, ek_launch_ *launch, ek_operation *call) {
  ek_driver_launch *const part = &call->launch;
  memcpy(part->threads, grid->threads, sizeof part->threads);
  part->dynamic_shared_bytes = grid->shared_bytes;
  for (int axis = 0; axis < 3;) {
    for (int k = 0; k < 3; k++)
      part->blocks[k] = (unsigned)ek_min_index(grid->blocks[k] - launch->first_block[k], grid->target->max_blocks[k]);
    const ek_driver_result result = ek_stream_perform(stream, call);
    if (result) return result;
    for (axis = 0; axis < 3 && (launch->first_block[axis] += part->blocks[axis]) == grid->blocks[axis]; axis++)
      launch->first_block[axis] = 0;
  }
  return 0;
}

/* Consecutive kernels mostly share arrays. So a launch of several waves starts at the end of its range where the last
 * one stopped, whose data is still in the cache. */
static bool turns_back(ek_stream *stream, const ek_job *job, const ek_grid *grid) {
  if (job->count < 2 * (ek_index)stream->device->concurrency || !ek_config.tune) return false;
  stream->ended_at_start = !stream->ended_at_start && ek_is_reversible(job->plan, &grid->variant->facts);
  return stream->ended_at_start;
}

static void add_parameter(ek_operation *call, void *value, size_t size) {
  call->launch.parameters[call->parameter_count] = value;
  call->parameter_sizes[call->parameter_count++] = size;
}

/* Queues one launch, with its parameters in the order of entry.c. A scan's workspace is cleared first. A launch that
 * the tuner times, or that is too large for a batch, goes to the driver alone. */
static ek_status enqueue(ek_stream *stream, const ek_job *job, ek_grid *grid, void *args) {
  ek_trial *const trial = ek_tune_launch(grid, job, stream->handle);
  const ek_plan *const plan = job->plan;
  const ek_variant *const variant = grid->variant;
  ek_launch_ launch = describe(stream, job, grid);
  launch.backwards = turns_back(stream, job, grid);
  const bool alone = trial || job->count > MOST_BATCHED_ITEMS;
  if (stream->batching) args = copy_without_padding(alloca(plan->kernel->args_size), args, job, grid->target);
  const size_t room = (size_t)plan->field_count + 3;
  ek_operation call = {.kernel = &variant->kernel,
                       .launch.parameters = (void **)alloca(room * sizeof(void *)),
                       .parameter_sizes = alloca(room * sizeof(size_t))};
  add_parameter(&call, args, plan->kernel->args_size);
  add_parameter(&call, &launch, sizeof launch);
  if (variant->facts.uses_globals) {
    void *const globals = alloca(plan->globals_size);
    ek_job_read_globals(job, globals);
    add_parameter(&call, globals, plan->globals_size);
  }
  for (int k = 0; k < plan->field_count; k++)
    if (ek_entry_restricts(variant->traits, &variant->facts, &plan->fields[k]))
      add_parameter(&call, ek_field_in(args, &plan->fields[k]), sizeof(void *));

  ek_driver_result result = 0;
  if (plan->kernel->pattern == EK_SCAN_ && grid->workspace_bytes)
    result = ek_stream_perform(
        stream, &(ek_operation){.to = stream->workspace + EK_WORKSPACE_HEADER_, .size = grid->workspace_bytes});
  if (alone && !result) result = ek_stream_drain(stream);
  if (trial) ek_trial_begin(trial, stream->driver, stream->handle);
  if (!result) result = launch_grids(stream, grid, &launch, &call);
  if ((alone || job->returns) && !result) result = ek_stream_drain(stream);
  if (trial) ek_trial_end(trial, stream->driver, stream->handle);
  if (result) return ek_gpu_fail(stream->gpu, result, "launching a kernel");
  if (stream->after_kernel) (void)stream->driver->record_event(stream->after_kernel, stream->handle);
  atomic_store_explicit(&stream->gpu->last_kernel, plan->site.name, memory_order_relaxed);
  return EK_OK;
}

/* Spins until each word of the result has been posted, and clears the mailbox. Once the stream is seen to be idle, a
 * word gets one more look before it counts as lost. */
static ek_status read_mailbox(const ek_stream *stream, uint32_t *total, size_t size) {
  for (size_t k = 0; k < EK_POSTED_WORDS_(size); k++) {
    uint64_t word = 0;
    bool stopped = false;
    for (unsigned spins = 1; !(word = __atomic_load_n(&stream->mailbox[k], __ATOMIC_ACQUIRE)); spins++) {
      if (stopped && ek_gpu_has_stopped(stream->gpu)) return ek_stream_wait(stream);
      if (stopped)
        return ek_error_set(EK_ERROR_DEVICE, "a kernel on %s ended without its result.", stream->device->name);
      if (spins % SPINS_BETWEEN_QUERIES) continue;
      const ek_driver_result result = stream->driver->query_stream(stream->handle);
      if (result && stream->driver->classify(result) != EK_DRIVER_NOT_READY) {
        ek_printer_flush(stream->printer, result);
        return ek_gpu_fail(stream->gpu, result, "waiting for a result");
      }
      stopped = !result;
    }
    total[k] = (uint32_t)word;
  }
  memset(stream->mailbox, 0, EK_POSTED_WORDS_(size) * sizeof *stream->mailbox);
  ek_printer_flush(stream->printer, 0);
  return ek_gpu_has_stopped(stream->gpu) ? ek_stream_wait(stream) : EK_OK;
}

static ek_status read_workspace(const ek_stream *stream, void *total, size_t size) {
  const ek_driver_result result =
      stream->driver->copy(stream->handle, total, stream->workspace + EK_WORKSPACE_HEADER_, size);
  return result ? ek_gpu_fail(stream->gpu, result, "reading a result") : ek_stream_wait(stream);
}

static ek_status launch_and_collect(ek_stream *stream, const ek_job *job, ek_grid *grid) {
  _Alignas(EK_MAX_ALIGNMENT_) uint32_t posted[EK_POSTED_WORDS_(EK_REGISTER_PARTIAL_)];
  const bool in_memory = grid->variant->facts.partials_in_memory;
  void *const total = in_memory ? ek_allocate_aligned(job->record_size) : posted;
  if (!total)
    return ek_error_set(EK_ERROR_MEMORY, "there is no host memory for the results of '%s'.", job->plan->site.name);

  void *const args = __builtin_alloca_with_align(job->plan->kernel->args_size, CHAR_BIT * EK_MAX_ALIGNMENT_);
  keep_results(args, job, false);
  ek_status status = enqueue(stream, job, grid, args);
  /* A scan knows its total before its other blocks have finished. */
  if (!status && job->plan->kernel->pattern == EK_SCAN_) status = ek_stream_wait(stream);
  if (!status)
    status =
        in_memory ? read_workspace(stream, total, job->record_size) : read_mailbox(stream, posted, job->record_size);
  if (!status) status = ek_report_take(stream->report);
  if (!status) {
    keep_results(args, job, true);
    job->plan->kernel->records(EK_RECORDS_FINISH_, args, NULL, total, 1, job->record_size);
  }
  if (in_memory) free(total);
  return status;
}

ek_status ek_stream_launch(ek_stream *stream, const ek_job *job) {
  ek_grid grid;
  ek_status status = ek_grid_for(&grid, job, stream->gpu);
  if (!status) status = ek_stream_reserve(stream, &grid, job);
  if (status) return status;
  return job->returns ? launch_and_collect(stream, job, &grid) : enqueue(stream, job, &grid, job->args);
}
