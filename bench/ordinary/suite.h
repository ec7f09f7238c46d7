/* The ordinary suite: its kernels and their sizes, and what a side must supply to run them. */
#pragma once

#include "array.h"
#include "harness.h"

#ifdef __cplusplus
extern "C" {
#endif

/* X(name, n on a CPU, n on a GPU, m) */
#define ORDINARY_KERNELS(X)                 \
  X(stream_2d, 3600, 4000, 0)               \
  X(stream_3d, 200, 256, 0)                 \
  X(residual_norm, 2048, 2560, 0)           \
  X(flat_diffusion, 512, 3000, 0)           \
  X(heat_3d, 160, 256, 0)                   \
  X(limited_advection, 1024, 3000, 0)       \
  X(short_rows, 1 << 14, 1 << 19, 30)       \
  X(ideal_gas, 1 << 20, 1 << 23, 0)         \
  X(reaction_rates, 1 << 19, 1 << 23, 0)    \
  X(great_circle, 1 << 19, 1 << 23, 0)      \
  X(pair_forces, 1 << 13, 1 << 18, 512)     \
  X(row_sweep, 1 << 14, 1 << 17, 100)       \
  X(tridiagonal, 20000, 200000, 60)         \
  X(block_product, 1 << 16, 1 << 19, 5)     \
  X(matrix_product, 300, 1000, 0)           \
  X(neighbour_gather, 1 << 18, 1 << 20, 32) \
  X(sparse_rows, 1 << 18, 1 << 20, 16)      \
  X(table_search, 1 << 18, 1 << 22, 10000)  \
  X(histogram, 1 << 19, 1 << 21, 4096)      \
  X(contended_add, 1 << 16, 1 << 20, 64)

/* Kernels that nobody tunes for, so that they show whether a gain carries over. */
#define ORDINARY_HELD_ASIDE(X)             \
  X(relax_species, 500, 1500, 5)           \
  X(flat_wave, 128, 256, 0)                \
  X(shock_pressure, 1 << 20, 1 << 23, 0)   \
  X(option_price, 1 << 19, 1 << 23, 0)     \
  X(lennard_jones, 1 << 16, 1 << 19, 48)   \
  X(rain_column, 10000, 200000, 60)        \
  X(block_solve, 1 << 16, 1 << 19, 7)      \
  X(transposed_product, 8000, 40000, 500)  \
  X(bilinear_table, 1 << 20, 1 << 23, 300) \
  X(deposit_charge, 1 << 19, 1 << 21, 1 << 18)

typedef enum ordinary_layout {
  ROW_MAJOR,  /* The last index is contiguous on every side. */
  NATIVE,     /* The first index is the item's. It is contiguous on a GPU, and the last one is on a CPU. */
  UNSPECIFIED /* What a user gets without asking: ROW_MAJOR in Einkorn, and NATIVE in its peers. */
} ordinary_layout;

/* One kernel at one size. */
typedef struct ordinary_problem {
  int n, m;
  int bounds[6]; /* the start and the end of each index */
  ordinary_layout layout;
  double total; /* where a side leaves the result of a SUM */
} ordinary_problem;

/* A side runs a kernel by allocating its arrays, attaching them in the order of the parameters, and then launching
 * while ordinary_repeat is true. That fills the arrays, times the launches, and checks one more on fresh data. */
typedef void ordinary_runner(ordinary_problem *problem);
void ordinary_attach(ordinary_problem *problem, void *data, bool first_fastest);
bool ordinary_repeat(ordinary_problem *problem);

typedef struct ordinary_side {
  bool gpu;
  void (*fence)(void); /* NULL if all work is synchronous */
  void (*fill)(void *data, ordinary_array array);
  void (*download)(void *host, void *data, size_t bytes); /* needed only on a GPU */
  ordinary_runner *copy;                                  /* the side's bulk copy of n doubles: to, and then from */
  ordinary_runner *const *kernels;                        /* ORDINARY_RUNNERS */
} ordinary_side;

#define ORDINARY_RUNNER(name, ...) run_##name,
#define ORDINARY_RUNNERS ORDINARY_KERNELS(ORDINARY_RUNNER) ORDINARY_HELD_ASIDE(ORDINARY_RUNNER)

/* As bench_main. */
int ordinary_main(const ordinary_side *side, int argc, char **argv);

#ifdef __cplusplus
}
#endif
