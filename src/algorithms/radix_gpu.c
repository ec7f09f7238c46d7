/* The radix sort for GPUs, after Adinets and Merrill's Onesweep. One kernel counts every digit of every key. Then, for
 * each digit from the lowest, one kernel reads each record once and writes it once: a team ranks a tile of records in
 * its scratch, learns from the tiles before it where each digit goes, and writes them out in runs.
 *
 * Tiles are numbered as their teams start, so a team waits only for teams that are running. The host waits for nothing:
 * the kernels themselves skip a digit that is the same in all keys. */
#include "algorithms/radix.h"

#include "base/arithmetic.h"

#include <assert.h>
#include <einkorn/kernel/lanes.h>

/* A tile is warps x 32 lanes x items, and `resident` teams should fit on a multiprocessor together. */
typedef struct tuning {
  int record_size; /* the most bytes of key and value that the row serves */
  int warps, items, resident;
} tuning;

static const tuning tunings[] = {{4, 12, 20, 3}, {8, 12, 12, 3}, {12, 8, 14, 3}, {16, 8, 12, 3}};

EK_KERNELS_BEGIN

enum {
  MOST_ITEMS = 24,      /* of any tuning, and the most warps */
  HISTOGRAM_ITEMS = 16, /* keys that a lane of the counting kernel reads at once */
  HISTOGRAM_WARPS = 8,  /* in a team of that kernel */
  LOOK_BACK = 4         /* earlier tiles whose reports are read at once */
};

/* The state starts as zeros. It holds a bit for each pass that is needed; for each pass, the tiles taken so far and
 * the count of each digit; and a row of reports for each tile, after one for the imaginary tile before the first. */
enum { NEEDED = 0, TICKETS = 8, TOTALS = 16, REPORTS = TOTALS + 8 * EK_RADIX };

/* A report is a number above a tag. It is the tile's own count of a digit, or once that is known, the place after its
 * last record of that digit. Tags rise from pass to pass, so old reports need no clearing. */
enum { TAG_BITS = 8, OWN_COUNT = 1, END_PLACE = 2 };

EK_INLINE_ uint64_t tag_of(int pass, int kind) { return 2 * (uint64_t)pass + (uint64_t)kind; }

EK_INLINE_ void report(uint64_t *to, int pass, int kind, ek_index number) {
  ek_atomic_store(to, (uint64_t)number << TAG_BITS | tag_of(pass, kind));
}

/* Decoupled look-back: sums the earlier tiles' reports, back to one that has its end place. That is where this tile's
 * first record of one digit goes. `reports` is that digit's column. */
EK_INLINE_ ek_index look_back(uint64_t *reports, ek_index tile, int pass) {
  ek_index place = 0;
  for (ek_index row = tile;;) {
    uint64_t seen[LOOK_BACK];
    EK_UNROLLED_
    for (int k = 0; k < LOOK_BACK; k++) seen[k] = ek_atomic_load(reports + (row > k ? row - k : 0) * EK_RADIX);
    EK_UNROLLED_
    for (int k = 0; k < LOOK_BACK; k++, row--) {
      const uint64_t tag = seen[k] % (1 << TAG_BITS);
      if (tag < tag_of(pass, OWN_COUNT)) break;
      place += (ek_index)(seen[k] >> TAG_BITS);
      if (tag == tag_of(pass, END_PLACE)) return place;
    }
  }
}

/* A loop up to a constant of the launch, of at most MOST_ITEMS. NVRTC unrolls before it knows the constant, so with
 * that as the bound the loop would stay one, and the arrays that it indexes would leave the registers. */
#define UNROLLED(k, count) EK_UNROLLED_ for (int k = 0; k < MOST_ITEMS; k++) if (k < (count))

/* A digit is a byte. The test of the size lets a GPU keep a narrow key in one register. */
EK_INLINE_ uint32_t digit_of(uint64_t key, int pass, int size) {
  return size <= 4 ? ek_byte_of_((uint32_t)key, pass) : ek_byte_of_((uint32_t)(pass < 4 ? key : key >> 32), pass % 4);
}

/* Whether the needed passes before this one have left the records in the spares. */
EK_INLINE_ bool in_spare(uint64_t needed, int pass) { return ek_popcount32((uint32_t)needed & ((1U << pass) - 1)) % 2; }

