/* Device: supplies ek_stack_array_* ek_check_stack_ */
/* Recursion and variable-length arrays, each of which may take EK_STACK_BYTES_. The compiler cannot move the stack
 * pointer by an amount that differs among lanes, so the arrays are in a fixed part of the entry point's frame. */
#ifndef EK_DEVICE_STACK_CUH
#define EK_DEVICE_STACK_CUH

#include <device/stop.cuh>

static_assert(EK_ARRAY_BYTES_ <= 96 << 10, "an AMD GPU has 96K for variable-length arrays. Lower EINKORN_STACK_SIZE.");

struct ek_stack_;
__shared__ ek_stack_ *ek_stacks_[EK_MOST_THREADS_];

/* Each thread makes one in the entry point. */
struct ek_stack_ {
  unsigned used = 0;
  alignas(16) char arrays[EK_ARRAY_BYTES_ > 0 ? EK_ARRAY_BYTES_ : 1];

  __attribute__((always_inline)) ek_stack_() { ek_stacks_[ek_thread_()] = this; }
};

static __noinline__ void ek_stack_overflow_() {
  ek_stop_([](ek_fault_ &box) { box.overflowed = 1, box.stack_bytes = EK_STACK_IS_CAPPED_ ? EK_STACK_BYTES_ : 0; });
}

/* The stack grows up, from the entry point's frame. */
EK_INLINE_ void ek_check_stack_() {
  char here;
  if ((long)((size_t)&here - (size_t)(ek_stacks_[ek_thread_()] + 1)) > EK_STACK_BYTES_) ek_stack_overflow_();
}

struct ek_stack_array_ {
  ek_stack_ &stack = *ek_stacks_[ek_thread_()];
  const unsigned before = stack.used;
  void *const data = stack.arrays + before;

  __attribute__((always_inline)) explicit ek_stack_array_(unsigned long bytes) {
    if (bytes > sizeof stack.arrays / 16 * 16 - before) ek_stack_overflow_();
    stack.used = before + ((bytes + 15) & -16UL);
  }
  __attribute__((always_inline)) ~ek_stack_array_() { stack.used = before; }
};

#endif
