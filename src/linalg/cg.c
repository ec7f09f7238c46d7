/* Conjugate gradients. An iteration makes three passes over memory: the product with p . A p, the residual with its
 * norms, and x with the next direction. Jacobi's preconditioner is part of the last two. The work vector holds A p, and
 * then any other preconditioner's result. */
#include "krylov.h"

EK_KERNELS_BEGIN

enum { PAP, RR, RZ }; /* the sums */

/* A definite matrix keeps the sign of p . A p, and a definite preconditioner that of r . z. */
static inline bool changes_sign(double before, double now) { return before != 0 && (before > 0) != (now > 0); }

EK_FOR(ek_cg_alpha, (one), ek_inout(ek_cycle, 0, scalars), ek_in(double, 1, sums)) {
  ek_cycle cycle = ek_scalar(scalars);
  const double curvature = ek_at(sums, PAP), alpha = ek_cycle_divide(&cycle, cycle.rho, curvature);
  if (alpha == 0 || changes_sign(cycle.curvature, curvature)) ek_cycle_break_down(&cycle);
  cycle.curvature = curvature;
  cycle.alpha = cycle.ended ? 0 : alpha;
  ek_scalar(scalars) = cycle;
}

EK_FOR(ek_cg_beta, (one), ek_inout(ek_cycle, 0, scalars), ek_in(double, 1, sums)) {
  ek_cycle cycle = ek_scalar(scalars);
  const double rho = ek_at(sums, RZ);
  if (!cycle.ended) ek_cycle_advance(&cycle, sqrt(ek_at(sums, RR)));
  cycle.beta = ek_cycle_divide(&cycle, rho, cycle.rho);
  if (changes_sign(cycle.rho, rho)) ek_cycle_break_down(&cycle);
  cycle.rho = rho;
  ek_scalar(scalars) = cycle;
}

EK_KERNELS_END

enum { DIRECTION }; /* in s->own */

static bool is_weighted(const ek_solver *s) { return s->options.preconditioner == EK_JACOBI; }

/* Without weights, any vector that the kernels do not write will do. */
static ek_any_view weights(const ek_solver *s) { return is_weighted(s) ? s->inverse_diagonal : s->work; }

#define TYPED_FILE "cg_typed.h"
#include "both_types.h"

static void allocate(ek_solver *s) {
  s->r = ek_la_vector(&s->call, "residual", s->n);
  s->own[DIRECTION] = ek_la_vector(&s->call, "direction", s->n);
}

static void start(ek_solver *s, ek_cycle *first) {
  const ek_any_view z = ek_solver_precondition(s, s->work, s->r);
  ek_la_axpby(&s->call, s->own[DIRECTION], 1, z, 0, z);
  ek_la_dot(&s->call, &first->rho, s->r, z);
}

static void iterate(ek_solver *s, int k) {
  (void)k;
  ek_la_call *const call = &s->call;
  ek_solver_apply(s, s->work, s->own[DIRECTION], &s->own[DIRECTION]);
  EK_STEP_OF(call, ek_cg_alpha(s->one, s->cycle, s->sums));
  EK_STEP_OF(call, EK_BY_TYPE(call, update_residual)(s));
  ek_any_view z = s->r;
  if (ek_solver_is_preconditioned(s) && !is_weighted(s)) {
    z = ek_solver_precondition(s, s->work, s->r);
    ek_la_dot(call, ek_solver_sum(s, RZ), s->r, z);
  }
  EK_STEP_OF(call, ek_cg_beta(s->one, s->cycle, s->sums));
  EK_STEP_OF(call, EK_BY_TYPE(call, update_direction)(s, z));
}

const ek_krylov_method ek_cg_method = {.name = "CG",
                                       .breakdown = "broke down: the matrix or the preconditioner is not definite",
                                       .allocate = allocate,
                                       .start = start,
                                       .iterate = iterate};
