/* Teams on sim. A sync point is a barrier, a collective, or the end of a vector loop or of the body. Members run as far
 * apart as the model allows: a thread goes all the way to the team's next sync point before another starts, and so does
 * a lane to its thread's. Whatever a kernel does not wait for has then not happened. */
#include "backends/sim/team.h"

#include "backends/sim/fiber.h"
#include "backends/sim/memory.h"
#include "backends/team_shape.h"
#include "base/aligned.h"
#include "base/error.h"
#include "base/settings.h"
#include "runtime/checker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKED_WARP = 2, SMALL_WARP = 4, GPU_WARP = 32, AUTO_THREADS = 4, POISON = 0xFF, PLACE_LENGTH = 512 };

/* Under the checker, a league of up to this many teams gets as many threads from EK_AUTO as on a GPU. */
enum { SMALL_LEAGUE = 16 };

/* Where a member has stopped. `file` is NULL at the end of the body. */
typedef struct stop {
  const char *file;
  int line;
  ek_level_ level;
  const void *value;
  size_t size;
} stop;

typedef struct member {
  ek_task_ task;
  stop at;
} member;

/* The values that members pass to a collective. */
typedef struct table {
  char *values;
  size_t room;
} table;

struct ek_group_ {
  const ek_job *job;
  int threads, lanes;
  ek_index league_rank;
  bool midway; /* some fibers have paused inside the body */
  char *args, *scratch;
  size_t scratch_size;
  table for_team, for_lanes;
  member members[];
};

static ek_fiber *fibers[EK_SIM_MOST_MEMBERS];
static int fiber_count;

/* The member that has been resumed. */
static ek_sim_group *running_group;
static int running_index;

static void run_member(ek_fiber *self) {
  for (;;) {
    member *const me = &running_group->members[running_index];
    running_group->job->plan->kernel->run(&me->task);
    me->at = (stop){0};
    ek_fiber_pause(self);
  }
}

const void *ek_team_gather_(ek_sim_group *group, ek_level_ level, const void *value, size_t size, const char *file,
                            int line) {
  EK_TELL_CHECKER(meet, level, file, line);
  if (level == EK_LANES_ && group->lanes == 1 && !size) return value;
  group->members[running_index].at = (stop){file, line, level, value, size};
  ek_fiber_pause(fibers[running_index]);
  return level == EK_LANES_ ? group->for_lanes.values : group->for_team.values;
}

static bool same_stop(const stop *a, const stop *b) {
  if (a->line != b->line || a->level != b->level || a->size != b->size) return false;
  return a->file == b->file || (a->file && b->file && !strcmp(a->file, b->file));
}

static void describe(char text[static PLACE_LENGTH], const ek_sim_group *group, const member *who) {
  const ek_team *const team = &who->task.team;
  const stop *const at = &who->at;
  const int named = group->lanes > 1
                        ? snprintf(text, PLACE_LENGTH, "lane %d of thread %d", team->vector_rank, team->team_rank)
                        : snprintf(text, PLACE_LENGTH, "thread %d", team->team_rank);
  const size_t room = PLACE_LENGTH - (size_t)named;
  if (at->file)
    (void)snprintf(text + named, room, " waits for %s at %s:%d",
                   at->level == EK_LANES_ ? "its thread's lanes" : "the team", at->file, at->line);
  else
    (void)snprintf(text + named, room, " has left the kernel");
}

static ek_status out_of_memory(const ek_job *job) {
  return ek_error_set(EK_ERROR_MEMORY,
                      "there is no memory for a team of kernel '%s'. Ask for less scratch or fewer threads.",
                      job->plan->kernel->name);
}

/* Checks that `count` members from `first` on have stopped at the same sync point, and gathers their values. */
static ek_status synchronize(ek_sim_group *group, const member *first, int count, table *shared) {
  for (const member *other = first + 1; other < first + count; other++) {
    if (same_stop(&first->at, &other->at)) continue;
    char one[PLACE_LENGTH], another[PLACE_LENGTH];
    describe(one, group, first);
    describe(another, group, other);
    return ek_error_set(EK_ERROR_DEVICE,
                        "in team %lld of kernel '%s', %s, but %s.\nA GPU could hang here. Let everyone reach the same "
                        "barriers, reductions, scans and vector loops.",
                        (long long)group->league_rank, group->job->plan->kernel->name, one, another);
  }
  const size_t size = first->at.size, total = size * (size_t)count;
  if (!size || (first->at.level == EK_LANES_) != (shared == &group->for_lanes)) return EK_OK;
  if (total > shared->room) {
    char *const values = ek_allocate_aligned(total);
    if (!values) return out_of_memory(group->job);
    free(shared->values);
    *shared = (table){values, total};
    EK_TELL_CHECKER(lend, EK_LOAN_BOOKKEEPING, (ek_span){values, total});
  }
  for (int m = 0; m < count; m++) memcpy(shared->values + (size_t)m * size, first[m].at.value, size);
  return EK_OK;
}

static void resume(const ek_sim_group *group, int index) {
  EK_TELL_CHECKER(lend, EK_LOAN_STACK, ek_fiber_stack(fibers[index]));
  EK_TELL_CHECKER(step, EK_STEP_LANE, &group->members[index].task);
  ek_fiber_resume(fibers[index]);
}

/* Runs a thread's lanes, the first one last, until they wait for the team or end. */
static ek_status advance(ek_sim_group *group, int thread) {
  const int base = thread * group->lanes;
  const member *const first = &group->members[base];
  ek_status status;
  EK_TELL_CHECKER(step, EK_STEP_THREAD, NULL);
  do {
    EK_TELL_CHECKER(step, EK_STEP_ROUND, NULL);
    for (running_index = base + group->lanes; running_index-- > base;) resume(group, running_index);
    status = synchronize(group, first, group->lanes, &group->for_lanes);
  } while (!status && first->at.file && first->at.level == EK_LANES_);
  return status;
}

