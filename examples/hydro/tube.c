/* The exact shock tube: a rarefaction runs into the dense gas, and a contact and a shock into the thin. */
#include "tube.h"

#define MU ((GAMMA - 1) / (GAMMA + 1))

/* The velocity of the dense gas once it has expanded to that pressure, and of the thin gas once it is shocked to it. */
static double behind_rarefaction(double pressure) {
  const primitive dense = undisturbed(-1);
  return 2 * sound_speed(dense) / (GAMMA - 1) * (1 - pow(pressure / dense.pressure, (GAMMA - 1) / (2 * GAMMA)));
}

static double behind_shock(double pressure) {
  const primitive thin = undisturbed(1);
  return (pressure - thin.pressure) * sqrt((1 - MU) / (thin.density * (pressure + MU * thin.pressure)));
}

/* Bisects for the pressure at which the two agree. */
tube_solution solve_tube(void) {
  double low = undisturbed(1).pressure, high = undisturbed(-1).pressure;
  for (int k = 0; k < 60; k++) {
    const double middle = (low + high) / 2;
    if (behind_rarefaction(middle) > behind_shock(middle))
      low = middle;
    else
      high = middle;
  }
  return (tube_solution){low, behind_shock(low)};
}

double exact_density(tube_solution middle, double speed) {
  const primitive dense = undisturbed(-1), thin = undisturbed(1);
  if (speed < middle.velocity) {
    const double c = sound_speed(dense), in_fan = (1 - MU) * (c + speed);
    const double velocity = fmin(fmax(in_fan, 0), middle.velocity);
    return dense.density * pow(1 - (GAMMA - 1) / 2 * velocity / c, 2 / (GAMMA - 1));
  }
  const double shocked = thin.density * (middle.pressure + MU * thin.pressure) / (MU * middle.pressure + thin.pressure);
  const double shock_speed = middle.velocity * shocked / (shocked - thin.density);
  return speed < shock_speed ? shocked : thin.density;
}
