/* hydro: compressible flow in two dimensions. docs/applications.md describes it. */
#include "console.h"
#include "flow.h"
#include "tube.h"

static outcome simulate(const flow *f, int steps) {
  outcome now = {0};
  ek_fuse_begin(f->exec);
  for (; now.steps < steps && now.time < END_TIME; now.steps++) now.time += advance(f, END_TIME - now.time);
  ek_fuse_end(f->exec);
  return now;
}

/* A field on the host, without its ghost cells. */
static const double *download(const flow *f, ek_view(double, 2) field) {
  ek_view(double, 2) inside, host;
  ek_slice(&inside, field, EK_SPAN(0, f->size), EK_SPAN(0, f->size));
  ek_mirror_new(&host, inside);
  ek_copy(host, inside);
  return host.data;
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  const options o = parse_options(argc, argv);
  ek_exec *exec = ek_default_exec();
  print_problem(o, ek_exec_name(exec));

  ek_scope_begin();
  const flow f = make_flow(exec, o.size);
  outcome end = {0};
  double seconds = INFINITY;
  for (int run = 0; run < o.runs; run++) {
    reset_flow(&f);
    ek_fence(exec);
    const double start = ek_seconds();
    end = simulate(&f, o.steps);
    ek_fence(exec);
    seconds = fmin(seconds, ek_seconds() - start);
  }
  const bool passed = print_verdict(o, end, download(&f, f.now.mass), download(&f, f.now.energy), seconds);
  ek_scope_end();
  return ek_finalize() != EK_OK || !passed;
}
