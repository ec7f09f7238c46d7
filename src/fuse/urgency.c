/* A command is urgent if a program that is right on sim could see that it was held. On a CPU that includes any use of
 * memory that host code may touch without a wait, because on sim it would be a memory apart from the device's. */
#include "fuse/urgency.h"

#include "base/settings.h"
#include "fuse/report.h"
#include "memory/handle.h"

#include <stdio.h>

static ek_urgency because(unsigned when, const char *why) { return (ek_urgency){when, NULL, why}; }

static ek_urgency of_host_bytes(ek_bytes bytes) {
  ek_block_info block;
  if (!bytes.data) return because(EK_MAY_WAIT, NULL);
  if (!ek_handle_lookup(&block, bytes.handle) || (block.wrapped && block.exposed))
    return because(EK_BY_RETURN, "uses wrapped memory or a host variable");
  if (!block.exposed) return because(EK_MAY_WAIT, NULL);
  const char *why = "has a mirror that is the same memory. Release that, or make it with ek_mirror_new";
  if (block.dual) why = "the host may change without ek_host_access";
  if (block.pageable || block.place.device) why = "is the host's memory. Allocate it on this queue";
  return (ek_urgency){EK_BY_RETURN, block.label, why};
}

static ek_urgency of_host_command(const ek_command *command) {
  const ek_job *const job = command->job;
  ek_urgency urgency = of_host_bytes(command->to);
  if (!urgency.when) urgency = of_host_bytes(command->from);
  for (int k = 0; job && k < job->plan->field_count && !urgency.when; k++) {
    const ek_field *const field = &job->plan->fields[k];
    const ek_packed_view *const view = ek_field_in(job->args, field);
    if (ek_field_is_view(field) || ek_field_is_result(field))
      urgency = of_host_bytes((ek_bytes){view->data, view->handle});
  }
  return urgency;
}

static bool is_unpinned(ek_bytes bytes) {
  ek_block_info block;
  return (ek_handle_lookup(&block, bytes.handle) ? block.place : ek_place_of(bytes.data)).space == EK_HOST;
}

static ek_urgency on_device(const ek_exec *exec, const ek_command *command) {
  if (command->kind == EK_COMMAND_COPY && (is_unpinned(command->to) || is_unpinned(command->from)))
    return because(EK_AT_ONCE, "uses host memory that is not pinned");
  return because(exec->lent ? EK_BY_RETURN : EK_MAY_WAIT, "is on a stream that other code has too");
}

static ek_urgency on_host(const ek_exec *exec, const ek_command *command, const ek_effects *effects) {
  if (!ek_effects_are_known(effects)) return because(EK_AT_ONCE, "may use any memory");
  if (effects->obstacle == EK_OBSTACLE_CHECKED) return because(EK_AT_ONCE, "is built with EK_CHECK");
  if (exec == ek_host_exec()) return because(EK_BY_RETURN, "is on ek_host_exec(), whose work nothing waits for");
  return of_host_command(command);
}

ek_urgency ek_urgency_of(const ek_exec *exec, const ek_command *command, const ek_effects *effects) {
  if (command->job) {
    if (command->job->returns) return because(EK_AT_ONCE, "has a result in a host variable");
    if (command->job->on_stream) return because(EK_AT_ONCE, "is another library's work");
    if (effects->translation->facts.prints) return because(EK_AT_ONCE, "prints");
    if (effects->translation->status) return because(EK_AT_ONCE, "cannot be compiled for a GPU");
  }
  return exec->backend->discrete ? on_device(exec, command) : on_host(exec, command, effects);
}

void ek_urgency_report(const ek_urgency *urgency, const ek_exec *exec, const ek_effects *effects) {
  if (!ek_config.profile) return;
  char words[256];
  if (urgency->label) (void)snprintf(words, sizeof words, "uses \"%.100s\", which %s", urgency->label, urgency->why);
  ek_report_urgent(exec, effects, urgency->label ? words : urgency->why);
}
