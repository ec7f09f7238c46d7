/* SPIR-V's instructions, for clang/device/. The translator knows them by their mangled names.
 * A wave is a sub-group, of the EK_WAVE_ lanes that the compiler is told. */
#ifndef EK_DEVICE_MACHINE_CUH
#define EK_DEVICE_MACHINE_CUH

#define __launch_bounds__(...)
#define EK_SCRATCH_PARAMETER_ __attribute__((address_space(3))) char *

#define EK_LIBM_LINKAGE_ __device__ __attribute__((const))
#define EK_NATIVE_(name, bits) __spirv_ocl_##name
#define EK_TOGETHER_ __device__ __attribute__((convergent))

typedef unsigned ek_votes_ __attribute__((ext_vector_type(4)));
enum { EK_ALL_DEVICES_, EK_ONE_DEVICE_, EK_WORK_GROUP_, EK_SUB_GROUP_ };
enum { EK_ACQUIRE_RELEASE_ = 0x8, EK_SEQUENTIAL_ = 0x10, EK_LOCAL_AND_GLOBAL_ = 0x300 };

EK_LIBM_LINKAGE_ size_t __spirv_BuiltInLocalInvocationId(int), __spirv_BuiltInWorkgroupId(int),
    __spirv_BuiltInWorkgroupSize(int), __spirv_BuiltInNumWorkgroups(int), __spirv_BuiltInGlobalOffset(int);
EK_LIBM_LINKAGE_ uint64_t __spirv_ocl_u_mul_hi(uint64_t, uint64_t);
EK_TOGETHER_ unsigned __spirv_GroupNonUniformShuffle(int, unsigned, unsigned);
EK_TOGETHER_ ek_votes_ __spirv_GroupNonUniformBallot(int, bool);
EK_TOGETHER_ bool __spirv_GroupNonUniformAny(int, bool);
EK_TOGETHER_ void __spirv_ControlBarrier(int, int, int), __spirv_MemoryBarrier(int, int);

/* OpenCL does not say how a work-group of several dimensions is cut into sub-groups. So each has one dimension, and the
 * block's shape comes as the global offset, which nothing else uses. */
EK_INLINE_ dim3 ek_block_shape_() {
#if EK_RANK_ > 1
  return ek_along_axes_<__spirv_BuiltInGlobalOffset>();
#else
  return {(unsigned)__spirv_BuiltInWorkgroupSize(0), 1, 1};
#endif
}

EK_INLINE_ dim3 ek_thread_index_() {
  const unsigned thread = __spirv_BuiltInLocalInvocationId(0);
#if EK_RANK_ > 1
  const dim3 shape = ek_block_shape_();
  return {thread % shape.x, thread / shape.x % shape.y, thread / shape.x / shape.y};
#else
  return {thread, 0, 0};
#endif
}

EK_INLINE_ dim3 ek_block_index_() { return ek_along_axes_<__spirv_BuiltInWorkgroupId>(); }
EK_INLINE_ dim3 ek_grid_shape_() { return ek_along_axes_<__spirv_BuiltInNumWorkgroups>(); }

/* Intel's runtime for CPUs can take SubgroupLocalInvocationId to be the same in all lanes, when it does not optimise.
 */
EK_INLINE_ unsigned ek_wave_lane_() { return (unsigned)__spirv_BuiltInLocalInvocationId(0) % EK_WAVE_; }
EK_INLINE_ unsigned ek_wave_shuffle_(unsigned word, unsigned lane) {
  return __spirv_GroupNonUniformShuffle(EK_SUB_GROUP_, word, lane);
}
EK_INLINE_ uint64_t ek_wave_ballot_(bool vote) {
  const ek_votes_ votes = __spirv_GroupNonUniformBallot(EK_SUB_GROUP_, vote);
  return EK_WAVE_ > 32 ? (uint64_t)votes.y << 32 | votes.x : votes.x;
}

/* Whether this holds for any lane of the wave that is running this code. kernels.c looks for the instruction. */
EK_INLINE_ bool ek_any_(bool holds) { return __spirv_GroupNonUniformAny(EK_SUB_GROUP_, holds); }

/* No thread can end before its kernel does, and none can sleep. */
EK_INLINE_ void ek_end_wave_() {}
EK_INLINE_ void __nanosleep(unsigned) {}
EK_INLINE_ void ek_sleep_() {}

EK_INLINE_ void __syncthreads() {
  __spirv_ControlBarrier(EK_WORK_GROUP_, EK_WORK_GROUP_, EK_ACQUIRE_RELEASE_ | EK_LOCAL_AND_GLOBAL_);
}
EK_INLINE_ void __syncwarp(unsigned = 0) {
  __spirv_ControlBarrier(EK_SUB_GROUP_, EK_SUB_GROUP_, EK_ACQUIRE_RELEASE_ | EK_LOCAL_AND_GLOBAL_);
}
EK_INLINE_ void __threadfence() { __spirv_MemoryBarrier(EK_ONE_DEVICE_, EK_SEQUENTIAL_ | EK_LOCAL_AND_GLOBAL_); }
EK_INLINE_ void __threadfence_system() {
  __spirv_MemoryBarrier(EK_ALL_DEVICES_, EK_SEQUENTIAL_ | EK_LOCAL_AND_GLOBAL_);
}

EK_INLINE_ uint64_t __umul64hi(uint64_t a, uint64_t b) { return __spirv_ocl_u_mul_hi(a, b); }

#endif
