/* The shape of a team, for every back end whose threads run in warps. Any request gives a shape that can launch. */
#ifndef EK_BACKENDS_TEAM_SHAPE_H
#define EK_BACKENDS_TEAM_SHAPE_H

#include "runtime/job.h"

/* Turns EK_AUTO into sizes that suit a GPU, and makes the team a whole number of `warp` lanes within `most`. A kernel
 * with no vector loop gets one lane unless it asks for more. Its text is read as by ek_translate. */
void ek_job_shape_team(const ek_job *job, const ek_dialect *dialect, const char *macros, int warp, int most,
                       int *team_size, int *vector_size);

#endif
