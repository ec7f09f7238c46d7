/* ek_solve: checking the request, and running a method in cycles. Whatever a method's recurrence says, the outcome and
 * the residual that are reported come from b - A x. */
#include "krylov.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum {
  LONGEST_BATCH = 16,
  BATCH_WORK = 1 << 26,   /* entries and elements, about half a millisecond of a GPU's time */
  VECTOR_WORK = 8,        /* for each unknown */
  FEWEST_FUSED = 1 << 17, /* unknowns, on a CPU */
  LONGEST_RESTART = 1000,
  HIGHEST_DEGREE = 100
};

static const ek_krylov_method *const methods[] = {
    [EK_GMRES] = &ek_gmres_method, [EK_CG] = &ek_cg_method, [EK_BICGSTAB] = &ek_bicgstab_method};

double *ek_solver_sum(const ek_solver *s, int k) {
  ek_view(double, 0) sum = {0};
  return s->call.status || ek_slice(&sum, s->sums, EK_INDEX(k)) ? NULL : ek_into(sum);
}

void ek_solver_apply(ek_solver *s, ek_any_view y, ek_any_view x, const ek_any_view *w) {
  if (s->call.status) return;
  if (s->matrix) {
    ek_sparse_product product = {.y = y, .x = x, .alpha = 1};
    if (w) product.w = *w, product.dot = ek_solver_sum(s, 0);
    ek_csr_multiply(&s->call, s->matrix, &product);
    return;
  }
  EK_STEP_OF(&s->call, s->options.apply(s->call.exec, y, x, s->options.context));
  if (w) ek_la_dot(&s->call, ek_solver_sum(s, 0), *w, y);
}

static void check_options(ek_la_call *call, const ek_solver_options *o, bool has_matrix) {
  static const ek_solver_options none;
  const ek_status bad = EK_ERROR_ARGUMENT;
  ek_la_require(
      call, !memcmp(o->ek_reserved_, none.ek_reserved_, sizeof none.ek_reserved_), bad,
      "the options have a member that this version of the library lacks. Upgrade it, or start them from zeros.");
  ek_la_require(call, (unsigned)o->method <= EK_BICGSTAB, bad, "there is no method %d.", (int)o->method);
  ek_la_require(call, (unsigned)o->preconditioner <= EK_CHEBYSHEV, bad, "there is no preconditioner %d.",
                (int)o->preconditioner);
  ek_la_require(call, has_matrix != (o->apply != NULL), bad,
                "it takes a matrix or the option .apply, and was given %s.", has_matrix ? "both" : "neither");
  ek_la_require(call, !o->preconditioner || !o->precondition, bad,
                "it takes the option .preconditioner or .precondition, and was given both.");
  ek_la_require(call, !o->preconditioner || has_matrix || o->diagonal.element_size, bad,
                "a built-in preconditioner needs the operator's diagonal. Set the option .diagonal = ek_any(d).");
  ek_la_require(call, o->tolerance >= 0 && o->absolute_tolerance >= 0, bad,
                "the tolerances are %g and %g, and neither may be negative or NaN.", o->tolerance,
                o->absolute_tolerance);
  ek_la_require(call, o->max_iterations >= 0, bad, ".max_iterations is %d, which is negative.", o->max_iterations);
  ek_la_require(call, o->restart >= 0 && o->restart <= LONGEST_RESTART, bad,
                ".restart is %d, and must be from 0 to %d.", o->restart, LONGEST_RESTART);
  ek_la_require(call, o->degree >= 0 && o->degree <= HIGHEST_DEGREE, bad, ".degree is %d, and must be from 0 to %d.",
                o->degree, HIGHEST_DEGREE);
}

static void fill_in_defaults(ek_solver *s) {
  ek_solver_options *const o = &s->options;
  if (o->tolerance == 0) o->tolerance = s->call.type == EK_TYPE_FLOAT ? 1e-5 : 1e-10;
  if (!o->max_iterations) o->max_iterations = 10000;
  if (!o->degree) o->degree = 3;
  o->restart = (int)ek_la_min(o->restart ? o->restart : 30, ek_la_min(s->n, o->max_iterations));
}

/* How many iterations to queue between looks. A look stalls a GPU, and what is queued past the end is wasted. A user's
 * preconditioner may be costly, and need few. */
