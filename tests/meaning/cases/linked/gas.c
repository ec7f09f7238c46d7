#include "gas.h"
#include <einkorn/einkorn.h>

EK_KERNELS_INCLUDE("gas.h")
EK_KERNELS_BEGIN

const double gas_densities[] = {1.25, 0.5, 8, 0.125};

static double scale(double x) { return x / 2; }

gas gas_heated(gas state, double by) { return state.energy += by, state; }
double gas_pressure(const gas *state) { return scale(state->density * state->energy); }

EK_KERNELS_END
