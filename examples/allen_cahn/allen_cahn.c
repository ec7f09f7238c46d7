/* A stiff reaction-diffusion problem in CVODE: the Allen-Cahn equation on the unit square,
 *
 *   du/dt = laplacian(u) + (u - u^3) / width^2.
 *
 * The phases u = 1 and u = -1 meet in a thin front, which moves at the speed of its curvature. So the area inside a
 * closed front falls by 2 pi in unit time, whatever its shape, and the program checks that. */
#include "../common/flags.h"

#include <cvode/cvode.h>
#include <einkorn/einkorn.h>
#include <einkorn/sundials.h>
#include <math.h>
#include <sunlinsol/sunlinsol_spgmr.h>

EK_KERNELS_BEGIN

/* A flower with five petals. */
EK_FOR(start, (i, j), ek_out(double, 2, u), ek_value(double, h), ek_value(double, width)) {
  const double x = ((double)i + 0.5) * h - 0.5, y = ((double)j + 0.5) * h - 0.5;
  const double inside = 0.33 + 0.08 * sin(5 * atan2(y, x)) - hypot(x, y);
  ek_at(u, i, j) = tanh(inside / (sqrt(2) * width));
}

/* Nothing flows through the walls. */
EK_FOR(change, (i, j), ek_out(double, 2, rate), ek_in(double, 2, u), ek_value(double, diffusion),
       ek_value(double, reaction)) {
  const ek_index last = u.extent[0] - 1;
  const double here = ek_at(u, i, j);
  const double around =
      ek_at(u, i - (i > 0), j) + ek_at(u, i + (i < last), j) + ek_at(u, i, j - (j > 0)) + ek_at(u, i, j + (j < last));
  ek_at(rate, i, j) = diffusion * (around - 4 * here) + reaction * (here - here * here * here);
}

EK_KERNELS_END

typedef struct problem {
  ek_policy2 cells;
  double h, width;
} problem;

static int right_hand_side(double t, N_Vector y, N_Vector dydt, void *context) {
  const problem *const p = context;
  ek_view(double, 2) u, rate;
  (void)t;
  ek_from_nvector(&u, y);
  ek_from_nvector(&rate, dydt);
  return change(p->cells, rate, u, 1 / (p->h * p->h), 1 / (p->width * p->width));
}

static void require(int flag) {
  if (flag < 0) ek_fail(EK_ERROR_STATE, "CVODE failed with flag %d.", flag);
}

static double area_of(const problem *p, ek_view(double, 2) u) {
  double sum;
  ek_reduce_sum(p->cells.exec, &sum, u);
  return (sum * p->h * p->h + 1) / 2;
}

static void save_frame(const problem *p, ek_view(double, 2) u, int number, double t) {
  const double spacing[] = {p->h, p->h};
  char path[64];
  snprintf(path, sizeof path, "allen_cahn_%03d.vti", number);
  ek_save_vtk_image(path, 2, NULL, spacing, ek_cell_data("u", u));
  ek_append_vtk_collection("allen_cahn.pvd", t, path);
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  ek_exec *exec = ek_default_exec();
  int size = 128, save = 0;
  const flag flags[] = {{"--size", "cells along each edge", 32, 4096, &size, NULL},
                        {"--save", "1 writes allen_cahn.pvd and its frames, for ParaView", 0, 1, &save, NULL},
                        {0}};
  parse_flags("allen_cahn", "A front that moves by its curvature, integrated by CVODE.", flags, argc, argv);

  /* The front is a few cells wide, so a finer grid makes it thinner and the problem stiffer. */
  problem p = {ek_range2(exec, 0, size, 0, size), 1.0 / size, 1.5 / size};
  ek_view(double, 2) u;
  ek_alloc(&u, "u", exec, size, size);
  start(p.cells, u, p.h, p.width);

  SUNContext context = NULL;
  N_Vector y = NULL;
  require(SUNContext_Create(0, &context));
  ek_to_nvector(&y, exec, u, context);
  void *cvode = CVodeCreate(CV_BDF, context);
  SUNLinearSolver gmres = SUNLinSol_SPGMR(y, SUN_PREC_NONE, 20, context);
  require(CVodeInit(cvode, right_hand_side, 0, y));
  require(CVodeSetUserData(cvode, &p));
  require(CVodeSStolerances(cvode, 1e-5, 1e-5));
  require(CVodeSetMaxNumSteps(cvode, -1));
  require(CVodeSetLinearSolver(cvode, gmres, NULL));

  enum { FRAMES = 8 };
  const double interval = 0.004;
  double area[FRAMES + 1], t = 0;
  for (int frame = 0; frame <= FRAMES; frame++) {
    if (frame) require(CVode(cvode, frame * interval, y, &t, CV_NORMAL));
    area[frame] = area_of(&p, u);
    printf("time %.3f  area %.8f\n", t, area[frame]);
    if (save) save_frame(&p, u, frame, t);
  }

  long steps = 0;
  require(CVodeGetNumSteps(cvode, &steps));
  printf("steps  %ld on %s, where Euler's method would need %.0f to be stable\n", steps, ek_exec_name(exec),
         t * (4 / (p.h * p.h) + 1 / (p.width * p.width)));

  /* The front takes its own profile during the first interval. The grid slows it by up to 2.4%. */
  const double loss = (area[1] - area[FRAMES]) / (t - interval);
  const bool correct = fabs(loss / (2 * M_PI) - 1) < 0.03;
  printf("loss   %.4f of area in unit time, and 2 pi is %.4f (%s)\n", loss, 2 * M_PI, correct ? "correct" : "WRONG");

  CVodeFree(&cvode);
  SUNLinSolFree(gmres);
  N_VDestroy(y);
  SUNContext_Free(&context);
  ek_release(u);
  return ek_finalize() != EK_OK || !correct;
}
