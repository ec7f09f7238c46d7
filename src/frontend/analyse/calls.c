/* The call graph. Tarjan's search finds its cycles, which are the recursion, and finishes each function after all that
 * it calls. A call through a pointer may go to any function whose address is taken. */
#include "frontend/program.h"

typedef struct search {
  ek_program *program;
  ek_object_list path;
  ek_cobject *any; /* stands for what a pointer leads to, and calls all that it may be */
  int entered, depth;
} search;

static void enter(search *s, ek_cobject *function);

static void follow(search *s, ek_cobject *caller, ek_cobject *callee) {
  ek_reached *const from = caller->reached, *const to = callee->reached;
  if (callee->type->kind != EK_T_FUNCTION) return;
  if (!to->entered) enter(s, callee);
  if (to->on_path && to->lowest < from->lowest) from->lowest = to->lowest;
  from->recursive |= callee == caller;
  from->writes |= to->writes;
  if (!to->on_path && to->stack_bytes > from->stack_bytes) from->stack_bytes = to->stack_bytes;
}

static void enter(search *s, ek_cobject *function) {
  ek_reached *const own = function->reached;
  own->entered = own->lowest = ++s->entered;
  if (s->depth == EK_DEPTH_LIMIT) {
    ek_refuse(s->program, function->at, "calls may nest %d deep at most.", EK_DEPTH_LIMIT);
    return;
  }
  const size_t first = s->path.count;
  own->on_path = true;
  ek_push(&s->program->arena, s->path, function);
  s->depth++;
  for (size_t i = 0; i < own->uses.count; i++) follow(s, function, own->uses.at[i]);
  if (own->calls_pointers) follow(s, function, s->any);
  s->depth--;
  if (own->stack_bytes < SIZE_MAX / 2) own->stack_bytes += own->frame_bytes;
  if (own->lowest != own->entered) return;

  for (size_t i = first; i < s->path.count; i++) {
    ek_reached *const member = s->path.at[i]->reached;
    member->on_path = false;
    member->recursive |= s->path.count - first > 1;
    member->writes |= own->writes;
    if (member->stack_bytes > own->stack_bytes) own->stack_bytes = member->stack_bytes;
    s->program->translation->facts.deep_stack |= member->recursive;
    s->program->translation->facts.recursive |= member->recursive;
  }
  s->path.count = first;
}

void ek_analyse_calls(ek_program *program) {
  ek_facts *const facts = &program->translation->facts;
  const ek_cobject *largest = program->roots[EK_ROOT_ITEM];
  ek_reached pointed_to = {0};
  ek_cobject any = {.type = largest->type, .at = largest->at, .reached = &pointed_to};
  search s = {.program = program, .any = &any};
  for (size_t i = 0; i < program->definitions.count; i++) {
    ek_cobject *const object = program->definitions.at[i];
    if (object->reached->address_taken && object->body) ek_push(&program->arena, pointed_to.uses, object);
    if (object->reached->frame_bytes > largest->reached->frame_bytes) largest = object;
  }
  for (size_t i = 0; i < program->definitions.count; i++) {
    ek_cobject *const function = program->definitions.at[i];
    if (function->type->kind != EK_T_FUNCTION) continue;
    if (!function->reached->entered) enter(&s, function);
    if (function->reached->stack_bytes > facts->stack_bytes) facts->stack_bytes = function->reached->stack_bytes;
  }
  if (facts->stack_bytes > program->unit->dialect->stack_limit)
    ek_refuse(
        program, largest->at,
        "the local arrays here, with those of its callers, take %zu bytes, and a GPU thread's stack holds %zu at most. "
        "Use an ek_scratch view, or a row of a view with ek_token_acquire.",
        facts->stack_bytes, program->unit->dialect->stack_limit);
}
