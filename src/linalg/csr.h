/* What the library keeps for a sparse matrix. Its handle is an ek_object, which holds every view here and frees the
 * state. Only the values and the list of workspaces change once it is made. */
#ifndef EK_LINALG_CSR_H
#define EK_LINALG_CSR_H

#include "call.h"

#include <pthread.h>

EK_KERNELS_BEGIN

/* A vector of 32-bit or of 64-bit integers, with the other member all zeros. Setting a matrix up is not worth a kernel
 * for each width, and the product reads no offsets. */
EK_STRUCT(ek_integers, ek_inout(int32_t, 1, narrow), ek_inout(int64_t, 1, wide))

static inline ek_index ek_integer(ek_integers v, ek_index i) {
  return v.wide.data ? ek_at(v.wide, i) : ek_at(v.narrow, i);
}

static inline void ek_set_integer(ek_integers v, ek_index i, ek_index value) {
  if (v.wide.data)
    ek_at(v.wide, i) = value;
  else
    ek_at(v.narrow, i) = (int32_t)value;
}

enum { EK_WINDOWS = 4, EK_WINDOW_BITS = 14 };

/* The product's unit of work, for one CPU thread or one warp: some whole rows, or a piece of one long row. Tiles have
 * about equally many entries however uneven the rows are.
 *
 * In a stencil, or a mesh that is numbered for locality, a few windows of columns cover all of a tile's entries. Each
 * entry then has a code of 16 bits: its window, and its place in that. Reading the codes in place of the indices saves
 * a sixth of the bytes for double, and a quarter for float. */
typedef struct ek_tile {
  _Alignas(16) ek_index first; /* entry */
  int32_t row;                 /* the first */
  uint16_t entries, rows;      /* a piece has no rows */
  int32_t shifts[EK_WINDOWS];  /* from a code in each window to its column; with no codes, the first is negative */
} ek_tile;
EK_VIEW_TYPES(ek_tile)

/* A row that is cut into pieces, whose tiles follow one another. */
typedef struct ek_long_row {
  ek_index first_tile;
  int32_t row, pieces;
} ek_long_row;
EK_VIEW_TYPES(ek_long_row)

/* `ends` says where each row ends, counted from its tile's first entry. `codes` is all zeros if too few tiles have any.
 */
EK_STRUCT(ek_tiling, ek_in(ek_tile, 1, tiles), ek_in(uint16_t, 1, ends), ek_in(uint16_t, 1, codes),
          ek_in(int32_t, 1, indices))

enum {
  EK_LANE_ENTRIES = 12, /* on a GPU, the most for each lane in a tile of several rows */
  EK_LANE_ROWS = 2,
  EK_CORE_ROWS = 512,               /* on a CPU, the most in a tile */
  EK_UNCACHED_ENTRIES = 1 << 20,    /* a CPU is taken to read a matrix of so many from memory, */
  EK_GPU_UNCACHED_ENTRIES = 1 << 22 /* and a GPU one of so many */
};

EK_KERNELS_END

/* The sums of the pieces of long rows, between a product's two launches. Each queue and thread has its own. */
typedef struct ek_csr_workspace {
  struct ek_csr_workspace *next;
  const ek_exec *exec;
  pthread_t thread;
  ek_any_view sums;
} ek_csr_workspace;

typedef struct ek_csr_state_ {
  ek_csr matrix;

  /* Entry e is the sum of the triplets order[starts[e]] up to order[starts[e + 1]]. All zeros without triplets. */
  ek_any_view order, starts;

  ek_tiling tiling;
  int lanes;     /* that share a tile: a warp's, or 1 on a CPU */
  int tile_rows; /* the most in one tile */
  ek_view(ek_long_row, 1) long_rows;
  int most_pieces;

  pthread_mutex_t lock;
  ek_csr_workspace *workspaces;
} ek_csr_state;

ek_integers ek_integers_of(ek_any_view view);

/* Starts a matrix of the call's type, which the call owns until ek_csr_end. NULL if the call fails. */
ek_csr_state *ek_csr_begin(ek_la_call *call, ek_index rows, ek_index columns);

/* A new view that lives as long as the matrix, with arbitrary contents. */
ek_any_view ek_csr_alloc(ek_la_call *call, const ek_csr_state *A, const char *label, ek_any_view shape);

/* Cuts a matrix that has its three arrays into tiles, ends the call, and hands the matrix over if all went well. */
ek_status ek_csr_end(ek_la_call *call, ek_csr *out, ek_csr_state *A);

/* The state of a live matrix, and of one that the call's queue can also use. NULL if the call fails. */
ek_csr_state *ek_csr_state_of(ek_la_call *call, const ek_csr *A);
ek_csr_state *ek_csr_input(ek_la_call *call, const ek_csr *A);

/* assemble.c. Makes a matrix from views that have been checked, and ends the call. */
typedef struct ek_triplets {
  ek_index rows, columns;
  ek_any_view i, j, values;
  bool wide;       /* the offsets have 64 bits even if they need not */
  bool refillable; /* the matrix remembers the triplets' order */
} ek_triplets;
ek_status ek_csr_from_triplets(ek_la_call *call, ek_csr *out, const ek_triplets *given);

/* tiles.c */
void ek_csr_cut(ek_la_call *call, ek_csr_state *A);

/* spmv.c. y = alpha A x + beta y. If `dot` is not NULL, beta is 0, w is contiguous, and it receives w . y as a launch's
 * result would. */
typedef struct ek_sparse_product {
  ek_any_view y, x, w;
  double alpha, beta, *dot;
} ek_sparse_product;
void ek_csr_multiply(ek_la_call *call, ek_csr_state *A, const ek_sparse_product *product);
void ek_csr_read_diagonal(ek_la_call *call, ek_any_view d, const ek_csr_state *A);

#endif
