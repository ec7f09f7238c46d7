/* Dividing a window into groups and forks. Commands keep their order, and each joins the group before it if it can. */
#include "fuse/host/planner.h"

#include "backends/host/ticks.h"
#include "base/settings.h"
#include "fuse/host/globals.h"
#include "fuse/report.h"
#include "profile/tools.h"

#include <stdlib.h>
#include <string.h>

enum {
  STEAL_TICKS = 40000, /* a band with less work than this is not worth moving to another thread */
  MOST_BANDS_PER_THREAD = 8,
  MOST_SPARE_BANDS = 256,
  LEAST_BANDS = 4, /* where there are plenty of slabs: fewer would leave the rim nothing to skip */
  PLENTY_OF_SLABS = 256,
  CUT_TICKS = 600, /* about 16 times what one overlap at one boundary costs to plan */
  EAGER_BAND_SLABS = 12,
};

static const double MOST_IN_SEAMS = 0.125;

static bool can_fuse(const ek_host_member *member) {
  return !member->effects->obstacle && !ek_host_needs_own_run(member);
}

/* Work that has never been timed may be heavy. */
static bool is_light(const ek_host_member *members, int first, int end) {
  double ticks = 0;
  for (int k = first; k < end; k++) ticks += members[k].timed ? members[k].ticks : (double)EK_LIGHT_TICKS;
  return ticks < (double)EK_LIGHT_TICKS;
}

static int first_bands(const ek_host_planner *planner, int first, int end) {
  const ek_host_member *const members = planner->schedule.members, *largest = &members[first];
  for (int k = first; k < end; k++)
    if (members[k].volume > largest->volume) largest = &members[k];
  const int threads = planner->threads, most = threads * (int)ek_divide_up(LEAST_BANDS, threads);
  if (planner->eager) return (int)ek_clamp_index(largest->slabs.count / EAGER_BAND_SLABS, 2, most);
  if (is_light(members, first, end)) return 1;
  return largest->slabs.count < PLENTY_OF_SLABS ? threads : most;
}

/* A sweep goes straight on from one band into the next, unless it has strips. Then each seam is fetched anew. */
static int most_bands(const ek_host_planner *planner, const ek_host_group *group) {
  bool may_have_strips = false;
  for (int k = group->members.first; k < group->members.end; k++)
    may_have_strips |= planner->schedule.members[k].effects->rank > 2;
  const double seam = may_have_strips ? ek_host_seam_share(&planner->schedule, group) : 0;
  return seam * (double)MOST_SPARE_BANDS > (double)MOST_IN_SEAMS ? (int)((double)MOST_IN_SEAMS / seam)
                                                                 : MOST_SPARE_BANDS;
}

/* A light group becomes one band, for the calling thread. A long one gets bands to spare, for threads to steal. */
static void choose_bands(ek_host_planner *planner, ek_host_group *group) {
  const ek_host_member *const members = planner->schedule.members;
  const int first = group->members.first, end = group->members.end, threads = planner->threads, least = group->bands;
  if (!planner->eager && is_light(members, first, end) && ek_host_cut_group(planner, group, 1)) return;
  const int overlaps = members[end - 1].overlaps.end - members[first].overlaps.first;
  const int most = most_bands(planner, group);
  for (int share = MOST_BANDS_PER_THREAD; threads > 1 && share * threads > least && !planner->eager; share /= 2) {
    const int bands = share * threads;
    if (bands > most || group->ticks < (double)STEAL_TICKS * bands) continue;
    if (group->ticks / threads < (double)CUT_TICKS * overlaps * bands) continue;
    if (ek_host_cut_group(planner, group, bands)) return;
  }
  ek_host_cut_group(planner, group, least);
}

/* A result is written when its fork has ended, so nothing that touches it can be in the same group. */
static ek_row *find_needed_result(bool *found, const ek_host_planner *planner, int first, int member) {
  const ek_window *const window = planner->window;
  const ek_effects *const own = window->effects[member];
  for (int k = first; k < member; k++) {
    const ek_effects *const earlier = window->effects[k];
    for (const ek_touch *a = earlier->touches; a < earlier->touches + earlier->touch_count; a++)
      for (const ek_touch *b = own->touches; a->result && b < own->touches + own->touch_count; b++) {
        if (!ek_touches_conflict(a, b)) continue;
        *found = true;
        return ek_report_dependence(window->exec, earlier, own, &(ek_dependence){EK_DEPENDENT, a, b, true, false});
      }
  }
  return NULL;
}

