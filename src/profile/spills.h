/* How a GPU back end tells the profile that the code of a launch spills registers. */
#ifndef EK_PROFILE_SPILLS_H
#define EK_PROFILE_SPILLS_H

#include "runtime/job.h"

typedef struct ek_spills {
  int instructions;   /* the loads and stores in the code that only move registers to and from the stack */
  int register_limit; /* for each thread */
} ek_spills;

/* Call it on the launching thread, while the job is being submitted or verified. It costs little if nothing listens. */
void ek_note_spills(const ek_job *job, ek_spills spills);

#endif
