/* Polynomials are small, so each is built in a fixed array and then copied. */
#include "frontend/analyse/polynomial.h"

#include <string.h>

typedef struct builder {
  ek_polynomial made;
  ek_term terms[EK_TERM_LIMIT];
  bool too_large;
} builder;

/* Like terms are combined, and one that cancels is removed. */
static void add_term(builder *b, ek_term term) {
  int i = 0;
  while (i < b->made.term_count &&
         memcmp((const void *)b->terms[i].factors, (const void *)term.factors, sizeof term.factors) != 0)
    i++;
  if (i < b->made.term_count) {
    b->too_large |= __builtin_add_overflow(b->terms[i].coefficient, term.coefficient, &b->terms[i].coefficient);
    if (!b->terms[i].coefficient) b->terms[i] = b->terms[--b->made.term_count];
  } else if (i == EK_TERM_LIMIT) {
    b->too_large = true;
  } else if (term.coefficient) {
    b->terms[b->made.term_count++] = term;
  }
}

static void add_assumption(builder *b, const ek_assumption *assumption) {
  for (int i = 0; i < b->made.assumption_count; i++)
    if (b->made.assumptions[i] == assumption) return;
  b->too_large |= b->made.assumption_count == EK_ASSUMPTION_LIMIT;
  if (!b->too_large) b->made.assumptions[b->made.assumption_count++] = assumption;
}

static void add_assumptions(builder *b, const ek_polynomial *from) {
  for (int i = 0; i < from->assumption_count; i++) add_assumption(b, from->assumptions[i]);
}

static void add_all(builder *b, const ek_polynomial *from) {
  for (int i = 0; i < from->term_count; i++) add_term(b, from->terms[i]);
  add_assumptions(b, from);
}

static const ek_polynomial *finish(ek_arena *arena, const builder *b) {
  if (b->too_large) return NULL;
  const size_t bytes = (size_t)b->made.term_count * sizeof *b->terms;
  ek_polynomial *const polynomial = ek_new(arena, ek_polynomial);
  *polynomial = b->made;
  polynomial->terms = memcpy(ek_arena_allocate(arena, bytes), b->terms, bytes);
  return polynomial;
}

const ek_polynomial *ek_monomial(ek_arena *arena, int64_t coefficient, const ek_factor *factor) {
  builder b = {0};
  add_term(&b, (ek_term){coefficient, {factor}});
  return finish(arena, &b);
}

const ek_polynomial *ek_polynomial_sum(ek_arena *arena, const ek_polynomial *a, const ek_polynomial *b) {
  if (!a || !b) return NULL;
  builder sum = {0};
  add_all(&sum, a);
  add_all(&sum, b);
  return finish(arena, &sum);
}

/* Merges the two lists of factors, which are sorted by number so that like terms have the same bytes. */
static void add_product(builder *b, const ek_term *x, const ek_term *y) {
  ek_term term = {0};
  b->too_large |= __builtin_mul_overflow(x->coefficient, y->coefficient, &term.coefficient);
  for (int i = 0, k = 0, count = 0;; count++) {
    const ek_factor *const left = i < EK_DEGREE_LIMIT ? x->factors[i] : NULL;
    const ek_factor *const right = k < EK_DEGREE_LIMIT ? y->factors[k] : NULL;
    if (!left && !right) break;
    b->too_large |= count == EK_DEGREE_LIMIT;
    if (b->too_large) return;
    term.factors[count] = !right || (left && left->number <= right->number) ? x->factors[i++] : y->factors[k++];
  }
  add_term(b, term);
}

const ek_polynomial *ek_polynomial_product(ek_arena *arena, const ek_polynomial *a, const ek_polynomial *b) {
  if (!a || !b) return NULL;
  builder product = {0};
  for (int i = 0; i < a->term_count; i++)
    for (int k = 0; k < b->term_count; k++) add_product(&product, &a->terms[i], &b->terms[k]);
  add_assumptions(&product, a);
  add_assumptions(&product, b);
  return finish(arena, &product);
}

const ek_polynomial *ek_polynomial_within(ek_arena *arena, const ek_polynomial *a, int64_t low, int64_t high) {
  int64_t constant;
  if (!a) return NULL;
  if (ek_polynomial_is_constant(a, &constant)) return low <= constant && constant <= high ? a : NULL;
  builder b = {0};
  ek_assumption *const assumption = ek_new(arena, ek_assumption);
  *assumption = (ek_assumption){a, low, high};
  add_all(&b, a);
  add_assumption(&b, assumption);
  return finish(arena, &b);
}

const ek_polynomial *ek_polynomial_quotient(ek_arena *arena, const ek_polynomial *a, const ek_factor *factor,
                                            int *taken) {
  builder b = {0};
  add_assumptions(&b, a);
  for (int i = 0; i < a->term_count; i++) {
    ek_term term = a->terms[i];
    int k = 0;
    while (k < EK_DEGREE_LIMIT && term.factors[k] != factor) k++;
    if (k == EK_DEGREE_LIMIT) continue;
    for (; k < EK_DEGREE_LIMIT; k++) term.factors[k] = k + 1 < EK_DEGREE_LIMIT ? term.factors[k + 1] : NULL;
    add_term(&b, term);
    ++*taken;
  }
  return finish(arena, &b);
}

bool ek_polynomial_is_constant(const ek_polynomial *a, int64_t *value) {
  if (!a || a->term_count > 1 || a->assumption_count || (a->term_count && a->terms[0].factors[0])) return false;
  *value = a->term_count ? a->terms[0].coefficient : 0;
  return true;
}

bool ek_polynomial_equals(const ek_polynomial *a, const ek_polynomial *b) {
  return a->term_count == b->term_count && a->assumption_count == b->assumption_count &&
         !memcmp(a->terms, b->terms, (size_t)a->term_count * sizeof *a->terms) &&
         !memcmp((const void *)a->assumptions, (const void *)b->assumptions, sizeof a->assumptions);
}

bool ek_polynomial_holds(const ek_polynomial *a, unsigned kind) {
  for (int i = 0; a && i < a->term_count; i++)
    for (int k = 0; k < EK_DEGREE_LIMIT && a->terms[i].factors[k]; k++)
      if (a->terms[i].factors[k]->kind == kind) return true;
  return !a && kind == EK_FACTOR_UNKNOWN;
}

const ek_polynomial *ek_polynomial_copy(ek_arena *arena, const ek_polynomial *a) {
  builder b = {0};
  for (int i = 0; i < a->term_count; i++) add_term(&b, a->terms[i]);
  /* A polynomial has all the assumptions of those within it, so theirs need no copy. */
  for (int i = 0; i < a->assumption_count; i++) {
    ek_polynomial bare = *a->assumptions[i]->value;
    ek_assumption *const assumption = ek_new(arena, ek_assumption);
    bare.assumption_count = 0;
    *assumption = *a->assumptions[i];
    assumption->value = ek_polynomial_copy(arena, &bare);
    add_assumption(&b, assumption);
  }
  return finish(arena, &b);
}

bool ek_polynomial_is_uniform(const ek_polynomial *a) {
  if (!a) return false;
  for (const ek_term *term = a->terms; term < a->terms + a->term_count; term++)
    for (int k = 0; k < EK_DEGREE_LIMIT && term->factors[k]; k++)
      if (term->factors[k]->kind != EK_FACTOR_ARGUMENT && !term->factors[k]->uniform) return false;
  for (int k = 0; k < a->assumption_count; k++)
    if (!ek_polynomial_is_uniform(a->assumptions[k]->value)) return false;
  return true;
}
