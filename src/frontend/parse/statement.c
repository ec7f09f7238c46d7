/* Statements, and the bodies of functions. */
#include "frontend/parse/parser.h"

static ek_node *parse_statement(ek_parser *p);

static ek_node *block_of(ek_parser *p, ek_node_list statements, const ek_token *at) {
  return ek_node_of(p->arena, EK_N_BLOCK, NULL, at, (int)statements.count, statements.at);
}

/* An expression, after the lengths of any arrays in its casts. */
static ek_node *parse_full_expression(ek_parser *p) {
  ek_node *const value = ek_value_of(p, ek_parse_expression(p));
  return ek_sequence(p->arena, ek_take_bounds(p), value);
}

static ek_node *parse_condition(ek_parser *p) {
  ek_expect(p, '(', "'('");
  ek_node *const condition = ek_condition_of(p, parse_full_expression(p));
  ek_expect(p, ')', "')'");
  return condition;
}

/* Labels. */

static ek_label *declare_label(ek_parser *p, const ek_token *name) {
  ek_label *const label = ek_new(p->arena, ek_label);
  label->hidden = name->symbol->label;
  label->first_use = name;
  return name->symbol->label = label;
}

static ek_label *label_named(ek_parser *p, const ek_token *name) {
  if (name->symbol->label) return name->symbol->label;
  ek_push(p->arena, p->body.labels, name->symbol);
  return declare_label(p, name);
}

static void forget_label(ek_parser *p, ek_symbol *name) {
  const ek_label *const label = name->label;
  if (!label) return;
  name->label = label->hidden;
  if (!label->placed && !p->refusals)
    p->refusals = ek_refusal_for(p->unit, label->first_use, "the label '%s' is not in this function.", name->text);
}

static ek_node *parse_case(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_switch *const cases = p->body.cases;
  if (!cases) ek_syntax_error(p, at, "this label is in no switch.");
  if (ek_code_of(at) == EK_KW_DEFAULT) return ek_node_of(p->arena, EK_N_CASE, NULL, at, 0, NULL);
  ek_node *const low = ek_convert(p, ek_require_constant(p, ek_parse_conditional(p)), cases->type);
  if (ek_accept(p, EK_ELLIPSIS)) {
    ek_node *const high = ek_convert(p, ek_require_constant(p, ek_parse_conditional(p)), cases->type);
    if (high->integer < low->integer) return block_of(p, (ek_node_list){0}, at);
    ek_push(p->arena, cases->ranges, low);
    ek_push(p->arena, cases->ranges, high);
  }
  return ek_make(p->arena, EK_N_CASE, NULL, at, low);
}

/* A label is a statement of its own. Returns NULL if there is none. */
static ek_node *parse_label(ek_parser *p) {
  ek_node *node = NULL;
  if (ek_at_code(p, EK_KW_CASE) || ek_at_code(p, EK_KW_DEFAULT)) {
    node = parse_case(p);
  } else if (ek_at_code(p, EK_NAME) && ek_code_of(p->next + 1) == ':') {
    node = ek_label_node(p->arena, EK_N_LABEL, label_named(p, p->next), p->next);
    node->label->placed = true;
    p->next++;
  }
  if (node) ek_expect(p, ':', "':'");
  return node;
}

/* Blocks. */

static void block_item(ek_parser *p, void *list) {
  ek_node_list *const statements = list;
  if (ek_at_code(p, '[')) ek_parse_attributes(p, &(ek_attributes){0});
  ek_node *statement = parse_label(p);
  if (!statement && (ek_at_code(p, EK_KW_STATIC_ASSERT) || ek_starts_type(p, p->next)))
    ek_parse_declaration(p, statements);
  else if (!statement)
    statement = parse_statement(p);
  if (statement) ek_push(p->arena, *statements, statement);
}

/* The end of a statement that could not be read. */
static const ek_token *end_of_statement(const ek_token *token) {
  while (ek_code_of(token) != EK_END && ek_code_of(token) != '}') {
    const int code = ek_code_of(token);
    token = ek_skip_group(token);
    if ((code == ';' || (code == '{' && ek_is_word(token))) && ek_code_of(token) != EK_KW_ELSE) break;
  }
  return token;
}

/* A further error in the same lines most likely follows from the first. */
static bool has_refusal_between(const ek_refusal *latest, const ek_token *begin, const ek_token *end) {
  return latest && latest->line >= begin->line && latest->line <= end[-1].line && !begin->device_only;
}

