/* An arena: one range of addresses, from which blocks are allocated. However many blocks there are, one comparison says
 * whether an address is in the arena and one call protects it. The arena never touches its memory. The caller does the
 * locking, except for ek_sim_arena_holds. */
#ifndef EK_SIM_ARENA_H
#define EK_SIM_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ek_sim_arena {
  char *base;
  size_t size;
  _Atomic size_t mapped; /* how much of that is mapped: all of it, unless `on_demand` */
  bool on_demand;
  size_t margin;                   /* unused bytes before and after each block */
  size_t used;                     /* no block has ever reached beyond this */
  struct ek_sim_arena_hole *holes; /* in order of address, and never adjacent */
  size_t hole_count, hole_room;    /* there is always room for the holes that the live blocks could leave */
  size_t block_count;
} ek_sim_arena;

/* Opens an arena of about `size` bytes. Where address space is limited, as under `ulimit -v`, it reserves none, and
 * maps and unmaps its end as blocks come and go. On failure the arena is all zeros. The margin is a multiple of
 * 256. */
bool ek_sim_arena_open(ek_sim_arena *arena, size_t size, size_t margin);

/* Leaves all zeros, and ignores an arena that is. */
void ek_sim_arena_close(ek_sim_arena *arena);

/* Aligned to 256 bytes. NULL when the arena is full. Whatever it adds to `mapped` is readable and writable. */
void *ek_sim_arena_take(ek_sim_arena *arena, size_t size);
void ek_sim_arena_give(ek_sim_arena *arena, void *data, size_t size);

static inline bool ek_sim_arena_holds(const ek_sim_arena *arena, const void *address) {
  return (uintptr_t)address - (uintptr_t)arena->base < arena->mapped;
}

#endif
