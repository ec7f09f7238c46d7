/* Running a group's pieces on one thread. The caller sees to it that the pieces which they wait for are done. */
#ifndef EK_FUSE_HOST_SWEEP_H
#define EK_FUSE_HOST_SWEEP_H

#include "fuse/host/schedule.h"

/* What one flush adds to a fork's schedule. */
typedef struct ek_host_flush {
  ek_host_schedule schedule;
  const ek_command *commands; /* the window's */
  int tiling;
  char *partials;
  ek_report *reports; /* one for each member, from `first_member` on */
  int first_member;
} ek_host_flush;

/* Asks for the trapezoid `piece`, and the seam below it. */
typedef bool (*ek_host_claim_fn)(void *context, int piece);

/* Runs a trapezoid or an inner seam, and returns the last piece that it ran. As the wavefront nears the end of a
 * trapezoid it calls `claim`, unless that is NULL, and goes straight on for as long as that returns true. */
int ek_host_sweep(const ek_host_flush *flush, const ek_host_group *group, int piece, ek_host_claim_fn claim,
                  void *context);

void ek_host_sweep_rim(const ek_host_flush *flush, const ek_host_group *group);

#endif
