/* The grammar of expressions, down to the primary ones. The types and meanings are in the files that this one calls. */
#include "frontend/parse/literal.h"
#include "frontend/parse/parser.h"

static ek_node *parse_unary(ek_parser *p);

static ek_node *parse_call(ek_parser *p, ek_node *callee) {
  const ek_token *const at = p->next++;
  ek_node_list arguments = {0};
  /* After a name that is not declared, this may be a macro's arguments, which need not be expressions. */
  if (callee->type->refusal) {
    p->next = ek_skip_group(at);
    return callee;
  }
  if (!ek_at_code(p, ')')) do {
      ek_node *const argument = ek_parse_assignment(p);
      ek_push(p->arena, arguments, argument);
    } while (ek_accept(p, ','));
  ek_expect(p, ')', "')'");
  return ek_call(p, callee, arguments, callee->at);
}

static ek_node *one(ek_parser *p, const ek_token *at) { return ek_integer(p->arena, ek_basic(EK_T_INT), 1, at); }

static ek_node *parse_postfix(ek_parser *p, ek_node *node) {
  for (;; ek_within_limit(p, node)) {
    const ek_token *const at = p->next;
    if (ek_at_code(p, '(')) {
      node = parse_call(p, node);
    } else if (ek_accept(p, '[')) {
      node = ek_subscript(p, node, ek_parse_expression(p), at);
      ek_expect(p, ']', "']'");
    } else if (ek_accept(p, '.')) {
      node = ek_select(p, node, ek_expect(p, EK_NAME, "a member's name"));
    } else if (ek_accept(p, EK_ARROW)) {
      node = ek_select(p, ek_dereference(p, node, at), ek_expect(p, EK_NAME, "a member's name"));
    } else if (ek_accept(p, EK_INCREMENT) || ek_accept(p, EK_DECREMENT)) {
      node = ek_update(p, at->symbol->text[0], node, one(p, at), true, at);
    } else {
      return node;
    }
  }
}

/* It is a variable with no name, which is set each time that the expression is evaluated. */
static ek_node *parse_compound_literal(ek_parser *p, const ek_ctype *type, const ek_token *open) {
  const ek_token *const at = p->next;
  const bool is_static = ek_code_of(open + 1) == EK_KW_STATIC || !p->body.function || p->in_static_initializer;
  /* One that only gives its value to a static object is never written. */
  if (p->in_static_initializer && type->kind != EK_T_ARRAY && ek_code_of(open - 1) != '&')
    type = ek_qualified(p->arena, type, EK_CONST);
  ek_cobject *const object = ek_new_object(p, NULL, type, is_static ? EK_STORAGE_STATIC : EK_STORAGE_AUTO);
  ek_node *const setup = ek_parse_initializer(p, object), *const whole = ek_object_node(p->arena, object, at);
  if (!setup) return whole;
  return ek_dereference(p, ek_sequence(p->arena, setup, ek_address_of(p, whole)), at);
}

/* "(type)", if that is next, and otherwise NULL. */
static const ek_ctype *parse_bracketed_type(ek_parser *p) {
  if (!ek_at_code(p, '(') || !ek_starts_type(p, p->next + 1)) return NULL;
  p->next++;
  const ek_ctype *const type = ek_parse_type_name(p);
  ek_expect(p, ')', "')'");
  return type;
}

static ek_node *parse_cast_or_literal(ek_parser *p) {
  const ek_token *const at = p->next;
  ek_node *const outer_bounds = ek_take_bounds(p);
  const ek_ctype *const type = parse_bracketed_type(p);
  ek_node *const bounds = p->bounds;
  p->bounds = outer_bounds;
  if (ek_at_code(p, '{')) return parse_postfix(p, parse_compound_literal(p, type, at));
  return ek_sequence(p->arena, bounds, ek_convert(p, parse_unary(p), type));
}

static size_t alignment_of_lvalue(const ek_node *node) {
  if (node->kind == EK_N_MEMBER) return node->member->alignment;
  return node->kind == EK_N_OBJECT && node->object->alignment ? node->object->alignment : ek_alignment_of(node->type);
}

static ek_node *parse_size(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_node *const outer_bounds = ek_take_bounds(p);
  const bool is_type =
      ek_at_code(p, '(') && ek_starts_type(p, p->next + 1) && ek_code_of(ek_skip_group(p->next)) != '{';
  const ek_node *const operand = is_type ? NULL : parse_unary(p);
  const ek_ctype *const type = operand ? operand->type : parse_bracketed_type(p);
  ek_node *const bounds = p->bounds;
  p->bounds = outer_bounds;
  if (ek_type_refusal(type)) return ek_refused(p, ek_type_refusal(type), at);
  if (ek_code_of(at) == EK_KW_SIZEOF || ek_is_foreign(type))
    return ek_sequence(p->arena, bounds, ek_size_node(p, type, at));
  return ek_integer(p->arena, ek_basic(EK_T_ULONG), operand ? alignment_of_lvalue(operand) : ek_alignment_of(type), at);
}

