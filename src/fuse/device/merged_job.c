/* Packing the members' jobs into one, and, for sim, running the members from it as a GPU's merged kernel does. */
#include "fuse/device/merged.h"

#include "base/table.h"

#include <limits.h>
#include <string.h>

enum { SIDE_BY_SIDE_ITEMS = 64 }; /* each member starts at a multiple of this, so that no warp has two */

static size_t range_size(int rank) { return offsetof(ek_merge_range, box[rank]); }

/* Where a variable is among the packed globals of a unit that has it. */
static size_t offset_of_global(const ek_mark_ *unit, const void *address) {
  size_t offset = 0;
  for (; unit->kind != EK_MARK_GLOBAL_ || unit->address != address; unit = unit->next)
    if (unit->kind == EK_MARK_GLOBAL_) offset += unit->size;
  return offset;
}

/* Copies the globals that a member reads, or with `compares` returns whether they are there already. */
static bool put_globals(const ek_job *merged, const ek_job *member, const ek_translation *own, bool compares) {
  for (const ek_used_global *used = own->globals; used < own->globals + own->global_count; used++) {
    const void *const address = used->mark->address;
    char *const to = (char *)merged->globals + offset_of_global(merged->plan->site.unit, address);
    const char *const from = (const char *)member->globals + offset_of_global(member->plan->site.unit, address);
    if (!compares) memcpy(to, from, used->mark->size);
    if (compares && memcmp(to, from, used->mark->size) != 0) return false;
  }
  return true;
}

static void put_member(char *args, const ek_merge *merge, const ek_merge_member *member, const ek_job *job, int start) {
  for (int f = 0; f < job->plan->field_count; f++) {
    const ek_field *const field = &job->plan->fields[f];
    memcpy(args + merge->places[member->first_place + f], ek_field_in(job->args, field), field->size);
    if (job->record_size) memcpy(args + field->offset, ek_field_in(job->args, field), field->size);
  }
  if (!member->guarded) return;
  ek_merge_range range = {.start = start, .count = merge->side_by_side ? (int)job->count : 0};
  for (int d = 0; d < job->rank; d++)
    range.box[d].lo = (int)job->lo[d], range.box[d].extent = (int)(job->hi[d] - job->lo[d]);
  memcpy(args + member->range, &range, range_size(job->rank));
}

bool ek_merged_job_make(ek_merged_job *out, const ek_merged *merged, const ek_group *group, const ek_command *commands,
                        const ek_effects *const *effects) {
  const size_t args_size = merged->descriptor.args_size;
  ek_job *const job = &out->job;
  *job = *commands[group->members[group->reducer < 0 ? 0 : group->reducer]].job;
  job->plan = merged->plan;
  job->args = memset(out->bytes, 0, args_size);
  job->globals = out->bytes + args_size;
  int start = 0;
  for (int k = 0; k < group->count; k++) {
    const ek_job *const member = commands[group->members[k]].job;
    put_member(out->bytes, &merged->merge, &merged->merge.members[k], member, start);
    if (group->side_by_side) start += (int)ek_round_up((size_t)member->count, SIDE_BY_SIDE_ITEMS);
  }

  if (group->side_by_side) {
    job->rank = 1, job->left = job->mixed = false;
    job->lo[0] = 0, job->count = job->hi[0] = start;
  } else {
    job->count = 1;
    for (int d = 0; d < job->rank; d++)
      job->lo[d] = group->lo[d], job->hi[d] = group->hi[d], job->count *= group->hi[d] - group->lo[d];
  }
  for (int compares = 0; compares < 2 && merged->globals; compares++)
    for (const int *number = group->members; number < group->members + group->count; number++)
      if (!put_globals(job, commands[*number].job, effects[*number]->translation, compares)) return false;
  return true;
}

/* Running on sim. */

/* Cuts the task down to the member's range, and returns whether anything is left. */
static bool clip(ek_task_ *task, const ek_merge_range *range, int rank) {
  for (int d = 0; d < rank; d++) {
    task->lo[d] = ek_max_index(task->lo[d], range->box[d].lo);
    task->hi[d] = ek_min_index(task->hi[d], (ek_index)range->box[d].lo + range->box[d].extent);
    if (task->lo[d] >= task->hi[d]) return false;
  }
  return true;
}

static void run_side_by_side(const ek_kernel_ *kernel, ek_task_ *own, const ek_merge_range *range, ek_index first,
                             ek_index end) {
  for (ek_index item = first; item < end; item++) {
    ek_index rest = item;
    for (int d = kernel->rank - 1; d >= 0; d--) {
      const ek_index extent = ek_max_index(range->box[d].extent, 1);
      own->lo[d] = range->box[d].lo + rest % extent, own->hi[d] = own->lo[d] + 1;
      rest /= extent;
    }
    kernel->run(own);
  }
}

static void run_member(const ek_task_ *task, const ek_job *merged, const ek_merge_member *member) {
  const ek_merge *const merge = merged->plan->site.merge;
  const ek_kernel_ *const kernel = member->site->kernel;
  ek_merge_range range = {0};
  if (member->guarded) memcpy(&range, (const char *)task->args + member->range, range_size(kernel->rank));
  const ek_index first = ek_max_index(task->lo[0] - range.start, 0);
  const ek_index end = ek_min_index(task->hi[0] - range.start, range.count);
  ek_task_ own = *task;
  if (merge->side_by_side ? first >= end : member->guarded && !clip(&own, &range, kernel->rank)) return;

  char *const args = __builtin_alloca_with_align(kernel->args_size, CHAR_BIT * EK_MAX_ALIGNMENT_);
  for (int f = 0; f < member->site->field_count; f++)
    memcpy(args + member->site->fields[f].offset, (const char *)task->args + merge->places[member->first_place + f],
           member->site->fields[f].size);
  own.args = args, own.left = member->left;

  /* A fault then names the member. */
  ek_job job = {.plan = EK_ITEM_OF(member->site, ek_plan, site), .args = args};
  ek_now_running.job = &job;
  if (merge->side_by_side)
    run_side_by_side(kernel, &own, &range, first, end);
  else
    kernel->run(&own);
  ek_now_running.job = merged;
}

void ek_merged_run(const ek_task_ *task) {
  const ek_job *const merged = ek_now_running.job;
  const ek_merge *const merge = merged->plan->site.merge;
  for (int k = 0; k < merge->count; k++) run_member(task, merged, &merge->members[k]);
}
