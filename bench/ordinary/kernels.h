/* The ordinary kernels, in the notation of notation.h. Each is written the plain way, and stays so: when one is slow,
 * the library changes. */
#pragma once

EK_KERNELS_BEGIN

/* Streaming and stencils */

/* The new search direction of conjugate gradients, on a grid with a halo of two. */
FOR(stream_2d, (j, i), (2, n + 2, 2, n + 2), ROW_MAJOR, INOUT(double, p, (n + 4, n + 4), uniform(-1, 1)),
    IN(double, r, (n + 4, n + 4), uniform(-1, 1)), VALUE(double, beta, 0.75)) {
  AT(p, j, i) = beta * AT(p, j, i) + AT(r, j, i);
}

FOR(stream_3d, (k, j, i), (0, n, 0, n, 0, n), ROW_MAJOR, OUT(double, next, (n, n, n)),
    IN(double, u, (n, n, n), uniform(-1, 1)), IN(double, rate, (n, n, n), uniform(-1, 1)), VALUE(double, dt, 0.1)) {
  AT(next, k, j, i) = AT(u, k, j, i) + dt * AT(rate, k, j, i);
}

SUM(residual_norm, (j, i), (1, n - 1, 1, n - 1), ROW_MAJOR, IN(double, u, (n, n), uniform(-1, 1)),
    IN(double, previous, (n, n), uniform(-1, 1))) {
  const double change = AT(u, j, i) - AT(previous, j, i);
  *total += change * change;
}

/* An implicit diffusion operator on flat arrays, with `int` subscripts. */
INT_FOR(flat_diffusion, (j, i), (1, n - 1, 1, n - 1), ROW_MAJOR, OUT(double, w, (n * n)),
        IN(double, p, (n * n), uniform(-1, 1)), IN(double, kx, (n * n), uniform(1, 2)),
        IN(double, ky, (n * n), uniform(1, 2))) {
  const int c = i + j * n;
  const double west = AT(kx, c), east = AT(kx, c + 1), south = AT(ky, c), north = AT(ky, c + n);
  AT(w, c) = (1 + west + east + south + north) * AT(p, c) - (west * AT(p, c - 1) + east * AT(p, c + 1)) -
             (south * AT(p, c - n) + north * AT(p, c + n));
}

FOR(heat_3d, (k, j, i), (1, n - 1, 1, n - 1, 1, n - 1), ROW_MAJOR, OUT(double, next, (n, n, n)),
    IN(double, t, (n, n, n), uniform(0, 1)), VALUE(double, alpha, 0.125)) {
  const double around = AT(t, k, j, i - 1) + AT(t, k, j, i + 1) + AT(t, k, j - 1, i) + AT(t, k, j + 1, i) +
                        AT(t, k - 1, j, i) + AT(t, k + 1, j, i);
  AT(next, k, j, i) = AT(t, k, j, i) + alpha * (around - 6 * AT(t, k, j, i));
}

BENCH_INLINE double van_leer(double left, double right) {
  if (left * right <= 0) return 0;
  return 2 * left * right / (left + right);
}

/* The upwind flux through a face, with a limited slope. */
FOR(limited_advection, (j, i), (0, n, 2, n - 1), ROW_MAJOR, OUT(double, flux, (n, n)),
    IN(double, q, (n, n), uniform(0, 1)), IN(double, u, (n, n), uniform(-1, 1)), VALUE(double, courant, 0.4)) {
  const double speed = AT(u, j, i), jump = AT(q, j, i) - AT(q, j, i - 1);
  double face;
  if (speed > 0)
    face = AT(q, j, i - 1) + 0.5 * (1 - courant * speed) * van_leer(AT(q, j, i - 1) - AT(q, j, i - 2), jump);
  else
    face = AT(q, j, i) - 0.5 * (1 + courant * speed) * van_leer(jump, AT(q, j, i + 1) - AT(q, j, i));
  AT(flux, j, i) = speed * face;
}