static ek_row *report_cut(const ek_host_planner *planner, const ek_host_group *group, int member) {
  if (!ek_config.profile || planner->failed) return NULL;
  const ek_window *const window = planner->window;
  const int culprit = ek_host_blame(planner, group, member);
  const ek_effects *const earlier = window->effects[culprit < 0 ? member - 1 : culprit];
  const ek_effects *const own = window->effects[member];
  const ek_dependence found = culprit < 0 ? (ek_dependence){0} : ek_dependence_of(earlier, own);
  if (found.kind == EK_DEPENDENT) return ek_report_dependence(window->exec, earlier, own, &found);
  return ek_report_reason(window->exec, earlier, own,
                          culprit < 0 ? "the launches before it already reach across a thread's band"
                                      : "its items would not divide evenly among the threads");
}

static bool add_member(ek_host_planner *planner, ek_host_group *group, int member) {
  ek_host_member *const own = &planner->schedule.members[member];
  bool needs_result = false;
  if (group->reduces) group->apart_line = find_needed_result(&needs_result, planner, group->members.first, member);
  if (needs_result) return false;
  own->overlaps = ek_host_add_overlaps(planner, group->members.first, member, false);
  if (!ek_host_cut_member(planner, group, member)) {
    group->apart_line = report_cut(planner, group, member);
    planner->overlap_count = own->overlaps.first;
    return false;
  }
  group->members.end = member + 1;
  group->ticks += own->ticks;
  group->reduces |= own->job && own->job->record_size;
  return true;
}

/* Makes the longest group that starts at `first`, from commands before `end`, which can all be fused. */
static void plan_group(ek_host_planner *planner, ek_host_group *group, int first, int end) {
  *group = (ek_host_group){.members = {first, first}, .bands = first_bands(planner, first, end)};
  for (int member = first; member < end && add_member(planner, group, member);) member++;
  if (planner->failed) return;
  choose_bands(planner, group);
  ek_host_choose_tilings(planner, group);
}

/* A long launch gains nothing from sharing a fork, and the back end balances it more finely. */
static bool is_better_alone(const ek_host_planner *planner, const ek_host_group *group) {
  if (planner->eager || group->members.end - group->members.first > 1) return false;
  return !planner->schedule.members[group->members.first].timed ||
         group->ticks > (double)STEAL_TICKS * planner->threads;
}

static void add_to_fork(ek_host_planner *planner, const ek_host_group *group, bool new_fork) {
  ek_host_schedule *const schedule = &planner->schedule;
  const int number = planner->group_count++;
  if (new_fork)
    schedule->forks[schedule->fork_count++] = (ek_host_fork){.groups = {number, number}, .members = group->members};
  ek_host_fork *const fork = &schedule->forks[schedule->fork_count - 1];
  fork->groups.end = number + 1, fork->members.end = group->members.end;
  if (fork->members.end - fork->members.first == 1) return;

  fork->trial.choices = 1 | 1 << EK_HOST_TILINGS;
  for (const ek_host_group *own = schedule->groups + fork->groups.first; own <= group; own++) {
    fork->workers = (int)ek_clamp_index(own->bands, fork->workers, planner->threads);
    for (int k = 1; k < EK_HOST_TILINGS; k++)
      if (memcmp(&own->tilings[k], &own->tilings[0], sizeof *own->tilings) != 0) fork->trial.choices |= 1U << k;
  }
  for (ek_host_member *member = schedule->members + group->members.first;
       member < schedule->members + group->members.end; member++) {
    member->partials = fork->partial_bytes;
    if (member->job)
      fork->partial_bytes += ek_round_up(member->job->record_size * (size_t)member->slabs.count, EK_MAX_ALIGNMENT_);
  }
}

static ek_row *report_stretch_end(const ek_host_planner *planner, int end) {
  const ek_window *const window = planner->window;
  if (end == window->count) return NULL;
  const ek_host_member *const last = &planner->schedule.members[end - 1], *const next = last + 1;
  if (last->effects->obstacle || next->effects->obstacle)
    return ek_report_dependence(window->exec, last->effects, next->effects, &(ek_dependence){0});
  const char *const reason = ek_host_needs_own_run(can_fuse(last) ? next : last);
  return ek_report_reason(window->exec, last->effects, next->effects,
                          reason ? reason : "an EK_GLOBAL variable has changed");
}

