/* Device: supplies ek_assign_ ek_meet_ ek_share_ ek_combine_ ek_prefix_ */
/* Teams on a GPU. A team is a block of whole warps, and a thread is EK_VECTOR_SIZE_ neighbouring lanes of one. Both
 * sizes are constants of the compile, as a rule. kernel/team.h has the macros that call these. */
#ifndef EK_DEVICE_COLLECTIVES_CUH
#define EK_DEVICE_COLLECTIVES_CUH

#include <device/shuffle.cuh>
#include <einkorn/kernel/team_types.h>

#ifndef EK_TEAM_SIZE_
#define EK_TEAM_SIZE_ 32
#define EK_VECTOR_SIZE_ 1
#endif
#ifdef EK_ANY_TEAM_ /* a general variant, whose team size is the launch's */
#undef EK_TEAM_SIZE_
#define EK_TEAM_SIZE_ ((int)blockDim.x / EK_VECTOR_SIZE_)
#else
#define EK_ANY_TEAM_ 0
#endif
#define EK_TEAM_WARPS_ (EK_TEAM_SIZE_ * EK_VECTOR_SIZE_ / 32)

template <int level> EK_INLINE_ void ek_meet_() {
  if (level != EK_LANES_)
    __syncthreads();
  else if (EK_VECTOR_SIZE_ > 1)
    __syncwarp(ek_group_mask_<EK_VECTOR_SIZE_>());
}

template <int level, class T> EK_INLINE_ void ek_share_(T &x) {
  if constexpr (level == EK_LANES_) {
    if (EK_VECTOR_SIZE_ > 1) ek_from_lane_<EK_VECTOR_SIZE_>(x, x, 0);
  } else {
    __shared__ T posted;
    if (!threadIdx.x) ek_assign_(posted, x);
    __syncthreads();
    ek_assign_(x, posted);
  }
  ek_meet_<level>();
}

/* In a reduction among threads, only the first lane of each contributes. */
template <int level, class T, class Init, class Join> EK_INLINE_ void ek_combine_(T &x, Init init, Join join) {
  if constexpr (level == EK_LANES_) {
    ek_group_join_<EK_VECTOR_SIZE_>(x, join);
    ek_share_<level>(x);
  } else {
    if (level == EK_THREADS_ && threadIdx.x % EK_VECTOR_SIZE_) init(&x);
    ek_block_join_(x, EK_TEAM_WARPS_, init, join);
  }
}

template <int level, class T, class Init, class Join> EK_INLINE_ void ek_prefix_(T &x, T &carry, Init init, Join join) {
  T total, prefix;
  if constexpr (level == EK_LANES_) {
    ek_group_scan_<EK_VECTOR_SIZE_>(x, total, init, join);
    ek_meet_<level>();
  } else {
    if (level == EK_THREADS_ && threadIdx.x % EK_VECTOR_SIZE_) init(&x);
    ek_block_scan_(x, total, EK_TEAM_WARPS_, init, join);
    if (level == EK_THREADS_) ek_share_<EK_LANES_>(x);
  }
  ek_assign_(prefix, carry);
  join(&prefix, &x);
  ek_assign_(x, prefix);
  join(&carry, &total);
}

#endif
