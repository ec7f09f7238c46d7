/* An acquire is taken to order all that ran before the release, whoever ran it. That is one number where the truth
 * would be a vector over all items. It only adds order, and so may hide a race but never invents one. */
#include "check/strands.h"

#include "base/describe.h"
#include "check/launch.h"
#include "check/order.h"

#include <stdlib.h>

ek_kernel_clock ek_clock = {.now = EK_TICK};

/* From this time on, that item, team, thread or lane was running. In a flat kernel each tick is the next item. */
typedef struct turn {
  ek_time time;
  ek_index number;
} turn;

/* Of this pass, of the team's phase, and of the thread's round. */
static struct {
  turn *at;
  size_t count, room;
} turns[EK_LANES + 1];

static ek_index row_number;

/* When each address was last released. It is probed linearly, and an entry from an earlier pass is empty. */
typedef struct release {
  uintptr_t address;
  ek_time time;
} release;
static release *releases;
static size_t release_count, release_room;

static void note_turn(ek_siblings siblings, ek_time time, ek_index number) {
  if (turns[siblings].count == turns[siblings].room) {
    turns[siblings].room = 2 * turns[siblings].room + 64;
    turns[siblings].at = ek_checker_require(realloc(turns[siblings].at, turns[siblings].room * sizeof(turn)));
  }
  turns[siblings].at[turns[siblings].count++] = (turn){time, number};
}

static ek_index running_at(ek_siblings siblings, ek_time time) {
  const turn *const all = turns[siblings].at;
  size_t last = 0;
  for (size_t end = turns[siblings].count; end - last > 1;) {
    const size_t middle = last + (end - last) / 2;
    *(all[middle].time <= time ? &last : &end) = middle;
  }
  return all[last].number + (ek_launch.has_teams ? 0 : (ek_index)((time - all[last].time) / EK_TICK));
}

void ek_strands_step(ek_step step, const ek_task_ *task) {
  if (step == EK_STEP_DELIVER) step = EK_STEP_PASS;
  const bool new_thread = ek_clock.now <= ek_clock.began[EK_STEP_THREAD] + EK_TICK; /* only its round has begun */
  ek_clock_begin((int)step);
  if (step <= EK_STEP_TEAM) ek_clock.acquired = ek_clock.observed = ek_clock.fenced = 0;
  switch (step) {
  case EK_STEP_PASS: turns[EK_ITEMS].count = release_count = 0, ek_clock.has_releases = false; break;
  case EK_STEP_TEAM: note_turn(EK_ITEMS, ek_clock.now, task->lo[0]); break;
  case EK_STEP_PHASE: turns[EK_THREADS].count = 0; break;
  case EK_STEP_ROUND: turns[EK_LANES].count = 0; break;
  case EK_STEP_LANE:
    if (new_thread) note_turn(EK_THREADS, ek_clock.now, task->team.team_rank);
    note_turn(EK_LANES, ek_clock.now, task->team.vector_rank);
    break;
  default: break;
  }
}

void ek_strands_row(ek_index number) {
  if (!turns[EK_ITEMS].count || number != row_number + ek_clock.column + 1)
    note_turn(EK_ITEMS, ek_clock.now + EK_TICK, number);
  row_number = number;
  ek_clock.column = -1;
}

/* Acquire and release. */

static release *entry_for(release *table, size_t room, uintptr_t address) {
  size_t k = address * 0x9E3779B97F4A7C15 >> 32;
  while (table[k &= room - 1].time > ek_clock.began[EK_STEP_PASS] && table[k].address != address) k++;
  return &table[k];
}

static void grow_releases(void) {
  const size_t room = release_room ? 2 * release_room : 64;
  release *const table = ek_checker_calloc(room, sizeof *table);
  for (const release *old = releases; old < releases + release_room; old++)
    if (old->time > ek_clock.began[EK_STEP_PASS]) *entry_for(table, room, old->address) = *old;
  free(releases);
  releases = table, release_room = room;
}

