// What the applications on a square grid share in plain CUDA. A thread takes one cell, in blocks of 64 × 4 with
// threadIdx.x along a row.
#pragma once

#include <cub/block/block_reduce.cuh>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

// How the examples' headers declare the functions that kernels call.
#define HELPER static __host__ __device__ inline

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s.\n", cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

// The time once the GPU is idle.
inline double seconds_when_idle() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Zeros, which last until the program ends.
inline double *make_field(int extent) {
  double *field;
  check(cudaMalloc(&field, sizeof(double) * extent * extent));
  check(cudaMemset(field, 0, sizeof(double) * extent * extent));
  return field;
}

// A field on the host, without the layers around its size × size cells.
inline std::vector<double> download(const double *field, int size, int layers) {
  const size_t extent = size + 2 * layers, row = sizeof(double) * size;
  std::vector<double> inside(size * size);
  check(cudaMemcpy2D(inside.data(), row, field + layers * extent + layers, sizeof(double) * extent, row, size,
                     cudaMemcpyDeviceToHost));
  return inside;
}

constexpr int block_width = 64, block_height = 4, edge_block = 128;
constexpr dim3 block(block_width, block_height);

inline int blocks(int items, int each) { return (items + each - 1) / each; }
inline dim3 grid(int rows, int columns) { return dim3(blocks(columns, block_width), blocks(rows, block_height)); }

__device__ inline int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

// A reduction launches no more blocks than run at once, and its threads stride down the rows. Each block writes its
// result straight to pinned memory, where the host joins them, so that it costs one launch and one wait.
struct Reduction {
  dim3 shape;
  double *partials;

  template <class Kernel> Reduction(Kernel kernel, int size) : shape(grid(size, size)) {
    int processors, each;
    check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, block_width * block_height, 0));
    shape.y = std::clamp(processors * each / shape.x, 1u, shape.y);
    check(cudaMallocHost(&partials, sizeof(double) * shape.x * shape.y));
  }

  template <class Join> double result(Join join) const {
    check(cudaStreamSynchronize(nullptr));
    return std::reduce(partials + 1, partials + shape.x * shape.y, partials[0], join);
  }
};

template <class Join> __device__ void reduce_block(double *partials, double mine, Join join) {
  using Reduce = cub::BlockReduce<double, block_width, cub::BLOCK_REDUCE_WARP_REDUCTIONS, block_height>;
  __shared__ typename Reduce::TempStorage storage;
  const double all = Reduce(storage).Reduce(mine, join);
  if (threadIdx.x == 0 && threadIdx.y == 0) partials[blockIdx.y * gridDim.x + blockIdx.x] = all;
}
