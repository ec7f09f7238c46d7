/* What every rule needs: tokens, errors, scopes, and the reason why a name is unknown. */
#include "frontend/parse/parser.h"

const ek_token *ek_expect(ek_parser *p, int code, const char *what) {
  if (ek_at_code(p, code)) return p->next++;
  /* Next to a name that nothing declares, the likely cause is that it is a macro or a type from elsewhere. */
  const ek_token *const suspect =
      p->next > p->unit->tokens.at && ek_code_of(p->next) != EK_NAME ? p->next - 1 : p->next;
  if (ek_code_of(suspect) == EK_NAME && !ek_look_up(p, suspect->symbol, false)) ek_throw(p, ek_undeclared(p, suspect));
  if (ek_at_code(p, EK_END)) ek_syntax_error(p, p->next, "expected %s before the end of the regions.", what);
  ek_syntax_error(p, p->next, "expected %s before '%.80s'.", what, p->next->symbol->text);
}

void ek_throw(ek_parser *p, const ek_refusal *refusal) {
  p->error = refusal;
  longjmp(*p->recover, 1);
}

static void unbind_down_to(ek_parser *p, int scope) {
  for (; p->bindings.count && p->bindings.at[p->bindings.count - 1]->scope > scope; p->bindings.count--) {
    const ek_binding *const binding = p->bindings.at[p->bindings.count - 1];
    *binding->slot = binding->hidden;
  }
  p->scope = scope;
}

const ek_refusal *ek_attempt(ek_parser *p, void (*rule)(ek_parser *p, void *context), void *context) {
  jmp_buf here, *const outer = p->recover;
  const int scope = p->scope, depth = p->depth;
  const ek_body_state body = p->body;
  p->recover = &here;
  if (!setjmp(here)) {
    rule(p, context);
    p->recover = outer;
    return NULL;
  }
  p->recover = outer;
  p->depth = depth;
  p->bounds = NULL;
  p->in_static_initializer = false;
  p->body.function = body.function, p->body.exit = body.exit, p->body.next = body.next, p->body.cases = body.cases;
  unbind_down_to(p, scope);
  return p->error;
}

void ek_collect_refusals(ek_parser *p, const ek_token *begin, const ek_token *end, const ek_refusal *error) {
  const ek_refusal *latest = NULL;
  bool for_device = false;
  for (const ek_token *token = begin; token < end; token++) {
    for_device |= token->device_only;
    if (token->refusal && token->refusal != latest) ek_add_refusals(p->arena, &p->refusals, latest = token->refusal);
  }
  if (!error || latest) return;
  ek_refusal marked = *error;
  marked.maybe_cplusplus |= for_device;
  ek_add_refusals(p->arena, &p->refusals, &marked);
}

static _Noreturn void too_deep(ek_parser *p, const ek_token *at) {
  ek_syntax_error(p, at, "expressions, statements and types may nest or chain %d deep at most. Split this one.",
                  EK_DEPTH_LIMIT);
}

void ek_descend(ek_parser *p) {
  if (++p->depth > EK_DEPTH_LIMIT) too_deep(p, p->next);
}

ek_node *ek_within_limit(ek_parser *p, ek_node *node) {
  if (node->depth > 4 * EK_DEPTH_LIMIT) too_deep(p, node->at); /* an operator may take a few nodes */
  return node;
}

void ek_open_scope(ek_parser *p) { p->scope++; }

void ek_close_scope(ek_parser *p) { unbind_down_to(p, p->scope - 1); }

ek_binding *ek_bind(ek_parser *p, ek_symbol *name, bool is_tag) {
  ek_binding *const binding = ek_new(p->arena, ek_binding);
  if (p->library && !p->scope)
    binding->slot = is_tag ? &name->library_tag : &name->library_binding;
  else
    binding->slot = is_tag ? &name->tag : &name->binding;
  binding->hidden = *binding->slot;
  binding->scope = p->scope;
  binding->is_tag = is_tag;
  ek_push(p->arena, p->bindings, binding);
  return *binding->slot = binding;
}

ek_binding *ek_look_up(const ek_parser *p, const ek_symbol *name, bool is_tag) {
  ek_binding *const own = is_tag ? name->tag : name->binding;
  if (own && (own->scope || !p->library)) return own;
  return is_tag ? name->library_tag : name->library_binding;
}

ek_binding *ek_look_up_here(const ek_parser *p, const ek_symbol *name, bool is_tag) {
  ek_binding *const binding = ek_look_up(p, name, is_tag);
  const bool is_the_librarys = binding == (is_tag ? name->library_tag : name->library_binding);
  return binding && binding->scope == p->scope && (p->scope || is_the_librarys == p->library) ? binding : NULL;
}

ek_node *ek_take_bounds(ek_parser *p) {
  ek_node *const bounds = p->bounds;
  p->bounds = NULL;
  return bounds;
}

const ek_refusal *ek_undeclared(ek_parser *p, const ek_token *name) {
  const ek_refusal *known = name->refusal ? name->refusal : name->symbol->missing;
  if (known && !name->device_only) return known;
  if (!known) known = ek_refusal_for(p->unit, name, "%s", ek_explain_missing(p->unit, name->symbol->text));
  ek_refusal *const refusal = ek_new(p->arena, ek_refusal);
  *refusal = *known;
  refusal->maybe_cplusplus |= name->device_only;
  return refusal;
}
