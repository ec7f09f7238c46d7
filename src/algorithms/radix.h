/* The two stable radix sorts behind ek_sort: one shaped for a CPU's caches, and one for a GPU's teams. Whichever
 * launch fails, `keys` and `values` are left with the same pairs, in some order. */
#ifndef EK_ALGORITHMS_RADIX_H
#define EK_ALGORITHMS_RADIX_H

#include "algorithms/call.h"

EK_KERNELS_BEGIN

enum { EK_DIGIT_BITS = 8, EK_RADIX = 1 << EK_DIGIT_BITS };

/* What is being sorted, all contiguous. It starts and ends in `keys` and `values`, and passes through the spares.
 * The values are words of 4 or 8 bytes, or there are none. */
EK_STRUCT(ek_sorting, ek_struct(ek_column, keys), ek_struct(ek_column, values), ek_struct(ek_column, spare_keys),
          ek_struct(ek_column, spare_values))

/* A record is a key and its value. This is one of the two buffers of them: the main one, or the spare. */
typedef struct ek_records {
  char *keys, *values;
} ek_records;

EK_INLINE_ ek_records ek_records_in(ek_sorting sorting, bool spare) {
  const ek_records buffer = {spare ? sorting.spare_keys.bytes.data : sorting.keys.bytes.data,
                             spare ? sorting.spare_values.bytes.data : sorting.values.bytes.data};
  return buffer;
}

EK_KERNELS_END

/* For a host queue only. */
void ek_radix_sort_cpu(ek_call *call, ek_sorting sorting);

/* Right on any queue, and fast on a GPU's. */
void ek_radix_sort_gpu(ek_call *call, ek_sorting sorting);

#endif
