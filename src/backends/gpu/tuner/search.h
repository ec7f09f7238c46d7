/* The search for the quickest candidate, for one variant at one size. It takes a small step at each launch, and waits
 * for nothing unless the setting is tune=all. The caller holds a lock, and the GPU's context is current. */
#ifndef EK_BACKENDS_GPU_TUNER_SEARCH_H
#define EK_BACKENDS_GPU_TUNER_SEARCH_H

#include "backends/gpu/grid.h"
#include "backends/gpu/tuner/trial.h"

typedef struct ek_search ek_search;

/* `size` names the launches that it is for, from run to run. It pins nothing that has varied under `stale`, which may
 * be NULL. Returns NULL if there is no memory. */
ek_search *ek_search_new(const ek_variant *variant, const ek_job *job, uint64_t size, const ek_search *stale);

/* As ek_tune_launch. */
ek_trial *ek_search_step(ek_search *search, ek_grid *grid, const ek_job *job, ek_driver_stream *stream);

/* Whether its pins have lately failed more often than they held. */
bool ek_search_is_stale(const ek_search *search);

void ek_search_free(ek_search *search);

#endif
