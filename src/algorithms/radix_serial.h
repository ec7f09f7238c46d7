/* One CPU thread's part in a radix sort of unsigned keys. Every move keeps equal digits in order. */
#ifndef EK_ALGORITHMS_RADIX_SERIAL_H
#define EK_ALGORITHMS_RADIX_SERIAL_H

#include "algorithms/radix.h"

/* Records `lo` up to `hi`, which are now in `from`. The same records of `to` are free. */
typedef struct ek_segment {
  ek_records from, to;
  ek_index lo, hi;
  int key_size, value_size;
} ek_segment;

/* The most bytes of records that are sorted digit by digit, from the lowest: they and their spare stay in cache. */
enum { EK_CACHED_BYTES = 256 << 10 };

/* The bits in which some key differs from `model`. */
uint64_t ek_radix_varying_bits(const ek_segment *segment, uint64_t model);

/* The shift of the digit that ends with the highest of these bits, of which there is at least one. */
int ek_radix_top_shift(uint64_t varying);

void ek_radix_histogram(ek_index count[EK_RADIX], const ek_segment *segment, int shift);

/* Moves each record to place `next[digit]++` of `to`, which may be anywhere. For records that are not in cache. */
void ek_radix_scatter(ek_index next[EK_RADIX], const ek_segment *segment, int shift);

/* Sorts the records, and leaves them in `to` if `into_other`, else in `from`. */
void ek_radix_sort_serial(ek_segment segment, bool into_other);

#endif
