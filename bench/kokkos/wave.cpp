// The row wave_small of einkorn-bench-fusion as a Kokkos user would write it: seven launches a step, and no wait.
#include "grid.hpp"
#include "harness.h"

#include <Kokkos_Random.hpp>

#include <cstdio>

namespace {

constexpr Index n = 301;
constexpr double courant = 0.4;

void step(const Field &p, const Field &u, const Field &v) {
  Kokkos::parallel_for(
      "push_x", Box({1, 1}, {n - 1, n}),
      KOKKOS_LAMBDA(Index j, Index i) { u(j, i) -= courant * (p(j, i) - p(j, i - 1)); });
  Kokkos::parallel_for(
      "push_y", Box({1, 1}, {n, n - 1}),
      KOKKOS_LAMBDA(Index j, Index i) { v(j, i) -= courant * (p(j, i) - p(j - 1, i)); });
  Kokkos::parallel_for(
      "compress", Box({1, 1}, {n - 1, n - 1}),
      KOKKOS_LAMBDA(Index j, Index i) { p(j, i) -= courant * (u(j, i + 1) - u(j, i) + v(j + 1, i) - v(j, i)); });
  const Line edge(1, n - 1);
  Kokkos::parallel_for(
      "south", edge, KOKKOS_LAMBDA(Index i) { p(0, i) = p(1, i); });
  Kokkos::parallel_for(
      "north", edge, KOKKOS_LAMBDA(Index i) { p(n - 1, i) = p(n - 2, i); });
  Kokkos::parallel_for(
      "west", edge, KOKKOS_LAMBDA(Index j) { p(j, 0) = p(j, 1); });
  Kokkos::parallel_for(
      "east", edge, KOKKOS_LAMBDA(Index j) { p(j, n - 1) = p(j, n - 2); });
}

} // namespace

int main(int argc, char **argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Field p("p", n, n), u("u", n, n), v("v", n, n);
  const Kokkos::Random_XorShift64_Pool<> pool(1);
  for (const Field &field : {p, u, v}) Kokkos::fill_random(field, pool, 1.0);

  bench_timer timer = {};
  timer.fence = [] { Kokkos::fence(); };
  timer.sample_seconds = 0.03, timer.warm_left = 0.3;
  while (bench_repeat(&timer)) step(p, u, v);
  std::printf("wave_small %.2f us on %s\n", 1e6 * bench_median(&timer), Kokkos::DefaultExecutionSpace::name());
}
