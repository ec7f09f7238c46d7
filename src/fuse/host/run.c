/* Running a window on the host: when to plan it, and all that surrounds a fork on the launching thread. */
#include "backends/host/chunks.h"
#include "backends/host/host.h"
#include "backends/host/ticks.h"
#include "base/settings.h"
#include "fuse/host/globals.h"
#include "fuse/host/planner.h"
#include "fuse/host/workers.h"
#include "fuse/report.h"
#include "profile/tools.h"
#include "profile/trace.h"

#include <stdlib.h>

enum {
  ONE_BY_ONE = EK_HOST_TILINGS, /* the last of a trial's choices */
  PLAN_TICKS = 5000,            /* what planning takes for each command, and for each pair of touches */
  PAIR_TICKS = 4,
  LAUNCH_TICKS = 200,
  WORK_PER_PLAN = 16,      /* a sequence is planned once it has taken this many times as long as that */
  CACHE_WORDS = 128 << 10, /* for each thread; a few arrays of this many elements fill its cache */
  TRUSTED_FLUSHES = 16,
};
_Static_assert(ONE_BY_ONE + 1 == EK_TRIAL_CHOICES, "a trial has a choice for each tiling");

static void submit_each(ek_window *window, int first, int end) {
  for (int k = first; k < end; k++) ek_window_submit(window, &window->commands[k]);
}

/* Whether an array is so large that tiling is all but certain to pay. */
static bool is_large(const ek_window *window) {
  for (int k = 0; k < window->count; k++) {
    const ek_effects *const effects = window->effects[k];
    const ek_index words = (ek_index)CACHE_WORDS * window->exec->device->concurrency;
    const ek_touch *const touch = effects->count > words ? ek_largest_touch(effects) : NULL;
    if (touch && ek_touch_volume(touch) > (double)words * sizeof(float)) return true;
  }
  return false;
}

/* Otherwise planning waits for a second flush, which brings the kernels' timings. */
static bool is_worth_planning(const ek_window *window, const ek_sequence *sequence) {
  if (!sequence->flushes && !is_large(window)) return false;
  const double threads = window->exec->device->concurrency;
  double work = 0, touches = 0;
  for (int k = 0; k < window->count; k++) {
    const ek_effects *const effects = window->effects[k];
    const float ticks = effects->plan ? atomic_load_explicit(&effects->plan->item_ticks, memory_order_relaxed) : 0.1F;
    work += (ticks > 0 ? (double)ticks : 1) * (double)effects->count / threads + (double)LAUNCH_TICKS;
    touches += effects->touch_count;
  }
  const double cost = (double)PLAN_TICKS * window->count + (double)PAIR_TICKS * touches * touches / 2;
  return work * (sequence->flushes + 1.0) >= (double)WORK_PER_PLAN * cost;
}

/* A trial of large work is costly, so a program that ends soon is spared it. */
static ek_host_schedule *plan(const ek_window *window, bool eager) {
  ek_host_schedule *const schedule = ek_host_plan(window, eager);
  const unsigned rest = is_large(window) ? TRUSTED_FLUSHES : 0;
  for (int k = 0; schedule && k < schedule->fork_count; k++) schedule->forks[k].trial.rest = rest;
  return schedule;
}

/* The innermost of the profile's ranges that all of the group was launched in. */
static ek_row *common_range(const ek_window *window, const ek_host_group *group) {
  ek_row *common = window->commands[group->members.first].range;
  for (int k = group->members.first + 1; common && k < group->members.end;) {
    const ek_row *own = window->commands[k].range;
    while (own && own != common) own = own->parent;
    if (own)
      k++;
    else
      common = common->parent;
  }
  return common;
}

/* So that each group has a time, each has a parallel run of its own. */
static void run_profiled(const ek_window *window, const ek_host_flush *flush, const ek_host_fork *fork) {
  for (int k = fork->groups.first; k < fork->groups.end; k++) {
    const ek_host_group *const group = &flush->schedule.groups[k];
    ek_timing timing = {.row = group->kernel_row,
                        .range = common_range(window, group),
                        .track = ek_trace_track(NULL),
                        .begin = ek_seconds(),
                        .bytes = group->bytes,
                        .rough = true};
    ek_host_run_groups(flush, window->exec, (ek_host_run){k, k + 1}, (int)ek_min_index(fork->workers, group->bands));
    timing.end = ek_seconds();
    ek_totals_add(&timing);
    ek_totals_count(group->fused_line);
  }
}

/* A member's cache lines stay shared among the workers unless its job has moved. */
static void begin_member(ek_host_member *member, ek_report *report, ek_job *job) {
  atomic_init(&report->claimed, false);
  if (!job) return;
  if (member->job != job || member->args != job->args) member->job = job, member->args = job->args;
  if (job->plan->globals_size) ek_job_swap_globals(job);
}

