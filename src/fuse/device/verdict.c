/* The best time of each way counts. A merged kernel must win by a margin, since tuning later gains more on its members,
 * which are simpler. */
#include "fuse/device/verdict.h"

#include <stdlib.h>

static const double MARGIN = 0.95, PICOSECONDS = 1e12;

typedef struct trial_timer {
  ek_timer timer;
  ek_verdict *verdict;
  int trial;
  ek_index items;
} trial_timer;

static void finish(ek_timer *timer, double begin, double end) {
  trial_timer *const self = (trial_timer *)timer;
  self->verdict->picoseconds[self->trial] += (int64_t)(PICOSECONDS * (end - begin) * 1024 / (double)self->items);
  self->verdict->awaited--;
  free(self);
}

int ek_verdict_next_trial(ek_verdict *verdict, ek_exec *exec) {
  if (verdict->awaited) (void)exec->backend->idle(exec); /* which collects the times that are in */
  const int trial = verdict->started < EK_VERDICT_TRIALS ? verdict->started++ : -1;
  return trial < EK_VERDICT_TRIALS ? trial : -1;
}

ek_timer *ek_verdict_timer(ek_verdict *verdict, int trial, ek_index items) {
  trial_timer *const self = trial < 0 ? NULL : malloc(sizeof *self);
  if (!self) return NULL;
  *self = (trial_timer){{finish}, verdict, trial, items};
  verdict->awaited++;
  return &self->timer;
}

bool ek_verdict_is_slower(const ek_verdict *verdict) {
  if (verdict->started < EK_VERDICT_TRIALS || verdict->awaited) return false;
  int64_t best[2] = {INT64_MAX, INT64_MAX};
  for (int trial = 0; trial < EK_VERDICT_TRIALS; trial++)
    best[trial % 2] = ek_min_index(best[trial % 2], verdict->picoseconds[trial]);
  return (double)best[1] > MARGIN * (double)best[0];
}
