/* The textbook iteration: ten launches, two of which bring a dot product back to the host. */
#include "solver.h"

#include "console.h"
#include "halo.h"
#include "plate.h"

EK_KERNELS_INCLUDE("plate.h")

EK_KERNELS_BEGIN

EK_FOR(heat_plate, (int j, int i), ek_out(double, 2, temperature), ek_value(int, size)) {
  ek_at(temperature, j, i) = initial_temperature(j, i, size);
}

EK_FOR(apply_stencil, (j, i), ek_out(double, 2, y), ek_value(double, dt), ek_in(double, 2, x)) {
  ek_at(y, j, i) =
      step_back(dt, ek_at(x, j, i), ek_at(x, j, i - 1), ek_at(x, j, i + 1), ek_at(x, j - 1, i), ek_at(x, j + 1, i));
}

EK_KERNELS_END

solver make_solver(ek_exec *exec, int size) {
  solver s = {.exec = exec, .size = size, .cells = ek_range2(exec, 1, size + 1, 1, size + 1)};
  ek_alloc(&s.temperature, "temperature", exec, size + 2, size + 2);
  ek_alloc(&s.r, "r", exec, size + 2, size + 2);
  ek_alloc(&s.p, "p", exec, size + 2, size + 2);
  ek_alloc(&s.q, "q", exec, size + 2, size + 2);
  return s;
}

void reset_temperature(const solver *s) { heat_plate(s->cells, s->temperature, s->size); }

/* y = A x */
static void multiply(const solver *s, field y, double dt, field x) {
  update_halo(s->exec, x, s->size);
  apply_stencil(s->cells, y, dt, x);
}

/* The old temperature is both the right-hand side and the first guess. */
int advance(const solver *s, double dt, double tolerance) {
  multiply(s, s->r, dt, s->temperature);
  xpay(s->cells, s->r, -1, s->temperature);
  copy(s->cells, s->p, s->r);
  double rr = dot(s->cells, s->r, s->r);
  const double enough = tolerance * tolerance * rr;

  int iterations = 0;
  for (; rr > enough && iterations < MOST_ITERATIONS; iterations++) {
    multiply(s, s->q, dt, s->p);
    const double alpha = rr / dot(s->cells, s->p, s->q);
    axpy(s->cells, s->temperature, alpha, s->p);
    axpy(s->cells, s->r, -alpha, s->q);
    const double previous = rr;
    rr = dot(s->cells, s->r, s->r);
    xpay(s->cells, s->p, rr / previous, s->r);
  }
  return iterations;
}
