/* Evaluating a footprint for one launch, as bounds by interval arithmetic, or as linear functions. An overflow makes
 * the answer unknown. */
#include "frontend/footprint.h"

#include <string.h>

typedef struct interval {
  int64_t low, high;
} interval;

typedef struct launch {
  const char *args;
  const ek_index *lo, *hi;
  bool never_runs; /* a loop around the access has no iterations */
} launch;

static bool evaluate(interval *result, const ek_polynomial *polynomial, launch *l);

static bool read_argument(interval *result, const ek_factor *factor, const char *args) {
  uint64_t bits = 0;
  memcpy(&bits, args + factor->offset, factor->size);
  const size_t spare = 64 - 8 * factor->size;
  result->low = result->high = factor->is_signed ? (int64_t)(bits << spare) >> spare : (int64_t)bits;
  return factor->is_signed || bits <= INT64_MAX;
}

static bool evaluate_factor(interval *result, const ek_factor *factor, launch *l) {
  interval first, last;
  switch (factor->kind) {
  case EK_FACTOR_INDEX: *result = (interval){l->lo[factor->number], l->hi[factor->number] - 1}; return true;
  case EK_FACTOR_ARGUMENT: return read_argument(result, factor, l->args);
  case EK_FACTOR_COUNTER:
    if (!evaluate(&first, factor->first, l) || !evaluate(&last, factor->last, l)) return false;
    l->never_runs |= last.high < first.low;
    *result = (interval){first.low, last.high < first.low ? first.low : last.high};
    return true;
  default: return false;
  }
}

static bool multiply(interval *product, interval by) {
  int64_t corners[4];
  for (int i = 0; i < 4; i++)
    if (__builtin_mul_overflow(i & 1 ? product->high : product->low, i & 2 ? by.high : by.low, &corners[i]))
      return false;
  *product = (interval){corners[0], corners[0]};
  for (int i = 1; i < 4; i++) {
    if (corners[i] < product->low) product->low = corners[i];
    if (corners[i] > product->high) product->high = corners[i];
  }
  return true;
}

static bool evaluate_terms(interval *sum, const ek_polynomial *polynomial, launch *l) {
  *sum = (interval){0, 0};
  for (const ek_term *term = polynomial->terms; term < polynomial->terms + polynomial->term_count; term++) {
    interval product = {term->coefficient, term->coefficient}, factor;
    for (int k = 0; k < EK_DEGREE_LIMIT && term->factors[k]; k++)
      if (!evaluate_factor(&factor, term->factors[k], l) || !multiply(&product, factor)) return false;
    if (__builtin_add_overflow(sum->low, product.low, &sum->low) ||
        __builtin_add_overflow(sum->high, product.high, &sum->high))
      return false;
  }
  return true;
}

static bool evaluate(interval *result, const ek_polynomial *polynomial, launch *l) {
  for (int i = 0; polynomial && i < polynomial->assumption_count; i++) {
    const ek_assumption *const assumption = polynomial->assumptions[i];
    if (!evaluate_terms(result, assumption->value, l) || result->low < assumption->low ||
        result->high > assumption->high)
      return false;
  }
  return polynomial && evaluate_terms(result, polynomial, l);
}

static bool guards_may_hold(const ek_view_access *access, launch l) {
  interval value;
  for (int i = 0; i < access->guard_count; i++)
    if (evaluate(&value, access->guards[i].value, &l) &&
        !(access->guards[i].signs & ek_signs_between(value.low, value.high)))
      return false;
  return true;
}

/* Cuts slabs from one end of index `d` while a guard fails throughout them. Each success doubles the next slab. */
static void trim(const ek_view_access *access, const void *args, ek_index *lo, ek_index *hi, int d, bool upper) {
  enum { MOST_TRIALS = 256 };
  ek_index *const end = upper ? &hi[d] : &lo[d], *const other = upper ? &lo[d] : &hi[d];
  const ek_index far = *other;
  uint64_t width = 1;
  for (int trial = 0; width && trial < MOST_TRIALS; trial++) {
    const bool fits = width < (uint64_t)hi[d] - (uint64_t)lo[d] && width <= INT64_MAX;
    if (fits) *other = upper ? *end - (ek_index)width : *end + (ek_index)width;
    const bool is_cut = fits && !guards_may_hold(access, (launch){args, lo, hi, false});
    if (is_cut) *end = *other;
    *other = far;
    width = is_cut ? 2 * width : width / 2;
  }
}

bool ek_footprint_narrow(const ek_view_access *access, const void *args, int indices, ek_index *lo, ek_index *hi) {
  const launch l = {args, lo, hi, false};
  for (int d = 0; access->guard_count && d < indices && guards_may_hold(access, l); d++)
    trim(access, args, lo, hi, d, false), trim(access, args, lo, hi, d, true);
  return guards_may_hold(access, l);
}

