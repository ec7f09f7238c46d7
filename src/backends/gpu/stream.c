/* A stream owns all that it holds but a foreign handle. Its workspace only grows, and only while it is idle. */
#include "backends/gpu/stream.h"

#include "backends/gpu/replay.h"
#include "base/error.h"
#include "memory/storage.h"

#include <stdlib.h>
#include <string.h>

enum {
  MAILBOX_BYTES = EK_POSTED_WORDS_(EK_REGISTER_PARTIAL_) * sizeof(uint64_t),
  WORKSPACE_GRANULE = 1 << 20,
};

static ek_status attach(ek_stream *stream, void *native) {
  const ek_gpu *const gpu = stream->gpu;
  stream->mailbox = ek_gpu_allocate(stream->device, EK_PINNED, MAILBOX_BYTES + sizeof *stream->report);
  if (!stream->mailbox)
    return ek_error_set(EK_ERROR_MEMORY, "no host memory can be pinned for a queue on %s.", stream->device->name);
  memset(stream->mailbox, 0, MAILBOX_BYTES + sizeof *stream->report);
  stream->report = (ek_report_box_ *)(stream->mailbox + MAILBOX_BYTES / sizeof *stream->mailbox);
  if (stream->kind == EK_STREAM_FOREIGN) {
    stream->handle = native;
    return stream->driver->check_stream(native, gpu->context, stream->device->name);
  }
  const bool blocking = stream->kind == EK_STREAM_BLOCKING;
  return ek_gpu_check(gpu, stream->driver->create_stream(&stream->handle, gpu->context, blocking), "creating a stream");
}

ek_status ek_stream_open(ek_stream **out, ek_device *device, ek_stream_kind kind, void *native) {
  ek_stream *const stream = malloc(sizeof *stream);
  if (!stream) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory for a queue on %s.", device->name);
  ek_gpu *const gpu = device->state;
  *stream =
      (ek_stream){.device = device, .gpu = gpu, .driver = gpu->driver, .kind = kind, .lock = PTHREAD_MUTEX_INITIALIZER};
  stream->own_printer =
      (ek_printer){.device = device, .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
  stream->printer = &stream->own_printer;
  const ek_status status = attach(stream, native);
  if (kind != EK_STREAM_FOREIGN) stream->printer->stream = stream->handle;
  if (status)
    ek_stream_close(stream);
  else
    *out = stream;
  return status;
}

static void free_buffer(const ek_stream *stream, ek_space space, void *data) {
  if (data) stream->driver->deallocate(stream->gpu->context, space, data);
}

void ek_stream_close(ek_stream *stream) {
  ek_printer_close(&stream->own_printer);
  if (stream->timings) ek_timings_close(stream);
  ek_replay_close(stream);
  if (stream->handle && stream->kind != EK_STREAM_FOREIGN) stream->driver->destroy_stream(stream->handle);
  free_buffer(stream, EK_DEVICE, stream->workspace);
  free_buffer(stream, EK_PINNED, stream->mailbox);
  free_buffer(stream, EK_PINNED, stream->staging);
  for (int k = 0; k < EK_STAGING_BUFFERS; k++)
    if (stream->staged[k]) stream->driver->destroy_event(stream->staged[k]);
  free(stream);
}

/* An exit handler may finalize after the driver's own has run. No work is left then. */
ek_status ek_stream_wait(const ek_stream *stream) {
  const ek_driver_result result = stream->driver->synchronize_stream(stream->handle);
  if (ek_driver_reports(stream->driver, result, EK_DRIVER_SHUT_DOWN)) return EK_OK;
  ek_printer_flush(stream->printer, result);
  return ek_gpu_check(stream->gpu, result, "waiting for a queue");
}

/* A copy to plain host memory has waited for the stream, so it returns an item's report as any wait does. */
static ek_status copy(ek_stream *stream, const ek_command *command) {
  const ek_status status = ek_stream_copy(stream, command);
  if (status || !ek_report_is_waiting(stream->report)) return status;
  return ek_place_of(command->to.data).space == EK_HOST ? ek_report_take(stream->report) : EK_OK;
}

/* Another library queues its work itself, so whatever a batch has gathered must be queued before that. */
static ek_status launch_foreign(ek_stream *stream, const ek_job *job) {
  const ek_status status = ek_gpu_check(stream->gpu, ek_stream_drain(stream), "launching a kernel");
  if (status) return status;
  const char *const problem = job->on_stream(job->args, stream->handle);
  if (problem)
    return ek_error_set(EK_ERROR_DEVICE, "'%s' failed on %s: %s.", job->plan->site.name, stream->device->name, problem);
  if (stream->after_kernel) (void)stream->driver->record_event(stream->after_kernel, stream->handle);
  return EK_OK;
}

ek_status ek_stream_submit(ek_stream *stream, const ek_command *command) {
  if (command->job && command->job->on_stream) return launch_foreign(stream, command->job);
  if (command->kind == EK_COMMAND_LAUNCH) return ek_stream_launch(stream, command->job);
  if (command->kind == EK_COMMAND_COPY) return copy(stream, command);
  const ek_operation set = {.to = command->to.data, .size = command->size, .byte = command->byte};
  return ek_gpu_check(stream->gpu, ek_stream_perform(stream, &set), "setting memory");
}

static ek_status reserve_workspace(ek_stream *stream, const ek_grid *grid, const ek_job *job) {
  const size_t bytes = grid->workspace_bytes + grid->spilled_bytes;
  if (!bytes || EK_WORKSPACE_HEADER_ + bytes <= stream->workspace_size) return EK_OK;
  ek_status status = ek_gpu_check(stream->gpu, ek_stream_drain(stream), "launching a kernel");
  if (!status) status = ek_stream_wait(stream);
  if (status) return status;
  free_buffer(stream, EK_DEVICE, stream->workspace);
  const size_t size = ek_round_up(EK_WORKSPACE_HEADER_ + bytes, WORKSPACE_GRANULE);
  stream->workspace = ek_gpu_allocate(stream->device, EK_DEVICE, size);
  if (!stream->workspace && ek_storage_trim(SIZE_MAX)) /* the block cache may hold the memory */
    stream->workspace = ek_gpu_allocate(stream->device, EK_DEVICE, size);
  stream->workspace_size = stream->workspace ? size : 0;
  if (!stream->workspace)
    return ek_error_set(EK_ERROR_MEMORY,
                        "kernel '%s' needs %zu bytes on %s for its scratch and partial results, and there "
                        "is not that much.",
                        job->plan->site.name, size, stream->device->name);
  return ek_gpu_check(stream->gpu, stream->driver->set(stream->handle, stream->workspace, 0, EK_WORKSPACE_HEADER_),
                      "clearing a workspace");
}

ek_status ek_stream_reserve(ek_stream *stream, const ek_grid *grid, const ek_job *job) {
  const ek_status status = grid->variant->facts.prints ? ek_printer_open(stream->printer) : EK_OK;
  return status ? status : reserve_workspace(stream, grid, job);
}

ek_status ek_stream_prepare(ek_stream *stream, const ek_command *command) {
  if (!command->job || command->job->on_stream) return EK_OK;
  ek_grid grid;
  const ek_status status = ek_grid_for(&grid, command->job, stream->gpu);
  return status ? status : ek_stream_reserve(stream, &grid, command->job);
}
