/* First fit over a sorted array of holes. Under AddressSanitizer, gaps and freed blocks may not be touched. */
#include "backends/sim/arena.h"

#include "base/arithmetic.h"
#include "base/sanitizers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct ek_sim_arena_hole {
  size_t start, end;
} hole;

enum { ALIGNMENT = 256, MAPPING_STEP = 1 << 21, WORTH_RETURNING = 1 << 22, FIRST_ROOM = 64 };

/* At least one byte more than the block, so that the address just past it is never another block's. */
static size_t footprint(const ek_sim_arena *arena, size_t size) {
  return (size / ALIGNMENT + 1) * ALIGNMENT + 2 * arena->margin;
}

static char *map(void *hint, size_t size) {
  char *const data = mmap(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) return NULL;
  (void)madvise(data, size, MADV_HUGEPAGE);
  return data;
}

/* The smaller of `ulimit -v` and `ulimit -d`, both of which count a mapping in full; SIZE_MAX if there is neither. */
static size_t address_space_limit(void) {
  struct rlimit all = {RLIM_INFINITY, RLIM_INFINITY}, data = all;
  (void)getrlimit(RLIMIT_AS, &all);
  (void)getrlimit(RLIMIT_DATA, &data);
  return ek_min_size(all.rlim_cur, data.rlim_cur);
}

/* Chooses addresses for an arena without reserving them. The system fills the address space from its ends, so under a
 * limit it never comes near the middle. Should something be there after all, the arena is full when it reaches that. */
static char *unreserved_range(size_t size) {
  enum { MOST_ARENAS = 8 };
  static unsigned opened;
  const uintptr_t middle = (uintptr_t)__builtin_frame_address(0) / 2;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address for mmap */
  return (char *)(ek_round_up(middle, (size_t)1 << 36) + opened++ % MOST_ARENAS * size);
}

/* Moves the end of an on-demand arena's mapping to the first step at or after `end`. */
static bool map_up_to(ek_sim_arena *arena, size_t end) {
  const size_t old = arena->mapped, wanted = ek_round_up(end, MAPPING_STEP);
  if (wanted > old) {
    char *const added = map(arena->base + old, wanted - old);
    if (added && added != arena->base + old) (void)munmap(added, wanted - old);
    if (added != arena->base + old) return false;
  }
  arena->mapped = wanted;
  if (wanted < old) (void)munmap(arena->base + wanted, old - wanted);
  return true;
}

bool ek_sim_arena_open(ek_sim_arena *arena, size_t size, size_t margin) {
  *arena = (ek_sim_arena){0};
  hole *const holes = malloc(FIRST_ROOM * sizeof *holes);
  if (!holes) return false;
  const size_t limit = address_space_limit();
  size = ek_min_size(size, limit) / MAPPING_STEP * MAPPING_STEP;
  char *const reserved = limit == SIZE_MAX ? map(NULL, size) : NULL;
  if (!reserved && ek_under_tsan()) { /* whose shadow memory fills the middle of the address space */
    free(holes);
    return false;
  }
  holes[0] = (hole){0, size};
  *arena = (ek_sim_arena){.base = reserved ? reserved : unreserved_range(size),
                          .size = size,
                          .mapped = reserved ? size : 0,
                          .on_demand = !reserved,
                          .margin = margin,
                          .holes = holes,
                          .hole_count = 1,
                          .hole_room = FIRST_ROOM};
  return true;
}

void ek_sim_arena_close(ek_sim_arena *arena) {
  if (!arena->base) return;
  if (ek_asan_allow) ek_asan_allow(arena->base, arena->used);
  if (arena->mapped) (void)munmap(arena->base, arena->mapped);
  free(arena->holes);
  *arena = (ek_sim_arena){0};
}

static void remove_hole(ek_sim_arena *arena, size_t k) {
  memmove(arena->holes + k, arena->holes + k + 1, (--arena->hole_count - k) * sizeof(hole));
}

void *ek_sim_arena_take(ek_sim_arena *arena, size_t size) {
  if (size >= arena->size) return NULL;
  if (arena->block_count + 2 >= arena->hole_room) {
    hole *const holes = realloc(arena->holes, 2 * arena->hole_room * sizeof *holes);
    if (!holes) return NULL;
    arena->holes = holes;
    arena->hole_room *= 2;
  }
  const size_t needed = footprint(arena, size);
  for (size_t k = 0; k < arena->hole_count; k++) {
    hole *const found = &arena->holes[k];
    if (found->end - found->start < needed) continue;
    if (found->start + needed > arena->mapped && !map_up_to(arena, found->start + needed)) return NULL;
    char *const data = arena->base + found->start + arena->margin;
    found->start += needed;
    if (found->start > arena->used) arena->used = found->start;
    if (found->start == found->end) remove_hole(arena, k);
    arena->block_count++;
    if (ek_asan_allow) {
      ek_asan_allow(data, size);
      ek_asan_forbid(data + size, needed - size - arena->margin);
    }
    return data;
  }
  return NULL;
}

static size_t first_hole_after(const ek_sim_arena *arena, size_t offset) {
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

void ek_sim_arena_give(ek_sim_arena *arena, void *data, size_t size) {
  const size_t start = (size_t)((char *)data - arena->base) - arena->margin, end = start + footprint(arena, size);
  if (ek_asan_forbid) ek_asan_forbid(arena->base + start, end - start);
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

  const hole last = holes[arena->hole_count - 1];
  const size_t kept =
      last.start + MAPPING_STEP; /* a step is left, so that small blocks do not map and unmap each time */
  if (arena->on_demand && last.end == arena->size && kept < arena->mapped) map_up_to(arena, kept);
}
