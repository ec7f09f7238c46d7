/* The host's stand-in for a device's stack. Variable-length arrays go on the heap. */
#ifndef EK_DEVICE_STACK_CUH
#define EK_DEVICE_STACK_CUH

EK_INLINE_ void ek_check_stack_() {}

struct ek_stack_array_ {
  void *data;

  explicit ek_stack_array_(unsigned long bytes) : data(malloc(bytes)) {}
  ~ek_stack_array_() { free(data); }
};

#endif
