/* Cutting a matrix into the tiles of csr.h. Groups of rows are cut independently, once to count their tiles and once to
 * write them. The cuts depend on the pattern and the kind of processor alone. */
#include "csr.h"

EK_KERNELS_BEGIN

enum { GROUP_ROWS = 1024 };

typedef struct limits {
  int entries, rows; /* in a tile of several rows */
  int shared_row;    /* a longer row than this has a tile to itself */
  int piece;         /* and one that is longer than this has several */
} limits;

/* The tiles and the long rows of each group: first how many it has, and then how many come before it. */
EK_STRUCT(counts, ek_inout(ek_index, 1, tiles), ek_inout(ek_index, 1, long_rows))

/* All zeros while counting. */
EK_STRUCT(cuts, ek_out(ek_tile, 1, tiles), ek_out(uint16_t, 1, ends), ek_out(ek_long_row, 1, long_rows))

/* How many rows from `row` on share a tile with it. At least one. */
static inline int rows_that_fit(ek_integers offsets, ek_index row, ek_index end, limits most) {
  const ek_index first = ek_integer(offsets, row);
  int rows = 0;
  for (ek_index begin = first; row + rows < end && rows < most.rows; rows++) {
    const ek_index next = ek_integer(offsets, row + rows + 1);
    if (next - begin > most.shared_row || next - first > most.entries) break;
    begin = next;
  }
  return rows ? rows : 1;
}

static inline ek_tile tile_of(ek_index first, ek_index entries, ek_index row, int rows) {
  return (ek_tile){first, (int32_t)row, (uint16_t)entries, (uint16_t)rows, {-1, 0, 0, 0}};
}

EK_REDUCE(ek_cut_tiles, (group), (ek_max(int, most_pieces)), ek_struct(cuts, to), ek_struct(counts, count),
          ek_struct_in(ek_integers, offsets), ek_value(ek_index, all_rows), ek_value(limits, most)) {
  const bool writes = to.ends.data != NULL;
  const ek_index end = ek_la_min((group + 1) * GROUP_ROWS, all_rows);
  ek_index tile = writes ? ek_at(count.tiles, group) : 0, long_row = writes ? ek_at(count.long_rows, group) : 0;
  for (ek_index row = group * GROUP_ROWS; row < end;) {
    const int rows = rows_that_fit(offsets, row, end, most);
    const ek_index first = ek_integer(offsets, row), entries = ek_integer(offsets, row + rows) - first;
    const int pieces = entries > most.piece ? (int)ek_la_divide_up(entries, most.piece) : 1;
    if (pieces > *most_pieces) *most_pieces = pieces;
    if (writes && pieces > 1) {
      ek_at(to.long_rows, long_row) = (ek_long_row){tile, (int32_t)row, pieces};
      for (ek_index p = 0, done = 0; p < pieces; p++, done += most.piece)
        ek_at(to.tiles, tile + p) = tile_of(first + done, ek_la_min(entries - done, most.piece), row, 0);
    } else if (writes) {
      ek_at(to.tiles, tile) = tile_of(first, entries, row, rows);
      for (int r = 0; r < rows; r++) ek_at(to.ends, row + r) = (uint16_t)(ek_integer(offsets, row + r + 1) - first);
    }
    row += rows, tile += pieces, long_row += pieces > 1;
  }
  if (!writes) ek_at(count.tiles, group) = tile, ek_at(count.long_rows, group) = long_row;
}

enum { WINDOW = 1 << EK_WINDOW_BITS };

/* The tile's least column from `least` on, or INT32_MAX, which is no column. */
static inline int32_t least_column(ek_const_view(int32_t, 1) indices, const ek_tile *tile, ek_index least) {
  int32_t found = INT32_MAX;
  for (ek_index k = tile->first; k < tile->first + tile->entries; k++)
    if (ek_at(indices, k) >= least && ek_at(indices, k) < found) found = ek_at(indices, k);
  return found;
}

/* Each window starts at the least column that those before it leave out. If any is left, the tile gets no codes. */
EK_REDUCE(ek_encode_tiles, (t), (ek_sum(ek_index, encoded)), ek_inout(ek_tile, 1, tiles), ek_out(uint16_t, 1, codes),
          ek_in(int32_t, 1, indices)) {
  ek_tile tile = ek_at(tiles, t);
  int32_t starts[EK_WINDOWS + 1] = {least_column(indices, &tile, 0)};
  for (int w = 0; w < EK_WINDOWS; w++) {
    starts[w + 1] = starts[w] == INT32_MAX ? INT32_MAX : least_column(indices, &tile, (ek_index)starts[w] + WINDOW);
    tile.shifts[w] = starts[w] - w * WINDOW;
  }
  if (starts[EK_WINDOWS] != INT32_MAX) return;
  for (ek_index k = tile.first; k < tile.first + tile.entries; k++) {
    int w = 0;
    while (ek_at(indices, k) >= starts[w + 1]) w++;
    ek_at(codes, k) = (uint16_t)(ek_at(indices, k) - tile.shifts[w]);
  }
  ek_at(tiles, t) = tile;
  *encoded += tile.entries;
}

