/* From a launcher's call to a job on a queue. Nothing runs or changes until every check has passed, and after a
 * kernel's first launch this path takes no lock and allocates nothing. */
#include "base/aligned.h"
#include "base/error.h"
#include "base/settings.h"
#include "launch/arguments.h"
#include "launch/described.h"
#include "profile/advice.h"
#include "runtime/submit.h"

#include <einkorn/host/library.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* What the views say about the best order of the loops. */
typedef struct survey {
  bool any_left, any_right, last_unit, first_unit;
  ek_layout leader; /* the order of the first view written, or else of the first view */
} survey;

/* Whether the loop may treat this stride as 1. With a single index 0 it may, since the stride is never multiplied. */
static bool steps_by_one(ek_packed_view *view, int rank, int d) {
  return ek_packed_strides(view, rank)[d] == 1 || (ek_packed_extents(view)[d] <= 1 && !ek_packed_begins(view, rank)[d]);
}

/* Finds which layouts the views have, and whether all have unit stride in their first or last dimension. */
static survey survey_views(const ek_job *job) {
  survey found = {.last_unit = true, .first_unit = true};
  bool leader_written = false;
  for (int k = 0; k < job->plan->field_count; k++) {
    const ek_field *const field = &job->plan->fields[k];
    if (!ek_field_is_view(field) || !field->rank) continue;
    ek_packed_view *const view = ek_field_in(job->args, field);
    found.first_unit &= steps_by_one(view, field->rank, 0);
    found.last_unit &= steps_by_one(view, field->rank, field->rank - 1);
    const ek_index *const stride = ek_packed_strides(view, field->rank);
    const ek_index first = labs(stride[0]), last = labs(stride[field->rank - 1]);
    if (first == last) continue;
    *(first < last ? &found.any_left : &found.any_right) = true;
    if (!found.leader || (!leader_written && field->access & EK_WRITE)) {
      found.leader = first < last ? EK_LEFT : EK_RIGHT;
      leader_written = field->access & EK_WRITE;
    }
  }
  return found;
}

static void reverse(ek_index *values, int count) {
  for (int low = 0, high = count - 1; low < high; low++, high--) {
    const ek_index value = values[low];
    values[low] = values[high], values[high] = value;
  }
}

/* Notes the first view that keeps the job out of the unit-stride loop, and why. */
static void explain_miss(ek_job *job, const survey *views) {
  for (int k = 0; k < job->plan->field_count && !job->miss; k++) {
    const ek_field *const field = &job->plan->fields[k];
    if (!ek_field_is_view(field) || !field->rank) continue;
    ek_packed_view *const view = ek_field_in(job->args, field);
    const int needed = job->left ? 0 : field->rank - 1;
    if (steps_by_one(view, field->rank, needed)) continue;
    job->miss_field = k;
    if (views->first_unit || views->last_unit)
      job->miss = EK_MISS_ORDER;
    else
      job->miss = steps_by_one(view, field->rank, field->rank - 1 - needed) ? EK_MISS_LAYOUT : EK_MISS_STRIDE;
  }
}

/* Chooses the loop order, and reverses the job's indices if need be, so that the outermost loop comes first. */
static void choose_order(ek_job *job, const ek_exec *exec) {
  const survey views = survey_views(job);
  ek_layout order = job->hints.order ? job->hints.order : views.leader;
  if (order == EK_NATIVE) order = exec->backend->discrete ? EK_LEFT : EK_RIGHT;
  job->left = job->rank > 1 && order == EK_LEFT;
  job->mixed = job->left ? views.any_right : views.any_left;
  /* One index can run along either end of its views. A reduction is left alone, as the two loops add in different
   * orders. */
  const bool either = job->rank == 1 && job->plan->kernel->pattern == EK_FLAT_ && !job->record_size;
  if (!job->left && views.last_unit)
    job->unit = EK_LAST_UNIT_;
  else if ((job->left || either) && views.first_unit)
    job->unit = EK_FIRST_UNIT_;
  else
    explain_miss(job, &views);
  if (job->left) reverse(job->lo, job->rank), reverse(job->hi, job->rank), reverse(job->hints.tile, job->rank);
}

static ek_status count_items(ek_job *job) {
  for (int d = 0; d < job->rank; d++)
    if (job->hi[d] <= job->lo[d]) return EK_OK;
  job->count = 1;
  for (int d = 0; d < job->rank; d++) {
    ek_index extent = 0;
    /* The headroom lets a loop step past the end of its range. */
    if (__builtin_sub_overflow(job->hi[d], job->lo[d], &extent) ||
        __builtin_mul_overflow(job->count, extent, &job->count) || job->count > INT64_MAX / 2)
      return ek_error_set(
          EK_ERROR_ARGUMENT,
          "kernel '%s' was launched over more than 2^62 items: index %d runs from %ld to %ld. Check the bounds.",
          job->plan->site.name, d, job->lo[d], job->hi[d]);
  }
  return EK_OK;
}

/* The end of the range must fit too, since the loop's counter reaches it. */
static ek_status check_int_indices(const ek_job *job) {
  for (int d = 0; d < job->rank; d++)
    if (job->plan->kernel->int_indices >> d & 1 && (job->lo[d] < INT_MIN || job->hi[d] > INT_MAX))
      return ek_error_set(EK_ERROR_ARGUMENT,
                          "kernel '%s' declares index %d as an int, but was launched from %ld to %ld, and an int holds "
                          "%d to %d. Drop the int, which makes it an ek_index.",
                          job->plan->site.name, d, job->lo[d], job->hi[d], INT_MIN, INT_MAX);
  return EK_OK;
}

