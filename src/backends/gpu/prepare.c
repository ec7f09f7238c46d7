/* Preparing a GPU: loading, in parallel, the variants that the program is expected to launch. A variant that cannot be
 * made is passed over, since the program may never launch it, and a launch would report it. */
#include "backends/gpu/history.h"
#include "backends/gpu/shipped.h"
#include "backends/gpu/stream.h"
#include "backends/gpu/tasks.h"
#include "base/error.h"
#include "runtime/listing.h"

#include <stdlib.h>

static void add_shipped(ek_archive *known) {
  const ek_archive *const shipped = ek_shipped();
  for (const ek_archive_member *member = shipped ? shipped->first : NULL; member; member = member->next)
    if (member->kind == EK_MEMBER_VARIANT && member->size >= sizeof(ek_traits) &&
        !((const ek_traits *)member->data)->general)
      ek_archive_add(known, member, EK_MOST_VARIANTS);
}

/* In a first run, each of the program's kernels that has no known variant gets a guess, unless that would mean guessing
 * a constant. With no compiler any guess will do, for it loads a general variant. */
static void list_tasks(ek_tasks *tasks, ek_listing_ *const *listings, const ek_target *target) {
  ek_archive known = {0};
  ek_history_recall(&known);
  const bool first_run = !known.first;
  add_shipped(&known);
  for (; *listings; listings++) {
    ek_kernel_ *const kernel = &(*listings)->kernel;
    const bool stored = ek_archive_find(&known, EK_MEMBER_VARIANT, ek_signature_of(kernel), NULL);
    ek_plan *plan = NULL;
    if ((!stored && (!first_run || (*listings)->own)) || ek_plan_for(&plan, kernel)) continue;
    if (stored)
      ek_tasks_add_stored(tasks, plan, target, &known);
    else if (target->no_compiler || !ek_plan_has(plan, EK_PARAM_CONSTANT_))
      ek_tasks_add_likeliest(tasks, plan, target);
  }
  ek_archive_free(&known);
}

static ek_status load(const ek_variant_task *task, void *gpu) {
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  const ek_status status = ek_variant_prepare(task->plan, gpu, task->traits);
  ek_gpu_leave(gpu, previous);
  return status;
}

/* A reduction's first launch would otherwise allocate the queue's workspace. */
static ek_status reserve_workspace(ek_stream *stream, ek_plan *plan) {
  ek_driver_context *const previous = ek_gpu_enter(stream->gpu);
  pthread_mutex_lock(&stream->lock);
  const ek_status status = ek_stream_reserve(stream, &(ek_grid){.workspace_bytes = 1}, &(ek_job){.plan = plan});
  pthread_mutex_unlock(&stream->lock);
  ek_gpu_leave(stream->gpu, previous);
  return status;
}

ek_status ek_gpu_prepare(ek_exec *exec) {
  ek_stream *const stream = exec->queue;
  ek_tasks tasks = {0};
  ek_listing_ **const listings = ek_listed_kernels();
  if (listings) list_tasks(&tasks, listings, &stream->gpu->target);
  ek_tasks_run(&tasks, load, stream->gpu);
  ek_status status = EK_OK;
  if (!listings || tasks.failed) status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory to prepare kernels.");
  for (size_t k = 0; k < tasks.count && !status; k++)
    if (!tasks.at[k].status && tasks.at[k].plan->kernel->acc_size) status = reserve_workspace(stream, tasks.at[k].plan);
  ek_tasks_free(&tasks);
  free((void *)listings);
  return status;
}
