/* The threads are not the pool's, which may never have started. Each takes the next task until none is left. */
#include "backends/gpu/tasks.h"

#include "backends/gpu/general.h"
#include "backends/gpu/history.h"
#include "base/aligned.h"
#include "base/error.h"
#include "base/processors.h"
#include "base/settings.h"

#include <signal.h>
#include <stdlib.h>

enum {
  MOST_THREADS = 32,     /* each holds a compiler's memory, which is some hundred megabytes */
  STACK_BYTES = 16 << 20 /* compilers recurse */
};

/* Listing. */

static ek_traits *new_traits(const ek_plan *plan) { return calloc(1, sizeof(ek_traits) + plan->kernel->args_size); }

/* Takes the traits, which are NULL if memory has run out. */
static void add(ek_tasks *tasks, ek_plan *plan, const ek_target *target, ek_traits *traits) {
  if (tasks->count == tasks->capacity) {
    const size_t capacity = 2 * tasks->capacity + 16;
    ek_variant_task *const larger = realloc(tasks->at, capacity * sizeof *larger);
    if (larger) tasks->at = larger, tasks->capacity = capacity;
  }
  if (traits && tasks->count < tasks->capacity) {
    tasks->at[tasks->count++] = (ek_variant_task){.plan = plan, .target = target, .traits = traits};
  } else {
    tasks->failed = true;
    free(traits);
  }
}

void ek_tasks_add_general(ek_tasks *tasks, ek_plan *plan, const ek_target *target, bool left, int vector_size) {
  ek_traits *const traits = new_traits(plan);
  if (traits) ek_general_traits(traits, plan, target, left, vector_size);
  add(tasks, plan, target, traits);
}

/* Reads the traits from a made-up job, whose views are never touched. That also has the plan learn now all that a
 * first launch would have it learn. */
static ek_traits *likeliest_traits(ek_plan *plan, const ek_target *target) {
  enum { EXTENT = 8, APART_BITS = 40 };
  const ek_kernel_ *const kernel = plan->kernel;
  ek_job job = {.plan = plan, .rank = kernel->rank, .count = 1, .unit = EK_LAST_UNIT_};
  job.args = ek_allocate_aligned(kernel->args_size + 1);
  if (!job.args) return NULL;
  memset(job.args, 0, kernel->args_size);
  for (int d = 0; d < job.rank; d++) job.count *= job.hi[d] = EXTENT;
  for (int k = 0; k < plan->field_count; k++) {
    const ek_field *const field = &plan->fields[k];
    if (!ek_field_is_view(field) && field->kind != EK_PARAM_SCRATCH_) continue;
    ek_packed_view *const view = ek_field_in(job.args, field);
    view->data = (char *)((uintptr_t)(k + 1) << APART_BITS); // NOLINT(performance-no-int-to-ptr)
    for (ek_index d = field->rank - 1, stride = 1; d >= 0; d--, stride *= EXTENT)
      ek_packed_extents(view)[d] = EXTENT, ek_packed_strides(view, field->rank)[d] = stride;
  }
  ek_traits *const traits = new_traits(plan);
  if (traits) ek_traits_find(traits, &job, target);
  free(job.args);
  return traits;
}

void ek_tasks_add_likeliest(ek_tasks *tasks, ek_plan *plan, const ek_target *target) {
  add(tasks, plan, target, likeliest_traits(plan, target));
}

/* Whether stored traits could be those of a launch. `model` is those of another launch of the same kernel. */
static bool fits(const ek_archive_member *stored, const ek_traits *model, const ek_target *target) {
  const ek_traits *const traits = stored->data;
  return stored->size == ek_traits_size(model) && traits->detail_size == model->detail_size && !traits->general &&
         traits->threads > 0 && traits->threads <= target->max_block_threads && traits->threads % target->warp == 0 &&
         traits->vector_size > 0 && target->warp % traits->vector_size == 0 && traits->min_blocks >= 0;
}

void ek_tasks_add_stored(ek_tasks *tasks, ek_plan *plan, const ek_target *target, ek_archive *stored) {
  const ek_digest signature = ek_signature_of(plan->kernel);
  const ek_archive_member *member = ek_archive_find(stored, EK_MEMBER_VARIANT, signature, NULL);
  ek_traits *const model = likeliest_traits(plan, target);
  tasks->failed |= !model;
  for (; member && model; member = ek_archive_find(stored, EK_MEMBER_VARIANT, signature, member)) {
    if (!fits(member, model, target)) continue;
    ek_traits *const traits = new_traits(plan);
    add(tasks, plan, target, traits ? memcpy(traits, member->data, member->size) : NULL);
  }
  free(model);
}

void ek_tasks_free(ek_tasks *tasks) {
  for (size_t k = 0; k < tasks->count; k++) free(tasks->at[k].traits), free(tasks->at[k].message);
  free(tasks->at);
  *tasks = (ek_tasks){0};
}

/* Running. */

typedef struct run {
  ek_tasks *tasks;
  ek_status (*make)(const ek_variant_task *task, void *context);
  void *context;
  atomic_size_t next;
} run;

static void *take_tasks(void *shared) {
  run *const self = shared;
  for (size_t k; (k = self->next++) < self->tasks->count;) {
    ek_variant_task *const task = &self->tasks->at[k];
    task->status = self->make(task, self->context);
    if (task->status) task->message = strdup(ek_last_error());
  }
  return NULL;
}

int ek_own_processors(void) {
  if (ek_config.threads) return (int)ek_config.threads;
  return ek_usable_processors() / (int)ek_max_index(ek_config.sharing.sharers, 1);
}

bool ek_start_compiler_thread(pthread_t *thread, void *(*work)(void *), void *argument) {
  pthread_attr_t attributes;
  sigset_t all, callers;
  ek_processor_set mask;
  ek_process_mask(&mask);
  pthread_attr_init(&attributes);
  pthread_attr_setaffinity_np(&attributes, sizeof mask, mask.sets);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  const bool started = pthread_create(thread, &attributes, work, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &callers, NULL);
  pthread_attr_destroy(&attributes);
  return started;
}

/* The caller works too, so a thread that cannot start costs only time. */
void ek_tasks_run(ek_tasks *tasks, ek_status (*make)(const ek_variant_task *task, void *context), void *context) {
  run self = {.tasks = tasks, .make = make, .context = context};
  const ek_index wanted = ek_min_index(ek_min_index(ek_own_processors(), MOST_THREADS), (ek_index)tasks->count);
  pthread_t threads[MOST_THREADS];
  int started = 0;
  while (started + 1 < wanted && ek_start_compiler_thread(&threads[started], take_tasks, &self)) started++;
  take_tasks(&self);
  while (started) pthread_join(threads[--started], NULL);
}
