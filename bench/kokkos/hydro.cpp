// examples/hydro as a Kokkos user would write it: the same 21 launches a step. Cells run from GHOSTS up to `end`.
#include "grid.hpp"

#include <algorithm>
#include <cmath>

extern "C" {
#include "../../examples/hydro/console.h"
#include "../../examples/hydro/scheme.h"
#include "../../examples/hydro/tube.h"
}

namespace {

// A field for each of the four members of a primitive or a conserved.
template <class State> struct Fields {
  Field a, b, c, d;

  Fields(const char *label, int n) : a(label, n, n), b(label, n, n), c(label, n, n), d(label, n, n) {}

  KOKKOS_FORCEINLINE_FUNCTION State operator()(Index j, Index i) const { return {a(j, i), b(j, i), c(j, i), d(j, i)}; }

  KOKKOS_FORCEINLINE_FUNCTION void set(Index j, Index i, State value) const {
    const auto [first, second, third, fourth] = value;
    a(j, i) = first, b(j, i) = second, c(j, i) = third, d(j, i) = fourth;
  }
};

using Primitives = Fields<primitive>;
using Amounts = Fields<conserved>;

struct Flow {
  int size, end = size + GHOSTS, extent = end + GHOSTS;
  Box cells{{GHOSTS, GHOSTS}, {end, end}};
  Amounts now{"now", extent}, halfway{"halfway", extent}, flux_x{"x flux", extent}, flux_y{"y flux", extent};
  Primitives gas{"gas", extent}, slope_x{"x slope", extent}, slope_y{"y slope", extent};
};

void reset(const Flow &f) {
  const Amounts &q = f.now;
  const int size = f.size;
  Kokkos::parallel_for(
      "fill_tube", f.cells,
      KOKKOS_LAMBDA(Index j, Index i) { q.set(j, i, initial_state(j - GHOSTS, i - GHOSTS, size)); });
}

void reflect_at_walls(const Primitives &w, Index end) {
  const Line edge(GHOSTS, end);
  Kokkos::parallel_for(
      "west_wall", edge, KOKKOS_LAMBDA(Index j) {
        for (int k = 0; k < GHOSTS; k++) w.set(j, GHOSTS - 1 - k, mirrored_x(w(j, GHOSTS + k)));
      });
  Kokkos::parallel_for(
      "east_wall", edge, KOKKOS_LAMBDA(Index j) {
        for (int k = 0; k < GHOSTS; k++) w.set(j, end + k, mirrored_x(w(j, end - 1 - k)));
      });
  Kokkos::parallel_for(
      "south_wall", edge, KOKKOS_LAMBDA(Index i) {
        for (int k = 0; k < GHOSTS; k++) w.set(GHOSTS - 1 - k, i, mirrored_y(w(GHOSTS + k, i)));
      });
  Kokkos::parallel_for(
      "north_wall", edge, KOKKOS_LAMBDA(Index i) {
        for (int k = 0; k < GHOSTS; k++) w.set(end + k, i, mirrored_y(w(end - 1 - k, i)));
      });
}

void stage(const Flow &f, const Amounts &to, const Amounts &state, double dt) {
  const Primitives &w = f.gas, &slope_x = f.slope_x, &slope_y = f.slope_y;
  const Amounts &from = f.now, &flux_x = f.flux_x, &flux_y = f.flux_y;
  const int begin = GHOSTS, end = f.end;
  const double rate = dt * f.size;
  Kokkos::parallel_for(
      "find_primitives", f.cells, KOKKOS_LAMBDA(Index j, Index i) { w.set(j, i, to_primitive(state(j, i))); });
  reflect_at_walls(w, end);
  Kokkos::parallel_for(
      "find_x_slopes", Box({begin, begin - 1}, {end, end + 1}),
      KOKKOS_LAMBDA(Index j, Index i) { slope_x.set(j, i, limited_slope(w(j, i - 1), w(j, i), w(j, i + 1))); });
  Kokkos::parallel_for(
      "find_y_slopes", Box({begin - 1, begin}, {end + 1, end}),
      KOKKOS_LAMBDA(Index j, Index i) { slope_y.set(j, i, limited_slope(w(j - 1, i), w(j, i), w(j + 1, i))); });
  Kokkos::parallel_for(
      "find_x_fluxes", Box({begin, begin}, {end, end + 1}), KOKKOS_LAMBDA(Index j, Index i) {
        const primitive left = extrapolated(w(j, i - 1), slope_x(j, i - 1), 0.5);
        flux_x.set(j, i, flux_along_x(left, extrapolated(w(j, i), slope_x(j, i), -0.5)));
      });
  Kokkos::parallel_for(
      "find_y_fluxes", Box({begin, begin}, {end + 1, end}), KOKKOS_LAMBDA(Index j, Index i) {
        const primitive below = extrapolated(w(j - 1, i), slope_y(j - 1, i), 0.5);
        flux_y.set(j, i, flux_along_y(below, extrapolated(w(j, i), slope_y(j, i), -0.5)));
      });
  Kokkos::parallel_for(
      "apply_fluxes", f.cells, KOKKOS_LAMBDA(Index j, Index i) {
        to.set(j, i, updated(from(j, i), rate, flux_x(j, i), flux_x(j, i + 1), flux_y(j, i), flux_y(j + 1, i)));
      });
}

double advance(const Flow &f, double longest) {
  const Amounts &q = f.now;
  double fastest;
  Kokkos::parallel_reduce(
      "fastest_signal", f.cells,
      KOKKOS_LAMBDA(Index j, Index i, double &most) { most = greater(most, signal_speed(to_primitive(q(j, i)))); },
      Kokkos::Max<double>(fastest));
  const double dt = lesser(longest, COURANT / (fastest * f.size));
  stage(f, f.halfway, f.now, dt / 2);
  stage(f, f.now, f.halfway, dt);
  return dt;
}

} // namespace

int main(int argc, char **argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  const options o = parse_options(argc, argv);
  print_problem(o, Kokkos::DefaultExecutionSpace::name());
  const Flow f{o.size};
  outcome end = {};
  double seconds = INFINITY;
  for (int run = 0; run < o.runs; run++) {
    reset(f);
    Kokkos::fence();
    const Kokkos::Timer timer;
    for (end = {}; o.steps > end.steps && END_TIME > end.time; end.steps++) end.time += advance(f, END_TIME - end.time);
    Kokkos::fence();
    seconds = std::min(seconds, timer.seconds());
  }
  return !print_verdict(o, end, download(f.now.a, GHOSTS).data(), download(f.now.d, GHOSTS).data(), seconds);
}
