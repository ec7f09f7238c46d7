/* A trial: one of the program's own launches, timed by a pair of events that nobody waits for. */
#ifndef EK_BACKENDS_GPU_TUNER_TRIAL_H
#define EK_BACKENDS_GPU_TUNER_TRIAL_H

#include "backends/gpu/driver.h"

/* It starts as zeros, and may be used again once it has been read. */
typedef struct ek_trial {
  ek_driver_event *begin, *end;
  ek_index items;       /* of the launch; 0 while there is none */
  atomic_bool recorded; /* both events are on their stream */
} ek_trial;

/* These two go around the launch, and need no lock. A failure leaves the trial with no time. */
static inline void ek_trial_begin(ek_trial *trial, const ek_driver *driver, ek_driver_stream *stream) {
  if (!trial->begin) (void)driver->create_event(&trial->begin, true);
  if (!trial->end) (void)driver->create_event(&trial->end, true);
  if (trial->begin) (void)driver->record_event(trial->begin, stream);
}

static inline void ek_trial_end(ek_trial *trial, const ek_driver *driver, ek_driver_stream *stream) {
  if (trial->end) (void)driver->record_event(trial->end, stream);
  trial->recorded = true;
}

/* Whether the launch has finished. If so this gives its seconds for each item, or infinity if they are unknown. */
static inline bool ek_trial_read(double *time, ek_trial *trial, const ek_driver *driver, bool wait) {
  if (!trial->recorded) return false;
  const bool timed = trial->begin && trial->end;
  if (timed && ek_driver_reports(driver, (wait ? driver->synchronize_event : driver->query_event)(trial->end),
                                 EK_DRIVER_NOT_READY))
    return false;
  if (!timed || driver->elapsed_seconds(time, trial->begin, trial->end)) *time = __builtin_inf();
  *time /= (double)trial->items;
  trial->items = 0;
  trial->recorded = false;
  return true;
}

static inline void ek_trial_free(ek_trial *trial, const ek_driver *driver) {
  if (trial->begin) driver->destroy_event(trial->begin);
  if (trial->end) driver->destroy_event(trial->end);
}

#endif
