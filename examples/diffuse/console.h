/* What diffuse reads from its command line and what it prints. The versions in bench/ link this too. */
#ifndef DIFFUSE_CONSOLE_H
#define DIFFUSE_CONSOLE_H

#include <stdbool.h>

/* In one time step. No --dt that is allowed needs as many. */
enum { MOST_ITERATIONS = 10000 };

typedef struct options {
  int size, steps, runs;
  double dt, tolerance;
} options;

/* Exits after --help, and after a message if the arguments are wrong. */
options parse_options(int argc, char **argv);

void print_problem(options o, const char *processor);

/* `temperature` has size × size cells, row by row. Returns whether it agrees with the exact solution. */
bool print_verdict(options o, long iterations, const double *temperature, double seconds);

#endif
