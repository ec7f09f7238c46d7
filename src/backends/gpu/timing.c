/* Timing commands with events. A stream has a ring of intervals, each a pair of events around one command, which are
 * reported once they have passed. The host waits for one only if it is a whole ring ahead of the GPU. */
#include "backends/gpu/replay.h"

#include <math.h>
#include <stdlib.h>

enum { RING_SIZE = 1024 };

typedef struct interval {
  ek_driver_event *begin, *end;
  ek_timer *timer;
  double queued; /* ek_seconds() just before `begin` was recorded */
} interval;

struct ek_timings {
  uint64_t started, reported; /* the last interval reported stays in the ring, to measure the next from */
  double last_end;
  interval ring[RING_SIZE];
};

/* Events give only differences, and in single precision, so each interval is measured from the one before it. Two facts
 * hold that chain to the host's clock: a command starts after it is queued, and has ended when it is reported. */
static void report_oldest(ek_timings *timings, const ek_driver *driver) {
  const interval *const oldest = &timings->ring[timings->reported % RING_SIZE];
  double gap = 0, length = 0;
  if (timings->reported &&
      driver->elapsed_seconds(&gap, timings->ring[(timings->reported - 1) % RING_SIZE].end, oldest->begin))
    gap = 0;
  timings->reported++;
  if (driver->elapsed_seconds(&length, oldest->begin, oldest->end)) {
    oldest->timer->done(oldest->timer, 0, 0);
    return;
  }
  const double chained = fmax(timings->last_end + gap, oldest->queued);
  const double begin = fmax(fmin(chained, ek_seconds() - length), timings->last_end);
  timings->last_end = begin + length;
  oldest->timer->done(oldest->timer, begin, timings->last_end);
}

/* Reports the intervals that have passed, and waits for more while over `most_left` remain. */
static void report_finished(const ek_stream *stream, uint64_t most_left) {
  ek_timings *const timings = stream->timings;
  const ek_driver *const driver = stream->driver;
  while (timings->reported < timings->started) {
    ek_driver_event *const end = timings->ring[timings->reported % RING_SIZE].end;
    if (timings->started - timings->reported > most_left)
      (void)driver->synchronize_event(end);
    else if (ek_driver_reports(driver, driver->query_event(end), EK_DRIVER_NOT_READY))
      return;
    report_oldest(timings, driver);
  }
}

/* NULL if there is no memory for it. */
static interval *next_interval(ek_stream *stream) {
  if (!stream->timings) stream->timings = calloc(1, sizeof(ek_timings));
  ek_timings *const timings = stream->timings;
  if (!timings) return NULL;
  interval *const next = &timings->ring[timings->started % RING_SIZE];
  if (!next->begin && stream->driver->create_event(&next->begin, true)) return NULL;
  return next->end || !stream->driver->create_event(&next->end, true) ? next : NULL;
}

static ek_status submit_between_events(ek_stream *stream, const ek_command *command, interval *next) {
  const ek_driver_result result = ek_stream_drain(stream);
  if (result) return ek_gpu_fail(stream->gpu, result, "launching a kernel");
  const bool batching = stream->batching;
  stream->batching = false;
  next->queued = ek_seconds();
  (void)stream->driver->record_event(next->begin, stream->handle);
  stream->after_kernel = next->end;
  const ek_status status = ek_stream_submit(stream, command);
  stream->after_kernel = NULL;
  stream->batching = batching;
  if (!command->job) (void)stream->driver->record_event(next->end, stream->handle);
  return status;
}

ek_status ek_gpu_submit_timed(ek_exec *exec, const ek_command *command, ek_timer *timer) {
  ek_stream *const stream = exec->queue;
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  pthread_mutex_lock(&stream->lock);
  ek_status status = ek_stream_prepare(stream, command); /* so that compiling is not counted as running */
  interval *const next = status ? NULL : next_interval(stream);
  if (!status) status = next ? submit_between_events(stream, command, next) : ek_stream_submit(stream, command);
  if (next && !status) {
    next->timer = timer;
    stream->timings->started++;
    report_finished(stream, RING_SIZE - 2);
  } else {
    timer->done(timer, 0, 0);
  }
  pthread_mutex_unlock(&stream->lock);
  ek_gpu_leave(stream->gpu, previous);
  return status;
}

void ek_timings_report(ek_stream *stream) {
  if (pthread_mutex_trylock(&stream->lock)) return; /* whoever is queuing will report them */
  report_finished(stream, RING_SIZE);
  pthread_mutex_unlock(&stream->lock);
}

void ek_timings_close(ek_stream *stream) {
  ek_timings *const timings = stream->timings;
  report_finished(stream, 0);
  for (const interval *each = timings->ring; each < timings->ring + RING_SIZE; each++) {
    if (each->begin) stream->driver->destroy_event(each->begin);
    if (each->end) stream->driver->destroy_event(each->end);
  }
  free(timings);
}
