/* Primary expressions: literals, names, _Generic, and the little of C++ that code for the device may use. */
#include "frontend/parse/literal.h"
#include "frontend/parse/parser.h"

static ek_node *parse_number(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_literal literal;
  if (strstr(at->symbol->text, "_ek_counter"))
    return ek_refused(
        p,
        ek_refusal_for(p->unit, at,
                       "__COUNTER__ has another value on the device. Use it only to make names, or use __LINE__."),
        at);
  if (!ek_read_literal(&literal, p->unit, at) || (literal.imaginary && literal.kind < EK_T_FLOAT))
    ek_syntax_error(p, at, "the device has no such constant as %.80s.", at->symbol->text);
  const ek_ctype *const type =
      literal.bits ? ek_bit_precise(p, literal.bits, literal.marked_unsigned) : ek_basic(literal.kind);
  if (ek_is_integer(type)) return ek_integer(p->arena, type, literal.integer, at);
  ek_node *const number = ek_real_number(p->arena, type, literal.real, at);
  return literal.imaginary ? ek_make_complex(p, ek_real_number(p->arena, type, 0, at), number) : number;
}

static ek_cobject *string_of(ek_parser *p, const ek_ctype *character, const char *bytes, size_t count) {
  ek_cobject *const object =
      ek_new_object(p, NULL, ek_array_of(p->arena, character, (int64_t)count + 1), EK_STORAGE_STATIC);
  object->bytes = bytes;
  return object;
}

ek_cobject *ek_parse_string(ek_parser *p) {
  const ek_token *const first = ek_expect(p, EK_STRING, "a string"), *widest = first;
  for (; ek_at_code(p, EK_STRING); p->next++)
    if (p->next->symbol->text[0] != '"') widest = p->next;
  const bool is_alone = p->next == first + 1;
  if (is_alone && first->symbol->object) return first->symbol->object;

  const ek_ctype *const character = ek_character_type(p->unit, widest);
  const size_t width = ek_size_of(character);
  ek_code_list codes = {0};
  for (const ek_token *token = first; token < p->next; token++) ek_read_quoted(p->arena, &codes, token, width);
  char *const bytes = ek_arena_allocate(p->arena, (codes.count + 1) * width);
  for (size_t i = 0; i < codes.count; i++) memcpy(bytes + i * width, &codes.at[i], width);
  ek_cobject *const object = string_of(p, character, bytes, codes.count);
  if (is_alone) first->symbol->object = object;
  return object;
}

static ek_node *parse_generic(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_expect(p, '(', "'('");
  const ek_ctype *const type = ek_value_of(p, ek_parse_assignment(p))->type;
  const ek_refusal *unknown = type->refusal;
  const ek_token *chosen = NULL, *otherwise = NULL;
  /* Only the chosen expression is parsed. */
  while (ek_accept(p, ',')) {
    const ek_ctype *const candidate = ek_accept(p, EK_KW_DEFAULT) ? NULL : ek_parse_type_name(p);
    ek_expect(p, ':', "':'");
    if (!candidate) otherwise = p->next;
    if (candidate && ek_compatible(candidate, type)) chosen = p->next;
    if (candidate && !unknown) unknown = candidate->refusal;
    while (!ek_at_code(p, ',') && !ek_at_code(p, ')') && !ek_at_code(p, EK_END)) p->next = ek_skip_group(p->next);
  }
  const ek_token *const end = ek_expect(p, ')', "')'") + 1;
  if (!type->refusal && type->kind == EK_T_POINTER && !chosen && type->base->refusal) unknown = type->base->refusal;
  if (unknown && (!chosen || type->refusal)) return ek_refused(p, unknown, at);
  if (ek_is_foreign(type) || (!chosen && !otherwise)) ek_syntax_error(p, at, "this _Generic has no case for the type.");
  p->next = chosen ? chosen : otherwise;
  ek_node *const result = ek_parse_assignment(p);
  p->next = end;
  return result;
}

