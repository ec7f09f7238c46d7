/* Running one item on symbols instead of numbers, to find its footprint, its loops and the integers that steer them.
 *
 * Each statement runs once, whatever the conditions, and a call runs its callee's body. A variable that is never
 * changed after its initialiser has that value, a loop's counter has its range, and flow.c follows other integers.
 * ek_at is no special case: an address within a view is a polynomial, whose terms are sorted by the strides that they
 * hold.
 *
 * Whenever a view, or a pointer into one, goes where it cannot be followed, the view is noted as escaping. So a pointer
 * of unknown origin can only lead to a local, or to a view that has escaped, unless the host has passed a raw one. */
#include "frontend/analyse/symbolic.h"

enum { STEP_LIMIT = 300000, SHORT_LOOP = 8 };

/* The place that an lvalue names, which is not yet read or written. */
static ek_location locate(ek_analysis *a, const ek_node *node) {
  switch (node->kind) {
  case EK_N_OBJECT: {
    const ek_symbolic *const known = ek_known_value(a, node->object);
    return known && known->kind == EK_SYMBOLIC_COPY ? known->target
                                                    : (ek_location){.kind = EK_IS_VARIABLE, .variable = node->object};
  }
  case EK_N_DEREF: {
    const ek_symbolic pointer = ek_evaluate(a, node->child[0]);
    return pointer.kind == EK_SYMBOLIC_POINTER ? pointer.target : (ek_location){0};
  }
  case EK_N_SUBSCRIPT: {
    const ek_location array = locate(a, node->child[0]);
    const ek_symbolic index = ek_evaluate(a, node->child[1]);
    return array.kind >= EK_IS_ELEMENT ? ek_moved(array, 0) : ek_stepped(a, array, index, ek_size_of(node->type));
  }
  case EK_N_MEMBER: {
    ek_location member = ek_moved(locate(a, node->child[0]), node->member->offset);
    if (node->member->is_bit_field && member.kind == EK_IS_ARGUMENTS) member.kind = EK_IS_SOMEWHERE_IN_ARGUMENTS;
    return member;
  }
  case EK_N_PART: return ek_moved(locate(a, node->child[0]), (size_t)node->op * ek_size_of(node->type));
  default: {
    const ek_symbolic v = ek_evaluate(a, node);
    return v.kind == EK_SYMBOLIC_COPY ? v.target : (ek_escape(a, v, node->at), (ek_location){0});
  }
  }
}

/* Expressions. */

static ek_symbolic convert_integer(ek_analysis *a, ek_symbolic v, const ek_ctype *from, const ek_ctype *to) {
  const bool widens = ek_precision_of(to) - ek_is_signed(to) >= ek_precision_of(from) - ek_is_signed(from) &&
                      (ek_is_signed(to) || !ek_is_signed(from));
  return widens ? v : ek_narrowed(a, v, to);
}

static ek_symbolic convert(ek_analysis *a, const ek_node *node) {
  const ek_ctype *const to = node->type, *const from = node->child[0]->type;
  ek_symbolic v = ek_evaluate(a, node->child[0]);
  if (v.kind == EK_SYMBOLIC_INTEGER && ek_is_integer(to)) return convert_integer(a, v, from, to);
  if (v.kind == EK_SYMBOLIC_POINTER && to->kind == EK_T_POINTER) {
    if (v.target.kind == EK_IS_ELEMENT &&
        (ek_size_of(to->base) != ek_size_of(from->base) || ek_is_floating(to->base) != ek_is_floating(from->base)))
      v.target.index = NULL;
    if (v.target.kind == EK_IS_WITHIN_ELEMENT && ek_size_of(to->base) > ek_size_of(from->base)) v.target.index = NULL;
    if (v.target.kind == EK_IS_VARIABLE && !ek_compatible(to->base, from->base))
      ek_escape(a, ek_load_from(a, v.target, v.target.variable->type, node->at), node->at),
          v.target.kind = EK_IS_ELSEWHERE;
    return v;
  }
  if (to->kind == EK_T_POINTER && ek_is_integer(from)) a->facts->footprint.known = false;
  if (to->kind != EK_T_VOID) ek_escape(a, v, node->at);
  return ek_unknown_value(a, to, v.sources);
}

