/* The profile's account of fusion: a line for each group of launches, and for each place where one ended. A planner
 * makes its lines once, with its schedule, and counts them at each flush. All of this does nothing without a
 * profile. */
#ifndef EK_FUSE_REPORT_H
#define EK_FUSE_REPORT_H

#include "fuse/dependence.h"
#include "profile/totals.h"

/* Appends "a + b + c". A launch that repeats the ones before it is left out. */
void ek_name_group(ek_text *text, const ek_effects *const *members, int count);

/* These return a line, or NULL. `how` is a word such as "merged". */
ek_row *ek_report_group(const ek_exec *exec, const char *how, const ek_effects *const *members, int count);

/* `later` was not fused with `earlier` because of an obstacle in either, or else because of the dependence. */
ek_row *ek_report_dependence(const ek_exec *exec, const ek_effects *earlier, const ek_effects *later,
                             const ek_dependence *dependence);

/* The same, for a reason of the planner's own, such as "it ran no faster". */
ek_row *ek_report_reason(const ek_exec *exec, const ek_effects *earlier, const ek_effects *later, const char *reason);

/* Counts a command that flushed the queue, for a reason from ek_urgency_of. */
void ek_report_urgent(const ek_exec *exec, const ek_effects *effects, const char *urgency);

/* Counts a launch that a host queue did not hold, because that had not been paying. */
void ek_report_pause(const ek_exec *exec);

#endif
