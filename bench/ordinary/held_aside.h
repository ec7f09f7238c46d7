/* The kernels that are held aside. Do not profile or tune against them: they show whether what was gained on
 * kernels.h carries over to code that nobody looked at. */
#pragma once

EK_KERNELS_BEGIN

/* A few species in each cell, along the innermost index. */
FOR(relax_species, (j, i, s), (0, n, 0, n, 0, m), ROW_MAJOR, INOUT(double, fraction, (n, n, m), uniform(0, 1)),
    IN(double, rate, (n, n), uniform(0, 0.5)), IN(double, equilibrium, (m), uniform(0.25, 1))) {
  AT(fraction, j, i, s) += AT(rate, j, i) * (AT(equilibrium, s) - AT(fraction, j, i, s));
}

/* A fourth-order step of the wave equation on flat arrays, with `int` subscripts. */
INT_FOR(flat_wave, (k, j, i), (2, n - 2, 2, n - 2, 2, n - 2), ROW_MAJOR, OUT(float, next, (n * n * n)),
        IN(float, u, (n * n * n), uniform(-1, 1)), IN(float, previous, (n * n * n), uniform(-1, 1)),
        IN(float, speed, (n * n * n), uniform(0.125, 0.25))) {
  const int plane = n * n, c = i + n * (j + n * k);
  const float inner = AT(u, c - 1) + AT(u, c + 1) + AT(u, c - n) + AT(u, c + n) + AT(u, c - plane) + AT(u, c + plane);
  const float outer =
      AT(u, c - 2) + AT(u, c + 2) + AT(u, c - 2 * n) + AT(u, c + 2 * n) + AT(u, c - 2 * plane) + AT(u, c + 2 * plane);
  const float laplacian = (16 * inner - outer - 90 * AT(u, c)) / 12;
  AT(next, c) = 2 * AT(u, c) - AT(previous, c) + AT(speed, c) * AT(speed, c) * laplacian;
}

/* A Mie-Gruneisen equation of state, with one branch for compression, one for tension, and a floor. */
FOR(shock_pressure, (i), (0, n), ROW_MAJOR, OUT(double, pressure, (n)), IN(double, density, (n), uniform(0.75, 1.5)),
    IN(double, energy, (n), uniform(0, 0.25)), VALUE(double, slope, 1.5), VALUE(double, gruneisen, 2),
    VALUE(double, least, -0.1)) {
  const double mu = AT(density, i) - 1;
  double p = gruneisen * AT(energy, i);
  if (mu > 0) {
    const double d = 1 - (slope - 1) * mu;
    p += mu * (1 + (1 - 0.5 * gruneisen) * mu) / (d * d);
  } else {
    p += mu;
  }
  if (p < least) p = least;
  AT(pressure, i) = p;
}

BENCH_INLINE float normal_below(float x) { return 0.5F * (1 + erff(x * 0.70710678F)); }

/* The Black-Scholes price of a call. */
FOR(option_price, (i), (0, n), ROW_MAJOR, OUT(float, price, (n)), IN(float, spot, (n), uniform(50, 150)),
    IN(float, strike, (n), uniform(50, 150)), IN(float, years, (n), uniform(0.25, 5)), VALUE(float, interest, 0.03F),
    VALUE(float, volatility, 0.3F)) {
  const float t = AT(years, i), width = volatility * sqrtf(t);
  const float d = (logf(AT(spot, i) / AT(strike, i)) + interest * t) / width + 0.5F * width;
  AT(price, i) = AT(spot, i) * normal_below(d) - AT(strike, i) * expf(-interest * t) * normal_below(d - width);
}

