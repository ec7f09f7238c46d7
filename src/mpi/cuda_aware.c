/* Whether MPI may be given device memory. ek_mpi_set_cuda_aware decides, or else the setting, or else MPI itself. */
#include "call.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { UNKNOWN = -1 };
static atomic_int chosen = UNKNOWN, claimed = UNKNOWN;

/* Open MPI 4's query says only whether it was built with CUDA. The support is then switched on or off at run time by
 * the MCA parameter opal_cuda_support, whose value is in the exported variable of that name. */
static bool open_mpi_has_cuda_off(void) {
  const bool *const enabled = dlsym(RTLD_DEFAULT, "opal_cuda_support");
  return enabled && !*enabled;
}

/* The queries are extensions, so they are looked up and not linked. MPICH's own comes first, because in MPICH 3.4, the
 * base of Cray's, the other may fail an assertion. Cray's variable serves where there is neither. */
static bool claims_cuda(void) {
  enum { CUDA = 0 }; /* MPIX_GPU_SUPPORT_CUDA */
  int supported = 0;
  int (*const query_gpu)(int, int *) = dlsym(RTLD_DEFAULT, "MPIX_GPU_query_support");
  if (query_gpu) return query_gpu(CUDA, &supported) == MPI_SUCCESS && supported;
  int (*const query)(void) = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
  if (query) return query() == 1 && !open_mpi_has_cuda_off();
  const char *const enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
  return enabled && !strcmp(enabled, "1");
}

void ek_mpi_set_cuda_aware(bool aware) { chosen = aware; }

bool ek_mpi_cuda_aware(void) {
  int aware = chosen;
  if (aware == UNKNOWN) aware = ek_switch_setting_("mpi-cuda");
  if (aware != UNKNOWN) return aware;
  if (claimed == UNKNOWN && ek_mpi_is_running()) claimed = claims_cuda();
  return claimed == 1;
}

bool ek_mpi_reaches(const ek_exec *exec) {
  return !ek_exec_is_device(exec) || (!strncmp(ek_exec_name(exec), "cuda", strlen("cuda")) && ek_mpi_cuda_aware());
}
