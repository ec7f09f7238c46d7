/* Projects the initial and the final temperature on cosine waves. */
#include "waves.h"

#include "plate.h"

#include <math.h>
#include <stdlib.h>

enum { WAVES = 8 }; /* along each axis */

#define PI 3.14159265358979323846

/* The phase that wave k gains from one cell to the next. The first four are the longest that fit. */
static double wave_number(int k, int size) {
  const int half_periods = k < 4 ? k : size >> 2 * (WAVES - 1 - k);
  return PI * (half_periods < size ? half_periods : size - 1) / size;
}

static double decay(int ky, int kx, int size, int steps, double dt) {
  return pow(1 + dt * (4 - 2 * cos(wave_number(ky, size)) - 2 * cos(wave_number(kx, size))), -steps);
}

comparison compare_waves(const double *temperature, int size, int steps, double dt) {
  double(*wave)[WAVES] = malloc((size_t)size * sizeof *wave);
  if (!wave) abort();
  for (int i = 0; i < size; i++)
    for (int k = 0; k < WAVES; k++) wave[i][k] = cos(wave_number(k, size) * (i + 0.5));

  double before[WAVES][WAVES] = {{0}}, after[WAVES][WAVES] = {{0}}, squares_before = 0;
  for (int j = 0; j < size; j++) {
    double row_before[WAVES] = {0}, row_after[WAVES] = {0};
    for (int i = 0; i < size; i++) {
      const double first = initial_temperature(j + 1, i + 1, size), last = temperature[j * size + i];
      for (int k = 0; k < WAVES; k++) row_before[k] += wave[i][k] * first, row_after[k] += wave[i][k] * last;
      squares_before += first * first;
    }
    for (int ky = 0; ky < WAVES; ky++)
      for (int kx = 0; kx < WAVES; kx++) {
        before[ky][kx] += wave[j][ky] * row_before[kx];
        after[ky][kx] += wave[j][ky] * row_after[kx];
      }
  }
  free(wave);

  double worst = 0, variance = 0;
  for (int ky = 0; ky < WAVES; ky++)
    for (int kx = 0; kx < WAVES; kx++) {
      const double error = fabs(after[ky][kx] - decay(ky, kx, size, steps, dt) * before[ky][kx]);
      if (error > worst || isnan(error)) worst = error;
    }
  const double mean = after[0][0] / size / size;
  for (int cell = 0; cell < size * size; cell++) variance += (temperature[cell] - mean) * (temperature[cell] - mean);
  return (comparison){worst / size / sqrt(squares_before), sqrt(variance) / size};
}