/* Gives a time that is after all that has been done so far, and not after what the strand does next. */
static ek_time split_strand(void) {
  ek_clock.now += EK_TICK;
  if (!ek_launch.has_teams) note_turn(EK_ITEMS, ek_clock.now, row_number + ek_clock.column);
  return ek_clock.now;
}

static void advance(ek_time *time, ek_time to) {
  if (to > *time) *time = to;
}

void ek_strands_observe(uintptr_t address, bool acquires) {
  const ek_time released = entry_for(releases, release_room, address)->time;
  advance(acquires ? &ek_clock.acquired : &ek_clock.observed, released);
}

void ek_strands_publish(uintptr_t address, bool releases_all) {
  const ek_time time = releases_all ? split_strand() : ek_clock.fenced;
  if (!time) return;
  if (2 * release_count >= release_room) grow_releases();
  release *const entry = entry_for(releases, release_room, address);
  release_count += entry->time <= ek_clock.began[EK_STEP_PASS];
  ek_clock.has_releases = true;
  entry->address = address;
  advance(&entry->time, time);
}

void ek_strands_fence(void) {
  advance(&ek_clock.acquired, ek_clock.observed);
  ek_clock.fenced = split_strand();
}

/* Names. */

ek_phrase ek_name_work(void) {
  if (ek_this_thread.in_kernel) return ek_phrase_of("kernel '%s'", ek_running_work->kernel);
  if (ek_running_work) return ek_phrase_of("a copy or fill");
  return ek_now_running.job ? ek_phrase_of("kernel '%s'", ek_now_running.job->plan->site.name)
                            : ek_phrase_of("host code");
}

static ek_phrase name_item(ek_index number) {
  const ek_job *const job = ek_launch.job;
  ek_index indices[EK_MAX_INDICES] = {0};
  for (int d = job->rank - 1; d >= 0; number /= job->hi[d] - job->lo[d], d--)
    indices[job->left ? job->rank - 1 - d : d] = job->lo[d] + number % (job->hi[d] - job->lo[d]);
  if (job->rank == 1) return ek_phrase_of("item %ld", indices[0]);
  return ek_phrase_of("item %s", ek_describe_tuple(indices, job->rank).text);
}

static ek_phrase name_member(int thread, int lane) {
  const ek_task_ *const task = ek_launch.member;
  if (lane < 0 || task->team.vector_size == 1) return ek_phrase_of("thread %d of team %ld", thread, task->lo[0]);
  return ek_phrase_of("lane %d of thread %d of team %ld", lane, thread, task->lo[0]);
}

ek_phrase ek_name_actor(void) {
  if (!ek_this_thread.in_kernel)
    return ek_phrase_of("%s", ek_running_work ? "the call" : ek_now_running.job ? "an item on the host" : "the host");
  if (ek_launch.member) return name_member(ek_launch.member->team.team_rank, ek_launch.member->team.vector_rank);
  if (ek_launch.has_teams || !turns[EK_ITEMS].count) return ek_phrase_of("its reduction");
  return name_item(row_number + ek_clock.column);
}

ek_phrase ek_name_sibling(ek_siblings siblings, ek_time time) {
  if (siblings == EK_ITERATIONS) return ek_phrase_of("an earlier iteration of the loop");
  const ek_index number = running_at(siblings, time);
  if (siblings == EK_ITEMS) return ek_launch.has_teams ? ek_phrase_of("team %ld", number) : name_item(number);
  return siblings == EK_THREADS ? name_member((int)number, -1)
                                : name_member(ek_launch.member->team.team_rank, (int)number);
}

void ek_strands_stop(void) {
  for (int k = 0; k <= EK_LANES; k++) {
    free(turns[k].at);
    turns[k].at = NULL, turns[k].count = turns[k].room = 0;
  }
  free(releases);
  releases = NULL, release_count = release_room = 0;
}
