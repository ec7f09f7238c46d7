/* Flat kernels. Neighbouring threads take neighbouring values of the innermost index. A whole batch runs with no test
 * between its items, so that all their loads are in flight together. */
#ifndef EK_DEVICE_FLAT_CUH
#define EK_DEVICE_FLAT_CUH

#include <device/reduce.cuh>

EK_INLINE_ ek_counter_ ek_place_(const ek_launch_ &launch, int axis, unsigned block, unsigned blocks) {
  if (EK_REVERSIBLE_ && launch.backwards) block = blocks - 1 - block;
  return (ek_counter_)launch.first_block[axis] + (ek_counter_)block;
}

/* The start of each batch that this thread takes along one axis of the grid. Blocks that end by joining what they have
 * gathered are few, and stride over the range. Any other kernel has a block for every batch, because the loop would
 * cost it half its registers. */
#define EK_BATCHES_(name, number, axis, own, span, count)                                                              \
  _Pragma("unroll 1") for (ek_counter_ name = ek_place_(launch, number, blockIdx.axis, gridDim.axis) * (span) + (own), \
                           ek_more = 1;                                                                                \
                           ek_more && name < (ek_counter_)(count);                                                     \
                           name += (ek_counter_)gridDim.axis * (span), ek_more = EK_REDUCES_ || EK_PRIVATE_COUNTERS_)
#define EK_STRIDE_OVER_(number, axis, count, batch) \
  EK_BATCHES_(axis, number, axis, (int)threadIdx.axis *(batch), (int)blockDim.axis *(batch), count)

#if EK_RANK_ == 1

EK_INLINE_ void ek_walk_(const ek_args_ &args, const ek_launch_ &launch, ek_acc_ *acc) {
  const ek_counter_ lo = launch.lo[0], count = launch.extent[0], span = blockDim.x * launch.batch;
  EK_BATCHES_(first, 0, x, 0, span, count) {
    const ek_counter_ own = first + (ek_counter_)threadIdx.x;
    if (EK_BATCH_ > 1 && !EK_ROLLED_ && launch.batch > 1 && first + span <= count) {
#if EK_INTERLEAVE_
      EK_OF_KERNEL_(items)(&args, acc, nullptr, lo + own, false, nullptr);
#else
#pragma unroll
      for (int k = 0; k < EK_BATCH_; k++)
        EK_OF_KERNEL_(item)(&args, acc, nullptr, (ek_index)(lo + own) + k * EK_BLOCK_THREADS_, false, nullptr);
#endif
    } else if (EK_BATCH_ > 1) {
#pragma unroll 1
      for (ek_counter_ i = own; i < first + span && i < count; i += blockDim.x)
        EK_OF_KERNEL_(item)(&args, acc, nullptr, lo + i, false, nullptr);
    } else if (own < count)
      EK_OF_KERNEL_(item)(&args, acc, nullptr, lo + own, false, nullptr);
  }
}

#else

/* x is the innermost index, y the next, and z all the rest as one. A batch steps the outermost, as a stencil's items
 * then share loads. */
EK_INLINE_ void ek_batch_(const ek_args_ &args, const ek_launch_ &launch, ek_acc_ *acc, ek_counter_ x, ek_counter_ y,
                          ek_counter_ z) {
  ek_index outer[EK_RANK_];
  ek_counter_ outermost = EK_RANK_ == 2 ? y : z;
  outer[EK_RANK_ - 2] = (ek_counter_)launch.lo[EK_RANK_ - 2] + y;
#pragma unroll
  for (int d = EK_RANK_ - 3; d > 0; d--) {
    outer[d] = (ek_counter_)launch.lo[d] + outermost % (ek_counter_)launch.extent[d];
    outermost /= (ek_counter_)launch.extent[d];
  }
  const ek_index first = (ek_counter_)launch.lo[0] + outermost, inner = (ek_counter_)launch.lo[EK_RANK_ - 1] + x;
  const ek_counter_ left = (ek_counter_)launch.extent[0] - outermost;
  if (EK_BATCH_ == 1 || (!EK_ROLLED_ && launch.batch > 1 && left >= EK_BATCH_)) {
#if EK_INTERLEAVE_
    outer[0] = first, EK_OF_KERNEL_(items)(&args, acc, outer, inner, EK_LEFT_ORDER_, nullptr);
#else
#pragma unroll
    for (int k = 0; k < EK_BATCH_; k++)
      outer[0] = first + k, EK_OF_KERNEL_(item)(&args, acc, outer, inner, EK_LEFT_ORDER_, nullptr);
#endif
  } else {
#pragma unroll 1
    for (int k = 0; k < launch.batch && k < left; k++)
      outer[0] = first + k, EK_OF_KERNEL_(item)(&args, acc, outer, inner, EK_LEFT_ORDER_, nullptr);
  }
}

EK_INLINE_ void ek_walk_(const ek_args_ &args, const ek_launch_ &launch, ek_acc_ *acc) {
#if EK_RANK_ == 2
  const ek_counter_ z = 0;
#else
  EK_STRIDE_OVER_(2, z, launch.rest, launch.batch)
#endif
  EK_STRIDE_OVER_(1, y, launch.extent[EK_RANK_ - 2], EK_RANK_ == 2 ? launch.batch : 1)
  EK_STRIDE_OVER_(0, x, launch.extent[EK_RANK_ - 1], 1)
  ek_batch_(args, launch, acc, x, y, z);
}

#endif

EK_INLINE_ void ek_run_(const ek_args_ &args, const ek_launch_ &launch) {
  ek_accumulate_(args, launch, true, [&](ek_acc_ *acc) { EK_IN_TURNS_(launch, ek_walk_(args, launch, acc)); });
}

#endif
