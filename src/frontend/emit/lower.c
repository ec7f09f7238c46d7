/* Lowering a body to what every device compiler takes. A statement expression's statements move in front of the
 * statement that holds it. That changes no meaning, since operands are evaluated in no set order, except under && || ?:
 * and in a loop's condition and step. Those become if statements and jumps. */
#include "frontend/program.h"

typedef struct lowering {
  ek_arena *arena;
  ek_node_list *out; /* the statements so far */
} lowering;

static void lower_statement(lowering *l, ek_node *node);
static ek_node *lower_expression(lowering *l, ek_node *node);

static ek_node *block_of(lowering *l, ek_node_list statements, const ek_token *at) {
  return ek_node_of(l->arena, EK_N_BLOCK, NULL, at, (int)statements.count, statements.at);
}

static ek_node *lower_as_block(lowering *l, ek_node *statement) {
  ek_node_list statements = {0};
  lowering inner = {l->arena, &statements};
  if (statement->kind != EK_N_BLOCK) lower_statement(&inner, statement);
  for (int i = 0; statement->kind == EK_N_BLOCK && i < statement->count; i++)
    lower_statement(&inner, statement->child[i]);
  return block_of(l, statements, statement->at);
}

static ek_node *nothing(lowering *l, const ek_token *at) {
  return ek_make(l->arena, EK_N_CAST, NULL, at, ek_integer(l->arena, ek_basic(EK_T_INT), 0, at));
}

static ek_node *negation(lowering *l, ek_node *condition) {
  ek_node *const node = ek_make(l->arena, EK_N_UNARY, ek_basic(EK_T_INT), condition->at, condition);
  node->op = '!';
  return node;
}

/* Holding a value while statements run. For a void one there is no holder. */

static ek_node *holder_for(lowering *l, const ek_node *node) {
  if (node->type->kind == EK_T_VOID || ek_is_foreign(node->type)) return NULL;
  ek_cobject *const object = ek_temporary(l->arena, node->type, node->at);
  object->changes = 2;
  return ek_object_node(l->arena, object, node->at);
}

static ek_node *held_in(lowering *l, ek_node *holder, ek_node *value) {
  return holder ? ek_make(l->arena, EK_N_ASSIGN, holder->type, value->at, holder, value) : value;
}

static ek_node *value_in(lowering *l, ek_node *holder, const ek_token *at) {
  return holder ? ek_make(l->arena, EK_N_LOAD, holder->type, at, holder) : nothing(l, at);
}

/* The library's macros copy a view so as to evaluate their argument once. If that is a variable which never changes,
 * the copy would only cost the device compiler time. */
static bool replaces_copy(lowering *l, const ek_node *node) {
  if (node->kind != EK_N_ASSIGN || !node->initializes || node->child[0]->kind != EK_N_OBJECT) return false;
  ek_cobject *const copy = node->child[0]->object;
  if (!copy->is_copy || node->child[1]->kind != EK_N_LOAD || copy->type->kind != EK_T_RECORD) return false;
  const ek_node *whole = node->child[1]->child[0];
  while (whole->kind == EK_N_MEMBER) whole = whole->child[0];
  const ek_cobject *const source = whole->kind == EK_N_OBJECT ? whole->object : NULL;
  if (!source || source->storage != EK_STORAGE_AUTO || source->changes ||
      (source->addressed && !(source->type->qualifiers & EK_CONST)))
    return false;
  copy->stand_in = lower_expression(l, node->child[1]->child[0]);
  return true;
}

static ek_node *lower_sequence(lowering *l, ek_node *node) {
  ek_node *const last = node->child[node->count - 1];
  ek_node_list kept = {0};
  for (int i = 0; i < node->count - 1; i++) {
    if (node->has_statements) {
      lower_statement(l, node->child[i]);
    } else if (!replaces_copy(l, node->child[i])) {
      ek_node *const lowered = lower_expression(l, node->child[i]);
      ek_push(l->arena, kept, lowered);
    }
  }
  ek_node *const value = lower_expression(l, last);
  ek_push(l->arena, kept, value);
  return kept.count == 1 ? value : ek_node_of(l->arena, EK_N_COMMA, node->type, node->at, (int)kept.count, kept.at);
}

static ek_node *lower_statements(lowering *l, ek_node *node) {
  ek_node *const holder = holder_for(l, node);
  ek_node *const block = ek_node_of(l->arena, EK_N_BLOCK, NULL, node->at, node->count, node->child);
  block->child[node->count - 1] = held_in(l, holder, node->child[node->count - 1]);
  lower_statement(l, block);
  return value_in(l, holder, node->at);
}

static ek_node *lower_choice(lowering *l, const ek_node *node, ek_node *condition, ek_node *yes, ek_node *no) {
  ek_node *const holder = holder_for(l, node);
  lower_statement(
      l, ek_make(l->arena, EK_N_IF, NULL, node->at, condition, held_in(l, holder, yes), held_in(l, holder, no)));
  return value_in(l, holder, node->at);
}