static ek_node_list parse_block(ek_parser *p) {
  ek_node_list statements = {0};
  ek_expect(p, '{', "'{'");
  ek_open_scope(p);
  const ek_token *const local_labels = p->next;
  while (ek_accept(p, EK_KW_LABEL)) {
    do declare_label(p, ek_expect(p, EK_NAME, "a label"));
    while (ek_accept(p, ','));
    ek_expect(p, ';', "';'");
  }
  const ek_token *const first = p->next;
  while (!ek_at_code(p, '}') && !ek_at_code(p, EK_END)) {
    const ek_token *const begin = p->next;
    const ek_refusal *const error = ek_attempt(p, block_item, &statements);
    if (!error) continue;
    p->next = end_of_statement(begin);
    ek_collect_refusals(p, begin, p->next, has_refusal_between(p->refusals, begin, p->next) ? NULL : error);
  }
  for (const ek_token *name = local_labels; name < first; name++) forget_label(p, name->symbol);
  ek_close_scope(p);
  ek_expect(p, '}', "'}'");
  return statements;
}

/* Most are nothing but expressions, once their declarations have become assignments. */
ek_node *ek_parse_statement_expression(ek_parser *p) {
  const ek_token *const at = p->next;
  if (!p->body.function) ek_syntax_error(p, at, "a statement expression stands only inside a function.");
  ek_node *const outer_bounds = ek_take_bounds(p);
  const ek_refusal *const earlier = p->refusals;
  ek_node_list statements = parse_block(p);
  p->bounds = outer_bounds;
  if (p->refusals != earlier) return ek_refused(p, p->refusals, at);
  while (statements.count && statements.at[statements.count - 1]->kind == EK_N_BLOCK &&
         !statements.at[statements.count - 1]->count)
    statements.count--;

  bool is_plain = true;
  for (size_t i = 0; i < statements.count; i++) is_plain &= !ek_is_statement(statements.at[i]);
  if (!statements.count) return ek_convert(p, ek_integer(p->arena, ek_basic(EK_T_INT), 0, at), ek_basic(EK_T_VOID));
  ek_node *const last = statements.at[statements.count - 1];
  if (is_plain && statements.count == 1) return last;
  return ek_node_of(p->arena, is_plain ? EK_N_COMMA : EK_N_STATEMENTS, last->type, at, (int)statements.count,
                    statements.at);
}

/* Selection and iteration. */

static ek_node *parse_if(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_node *const condition = parse_condition(p), *const yes = parse_statement(p);
  ek_node *const no = ek_accept(p, EK_KW_ELSE) ? parse_statement(p) : NULL;
  /* A branch that cannot run is dropped, and so is not judged. */
  if (condition->kind == EK_N_NUMBER && !yes->has_labels && !(no && no->has_labels)) {
    ek_node *const taken = ek_is_true(condition) ? yes : no;
    return ek_node_of(p->arena, EK_N_BLOCK, NULL, at, taken != NULL, &taken);
  }
  return ek_make(p->arena, EK_N_IF, NULL, at, condition, yes, no);
}

static ek_node *parse_loop_body(ek_parser *p, ek_loop *loop, bool continues) {
  ek_label *const exit = p->body.exit, *const next = p->body.next;
  p->body.exit = loop->exit = ek_new(p->arena, ek_label);
  if (continues) p->body.next = loop->next = ek_new(p->arena, ek_label);
  ek_node *const body = parse_statement(p);
  p->body.exit = exit, p->body.next = next;
  return body;
}

/* A value within a range of cases is replaced by the range's first. */
static ek_node *parse_switch(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_expect(p, '(', "'('");
  ek_node *value = parse_full_expression(p), *setup = NULL;
  ek_expect(p, ')', "')'");
  ek_switch cases = {.type = ek_is_integer(value->type) ? ek_promoted(value->type) : ek_basic(EK_T_LONG)};
  ek_switch *const outer = p->body.cases;
  ek_loop *const loop = ek_new(p->arena, ek_loop);
  p->body.cases = &cases;
  ek_node *const body = parse_loop_body(p, loop, false);
  p->body.cases = outer;

  value = ek_convert(p, value, cases.type);
  ek_node *const given = value = cases.ranges.count ? ek_reusable(p, value, &setup) : value;
  for (size_t i = 0; i < cases.ranges.count; i += 2) {
    ek_node *const inside = ek_binary(p, EK_AND, ek_binary(p, EK_AT_LEAST, given, cases.ranges.at[i], at),
                                      ek_binary(p, EK_AT_MOST, given, cases.ranges.at[i + 1], at), at);
    value = ek_within_limit(p, ek_choice(p, inside, cases.ranges.at[i], value, at));
  }
  ek_node *const node = ek_make(p->arena, EK_N_SWITCH, NULL, at, ek_sequence(p->arena, setup, value), body);
  node->loop = loop;
  return node;
}

