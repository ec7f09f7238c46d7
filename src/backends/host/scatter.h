/* Scatter views on the host. Worker 0 works in the views themselves, and every other worker in copies that are merged
 * afterwards. Where copies would cost more than they save, or there is no memory for them, all workers use atomics. */
#ifndef EK_BACKENDS_HOST_SCATTER_H
#define EK_BACKENDS_HOST_SCATTER_H

#include "memory/storage.h"
#include "runtime/backend.h"

/* All zeros describes a launch that one thread runs alone. */
typedef struct ek_scatter_copies {
  bool atomic;
  ek_buffer *memory;              /* from the block cache, since fresh pages can cost more than the kernel */
  size_t worker_size, marks_size; /* of one worker's copies, and of the marks that end them */
  int workers;
} ek_scatter_copies;

/* Chooses between copies and atomics for a launch with that many workers. One thread would take about `ticks` to run
 * it, or 0 if that is unknown. */
void ek_scatter_open(ek_scatter_copies *copies, const ek_job *job, int workers, float ticks);

/* Prepares a worker's copies, on its own thread, and points `args`, its copy of the job's arguments, at them. */
void ek_scatter_bind(const ek_scatter_copies *copies, const ek_job *job, void *args, int worker);

/* Notes which parts of its copies a worker has changed, while they are still in its own cache. Needs `memory`. */
void ek_scatter_survey(const ek_scatter_copies *copies, const ek_job *job, int worker);

/* Merges the copies, once every worker has been surveyed, and gives their memory back. */
void ek_scatter_close(ek_scatter_copies *copies, const ek_exec *exec, const ek_job *job);

#endif
