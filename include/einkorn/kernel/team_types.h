/* The types of a team, which the device loops need without the rest of team.h. */
#ifndef EK_KERNEL_TEAM_TYPES_H
#define EK_KERNEL_TEAM_TYPES_H

#include <einkorn/kernel/types.h>

/* What a team kernel's body knows about itself. Ranks count from 0, and the sizes are those that the launch got. */
typedef struct ek_team {
  ek_index league_rank, league_size; /* which team */
  int team_rank, team_size;          /* which of its threads */
  int vector_rank, vector_size;      /* which of that thread's lanes */
  struct ek_group_ *ek_group_;       /* on the host, how the members meet; NULL for a team of one */
  uint64_t ek_reserved_[2];
} ek_team;

/* Who shares a loop. A user's loops go by the last three names, which tell the front end how a kernel uses its team. */
typedef enum ek_level_ {
  EK_THREADS_,
  EK_LANES_,
  EK_EVERYONE_,
  EK_THREAD_LOOP_ = EK_THREADS_,
  EK_LANE_LOOP_ = EK_LANES_,
  EK_SPREAD_LOOP_ = EK_EVERYONE_
} ek_level_;

#endif
