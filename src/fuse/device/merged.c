/* Laying out a merged kernel's arguments, and making its descriptor. The layout is also its key. */
#include "fuse/device/merged.h"

#include "fuse/fuse.h"
#include "fuse/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KERNELS = 1024, ARGUMENT_ALIGNMENT = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ek_merged *kernels;
static int kernel_count;

/* The merged kernel's fields so far, each with the member's field that it came from. */
typedef struct layout {
  ek_merge merge;
  size_t size;
  bool overaligned;
  int count;
  struct {
    const ek_field *field;
    const ek_packed_view *view; /* NULL for what is no view */
    size_t offset;
    int access;
  } slots[EK_MERGE_FIELDS];
} layout;

static bool is_same_view(const ek_field *field, const ek_packed_view *view, const ek_field *other_field,
                         const ek_packed_view *other) {
  return view->data == other->data && view->offset == other->offset && field->rank == other_field->rank &&
         field->type == other_field->type && field->element_size == other_field->element_size &&
         !memcmp(view->shape, other->shape, 3 * (size_t)field->rank * sizeof *view->shape);
}

static size_t reserve(layout *all, size_t size, size_t alignment) {
  const size_t offset = ek_round_up(all->size, alignment);
  all->size = offset + size;
  return offset;
}

/* A new field of the reducer's stays where it is. */
static size_t place_field(layout *all, const ek_job *job, const ek_field *field, bool stays) {
  const ek_packed_view *const view = ek_field_is_view(field) ? ek_field_in(job->args, field) : NULL;
  for (int k = 0; view && k < all->count; k++) {
    if (!all->slots[k].view || !is_same_view(field, view, all->slots[k].field, all->slots[k].view)) continue;
    all->slots[k].access |= field->access;
    return all->slots[k].offset;
  }
  all->overaligned |= !view && field->alignment > ARGUMENT_ALIGNMENT;
  const size_t alignment = view || field->alignment < sizeof(void *) ? sizeof(void *) : field->alignment;
  const size_t offset = stays ? field->offset : reserve(all, field->size, alignment);
  all->slots[all->count].field = field, all->slots[all->count].view = view;
  all->slots[all->count].offset = offset, all->slots[all->count++].access = field->access;
  return offset;
}

static void place_member(layout *all, const ek_group *group, int k, const ek_job *job) {
  ek_merge_member *const member = &all->merge.members[k];
  for (int f = 0; f < job->plan->field_count; f++)
    all->merge.places[member->first_place + f] =
        (uint16_t)place_field(all, job, &job->plan->fields[f], k == group->reducer);
  const size_t box_bytes = (size_t)job->rank * sizeof *job->lo;
  member->site = &job->plan->site;
  member->left = job->left;
  member->guarded =
      group->side_by_side || memcmp(job->lo, group->lo, box_bytes) != 0 || memcmp(job->hi, group->hi, box_bytes) != 0;
  if (member->guarded)
    member->range = (uint16_t)reserve(all, offsetof(ek_merge_range, box[job->rank]), _Alignof(ek_merge_range));
}

static void lay_out(layout *all, const ek_group *group, const ek_command *commands) {
  memset(all, 0, offsetof(layout, slots));
  all->merge.side_by_side = group->side_by_side, all->merge.count = group->count, all->merge.reducer = group->reducer;
  for (int k = 0, places = 0; k < group->count; places += commands[group->members[k++]].job->plan->field_count)
    all->merge.members[k].first_place = (uint16_t)places;
  if (group->reducer >= 0) {
    const ek_job *const job = commands[group->members[group->reducer]].job;
    all->size = job->plan->kernel->args_size;
    place_member(all, group, group->reducer, job);
  }
  for (int k = 0; k < group->count; k++)
    if (k != group->reducer) place_member(all, group, k, commands[group->members[k]].job);
  all->size = ek_round_up(all->size + !all->size, ARGUMENT_ALIGNMENT);
}

