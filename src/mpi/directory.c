/* A distributed directory. Each id hashes to a rank, which keeps it in a map. Owners register their ids with that rank
 * and ghosts look theirs up there, so a rank's time and memory are proportional to its part of the mesh for any ids. */
#include "directory.h"

#include <einkorn/map.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

EK_MAP_TYPES(int64_t, ek_index)

typedef int (*destination_fn)(const ek_ghost_link *link, int ranks);

/* This must differ from the map's own hash, or the ids that reach one rank would cluster in its map. */
static int to_directory(const ek_ghost_link *link, int ranks) {
  const uint64_t mixed = (uint64_t)link->id * 0xD6E8FEB86659FD93;
  return (int)(((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93 >> 32) * (uint64_t)ranks >> 32);
}

static int to_owner(const ek_ghost_link *link, int ranks) { return (void)ranks, link->owner; }
static int to_ghost(const ek_ghost_link *link, int ranks) { return (void)ranks, link->ghost; }

static ek_status make_links(ek_ghost_links *links, ek_index count) {
  ek_ghost_link *const items = count <= INT_MAX ? calloc((size_t)count + 1, sizeof *items) : NULL;
  *links = (ek_ghost_links){items, items ? count : 0};
  if (count <= INT_MAX) return items ? EK_OK : ek_mpi_out_of_memory();
  return ek_fail(EK_ERROR_ARGUMENT, "there are %" PRId64 " ids to handle, and the limit is %d.", count, INT_MAX);
}

/* The counts and displacements of one side of an MPI_Alltoallv. */
typedef struct distribution {
  int *counts, *starts;
} distribution;

static ek_index accumulate(distribution by_rank, int ranks) {
  ek_index total = 0;
  for (int r = 0; r < ranks; total += by_rank.counts[r++]) by_rank.starts[r] = (int)total;
  return total;
}

static ek_status all_to_all(ek_ghost_links *in, distribution from, const ek_ghost_links *out, distribution to,
                            MPI_Comm comm) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  ek_status status = ek_mpi_check(MPI_Type_contiguous(sizeof(ek_ghost_link), MPI_BYTE, &type));
  if (status) return status;
  status = ek_mpi_check(MPI_Type_commit(&type));
  if (!status)
    status = ek_mpi_check(
        MPI_Alltoallv(out->items, to.counts, to.starts, type, in->items, from.counts, from.starts, type, comm));
  MPI_Type_free(&type);
  return status;
}

/* Collective: sends each link to its destination rank. They arrive by the sender's rank, and then in the order sent. */
static ek_status redistribute(ek_ghost_links *in, const ek_ghost_links *out, destination_fn destination,
                              MPI_Comm comm) {
  const int ranks = ek_mpi_size(comm);
  int *const numbers = calloc(4 * (size_t)ranks, sizeof *numbers);
  ek_ghost_links sorted = {0};
  ek_status status = ek_mpi_agree(numbers ? make_links(&sorted, out->count) : ek_mpi_out_of_memory(), comm);
  if (!status && numbers && sorted.items) {
    const distribution to = {numbers, numbers + ranks}, from = {numbers + 2 * ranks, numbers + 3 * ranks};
    for (ek_index k = 0; k < out->count; k++) to.counts[destination(&out->items[k], ranks)]++;
    accumulate(to, ranks);
    for (ek_index k = 0; k < out->count; k++)
      sorted.items[to.starts[destination(&out->items[k], ranks)]++] = out->items[k];
    accumulate(to, ranks);
    status = ek_mpi_check(MPI_Alltoall(to.counts, 1, MPI_INT, from.counts, 1, MPI_INT, comm));
    status = ek_mpi_agree(status ? status : make_links(in, accumulate(from, ranks)), comm);
    if (!status) status = all_to_all(in, from, &sorted, to, comm);
  }
  free(sorted.items);
  free(numbers);
  return status;
}

/* Runs on the directory's rank. `links` holds owners' registrations, which have no ghost, and ghosts' queries, which
 * have no owner. This fills in each query's owner, and drops the registrations. */
static ek_status resolve(ek_ghost_links *links) {
  ek_map(int64_t, ek_index) registered;
  ek_status status = ek_map_alloc(&registered, "global ids", ek_host_exec(), links->count);
  if (status) return status;
  status = ek_fence(ek_host_exec());
  ek_ghost_link *const items = links->items;
  for (ek_index k = 0; k < links->count && !status; k++) {
    if (items[k].owner < 0) continue;
    const ek_insert_result entry = ek_map_insert(registered, items[k].id, k);
    if (entry.status == EK_INSERTED) continue;
    const ek_ghost_link *const first = &items[ek_map_value(registered, entry.index)];
    status = ek_fail(EK_ERROR_ARGUMENT,
                     "id %" PRId64 " was found with two owners: row %" PRId64 " of rank %d and row %" PRId64
                     " of rank %d. Make one a ghost.",
                     first->id, first->owner_row, first->owner, items[k].owner_row, items[k].owner);
  }
  for (ek_ghost_link *link = items; link < items + links->count && !status; link++) {
    if (link->ghost < 0) continue;
    const ek_index entry = ek_map_find(registered, link->id);
    if (entry < 0) {
      status = ek_fail(EK_ERROR_ARGUMENT,
                       "id %" PRId64 " was found with no owner. It is a ghost in row %" PRId64 " of rank %d.", link->id,
                       link->ghost_row, link->ghost);
    } else {
      link->owner = items[ek_map_value(registered, entry)].owner;
      link->owner_row = items[ek_map_value(registered, entry)].owner_row;
    }
  }
  ek_release(registered);
  ek_index kept = 0;
  for (ek_index k = 0; k < links->count; k++)
    if (items[k].ghost >= 0) items[kept++] = items[k];
  links->count = kept;
  return status;
}

static int by_ghost(const void *first, const void *second) {
  const ek_ghost_link *const a = first, *const b = second;
  return a->ghost != b->ghost ? a->ghost - b->ghost : (a->ghost_row > b->ghost_row) - (a->ghost_row < b->ghost_row);
}

ek_status ek_find_links(ek_ghost_links *exports, ek_ghost_links *imports, const int64_t *ids, ek_index count,
                        ek_index owned, MPI_Comm comm) {
  const int rank = ek_mpi_rank(comm);
  ek_ghost_links own = {0}, directory = {0};
  ek_status status = make_links(&own, count);
  for (ek_index row = 0; row < own.count; row++)
    own.items[row] = (ek_ghost_link){ids[row], row, row, row < owned ? rank : -1, row < owned ? -1 : rank};
  status = ek_mpi_agree(status, comm);
  if (!status) status = redistribute(&directory, &own, to_directory, comm);
  if (!status) status = ek_mpi_agree(resolve(&directory), comm);
  if (!status) status = redistribute(exports, &directory, to_owner, comm);
  if (!status) qsort(exports->items, (size_t)exports->count, sizeof(ek_ghost_link), by_ghost);
  if (!status) status = redistribute(imports, exports, to_ghost, comm);
  free(own.items);
  free(directory.items);
  return status;
}