static void end_member(ek_window *window, const ek_host_flush *flush, int number) {
  const ek_host_member *const member = &flush->schedule.members[number];
  ek_report *const report = &flush->reports[number - flush->first_member];
  if (!member->job) return;
  if (member->job->record_size) {
    if (window->status) ek_job_drop_host_results(member->job);
    const ek_running outer = ek_now_running, running = {member->job, window->exec, report, outer.turn};
    ek_now_running = running;
    ek_chunks_deliver(&running, flush->partials + member->partials, member->slabs.count);
    ek_now_running = outer;
  }
  ek_window_keep_error(window, ek_report_status(report, member->job));
}

/* False if the fork cannot run as planned, and then nothing has run. */
__attribute__((noinline)) static bool run_fused(ek_window *window, const ek_host_schedule *schedule,
                                                const ek_host_fork *fork, int tiling) {
  EK_STOP_UNWINDING_HERE();
  const int first = fork->members.first, end = fork->members.end;
  ek_host_buffer buffer;
  if (ek_window_is_stopped(window) || ek_globals_agree_until(window, first, end) < end ||
      !ek_host_buffer_try(&buffer, fork->partial_bytes + (size_t)(end - first) * sizeof(ek_report)))
    return false;
  ek_report *const reports = (ek_report *)(void *)(buffer.data + fork->partial_bytes);
  const ek_host_flush flush = {*schedule, window->commands, tiling, buffer.data, reports, first};
  for (int k = first; k < end; k++) begin_member(&schedule->members[k], &reports[k - first], window->commands[k].job);
  if (ek_tools & EK_TOOL_TIMES)
    run_profiled(window, &flush, fork);
  else
    ek_host_run_groups(&flush, window->exec, fork->groups, fork->workers);
  for (int k = first; k < end; k++) end_member(window, &flush, k);
  for (int k = end - 1; k >= first; k--)
    if (window->commands[k].job && window->effects[k]->plan->globals_size) ek_job_swap_globals(window->commands[k].job);
  ek_host_buffer_free(&buffer);
  return true;
}

/* Until the first trial has ended, a fork is taken to pay for holding its members. */
static float gain_of(const ek_host_fork *fork) {
  const ek_host_trial *const trial = &fork->trial;
  if (!trial->patience) return (float)(EK_HOLD_TICKS * (fork->members.end - fork->members.first));
  return trial->best[ONE_BY_ONE] - trial->best[trial->winner];
}

static void run_fork(ek_window *window, const ek_host_schedule *schedule, ek_host_fork *fork) {
  ek_host_trial *const trial = &fork->trial;
  const bool timed = fork->workers && ek_config.fuse != EK_FUSE_ALL && ek_host_trial_begin(trial);
  uint64_t mark = 0;
  if (timed) ek_ticks_since(&mark);
  const bool fuses = fork->workers && trial->current != ONE_BY_ONE;
  if (!fuses || !run_fused(window, schedule, fork, trial->current))
    submit_each(window, fork->members.first, fork->members.end);
  if (trial->current == ONE_BY_ONE && trial->winner == ONE_BY_ONE) ek_totals_count(fork->slower_line);
  if (timed) ek_host_trial_end(trial, ek_ticks_since(&mark));
  if (fork->workers) ek_payoff_credit(&window->payoff, gain_of(fork));
  for (int k = fork->groups.first; ek_config.profile && k < fork->groups.end; k++)
    ek_totals_count(schedule->groups[k].apart_line);
}

void ek_window_run_on_host(ek_window *window, ek_sequence *sequence) {
  const bool eager = ek_config.fuse == EK_FUSE_ALL;
  if (!sequence->schedule && (eager || is_worth_planning(window, sequence))) sequence->schedule = plan(window, eager);
  ek_host_schedule *const schedule = sequence->schedule;
  if (!schedule) {
    submit_each(window, 0, window->count);
    if (sequence->flushes) ek_payoff_credit(&window->payoff, (float)(EK_HOLD_TICKS * window->count));
    ek_totals_count(ek_report_reason(window->exec, window->effects[0], window->effects[1],
                                     "these launches had not yet repeated often enough to be worth planning"));
    return;
  }
  for (int k = 0; k < schedule->fork_count; k++) run_fork(window, schedule, &schedule->forks[k]);
  schedule->groups_run += (uint64_t)window->count;
  /* A first flush may be the last, so its schedule is not kept. */
  if (!sequence->flushes) free(sequence->schedule), sequence->schedule = NULL;
}