EK_KERNELS_END

enum {
  MOST_LANES = 32,
  FEWEST_DECODING_THREADS =
      8 /* fewer are held up by their instructions, which codes add to, and not by the memory bus */
};

/* In a warp, one lane may add up a shared row alone, and so such a row is short. A small matrix's product lasts as long
 * as its longest piece, so there a warp reads a piece in one round. */
static limits limits_for(int lanes, ek_index entries) {
  if (lanes == 1) return (limits){.entries = 2048, .rows = EK_CORE_ROWS, .shared_row = 2048, .piece = 8192};
  const int round = lanes * EK_LANE_ENTRIES, piece = entries < EK_GPU_UNCACHED_ENTRIES ? round : 3 * round;
  return (limits){.entries = round, .rows = lanes * EK_LANE_ROWS, .shared_row = 3 * lanes, .piece = piece};
}

/* Keeps the codes only if they serve at least a quarter of the entries. */
static void encode(ek_la_call *call, ek_csr_state *A, ek_view(ek_tile, 1) tiles) {
  const ek_index entries = A->matrix.entries;
  if (A->lanes == 1 && (entries < EK_UNCACHED_ENTRIES || ek_exec_concurrency(call->exec) < FEWEST_DECODING_THREADS))
    return;
  const ek_view(uint16_t, 1) codes =
      EK_AS_VIEW(uint16_t, 1, ek_csr_alloc(call, A, "column codes", EK_SHAPE_OF(uint16_t, 1, entries)));
  ek_index encoded = 0;
  EK_STEP_OF(call,
             ek_encode_tiles(ek_range(call->exec, 0, tiles.extent[0]), &encoded, tiles, codes, A->tiling.indices));
  if (encoded > entries / 4)
    A->tiling.codes = ek_const(codes);
  else
    EK_STEP_OF(call, ek_unhold(A->matrix, codes));
}

void ek_csr_cut(ek_la_call *call, ek_csr_state *A) {
  if (call->status) return;
  ek_exec *const exec = call->exec;
  A->lanes = (int)ek_la_min(ek_vector_size_max(exec), MOST_LANES);
  const limits most = limits_for(A->lanes, A->matrix.entries);
  const ek_index rows = A->matrix.rows, groups = ek_la_divide_up(rows, GROUP_ROWS);
  const ek_integers offsets = ek_integers_of(A->matrix.offsets);
  const ek_policy1 all = ek_range(exec, 0, groups);

  counts count;
  count.tiles = EK_AS_VIEW(ek_index, 1, ek_la_temporary(call, "tile counts", EK_SHAPE_OF(ek_index, 1, groups)));
  count.long_rows = EK_AS_VIEW(ek_index, 1, ek_la_temporary(call, "long row counts", EK_SHAPE_OF(ek_index, 1, groups)));
  ek_index tiles = 0, long_rows = 0;
  cuts to = {0};
  EK_STEP_OF(call, ek_cut_tiles(all, &A->most_pieces, to, count, offsets, rows, most));
  EK_STEP_OF(call, ek_exclusive_scan(exec, &tiles, count.tiles, count.tiles));
  EK_STEP_OF(call, ek_exclusive_scan(exec, &long_rows, count.long_rows, count.long_rows));

  to.tiles = EK_AS_VIEW(ek_tile, 1, ek_csr_alloc(call, A, "tiles", EK_SHAPE_OF(ek_tile, 1, tiles)));
  to.ends = EK_AS_VIEW(uint16_t, 1, ek_csr_alloc(call, A, "row ends", EK_SHAPE_OF(uint16_t, 1, rows)));
  to.long_rows = EK_AS_VIEW(ek_long_row, 1, ek_csr_alloc(call, A, "long rows", EK_SHAPE_OF(ek_long_row, 1, long_rows)));
  EK_STEP_OF(call, ek_cut_tiles(all, NULL, to, count, offsets, rows, most));

  A->tile_rows = most.rows;
  A->long_rows = to.long_rows;
  A->tiling.tiles = ek_const(to.tiles);
  A->tiling.ends = ek_const(to.ends);
  A->tiling.indices = ek_const(EK_AS_VIEW(int32_t, 1, A->matrix.indices));
  encode(call, A, to.tiles);
}
