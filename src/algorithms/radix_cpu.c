/* The radix sort for CPUs. All threads together split the records by the highest digit that varies, and then each
 * takes whole parts, which it sorts in its own cache. A part too large for one thread is split again. So a record
 * usually crosses the memory bus twice, however wide its key.
 *
 * These kernels never run on a device, which therefore sees only their outlines. */
#include "algorithms/digits.h"

#include "base/arithmetic.h"

enum { LEAST_SHARE = 1 << 14, PARTS_PER_THREAD = 4 };

/* Share `share` of `shares` of the records from `lo` up to `hi`. */
static ek_stretch stretch_of(ek_sorting sorting, bool spare, ek_index lo, ek_index hi, ek_index share,
                             ek_index shares) {
  return (ek_stretch){ek_records_in(sorting, spare),
                      ek_records_in(sorting, !spare),
                      lo + (hi - lo) * share / shares,
                      lo + (hi - lo) * (share + 1) / shares,
                      sorting.keys.size,
                      sorting.values.size};
}

EK_KERNELS_BEGIN

/* Records that are being split, and the side that they are on. */
EK_STRUCT(ek_unsorted, ek_struct(ek_sorting, sorting), ek_value(ek_index, lo), ek_value(ek_index, hi),
          ek_value(bool, spare))

EK_FOR(ek_sort_recode, (i), ek_struct(ek_column, keys), ek_value(ek_format, format), ek_constant(bool, back)) {
  const uint64_t word = ek_word_at(keys, i);
  ek_put_word(keys, i, back ? ek_decode(word, format) : ek_encode(word, format));
}

EK_TEAM_REDUCE(ek_sort_survey, team, (ek_bor(uint64_t, varying)), ek_struct_in(ek_unsorted, s)) {
#if !EK_ON_DEVICE
  const ek_stretch mine = stretch_of(s.sorting, s.spare, s.lo, s.hi, team.league_rank, team.league_size);
  *varying |= ek_digits_varying(&mine, ek_load_word(mine.from.keys + s.lo * mine.key_size, mine.key_size));
#endif
}

EK_TEAM_FOR(ek_sort_count, team, ek_out(ek_index, 1, table), ek_struct_in(ek_unsorted, s), ek_value(int, shift)) {
#if !EK_ON_DEVICE
  const ek_stretch mine = stretch_of(s.sorting, s.spare, s.lo, s.hi, team.league_rank, team.league_size);
  ek_digits_count(&ek_at(table, team.league_rank * EK_RADIX), &mine, shift);
#endif
}

EK_TEAM_FOR(ek_sort_deal, team, ek_inout(ek_index, 1, table), ek_struct(ek_unsorted, s), ek_value(int, shift)) {
#if !EK_ON_DEVICE
  const ek_stretch mine = stretch_of(s.sorting, s.spare, s.lo, s.hi, team.league_rank, team.league_size);
  ek_digits_deal(&ek_at(table, team.league_rank * EK_RADIX), &mine, shift);
#endif
}

/* Sorts each part of at most `most` records, and brings it home. */
EK_TEAM_FOR(ek_sort_parts, team, ek_struct(ek_unsorted, s), ek_pointer(ek_index, bounds), ek_value(ek_index, most)) {
#if !EK_ON_DEVICE
  const ek_index lo = bounds[team.league_rank], hi = bounds[team.league_rank + 1];
  if (hi - lo <= most) ek_digits_sort(stretch_of(s.sorting, s.spare, lo, hi, 0, 1), s.spare);
#endif
}

EK_KERNELS_END

typedef struct sorter {
  ek_call *call;
  ek_view(ek_index, 1) table; /* a row of EK_RADIX for each share */
  ek_index threads;
  ek_index most; /* records in a part that one thread takes */
} sorter;

static ek_team_policy each_of(const sorter *self, ek_index count) {
  return ek_with(ek_teams(self->call->exec, count, 1, 1), .schedule = EK_DYNAMIC, .chunk = 1);
}

