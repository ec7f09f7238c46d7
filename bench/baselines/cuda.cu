// The GPU's baselines: CUB's sum, scan and sort, a pinned upload, a bare launch or table, or else a raw device copy.
// Each moves as many bytes as the workload, in contiguous arrays, with its workspace allocated beforehand.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <memory>

#define BENCH_INLINE __host__ __device__ inline
#include "data.h"
#include "harness.h"
#include "table.h"

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "baseline-cuda: %s.\n", cudaGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

void fence() { check(cudaDeviceSynchronize()); }

template <class T> using Array = std::unique_ptr<T[], cudaError_t (*)(void *)>;

template <class T> Array<T> on_device(size_t n) {
  T *data;
  check(cudaMalloc(&data, n * sizeof(T)));
  return {data, cudaFree};
}

template <class T> Array<T> pinned(size_t n) {
  T *data;
  check(cudaMallocHost(&data, n * sizeof(T)));
  return {data, cudaFreeHost};
}

constexpr int block = 256;
unsigned blocks(int64_t n) { return unsigned((n + block - 1) / block); }
__device__ int64_t item() { return int64_t(blockIdx.x) * block + threadIdx.x; }

template <class T> __global__ void fill(T *a, int64_t n) {
  if (item() < n) a[item()] = bench_value(item(), BENCH_A);
}

__global__ void ramp(double *a, int64_t n) {
  if (item() < n) a[item()] = double(item());
}

__global__ void make_keys(uint32_t *keys, int64_t n, bool missing = false) {
  if (item() < n) keys[item()] = uint32_t(bench_query(item(), n, missing));
}

__global__ void insert_keys(uint64_t *table, const uint32_t *keys, int64_t n) {
  if (item() >= n) return;
  const uint32_t key = keys[item()], slots = 2 * uint32_t(n);
  uint32_t at = table_home(key, slots);
  while (atomicCAS((unsigned long long *)&table[at], 0, table_entry(key, item()))) at = table_next(at, slots);
}

struct Lookup {
  const uint64_t *table;
  const uint32_t *keys;
  uint32_t slots;
  __device__ uint64_t operator()(int i) const { return table_lookup(table, slots, keys[i], i); }
};

template <class T> __device__ uint64_t term(const T *a, int64_t i) { return bench_digest(a[i], i); }
__device__ uint64_t term(const uint32_t *keys, int64_t i) { return bench_digest_sorted(i ? keys[i - 1] : 0, keys[i]); }

template <class T> __global__ void add_terms(unsigned long long *total, const T *a, int64_t n) {
  unsigned long long sum = 0;
  for (int64_t i = item(); i < n; i += gridDim.x * block) sum += term(a, i);
  atomicAdd(total, sum);
}

template <class T> Array<T> filled(int64_t n) {
  auto a = on_device<T>(n);
  fill<<<blocks(n), block>>>(a.get(), n);
  return a;
}

template <class T> uint64_t digest(const T *a, int64_t n) {
  unsigned long long result;
  const auto total = on_device<unsigned long long>(1);
  check(cudaMemset(total.get(), 0, sizeof result));
  add_terms<<<1024, block>>>(total.get(), a, n);
  check(cudaMemcpy(&result, total.get(), sizeof result, cudaMemcpyDeviceToHost));
  return result;
}

// Times `step(workspace, bytes)`, after asking it for the size of the workspace in CUB's way.
template <class Step> void time_cub(bench_timer *timer, Step step) {
  size_t bytes = 0;
  check(step(nullptr, bytes));
  const auto workspace = on_device<char>(bytes);
  while (bench_repeat(timer)) check(step(workspace.get(), bytes));
}

// The host waits for each sum, as it does in the workloads.
uint64_t sum(const bench_problem *p, bench_timer *timer) {
  const int64_t n = bench_bytes(p) / sizeof(double);
  const auto a = filled<double>(n), total = pinned<double>(1);
  bench_stand_in(timer, BENCH_SUM, n);
  time_cub(timer, [&](void *workspace, size_t &bytes) {
    check(cub::DeviceReduce::Sum(workspace, bytes, a.get(), total.get(), n));
    return cudaStreamSynchronize(nullptr);
  });
  return bench_digest(total[0], 0);
}

template <class T> uint64_t scan(const bench_problem *p, bench_timer *timer) {
  const int64_t n = bench_bytes(p) / sizeof(T) / 2;
  const auto in = filled<T>(n), out = on_device<T>(n);
  bench_stand_in(timer, BENCH_SCAN, n);
  time_cub(timer, [&](void *workspace, size_t &bytes) {
    return cub::DeviceScan::InclusiveSum(workspace, bytes, in.get(), out.get(), uint32_t(n));
  });
  return digest(out.get(), n);
}

