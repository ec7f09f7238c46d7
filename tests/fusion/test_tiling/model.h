/* Made-up windows for the host's planner. Their kernels touch no memory, but say which cells each item would. */
#ifndef EK_TESTS_TILING_MODEL_H
#define EK_TESTS_TILING_MODEL_H

#include "fuse/host/schedule.h"
#include "support.h"

enum { MOST_LAUNCHES = 40, MOST_ACCESSES = 8, ARRAYS = 3, MARGIN = 3 };

/* One subscript: `offset`, plus `factor` times the index of a loop. */
typedef struct subscript {
  int loop, factor;
  ek_index offset;
} subscript;

/* Of all of the arrays in turn, if `array` is ARRAYS. */
typedef struct cell_access {
  int array;
  bool writes;
  subscript at[3];
} cell_access;

/* Each loop counts from 0. */
typedef struct launch {
  int rank;
  ek_index extent[3];
  bool reduces;
  int access_count;
  cell_access accesses[MOST_ACCESSES];
} launch;

/* The arrays have this extent, and a margin around it. */
typedef struct model {
  int rank, threads;
  ek_index extent[3];
  int count;
  launch launches[MOST_LAUNCHES];
} model;

/* These add a launch, and return it. A stencil reads as far as `reach` along every dimension. */
launch *add_stencil(model *m, int to, int from, int reach);
launch *add_face(model *m, int array, int dimension, ek_index to, ek_index from);

model random_model(uint64_t seed);

/* The schedule and its window last until the next call, or one with NULL. */
const ek_host_schedule *plan_model(const model *m, bool eager);

/* Runs the last schedule's pieces in one of its tilings. Fails unless each item runs once, and each two that conflict
 * are sure to run in the order of their launches. */
void check_order(const model *m, int tiling, uint64_t seed);

#endif
