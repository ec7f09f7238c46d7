/* BiCGStab, preconditioned on the right, so that its residual is that of the system itself. The work vector is the
 * textbook's t, and r serves as its s too. */
#include "krylov.h"

EK_KERNELS_BEGIN

enum { DOT, RR, RHO, TT = RR }; /* the sums; the first is that of each product */

EK_FOR(ek_bicgstab_alpha, (one), ek_inout(ek_cycle, 0, scalars), ek_in(double, 1, sums)) {
  ek_cycle cycle = ek_scalar(scalars);
  cycle.alpha = ek_cycle_divide(&cycle, cycle.rho, ek_at(sums, DOT));
  ek_scalar(scalars) = cycle;
}

/* If t is 0, the first half of the step may have solved the system. The next kernel finds out. */
EK_FOR(ek_bicgstab_omega, (one), ek_inout(ek_cycle, 0, scalars), ek_in(double, 1, sums)) {
  ek_cycle cycle = ek_scalar(scalars);
  cycle.omega = ek_at(sums, TT) == 0 ? 0 : ek_cycle_divide(&cycle, ek_at(sums, DOT), ek_at(sums, TT));
  ek_scalar(scalars) = cycle;
}

EK_FOR(ek_bicgstab_beta, (one), ek_inout(ek_cycle, 0, scalars), ek_in(double, 1, sums)) {
  ek_cycle cycle = ek_scalar(scalars);
  const double rho = ek_at(sums, RHO);
  if (!cycle.ended) ek_cycle_advance(&cycle, sqrt(ek_at(sums, RR)));
  if (fabs(rho) <= cycle.tiny * cycle.residual) ek_cycle_break_down(&cycle);
  cycle.beta = ek_cycle_divide(&cycle, rho * cycle.alpha, cycle.rho * cycle.omega);
  cycle.rho = rho;
  ek_scalar(scalars) = cycle;
}

EK_KERNELS_END

enum { SHADOW, DIRECTION, IMAGE, PRECONDITIONED }; /* in s->own; the image of the direction is the textbook's v */

#define TYPED_FILE "bicgstab_typed.h"
#include "both_types.h"

static void allocate(ek_solver *s) {
  s->r = ek_la_vector(&s->call, "residual", s->n);
  s->own[SHADOW] = ek_la_vector(&s->call, "shadow residual", s->n);
  s->own[DIRECTION] = ek_la_vector(&s->call, "direction", s->n);
  s->own[IMAGE] = ek_la_vector(&s->call, "image of the direction", s->n);
  if (ek_solver_is_preconditioned(s)) s->own[PRECONDITIONED] = ek_la_vector(&s->call, "preconditioned", s->n);
}

static void start(ek_solver *s, ek_cycle *first) {
  ek_la_axpby(&s->call, s->own[SHADOW], 1, s->r, 0, s->r);
  ek_la_axpby(&s->call, s->own[DIRECTION], 1, s->r, 0, s->r);
  ek_la_dot(&s->call, &first->rho, s->r, s->r);
}

static void iterate(ek_solver *s, int k) {
  (void)k;
  ek_la_call *const call = &s->call;
  const ek_any_view y = ek_solver_precondition(s, s->own[PRECONDITIONED], s->own[DIRECTION]);
  ek_solver_apply(s, s->own[IMAGE], y, &s->own[SHADOW]);
  EK_STEP_OF(call, ek_bicgstab_alpha(s->one, s->cycle, s->sums));
  EK_STEP_OF(call, EK_BY_TYPE(call, advance)(s, y));

  const ek_any_view z = ek_solver_precondition(s, s->own[PRECONDITIONED], s->r);
  ek_solver_apply(s, s->work, z, &s->r);
  ek_la_dot(call, ek_solver_sum(s, TT), s->work, s->work);
  EK_STEP_OF(call, ek_bicgstab_omega(s->one, s->cycle, s->sums));
  EK_STEP_OF(call, EK_BY_TYPE(call, smooth)(s, z));

  EK_STEP_OF(call, ek_bicgstab_beta(s->one, s->cycle, s->sums));
  EK_STEP_OF(call, EK_BY_TYPE(call, update_direction)(s));
}

const ek_krylov_method ek_bicgstab_method = {
    .name = "BiCGStab",
    .breakdown = "broke down: a product was orthogonal to its residual, which GMRES can get past",
    .recovers = true,
    .allocate = allocate,
    .start = start,
    .iterate = iterate};
