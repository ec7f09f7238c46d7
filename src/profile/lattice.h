/* Lattices of integers, which are the elements that one subscript reaches in one launch, and the size of their
 * union. */
#ifndef EK_PROFILE_LATTICE_H
#define EK_PROFILE_LATTICE_H

#include "frontend/footprint.h"

enum { EK_LATTICE_RANK = EK_AXIS_LIMIT + EK_MAX_RANK };

/* The values of first + k[0] * stride[0] + k[1] * stride[1] + ..., where each k runs from 0 up to its count. */
typedef struct ek_lattice {
  int64_t first;
  int rank;
  struct ek_lattice_axis {
    int64_t stride, count;
  } axes[EK_LATTICE_RANK];
} ek_lattice;

typedef enum ek_lattice_fit { EK_LATTICE_SAME, EK_LATTICE_LARGER, EK_LATTICE_OVERFLOWS } ek_lattice_fit;

/* Rewrites a lattice whose counts are positive, so that each stride exceeds the whole span of the axes before it. Where
 * axes overlap unevenly, that fills some gaps. */
ek_lattice_fit ek_lattice_normalise(ek_lattice *lattice);

/* How many integers lie in any of these normalised lattices; -1 if their strides fit too badly to say quickly. */
int64_t ek_lattice_union_size(const ek_lattice *lattices, int count);

#endif
