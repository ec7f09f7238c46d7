/* First fit over a sorted array of holes. Under AddressSanitizer, gaps and freed blocks may not be touched. */
#include "backends/sim/arena.h"

#include "base/arithmetic.h"
#include "base/sanitizers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct ek_arena_hole {
  size_t start, end;
} hole;

enum { ALIGNMENT = 256, SMALLEST_ARENA = 1 << 24, WORTH_RETURNING = 1 << 22, FIRST_ROOM = 64 };

/* At least one byte more than the block, so that the address just past it is never another block's. */
static size_t footprint(size_t size) { return (size / ALIGNMENT + 1) * ALIGNMENT; }

bool ek_arena_open(ek_arena *arena, size_t size) {
  *arena = (ek_arena){0};
  hole *const holes = malloc(FIRST_ROOM * sizeof *holes);
  for (; holes && size >= SMALLEST_ARENA; size /= 2) {
    size -= size % SMALLEST_ARENA;
    char *const base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) continue;
    (void)madvise(base, size, MADV_HUGEPAGE);
    holes[0] = (hole){0, size};
    *arena = (ek_arena){.base = base, .size = size, .holes = holes, .hole_count = 1, .hole_room = FIRST_ROOM};
    return true;
  }
  free(holes);
  return false;
}

void ek_arena_close(ek_arena *arena) {
  if (!arena->base) return;
  if (ek_asan_allow) ek_asan_allow(arena->base, arena->used);
  (void)munmap(arena->base, arena->size);
  free(arena->holes);
  *arena = (ek_arena){0};
}

static void remove_hole(ek_arena *arena, size_t k) {
  memmove(arena->holes + k, arena->holes + k + 1, (--arena->hole_count - k) * sizeof(hole));
}

void *ek_arena_take(ek_arena *arena, size_t size) {
  if (size >= arena->size) return NULL;
  if (arena->block_count + 2 >= arena->hole_room) {
    hole *const holes = realloc(arena->holes, 2 * arena->hole_room * sizeof *holes);
    if (!holes) return NULL;
    arena->holes = holes;
    arena->hole_room *= 2;
  }
  const size_t needed = footprint(size);
  for (size_t k = 0; k < arena->hole_count; k++) {
    hole *const found = &arena->holes[k];
    if (found->end - found->start < needed) continue;
    char *const data = arena->base + found->start;
    found->start += needed;
    if (found->start > arena->used) arena->used = found->start;
    if (found->start == found->end) remove_hole(arena, k);
    arena->block_count++;
    if (ek_asan_allow) {
      ek_asan_allow(data, size);
      ek_asan_forbid(data + size, needed - size);
    }
    return data;
  }
  return NULL;
}

static size_t first_hole_after(const ek_arena *arena, size_t offset) {
  size_t low = 0, high = arena->hole_count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (arena->holes[middle].start > offset)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

void ek_arena_give(ek_arena *arena, void *data, size_t size) {
  const size_t start = (size_t)((char *)data - arena->base), end = start + footprint(size);
  if (ek_asan_forbid) ek_asan_forbid(data, end - start);
  if (size >= WORTH_RETURNING) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), first = ek_round_up(start, page);
    (void)madvise(arena->base + first, end / page * page - first, MADV_DONTNEED);
  }

  hole *const holes = arena->holes;
  const size_t k = first_hole_after(arena, start);
  memmove(holes + k + 1, holes + k, (arena->hole_count++ - k) * sizeof(hole));
  holes[k] = (hole){start, end};
  if (k + 1 < arena->hole_count && holes[k + 1].start == end) {
    holes[k].end = holes[k + 1].end;
    remove_hole(arena, k + 1);
  }
  if (k > 0 && holes[k - 1].end == start) {
    holes[k - 1].end = holes[k].end;
    remove_hole(arena, k);
  }
  arena->block_count--;
}
