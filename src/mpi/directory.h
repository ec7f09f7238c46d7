/* Finds the owner of each ghost's global id, when each rank knows only its own ids. */
#ifndef EK_MPI_DIRECTORY_H
#define EK_MPI_DIRECTORY_H

#include "call.h"

/* A ghost row and the owner's row that it mirrors. `owner` and `ghost` are ranks, or -1 while unknown. */
typedef struct ek_ghost_link {
  int64_t id;
  ek_index owner_row, ghost_row;
  int owner, ghost;
} ek_ghost_link;

typedef struct ek_ghost_links {
  ek_ghost_link *items;
  ek_index count;
} ek_ghost_links;

/* Collective, and fails on all ranks or none. `exports` gets the links that this rank owns, in order of their ghosts'
 * ranks, and `imports` those of its ghosts, in order of their owners. Two ranks list what they share in one order. The
 * caller frees both, even after a failure. */
ek_status ek_find_links(ek_ghost_links *exports, ek_ghost_links *imports, const int64_t *ids, ek_index count,
                        ek_index owned, MPI_Comm comm);

#endif
