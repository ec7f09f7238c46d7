/* Insulated edges. */
#ifndef DIFFUSE_HALO_H
#define DIFFUSE_HALO_H

#include "vectors.h"

/* Gives each cell of the halo the value of its neighbour inside, so that no heat crosses between them. */
void update_halo(ek_exec *exec, field x, int size);

#endif
