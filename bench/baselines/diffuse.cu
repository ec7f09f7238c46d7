// examples/diffuse in plain CUDA: the same ten launches an iteration, with scalars on the host.
#include "grid.cuh"

#include <cmath>

extern "C" {
#include "../../examples/diffuse/console.h"
#include "../../examples/diffuse/plate.h"
}

namespace {

struct Add {
  __host__ __device__ double operator()(double a, double b) const { return a + b; }
};

// The offset of cell (j, i) in a field of n × n cells and their halo.
__device__ int at(int j, int i, int n) { return j * (n + 2) + i; }

__global__ void heat_plate(int n, double *temperature) {
  const int j = 1 + thread_y(), i = 1 + thread_x();
  if (j <= n && i <= n) temperature[at(j, i, n)] = initial_temperature(j, i, n);
}

__global__ void copy(int n, double *__restrict__ y, const double *__restrict__ x) {
  const int j = 1 + thread_y(), i = 1 + thread_x(), k = at(j, i, n);
  if (j <= n && i <= n) y[k] = x[k];
}

__global__ void axpy(int n, double *__restrict__ y, double a, const double *__restrict__ x) {
  const int j = 1 + thread_y(), i = 1 + thread_x(), k = at(j, i, n);
  if (j <= n && i <= n) y[k] += a * x[k];
}

__global__ void xpay(int n, double *__restrict__ y, double a, const double *__restrict__ x) {
  const int j = 1 + thread_y(), i = 1 + thread_x(), k = at(j, i, n);
  if (j <= n && i <= n) y[k] = x[k] + a * y[k];
}

__global__ void apply_stencil(int n, double *__restrict__ y, double dt, const double *__restrict__ x) {
  const int j = 1 + thread_y(), i = 1 + thread_x(), k = at(j, i, n);
  if (j <= n && i <= n) y[k] = step_back(dt, x[k], x[k - 1], x[k + 1], x[at(j - 1, i, n)], x[at(j + 1, i, n)]);
}

__global__ void sum_products(int n, double *partials, const double *__restrict__ x, const double *__restrict__ y) {
  const int i = 1 + thread_x();
  double sum = 0;
  if (i <= n) {
#pragma unroll 4
    for (int j = 1 + thread_y(); j <= n; j += gridDim.y * block_height) sum += x[at(j, i, n)] * y[at(j, i, n)];
  }
  reduce_block(partials, sum, Add());
}

__global__ void copy_column(int n, double *x, int to, int from) {
  const int j = 1 + thread_x();
  if (j <= n) x[at(j, to, n)] = x[at(j, from, n)];
}

__global__ void copy_row(int n, double *x, int to, int from) {
  const int i = 1 + thread_x();
  if (i <= n) x[at(to, i, n)] = x[at(from, i, n)];
}

struct Solver {
  int n;
  dim3 cells = grid(n, n);
  double *temperature = make_field(n + 2), *r = make_field(n + 2), *p = make_field(n + 2), *q = make_field(n + 2);
  Reduction sums{sum_products, n};

  double dot(const double *x, const double *y) const {
    sum_products<<<sums.shape, block>>>(n, sums.partials, x, y);
    return sums.result(Add());
  }

  void multiply(double *y, double dt, double *x) const {
    const int edge = blocks(n, edge_block);
    copy_column<<<edge, edge_block>>>(n, x, 0, 1);
    copy_column<<<edge, edge_block>>>(n, x, n + 1, n);
    copy_row<<<edge, edge_block>>>(n, x, 0, 1);
    copy_row<<<edge, edge_block>>>(n, x, n + 1, n);
    apply_stencil<<<cells, block>>>(n, y, dt, x);
  }

  int advance(double dt, double tolerance) const {
    multiply(r, dt, temperature);
    xpay<<<cells, block>>>(n, r, -1, temperature);
    copy<<<cells, block>>>(n, p, r);
    double rr = dot(r, r);
    const double enough = tolerance * tolerance * rr;

    int iterations = 0;
    for (; rr > enough && iterations < MOST_ITERATIONS; iterations++) {
      multiply(q, dt, p);
      const double alpha = rr / dot(p, q);
      axpy<<<cells, block>>>(n, temperature, alpha, p);
      axpy<<<cells, block>>>(n, r, -alpha, q);
      const double previous = rr;
      rr = dot(r, r);
      xpay<<<cells, block>>>(n, p, rr / previous, r);
    }
    return iterations;
  }
};

} // namespace

int main(int argc, char **argv) {
  const options o = parse_options(argc, argv);
  print_problem(o, "CUDA");
  const Solver s{o.size};
  long iterations = 0;
  double seconds = INFINITY;
  for (int run = 0; run < o.runs; run++) {
    heat_plate<<<s.cells, block>>>(s.n, s.temperature);
    const double start = seconds_when_idle();
    iterations = 0;
    for (int step = 0; step < o.steps; step++) iterations += s.advance(o.dt, o.tolerance);
    seconds = std::min(seconds, seconds_when_idle() - start);
  }
  return !print_verdict(o, iterations, download(s.temperature, o.size, 1).data(), seconds);
}
