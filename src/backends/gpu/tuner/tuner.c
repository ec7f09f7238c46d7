/* A variant has a search for each size of range that it is launched over. This file finds a launch's search, and starts
 * another if the pins of that one have stopped holding. */
#include "backends/gpu/tuner/tuner.h"

#include "backends/gpu/tuner/background.h"
#include "backends/gpu/tuner/search.h"
#include "base/settings.h"

#include <pthread.h>
#include <stdlib.h>

enum {
  MOST_SEARCHES = 32,     /* for one variant */
  FEWEST_ITEMS = 1 << 16, /* with no loop; the time of fewer is that of launching them */
  FEWEST_LOOPING_ITEMS = 1 << 8
};

typedef struct ek_tuner {
  pthread_mutex_t lock;
  int count;
  struct {
    uint64_t size;
    ek_search *search;
  } at[MOST_SEARCHES]; /* of two for one size, the later counts; the earlier's code may still be in a queue or a graph
                        */
} ek_tuner;

static uint64_t width_of(ek_index count) { return (uint64_t)(64 - __builtin_clzll((uint64_t)count | 1)); }

/* Ranges are of one size if their items agree within a quarter, and their two inner extents within a factor of two.
 * One with a tile has other candidates than one without. */
static uint64_t size_of(const ek_job *job) {
  const uint64_t width = width_of(job->count);
  uint64_t size = width << 3 | (width > 3 ? (uint64_t)job->count >> (width - 3) : 0);
  for (int d = job->rank - 1; d > 0 && d > job->rank - 3; d--) size = size << 8 | width_of(job->hi[d] - job->lo[d]);
  return size << 1 | ek_job_has_tile_hint(job);
}

static bool is_worth_tuning(const ek_variant *variant, const ek_job *job) {
  if (!ek_config.tune || !variant->facts.tunable || variant->gpu->target.no_compiler || !job->count) return false;
  if (ek_config.tune == EK_TUNE_ALL || job->plan->kernel->pattern == EK_TEAM_) return true;
  return job->count >= (variant->facts.loops ? FEWEST_LOOPING_ITEMS : FEWEST_ITEMS);
}

static ek_tuner *tuner_of(const ek_variant *variant) {
  ek_tuner *found = variant->tuner, *made = NULL;
  if (found || !(made = calloc(1, sizeof *made))) return found;
  pthread_mutex_init(&made->lock, NULL);
  if (atomic_compare_exchange_strong(&((ek_variant *)variant)->tuner, &found, made)) return made;
  free(made);
  return found;
}

static ek_search *search_for(ek_tuner *tuner, const ek_variant *variant, const ek_job *job) {
  const uint64_t size = size_of(job);
  int k = tuner->count - 1;
  while (k >= 0 && tuner->at[k].size != size) k--;
  ek_search *const last = k >= 0 ? tuner->at[k].search : NULL;
  if ((last && !ek_search_is_stale(last)) || tuner->count == MOST_SEARCHES) return last;
  ek_search *const next = ek_search_new(variant, job, size, last);
  if (next) tuner->at[tuner->count].size = size, tuner->at[tuner->count++].search = next;
  return next;
}

ek_trial *ek_tune_launch(ek_grid *grid, const ek_job *job, ek_driver_stream *stream) {
  ek_tuner *const tuner = is_worth_tuning(grid->variant, job) ? tuner_of(grid->variant) : NULL;
  if (!tuner) return NULL;
  pthread_mutex_lock(&tuner->lock);
  ek_search *const search = search_for(tuner, grid->variant, job);
  ek_trial *const trial = search ? ek_search_step(search, grid, job, stream) : NULL;
  pthread_mutex_unlock(&tuner->lock);
  return trial;
}

void ek_tuners_close(const ek_gpu *gpu) {
  ek_background_stop();
  for (const ek_plan *plan = ek_plans(); plan; plan = plan->next)
    for (ek_compiled *link = plan->compiled; link; link = link->next) {
      ek_variant *const variant = (ek_variant *)link;
      ek_tuner *const tuner = variant->gpu == gpu ? atomic_exchange(&variant->tuner, NULL) : NULL;
      for (int k = 0; tuner && k < tuner->count; k++) ek_search_free(tuner->at[k].search);
      free(tuner);
    }
}
