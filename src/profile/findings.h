/* Findings: what may hold one launch back, as plain data that outlives its job and its views, though not its plan. */
#ifndef EK_PROFILE_FINDINGS_H
#define EK_PROFILE_FINDINGS_H

#include "profile/spills.h"
#include "profile/survey.h"
#include "runtime/backend.h"

typedef enum ek_finding {
  EK_FOUND_STRIDE,
  EK_FOUND_SPILLS,
  EK_FOUND_LONG_ITEMS,   /* too few items to fill the processor, each with much to do */
  EK_FOUND_SHORT_LAUNCH, /* too few to fill a GPU, and so brief that the time is the launch's own */
  EK_FOUND_MISSED_LOOP,
  EK_FOUND_NARROWING, /* a CPU ran its unit-stride loop, but with a subscript that does not vectorise */
  EK_FINDING_KINDS
} ek_finding;

/* The processor that a launch is judged for. An imagined GPU is that of `sim` or 'verify', where times say nothing. */
typedef enum ek_processor_kind { EK_REAL_CPU, EK_REAL_GPU, EK_IMAGINED_GPU } ek_processor_kind;

typedef struct ek_findings {
  unsigned found; /* a bit for each ek_finding */
  const ek_plan *plan;
  ek_processor_kind processor;
  ek_survey survey;
  ek_index items;
  int concurrency;
  bool too_few, recorded; /* the items do not fill the processor; the launch comes from a graph */
  int max_threads, min_blocks;
  ek_spills spills;
  ek_miss miss;
  int field;      /* the view that a stride, a miss or a narrowing is about; no launch has two of those */
  char label[96]; /* its label, or "" if it is wrapped */
} ek_findings;

/* Whether it is one of the library's kernels, or one that its macros define in the user's file. Those have no
 * findings. */
bool ek_is_einkorns_kernel(const ek_plan *plan);

/* Surveys a job that is about to be submitted or verified, and listens on this thread for its spills. */
void ek_findings_begin(ek_findings *findings, const ek_job *job, const ek_exec *exec, ek_processor_kind processor);

/* Adds what kept a CPU from vectorising the job, some of which is known only once it has run. */
void ek_findings_after_run(ek_findings *findings, const ek_job *job);

/* Adds what follows from the launch's time, and makes sure that this thread no longer listens for it. */
void ek_findings_end(ek_findings *findings, double seconds);

/* The thread that began must call this, if another may end the findings. */
void ek_findings_stop_listening(void);

#endif
