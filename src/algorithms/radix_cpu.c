/* The radix sort for CPUs, most significant digit first. All threads together scatter the records into buckets by the
 * highest digit that varies. Then each thread takes whole buckets, and sorts them in its own cache. A bucket too large
 * for one thread is scattered again. So a record usually crosses the memory bus twice, however wide its key.
 *
 * These kernels never run on a device, which therefore sees only their outlines. */
#include "algorithms/radix_serial.h"

#include "base/arithmetic.h"

enum { LEAST_PER_WORKER = 1 << 14, BUCKETS_PER_THREAD = 4 };

/* The segment that one of `workers` takes of the records from `lo` up to `hi`. */
static ek_segment segment_of(ek_sorting sorting, bool spare, ek_index lo, ek_index hi, ek_index worker,
                             ek_index workers) {
  return (ek_segment){ek_records_in(sorting, spare),
                      ek_records_in(sorting, !spare),
                      lo + (hi - lo) * worker / workers,
                      lo + (hi - lo) * (worker + 1) / workers,
                      sorting.keys.size,
                      sorting.values.size};
}

EK_KERNELS_BEGIN

/* Records that are still to be sorted, and which of the two buffers they are in. */
EK_STRUCT(ek_unsorted, ek_struct(ek_sorting, sorting), ek_value(ek_index, lo), ek_value(ek_index, hi),
          ek_value(bool, spare))

EK_FOR(ek_sort_recode, (i), ek_struct(ek_column, keys), ek_value(ek_format, format), ek_constant(bool, back)) {
  const uint64_t word = ek_word_at(keys, i);
  ek_put_word(keys, i, back ? ek_decode(word, format) : ek_encode(word, format));
}

EK_TEAM_REDUCE(ek_sort_varying_bits, team, (ek_bor(uint64_t, varying)), ek_struct_in(ek_unsorted, s)) {
#if !EK_ON_DEVICE
  const ek_segment mine = segment_of(s.sorting, s.spare, s.lo, s.hi, team.league_rank, team.league_size);
  *varying |= ek_radix_varying_bits(&mine, ek_load_word(mine.from.keys + s.lo * mine.key_size, mine.key_size));
#endif
}

EK_TEAM_FOR(ek_sort_count, team, ek_out(ek_index, 1, table), ek_struct_in(ek_unsorted, s), ek_value(int, shift)) {
#if !EK_ON_DEVICE
  const ek_segment mine = segment_of(s.sorting, s.spare, s.lo, s.hi, team.league_rank, team.league_size);
  ek_radix_histogram(&ek_at(table, team.league_rank * EK_RADIX), &mine, shift);
#endif
}

EK_TEAM_FOR(ek_sort_scatter, team, ek_inout(ek_index, 1, table), ek_struct(ek_unsorted, s), ek_value(int, shift)) {
#if !EK_ON_DEVICE
  const ek_segment mine = segment_of(s.sorting, s.spare, s.lo, s.hi, team.league_rank, team.league_size);
  ek_radix_scatter(&ek_at(table, team.league_rank * EK_RADIX), &mine, shift);
#endif
}

/* Sorts each bucket of at most `most` records, and leaves it in the main buffer. */
EK_TEAM_FOR(ek_sort_buckets, team, ek_struct(ek_unsorted, s), ek_pointer(ek_index, bounds), ek_value(ek_index, most)) {
#if !EK_ON_DEVICE
  const ek_index lo = bounds[team.league_rank], hi = bounds[team.league_rank + 1];
  if (hi - lo <= most) ek_radix_sort_serial(segment_of(s.sorting, s.spare, lo, hi, 0, 1), s.spare);
#endif
}

EK_KERNELS_END

typedef struct sorter {
  ek_call *call;
  ek_view(ek_index, 1) table; /* a row of EK_RADIX for each worker */
  ek_index threads;
  ek_index most; /* records in a bucket that one thread takes */
} sorter;

static ek_team_policy each_of(const sorter *self, ek_index count) {
  return ek_with(ek_teams(self->call->exec, count, 1, 1), .schedule = EK_DYNAMIC, .chunk = 1);
}

/* A prefix sum: turns each worker's histogram into the offsets that it scatters to, and finds where each bucket
 * starts. */
