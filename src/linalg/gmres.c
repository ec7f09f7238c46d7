/* Restarted GMRES, preconditioned on the right. Each new vector is orthogonalised by classical Gram-Schmidt twice,
 * which is as accurate as the modified kind and needs a reduction only for each block of the basis. Givens rotations
 * keep the least-squares problem triangular, and give its residual at each iteration. */
#include "krylov.h"

EK_KERNELS_BEGIN

enum { WW }; /* the sum */
enum { BLOCK = 8, PASSES = 2 };

typedef struct block {
  double of[BLOCK];
} block;
EK_VIEW_TYPES(block)

static inline void clear_block(block *to) {
  for (int k = 0; k < BLOCK; k++) to->of[k] = 0;
}

static inline void add_block(block *to, const block *from) {
  for (int k = 0; k < BLOCK; k++) to->of[k] += from->of[k];
}

/* What iteration k leaves: its rotation, and the rotated right-hand side in row k and, so far, in the next. */
typedef struct rotation {
  double cosine, sine, settled, rest;
} rotation;
EK_VIEW_TYPES(rotation)

static inline double projection(ek_const_view(block, 2) dots, int k) {
  return ek_at(dots, 0, k / BLOCK).of[k % BLOCK] + ek_at(dots, 1, k / BLOCK).of[k % BLOCK];
}

/* Adds column k to the triangle, whose columns are the rows of R. It sets beta to what normalises the new vector. */
EK_FOR(ek_gmres_rotate, (one), ek_inout(ek_cycle, 0, scalars), ek_inout(double, 2, R), ek_inout(rotation, 1, rotations),
       ek_in(block, 2, dots), ek_in(double, 1, sums)) {
  ek_cycle cycle = ek_scalar(scalars);
  const int k = cycle.iterations;
  const double below = sqrt(ek_at(sums, WW));
  double carried = projection(dots, 0), squares = 0;
  for (int j = 0; j < k && !cycle.ended; j++) {
    const rotation turn = ek_at(rotations, j);
    const double next = projection(dots, j + 1), entry = turn.cosine * carried + turn.sine * next;
    ek_at(R, k, j) = entry;
    squares += entry * entry;
    carried = turn.cosine * next - turn.sine * carried;
  }
  const double pivot = hypot(carried, below), inverse = ek_cycle_divide(&cycle, 1, pivot);
  if (pivot * pivot <= cycle.tiny * squares) ek_cycle_break_down(&cycle);
  if (!cycle.ended) {
    const double cosine = carried * inverse, sine = below * inverse, rest = k ? ek_at(rotations, k - 1).rest : 1;
    ek_at(R, k, k) = pivot;
    ek_at(rotations, k) = (rotation){cosine, sine, cosine * rest, -sine * rest};
    ek_cycle_advance(&cycle, fabs(sine * rest));
  }
  cycle.beta = ek_cycle_divide(&cycle, 1, below);
  ek_scalar(scalars) = cycle;
}

/* Solves the triangle. The factors are negated, since their combination is then subtracted from zero. */
EK_FOR(ek_gmres_solve, (one), ek_inout(block, 1, factors), ek_in(double, 2, R), ek_in(rotation, 1, rotations),
       ek_value(int, count)) {
  for (int k = count - 1; k >= 0; k--) {
    double rest = -ek_at(rotations, k).settled;
    for (int j = k + 1; j < count; j++) rest -= ek_at(R, j, k) * ek_at(factors, j / BLOCK).of[j % BLOCK];
    ek_at(factors, k / BLOCK).of[k % BLOCK] = rest / ek_at(R, k, k);
  }
}

EK_KERNELS_END

enum { BASIS, TRIANGLE, ROTATIONS, DOTS }; /* in s->own */