static ek_node *parse_prefixed(ek_parser *p) {
  const ek_token *const at = p->next;
  const int code = ek_code_of(at);
  if (code == EK_KW_SIZEOF || code == EK_KW_ALIGNOF) return parse_size(p);
  if (code == '(' && ek_starts_type(p, at + 1)) return parse_cast_or_literal(p);
  p->next++;
  switch (code) {
  case '&': return ek_address_of(p, parse_unary(p));
  case '*': return ek_dereference(p, parse_unary(p), at);
  case '+':
  case '-':
  case '~':
  case '!': return ek_unary(p, code, parse_unary(p), at);
  case EK_INCREMENT:
  case EK_DECREMENT: return ek_update(p, at->symbol->text[0], parse_unary(p), one(p, at), false, at);
  case EK_KW_REAL:
  case EK_KW_IMAG: return ek_part_of(p, parse_unary(p), code == EK_KW_IMAG, at);
  case EK_KW_EXTENSION: return parse_unary(p);
  case EK_AND: ek_syntax_error(p, at, "the device has no addresses of labels. Use a switch.");
  default: return p->next--, parse_postfix(p, ek_parse_primary(p));
  }
}

static ek_node *parse_unary(ek_parser *p) {
  ek_descend(p);
  ek_node *const node = ek_within_limit(p, parse_prefixed(p));
  ek_ascend(p);
  return node;
}

ek_node *ek_parse_binary(ek_parser *p, int lowest_precedence) {
  ek_node *left = parse_unary(p);
  for (int precedence; (precedence = ek_precedence(ek_code_of(p->next))) >= lowest_precedence;) {
    const ek_token *const at = p->next++;
    left = ek_within_limit(p, ek_binary(p, ek_code_of(at), left, ek_parse_binary(p, precedence + 1), at));
  }
  return left;
}

ek_node *ek_parse_conditional(ek_parser *p) {
  ek_node *condition = ek_parse_binary(p, 1), *setup = NULL;
  const ek_token *const at = p->next;
  if (!ek_accept(p, '?')) return condition;
  ek_descend(p);
  ek_node *const yes = ek_at_code(p, ':') ? condition = ek_reusable(p, condition, &setup) : ek_parse_expression(p);
  ek_expect(p, ':', "':'");
  ek_node *const choice = ek_choice(p, condition, yes, ek_parse_conditional(p), at);
  ek_ascend(p);
  return ek_sequence(p->arena, setup, choice);
}

ek_node *ek_parse_assignment(ek_parser *p) {
  ek_node *const left = ek_parse_conditional(p);
  const ek_token *const at = p->next;
  if (!ek_accept(p, '=') && !ek_accept(p, EK_UPDATE)) return left;
  ek_descend(p);
  ek_node *const right = ek_parse_assignment(p);
  ek_ascend(p);
  const char sign = at->symbol->text[0];
  if (sign == '=') return ek_assign(p, left, right, at);
  return ek_update(p, sign == '<' ? EK_SHIFT_LEFT : sign == '>' ? EK_SHIFT_RIGHT : sign, left, right, false, at);
}

ek_node *ek_parse_expression(ek_parser *p) {
  ek_node *node = ek_parse_assignment(p);
  while (ek_accept(p, ',')) {
    ek_node *const first = ek_value_of(p, node);
    node = ek_within_limit(p, ek_sequence(p->arena, first, ek_value_of(p, ek_parse_assignment(p))));
  }
  return node;
}

/* The first refusal in an expression, or NULL. */
static const ek_refusal *refusal_within(const ek_node *node) {
  const ek_refusal *refusal = node ? node->type->refusal : NULL;
  for (int i = 0; node && !refusal && i < node->count; i++) refusal = refusal_within(node->child[i]);
  return refusal;
}

ek_node *ek_require_constant(ek_parser *p, ek_node *node) {
  node = ek_value_of(p, node);
  if (node->kind == EK_N_NUMBER && ek_is_integer(node->type)) return node;
  if (refusal_within(node)) ek_throw(p, refusal_within(node));
  ek_syntax_error(p, node->at, "the device needs an integer constant here.");
}

int64_t ek_parse_constant(ek_parser *p) {
  const ek_wide value = ek_require_constant(p, ek_parse_conditional(p))->integer;
  return value > INT64_MAX ? INT64_MAX : value < INT64_MIN ? INT64_MIN : (int64_t)value;
}