static ek_symbolic calculate(ek_analysis *a, int op, ek_symbolic left, ek_symbolic right, const ek_ctype *type) {
  const uint64_t sources = left.sources | right.sources;
  if (left.kind != EK_SYMBOLIC_INTEGER || right.kind != EK_SYMBOLIC_INTEGER || !ek_is_integer(type))
    return ek_unknown_value(a, type, sources);
  const ek_polynomial *result = NULL;
  int64_t shift;
  if (op == '+') result = ek_polynomial_sum(a->arena, left.polynomial, right.polynomial);
  if (op == '-') result = ek_polynomial_sum(a->arena, left.polynomial, ek_scaled(a, right.polynomial, -1));
  if (op == '*') result = ek_polynomial_product(a->arena, left.polynomial, right.polynomial);
  if (op == '%') result = ek_remainder(a, left.polynomial, right.polynomial);
  if (op == EK_SHIFT_LEFT && ek_polynomial_is_constant(right.polynomial, &shift) && shift >= 0 && shift < 62)
    result = ek_scaled(a, left.polynomial, (int64_t)1 << shift);
  /* Signed arithmetic does not wrap. */
  return ek_is_signed(type) ? ek_integer_value(a, result, sources)
                            : ek_narrowed(a, ek_integer_value(a, result, sources), type);
}

static ek_symbolic combine(ek_analysis *a, const ek_node *node) {
  const ek_symbolic left = ek_evaluate(a, node->child[0]);
  ek_symbolic right = ek_evaluate(a, node->child[1]);
  if (node->op == '/' || node->op == '%') ek_steer(a, ek_is_integer(node->type) ? right.sources : 0);
  if (node->type->kind == EK_T_POINTER && left.kind == EK_SYMBOLIC_POINTER) {
    if (node->op == '-') right.polynomial = ek_scaled(a, right.polynomial, -1);
    return (ek_symbolic){.kind = EK_SYMBOLIC_POINTER,
                         .target = ek_stepped(a, left.target, right, ek_size_of(node->type->base))};
  }
  if (ek_is_foreign(node->type)) ek_escape(a, left, node->at), ek_escape(a, right, node->at);
  return calculate(a, node->op, left, right, node->type);
}

/* Stores to a variable that is followed. `v` is the right operand, if there is one. */
static ek_symbolic change(ek_analysis *a, const ek_node *node, ek_symbolic v) {
  const ek_cobject *const variable = node->child[0]->object;
  const ek_symbolic old = ek_load_from(a, locate(a, node->child[0]), variable->type, node->at);
  if (node->kind == EK_N_POSTFIX) v = ek_integer_value(a, ek_monomial(a->arena, 1, NULL), 0);
  if (node->kind == EK_N_POSTFIX || node->kind == EK_N_UPDATE) {
    const bool is_promoted = node->kind == EK_N_POSTFIX || node->op == EK_SHIFT_LEFT || node->op == EK_SHIFT_RIGHT;
    const ek_ctype *const type = is_promoted ? ek_promoted(node->type) : node->child[1]->type;
    v = ek_is_integer(type)
            ? convert_integer(a, calculate(a, node->op, convert_integer(a, old, node->type, type), v, type), type,
                              node->type)
            : ek_unknown_value(a, node->type, v.sources);
  }
  ek_follow(a, variable, v);
  return node->kind == EK_N_POSTFIX ? old : v;
}

