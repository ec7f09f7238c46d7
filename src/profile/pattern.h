/* An access pattern: where in a view's memory one access of a kernel's text goes, over one launch. */
#ifndef EK_PROFILE_PATTERN_H
#define EK_PROFILE_PATTERN_H

#include "runtime/job.h"

typedef struct ek_pattern {
  ek_iterations box;
  double runs; /* the points of the box */

  /* The sum of subscript times stride, over the dimensions that have a bit in `linear`. Any other subscript is
   * unknown. */
  ek_linear place;
  ek_linear subscripts[EK_MAX_RANK];
  unsigned linear;
  bool known; /* no subscript is unknown */
} ek_pattern;

/* The job has items. */
void ek_pattern_of(ek_pattern *pattern, const ek_job *job, const ek_view_access *access);

/* The axis of the box that is this loop of the job, where loop 0 is the outermost. */
static inline int ek_pattern_axis(const ek_job *job, int loop) { return job->left ? job->rank - 1 - loop : loop; }

#endif
