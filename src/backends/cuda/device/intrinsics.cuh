/* The instructions that the device loops need and that have no built-in function, in PTX. */
#ifndef EK_DEVICE_INTRINSICS_CUH
#define EK_DEVICE_INTRINSICS_CUH

#define EK_BLOCKS_START_IN_ORDER_ 1

/* This thread's number within its warp. */
EK_INLINE_ unsigned ek_lane_() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

EK_INLINE_ uint32_t ek_byte_of_(uint32_t word, int k) {
  uint32_t byte;
  asm("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(word), "r"(0x4440 | k));
  return byte;
}

/* a & b & c, as one instruction. */
EK_INLINE_ uint32_t ek_and3_(uint32_t a, uint32_t b, uint32_t c) {
  asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
  return a;
}

/* The lanes of a whole warp whose value agrees with this lane's in one bit. */
EK_INLINE_ uint32_t ek_agreeing_(uint32_t value, int bit) {
  uint32_t lanes;
  asm volatile("{ .reg .pred set;\n"
               "  and.b32 %0, %1, %2;\n"
               "  setp.ne.u32 set, %0, 0;\n"
               "  vote.sync.ballot.b32 %0, set, -1;\n"
               "  @!set not.b32 %0, %0; }"
               : "=r"(lanes)
               : "r"(value), "r"(1U << bit));
  return lanes;
}

/* Whether this holds for any lane that runs in lockstep with the caller. Here lanes make progress independently. */
EK_INLINE_ bool ek_any_(bool holds) { return holds; }

/* A barrier that gives every thread of the block the first one's flag. The others pass false. */
EK_INLINE_ bool ek_from_first_thread_(bool flag) { return __syncthreads_or(flag); }

/* Gives `count` callers the numbers from 0 in turn, and leaves the counter at 0 again. */
EK_INLINE_ unsigned ek_draw_(unsigned *counter, unsigned count) { return atomicInc(counter, count - 1); }

/* array[k], which nothing writes during the kernel. If it is read `once`, it is the first to leave the caches. Working
 * out the address as an integer keeps the compiler from widening k and merging it with the array's own offset. */
template <class T> EK_INLINE_ T ek_read_element_(const T *array, uint32_t k, bool once) {
  const T *const element = (const T *)((uintptr_t)array + k * sizeof(T));
  return once ? __ldcs(element) : __ldg(element);
}

/* Whole accesses that reach the rest of the GPU, or the host, without a fence. */
template <class T> EK_INLINE_ T ek_load_relaxed_(const volatile T *p) { return *p; }
template <class T> EK_INLINE_ void ek_store_relaxed_(volatile T *p, T value) { *p = value; }
template <class T> EK_INLINE_ T ek_load_from_host_(const volatile T *p) { return *p; }
template <class T> EK_INLINE_ void ek_store_for_host_(volatile T *p, T value) { *p = value; }

/* Updates of pinned memory. The first is true for the caller that changes a 0 to 1. */
EK_INLINE_ bool ek_claim_on_host_(int *p) { return !atomicCAS(p, 0, 1); }
EK_INLINE_ uint64_t ek_add_on_host_(uint64_t *p, uint64_t value) {
  return atomicAdd((unsigned long long *)p, (unsigned long long)value);
}

/* An acquiring load and a releasing store of an unsigned integer of 1, 2, 4 or 8 bytes, for the whole GPU. */
template <class Bits> EK_INLINE_ Bits ek_load_acquire_(const volatile void *p) {
  auto bits = Bits() + 0u;
  if constexpr (sizeof(Bits) == 8) asm volatile("ld.acquire.gpu.b64 %0, [%1];" : "=l"(bits) : "l"(p) : "memory");
  if constexpr (sizeof(Bits) == 4) asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(bits) : "l"(p) : "memory");
  if constexpr (sizeof(Bits) == 2) asm volatile("ld.acquire.gpu.u16 %0, [%1];" : "=r"(bits) : "l"(p) : "memory");
  if constexpr (sizeof(Bits) == 1) asm volatile("ld.acquire.gpu.u8 %0, [%1];" : "=r"(bits) : "l"(p) : "memory");
  return (Bits)bits;
}

template <class Bits> EK_INLINE_ void ek_store_release_(volatile void *p, Bits value) {
  const auto bits = value + 0u;
  if constexpr (sizeof(Bits) == 8) asm volatile("st.release.gpu.b64 [%0], %1;" : : "l"(p), "l"(bits) : "memory");
  if constexpr (sizeof(Bits) == 4) asm volatile("st.release.gpu.b32 [%0], %1;" : : "l"(p), "r"(bits) : "memory");
  if constexpr (sizeof(Bits) == 2) asm volatile("st.release.gpu.u16 [%0], %1;" : : "l"(p), "r"(bits) : "memory");
  if constexpr (sizeof(Bits) == 1) asm volatile("st.release.gpu.u8 [%0], %1;" : : "l"(p), "r"(bits) : "memory");
}

/* For a thread that waits for the host, so that it leaves the bus to others. */
EK_INLINE_ void ek_sleep_() { asm volatile("nanosleep.u32 1000000;" : : : "memory"); }

#endif
