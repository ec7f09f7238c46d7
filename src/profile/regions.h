/* Each thread's stack of open profile regions. */
#ifndef EK_PROFILE_REGIONS_H
#define EK_PROFILE_REGIONS_H

#include "profile/tally.h"

/* NULL outside any region. */
ek_row *ek_region_innermost(void);

/* Closes this thread's regions, and has every other thread forget its own. */
void ek_regions_stop(void);

#endif
