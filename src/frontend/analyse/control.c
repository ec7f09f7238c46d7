/* The loops and conditions around each access, which say how often an item makes it. Whatever follows a conditional
 * jump or return counts as conditional, to the end of its function. */
#include "frontend/analyse/symbolic.h"

static const ek_cobject *variable_read_by(const ek_node *node) {
  while (node->kind == EK_N_CAST) node = node->child[0];
  return node->kind == EK_N_LOAD && node->child[0]->kind == EK_N_OBJECT ? node->child[0]->object : NULL;
}

static bool is_zero(const ek_node *node) {
  while (node->kind == EK_N_CAST || node->kind == EK_N_COMMA) node = node->child[node->count - 1];
  return node->kind == EK_N_NUMBER && ek_is_integer(node->type) && !node->integer;
}

/* Macros write "do ... while (0)" and "for (...; flag; flag = 0)". */
static bool runs_once(const ek_node *loop) {
  const ek_node *const test = loop->child[0], *const step = loop->child[1];
  if (!test || is_zero(test)) return test != NULL;
  return step && step->kind == EK_N_ASSIGN && step->child[0]->kind == EK_N_OBJECT &&
         step->child[0]->object == variable_read_by(test) && is_zero(step->child[1]);
}

ek_loop_nest *ek_enter_loop(ek_analysis *a, const ek_node *loop, const ek_factor *counter, int direction) {
  ek_loop_nest *const outer = a->loop;
  if (runs_once(loop)) return outer;
  const int level = counter ? ek_team_loop_level(a, loop, NULL) : -1;
  const ek_node *const by = counter && level < 0 && loop->child[1]->count > 1 ? loop->child[1]->child[1] : NULL;
  a->loop = ek_new(a->program->kept, ek_loop_nest);
  *a->loop = (ek_loop_nest){.outer = outer,
                            .counter = by && by->integer > INT64_MAX ? NULL : counter,
                            .step = direction * (by ? (int64_t)(by->integer & INT64_MAX) : 1),
                            .shared = level >= 0,
                            .level = level < 0 ? EK_THREADS_ : (ek_level_)level};
  return outer;
}

void ek_leave_loop(ek_analysis *a, ek_loop_nest *outer) { a->loop = outer; }

/* Every item of a scan has a pass in which `final` is set. */
static bool is_final(const ek_analysis *a, const ek_node *condition) {
  return a->body && a->program->site->kernel->pattern == EK_SCAN_ && a->body->type->parameters.count > 1 &&
         variable_read_by(condition) == a->body->type->parameters.at[1];
}

bool ek_is_branch(const ek_analysis *a, const ek_node *node, int child) {
  if (!child) return false;
  if (node->kind == EK_N_IF) return child > 1 || !is_final(a, node->child[0]);
  return node->kind == EK_N_CHOICE || node->kind == EK_N_SWITCH;
}

void ek_note_exit(ek_analysis *a) {
  a->has_left |= a->conditional;
  for (ek_loop_nest *loop = a->loop; loop != a->callers_loop; loop = (ek_loop_nest *)loop->outer) loop->may_stop = true;
}