/* "::name", which the device compiler resolves. The library's own may be templates of integer constants. */
static ek_node *parse_foreign_name(ek_parser *p) {
  const ek_token *const at = p->next++;
  if (!at->device_only && !at->library) ek_syntax_error(p, at, "a '::' name stands only under #if EK_ON_DEVICE.");
  ek_node *const node = ek_node_of(p->arena, EK_N_FOREIGN, ek_basic(EK_T_FOREIGN), at, 0, NULL);
  node->text = ek_expect(p, EK_NAME, "a name")->symbol->text;
  if (!at->library || !ek_at_code(p, '<')) return node;
  do {
    const char *const separator = p->next++->symbol->text;
    const ek_node *const value = ek_require_constant(p, ek_parse_binary(p, ek_precedence('+')));
    node->text = ek_arena_printf(p->arena, "%s%s%d", node->text, separator, (int)value->integer);
  } while (ek_at_code(p, ','));
  node->text = ek_arena_printf(p->arena, "%s%s", node->text, ek_expect(p, '>', "'>'")->symbol->text);
  return node;
}

/* "[](parameters) { body }", which the library's macros use to hand a reducer's operations to the device's
 * templates. */
static ek_node *parse_lambda(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_expect(p, ']', "']'");
  ek_cobject *const function = ek_new_object(p, NULL, ek_parse_parameters(p, ek_basic(EK_T_VOID)), EK_STORAGE_STATIC);
  function->is_inline = function->always_inline = true;
  ek_parse_function(p, function);
  return ek_make(p->arena, EK_N_FUNCTOR, ek_basic(EK_T_FOREIGN), at,
                 ek_address_of(p, ek_object_node(p->arena, function, at)));
}

static const ek_binding *binding_of(ek_parser *p, const ek_token *name) {
  static const char prefix[] = "__builtin_";
  const ek_symbol *symbol = name->symbol;
  const ek_binding *const binding = ek_look_up(p, symbol, false);
  if (binding) return binding == symbol->library_binding && symbol->overridden && !name->library ? NULL : binding;
  if (strncmp(symbol->text, prefix, sizeof prefix - 1) != 0) return NULL;
  symbol = ek_find_name(p->unit, symbol->text + sizeof prefix - 1);
  return symbol ? symbol->library_binding : NULL;
}

static ek_node *parse_name(ek_parser *p) {
  const ek_token *const name = p->next;
  const ek_binding *const binding = binding_of(p, name);
  ek_node *const builtin = ek_parse_builtin(p);
  if (builtin) return builtin;
  p->next++;
  const ek_cobject *const function = p->body.function;
  if (!binding && function && function->name &&
      ek_among(name->symbol->text, "__func__ __FUNCTION__ __PRETTY_FUNCTION__")) {
    const ek_ctype *const character = ek_qualified(p->arena, ek_plain_char(&p->unit->host), EK_CONST);
    return ek_object_node(p->arena, string_of(p, character, function->name->text, function->name->length), name);
  }
  if (!binding) return ek_refused(p, ek_undeclared(p, name), name);
  if (binding->constant) {
    ek_node *const constant = ek_with_children(p->arena, binding->constant, NULL);
    constant->at = name;
    return constant;
  }
  if (!binding->object) ek_syntax_error(p, name, "the type '%s' stands where a value should.", name->symbol->text);
  ek_node *const node = ek_object_node(p->arena, binding->object, name);
  return binding->type ? ek_dereference(p, node, name) : node;
}

ek_node *ek_parse_primary(ek_parser *p) {
  const ek_token *const at = p->next;
  switch (ek_code_of(at)) {
  case EK_NAME: return parse_name(p);
  case EK_NUMBER:
  case EK_CHARACTER: return parse_number(p);
  case EK_STRING: return ek_object_node(p->arena, ek_parse_string(p), at);
  case EK_KW_GENERIC: return parse_generic(p);
  case EK_SCOPE: return parse_foreign_name(p);
  case EK_KW_TRUE:
  case EK_KW_FALSE: {
    const ek_ctype *const type = ek_basic(p->unit->host.standard > 201710 ? EK_T_BOOL : EK_T_INT);
    return ek_integer(p->arena, type, ek_code_of(p->next++) == EK_KW_TRUE, at);
  }
  case EK_KW_NULLPTR:
    return ek_integer(p->arena, ek_derived(p->arena, EK_T_POINTER, ek_basic(EK_T_VOID)), 0, p->next++);
  default: break;
  }
  if (at->library && ek_at_code(p, '[')) return parse_lambda(p);
  ek_expect(p, '(', "an expression");
  ek_node *const inner = ek_at_code(p, '{') ? ek_parse_statement_expression(p) : ek_parse_expression(p);
  ek_expect(p, ')', "')'");
  return inner;
}
