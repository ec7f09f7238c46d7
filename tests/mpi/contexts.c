/* Runs on the mock driver with two GPUs, of which the first is the default. It moves views on the second, and stands
 * between the library and MPI to see that the second's context is current whenever MPI may touch them. */
#include <dlfcn.h>
#include <einkorn/einkorn.h>
#include <einkorn/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_GPU = 1, SECOND_GPU = 2 }; /* the mock's contexts */
static const intptr_t *current;

static void expect(intptr_t context, const char *where) {
  if (!current || *current == context) return;
  fprintf(stderr, "The wrong context is current in %s.\n", where);
  exit(EXIT_FAILURE);
}

#define WATCH(name, parameters, ...) \
  int name parameters {              \
    expect(SECOND_GPU, #name);       \
    if (current) puts(#name);        \
    return P##name(__VA_ARGS__);     \
  }
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
WATCH(MPI_Send, (const void *p, int n, MPI_Datatype t, int r, int tag, MPI_Comm c), p, n, t, r, tag, c)
WATCH(MPI_Recv, (void *p, int n, MPI_Datatype t, int r, int tag, MPI_Comm c, MPI_Status *s), p, n, t, r, tag, c, s)
WATCH(MPI_Isend, (const void *p, int n, MPI_Datatype t, int r, int tag, MPI_Comm c, MPI_Request *q), p, n, t, r, tag, c,
      q)
WATCH(MPI_Irecv, (void *p, int n, MPI_Datatype t, int r, int tag, MPI_Comm c, MPI_Request *q), p, n, t, r, tag, c, q)
WATCH(MPI_Bcast, (void *p, int n, MPI_Datatype t, int root, MPI_Comm c), p, n, t, root, c)
WATCH(MPI_Wait, (MPI_Request * q, MPI_Status *s), q, s)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  ek_mpi_init(MPI_COMM_SELF);
  ek_exec *second = NULL;
  ek_exec_create(&second, "cuda:1");
  ek_scope_begin();
  ek_view(int64_t, 1) out, in, ids;
  ek_alloc(&out, "out", second, 2), ek_alloc(&in, "in", second, 2), ek_alloc(&ids, "ids", ek_host_exec(), 2);
  ek_mpi_ghosts *ghosts = NULL; /* both ids are 0, so the second row is a ghost of the first */
  ek_mpi_ghosts_create(&ghosts, second, ids, 1, MPI_COMM_SELF);
  current = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "mock_current_context");

  ek_mpi_request *request = NULL;
  ek_mpi_isend(&request, out, 0, 0, MPI_COMM_SELF);
  ek_mpi_recv(in, 0, 0, MPI_COMM_SELF);
  ek_mpi_wait(&request);
  ek_mpi_irecv(&request, in, 0, 0, MPI_COMM_SELF);
  ek_mpi_send(out, 0, 0, MPI_COMM_SELF);
  ek_mpi_wait(&request);
  ek_mpi_broadcast(out, 0, MPI_COMM_SELF);
  ek_mpi_ghosts_begin(ghosts, out);
  ek_mpi_ghosts_end(ghosts);
  expect(FIRST_GPU, "the program afterwards");

  current = NULL;
  ek_mpi_ghosts_destroy(ghosts);
  ek_scope_end();
  ek_exec_destroy(second);
  ek_finalize();
  return MPI_Finalize();
}
