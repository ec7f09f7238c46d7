/* The arrays and their initial values. */
#include "flow.h"

#include "tube.h"

EK_KERNELS_INCLUDE("tube.h")

EK_KERNELS_BEGIN

EK_FOR(fill_tube, (int j, int i), ek_struct(amounts, q), ek_value(int, size)) {
  set_conserved(q, j, i, initial_state(j, i, size));
}

EK_KERNELS_END

static ek_view(double, 2) make_field(const flow *f, const char *label) {
  const ek_index extent = f->size + 2 * GHOSTS;
  ek_view(double, 2) field;
  ek_alloc_with(&field, label, EK_OPTIONS(.exec = f->exec, .begin = {-GHOSTS, -GHOSTS}), extent, extent);
  return field;
}

static amounts make_amounts(const flow *f, const char *label) {
  return (amounts){make_field(f, label), make_field(f, label), make_field(f, label), make_field(f, label)};
}

static primitives make_primitives(const flow *f, const char *label) {
  return (primitives){make_field(f, label), make_field(f, label), make_field(f, label), make_field(f, label)};
}

flow make_flow(ek_exec *exec, int size) {
  flow f = {.exec = exec, .size = size};
  f.now = make_amounts(&f, "now");
  f.halfway = make_amounts(&f, "halfway");
  f.flux_x = make_amounts(&f, "x flux");
  f.flux_y = make_amounts(&f, "y flux");
  f.gas = make_primitives(&f, "gas");
  f.slope_x = make_primitives(&f, "x slope");
  f.slope_y = make_primitives(&f, "y slope");
  return f;
}

void reset_flow(const flow *f) { fill_tube(ek_range2(f->exec, 0, f->size, 0, f->size), f->now, f->size); }
