/* Which commands cannot be held past the call that makes them. */
#ifndef EK_FUSE_URGENCY_H
#define EK_FUSE_URGENCY_H

#include "fuse/effects.h"

typedef struct ek_urgency {
  enum {
    EK_MAY_WAIT,
    EK_BY_RETURN, /* the caller's own code could see that it was held, but the rest of a replay could not */
    EK_AT_ONCE,
  } when;
  const char *label; /* of the view that is the reason, or NULL */
  const char *why;   /* words that follow the label, or else the command's name */
} ek_urgency;

ek_urgency ek_urgency_of(const ek_exec *exec, const ek_command *command, const ek_effects *effects);

/* Counts the flush in the profile. */
void ek_urgency_report(const ek_urgency *urgency, const ek_exec *exec, const ek_effects *effects);

#endif
