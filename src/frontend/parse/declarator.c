/* Declarators: the pointers, arrays and parameters around a name. */
#include "frontend/parse/parser.h"

static const ek_ctype *shallow(ek_parser *p, const ek_ctype *type) {
  if (type->depth > EK_NESTING_LIMIT)
    ek_syntax_error(p, p->next, "a type may be derived from others %d deep at most.", EK_NESTING_LIMIT);
  return type;
}

const ek_ctype *ek_parameter_type(ek_parser *p, const ek_ctype *declared) {
  if (declared->kind == EK_T_FUNCTION) return ek_derived(p->arena, EK_T_POINTER, declared);
  if (declared->kind != EK_T_ARRAY) return declared;
  return ek_qualified(p->arena, ek_derived(p->arena, EK_T_POINTER, declared->base), declared->qualifiers);
}

/* Whether the names of an old-style definition start here, as in "int f(a, b) double a, b; {". */
static bool starts_old_parameters(const ek_parser *p) {
  const ek_token *token = p->next;
  for (; ek_code_of(token) == EK_NAME; token += 2) {
    if (ek_starts_type(p, token) && ek_look_up(p, token->symbol, false)) return false;
    if (ek_code_of(token + 1) != ',') break;
  }
  if (ek_code_of(token) != EK_NAME || ek_code_of(token + 1) != ')') return false;
  return ek_code_of(token + 2) == '{' || (ek_code_of(token + 2) != EK_KW_ATTRIBUTE && ek_starts_type(p, token + 2));
}

static void parse_parameter(ek_parser *p, ek_ctype *function) {
  const ek_token *const at = p->next;
  const ek_specifiers s = ek_parse_specifiers(p);
  if (!s.type) ek_syntax_error(p, at, "a parameter needs a type.");
  const ek_declarator d = ek_parse_declarator(p, s.type, s.attributes);
  if (d.type->kind == EK_T_VOID) return;
  ek_cobject *const parameter = ek_new_object(p, d.name, ek_parameter_type(p, d.type), EK_STORAGE_AUTO);
  if (d.name) ek_bind(p, d.name->symbol, false)->object = parameter;
  if (parameter->type->depth >= function->depth) function->depth = parameter->type->depth + 1;
  ek_push(p->arena, function->parameters, parameter);
}

const ek_ctype *ek_parse_parameters(ek_parser *p, const ek_ctype *result) {
  ek_ctype *const function =
      ek_variant_of(p->arena, ek_derived(p->arena, EK_T_FUNCTION, ek_unqualified(p->arena, result)));
  ek_node *const outer_bounds = ek_take_bounds(p);
  ek_expect(p, '(', "'('");
  ek_open_scope(p);
  if (starts_old_parameters(p)) {
    do ek_push(p->arena, function->parameters, ek_new_object(p, p->next++, ek_basic(EK_T_INT), EK_STORAGE_AUTO));
    while (ek_accept(p, ','));
  } else if (ek_at_code(p, ')')) {
    function->prototyped = p->unit->host.standard > 201710;
  } else {
    function->prototyped = true;
    while (!(function->variadic = ek_accept(p, EK_ELLIPSIS))) {
      parse_parameter(p, function);
      if (!ek_accept(p, ',')) break;
    }
  }
  ek_close_scope(p);
  ek_expect(p, ')', "')'");
  function->bounds = p->bounds;
  p->bounds = outer_bounds;
  return function;
}

static const ek_ctype *parse_suffixes(ek_parser *p, const ek_ctype *base, ek_attributes *attributes);

/* A variable length is computed once, where the declaration stands, and kept in a variable of its own. */
static void hold_length(ek_parser *p, ek_ctype *array, ek_node *length) {
  array->length_holder = ek_temporary(p->arena, ek_basic(EK_T_LONG), length->at);
  p->bounds = ek_sequence(p->arena, p->bounds, ek_initialize(p, array->length_holder, length));
}

