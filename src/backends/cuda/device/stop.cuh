/* Stopping a kernel with a report for the host. A trap ends the whole grid, and the driver then reports a fault. */
#ifndef EK_DEVICE_STOP_CUH
#define EK_DEVICE_STOP_CUH

#include <device/protocol.cuh>
#include <device/text.cuh>

__shared__ ek_fault_ *ek_fault_box_; /* set by the entry point */
__device__ int ek_fault_claimed_, ek_fault_written_;

/* The first thread to get here calls describe(box). */
template <class Describe> EK_INLINE_ void ek_stop_(Describe describe) {
  if (!atomicExch(&ek_fault_claimed_, 1)) {
    ek_copy_end_(ek_fault_box_->kernel, EK_KERNEL_NAME_);
    describe(*ek_fault_box_);
    __threadfence_system();
    atomicExch(&ek_fault_written_, 1);
  }
  while (!atomicAdd(&ek_fault_written_, 0)) {
  }
  __trap();
}

#endif
