/* The sparse matrix-vector product, over the tiles of csr.h. It is one launch, and a second if there are long rows
 * whose pieces must be joined. Every sum has a fixed order. */
#include "csr.h"

#include <stdlib.h>

EK_KERNELS_BEGIN

enum {
  TEAM_WARPS = 8,
  TEAMS_AT_ONCE = 3, /* on a multiprocessor, which leaves a lane 80 registers */
  MOST_TURNS = 4,
  FEWEST_WAVES = 3,
  BANKS = 16,        /* of shared memory, for double */
  UNROLLED_ROW = 24, /* the mean length from which a CPU unrolls a tile's rows */
  PREFETCHED_ENTRIES = 256,
  MOST_CHUNKS = 1024
};

/* A term's place in scratch. The gaps keep lanes whose rows have an even length out of each other's banks. */
static inline int padded(int k) { return k + (int)((unsigned)k / BANKS); }

/* padded(lane + round * lanes), in a form whose second term is a constant on a GPU. */
static inline int padded_in_round(int lane, int round, int lanes) {
  return lanes % BANKS ? padded(lane + round * lanes) : padded(lane) + round * padded(lanes);
}

/* For a tile of two rows or more, and a number of lanes that is a power of two. */
static inline int log2_lanes_per_row(int lanes, int rows) {
  return rows > lanes ? 0 : ek_leading_zeros32((uint32_t)rows - 1) - ek_leading_zeros32((uint32_t)lanes - 1);
}

static inline bool is_coded(const ek_tiling *A, const ek_tile *tile) { return A->codes.data && tile->shifts[0] >= 0; }

/* It selects, since a subscript would put a GPU's copy of the tile in memory. */
static inline int32_t decode(const ek_tile *tile, int32_t code) {
  const int32_t a = tile->shifts[0], b = tile->shifts[1], c = tile->shifts[2], d = tile->shifts[3];
  const int32_t of_lower = code >= 1 << EK_WINDOW_BITS ? b : a, of_upper = code >= 3 << EK_WINDOW_BITS ? d : c;
  return code + (code >= 2 << EK_WINDOW_BITS ? of_upper : of_lower);
}

/* How a CPU reads a tile: with any stride in x, from its caches, with prefetching, or with that and through the codes.
 * All add in the same order. */
typedef enum reading { STRIDED, CACHED, STREAMED, CODED } reading;

/* Asks for a later element, which may be past the end of its array. */
static inline void prefetch(EK_UNUSED_ const void *element, EK_UNUSED_ size_t size) {
#if !EK_ON_DEVICE
  __builtin_prefetch(
      (const void *)((uintptr_t)element + PREFETCHED_ENTRIES * size)); /* NOLINT(performance-no-int-to-ptr) */
#endif
}

/* FOR_EACH is a loop over a lane's array, unrolled so that the array is in registers. A loop whose length differs among
 * the lanes is unrolled little, since each size of remainder costs the warp a pass. READ gives array[k] as a T. If
 * the matrix is streamed, it leaves the cache first, and x stays. */
#if EK_ON_DEVICE
#define FOR_EACH(j, count) _Pragma("unroll") for (int j = 0; j < (count); j++)
#define UNROLL_LITTLE _Pragma("unroll 4")
#define UNROLL_NOT _Pragma("unroll 1")
#define READ(T, array, k, streamed) ((T)::ek_read_element_(array, k, streamed))
#else
#define FOR_EACH(j, count) for (int j = 0; j < (count); j++)
#define UNROLL_LITTLE
#define UNROLL_NOT
#define READ(T, array, k, streamed) ((void)(streamed), (T)(array)[k])
#endif

EK_KERNELS_END

/* A tile is much more work than the usual item, so the reduction is given more chunks than it would take. */
static ek_policy1 tiles_for_cores(ek_exec *exec, const ek_csr_state *A) {
  const ek_index tiles = A->tiling.tiles.extent[0];
  return ek_with(ek_range(exec, 0, tiles), .chunk = ek_la_divide_up(tiles, MOST_CHUNKS));
}

/* A warp takes several tiles only while that leaves enough teams to fill the GPU a few times over. */
static int turns_for_warps(ek_exec *exec, const ek_csr_state *A) {
  const ek_index turns = A->tiling.tiles.extent[0] * A->lanes / ek_exec_concurrency(exec) / FEWEST_WAVES;
  return turns ? (int)ek_la_min(turns, MOST_TURNS) : 1;
}

