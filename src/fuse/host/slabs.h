/* A command's items, cut along its outermost loop into slabs, which are the pieces that a fused run hands out. A
 * coordinate is a value of that loop's index, counted from the start of its range. */
#ifndef EK_FUSE_HOST_SLABS_H
#define EK_FUSE_HOST_SLABS_H

#include "base/arithmetic.h"

/* The coordinates form layers of equal `height`, and each layer holds `across` tiles. A slab is `grain` consecutive
 * tiles. So a slab can be a row, 64 items of a flat loop, or a reduction's chunk, which may share its coordinates with
 * others. */
typedef struct ek_slabs {
  ek_index count, extent;
  ek_index height, across, grain;
} ek_slabs;

static inline bool ek_slabs_are_rows(const ek_slabs *slabs) {
  return (slabs->height | slabs->across | slabs->grain) == 1;
}

/* The least coordinate in this slab or any after it. */
static inline ek_index ek_slabs_begin(const ek_slabs *slabs, ek_index slab) {
  if (ek_slabs_are_rows(slabs)) return slab;
  return slab == slabs->count ? slabs->extent : slab * slabs->grain / slabs->across * slabs->height;
}

/* One more than the greatest coordinate in the slabs before this one. */
static inline ek_index ek_slabs_end(const ek_slabs *slabs, ek_index slab) {
  if (ek_slabs_are_rows(slabs)) return slab;
  return slab == slabs->count ? slabs->extent : ek_divide_up(slab * slabs->grain, slabs->across) * slabs->height;
}

/* How many slabs lie wholly below the coordinate. */
static inline ek_index ek_slabs_below(const ek_slabs *slabs, ek_index coordinate) {
  if (coordinate >= slabs->extent) return slabs->count;
  return ek_slabs_are_rows(slabs) ? coordinate : coordinate / slabs->height * slabs->across / slabs->grain;
}

/* How many lie below it at least in part. */
static inline ek_index ek_slabs_reaching_below(const ek_slabs *slabs, ek_index coordinate) {
  if (ek_slabs_are_rows(slabs)) return coordinate;
  return ek_divide_up(ek_divide_up(coordinate, slabs->height) * slabs->across, slabs->grain);
}

#endif