EK_INLINE_ int members_of(ek_team team) { return team.team_size * team.vector_size; }
EK_INLINE_ int member_of(ek_team team) { return team.team_rank * team.vector_size + team.vector_rank; }

EK_FOR(ek_sweep_clear, (i), ek_out(uint64_t, 1, state)) { ek_at(state, i) = 0; }

/* Counts each digit of a key, and gives the bits in which it differs from `model`. */
EK_INLINE_ uint64_t count_digits(uint32_t *counts, uint64_t key, uint64_t model, int size) {
  EK_UNROLLED_
  for (int pass = 0; pass < 8; pass++)
    if (pass < size) ek_atomic_inc(counts + pass * EK_RADIX + digit_of(key, pass, size));
  return key ^ model;
}

EK_TEAM_FOR(ek_sweep_histogram, team, ek_inout(uint64_t, 1, state), ek_struct_in(ek_column, keys),
            ek_scratch(uint32_t, 1, counts)) {
  const ek_format format = ek_format_of(keys.type, keys.size);
  const int members = members_of(team), size = keys.size;
  const ek_index length = ek_length(keys), tile = members * HISTOGRAM_ITEMS, whole = length - length % tile;
  const uint64_t model = ek_encode(ek_word_at(keys, 0), format);
  uint64_t varying = 0;
  EK_SPREAD_FOR(team, k, 0, size * EK_RADIX) ek_at(counts, k) = 0;
  ek_barrier(team);

  for (ek_index first = team.league_rank * tile + member_of(team); first < whole; first += team.league_size * tile) {
    const char *const mine = keys.bytes.data + first * size;
    uint64_t key[HISTOGRAM_ITEMS];
    EK_UNROLLED_
    for (int k = 0; k < HISTOGRAM_ITEMS; k++) key[k] = ek_load_word(mine + k * members * size, size);
    EK_UNROLLED_
    for (int k = 0; k < HISTOGRAM_ITEMS; k++)
      varying |= count_digits(counts.data, ek_encode(key[k], format), model, size);
  }
  for (ek_index i = whole + team.league_rank * members + member_of(team); i < length; i += team.league_size * members)
    varying |= count_digits(counts.data, ek_encode(ek_word_at(keys, i), format), model, size);

  uint32_t needed;
  EK_SPREAD_REDUCE(team, member, 0, members, bor, needed)
    for (int pass = 0; pass < size; pass++) needed |= (uint32_t)(digit_of(varying, pass, size) != 0) << pass;
  EK_SINGLE(team) ek_atomic_or(&ek_at(state, NEEDED), needed);
  ek_barrier(team);
  EK_SPREAD_FOR(team, k, 0, size * EK_RADIX)
    if (ek_at(counts, k)) ek_atomic_add(&ek_at(state, TOTALS + k), ek_at(counts, k));
}

/* A team's scratch. */
typedef struct tile_scratch {
  ek_index tile;
  int pass; /* read back, so that the compiler finds each digit again and keeps no registers for them */
  ek_index offset[EK_RADIX]; /* from a digit's places in the sorted tile to its places in the output */
  uint32_t count[EK_RADIX];  /* in the tile */
} tile_scratch;
EK_VIEW_TYPES(tile_scratch)

/* Reports the tile's counts, and turns each warp's counts in `next` into its places in the sorted tile. */
EK_INLINE_ void place_in_tile(ek_team team, tile_scratch *work, uint32_t *next, uint64_t *reports, int pass) {
  uint32_t start;
  EK_SPREAD_SCAN(team, d, 0, EK_RADIX, sum, start, final) {
    if (final) work->offset[d] = -(ek_index)start;
    UNROLLED(warp, team.team_size) {
      const uint32_t count = next[warp * EK_RADIX + d];
      if (final) next[warp * EK_RADIX + d] = start;
      start += count;
    }
    if (final) {
      work->count[d] = (uint32_t)(start + work->offset[d]);
      report(reports + d, pass, OWN_COUNT, work->count[d]);
    }
  }
}

/* Takes this lane's place among the warp's records of one digit. Lower lanes come first, which keeps the sort
 * stable. */
