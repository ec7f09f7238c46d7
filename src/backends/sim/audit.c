/* Everything here is judged from a job's parameters. A correct kernel is never reported. */
#include "backends/sim/audit.h"

#include "backends/sim/memory.h"
#include "base/error.h"

#include <string.h>

enum { LARGEST_AUDITED = 1 << 20 };

static ek_span span_of(const ek_job *job, const ek_field *field) {
  ek_packed_view *const view = ek_field_in(job->args, field);
  return view->data ? ek_packed_span(view, field) : (ek_span){0};
}

/* Whether the job may write somewhere in `bytes`. A raw pointer could lead anywhere. */
static bool may_write(const ek_job *job, ek_span bytes) {
  const ek_plan *const plan = job->plan;
  if (ek_plan_has(plan, EK_PARAM_POINTER_)) return true;
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
    if (ek_field_is_view(field) && field->access & EK_WRITE && ek_spans_overlap(bytes, span_of(job, field)))
      return true;
  return false;
}

bool ek_audit_may_read_its_writes(const ek_job *job) {
  const ek_plan *const plan = job->plan;
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
    if (ek_field_is_view(field) && field->access & EK_READ && may_write(job, span_of(job, field))) return true;
  return ek_plan_has(plan, EK_PARAM_POINTER_);
}

/* Each step is one to one, so a change to a single word always shows. The gaps in a strided view are read too. */
__attribute__((no_sanitize("address"))) static uint64_t digest(const char *data, size_t size) {
  typedef uint64_t __attribute__((may_alias, aligned(1))) loose_word;
  uint64_t hash = 0;
  for (size_t k = 0, step; k < size; k += step) {
    step = size - k >= sizeof hash ? sizeof hash : 1;
    const uint64_t word = step == 1 ? (unsigned char)data[k] : *(const loose_word *)(const void *)(data + k);
    hash = ((hash << 29 | hash >> 35) ^ word) * 0x9E3779B97F4A7C15;
  }
  return hash;
}

static uint64_t digest_globals(const ek_job *job) {
  return job->globals ? digest(job->globals, job->plan->globals_size) : 0;
}

void ek_audit_begin(ek_audit *audit, const ek_job *job) {
  const ek_plan *const plan = job->plan;
  audit->globals = digest_globals(job);
  audit->count = 0;
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++) {
    /* The compiler guards a read-only view that is no bundle's member, and the host may be writing any open memory. */
    if (field->kind != EK_PARAM_VIEW_ || field->access != EK_READ || !strchr(field->name, '.')) continue;
    const ek_span bytes = span_of(job, field);
    int ordinal;
    if (bytes.size > LARGEST_AUDITED || ek_sim_locate(bytes.start, &ordinal) != EK_DEVICE) continue;
    if (audit->count == EK_SIM_AUDITED_VIEWS || may_write(job, bytes)) continue;
    audit->views[audit->count].field = field;
    audit->views[audit->count++].digest = digest(bytes.start, bytes.size);
  }
}

ek_status ek_audit_end(const ek_audit *audit, const ek_job *job) {
  const ek_kernel_ *const kernel = job->plan->kernel;
  if (digest_globals(job) != audit->globals)
    return ek_error_set(EK_ERROR_DEVICE,
                        "kernel '%s' (%s:%d) wrote to an EK_GLOBAL, of which a GPU has only a copy.\nKeep the value in "
                        "a view, or make it the result of a reduction.",
                        kernel->name, kernel->file, kernel->line);
  for (int k = 0; k < audit->count; k++) {
    const ek_span bytes = span_of(job, audit->views[k].field);
    if (digest(bytes.start, bytes.size) != audit->views[k].digest)
      return ek_error_set(EK_ERROR_DEVICE,
                          "kernel '%s' (%s:%d) wrote to %s, which it takes as read-only.\nPass the bundle with "
                          "ek_struct in place of ek_struct_in.",
                          kernel->name, kernel->file, kernel->line, audit->views[k].field->name);
  }
  return EK_OK;
}
