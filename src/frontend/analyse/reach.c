/* What a kernel reaches, and whether a GPU can do it. This runs on the tree, so it sees through every macro, and it
 * passes over whatever is never evaluated, such as the operand of sizeof. */
#include "frontend/program.h"

typedef enum value_use { DISCARDED, TESTED, NEEDED } value_use;

typedef struct indirect_call {
  const ek_ctype *type;
  const ek_token *at;
} indirect_call;

typedef struct search {
  ek_program *program;
  ek_cobject *user; /* the definition in hand */
  EK_LIST(indirect_call) indirect_calls;
} search;

static void add_refusals(search *s, const ek_refusal *refusals) {
  ek_add_refusals(&s->program->arena, &s->program->refusals, refusals);
}

/* Linking. */

/* The definition that the host's linker would choose: a strong one here, one in another unit, a weak one here, and last
 * the library's own. Without one it notes a refusal. */
static ek_cobject *find_definition(search *s, ek_cobject *object, const ek_token *at) {
  if (object->library || (object->defined && !object->is_weak)) return object;
  const ek_symbol *const name = object->name;
  ek_cobject *found =
      object->storage == EK_STORAGE_EXTERN && !name->overridden ? ek_link_object(s->program, object) : NULL;
  if (!found && object->defined && !name->overridden) found = object;
  if (!found && !name->overridden) found = ek_find_object(object->unit, name->text, true);
  if (found && found->is_weak && found->defined)
    ek_add_refusals(&s->program->arena, &s->program->warnings,
                    ek_refusal_at(&s->program->arena, found->at->file->name, found->at->line,
                                  "the device takes this weak definition of '%s'. One that overrides it must be in a "
                                  "region too.",
                                  name->text));
  if (found && (found->type->kind == EK_T_FUNCTION) == (object->type->kind == EK_T_FUNCTION)) return found;

  const char *const remedy = ek_remedy_for(name->text);
  if (name->missing)
    add_refusals(s, name->missing);
  else if (object->type->kind != EK_T_FUNCTION && !(ek_qualifiers_of(object->type) & EK_CONST))
    return object; /* which is refused for being mutable */
  else
    ek_refuse(s->program, at, "'%s' is declared in a region but defined in none. %s", name->text,
              remedy ? remedy
                     : "Put its definition between EK_KERNELS_BEGIN and EK_KERNELS_END, in any C file of the program.");
  return NULL;
}

/* Queues the object's definition to be judged, once, and notes that the definition in hand uses it. */
static ek_cobject *reach(search *s, ek_cobject *object, const ek_token *at) {
  ek_program *const program = s->program;
  if (object->stamp.visit != program->visit) {
    object->stamp = (ek_stamp){.visit = program->visit};
    object->reached = ek_new(&program->arena, ek_reached);
    object->reached->definition = object; /* while another is looked for, which may lead back here */
    ek_cobject *const definition = object->reached->definition = find_definition(s, object, at);
    if (definition == object)
      ek_push(&program->arena, program->definitions, object);
    else if (definition)
      object->reached->definition = reach(s, definition, at);
  }
  ek_cobject *const definition = ek_definition_of(object);
  if (definition && s->user) ek_push(&program->arena, s->user->reached->uses, definition);
  return definition;
}

/* Judging. */

static void judge_type(search *s, const ek_ctype *type, const ek_token *at) {
  const ek_ctype *element = type;
  while (element->kind == EK_T_ARRAY || element->kind == EK_T_COMPLEX) element = element->base;
  add_refusals(s, ek_type_refusal(type));
  if (element->kind == EK_T_LONG_DOUBLE) {
    ek_refusal *const refusal =
        ek_refusal_at(&s->program->arena, at->file->name, at->line,
                      "the device has no long double. Use double, and no L on a floating constant.");
    refusal->maybe_cplusplus = at->device_only;
    add_refusals(s, refusal);
  }
  if (element->qualifiers & EK_ATOMIC)
    ek_refuse(s->program, at, "the device has no _Atomic. Use a plain type with the ek_atomic_ functions.");
}

static void judge_static(search *s, const ek_cobject *variable, const ek_token *at) {
  const char *const name = variable->name ? variable->name->text : "a compound literal";
  if (variable->is_thread_local)
    ek_refuse(s->program, at,
              "'%s' is thread-local, which nothing on the device is. Use a local variable, or a scratch view.", name);
  else if (!(ek_qualifiers_of(variable->type) & EK_CONST) && !variable->bytes && !variable->is_global &&
           !variable->device_only && !ek_is_foreign(variable->type))
    ek_refuse(
        s->program, variable->at,
        "'%s' is a mutable variable with static storage, of which the device would have a private copy. Define it "
        "const (a pointer too, as in \"*const\"), pass it to the kernel, or declare it at file scope with "
        "EK_GLOBAL(type, name).",
        name);
}

