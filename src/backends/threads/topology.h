/* The processors that this process may use, and where each worker should run. Nothing here fails, and nothing changes
 * the calling thread's binding: what cannot be learnt is taken as no limit. */
#ifndef EK_BACKENDS_THREADS_TOPOLOGY_H
#define EK_BACKENDS_THREADS_TOPOLOGY_H

#include <sched.h>
#include <stdbool.h>

/* The smaller of the affinity mask's size and the cgroup quota; at least 1. */
int ek_usable_processors(void);

/* The tightest CPU quota on this process's cgroup (v1 or v2) and its ancestors, rounded up to whole processors, or
 * INT_MAX. /proc and /sys are looked for under `root`, which is "" outside tests. */
int ek_cgroup_quota(const char *root);

/* Room for the 8,192 processors that Linux allows, for the CPU_*_S macros. */
typedef struct ek_processor_set {
  cpu_set_t sets[8192 / CPU_SETSIZE];
} ek_processor_set;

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
