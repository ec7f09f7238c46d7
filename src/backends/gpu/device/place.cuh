/* A thread's place in its block, and a block's in its grid, each as one number. */
#ifndef EK_DEVICE_PLACE_CUH
#define EK_DEVICE_PLACE_CUH

EK_INLINE_ unsigned ek_thread_() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
EK_INLINE_ unsigned ek_threads_() { return blockDim.x * blockDim.y * blockDim.z; }
EK_INLINE_ unsigned ek_block_() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }
EK_INLINE_ unsigned ek_blocks_() { return gridDim.x * gridDim.y * gridDim.z; }

#endif