FOR(short_rows, (j, i), (0, n, 1, m - 1), ROW_MAJOR, OUT(double, smooth, (n, m)),
    IN(double, a, (n, m), uniform(0, 1))) {
  AT(smooth, j, i) = 0.25 * AT(a, j, i - 1) + 0.5 * AT(a, j, i) + 0.25 * AT(a, j, i + 1);
}

/* Roots and transcendentals */

FOR(ideal_gas, (i), (0, n), ROW_MAJOR, OUT(double, pressure, (n)), OUT(double, sound_speed, (n)),
    IN(double, density, (n), uniform(0.5, 2)), IN(double, energy, (n), uniform(1, 3)), VALUE(double, ratio, 1.4)) {
  const double p = (ratio - 1) * AT(density, i) * AT(energy, i);
  AT(pressure, i) = p;
  AT(sound_speed, i) = sqrt(ratio * p / AT(density, i));
}

/* A modified Arrhenius rate, and its reverse from the equilibrium constant. */
FOR(reaction_rates, (i), (0, n), ROW_MAJOR, OUT(double, net, (n)), IN(double, temperature, (n), uniform(800, 2500)),
    IN(double, fuel, (n), uniform(0, 1)), VALUE(double, exponent, 0.7), VALUE(double, activation, 8000)) {
  const double t = AT(temperature, i);
  const double forward = pow(t, exponent) * exp(-activation / t);
  const double equilibrium = exp(1.5 * log(t) - 12 + 3000 / t);
  AT(net, i) = forward * (AT(fuel, i) - (1 - AT(fuel, i)) / equilibrium);
}

/* The haversine distance from each point to one. */
FOR(great_circle, (i), (0, n), ROW_MAJOR, OUT(double, distance, (n)), IN(double, latitude, (n), uniform(-1.5, 1.5)),
    IN(double, longitude, (n), uniform(-2, 2)), VALUE(double, latitude0, 0.9), VALUE(double, longitude0, 0.2)) {
  const double north = sin(0.5 * (AT(latitude, i) - latitude0)), east = sin(0.5 * (AT(longitude, i) - longitude0));
  const double h = north * north + cos(latitude0) * cos(AT(latitude, i)) * east * east;
  AT(distance, i) = 2 * 6371 * atan2(sqrt(h), sqrt(1 - h));
}

/* The softened pull of m sources, each with a position and a mass, on each of n bodies. */
FOR(pair_forces, (i), (0, n), ROW_MAJOR, OUT(float, force, (3, n)), IN(float, x, (3, n), uniform(0, 1)),
    IN(float, source, (m, 4), uniform(0, 1)), VALUE(float, softening, 0.01F)) {
  float fx = 0, fy = 0, fz = 0;
  for (int s = 0; s < m; s++) {
    const float dx = AT(source, s, 0) - AT(x, 0, i), dy = AT(source, s, 1) - AT(x, 1, i);
    const float dz = AT(source, s, 2) - AT(x, 2, i);
    const float r = sqrtf(dx * dx + dy * dy + dz * dz + softening);
    const float pull = AT(source, s, 3) / (r * r * r);
    fx += pull * dx;
    fy += pull * dy;
    fz += pull * dz;
  }
  AT(force, 0, i) = fx;
  AT(force, 1, i) = fy;
  AT(force, 2, i) = fz;
}

/* Recurrences and small dense algebra */

/* Radiation through the m layers of each column, which lie along the last index. */
FOR(row_sweep, (i), (0, n), UNSPECIFIED, OUT(double, intensity, (n, m)), IN(double, opacity, (n, m), uniform(0, 0.5)),
    IN(double, emission, (n, m), uniform(0, 1))) {
  double beam = 1;
  for (int k = 0; k < m; k++) {
    beam = beam * (1 - AT(opacity, i, k)) + AT(emission, i, k);
    AT(intensity, i, k) = beam;
  }
}

