/* Choosing the quickest way to run a fork, by timing each on the program's own flushes. Nothing runs twice. */
#ifndef EK_FUSE_HOST_TRIAL_H
#define EK_FUSE_HOST_TRIAL_H

#include <stdbool.h>

enum { EK_TRIAL_CHOICES = 4 };

/* Set `choices`, and zero the rest. Choice 0 is the first winner. */
typedef struct ek_host_trial {
  unsigned choices; /* a bit for each that is worth trying */
  int winner, current;
  int samples;   /* of the current choice, in this round */
  float spent;   /* on those */
  unsigned rest; /* flushes until the next round */
  unsigned patience;
  float best[EK_TRIAL_CHOICES];
} ek_host_trial;

/* Counts a flush, and returns whether to time it. Either way it should take the choice `current`. */
static inline bool ek_host_trial_begin(ek_host_trial *trial) {
  if (!trial->rest) return true;
  trial->rest--;
  return false;
}

void ek_host_trial_end(ek_host_trial *trial, float ticks);

#endif
