/* The GPU's half of kernel/lanes.h. */
#ifndef EK_DEVICE_LANES_CUH
#define EK_DEVICE_LANES_CUH

#include <device/intrinsics.cuh>

#define EK_UNROLLED_ _Pragma("unroll")

/* The match instruction takes a turn for each distinct value, so a whole warp votes on each bit instead. */
template <int bits> EK_INLINE_ uint32_t ek_match_(ek_team team, uint32_t value) {
  if constexpr (EK_VECTOR_SIZE_ < 32)
    return __match_any_sync(ek_group_mask_<EK_VECTOR_SIZE_>(), value) >> (ek_lane_() - team.vector_rank);
  uint32_t lanes = ~0U;
  EK_UNROLLED_
  for (int bit = 0; bit < bits; bit += 2) {
    const uint32_t low = ek_agreeing_(value, bit), high = ek_agreeing_(value, bit + 1);
    lanes = ek_and3_(lanes, low, high);
  }
  return lanes;
}

#define ek_lanes_matching_(team, value, bits) ek_match_<bits>(team, value)

#endif
