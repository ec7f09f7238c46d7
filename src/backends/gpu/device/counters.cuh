/* A block's own copy of a view that items only add to. Atomics on shared memory are far cheaper than contended ones on
 * global memory. Every thread of the block must construct and destroy the object. */
#ifndef EK_DEVICE_COUNTERS_CUH
#define EK_DEVICE_COUNTERS_CUH

#include <device/atomic.cuh>
#include <device/reduce.cuh>

/* `number` gives each view its own memory. */
template <class T, unsigned count, int number> struct ek_private_counters_ {
  T *const whole;

  static T *own() {
    __shared__ __align__(16) T counters[count];
    return counters;
  }

  /* Adding -0.0 changes no number, not even a zero. */
  static T nothing() { return (T)-0.0; }

  /* Points the view at the copy. */
  explicit ek_private_counters_(char *&data) : whole((T *)data) {
    for (unsigned k = ek_thread_(); k < count; k += ek_threads_()) own()[k] = nothing();
    data = (char *)own();
    __syncthreads();
  }

  /* It skips what no item added to, which may be the gaps of a slice. */
  ~ek_private_counters_() {
    __syncthreads();
    for (unsigned k = ek_thread_(); k < count; k += ek_threads_())
      if (ek_recast_<ek_bits_<T>>(own()[k]) != ek_recast_<ek_bits_<T>>(nothing())) ek_atomic_add_(whole + k, own()[k]);
  }
};

#endif