/* Turns each share's counts into the places where it deals, and finds where each digit's part starts. */
static void place(ek_index bounds[EK_RADIX + 1], ek_index *table, ek_index shares, ek_index first) {
  for (int d = 0; d < EK_RADIX; d++) {
    bounds[d] = first;
    for (ek_index *count = table + d, k = 0; k < shares; k++) {
      first += count[k * EK_RADIX];
      count[k * EK_RADIX] = first - count[k * EK_RADIX];
    }
  }
  bounds[EK_RADIX] = first;
}

/* A launch that fails on the host has run nothing. The records may be in the spares, so this thread takes over. */
static bool took_over(const ek_call *call, ek_unsorted s) {
  if (call->status) ek_digits_sort(stretch_of(s.sorting, s.spare, s.lo, s.hi, 0, 1), s.spare);
  return call->status;
}

static void split(const sorter *self, ek_unsorted s) {
  ek_call *const call = self->call;
  const ek_index count = s.hi - s.lo, shares = ek_min_index(ek_divide_up(count, LEAST_SHARE), self->threads);
  ek_index bounds[EK_RADIX + 1];
  uint64_t varying = 0;
  if (count > self->most) EK_THEN(call, ek_sort_survey(each_of(self, shares), &varying, s));
  if (!varying) { /* short or all equal, so its pieces need only be sorted apart */
    const ek_index pieces = count > self->most ? EK_RADIX : 1;
    for (ek_index k = 0; k <= pieces; k++) bounds[k] = s.lo + count * k / pieces;
    EK_THEN(call, ek_sort_parts(each_of(self, pieces), s, bounds, count));
    if (!took_over(call, s)) EK_THEN(call, ek_fence(call->exec));
    return;
  }

  const int shift = ek_digits_top(varying);
  EK_THEN(call, ek_sort_count(each_of(self, shares), self->table, s, shift));
  EK_THEN(call, ek_fence(call->exec));
  if (took_over(call, s)) return;
  place(bounds, self->table.data, shares, s.lo);
  EK_THEN(call, ek_sort_deal(each_of(self, shares), self->table, s, shift));
  if (took_over(call, s)) return;
  s.spare = !s.spare;
  EK_THEN(call, ek_sort_parts(each_of(self, EK_RADIX), s, bounds, self->most));
  if (took_over(call, s)) return;
  EK_THEN(call, ek_fence(call->exec));
  for (int d = 0; d < EK_RADIX; d++) {
    s.lo = bounds[d];
    s.hi = bounds[d + 1];
    if (s.hi - s.lo > self->most) split(self, s);
  }
}

void ek_radix_sort_cpu(ek_call *call, ek_sorting sorting) {
  ek_call_bring(call, &sorting.keys);
  ek_call_bring(call, &sorting.values);
  const ek_column keys = sorting.keys;
  const ek_format format = ek_format_of(keys.type, keys.size);
  const ek_policy1 all = ek_range(call->exec, 0, ek_length(keys));
  sorter self = {.call = call, .threads = ek_exec_concurrency(call->exec)};
  self.most = ek_length(keys) / (self.threads == 1 ? 1 : self.threads * PARTS_PER_THREAD);
  if (self.most < 2 * LEAST_SHARE) self.most = 2 * LEAST_SHARE;
  const ek_column table = ek_call_temporary(call, EK_TYPE_INT64, sizeof(ek_index), self.threads * EK_RADIX);
  ek_call_view(call, EK_REF_(&self.table), table);

  if (format.sign) EK_THEN(call, ek_sort_recode(all, keys, format, false));
  if (call->status) return;
  split(&self, (ek_unsorted){sorting, 0, ek_length(keys), false});
  if (!format.sign) return;
  EK_THEN(call, ek_sort_recode(all, keys, format, true));
  for (ek_index i = 0; call->status && i < ek_length(keys); i++)
    ek_put_word(keys, i, ek_decode(ek_word_at(keys, i), format));
}
