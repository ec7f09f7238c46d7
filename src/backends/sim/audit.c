/* Everything here is judged from a job's parameters. A correct kernel never fails. The checker sees each access itself,
 * so under it there is no audit. */
#include "backends/sim/audit.h"

#include "backends/sim/memory.h"
#include "base/describe.h"
#include "base/error.h"
#include "base/settings.h"
#include "memory/handle.h"
#include "runtime/checker.h"

#include <string.h>

/* An arena leaves at least CANARY_SIZE unused bytes after each of the cache's buffers. */
enum { LARGEST_AUDITED = 1 << 20, CANARY_SIZE = 64, CANARY = 0xC5 };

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

/* The host may be writing any memory that is open to it, and a kernel the gaps in a strided view. */
static ek_span read_only_bytes(const ek_job *job, const ek_field *field) {
  const ek_span bytes = span_of(job, field);
  const ek_index count = ek_product_(ek_packed_extents(ek_field_in(job->args, field)), field->rank);
  const bool is_suited = strchr(field->name, '.') || (size_t)count * field->element_size == bytes.size;
  int ordinal;
  if (!is_suited || bytes.size > LARGEST_AUDITED || ek_sim_locate(bytes.start, &ordinal) != EK_DEVICE)
    return (ek_span){0};
  return may_write(job, bytes) ? (ek_span){0} : bytes;
}

__attribute__((no_sanitize("address"))) static ek_span set_canary(const ek_job *job, const ek_field *field) {
  const ek_span block = ek_handle_span(((const ek_packed_view *)ek_field_in(job->args, field))->handle);
  if (!block.start) return block;
  volatile unsigned char *const end = (unsigned char *)block.start + block.size;
  for (int k = 0; k < CANARY_SIZE; k++) end[k] = CANARY;
  return (ek_span){block.start + block.size, CANARY_SIZE};
}

void ek_audit_begin(ek_audit *audit, const ek_job *job) {
  const ek_plan *const plan = job->plan;
  audit->count = 0;
  if (ek_checking) return;
  audit->globals = digest_globals(job);
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++) {
    if (!ek_field_is_view(field) || audit->count == EK_SIM_AUDITED_VIEWS) continue;
    const ek_span bytes = field->access & EK_WRITE ? set_canary(job, field) : read_only_bytes(job, field);
    if (!bytes.size) continue;
    audit->views[audit->count].field = field;
    audit->views[audit->count].bytes = bytes;
    audit->views[audit->count++].digest = digest(bytes.start, bytes.size);
  }
}

static const ek_facts *facts_of(const ek_job *job) {
  return &ek_translate(&job->plan->site, ek_automatic_gpu->dialect, "")->facts;
}

/* Where the source writes through the view, or lets its address go; or NULL. */
static const ek_view_access *write_through(const ek_job *job, const ek_field *field) {
  const ek_view_access *found = NULL;
  for (const ek_view_access *one = facts_of(job)->footprint.accesses; one; one = one->next)
    if (&job->plan->fields[one->field] == field && one->access & EK_WRITE) found = one;
  return found;
}

/* Elements of an ek_in that the kernel does not read may be written through a view that is hidden in a value. So there
 * the source must bear out the digest. */
static ek_status refuse_write(const ek_job *job, const ek_field *field) {
  const ek_kernel_ *const kernel = job->plan->kernel;
  const ek_view_access *const write = write_through(job, field);
  const bool is_member = strchr(field->name, '.');
  if (!(field->access & EK_WRITE) && !is_member && !(write && facts_of(job)->footprint.known)) return EK_OK;

  ek_packed_view *const view = ek_field_in(job->args, field);
  ek_block_info block;
  const char *const label = ek_handle_lookup(&block, view->handle) ? block.label : ek_handle_last_label(view->handle);
  ek_error_set(EK_ERROR_DEVICE, "kernel '%s' (%s:%d) wrote %s %s (view \"%s\")", kernel->name,
               write ? write->file : kernel->file, write ? write->line : kernel->line,
               field->access & EK_WRITE ? "past the end of" : "to", field->name, label ? label : "");
  if (field->access & EK_WRITE)
    return ek_error_set(EK_ERROR_DEVICE, "%s, whose extents are %s.\nCheck the range. einkorn-check gives the index.",
                        ek_last_error(), ek_describe_tuple(ek_packed_extents(view), field->rank).text);
  return ek_error_set(EK_ERROR_DEVICE, "%s, which it takes as read-only.\n%s", ek_last_error(),
                      is_member ? "Pass the bundle with ek_struct in place of ek_struct_in."
                                : "Declare it with ek_inout in place of ek_in.");
}

ek_status ek_audit_end(const ek_audit *audit, const ek_job *job) {
  const ek_kernel_ *const kernel = job->plan->kernel;
  if (!ek_checking && digest_globals(job) != audit->globals)
    return ek_error_set(EK_ERROR_DEVICE,
                        "kernel '%s' (%s:%d) wrote to an EK_GLOBAL, of which a GPU has only a copy.\nKeep the value in "
                        "a view, or make it the result of a reduction.",
                        kernel->name, kernel->file, kernel->line);
  ek_status status = EK_OK;
  for (int k = 0; k < audit->count && !status; k++)
    if (digest(audit->views[k].bytes.start, audit->views[k].bytes.size) != audit->views[k].digest)
      status = refuse_write(job, audit->views[k].field);
  return status;
}

/* Such a kernel may be right at the sizes that it gets, or never reach that statement, so this is no error. Under the
 * setting verify, the device compile has given the same warnings. */
void ek_audit_team_rules(const ek_job *job) {
  if (job->plan->warned_on_sim || ek_checking || ek_config.verify) return;
  job->plan->warned_on_sim = true;
  for (const ek_team_fault *fault = facts_of(job)->team_faults; fault; fault = fault->next)
    ek_warn("%s:%d: in kernel '%s', %s", fault->file, fault->line, job->plan->site.name, fault->message);
}
