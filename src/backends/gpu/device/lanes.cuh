/* Device: supplies ek_match_ ek_byte_of_ */
/* The GPU's half of kernel/lanes.h. */
#ifndef EK_DEVICE_LANES_CUH
#define EK_DEVICE_LANES_CUH

#include <device/collectives.cuh>

/* The match instruction takes a turn for each distinct value, so a whole warp votes on each bit instead. */
template <int bits> EK_INLINE_ uint32_t ek_match_(int vector_rank, uint32_t value) {
  if constexpr (EK_VECTOR_SIZE_ < 32)
    return __match_any_sync(ek_group_mask_<EK_VECTOR_SIZE_>(), value) >> (ek_lane_() - vector_rank);
  uint32_t lanes = ~0U;
#pragma unroll
  for (int bit = 0; bit < bits; bit += 2) {
    const uint32_t low = ek_agreeing_(value, bit), high = ek_agreeing_(value, bit + 1);
    lanes = ek_and3_(lanes, low, high);
  }
  return lanes;
}

#endif
