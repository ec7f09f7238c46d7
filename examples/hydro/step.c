/* A time step is 21 launches: a reduction that gives its length, and two stages of ten. */
#include "flow.h"

EK_KERNELS_BEGIN

EK_REDUCE(fastest_signal, (j, i), (ek_max(double, fastest)), ek_struct_in(amounts, q)) {
  const double speed = signal_speed(to_primitive(get_conserved(q, j, i)));
  if (speed > *fastest) *fastest = speed;
}

EK_FOR(find_primitives, (j, i), ek_struct(primitives, w), ek_struct_in(amounts, q)) {
  set_primitive(w, j, i, to_primitive(get_conserved(q, j, i)));
}

EK_FOR(find_x_slopes, (j, i), ek_struct(primitives, slope), ek_struct_in(primitives, w)) {
  const primitive west = get_primitive(w, j, i - 1), east = get_primitive(w, j, i + 1);
  set_primitive(slope, j, i, limited_slope(west, get_primitive(w, j, i), east));
}

EK_FOR(find_y_slopes, (j, i), ek_struct(primitives, slope), ek_struct_in(primitives, w)) {
  const primitive south = get_primitive(w, j - 1, i), north = get_primitive(w, j + 1, i);
  set_primitive(slope, j, i, limited_slope(south, get_primitive(w, j, i), north));
}

EK_FOR(find_x_fluxes, (j, i), ek_struct(amounts, flux), ek_struct_in(primitives, w), ek_struct_in(primitives, slope)) {
  const primitive left = extrapolated(get_primitive(w, j, i - 1), get_primitive(slope, j, i - 1), 0.5);
  const primitive right = extrapolated(get_primitive(w, j, i), get_primitive(slope, j, i), -0.5);
  set_conserved(flux, j, i, flux_along_x(left, right));
}

EK_FOR(find_y_fluxes, (j, i), ek_struct(amounts, flux), ek_struct_in(primitives, w), ek_struct_in(primitives, slope)) {
  const primitive below = extrapolated(get_primitive(w, j - 1, i), get_primitive(slope, j - 1, i), 0.5);
  const primitive above = extrapolated(get_primitive(w, j, i), get_primitive(slope, j, i), -0.5);
  set_conserved(flux, j, i, flux_along_y(below, above));
}

EK_FOR(apply_fluxes, (j, i), ek_struct(amounts, to), ek_struct_in(amounts, from), ek_struct_in(amounts, flux_x),
       ek_struct_in(amounts, flux_y), ek_value(double, rate)) {
  const conserved west = get_conserved(flux_x, j, i), east = get_conserved(flux_x, j, i + 1);
  const conserved south = get_conserved(flux_y, j, i), north = get_conserved(flux_y, j + 1, i);
  set_conserved(to, j, i, updated(get_conserved(from, j, i), rate, west, east, south, north));
}

EK_KERNELS_END

/* Sets `to` to f->now plus what the fluxes of `state` carry in a time dt. */
static void stage(const flow *f, amounts to, amounts state, double dt) {
  ek_exec *exec = f->exec;
  const int n = f->size;
  find_primitives(ek_range2(exec, 0, n, 0, n), f->gas, state);
  reflect_at_walls(f);
  find_x_slopes(ek_range2(exec, 0, n, -1, n + 1), f->slope_x, f->gas);
  find_y_slopes(ek_range2(exec, -1, n + 1, 0, n), f->slope_y, f->gas);
  find_x_fluxes(ek_range2(exec, 0, n, 0, n + 1), f->flux_x, f->gas, f->slope_x);
  find_y_fluxes(ek_range2(exec, 0, n + 1, 0, n), f->flux_y, f->gas, f->slope_y);
  apply_fluxes(ek_range2(exec, 0, n, 0, n), to, f->now, f->flux_x, f->flux_y, dt * n);
}

double advance(const flow *f, double longest) {
  double fastest;
  fastest_signal(ek_range2(f->exec, 0, f->size, 0, f->size), &fastest, f->now);
  const double dt = lesser(longest, COURANT / (fastest * f->size));
  stage(f, f->halfway, f->now, dt / 2);
  stage(f, f->now, f->halfway, dt);
  return dt;
}
