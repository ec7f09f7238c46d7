/* Backward Euler steps, each solved by conjugate gradients. */
#ifndef DIFFUSE_SOLVER_H
#define DIFFUSE_SOLVER_H

#include "vectors.h"

typedef struct solver {
  ek_exec *exec;
  int size;
  ek_policy2 cells;
  field temperature, r, p, q; /* the residual, the search direction, and the matrix times p */
} solver;

/* The caller's scope owns the views. */
solver make_solver(ek_exec *exec, int size);

void reset_temperature(const solver *s);

/* Takes one time step, and returns the number of iterations. */
int advance(const solver *s, double dt, double tolerance);

#endif
