/* Arithmetic on the polynomials of footprint.h. A result that would be too large is NULL, and NULL gives NULL. */
#ifndef EK_FRONTEND_POLYNOMIAL_H
#define EK_FRONTEND_POLYNOMIAL_H

#include "frontend/arena.h"
#include "frontend/footprint.h"

/* coefficient * factor, or with no factor a constant. */
const ek_polynomial *ek_monomial(ek_arena *arena, int64_t coefficient, const ek_factor *factor);

const ek_polynomial *ek_polynomial_sum(ek_arena *arena, const ek_polynomial *a, const ek_polynomial *b);
const ek_polynomial *ek_polynomial_product(ek_arena *arena, const ek_polynomial *a, const ek_polynomial *b);

/* The same, with the assumption that it lies from `low` to `high`. */
const ek_polynomial *ek_polynomial_within(ek_arena *arena, const ek_polynomial *a, int64_t low, int64_t high);

/* The terms that hold `factor`, divided by it. Adds their number to `*taken`. */
const ek_polynomial *ek_polynomial_quotient(ek_arena *arena, const ek_polynomial *a, const ek_factor *factor,
                                            int *taken);

bool ek_polynomial_is_constant(const ek_polynomial *a, int64_t *value);

/* Whether the two have the same terms and assumptions, in the same order. */
bool ek_polynomial_equals(const ek_polynomial *a, const ek_polynomial *b);

/* Whether a term has a factor of this kind. NULL counts as an unknown factor. */
bool ek_polynomial_holds(const ek_polynomial *a, unsigned kind);

/* Whether it holds what a launch cannot evaluate. */
static inline bool ek_polynomial_holds_unknown(const ek_polynomial *a) {
  return ek_polynomial_holds(a, EK_FACTOR_UNKNOWN) || ek_polynomial_holds(a, EK_FACTOR_CHOICE);
}

/* Whether it holds only arguments, and counters that are uniform. */
bool ek_polynomial_is_uniform(const ek_polynomial *a);

/* A copy in another arena, which shares only the factors. */
const ek_polynomial *ek_polynomial_copy(ek_arena *arena, const ek_polynomial *a);

#endif
