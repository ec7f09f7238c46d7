/* The barest hash table: twice as many 64-bit slots as keys, probed in a line, with no erasing and no full table.
 * A slot holds a key and, above it, its value plus one, so that 0 is empty. Include data.h first. */
#pragma once

BENCH_INLINE uint32_t table_home(uint32_t key, uint32_t slots) {
  return (uint32_t)((uint64_t)bench_scramble(key) * slots >> 32);
}

BENCH_INLINE uint32_t table_next(uint32_t at, uint32_t slots) { return at + 1 == slots ? 0 : at + 1; }

BENCH_INLINE uint64_t table_entry(uint32_t key, int64_t value) { return (uint64_t)(value + 1) << 32 | key; }

/* What lookup `i` adds to the digest. */
BENCH_INLINE uint64_t table_lookup(const uint64_t *table, uint32_t slots, uint32_t key, int64_t i) {
  for (uint32_t at = table_home(key, slots);; at = table_next(at, slots)) {
    const uint64_t entry = table[at];
    if (!entry) return 0;
    if ((uint32_t)entry == key) return bench_found(i, (uint32_t)(entry >> 32) - 1);
  }
}
