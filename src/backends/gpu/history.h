/* Which variants a program launches. Its history is kept in the disk cache, for preparing its next run. A recording is
 * the same in a file that the setting 'record' names, for compiling ahead of time. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_HISTORY_H
#define EK_BACKENDS_GPU_HISTORY_H

#include "backends/gpu/archive.h"
#include "backends/gpu/traits.h"

#define EK_OWN_PROGRAM "/proc/self/exe"

/* The most that are kept for one kernel. */
enum { EK_MOST_VARIANTS = 64 };

/* Names a kernel from run to run. It survives edits to the body, and a build in another folder. Two kernels may share
 * one, which costs only needless compilations. */
ek_digest ek_signature_of(const ek_kernel_ *kernel);

/* The member points to its arguments. */
ek_archive_member ek_variant_member(const ek_plan *plan, const ek_traits *traits);

/* Notes that this run has launched the variant: `on_gpu`, or else on a processor that stands in for one. */
void ek_history_note(const ek_plan *plan, const ek_traits *traits, bool on_gpu);

/* Fills an empty archive with what earlier runs launched, if anything. */
void ek_history_recall(ek_archive *variants);

/* Adds what was noted to the history and to the recording, and forgets it. Only the recording can fail. */
ek_status ek_history_save(void);

#endif
