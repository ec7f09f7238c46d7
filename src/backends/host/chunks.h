/* Running a job's chunks, and joining a reduction's partials. Whoever runs a chunk, and whenever, its partial has the
 * same bits. `partials` has room for one record for each chunk. */
#ifndef EK_BACKENDS_HOST_CHUNKS_H
#define EK_BACKENDS_HOST_CHUNKS_H

#include "backends/host/partition.h"
#include "runtime/running.h"

/* Runs the chunks from `first` up to `last` on this thread, in the copy of the kernel's loop that `unit` chooses. */
void ek_chunks_run(const ek_job *job, const ek_partition *partition, const void *args, ek_unit_stride_ unit,
                   char *partials, ek_index first, ek_index last);

/* Joins the partials in order, and writes the running job's results. An empty job has one chunk, which has not run. */
void ek_chunks_deliver(const ek_running *running, char *partials, ek_index chunks);

#endif
