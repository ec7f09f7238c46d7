/* The two-stream instability, by particle-in-cell. Two cold beams of electrons pass through each other and through
 * fixed ions, in a periodic box of length 2 pi. A ripple grows until it traps them. The program checks its rate of
 * growth against linear theory, and that the energy is conserved. Time is in units of one over the plasma frequency. */
#include "../common/flags.h"

#include <einkorn/einkorn.h>
#include <einkorn/fft.h>
#include <math.h>

EK_KERNELS_BEGIN

#define LENGTH 6.283185307179586
enum { X, V };

/* The beams are evenly spaced, so nothing but the ripple can grow. */
EK_FOR(load_beams, (p), ek_out(double, 2, electrons), ek_out(int, 1, beam), ek_value(double, speed),
       ek_value(double, ripple)) {
  const double x = LENGTH * ((double)p + 0.5) / (double)electrons.extent[0];
  ek_at(beam, p) = p % 2 ? 1 : -1;
  ek_at(electrons, p, X) = x - ripple * sin(x);
  ek_at(electrons, p, V) = speed * ek_at(beam, p);
}

/* An electron is shared between the nodes at the two ends of its cell. */
EK_FOR(locate, (p), ek_out(int, 1, cell), ek_out(double, 2, shares), ek_in(double, 2, electrons),
       ek_value(int, cells)) {
  const double place = ek_at(electrons, p, X) * cells / LENGTH, whole = floor(place);
  ek_at(cell, p) = (int)whole % cells;
  ek_at(shares, p, 0) = 1 - (place - whole);
  ek_at(shares, p, 1) = place - whole;
}

EK_FOR(add_charges, (i), ek_out(double, 1, charge), ek_in(double, 2, sums), ek_value(double, weight)) {
  const ek_index before = i ? i - 1 : sums.extent[0] - 1;
  ek_at(charge, i) = 1 - weight * (ek_at(sums, i, 0) + ek_at(sums, before, 1));
}

/* Gauss's law, i k E = charge. The shortest wave has no derivative on the grid. */
EK_FOR(solve_gauss, (k), ek_inout(ek_complex_double, 1, modes), ek_value(int, cells)) {
  const bool has_field = k > 0 && 2 * k < cells;
  ek_at(modes, k) *= ek_complex(0, has_field ? -1 / (double)k : 0);
}

/* Leapfrog. The energy is taken halfway through the kick, where an electron is as old as the field. */
EK_REDUCE(push, (p), (ek_exact_sum(double, kinetic)), ek_inout(double, 2, electrons), ek_in(int, 1, cell),
          ek_in(double, 2, shares), ek_in(double, 1, field), ek_value(double, dt)) {
  const int left = ek_at(cell, p), right = left + 1 < field.extent[0] ? left + 1 : 0;
  const double kick = -dt * (ek_at(shares, p, 0) * ek_at(field, left) + ek_at(shares, p, 1) * ek_at(field, right));
  const double v = ek_at(electrons, p, V), x = ek_at(electrons, p, X) + dt * (v + kick);
  ek_at(electrons, p, V) = v + kick;
  ek_at(electrons, p, X) = x - LENGTH * floor(x / LENGTH);
  *kinetic += (v + kick / 2) * (v + kick / 2) / 2;
}

EK_REDUCE(weigh_field, (i), (ek_sum(double, energy)), ek_in(double, 1, field)) {
  *energy += ek_at(field, i) * ek_at(field, i) / 2;
}

EK_KERNELS_END

static void save_frame(ek_view(double, 2) electrons, ek_view(int, 1) beam, int number, double t) {
  char path[64];
  snprintf(path, sizeof path, "pic_%03d.vtp", number);
  ek_save_vtk_points(path, electrons, ek_point_data("beam", beam));
  ek_append_vtk_collection("pic.pvd", t, path);
}

