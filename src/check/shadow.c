/* Shadows are kept in a search tree, by the addresses of their blocks with the margins. That of a released block stays
 * until a new block takes some of its addresses. */
#include "check/shadow.h"

#include "backends/sim/arena.h"
#include "backends/sim/memory.h"
#include "base/describe.h"
#include "base/error.h"
#include "check/host.h"
#include "memory/host.h"
#include "runtime/checker.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORTH_RETURNING = 1 << 15 };

static ek_sim_arena host_arena;
static void *tree;

/* Two that overlap compare equal. */
static int compare(const void *first, const void *second) {
  const ek_shadow *const a = first, *const b = second;
  if (a->start + a->size + EK_BLOCK_MARGIN <= b->start - EK_BLOCK_MARGIN) return -1;
  return b->start + b->size + EK_BLOCK_MARGIN <= a->start - EK_BLOCK_MARGIN;
}

static ek_shadow *find_overlapping(const ek_shadow *key) {
  ek_shadow *const *const found = tfind(key, &tree, compare);
  return found ? *found : NULL;
}

static int compare_address(const void *address, const void *other) {
  const ek_shadow *const shadow = other;
  if ((uintptr_t)address < shadow->start - EK_BLOCK_MARGIN) return -1;
  return (uintptr_t)address >= shadow->start + shadow->size + EK_BLOCK_MARGIN;
}

ek_shadow *ek_shadow_near(uintptr_t address) {
  ek_shadow *const *const found = tfind((const void *)address, &tree, compare_address);
  return found ? *found : NULL;
}

void ek_shadow_clear(ek_shadow *shadow) {
  free(shadow->cells);
  free(shadow->seconds);
  free(shadow->bitmap);
  shadow->cells = shadow->seconds = NULL;
  shadow->bitmap = shadow->unwritten = NULL;
  shadow->granule = 0;
}

static void destroy(void *item) {
  ek_shadow *const shadow = item;
  ek_shadow_clear(shadow);
  free(shadow->label);
  free(shadow);
}

ek_status ek_shadows_start(void) {
  if (ek_sim_arena_open(&host_arena, ek_host_capacity(), EK_BLOCK_MARGIN)) return EK_OK;
  return ek_error_set(EK_ERROR_MEMORY, "the checker cannot set up its memory. Raise ulimit -v.");
}

void ek_shadows_stop(void) {
  tdestroy(tree, destroy);
  tree = NULL;
  ek_sim_arena_close(&host_arena);
  ek_forget_host_permits();
}

void *ek_host_block_allocate(size_t size) {
  ek_checker_lock();
  void *const data = ek_sim_arena_take(&host_arena, size);
  ek_checker_unlock();
  return data;
}

void ek_host_block_deallocate(void *data, size_t size) {
  ek_checker_lock();
  ek_sim_arena_give(&host_arena, data, size);
  ek_checker_unlock();
}

void ek_shadow_create(ek_span bytes, ek_place place, const char *label, const ek_any_view *shape, bool unwritten) {
  ek_shadow *const shadow = ek_checker_calloc(1, sizeof *shadow);
  *shadow = (ek_shadow){.start = (uintptr_t)bytes.start, .size = bytes.size, .place = place};
  shadow->label = ek_checker_require(strdup(label));
  if (shape) shadow->shape = *shape;
  shadow->shape.data = bytes.start;
  if (unwritten) {
    ek_sim_reach(EK_SIM_EVERY_DEVICE);
    ek_unwritten_poison(shadow);
    ek_sim_reach(0);
  }

  ek_checker_lock();
  for (ek_shadow *old; (old = find_overlapping(shadow)); destroy(old)) tdelete(old, &tree, compare);
  ek_checker_require(tsearch(shadow, &tree, compare));
  ek_forget_host_permits();
  ek_checker_unlock();
}

/* All of the block's work has run by now, and the quarantine needs its addresses but not its pages. */
void ek_shadow_release(void *data, bool keeps_contents) {
  ek_checker_lock();
  ek_first_write_end();
  ek_shadow *const shadow = ek_shadow_near((uintptr_t)data);
  if (shadow && !shadow->released) {
    shadow->released = true;
    shadow->released_by = ek_library_caller();
    ek_forget_host_permits();
    ek_shadow_clear(shadow);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const uintptr_t first = ek_round_up(shadow->start, page), end = (shadow->start + shadow->size) / page * page;
    if (!keeps_contents && end >= first + WORTH_RETURNING) (void)madvise((void *)first, end - first, MADV_DONTNEED);
  }
  ek_checker_unlock();
}

