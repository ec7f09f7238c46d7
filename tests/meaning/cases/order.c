/* C leaves the order of arguments open, and the device takes the host compiler's. */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

static int next(int *state) { return *state = *state * 5 % 17; }
static int digits(int a, int b, int c) { return a * 10000 + b * 100 + c; }

#define PROBE_COUNT 3
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  int state = (int)i + 1;
  ek_at(got, i) = digits(next(&state), next(&state), next(&state));
}

EK_KERNELS_END