static ek_symbolic store(ek_analysis *a, const ek_node *node) {
  const ek_node *lvalue = node->child[0];
  const ek_symbolic v = node->count > 1 ? ek_evaluate(a, node->child[1]) : (ek_symbolic){0};
  /* A view that is passed for a const view is the whole of a transparent union. */
  if (node->initializes && lvalue->kind == EK_N_MEMBER && lvalue->child[0]->type->record->transparent &&
      !lvalue->member->offset && ek_size_of(lvalue->type) == ek_size_of(lvalue->child[0]->type))
    lvalue = lvalue->child[0];
  if (node->initializes && lvalue->kind == EK_N_OBJECT) {
    ek_set_variable(a, lvalue->object, v, node->at);
    return (ek_symbolic){0};
  }
  ek_escape(a, v, node->at);
  if (node->kind == EK_N_UPDATE && (node->op == '/' || node->op == '%') && ek_is_integer(node->type))
    ek_steer(a, v.sources);
  if (lvalue->kind == EK_N_OBJECT && ek_is_followed(lvalue->object)) return change(a, node, v);
  ek_touch(a, locate(a, lvalue), node->kind == EK_N_ASSIGN || node->kind == EK_N_CLEAR ? EK_WRITE : EK_READ | EK_WRITE,
           NULL, node->at);
  return ek_unknown_value(a, node->type, v.sources);
}

/* Code that cannot be followed may do anything with its operands. The atomics touch only the element. */
static ek_symbolic opaque(ek_analysis *a, const ek_node *node) {
  const ek_node *const callee = node->kind == EK_N_CALL ? node->child[0] : NULL;
  const bool is_atomic = callee && callee->kind == EK_N_FOREIGN && ek_starts_with(callee->text, "ek_atomic_");
  const bool was_conditional = a->conditional;
  uint64_t sources = 0;
  for (int i = 0; i < node->count; i++) {
    const ek_node *const operand = node->child[i];
    if (!operand) continue;
    a->conditional |= ek_is_branch(a, node, i);
    const bool may_change = ek_is_lvalue(operand) && !(is_atomic && i > 0);
    const ek_location reference = may_change ? locate(a, operand) : (ek_location){0};
    const ek_symbolic v = may_change ? ek_load_from(a, reference, operand->type, node->at) : ek_evaluate(a, operand);
    if (may_change) ek_touch(a, reference, EK_WRITE, NULL, node->at);
    if (is_atomic && i == 1 && v.kind == EK_SYMBOLIC_POINTER)
      ek_touch(a, v.target, strstr(callee->text, "load") ? EK_READ : EK_READ | EK_WRITE, callee->text, node->at);
    else if (node->kind != EK_N_IF && node->kind != EK_N_BLOCK && node->kind != EK_N_UNARY)
      ek_escape(a, v, node->at);
    sources |= v.sources;
  }
  a->conditional = was_conditional;
  return ek_unknown_value(a, node->type, sources);
}

/* Runs a switch, or a body with a label, which may be entered at any of its labels. */
static void run_labelled(ek_analysis *a, const ek_node *node) {
  ek_forget_changes(a, node);
  const ek_state before = a->state;
  a->state.has_labels = true;
  opaque(a, node);
  a->state = before;
}

static bool holds_label(const ek_node *node) {
  for (int i = 0; node && node->has_labels && i < node->count; i++)
    if (holds_label(node->child[i])) return true;
  return node && node->kind == EK_N_LABEL;
}

/* Runs the callee's body on the arguments' values, in a state of its own. The kernel's body is given a symbol for each
 * index instead. One return gives the result. Several give a choice among their values if those are integers, and
 * otherwise an unknown. */