/* The growing root of 2 = 1 / (w - speed)^2 + 1 / (w + speed)^2. */
static double growth_in_theory(double speed) { return sqrt(sqrt(2 * speed * speed + 0.25) - speed * speed - 0.5); }

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  ek_exec *exec = ek_default_exec();
  int cells = 128, per_cell = 200, save = 0;
  double speed = sqrt(0.375); /* at which this box's longest wave grows fastest */
  const flag flags[] = {{"--cells", "cells in the box", 64, 1 << 14, &cells, NULL},
                        {"--per-cell", "electrons of each beam in a cell", 4, 1 << 15, &per_cell, NULL},
                        {"--speed", "the speed of each beam", 0.5, 0.8, NULL, &speed},
                        {"--save", "1 writes pic.pvd and its frames, for ParaView", 0, 1, &save, NULL},
                        {0}};
  parse_flags("pic", "The two-stream instability, by particle-in-cell.", flags, argc, argv);
  const int count = 2 * per_cell * cells, steps = 500, every = 25;
  const double dt = 0.1;

  ek_scope_begin();
  const ek_options by_columns = {.exec = exec, .layout = EK_LEFT};
  ek_view(double, 2) electrons, shares, sums;
  ek_view(int, 1) beam, cell;
  ek_view(double, 1) charge, field;
  ek_view(ek_complex_double, 1) modes;
  ek_alloc_with(&electrons, "electrons", by_columns, count, 2);
  ek_alloc_with(&shares, "shares", by_columns, count, 2);
  ek_alloc(&beam, "beam", exec, count);
  ek_alloc(&cell, "cell", exec, count);
  ek_alloc(&sums, "sums", exec, cells, 2);
  ek_alloc(&charge, "charge", exec, cells);
  ek_alloc(&field, "field", exec, cells);
  ek_alloc(&modes, "modes", exec, cells / 2 + 1);
  ek_fft_plan *plan = NULL;
  ek_fft_create(&plan, exec, modes, charge, 0);

  const ek_policy1 particles = ek_range(exec, 0, count), nodes = ek_range(exec, 0, cells);
  load_beams(particles, electrons, beam, speed, 1e-6);

  /* The wave is timed from when it has outgrown the ripple's other parts, for as long as it is small. */
  double first_energy = 0, drift = 0, early[2] = {0}, late[2] = {0};
  for (int step = 0; step <= steps; step++) {
    const double t = step * dt;
    if (save && step % every == 0) save_frame(electrons, beam, step / every, t);
    locate(particles, cell, shares, electrons, cells);
    ek_fill_on(exec, sums, 0.0);
    ek_scatter_sum(exec, sums, cell, shares);
    add_charges(nodes, charge, sums, (double)cells / count);
    ek_fft_forward(plan, modes, charge);
    solve_gauss(ek_range(exec, 0, modes.extent[0]), modes, cells);
    ek_fft_inverse(plan, field, modes);

    double kinetic, potential;
    ek_complex_double wave;
    push(particles, &kinetic, electrons, cell, shares, field, dt);
    weigh_field(nodes, &potential, field);
    ek_get_on(exec, &wave, modes, 1);
    const double energy = kinetic / count + potential / cells, amplitude = 2 * ek_cabs(wave) / cells;
    if (step == 0) first_energy = energy;
    drift = fmax(drift, fabs(energy / first_energy - 1));
    if (early[0] == 0 && amplitude > 3e-4) early[0] = t, early[1] = amplitude;
    if (late[0] == 0 && amplitude > 1e-2) late[0] = t, late[1] = amplitude;
    if (step % every == 0) printf("time %4.1f  wave %.9e  energy %.9f\n", t, amplitude, energy);
  }

  const double growth = log(late[1] / early[1]) / (late[0] - early[0]);
  const bool correct = fabs(growth / growth_in_theory(speed) - 1) < 0.01 && drift < 0.01;
  printf("drift   %.1e of the energy, with %d electrons on %s\n", drift, count, ek_exec_name(exec));
  printf("growth  %.4f in unit time, and linear theory gives %.4f (%s)\n", growth, growth_in_theory(speed),
         correct ? "correct" : "WRONG");

  ek_fft_destroy(plan);
  ek_scope_end();
  return ek_finalize() != EK_OK || !correct;
}
