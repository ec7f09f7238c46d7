/* Following the integer variables that change. Each arm of a branch starts from the same state, and where the arms meet
 * a variable is one of their two values. A loop starts by forgetting all that it changes. So does a switch, or a
 * function with a label, and since those can be entered midway, no change within them is followed. */
#include "frontend/analyse/symbolic.h"

enum { MOST_LOCALS = 32 }; /* beyond these, the variable that changed longest ago is forgotten */

/* Variables. */

bool ek_is_followed(const ek_cobject *variable) {
  return variable->changes && !variable->addressed && variable->storage == EK_STORAGE_AUTO &&
         ek_is_integer(variable->type) && !(ek_qualifiers_of(variable->type) & EK_VOLATILE);
}

const ek_local *ek_find_local(const ek_state *state, const ek_cobject *variable) {
  for (int i = 0; i < state->count; i++)
    if (state->locals[i].variable == variable) return &state->locals[i];
  return NULL;
}

/* States share their locals, so a change makes a copy. With no polynomial, the variable is forgotten. */
static void replace(ek_analysis *a, ek_local local) {
  ek_state *const state = &a->state;
  if (!local.polynomial && !ek_find_local(state, local.variable)) return;
  ek_local *const copy = ek_arena_allocate(a->arena, (size_t)(state->count + 1) * sizeof *copy);
  int count = 0;
  if (local.polynomial) copy[count++] = local;
  for (int i = 0; i < state->count && count < MOST_LOCALS; i++)
    if (state->locals[i].variable != local.variable) copy[count++] = state->locals[i];
  state->locals = copy, state->count = count;
}

void ek_follow(ek_analysis *a, const ek_cobject *variable, ek_symbolic v) {
  if (ek_is_followed(variable)) replace(a, (ek_local){variable, a->state.has_labels ? NULL : v.polynomial, v.sources});
}

void ek_forget_changes(ek_analysis *a, const ek_node *node) {
  if (!node || !node->has_effects || !a->state.count) return;
  if (node->kind >= EK_N_ASSIGN && node->kind <= EK_N_CLEAR)
    replace(a, (ek_local){.variable = ek_variable_of(node->child[0])});
  for (int i = 0; i < node->count; i++) ek_forget_changes(a, node->child[i]);
}

/* Branches. */

/* The value that is `x` in one state and `y` in the other. */
static const ek_polynomial *either(ek_analysis *a, const ek_polynomial *x, const ek_state *with_x,
                                   const ek_polynomial *y, const ek_state *with_y, const ek_decision *fork) {
  return x == y ? x : ek_one_of(a, ek_or_else(a, x, with_x->path, ek_or_else(a, y, with_y->path, NULL)), fork);
}

static ek_state join(ek_analysis *a, ek_state x, ek_state y, const ek_decision *fork) {
  if (x.unreached || y.unreached) return x.unreached ? y : x;
  ek_state both = x;
  both.path = fork;
  if (x.locals == y.locals) return both;
  ek_local *const joined = ek_arena_allocate(a->arena, (size_t)x.count * sizeof *joined);
  both.locals = joined, both.count = 0;
  for (const ek_local *own = x.locals; own < x.locals + x.count; own++) {
    const ek_local *const other = ek_find_local(&y, own->variable);
    const ek_polynomial *const value = other ? either(a, own->polynomial, &x, other->polynomial, &y, fork) : NULL;
    if (value) joined[both.count++] = (ek_local){own->variable, value, own->sources | other->sources};
  }
  return both;
}

/* The signs of left - right for which a comparison holds, or 0 for any other node. */
static unsigned signs_of(const ek_node *node) {
  switch (node->kind == EK_N_BINARY ? node->op : 0) {
  case '<': return EK_NEGATIVE;
  case '>': return EK_POSITIVE;
  case EK_AT_MOST: return EK_NEGATIVE | EK_ZERO;
  case EK_AT_LEAST: return EK_ZERO | EK_POSITIVE;
  case EK_EQUAL: return EK_ZERO;
  case EK_UNEQUAL: return EK_NEGATIVE | EK_POSITIVE;
  default: return 0;
  }
}