uint64_t sort(const bench_problem *p, bench_timer *timer) {
  const auto keys = on_device<uint32_t>(p->size), spare = on_device<uint32_t>(p->size);
  cub::DoubleBuffer<uint32_t> buffers(keys.get(), spare.get());
  time_cub(timer, [&](void *workspace, size_t &bytes) {
    make_keys<<<blocks(p->size), block>>>(buffers.Current(), p->size);
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, buffers, int(p->size));
  });
  return digest(buffers.Current(), p->size);
}

uint64_t map(const bench_problem *p, bench_timer *timer) {
  const int64_t n = p->size;
  const auto keys = on_device<uint32_t>(n);
  const auto table = on_device<uint64_t>(2 * n), found = pinned<uint64_t>(1);
  const auto fill_table = [&] {
    check(cudaMemsetAsync(table.get(), 0, 2 * n * sizeof(uint64_t)));
    insert_keys<<<blocks(n), block>>>(table.get(), keys.get(), n);
  };
  const auto terms = thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                                     Lookup{table.get(), keys.get(), 2 * uint32_t(n)});
  size_t bytes = 0;
  check(cub::DeviceReduce::Sum(nullptr, bytes, terms, found.get(), n));
  const auto workspace = on_device<char>(bytes);
  const auto search_table = [&] {
    check(cub::DeviceReduce::Sum(workspace.get(), bytes, terms, found.get(), n));
    check(cudaStreamSynchronize(nullptr));
  };
  make_keys<<<blocks(n), block>>>(keys.get(), n);
  if (p->kind == BENCH_MAP_INSERT) {
    while (bench_repeat(timer)) fill_table();
    search_table();
  } else {
    fill_table();
    make_keys<<<blocks(n), block>>>(keys.get(), n, p->missing);
    while (bench_repeat(timer)) search_table();
  }
  return found[0];
}

uint64_t copy(const bench_problem *p, bench_timer *timer) {
  const int64_t n = bench_bytes(p) / sizeof(double) / 2;
  const auto from = filled<double>(n), to = on_device<double>(n);
  bench_stand_in(timer, BENCH_UPLOAD, n);
  while (bench_repeat(timer)) check(cudaMemcpyAsync(to.get(), from.get(), n * sizeof(double), cudaMemcpyDefault));
  return digest(to.get(), n);
}

uint64_t upload(const bench_problem *p, bench_timer *timer) {
  const auto from = pinned<double>(p->size), to = on_device<double>(p->size);
  for (int i = 0; i < p->size; i++) from[i] = bench_value(i, BENCH_A);
  while (bench_repeat(timer)) check(cudaMemcpy(to.get(), from.get(), p->size * sizeof(double), cudaMemcpyDefault));
  return digest(to.get(), p->size);
}

uint64_t launch(const bench_problem *p, bench_timer *timer) {
  const auto a = filled<double>(p->size);
  while (bench_repeat(timer)) {
    ramp<<<blocks(p->size), block>>>(a.get(), p->size);
    if (p->kind == BENCH_LAUNCH_AND_FENCE) check(cudaStreamSynchronize(nullptr));
  }
  return digest(a.get(), p->size);
}

const bench_entry entries[] = {
    {BENCH_YAX_FLAT, BENCH_DOUBLE, sum},
    {BENCH_YAX_TEAM, BENCH_DOUBLE, sum},
    {BENCH_YAX_THREE_LEVEL, BENCH_DOUBLE, sum},
    {BENCH_GATHER, BENCH_DOUBLE, sum},
    {BENCH_DOT, BENCH_DOUBLE, sum},
    {BENCH_DOT, BENCH_FLOAT, sum},
    {BENCH_DOT, BENCH_INT, sum},
    {BENCH_SUM, BENCH_DOUBLE, sum},
    {BENCH_SCAN, BENCH_DOUBLE, scan<double>},
    {BENCH_SCAN, BENCH_FLOAT, scan<float>},
    {BENCH_SCAN, BENCH_INT, scan<int>},
    {BENCH_SORT, BENCH_U32, sort},
    {BENCH_MAP_INSERT, BENCH_U32, map},
    {BENCH_MAP_FIND, BENCH_U32, map},
    {BENCH_TRIAD, BENCH_DOUBLE, copy},
    {BENCH_TRIAD, BENCH_FLOAT, copy},
    {BENCH_TRIAD, BENCH_INT, copy},
    {BENCH_STENCIL, BENCH_DOUBLE, copy},
    {BENCH_RELAYOUT, BENCH_DOUBLE, copy},
    {BENCH_UPLOAD, BENCH_DOUBLE, upload},
    {BENCH_LAUNCH_AND_FENCE, BENCH_DOUBLE, launch},
    {BENCH_LAUNCH_QUEUED, BENCH_DOUBLE, launch},
};

} // namespace

int main(int argc, char **argv) {
  const bench_side side = {true, fence, entries, std::size(entries)};
  return bench_main(&side, argc, argv);
}
