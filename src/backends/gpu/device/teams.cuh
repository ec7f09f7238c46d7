/* Team kernels. Each block takes league ranks in turn, so any grid covers the league. */
#ifndef EK_DEVICE_TEAMS_CUH
#define EK_DEVICE_TEAMS_CUH

#include <device/collectives.cuh>
#include <device/reduce.cuh>

/* The block's dynamic shared memory. A compiler with a scratch_parameter passes that instead, with room to align it. */
EK_INLINE_ char *ek_shared_scratch_() {
  extern __shared__ __align__(EK_SCRATCH_ALIGNMENT_) char ek_dynamic_shared_[];
  return ek_dynamic_shared_;
}
EK_INLINE_ char *ek_shared_scratch_(char *given) { return given + -(size_t)given % EK_SCRATCH_ALIGNMENT_; }

/* Until now the view's `data` is an offset. A general variant learns from the launch whether scratch has spilled,
 * and from the handle whether the view is a thread's. */
template <bool per_thread, int R>
EK_INLINE_ void ek_bind_scratch_(ek_view_<char, R> &view, const ek_launch_ &launch, char *shared) {
  const bool spills = EK_ANY_TEAM_ ? launch.scratch != nullptr : EK_SCRATCH_SPILLS_;
  const bool is_own = EK_ANY_TEAM_ ? view.handle != 0 : per_thread;
  char *const team =
      spills ? launch.scratch + blockIdx.x * (launch.team_scratch + EK_TEAM_SIZE_ * launch.thread_scratch) : shared;
  const size_t own = is_own ? launch.team_scratch + threadIdx.x / EK_VECTOR_SIZE_ * launch.thread_scratch : 0;
  view.data = team + own + (size_t)view.data;
  view.handle = EK_SCRATCH_HANDLE_;
}

EK_INLINE_ void ek_run_(const ek_args_ &args, const ek_launch_ &launch) {
  __builtin_assume(threadIdx.x < EK_TEAM_SIZE_ * EK_VECTOR_SIZE_);
  ek_team team = {.league_size = (ek_counter_)launch.extent[0],
                  .team_rank = (int)(threadIdx.x / EK_VECTOR_SIZE_),
                  .team_size = EK_TEAM_SIZE_,
                  .vector_rank = (int)(threadIdx.x % EK_VECTOR_SIZE_),
                  .vector_size = EK_VECTOR_SIZE_};
  ek_accumulate_(args, launch, !team.vector_rank, [&](ek_acc_ *acc) {
#pragma unroll 1
    for (ek_counter_ rank = blockIdx.x; rank < team.league_size; rank += gridDim.x) {
      if (EK_HAS_SCRATCH_ && rank != blockIdx.x) __syncthreads(); /* the last team may still be reading */
      team.league_rank = rank;
      EK_OF_KERNEL_(item)(&args, acc, nullptr, 0, false, &team);
    }
  });
}

#endif
