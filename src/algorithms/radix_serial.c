/* The inner loops of the CPU's radix sort. Each is written once, and instantiated for every size of key and value. */
#include "algorithms/radix_serial.h"

#include <string.h>

enum {
  FEW = 24,        /* records that an insertion sort handles faster */
  MOST_DIGITS = 3, /* passes over a cached segment: after them, few keys are left with equal upper bits */
  BATCH = 16       /* records that are written out together */
};

/* Calls an inline loop with the sizes as its last arguments, and as constants. */
#define BY_KEY_SIZE(segment, loop, ...)              \
  ((segment)->key_size == 4   ? loop(__VA_ARGS__, 4) \
   : (segment)->key_size == 8 ? loop(__VA_ARGS__, 8) \
   : (segment)->key_size == 2 ? loop(__VA_ARGS__, 2) \
                              : loop(__VA_ARGS__, 1))
#define BY_SIZES(segment, ...)                                         \
  ((segment)->value_size == 0   ? BY_KEY_SIZE(segment, __VA_ARGS__, 0) \
   : (segment)->value_size == 4 ? BY_KEY_SIZE(segment, __VA_ARGS__, 4) \
                                : BY_KEY_SIZE(segment, __VA_ARGS__, 8))

EK_INLINE_ uint64_t key_at(ek_records buffer, ek_index i, int key_size) {
  return ek_load_word(buffer.keys + i * key_size, key_size);
}

EK_INLINE_ uint64_t value_at(ek_records buffer, ek_index i, int value_size) {
  return value_size ? ek_load_word(buffer.values + i * value_size, value_size) : 0;
}

EK_INLINE_ void put(ek_records buffer, ek_index i, uint64_t key, uint64_t value, int value_size, int key_size) {
  ek_store_word(buffer.keys + i * key_size, key_size, key);
  if (value_size) ek_store_word(buffer.values + i * value_size, value_size, value);
}

EK_INLINE_ void move(ek_records to, ek_index i, ek_records from, ek_index j, ek_index count, int value_size,
                     int key_size) {
  memcpy(to.keys + i * key_size, from.keys + j * key_size, (size_t)(count * key_size));
  if (value_size) memcpy(to.values + i * value_size, from.values + j * value_size, (size_t)(count * value_size));
}

EK_INLINE_ void prefetch(ek_records buffer, ek_index i, int value_size, int key_size) {
  __builtin_prefetch(buffer.keys + i * key_size, 1);
  if (value_size) __builtin_prefetch(buffer.values + i * value_size, 1);
}

EK_INLINE_ uint64_t varying_loop(ek_segment s, uint64_t model, int key_size) {
  uint64_t wide = 0;
  uint32_t narrow = 0; /* twice as many to a vector */
  for (ek_index i = s.lo; i < s.hi; i++)
    if (key_size == 8)
      wide |= key_at(s.from, i, key_size) ^ model;
    else
      narrow |= (uint32_t)key_at(s.from, i, key_size) ^ (uint32_t)model;
  return wide | narrow;
}

uint64_t ek_radix_varying_bits(const ek_segment *segment, uint64_t model) {
  return BY_KEY_SIZE(segment, varying_loop, *segment, model);
}

static int shift_of_top(uint64_t varying, int digits) {
  const int shift = 64 - __builtin_clzll(varying) - digits * EK_DIGIT_BITS;
  return shift > 0 ? shift : 0;
}

int ek_radix_top_shift(uint64_t varying) { return shift_of_top(varying, 1); }

/* Neighbours go to different tables, so that a run of one digit does not wait on one counter. */
EK_INLINE_ void count_loop(ek_index count[EK_RADIX], ek_segment s, int shift, int key_size) {
  ek_index part[4][EK_RADIX] = {{0}}, i = s.lo;
  for (; i + 4 <= s.hi; i += 4)
    for (int k = 0; k < 4; k++) part[k][(key_at(s.from, i + k, key_size) >> shift) % EK_RADIX]++;
  for (; i < s.hi; i++) part[0][(key_at(s.from, i, key_size) >> shift) % EK_RADIX]++;
  for (int d = 0; d < EK_RADIX; d++) count[d] = part[0][d] + part[1][d] + part[2][d] + part[3][d];
}

