/* Running a chain. */
#ifndef EK_TESTS_FUSION_RUN_H
#define EK_TESTS_FUSION_RUN_H

#include "chain.h"

typedef enum manner { UNFUSED, FUSED, AS_GRAPHS, AS_GRAPHS_WHILE_FUSING } manner;

/* Everything that a run leaves. The caller frees `arrays`, which holds them one after another in C's order. */
typedef struct outcome {
  double *arrays;
  double scalars[SCALARS];
  int counts[BINS];
  uint64_t seen; /* a digest of what the host read on the way */
} outcome;

outcome run_chain(const chain *c, manner how);

/* The rest is for the files that do the operations. */
typedef struct world {
  const chain *chain;
  ek_exec *exec;
  ek_any_view arrays[ARRAYS];
  ek_view(double, 1) scalars;
  ek_view(int, 1) counts, order; /* `order` is a permutation of the cells */
  uint64_t seen;
  double last_seen; /* which goes into the values of later launches */
} world;

/* An operation at one repeat. */
typedef struct launch {
  operation op;
  world *world;
  ek_exec *exec;
  int array; /* that `to` is of */
  ek_any_view to, x, y;
  ek_view(double, 0) scalar, into;
  double *on_host;
} launch;

#define RESULT(l) ((l)->into.data ? ek_into((l)->into) : (l)->on_host)

#define DECLARE_OPERANDS(l, R)               \
  ek_view(double, R) to, x, y;               \
  assert_ok(ek_view_from_any(&to, (l)->to)); \
  assert_ok(ek_view_from_any(&x, (l)->x));   \
  assert_ok(ek_view_from_any(&y, (l)->y))

ek_status launch_on_box(const launch *l);
ek_status launch_on_plane(const launch *l);
ek_status launch_on_edge(const launch *l);
ek_status launch_on_flat(const launch *l);
ek_status call_from_host(const launch *l);

ek_any_view allocate_array(const world *w, int array);
void note_seen(world *w, double value);

#endif
