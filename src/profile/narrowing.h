/* Finding the subscript that keeps a CPU's loop from vectorising, because it narrows a 64-bit index and so may wrap. */
#ifndef EK_PROFILE_NARROWING_H
#define EK_PROFILE_NARROWING_H

#include "runtime/job.h"

/* The first such access in the text. NULL if there is none, or if the kernel would not vectorise anyway. */
const ek_view_access *ek_find_narrowed(const ek_job *job, const ek_facts *facts);

#endif
