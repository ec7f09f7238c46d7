/* Scans in one pass. A block takes one tile of items, posts the tile's sum, and gathers the sums before it.
 *
 * The usual look-back groups those sums by the luck of timing, which changes floating-point results. Here they form a
 * fixed tree of radix 32: the last tile of every 32 also posts their sum at the next level, and so on. A tile's prefix
 * is then one partial row of each level, named by the digits of its number, and no chain of waits is longer than the
 * tree is deep. A tile waits only for lower ones, which have started by then. */
#ifndef EK_DEVICE_SCAN_CUH
#define EK_DEVICE_SCAN_CUH

#include <device/entry.cuh>

enum {
  EK_SCAN_WARPS_ = EK_BLOCK_THREADS_ / EK_WARP_,
  EK_SCAN_LEVELS_ = EK_SCAN_WARPS_ - 1, /* a warp gathers each, and the last warp posts */
  EK_CROWDED_TILES_ =
      256, /* among more, an early look finds nothing yet and only delays the stores that it waits for */
  EK_SUM_WORDS_ = EK_POSTED_WORDS_(sizeof(ek_acc_)),
};

#if EK_BLOCKS_START_IN_ORDER_
EK_INLINE_ unsigned ek_tile_() { return blockIdx.x; }
EK_INLINE_ void ek_choose_tile_(const ek_launch_ &) {}
#else
__shared__ unsigned ek_drawn_tile_;
EK_INLINE_ unsigned ek_tile_() { return ek_drawn_tile_; }

/* A scan of one tile has no workspace. */
EK_INLINE_ void ek_choose_tile_(const ek_launch_ &launch) {
  if (!threadIdx.x)
    ek_drawn_tile_ = gridDim.x > 1 ? ek_draw_((unsigned *)(launch.workspace + EK_TILE_COUNTER_), gridDim.x) : 0;
  __syncthreads();
}
#endif

/* The entry at `level` that covers this tile. The levels follow one another in the zeroed workspace. */
EK_INLINE_ uint64_t *ek_entry_(const ek_launch_ &launch, int level) {
  size_t entry = ek_tile_() >> EK_SCAN_RADIX_BITS_ * level;
  for (int below = 0; below < level; below++) entry += (gridDim.x >> EK_SCAN_RADIX_BITS_ * below) + 1;
  return (uint64_t *)(launch.workspace + EK_WORKSPACE_HEADER_) + entry * EK_SUM_WORDS_;
}

EK_INLINE_ unsigned ek_digit_(int level) { return (ek_tile_() >> EK_SCAN_RADIX_BITS_ * level) % EK_WARP_; }

/* In the warp's first lane, the join of the entries before this tile's in its row of `level`. */
EK_INLINE_ ek_acc_ ek_gather_row_(const ek_args_ &args, const ek_launch_ &launch, int level) {
  ek_acc_ sum;
  ek_init_{args}(&sum);
  if (!ek_digit_(level)) return sum;
  if (ek_lane_() < ek_digit_(level)) {
    const uint64_t *const entry = ek_entry_(launch, level) - (ek_digit_(level) - ek_lane_()) * EK_SUM_WORDS_;
    unsigned words[EK_SUM_WORDS_];
    uint64_t posted = 0;
    [[maybe_unused]] unsigned tries = 0;
    for (unsigned pause = gridDim.x > EK_CROWDED_TILES_ ? 1000 : 0; !posted; pause = 300) {
      __nanosleep(pause);
      posted = EK_POSTED_;
      for (int k = 0; k < EK_SUM_WORDS_; k++) {
        const uint64_t word = ek_load_relaxed_(entry + k);
        posted &= word, words[k] = (unsigned)word;
      }
#if EK_STOPS_BY_WAVE_
      if (ek_gives_up_(++tries)) break;
#endif
    }
    memcpy(&sum, words, sizeof sum);
  }
  ek_group_join_<EK_WARP_>(sum, ek_join_{args});
  return sum;
}