bool ek_is_in_arena(uintptr_t address, ek_span *gap) {
  uintptr_t low = 0, high = UINTPTR_MAX;
  for (int number = 0; number <= EK_SIM_ARENAS; number++) {
    const ek_span arena =
        number < EK_SIM_ARENAS ? ek_sim_arena_span(number) : (ek_span){host_arena.base, host_arena.size};
    const uintptr_t start = (uintptr_t)arena.start, end = start + arena.size;
    if (address - start < arena.size) return true;
    if (end <= address && end > low) low = end;
    if (start > address && start < high) high = start;
  }
  if (gap) *gap = (ek_span){(char *)low, high - low};
  return false;
}

ek_shadow *ek_shadow_of(const ek_memory_access *access) {
  ek_shadow *const shadow = ek_shadow_near(access->address);
  if (shadow && !shadow->released && ek_within(shadow->start, shadow->size, access)) return shadow;
  const char *const mistake = shadow && shadow->released ? "use after release" : "out of bounds";
  if (!ek_is_in_arena(access->address, NULL) || !ek_is_news(mistake, access->pc)) return NULL;
  if (!shadow) {
    ek_report_access(mistake, access, "an address that no view has", ", far from any block",
                     "Check the index, and where the pointer came from.");
    return NULL;
  }
  const ek_phrase place = ek_name_place(shadow, NULL, access->address, access->size);
  const ptrdiff_t offset = (ptrdiff_t)(access->address - shadow->start);
  if (shadow->released)
    ek_report_access(mistake, access, place.text,
                     ek_phrase_of(", but it was released at %s", ek_name_line(shadow->released_by).text).text,
                     "Release it later, or keep it alive with ek_retain. A resize releases the old memory too.");
  else
    ek_report_access(
        mistake, access, place.text,
        ek_phrase_of(", as bytes [%td, %td) of a block of %zu", offset, offset + (ptrdiff_t)access->size, shadow->size)
            .text,
        "Check the range, and the size that was allocated.");
  return NULL;
}

/* Cells for a smaller granule, each a copy of the one that covered it. Frees the old. */
static ek_cell *split(ek_cell *old, const ek_shadow *shadow, size_t granule) {
  const size_t count = (shadow->size + granule - 1) / granule;
  ek_cell *const cells = ek_checker_calloc(count, sizeof *cells);
  for (size_t k = 0; old && shadow->granule && k < count; k++) {
    const ek_cell cell = old[k * granule / shadow->granule];
    if (cell) cells[k] = cell; /* so that pages which nothing uses stay unmapped */
  }
  free(old);
  return cells;
}

/* The granule becomes the largest power of two that divides the old one, or 8, and both ends of the access. */
void ek_shadow_refine(ek_shadow *shadow, const ek_memory_access *access) {
  const size_t offset = access->address - shadow->start, end = offset + access->size;
  const size_t bounds = offset | (end < shadow->size ? end : 0) | (shadow->granule ? shadow->granule : 8);
  const size_t granule = bounds & -bounds;
  if (granule == shadow->granule) return;
  shadow->cells = split(shadow->cells, shadow, granule);
  if (shadow->seconds) shadow->seconds = split(shadow->seconds, shadow, granule);
  shadow->granule = granule;
}

static ek_index divide_down(ek_index a, ek_index b) { return a / b - (a % b < 0); }

/* Counts from the lowest element, and takes the dimensions from the longest stride. */
bool ek_find_element(ek_index *subscripts, const ek_any_view *view, uintptr_t address) {
  ek_index rest = divide_down((ek_index)(address - (uintptr_t)ek_span_of(view).start), (ek_index)view->element_size);
  bool inside = true;
  for (unsigned left = (1U << view->rank) - 1; left;) {
    int d = 0;
    for (int other = 1; other < view->rank; other++)
      if (left >> other & 1 && (!(left >> d & 1) || labs(view->stride[other]) > labs(view->stride[d]))) d = other;
    left &= ~(1U << d);
    const ek_index stride = view->extent[d] > 1 || view->rank == 1 ? labs(view->stride[d]) : 0;
    const ek_index steps = stride ? divide_down(rest, stride) : 0;
    rest -= steps * stride;
    inside &= steps >= 0 && steps < view->extent[d];
    subscripts[d] = view->begin[d] + (view->stride[d] < 0 ? view->extent[d] - 1 - steps : steps);
  }
  return inside && !rest;
}

/* Raw memory is taken for an array of whatever the access moves. */
ek_phrase ek_name_place(const ek_shadow *shadow, const ek_any_view *view, uintptr_t address, size_t size) {
  ek_index subscripts[EK_MAX_RANK];
  if (!view) view = &shadow->shape;
  if (!view->element_size) {
    const ek_index offset = (ek_index)(address - shadow->start);
    if (size > 16 || offset % (ek_index)size) return ek_phrase_of("memory \"%s\" at byte %ld", shadow->label, offset);
    return ek_phrase_of("memory \"%s\" at (%ld)", shadow->label, offset / (ek_index)size);
  }
  ek_find_element(subscripts, view, address);
  return ek_phrase_of("view \"%s\" at %s", shadow->label, ek_describe_tuple(subscripts, view->rank).text);
}