static bool is_logical(const ek_node *node) {
  return node->kind == EK_N_BINARY && (node->op == EK_AND || node->op == EK_OR);
}

bool ek_is_condition(const ek_node *node) {
  if (node->kind == EK_N_CAST) return node->type->kind == EK_T_BOOL;
  return is_logical(node) ||
         (ek_is_integer(node->type) && (signs_of(node) || (node->kind == EK_N_UNARY && node->op == '!')));
}

/* The states after a condition, by whether it holds. */
typedef struct outcomes {
  ek_state when[2];
  uint64_t sources;
} outcomes;

static outcomes compare(ek_analysis *a, const ek_node *node, unsigned signs) {
  const ek_symbolic left = ek_evaluate(a, signs ? node->child[0] : node);
  const ek_symbolic right = signs ? ek_evaluate(a, node->child[1]) : (ek_symbolic){0};
  const ek_polynomial *const difference =
      signs ? ek_polynomial_sum(a->arena, left.polynomial, ek_scaled(a, right.polynomial, -1)) : left.polynomial;
  const ek_decision *const holds =
      ek_extend_path(a, a->state.path, difference, signs ? signs : EK_NEGATIVE | EK_POSITIVE);
  outcomes made = {{a->state, a->state}, left.sources | right.sources};
  made.when[true].path = holds;
  made.when[false].path = ek_extend_path(a, a->state.path, holds->guard.value, EK_ANY_SIGN & ~holds->guard.signs);
  return made;
}

static outcomes test(ek_analysis *a, const ek_node *node) {
  if (!ek_is_condition(node) || a->depth == EK_DEPTH_LIMIT) return compare(a, node, 0);
  if (signs_of(node)) return compare(a, node, signs_of(node));
  const ek_decision *const fork = a->state.path;
  a->depth++;
  outcomes made = test(a, node->child[0]);
  if (node->kind == EK_N_UNARY) made = (outcomes){{made.when[true], made.when[false]}, made.sources};
  if (is_logical(node)) {
    const bool goes_on = node->op == EK_AND, was_conditional = a->conditional;
    a->state = made.when[goes_on], a->conditional = true;
    const outcomes right = test(a, node->child[1]);
    a->conditional = was_conditional;
    made.when[goes_on] = right.when[goes_on];
    made.when[!goes_on] = join(a, made.when[!goes_on], right.when[!goes_on], fork);
    made.sources |= right.sources;
  }
  a->depth--;
  return made;
}

ek_symbolic ek_run_branch(ek_analysis *a, const ek_node *node) {
  const ek_decision *const fork = a->state.path;
  const bool is_truth = ek_is_condition(node), was_conditional = a->conditional;
  outcomes after = test(a, is_truth ? node : node->child[0]);
  const ek_polynomial *values[2] = {0};
  for (int arm = 1; arm <= 2; arm++) {
    const bool holds = arm == 1;
    if (is_truth) values[holds] = ek_monomial(a->arena, holds, NULL);
    if (is_truth || !node->child[arm]) continue;
    a->state = after.when[holds];
    a->conditional |= ek_is_branch(a, node, arm);
    const ek_symbolic v = ek_evaluate(a, node->child[arm]);
    ek_escape(a, v, node->at);
    after.when[holds] = a->state, values[holds] = v.polynomial, after.sources |= v.sources;
  }
  a->conditional = was_conditional;
  a->state = join(a, after.when[true], after.when[false], fork);
  if (!ek_is_integer(node->type)) return ek_unknown_value(a, node->type, after.sources);
  return ek_integer_value(a, either(a, values[true], &after.when[true], values[false], &after.when[false], fork),
                          after.sources);
}
