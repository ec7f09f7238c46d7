/* Declarations. Those at file scope are all read at once, but for the bodies of functions. One that cannot be read, or
 * that is in doubt, harms only the names that it declares. */
#include "frontend/parse/parser.h"

ek_cobject *ek_new_object(ek_parser *p, const ek_token *name, const ek_ctype *type, ek_storage storage) {
  ek_cobject *const object = ek_temporary(p->arena, type, name ? name : p->next);
  object->name = name ? name->symbol : NULL;
  object->unit = p->unit;
  object->storage = storage;
  object->library = p->library;
  object->device_only = object->at->device_only;
  return object;
}

void ek_parse_static_assert(ek_parser *p) {
  const ek_token *const at = p->next++;
  ek_expect(p, '(', "'('");
  const ek_node *const condition = ek_condition_of(p, ek_parse_conditional(p));
  const ek_cobject *const message = ek_accept(p, ',') ? ek_parse_string(p) : NULL;
  ek_expect(p, ')', "')'");
  ek_expect(p, ';', "';'");
  if (condition->kind != EK_N_NUMBER || ek_is_true(condition)) return;
  const ek_refusal *const refusal = ek_refusal_for(p->unit, at, "this static assertion fails for the device: %.300s",
                                                   message ? message->bytes : "it has no message.");
  ek_add_refusals(p->arena, &p->refusals, refusal);
  if (!p->scope && !p->records.count && !at->refusal && !at->library)
    ek_add_refusals(p->arena, &p->unit->refusals, refusal);
}

/* The one object that all declarations of this name with linkage share. */
static ek_cobject *linked_object(ek_parser *p, const ek_specifiers *s, const ek_declarator *d) {
  ek_symbol *const name = d->name->symbol;
  const ek_binding *const earlier = name->library_binding;
  ek_cobject *object = !p->library ? name->object : earlier ? earlier->object : NULL;
  if (!object) {
    object = ek_new_object(p, d->name, d->type, s->is_static && !p->scope ? EK_STORAGE_STATIC : EK_STORAGE_EXTERN);
    object->defined = false;
    object->only_inline = true;
    if (!p->library) name->object = object;
  } else if (d->name->device_only && !ek_compatible(object->type, d->type)) {
    ek_syntax_error(p, d->name, "C has no overloading, and '%s' has another type already.", name->text);
  }
  const bool says_less = (d->type->kind == EK_T_ARRAY && d->type->length < 0) || ek_is_foreign(d->type) ||
                         (d->type->kind == EK_T_FUNCTION && !d->type->prototyped && object->type->prototyped);
  if (!object->body_tokens && !object->initializer && !says_less) object->type = d->type;
  object->only_inline &= s->is_inline && !s->is_extern;
  object->is_inline |= s->is_inline;
  object->always_inline |= d->attributes.always_inline;
  object->never_inline |= d->attributes.never_inline;
  object->is_weak |= d->attributes.weak;
  object->is_global |= d->attributes.global;
  return object;
}

/* The declarations between an old-style function's names and its body. */
static void parse_old_parameters(ek_parser *p, const ek_ctype *function) {
  while (!ek_at_code(p, '{')) {
    const ek_specifiers s = ek_parse_specifiers(p);
    do {
      const ek_declarator d = ek_parse_declarator(p, s.type ? s.type : ek_basic(EK_T_INT), s.attributes);
      for (size_t i = 0; d.name && i < function->parameters.count; i++)
        if (function->parameters.at[i]->name == d.name->symbol)
          function->parameters.at[i]->type = ek_parameter_type(p, d.type);
    } while (ek_accept(p, ','));
    ek_expect(p, ';', "';'");
  }
}

static void define_function(ek_parser *p, ek_cobject *function, const ek_declarator *d) {
  if (p->scope) ek_syntax_error(p, d->name, "the device has no nested functions. Move this one to file scope.");
  if (function->body_tokens) ek_syntax_error(p, d->name, "'%s' is defined twice.", function->name->text);
  parse_old_parameters(p, d->type);
  function->type = d->type;
  function->at = d->name;
  function->defined = true;
  function->body_tokens = p->next;
  p->next = ek_skip_group(p->next);
  for (const ek_token *token = function->body_tokens + 1; token < p->next; token++)
    if (token->differs) function->differs = true, p->unit->differences--;
}

static void declare_typedef(ek_parser *p, const ek_declarator *d) {
  const ek_ctype *type = d->type;
  if (d->attributes.alignment) {
    ek_ctype *const aligned = ek_variant_of(p->arena, type);
    aligned->alignment = d->attributes.alignment;
    type = aligned;
  }
  if (d->attributes.transparent && type->kind == EK_T_RECORD) type->record->transparent = true;
  ek_bind(p, d->name->symbol, false)->type = type;
}

