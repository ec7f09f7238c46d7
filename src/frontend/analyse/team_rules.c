/* The rules of a team's loops that no instrumentation can see, as they concern registers: a vector or spread loop
 * updates no result, and no local variable from outside it; and no loop holds a barrier.
 *
 * The body is read once in the order of its text, and each call reads its callee. An outer local is at fault if an
 * iteration reads it before writing it, or if it is read after the loop. So a mere temporary is not. */
#include "frontend/program.h"

enum { STEP_LIMIT = 200000, CALL_LIMIT = 16, USE_LIMIT = 1024 };

/* A variable, or a member of one; or what a reducer points to. `variable` is NULL for any other memory. */
typedef struct target {
  const ek_cobject *variable;
  const ek_member *member; /* the outermost, or NULL for all of it */
  int frame;               /* how many calls deep the variable is */
  bool subscripted, is_result;
} target;

typedef struct binding {
  const ek_cobject *pointer;
  target target;
} binding;

typedef struct shared_loop {
  const ek_token *at; /* NULL outside any */
  int frame, number;
  bool over_lanes;
} shared_loop;

/* What one loop over lanes does to an outer local. */
typedef struct use {
  target target;
  shared_loop loop;
  const ek_token *written;
  bool read_first, read_after, overwritten;
} use;

typedef struct reader {
  ek_program *program;
  EK_LIST(binding) bindings;
  EK_LIST(use) uses;
  shared_loop loop;
  int frame, loops, steps, depth;
  int level; /* in the latest call of ek_level_rank_, which begins each shared loop */
} reader;

static bool is_named(const ek_cobject *object, const char *prefix) {
  return object && object->name && ek_starts_with(object->name->text, prefix);
}

static void add_fault(reader *r, ek_team_fault fault, const ek_token *at, shared_loop loop) {
  ek_program *const program = r->program;
  const ek_team_fault **end = &program->translation->facts.team_faults;
  for (; *end; end = (const ek_team_fault **)&(*end)->next)
    if ((*end)->kind == fault.kind && (*end)->line == at->line && !strcmp((*end)->file, at->file->name)) return;
  fault.file = ek_arena_printf(program->kept, "%s", at->file->name), fault.line = at->line;
  fault.loop_file = ek_arena_printf(program->kept, "%s", loop.at->file->name), fault.loop_line = loop.at->line;
  *end = memcpy(ek_new(program->kept, ek_team_fault), &fault, sizeof fault);
  ek_add_refusals(&program->arena, &program->warnings,
                  ek_refusal_at(&program->arena, fault.file, fault.line, "%s", fault.message));
}

static void fault_update(reader *r, target what, const ek_token *at, shared_loop loop) {
  ek_arena *const kept = r->program->kept;
  const char *const name = ek_arena_printf(kept, "%s", what.variable->name->text);
  const char *const message = ek_arena_printf(
      kept, "the %s '%s' is updated in a vector or spread loop, where %s. Use EK_VECTOR_REDUCE or EK_SPREAD_REDUCE.",
      what.is_result ? "result" : "outer local", name,
      what.is_result ? "only a thread's first lane counts" : "each lane has its own");
  add_fault(r, (ek_team_fault){.kind = what.is_result ? EK_FAULT_RESULT : EK_FAULT_LOCAL, name, .message = message}, at,
            loop);
}

/* Targets. */

static target target_of(const reader *r, const ek_node *lvalue);

static target pointed_to(const reader *r, const ek_node *pointer) {
  while (pointer->kind == EK_N_CAST) pointer = pointer->child[0];
  if (pointer->kind == EK_N_ADDRESS) return target_of(r, pointer->child[0]);
  if (pointer->kind == EK_N_BINARY && pointer->type->kind == EK_T_POINTER) {
    target element = pointed_to(r, pointer->child[0]);
    element.subscripted = true;
    return element;
  }
  if (pointer->kind != EK_N_LOAD || pointer->child[0]->kind != EK_N_OBJECT) return (target){0};
  for (size_t i = r->bindings.count; i--;)
    if (r->bindings.at[i].pointer == pointer->child[0]->object) return r->bindings.at[i].target;
  return (target){0};
}