/* Soft-core forces over a neighbour list, within a cut-off. */
FOR(lennard_jones, (i), (0, n), NATIVE, OUT(double, force, (n, 3)), IN(double, x, (n, 3), uniform(0, 3)),
    IN(int, neighbour, (n, m), nearby(m, 300, n)), VALUE(double, cutoff, 2.5)) {
  double fx = 0, fy = 0, fz = 0;
  for (int k = 0; k < m; k++) {
    const int j = AT(neighbour, i, k);
    const double dx = AT(x, i, 0) - AT(x, j, 0), dy = AT(x, i, 1) - AT(x, j, 1), dz = AT(x, i, 2) - AT(x, j, 2);
    const double r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < cutoff * cutoff) {
      const double s2 = 1 / (r2 + 0.5), s6 = s2 * s2 * s2, f = 48 * s6 * (s6 - 0.5) * s2;
      fx += f * dx;
      fy += f * dy;
      fz += f * dz;
    }
  }
  AT(force, i, 0) = fx;
  AT(force, i, 1) = fy;
  AT(force, i, 2) = fz;
}

/* Rain falls down each column, growing in saturated layers and evaporating in the others. */
FOR(rain_column, (i), (0, n), ROW_MAJOR, OUT(double, rain, (m, n)), IN(double, celsius, (m, n), uniform(-20, 30)),
    IN(double, vapour, (m, n), uniform(0, 30))) {
  double falling = 0;
  for (int k = 0; k < m; k++) {
    const double saturated = 6.112 * exp(17.67 * AT(celsius, k, i) / (AT(celsius, k, i) + 243.5));
    if (AT(vapour, k, i) > saturated)
      falling += AT(vapour, k, i) - saturated;
    else
      falling *= AT(vapour, k, i) / saturated;
    AT(rain, k, i) = falling;
  }
}

/* Forward and back substitution with each cell's LU factors. */
FOR(block_solve, (e), (0, n), NATIVE, INOUT(double, x, (n, m), uniform(0, 1)),
    IN(double, lu, (n, m, m), uniform(0.5, 1)), IN(double, b, (n, m), uniform(-1, 1))) {
  for (int i = 0; i < m; i++) {
    double sum = AT(b, e, i);
    for (int j = 0; j < i; j++) sum -= AT(lu, e, i, j) * AT(x, e, j);
    AT(x, e, i) = sum;
  }
  for (int i = m - 1; i >= 0; i--) {
    double sum = AT(x, e, i);
    for (int j = i + 1; j < m; j++) sum -= AT(lu, e, i, j) * AT(x, e, j);
    AT(x, e, i) = sum / AT(lu, e, i, i);
  }
}

FOR(transposed_product, (j), (0, n), ROW_MAJOR, OUT(double, y, (n)), IN(double, a, (m, n), uniform(-1, 1)),
    IN(double, x, (m), uniform(-1, 1))) {
  double sum = 0;
  for (int i = 0; i < m; i++) sum += AT(a, i, j) * AT(x, i);
  AT(y, j) = sum;
}

FOR(bilinear_table, (i), (0, n), ROW_MAJOR, OUT(double, opacity, (n)), IN(double, density, (n), uniform(0, 1)),
    IN(double, temperature, (n), uniform(0, 1)), IN(double, table, (m, m), uniform(1, 2))) {
  const double x = AT(density, i) * (m - 1), y = AT(temperature, i) * (m - 1);
  const int row = (int)x, column = (int)y;
  const double fx = x - row, fy = y - column;
  AT(opacity, i) = (1 - fx) * ((1 - fy) * AT(table, row, column) + fy * AT(table, row, column + 1)) +
                   fx * ((1 - fy) * AT(table, row + 1, column) + fy * AT(table, row + 1, column + 1));
}

/* Cloud-in-cell deposition of unsorted particles on a line of m cells. */
FOR(deposit_charge, (i), (0, n), ROW_MAJOR, SHARED(double, density, (m + 1)), IN(double, x, (n), uniform(0, m)),
    VALUE(double, charge, 0.5)) {
  const int cell = (int)AT(x, i);
  const double f = AT(x, i) - cell;
  ATOMIC_ADD(AT(density, cell), charge * (1 - f));
  ATOMIC_ADD(AT(density, cell + 1), charge * f);
}

EK_KERNELS_END
