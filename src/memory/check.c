/* Checked indexing (-DEK_CHECK) on the host. A bad access never returns, because there is no element to give. */
#include "memory/check.h"

#include "base/error.h"
#include "memory/handle.h"
#include "runtime/backend.h"

static void describe_site(ek_text *text, const ek_bad_index *bad) {
  ek_text_printf(text, "%s:%d: ", bad->file, bad->line);
  if (bad->kernel)
    ek_text_printf(text, "kernel '%s' ", bad->kernel);
  else
    ek_text_printf(text, "host code ");

  ek_block_info block;
  const char *const label = ek_handle_lookup(&block, bad->handle) ? block.label : ek_handle_last_label(bad->handle);
  if (bad->handle == EK_SCRATCH_HANDLE_)
    ek_text_printf(text, "uses a scratch view");
  else if (label)
    ek_text_printf(text, "uses view \"%s\"", label);
  else
    ek_text_printf(text, "uses a view%s", bad->handle ? "" : " that was never allocated");
}

ek_status ek_report_bad_index(const ek_bad_index *bad) {
  ek_text text = {0};
  describe_site(&text, bad);
  for (int d = 0; d < bad->rank; d++) ek_text_printf(&text, "%s%ld", d ? ", " : " at index (", bad->index[d]);
  for (int d = 0; d < bad->rank; d++)
    ek_text_printf(&text, "%s[%ld, %ld)", d ? " x " : "), outside its bounds ", bad->begin[d],
                   bad->begin[d] + bad->extent[d]);
  ek_error_set(EK_ERROR_BOUNDS, "%s.", ek_text_string(&text));
  ek_text_free(&text);
  return EK_ERROR_BOUNDS;
}

static _Noreturn void stop(ek_status status, const ek_bad_index *bad, const char *problem, const char *detail) {
  ek_text text = {0};
  describe_site(&text, bad);
  ek_error_set(status, "%s, which %s%s.", ek_text_string(&text), problem, detail);
  ek_text_free(&text);
  ek_error_fatal(status, "%s", ek_last_error());
}

ek_index ek_checked_offset_(uint64_t handle, int rank, const ek_index *index, const ek_index *begin,
                            const ek_index *extent, const ek_index *stride, const char *file, int line) {
  const ek_running running = ek_now_running;
  const ek_bad_index access = {
      running.job ? running.job->plan->site.name : NULL, file, line, rank, handle, index, begin, extent};
  if (handle && handle != EK_SCRATCH_HANDLE_) {
    /* Queued work may rightly outlive the release of its views. */
    const bool queued = running.job && running.exec->backend->discrete;
    ek_block_info block;
    if (!ek_handle_lookup(&block, handle)) {
      if (!queued) stop(EK_ERROR_STALE, &access, "has been released", "");
    } else if (running.job ? !ek_exec_reaches(running.exec, block.place) : block.place.space == EK_DEVICE)
      stop(EK_ERROR_SPACE, &access, "is out of its reach in ", ek_place_name(block.place));
  }
  ek_index offset = 0;
  for (int d = 0; d < rank; d++) {
    if ((uint64_t)index[d] - (uint64_t)begin[d] >= (uint64_t)extent[d])
      ek_error_fatal(ek_report_bad_index(&access), "%s", ek_last_error());
    offset += (index[d] - begin[d]) * stride[d];
  }
  return offset;
}