static ek_any_view row_of(ek_any_view matrix, ek_index k) {
  ek_any_view row = matrix;
  row.data = (char *)matrix.data + (size_t)(k * matrix.stride[0]) * matrix.element_size;
  row.handle = EK_BORROWED_(matrix.handle);
  row.rank = 1, row.extent[0] = matrix.extent[1], row.stride[0] = 1, row.extent[1] = row.stride[1] = 0;
  return row;
}

static ek_any_view basis_vector(const ek_solver *s, int k) { return row_of(s->own[BASIS], k); }

static ek_any_view basis_before(const ek_solver *s, int k) {
  ek_any_view rows = s->own[BASIS];
  rows.extent[0] = k;
  return rows;
}

#define TYPED_FILE "gmres_typed.h"
#include "both_types.h"

static void allocate(ek_solver *s) {
  ek_la_call *const call = &s->call;
  const ek_index most = s->options.restart;
  s->own[BASIS] = ek_la_temporary(
      call, "Krylov basis", ek_any_shape(call->type, ek_la_real_size(call->type), 2, (ek_index[]){most + 1, s->n}));
  s->own[TRIANGLE] = ek_la_temporary(call, "Hessenberg matrix", EK_SHAPE_OF(double, 2, most, most));
  s->own[ROTATIONS] = ek_la_temporary(call, "rotations", EK_SHAPE_OF(rotation, 1, most));
  s->own[DOTS] = ek_la_temporary(call, "projections", EK_SHAPE_OF(block, 2, PASSES, ek_la_divide_up(most, BLOCK)));
  if (!call->status) s->r = basis_vector(s, 0);
}

static void iterate(ek_solver *s, int k) {
  ek_la_call *const call = &s->call;
  const int count = k + 1;
  ek_solver_apply(s, basis_vector(s, count), ek_solver_precondition(s, s->work, basis_vector(s, k)), NULL);
  for (int pass = 0; pass < PASSES; pass++) {
    const ek_view(block, 1) dots = EK_AS_VIEW(block, 1, row_of(s->own[DOTS], pass));
    for (int first = 0; first < count; first += BLOCK) {
      ek_view(block, 0) one = {0};
      EK_STEP_OF(call, ek_slice(&one, dots, EK_INDEX(first / BLOCK)));
      EK_STEP_OF(call, EK_BY_TYPE(call, project)(s, one, first, count));
    }
    EK_STEP_OF(call, EK_BY_TYPE(call, subtract)(s, dots, count));
  }
  EK_STEP_OF(call,
             ek_gmres_rotate(s->one, s->cycle, EK_AS_VIEW(double, 2, s->own[TRIANGLE]),
                             EK_AS_VIEW(rotation, 1, s->own[ROTATIONS]), EK_AS_VIEW(block, 2, s->own[DOTS]), s->sums));
  EK_STEP_OF(call, EK_BY_TYPE(call, normalise)(s, count));
}

/* The basis vector after those in use has room for their combination. */
static void finish(ek_solver *s, const ek_cycle *last) {
  ek_la_call *const call = &s->call;
  const int count = last->iterations;
  const ek_view(block, 1) factors = EK_AS_VIEW(block, 1, row_of(s->own[DOTS], 0));
  const ek_any_view combination = basis_vector(s, count);
  EK_STEP_OF(call, ek_gmres_solve(s->one, factors, EK_AS_VIEW(double, 2, s->own[TRIANGLE]),
                                  EK_AS_VIEW(rotation, 1, s->own[ROTATIONS]), count));
  EK_STEP_OF(call, ek_fill_on_any(call->exec, combination, &(double){0}));
  EK_STEP_OF(call, EK_BY_TYPE(call, subtract)(s, factors, count));
  ek_la_axpby(call, s->x, 1, s->x, last->scale, ek_solver_precondition(s, s->work, combination));
}

const ek_krylov_method ek_gmres_method = {.name = "GMRES",
                                          .breakdown = "broke down: the matrix or the preconditioner is singular",
                                          .restarts = true,
                                          .allocate = allocate,
                                          .iterate = iterate,
                                          .finish = finish};
