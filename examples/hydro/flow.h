/* The state of the simulation. Cell (j, i) is in row j and column i, and face (j, i) is its west or south side. */
#ifndef HYDRO_FLOW_H
#define HYDRO_FLOW_H

#include "scheme.h"

#include <einkorn/einkorn.h>

EK_KERNELS_INCLUDE("gas.h")
EK_KERNELS_INCLUDE("scheme.h")

EK_KERNELS_BEGIN

EK_STRUCT(primitives, ek_inout(double, 2, density), ek_inout(double, 2, u), ek_inout(double, 2, v),
          ek_inout(double, 2, pressure))

EK_STRUCT(amounts, ek_inout(double, 2, mass), ek_inout(double, 2, momentum_x), ek_inout(double, 2, momentum_y),
          ek_inout(double, 2, energy))

static inline primitive get_primitive(primitives w, ek_index j, ek_index i) {
  return (primitive){ek_at(w.density, j, i), ek_at(w.u, j, i), ek_at(w.v, j, i), ek_at(w.pressure, j, i)};
}

static inline void set_primitive(primitives w, ek_index j, ek_index i, primitive value) {
  ek_at(w.density, j, i) = value.density;
  ek_at(w.u, j, i) = value.u;
  ek_at(w.v, j, i) = value.v;
  ek_at(w.pressure, j, i) = value.pressure;
}

static inline conserved get_conserved(amounts q, ek_index j, ek_index i) {
  return (conserved){ek_at(q.mass, j, i), ek_at(q.momentum_x, j, i), ek_at(q.momentum_y, j, i), ek_at(q.energy, j, i)};
}

static inline void set_conserved(amounts q, ek_index j, ek_index i, conserved value) {
  ek_at(q.mass, j, i) = value.mass;
  ek_at(q.momentum_x, j, i) = value.momentum_x;
  ek_at(q.momentum_y, j, i) = value.momentum_y;
  ek_at(q.energy, j, i) = value.energy;
}

EK_KERNELS_END

/* Every view runs from -GHOSTS up to size + GHOSTS in both directions. */
typedef struct flow {
  ek_exec *exec;
  int size;
  amounts now, halfway, flux_x, flux_y;
  primitives gas, slope_x, slope_y;
} flow;

/* The caller's scope owns the views. */
flow make_flow(ek_exec *exec, int size);

/* Puts the gas at rest on both sides of the diaphragm. */
void reset_flow(const flow *f);

/* Fills the ghost cells of f->gas. */
void reflect_at_walls(const flow *f);

/* One step of the midpoint rule, as long as is stable but at most `longest`. Returns its length. */
double advance(const flow *f, double longest);

#endif
