/* The three schedules:
 *   EK_STATIC    Each worker runs one contiguous range of chunks, and no atomics are needed.
 *   EK_DYNAMIC   All workers claim single chunks from one range.
 *   EK_BALANCED  Each worker claims batches from its own range, and then steals from its neighbours'. While threads
 * keep pace, each stays on the memory that it touched first, and one that falls behind delays the launch by one batch
 * at most. A launch that is too short to gain from this is static. */
#include "backends/host/scheduler.h"

#include "base/arithmetic.h"

enum {
  BATCH_TICKS = 10000, /* the least work beside which the cost of a claim is negligible */
  LEAST_BATCHES = 4,   /* with fewer for each worker, stealing costs more than it saves */
  MOST_BATCHES = 32,
  MOST_RANGES = 16, /* that one worker visits, which bounds the traffic and keeps stealing among near cores */
};

static ek_index part_begin(const ek_scheduler *scheduler, int part, int parts) {
  return scheduler->first + ek_part_begin(scheduler->end - scheduler->first, part, parts);
}

void ek_scheduler_init(ek_scheduler *scheduler, ek_schedule schedule, ek_index first, ek_index end, int workers,
                       float ticks) {
  *scheduler = (ek_scheduler){scheduler->ranges, schedule == EK_DYNAMIC, workers, first, end, 1};
  const float worth = ticks > 0 ? ticks / (float)workers / (float)BATCH_TICKS : (float)MOST_BATCHES;
  if (schedule == EK_BALANCED && worth >= (float)LEAST_BATCHES && end - first > workers) {
    scheduler->range_count = workers;
    scheduler->batch =
        ek_divide_up(end - first, workers * (worth < (float)MOST_BATCHES ? (ek_index)worth : MOST_BATCHES));
  }
  for (int k = 0; k < scheduler->range_count; k++) {
    atomic_init(&scheduler->ranges[k].next, part_begin(scheduler, k, scheduler->range_count));
    scheduler->ranges[k].end = part_begin(scheduler, k + 1, scheduler->range_count);
  }
}

bool ek_scheduler_claim(const ek_scheduler *scheduler, ek_claim *claim) {
  if (!scheduler->range_count) {
    if (claim->ranges_emptied++) return false;
    claim->first = part_begin(scheduler, claim->worker, scheduler->workers);
    claim->end = part_begin(scheduler, claim->worker + 1, scheduler->workers);
    return true;
  }
  for (; claim->ranges_emptied < ek_min_index(scheduler->range_count, MOST_RANGES); claim->ranges_emptied++) {
    ek_chunk_range *const range = &scheduler->ranges[(claim->worker + claim->ranges_emptied) % scheduler->range_count];
    /* An empty range is only read, so that all who visit it can keep its cache line. */
    if (claim->ranges_emptied && atomic_load_explicit(&range->next, memory_order_relaxed) >= range->end) continue;
    claim->first = atomic_fetch_add_explicit(&range->next, scheduler->batch, memory_order_relaxed);
    claim->end = ek_min_index(claim->first + scheduler->batch, range->end);
    if (claim->first < range->end) return true;
  }
  return false;
}