static int batch_length(const ek_solver *s) {
  if (!ek_exec_is_device(s->call.exec) || s->options.monitor || s->options.precondition) return 1;
  const ek_index products = s->options.preconditioner == EK_CHEBYSHEV ? s->options.degree : 1;
  const ek_index work = products * (VECTOR_WORK * s->n + (s->matrix ? s->matrix->matrix.entries : VECTOR_WORK * s->n));
  return (int)ek_la_min(2 + BATCH_WORK / work, LONGEST_BATCH);
}

/* On a CPU a user's function may follow its views' pointers without a fence, so no work may be held back from it.
 * And fusion first reads the kernels' source, which takes longer than a small solve does there. */
static bool may_fuse(const ek_solver *s) {
  return ek_exec_is_device(s->call.exec) || (!s->options.apply && !s->options.precondition && s->n >= FEWEST_FUSED);
}

/* The solve so far. */
typedef struct progress {
  const ek_krylov_method *method;
  double b_norm, target, residual; /* the true one */
  int iterations;
  bool stopped;
} progress;

static void tell_monitor(const ek_solver *s, progress *now, int iteration, double residual) {
  if (s->options.monitor && !s->call.status)
    now->stopped = s->options.monitor(iteration, residual / now->b_norm, s->options.context);
}

/* Leaves b - A x in r. A user's operator gets a copy of x, which may be strided or dual. */
static double find_residual(ek_solver *s, ek_any_view b) {
  if (!s->matrix) ek_la_axpby(&s->call, s->work, 1, s->x, 0, s->x);
  ek_solver_apply(s, s->r, s->matrix ? s->x : s->work, NULL);
  ek_la_axpby(&s->call, s->r, 1, b, -1, s->r);
  return ek_la_norm(&s->call, s->r);
}

static ek_cycle run_cycle(ek_solver *s, progress *now, double target) {
  ek_la_call *const call = &s->call;
  const double epsilon = call->type == EK_TYPE_FLOAT ? (double)FLT_EPSILON : DBL_EPSILON;
  ek_cycle cycle = {.scale = now->residual, .target = target / now->residual, .residual = 1, .tiny = epsilon * epsilon};
  int most = s->options.max_iterations - now->iterations;
  if (now->method->restarts && most > s->options.restart) most = s->options.restart;

  const double least = call->type == EK_TYPE_FLOAT ? (double)FLT_MIN : DBL_MIN;
  const double lift = cycle.scale < least ? 1 / least : 1; /* a subnormal's inverse would overflow */
  if (lift > 1) ek_la_axpby(call, s->r, lift, s->r, 0, s->r);
  ek_la_axpby(call, s->r, 1 / (lift * cycle.scale), s->r, 0, s->r);
  if (now->method->start) now->method->start(s, &cycle);
  if (may_fuse(s)) EK_STEP_OF(call, ek_fuse_begin(call->exec));
  const bool fused = may_fuse(s) && !call->status;
  EK_STEP_OF(call, ek_fill_on_any(call->exec, ek_any(s->cycle), &cycle));
  for (int k = 0; k < most && !cycle.ended && !now->stopped && !call->status;) {
    for (const ek_index end = ek_la_min((ek_index)k + batch_length(s), most); k < end; k++) now->method->iterate(s, k);
    EK_STEP_OF(call, ek_get_on(call->exec, &cycle, s->cycle));
    EK_STEP_OF(call, ek_fence(call->exec));
    if (cycle.iterations == k) tell_monitor(s, now, now->iterations + k, cycle.residual * cycle.scale);
  }
  const ek_status unfused = fused ? ek_fuse_end(call->exec) : EK_OK;
  EK_STEP_OF(call, unfused);
  if (now->method->finish && cycle.iterations) now->method->finish(s, &cycle);
  now->iterations += cycle.iterations;
  return cycle;
}

/* Whether the solve ends after this cycle, and if so why. A cycle that believed it had converged and yet has not halved
 * the true residual is held up by rounding. */
static bool is_over(ek_solver_outcome *outcome, const ek_solver *s, const progress *now, const ek_cycle *last) {
  const double gain = last->scale > 0 ? now->residual / last->scale : 0;
  if (!isfinite(now->residual) || (last->ended && !last->converged && !last->broke_down))
    *outcome = EK_NOT_FINITE;
  else if (now->residual <= now->target)
    *outcome = EK_CONVERGED;
  else if (now->stopped)
    *outcome = EK_STOPPED;
  else if (last->broke_down && !(now->method->recovers && last->iterations))
    *outcome = EK_BREAKDOWN;
  else if (now->iterations >= s->options.max_iterations)
    *outcome = EK_ITERATION_LIMIT;
  else if (last->converged ? gain > 0.5 : !last->ended && gain >= 1)
    *outcome = EK_STAGNATED;
  else
    return false;
  return true;
}

