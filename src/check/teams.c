/* The rules of a team's loops. The loops report each iteration, so a barrier or an update of a result inside one is
 * seen as it runs. A local is in a register, so the front end finds its updates, and they are reported when their loop
 * runs.
 */
#include "backends/sim/team.h"
#include "check/launch.h"
#include "check/permits.h"

#include <einkorn/kernel/exact.h>
#include <string.h>

/* `file` is NULL if the member is in no such loop. */
typedef struct loop {
  const char *file;
  int line;
  ek_level_ level;
} loop;

typedef struct member_loops {
  loop over_threads, over_lanes;
} member_loops;

static member_loops members[EK_SIM_MOST_MEMBERS], *running;

void ek_team_rules_resume(const ek_team *team) {
  running = &members[team->team_rank * team->vector_size + team->vector_rank];
  ek_permits_guard_results(running->over_lanes.file != NULL);
}

void ek_team_rules_begin_member(void) {
  *running = (member_loops){0};
  ek_permits_guard_results(false);
}

static const char *kind_of(const loop *which) {
  return which->level == EK_THREADS_ ? "thread" : which->level == EK_LANES_ ? "vector" : "spread";
}

static ek_phrase name_loop(const loop *which) {
  return ek_phrase_of("the %s loop at %s", kind_of(which), ek_name_file(which->file, which->line).text);
}

static void report_update(bool is_result, const char *name, const char *line) {
  const loop *const inside = &running->over_lanes;
  const ek_phrase mistake =
      ek_phrase_of("%s updated in a %s loop", is_result ? "result" : "outer local", kind_of(inside));
  const ek_phrase detail =
      ek_phrase_of("%s updates it at %s, inside %s, where %s", ek_name_actor().text, line, name_loop(inside).text,
                   is_result ? "only a thread's first lane counts" : "each lane has a copy of its own");
  ek_report_mistake(mistake.text, line, ek_phrase_of("\"%s\"", name).text, detail.text,
                    inside->level == EK_LANES_ ? "Reduce into a local variable with EK_VECTOR_REDUCE, and use that."
                                               : "Reduce into a local variable with EK_SPREAD_REDUCE, and use that.");
}

/* The descriptor does not say where each result lies in a partial, so with several the front end is asked. */
static const char *result_at(const char *line) {
  const char *const number = strrchr(line, ':');
  const ek_plan *const plan = ek_launch.job->plan;
  for (const ek_team_fault *fault = ek_launch.facts->team_faults; fault && number; fault = fault->next)
    if (fault->kind == EK_FAULT_RESULT && !strcmp(number, ek_phrase_of(":%d", fault->line).text)) return fault->name;
  return plan->field_count > 1 && ek_field_is_result(&plan->fields[1]) ? "a result" : plan->fields[0].name;
}

void ek_report_result_update(const ek_memory_access *access) {
  if (!ek_is_news("result", access->pc)) return;
  const ek_phrase line = ek_name_line(ek_users_pc(access->pc));
  report_update(true, result_at(line.text), line.text);
}

static const char *file_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

/* Compilers differ in which line they give to a macro that is spread over several. An exact sum is added to in a
 * local. */
static void check_locals(const loop *entered) {
  const bool may_be_exact = ek_launch.job->plan->kernel->acc_size >= sizeof(ek_exact);
  for (const ek_team_fault *fault = ek_launch.facts->team_faults; fault; fault = fault->next) {
    if (fault->kind != EK_FAULT_LOCAL && !(fault->kind == EK_FAULT_RESULT && may_be_exact)) continue;
    const int last =
        strcmp(fault->file, fault->loop_file) == 0 && fault->line > fault->loop_line ? fault->line : fault->loop_line;
    if (entered->line < fault->loop_line || entered->line > last) continue;
    if (!strcmp(file_name(entered->file), file_name(fault->loop_file)) && ek_is_news("local", (uintptr_t)fault))
      report_update(fault->kind == EK_FAULT_RESULT, fault->name, ek_name_file(fault->file, fault->line).text);
  }
}

__attribute__((noinline)) static bool enter_or_leave(bool enters, loop *inside, int level, const char *file, int line) {
  *inside = (loop){enters ? file : NULL, line, (ek_level_)level};
  if (level == EK_THREADS_) return enters;
  ek_permits_guard_results(enters);
  ek_clock_begin(EK_STEP_LOOP);
  if (enters && ek_launch.facts->team_faults) check_locals(inside);
  return enters;
}

bool ek_checker_iteration_(bool goes_on, int level, bool independent, const char *file, int line) {
  if (!ek_this_thread.in_kernel || !ek_launch.has_teams) return goes_on;
  loop *const inside = level == EK_THREADS_ ? &running->over_threads : &running->over_lanes;
  if (goes_on != (inside->file != NULL)) return enter_or_leave(goes_on, inside, level, file, line);
  if (goes_on && independent && level != EK_THREADS_) ek_clock_begin(EK_STEP_ITERATION);
  return goes_on;
}

void ek_team_rules_meet(ek_level_ level, const char *file, int line) {
  const member_loops *const loops = running;
  const loop *const inside = loops->over_lanes.file ? &loops->over_lanes : &loops->over_threads;
  if (!inside->file || (level == EK_LANES_ && inside->level == EK_THREADS_)) return;
  if (!ek_is_news("barrier", (uintptr_t)file + ((uintptr_t)line << 32))) return;
  const ek_phrase here = ek_name_file(file, line);
  const ek_phrase detail =
      ek_phrase_of("%s waits for %s at %s, inside %s", ek_name_actor().text,
                   level == EK_LANES_ ? "its thread's lanes" : "the team", here.text, name_loop(inside).text);
  ek_report_mistake(ek_phrase_of("barrier inside a %s loop", kind_of(inside)).text, here.text, NULL, detail.text,
                    "At other team sizes not everyone reaches it equally often, and a GPU could hang. End the loop "
                    "before the barrier or collective, and begin another after it.");
}
