/* A team is analysed as one item, whose index is its league_rank. A loop that its members share runs each iteration
 * once, so it has the counter of a plain loop. Any other use of a member's rank is unknown. */
#include "frontend/analyse/symbolic.h"

static const ek_symbolic *value_of_variable(const ek_analysis *a, const ek_node *lvalue) {
  return lvalue->kind == EK_N_OBJECT ? ek_known_value(a, lvalue->object) : NULL;
}

static bool is_league_rank(const ek_analysis *a, const ek_node *node) {
  const ek_node *const member = node->kind == EK_N_LOAD ? node->child[0] : NULL;
  const ek_symbolic *const team = member && member->kind == EK_N_MEMBER ? value_of_variable(a, member->child[0]) : NULL;
  return team && team->kind == EK_SYMBOLIC_TEAM && member->member->offset == offsetof(ek_team, league_rank);
}

/* The level in a call of ek_level_rank_, or -1. */
static int level_of_call(const ek_node *node) {
  const ek_cobject *const callee = node->kind == EK_N_CALL && node->count == 3 ? ek_callee_of(node) : NULL;
  if (!callee || !callee->library || !callee->name || strcmp(callee->name->text, "ek_level_rank_") != 0) return -1;
  const ek_node *const level = node->child[2];
  const bool is_plain = level->kind == EK_N_NUMBER && !node->child[1]->has_effects;
  return is_plain && level->integer >= 0 && level->integer <= EK_EVERYONE_ ? (int)level->integer : -1;
}

bool ek_team_value(ek_analysis *a, ek_symbolic *v, const ek_node *node) {
  const int level = level_of_call(node);
  if (level >= 0) {
    if (!a->member_ranks[level]) a->member_ranks[level] = ek_integer_value(a, NULL, 0).polynomial;
    *v = ek_integer_value(a, a->member_ranks[level], 0);
    return true;
  }
  if (!is_league_rank(a, node)) return false;
  if (!a->league_rank) {
    ek_factor *const index = ek_new_factor(a, EK_FACTOR_INDEX, a->program->kept);
    index->number = 0;
    a->league_rank = ek_monomial(a->arena, 1, index);
  }
  *v = ek_integer_value(a, a->league_rank, 0);
  return true;
}

/* Only team.h's loops have a counter that starts from a member's rank. */
int ek_team_loop_level(ek_analysis *a, const ek_node *loop, const ek_polynomial **first) {
  const ek_node *const step = loop->child[1];
  const ek_symbolic *const start = step->kind == EK_N_UPDATE ? value_of_variable(a, step->child[0]) : NULL;
  if (!start || start->kind != EK_SYMBOLIC_INTEGER || !loop->at->library) return -1;
  for (int level = 0; level <= EK_EVERYONE_; level++) {
    const ek_polynomial *const rank = a->member_ranks[level];
    int terms = 0;
    if (rank) ek_polynomial_quotient(a->arena, start->polynomial, rank->terms[0].factors[0], &terms);
    if (!terms) continue;
    if (first) *first = ek_polynomial_sum(a->arena, start->polynomial, ek_scaled(a, rank, -1));
    return level;
  }
  return -1;
}
