/* The command line and the verdict of hydro. */
#include "console.h"

#include "../common/flags.h"
#include "tube.h"

#define ROUNDING_TOLERANCE 1e-11

options parse_options(int argc, char **argv) {
  options o = {.size = 256, .steps = 1000000, .runs = 2};
  const flag flags[] = {
      {"--size", "cells along each edge", 16, 30000, .whole = &o.size}, /* so that an int counts the cells */
      {"--steps", "stop after this many time steps, if that is before the end", 1, 1e9, .whole = &o.steps},
      {"--runs", "solve the problem this often, and report the quickest", 1, 1e6, .whole = &o.runs},
      {0},
  };
  parse_flags("hydro", "Runs a shock tube at an angle across a square, and checks it against the exact solution.",
              flags, argc, argv);
  return o;
}

void print_problem(options o, const char *processor) {
  printf("back end    %s\n", processor);
  printf("cells       %d x %d\n", o.size, o.size);
  fflush(stdout);
}

/* The change in the mean mass plus that in the mean energy. Summing row by row keeps the rounding small. */
static double drift(int size, const double *mass, const double *energy) {
  double mass_change = 0, energy_change = 0;
  for (int j = 0; j < size; j++) {
    double row_mass = 0, row_energy = 0;
    for (int i = 0; i < size; i++) {
      const conserved start = initial_state(j, i, size);
      row_mass += mass[j * size + i] - start.mass;
      row_energy += energy[j * size + i] - start.energy;
    }
    mass_change += row_mass, energy_change += row_energy;
  }
  return (fabs(mass_change) + fabs(energy_change)) / size / size;
}

/* The error in the density, integrated along the tube, with lengths counted in cells. */
static double tube_error(int size, double time, const double *mass) {
  const tube_solution middle = solve_tube();
  double sum = 0;
  for (int j = 0; j < size; j++)
    for (int i = 0; i < size; i++)
      if (fabs(NORMAL_X * centre(j, size) - NORMAL_Y * centre(i, size)) < TUBE_RADIUS)
        sum += fabs(mass[j * size + i] - exact_density(middle, along_tube(j, i, size) / time));
  return sum / (2 * TUBE_RADIUS * size);
}

bool print_verdict(options o, outcome end, const double *mass, const double *energy, double seconds) {
  /* A second-order scheme smears the contact over a number of cells that grows as the cube root of the steps. */
  const double error = tube_error(o.size, end.time, mass), bound = 0.25 + 0.125 * cbrt(end.steps);
  const double lost = drift(o.size, mass, energy);
  const bool right = error <= bound && lost <= ROUNDING_TOLERANCE;
  printf("steps       %d\n", end.steps);
  printf("time        %.9e\n", end.time);
  printf("drift       %.1e\n", lost);
  printf("error       %.9e (%s)\n", error, right ? "correct" : "WRONG");
  printf("seconds     %.6f\n", seconds);
  return right;
}
