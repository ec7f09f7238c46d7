/* mpi_checks runs every check of the MPI library. With an argument it plays a part for a script instead:
 *
 *   probe    exits with 77 if the back end or NVRTC is missing, and needs no mpiexec
 *   where    each rank prints its processor, its host threads and the arguments that are left
 *   aware    prints whether MPI counts as CUDA-aware
 *   mixed    the first rank broadcasts a view, and the others receive it through plain MPI
 *   fatal    the last rank fails while the others wait for it */
#include "checks.h"

#include <stdio.h>
#include <stdlib.h>

int rank, ranks;

void check_failed(const char *what, const char *file, int line) {
  fprintf(stderr, "%s:%d: rank %d of %d: %s is false. The last error: %s\n", file, line, rank, ranks, what,
          ek_last_error());
  MPI_Abort(WORLD, EXIT_FAILURE);
  abort();
}

double sample(int64_t a, int64_t b, int64_t c) {
  const uint64_t bits = ((uint64_t)a * 1000003 + (uint64_t)b) * 0x9E3779B97F4A7C15 + (uint64_t)c * 0xBF58476D1CE4E5B9;
  return (double)((bits ^ bits >> 29) * 0x94D049BB133111EB >> 44);
}

matrix make_matrix(int kind, ek_index rows, ek_index columns) {
  const bool strided = kind == STRIDED || kind == STRIDED_ON_HOST;
  ek_options options = {.layout = kind == LEFT ? EK_LEFT : EK_RIGHT, .dual = kind == DUAL};
  if (kind == ON_HOST || kind == STRIDED_ON_HOST) options.space = EK_HOST;
  if (kind == PINNED || kind == SHARED) options.space = kind == PINNED ? EK_PINNED : EK_SHARED;
  matrix m;
  ek_alloc_with(&m, "matrix", options, rows + strided, strided ? 2 * columns : columns);
  if (strided) ek_slice(&m, m, EK_SPAN(1, rows + 1), EK_STEP(0, 2 * columns, 2));
  return m;
}

matrix on_host(matrix m) {
  matrix copy = make_matrix(ON_HOST, m.extent[0], m.extent[1]);
  ek_copy(copy, m);
  return copy;
}

void fill_matrix(matrix m, int64_t seed) {
  const matrix source = make_matrix(ON_HOST, m.extent[0], m.extent[1]);
  for (ek_index i = 0; i < m.extent[0]; i++)
    for (ek_index j = 0; j < m.extent[1]; j++) ek_at(source, i, j) = sample(seed, i, j);
  matrix moved;
  ek_mirror_to(&moved, ek_default_exec(), source);
  ek_copy_on(ek_default_exec(), m, moved);
}

/* CTest has applied the stricter rule of support/require.c already. This one is for running the scripts by hand. */
static void skip_if_unavailable(ek_status status, const char *message, void *context) {
  const char *const backend = getenv("EINKORN_BACKEND");
  const bool optional =
      getenv("EINKORN_VERIFY") || (backend && (strstr(backend, "cuda") || strstr(backend, "hip") ||
                                               strstr(backend, "opencl") || strstr(backend, "openmp")));
  if (status != EK_ERROR_UNAVAILABLE || !optional) ek_errors_exit(status, message, context);
  printf("Skipped: %s\n", message);
  exit(77);
}

/* Starts the back end and launches a kernel, which a verify run needs NVRTC for. */
static int probe(void) {
  ek_set_error_handler(skip_if_unavailable, NULL);
  ek_init(NULL, NULL);
  ek_scope_begin();
  fill_matrix(make_matrix(STRIDED, 2, 2), 0);
  ek_scope_end();
  return (int)ek_finalize();
}

static void broadcast_to_plain_mpi(void) {
  double value = 7 + rank;
  ek_view(double, 1) wrapped;
  ek_wrap(&wrapped, &value, EK_HOST, EK_RIGHT, 1);
  if (rank == 0)
    ek_mpi_broadcast(wrapped, 0, WORLD);
  else
    MPI_Bcast(&value, 1, MPI_DOUBLE, 0, WORLD);
  printf("%g\n", value);
}

int main(int argc, char **argv) {
  const char *const part = argc > 1 ? argv[1] : "";
  if (!strcmp(part, "probe")) return probe();
  CHECK_FAILS(ek_mpi_init(WORLD), EK_ERROR_STATE, "after MPI_Init");
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  ek_mpi_init_with_flags(&argc, argv, WORLD);

  if (!strcmp(part, "where")) {
    printf("%d %s %d %d\n", rank, ek_exec_name(ek_default_exec()), ek_exec_concurrency(ek_host_exec()), argc - 2);
  } else if (!strcmp(part, "aware")) {
    puts(ek_mpi_cuda_aware() ? "yes" : "no");
  } else if (!strcmp(part, "mixed")) {
    broadcast_to_plain_mpi();
  } else if (!strcmp(part, "fatal")) {
    if (rank == ranks - 1) make_matrix(PLAIN, -1, 1);
    MPI_Barrier(WORLD);
  } else {
    /* With a CUDA-aware MPI, both ways. */
    for (int round = ek_mpi_cuda_aware(); round >= 0; round--) {
      ek_mpi_set_cuda_aware(round);
      ek_scope_begin();
      check_messages();
      check_exchanges();
      ek_fuse_begin(ek_default_exec()); /* what the checks leave queued is then held */
      check_messages();
      check_exchanges();
      ek_fuse_end(ek_default_exec());
      ek_scope_end();
      if (rank == 0)
        printf("passed on %d ranks of %s%s\n", ranks, ek_exec_name(ek_default_exec()), round ? ", CUDA-aware" : "");
    }
    ek_memory_usage usage;
    for (ek_space space = EK_HOST; space <= EK_SHARED; space++) CHECK(!ek_memory_query(&usage, space) && !usage.live);
  }
  ek_finalize();
  MPI_Finalize();
  return 0;
}
