/* Which commands cannot be held past the call that makes them. */
#ifndef EK_FUSE_URGENCY_H
#define EK_FUSE_URGENCY_H

#include "fuse/effects.h"

/* Why the command must be submitted before its call returns, as words that follow its name; or NULL. */
const char *ek_urgency_of(const ek_exec *exec, const ek_command *command, const ek_effects *effects);

#endif