static const char *reason_for(ek_solver_outcome outcome, const ek_krylov_method *method) {
  switch (outcome) {
  case EK_CONVERGED: return "converged";
  case EK_ITERATION_LIMIT: return "reached its limit of iterations";
  case EK_STAGNATED: return "stagnated: restarting brings the residual no lower";
  case EK_BREAKDOWN: return method->breakdown;
  case EK_NOT_FINITE: return "met a NaN or an infinity";
  case EK_STOPPED: break;
  }
  return "was stopped by its monitor";
}

static ek_solver_report solve(ek_solver *s, const ek_krylov_method *method, ek_any_view b) {
  ek_la_call *const call = &s->call;
  progress now = {.method = method, .b_norm = ek_la_norm(call, b)};
  ek_solver_report report = {.reason = reason_for(EK_CONVERGED, method)};
  if (now.b_norm == 0) {
    ek_la_axpby(call, s->x, 1, b, 0, b);
    return report;
  }
  now.target = fmax(s->options.tolerance * now.b_norm, s->options.absolute_tolerance);
  s->all = ek_range(call->exec, 0, s->n), s->one = ek_range(call->exec, 0, 1);
  s->cycle = EK_AS_VIEW(ek_cycle, 0, ek_la_temporary(call, "solver scalars", EK_SHAPE_OF(ek_cycle, 0, 0)));
  s->sums = EK_AS_VIEW(double, 1, ek_la_temporary(call, "solver sums", EK_SHAPE_OF(double, 1, EK_SOLVER_SUMS)));
  s->work = ek_la_vector(call, "solver work", s->n);
  method->allocate(s);
  ek_solver_prepare_preconditioner(s);

  now.residual = find_residual(s, b);
  tell_monitor(s, &now, 0, now.residual);
  for (ek_cycle last = {0}; !call->status && !is_over(&report.outcome, s, &now, &last);) {
    last =
        run_cycle(s, &now, last.converged ? now.target / 4 : now.target); /* a recurrence that fell short aims lower */
    now.residual = find_residual(s, b);
  }
  report.iterations = now.iterations;
  report.residual = now.residual / now.b_norm;
  report.reason = reason_for(report.outcome, method);
  return report;
}

ek_status ek_solve_any(ek_exec *exec, ek_solver_report *out, ek_any_view x, const ek_csr *A, ek_any_view b,
                       ek_solver_options options) {
  ek_solver s = {.call = ek_la_begin("ek_solve", exec), .options = options, .n = x.extent[0]};
  ek_la_call *const call = &s.call;
  ek_la_refuse_recording(call);
  check_options(call, &options, A != NULL);
  s.x = ek_la_output(call, "x", x, 1);
  b = ek_la_input(call, "b", b, 1);
  ek_la_require_apart(call, "x and b", &s.x, &b);
  if (A && (s.matrix = ek_csr_input(call, A))) {
    ek_la_require(call, s.matrix->matrix.rows == s.matrix->matrix.columns, EK_ERROR_ARGUMENT,
                  "the matrix is %" PRId64 " by %" PRId64 ", and must be square.", s.matrix->matrix.rows,
                  s.matrix->matrix.columns);
    ek_la_require_length(call, "b", &b, s.matrix->matrix.rows, "the rows of the matrix");
  }
  ek_la_require_length(call, "x", &x, b.extent[0], "b");
  if (call->status) return ek_la_end(call);

  fill_in_defaults(&s);
  const ek_krylov_method *const method = methods[options.method];
  const ek_solver_report report = solve(&s, method, b);
  EK_STEP_OF(call, ek_fence(exec));
  ek_la_require(call, out || report.outcome == EK_CONVERGED || report.outcome == EK_STOPPED, EK_ERROR_CONVERGENCE,
                "%s %s. After %d iterations the relative residual is %.3g, and the tolerance is %.3g.", method->name,
                report.reason, report.iterations, report.residual, s.options.tolerance);
  if (!ek_la_end(call) && out) *out = report;
  return call->status;
}
