/* The test of a graph that repeats on the device; gpu/driver.h specifies it. */
#ifndef EK_DEVICE_REPEAT_CUH
#define EK_DEVICE_REPEAT_CUH

/* The driver supplies this when it loads the code. */
extern "C" __device__ void cudaGraphSetConditional(unsigned long long condition, unsigned value);

struct ek_repeat_state_ {
  const int *done;
  long remaining;
};

extern "C" __global__ void einkorn_repeat(ek_repeat_state_ *state, const int *done, long most,
                                          unsigned long long condition) {
  if (done)
    *state = {done, most};
  else
    cudaGraphSetConditional(condition, !*state->done && state->remaining-- > 0);
}

#endif