/* Each argument is given to a variable in its turn. */
static ek_node *ordered_call(lowering *l, const ek_node *node) {
  ek_node *const call = ek_with_children(l->arena, node, node->child), *setup = NULL;
  for (int k = 1; k < node->count; k++) {
    const int i = node->op == '<' ? node->count - k : k;
    ek_node *const holder = holder_for(l, node->child[i]);
    if (!holder) continue;
    setup = ek_sequence(l->arena, setup, held_in(l, holder, node->child[i]));
    call->child[i] = value_in(l, holder, node->at);
  }
  call->op = 0;
  return ek_sequence(l->arena, setup, ek_with_children(l->arena, call, call->child));
}

static ek_node *lower_expression(lowering *l, ek_node *node) {
  if (node->kind == EK_N_CALL && node->op) node = ordered_call(l, node);
  if (node->kind == EK_N_OBJECT && node->object->stand_in) return node->object->stand_in;
  if (node->kind == EK_N_COMMA) return lower_sequence(l, node);
  if (node->kind == EK_N_STATEMENTS) return lower_statements(l, node);
  if (node->kind == EK_N_CHOICE && (node->child[1]->has_statements || node->child[2]->has_statements))
    return lower_choice(l, node, node->child[0], node->child[1], node->child[2]);
  if (node->kind == EK_N_BINARY && (node->op == EK_AND || node->op == EK_OR) && node->child[1]->has_statements) {
    ek_node *const truth = negation(l, negation(l, node->child[1]));
    ek_node *const settled = ek_integer(l->arena, node->type, node->op == EK_OR, node->at);
    return lower_choice(l, node, node->child[0], node->op == EK_AND ? truth : settled,
                        node->op == EK_AND ? settled : truth);
  }
  ek_node *changed = NULL;
  for (int i = 0; i < node->count; i++) {
    ek_node *const child = lower_expression(l, node->child[i]);
    if (child == node->child[i]) continue;
    if (!changed) changed = ek_with_children(l->arena, node, node->child);
    changed->child[i] = child;
  }
  return changed ? ek_with_children(l->arena, changed, changed->child) : node;
}

/* The test and the step move into the body, and continue jumps to the step. */
static ek_node *opened_loop(lowering *l, const ek_node *node) {
  const ek_token *const at = node->at;
  ek_node *const exit = ek_label_node(l->arena, EK_N_JUMP, node->loop->exit, at);
  ek_node *const test =
      node->child[0] ? ek_make(l->arena, EK_N_IF, NULL, at, negation(l, node->child[0]), exit, NULL) : NULL;
  ek_node *const parts[] = {
      node->loop->tests_last ? NULL : test, ek_make(l->arena, EK_N_BLOCK, NULL, at, node->child[2]),
      ek_label_node(l->arena, EK_N_LABEL, node->loop->next, at), node->loop->tests_last ? test : node->child[1]};
  ek_node *const loop =
      ek_make(l->arena, EK_N_LOOP, NULL, at, NULL, NULL, ek_node_of(l->arena, EK_N_BLOCK, NULL, at, 4, parts));
  loop->loop = ek_new(l->arena, ek_loop);
  *loop->loop = (ek_loop){.exit = node->loop->exit, .unroll = node->loop->unroll};
  return loop;
}

static void lower_statement(lowering *l, ek_node *node) {
  if (!node || replaces_copy(l, node)) return;
  if (node->kind == EK_N_LOOP &&
      ((node->child[0] && node->child[0]->has_statements) || (node->child[1] && node->child[1]->has_statements)))
    node = opened_loop(l, node);
  if (node->kind == EK_N_COMMA || (node->kind == EK_N_CAST && node->type->kind == EK_T_VOID)) {
    for (int i = 0; i < node->count; i++) lower_statement(l, node->child[i]);
    return;
  }
  if (node->kind == EK_N_BLOCK) {
    node = lower_as_block(l, node);
  } else if (node->kind == EK_N_IF || node->kind == EK_N_LOOP || node->kind == EK_N_SWITCH) {
    const int expressions = node->kind == EK_N_LOOP ? 2 : 1;
    ek_node *child[3] = {0};
    for (int i = 0; i < node->count; i++)
      if (node->child[i]) child[i] = (i < expressions ? lower_expression : lower_as_block)(l, node->child[i]);
    node = ek_with_children(l->arena, node, child);
  } else {
    node = lower_expression(l, node);
  }
  if (node->has_effects && (node->kind != EK_N_BLOCK || node->count)) ek_push(l->arena, *l->out, node);
}

void ek_lower(ek_cobject *function) {
  lowering l = {.arena = &function->unit->arena};
  function->lowered = lower_as_block(&l, function->body);
}
