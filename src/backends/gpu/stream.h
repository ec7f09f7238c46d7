/* A driver's stream, with the buffers that its kernels and copies use. These functions expect the GPU's context to be
 * current and, where they use those buffers, the stream's lock to be held. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_STREAM_H
#define EK_BACKENDS_GPU_STREAM_H

#include "backends/gpu/grid.h"
#include "backends/gpu/printer.h"
#include "backends/gpu/report.h"

#include <pthread.h>

enum { EK_STAGING_BUFFERS = 2 };

typedef enum ek_stream_kind {
  EK_STREAM_BLOCKING, /* keeps in order with the vendor's default stream */
  EK_STREAM_NON_BLOCKING,
  EK_STREAM_FOREIGN, /* the user made it, and will destroy it */
} ek_stream_kind;

typedef struct ek_timings ek_timings;

/* An ek_exec's `queue`. */
typedef struct ek_stream {
  ek_device *device;
  ek_gpu *gpu;
  const ek_driver *driver;
  ek_driver_stream *handle;
  ek_stream_kind kind;

  pthread_mutex_t lock;
  char *workspace; /* device memory for partials, and for scratch that does not fit in shared memory */
  size_t workspace_size;
  uint64_t *mailbox;      /* pinned memory to which a kernel posts its result; zero between launches */
  ek_report_box_ *report; /* it follows the mailbox, except that a graph's stream uses that of the graph's queue */
  char *staging;          /* the pinned staging buffers, end to end; NULL until a large copy of pageable memory */
  ek_driver_event *staged[EK_STAGING_BUFFERS]; /* the GPU has finished with that buffer */

  bool ended_at_start; /* the last large launch took its range backwards */

  bool batching;            /* see replay.h */
  struct ek_replay *replay; /* NULL until the first batch */

  ek_printer own_printer, *printer; /* a graph's stream uses that of the graph's queue */

  ek_timings *_Atomic timings;   /* NULL until a command is timed */
  ek_driver_event *after_kernel; /* if not NULL, a launch records it before waiting for any result */
} ek_stream;

/* `native` is the handle of a foreign stream. */
ek_status ek_stream_open(ek_stream **out, ek_device *device, ek_stream_kind kind, void *native);
void ek_stream_close(ek_stream *stream);
ek_status ek_stream_wait(const ek_stream *stream);
ek_status ek_stream_submit(ek_stream *stream, const ek_command *command);

/* Makes the workspace large enough for the launch, which may wait for the stream, and opens a log if it prints. */
ek_status ek_stream_reserve(ek_stream *stream, const ek_grid *grid, const ek_job *job);

/* Does now whatever submitting the command would wait for: compiling, and growing the workspace. */
ek_status ek_stream_prepare(ek_stream *stream, const ek_command *command);

/* launch.c */
ek_status ek_stream_launch(ek_stream *stream, const ek_job *job);

/* copy.c. A copy is pageable if it touches EK_HOST memory, and then the host waits for it. */
ek_status ek_stream_copy(ek_stream *stream, const ek_command *command);
bool ek_copy_is_pageable(const ek_device *device, const ek_command *command);

/* timing.c. ek_timings_report gives the times of the commands that have finished, and takes the lock itself. */
void ek_timings_report(ek_stream *stream);
void ek_timings_close(ek_stream *stream);

#endif
