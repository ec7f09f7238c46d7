/* What the files that make a schedule share. */
#ifndef EK_FUSE_HOST_PLANNER_H
#define EK_FUSE_HOST_PLANNER_H

#include "fuse/host/schedule.h"

/* A member is thin beside one that has this many times its volume, as a boundary is beside the interior. */
enum { EK_THIN = 8 };

/* The schedule's arrays are separate blocks here. `overlaps` and `edges` move as they grow. */
typedef struct ek_host_planner {
  const ek_window *window;
  int threads;
  bool eager;
  bool failed; /* memory ran out */
  ek_host_schedule schedule;
  int group_count, overlap_count, overlap_room, edge_count, edge_room;
} ek_host_planner;

/* members.c */

double ek_touch_volume(const ek_touch *touch);

/* The touch with the most volume, or NULL if it has none. */
const ek_touch *ek_largest_touch(const ek_effects *effects);

/* Fills in what does not depend on the groups. */
void ek_host_describe_members(ek_host_planner *planner);

/* Why a command without an obstacle must still run by itself, or NULL. */
const char *ek_host_needs_own_run(const ek_host_member *member);

/* Appends the overlaps of a member with those from `first` on, along their outermost loops or their strips'. */
ek_host_run ek_host_add_overlaps(ek_host_planner *planner, int first, int member, bool strips);

/* bands.c */

/* Sets the edges of one more member of the group, whose overlaps are known. False if the member would join bands that
 * must stay apart, or would unbalance them. */
bool ek_host_cut_member(ek_host_planner *planner, const ek_host_group *group, int member);

/* The earlier member that is to blame for that, or -1 if the group's stencils have used up the bands between them. */
int ek_host_blame(const ek_host_planner *planner, const ek_host_group *group, int member);

/* The part of the group's work that lies in one inner seam, on average. */
double ek_host_seam_share(const ek_host_schedule *schedule, const ek_host_group *group);

/* Cuts a whole group anew, with its seams' work evened out. If it cannot have that many bands, it stays as it was. */
bool ek_host_cut_group(ek_host_planner *planner, ek_host_group *group, int bands);

/* tiles.c */

/* Sizes the wavefront of a finished group. */
void ek_host_choose_tilings(ek_host_planner *planner, ek_host_group *group);

#endif
