/* Shuffles, votes and atomics for Clang, over machine.cuh. A warp stays 32 lanes, so on a wave of 64 it is one half.
 * Lanes that call together are in lockstep, so a mask says nothing new. */
#ifndef EK_DEVICE_INTRINSICS_CUH
#define EK_DEVICE_INTRINSICS_CUH

#include <device/place.cuh>

#define EK_BLOCKS_START_IN_ORDER_ 0

/* This thread's number within its warp. */
EK_INLINE_ unsigned ek_lane_() { return ek_wave_lane_() % 32; }

EK_INLINE_ uint32_t ek_byte_of_(uint32_t word, int k) { return word >> 8 * k & 0xFF; }
EK_INLINE_ uint32_t ek_and3_(uint32_t a, uint32_t b, uint32_t c) { return a & b & c; }
template <class T> EK_INLINE_ T ek_read_element_(const T *array, uint32_t k, bool) { return array[k]; }

/* The lanes of a whole warp whose value agrees with this lane's in one bit. */
EK_INLINE_ uint32_t ek_agreeing_(uint32_t value, int bit) {
  const bool set = value >> bit & 1;
  const uint32_t votes = (uint32_t)(ek_wave_ballot_(set) >> (ek_wave_lane_() & 32));
  return set ? votes : ~votes;
}

EK_INLINE_ uint32_t __match_any_sync(uint32_t lanes, uint32_t value) {
#pragma unroll 1
  for (int bit = 0; bit < 32; bit++) lanes &= ek_agreeing_(value, bit);
  return lanes;
}

EK_INLINE_ unsigned __shfl_sync(unsigned, unsigned word, int lane, int width) {
  return ek_wave_shuffle_(word, (ek_wave_lane_() & -width) + (lane & (width - 1)));
}

EK_INLINE_ unsigned __shfl_up_sync(unsigned, unsigned word, unsigned distance, int width) {
  const unsigned own = ek_wave_lane_();
  return ek_wave_shuffle_(word, own % width >= distance ? own - distance : own);
}

EK_INLINE_ unsigned __shfl_down_sync(unsigned, unsigned word, unsigned distance, int width) {
  const unsigned own = ek_wave_lane_();
  return ek_wave_shuffle_(word, own % width + distance < width ? own + distance : own);
}

/* A barrier that gives every thread of the block the first one's flag. Another barrier must come between two calls. */
EK_INLINE_ bool ek_from_first_thread_(bool flag) {
  __shared__ unsigned posted;
  if (!ek_thread_()) posted = flag;
  __syncthreads();
  return posted;
}

/* Atomics. Clang's scopes are numbers. */
enum { EK_WHOLE_GPU_ = 4, EK_WHOLE_SYSTEM_ = 5 };

/* A newer Clang assumes that an atomic is on the GPU's own coarse-grained memory, and picks instructions that do
 * nothing on any other. A view may be in pinned or shared memory. */
#if __has_extension(clang_atomic_attributes)
#define EK_ON_ANY_MEMORY_ [[clang::atomic(fine_grained_memory, remote_memory)]]
#else
#define EK_ON_ANY_MEMORY_
#endif

