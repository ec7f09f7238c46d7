/* Copying a job to run later, and reading its results, globals and scratch. A clone shares nothing with its launch but
 * the plan, so it runs with the values that the launch saw. */
#include "runtime/job.h"

#include "base/aligned.h"

#include <stdlib.h>
#include <string.h>

static size_t args_offset(void) { return ek_round_up(sizeof(ek_job), EK_MAX_ALIGNMENT_); }

size_t ek_job_clone_size(const ek_job *job) {
  return args_offset() + job->plan->kernel->args_size + job->plan->globals_size;
}

ek_job *ek_job_clone_at(void *memory, const ek_job *job) {
  ek_job *const clone = memcpy(memory, job, sizeof *job);
  clone->args = memcpy((char *)memory + args_offset(), job->args, job->plan->kernel->args_size);
  clone->globals = (char *)clone->args + job->plan->kernel->args_size;
  ek_job_read_globals(job, clone->globals);
  return clone;
}

ek_job *ek_job_clone(const ek_job *job) {
  void *const memory = ek_allocate_aligned(ek_job_clone_size(job));
  return memory ? ek_job_clone_at(memory, job) : NULL;
}

bool ek_job_has_view_result(const ek_job *job) {
  for (int k = 0; k < job->plan->field_count && ek_field_is_result(&job->plan->fields[k]); k++)
    if (((const ek_result_ *)ek_field_in(job->args, &job->plan->fields[k]))->handle) return true;
  return false;
}

void ek_job_drop_host_results(const ek_job *job) {
  for (int k = 0; k < job->plan->field_count && ek_field_is_result(&job->plan->fields[k]); k++)
    if (job->host_results >> k & 1) ((ek_result_ *)ek_field_in(job->args, &job->plan->fields[k]))->to = NULL;
}

void ek_job_read_globals(const ek_job *job, void *packed) {
  if (job->globals) {
    memcpy(packed, job->globals, job->plan->globals_size);
    return;
  }
  char *to = packed;
  for (const ek_mark_ *mark = job->plan->site.unit; mark; mark = mark->next)
    if (mark->kind == EK_MARK_GLOBAL_) to = (char *)memcpy(to, mark->address, mark->size) + mark->size;
}

void ek_job_swap_globals(ek_job *job) {
  char *held = job->globals;
  for (const ek_mark_ *mark = held ? job->plan->site.unit : NULL; mark; mark = mark->next) {
    if (mark->kind != EK_MARK_GLOBAL_) continue;
    char *const live = mark->address;
    const bool changed = memcmp(live, held, mark->size) != 0;
    for (size_t k = 0; changed && k < mark->size; k++) {
      const char byte = live[k];
      if (byte != held[k]) live[k] = held[k], held[k] = byte; /* another thread may be reading an unchanged part */
    }
    held += mark->size;
  }
}

void ek_job_bind_scratch(const ek_job *job, void *args, char *memory, int team_rank) {
  char *const own = memory + job->team_scratch + (size_t)team_rank * job->thread_scratch;
  for (int k = 0; k < job->plan->field_count; k++) {
    const ek_field *const field = &job->plan->fields[k];
    if (field->kind != EK_PARAM_SCRATCH_) continue;
    ek_packed_view *const view = ek_field_in(args, field);
    view->data = (view->handle ? own : memory) + (uintptr_t)view->data;
    view->handle = EK_SCRATCH_HANDLE_;
  }
}