static void counts_to_offsets(ek_index bounds[EK_RADIX + 1], ek_index *table, ek_index workers, ek_index first) {
  for (int d = 0; d < EK_RADIX; d++) {
    bounds[d] = first;
    for (ek_index *count = table + d, k = 0; k < workers; k++) {
      first += count[k * EK_RADIX];
      count[k * EK_RADIX] = first - count[k * EK_RADIX];
    }
  }
  bounds[EK_RADIX] = first;
}

/* A launch that fails on the host has run nothing. The records may be in the spares, so this thread takes over. */
static bool finished_serially(const ek_call *call, ek_unsorted s) {
  if (call->status) ek_radix_sort_serial(segment_of(s.sorting, s.spare, s.lo, s.hi, 0, 1), s.spare);
  return call->status;
}

/* One level of the sort: histogram, prefix sum, scatter, and then the buckets. It recurses into those that are too
 * large. */
static void sort_parallel(const sorter *self, ek_unsorted s) {
  ek_call *const call = self->call;
  const ek_index count = s.hi - s.lo, workers = ek_min_index(ek_divide_up(count, LEAST_PER_WORKER), self->threads);
  ek_index bounds[EK_RADIX + 1];
  uint64_t varying = 0;
  if (count > self->most) EK_THEN(call, ek_sort_varying_bits(each_of(self, workers), &varying, s));
  if (!varying) { /* short or all equal, so its buckets need only be sorted apart */
    const ek_index buckets = count > self->most ? EK_RADIX : 1;
    for (ek_index k = 0; k <= buckets; k++) bounds[k] = s.lo + count * k / buckets;
    EK_THEN(call, ek_sort_buckets(each_of(self, buckets), s, bounds, count));
    if (!finished_serially(call, s)) EK_THEN(call, ek_fence(call->exec));
    return;
  }

  const int shift = ek_radix_top_shift(varying);
  EK_THEN(call, ek_sort_count(each_of(self, workers), self->table, s, shift));
  EK_THEN(call, ek_fence(call->exec));
  if (finished_serially(call, s)) return;
  counts_to_offsets(bounds, self->table.data, workers, s.lo);
  EK_THEN(call, ek_sort_scatter(each_of(self, workers), self->table, s, shift));
  if (finished_serially(call, s)) return;
  s.spare = !s.spare;
  EK_THEN(call, ek_sort_buckets(each_of(self, EK_RADIX), s, bounds, self->most));
  if (finished_serially(call, s)) return;
  EK_THEN(call, ek_fence(call->exec));
  for (int d = 0; d < EK_RADIX; d++) {
    s.lo = bounds[d];
    s.hi = bounds[d + 1];
    if (s.hi - s.lo > self->most) sort_parallel(self, s);
  }
}

void ek_radix_sort_cpu(ek_call *call, ek_sorting sorting) {
  ek_call_sync(call, &sorting.keys);
  ek_call_sync(call, &sorting.values);
  const ek_column keys = sorting.keys;
  const ek_format format = ek_format_of(keys.type, keys.size);
  const ek_policy1 all = ek_range(call->exec, 0, ek_length(keys));
  sorter self = {.call = call, .threads = ek_exec_concurrency(call->exec)};
  self.most = ek_length(keys) / (self.threads == 1 ? 1 : self.threads * BUCKETS_PER_THREAD);
  if (self.most < 2 * LEAST_PER_WORKER) self.most = 2 * LEAST_PER_WORKER;
  const ek_column table = ek_call_temporary(call, EK_TYPE_INT64, sizeof(ek_index), self.threads * EK_RADIX);
  ek_call_view(call, EK_REF_(&self.table), table);

  if (format.sign) EK_THEN(call, ek_sort_recode(all, keys, format, false));
  if (call->status) return;
  sort_parallel(&self, (ek_unsorted){sorting, 0, ek_length(keys), false});
  if (!format.sign) return;
  EK_THEN(call, ek_sort_recode(all, keys, format, true));
  for (ek_index i = 0; call->status && i < ek_length(keys); i++)
    ek_put_word(keys, i, ek_decode(ek_word_at(keys, i), format));
}
