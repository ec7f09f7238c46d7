/* A command is urgent if a program that is right on sim could see that it was held. */
#include "fuse/urgency.h"

#include "memory/handle.h"

static bool is_pageable(ek_bytes bytes) {
  ek_block_info block;
  return (ek_handle_lookup(&block, bytes.handle) ? block.place : ek_place_of(bytes.data)).space == EK_HOST;
}

const char *ek_urgency_of(const ek_exec *exec, const ek_command *command, const ek_effects *effects) {
  if (command->kind == EK_COMMAND_COPY && (is_pageable(command->to) || is_pageable(command->from)))
    return "uses host memory that is not pinned";
  if (!command->job) return NULL;
  if (command->job->returns) return "has a result in a host variable";
  if (effects->translation->facts.prints) return "prints";
  if (effects->translation->status) return "cannot be compiled for a GPU";
  if (exec->backend->discrete) return NULL;
  return !ek_effects_are_known(effects) || effects->obstacle == EK_OBSTACLE_CHECKED ? "may use any memory" : NULL;
}
