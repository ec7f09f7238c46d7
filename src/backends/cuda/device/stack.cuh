/* Device: supplies ek_stack_array_* ek_check_stack_ */
/* The parts of a thread's stack that no compiler can size: variable-length arrays, and recursion. */
#ifndef EK_DEVICE_STACK_CUH
#define EK_DEVICE_STACK_CUH

EK_INLINE_ void ek_check_stack_() {}

struct ek_stack_array_ {
  void *data;
  unsigned long before;

  __attribute__((always_inline)) explicit ek_stack_array_(unsigned long bytes) {
    asm volatile("stacksave.u64 %0;" : "=l"(before));
    asm volatile("alloca.u64 %0, %1, 16; cvta.local.u64 %0, %0;" : "=l"(data) : "l"(bytes));
  }
  __attribute__((always_inline)) ~ek_stack_array_() { asm volatile("stackrestore.u64 %0;" : : "l"(before) : "memory"); }
};

#endif
