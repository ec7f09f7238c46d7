/* Where each worker should run. Nothing here fails, and nothing changes
 * the calling thread's binding: what cannot be learnt is taken as no limit. */
#ifndef EK_BACKENDS_THREADS_TOPOLOGY_H
#define EK_BACKENDS_THREADS_TOPOLOGY_H

#include "base/processors.h"

#include <stdbool.h>

typedef struct ek_processor {
  int number;  /* the system's */
  int core;    /* counted from 0 among the cores of the mask, with neighbours adjacent */
  int sibling; /* 0 for the first of its core, 1 for the next, ... */
} ek_processor;

typedef struct ek_topology {
  ek_processor_set mask;
  ek_processor *processors; /* those of the mask, by core; none where hwloc is missing or not wanted */
  int count, cores;
  int caller_core; /* the core that the caller is on */
} ek_topology;

void ek_topology_load(ek_topology *topology, bool with_cores);
void ek_topology_free(ek_topology *topology);

/* Where worker `worker` of `workers` may run; worker 0 gets the caller's core.
 *   - With cores to spare, each worker has a range of them to itself. The system chooses within the range, so processes
 *     that have the same mask spread out without knowing of each other.
 *   - Beyond that, each has one core, and a core gets a second worker only when all have one.
 *   - With more workers than processors, or no known cores, each has the whole mask. */
void ek_topology_place(ek_processor_set *place, const ek_topology *topology, int worker, int workers);

#endif