static void run(ek_parser *p, ek_node_list *statements, ek_node *statement) {
  if (statement && statements) ek_push(p->arena, *statements, statement);
}

/* The name stands for what a pointer points to. */
static void declare_variable_array(ek_parser *p, const ek_declarator *d, ek_node_list *statements) {
  const ek_token *const at = d->name;
  ek_binding *const binding = ek_bind(p, at->symbol, false);
  binding->type = d->type;
  binding->object = ek_new_object(p, at, ek_derived(p->arena, EK_T_POINTER, d->type), EK_STORAGE_AUTO);
  binding->object->changes = 1;
  if (d->attributes.alignment > 16 || ek_alignment_of(d->type) > 16 || ek_at_code(p, '='))
    ek_syntax_error(p, at, "on the device a variable-length array has no initialiser, and is aligned to 16 at most.");
  run(p, statements,
      ek_make(p->arena, EK_N_ALLOCATE, NULL, at, ek_object_node(p->arena, binding->object, at),
              ek_size_node(p, d->type, at)));
}

static void declare_variable(ek_parser *p, const ek_specifiers *s, const ek_declarator *d, ek_node_list *statements) {
  ek_node *inferred_from = NULL;
  ek_declarator actual = *d;
  if (!s->type) {
    ek_expect(p, '=', "'='");
    inferred_from = ek_value_of(p, ek_parse_assignment(p));
    if (d->type->kind != EK_T_INT || (ek_is_foreign(inferred_from->type) && !inferred_from->type->refusal))
      ek_syntax_error(p, d->name, "C cannot infer this type.");
    actual.type = ek_qualified(p->arena, inferred_from->type, s->qualifiers);
    run(p, statements, ek_take_bounds(p));
  }
  const bool is_linked = !p->scope || s->is_extern;
  ek_cobject *const object =
      is_linked ? linked_object(p, s, &actual)
                : ek_new_object(p, d->name, actual.type, s->is_static ? EK_STORAGE_STATIC : EK_STORAGE_AUTO);
  ek_bind(p, d->name->symbol, false)->object = object;
  object->is_thread_local |= s->is_thread_local;
  object->is_copy = inferred_from && d->name->library && s->qualifiers & EK_CONST;
  if (d->attributes.alignment > object->alignment) object->alignment = d->attributes.alignment;
  if (!s->is_extern || inferred_from || ek_at_code(p, '=')) object->defined = true, object->at = d->name;

  if (inferred_from)
    run(p, statements, ek_initialize(p, object, inferred_from));
  else if (ek_accept(p, '='))
    run(p, statements, ek_parse_initializer(p, object));
  if (ek_is_foreign(object->type) && object->storage == EK_STORAGE_AUTO) /* it may matter without being used */
    ek_add_refusals(p->arena, &p->refusals, object->type->refusal);
}

void ek_parse_declaration(ek_parser *p, ek_node_list *statements) {
  if (ek_at_code(p, EK_KW_STATIC_ASSERT)) {
    ek_parse_static_assert(p);
    return;
  }
  const ek_specifiers s = ek_parse_specifiers(p);
  if (ek_accept(p, ';')) return;
  do {
    const ek_declarator d = ek_parse_declarator(p, s.type ? s.type : ek_basic(EK_T_INT), s.attributes);
    if (!d.name) ek_expect(p, EK_NAME, "a name");
    if (!d.name) ek_syntax_error(p, p->next - 1, "this declaration is malformed.");
    run(p, statements, ek_take_bounds(p));
    if (s.is_typedef) {
      declare_typedef(p, &d);
    } else if (d.type->kind == EK_T_FUNCTION) {
      if (!s.type) ek_syntax_error(p, d.name, "C cannot infer a function's type.");
      ek_cobject *const function = ek_bind(p, d.name->symbol, false)->object = linked_object(p, &s, &d);
      if (ek_at_code(p, '{') || (!d.type->prototyped && d.type->parameters.count)) {
        define_function(p, function, &d);
        return;
      }
    } else if (ek_has_variable_size(d.type) && !s.is_static && !s.is_extern) {
      declare_variable_array(p, &d, statements);
    } else {
      declare_variable(p, &s, &d, statements);
    }
  } while (ek_accept(p, ','));
  ek_expect(p, ';', "';'");
}

/* File scope. */

