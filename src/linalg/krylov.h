/* What the solvers share. solve.c runs a method in cycles. Each starts from the true residual, scaled to a norm of 1,
 * so no sum of squares overflows however b is scaled.
 *
 * Within a cycle every scalar stays on the processor, where kernels of one item advance it. The host queues a batch of
 * iterations and then looks. Once the cycle has ended, those kernels set the coefficients to zero and the rest of the
 * batch changes nothing, so x and the count of iterations do not depend on the batch's length. */
#ifndef EK_LINALG_KRYLOV_H
#define EK_LINALG_KRYLOV_H

#include "csr.h"
#include "vectors.h"

#include <math.h>

EK_KERNELS_BEGIN

/* The scalars of a cycle. Residuals are relative to the cycle's first, whose norm is `scale`. */
typedef struct ek_cycle {
  double scale, target, residual;
  double tiny;                    /* a relative size that counts as zero */
  double alpha, beta, omega, rho; /* as in the method's textbook form */
  double curvature;               /* CG's last p . A p */
  int iterations;
  bool ended, converged, broke_down; /* if it has ended otherwise, a number was not finite */
} ek_cycle;
EK_VIEW_TYPES(ek_cycle)

static inline void ek_cycle_break_down(ek_cycle *cycle) {
  if (!cycle->ended) cycle->ended = cycle->broke_down = true;
}

/* Ends the cycle unless the divisor is finite and not 0. Gives the quotient, or 0 if the cycle has ended. */
static inline double ek_cycle_divide(ek_cycle *cycle, double dividend, double divisor) {
  if (!isfinite(dividend) || !isfinite(divisor)) cycle->ended = true;
  if (divisor == 0) ek_cycle_break_down(cycle);
  return cycle->ended ? 0 : dividend / divisor;
}

/* Counts an iteration that has led to this residual. */
static inline void ek_cycle_advance(ek_cycle *cycle, double residual) {
  cycle->iterations++;
  cycle->residual = residual;
  cycle->converged = residual <= cycle->target;
  cycle->ended = cycle->converged || !isfinite(residual);
}

EK_KERNELS_END

enum { EK_SOLVER_SUMS = 3 };

typedef struct ek_solver {
  ek_la_call call;
  ek_solver_options options; /* with the defaults filled in */
  ek_csr_state *matrix;      /* NULL for an operator */
  ek_index n;
  ek_policy1 all, one;
  ek_any_view x, r, work;

  ek_view(ek_cycle, 0) cycle;
  ek_view(double, 1) sums; /* where reductions leave their results */

  /* Of a built-in preconditioner. */
  ek_any_view inverse_diagonal, chebyshev[2];
  double largest_eigenvalue;

  /* The method's own arrays. */
  ek_any_view own[4];
} ek_solver;

typedef struct ek_krylov_method {
  const char *name, *breakdown;                       /* the latter is a report's reason */
  bool restarts;                                      /* its cycles have at most options.restart iterations */
  bool recovers;                                      /* a new cycle may get past a breakdown */
  void (*allocate)(ek_solver *s);                     /* r too */
  void (*start)(ek_solver *s, ek_cycle *first);       /* may be NULL */
  void (*iterate)(ek_solver *s, int k);               /* queues iteration k of the cycle */
  void (*finish)(ek_solver *s, const ek_cycle *last); /* brings x up to date; may be NULL */
} ek_krylov_method;

extern const ek_krylov_method ek_cg_method, ek_bicgstab_method, ek_gmres_method;

/* ek_into of one of the sums. */
double *ek_solver_sum(const ek_solver *s, int k);

/* y = A x. If `w` is not NULL, sum 0 becomes w . y. */
void ek_solver_apply(ek_solver *s, ek_any_view y, ek_any_view x, const ek_any_view *w);

/* precondition.c. The second gives the preconditioned r: that is `room`, or with no preconditioner r itself. */
void ek_solver_prepare_preconditioner(ek_solver *s);
ek_any_view ek_solver_precondition(ek_solver *s, ek_any_view room, ek_any_view r);

static inline bool ek_solver_is_preconditioned(const ek_solver *s) {
  return s->options.preconditioner || s->options.precondition;
}

#endif
