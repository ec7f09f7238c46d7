/* Sod's shock tube, laid at an angle across a unit square with solid walls, so that the gas moves along both axes. */
#ifndef HYDRO_TUBE_H
#define HYDRO_TUBE_H

#include "gas.h"

/* The diaphragm passes through the centre, and this is its normal. */
#define NORMAL_X 0.8
#define NORMAL_Y 0.6

/* Until this time, the walls disturb nothing that is this near the tube's axis. */
#define END_TIME 0.15
#define TUBE_RADIUS 0.15

/* The position of a cell's centre along x or y, from the middle of the square. */
HELPER double centre(int cell, int size) { return (cell + 0.5) / size - 0.5; }

HELPER double along_tube(int j, int i, int size) { return NORMAL_X * centre(i, size) + NORMAL_Y * centre(j, size); }

/* The gas at rest, at a distance from the diaphragm. */
HELPER primitive undisturbed(double distance) {
  const primitive dense = {1, 0, 0, 1}, thin = {0.125, 0, 0, 0.1};
  return distance < 0 ? dense : thin;
}

/* The diaphragm is spread over one cell, which keeps it from being a staircase. */
HELPER conserved initial_state(int j, int i, int size) {
  const double ramp = 0.5 + along_tube(j, i, size) * size, part = ramp < 0 ? 0 : ramp > 1 ? 1 : ramp;
  const conserved dense = to_conserved(undisturbed(-1)), thin = to_conserved(undisturbed(1));
  const conserved q = {dense.mass + part * (thin.mass - dense.mass), 0, 0,
                       dense.energy + part * (thin.energy - dense.energy)};
  return q;
}

/* The exact solution of the Riemann problem. */
typedef struct tube_solution {
  double pressure, velocity; /* between the rarefaction and the shock */
} tube_solution;

tube_solution solve_tube(void);

/* The density where the distance from the diaphragm, over the time, is `speed`. */
double exact_density(tube_solution middle, double speed);

#endif