static ek_node *parse_loop(ek_parser *p, int unroll) {
  const ek_token *const at = p->next++;
  ek_loop *const loop = ek_new(p->arena, ek_loop);
  ek_node_list statements = {0};
  ek_node *condition = NULL, *step = NULL, *body;
  loop->unroll = unroll;
  loop->tests_last = ek_code_of(at) == EK_KW_DO;
  ek_open_scope(p);
  if (ek_code_of(at) == EK_KW_WHILE) condition = parse_condition(p);
  if (ek_code_of(at) == EK_KW_FOR) {
    ek_expect(p, '(', "'('");
    if (!ek_accept(p, ';')) block_item(p, &statements);
    if (!ek_at_code(p, ';')) condition = ek_condition_of(p, parse_full_expression(p));
    ek_expect(p, ';', "';'");
    if (!ek_at_code(p, ')')) step = parse_full_expression(p);
    ek_expect(p, ')', "')'");
  }
  body = parse_loop_body(p, loop, true);
  if (loop->tests_last) {
    ek_expect(p, EK_KW_WHILE, "'while'");
    condition = parse_condition(p);
    ek_expect(p, ';', "';'");
  }
  ek_close_scope(p);
  ek_node *const node = ek_make(p->arena, EK_N_LOOP, NULL, at, condition, step, body);
  node->loop = loop;
  ek_push(p->arena, statements, node);
  return statements.count == 1 ? node : block_of(p, statements, at);
}

static bool at_loop(const ek_parser *p) {
  return ek_at_code(p, EK_KW_FOR) || ek_at_code(p, EK_KW_WHILE) || ek_at_code(p, EK_KW_DO);
}

static ek_node *parse_unrolled(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_expect(p, '(', "'('");
  const int64_t count = ek_at_code(p, ')') ? -1 : ek_parse_constant(p);
  ek_expect(p, ')', "')'");
  return at_loop(p) ? parse_loop(p, count > INT32_MAX || count < 0 ? -1 : (int)count)
                    : block_of(p, (ek_node_list){0}, at);
}

/* Jumps. */

static ek_node *parse_jump(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_label *label = ek_code_of(at) == EK_KW_BREAK ? p->body.exit : p->body.next;
  if (ek_code_of(at) == EK_KW_GOTO && ek_at_code(p, '*'))
    ek_syntax_error(p, at, "the device has no computed goto. Use a switch.");
  if (ek_code_of(at) == EK_KW_GOTO) label = label_named(p, ek_expect(p, EK_NAME, "a label"));
  if (!label) ek_syntax_error(p, at, "this jump is in no loop.");
  label->repeats |= ek_code_of(at) == EK_KW_GOTO && label->placed;
  ek_expect(p, ';', "';'");
  return ek_label_node(p->arena, EK_N_JUMP, label, at);
}

static ek_node *parse_return(ek_parser *p) {
  const ek_token *const at = p->next++;
  const ek_ctype *const type = p->body.function->type->base;
  ek_node *const value = ek_at_code(p, ';') ? NULL : ek_convert(p, parse_full_expression(p), type);
  ek_expect(p, ';', "';'");
  if (value && type->kind != EK_T_VOID) return ek_make(p->arena, EK_N_RETURN, NULL, at, value);
  ek_node *const bare = ek_node_of(p->arena, EK_N_RETURN, NULL, at, 0, NULL);
  return value ? ek_make(p->arena, EK_N_BLOCK, NULL, at, value, bare) : bare;
}

/* Assembly, which is passed on as it is written. */

static const char *parse_spelled_strings(ek_parser *p, const char *text) {
  do text = ek_arena_printf(p->arena, "%s%s", text, ek_expect(p, EK_STRING, "a string")->symbol->text);
  while (ek_at_code(p, EK_STRING) && strlen(text) < 1 << 16);
  return text;
}

