// examples/diffuse as a Kokkos user would write it: the same ten launches an iteration, with scalars on the host.
#include "grid.hpp"

#include <algorithm>
#include <cmath>

extern "C" {
#include "../../examples/diffuse/console.h"
#include "../../examples/diffuse/plate.h"
}

namespace {

struct Solver {
  int size, extent = size + 2;
  Box cells{{1, 1}, {size + 1, size + 1}};
  Field temperature{"temperature", extent, extent}, r{"r", extent, extent};
  Field p{"p", extent, extent}, q{"q", extent, extent};
};

void copy(const Box &cells, const Field &y, const Field &x) {
  Kokkos::parallel_for(
      "copy", cells, KOKKOS_LAMBDA(Index j, Index i) { y(j, i) = x(j, i); });
}

void axpy(const Box &cells, const Field &y, double a, const Field &x) {
  Kokkos::parallel_for(
      "axpy", cells, KOKKOS_LAMBDA(Index j, Index i) { y(j, i) += a * x(j, i); });
}

void xpay(const Box &cells, const Field &y, double a, const Field &x) {
  Kokkos::parallel_for(
      "xpay", cells, KOKKOS_LAMBDA(Index j, Index i) { y(j, i) = x(j, i) + a * y(j, i); });
}

double dot(const Box &cells, const Field &x, const Field &y) {
  double total;
  Kokkos::parallel_reduce(
      "dot", cells, KOKKOS_LAMBDA(Index j, Index i, double &sum) { sum += x(j, i) * y(j, i); }, total);
  return total;
}

void update_halo(const Field &x, Index n) {
  const Line edge(1, n + 1);
  Kokkos::parallel_for(
      "west_halo", edge, KOKKOS_LAMBDA(Index j) { x(j, 0) = x(j, 1); });
  Kokkos::parallel_for(
      "east_halo", edge, KOKKOS_LAMBDA(Index j) { x(j, n + 1) = x(j, n); });
  Kokkos::parallel_for(
      "south_halo", edge, KOKKOS_LAMBDA(Index i) { x(0, i) = x(1, i); });
  Kokkos::parallel_for(
      "north_halo", edge, KOKKOS_LAMBDA(Index i) { x(n + 1, i) = x(n, i); });
}

void multiply(const Solver &s, const Field &y, double dt, const Field &x) {
  update_halo(x, s.size);
  Kokkos::parallel_for(
      "apply_stencil", s.cells, KOKKOS_LAMBDA(Index j, Index i) {
        y(j, i) = step_back(dt, x(j, i), x(j, i - 1), x(j, i + 1), x(j - 1, i), x(j + 1, i));
      });
}

void reset(const Solver &s) {
  const Field &temperature = s.temperature;
  const int size = s.size;
  Kokkos::parallel_for(
      "heat_plate", s.cells, KOKKOS_LAMBDA(Index j, Index i) { temperature(j, i) = initial_temperature(j, i, size); });
}

int advance(const Solver &s, double dt, double tolerance) {
  multiply(s, s.r, dt, s.temperature);
  xpay(s.cells, s.r, -1, s.temperature);
  copy(s.cells, s.p, s.r);
  double rr = dot(s.cells, s.r, s.r);
  const double enough = tolerance * tolerance * rr;

  int iterations = 0;
  for (; rr > enough && iterations < MOST_ITERATIONS; iterations++) {
    multiply(s, s.q, dt, s.p);
    const double alpha = rr / dot(s.cells, s.p, s.q);
    axpy(s.cells, s.temperature, alpha, s.p);
    axpy(s.cells, s.r, -alpha, s.q);
    const double previous = rr;
    rr = dot(s.cells, s.r, s.r);
    xpay(s.cells, s.p, rr / previous, s.r);
  }
  return iterations;
}

} // namespace

int main(int argc, char **argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const options o = parse_options(argc, argv);
  print_problem(o, Kokkos::DefaultExecutionSpace::name());
  const Solver s{o.size};
  long iterations = 0;
  double seconds = INFINITY;
  for (int run = 0; run < o.runs; run++) {
    reset(s);
    Kokkos::fence();
    const Kokkos::Timer timer;
    iterations = 0;
    for (int step = 0; step < o.steps; step++) iterations += advance(s, o.dt, o.tolerance);
    Kokkos::fence();
    seconds = std::min(seconds, timer.seconds());
  }
  return !print_verdict(o, iterations, download(s.temperature, 1).data(), seconds);
}
