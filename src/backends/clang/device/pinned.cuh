/* The accesses to pinned memory of intrinsics.cuh, with no atomic instruction. On Ponte Vecchio any such instruction on
 * the host's memory, even a load, aborts the process. So these are plain accesses between fences, and an update holds a
 * lock in the device's memory. Each kernel has its own lock, which is enough, as a queue runs one kernel at a time. */
#ifndef EK_DEVICE_PINNED_CUH
#define EK_DEVICE_PINNED_CUH

template <class T> EK_INLINE_ T ek_load_from_host_(const volatile T *p) {
  __threadfence_system();
  const T value = *p;
  __threadfence_system();
  return value;
}

template <class T> EK_INLINE_ void ek_store_for_host_(volatile T *p, T value) {
  *p = value;
  __threadfence_system();
}

static __device__ uint64_t ek_host_lock_; /* the address of the word that is being updated, or 0 */

/* If another thread holds the lock for this word, the claim is lost. So no lane waits for one of its own wave. */
EK_INLINE_ bool ek_claim_on_host_(int *p) {
  for (uint64_t held; (held = atomicCAS(&ek_host_lock_, 0, (uint64_t)p));)
    if (held == (uint64_t)p) return false;
  const bool won = !ek_load_from_host_(p);
  ek_store_for_host_(p, 1);
  atomicExch(&ek_host_lock_, 0);
  return won;
}

/* Gives the old value. A wave leaves the loop together, as in EK_RETRY_WHILE_. */
EK_INLINE_ uint64_t ek_add_on_host_(uint64_t *p, uint64_t value) {
  uint64_t old = 0;
  for (bool done = false; ek_any_(!done);) {
    if (done || atomicCAS(&ek_host_lock_, 0, (uint64_t)p)) continue;
    old = ek_load_from_host_(p);
    ek_store_for_host_(p, old + value);
    atomicExch(&ek_host_lock_, 0);
    done = true;
  }
  return old;
}

#endif
