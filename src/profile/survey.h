/* What the front end can say of one launch. It needs no GPU, and any thread may ask. */
#ifndef EK_PROFILE_SURVEY_H
#define EK_PROFILE_SURVEY_H

#include "profile/strides.h"
#include "profile/traffic.h"

typedef struct ek_survey {
  ek_traffic traffic;
  ek_strided strided;
  const ek_view_access *narrowed; /* from ek_find_narrowed */
  double accesses;                /* about how many the launch makes */
  bool loops;                     /* an item may be long */
} ek_survey;

/* The first call for a kernel translates it. After that, a launch of a recent shape costs only a look-up. `on_host`
 * says that the job's views were laid out for a CPU, so those that are EK_NATIVE would differ on a GPU. */
ek_survey ek_survey_of(const ek_job *job, bool on_host);

/* Call it before the plans are freed. */
void ek_surveys_clear(void);

#endif
