/* Batches: the driver calls of a flush are collected, and a run of them that keeps coming back is replayed as a graph,
 * with its changed values patched. The stream's lock must be held, and the GPU's context current. */
#ifndef EK_BACKENDS_GPU_REPLAY_H
#define EK_BACKENDS_GPU_REPLAY_H

#include "backends/gpu/stream.h"

/* One call that puts work on a stream. */
typedef struct ek_operation {
  const ek_driver_kernel *kernel; /* NULL for a copy or a set */
  ek_driver_launch launch;
  int parameter_count;
  size_t *parameter_sizes;

  void *to;
  const void *from; /* NULL for a set */
  size_t size;
  unsigned char byte;
} ek_operation;

/* Makes the call, or while the stream is `batching` adds it to the batch. */
ek_driver_result ek_stream_perform(ek_stream *stream, const ek_operation *operation);

/* Hands the batch to the driver. Whatever else uses the stream's handle must do this first. */
ek_driver_result ek_stream_drain(ek_stream *stream);

void ek_replay_close(ek_stream *stream);

#endif