#define EK_DEFINE_ATOMIC_(name, operation)                                                            \
  template <class T> EK_INLINE_ T name(T *p, ek_plain_type_<T> value) {                               \
    EK_ON_ANY_MEMORY_ { return __hip_atomic_##operation(p, value, __ATOMIC_RELAXED, EK_WHOLE_GPU_); } \
  }
EK_DEFINE_ATOMIC_(atomicAdd, fetch_add)
EK_DEFINE_ATOMIC_(atomicAnd, fetch_and)
EK_DEFINE_ATOMIC_(atomicOr, fetch_or)
EK_DEFINE_ATOMIC_(atomicXor, fetch_xor)
EK_DEFINE_ATOMIC_(atomicMin, fetch_min)
EK_DEFINE_ATOMIC_(atomicMax, fetch_max)
EK_DEFINE_ATOMIC_(atomicExch, exchange)

template <class T> EK_INLINE_ T atomicCAS(T *p, ek_plain_type_<T> expected, ek_plain_type_<T> desired) {
  __hip_atomic_compare_exchange_strong(p, &expected, desired, __ATOMIC_RELAXED, __ATOMIC_RELAXED, EK_WHOLE_GPU_);
  return expected;
}

/* Gives `count` callers the numbers from 0 in turn, and leaves the counter at 0 again. */
EK_INLINE_ unsigned ek_draw_(unsigned *counter, unsigned count) {
  const unsigned drawn = atomicAdd(counter, 1);
  if (drawn == count - 1) atomicExch(counter, 0);
  return drawn;
}

/* SPIR-V has no atomic of under 4 bytes, so a smaller value goes through the word around it. */
template <int order, int scope, class T> EK_INLINE_ T ek_load_whole_(const volatile T *p) {
  if constexpr (sizeof(T) == 8) {
    return __builtin_bit_cast(T, __hip_atomic_load((const uint64_t *)p, order, scope));
  } else {
    const unsigned before = sizeof(T) < 4 ? (size_t)p % 4 : 0;
    const unsigned word = __hip_atomic_load((const unsigned *)((const char *)p - before), order, scope) >> 8 * before;
    T value;
    memcpy(&value, &word, sizeof value);
    return value;
  }
}

template <int order, int scope, class T> EK_INLINE_ void ek_store_whole_(volatile T *p, T value) {
  if constexpr (sizeof(T) == 8) {
    __hip_atomic_store((uint64_t *)p, __builtin_bit_cast(uint64_t, value), order, scope);
  } else if constexpr (sizeof(T) == 4) {
    __hip_atomic_store((unsigned *)p, __builtin_bit_cast(unsigned, value), order, scope);
  } else {
    const unsigned before = (size_t)p % 4, others = ~(((1U << 8 * sizeof(T)) - 1) << 8 * before);
    unsigned *const word = (unsigned *)((char *)p - before), bits = 0;
    memcpy(&bits, &value, sizeof value);
    unsigned old = __hip_atomic_load(word, __ATOMIC_RELAXED, scope);
    while (!__hip_atomic_compare_exchange_strong(word, &old, (old & others) | bits << 8 * before, order,
                                                 __ATOMIC_RELAXED, scope)) {
    }
  }
}

template <class T> EK_INLINE_ T ek_load_relaxed_(const volatile T *p) {
  return ek_load_whole_<__ATOMIC_RELAXED, EK_WHOLE_GPU_>(p);
}
template <class T> EK_INLINE_ void ek_store_relaxed_(volatile T *p, T value) {
  ek_store_whole_<__ATOMIC_RELAXED, EK_WHOLE_GPU_>(p, value);
}
template <class Bits> EK_INLINE_ Bits ek_load_acquire_(const volatile void *p) {
  return ek_load_whole_<__ATOMIC_ACQUIRE, EK_WHOLE_GPU_>((const volatile Bits *)p);
}
template <class Bits> EK_INLINE_ void ek_store_release_(volatile void *p, Bits value) {
  ek_store_whole_<__ATOMIC_RELEASE, EK_WHOLE_GPU_>((volatile Bits *)p, value);
}

/* Words of 4 or 8 bytes in pinned memory. ek_claim_on_host_ is true for the caller that changes a 0 to 1. */
#if EK_HAS_HOST_ATOMICS_
template <class T> EK_INLINE_ T ek_load_from_host_(const volatile T *p) {
  return ek_load_whole_<__ATOMIC_ACQUIRE, EK_WHOLE_SYSTEM_>(p);
}
template <class T> EK_INLINE_ void ek_store_for_host_(volatile T *p, T value) {
  ek_store_whole_<__ATOMIC_RELAXED, EK_WHOLE_SYSTEM_>(p, value);
}
EK_INLINE_ bool ek_claim_on_host_(int *p) { return !atomicCAS(p, 0, 1); }
EK_INLINE_ uint64_t ek_add_on_host_(uint64_t *p, uint64_t value) { return atomicAdd(p, value); }
#else
#include <device/pinned.cuh>
#endif

#endif