static target target_of(const reader *r, const ek_node *lvalue) {
  const ek_member *member = NULL;
  bool subscripted = false;
  for (; ek_is_part(lvalue); lvalue = lvalue->child[0]) {
    member = lvalue->kind == EK_N_MEMBER ? lvalue->member : NULL;
    subscripted |= lvalue->kind == EK_N_SUBSCRIPT;
  }
  target found = lvalue->kind == EK_N_DEREF ? pointed_to(r, lvalue->child[0]) : (target){0};
  if (lvalue->kind == EK_N_OBJECT && lvalue->object->storage == EK_STORAGE_AUTO && lvalue->object->name &&
      !is_named(lvalue->object, "ek_"))
    found = (target){.variable = lvalue->object, .frame = r->frame};
  if (!found.member && !found.subscripted) found.member = member;
  found.subscripted |= subscripted;
  return found;
}

static void bind(reader *r, const ek_cobject *pointer, target to) {
  if (to.variable && !pointer->changes) ek_push(&r->program->arena, r->bindings, ((binding){pointer, to}));
}

static bool overlap(target a, target b) {
  return a.variable == b.variable && (!a.member || !b.member || a.member == b.member);
}

/* A function's tokens lie in the order of its text. */
static bool is_outer(const reader *r, target what) {
  return r->loop.over_lanes &&
         (what.frame < r->loop.frame || (what.frame == r->loop.frame && what.variable->at < r->loop.at));
}

/* A lane may keep its own elements of a local array from one loop over lanes to the next. */
static void touch(reader *r, target what, bool writes, const ek_token *at) {
  if (!what.variable) return;
  if (what.is_result) {
    if (writes && r->loop.over_lanes) fault_update(r, what, at, r->loop);
    return;
  }
  bool is_known = false;
  for (use *one = r->uses.at; one < r->uses.at + r->uses.count; one++) {
    if (!overlap(one->target, what) || one->overwritten) continue;
    if (one->loop.number == r->loop.number) {
      is_known |= one->written || one->target.member == what.member;
      if (writes && !one->written) one->written = at;
    } else if (writes) {
      one->overwritten = true;
    } else {
      one->read_after |= !(one->target.subscripted && r->loop.over_lanes);
    }
  }
  if (is_known || !is_outer(r, what) || r->uses.count == USE_LIMIT) return;
  const use first = {what, r->loop, writes ? at : NULL, .read_first = !writes && !what.subscripted};
  ek_push(&r->program->arena, r->uses, first);
}

/* Statements. */

static void read_node(reader *r, const ek_node *node);

static void read_children(reader *r, const ek_node *node) {
  for (int i = 0; i < node->count; i++) read_node(r, node->child[i]);
}

/* The device's templates for barriers and collectives take the level as their argument. */
static void read_collective(reader *r, const ek_node *call, const char *name) {
  if (ek_starts_with(name, "ek_combine_") && call->count > 1) {
    const ek_node *const x = call->child[1]->kind == EK_N_LOAD ? call->child[1]->child[0] : call->child[1];
    for (use *one = r->uses.at; one < r->uses.at + r->uses.count; one++)
      if (one->loop.number == r->loops && overlap(one->target, target_of(r, x))) one->written = NULL;
  } else if (!ek_starts_with(name, "ek_meet_") && !ek_starts_with(name, "ek_share_") &&
             !ek_starts_with(name, "ek_prefix_")) {
    return;
  }
  const bool among_lanes = name[strcspn(name, "012")] == '0' + EK_LANES_;
  if (!r->loop.at || (among_lanes && !r->loop.over_lanes)) return;
  static const char message[] = "a barrier or collective is inside a loop whose iterations are shared, so at some team "
                                "sizes not everyone reaches it. End the loop before it.";
  add_fault(r, (ek_team_fault){.kind = EK_FAULT_BARRIER, .message = message}, call->at, r->loop);
}

