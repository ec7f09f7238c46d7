/* Dividing a job into chunks, each of which one thread runs whole. A reduction keeps one partial for each chunk and
 * joins them in order, so its chunks depend on the job alone and never on the number of threads. */
#ifndef EK_BACKENDS_HOST_PARTITION_H
#define EK_BACKENDS_HOST_PARTITION_H

#include "runtime/job.h"

/* An iteration is an item or a team, or with several indices a tile. */
typedef struct ek_partition {
  ek_index iterations, grain, chunks; /* each chunk but the last is `grain` iterations */
  ek_index tile[EK_MAX_INDICES], tiles_across[EK_MAX_INDICES];
} ek_partition;

void ek_partition_job(ek_partition *partition, const ek_job *job, int threads);

/* Sets the task's box to one tile. */
void ek_partition_tile(ek_task_ *task, const ek_partition *partition, const ek_job *job, ek_index tile);

/* Moves the task's box to the tile that follows it. */
void ek_partition_next_tile(ek_task_ *task, const ek_partition *partition, const ek_job *job);

/* Extends the box from one tile over as many as `most`, if their items then still run in the same order. Returns how
 * many tiles it covers. */
ek_index ek_partition_widen(ek_task_ *task, const ek_partition *partition, const ek_job *job, ek_index most);

#endif
