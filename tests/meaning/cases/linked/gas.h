#ifndef GAS_H
#define GAS_H

typedef struct gas {
  double density, energy;
} gas;

extern const double gas_densities[];

gas gas_heated(gas state, double by);
double gas_pressure(const gas *state);

#endif