/* Odd threads downwards and then even ones upwards, or the reverse in odd teams. So thread 0 is neither first nor last,
 * and some thread runs before its left neighbour and some before its right. */
static int thread_in_turn(const ek_sim_group *group, int turn) {
  const int odd = group->threads / 2, place = group->league_rank % 2 ? group->threads - 1 - turn : turn;
  return place < odd ? 2 * (odd - place) - 1 : 2 * (place - odd);
}

ek_status ek_sim_group_run(ek_sim_group *group, ek_index league_rank) {
  const int count = group->threads * group->lanes;
  group->league_rank = league_rank;
  for (int m = 0; m < count; m++) {
    group->members[m].task.lo[0] = league_rank;
    group->members[m].task.hi[0] = league_rank + 1;
  }
  if (ek_checking) /* which has a poison of its own */
    ek_checking->step(EK_STEP_TEAM, &group->members[0].task);
  else if (group->scratch)
    memset(group->scratch, POISON, group->scratch_size);

  running_group = group;
  ek_status status = EK_OK;
  do {
    EK_TELL_CHECKER(step, EK_STEP_PHASE, NULL);
    for (int turn = 0; turn < group->threads && !status; turn++) status = advance(group, thread_in_turn(group, turn));
    if (!status) status = synchronize(group, group->members, count, &group->for_team);
  } while (!status && group->members[0].at.file);
  group->midway = status != EK_OK;
  return status;
}

/* The checker tells the iterations of a vector loop apart, so more lanes would only cost it time. */
int ek_sim_warp(void) { return ek_config.gpu_teams ? GPU_WARP : ek_checking ? CHECKED_WARP : SMALL_WARP; }

void ek_sim_team_shape(int *threads, int *lanes, const ek_job *job) {
  const ek_dialect *const dialect = ek_automatic_gpu->dialect;
  ek_job_shape_team(job, dialect, "", ek_sim_warp(), EK_SIM_MOST_MEMBERS, threads, lanes);
  if (job->team_size != EK_AUTO || ek_config.gpu_teams) return;
  int gpu_lanes;
  if (ek_checking && job->count <= SMALL_LEAGUE)
    ek_job_shape_team(job, dialect, "", GPU_WARP, EK_SIM_MOST_MEMBERS, threads, &gpu_lanes);
  else if (*threads > AUTO_THREADS)
    *threads = AUTO_THREADS;
}

/* Gives each thread a copy of the arguments, with its own scratch in them. */
static bool bind_scratch(ek_sim_group *group) {
  const ek_job *const job = group->job;
  const size_t args_size = job->plan->kernel->args_size;
  if (__builtin_mul_overflow(job->thread_scratch, (size_t)group->threads, &group->scratch_size) ||
      __builtin_add_overflow(group->scratch_size, job->team_scratch, &group->scratch_size) ||
      group->scratch_size > ek_sim_capacity(0))
    return false;
  group->scratch = ek_allocate_aligned(group->scratch_size);
  group->args = ek_allocate_aligned(args_size * (size_t)group->threads);
  if (!group->scratch || !group->args) return false;
  EK_TELL_CHECKER(lend, EK_LOAN_SCRATCH, (ek_span){group->scratch, group->scratch_size});
  EK_TELL_CHECKER(lend, EK_LOAN_BOOKKEEPING, (ek_span){group->args, args_size * (size_t)group->threads});
  for (int thread = 0; thread < group->threads; thread++) {
    char *const args = memcpy(group->args + (size_t)thread * args_size, job->args, args_size);
    ek_job_bind_scratch(job, args, group->scratch, thread);
    for (int lane = 0; lane < group->lanes; lane++) group->members[thread * group->lanes + lane].task.args = args;
  }
  return true;
}

ek_status ek_sim_group_create(ek_sim_group **created, const ek_job *job, int threads, int lanes, char *partials) {
  const int count = threads * lanes;
  for (; fiber_count < count; fiber_count++)
    if (!(fibers[fiber_count] = ek_fiber_create(run_member))) return out_of_memory(job);

  ek_sim_group *const group = malloc(sizeof *group + (size_t)count * sizeof(member));
  if (!group) return out_of_memory(job);
  *group = (ek_sim_group){.job = job, .threads = threads, .lanes = lanes};
  EK_TELL_CHECKER(lend, EK_LOAN_BOOKKEEPING, (ek_span){(char *)group->members, (size_t)count * sizeof(member)});
  for (int m = 0; m < count; m++) {
    const ek_team team = {.league_size = job->count,
                          .team_rank = m / lanes,
                          .team_size = threads,
                          .vector_rank = m % lanes,
                          .vector_size = lanes,
                          .ek_group_ = group};
    group->members[m] = (member){.task = {.args = job->args,
                                          .grain = 1,
                                          .records = partials + (size_t)m * job->record_size,
                                          .record_size = job->record_size,
                                          .team = team}};
  }
  if (ek_plan_has(job->plan, EK_PARAM_SCRATCH_) && !bind_scratch(group)) {
    ek_sim_group_destroy(group);
    return out_of_memory(job);
  }
  *created = group;
  return EK_OK;
}

void ek_sim_group_destroy(ek_sim_group *group) {
  if (group->midway) ek_sim_teams_stop();
  free(group->for_team.values);
  free(group->for_lanes.values);
  free(group->scratch);
  free(group->args);
  free(group);
}

void ek_sim_teams_stop(void) {
  while (fiber_count) ek_fiber_destroy(fibers[--fiber_count]);
}