/* Reaches a function or a static variable, or adds a local array or struct to the size of its function's frame. */
static void judge_object(search *s, const ek_node *node, bool is_called) {
  ek_cobject *const object = node->object;
  if (object->storage != EK_STORAGE_AUTO) {
    ek_cobject *const definition = ek_is_foreign(object->type) ? NULL : reach(s, object, node->at);
    if (definition && definition->type->kind != EK_T_FUNCTION) judge_static(s, definition, node->at);
    if (!definition || is_called) return;
    definition->reached->address_taken = true;
    if (ek_is_intrinsic(definition) && definition->type->variadic)
      ek_refuse(s->program, node->at, "the device cannot point to %s. Call it by name.", definition->name->text);
  } else if (object->stamp.visit != s->program->visit) {
    object->stamp = (ek_stamp){.visit = s->program->visit};
    const size_t bytes = ek_is_scalar(object->type) || object->is_copy ? 0 : ek_size_of(object->type);
    if (s->user->reached->frame_bytes < SIZE_MAX / 4) s->user->reached->frame_bytes += bytes;
  }
}

/* A declaration in one file and a definition in another may disagree, and neither compiler can tell. */
static void judge_direct_call(search *s, const ek_node *call, const ek_cobject *callee, value_use use) {
  const ek_ctype *const type = callee->type;
  const size_t fixed = type->parameters.count, given = (size_t)call->count - 1;
  bool agrees = ek_is_intrinsic(callee) && type->variadic ? given >= fixed : given == fixed + type->variadic;
  for (size_t i = 0; agrees && i <= fixed; i++) {
    const ek_ctype *const a = i < fixed ? call->child[i + 1]->type : call->type;
    const ek_ctype *const b = i < fixed ? type->parameters.at[i]->type : type->base;
    if (a->kind == EK_T_RECORD || b->kind == EK_T_RECORD) agrees = a->kind == b->kind && ek_size_of(a) == ek_size_of(b);
    if (b->kind == EK_T_VOID && a->kind != EK_T_VOID) agrees = use == DISCARDED;
    agrees |= ek_type_refusal(a) || ek_type_refusal(b);
  }
  if (!agrees)
    ek_refuse(s->program, call->at, "this call does not fit the definition of '%s' at %s:%d. Declare it alike in both.",
              callee->name->text, callee->at->file->name, callee->at->line);
  if (callee->library && use == NEEDED && !call->at->library && callee->name &&
      ek_among(callee->name->text, "printf puts"))
    ek_refuse(s->program, call->at,
              "the device prints later, and so cannot count the characters. Do not use this value.");
}

static value_use use_of_child(const ek_node *node, int i, value_use use) {
  const bool is_last = i == node->count - 1;
  switch (node->kind) {
  case EK_N_COMMA:
  case EK_N_STATEMENTS: return is_last ? use : DISCARDED;
  case EK_N_CAST: return node->type->kind == EK_T_VOID ? DISCARDED : NEEDED;
  case EK_N_CHOICE: return i ? use : TESTED;
  case EK_N_UNARY: return node->op == '!' ? TESTED : NEEDED;
  case EK_N_BINARY: return node->op == EK_AND || node->op == EK_OR ? TESTED : NEEDED;
  case EK_N_IF:
  case EK_N_LOOP: return i ? DISCARDED : TESTED;
  case EK_N_SWITCH: return i ? DISCARDED : NEEDED;
  default: return node->kind == EK_N_BLOCK ? DISCARDED : NEEDED;
  }
}

static void judge(search *s, const ek_node *node, value_use use) {
  if (!node) return;
  judge_type(s, node->type, node->at);
  int first = 0;
  if (node->kind == EK_N_OBJECT) judge_object(s, node, false);
  if (node->kind == EK_N_ALLOCATE)
    s->program->translation->facts.deep_stack = s->program->translation->facts.variable_arrays = true;
  if (node->kind >= EK_N_ASSIGN && node->kind <= EK_N_POSTFIX) {
    const ek_cobject *const variable = ek_variable_of(node->child[0]);
    if (variable && variable->is_global)
      ek_refuse(s->program, node->at,
                "a kernel may only read the EK_GLOBAL '%s'. Write to a view or a reducer instead.",
                variable->name->text);
    if (!variable) s->user->reached->writes = true;
  }
  if ((node->kind == EK_N_CALL || node->kind == EK_N_FUNCTOR) && ek_callee_of(node)) {
    judge_object(s, node->child[first++]->child[0], true);
    const ek_cobject *const callee = ek_definition_of(ek_callee_of(node));
    if (callee && node->kind == EK_N_CALL) judge_direct_call(s, node, callee, use);
  } else if (node->kind == EK_N_CALL && !ek_is_foreign(node->type)) {
    s->user->reached->calls_pointers = s->user->reached->writes = true;
    if (!node->at->library)
      ek_push(&s->program->arena, s->indirect_calls, (indirect_call){node->child[0]->type->base, node->at});
  }
  for (int i = first; i < node->count; i++) judge(s, node->child[i], use_of_child(node, i, use));
}

