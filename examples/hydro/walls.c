/* Solid walls. Each ghost cell is the mirror image of a cell inside. */
#include "flow.h"

EK_KERNELS_BEGIN

EK_FOR(west_wall, (j), ek_struct(primitives, w)) {
  for (int k = 0; k < GHOSTS; k++) set_primitive(w, j, -1 - k, mirrored_x(get_primitive(w, j, k)));
}

EK_FOR(east_wall, (j), ek_struct(primitives, w), ek_value(int, n)) {
  for (int k = 0; k < GHOSTS; k++) set_primitive(w, j, n + k, mirrored_x(get_primitive(w, j, n - 1 - k)));
}

EK_FOR(south_wall, (i), ek_struct(primitives, w)) {
  for (int k = 0; k < GHOSTS; k++) set_primitive(w, -1 - k, i, mirrored_y(get_primitive(w, k, i)));
}

EK_FOR(north_wall, (i), ek_struct(primitives, w), ek_value(int, n)) {
  for (int k = 0; k < GHOSTS; k++) set_primitive(w, n + k, i, mirrored_y(get_primitive(w, n - 1 - k, i)));
}

EK_KERNELS_END

void reflect_at_walls(const flow *f) {
  const ek_policy1 edge = ek_range(f->exec, 0, f->size);
  west_wall(edge, f->gas);
  east_wall(edge, f->gas, f->size);
  south_wall(edge, f->gas);
  north_wall(edge, f->gas, f->size);
}