/* The end of a declaration that could not be read: its ';', or the '}' of a body. */
static const ek_token *end_of_declaration(const ek_token *token) {
  for (bool has_parameters = false, has_value = false; ek_code_of(token) != EK_END;) {
    const int code = ek_code_of(token);
    const ek_token *const after = ek_skip_group(token);
    if (code == ';' || code == '}' ||
        (code == '{' && !has_value && has_parameters && ek_code_of(after) != ';' &&
         (ek_code_of(token - 1) == ')' || ek_code_of(after) != EK_NAME)))
      return after;
    has_parameters |= code == '(';
    has_value |= code == '=' || code == EK_KW_TYPEDEF;
    token = after;
  }
  return token;
}

/* Any name outside a function's body may be one that the declaration would have declared. */
static void mark_missing(const ek_parser *p, const ek_token *token, const ek_token *end) {
  for (int depth = 0; token < end; depth += ek_nesting(token++)) {
    if (!depth && ek_code_of(token) == '{' && ek_code_of(token - 1) == ')') return;
    if (ek_code_of(token) != EK_NAME || token->symbol->overridden) continue;
    token->symbol->missing = p->refusals;
    token->symbol->overridden =
        !depth && ek_code_of(token + 1) == '(' && !token->library && ek_code_of(ek_skip_group(token + 1)) == '{';
  }
}

/* Hangs p->refusals on all that the declaration has declared. */
static void spread_refusals(ek_parser *p, const ek_token *begin) {
  const ek_ctype *const refused = ek_refused_type(p->arena, p->refusals);
  for (size_t i = 0; i < p->records.count; i++) ek_add_refusals(p->arena, &p->records.at[i]->refusal, p->refusals);
  for (size_t i = 0; i < p->bindings.count; i++) {
    ek_binding *const binding = p->bindings.at[i];
    ek_cobject *const object = binding->object;
    const bool is_own = object && object->at >= begin;
    if (is_own && object->defined) ek_add_refusals(p->arena, &object->refusals, p->refusals);
    if (binding->constant)
      binding->constant = ek_refused(p, p->refusals, begin);
    else if (is_own && !object->body_tokens) /* sizeof may ask for its type, and never reach it */
      object->type = refused;
    else if (!object && !(binding->is_tag && binding->type->kind == EK_T_RECORD))
      binding->type = refused;
  }
}

static void file_scope_declaration(ek_parser *p, void *unused) {
  (void)unused;
  if (ek_at_code(p, EK_KW_ASM) && !p->next->device_only)
    p->next = end_of_declaration(p->next);
  else if (!ek_accept(p, ';'))
    ek_parse_declaration(p, NULL);
}

void ek_parse(ek_unit *unit) {
  ek_parser p = {.unit = unit, .arena = &unit->arena, .next = unit->tokens.at + 2};
  while (!ek_at_code(&p, EK_END)) {
    const ek_token *const begin = p.next;
    p.library = begin->file->library;
    p.refusals = NULL;
    p.bindings.count = p.records.count = 0;
    const ek_refusal *const error = ek_attempt(&p, file_scope_declaration, NULL);
    if (error) p.next = end_of_declaration(begin);

    /* A body's own tokens are looked at when it is parsed. */
    const ek_cobject *const last = p.bindings.count ? p.bindings.at[p.bindings.count - 1]->object : NULL;
    const bool has_body = !error && last && last->body_tokens && last->body_tokens > begin;
    ek_collect_refusals(&p, begin, has_body ? last->body_tokens : p.next, error);
    if (p.refusals) spread_refusals(&p, begin);
    if (error) mark_missing(&p, begin, p.next);
  }
}

static void function_body(ek_parser *p, void *function) { ek_parse_function(p, function); }

void ek_parse_body(ek_cobject *function) {
  ek_unit *const unit = function->unit;
  ek_parser p = {.unit = unit, .arena = &unit->arena, .next = function->body_tokens, .library = function->library};
  const ek_refusal *const error = ek_attempt(&p, function_body, function);
  ek_collect_refusals(&p, function->body_tokens, ek_skip_group(function->body_tokens), error);
  ek_add_refusals(p.arena, &function->refusals, p.refusals);
  if (error) function->body = ek_node_of(p.arena, EK_N_BLOCK, NULL, function->at, 0, NULL);
}

ek_cobject *ek_find_object(const ek_unit *unit, const char *name, bool library) {
  const ek_symbol *const symbol = ek_find_name(unit, name);
  if (!symbol || !library) return symbol ? symbol->object : NULL;
  return symbol->library_binding ? symbol->library_binding->object : NULL;
}

const ek_ctype *ek_find_typedef(const ek_unit *unit, const char *name) {
  const ek_symbol *const symbol = ek_find_name(unit, name);
  return symbol && symbol->binding && !symbol->binding->object ? symbol->binding->type : NULL;
}
