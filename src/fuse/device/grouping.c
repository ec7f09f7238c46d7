/* Each command moves up past the groups that it is independent of, and joins the earliest that will have it. So the
 * boundary kernels of several fields come together, in whatever order they were launched. */
#include "fuse/device/grouping.h"

#include "base/settings.h"
#include "fuse/report.h"

#include <string.h>

enum {
  MOST_GROUPS_PASSED = 8,
  MOST_IN_A_LOOP = 16,
  MOST_TOUCHES = 96,     /* in one large loop; more would leave it too few registers */
  MOST_ACCUMULATOR = 256 /* bytes, so that it is in registers on any GPU */
};

typedef struct sorting {
  const ek_exec *exec;
  const ek_command *commands;
  const ek_effects *const *effects;
} sorting;

/* What a command is to a group: its strongest dependence on a member. */
typedef struct relation {
  ek_dependence dependence;
  const ek_effects *member;
  bool both_report; /* the first error must be the earlier kernel's, so neither may pass or join the other */
  bool shares_memory;
} relation;

static bool has_hints(const ek_job *job) {
  return job->hints.max_threads || job->hints.min_blocks || ek_job_has_tile_hint(job);
}

static bool fits_ints(const ek_job *job) {
  bool fits = true;
  for (int d = 0; d < job->rank; d++) fits &= job->lo[d] > -(1 << 30) && job->hi[d] < 1 << 30;
  return fits;
}

/* A merged kernel tells its compiler which views are written, and which overlap. */
static bool goes_beyond_its_views(const ek_job *job, const ek_effects *effects) {
  for (const ek_touch *touch = effects->touches; touch < effects->touches + effects->touch_count; touch++) {
    if (touch->result) continue;
    const ek_field *const field = &job->plan->fields[touch->field];
    const ek_span span = ek_packed_span(ek_field_in(job->args, field), field);
    const int64_t start = (int64_t)(uintptr_t)span.start;
    if (touch->access & EK_WRITE & ~field->access || touch->low < start || touch->high > start + (int64_t)span.size)
      return true;
  }
  return false;
}

/* Merged arguments are copied field by field, and a container has members that are no fields. */
static bool takes_container(const ek_effects *effects) {
  const ek_plan *const plan = effects->plan;
  const unsigned char *const mask = effects->translation->value_mask;
  size_t at = ek_plan_unused_bytes(plan);
  for (int k = 0; mask && k <= plan->field_count; k++) {
    for (; at < (k < plan->field_count ? plan->fields[k].offset : plan->kernel->args_size); at++)
      if (mask[at]) return true;
    if (k < plan->field_count) at = plan->fields[k].offset + plan->fields[k].size;
  }
  return !mask;
}

static bool has_long_loops(const ek_effects *effects) {
  const ek_facts *const facts = &effects->translation->facts;
  double most = 1;
  for (const ek_touch *touch = effects->touches; touch < effects->touches + effects->touch_count; touch++) {
    double runs = 1;
    for (int axis = effects->rank; axis < touch->axes; axis++) runs *= (double)touch->count[axis];
    if (runs > most) most = runs;
  }
  return (facts->user_loops || facts->library_loops) && most * (double)effects->count > (double)EK_FEW_ITEMS;
}

/* Why the command is a kernel of its own, or NULL. */
static const char *why_alone(const ek_command *command, const ek_effects *effects) {
  const ek_job *const job = command->job;
  if (!job) return "a contiguous copy or fill is no kernel";
  if (effects->obstacle) return "";
  if (job->hints.fast_math || ek_config.fast_math) return "fast maths could round differently in one kernel";
  if (has_hints(job)) return "a hint fixes the blocks of one";
  if (job->record_size > MOST_ACCUMULATOR || ek_plan_has(job->plan, EK_PARAM_ARRAY_RESULT_))
    return "a reducer is too large";
  if (effects->translation->facts.deep_stack) return "one has recursion or a variable-length array";
  if (!job->count || !fits_ints(job)) return "a range is empty, or passes 2^30";
  if (has_long_loops(effects)) return "one has long loops, which gain more from being tuned";
  if (takes_container(effects)) return "one takes a container";
  return goes_beyond_its_views(job, effects) ? "one indexes past a view, or writes one that is read-only" : NULL;
}

static bool share_memory(const ek_effects *a, const ek_effects *b) {
  for (const ek_touch *x = a->touches; x < a->touches + a->touch_count; x++)
    for (const ek_touch *y = b->touches; y < b->touches + b->touch_count; y++)
      if (x->low < y->high && y->low < x->high) return true;
  return false;
}

static bool reports(const ek_effects *effects) { return effects->plan && effects->translation->facts.reports; }

static relation relation_to(const sorting *all, const ek_group *group, const ek_effects *later) {
  relation found = {.member = all->effects[group->members[group->count - 1]]};
  for (int k = group->count - 1; k >= 0 && found.dependence.kind != EK_DEPENDENT; k--) {
    const ek_effects *const member = all->effects[group->members[k]];
    ek_dependence own = ek_dependence_of(member, later);
    own.flows |= found.dependence.flows, own.structs |= found.dependence.structs;
    if (own.kind != EK_INDEPENDENT) found.dependence = own, found.member = member;
    found.both_report |= reports(member) && reports(later);
    found.shares_memory = found.shares_memory || share_memory(member, later);
  }
  return found;
}

