/* What an entry point does first. It is included last, and so knows which other headers the kernel needs. */
#ifndef EK_DEVICE_PROLOGUE_CUH
#define EK_DEVICE_PROLOGUE_CUH

/* The sort would take minutes to compile for lockstep on a CPU, and is right without it if a wave is one vector. */
#if defined EK_DEVICE_LANES_CUH && EK_VECTOR_SIZE_ == EK_WAVE_
#define EK_SORTS_BY_WAVES_ 1
#endif

struct ek_prologue_ {
#if EK_STACK_BYTES_
  ek_stack_ stack;
#endif

  __attribute__((always_inline)) explicit ek_prologue_(const ek_launch_ &launch) {
#if (EK_VECTOR_SIZE_ > 1 && !EK_SORTS_BY_WAVES_) || (defined EK_DEVICE_SCAN_CUH && EK_WAVE_ > 32)
    (void)ek_any_(true); /* which marks it as a kernel that needs true lockstep: see opencl/kernels.c */
#endif
#if EK_STOPS_BY_WAVE_
    if (!ek_thread_()) ek_fault_box_ = launch.fault;
    __syncthreads();
#endif
  }
};

#endif
