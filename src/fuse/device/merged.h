/* Merged kernels. Each has a descriptor and a plan like any other kernel's, so a back end compiles, tunes and profiles
 * its jobs as usual. They are shared by all queues, and last until ek_finalize. Any thread may call these. */
#ifndef EK_FUSE_DEVICE_MERGED_H
#define EK_FUSE_DEVICE_MERGED_H

#include "fuse/device/grouping.h"
#include "fuse/device/verdict.h"

enum { EK_MERGED_BYTES = 8 << 10 }; /* the most arguments and globals that one has */

typedef struct ek_merged {
  ek_merge merge;
  ek_plan *plan;
  _Atomic unsigned sightings;
  ek_verdict verdict;

  ek_kernel_ descriptor;
  ek_mark_ *globals; /* each variable that a member reads, once */
  ek_text name;
  struct ek_merged *next;
  ek_param_ params[];
} ek_merged;

/* The kernel for a group of two or more, given its members' effects in order; or NULL if there is no room for it. */
ek_merged *ek_merged_for(const ek_group *group, const ek_command *commands, const ek_effects *const *members);

/* A job of a merged kernel, with the memory that it points to. */
typedef struct ek_merged_job {
  ek_job job;
  _Alignas(EK_MAX_ALIGNMENT_) char bytes[EK_MERGED_BYTES];
} ek_merged_job;

/* Makes the job that does the group's commands. False if they saw different values of a global. */
bool ek_merged_job_make(ek_merged_job *out, const ek_merged *merged, const ek_group *group, const ek_command *commands,
                        const ek_effects *const *effects);

/* A merged kernel's `run`, for sim. */
void ek_merged_run(const ek_task_ *task);

#endif
