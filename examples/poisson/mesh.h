/* An unstructured mesh of triangles. */
#ifndef POISSON_MESH_H
#define POISSON_MESH_H

#include <einkorn/einkorn.h>

typedef struct mesh {
  ek_view(double, 2) points; /* x and y of each */
  ek_view(int, 2) triangles; /* three points each, anticlockwise */
  int interior;              /* the points from this one on are on the boundary */
} mesh;

/* A five-petalled region of radius about 1, covered by so many rings of triangles. The views are dual. */
mesh make_mesh(ek_exec *exec, int rings);

#endif