/* Whether a device compiler can compute it before the program runs. */
static bool is_static_value(const ek_node *node) {
  if (node->kind == EK_N_OBJECT) return node->object->storage != EK_STORAGE_AUTO && !node->object->is_global;
  if (node->has_effects || node->kind == EK_N_LOAD) return false;
  for (int i = 0; i < node->count; i++)
    if (!is_static_value(node->child[i])) return false;
  return true;
}

static void judge_initializer(search *s, const ek_initializer *init, const ek_ctype *type) {
  if (!init) return;
  const ek_refusal *const earlier = s->program->refusals;
  judge(s, init->value, NEEDED);
  if (init->value && s->program->refusals == earlier && !is_static_value(init->value))
    ek_refuse(
        s->program, init->value->at,
        "the device cannot compute this before the program runs. Write the value, or make the variable a local one.");
  if (init->parts.count && type->kind == EK_T_ARRAY && type->length <= 0)
    ek_refuse(s->program, s->user->at, "the device cannot initialise a flexible array member. Give it a length.");
  for (size_t i = 0; i < init->parts.count; i++)
    judge_initializer(s, init->parts.at[i], type->kind == EK_T_ARRAY ? type->base : type->record->members.at[i].type);
}

static void judge_global(search *s, ek_cobject *variable) {
  ek_program *const program = s->program;
  const ek_mark_ *const mark = ek_global_mark(program, variable->unit, variable->name->text);
  ek_push(&program->arena, program->reached_globals, variable);
  if (!mark)
    ek_refuse(program, variable->at,
              "a launch carries the globals of its kernel's own file. Declare the EK_GLOBAL '%s' in %s too.",
              variable->name->text, program->site->file);
  else if (mark->size != ek_size_of(variable->type) && !ek_type_refusal(variable->type))
    ek_refuse(program, variable->at, "the EK_GLOBAL '%s' has %zu bytes on the host, and %zu on the device.", mark->name,
              mark->size, ek_size_of(variable->type));
}

static void judge_definition(search *s, ek_cobject *object) {
  const ek_ctype *const type = object->type;
  s->user = object;
  if (object->body_tokens && !object->body) ek_parse_body(object);
  add_refusals(s, object->refusals);
  if (object->unit && object->unit != s->program->unit) add_refusals(s, object->unit->refusals);
  if (object->is_global) judge_global(s, object);
  if (type->kind != EK_T_FUNCTION) {
    judge_type(s, type, object->at);
    judge_initializer(s, object->initializer, type);
    return;
  }
  judge_type(s, type->base, object->at);
  for (size_t i = 0; i < type->parameters.count; i++) {
    const ek_ctype *const parameter = type->parameters.at[i]->type;
    judge_type(s, parameter, type->parameters.at[i]->at);
    if (parameter->kind == EK_T_RECORD && !parameter->record->complete && !parameter->record->refusal)
      ek_refuse(s->program, object->at,
                "a parameter's struct is not defined in any region. Admit its header with EK_KERNELS_INCLUDE.");
    if (!object->body && parameter->kind == EK_T_POINTER && !(ek_qualifiers_of(parameter->base) & EK_CONST))
      object->reached->writes = true;
  }
  if (ek_is_intrinsic(object) && object->name && ek_among(object->name->text, "printf puts putchar"))
    s->program->translation->facts.prints = true; /* it may be reached by another name */
  if (object->body_tokens)
    ek_note_words(&s->program->translation->facts, object->body_tokens, ek_skip_group(object->body_tokens));
  judge(s, object->body, DISCARDED);
}

static bool find_roots(search *s) {
  static const char *const suffixes[] = EK_ROOT_SUFFIXES;
  ek_program *const program = s->program;
  const char *const name = program->site->name;
  program->arguments = ek_find_typedef(program->unit, ek_arena_printf(&program->arena, "%s_ek_args", name));
  program->accumulator = ek_find_typedef(program->unit, ek_arena_printf(&program->arena, "%s_ek_acc", name));
  if (program->arguments) add_refusals(s, ek_type_refusal(program->arguments));
  if (program->accumulator) add_refusals(s, ek_type_refusal(program->accumulator));
  for (int i = 0; i < EK_ROOT_COUNT; i++) {
    ek_cobject *const root =
        ek_find_object(program->unit, ek_arena_printf(&program->arena, "%s%s", name, suffixes[i]), false);
    if (!root || !root->body_tokens) return false;
    program->roots[i] = reach(s, root, root->at);
  }
  return program->arguments && program->accumulator;
}

void ek_reach(ek_program *program) {
  search s = {.program = program};
  if (!find_roots(&s)) {
    ek_refuse_missing_kernel(program);
    return;
  }
  for (size_t i = 0; i < program->definitions.count; i++) judge_definition(&s, program->definitions.at[i]);
  for (size_t i = 0; i < s.indirect_calls.count; i++)
    if (ek_receives_function(program, s.indirect_calls.at[i].type))
      ek_refuse(
          program, s.indirect_calls.at[i].at,
          "this may call through a pointer that the host gave the kernel, and the device cannot run a host function. "
          "Pass a number, and choose the function inside the kernel.");
}
