// The ordinary kernels in plain CUDA: a thread for each item, 256 to a block, with threadIdx.x along the last index and
// arrays laid out so that neighbouring threads coalesce.
#include <cub/block/block_reduce.cuh>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#define BENCH_INLINE static __host__ __device__ inline
#include "plain.h"

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "ordinary-cuda: %s.\n", cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

void *allocate(size_t element, int planes, int rows, int columns) {
  void *data;
  check(cudaMalloc(&data, element * planes * rows * columns));
  return data;
}

void release(void *data) { check(cudaFree(data)); }

constexpr int block_size = 256, block_width = 64, block_height = block_size / block_width;

int blocks(int items, int each) { return (items + each - 1) / each; }

template <int rank> struct Box {
  int lo[3] = {}, extent[3] = {}, items = 1;

  explicit Box(const int *bounds) {
    for (int d = 0; d < rank; d++) {
      lo[d] = bounds[2 * d];
      extent[d] = bounds[2 * d + 1] - lo[d];
      items *= extent[d];
    }
  }

  // Rows that are narrower than a block would leave threads idle, so such a box is launched as one line of items.
  bool flat() const { return rank == 1 || extent[rank - 1] < block_width; }

  __device__ void locate(unsigned item, int *index) const {
    for (int d = rank - 1; d > 0; d--) {
      index[d] = lo[d] + item % extent[d];
      item /= extent[d];
    }
    index[0] = lo[0] + item;
  }
};

template <int rank, class Body> __device__ void for_flat(const Box<rank> &box, Body body) {
  const int item = blockIdx.x * block_size + threadIdx.x;
  int index[3] = {};
  if (item >= box.items) return;
  box.locate(item, index);
  body(index, nullptr);
}

template <int rank, class Body> __device__ void for_tiled(const Box<rank> &box, Body body) {
  if constexpr (rank > 1) {
    const int x = blockIdx.x * block_width + threadIdx.x, y = blockIdx.y * block_height + threadIdx.y;
    if (x >= box.extent[rank - 1] || y >= box.extent[rank - 2]) return;
    int index[3] = {box.lo[0] + int(blockIdx.z)};
    index[rank - 2] = box.lo[rank - 2] + y;
    index[rank - 1] = box.lo[rank - 1] + x;
    body(index, nullptr);
  }
}

// A grid-stride loop, a sum over the block, and one atomic for each block.
template <int rank, class Body> __device__ void sum_flat(const Box<rank> &box, double *result, Body body) {
  double sum = 0;
  for (int item = blockIdx.x * block_size + threadIdx.x; item < box.items; item += gridDim.x * block_size) {
    int index[3] = {};
    box.locate(item, index);
    body(index, &sum);
  }
  using Reduce = cub::BlockReduce<double, block_size>;
  __shared__ typename Reduce::TempStorage storage;
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

enum Pattern { FLAT, TILED, SUMMED };

struct {
  double *on_device, *pinned;
  int blocks; // as many as run at once
} sums;

template <int rank, class Kernel, class... Arguments>
void launch_for(Kernel flat, Kernel tiled, const Box<rank> &box, Arguments... arguments) {
  if (box.flat()) {
    flat<<<blocks(box.items, block_size), block_size>>>(box, nullptr, arguments...);
  } else if constexpr (rank > 1) {
    const dim3 grid(blocks(box.extent[rank - 1], block_width), blocks(box.extent[rank - 2], block_height),
                    rank == 3 ? box.extent[0] : 1);
    tiled<<<grid, dim3(block_width, block_height)>>>(box, nullptr, arguments...);
  }
}

// The sum reaches the host after each launch, as it does on the other sides.
template <int rank, class Kernel, class... Arguments>
double launch_sum(Kernel kernel, const Box<rank> &box, Arguments... arguments) {
  check(cudaMemsetAsync(sums.on_device, 0, sizeof(double)));
  kernel<<<std::min(sums.blocks, blocks(box.items, block_size)), block_size>>>(box, sums.on_device, arguments...);
  check(cudaMemcpy(sums.pinned, sums.on_device, sizeof(double), cudaMemcpyDeviceToHost));
  return *sums.pinned;
}

#define ATOMIC_ADD(target, value) atomicAdd(&(target), value)

#define FOR(name, ...) KERNEL(launch_for, (name<FLAT>, name<TILED>), name, __VA_ARGS__)
#define INT_FOR FOR
#define SUM(name, ...) KERNEL(problem->total = launch_sum, (name<SUMMED>), name, __VA_ARGS__)

#define KERNEL(launch, kernels, name, indices, range, layout, ...)                                        \
  __device__ __forceinline__ void name##_body(BODY_HEAD(int, indices) EACH(DECLARE, __VA_ARGS__));        \
  template <Pattern pattern>                                                                              \
  __global__ void name(Box<COUNT indices> box, double *result, int n, int m EACH(RECEIVE, __VA_ARGS__)) { \
    constexpr bool first_fastest = layout != ROW_MAJOR;                                                   \
    const auto body = [&](const int *index, double *total) {                                              \
      name##_body(index[0], index[1], index[2], n, m, total EACH(PASS, __VA_ARGS__));                     \
    };                                                                                                    \
    if constexpr (pattern == FLAT) for_flat(box, body);                                                   \
    if constexpr (pattern == TILED) for_tiled(box, body);                                                 \
    if constexpr (pattern == SUMMED) sum_flat(box, result, body);                                         \
  }                                                                                                       \
  void run_##name(ordinary_problem *problem) {                                                            \
    const bool first_fastest = layout != ROW_MAJOR;                                                       \
    const int n = problem->n, m = problem->m;                                                             \
    const Box<COUNT indices> box(problem->bounds);                                                        \
    EACH(ALLOCATE, __VA_ARGS__)                                                                           \
    while (ordinary_repeat(problem)) launch(UNWRAP kernels, box, n, m EACH(SEND, __VA_ARGS__));           \
    EACH(RELEASE, __VA_ARGS__)                                                                            \
  }                                                                                                       \
  __device__ __forceinline__ void name##_body(BODY_HEAD(int, indices) EACH(DECLARE, __VA_ARGS__))

#include "held_aside.h"
#include "kernels.h"

void run_copy(ordinary_problem *problem) {
  const bool first_fastest = false;
  const int n = problem->n;
  EACH(ALLOCATE, OUT(double, to, (n)), IN(double, from, (n), ~))
  while (ordinary_repeat(problem)) check(cudaMemcpyAsync(to, from, n * sizeof *to, cudaMemcpyDeviceToDevice));
  release(to);
  release(from);
}

__global__ void fill_array(void *data, ordinary_array array) {
  const int i = blockIdx.x * block_size + threadIdx.x;
  if (i < ordinary_size(&array)) ordinary_fill(data, &array, i);
}

void fill(void *data, ordinary_array array) {
  fill_array<<<blocks(ordinary_size(&array), block_size), block_size>>>(data, array);
}

void fence() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

void download(void *host, void *data, size_t bytes) { check(cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost)); }

} // namespace

int main(int argc, char **argv) {
  int multiprocessors, threads;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  check(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  sums.blocks = multiprocessors * (threads / block_size);
  check(cudaMalloc(&sums.on_device, sizeof(double)));
  check(cudaMallocHost(&sums.pinned, sizeof(double)));

  static ordinary_runner *const kernels[] = {ORDINARY_RUNNERS};
  const ordinary_side side = {true, fence, fill, download, run_copy, kernels};
  return ordinary_main(&side, argc, argv);
}
