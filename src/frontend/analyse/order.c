/* Order of evaluation. C does not say which of a call's arguments, or of an operator's operands, is evaluated first,
 * and compilers differ. It matters when one of them changes what another uses, as in f(next(&r), next(&r)). */
#include "frontend/program.h"

enum { EFFECT_LIMIT = 16 }; /* for one expression; any more are not compared */

/* A use of a variable, or of what it points to. */
typedef struct effect {
  const ek_cobject *variable;
  const ek_member *member; /* the outermost, or NULL for all of it */
  bool through_pointer, writes;
} effect;

typedef struct effects {
  int count;
  effect at[EFFECT_LIMIT];
} effects;

static bool overlap(effect a, effect b) {
  return a.variable == b.variable && a.through_pointer == b.through_pointer &&
         (!a.member || !b.member || a.member == b.member);
}

static void add(effects *set, effect more) {
  if (!more.variable || !more.variable->name || more.variable->at->library) return;
  for (int i = 0; i < set->count; i++)
    if (overlap(set->at[i], more) && set->at[i].member == more.member) {
      set->at[i].writes |= more.writes;
      return;
    }
  if (set->count < EFFECT_LIMIT) set->at[set->count++] = more;
}

static effect effect_on_target(const ek_node *pointer, bool writes);

static effect effect_on(const ek_node *lvalue, bool writes) {
  const ek_member *member = NULL;
  for (; ek_is_part(lvalue); lvalue = lvalue->child[0]) member = lvalue->kind == EK_N_MEMBER ? lvalue->member : NULL;
  effect found = {0};
  if (lvalue->kind == EK_N_OBJECT) found = (effect){.variable = lvalue->object, .writes = writes};
  if (lvalue->kind == EK_N_DEREF) found = effect_on_target(lvalue->child[0], writes);
  if (!found.member) found.member = member;
  return found;
}

/* Pointer arithmetic is not followed, since a[i] and a[j] are usually apart. */
static effect effect_on_target(const ek_node *pointer, bool writes) {
  while (pointer->kind == EK_N_CAST) pointer = pointer->child[0];
  if (pointer->kind == EK_N_ADDRESS) return effect_on(pointer->child[0], writes);
  if (pointer->kind != EK_N_LOAD || pointer->child[0]->kind != EK_N_OBJECT) return (effect){0};
  return (effect){.variable = pointer->child[0]->object, .through_pointer = true, .writes = writes};
}

static void add_own_effects(effects *set, const ek_node *node) {
  if (node->kind == EK_N_LOAD) add(set, effect_on(node->child[0], false));
  if (node->kind >= EK_N_ASSIGN && node->kind <= EK_N_POSTFIX && !node->initializes)
    add(set, effect_on(node->child[0], true));
  if (node->kind != EK_N_CALL) return;
  const ek_cobject *const callee = ek_callee_of(node);
  const bool may_write = !callee || ek_definition_of(callee)->reached->writes;
  for (int i = 1; i < node->count; i++)
    if (node->child[i]->type->kind == EK_T_POINTER)
      add(set,
          effect_on_target(node->child[i], may_write && !(ek_qualifiers_of(node->child[i]->type->base) & EK_CONST)));
}

static const ek_cobject *conflict(const effects *a, const effects *b) {
  for (int i = 0; i < a->count; i++)
    for (int k = 0; k < b->count; k++)
      if (overlap(a->at[i], b->at[k]) && (a->at[i].writes || b->at[k].writes)) return a->at[i].variable;
  return NULL;
}

static bool has_open_order(const ek_node *node) {
  if (node->kind == EK_N_BINARY) return node->op != EK_AND && node->op != EK_OR;
  return node->kind == EK_N_CALL || node->kind == EK_N_SUBSCRIPT || node->kind == EK_N_ASSIGN;
}

/* GCC on x86-64 starts with the last argument, and the other compilers with the first. A binary that does not say which
 * built it keeps the order that it always had on a GPU. */
static int order_on(const ek_host *host) {
#ifdef __x86_64__
  if (host->gcc && host->standard) return '<';
#endif
  (void)host;
  return '>';
}

static void settle(ek_cobject *function, ek_node *node, effects *all) {
  if (!node) return;
  const ek_cobject *contested = NULL;
  effects own = {0};
  for (int i = 0; i < node->count; i++) {
    effects more = {0};
    settle(function, node->child[i], &more);
    if (!contested && has_open_order(node)) contested = conflict(&own, &more);
    for (int k = 0; k < more.count; k++) add(&own, more.at[k]);
  }
  add_own_effects(&own, node);
  *all = own;
  if (!contested || node->at->file->library) return;
  ek_unit *const unit = function->unit;
  ek_add_refusals(&unit->arena, &function->warnings,
                  ek_refusal_for(unit, node->at,
                                 "one operand here changes '%s' and another uses it. C leaves their order open, so "
                                 "compilers and processors may differ. Give each a statement of its own.",
                                 contested->name->text));
  if (node->kind == EK_N_CALL && !ek_is_foreign(node->type)) node->op = order_on(&unit->host);
}

void ek_settle_order(ek_cobject *function) {
  effects all;
  if (!function->library) settle(function, function->body, &all);
}
