/* AMD's instructions, for clang/device/. The compiler is told EK_WAVE_, which is 64 on gfx9 and 32 on later GPUs. */
#ifndef EK_DEVICE_MACHINE_CUH
#define EK_DEVICE_MACHINE_CUH

/* The second bound is blocks on a compute unit, whose four SIMDs share their waves. */
constexpr int ek_waves_per_simd_(int threads, int blocks = 1) {
  const int waves = (threads * blocks + 4 * EK_WAVE_ - 1) / (4 * EK_WAVE_);
  return waves < 8 ? waves : 8;
}
#define __launch_bounds__(...)                                           \
  __attribute__((amdgpu_flat_work_group_size(1, EK_FIRST_(__VA_ARGS__)), \
                 amdgpu_waves_per_eu(ek_waves_per_simd_(__VA_ARGS__))))

#define EK_HAS_HOST_ATOMICS_ 1

#define EK_LIBM_LINKAGE_ extern "C" __device__ __attribute__((const))
#define EK_NATIVE_(name, bits) __ocml_##name##_f##bits

EK_LIBM_LINKAGE_ size_t __ockl_get_local_id(unsigned), __ockl_get_group_id(unsigned), __ockl_get_local_size(unsigned),
    __ockl_get_num_groups(unsigned);

EK_INLINE_ dim3 ek_thread_index_() { return ek_along_axes_<__ockl_get_local_id>(); }
EK_INLINE_ dim3 ek_block_index_() { return ek_along_axes_<__ockl_get_group_id>(); }
EK_INLINE_ dim3 ek_block_shape_() { return ek_along_axes_<__ockl_get_local_size>(); }
EK_INLINE_ dim3 ek_grid_shape_() { return ek_along_axes_<__ockl_get_num_groups>(); }

EK_INLINE_ unsigned ek_wave_lane_() { return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)); }
EK_INLINE_ uint64_t ek_wave_ballot_(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
EK_INLINE_ bool ek_any_(bool holds) { return ek_wave_ballot_(holds) != 0; }
EK_INLINE_ unsigned ek_wave_shuffle_(unsigned word, unsigned lane) {
  return __builtin_amdgcn_ds_bpermute(4 * lane, word);
}

/* A barrier does not wait for a wave that has ended. */
EK_INLINE_ void ek_end_wave_() { __builtin_amdgcn_endpgm(); }

EK_INLINE_ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

EK_INLINE_ void __syncwarp(unsigned = 0) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

EK_INLINE_ void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
EK_INLINE_ void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

/* The instruction takes a constant, in units of 64 cycles. The second is for a thread that waits for the host. */
EK_INLINE_ void __nanosleep(unsigned nanoseconds) {
  if (nanoseconds) __builtin_amdgcn_s_sleep(4);
}
EK_INLINE_ void ek_sleep_() { __builtin_amdgcn_s_sleep(127); }

EK_INLINE_ uint64_t __umul64hi(uint64_t a, uint64_t b) { return (unsigned __int128)a * b >> 64; }

#endif
