/* Moving, joining and scanning values of any type within a warp. A group is `width` neighbouring lanes, a power of two,
 * and all of a group must call together. Joins keep the order of the lanes. */
#ifndef EK_DEVICE_SHUFFLE_CUH
#define EK_DEVICE_SHUFFLE_CUH

#include <device/intrinsics.cuh>
#include <device/place.cuh>

template <int width> EK_INLINE_ unsigned ek_group_mask_() {
  return width == 32 ? ~0U : ((1U << width % 32) - 1) << (ek_lane_() & -width);
}

/* Assignment, for arrays too. */
template <class T> EK_INLINE_ void ek_assign_(T &to, const T &from) { to = from; }
template <class T, size_t count> EK_INLINE_ void ek_assign_(T (&to)[count], const T (&from)[count]) {
  for (size_t k = 0; k < count; k++) ek_assign_(to[k], from[k]);
}

template <class T, class Move> EK_INLINE_ void ek_shuffle_(T &to, const T &from, Move move) {
  constexpr int count = (sizeof(T) + 3) / 4;
  unsigned words[count];
  words[count - 1] = 0;
  memcpy(words, &from, sizeof(T));
#pragma unroll(count <= 16 ? count : 4)
  for (int k = 0; k < count; k++) words[k] = move(words[k]);
  memcpy(&to, words, sizeof(T));
}

template <int width, class T> EK_INLINE_ void ek_from_lane_(T &to, const T &from, int lane) {
  ek_shuffle_(to, from, [=](unsigned word) { return __shfl_sync(ek_group_mask_<width>(), word, lane, width); });
}

template <int width, class T> EK_INLINE_ void ek_from_below_(T &to, const T &from, int distance) {
  ek_shuffle_(to, from, [=](unsigned word) { return __shfl_up_sync(ek_group_mask_<width>(), word, distance, width); });
}

/* Leaves the group's join in its first lane, and anything in the others. */
template <int width, class T, class Join> EK_INLINE_ void ek_group_join_(T &x, Join join) {
#pragma unroll(sizeof(T) <= 64 ? 5 : 1)
  for (int distance = 1; distance < width; distance *= 2) {
    T above;
    ek_shuffle_(above, x,
                [=](unsigned word) { return __shfl_down_sync(ek_group_mask_<width>(), word, distance, width); });
    join(&x, &above);
  }
}

/* Leaves the join of the lanes before each in `x`, and of the whole group in `total`. */
template <int width, class T, class Init, class Join>
EK_INLINE_ void ek_group_scan_(T &x, T &total, Init init, Join join) {
  const unsigned rank = ek_lane_() % width;
#pragma unroll(sizeof(T) <= 64 ? 5 : 1)
  for (int distance = 1; distance < width; distance *= 2) {
    T below;
    ek_from_below_<width>(below, x, distance);
    if (rank >= distance) join(&below, &x), ek_assign_(x, below);
  }
  ek_from_lane_<width>(total, x, width - 1);
  ek_from_below_<width>(x, x, 1);
  if (!rank) init(&x);
}

/* Folds one value from each of the block's `warps` warps, taken from its first lane, into `total`; `before` gets the
 * fold of the warps before the caller's. Both start from what they hold, which must be the same. It is a barrier. */
template <class T, class Join>
EK_INLINE_ void ek_across_warps_(T &before, T &total, const T &own, int warps, Join join) {
  constexpr int room = sizeof(T) <= 128 ? 32 : 1; /* large values take turns */
  __shared__ T posted[room];
  const int warp = ek_thread_() / 32;
  for (int first = 0; first < warps; first += room) {
    if (!ek_lane_() && warp >= first && warp < first + room) ek_assign_(posted[warp - first], own);
    __syncthreads();
    for (int other = first; other < warps && other < first + room; other++) {
      if (other == warp) ek_assign_(before, total);
      join(&total, &posted[other - first]);
    }
    __syncthreads();
  }
}

/* Gives every thread of the block the join of all. */
template <class T, class Init, class Join> EK_INLINE_ void ek_block_join_(T &x, int warps, Init init, Join join) {
  ek_group_join_<32>(x, join);
  if (warps == 1) {
    ek_from_lane_<32>(x, x, 0);
    __syncwarp();
    return;
  }
  T unused, total;
  init(&total);
  ek_across_warps_(unused, total, x, warps, join);
  ek_assign_(x, total);
}

/* As ek_group_scan_, for the block. */
template <class T, class Init, class Join>
EK_INLINE_ void ek_block_scan_(T &x, T &total, int warps, Init init, Join join) {
  ek_group_scan_<32>(x, total, init, join);
  if (warps == 1) {
    __syncwarp();
    return;
  }
  T before, own;
  ek_assign_(own, total);
  init(&before), init(&total);
  ek_across_warps_(before, total, own, warps, join);
  join(&before, &x);
  ek_assign_(x, before);
}

#endif
