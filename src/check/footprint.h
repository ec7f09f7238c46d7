/* Holding accesses against the footprint that the front end has inferred, on which fusion relies. A permit holds every
 * access to the range of addresses that the footprint gives its item. Some items are held to its subscripts as well. */
#ifndef EK_CHECK_FOOTPRINT_H
#define EK_CHECK_FOOTPRINT_H

#include "check/launch.h"
#include "check/permits.h"

/* Narrows a view's permit to the footprint, if that moves evenly from item to item. */
void ek_footprint_confine(ek_permit *permit);

/* False if the footprint is known, and the running item's subscripts for this view leave out the access. */
bool ek_footprint_covers(const ek_field *field, const ek_memory_access *access);

/* Decides whether the item or team that is beginning is held to the subscripts. A kernel's first items all are, and
 * later one in many. */
void ek_footprint_choose(void);
static inline void ek_footprint_sample(void) {
  if (--ek_launch.unsampled < 0) ek_footprint_choose();
}

#endif