static ek_symbolic call(ek_analysis *a, const ek_node *node) {
  const ek_cobject *const callee = ek_callee_of(node) ? ek_definition_of(ek_callee_of(node)) : NULL;
  if (callee && callee->reached->recursive) a->facts->user_loops = true;
  if (!callee || !callee->body || callee->reached->recursive || callee->type->variadic) return opaque(a, node);

  const size_t count = callee->type->parameters.count;
  ek_symbolic *const arguments = ek_arena_allocate(a->arena, count * sizeof *arguments);
  for (size_t i = 0; i < count; i++) {
    const ek_ctype *const given = node->child[i + 1]->type, *const taken = callee->type->parameters.at[i]->type;
    arguments[i] = ek_evaluate(a, node->child[i + 1]);
    if (given->kind != taken->kind) ek_escape(a, arguments[i], node->at), arguments[i] = ek_unknown_value(a, taken, 0);
  }
  const ek_kernel_ *const kernel = a->program->site->kernel;
  for (int i = 0; callee == a->body && kernel->pattern != EK_TEAM_ && i < kernel->rank && (size_t)i < count; i++) {
    ek_factor *const index = ek_new_factor(a, EK_FACTOR_INDEX, a->program->kept);
    index->number = i;
    arguments[i] = ek_integer_value(a, ek_monomial(a->arena, 1, index), 0);
  }
  if (callee == a->body && kernel->pattern == EK_TEAM_ && count) arguments[0].kind = EK_SYMBOLIC_TEAM;
  const ek_state callers_state = a->state;
  a->state = (ek_state){0};
  for (size_t i = 0; i < count; i++) ek_set_variable(a, callee->type->parameters.at[i], arguments[i], node->at);

  const ek_symbolic outer = a->returned;
  const ek_alternative *const outer_results = a->results;
  const int outer_returns = a->returns;
  ek_loop_nest *const callers_loop = a->callers_loop;
  const bool had_left = a->has_left, might_repeat = a->may_repeat;
  a->returns = 0, a->results = NULL, a->callers_loop = a->loop;
  if (holds_label(callee->lowered))
    run_labelled(a, callee->lowered);
  else
    ek_evaluate(a, callee->lowered);
  a->callers_loop = callers_loop, a->has_left = had_left, a->may_repeat = might_repeat, a->state = callers_state;
  const bool has_its_type = node->type->kind == callee->type->base->kind, is_known = has_its_type && a->returns == 1;
  ek_symbolic result = is_known ? a->returned : ek_unknown_value(a, node->type, 0);
  if (!is_known && has_its_type && ek_is_integer(node->type))
    result = ek_integer_value(a, ek_one_of(a, a->results, NULL), 0);
  if (a->returns && !is_known) ek_escape(a, a->returned, node->at);
  a->returned = outer, a->results = outer_results, a->returns = outer_returns;
  return result;
}

/* Loops. */

/* The counter of "for (...; k < bound; k += constant)" or its like, with its direction as 1 or -1; or NULL. */
static ek_cobject *counter_of(ek_analysis *a, const ek_node *loop, int *direction) {
  const ek_node *const test = loop->child[0], *const step = loop->child[1];
  if (!test || !step || loop->loop->tests_last || loop->child[2]->has_labels || test->kind != EK_N_BINARY) return NULL;
  if ((step->kind != EK_N_POSTFIX && step->kind != EK_N_UPDATE) || (step->op != '+' && step->op != '-')) return NULL;
  const ek_node *const by = step->kind == EK_N_UPDATE ? step->child[1] : NULL, *tested = test->child[0];
  if (step->child[0]->kind != EK_N_OBJECT ||
      (by && (by->kind != EK_N_NUMBER || !ek_is_integer(by->type) || by->integer <= 0) &&
       ek_team_loop_level(a, loop, NULL) < 0))
    return NULL;
  if (tested->kind == EK_N_CAST && ek_is_integer(tested->type) && ek_size_of(tested->type) == 8)
    tested = tested->child[0];
  ek_cobject *const counter = step->child[0]->object;
  *direction = step->op == '+' ? 1 : -1;
  const bool goes_on =
      *direction > 0 ? test->op == '<' || test->op == EK_AT_MOST : test->op == '>' || test->op == EK_AT_LEAST;
  /* One that could wrap around would start again from the other end. */
  const bool may_wrap = counter->type->kind < EK_T_INT ||
                        (!ek_is_signed(test->child[0]->type) && (*direction < 0 || by)) ||
                        (!ek_is_signed(counter->type) && ek_size_of(counter->type) < ek_size_of(test->child[0]->type));
  const ek_symbolic *const start = ek_known_value(a, counter);
  return goes_on && !may_wrap && start && start->is_start && tested->kind == EK_N_LOAD &&
                 tested->child[0]->kind == EK_N_OBJECT && tested->child[0]->object == counter
             ? counter
             : NULL;
}

