/* The finite-volume scheme at one cell or face: limited linear profiles, and the HLL flux between two of them. */
#ifndef HYDRO_SCHEME_H
#define HYDRO_SCHEME_H

#include "gas.h"

enum { GHOSTS = 2 }; /* layers of cells outside each wall */

/* The fraction of a cell that signals may cross in a step, along x and y together. */
#define COURANT 0.8

HELPER double lesser(double a, double b) { return a < b ? a : b; }
HELPER double greater(double a, double b) { return a > b ? a : b; }

HELPER double signal_speed(primitive w) { return fabs(w.u) + fabs(w.v) + 2 * sound_speed(w); }

/* The monotonised central limiter. */
HELPER double limited(double before, double here, double after) {
  const double back = 2 * (here - before), ahead = 2 * (after - here), central = 0.5 * (after - before);
  return greater(0, lesser(central, lesser(back, ahead))) + lesser(0, greater(central, greater(back, ahead)));
}

/* The change across the middle one of three cells in a line. */
HELPER primitive limited_slope(primitive a, primitive b, primitive c) {
  const primitive slope = {limited(a.density, b.density, c.density), limited(a.u, b.u, c.u), limited(a.v, b.v, c.v),
                           limited(a.pressure, b.pressure, c.pressure)};
  return slope;
}

/* The gas at `offset` cells from a cell's centre. */
HELPER primitive extrapolated(primitive w, primitive slope, double offset) {
  const primitive there = {w.density + offset * slope.density, w.u + offset * slope.u, w.v + offset * slope.v,
                           w.pressure + offset * slope.pressure};
  return there;
}

/* The flux along x through a face with these states on its two sides. */
HELPER conserved flux_along_x(primitive left, primitive right) {
  const double c_left = sound_speed(left), c_right = sound_speed(right);
  const double slow = lesser(0, lesser(left.u - c_left, right.u - c_right));
  const double fast = greater(0, greater(left.u + c_left, right.u + c_right));
  const double scale = 1 / (fast - slow), of_left = fast * scale, of_right = -slow * scale;
  const double a = of_left * (left.u - slow), b = of_right * (right.u - fast);
  const double p_left = of_left * left.pressure, p_right = of_right * right.pressure;
  const conserved l = to_conserved(left), r = to_conserved(right);
  const conserved flux = {a * l.mass + b * r.mass, a * l.momentum_x + b * r.momentum_x + p_left + p_right,
                          a * l.momentum_y + b * r.momentum_y,
                          a * l.energy + b * r.energy + p_left * left.u + p_right * right.u};
  return flux;
}

HELPER conserved flux_along_y(primitive below, primitive above) {
  const primitive left = {below.density, below.v, below.u, below.pressure};
  const primitive right = {above.density, above.v, above.u, above.pressure};
  const conserved turned = flux_along_x(left, right);
  const conserved flux = {turned.mass, turned.momentum_y, turned.momentum_x, turned.energy};
  return flux;
}

/* A cell after these fluxes have crossed its faces. `rate` is the time over the cell's width. */
HELPER conserved updated(conserved q, double rate, conserved west, conserved east, conserved south, conserved north) {
  q.mass += rate * (west.mass - east.mass + south.mass - north.mass);
  q.momentum_x += rate * (west.momentum_x - east.momentum_x + south.momentum_x - north.momentum_x);
  q.momentum_y += rate * (west.momentum_y - east.momentum_y + south.momentum_y - north.momentum_y);
  q.energy += rate * (west.energy - east.energy + south.energy - north.energy);
  return q;
}

#endif
