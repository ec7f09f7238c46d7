/* What hydro reads from its command line and what it prints. The versions in bench/ link this too. */
#ifndef HYDRO_CONSOLE_H
#define HYDRO_CONSOLE_H

#include <stdbool.h>

typedef struct options {
  int size, steps, runs;
} options;

typedef struct outcome {
  int steps;
  double time;
} outcome;

/* Exits after --help, and after a message if the arguments are wrong. */
options parse_options(int argc, char **argv);

void print_problem(options o, const char *processor);

/* Each array has size × size cells, row by row. Returns whether the run kept its mass and energy, and followed the
 * exact solution. */
bool print_verdict(options o, outcome end, const double *mass, const double *energy, double seconds);

#endif
