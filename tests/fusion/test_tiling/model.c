/* Making models. Most random launches are those of a grid code, and the rest bend one of its rules. */
#include "model.h"

static launch *add_launch(model *m, int rank) {
  assert_true(m->count < MOST_LAUNCHES);
  m->launches[m->count] = (launch){.rank = rank};
  return &m->launches[m->count++];
}

static cell_access *add_access(launch *l, int array, bool writes) {
  l->accesses[l->access_count] = (cell_access){array, writes, {{0, 1, 0}, {1, 1, 0}, {2, 1, 0}}};
  return &l->accesses[l->access_count++];
}

launch *add_stencil(model *m, int to, int from, int reach) {
  launch *const l = add_launch(m, m->rank);
  add_access(l, to, true);
  add_access(l, from, false);
  for (int d = 0; d < m->rank; d++) {
    l->extent[d] = m->extent[d];
    if (reach) add_access(l, from, false)->at[d].offset = -reach;
    if (reach) add_access(l, from, false)->at[d].offset = reach;
  }
  return l;
}

static void add_face_access(launch *l, int array, bool writes, int dimension, ek_index at) {
  cell_access *const access = add_access(l, array, writes);
  for (int d = dimension; d < 3; d++) access->at[d].loop = d > dimension ? d - 1 : 0;
  access->at[dimension] = (subscript){0, 0, at};
}

launch *add_face(model *m, int array, int dimension, ek_index to, ek_index from) {
  launch *const l = add_launch(m, m->rank - 1);
  for (int d = 0; d < l->rank; d++) l->extent[d] = m->extent[d + (d >= dimension)];
  add_face_access(l, array, true, dimension, to);
  add_face_access(l, array, false, dimension, from);
  return l;
}

static int below(ek_test_rng *rng, ek_index limit) { return (int)ek_test_between(rng, 0, limit); }

/* A wall or a periodic boundary, at one end or both. */
static void add_boundary(model *m, ek_test_rng *rng, int array) {
  const int d = below(rng, m->rank), end = below(rng, 2), periodic = below(rng, 3) == 0;
  const ek_index outside[] = {-1, m->extent[d]}, inside[] = {0, m->extent[d] - 1};
  launch *const l = add_face(m, array, d, outside[end], inside[end ^ periodic]);
  if (below(rng, 4)) return;
  add_face_access(l, array, true, d, outside[!end]);
  add_face_access(l, array, false, d, inside[!end ^ periodic]);
}

/* One loop over all of the cells, margins included, which runs the last subscript past its bounds. */
static void flatten(const model *m, launch *l) {
  l->rank = 1;
  for (int d = 1; d < m->rank; d++) l->extent[0] *= m->extent[d] + 2 * (ek_index)MARGIN;
  for (cell_access *access = l->accesses; access < l->accesses + l->access_count; access++)
    for (int d = 0; d < m->rank; d++) access->at[d].loop = 0, access->at[d].factor = d == m->rank - 1;
}

static void bend(const model *m, ek_test_rng *rng, launch *l) {
  const int d = below(rng, 2);
  cell_access *const one = &l->accesses[below(rng, l->access_count)], *const end = l->accesses + l->access_count;
  switch (below(rng, 9)) {
  case 0: flatten(m, l); break;
  case 1: l->reduces = true; break;
  case 2: one->array = ARRAYS; break;
  case 3: one->at[d] = (subscript){d, -1, m->extent[d] - 1}; break;
  case 4: one->at[d] = (subscript){0, 0, below(rng, m->extent[d])}; break;
  case 5: l->extent[d] = 1 + below(rng, l->extent[d]); break;
  case 6: /* a coarser grid */
    l->extent[d] /= 2;
    for (cell_access *access = l->accesses + below(rng, 2); access < end; access++) access->at[d].factor = 2;
    break;
  case 7: /* backwards */
    for (cell_access *access = l->accesses; access < end; access++)
      access->at[d].factor = -1, access->at[d].offset += m->extent[d] - 1;
    break;
  default: /* the two outer loops change places */
    l->extent[0] = m->extent[1], l->extent[1] = m->extent[0];
    for (cell_access *access = l->accesses; access < end; access++) access->at[0].loop = 1, access->at[1].loop = 0;
  }
}

model random_model(uint64_t seed) {
  ek_test_rng rng = {seed};
  model m = {.rank = 2 + (below(&rng, 3) == 0), .threads = 1 + below(&rng, 7)};
  m.extent[0] = 4 + below(&rng, m.rank == 2 ? 120 : 40), m.extent[1] = 4 + below(&rng, 12), m.extent[2] = 2;
  for (const int count = 2 + below(&rng, 14); m.count < count;) {
    const int to = below(&rng, ARRAYS), kind = below(&rng, 8);
    if (kind == 0 && m.count) {
      m.launches[m.count] = m.launches[below(&rng, m.count)];
      m.count++;
    } else if (kind < 4) {
      add_boundary(&m, &rng, to);
    } else {
      launch *const l = add_stencil(&m, to, (to + 1 + below(&rng, ARRAYS - 1)) % ARRAYS, below(&rng, 3));
      if (below(&rng, 3) == 0) bend(&m, &rng, l);
    }
  }
  return m;
}
