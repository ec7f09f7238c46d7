/* Reductions in one launch: each block leaves a partial, and the last to finish joins them in a fixed order.
 * ek_accumulate_ runs `walk(accumulator)` in every thread, and delivers the join of those for which `counts`. */
#ifndef EK_DEVICE_REDUCE_CUH
#define EK_DEVICE_REDUCE_CUH

#include <device/entry.cuh>

/* True in the block that arrives last, which then sees what all the others wrote. */
EK_INLINE_ bool ek_arrives_last_(const ek_launch_ &launch) {
  __syncthreads();
  bool last = false;
  if (!ek_thread_()) {
    __threadfence();
    last = ek_draw_((unsigned *)launch.workspace, ek_blocks_()) == ek_blocks_() - 1;
    if (last) __threadfence();
  }
  return ek_from_first_thread_(last);
}

#if !EK_REDUCES_

template <class Walk> EK_INLINE_ void ek_accumulate_(const ek_args_ &, const ek_launch_ &, bool, Walk walk) {
  walk(nullptr);
}

#elif !EK_PARTIALS_IN_MEMORY_

template <class Walk>
EK_INLINE_ void ek_accumulate_(const ek_args_ &args, const ek_launch_ &launch, bool counts, Walk walk) {
  const ek_init_ init = {args};
  const ek_join_ join = {args};
  ek_acc_ acc;
  init(&acc);
  walk(&acc);
  if (!counts) init(&acc);

  ek_acc_ *const partials = (ek_acc_ *)(launch.workspace + EK_WORKSPACE_HEADER_);
#pragma unroll 1
  for (bool whole = ek_blocks_() == 1;; whole = true) {
    ek_block_join_(acc, ek_threads_() / EK_WARP_, init, join);
    if (whole) break;
    if (!ek_thread_()) partials[ek_block_()] = acc;
    if (!ek_arrives_last_(launch)) return;
    init(&acc);
#pragma unroll(sizeof(ek_acc_) <= 16 ? 8 : 1)
    for (unsigned block = ek_thread_(); block < ek_blocks_(); block += ek_threads_()) join(&acc, &partials[block]);
  }
  if (!ek_thread_()) ek_deliver_(args, launch, acc);
}

#else

/* Joins `count` partials that lie `pitch` bytes apart into the first, as a tree with a warp on each pair. */
static void ek_join_partials_(const ek_args_ &args, char *first, size_t pitch, unsigned count) {
  const unsigned warp = ek_thread_() / EK_WARP_, warps = ek_threads_() / EK_WARP_;
  for (unsigned gap = 1; gap < count; gap *= 2) {
    for (unsigned k = 2 * gap * warp; k + gap < count; k += 2 * gap * warps) EK_OF_KERNEL_(join)
    (&args, (ek_acc_ *)(first + k * pitch), (ek_acc_ *)(first + (k + gap) * pitch), ek_lane_(), EK_WARP_);
    __syncthreads();
  }
}

/* The final result replaces the workspace's first partial, from where the host copies it. */
template <class Walk>
EK_INLINE_ void ek_accumulate_(const ek_args_ &args, const ek_launch_ &launch, bool counts, Walk walk) {
  const size_t size = launch.partial_size, pitch = size * ek_threads_();
  char *const partials = launch.workspace + EK_WORKSPACE_HEADER_, *const block = partials + ek_block_() * pitch;
  for (unsigned k = ek_thread_() / EK_WARP_; k < ek_threads_(); k += ek_threads_() / EK_WARP_)
    EK_OF_KERNEL_(init)(&args, (ek_acc_ *)(block + k * size), nullptr, ek_lane_(), EK_WARP_);
  __syncthreads();
  ek_acc_ *const own = (ek_acc_ *)(block + ek_thread_() * size);
  walk(own);
  if (!counts) ek_init_{args}(own);
  __syncthreads();
  ek_join_partials_(args, block, size, ek_threads_());
  if (!ek_arrives_last_(launch)) return;
  ek_join_partials_(args, partials, pitch, ek_blocks_());
  EK_OF_KERNEL_(finish)(&args, nullptr, (const ek_acc_ *)partials, ek_thread_(), ek_threads_());
}

#endif

#endif