bool ek_footprint_bounds(ek_subscript_box *box, const ek_footprint *footprint, int field, int rank, int access,
                         const void *args, const ek_index *lo, const ek_index *hi) {
  *box = (ek_subscript_box){.empty = true};
  for (const ek_view_access *one = footprint->accesses; one; one = one->next) {
    if (one->field != field || !(one->access & access)) continue;
    ek_index own_lo[EK_MAX_INDICES], own_hi[EK_MAX_INDICES];
    for (int d = 0; d < footprint->indices; d++) own_lo[d] = lo[d], own_hi[d] = hi[d];
    if (!ek_footprint_narrow(one, args, footprint->indices, own_lo, own_hi)) continue;
    launch l = {args, own_lo, own_hi, false};
    interval subscripts[EK_MAX_RANK];
    if (one->escapes) return false;
    for (int d = 0; d < rank; d++)
      if (!evaluate(&subscripts[d], one->subscripts[d], &l)) return false;
    for (int d = 0; d < rank && !l.never_runs; d++) {
      if (box->empty || subscripts[d].low < box->first[d]) box->first[d] = subscripts[d].low;
      if (box->empty || subscripts[d].high > box->last[d]) box->last[d] = subscripts[d].high;
    }
    box->empty &= l.never_runs;
  }
  return footprint->known;
}

/* Linear functions. */

typedef struct linearising {
  launch launch;
  ek_iterations *box;
  ek_linear values[EK_AXIS_LIMIT]; /* of each axis's index or counter */
} linearising;

static bool add_product(int64_t *sum, int64_t a, int64_t b) {
  int64_t product;
  return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

bool ek_linear_add(ek_linear *sum, const ek_linear *term, int64_t factor) {
  for (int axis = 0; axis < EK_AXIS_LIMIT; axis++)
    if (!add_product(&sum->step[axis], term->step[axis], factor)) return false;
  return add_product(&sum->first, term->first, factor);
}

/* NULL for a factor that is no axis of the box. */
static const ek_linear *value_of(const ek_factor *factor, const linearising *l) {
  if (factor->kind == EK_FACTOR_INDEX) return &l->values[factor->number];
  for (int axis = 0; axis < l->box->axes; axis++)
    if (l->box->loop[axis] && l->box->loop[axis]->counter == factor) return &l->values[axis];
  return NULL;
}

static bool add_term(ek_linear *sum, const ek_term *term, const linearising *l) {
  const ek_linear *variable = NULL;
  int64_t coefficient = term->coefficient;
  for (int k = 0; k < EK_DEGREE_LIMIT && term->factors[k]; k++) {
    interval argument;
    if (term->factors[k]->kind != EK_FACTOR_ARGUMENT) {
      if (variable || !(variable = value_of(term->factors[k], l))) return false;
    } else if (!read_argument(&argument, term->factors[k], l->launch.args) ||
               __builtin_mul_overflow(coefficient, argument.low, &coefficient)) {
      return false;
    }
  }
  return ek_linear_add(sum, variable ? variable : &(ek_linear){.first = 1}, coefficient);
}

static bool linearise(ek_linear *sum, const ek_polynomial *polynomial, linearising *l) {
  interval bounds;
  *sum = (ek_linear){0};
  if (!evaluate(&bounds, polynomial, &l->launch)) return false; /* which tests its assumptions */
  for (int i = 0; i < polynomial->term_count; i++)
    if (!add_term(sum, &polynomial->terms[i], l)) return false;
  return true;
}

/* Where the length of a loop differs from one run to the next, its axis has the greatest. */
static bool add_axis(linearising *l, const ek_loop_nest *loop) {
  ek_iterations *const box = l->box;
  ek_linear first, last;
  if (!loop->counter || !linearise(&first, loop->counter->first, l) || !linearise(&last, loop->counter->last, l))
    return false;
  ek_linear length = last;
  if (!ek_linear_add(&length, &first, -1)) return false;
  for (int axis = 0; axis < box->axes; axis++) {
    box->partial |= length.step[axis] && box->count[axis] > 1;
    if (length.step[axis] > 0 && !add_product(&length.first, length.step[axis], box->count[axis] - 1)) return false;
  }
  if (length.first == INT64_MAX) return false;
  const int axis = box->axes++;
  box->count[axis] = length.first < 0 ? 0 : length.first / (loop->step < 0 ? -loop->step : loop->step) + 1;
  box->loop[axis] = loop;
  l->values[axis] = loop->step < 0 ? last : first;
  l->values[axis].step[axis] = loop->step;
  return true;
}

static void add_loops(linearising *l, const ek_loop_nest *loop) {
  if (!loop) return;
  add_loops(l, loop->outer);
  l->box->partial |= loop->may_stop;
  l->box->unbounded |= !add_axis(l, loop);
}

unsigned ek_footprint_linearise(ek_iterations *box, ek_linear *subscripts, const ek_view_access *access, int rank,
                                const void *args, int indices, const ek_index *lo, const ek_index *hi) {
  linearising l = {.launch = {args, lo, hi, false}, .box = box};
  *box = (ek_iterations){.axes = indices, .partial = access->conditional};
  for (int d = 0; d < indices; d++) box->count[d] = hi[d] - lo[d], l.values[d].first = lo[d], l.values[d].step[d] = 1;
  add_loops(&l, access->loop);
  unsigned linear = 0;
  for (int d = 0; d < rank && !access->escapes; d++)
    if (linearise(&subscripts[d], access->subscripts[d], &l)) linear |= 1U << d;
  return linear;
}
