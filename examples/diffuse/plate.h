/* Heat in a square plate with insulated edges. Plain C, which the kernels admit and the versions in bench/ compile too.
 * Lengths are counted in cells and the diffusivity is 1. Cells run from 1 to `size`, inside a halo of one layer. */
#ifndef DIFFUSE_PLATE_H
#define DIFFUSE_PLATE_H

#ifndef __cplusplus /* the C++ versions have their own, which marks device functions */
#define HELPER static inline
#endif

/* A hot patch in one corner and a warm one in the opposite corner, on a speckled background. */
HELPER double initial_temperature(int j, int i, int size) {
  const double speckle = (j % 101 * (i % 103) + 37 * i + 11 * j) % 97 / 97.0;
  if (3 * i <= size && 2 * j <= size) return 10 + speckle;
  if (2 * i > size && 5 * j > 4 * size) return 4 + speckle;
  return 1 + speckle;
}

/* One row of the matrix of a backward Euler step: what a cell held a time dt ago, given it and its neighbours now. */
HELPER double step_back(double dt, double here, double west, double east, double south, double north) {
  return (1 + 4 * dt) * here - dt * (west + east + south + north);
}

#endif