/* The join of all earlier tiles, given this one's. */
EK_INLINE_ ek_acc_ ek_tile_prefix_(const ek_args_ &args, const ek_launch_ &launch, ek_acc_ sum) {
  __shared__ ek_acc_ rows[EK_SCAN_LEVELS_];
  const ek_join_ join = {args};
  const int warp = threadIdx.x / EK_WARP_;
  if (warp < EK_SCAN_LEVELS_) {
    const ek_acc_ row = ek_gather_row_(args, launch, warp);
    if (!ek_lane_()) rows[warp] = row;
  } else if (ek_tile_() + 1 < gridDim.x)
    for (int level = 0;; level++) {
      if (!ek_lane_()) ek_post_(ek_entry_(launch, level), sum);
      if (ek_digit_(level) != EK_WARP_ - 1) break;
      ek_acc_ row = ek_gather_row_(args, launch, level);
      join(&row, &sum);
      sum = row;
    }
  __syncthreads();
  ek_acc_ prefix = rows[EK_SCAN_LEVELS_ - 1];
  for (int level = EK_SCAN_LEVELS_ - 2; level >= 0; level--) join(&prefix, &rows[level]);
  return prefix;
}

/* Bodies run with neighbouring lanes on neighbouring items, so that memory is read in whole lines. The joins run with a
 * thread on EK_BATCH_ consecutive items. Shared memory turns one order into the other; an odd batch avoids
 * conflicts. */
EK_INLINE_ void ek_run_(const ek_args_ &args, const ek_launch_ &launch) {
  const ek_init_ init = {args};
  const ek_join_ join = {args};
  ek_choose_tile_(launch);
#if EK_BATCH_ > 1
  __shared__ ek_acc_ tile[EK_BLOCK_THREADS_ * EK_BATCH_];
  const int start = threadIdx.x / EK_WARP_ * EK_WARP_ * EK_BATCH_ + threadIdx.x % EK_WARP_;
  ek_acc_ *const across = tile + start, *const along = tile + threadIdx.x * EK_BATCH_;
#else
  const int start = threadIdx.x;
  ek_acc_ only, *const across = &only, *const along = &only;
#endif
  const ek_counter_ first = (ek_counter_)ek_tile_() * (EK_BLOCK_THREADS_ * EK_BATCH_),
                    left = (ek_counter_)launch.extent[0] - first;
  const ek_index own = (ek_counter_)launch.lo[0] + first + start;
  const bool whole = EK_BATCH_ > 1 && left >= EK_BLOCK_THREADS_ * EK_BATCH_;

  const auto visit = [&](int k, bool present, bool final) {
    ek_acc_ acc;
    if (final)
      acc = across[k * EK_WARP_];
    else
      init(&acc);
    EK_IN_TURNS_(launch, if (present) EK_OF_KERNEL_(item)(&args, &acc, nullptr, own + k * EK_WARP_, final, nullptr));
    if (!final) across[k * EK_WARP_] = acc;
  };
  const auto pass = [&](bool final) {
    if (whole) {
#pragma unroll(EK_HAS_LOOPS_ ? 1 : EK_BATCH_)
      for (int k = 0; k < EK_BATCH_; k++) visit(k, true, final);
    } else {
#pragma unroll 1
      for (int k = 0; k < EK_BATCH_; k++) visit(k, start + k * EK_WARP_ < left, final);
    }
  };

  pass(false);
  __syncwarp();
  ek_acc_ before = along[0], sum;
  for (int k = 1; k < EK_BATCH_; k++) join(&before, &along[k]);
  ek_block_scan_(before, sum, EK_SCAN_WARPS_, init, join);

  ek_acc_ prefix = ek_tile_prefix_(args, launch, sum);
  if (!threadIdx.x && ek_tile_() + 1 == gridDim.x) {
    ek_acc_ total = prefix;
    join(&total, &sum);
    ek_deliver_(args, launch, total);
  }
  join(&prefix, &before);
  for (int k = 0; k < EK_BATCH_; k++) {
    const ek_acc_ item = along[k];
    along[k] = prefix;
    join(&prefix, &item);
  }
  __syncwarp();
  pass(true);
}

#endif
