/* Judging one launch. The thresholds keep the findings to what is worth a user's time. */
#include "profile/findings.h"

#include "memory/handle.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
  FEWEST_ACCESSES = 4096, /* in a launch with fewer, the order of memory hardly shows */
  FEWEST_SPILLS = 16,     /* instructions */
  GPU_SHARE = 8,          /* a GPU hides its latencies with one thread in so many of those that it can hold */
  AUTOMATIC_TEAM = 256,   /* no team that is left to the library has more members */

  /* Without times, only a launch that is large and has longer items than its range is judged. */
  IMAGINED_THREADS = 1 << 17,
  LARGE_LAUNCH = 1 << 20
};

/* In seconds. */
static const double SHORT_ON_A_GPU = 20e-6, LONG_ON_A_GPU = 50e-6, LONG_ON_A_CPU = 1e-3;

static _Thread_local ek_findings *listener;

bool ek_is_einkorns_kernel(const ek_plan *plan) {
  return ek_starts_with(plan->site.name, "ek_") || strstr(plan->site.name, "_ek_");
}

static void note(ek_findings *findings, ek_finding kind) {
  if (!ek_is_einkorns_kernel(findings->plan)) findings->found |= 1U << kind;
}

static void note_view(ek_findings *findings, ek_finding kind, const ek_job *job, int field) {
  if (findings->survey.accesses < (double)FEWEST_ACCESSES && job->count < FEWEST_ACCESSES) return;
  const ek_packed_view *const view = ek_field_in(job->args, &job->plan->fields[field]);
  ek_block_info block;
  if (ek_handle_lookup(&block, view->handle) && !block.wrapped)
    (void)snprintf(findings->label, sizeof findings->label, "%s", block.label);
  findings->field = field;
  note(findings, kind);
}

static double gpu_threads(const ek_job *job) {
  if (job->plan->kernel->pattern != EK_TEAM_) return (double)job->count;
  const double members = job->team_size ? (double)job->team_size * (job->vector_size ? job->vector_size : 32) : 0;
  return (double)job->count * fmax(members, (double)AUTOMATIC_TEAM);
}

void ek_findings_begin(ek_findings *findings, const ek_job *job, const ek_exec *exec, ek_processor_kind processor) {
  *findings = (ek_findings){.plan = job->plan,
                            .processor = processor,
                            .survey = ek_survey_of(job, !exec->backend->discrete),
                            .items = job->count,
                            .concurrency = exec->device->concurrency,
                            .recorded = job->globals != NULL,
                            .max_threads = job->hints.max_threads,
                            .min_blocks = job->hints.min_blocks};
  if (processor == EK_REAL_CPU) {
    findings->too_few = job->count < findings->concurrency;
    return;
  }
  listener = findings;
  const ek_survey *const survey = &findings->survey;
  const double threads = gpu_threads(job);
  if (survey->strided.access) note_view(findings, EK_FOUND_STRIDE, job, survey->strided.access->field);
  findings->too_few =
      (double)GPU_SHARE * threads < (processor == EK_REAL_GPU ? findings->concurrency : IMAGINED_THREADS);
  if (processor == EK_IMAGINED_GPU && findings->too_few && survey->accesses >= (double)LARGE_LAUNCH &&
      survey->accesses >= threads * threads)
    note(findings, EK_FOUND_LONG_ITEMS);
}

void ek_note_spills(const ek_job *job, ek_spills spills) {
  if (!listener || listener->plan != job->plan || spills.instructions < FEWEST_SPILLS) return;
  listener->spills = spills;
  note(listener, EK_FOUND_SPILLS);
}

void ek_findings_stop_listening(void) { listener = NULL; }

void ek_findings_after_run(ek_findings *findings, const ek_job *job) {
  const ek_survey *const survey = &findings->survey;
  const ek_strided *const strided = &survey->strided;
  findings->miss = job->miss;
  if (job->miss)
    note_view(findings, EK_FOUND_MISSED_LOOP, job, job->miss_field);
  else if (strided->access && (strided->cure == EK_CURE_ORDER_LEFT || strided->cure == EK_CURE_ORDER_RIGHT) &&
           !survey->loops)
    note_view(findings, EK_FOUND_STRIDE, job, strided->access->field);
  else if (survey->narrowed)
    note_view(findings, EK_FOUND_NARROWING, job, survey->narrowed->field);
}

void ek_findings_end(ek_findings *findings, double seconds) {
  if (listener == findings) listener = NULL;
  if (!findings->too_few || findings->processor == EK_IMAGINED_GPU) return;
  const bool on_gpu = findings->processor == EK_REAL_GPU;
  if (findings->survey.loops && seconds >= (on_gpu ? LONG_ON_A_GPU : LONG_ON_A_CPU))
    note(findings, EK_FOUND_LONG_ITEMS);
  else if (on_gpu && !findings->recorded && seconds < SHORT_ON_A_GPU)
    note(findings, EK_FOUND_SHORT_LAUNCH);
}
