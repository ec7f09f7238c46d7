/* Work stealing for CPU launches. Each worker runs its own chunks, then takes its neighbours'. Every chunk runs exactly
 * once, in whatever order the workers run. */
#ifndef EK_BACKENDS_HOST_SCHEDULER_H
#define EK_BACKENDS_HOST_SCHEDULER_H

#include <einkorn/range.h>
#include <stdatomic.h>

/* Consecutive chunks that any worker may claim from. */
typedef struct ek_chunk_range {
  _Alignas(64) _Atomic ek_index next;
  ek_index end;
} ek_chunk_range;

typedef struct ek_scheduler {
  ek_chunk_range *ranges; /* the caller provides one for each worker */
  int range_count;        /* 0 if each worker has just its own run of chunks */
  int workers;
  ek_index first, end, batch;
} ek_scheduler;

/* Prepares to schedule the chunks from `first` up to `end`. One thread would take about `ticks` to run them, or 0 if
 * that is unknown. */
void ek_scheduler_init(ek_scheduler *scheduler, ek_schedule schedule, ek_index first, ek_index end, int workers,
                       float ticks);

/* One worker's progress. Set `worker`, and zero the rest. */
typedef struct ek_claim {
  int worker, ranges_emptied;
  ek_index first, end; /* the chunks last claimed */
} ek_claim;

/* Claims the next batch of chunks. Returns false when there is nothing more for this worker. */
bool ek_scheduler_claim(const ek_scheduler *scheduler, ek_claim *claim);

#endif
