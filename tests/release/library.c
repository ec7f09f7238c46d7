/* A shared library of the program's, with a kernel that reads a global that the program sets. */
#include "shared.h"

EK_KERNELS_BEGIN
EK_REDUCE(sum_shifted, (i), (ek_sum(long, total))) { *total += shifted(i); }
EK_KERNELS_END

long library_sum_shifted(ek_index count) {
  long total = 0;
  sum_shifted(ek_range(ek_default_exec(), 0, count), &total);
  return total;
}