/* The Thomas algorithm down each column, whose levels lie along the first index. */
FOR(tridiagonal, (i), (0, n), ROW_MAJOR, INOUT(double, x, (m, n), uniform(0, 1)),
    INOUT(double, upper, (m, n), uniform(0, 1)), IN(double, diagonal, (m, n), uniform(3, 4)),
    IN(double, rhs, (m, n), uniform(-1, 1)), VALUE(double, coupling, -1)) {
  AT(upper, 0, i) = coupling / AT(diagonal, 0, i);
  AT(x, 0, i) = AT(rhs, 0, i) / AT(diagonal, 0, i);
  for (int k = 1; k < m; k++) {
    const double inverse = 1 / (AT(diagonal, k, i) - coupling * AT(upper, k - 1, i));
    AT(upper, k, i) = coupling * inverse;
    AT(x, k, i) = (AT(rhs, k, i) - coupling * AT(x, k - 1, i)) * inverse;
  }
  for (int k = m - 2; k >= 0; k--) AT(x, k, i) -= AT(upper, k, i) * AT(x, k + 1, i);
}

FOR(block_product, (e), (0, n), NATIVE, OUT(double, c, (n, m, m)), IN(double, a, (n, m, m), uniform(-1, 1)),
    IN(double, b, (n, m, m), uniform(-1, 1))) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < m; k++) sum += AT(a, e, i, k) * AT(b, e, k, j);
      AT(c, e, i, j) = sum;
    }
}

FOR(matrix_product, (i, j), (0, n, 0, n), ROW_MAJOR, OUT(double, c, (n, n)), IN(double, a, (n, n), uniform(-1, 1)),
    IN(double, b, (n, n), uniform(-1, 1))) {
  double sum = 0;
  for (int k = 0; k < n; k++) sum += AT(a, i, k) * AT(b, k, j);
  AT(c, i, j) = sum;
}

/* Indirect access */

FOR(neighbour_gather, (i), (0, n), NATIVE, OUT(double, laplacian, (n)), IN(double, u, (n), uniform(-1, 1)),
    IN(int, neighbour, (n, m), nearby(m, 250, n))) {
  double sum = 0;
  for (int k = 0; k < m; k++) sum += AT(u, AT(neighbour, i, k)) - AT(u, i);
  AT(laplacian, i) = sum;
}

/* A matrix in compressed rows, of 1 to 2m - 1 entries each, times a vector. */
FOR(sparse_rows, (i), (0, n), ROW_MAJOR, OUT(double, y, (n)), IN(int, start, (n + 1), rising(m)),
    IN(int, column, ((n + 1) * m), nearby(m, 2000, n)), IN(double, entry, ((n + 1) * m), uniform(-1, 1)),
    IN(double, x, (n), uniform(-1, 1))) {
  double sum = 0;
  for (int k = AT(start, i); k < AT(start, i + 1); k++) sum += AT(entry, k) * AT(x, AT(column, k));
  AT(y, i) = sum;
}

/* A binary search of an uneven grid, and linear interpolation. */
FOR(table_search, (i), (0, n), ROW_MAJOR, OUT(double, section, (n)), IN(double, energy, (n), uniform(1, m - 1)),
    IN(double, grid, (m), rising(1)), IN(double, table, (m), uniform(0, 1))) {
  const double e = AT(energy, i);
  int low = 0, high = m - 1;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    if (AT(grid, middle) > e)
      high = middle;
    else
      low = middle;
  }
  const double f = (e - AT(grid, low)) / (AT(grid, high) - AT(grid, low));
  AT(section, i) = (1 - f) * AT(table, low) + f * AT(table, high);
}

FOR(histogram, (i), (0, n), ROW_MAJOR, SHARED(int, count, (m)), IN(double, speed, (n), uniform(0, 1))) {
  const int bin = (int)(AT(speed, i) * AT(speed, i) * m);
  ATOMIC_ADD(AT(count, bin), 1);
}

FOR(contended_add, (i), (0, n), ROW_MAJOR, SHARED(double, tally, (m)), IN(int, zone, (n), uniform(0, m)),
    IN(double, weight, (n), uniform(0, 1))) {
  ATOMIC_ADD(AT(tally, AT(zone, i)), AT(weight, i));
}

EK_KERNELS_END