static void destroy(ek_merged *merged) {
  for (ek_mark_ *mark = merged->globals, *next = NULL; mark; mark = next) next = mark->next, free(mark);
  ek_text_free(&merged->name);
  free(merged);
}

/* Adds their bytes to *size. False if memory runs out. */
static bool list_globals(ek_merged *merged, size_t *size, const ek_translation *member) {
  for (const ek_used_global *used = member->globals; used < member->globals + member->global_count; used++) {
    ek_mark_ **link = &merged->globals;
    while (*link && (*link)->address != used->mark->address) link = &(*link)->next;
    if (*link) continue;
    if (!(*link = malloc(sizeof **link))) return false;
    **link = *used->mark;
    (*link)->next = NULL;
    *size += used->mark->size;
  }
  return true;
}

/* The descriptor has the name of the member that may report an error, which that error then carries. */
static void describe(ek_merged *merged, const layout *all, const ek_effects *const *members) {
  const ek_merge *const merge = &merged->merge;
  const ek_kernel_ *named = members[0]->plan->kernel;
  for (int k = 0; k < merge->count; k++)
    if (members[k]->translation->facts.reports) named = members[k]->plan->kernel;
  for (int k = 0; k < all->count; k++) {
    merged->params[k] = *all->slots[k].field;
    merged->params[k].offset = all->slots[k].offset, merged->params[k].access = all->slots[k].access;
  }
  ek_kernel_ *const descriptor = &merged->descriptor;
  *descriptor = (ek_kernel_){.version = EK_KERNEL_VERSION_,
                             .pattern = EK_FLAT_,
                             .rank = merge->side_by_side ? 1 : named->rank,
                             .name = named->name,
                             .file = named->file,
                             .line = named->line,
                             .unit = &merged->globals,
                             .params = merged->params,
                             .args_size = all->size,
                             .run = ek_merged_run};
  if (merge->reducer < 0) return;
  const ek_kernel_ *const reducer = members[merge->reducer]->plan->kernel;
  descriptor->acc_size = reducer->acc_size, descriptor->acc_alignment = reducer->acc_alignment;
  descriptor->records = reducer->records;
}

static ek_merged *make(const layout *all, const ek_effects *const *members) {
  ek_merged *const merged = calloc(1, sizeof *merged + (size_t)(all->count + 1) * sizeof *merged->params);
  if (!merged) return NULL;
  memcpy(&merged->merge, &all->merge, sizeof all->merge);
  size_t size = all->size;
  bool listed = true;
  for (int k = 0; k < all->merge.count && listed; k++) listed = list_globals(merged, &size, members[k]->translation);
  ek_name_group(&merged->name, members, all->merge.count);
  describe(merged, all, members);
  if (!listed || merged->name.failed || size > EK_MERGED_BYTES || ek_plan_for(&merged->plan, &merged->descriptor)) {
    destroy(merged);
    return NULL;
  }
  merged->plan->site.name = merged->name.data;
  merged->plan->site.merge = &merged->merge;
  if (all->merge.reducer >= 0) merged->plan->reducer = (ek_plan *)members[all->merge.reducer]->plan;
  return merged;
}

ek_merged *ek_merged_for(const ek_group *group, const ek_command *commands, const ek_effects *const *members) {
  layout all;
  lay_out(&all, group, commands);
  if (all.size > EK_MERGED_BYTES || all.overaligned) return NULL;

  pthread_mutex_lock(&lock);
  ek_merged *found = kernels;
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the padding was zeroed */
  while (found && memcmp(&found->merge, &all.merge, sizeof all.merge) != 0) found = found->next;
  if (!found && kernel_count < MOST_KERNELS && (found = make(&all, members)))
    found->next = kernels, kernels = found, kernel_count++;
  pthread_mutex_unlock(&lock);
  return found;
}

void ek_fuse_stop(void) {
  for (ek_merged *next = NULL; kernels; kernels = next) next = kernels->next, destroy(kernels);
  kernel_count = 0;
}
