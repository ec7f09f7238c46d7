/* Reports launches, copies and memsets to the active tools. Only a Kokkos tool adds fences. Otherwise a device times
 * its own work and delivers the result later, so profiling keeps launches asynchronous. */
#include "memory/block.h"
#include "profile/kokkos.h"
#include "profile/nvtx.h"
#include "profile/ranges.h"
#include "profile/tools.h"
#include "profile/trace.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A time below this is mostly the clock's own. */
static const double SHORTEST_TIME = 1e-6;

/* The block that holds one end of a copy. Memory with no live handle gets a placeholder label. */
static ek_block_info identify(ek_bytes bytes) {
  ek_block_info block;
  if (ek_handle_lookup(&block, bytes.handle)) return block;
  return (ek_block_info){.place = ek_place_of(bytes.data), .label = "raw or new memory", .wrapped = true};
}

static const char *brief_name(ek_place place) {
  if (place.space == EK_DEVICE) return place.device->name;
  return place.space == EK_HOST ? "host" : place.space == EK_PINNED ? "pinned" : "shared";
}

/* The name and location under which a command is reported. */
typedef struct subject {
  const char *name;
  char where[64];
  ek_block_info to, from;
} subject;

static subject describe(const ek_exec *exec, const ek_command *command) {
  subject what = {0};
  if (command->job) {
    what.name = command->job->plan->site.name;
    (void)snprintf(what.where, sizeof what.where, "%s", exec->device->name);
    return what;
  }
  const bool copies = command->kind == EK_COMMAND_COPY;
  what.to = identify(command->to);
  if (copies) what.from = identify(command->from);
  what.name = copies && what.to.wrapped && !what.from.wrapped ? what.from.label : what.to.label;
  (void)snprintf(what.where, sizeof what.where, "%s > %s", copies ? brief_name(what.from.place) : "set",
                 brief_name(what.to.place));
  return what;
}

/* A timing that the back end has yet to deliver. `finish` frees it; an `end` of 0 means that the command failed. */
typedef struct pending {
  ek_timer timer;
  ek_timer *also; /* the command's own, or NULL */
  ek_timing timing;
  ek_findings findings;
  double most_bandwidth; /* that the processor could have, in bytes a second */
} pending;

/* A kernel's bytes are the higher estimate, unless it was too quick to have moved them. */
static void count_bytes(pending *self, double seconds) {
  const ek_traffic *const traffic = &self->findings.survey.traffic;
  self->timing.bytes =
      traffic->high <= fmax(seconds, SHORTEST_TIME) * self->most_bandwidth ? traffic->high : traffic->low;
  self->timing.rough = !traffic->exact;
}

static void finish(ek_timer *timer, double begin, double end) {
  pending *const self = (pending *)timer;
  self->timing.begin = begin, self->timing.end = end;
  if (self->timing.findings) {
    ek_findings_end(&self->findings, end - begin);
    count_bytes(self, end - begin);
  }
  if (end > 0) ek_totals_add(&self->timing);
  if (self->also) self->also->done(self->also, begin, end);
  free(self);
}

static void begin_kernel(pending *self, const ek_exec *exec, const ek_job *job) {
  const double one_core = 25e9; /* about the most bytes a second that one gets from memory */
  const ek_backend *const backend = exec->backend;
  const ek_processor_kind processor = !backend->discrete ? EK_REAL_CPU
                                      : backend->dialect ? EK_REAL_GPU
                                                         : EK_IMAGINED_GPU;
  ek_findings_begin(&self->findings, job, exec, processor);
  self->timing.findings = &self->findings;
  self->timing.peak_bandwidth = self->most_bandwidth = exec->device->peak_bandwidth;
  if (self->most_bandwidth == 0)
    self->most_bandwidth = one_core * (processor == EK_IMAGINED_GPU ? 1 : exec->device->concurrency);
}

static ek_row *range_of(const ek_command *command) {
  if (command->held) return command->range;
  return ek_now_running.job ? NULL : ek_profile_innermost_range();
}

static ek_status submit_timed(ek_exec *exec, const ek_command *command, const subject *what) {
  const ek_backend *const backend = exec->backend;
  pending *const self = malloc(sizeof *self);
  if (!self) return ek_backend_submit(exec, command);
  *self = (pending){
      .timer = {finish},
      .also = command->timer,
      .timing = {.row = ek_totals_row(command->job ? EK_ROW_KERNEL : EK_ROW_TRANSFER, NULL, what->name, what->where),
                 .range = range_of(command),
                 .track = ek_trace_track(backend->submit_timed ? exec : NULL),
                 .bytes = (double)command->size}};
  if (command->job) begin_kernel(self, exec, command->job);
  if (backend->submit_timed) {
    const ek_status status = backend->submit_timed(exec, command, &self->timer);
    ek_findings_stop_listening();
    return status;
  }
  const double begin = ek_seconds();
  const ek_status status = backend->submit(exec, command);
  const double end = status ? 0 : ek_seconds();
  if (command->job && !backend->discrete) ek_findings_after_run(&self->findings, command->job);
  finish(&self->timer, begin, end);
  return status;
}

ek_status ek_tools_submit(ek_exec *exec, const ek_command *command) {
  const subject what = describe(exec, command);
  ek_kokkos_call call = {0};
  const bool to_kokkos = ek_tools & EK_TOOL_KOKKOS && !ek_now_running.job;
  const bool fences = to_kokkos && ek_kokkos_wants_fences();
  ek_status status = fences ? ek_queue_wait(exec) : EK_OK;
  if (status) return status;

  if (to_kokkos && command->kind == EK_COMMAND_COPY)
    call = ek_kokkos_begin_copy(command, &what.to, &what.from);
  else if (to_kokkos)
    call = ek_kokkos_begin_kernel(exec, command->job);
  if (ek_tools & EK_TOOL_NVTX) ek_nvtx_push(command->job ? what.name : what.where);

  status = ek_tools & EK_TOOL_TIMES ? submit_timed(exec, command, &what) : ek_backend_submit(exec, command);
  if (!status && fences) status = ek_queue_wait(exec);

  if (ek_tools & EK_TOOL_NVTX) ek_nvtx_pop();
  ek_kokkos_end(call);
  return status;
}
