/* A GPU's queues, as the runtime sees them. Each function makes the right context current around a call on a stream. */
#include "backends/gpu/replay.h"

/* The first queue to open is the device's own. It keeps in order with the vendor's default stream, so that a plain
 * call such as cudaMemcpy sees its work. */
ek_status ek_gpu_open_queue(ek_exec *exec, bool foreign, void *native) {
  const ek_gpu *const gpu = exec->device->state;
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  ek_stream *stream = NULL;
  const ek_stream_kind own = exec->device->exec ? EK_STREAM_NON_BLOCKING : EK_STREAM_BLOCKING;
  const ek_status status = ek_stream_open(&stream, exec->device, foreign ? EK_STREAM_FOREIGN : own, native);
  exec->queue = stream;
  ek_gpu_leave(gpu, previous);
  return status;
}

void ek_gpu_close_queue(ek_exec *exec) {
  const ek_gpu *const gpu = exec->device->state;
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  ek_stream_close(exec->queue);
  ek_gpu_leave(gpu, previous);
}

void *ek_gpu_native(ek_exec *exec) { return ((const ek_stream *)exec->queue)->handle; }

ek_status ek_gpu_submit(ek_exec *exec, const ek_command *command) {
  ek_stream *const stream = exec->queue;
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  pthread_mutex_lock(&stream->lock);
  const ek_status status = ek_stream_submit(stream, command);
  pthread_mutex_unlock(&stream->lock);
  ek_gpu_leave(stream->gpu, previous);
  return status;
}

/* A stream that its owner is capturing cannot take a graph. */
void ek_gpu_begin_batch(ek_exec *exec) {
  ek_stream *const stream = exec->queue;
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  pthread_mutex_lock(&stream->lock);
  stream->batching = stream->driver->patch_graph &&
                     (stream->kind != EK_STREAM_FOREIGN || !stream->driver->is_capturing(stream->handle));
  pthread_mutex_unlock(&stream->lock);
  ek_gpu_leave(stream->gpu, previous);
}

ek_status ek_gpu_end_batch(ek_exec *exec) {
  ek_stream *const stream = exec->queue;
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  pthread_mutex_lock(&stream->lock);
  stream->batching = false;
  const ek_status status = ek_gpu_check(stream->gpu, ek_stream_drain(stream), "launching a kernel");
  pthread_mutex_unlock(&stream->lock);
  ek_gpu_leave(stream->gpu, previous);
  return status;
}

static ek_status synchronize(ek_stream *stream) {
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  const ek_status status = ek_stream_wait(stream);
  if (stream->timings) ek_timings_report(stream);
  ek_gpu_leave(stream->gpu, previous);
  return status;
}

ek_status ek_gpu_fence(ek_exec *exec) {
  ek_stream *const stream = exec->queue;
  const ek_status status = synchronize(stream);
  return status ? status : ek_report_take(stream->report);
}

/* The driver repeats a fault at every wait, and an item's report stays in its box. */
void ek_gpu_settle(ek_exec *exec) { (void)synchronize(exec->queue); }

bool ek_gpu_idle(ek_exec *exec) {
  ek_stream *const stream = exec->queue;
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  const ek_driver_result result = stream->driver->query_stream(stream->handle);
  if (stream->timings) ek_timings_report(stream);
  ek_gpu_leave(stream->gpu, previous);
  ek_printer_flush(stream->printer, result);
  return !ek_driver_reports(stream->driver, result, EK_DRIVER_NOT_READY);
}

/* The two queues have one driver, but may be on different GPUs. */
ek_status ek_gpu_wait_for(ek_exec *later, ek_exec *earlier) {
  const ek_stream *const waiter = later->queue, *const awaited = earlier->queue;
  const ek_driver *const driver = awaited->driver;
  ek_driver_event *event = NULL;
  ek_driver_context *const previous = ek_gpu_enter(awaited->gpu);
  ek_driver_result result = driver->create_event(&event, false);
  if (!result) result = driver->record_event(event, awaited->handle);
  ek_driver_context *const inner = ek_gpu_enter(waiter->gpu);
  if (!result) result = driver->stream_wait_event(waiter->handle, event);
  ek_gpu_leave(waiter->gpu, inner);
  if (event) driver->destroy_event(event);
  ek_gpu_leave(awaited->gpu, previous);
  return ek_gpu_check(awaited->gpu, result, "ordering two queues");
}