/* asm [volatile] (text : outputs : inputs : clobbers), in which "::" is one token that skips a section. */
static ek_node *parse_asm(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_assembly *const assembly = ek_new(p->arena, ek_assembly);
  EK_LIST(const char *) constraints = {0};
  ek_node_list operands = {0};
  assembly->is_volatile = ek_accept(p, EK_KW_VOLATILE);
  ek_expect(p, '(', "'('");
  assembly->text = parse_spelled_strings(p, "");
  assembly->clobbers = "";
  for (int section = 0; !ek_accept(p, ')'); assembly->has_operands = true) {
    if (ek_at_code(p, ':') || ek_at_code(p, EK_SCOPE)) {
      section += ek_code_of(p->next++) == ':' ? 1 : 2;
    } else if (section > 2) {
      assembly->clobbers =
          parse_spelled_strings(p, ek_arena_printf(p->arena, "%s%s", assembly->clobbers, ek_accept(p, ',') ? "," : ""));
    } else if (!ek_accept(p, ',')) {
      const char *const constraint = parse_spelled_strings(p, "");
      ek_expect(p, '(', "'('");
      ek_node *const operand = ek_parse_expression(p);
      ek_expect(p, ')', "')'");
      if (section == 1) ek_expose(operand), assembly->output_count++;
      ek_node *const passed = section == 1 ? operand : ek_value_of(p, operand);
      ek_push(p->arena, constraints, constraint);
      ek_push(p->arena, operands, passed);
    }
  }
  ek_expect(p, ';', "';'");
  assembly->constraints = constraints.at;
  if (!at->device_only && !at->library && strcmp(assembly->text, "\"\"") != 0)
    return ek_refused(
        p,
        ek_refusal_for(p->unit, at,
                       "assembly is for one processor. Put it under #if EK_ON_DEVICE or #if !EK_ON_DEVICE."),
        at);
  ek_node *const node = ek_node_of(p->arena, EK_N_ASM, NULL, at, (int)operands.count, operands.at);
  node->assembly = assembly;
  return node;
}

static ek_node *parse_unlabelled(ek_parser *p) {
  const ek_token *const at = p->next;
  ek_parse_attributes(p, &(ek_attributes){0});
  if (at_loop(p)) return parse_loop(p, 0);
  switch (ek_code_of(p->next)) {
  case '{': return block_of(p, parse_block(p), at);
  case ';': return p->next++, block_of(p, (ek_node_list){0}, at);
  case EK_KW_IF: return parse_if(p);
  case EK_KW_SWITCH: return parse_switch(p);
  case EK_KW_UNROLL: return parse_unrolled(p);
  case EK_KW_RETURN: return parse_return(p);
  case EK_KW_ASM: return parse_asm(p);
  case EK_KW_BREAK:
  case EK_KW_CONTINUE:
  case EK_KW_GOTO: return parse_jump(p);
  default: {
    ek_node *const expression = parse_full_expression(p);
    ek_expect(p, ';', "';'");
    return expression;
  }
  }
}

static ek_node *parse_statement(ek_parser *p) {
  const ek_token *const at = p->next;
  ek_node_list labels = {0};
  ek_descend(p);
  for (ek_node *label; (label = parse_label(p));) ek_push(p->arena, labels, label);
  ek_node *const statement = parse_unlabelled(p);
  ek_ascend(p);
  if (!labels.count) return ek_within_limit(p, statement);
  ek_push(p->arena, labels, statement);
  return block_of(p, labels, at);
}

void ek_parse_function(ek_parser *p, ek_cobject *function) {
  const ek_ctype *const type = function->type;
  const ek_body_state outer = p->body;
  const ek_token *const at = p->next;
  p->body = (ek_body_state){.function = function};
  if (type->variadic)
    function->rest = ek_temporary(p->arena, ek_derived(p->arena, EK_T_POINTER, ek_basic(EK_T_UCHAR)), at);
  ek_open_scope(p);
  for (size_t i = 0; i < type->parameters.count; i++) {
    ek_cobject *const parameter = type->parameters.at[i];
    if (parameter->name) ek_bind(p, (ek_symbol *)parameter->name, false)->object = parameter;
  }
  ek_node *const body = block_of(p, parse_block(p), at);
  function->body = type->bounds ? ek_make(p->arena, EK_N_BLOCK, NULL, at, type->bounds, body) : body;
  ek_close_scope(p);
  for (size_t i = 0; i < p->body.labels.count; i++) forget_label(p, p->body.labels.at[i]);
  p->body = outer;
}