static void read_call(reader *r, const ek_node *call) {
  read_children(r, call);
  if (call->child[0]->kind == EK_N_FOREIGN) read_collective(r, call, call->child[0]->text);
  const ek_cobject *const callee = ek_callee_of(call);
  const ek_cobject *const function =
      callee && callee->stamp.visit == r->program->visit ? ek_definition_of(callee) : NULL;
  if (!function || !function->body || function->reached->recursive || r->frame == CALL_LIMIT) return;
  if (is_named(function, "ek_level_rank_") && call->child[2]->kind == EK_N_NUMBER)
    r->level = (int)call->child[2]->integer;

  const size_t outer = r->bindings.count;
  for (size_t i = 0; i < function->type->parameters.count && (int)i + 1 < call->count; i++)
    if (call->child[i + 1]->type->kind == EK_T_POINTER)
      bind(r, function->type->parameters.at[i], pointed_to(r, call->child[i + 1]));
  r->frame++;
  if (!function->library || r->bindings.count > outer) read_node(r, function->body);
  r->frame--;
  r->bindings.count = outer;
}

/* team.h's loops step their index by a variable of this name. Its scans step another, and are passed over. */
static bool is_shared(const ek_node *loop) {
  const ek_node *const step = loop->child[1];
  return loop->at->library && step && step->kind == EK_N_UPDATE && step->child[1]->kind == EK_N_LOAD &&
         is_named(ek_variable_of(step->child[1]->child[0]), "ek_by_") &&
         !is_named(ek_variable_of(step->child[0]), "ek_lo_");
}

static void read_loop(reader *r, const ek_node *loop) {
  const shared_loop outer = r->loop;
  if (!loop->loop->tests_last) read_node(r, loop->child[0]);
  if (is_shared(loop) && !outer.over_lanes)
    r->loop = (shared_loop){loop->at, r->frame, ++r->loops, r->level != EK_THREADS_};
  read_node(r, loop->child[2]);
  r->loop = outer;
  read_node(r, loop->child[loop->loop->tests_last ? 0 : 1]);
}

static void read_store(reader *r, const ek_node *node) {
  const ek_node *const lvalue = node->child[0];
  read_children(r, node);
  if (node->initializes && node->count > 1 && lvalue->kind == EK_N_OBJECT && lvalue->type->kind == EK_T_POINTER)
    bind(r, lvalue->object, pointed_to(r, node->child[1]));
  if (node->kind == EK_N_UPDATE || node->kind == EK_N_POSTFIX) touch(r, target_of(r, lvalue), false, node->at);
  touch(r, target_of(r, lvalue), true, node->at->file->library ? r->loop.at : node->at);
}

static void read_node(reader *r, const ek_node *node) {
  if (!node || ++r->steps > STEP_LIMIT || r->depth == EK_DEPTH_LIMIT) return;
  r->depth++;
  switch (node->kind) {
  case EK_N_CALL: read_call(r, node); break;
  case EK_N_LOOP: read_loop(r, node); break;
  case EK_N_ASSIGN:
  case EK_N_UPDATE:
  case EK_N_POSTFIX:
  case EK_N_CLEAR: read_store(r, node); break;
  default: read_children(r, node);
  }
  if (node->kind == EK_N_LOAD) touch(r, target_of(r, node->child[0]), false, node->at);
  r->depth--;
}

void ek_analyse_team_rules(ek_program *program) {
  const ek_kernel_site *const site = program->site;
  const ek_cobject *const body = program->body;
  if (!body || !body->body || site->kernel->pattern != EK_TEAM_) return;
  reader r = {.program = program};
  for (int k = 0; k < site->field_count && (size_t)k + 1 < body->type->parameters.count; k++) {
    const ek_cobject *const result = body->type->parameters.at[k + 1]; /* they follow the team */
    if (site->fields[k].kind == EK_PARAM_RESULT_ || site->fields[k].kind == EK_PARAM_ARRAY_RESULT_)
      bind(&r, result, (target){.variable = result, .is_result = true});
  }
  read_node(&r, body->body);
  for (const use *one = r.uses.at; r.steps <= STEP_LIMIT && one < r.uses.at + r.uses.count; one++)
    if (one->written && (one->read_first || one->read_after)) fault_update(&r, one->target, one->written, one->loop);
}
