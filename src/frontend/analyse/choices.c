/* An integer that is one of several values is a single factor, so arithmetic on it needs no special case. Only an
 * access resolves it, into one polynomial for each combination of alternatives. Until then it counts as unknown. */
#include "frontend/analyse/symbolic.h"

/* Past any of these, a choice stays unknown or a guard is left out. The last is for a whole kernel. */
enum { MOST_CHOICES = 24, MOST_GUARDS = 16, MOST_CASES = 64, MOST_WORK = 1 << 16 };

typedef struct choice {
  ek_factor factor;
  const ek_alternative *alternatives;
  const ek_decision *fork; /* where their paths part */
  const ek_ctype *type;    /* that the value is then narrowed to, or NULL */
} choice;

static const ek_polynomial *new_choice(ek_analysis *a, choice model) {
  if (a->may_repeat) return NULL;
  choice *const made = ek_new(a->arena, choice);
  *made = model;
  made->factor = (ek_factor){.kind = EK_FACTOR_CHOICE, .number = a->factors++};
  return ek_monomial(a->arena, 1, &made->factor);
}

const ek_alternative *ek_or_else(ek_analysis *a, const ek_polynomial *value, const ek_decision *path,
                                 const ek_alternative *others) {
  ek_alternative *const made = ek_new(a->arena, ek_alternative);
  *made = (ek_alternative){others, ek_integer_value(a, value, 0).polynomial, path};
  return made;
}

const ek_polynomial *ek_one_of(ek_analysis *a, const ek_alternative *alternatives, const ek_decision *fork) {
  for (const ek_alternative *one = alternatives; one; one = one->next)
    if (!ek_polynomial_holds(one->value, EK_FACTOR_UNKNOWN))
      return new_choice(a, (choice){.alternatives = alternatives, .fork = fork});
  return NULL;
}

const ek_polynomial *ek_narrowed_choice(ek_analysis *a, const ek_polynomial *value, const ek_ctype *type) {
  return new_choice(a, (choice){.alternatives = ek_or_else(a, value, NULL, NULL), .type = type});
}

const ek_decision *ek_extend_path(ek_analysis *a, const ek_decision *path, const ek_polynomial *value, unsigned signs) {
  ek_decision *const made = ek_new(a->arena, ek_decision);
  *made = (ek_decision){path, {ek_integer_value(a, value, 0).polynomial, signs}};
  return made;
}

/* From -n to 3n, exclusive, x % n is x less a known multiple of n. That covers (i + 1) % n and (i + n + 1) % n. */
const ek_polynomial *ek_remainder(ek_analysis *a, const ek_polynomial *x, const ek_polynomial *n) {
  if (ek_polynomial_holds(x, EK_FACTOR_UNKNOWN) || ek_polynomial_holds(n, EK_FACTOR_UNKNOWN)) return NULL;
  const ek_polynomial *const lowest = ek_polynomial_sum(a->arena, x, n);
  const ek_alternative *all = ek_or_else(a, NULL, ek_extend_path(a, NULL, lowest, EK_NEGATIVE | EK_ZERO), NULL);
  const ek_decision *from = ek_extend_path(a, NULL, lowest, EK_POSITIVE);
  for (int times = 0; times < 3; times++) {
    const ek_polynomial *const less = ek_polynomial_sum(a->arena, x, ek_scaled(a, n, -1));
    all = ek_or_else(a, x, ek_extend_path(a, from, less, EK_NEGATIVE), all);
    from = ek_extend_path(a, NULL, less, EK_ZERO | EK_POSITIVE);
    x = less;
  }
  return ek_one_of(a, ek_or_else(a, NULL, from, all), NULL);
}

/* Resolving. */

/* One combination. Choices are listed as they are met, so the same first alternatives lead to the same next choice. */
typedef struct selection {
  int count, settled; /* the first `settled` have their alternatives before they are met */
  struct selected {
    const choice *choice;
    const ek_alternative *taken;
    const ek_polynomial *value;
  } at[MOST_CHOICES];
  int guard_count;
  ek_guard guards[MOST_GUARDS];
  bool impossible;
} selection;

static const ek_polynomial *resolve(ek_analysis *a, selection *s, const ek_polynomial *polynomial);

