/* An ideal gas. Plain C, which the kernels admit and the versions in bench/ compile too. */
#ifndef HYDRO_GAS_H
#define HYDRO_GAS_H

#include <math.h>

#ifndef __cplusplus /* the C++ versions have their own, which marks device functions */
#define HELPER static inline
#endif

#define GAMMA 1.4

/* u and v are the velocity along x and y. */
typedef struct primitive {
  double density, u, v, pressure;
} primitive;

/* Amounts in a unit of volume, or their fluxes. */
typedef struct conserved {
  double mass, momentum_x, momentum_y, energy;
} conserved;

HELPER conserved to_conserved(primitive w) {
  const double kinetic = 0.5 * w.density * (w.u * w.u + w.v * w.v);
  const conserved q = {w.density, w.density * w.u, w.density * w.v, w.pressure * (1 / (GAMMA - 1)) + kinetic};
  return q;
}

HELPER primitive to_primitive(conserved q) {
  const double volume = 1 / q.mass, u = q.momentum_x * volume, v = q.momentum_y * volume;
  const primitive w = {q.mass, u, v, (GAMMA - 1) * (q.energy - 0.5 * (q.momentum_x * u + q.momentum_y * v))};
  return w;
}

HELPER double sound_speed(primitive w) { return sqrt(GAMMA * w.pressure / w.density); }

/* The gas as it looks in a mirror that stands across x, or across y. */
HELPER primitive mirrored_x(primitive w) {
  w.u = -w.u;
  return w;
}

HELPER primitive mirrored_y(primitive w) {
  w.v = -w.v;
  return w;
}

#endif
