/* Whether a large merged kernel is clearly quicker than its members. A few of the program's own launches are timed each
 * way, so nothing runs twice and nobody waits. Any thread may call these. */
#ifndef EK_FUSE_DEVICE_VERDICT_H
#define EK_FUSE_DEVICE_VERDICT_H

#include "runtime/backend.h"

enum { EK_VERDICT_TRIALS = 6 }; /* the odd ones are merged */

/* It starts as zeros, and must outlive the queues. */
typedef struct ek_verdict {
  _Atomic int started, awaited;                   /* trials, and timers */
  _Atomic int64_t picoseconds[EK_VERDICT_TRIALS]; /* for 1,024 items */
} ek_verdict;

/* The number of the trial that the next launch of the group should be, or -1 if there is none. */
int ek_verdict_next_trial(ek_verdict *verdict, ek_exec *exec);

/* A timer for one command of a trial whose group has this many items, or NULL. */
ek_timer *ek_verdict_timer(ek_verdict *verdict, int trial, ek_index items);

/* False until the trials have shown that. */
bool ek_verdict_is_slower(const ek_verdict *verdict);

#endif
