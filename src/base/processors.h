/* The processors that this process may use. What cannot be learnt is taken as no limit. */
#ifndef EK_BASE_PROCESSORS_H
#define EK_BASE_PROCESSORS_H

#include <sched.h>

enum { EK_MAX_PROCESSORS = 8192 }; /* that Linux allows */

/* For the CPU_*_S macros. */
typedef struct ek_processor_set {
  cpu_set_t sets[EK_MAX_PROCESSORS / CPU_SETSIZE];
} ek_processor_set;

static inline int ek_processor_set_count(const ek_processor_set *set) { return CPU_COUNT_S(sizeof *set, set->sets); }
static inline void ek_processor_set_add(ek_processor_set *set, int number) {
  CPU_SET_S((size_t)number, sizeof *set, set->sets);
}

/* The affinity mask that the process was given, even if OpenMP has since bound this thread. */
void ek_process_mask(ek_processor_set *mask);

/* The smaller of that mask's size and the cgroup quota; at least 1. */
int ek_usable_processors(void);

/* The tightest CPU quota on this process's cgroup (v1 or v2) and its ancestors, rounded up to whole processors, or
 * INT_MAX. /proc and /sys are looked for under `root`, which is "" outside tests. */
int ek_cgroup_quota(const char *root);

#endif
