/* Tiles are sized to fit the caches. Chunks are sized so that starting one, and joining its partial, costs little
 * beside running its items. */
#include "backends/host/partition.h"

#include <einkorn/kernel/kernel.h>

enum {
  TILES_WANTED = 256,     /* enough to balance many threads */
  TILE_ITEMS = 128 << 10, /* enough to make a tile's start-up negligible */
  PLANE_ITEMS = 8 << 10,  /* a few planes of a tile stay in the second-level cache while a stencil passes */
  CROSSING_EDGE = 32,     /* when views differ in layout, a square of this edge stays in the first-level cache */
  LEAST_PARTIALS = 32,
  MOST_PARTIALS = 1024,
  MOST_CHUNKS = 1 << 16,
  PARTIAL_BYTES = 256 << 20,
};

/* Sizes the tile from the innermost dimension outwards, giving each as much as the budget of items still allows. The
 * tiles along a dimension are then evened out, unless the user chose their size. */
static void choose_tiles(ek_partition *partition, const ek_job *job) {
  const int inner = job->rank - 1;
  const ek_index room = ek_clamp_index(job->count / TILES_WANTED, job->count < TILES_WANTED ? 1 : 16, TILE_ITEMS);
  ek_index items = 1;
  partition->iterations = 1;
  for (int d = inner; d >= 0; d--) {
    const ek_index extent = job->hi[d] - job->lo[d];
    ek_index most = ek_max_index(room / items, 1);
    if (job->mixed)
      most = d == inner || d == 0 ? ek_min_index(room, CROSSING_EDGE) : 1;
    else if (d > 0 && d < inner)
      most = ek_clamp_index(PLANE_ITEMS / items, 1, most);
    const ek_index across = ek_divide_up(extent, job->hints.tile[d] ? job->hints.tile[d] : most);
    partition->tile[d] = job->hints.tile[d] ? ek_min_index(job->hints.tile[d], extent) : ek_divide_up(extent, across);
    partition->tiles_across[d] = ek_divide_up(extent, partition->tile[d]);
    partition->iterations *= partition->tiles_across[d];
    items *= partition->tile[d];
  }
}

/* How many partials a reduction gets. For a flat range it is about the square root of the count, so that cheap items
 * outweigh their partials and expensive ones still spread over the threads. Large accumulators get fewer. */
static ek_index count_partials(const ek_partition *partition, const ek_job *job) {
  ek_index partials = MOST_PARTIALS;
  if (job->hints.chunk || job->hints.schedule == EK_DYNAMIC)
    partials = job->hints.chunk ? MOST_CHUNKS : MOST_PARTIALS;
  else if (job->plan->kernel->pattern == EK_FLAT_)
    while (partials > LEAST_PARTIALS && partials * partials > job->count) partials /= 2;
  if (job->record_size > 1024) {
    const ek_index size = (ek_index)job->record_size;
    partials = ek_min_index(partials, ek_max_index(job->count / size, LEAST_PARTIALS));
    partials = ek_clamp_index(PARTIAL_BYTES / size, 1, partials);
  }
  return ek_min_index(partials, partition->iterations);
}

void ek_partition_job(ek_partition *partition, const ek_job *job, int threads) {
  partition->iterations = job->count;
  ek_index grain = job->hints.chunk;
  if (job->rank > 1) {
    choose_tiles(partition, job);
    grain /= ek_max_index(job->count / partition->iterations, 1);
  }
  const bool flat = job->rank == 1 && job->plan->kernel->pattern == EK_FLAT_;
  if (job->record_size)
    grain = ek_max_index(grain, ek_divide_up(partition->iterations, count_partials(partition, job)));
  else if (!grain && job->hints.schedule == EK_DYNAMIC)
    grain = partition->iterations / threads / 64;
  else if (!grain && flat && job->count >= 1024 * (ek_index)threads)
    grain = 64; /* no two threads share a cache line */
  if (flat && !job->hints.chunk && grain > 64) grain = (ek_index)ek_round_up((size_t)grain, EK_LANE_COUNT_);
  partition->grain = ek_clamp_index(grain, 1, partition->iterations);
  partition->chunks =
      partition->grain == 1 ? partition->iterations : ek_divide_up(partition->iterations, partition->grain);
}

void ek_partition_tile(ek_task_ *task, const ek_partition *partition, const ek_job *job, ek_index tile) {
  for (int d = job->rank - 1; d >= 0; d--) {
    task->lo[d] = job->lo[d] + tile % partition->tiles_across[d] * partition->tile[d];
    task->hi[d] = task->lo[d] + ek_min_index(partition->tile[d], job->hi[d] - task->lo[d]);
    tile /= partition->tiles_across[d];
  }
}

void ek_partition_next_tile(ek_task_ *task, const ek_partition *partition, const ek_job *job) {
  bool wraps = true;
  for (int d = job->rank - 1; d >= 0 && wraps; d--) {
    wraps = task->hi[d] == job->hi[d];
    task->lo[d] = wraps ? job->lo[d] : task->hi[d];
    task->hi[d] = task->lo[d] + ek_min_index(partition->tile[d], job->hi[d] - task->lo[d]);
  }
}

/* Consecutive tiles lie along the innermost dimension that is divided. Once the box spans that, it grows outwards. */
ek_index ek_partition_widen(ek_task_ *task, const ek_partition *partition, const ek_job *job, ek_index most) {
  int along = job->rank - 1;
  while (along > 0 && partition->tiles_across[along] == 1) along--;
  for (int d = 0; d < along; d++)
    if (partition->tile[d] > 1) return 1;
  ek_index tiles = 1;
  for (int d = along; d >= 0; d--) {
    const ek_index rest = job->hi[d] - task->lo[d];
    const ek_index steps = ek_min_index(most / tiles, ek_divide_up(rest, partition->tile[d]));
    task->hi[d] = task->lo[d] + ek_min_index(steps * partition->tile[d], rest);
    tiles *= steps;
    if (steps < partition->tiles_across[d]) break;
  }
  return tiles;
}
