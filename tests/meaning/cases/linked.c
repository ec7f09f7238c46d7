/* Helpers and const tables from another file, which has its own idea of the struct and its own static names. */
#include "linked/gas.h"
#include <einkorn/einkorn.h>

EK_KERNELS_INCLUDE("linked/gas.h")
EK_KERNELS_BEGIN

static double scale(double x) { return 3 * x; }

#define PROBE_COUNT 4
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  const gas air = {.density = gas_densities[i], .energy = scale((double)i)};
  const gas hot = gas_heated(air, 2);
  ek_at(got, i) = gas_pressure(&hot);
}

EK_KERNELS_END
