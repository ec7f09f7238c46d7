/* Evaluating a footprint for one launch, by interval arithmetic. An overflow makes the answer unknown. */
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

bool ek_footprint_bounds(ek_subscript_box *box, const ek_footprint *footprint, int field, int rank, int access,
                         const void *args, const ek_index *lo, const ek_index *hi) {
  *box = (ek_subscript_box){.empty = true};
  for (const ek_view_access *one = footprint->accesses; one; one = one->next) {
    if (one->field != field || !(one->access & access)) continue;
    launch l = {args, lo, hi, false};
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
