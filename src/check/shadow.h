/* Shadows: what the checker knows of each block, live or released, and of a team's scratch. All blocks lie in arenas,
 * with margins between them. The caller holds the checker's lock. */
#ifndef EK_CHECK_SHADOW_H
#define EK_CHECK_SHADOW_H

#include "base/span.h"
#include "check/cell.h"
#include "check/report.h"
#include "runtime/queue.h"

typedef struct ek_shadow {
  uintptr_t start;
  size_t size;

  /* A cell for each granule, and a second in `seconds` for those that need it. Each is NULL until it is needed. The
   * granule is the largest that every access so far has covered whole, up to 8 bytes. */
  ek_cell *cells, *seconds;
  size_t granule;
  ek_time expired; /* the records from before this can conflict with nothing */
  ek_time used;    /* when the latest command that keeps records here began */

  /* A bit for each byte that nothing has written. Once none is set `unwritten` becomes NULL, but another thread may
   * still be looking, so `bitmap` keeps it. */
  uint8_t *unwritten, *bitmap;
  size_t written_below;

  ek_place place;
  char *label;       /* NULL for scratch */
  ek_any_view shape; /* its element size is 0 for raw memory */
  bool released;
  uintptr_t released_by;
} ek_shadow;

ek_status ek_shadows_start(void);
void ek_shadows_stop(void);

/* As in ek_checker. These four take the lock themselves. */
void *ek_host_block_allocate(size_t size);
void ek_host_block_deallocate(void *data, size_t size);
void ek_shadow_create(ek_span bytes, ek_place place, const char *label, const ek_any_view *shape, bool unwritten);
void ek_shadow_release(void *data, bool keeps_contents);

/* Frees the cells and the bitmap. */
void ek_shadow_clear(ek_shadow *shadow);

/* Whether the address is in an arena. If not, it gives the gap between arenas that it is in, unless `gap` is NULL. This
 * needs no lock. */
bool ek_is_in_arena(uintptr_t address, ek_span *gap);

/* The shadow of the block that the address is in, or in the margin of; or NULL. */
ek_shadow *ek_shadow_near(uintptr_t address);

static inline bool ek_within(uintptr_t start, size_t size, const ek_memory_access *access) {
  return access->address - start < size && access->size <= size - (access->address - start);
}

/* The shadow of the live block that holds all of an access, or NULL. In an arena that is a mistake, which it
 * reports. */
ek_shadow *ek_shadow_of(const ek_memory_access *access);

/* Makes sure that there are cells, and that the access covers whole granules. */
void ek_shadow_refine(ek_shadow *shadow, const ek_memory_access *access);

/* The subscripts of the element that an address is in. False if it is in none, and then the subscripts say where such
 * an element would be. The view's elements must not overlap. */
bool ek_find_element(ek_index *subscripts, const ek_any_view *view, uintptr_t address);

/* 'view "rho" at (3)', by the subscripts of `view` or, if that is NULL, of the block's own shape. */
ek_phrase ek_name_place(const ek_shadow *shadow, const ek_any_view *view, uintptr_t address, size_t size);

#endif
