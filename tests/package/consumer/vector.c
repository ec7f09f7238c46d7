/* Fails unless the build line gave this file einkorn-vector's maths, loops and flags. */
#include <einkorn/einkorn.h>
#include <math.h>

#ifndef __NO_MATH_ERRNO__
#error "-fno-math-errno is missing"
#endif

EK_KERNELS_BEGIN
EK_REDUCE(differences, (int i), (ek_sum(int, count))) { *count += tanh(0.001 * i) != ek_tanh(0.001 * i); }
EK_KERNELS_END

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  int count = -1;
  differences(ek_range(ek_default_exec(), 0, 5000), &count);
  return ek_finalize() || count != 0;
}