static ek_team_policy tiles_for_warps(ek_exec *exec, const ek_csr_state *A, int turns) {
  const int warps = (int)ek_la_min(TEAM_WARPS, ek_team_size_max(exec) / A->lanes);
  const ek_index teams = ek_la_divide_up(A->tiling.tiles.extent[0], warps * turns);
  return ek_with(ek_teams(exec, teams, warps, A->lanes), .min_blocks = TEAMS_AT_ONCE);
}

static ek_team_policy teams_for_long_rows(ek_exec *exec, const ek_csr_state *A) {
  const int widest = TEAM_WARPS * A->lanes;
  return ek_teams(exec, A->long_rows.extent[0], A->most_pieces > widest ? widest : A->lanes, 1);
}

#define TYPED_FILE "spmv_typed.h"
#include "both_types.h"

/* This thread's workspace on the call's queue. It outlives the call, so a graph can record a product. */
static const ek_any_view *workspace(ek_la_call *call, ek_csr_state *A) {
  pthread_mutex_lock(&A->lock);
  ek_csr_workspace *own = A->workspaces;
  while (own && !(own->exec == call->exec && pthread_equal(own->thread, pthread_self()))) own = own->next;
  pthread_mutex_unlock(&A->lock);
  if (own) return &own->sums;

  const ek_any_view shape = ek_any_shape(call->type, ek_la_real_size(call->type), 1, A->tiling.tiles.extent);
  const ek_any_view sums = ek_csr_alloc(call, A, "sums of pieces", shape);
  own = call->status ? NULL : malloc(sizeof *own);
  ek_la_require(call, own != NULL, EK_ERROR_MEMORY, "there is no host memory for a workspace.");
  if (!own) return NULL;
  pthread_mutex_lock(&A->lock);
  *own = (ek_csr_workspace){A->workspaces, call->exec, pthread_self(), sums};
  A->workspaces = own;
  pthread_mutex_unlock(&A->lock);
  return &own->sums;
}

void ek_csr_multiply(ek_la_call *call, ek_csr_state *A, const ek_sparse_product *product) {
  const ek_any_view *const sums = !call->status && A->long_rows.extent[0] ? workspace(call, A) : NULL;
  EK_STEP_OF(call, EK_BY_TYPE(call, multiply)(call->exec, A, product, sums));
}

void ek_csr_read_diagonal(ek_la_call *call, ek_any_view d, const ek_csr_state *A) {
  EK_STEP_OF(call, EK_BY_TYPE(call, read_diagonal)(call->exec, d, A));
}

ek_status ek_spmv_any(ek_exec *exec, ek_any_view y, double alpha, const ek_csr *matrix, ek_any_view x, double beta) {
  ek_la_call call = ek_la_begin("ek_spmv", exec);
  ek_csr_state *const A = ek_csr_input(&call, matrix);
  if (!A) return ek_la_end(&call);
  y = ek_la_output(&call, "y", y, 1);
  x = ek_la_input(&call, "x", x, 1);
  ek_la_require_length(&call, "y", &y, A->matrix.rows, "the rows of the matrix");
  ek_la_require_length(&call, "x", &x, A->matrix.columns, "the columns of the matrix");
  ek_la_require_apart(&call, "y and x", &y, &x);
  ek_la_require_apart(&call, "y and the matrix", &y, &A->matrix.values);
  ek_csr_multiply(&call, A, &(ek_sparse_product){.y = y, .x = x, .alpha = alpha, .beta = beta});
  return ek_la_end(&call);
}

ek_status ek_csr_diagonal_any(ek_exec *exec, ek_any_view d, const ek_csr *matrix) {
  ek_la_call call = ek_la_begin("ek_csr_diagonal", exec);
  const ek_csr_state *const A = ek_csr_input(&call, matrix);
  if (!A) return ek_la_end(&call);
  d = ek_la_output(&call, "d", d, 1);
  ek_la_require_length(&call, "d", &d, ek_la_min(A->matrix.rows, A->matrix.columns), "the diagonal of the matrix");
  ek_la_require_apart(&call, "d and the matrix", &d, &A->matrix.values);
  ek_csr_read_diagonal(&call, d, A);
  return ek_la_end(&call);
}
