/* A schedule: how the host runs one sequence of commands.
 *
 * A *fork* is one parallel run, of one or more *groups* with a barrier between them. A group's *members* are
 * consecutive commands, whose slabs (slabs.h) are shared out among *bands* of memory. A band's *trapezoid* needs
 * nothing from any other band, so it narrows with each stencil. The *seams* between the trapezoids run after them. The
 * two outer seams are one task, the *rim*, which is empty unless something joins the two ends, as a periodic boundary
 * does.
 *
 *   last member   |  rim  /  trapezoid 0  \   seam   /  trapezoid 1  \  rim  |
 *                 |     /                   \      /                   \     |
 *   first member  |   /                       \  /                       \   |
 *
 * These are the group's *pieces*, numbered from the left: band b has the trapezoid 2b + 1, and the seam 2b + 2 above
 * it. Within a piece the members advance together as a wavefront, a few slabs at each step, so that each finds the data
 * of the ones before it in the cache. Where one slab is too large for that, as a plane of a 3-D array may be, the piece
 * is swept once for each *strip* of a second loop. */
#ifndef EK_FUSE_HOST_SCHEDULE_H
#define EK_FUSE_HOST_SCHEDULE_H

#include "backends/host/partition.h"
#include "fuse/host/overlap.h"
#include "fuse/host/slabs.h"
#include "fuse/host/trial.h"
#include "fuse/window.h"

/* Some consecutive elements of one of the schedule's arrays. */
typedef struct ek_host_run {
  int first, end;
} ek_host_run;

/* It repeats what workers need of the job, whose own memory is rewritten at each flush and so is in no other cache. */
typedef struct ek_host_member {
  const ek_effects *effects;
  const ek_job *job; /* NULL for a copy or a set */
  const void *args;
  size_t args_size;
  void (*run)(const ek_task_ *task);
  ek_unit_stride_ unit;

  ek_slabs slabs;
  bool by_chunks; /* its slabs are the chunks of `partition` */
  bool paced;     /* it takes an even share at each step; a thin member just keeps up with the others */
  int strip_axis; /* the loop that strips divide, or EK_NO_AXIS */
  ek_host_run overlaps, strip_overlaps; /* with the earlier members of its group */
  int edges;                            /* the first slab of each piece, and then the count of slabs */
  size_t partials;                      /* where a reduction's are, among its fork's */
  ek_partition partition;

  double volume; /* the bytes of its largest touch */
  double ticks;  /* an estimate for one thread */
  bool timed;    /* that rests on a measurement */

  bool touches_globals; /* those of any command in the window */
} ek_host_member;

/* A wavefront would cross all of the bands in `steps`. */
typedef struct ek_host_tiling {
  ek_index steps, strips;
} ek_host_tiling;

enum { EK_HOST_TILINGS = 3 };

typedef struct ek_host_group {
  ek_host_run members;
  int bands;
  bool seams, rim; /* whether any member has slabs in them */
  bool reduces;
  ek_host_tiling tilings[EK_HOST_TILINGS];
  double ticks, bytes;
  struct ek_row *kernel_row, *fused_line, *apart_line; /* for the profile; the last says why the group ended */
} ek_host_group;

/* Only its last group may have reductions. With no workers, it is one command that goes to the back end as it is. */
typedef struct ek_host_fork {
  ek_host_run groups, members;
  int workers;
  size_t partial_bytes;
  ek_host_trial trial; /* its choices are the tilings, and then running the members one by one */
  struct ek_row *slower_line;
} ek_host_fork;

/* The progress of one band's two tasks, with cache lines of its own. Each only grows, from flush to flush. */
typedef struct ek_host_band {
  _Atomic uint64_t trapezoid, seam;
  char padding[128 - 2 * sizeof(uint64_t)];
} ek_host_band;

/* One block of memory holds it and its arrays. */
typedef struct ek_host_schedule {
  ek_host_member *members; /* one for each command */
  ek_host_group *groups;
  ek_host_fork *forks;
  ek_overlap *overlaps;
  ek_index *edges;
  ek_host_band *bands;
  int fork_count;
  uint64_t groups_run; /* at least as many as all earlier flushes had */
} ek_host_schedule;

/* From malloc, or NULL. With `eager` it fuses whatever can be fused, in many small tiles, whether or not that pays. */
ek_host_schedule *ek_host_plan(const ek_window *window, bool eager);

#endif
