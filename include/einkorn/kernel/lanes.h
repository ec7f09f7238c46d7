/* Device: included for ek_lanes_* ek_byte_of_ EK_UNROLLED_ */
/* What the library's own team kernels ask of a thread's lanes. Every lane must reach each of these. */
#ifndef EK_KERNEL_LANES_H
#define EK_KERNEL_LANES_H

#include <einkorn/kernel/team.h>

/* Waits for the thread's lanes, whose earlier writes are then visible to all of them. */
#define ek_lanes_meet_(team) EK_MEET_(team, EK_LANES_)

/* Each side supplies EK_UNROLLED_, which stands before a loop whose bounds a device knows, and ek_lanes_matching_: the
 * lanes whose `value` equals the caller's, as a bit for each vector_rank. Values are below 2^bits, a constant, and a
 * thread has at most 32 lanes. */
#if EK_ON_DEVICE
#ifdef __cplusplus
#include <device/lanes.cuh>
#else
uint32_t ek_byte_of_(uint32_t word, int k);
#endif
#define EK_UNROLLED_ _Pragma("unroll")
#define ek_lanes_matching_(team, value, bits) ((uint32_t)::ek_match_<(bits)>((team).vector_rank, (uint32_t)(value)))
#else

#define EK_UNROLLED_

/* Byte k of a word, from the lowest. */
EK_INLINE_ uint32_t ek_byte_of_(uint32_t word, int k) { return word >> 8 * k & 0xFF; }

EK_INLINE_ uint32_t ek_lanes_matching_(ek_team team, uint32_t value, EK_UNUSED_ int bits) {
  if (!team.ek_group_) return 1;
  const uint32_t *const all =
      (const uint32_t *)ek_team_gather_(team.ek_group_, EK_LANES_, &value, sizeof value, __FILE__, __LINE__);
  uint32_t lanes = 0;
  for (int lane = 0; lane < team.vector_size; lane++) lanes |= (uint32_t)(all[lane] == value) << lane;
  return lanes;
}

#endif

#endif