EK_INLINE_ uint32_t take_place(ek_team team, uint32_t *next, uint32_t digit) {
  const uint32_t peers = ek_lanes_matching_(team, digit, EK_DIGIT_BITS);
  const uint32_t place = next[digit] + (uint32_t)ek_popcount32(peers & ((1U << team.vector_rank) - 1));
  ek_lanes_meet_(team);
  if (!(peers & ~1U << team.vector_rank)) next[digit] = place + 1;
  ek_lanes_meet_(team);
  return place;
}

/* What a pass's teams all share. */
typedef struct sweep {
  int pass, items, key_size, value_size;
  ek_format format;
} sweep;

EK_INLINE_ ek_records records_from(ek_records records, ek_index i, sweep s) {
  if (s.value_size) records.values += i * s.value_size;
  records.keys += i * s.key_size;
  return records;
}

/* A lane's items are `step` apart, and those from `left` on are padding: the highest key, which stays at the end of the
 * last tile. `full` is a constant that spares every other tile the tests. */
EK_INLINE_ void read_items(uint64_t *key, uint64_t *value, ek_records from, int step, int left, bool full, sweep s) {
  UNROLLED(k, s.items) {
    const ek_records item = records_from(from, k * step, s);
    const bool real = full || k * step < left;
    key[k] = real ? ek_encode(ek_load_word(item.keys, s.key_size), s.format) : s.format.all;
    value[k] = real && s.value_size ? ek_load_word(item.values, s.value_size) : 0;
  }
}

/* Writes the record `place` after a lane's first in the sorted tile. Neighbours with one digit go to neighbouring
 * places. */
EK_INLINE_ void write_item(ek_records to, ek_records staged, const tile_scratch *work, int place, sweep s) {
  const ek_records item = records_from(staged, place, s);
  const uint64_t key = ek_load_word(item.keys, s.key_size);
  to = records_from(records_from(to, work->offset[digit_of(key, s.pass, s.key_size)], s), place, s);
  ek_store_word(to.keys, s.key_size, ek_decode(key, s.format));
  if (s.value_size) ek_store_word(to.values, s.value_size, ek_load_word(item.values, s.value_size));
}

EK_TEAM_FOR(ek_sweep_pass, team, ek_struct(ek_sorting, all), ek_inout(uint64_t, 1, state), ek_value(int, pass),
            ek_constant(int, items), ek_scratch(tile_scratch, 1, scratch), ek_scratch(uint32_t, 1, next),
            ek_scratch(uint64_t, 1, stage)) {
  const sweep s = {pass, items, all.keys.size, all.values.size, ek_format_of(all.keys.type, all.keys.size)};
  const int lanes = team.vector_size, members = members_of(team), capacity = members * items;
  const uint64_t needed = ek_at(state, NEEDED);
  if (!(needed >> pass & 1)) return;
  tile_scratch *const work = scratch.data;
  uint32_t *const next_of_warp = next.data + team.team_rank * EK_RADIX;
  uint64_t *const reports = &ek_at(state, REPORTS);
  const ek_records staged = {(char *)stage.data, (char *)(stage.data + (capacity * s.key_size + 7) / 8)};

  EK_SINGLE(team) {
    work->tile = (ek_index)ek_atomic_fetch_add(&ek_at(state, TICKETS + pass), 1);
    work->pass = pass;
  }
  EK_VECTOR_FOR(team, d, 0, EK_RADIX) next_of_warp[d] = 0;
  ek_barrier(team);
  const ek_index tile = work->tile, rest = ek_length(all.keys) - tile * capacity;
  const int filled = (int)(rest < capacity ? rest : capacity);

  /* Each warp reads a segment of the tile, and counts it. Counting before ranking gives later tiles the report
   * early. */
  uint64_t key[MOST_ITEMS] = {0}, value[MOST_ITEMS] = {0};
  const int mine = team.team_rank * lanes * items + team.vector_rank;
  const ek_records from = records_from(ek_records_in(all, in_spare(needed, pass)), tile * capacity + mine, s);
  if (filled == capacity)
    read_items(key, value, from, lanes, 0, true, s);
  else
    read_items(key, value, from, lanes, filled - mine, false, s);
  UNROLLED(k, items) ek_atomic_inc(next_of_warp + digit_of(key[k], pass, s.key_size));
  ek_barrier(team);

  place_in_tile(team, work, next.data, reports + (tile + 1) * EK_RADIX, pass);
  if (tile == 0) {
    ek_index start;
    EK_SPREAD_SCAN(team, d, 0, EK_RADIX, sum, start, final) {
      if (final) report(reports + d, pass, END_PLACE, start);
      start += (ek_index)ek_at(state, TOTALS + pass * EK_RADIX + d);
    }
  }
  ek_barrier(team);

  const int same_pass = work->pass;
  UNROLLED(k, items) {
    const ek_records to =
        records_from(staged, take_place(team, next_of_warp, digit_of(key[k], same_pass, s.key_size)), s);
    ek_store_word(to.keys, s.key_size, key[k]);
    if (s.value_size) ek_store_word(to.values, s.value_size, value[k]);
  }
  for (int d = member_of(team); d < EK_RADIX; d += members) {
    const ek_index place = look_back(reports + d, tile, pass);
    report(reports + (tile + 1) * EK_RADIX + d, pass, END_PLACE, place + work->count[d]);
    work->offset[d] += place;
  }
  ek_barrier(team);

  const ek_records to = records_from(ek_records_in(all, !in_spare(needed, pass)), member_of(team), s);
  const ek_records sorted = records_from(staged, member_of(team), s);
  if (filled == capacity) {
    UNROLLED(k, items) write_item(to, sorted, work, k * members, s);
  } else
    for (int place = 0; place < filled - member_of(team); place += members) write_item(to, sorted, work, place, s);
}

