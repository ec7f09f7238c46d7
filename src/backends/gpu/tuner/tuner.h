/* The tuner: a kernel that takes much time tries other builds and shapes on the program's own launches, and keeps the
 * quickest. It changes no bit of a result, and never fails: whatever goes wrong leaves a kernel as it was. */
#ifndef EK_BACKENDS_GPU_TUNER_TUNER_H
#define EK_BACKENDS_GPU_TUNER_TUNER_H

#include "backends/gpu/grid.h"
#include "backends/gpu/tuner/trial.h"

/* May change the grid, but not the workspace that it needs. If this returns a trial, the caller must begin and end that
 * around the launch. The GPU's context must be current. */
ek_trial *ek_tune_launch(ek_grid *grid, const ek_job *job, ek_driver_stream *stream);

/* Before the GPU's variants are unloaded. */
void ek_tuners_close(const ek_gpu *gpu);

#endif