static const ek_ctype *parse_array(ek_parser *p, const ek_ctype *base, ek_attributes *attributes) {
  const ek_token *const at = ek_expect(p, '[', "'['");
  unsigned qualifiers = 0; /* for the pointer that a parameter becomes */
  do qualifiers |= ek_parse_qualifiers(p, attributes);
  while (ek_accept(p, EK_KW_STATIC));
  ek_node *length = NULL;
  if (ek_at_code(p, '*') && ek_code_of(p->next + 1) == ']')
    p->next++;
  else if (!ek_at_code(p, ']'))
    length = ek_value_of(p, ek_parse_assignment(p));
  ek_expect(p, ']', "']'");

  const ek_ctype *const element = parse_suffixes(p, base, attributes);
  if (length && length->type->refusal) return ek_refused_type(p->arena, length->type->refusal);
  ek_ctype *const array = ek_variant_of(p->arena, ek_array_of(p->arena, element, -1));
  array->qualifiers = qualifiers;
  if (!length) return array;
  if (length->kind != EK_N_NUMBER && p->scope) {
    hold_length(p, array, length);
    return array;
  }
  const ek_wide count = ek_require_constant(p, length)->integer;
  if (count < 0 || count > INT64_MAX >> 8 || count * (ek_wide)ek_size_of(element) > INT64_MAX >> 8)
    ek_syntax_error(p, at, "this array's length is negative, or too large.");
  array->length = (int64_t)count;
  return array;
}

static const ek_ctype *parse_suffixes(ek_parser *p, const ek_ctype *base, ek_attributes *attributes) {
  ek_descend(p);
  ek_parse_attributes(p, attributes);
  if (ek_at_code(p, '('))
    base = ek_parse_parameters(p, base);
  else if (ek_at_code(p, '['))
    base = parse_array(p, base, attributes);
  ek_ascend(p);
  return shallow(p, base);
}

/* Whether this '(' encloses a declarator, and not parameters. */
static bool opens_declarator(const ek_parser *p) {
  const ek_token *token = p->next + 1;
  while (ek_code_of(token) == EK_KW_ATTRIBUTE) token = ek_skip_group(token + 1);
  const int code = ek_code_of(token);
  return code == '*' || code == '(' || code == '[' || (code == EK_NAME && !ek_starts_type(p, token));
}

static void parse_into(ek_parser *p, ek_declarator *d, int nesting) {
  if (nesting > EK_NESTING_LIMIT) ek_syntax_error(p, p->next, "brackets may nest %d deep at most.", EK_NESTING_LIMIT);
  ek_parse_attributes(p, &d->attributes);
  while (ek_accept(p, '*')) {
    const ek_ctype *const pointer = shallow(p, ek_derived(p->arena, EK_T_POINTER, d->type));
    d->type = ek_qualified(p->arena, pointer, ek_parse_qualifiers(p, &d->attributes));
  }
  if (!ek_at_code(p, '(') || !opens_declarator(p)) {
    /* Of two names in a row, the first is a macro from outside the regions. */
    if (ek_at_code(p, EK_NAME) && ek_code_of(p->next + 1) == EK_NAME && !ek_look_up(p, p->next->symbol, false))
      d->attributes.refusal = ek_undeclared(p, p->next++);
    if (ek_at_code(p, EK_NAME)) d->name = p->next++;
    d->type = parse_suffixes(p, d->type, &d->attributes);
    return;
  }
  /* What follows the parentheses applies to the type first. */
  const ek_token *const inside = p->next + 1;
  p->next = ek_skip_group(p->next);
  d->type = parse_suffixes(p, d->type, &d->attributes);
  const ek_token *const end = p->next;
  p->next = inside;
  parse_into(p, d, nesting + 1);
  ek_expect(p, ')', "')'");
  p->next = end;
}

ek_declarator ek_parse_declarator(ek_parser *p, const ek_ctype *base, ek_attributes attributes) {
  ek_declarator d = {.type = base, .attributes = attributes};
  parse_into(p, &d, 0);
  ek_parse_attributes(p, &d.attributes);
  if (ek_at_code(p, EK_KW_ASM)) {
    d.attributes.refusal =
        ek_refusal_for(p->unit, p->next, "the device cannot follow a name that asm has changed. Use the real name.");
    p->next = ek_skip_group(p->next + 1);
    ek_parse_attributes(p, &d.attributes);
  }
  if (d.attributes.refusal && d.type->kind == EK_T_FUNCTION)
    ek_add_refusals(p->arena, &p->refusals, d.attributes.refusal);
  else if (d.attributes.refusal)
    d.type = ek_refused_type(p->arena, d.attributes.refusal);
  return d;
}

const ek_ctype *ek_parse_type_name(ek_parser *p) {
  const ek_token *const at = p->next;
  const ek_specifiers s = ek_parse_specifiers(p);
  if (!s.type) ek_syntax_error(p, at, "expected a type.");
  const ek_declarator d = ek_parse_declarator(p, s.type, s.attributes);
  if (d.name) ek_syntax_error(p, d.name, "expected the end of a type before '%.80s'.", d.name->symbol->text);
  return d.type;
}