static void require(ek_analysis *a, selection *s, ek_guard guard) {
  int64_t constant;
  if (!ek_polynomial_holds(guard.value, EK_FACTOR_UNKNOWN)) guard.value = resolve(a, s, guard.value);
  if (!guard.value) return;
  if (ek_polynomial_is_constant(guard.value, &constant)) {
    s->impossible |= !(guard.signs & ek_signs_between(constant, constant));
    return;
  }
  for (ek_guard *earlier = s->guards; earlier < s->guards + s->guard_count; earlier++) {
    if (!ek_polynomial_equals(earlier->value, guard.value)) continue;
    earlier->signs &= guard.signs;
    s->impossible |= !earlier->signs;
    return;
  }
  if (s->guard_count < MOST_GUARDS) s->guards[s->guard_count++] = guard;
}

static const ek_polynomial *value_of(ek_analysis *a, selection *s, const choice *c) {
  for (int i = 0; i < s->count; i++)
    if (s->at[i].choice == c) return s->at[i].value;
  if (s->impossible || s->count == MOST_CHOICES) return ek_integer_value(a, NULL, 0).polynomial;
  struct selected *const own = &s->at[s->count];
  if (s->count++ >= s->settled) *own = (struct selected){c, c->alternatives, NULL};
  const ek_decision *decision = own->taken->path;
  for (int i = 0; i < MOST_GUARDS && decision != c->fork; i++, decision = decision->earlier)
    require(a, s, decision->guard);
  const ek_symbolic v = ek_integer_value(a, resolve(a, s, own->taken->value), 0);
  return own->value = (c->type ? ek_narrowed(a, v, c->type) : v).polynomial;
}

/* The result holds no choice. */
static const ek_polynomial *resolve(ek_analysis *a, selection *s, const ek_polynomial *polynomial) {
  if (!ek_polynomial_holds(polynomial, EK_FACTOR_CHOICE)) return polynomial;
  const ek_polynomial *sum = ek_scaled(a, polynomial, 0); /* which keeps its assumptions */
  for (const ek_term *term = polynomial->terms; term < polynomial->terms + polynomial->term_count; term++) {
    const ek_polynomial *product = ek_monomial(a->arena, term->coefficient, NULL);
    for (int k = 0; k < EK_DEGREE_LIMIT && term->factors[k]; k++, a->work++) {
      const ek_factor *const factor = term->factors[k];
      product = ek_polynomial_product(a->arena, product,
                                      factor->kind == EK_FACTOR_CHOICE ? value_of(a, s, (const choice *)factor)
                                                                       : ek_monomial(a->arena, 1, factor));
    }
    sum = ek_polynomial_sum(a->arena, sum, product);
  }
  return sum;
}

/* Steps to the next combination, as an odometer does. False after the last. */
static bool advance(selection *s) {
  while (s->count && !s->at[s->count - 1].taken->next) s->count--;
  if (!s->count) return false;
  s->at[s->count - 1].taken = s->at[s->count - 1].taken->next;
  s->settled = s->count;
  s->count = s->guard_count = 0;
  s->impossible = false;
  return true;
}

const ek_case *ek_cases_of(ek_analysis *a, const ek_polynomial *polynomial) {
  if (!ek_polynomial_holds(polynomial, EK_FACTOR_CHOICE)) return NULL;
  const ek_case *cases = NULL;
  selection s = {0};
  int count = 0;
  do {
    const ek_polynomial *const value = a->work < MOST_WORK ? resolve(a, &s, polynomial) : NULL;
    if (!value || (!s.impossible && count++ == MOST_CASES)) return NULL;
    if (s.impossible) continue;
    ek_guard *const guards = ek_arena_allocate(a->arena, (size_t)s.guard_count * sizeof *guards);
    ek_case *const made = ek_new(a->arena, ek_case);
    *made = (ek_case){cases, value, guards, 0};
    for (int i = 0; i < s.guard_count; i++)
      if (!ek_polynomial_holds_unknown(s.guards[i].value)) guards[made->guard_count++] = s.guards[i];
    cases = made;
  } while (advance(&s));
  return cases;
}
