/* Teams of several threads and lanes, each member a fiber. One job's teams run at a time. Errors are set, not
 * raised. */
#ifndef EK_SIM_TEAM_H
#define EK_SIM_TEAM_H

#include "runtime/job.h"

enum { EK_SIM_MOST_MEMBERS = 1024 };

/* The most lanes of a thread. A team's members are a multiple of it. */
int ek_sim_warp(void);

/* The members that run each of a job's teams in turn. */
typedef struct ek_group_ ek_sim_group;

void ek_sim_team_shape(int *threads, int *lanes, const ek_job *job);

/* `partials` holds an accumulator for each member, by thread and then lane. */
ek_status ek_sim_group_create(ek_sim_group **created, const ek_job *job, int threads, int lanes, char *partials);
void ek_sim_group_destroy(ek_sim_group *group);

/* Runs one team to its end. Fails if its members do not all reach the same barriers and collectives, and the group can
 * then only be destroyed. */
ek_status ek_sim_group_run(ek_sim_group *group, ek_index league_rank);

/* Frees the fibers, which are kept from job to job. */
void ek_sim_teams_stop(void);

#endif
