/* Preloaded, this makes any MPI answer as an Open MPI 4 that was built with CUDA. The variable MOCK_CUDA_SUPPORT stands
 * for the MCA parameter that switches the support on. */
#include <stdbool.h>
#include <stdlib.h>

bool opal_cuda_support;

int MPIX_Query_cuda_support(void);
int MPIX_Query_cuda_support(void) {
  opal_cuda_support = getenv("MOCK_CUDA_SUPPORT"); /* only now, because a real Open MPI sets it in MPI_Init */
  return 1;
}