static ek_status refuse_hint(const ek_job *job, const char *hint, ek_index value) {
  return ek_error_set(EK_ERROR_ARGUMENT, "kernel '%s' was launched with %ld as its %s, which is %s. 0 is the default.",
                      job->plan->site.name, value, hint, value < 0 ? "negative" : "unknown");
}

static ek_status check_hints(const ek_job *job) {
  const ek_hints *const hints = &job->hints;
  if ((unsigned)hints->schedule > EK_DYNAMIC) return refuse_hint(job, "schedule", (int)hints->schedule);
  if ((unsigned)hints->order > EK_NATIVE) return refuse_hint(job, "order", (int)hints->order);
  if (hints->chunk < 0) return refuse_hint(job, "chunk", hints->chunk);
  if (hints->max_threads < 0) return refuse_hint(job, "max_threads", hints->max_threads);
  if (hints->min_blocks < 0) return refuse_hint(job, "min_blocks", hints->min_blocks);
  if (job->team_size < 0) return refuse_hint(job, "team size", job->team_size);
  if (job->vector_size < 0) return refuse_hint(job, "vector size", job->vector_size);
  static const ek_hints none;
  if (memcmp(hints->ek_reserved_, none.ek_reserved_, sizeof none.ek_reserved_) != 0)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "kernel '%s' was launched with a hint that this version of the library lacks. Upgrade the "
                        "library, or make the range with ek_range or ek_teams, which zero its reserved members.",
                        job->plan->site.name);
  for (int d = 0; d < job->rank; d++)
    if (hints->tile[d] < 0) return refuse_hint(job, "tile", hints->tile[d]);
  return EK_OK;
}

/* A reduction over nothing, with every result on the host, needs no device. */
static ek_status deliver_identity(const ek_job *job, ek_exec *exec) {
  ek_status status = ek_queue_wait(exec);
  void *const record = ek_allocate_aligned(job->record_size);
  if (!record)
    status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory for the results of '%s'.", job->plan->site.name);
  if (!status) {
    job->plan->kernel->records(EK_RECORDS_INIT_, job->args, record, NULL, 1, job->record_size);
    job->plan->kernel->records(EK_RECORDS_FINISH_, job->args, NULL, record, 1, job->record_size);
  }
  free(record);
  return status;
}

ek_status ek_launch_job(ek_kernel_ *kernel, ek_exec *exec, ek_job *job, ek_described *by_name) {
  bool has_dual = false;
  ek_status status = ek_require_exec(exec, kernel->name);
  if (!status) status = ek_plan_for(&job->plan, kernel);
  if (!status) status = check_hints(job);
  if (!status) status = count_items(job);
  if (!status && job->count && job->plan->kernel->int_indices) status = check_int_indices(job);
  if (!status) status = ek_arguments_lay_out(job, exec);
  if (!status) status = ek_arguments_check(&has_dual, job, exec);
  if (!status && by_name && job->count) status = ek_check_bounds(by_name, job);
  if (status) return status;

  const bool recording = ek_queue_is_recording(exec);
  if (recording && job->returns)
    return ek_error_set(EK_ERROR_STATE,
                        "kernel '%s' cannot deliver to a host variable while a graph is being recorded. "
                        "Pass ek_into(view).",
                        kernel->name);
  choose_order(job, exec);
  if ((ek_config.verify || *ek_config.record) && !job->on_stream)
    status = ek_config.verify ? ek_advice_verify(job, exec, ek_verify_job) : ek_verify_job(job, exec);
  if (status) return status;
  if (!job->count && !ek_job_has_view_result(job)) return job->returns ? deliver_identity(job, exec) : EK_OK;
  if (has_dual && (status = ek_arguments_use_duals(job, exec, !recording))) return status;
  return ek_queue_submit(exec, &(ek_command){.kind = EK_COMMAND_LAUNCH, .job = job});
}

ek_status ek_launch_range_(ek_kernel_ *kernel, ek_exec *exec, const ek_index *lo, const ek_index *hi,
                           const ek_hints *hints, void *args) {
  ek_job job = {.args = args, .rank = kernel->rank, .hints = *hints};
  job.lo[0] = lo[0], job.hi[0] = hi[0]; /* the loop becomes two calls of memcpy, which one index need not pay for */
  for (int d = 1; d < job.rank; d++) job.lo[d] = lo[d], job.hi[d] = hi[d];
  return ek_error_raise(ek_launch_job(kernel, exec, &job, NULL));
}

ek_status ek_launch_foreign_(ek_kernel_ *kernel, ek_exec *exec, void *args, ek_foreign_work_ on_stream) {
  ek_job job = {.args = args, .rank = 1, .hi = {1}, .on_stream = on_stream};
  return ek_error_raise(ek_launch_job(kernel, exec, &job, NULL));
}

ek_status ek_launch_teams_(ek_kernel_ *kernel, const ek_team_policy *teams, void *args) {
  ek_job job = {.args = args,
                .rank = 1,
                .hi = {teams->league_size},
                .hints = teams->hints,
                .team_size = teams->team_size,
                .vector_size = teams->vector_size};
  return ek_error_raise(ek_launch_job(kernel, teams->exec, &job, NULL));
}
