/* Starting Einkorn under MPI. The ranks of a machine divide its GPUs and processors, and an error aborts all ranks. */
#include "call.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_PROCESSORS = 8192 };

void ek_mpi_errors_abort(ek_status status, const char *message, void *context) {
  if (!ek_mpi_is_running()) {
    ek_errors_exit(status, message, context);
    return;
  }
  fflush(stdout);
  fprintf(stderr, "einkorn: rank %d: %s\n", ek_mpi_rank(MPI_COMM_WORLD), message);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* Finds this rank's number on its machine, and the greatest number of ranks whose affinity masks include any one of
 * its processors. */
static ek_status find_sharing(ek_sharing *sharing, MPI_Comm comm) {
  cpu_set_t mask[MAX_PROCESSORS / CPU_SETSIZE];
  const bool known = sched_getaffinity(0, sizeof mask, mask) == 0;
  unsigned short own[MAX_PROCESSORS], ranks[MAX_PROCESSORS];
  for (size_t p = 0; p < MAX_PROCESSORS; p++) own[p] = !known || CPU_ISSET_S(p, sizeof mask, mask);

  MPI_Comm machine = MPI_COMM_NULL;
  ek_status status = ek_mpi_check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  if (status) return status;
  sharing->local_rank = ek_mpi_rank(machine);
  status = ek_mpi_check(MPI_Allreduce(own, ranks, MAX_PROCESSORS, MPI_UNSIGNED_SHORT, MPI_SUM, machine));
  for (size_t p = 0; p < MAX_PROCESSORS && !status; p++)
    if (own[p] && ranks[p] > sharing->sharers) sharing->sharers = ranks[p];
  MPI_Comm_free(&machine);
  return status;
}

static ek_status start(int *argc, char **argv, MPI_Comm comm) {
  ek_sharing sharing = {0};
  const ek_status status = find_sharing(&sharing, comm);
  if (!status && ek_is_initialized() && sharing.local_rank == 1)
    fputs("einkorn: warning: Einkorn was started before ek_mpi_init, so the ranks of this machine keep the GPU and "
          "the threads that they have. Call ek_mpi_init in place of ek_init.\n",
          stderr);
  return status ? status : ek_init_shared(argc, argv, sharing);
}

ek_status(ek_mpi_init_with_flags)(int *argc, char **argv, MPI_Comm comm) {
  ek_set_error_handler(ek_mpi_errors_abort, NULL);
  EK_MPI_COLLECTIVE("ek_mpi_init", comm, start(argc, argv, comm));
}

ek_status ek_mpi_init(MPI_Comm comm) { return ek_mpi_init_with_flags(NULL, NULL, comm); }
