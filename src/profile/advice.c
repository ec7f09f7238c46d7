/* A line of advice begins with a file and a line, as a compiler's message does, so that an editor can follow it. */
#include "profile/advice.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_REGISTERS = 255, DEFAULT_BLOCK = 256 };

static void put_view(ek_text *text, const ek_findings *findings) {
  if (!*findings->label) {
    ek_text_printf(text, "its argument %s", findings->plan->fields[findings->field].name);
    return;
  }
  ek_text_printf(text, "\"");
  ek_text_append_printable(text, findings->label);
  ek_text_printf(text, "\"");
}

static void put_stride(ek_text *text, const ek_findings *findings) {
  static const char *const cures[] = {
      [EK_CURE_NATIVE] = "Allocate with .layout = EK_NATIVE, which on a GPU makes the first index contiguous.",
      [EK_CURE_RIGHT] = "Allocate with .layout = EK_RIGHT, which makes the last index contiguous.",
      [EK_CURE_ORDER_LEFT] = "Launch with .order = EK_LEFT, so that they differ in the kernel's first index.",
      [EK_CURE_ORDER_RIGHT] = "Launch with .order = EK_RIGHT, so that they differ in the kernel's last index.",
      [EK_CURE_SUBSCRIPTS] = "Give neighbouring items neighbouring elements, or let a team share each run.",
      [EK_CURE_PACK] = "It is a slice with gaps, so keep its elements in a view of their own."};
  const ek_strided *const strided = &findings->survey.strided;
  const int access = strided->access->access;
  ek_text_printf(text, "%s %s ", findings->processor == EK_REAL_CPU ? "consecutive items" : "neighbouring GPU threads",
                 access == EK_READ    ? "read"
                 : access == EK_WRITE ? "write"
                                      : "update");
  put_view(text, findings);
  ek_text_printf(text, " at a stride of %" PRId64 " elements", strided->stride);
  if (strided->others)
    ek_text_printf(text, ", and %d more view%s at a stride too", strided->others, strided->others > 1 ? "s" : "");
  ek_text_printf(text, ". %s", cures[strided->cure]);
}

static void put_spills(ek_text *text, const ek_findings *findings) {
  const ek_spills spills = findings->spills;
  ek_text_printf(text, "a GPU thread needs more than its %d registers, and %d instructions spill them to memory. ",
                 spills.register_limit, spills.instructions);
  if (spills.register_limit >= MOST_REGISTERS)
    ek_text_printf(text, "Split the kernel, or keep fewer values and smaller local arrays at once.");
  else if (findings->min_blocks > 1)
    ek_text_printf(text, "Lower .min_blocks, which is %d.", findings->min_blocks);
  else if (findings->plan->kernel->pattern == EK_TEAM_)
    ek_text_printf(text, "Launch smaller teams.");
  else if (findings->max_threads > DEFAULT_BLOCK)
    ek_text_printf(text, "Lower .max_threads, which is %d.", findings->max_threads);
  else
    ek_text_printf(text, "Launch with .min_blocks = 1, which lifts that limit.");
}

static void put_too_few(ek_text *text, const ek_findings *findings, ek_finding kind) {
  const bool teams = findings->plan->kernel->pattern == EK_TEAM_;
  ek_text_printf(text, "%" PRId64 " %s%s too few to fill ", findings->items, teams ? "team" : "item",
                 findings->items == 1 ? " is" : "s are");
  if (findings->processor == EK_IMAGINED_GPU)
    ek_text_printf(text, "a GPU");
  else
    ek_text_printf(text, "the %s's %d threads", findings->processor == EK_REAL_CPU ? "CPU" : "GPU",
                   findings->concurrency);
  if (kind == EK_FOUND_SHORT_LAUNCH)
    ek_text_printf(text,
                   ", so its time is that of launching. Put such launches between ek_fuse_begin and ek_fuse_end.");
  else if (teams)
    ek_text_printf(text, ". Divide the work among a larger league.");
  else
    ek_text_printf(text, ". Make its inner loop an index of the range%s.",
                   findings->processor == EK_REAL_CPU ? "" : ", or give each item a team");
}

static void put_missed_loop(ek_text *text, const ek_findings *findings) {
  static const char *const reasons[] = {
      [EK_MISS_STRIDE] = "is contiguous in neither its first index nor its last. Keep its elements in a view of their "
                         "own, or step over them in the kernel's subscripts.",
      [EK_MISS_LAYOUT] = "has another layout than the other views. Allocate them all with the same .layout.",
      [EK_MISS_ORDER] = "is contiguous at the other end from the loop's. Drop any .order hint, or allocate the views "
                        "with .layout = EK_NATIVE, which on a CPU makes the last index contiguous.",
      [EK_MISS_ATOMICS] = "is too large to copy for each thread, and is updated with atomics. Scatter to a smaller "
                          "view, or launch more items at once."};
  ek_text_printf(text, "the CPU missed its vectorised loop, because ");
  put_view(text, findings);
  ek_text_printf(text, " %s", reasons[findings->miss]);
}

static void put_narrowing(ek_text *text, const ek_findings *findings) {
  ek_text_printf(text, "a subscript of ");
  put_view(text, findings);
  ek_text_printf(text,
                 " narrows a 64-bit index to an int, which GCC does not vectorise. Declare every index int, as in "
                 "(int i, int j), or compute the subscript as an ek_index.");
}

void ek_advice_write(ek_text *text, const ek_findings *findings, ek_finding kind) {
  const ek_kernel_site *const site = &findings->plan->site;
  const ek_view_access *const access = kind == EK_FOUND_STRIDE      ? findings->survey.strided.access
                                       : kind == EK_FOUND_NARROWING ? findings->survey.narrowed
                                                                    : NULL;
  ek_text_printf(text, "einkorn: advice: ");
  ek_text_append_printable(text, access ? access->file : site->file);
  ek_text_printf(text, ":%d: in kernel '%s', ", access ? access->line : site->line, site->name);
  if (kind == EK_FOUND_STRIDE && access)
    put_stride(text, findings);
  else if (kind == EK_FOUND_SPILLS)
    put_spills(text, findings);
  else if (kind == EK_FOUND_MISSED_LOOP)
    put_missed_loop(text, findings);
  else if (kind == EK_FOUND_NARROWING)
    put_narrowing(text, findings);
  else
    put_too_few(text, findings, kind);
  ek_text_printf(text, "\n");
}

/* A CPU stands in for a GPU unless the program has asked for the host's queue, or has a device and passed it over. */
static bool is_meant_for_a_gpu(const ek_exec *exec) {
  return exec->backend->discrete || (exec != ek_host_exec() && !ek_default_exec()->backend->discrete);
}

ek_status ek_advice_verify(const ek_job *job, const ek_exec *exec,
                           ek_status (*verify)(const ek_job *, const ek_exec *)) {
  if (ek_is_einkorns_kernel(job->plan) || !is_meant_for_a_gpu(exec)) return verify(job, exec);
  ek_findings findings;
  ek_findings_begin(&findings, job, exec, EK_IMAGINED_GPU);
  const ek_status status = verify(job, exec);
  ek_findings_end(&findings, 0);
  const unsigned fresh =
      status || !findings.found ? 0 : findings.found & ~atomic_fetch_or(&job->plan->advised, findings.found);
  if (!fresh) return status;
  ek_text text = {0};
  for (ek_finding kind = 0; kind < EK_FINDING_KINDS; kind++)
    if (fresh >> kind & 1) ek_advice_write(&text, &findings, kind);
  (void)fputs(ek_text_string(&text), stderr);
  ek_text_free(&text);
  return EK_OK;
}
