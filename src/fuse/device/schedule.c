/* Running a window on a device, and fusing a recorded graph. A group runs as its own commands until it has come often
 * enough to be worth a merged kernel, and that has been compiled in the background. */
#include "base/error.h"
#include "base/settings.h"
#include "fuse/device/merged.h"
#include "fuse/fuse.h"
#include "fuse/report.h"
#include "fuse/window.h"

#include <stdlib.h>

enum { FEWEST_SIGHTINGS = 3 };

typedef struct step {
  ek_group group;
  ek_merged *merged; /* NULL for one command, or if they cannot be merged after all */
  bool ready;        /* the back end has its code */
  ek_row *line, *slower_line;
} step;

typedef struct schedule {
  int count;
  step steps[];
} schedule;

/* Commands, and where they go. */
typedef struct flush {
  ek_exec *exec;
  const ek_command *commands;
  const ek_effects *const *effects;
  bool eager; /* it waits for each merged kernel's code, and times nothing */
  void (*submit)(void *context, const ek_command *command);
  void *context;
} flush;

static step step_for(const flush *work, const ek_group *group) {
  step made = {.group = *group};
  if (group->count == 1) return made;
  const ek_effects *members[EK_MERGE_MEMBERS];
  for (int k = 0; k < group->count; k++) members[k] = work->effects[group->members[k]];
  made.merged = ek_merged_for(group, work->commands, members);
  made.line = ek_report_group(work->exec, "merged", members, group->count);
  made.slower_line = ek_report_group(work->exec, "apart, as merging gained nothing", members, group->count);
  return made;
}

/* From malloc, or NULL. */
static schedule *make_schedule(const flush *work, int count) {
  ek_group *const groups = malloc((size_t)count * sizeof *groups);
  if (!groups) return NULL;
  const int group_count = ek_group_commands(groups, work->exec, work->commands, work->effects, count);
  schedule *const made = malloc(sizeof *made + (size_t)group_count * sizeof *made->steps);
  if (made) made->count = group_count;
  for (int g = 0; made && g < group_count; g++) made->steps[g] = step_for(work, &groups[g]);
  free(groups);
  return made;
}

/* False while the group should run as its own commands. */
static bool make_job(ek_merged_job *job, const flush *work, step *self) {
  ek_merged *const merged = self->merged;
  if (!merged) return false;
  if (!work->eager && !self->ready && merged->sightings < FEWEST_SIGHTINGS) {
    merged->sightings++;
    return false;
  }
  if (!ek_merged_job_make(job, merged, &self->group, work->commands, work->effects)) return false;
  const ek_backend *const backend = work->exec->backend;
  if (!self->ready && ek_config.verify && ek_verify_job(&job->job, work->exec))
    ek_warn("a merged kernel cannot be compiled. %s", ek_last_error());
  self->ready = self->ready || !backend->is_compiled || backend->is_compiled(work->exec, &job->job, work->eager);
  return self->ready;
}

/* Submits a group, merged or as its own commands. The first runs of a large one take turns, and are timed. A merged job
 * takes the place of the last command. */
static void run_step(const flush *work, step *self) {
  const ek_group *const group = &self->group;
  ek_totals_count(group->apart);
  ek_merged_job job;
  bool merges = make_job(&job, work, self);
  ek_verdict *const verdict = merges && group->largest > EK_FEW_ITEMS ? &self->merged->verdict : NULL;
  const bool timed = verdict && !work->eager && work->exec->backend->dialect;
  const int trial = timed ? ek_verdict_next_trial(verdict, work->exec) : -1;
  if (trial >= 0) {
    merges = trial % 2;
  } else if (verdict && ek_verdict_is_slower(verdict)) {
    merges = false;
    ek_totals_count(self->slower_line);
  }

  if (merges) ek_totals_count(self->line);
  for (int k = merges ? group->count - 1 : 0; k < group->count; k++) {
    ek_command command = work->commands[group->members[k]];
    if (merges) command.job = &job.job;
    command.timer = ek_verdict_timer(verdict, trial, group->largest);
    work->submit(work->context, &command);
  }
}

static void run_schedule(const flush *work, schedule *plan, int count) {
  for (int g = 0; plan && g < plan->count; g++) run_step(work, &plan->steps[g]);
  for (int k = 0; !plan && k < count; k++) work->submit(work->context, &work->commands[k]);
}

static void submit_from_window(void *window, const ek_command *command) { ek_window_submit(window, command); }

void ek_window_run_on_device(ek_window *window, ek_sequence *sequence) {
  ek_exec *const exec = window->exec;
  const bool eager = ek_config.fuse == EK_FUSE_ALL || ek_config.tune == EK_TUNE_ALL;
  const flush work = {exec, window->commands, window->effects, eager, submit_from_window, window};
  if (!sequence->schedule) sequence->schedule = make_schedule(&work, window->count);
  if (exec->backend->begin_batch) exec->backend->begin_batch(exec);
  run_schedule(&work, sequence->schedule, window->count);
  if (exec->backend->begin_batch) ek_window_keep_error(window, exec->backend->end_batch(exec));
}

/* Graphs. */

typedef struct rerecording {
  ek_recording *fused;
  ek_status status;
} rerecording;

static void record(void *context, const ek_command *command) {
  rerecording *const self = context;
  if (!self->status) self->status = ek_recording_add(self->fused, command);
}

ek_status ek_fuse_recording(ek_recording *fused, const ek_recording *recorded) {
  rerecording out = {fused, EK_OK};
  const ek_effects *effects[EK_WINDOW_LIMIT];
  for (size_t first = 0; first < recorded->count && !out.status; first += EK_WINDOW_LIMIT) {
    const flush work = {recorded->exec, recorded->commands + first, effects, true, record, &out};
    const int count = (int)ek_min_size(recorded->count - first, EK_WINDOW_LIMIT);
    ek_catalogue catalogue = {0};
    bool known = ek_config.fuse && !ek_config.sync;
    for (int k = 0; k < count && known; k++) known = (effects[k] = ek_catalogue_effects(&catalogue, &work.commands[k]));
    schedule *const plan = known ? make_schedule(&work, count) : NULL;
    run_schedule(&work, plan, count);
    free(plan);
    ek_catalogue_clear(&catalogue);
  }
  return out.status;
}
