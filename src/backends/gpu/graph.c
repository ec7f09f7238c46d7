/* The driver's graphs. Each is captured on a stream of its own, which it keeps for that stream's workspace. */
#include "backends/gpu/stream.h"

#include "backends/gpu/compile.h"
#include "base/error.h"

#include <stdlib.h>

typedef struct graph {
  ek_stream *stream;
  ek_driver_graph *handle;

  /* For repeating it on the device, from the first time that is asked. */
  bool loop_tried;
  ek_driver_kernel test;
  void *state;
  ek_driver_graph *loop; /* NULL if the device cannot */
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
  const graph *const self = built;
  const ek_driver_result result = stream->driver->launch_graph(self->handle, stream->handle);
  pthread_mutex_unlock(&stream->lock);
  ek_gpu_leave(stream->gpu, previous);
  return ek_gpu_check(stream->gpu, result, "launching a graph");
}

static void make_loop(graph *self) {
  static const char name[] = "einkorn_repeat";
  const ek_gpu *const gpu = self->stream->gpu;
  self->loop_tried = true;
  if (!gpu->driver->make_loop) return;
  ek_device_source source = {0};
  ek_image image = {0};
  ek_text_printf(&source.text, "#include <device/repeat.cuh>\n");
  if (!source.text.failed &&
      !ek_gpu_compile_source(&image, &gpu->target, &(ek_kernel_site){.name = name, .file = ""}, &source) &&
      !gpu->driver->load(&self->test, gpu->context, &gpu->target, &image, name, 1) &&
      (self->state = gpu->driver->allocate(gpu->context, EK_DEVICE, 2 * sizeof(uint64_t))))
    self->loop = gpu->driver->make_loop(gpu->context, self->handle, &self->test, self->state);
  free(image.data);
  ek_text_free(&source.text);
}

ek_status ek_gpu_repeat_graph(bool *queued, ek_exec *exec, void *built, const int *done, ek_index most) {
  graph *const self = built;
  ek_stream *const stream = exec->queue;
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  pthread_mutex_lock(&stream->lock);
  if (!self->loop_tried) make_loop(self);
  *queued = self->loop != NULL;
  void *parameters[] = {(void *)&self->state, (void *)&done, &most, &(uint64_t){0}};
  const ek_driver_launch one_thread = {{1, 1, 1}, {1, 1, 1}, 0, parameters};
  ek_driver_result result = *queued ? stream->driver->launch(stream->handle, &self->test, &one_thread) : 0;
  if (*queued && !result) result = stream->driver->launch_graph(self->loop, stream->handle);
  pthread_mutex_unlock(&stream->lock);
  ek_gpu_leave(stream->gpu, previous);
  return ek_gpu_check(stream->gpu, result, "launching a graph");
}

void ek_gpu_destroy_graph(void *built) {
  graph *const self = built;
  const ek_gpu *const gpu = self->stream->gpu;
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  if (self->loop) gpu->driver->destroy_graph(self->loop);
  if (self->state) gpu->driver->deallocate(gpu->context, EK_DEVICE, self->state);
  if (self->test.module) gpu->driver->unload(&self->test);
  gpu->driver->destroy_graph(self->handle);
  ek_stream_close(self->stream);
  ek_gpu_leave(gpu, previous);
  free(self);
}