/* Widens the group's loop to cover the job, and returns how many items that has. */
static double widen(ek_group *group, const ek_job *job) {
  double items = 1;
  for (int d = 0; d < job->rank; d++) {
    group->lo[d] = ek_min_index(group->lo[d], job->lo[d]), group->hi[d] = ek_max_index(group->hi[d], job->hi[d]);
    items *= (double)(group->hi[d] - group->lo[d]);
  }
  return items;
}

/* Why the group, whose last member is new, cannot be one loop; or NULL. */
static const char *why_no_loop(const sorting *all, ek_group *group, const relation *to) {
  const int number = group->members[group->count - 1];
  const ek_job *const job = all->commands[number].job, *const first = all->commands[group->members[0]].job;
  const ek_effects *const effects = all->effects[number];
  if (job->rank != first->rank || job->left != first->left)
    return "they differ in their number of indices, or in the layout of their views";
  if (!group->one_loop) return "the launches before it do not share one loop";
  if (group->count > MOST_IN_A_LOOP) return "the merged kernel is full";
  if (to->dependence.structs) return "they share elements that are no plain numbers";
  if (to->dependence.flows && !effects->translation->facts.exact)
    return "a compiler that saw the value passed on could round a maths function of it differently";

  const double items = widen(group, job);
  if (group->reducer >= 0 && items != (double)all->effects[group->members[group->reducer]]->count)
    return "a reduction keeps its range, which does not cover the other's";
  if (items > 2 * (double)group->largest) return "their ranges lie too far apart";
  if (group->largest <= EK_FEW_ITEMS || ek_config.fuse == EK_FUSE_ALL) return NULL;
  if (!to->shares_memory) return "they are large, and share no memory";
  return group->touches > MOST_TOUCHES ? "the merged kernel is full" : NULL;
}

static void add_member(ek_group *group, const ek_command *command, const ek_effects *effects, int number) {
  if (command->job && command->job->record_size) group->reducer = group->count;
  group->members[group->count++] = number;
  group->items += effects->count;
  group->largest = ek_max_index(group->largest, effects->count);
  group->fields += effects->plan ? effects->plan->field_count : 0;
  group->touches += effects->touch_count;
  group->side_by_side &= group->reducer < 0 && group->items <= EK_FEW_ITEMS;
}

/* Adds the command to the group, or returns why not. That is "" if the dependence or an obstacle says why. */
static const char *join(const sorting *all, ek_group *group, int number, const relation *to) {
  const ek_command *const command = &all->commands[number];
  if (to->dependence.kind == EK_DEPENDENT) return "";
  const char *why = why_alone(command, all->effects[number]);
  if (!why && group->count == 1) why = why_alone(&all->commands[group->members[0]], to->member);
  if (why || !command->job) return why;
  if (to->both_report) return "both may report an error";
  if (command->job->record_size && group->reducer >= 0) return "both are reductions";
  if (group->count == EK_MERGE_MEMBERS || group->fields + command->job->plan->field_count > EK_MERGE_FIELDS)
    return "the merged kernel is full";

  add_member(group, command, all->effects[number], number);
  group->side_by_side &= to->dependence.kind == EK_INDEPENDENT;
  why = why_no_loop(all, group, to);
  group->one_loop = !why;
  return group->side_by_side ? NULL : why;
}

static ek_group group_of_one(const sorting *all, int number) {
  const ek_effects *const effects = all->effects[number];
  const bool merges = !why_alone(&all->commands[number], effects);
  ek_group group = {.side_by_side = merges, .one_loop = merges, .reducer = -1};
  memcpy(group.lo, effects->lo, sizeof group.lo);
  memcpy(group.hi, effects->hi, sizeof group.hi);
  add_member(&group, &all->commands[number], effects, number);
  return group;
}

/* Returns how many groups there are then. A launch that the host waits for must stay the last. */
static int place(const sorting *all, ek_group *groups, int count, int number) {
  const ek_effects *const effects = all->effects[number];
  const ek_job *const job = all->commands[number].job;
  const int earliest = (int)ek_max_index(count - (job && job->returns ? 1 : MOST_GROUPS_PASSED), 0);
  ek_group joined;
  int best = -1;
  relation last = {0};
  const char *why = NULL;
  for (int g = count - 1; g >= earliest; g--) {
    const relation to = relation_to(all, &groups[g], effects);
    ek_group tried = groups[g];
    const char *const refusal = join(all, &tried, number, &to);
    if (!refusal) joined = tried, best = g;
    if (g == count - 1) last = to, why = refusal;
    if (to.dependence.kind != EK_INDEPENDENT || to.both_report) break;
  }
  if (best >= 0) {
    groups[best] = joined;
    return count;
  }
  groups[count] = group_of_one(all, number);
  if (why && (job || last.member->plan)) /* a new view's zeroing is of no interest */
    groups[count].apart = *why ? ek_report_reason(all->exec, last.member, effects, why)
                               : ek_report_dependence(all->exec, last.member, effects, &last.dependence);
  return count + 1;
}

int ek_group_commands(ek_group *groups, const ek_exec *exec, const ek_command *commands,
                      const ek_effects *const *effects, int count) {
  const sorting all = {exec, commands, effects};
  int made = 0;
  for (int number = 0; number < count; number++) made = place(&all, groups, made, number);
  return made;
}
