/* The shape of one launch. For a reduction it depends on the job and the GPU alone, and so do the result's bits. */
#ifndef EK_BACKENDS_GPU_GRID_H
#define EK_BACKENDS_GPU_GRID_H

#include "backends/gpu/variant.h"

typedef struct ek_grid {
  const ek_variant *variant;
  const ek_target *target;
  ek_index blocks[3]; /* only a flat kernel with no results may have more than one grid can hold */
  unsigned threads[3];
  int batch;              /* 1, or the variant's */
  int turn_lanes;         /* as in ek_launch_ */
  ek_block_shape shape;   /* the tuner's */
  size_t shared_bytes;    /* scratch in shared memory */
  size_t workspace_bytes; /* after the header: partials, or a scan's sums */
  size_t spilled_bytes;   /* scratch in the workspace, after those */
} ek_grid;

/* Compiles the kernel if need be. The GPU's context must be current. The error is set, not raised. */
ek_status ek_grid_for(ek_grid *grid, const ek_job *job, const ek_gpu *gpu);

/* Has the launch run a tuned variant. With no shape it keeps its grid, as a reduction or a league of teams must. */
void ek_grid_retune(ek_grid *grid, const ek_job *job, const ek_variant *tuned, ek_block_shape shape);

#endif
