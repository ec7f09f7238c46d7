/* What every translation needs from Clang in its HIP mode, with no header of a vendor's: the words of CUDA that the
 * device code is written in. A back end's machine.cuh supplies the instructions behind them. */
#ifndef EK_DEVICE_PRELUDE_CUH
#define EK_DEVICE_PRELUDE_CUH

#define EK_LOCKSTEP_ 1

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __noinline__ __attribute__((noinline))

/* From here on, a function with no annotation can run on the device. */
#pragma clang force_cuda_host_device begin

#include <stdint.h>

#include <einkorn/kernel/language.h>

typedef unsigned long size_t;
typedef long ptrdiff_t;
#define NULL __null

EK_INLINE_ void *memcpy(void *to, const void *from, size_t count) { return __builtin_memcpy(to, from, count); }
EK_INLINE_ void *memset(void *to, int byte, size_t count) { return __builtin_memset(to, byte, count); }

#define EK_INFF_ __builtin_inff()
#define EK_NANF_ __builtin_nanf("")
#define EK_INF_ __builtin_inf()
#define EK_NAN_ __builtin_nan("")

struct dim3 {
  unsigned x, y, z;
};

template <auto along> EK_INLINE_ dim3 ek_along_axes_() {
  return {(unsigned)along(0), (unsigned)along(1), (unsigned)along(2)};
}

#include <device/machine.cuh>

#define threadIdx ek_thread_index_()
#define blockIdx ek_block_index_()
#define blockDim ek_block_shape_()
#define gridDim ek_grid_shape_()

#include <device/arithmetic.cuh>

#endif
