/* Making nodes, with no regard to C's rules. */
#include "frontend/parse/tree.h"

static void take_children(ek_arena *arena, ek_node *node, ek_node *const *child) {
  const ek_node_kind kind = node->kind;
  node->child = node->count ? ek_arena_allocate(arena, (size_t)node->count * sizeof *node->child) : NULL;
  node->depth = 1;
  node->has_effects = (kind >= EK_N_ASSIGN && kind <= EK_N_CALL) || kind >= EK_N_STATEMENTS ||
                      (kind == EK_N_LOAD && node->count && child[0]->type->qualifiers & EK_VOLATILE);
  node->has_statements = kind == EK_N_STATEMENTS;
  node->has_labels = kind == EK_N_LABEL || kind == EK_N_CASE;
  for (int i = 0; i < node->count; i++) {
    const ek_node *const below = node->child[i] = child[i];
    if (!below) continue;
    if (below->depth >= node->depth) node->depth = below->depth + 1;
    node->has_effects |= below->has_effects;
    node->has_statements |= below->has_statements;
    node->has_labels |= below->has_labels;
  }
}

ek_node *ek_node_of(ek_arena *arena, ek_node_kind kind, const ek_ctype *type, const ek_token *at, int count,
                    ek_node *const *child) {
  ek_node *const node = ek_new(arena, ek_node);
  node->kind = kind;
  node->type = type ? type : ek_basic(EK_T_VOID);
  node->at = at;
  node->count = count;
  take_children(arena, node, child);
  return node;
}

ek_node *ek_with_children(ek_arena *arena, const ek_node *node, ek_node *const *child) {
  ek_node *const copy = ek_new(arena, ek_node);
  *copy = *node;
  take_children(arena, copy, child);
  return copy;
}

ek_node *ek_integer(ek_arena *arena, const ek_ctype *type, ek_wide value, const ek_token *at) {
  ek_node *const node = ek_node_of(arena, EK_N_NUMBER, type, at, 0, NULL);
  const int spare = 128 - ek_precision_of(type);
  const ek_unsigned_wide high = (ek_unsigned_wide)value << spare;
  node->integer = ek_is_signed(type) ? (ek_wide)high >> spare : (ek_wide)(high >> spare);
  return node;
}

ek_node *ek_object_node(ek_arena *arena, ek_cobject *object, const ek_token *at) {
  ek_node *const node = ek_node_of(arena, EK_N_OBJECT, object->type, at, 0, NULL);
  node->object = object;
  return node;
}

ek_node *ek_label_node(ek_arena *arena, ek_node_kind kind, ek_label *label, const ek_token *at) {
  ek_node *const node = ek_node_of(arena, kind, NULL, at, 0, NULL);
  node->label = label;
  return node;
}

ek_cobject *ek_temporary(ek_arena *arena, const ek_ctype *type, const ek_token *at) {
  ek_cobject *const object = ek_new(arena, ek_cobject);
  object->type = type;
  object->at = at;
  object->defined = true;
  return object;
}

ek_node *ek_sequence(ek_arena *arena, ek_node *first, ek_node *second) {
  return first ? ek_make(arena, EK_N_COMMA, second->type, second->at, first, second) : second;
}

const ek_node *ek_whole_of(const ek_node *lvalue) {
  while (ek_is_part(lvalue)) lvalue = lvalue->child[0];
  return lvalue;
}

ek_cobject *ek_variable_of(const ek_node *lvalue) {
  const ek_node *const whole = ek_whole_of(lvalue);
  return whole->kind == EK_N_OBJECT ? whole->object : NULL;
}

ek_cobject *ek_callee_of(const ek_node *call) {
  const ek_node *const callee = call->child[0];
  return callee->kind == EK_N_ADDRESS && callee->child[0]->kind == EK_N_OBJECT ? callee->child[0]->object : NULL;
}
