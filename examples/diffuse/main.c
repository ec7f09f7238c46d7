/* diffuse: implicit heat conduction by conjugate gradients. docs/applications.md describes it. */
#include "console.h"
#include "solver.h"

#include <math.h>

static long simulate(const solver *s, options o) {
  long iterations = 0;
  ek_fuse_begin(s->exec);
  for (int step = 0; step < o.steps; step++) iterations += advance(s, o.dt, o.tolerance);
  ek_fuse_end(s->exec);
  return iterations;
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  const options o = parse_options(argc, argv);
  ek_exec *exec = ek_default_exec();
  print_problem(o, ek_exec_name(exec));

  ek_scope_begin();
  const solver s = make_solver(exec, o.size);
  long iterations = 0;
  double seconds = INFINITY;
  for (int run = 0; run < o.runs; run++) {
    reset_temperature(&s);
    ek_fence(exec);
    const double start = ek_seconds();
    iterations = simulate(&s, o);
    ek_fence(exec);
    seconds = fmin(seconds, ek_seconds() - start);
  }

  field inside, host;
  ek_slice(&inside, s.temperature, EK_SPAN(1, o.size + 1), EK_SPAN(1, o.size + 1));
  ek_mirror_new(&host, inside);
  ek_copy(host, inside);
  const bool passed = print_verdict(o, iterations, host.data, seconds);
  ek_scope_end();
  return ek_finalize() != EK_OK || !passed;
}
