/* Compiling every listed kernel with no GPU, to check it or to write a kernel file. One run reports all the refusals,
 * and a file is written only if there are none. */
#include "backends/gpu/history.h"
#include "backends/gpu/shipped.h"
#include "backends/gpu/tasks.h"
#include "backends/gpu/variant.h"
#include "base/error.h"
#include "base/settings.h"
#include "runtime/listing.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TARGETS = 16 };
enum { ALL_COMPILE, SOME_REFUSED, NOT_CHECKED }; /* the exit status */

typedef struct survey {
  bool writes; /* a kernel file, and does not just check */
  ek_target targets[MOST_TARGETS];
  int target_count;
  ek_archive recording, made;
  ek_tasks tasks;
  int compiled, refused, host_only; /* kernels; the first and last leave out the library's own */
  size_t recorded;                  /* variants, for each target */
} survey;

static ek_status run_out_of_memory(void) {
  return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile the kernels.");
}

static ek_status choose_targets(survey *self) {
  for (const char *rest = ek_config.arch;; rest++) {
    const size_t length = strcspn(rest, ",");
    if (self->target_count == MOST_TARGETS)
      return ek_error_set(EK_ERROR_ARGUMENT, "the setting 'arch' may list at most %d architectures.", MOST_TARGETS);
    ek_target *const target = &self->targets[self->target_count++];
    if (!ek_gpu_target_for(target, rest))
      return ek_error_set(EK_ERROR_ARGUMENT,
                          "no back end compiles for \"%s\", which the setting 'arch' lists. Write it as in "
                          "sm_80,sm_90,gfx942,spirv64.",
                          target->arch);
    if (self->writes) target->collected = &self->made;
    if (!*(rest += length)) return EK_OK;
  }
}

/* The library's own kernels take the order of their loops only from views of their own rank. */
static bool may_run_left(const ek_plan *plan, bool own) {
  bool may = !own;
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
    may |= ek_field_is_view(field) && field->rank == plan->kernel->rank;
  return may && plan->kernel->rank > 1;
}

/* A check needs only one general variant. The library's own teams all have whole warps for vectors. */
static void list_variants(survey *self, ek_plan *plan, const ek_target *target, bool own) {
  const bool teams = plan->kernel->pattern == EK_TEAM_;
  ek_tasks_add_general(&self->tasks, plan, target, false, teams ? target->warp : 1);
  if (!self->writes) return;
  if (may_run_left(plan, own)) ek_tasks_add_general(&self->tasks, plan, target, true, 1);
  for (int lanes = 1; teams && !own && lanes < target->warp; lanes *= 2)
    ek_tasks_add_general(&self->tasks, plan, target, false, lanes);
  if (!own && !ek_plan_has(plan, EK_PARAM_CONSTANT_)) ek_tasks_add_likeliest(&self->tasks, plan, target);
  const size_t before = self->tasks.count;
  ek_tasks_add_stored(&self->tasks, plan, target, &self->recording);
  if (target == self->targets) self->recorded += self->tasks.count - before;
}

static ek_status compile(const ek_variant_task *task, void *context) {
  survey *const self = context;
  const ek_status status = ek_variant_compile(task->plan, task->target, task->traits);
  if (status || !self->writes) return status;
  const ek_archive_member variant = ek_variant_member(task->plan, task->traits);
  ek_archive_add(&self->made, &variant, SIZE_MAX);
  return EK_OK;
}

/* A kernel that no device can see is taken to be meant for the host. */
static bool is_host_only(const char *refusal) {
  return strstr(refusal, "it is outside any region") || strstr(refusal, "hides it from the device");
}

/* Prints one kernel's refusal, unless it repeats the last, as when two files include one header. */
static void report(survey *self, const ek_kernel_ *kernel, const char *refusal, ek_text *last) {
  if (!strcmp(refusal, ek_text_string(last))) return;
  ek_text_free(last);
  ek_text_printf(last, "%s", refusal);
  if (is_host_only(refusal)) {
    self->host_only++;
    (void)fprintf(stderr,
                  "einkorn: note: kernel '%s' (%s:%d) is in no region that a GPU sees, so only a CPU can run it.\n",
                  kernel->name, kernel->file, kernel->line);
  } else {
    self->refused++;
    (void)fprintf(stderr, "einkorn: %s\n", refusal);
  }
}

