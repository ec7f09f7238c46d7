/* A shadow cell: the record of one access, in one word.
 *
 *   time (44 bits) | site (17) | whether the granule has a second record (1) | kind (2)
 *
 * The clock ticks for each item, and for each turn of a team's member, so a time also says who made the access. A time
 * is kept in the same bits as in a cell, and so the two compare directly. */
#ifndef EK_CHECK_CELL_H
#define EK_CHECK_CELL_H

#include "check/access.h"

typedef uint64_t ek_time, ek_cell;

enum { EK_CELL_SECOND = 4, EK_SITE_SHIFT = 3, EK_MOST_SITES = 1 << 17, EK_TICK = EK_MOST_SITES << EK_SITE_SHIFT };

static inline ek_cell ek_cell_of(ek_time time, uint32_t site, ek_access_kind kind) {
  return time | site << EK_SITE_SHIFT | kind;
}

static inline ek_access_kind ek_cell_kind(ek_cell cell) { return (ek_access_kind)(cell & 3); }
static inline uint32_t ek_cell_site(ek_cell cell) { return (uint32_t)(cell % EK_TICK) >> EK_SITE_SHIFT; }

#endif
