/* The driver's graphs. Each is captured on a stream of its own, which it keeps for that stream's workspace. */
#include "backends/gpu/stream.h"

#include "base/error.h"

#include <stdlib.h>

typedef struct graph {
  ek_stream *stream;
  ek_driver_graph *handle;
} graph;

/* Compiles every kernel and sizes the workspace, as neither may happen during a capture. */
static ek_status prepare(ek_stream *stream, const ek_command *commands, size_t count) {
  ek_status status = EK_OK;
  for (size_t k = 0; k < count && !status; k++) status = ek_stream_prepare(stream, &commands[k]);
  return status ? status : ek_stream_wait(stream);
}

static ek_status capture(graph *self, const ek_command *commands, size_t count) {
  ek_stream *const stream = self->stream;
  ek_driver_result result = stream->driver->begin_capture(stream->handle);
  if (result) return ek_gpu_fail(stream->gpu, result, "building a graph");
  ek_status status = EK_OK;
  for (size_t k = 0; k < count && !status; k++) status = ek_stream_submit(stream, &commands[k]);
  result = stream->driver->end_capture(status ? NULL : &self->handle, stream->handle);
  return status ? status : ek_gpu_check(stream->gpu, result, "building a graph");
}

/* Builds nothing for a driver without graphs, or if the host must wait for a copy. */
ek_status ek_gpu_build_graph(void **out, ek_exec *exec, const ek_command *commands, size_t count) {
  const ek_gpu *const gpu = exec->device->state;
  if (!gpu->driver->begin_capture) return EK_OK;
  for (size_t k = 0; k < count; k++)
    if (commands[k].kind == EK_COMMAND_COPY && ek_copy_is_pageable(exec->device, &commands[k])) return EK_OK;
  graph *const self = calloc(1, sizeof *self);
  if (!self) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory for a graph.");
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  ek_status status = ek_stream_open(&self->stream, exec->device, EK_STREAM_NON_BLOCKING, NULL);
  const ek_stream *const queue = exec->queue;
  if (!status) self->stream->report = queue->report, self->stream->printer = queue->printer;
  if (!status) status = prepare(self->stream, commands, count);
  if (!status) status = capture(self, commands, count);
  if (status && self->stream) ek_stream_close(self->stream);
  ek_gpu_leave(gpu, previous);
  if (status)
    free(self);
  else
    *out = self;
  return status;
}

ek_status ek_gpu_launch_graph(ek_exec *exec, void *built) {
  ek_stream *const stream = exec->queue;
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  pthread_mutex_lock(&stream->lock); /* the driver does not guard a graph against two threads */
  const ek_driver_result result = stream->driver->launch_graph(((const graph *)built)->handle, stream->handle);
  pthread_mutex_unlock(&stream->lock);
  ek_gpu_leave(stream->gpu, previous);
  return ek_gpu_check(stream->gpu, result, "launching a graph");
}

void ek_gpu_destroy_graph(void *built) {
  graph *const self = built;
  const ek_gpu *const gpu = self->stream->gpu;
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  gpu->driver->destroy_graph(self->handle);
  ek_stream_close(self->stream);
  ek_gpu_leave(gpu, previous);
  free(self);
}