void ek_radix_histogram(ek_index count[EK_RADIX], const ek_segment *segment, int shift) {
  BY_KEY_SIZE(segment, count_loop, count, *segment, shift);
}

/* Software write-combining. Records wait in a small batch for each digit. Written one by one, they would need a cache
 * line and a page for each digit at once, and with evenly spread keys all those lines compete for one set of the
 * cache. */
EK_INLINE_ void scatter_loop(ek_index next[EK_RADIX], ek_segment s, int shift, int value_size, int key_size) {
  _Alignas(64) char keys[EK_RADIX * BATCH * 8], values[EK_RADIX * BATCH * 8];
  const ek_records batches = {keys, values};
  uint32_t end[EK_RADIX];
  for (uint32_t d = 0; d < EK_RADIX; d++) end[d] = d * BATCH;
  for (ek_index i = s.lo; i < s.hi; i++) {
    const uint64_t key = key_at(s.from, i, key_size), d = (key >> shift) % EK_RADIX;
    const uint32_t slot = end[d];
    put(batches, slot, key, value_at(s.from, i, value_size), value_size, key_size);
    end[d] = slot + 1;
    if (__builtin_expect((slot + 1) % BATCH == 0, 0)) {
      end[d] = slot + 1 - BATCH;
      move(s.to, next[d], batches, end[d], BATCH, value_size, key_size);
      next[d] += BATCH;
      prefetch(s.to, next[d] + BATCH - 1, value_size, key_size);
    }
  }
  for (int d = 0; d < EK_RADIX; d++) {
    move(s.to, next[d], batches, d * BATCH, end[d] % BATCH, s.value_size, s.key_size);
    next[d] += end[d] % BATCH;
  }
}

__attribute__((noinline)) void ek_radix_scatter(ek_index next[EK_RADIX], const ek_segment *segment, int shift) {
  BY_SIZES(segment, scatter_loop, next, *segment, shift);
}

EK_INLINE_ void insertion_loop(ek_segment s, ek_records to, int value_size, int key_size) {
  for (ek_index i = s.lo, j; i < s.hi; i++) {
    const uint64_t key = key_at(s.from, i, key_size), value = value_at(s.from, i, value_size);
    for (j = i; j > s.lo && key_at(to, j - 1, key_size) > key; j--)
      put(to, j, key_at(to, j - 1, key_size), value_at(to, j - 1, value_size), value_size, key_size);
    put(to, j, key, value, value_size, key_size);
  }
}

/* Counts all the digits from `shift` up at once, and meanwhile brings the spare into cache. */
EK_INLINE_ void histograms_loop(uint32_t count[MOST_DIGITS][EK_RADIX], ek_segment s, int shift, int digits,
                                int key_size) {
  for (ek_index i = s.lo; i < s.hi;) {
    prefetch(s.to, i, s.value_size, key_size);
    for (const ek_index end = i + 64 / key_size < s.hi ? i + 64 / key_size : s.hi; i < end; i++) {
      const uint64_t upper = key_at(s.from, i, key_size) >> shift;
      for (int k = 0; k < MOST_DIGITS && k < digits; k++) count[k][(upper >> k * EK_DIGIT_BITS) % EK_RADIX]++;
    }
  }
}

EK_INLINE_ void pass_loop(uint32_t next[EK_RADIX], ek_segment s, int shift, int value_size, int key_size) {
  const ek_records to = {s.to.keys + s.lo * key_size, value_size ? s.to.values + s.lo * value_size : NULL};
  EK_UNROLL_(4)
  for (ek_index i = s.lo; i < s.hi; i++) {
    const uint64_t key = key_at(s.from, i, key_size);
    put(to, next[(key >> shift) % EK_RADIX]++, key, value_at(s.from, i, value_size), value_size, key_size);
  }
}

