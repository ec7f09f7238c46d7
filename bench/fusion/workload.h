/* What einkorn-bench-fusion times: a step that is repeated, on arrays of pseudo-random numbers. */
#pragma once

#include <einkorn/einkorn.h>

enum { MOST_VIEWS = 4 };

/* The views that a workload does not use stay all zeros. The caller's scope owns the others. */
typedef struct state {
  ek_exec *exec;
  ek_index n; /* the length of a vector, or of a grid's edge */
  ek_view(double, 1) vector[MOST_VIEWS];
  ek_view(double, 2) grid[MOST_VIEWS];
  ek_view(int, 1) order;
  double result; /* of the last reduction */
} state;

/* Each of these adds that many random views to the state. */
void make_vectors(state *s, int count);
void make_grids(state *s, int count);

/* chain.c */
void make_chain(state *s);
void chain_step(state *s);
void chain_by_hand(state *s);

/* stencils.c */
void make_wave(state *s);
void wave_step(state *s);
void make_sweeps(state *s);
void sweeps_step(state *s);

/* unfusable.c */
void make_gathers(state *s);
void gathers_step(state *s);
void make_waits(state *s);
void fenced_step(state *s);
void reduced_step(state *s);
