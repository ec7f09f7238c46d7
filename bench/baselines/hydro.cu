// examples/hydro in plain CUDA: the same 21 launches a step.
#include "grid.cuh"

#include <cmath>

extern "C" {
#include "../../examples/hydro/console.h"
#include "../../examples/hydro/scheme.h"
#include "../../examples/hydro/tube.h"
}

namespace {

struct Greater {
  __host__ __device__ double operator()(double a, double b) const { return greater(a, b); }
};

// A field for each of the four members of a primitive or a conserved. Indices start at -GHOSTS.
template <class State> struct Fields {
  int extent;
  double *a = make_field(extent), *b = make_field(extent), *c = make_field(extent), *d = make_field(extent);

  __device__ int at(int j, int i) const { return (j + GHOSTS) * extent + i + GHOSTS; }

  __device__ State operator()(int j, int i) const {
    const int k = at(j, i);
    return {a[k], b[k], c[k], d[k]};
  }

  __device__ void set(int j, int i, State value) const {
    const int k = at(j, i);
    const auto [first, second, third, fourth] = value;
    a[k] = first, b[k] = second, c[k] = third, d[k] = fourth;
  }
};

using Primitives = Fields<primitive>;
using Amounts = Fields<conserved>;

__global__ void fill_tube(int n, Amounts q) {
  const int j = thread_y(), i = thread_x();
  if (j < n && i < n) q.set(j, i, initial_state(j, i, n));
}

__global__ void fastest_signal(int n, double *partials, Amounts q) {
  const int i = thread_x();
  double fastest = 0;
  if (i < n)
    for (int j = thread_y(); j < n; j += gridDim.y * block_height)
      fastest = greater(fastest, signal_speed(to_primitive(q(j, i))));
  reduce_block(partials, fastest, Greater());
}

__global__ void find_primitives(int n, Primitives w, Amounts q) {
  const int j = thread_y(), i = thread_x();
  if (j < n && i < n) w.set(j, i, to_primitive(q(j, i)));
}

// Ghost cells start at `ghost` and go on in the direction `outward`.
__global__ void wall_across_x(int n, Primitives w, int ghost, int outward) {
  const int j = thread_x();
  if (j < n)
    for (int k = 0; k < GHOSTS; k++) w.set(j, ghost + outward * k, mirrored_x(w(j, ghost - outward * (k + 1))));
}

__global__ void wall_across_y(int n, Primitives w, int ghost, int outward) {
  const int i = thread_x();
  if (i < n)
    for (int k = 0; k < GHOSTS; k++) w.set(ghost + outward * k, i, mirrored_y(w(ghost - outward * (k + 1), i)));
}

__global__ void find_x_slopes(int n, Primitives slope, Primitives w) {
  const int j = thread_y(), i = thread_x() - 1;
  if (j < n && i <= n) slope.set(j, i, limited_slope(w(j, i - 1), w(j, i), w(j, i + 1)));
}

__global__ void find_y_slopes(int n, Primitives slope, Primitives w) {
  const int j = thread_y() - 1, i = thread_x();
  if (j <= n && i < n) slope.set(j, i, limited_slope(w(j - 1, i), w(j, i), w(j + 1, i)));
}

__global__ void find_x_fluxes(int n, Amounts flux, Primitives w, Primitives slope) {
  const int j = thread_y(), i = thread_x();
  if (j >= n || i > n) return;
  const primitive left = extrapolated(w(j, i - 1), slope(j, i - 1), 0.5);
  flux.set(j, i, flux_along_x(left, extrapolated(w(j, i), slope(j, i), -0.5)));
}

__global__ void find_y_fluxes(int n, Amounts flux, Primitives w, Primitives slope) {
  const int j = thread_y(), i = thread_x();
  if (j > n || i >= n) return;
  const primitive below = extrapolated(w(j - 1, i), slope(j - 1, i), 0.5);
  flux.set(j, i, flux_along_y(below, extrapolated(w(j, i), slope(j, i), -0.5)));
}

__global__ void apply_fluxes(int n, Amounts to, Amounts from, Amounts flux_x, Amounts flux_y, double rate) {
  const int j = thread_y(), i = thread_x();
  if (j < n && i < n)
    to.set(j, i, updated(from(j, i), rate, flux_x(j, i), flux_x(j, i + 1), flux_y(j, i), flux_y(j + 1, i)));
}

struct Flow {
  int n, extent = n + 2 * GHOSTS;
  Amounts now{extent}, halfway{extent}, flux_x{extent}, flux_y{extent};
  Primitives gas{extent}, slope_x{extent}, slope_y{extent};
  Reduction speeds{fastest_signal, n};

  void stage(Amounts to, Amounts state, double dt) const {
    const int edge = blocks(n, edge_block);
    find_primitives<<<grid(n, n), block>>>(n, gas, state);
    wall_across_x<<<edge, edge_block>>>(n, gas, -1, -1);
    wall_across_x<<<edge, edge_block>>>(n, gas, n, 1);
    wall_across_y<<<edge, edge_block>>>(n, gas, -1, -1);
    wall_across_y<<<edge, edge_block>>>(n, gas, n, 1);
    find_x_slopes<<<grid(n, n + 2), block>>>(n, slope_x, gas);
    find_y_slopes<<<grid(n + 2, n), block>>>(n, slope_y, gas);
    find_x_fluxes<<<grid(n, n + 1), block>>>(n, flux_x, gas, slope_x);
    find_y_fluxes<<<grid(n + 1, n), block>>>(n, flux_y, gas, slope_y);
    apply_fluxes<<<grid(n, n), block>>>(n, to, now, flux_x, flux_y, dt * n);
  }

  double advance(double longest) const {
    fastest_signal<<<speeds.shape, block>>>(n, speeds.partials, now);
    const double dt = lesser(longest, COURANT / (speeds.result(Greater()) * n));
    stage(halfway, now, dt / 2);
    stage(now, halfway, dt);
    return dt;
  }
};

} // namespace

int main(int argc, char **argv) {
  const options o = parse_options(argc, argv);
  print_problem(o, "CUDA");
  const Flow f{o.size};
  outcome end = {};
  double seconds = INFINITY;
  for (int run = 0; run < o.runs; run++) {
    fill_tube<<<grid(f.n, f.n), block>>>(f.n, f.now);
    const double start = seconds_when_idle();
    for (end = {}; end.steps < o.steps && end.time < END_TIME; end.steps++) end.time += f.advance(END_TIME - end.time);
    seconds = std::min(seconds, seconds_when_idle() - start);
  }
  return !print_verdict(o, end, download(f.now.a, f.n, GHOSTS).data(), download(f.now.d, f.n, GHOSTS).data(), seconds);
}