EK_TEAM_FOR(ek_sweep_return, team, ek_struct(ek_sorting, s), ek_in(uint64_t, 1, state)) {
  if (!in_spare(ek_at(state, NEEDED), s.keys.size)) return;
  const ek_index members = members_of(team);
  for (ek_index i = team.league_rank * members + member_of(team); i < ek_length(s.keys);
       i += team.league_size * members) {
    ek_move_cell(s.keys, i, s.spare_keys, i);
    if (s.values.size) ek_move_cell(s.values, i, s.spare_values, i);
  }
}

EK_KERNELS_END

void ek_radix_sort_gpu(ek_call *call, ek_sorting sorting) {
  ek_exec *const exec = call->exec;
  const ek_column keys = sorting.keys;
  const tuning *tuned = tunings;
  while (tuned->record_size < keys.size + sorting.values.size) tuned++;
  const int lanes = (int)ek_min_index(32, ek_vector_size_max(exec));
  const int warps = (int)ek_min_index(tuned->warps, ek_team_size_max(exec) / lanes), members = warps * lanes;
  assert(tuned->items <= MOST_ITEMS && warps <= MOST_ITEMS);
  const ek_index capacity = members * tuned->items, tiles = ek_divide_up(ek_length(keys), capacity);
  const ek_index stage = ek_divide_up(capacity * keys.size, 8) + ek_divide_up(capacity * sorting.values.size, 8);

  /* Enough teams to fill the device once, and to keep their counts within 32 bits. */
  const int few_warps = (int)ek_min_index(HISTOGRAM_WARPS, warps);
  const ek_index fill = ek_divide_up(ek_exec_concurrency(exec), few_warps * lanes) + (ek_length(keys) >> 31);
  const ek_team_policy few = ek_teams(exec, ek_min_index(fill, tiles), few_warps, lanes);
  const ek_team_policy all =
      ek_with(ek_teams(exec, tiles, warps, lanes), .max_threads = members, .min_blocks = tuned->resident);

  ek_view(uint64_t, 1) state;
  const ek_index words = REPORTS + (tiles + 1) * EK_RADIX;
  ek_call_view(call, EK_REF_(&state), ek_call_temporary(call, EK_TYPE_UINT64, sizeof(uint64_t), words));
  EK_THEN(call, ek_sweep_clear(ek_range(exec, 0, words), state));
  EK_THEN(call, ek_sweep_histogram(few, state, keys, ek_shape(keys.size * EK_RADIX)));
  for (int pass = 0; pass < keys.size; pass++)
    EK_THEN(call, ek_sweep_pass(all, sorting, state, pass, tuned->items, ek_shape(1), ek_shape(warps * EK_RADIX),
                                ek_shape(stage)));
  EK_THEN(call, ek_sweep_return(few, sorting, state));
}
