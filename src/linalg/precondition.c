/* The built-in preconditioners. Both are fixed linear maps that need no reduction, and are symmetric if A is. */
#include "krylov.h"

#include <inttypes.h>

enum { STEP, PRODUCT }; /* in s->chebyshev */
enum { POWER_ITERATIONS = 15 };

/* The power method approaches from below. */
static const double EIGENVALUE_MARGIN = 1.1;

#define TYPED_FILE "precondition_typed.h"
#include "both_types.h"

static void invert_diagonal(ek_solver *s) {
  ek_la_call *const call = &s->call;
  ek_any_view diagonal = s->inverse_diagonal = ek_la_vector(call, "inverse diagonal", s->n);
  if (s->matrix) {
    ek_csr_read_diagonal(call, diagonal, s->matrix);
  } else {
    diagonal = ek_la_input(call, ".diagonal", s->options.diagonal, 1);
    ek_la_require_length(call, ".diagonal", &diagonal, s->n, "x");
  }
  ek_loc(ek_index) zero = {0, -1};
  EK_STEP_OF(call, EK_BY_TYPE(call, invert)(s, &zero, diagonal));
  ek_la_require(call, zero.index < 0, EK_ERROR_ARGUMENT,
                "the diagonal is 0 in row %" PRId64 ", and the preconditioner divides by it. Choose another, or none.",
                zero.index);
}

/* The largest eigenvalue of A after its rows are divided by its diagonal. Their mean is 1, so it is at least that. */
static double estimate_eigenvalue(ek_solver *s) {
  ek_la_call *const call = &s->call;
  const ek_any_view v = s->chebyshev[STEP], Av = s->chebyshev[PRODUCT];
  EK_STEP_OF(call, EK_BY_TYPE(call, scramble)(s, v));
  double norm = ek_la_norm(call, v);
  for (int k = 0; k < POWER_ITERATIONS && norm > 0; k++) {
    ek_solver_apply(s, Av, v, NULL);
    EK_STEP_OF(call, EK_BY_TYPE(call, jacobi)(s, v, 1 / norm, Av));
    norm = ek_la_norm(call, v);
  }
  return fmax(norm, 1);
}

void ek_solver_prepare_preconditioner(ek_solver *s) {
  if (s->options.preconditioner) invert_diagonal(s);
  if (s->options.preconditioner != EK_CHEBYSHEV) return;
  s->chebyshev[STEP] = ek_la_vector(&s->call, "Chebyshev step", s->n);
  s->chebyshev[PRODUCT] = ek_la_vector(&s->call, "Chebyshev product", s->n);
  s->largest_eigenvalue = EIGENVALUE_MARGIN * estimate_eigenvalue(s);
}

/* Chebyshev's iteration from z = 0, aimed at the upper part of the spectrum, of which a higher degree can cover more.
 * With an odd degree the result is definite even if the estimate of the largest eigenvalue is too low. */
static void apply_chebyshev(ek_solver *s, ek_any_view z, ek_any_view r) {
  ek_la_call *const call = &s->call;
  const int degree = s->options.degree;
  const double high = s->largest_eigenvalue, low = high / (3.0 * degree * degree);
  const double centre = (high + low) / 2, radius = (high - low) / 2;
  EK_STEP_OF(call, EK_BY_TYPE(call, jacobi)(s, z, 1 / centre, r));
  double rho = radius / centre;
  for (int k = 1; k < degree; k++) {
    const double next = 1 / (2 * centre / radius - rho);
    ek_solver_apply(s, s->chebyshev[PRODUCT], z, NULL);
    EK_STEP_OF(call,
               EK_BY_TYPE(call, chebyshev)(s, z, next * rho, k == 1 ? z : s->chebyshev[STEP], 2 * next / radius, r));
    rho = next;
  }
}

ek_any_view ek_solver_precondition(ek_solver *s, ek_any_view room, ek_any_view r) {
  ek_la_call *const call = &s->call;
  if (s->options.precondition)
    EK_STEP_OF(call, s->options.precondition(call->exec, room, r, s->options.context));
  else if (s->options.preconditioner == EK_JACOBI)
    EK_STEP_OF(call, EK_BY_TYPE(call, jacobi)(s, room, 1, r));
  else if (s->options.preconditioner == EK_CHEBYSHEV)
    apply_chebyshev(s, room, r);
  return ek_solver_is_preconditioned(s) ? room : r;
}