/* Tells tuning whether the user's code has a loop that repeats, and whether the library's has a long one. */
static void note_loop(ek_analysis *a, const ek_node *loop, const ek_polynomial *first, const ek_polynomial *last) {
  const ek_node *const test = loop->child[0];
  int64_t low = 0, high = 0, span = INT64_MAX;
  if (ek_polynomial_is_constant(first, &low) && ek_polynomial_is_constant(last, &high) &&
      __builtin_sub_overflow(high, low, &span))
    span = INT64_MAX;
  if (test && test->kind == EK_N_NUMBER && !test->integer) span = 0;
  if (!loop->at->library) a->facts->user_loops |= span > 0;
  if (loop->at->file->library) a->facts->library_loops |= span >= SHORT_LOOP;
}

/* Runs the body once, for all iterations together: what the loop changes is forgotten first, and a counter with known
 * bounds becomes a factor that ranges from `first` to `last`. */
static void run_loop(ek_analysis *a, const ek_node *loop) {
  const ek_node *const test = loop->child[0];
  ek_forget_changes(a, loop);
  const ek_state throughout = a->state;
  int direction = 0;
  ek_cobject *const counter = counter_of(a, loop, &direction);
  const ek_symbolic start = counter ? *counter->value : (ek_symbolic){0};
  const ek_symbolic bound = test ? ek_evaluate(a, counter ? test->child[1] : test) : (ek_symbolic){0};
  const ek_polynomial *first = NULL, *last = NULL;
  ek_steer(a, start.sources | bound.sources);
  if (counter) {
    const bool is_strict = test->op == '<' || test->op == '>';
    const ek_polynomial *const end =
        ek_polynomial_sum(a->arena, bound.polynomial, ek_monomial(a->arena, is_strict ? -direction : 0, NULL));
    first = direction > 0 ? start.polynomial : end;
    last = direction > 0 ? end : start.polynomial;
    ek_team_loop_level(a, loop, &first);
  }
  note_loop(a, loop, first, last);
  loop->loop->uniform = ek_polynomial_is_uniform(first) && ek_polynomial_is_uniform(last);
  const bool is_bounded =
      !ek_polynomial_holds_unknown(first) && !ek_polynomial_holds_unknown(last) && a->counters < EK_COUNTER_LIMIT;
  ek_factor *const factor = is_bounded ? ek_new_factor(a, EK_FACTOR_COUNTER, a->program->kept) : NULL;
  ek_loop_nest *const outer = ek_enter_loop(a, loop, factor, direction);
  if (is_bounded) {
    factor->first = ek_polynomial_copy(a->program->kept, first);
    factor->last = ek_polynomial_copy(a->program->kept, last);
    factor->uniform = loop->loop->uniform;
    counter->value->polynomial = ek_monomial(a->arena, 1, factor);
    counter->value->is_start = false;
  }
  a->counters += is_bounded;
  a->state = throughout;
  ek_evaluate(a, loop->child[2]);
  a->state = throughout;
  a->counters -= is_bounded;
  if (counter) *counter->value = start;
  if (loop->child[1]) ek_evaluate(a, loop->child[1]);
  a->state = throughout;
  ek_leave_loop(a, outer);
}