/* Goes through the outcomes, which are in the order of the kernels. It fails if the trouble is not in a kernel. */
static ek_status report_all(survey *self, ek_listing_ *const *listings) {
  ek_text last = {0};
  ek_status status = EK_OK;
  for (size_t next = 0; *listings && !status; listings++) {
    ek_kernel_ *const kernel = &(*listings)->kernel;
    ek_plan *plan = NULL;
    ek_status outcome = ek_plan_for(&plan, kernel);
    for (; next < self->tasks.count && self->tasks.at[next].plan == plan; next++) {
      const ek_variant_task *const task = &self->tasks.at[next];
      if (!outcome && task->status)
        outcome = task->message ? ek_error_set(task->status, "%s", task->message) : run_out_of_memory();
    }
    if (!outcome)
      self->compiled += !(*listings)->own;
    else if (outcome == EK_ERROR_COMPILE || outcome == EK_ERROR_ARGUMENT)
      report(self, kernel, ek_last_error(), &last);
    else
      status = outcome;
  }
  ek_text_free(&last);
  return status;
}

static int by_place(const void *left, const void *right) {
  const ek_kernel_ *const a = &(*(ek_listing_ *const *)left)->kernel, *const b =
                                                                          &(*(ek_listing_ *const *)right)->kernel;
  const int files = strcmp(a->file, b->file);
  return files ? files : a->line != b->line ? a->line - b->line : strcmp(a->name, b->name);
}

/* Keeps the kernels to compile, in the order of their files and lines. A check leaves out the library's own. */
static ek_status select_kernels(ek_listing_ **listings, bool writes) {
  size_t kept = 0, users = 0;
  for (ek_listing_ **listing = listings; *listing; listing++) {
    users += !(*listing)->own;
    if (writes || !(*listing)->own) listings[kept++] = *listing;
  }
  listings[kept] = NULL;
  qsort((void *)listings, kept, sizeof *listings, by_place);
  if (users) return EK_OK;
  ek_error_set(EK_ERROR_STATE,
               "the program lists no kernel of its own. Files that were built with the headers of Einkorn 1.0 list "
               "none, so rebuild them. A library that is opened after ek_init must be named in LD_PRELOAD.");
  if (writes) ek_warn("%s", ek_last_error()); /* it may launch only the library's */
  return writes ? EK_OK : EK_ERROR_STATE;
}

static ek_status compile_listed(survey *self, ek_listing_ **listings) {
  ek_status status = choose_targets(self);
  if (!status) status = select_kernels(listings, self->writes);
  if (!status && self->writes && *ek_config.record && (status = ek_archive_read(&self->recording, ek_config.record)))
    ek_error_set(status, "the recording %s", ek_last_error());
  if (status) return status;
  for (ek_listing_ **listing = listings; *listing; listing++) {
    ek_plan *plan = NULL;
    if (ek_plan_for(&plan, &(*listing)->kernel)) continue; /* report_all meets the same error */
    for (int k = 0; k < self->target_count; k++) list_variants(self, plan, &self->targets[k], (*listing)->own);
  }
  if (self->tasks.failed) return run_out_of_memory();
  ek_tasks_run(&self->tasks, compile, self);
  return report_all(self, listings);
}

static ek_status conclude(const survey *self) {
  (void)fprintf(stderr, "einkorn: kernels for %s: %d compiled, %d refused, %d for the host only.\n", ek_config.arch,
                self->compiled, self->refused, self->host_only);
  if (!self->writes || self->refused) return EK_OK;
  const ek_status status = ek_archive_write(&self->made, ek_config.precompile);
  if (status) return ek_error_set(status, "the kernel file %s", ek_last_error());
  (void)fprintf(stderr, "einkorn: wrote \"%s\", with the library's own kernels and %zu recorded variants.\n",
                ek_config.precompile, self->recorded);
  return EK_OK;
}

int ek_device_code_compile_all(void) {
  survey self = {.writes = *ek_config.precompile};
  ek_listing_ **const listings = ek_listed_kernels();
  ek_status status = listings ? compile_listed(&self, listings) : run_out_of_memory();
  if (!status) status = conclude(&self);
  if (status) (void)fprintf(stderr, "einkorn: %s\n", ek_last_error());
  ek_tasks_free(&self.tasks);
  ek_archive_free(&self.recording);
  ek_archive_free(&self.made);
  free((void *)listings);
  return status ? NOT_CHECKED : self.refused ? SOME_REFUSED : ALL_COMPILE;
}

/* Saving nothing shows that the recording can be read and written, before the run depends on that. */
ek_status ek_device_code_start(void) { return ek_history_save(); }

ek_status ek_device_code_stop(void) {
  ek_shipped_close();
  return ek_history_save();
}