static void swap_buffers(ek_segment *s, bool *into_other) {
  const ek_records from = s->from;
  s->from = s->to;
  s->to = from;
  *into_other = !*into_other;
}

/* Orders a cached segment by `digits` digits from `shift` up, skipping any in which no bit varies. */
static __attribute__((noinline)) void sort_cached(ek_segment *s, bool *into_other, uint64_t varying, int shift,
                                                  int digits) {
  uint32_t count[MOST_DIGITS][EK_RADIX] = {{0}};
  BY_KEY_SIZE(s, histograms_loop, count, *s, shift, digits);
  for (int k = 0; k < digits; k++, shift += EK_DIGIT_BITS) {
    if ((varying >> shift) % EK_RADIX == 0) continue;
    for (uint32_t d = 0, before = 0; d < EK_RADIX; d++) {
      before += count[k][d];
      count[k][d] = before - count[k][d];
    }
    BY_SIZES(s, pass_loop, count[k], *s, shift);
    swap_buffers(s, into_other);
  }
}

/* Sorts each run of records whose keys agree from bit `shift` up. */
EK_INLINE_ void runs_loop(ek_segment s, int shift, int key_size) {
  for (ek_index i = s.lo + 1; i < s.hi; i++) {
    const uint64_t upper = key_at(s.from, i - 1, key_size) >> shift;
    if (key_at(s.from, i, key_size) >> shift != upper) continue;
    ek_segment run = s;
    run.lo = i - 1;
    while (i < s.hi && key_at(s.from, i, key_size) >> shift == upper) i++;
    run.hi = i;
    ek_radix_sort_serial(run, false);
  }
}

/* Scatters a segment that is too long for the cache by its top digit, and sorts each bucket. */
static __attribute__((noinline)) void sort_uncached(ek_segment s, bool into_other, int shift) {
  ek_index next[EK_RADIX];
  ek_radix_histogram(next, &s, shift);
  for (ek_index d = 0, before = s.lo; d < EK_RADIX; d++) {
    before += next[d];
    next[d] = before - next[d];
  }
  ek_radix_scatter(next, &s, shift);
  swap_buffers(&s, &into_other);
  for (int d = 0; d < EK_RADIX; d++, s.lo = s.hi) {
    s.hi = next[d];
    ek_radix_sort_serial(s, into_other);
  }
}

/* A short segment gets an insertion sort, and one too long for the cache is scattered by its top digit. Any other gets
 * LSD passes over its top two or three digits, after which the few runs of keys that still tie are sorted
 * recursively. */
void ek_radix_sort_serial(ek_segment segment, bool into_other) {
  ek_segment *const s = &segment;
  const ek_index count = s->hi - s->lo;
  if (count <= FEW) {
    BY_SIZES(s, insertion_loop, *s, into_other ? s->to : s->from);
    return;
  }
  const uint64_t varying = ek_radix_varying_bits(s, key_at(s->from, s->lo, s->key_size));
  if (varying && count * (s->key_size + s->value_size) > EK_CACHED_BYTES) {
    sort_uncached(*s, into_other, ek_radix_top_shift(varying));
    return;
  }
  int shift = 0;
  if (varying) {
    const int digits = count < 8192 ? MOST_DIGITS - 1 : MOST_DIGITS;
    shift = shift_of_top(varying, digits);
    const int needed = (64 - __builtin_clzll(varying) - shift + EK_DIGIT_BITS - 1) / EK_DIGIT_BITS;
    sort_cached(s, &into_other, varying, shift, needed);
  }
  if (into_other) {
    move(s->to, s->lo, s->from, s->lo, count, s->value_size, s->key_size);
    swap_buffers(s, &into_other);
  }
  if (varying & (((uint64_t)1 << shift) - 1)) BY_KEY_SIZE(s, runs_loop, *s, shift);
}
