/* Scatter views on the host. Share 0 works in the views themselves, and every other share in copies that are merged
 * afterwards. Where copies would cost more than they save, or there is no memory for them, all shares use atomics. */
#ifndef EK_BACKENDS_HOST_SCATTER_H
#define EK_BACKENDS_HOST_SCATTER_H

#include "memory/storage.h"
#include "runtime/backend.h"

/* All zeros describes a launch that one thread runs alone. */
typedef struct ek_scatter_copies {
  bool atomic;
  ek_piece *memory;              /* from the block cache, since fresh pages can cost more than the kernel */
  size_t share_size, marks_size; /* of one share's copies, and of the marks that end them */
  int shares;
} ek_scatter_copies;

/* Decides for a launch in that many shares, which one thread would take about `ticks` to run; 0 if that is unknown. */
void ek_scatter_open(ek_scatter_copies *copies, const ek_job *job, int shares, float ticks);

/* Prepares a share's copies, on its own thread, and points `args`, its copy of the job's arguments, at them. */
void ek_scatter_bind(const ek_scatter_copies *copies, const ek_job *job, void *args, int share);

/* Notes which parts of its copies a share has changed, while they are still in its own cache. Needs `memory`. */
void ek_scatter_survey(const ek_scatter_copies *copies, const ek_job *job, int share);

/* Merges the copies, once every share has been surveyed, and gives their memory back. */
void ek_scatter_close(ek_scatter_copies *copies, const ek_exec *exec, const ek_job *job);

#endif
