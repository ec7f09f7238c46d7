/* Device: supplies ek_stack_array_* ek_check_stack_ */
/* The parts of a thread's stack that no compiler can size: variable-length arrays, and recursion. Together they may
 * take launch.stack_bytes. The host reserves more than that, since a function makes its frame before it checks. */
#ifndef EK_DEVICE_STACK_CUH
#define EK_DEVICE_STACK_CUH

#include <device/protocol.cuh>
#include <device/text.cuh>

/* The stack grows down, and is at the same local address in every thread. */
__shared__ struct {
  unsigned top, bytes;
  ek_fault_ *fault;
  const char *kernel;
} ek_stack_;

EK_INLINE_ unsigned long ek_stack_pointer_() {
  unsigned long pointer;
  asm volatile("stacksave.u64 %0;" : "=l"(pointer));
  return pointer;
}

/* One thread of each block calls this from the entry point. */
EK_INLINE_ void ek_stack_begin_(const ek_launch_ &launch, const char *kernel) {
  ek_stack_ = {(unsigned)ek_stack_pointer_(), (unsigned)launch.stack_bytes, launch.fault, kernel};
}

/* Threads that overflow together all write the same. */
static __noinline__ void ek_stack_overflow_() {
  ek_copy_end_(ek_stack_.fault->kernel, ek_stack_.kernel);
  ek_stack_.fault->overflowed = 1;
  __threadfence_system();
  __trap();
}

/* Stops the kernel unless the stack has room for this many more bytes. */
EK_INLINE_ void ek_check_stack_(unsigned long bytes = 0) {
  const int used = (int)(ek_stack_.top - (unsigned)ek_stack_pointer_());
  if (bytes > ek_stack_.bytes || used > (int)(ek_stack_.bytes - bytes)) ek_stack_overflow_();
}

struct ek_stack_array_ {
  void *data;
  unsigned long before;

  __attribute__((always_inline)) explicit ek_stack_array_(unsigned long bytes) : before(ek_stack_pointer_()) {
    ek_check_stack_(bytes);
    asm volatile("alloca.u64 %0, %1, 16; cvta.local.u64 %0, %0;" : "=l"(data) : "l"((bytes + 15) & -16UL) : "memory");
  }
  __attribute__((always_inline)) ~ek_stack_array_() { asm volatile("stackrestore.u64 %0;" : : "l"(before) : "memory"); }
};

#endif
