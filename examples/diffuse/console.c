/* The command line and the verdict of diffuse. */
#include "console.h"

#include "../common/flags.h"
#include "waves.h"

#include <float.h>

options parse_options(int argc, char **argv) {
  options o = {.size = 512, .steps = 10, .runs = 2, .dt = 10, .tolerance = 1e-10};
  const flag flags[] = {
      {"--size", "cells along each edge", 1, 30000, .whole = &o.size}, /* so that an int counts the cells */
      {"--steps", "time steps", 1, 1e6, .whole = &o.steps},
      {"--dt", "the time step, where an explicit one could be 0.25", 1e-3, 1e4, .real = &o.dt},
      {"--tolerance", "a step ends when its residual has fallen by this factor", 1e-15, 1e-2, .real = &o.tolerance},
      {"--runs", "solve the problem this often, and report the quickest", 1, 1e6, .whole = &o.runs},
      {0},
  };
  parse_flags("diffuse", "Conducts heat through a plate by implicit steps, and checks it against the exact solution.",
              flags, argc, argv);
  return o;
}

void print_problem(options o, const char *processor) {
  printf("back end    %s\n", processor);
  printf("cells       %d x %d\n", o.size, o.size);
  fflush(stdout);
}

/* A step's error is at most its last residual. Its first is at most 8 dt times the temperature, which never grows. */
bool print_verdict(options o, long iterations, const double *temperature, double seconds) {
  const comparison found = compare_waves(temperature, o.size, o.steps, o.dt);
  const bool right = found.error <= o.steps * (1 + 8 * o.dt) * (o.tolerance + 64 * DBL_EPSILON);
  printf("iterations  %ld\n", iterations);
  printf("contrast    %.9e\n", found.contrast);
  printf("error       %.3e (%s)\n", found.error, right ? "correct" : "WRONG");
  printf("seconds     %.6f\n", seconds);
  return right;
}
