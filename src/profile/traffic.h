/* The bytes that a launch must move: each element of a view that it reads, once, and each that it writes, once. */
#ifndef EK_PROFILE_TRAFFIC_H
#define EK_PROFILE_TRAFFIC_H

#include "runtime/job.h"

typedef struct ek_traffic {
  double low, high; /* the first leaves out what is conditional or unknown, but for one element for each item */
  bool exact;       /* the two are equal, and the kernel touches nothing else */
} ek_traffic;

/* The job has items. `translation` is its kernel's, and may have failed. */
ek_traffic ek_traffic_of(const ek_job *job, const ek_translation *translation);

#endif