/* Plans the commands from `first` on, as far as they could share a fork, and returns where it stopped. */
static int plan_stretch(ek_host_planner *planner, int first) {
  ek_host_schedule *const schedule = &planner->schedule;
  ek_host_group *group = &schedule->groups[planner->group_count];
  int end = first;
  while (end < planner->window->count && can_fuse(&schedule->members[end])) end++;
  end = ek_globals_agree_until(planner->window, first, end);
  if (end <= first + 1) {
    *group = (ek_host_group){.members = {first, first + 1}, .apart_line = report_stretch_end(planner, first + 1)};
    add_to_fork(planner, group, true);
    return first + 1;
  }
  for (bool fork_ended = true; first < end; first = group++->members.end) {
    plan_group(planner, group, first, end);
    if (planner->failed) return end;
    const bool alone = is_better_alone(planner, group);
    add_to_fork(planner, group, fork_ended || alone);
    fork_ended = alone || group->reduces;
  }
  group[-1].apart_line = report_stretch_end(planner, end);
  return end;
}

static void name_groups(const ek_host_planner *planner, ek_host_fork *fork) {
  const ek_window *const window = planner->window;
  const ek_effects *const *const effects = window->effects;
  fork->slower_line = ek_report_reason(window->exec, effects[fork->members.first], effects[fork->members.first + 1],
                                       "fusing ran no faster");
  for (int k = fork->groups.first; k < fork->groups.end; k++) {
    ek_host_group *const group = &planner->schedule.groups[k];
    const int first = group->members.first, count = group->members.end - first;
    const bool tiled = group->tilings[0].steps > group->bands;
    if (count > 1)
      group->fused_line = ek_report_group(window->exec, tiled ? "tiled" : "joined", effects + first, count);
    ek_text name = {0};
    ek_name_group(&name, effects + first, count);
    group->kernel_row = ek_totals_row(EK_ROW_KERNEL, NULL, ek_text_string(&name), window->exec->device->name);
    ek_text_free(&name);
  }
}

/* Copies an array to *end, and moves that past it. */
static void *pack_array(char **end, const void *from, size_t size) {
  void *const start = *end;
  if (size) memcpy(start, from, size);
  *end += size;
  return start;
}

static ek_host_schedule *pack(const ek_host_planner *planner) {
  const ek_host_schedule *const from = &planner->schedule;
  size_t bands = 1; /* the first is only padding */
  for (int k = 0; k < planner->group_count; k++) bands = ek_max_size(bands, (size_t)from->groups[k].bands + 1);
  const size_t forks = (size_t)from->fork_count * sizeof *from->forks;
  const size_t members = (size_t)planner->window->count * sizeof *from->members;
  const size_t groups = (size_t)planner->group_count * sizeof *from->groups;
  const size_t overlaps = (size_t)planner->overlap_count * sizeof *from->overlaps;
  const size_t edges = (size_t)planner->edge_count * sizeof *from->edges;
  ek_host_schedule *const to =
      calloc(1, sizeof *to + forks + bands * sizeof *to->bands + members + groups + overlaps + edges);
  if (!to) return NULL;
  char *end = (char *)(to + 1);
  to->fork_count = from->fork_count;
  to->forks = pack_array(&end, from->forks, forks);
  to->bands = (ek_host_band *)(void *)end + 1, end += bands * sizeof *to->bands;
  to->members = pack_array(&end, from->members, members);
  to->groups = pack_array(&end, from->groups, groups);
  to->overlaps = pack_array(&end, from->overlaps, overlaps);
  to->edges = pack_array(&end, from->edges, edges);
  return to;
}

ek_host_schedule *ek_host_plan(const ek_window *window, bool eager) {
  ek_host_planner planner = {.window = window, .threads = window->exec->device->concurrency, .eager = eager};
  ek_host_schedule *const schedule = &planner.schedule;
  const size_t count = (size_t)window->count;
  schedule->members = malloc(count * sizeof *schedule->members);
  schedule->groups = malloc(count * sizeof *schedule->groups);
  schedule->forks = malloc(count * sizeof *schedule->forks);
  planner.failed = !schedule->members || !schedule->groups || !schedule->forks;
  if (!planner.failed) ek_host_describe_members(&planner);
  for (int first = 0; first < window->count && !planner.failed;) first = plan_stretch(&planner, first);
  for (int k = 0; ek_tools & EK_TOOL_TIMES && !planner.failed && k < schedule->fork_count; k++)
    if (schedule->forks[k].workers) name_groups(&planner, &schedule->forks[k]);
  ek_host_schedule *const packed = planner.failed ? NULL : pack(&planner);
  free(schedule->members), free(schedule->groups), free(schedule->forks);
  free(schedule->overlaps), free(schedule->edges);
  return packed;
}
