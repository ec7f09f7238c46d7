/* heat: diffusion in three dimensions over MPI, on CPU threads or GPUs. Try `mpirun -n 4 heat --picture slice.png`. */
#include "checkpoint.h"
#include "options.h"
#include "picture.h"

#include <float.h>
#include <stdio.h>

enum { PROGRESS_SECONDS = 2 };

/* Steps to the end, and returns the mean seconds of a step. The first, which compiles kernels on a GPU, is left out if
 * there are others, and so is the time that checkpoints take. */
static double run(solver *s, const options *o, ek_series *series) {
  long first = s->step;
  double began = ek_seconds(), reported = began;
  for (const long resumed = s->step; s->step < o->steps;) {
    solver_step(s, !o->no_overlap);
    const bool warmed_up = s->step == resumed + 1 && s->step < o->steps;
    const bool saves = o->every && s->step % o->every == 0 && s->step < o->steps;
    if (warmed_up || saves) ek_fence_all();
    if (warmed_up) {
      MPI_Barrier(s->domain->comm);
      first = s->step;
      began = ek_seconds();
    }
    if (saves) {
      began -= ek_seconds();
      checkpoint_save(series, s);
      began += ek_seconds();
    }
    if (s->domain->rank == 0 && ek_seconds() > reported + (double)PROGRESS_SECONDS) {
      reported = ek_seconds();
      const double left = (reported - began) / (double)(s->step - first + 1) * (double)(o->steps - s->step);
      fprintf(stderr, "step %ld of %ld, about %.0f s to go\n", s->step, o->steps, left);
    }
  }
  ek_fence_all();
  MPI_Barrier(s->domain->comm);
  return s->step > first ? (ek_seconds() - began) / (double)(s->step - first) : 0;
}

/* Each step rounds a few times, and amplifies no error. */
static bool report(const solver *s, double seconds) {
  const diagnosis found = solver_diagnose(s);
  const double tolerance = 8 * DBL_EPSILON * (double)(s->step + 4) * found.peak + DBL_MIN;
  const bool right = found.rounding_error <= tolerance;
  if (s->domain->rank != 0) return right;
  const double size = (double)s->domain->size, points = size * size * size;
  if (seconds > 0)
    printf("speed: %.3f ms a step, %.3f G points/s, %.1f GB/s\n", 1e3 * seconds, 1e-9 * points / seconds,
           2e-9 * sizeof(double) * points / seconds);
  printf("heat: %.17g at step %ld, time %g\n", found.heat, s->step, (double)s->step * s->dt);
  printf("error: %.3g from the differential equation\n", found.scheme_error);
  printf("check: %s, %.3g from the exact discrete solution, where %.3g is allowed\n", right ? "passed" : "FAILED",
         found.rounding_error, tolerance);
  return right;
}

int main(int argc, char **argv) {
  int thread_level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
  ek_mpi_init_with_flags(&argc, argv, MPI_COMM_WORLD);
  const options o = parse_options(argc, argv);
  if (o.staged) ek_mpi_set_cuda_aware(false);

  domain d = domain_create(o.size);
  solver s = solver_create(&d);
  ek_series *series = NULL;
  if (o.checkpoints && d.rank == 0) ek_series_open(&series, o.checkpoints, EK_WRITE);
  if (o.restart) checkpoint_restore(&s, series);
  if (s.step > o.steps) refuse("the latest checkpoint is of step %ld, which is past --steps %ld.", s.step, o.steps);
  if (d.rank == 0) {
    printf("problem: %ld^3 points, from step %ld to %ld\n", o.size, s.step, o.steps);
    printf("ranks: %d x %d x %d, the first on %s with %d host threads%s\n", d.grid[0], d.grid[1], d.grid[2],
           ek_exec_name(ek_default_exec()), ek_exec_concurrency(ek_host_exec()),
           ek_mpi_cuda_aware() ? ", and a CUDA-aware MPI" : "");
    fflush(stdout);
  }

  const bool right = report(&s, run(&s, &o, series));
  if (o.checkpoints && right) checkpoint_save(series, &s);
  if (o.picture) picture_save(o.picture, &d, s.u);

  ek_series_close(series);
  solver_destroy(&s);
  domain_destroy(&d);
  ek_finalize();
  MPI_Finalize();
  return !right;
}