/* Runs a statement or an expression, and notes the accesses in it. A statement's value is all zeros. */
static ek_symbolic evaluate_within_limits(ek_analysis *a, const ek_node *node) {
  ek_symbolic v = {0};
  if (ek_team_value(a, &v, node)) return v;
  if (node->kind == EK_N_JUMP || node->kind == EK_N_RETURN) ek_note_exit(a);
  if (ek_is_condition(node)) return ek_run_branch(a, node);
  switch (node->kind) {
  case EK_N_NUMBER:
    if (!ek_is_integer(node->type) || node->integer != (int64_t)node->integer)
      return ek_unknown_value(a, node->type, 0);
    return ek_integer_value(a, ek_monomial(a->arena, (int64_t)node->integer, NULL), 0);
  case EK_N_LOAD: return ek_load_from(a, locate(a, node->child[0]), node->type, node->at);
  case EK_N_ADDRESS: return (ek_symbolic){.kind = EK_SYMBOLIC_POINTER, .target = locate(a, node->child[0])};
  case EK_N_CAST: return convert(a, node);
  case EK_N_BINARY: return combine(a, node);
  case EK_N_CALL: return call(a, node);
  case EK_N_CHOICE: return ek_run_branch(a, node);
  case EK_N_IF: return a->state.has_labels && node->has_labels ? opaque(a, node) : ek_run_branch(a, node);
  case EK_N_SWITCH: run_labelled(a, node); return v;
  case EK_N_LABEL: a->may_repeat |= node->label->repeats; return v;
  case EK_N_LOOP: run_loop(a, node); return v;
  case EK_N_JUMP:
    a->facts->user_loops |= node->label->repeats;
    a->state.unreached |= !a->state.has_labels;
    return v;
  case EK_N_ASSIGN:
  case EK_N_UPDATE:
  case EK_N_POSTFIX:
  case EK_N_CLEAR: return store(a, node);
  case EK_N_UNARY:
    if (node->op != '-' || !ek_is_signed(node->type)) return opaque(a, node);
    v = ek_evaluate(a, node->child[0]);
    return ek_integer_value(a, ek_scaled(a, v.polynomial, -1), v.sources);
  case EK_N_COMMA:
    for (int i = 0; i < node->count; i++) v = ek_evaluate(a, node->child[i]);
    return v;
  case EK_N_RETURN:
    if (node->count) v = ek_evaluate(a, node->child[0]);
    if (a->returns++) ek_escape(a, a->returned, node->at);
    a->returned = v;
    if (!node->count || ek_is_integer(node->child[0]->type))
      a->results = ek_or_else(a, v.polynomial, a->state.path, a->results);
    a->state.unreached |= !a->state.has_labels;
    return (ek_symbolic){0};
  default: return ek_is_lvalue(node) ? ek_load_from(a, locate(a, node), node->type, node->at) : opaque(a, node);
  }
}

ek_symbolic ek_evaluate(ek_analysis *a, const ek_node *node) {
  if (++a->steps > STEP_LIMIT || a->depth == EK_DEPTH_LIMIT) {
    a->facts->footprint.known = false;
    a->facts->library_loops = true;
    return (ek_symbolic){0};
  }
  a->depth++;
  const ek_symbolic v = evaluate_within_limits(a, node);
  a->depth--;
  return v;
}

void ek_analyse_accesses(ek_program *program) {
  const ek_kernel_site *const site = program->site;
  const ek_cobject *const item = program->roots[EK_ROOT_ITEM];
  ek_analysis a = {
      .program = program, .arena = &program->arena, .facts = &program->translation->facts, .factors = EK_MAX_INDICES};
  if (!site->kernel || !item->type->parameters.count) return;
  a.body = program->body = ek_find_object(program->unit, ek_arena_printf(a.arena, "%s_ek_body", site->name), false);
  a.facts->footprint.indices = site->kernel->rank;
  a.facts->footprint.known = !ek_receives_pointer(program);
  for (size_t i = 0; i < program->definitions.count; i++) {
    const ek_cobject *const object = program->definitions.at[i];
    /* The loops of a function that is called through a pointer are not seen. */
    if (object->body && object->reached->address_taken && !object->at->library) a.facts->library_loops = true;
  }
  ek_set_variable(&a, item->type->parameters.at[0],
                  (ek_symbolic){.kind = EK_SYMBOLIC_POINTER, .target.kind = EK_IS_ARGUMENTS}, item->at);
  ek_evaluate(&a, item->lowered);
}
