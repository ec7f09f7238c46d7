/* Profiler ranges: the named spans between ek_profile_begin and ek_profile_end. Each thread has its own stack of them.
 * Reports and messages call them profile regions, as Kokkos does. */
#ifndef EK_PROFILE_RANGES_H
#define EK_PROFILE_RANGES_H

#include "profile/totals.h"

/* The row of this thread's innermost open range, or NULL if none is open. */
ek_row *ek_profile_innermost_range(void);

/* For ek_finalize. Closes this thread's open ranges with a warning. Other threads discard theirs at their next call. */
void ek_profile_close_ranges(void);

#endif
