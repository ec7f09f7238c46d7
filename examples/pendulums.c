/* A simulation that gives the same bits on a CPU and a GPU: a ring of pendulums, joined by exponential springs. Its
 * motion is chaotic, so a difference in one last bit would soon reach every digit. Three habits prevent that:
 *
 *   1. Call ek_sin and ek_exp, not sin and exp, which each processor takes from its own library.
 *   2. Write a * b + c as ek_fma(a, b, c), since a compiler may round the first either once or twice.
 *   3. Sum with ek_exact_sum, whose result does not depend on the order.
 *
 *   pendulums --einkorn-backend=serial >cpu.txt
 *   pendulums --einkorn-backend=cuda | diff cpu.txt - */
#include <einkorn/einkorn.h>
#include <stdio.h>

EK_KERNELS_BEGIN

enum { COUNT = 500, STEPS = 3000 };

/* How far the spring from pendulum i to the next is squeezed. It pushes with a force of e^squeeze - 1. */
static double squeeze(ek_const_view(double, 1) angle, ek_index i) {
  return ek_at(angle, i % COUNT) - ek_at(angle, (i + 1) % COUNT);
}

/* A random stream has the same bits everywhere too. */
EK_FOR(start, (i), ek_out(double, 1, angle), ek_out(double, 1, speed)) {
  ek_random random = ek_random_stream(2024, (uint64_t)i);
  ek_at(angle, i) = 0;
  ek_at(speed, i) = 2 * ek_random_normal(&random);
}

EK_FOR(kick, (i), ek_inout(double, 1, speed), ek_in(double, 1, angle), ek_value(double, dt)) {
  const double springs = ek_exp(squeeze(angle, i + COUNT - 1)) - ek_exp(squeeze(angle, i));
  ek_at(speed, i) = ek_fma(dt, springs - ek_sin(ek_at(angle, i)), ek_at(speed, i));
}

EK_FOR(drift, (i), ek_inout(double, 1, angle), ek_in(double, 1, speed), ek_value(double, dt)) {
  ek_at(angle, i) = ek_fma(dt, ek_at(speed, i), ek_at(angle, i));
}

EK_REDUCE(measure, (i), (ek_exact_sum(double, energy), ek_exact_sum(double, height)), ek_in(double, 1, angle),
          ek_in(double, 1, speed)) {
  const double lift = 1 - ek_cos(ek_at(angle, i)), spring = ek_expm1(squeeze(angle, i)) - squeeze(angle, i);
  *energy += ek_fma(0.5 * ek_at(speed, i), ek_at(speed, i), lift + spring);
  *height += lift;
}

EK_KERNELS_END

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  ek_exec *exec = ek_default_exec();
  const ek_policy1 ring = ek_range(exec, 0, COUNT);
  const double dt = 0.04;

  ek_view(double, 1) angle, speed;
  ek_alloc(&angle, "angle", exec, COUNT);
  ek_alloc(&speed, "speed", exec, COUNT);
  start(ring, angle, speed);

  for (int step = 0; step <= STEPS; step++) {
    if (step % 500 == 0) {
      double energy, height;
      measure(ring, &energy, &height, angle, speed);
      printf("step %4d  energy %.17g  height %.17g\n", step, energy, height);
    }
    drift(ring, angle, speed, dt / 2);
    kick(ring, speed, angle, dt);
    drift(ring, angle, speed, dt / 2);
  }

  ek_release(angle, speed);
  return ek_finalize();
}
