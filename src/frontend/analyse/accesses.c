/* Running one item on symbols instead of numbers, to find its footprint, its loops and the integers that steer them.
 *
 * Each statement runs once, whatever the conditions, and a call runs its callee's body. A variable that is never
 * changed after its initialiser has that value, and a loop's counter has its range. Any other is unknown. ek_at is no
 * special case: an address within a view is a polynomial, whose terms are sorted by the strides that they hold.
 *
 * Whenever a view, or a pointer into one, goes where it cannot be followed, the view is noted as escaping. So a pointer
 * of unknown origin can only lead to a local, or to a view that has escaped, unless the host has passed a raw one. */
#include "frontend/analyse/polynomial.h"
#include "frontend/program.h"

enum { STEP_LIMIT = 300000, SHORT_LOOP = 8, COUNTER_DEPTH_LIMIT = 8 };

/* Where the members of a view lie. */
enum { VIEW_OFFSET = 16, VIEW_EXTENTS = 24 };

/* Where an lvalue is. */
typedef struct place {
  enum { ELSEWHERE, VARIABLE, ARGUMENTS, SOMEWHERE_IN_ARGUMENTS, ELEMENT, WITHIN_ELEMENT } kind;
  ek_object *variable;
  size_t offset;              /* in the arguments, or in a copy of them that is never changed */
  int field;                  /* the view that holds the element */
  const ek_polynomial *index; /* counted from its `data` */
} place;

typedef struct ek_value {
  enum { OTHER, INTEGER, POINTER, COPY } kind;
  const ek_polynomial *polynomial;
  uint64_t sources; /* a bit for each argument that it comes from, by its factor's number */
  place target;     /* of a pointer; for the copy of a struct, where it is in the arguments */
  size_t size;      /* of a copy */
  bool is_start;    /* it is only the first value of a variable that changes once, which may be a counter */
} value;

typedef struct analysis {
  ek_program *program;
  ek_arena *arena;
  ek_facts *facts;
  const ek_object *body; /* the kernel's own */
  int factors, steps, depth, counters;
  value returned;
  int returns;
} analysis;

static value evaluate(analysis *a, const ek_node *node);

/* Integers. */

static ek_factor *new_factor(analysis *a, unsigned kind, ek_arena *arena) {
  ek_factor *const factor = ek_new(arena, ek_factor);
  factor->kind = kind;
  factor->number = a->factors++;
  return factor;
}

static value integer(analysis *a, const ek_polynomial *polynomial, uint64_t sources) {
  if (!polynomial) polynomial = ek_monomial(a->arena, 1, new_factor(a, EK_FACTOR_UNKNOWN, a->arena));
  return (value){.kind = INTEGER, .polynomial = polynomial, .sources = sources};
}

static value unknown(analysis *a, const ek_ctype *type, uint64_t sources) {
  return ek_is_integer(type) ? integer(a, NULL, sources) : (value){.sources = sources};
}

static const ek_factor *argument_at(analysis *a, size_t offset, const ek_ctype *type) {
  for (const ek_factor *factor = a->facts->footprint.arguments; factor; factor = factor->next)
    if (factor->offset == offset && factor->size == ek_size_of(type) && factor->is_signed == ek_is_signed(type))
      return factor;
  ek_factor *const factor = new_factor(a, EK_FACTOR_ARGUMENT, a->program->kept);
  factor->offset = offset, factor->size = ek_size_of(type), factor->is_signed = ek_is_signed(type);
  factor->next = a->facts->footprint.arguments;
  return a->facts->footprint.arguments = factor;
}

/* The arguments' own count numbers the bits. Beyond 64 of them, none is found to steer. */
static uint64_t bit_of(const ek_factor *argument) {
  int earlier = 0;
  while ((argument = argument->next)) earlier++;
  return earlier < 64 ? (uint64_t)1 << earlier : 0;
}

static void steer(analysis *a, uint64_t sources) {
  for (const ek_factor *factor = a->facts->footprint.arguments; factor && sources; factor = factor->next)
    if (bit_of(factor) & sources) ((ek_factor *)factor)->steers = true;
}

/* The value as one of `type`, which it is if it fits. */
static value narrowed(analysis *a, value v, const ek_ctype *type) {
  const int bits = ek_precision_of(type) - ek_is_signed(type);
  if (v.kind != INTEGER || type->kind == EK_T_BOOL || ek_polynomial_holds_unknown(v.polynomial))
    return unknown(a, type, v.sources);
  const int64_t high = bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1;
  return integer(a, ek_polynomial_within(a->arena, v.polynomial, ek_is_signed(type) ? -high - 1 : 0, high), v.sources);
}

static const ek_polynomial *scaled(analysis *a, const ek_polynomial *polynomial, int64_t by) {
  return ek_polynomial_product(a->arena, polynomial, ek_monomial(a->arena, by, NULL));
}

/* Views. */

static bool is_view(const ek_param_ *field) {
  return field->kind == EK_PARAM_VIEW_ || field->kind == EK_PARAM_SCATTER_ || field->kind == EK_PARAM_SCRATCH_;
}

static ek_view_access *note_access(analysis *a, int field, int access, const ek_token *at) {
  ek_view_access *const one = ek_new(a->program->kept, ek_view_access);
  *one = (ek_view_access){.next = a->facts->footprint.accesses, .field = field, .access = access, .line = at->line};
  one->file = one->next && !strcmp(one->next->file, at->file->name)
                  ? one->next->file
                  : ek_arena_printf(a->program->kept, "%s", at->file->name);
  a->facts->footprint.accesses = one;
  return one;
}

static void escape_view(analysis *a, int field, const ek_token *at) {
  note_access(a, field, a->program->site->fields[field].access & EK_WRITE ? EK_READ | EK_WRITE : EK_READ, at)->escapes =
      true;
}

static void escape(analysis *a, value v, const ek_token *at) {
  const ek_kernel_site *const site = a->program->site;
  if (v.kind == POINTER && v.target.kind >= ELEMENT) escape_view(a, v.target.field, at);
  /* What was taken for fixed may be changed through it. */
  if (v.kind == POINTER && (v.target.kind == ARGUMENTS || v.target.kind == SOMEWHERE_IN_ARGUMENTS))
    a->facts->footprint.known = false;
  for (int k = 0; v.kind == COPY && k < site->field_count; k++)
    if (is_view(&site->fields[k]) && site->fields[k].offset - v.target.offset < v.size) escape_view(a, k, at);
}

/* ek_at's index is the view's offset, plus each subscript times its stride. */
static void touch(analysis *a, place at, int access, bool atomic, const ek_token *token) {
  if (at.kind < ELEMENT) {
    if (access & EK_WRITE) escape(a, (value){.kind = POINTER, .target = at}, token);
    return;
  }
  const ek_param_ *const view = &a->program->site->fields[at.field];
  const ek_ctype *const word = ek_basic(EK_T_LONG);
  ek_view_access *const one = note_access(a, at.field, access, token);
  one->atomic = atomic;
  one->escapes = !at.index;
  if (!at.index) return;
  int taken = 0;
  ek_polynomial offsets =
      *ek_polynomial_quotient(a->arena, at.index, argument_at(a, view->offset + VIEW_OFFSET, word), &taken);
  for (int d = 0; d < view->rank; d++) {
    const ek_factor *const stride = argument_at(a, view->offset + VIEW_EXTENTS + 8 * (size_t)(view->rank + d), word);
    const ek_polynomial *const subscript = ek_polynomial_quotient(a->arena, at.index, stride, &taken);
    if (!ek_polynomial_holds_unknown(subscript)) one->subscripts[d] = ek_polynomial_copy(a->program->kept, subscript);
  }
  int64_t times;
  offsets.assumption_count = 0;
  one->escapes = taken != at.index->term_count || !ek_polynomial_is_constant(&offsets, &times) || times != 1;
}

/* Places. */

static const value *known_value(const analysis *a, const ek_object *variable) {
  return variable->value_visit == a->program->visit ? variable->value : NULL;
}

static void bind(analysis *a, ek_object *variable, value v, const ek_token *at) {
  const bool is_steady = !variable->addressed || ek_qualifiers_of(variable->type) & EK_CONST || v.kind == COPY;
  v.is_start = variable->changes != 0;
  if (!is_steady || (v.is_start && (variable->changes > 1 || v.kind != INTEGER))) {
    escape(a, v, at);
    v = (value){0};
  }
  if (!known_value(a, variable)) variable->value = ek_new(a->arena, value);
  variable->value_visit = a->program->visit;
  *variable->value = v;
}

static place moved(place from, size_t bytes) {
  if (from.kind == ARGUMENTS) from.offset += bytes;
  if (from.kind == ELEMENT) from.kind = WITHIN_ELEMENT;
  return from.kind == VARIABLE ? (place){0} : from;
}

/* `count` objects of `size` bytes further on. */
static place stepped(analysis *a, place from, value count, size_t size) {
  int64_t constant;
  if (from.kind < ELEMENT) steer(a, count.sources);
  if (from.kind == ARGUMENTS && ek_polynomial_is_constant(count.polynomial, &constant))
    return moved(from, (size_t)constant * size);
  if (from.kind == ARGUMENTS) from.kind = SOMEWHERE_IN_ARGUMENTS;
  if (from.kind == VARIABLE) from.kind = ELSEWHERE;
  if (from.kind >= ELEMENT)
    from.index = from.kind == ELEMENT ? ek_polynomial_sum(a->arena, from.index, count.polynomial) : NULL;
  return from;
}

static place locate(analysis *a, const ek_node *node) {
  switch (node->kind) {
  case EK_N_OBJECT: {
    const value *const known = known_value(a, node->object);
    return known && known->kind == COPY ? known->target : (place){.kind = VARIABLE, .variable = node->object};
  }
  case EK_N_DEREF: {
    const value pointer = evaluate(a, node->child[0]);
    return pointer.kind == POINTER ? pointer.target : (place){0};
  }
  case EK_N_SUBSCRIPT: {
    const place array = locate(a, node->child[0]);
    const value index = evaluate(a, node->child[1]);
    return array.kind >= ELEMENT ? moved(array, 0) : stepped(a, array, index, ek_size_of(node->type));
  }
  case EK_N_MEMBER: {
    place member = moved(locate(a, node->child[0]), node->member->offset);
    if (node->member->is_bit_field && member.kind == ARGUMENTS) member.kind = SOMEWHERE_IN_ARGUMENTS;
    return member;
  }
  case EK_N_PART: return moved(locate(a, node->child[0]), (size_t)node->op * ek_size_of(node->type));
  default: {
    const value v = evaluate(a, node);
    return v.kind == COPY ? v.target : (escape(a, v, node->at), (place){0});
  }
  }
}

static value load(analysis *a, place from, const ek_ctype *type, const ek_token *at) {
  const ek_kernel_site *const site = a->program->site;
  const value *const known = from.kind == VARIABLE ? known_value(a, from.variable) : NULL;
  if (known && known->kind != OTHER && !known->is_start && ek_size_of(type) == ek_size_of(from.variable->type))
    return *known;
  touch(a, from, EK_READ, false, at);
  if (from.kind == SOMEWHERE_IN_ARGUMENTS && !ek_is_arithmetic(type)) a->facts->footprint.known = false;
  if (from.kind != ARGUMENTS || from.offset > site->kernel->args_size ||
      ek_size_of(type) > site->kernel->args_size - from.offset)
    return unknown(a, type, known ? known->sources : 0);
  if (type->kind == EK_T_RECORD) return (value){.kind = COPY, .target = from, .size = ek_size_of(type)};
  if (ek_is_integer(type) && ek_size_of(type) <= 8) {
    const ek_factor *const factor = argument_at(a, from.offset, type);
    return integer(a, ek_monomial(a->arena, 1, factor), bit_of(factor));
  }
  for (int k = 0; k < site->field_count; k++) {
    if (!is_view(&site->fields[k]) || site->fields[k].offset != from.offset) continue;
    if (type->kind == EK_T_POINTER && ek_size_of(type->base) == site->fields[k].element_size)
      return (value){.kind = POINTER, .target = {.kind = ELEMENT, .field = k, .index = ek_monomial(a->arena, 0, NULL)}};
    escape_view(a, k, at);
  }
  return unknown(a, type, 0);
}

/* Expressions. */

static value convert(analysis *a, const ek_node *node) {
  const ek_ctype *const to = node->type, *const from = node->child[0]->type;
  value v = evaluate(a, node->child[0]);
  if (v.kind == INTEGER && ek_is_integer(to) && to->kind != EK_T_BOOL) {
    const bool widens = ek_precision_of(to) - ek_is_signed(to) >= ek_precision_of(from) - ek_is_signed(from) &&
                        (ek_is_signed(to) || !ek_is_signed(from));
    return widens ? v : narrowed(a, v, to);
  }
  if (v.kind == POINTER && to->kind == EK_T_POINTER) {
    if (v.target.kind == ELEMENT && ek_size_of(to->base) != ek_size_of(from->base)) v.target.index = NULL;
    if (v.target.kind == WITHIN_ELEMENT && ek_size_of(to->base) > ek_size_of(from->base)) v.target.index = NULL;
    if (v.target.kind == VARIABLE && !ek_compatible(to->base, from->base))
      escape(a, load(a, v.target, v.target.variable->type, node->at), node->at), v.target.kind = ELSEWHERE;
    return v;
  }
  if (to->kind == EK_T_POINTER && ek_is_integer(from)) a->facts->footprint.known = false;
  if (to->kind != EK_T_VOID && to->kind != EK_T_BOOL) escape(a, v, node->at);
  return unknown(a, to, v.sources);
}

static value combine(analysis *a, const ek_node *node) {
  const value left = evaluate(a, node->child[0]);
  value right = evaluate(a, node->child[1]);
  const uint64_t sources = left.sources | right.sources;
  int64_t shift;
  if (node->op == '/' || node->op == '%') steer(a, ek_is_integer(node->type) ? right.sources : 0);
  if (node->op == '-' && right.kind == INTEGER) right.polynomial = scaled(a, right.polynomial, -1);
  if (node->type->kind == EK_T_POINTER && left.kind == POINTER)
    return (value){.kind = POINTER, .target = stepped(a, left.target, right, ek_size_of(node->type->base))};
  if (ek_is_foreign(node->type)) escape(a, left, node->at), escape(a, right, node->at);
  if (left.kind != INTEGER || right.kind != INTEGER || !ek_is_integer(node->type))
    return unknown(a, node->type, sources);

  const ek_polynomial *result = NULL;
  if (node->op == '+' || node->op == '-') result = ek_polynomial_sum(a->arena, left.polynomial, right.polynomial);
  if (node->op == '*') result = ek_polynomial_product(a->arena, left.polynomial, right.polynomial);
  if (node->op == EK_SHIFT_LEFT && ek_polynomial_is_constant(right.polynomial, &shift) && shift >= 0 && shift < 62)
    result = scaled(a, left.polynomial, (int64_t)1 << shift);
  /* Signed arithmetic does not wrap. */
  return ek_is_signed(node->type) ? integer(a, result, sources) : narrowed(a, integer(a, result, sources), node->type);
}

static value store(analysis *a, const ek_node *node) {
  const ek_node *lvalue = node->child[0];
  const value v = node->count > 1 ? evaluate(a, node->child[1]) : (value){0};
  /* A view that is passed for a const view is the whole of a transparent union. */
  if (node->initializes && lvalue->kind == EK_N_MEMBER && lvalue->child[0]->type->record->transparent &&
      !lvalue->member->offset && ek_size_of(lvalue->type) == ek_size_of(lvalue->child[0]->type))
    lvalue = lvalue->child[0];
  if (node->initializes && lvalue->kind == EK_N_OBJECT) {
    bind(a, lvalue->object, v, node->at);
    return (value){0};
  }
  escape(a, v, node->at);
  if (node->kind == EK_N_UPDATE && (node->op == '/' || node->op == '%') && ek_is_integer(node->type))
    steer(a, v.sources);
  touch(a, locate(a, lvalue), node->kind == EK_N_ASSIGN || node->kind == EK_N_CLEAR ? EK_WRITE : EK_READ | EK_WRITE,
        false, node->at);
  return unknown(a, node->type, v.sources);
}

/* Code that cannot be followed may do anything with its operands. The atomics touch only the element. */
static value opaque(analysis *a, const ek_node *node) {
  const ek_node *const callee = node->kind == EK_N_CALL ? node->child[0] : NULL;
  const bool is_atomic = callee && callee->kind == EK_N_FOREIGN && strncmp(callee->text, "ek_atomic_", 10) == 0;
  uint64_t sources = 0;
  for (int i = 0; i < node->count; i++) {
    const ek_node *const operand = node->child[i];
    if (!operand) continue;
    const bool may_change = ek_is_lvalue(operand) && !(is_atomic && i > 0);
    const place reference = may_change ? locate(a, operand) : (place){0};
    const value v = may_change ? load(a, reference, operand->type, node->at) : evaluate(a, operand);
    if (may_change) touch(a, reference, EK_WRITE, false, node->at);
    if (is_atomic && i == 1 && v.kind == POINTER)
      touch(a, v.target, strstr(callee->text, "load") ? EK_READ : EK_READ | EK_WRITE, true, node->at);
    else if (node->kind != EK_N_IF && node->kind != EK_N_BLOCK && node->kind != EK_N_UNARY &&
             (i || node->kind != EK_N_CHOICE))
      escape(a, v, node->at);
    sources |= v.sources;
  }
  return unknown(a, node->type, sources);
}

static value call(analysis *a, const ek_node *node) {
  const ek_object *const callee = ek_callee_of(node) ? ek_definition_of(ek_callee_of(node)) : NULL;
  if (callee && callee->reached->recursive) a->facts->user_loops = true;
  if (!callee || !callee->body || callee->reached->recursive || callee->type->variadic) return opaque(a, node);

  const size_t count = callee->type->parameters.count;
  value *const arguments = ek_arena_allocate(a->arena, count * sizeof *arguments);
  for (size_t i = 0; i < count; i++) {
    const ek_ctype *const given = node->child[i + 1]->type, *const taken = callee->type->parameters.at[i]->type;
    arguments[i] = evaluate(a, node->child[i + 1]);
    if (given->kind != taken->kind) escape(a, arguments[i], node->at), arguments[i] = unknown(a, taken, 0);
  }
  const ek_kernel_ *const kernel = a->program->site->kernel;
  for (int i = 0; callee == a->body && kernel->pattern != EK_TEAM_ && i < kernel->rank && (size_t)i < count; i++) {
    ek_factor *const index = new_factor(a, EK_FACTOR_INDEX, a->program->kept);
    index->number = i;
    arguments[i] = integer(a, ek_monomial(a->arena, 1, index), 0);
  }
  for (size_t i = 0; i < count; i++) bind(a, callee->type->parameters.at[i], arguments[i], node->at);

  const value outer = a->returned;
  const int outer_returns = a->returns;
  a->returns = 0;
  evaluate(a, callee->lowered);
  const bool is_known = a->returns == 1 && node->type->kind == callee->type->base->kind;
  const value result = is_known ? a->returned : unknown(a, node->type, 0);
  if (a->returns && !is_known) escape(a, a->returned, node->at);
  a->returned = outer, a->returns = outer_returns;
  return result;
}

/* Loops. */

/* The counter of "for (...; k < bound; k += constant)" or its like, with its direction as 1 or -1; or NULL. */
static ek_object *counter_of(const analysis *a, const ek_node *loop, int *direction) {
  const ek_node *const test = loop->child[0], *const step = loop->child[1];
  if (!test || !step || loop->loop->tests_last || loop->child[2]->has_labels || test->kind != EK_N_BINARY) return NULL;
  if ((step->kind != EK_N_POSTFIX && step->kind != EK_N_UPDATE) || (step->op != '+' && step->op != '-')) return NULL;
  const ek_node *const by = step->kind == EK_N_UPDATE ? step->child[1] : NULL, *tested = test->child[0];
  if (step->child[0]->kind != EK_N_OBJECT ||
      (by && (by->kind != EK_N_NUMBER || !ek_is_integer(by->type) || by->integer <= 0)))
    return NULL;
  if (tested->kind == EK_N_CAST && ek_is_integer(tested->type) && ek_size_of(tested->type) == 8)
    tested = tested->child[0];
  ek_object *const counter = step->child[0]->object;
  *direction = step->op == '+' ? 1 : -1;
  const bool goes_on =
      *direction > 0 ? test->op == '<' || test->op == EK_AT_MOST : test->op == '>' || test->op == EK_AT_LEAST;
  /* One that could wrap around would start again from the other end. */
  const bool may_wrap = counter->type->kind < EK_T_INT ||
                        (!ek_is_signed(test->child[0]->type) && (*direction < 0 || by)) ||
                        (!ek_is_signed(counter->type) && ek_size_of(counter->type) < ek_size_of(test->child[0]->type));
  const value *const start = known_value(a, counter);
  return goes_on && !may_wrap && start && start->is_start && tested->kind == EK_N_LOAD &&
                 tested->child[0]->kind == EK_N_OBJECT && tested->child[0]->object == counter
             ? counter
             : NULL;
}

static void note_loop(analysis *a, const ek_node *loop, const ek_polynomial *first, const ek_polynomial *last) {
  const ek_node *const test = loop->child[0];
  int64_t low = 0, high = 0, span = INT64_MAX;
  if (ek_polynomial_is_constant(first, &low) && ek_polynomial_is_constant(last, &high) &&
      __builtin_sub_overflow(high, low, &span))
    span = INT64_MAX;
  if (test && test->kind == EK_N_NUMBER && !test->integer) span = 0;
  if (!loop->at->library) a->facts->user_loops |= span > 0;
  if (loop->at->file->library) a->facts->library_loops |= span >= SHORT_LOOP;
}

static void run_loop(analysis *a, const ek_node *loop) {
  const ek_node *const test = loop->child[0];
  int direction = 0;
  ek_object *const counter = counter_of(a, loop, &direction);
  const value start = counter ? *counter->value : (value){0};
  const value bound = test ? evaluate(a, counter ? test->child[1] : test) : (value){0};
  const ek_polynomial *first = NULL, *last = NULL;
  steer(a, start.sources | bound.sources);
  if (counter) {
    const bool is_strict = test->op == '<' || test->op == '>';
    const ek_polynomial *const end =
        ek_polynomial_sum(a->arena, bound.polynomial, ek_monomial(a->arena, is_strict ? -direction : 0, NULL));
    first = direction > 0 ? start.polynomial : end;
    last = direction > 0 ? end : start.polynomial;
  }
  note_loop(a, loop, first, last);
  const bool is_bounded =
      !ek_polynomial_holds_unknown(first) && !ek_polynomial_holds_unknown(last) && a->counters < COUNTER_DEPTH_LIMIT;
  if (is_bounded) {
    ek_factor *const factor = new_factor(a, EK_FACTOR_COUNTER, a->program->kept);
    factor->first = ek_polynomial_copy(a->program->kept, first);
    factor->last = ek_polynomial_copy(a->program->kept, last);
    counter->value->polynomial = ek_monomial(a->arena, 1, factor);
    counter->value->is_start = false;
  }
  a->counters += is_bounded;
  evaluate(a, loop->child[2]);
  a->counters -= is_bounded;
  if (counter) *counter->value = start;
  if (loop->child[1]) evaluate(a, loop->child[1]);
}

static value evaluate_within_limits(analysis *a, const ek_node *node) {
  value v = {0};
  switch (node->kind) {
  case EK_N_NUMBER:
    if (!ek_is_integer(node->type) || node->integer != (int64_t)node->integer) return unknown(a, node->type, 0);
    return integer(a, ek_monomial(a->arena, (int64_t)node->integer, NULL), 0);
  case EK_N_LOAD: return load(a, locate(a, node->child[0]), node->type, node->at);
  case EK_N_ADDRESS: return (value){.kind = POINTER, .target = locate(a, node->child[0])};
  case EK_N_CAST: return convert(a, node);
  case EK_N_BINARY: return combine(a, node);
  case EK_N_CALL: return call(a, node);
  case EK_N_LOOP: run_loop(a, node); return v;
  case EK_N_JUMP: a->facts->user_loops |= node->label->repeats; return v;
  case EK_N_ASSIGN:
  case EK_N_UPDATE:
  case EK_N_POSTFIX:
  case EK_N_CLEAR: return store(a, node);
  case EK_N_UNARY:
    if (node->op != '-' || !ek_is_signed(node->type)) return opaque(a, node);
    v = evaluate(a, node->child[0]);
    return integer(a, scaled(a, v.polynomial, -1), v.sources);
  case EK_N_COMMA:
    for (int i = 0; i < node->count; i++) v = evaluate(a, node->child[i]);
    return v;
  case EK_N_RETURN:
    if (node->count) v = evaluate(a, node->child[0]);
    if (a->returns++) escape(a, a->returned, node->at);
    a->returned = v;
    return (value){0};
  default: return ek_is_lvalue(node) ? load(a, locate(a, node), node->type, node->at) : opaque(a, node);
  }
}

static value evaluate(analysis *a, const ek_node *node) {
  if (++a->steps > STEP_LIMIT || a->depth == EK_DEPTH_LIMIT) {
    a->facts->footprint.known = false;
    a->facts->library_loops = true;
    return (value){0};
  }
  a->depth++;
  const value v = evaluate_within_limits(a, node);
  a->depth--;
  return v;
}

/* Raw pointers. */

static bool holds_pointer(const ek_ctype *type) {
  while (type->kind == EK_T_ARRAY) type = type->base;
  for (size_t i = 0; type->kind == EK_T_RECORD && i < type->record->members.count; i++)
    if (holds_pointer(type->record->members.at[i].type)) return true;
  return type->kind == EK_T_POINTER && type->base->kind != EK_T_FUNCTION;
}

/* Whether this part of the arguments holds a pointer other than a view's own or a result's, or a view of pointers. */
static bool passes_pointer(const ek_kernel_site *site, const ek_ctype *type, size_t offset) {
  for (int k = 0; type->kind != EK_T_RECORD && k < site->field_count; k++) {
    const ek_param_ *const field = &site->fields[k];
    if (field->offset != offset) continue;
    if (is_view(field)) return field->type == EK_TYPE_OTHER && type->kind == EK_T_POINTER && holds_pointer(type->base);
  }
  if (type->kind != EK_T_RECORD) return holds_pointer(type);
  const ek_record *const record = type->record;
  /* A kernel without reducers has a result too, which is not among its fields. */
  if (record->tag && strcmp(record->tag->text, "ek_result_") == 0) return false;
  /* The other members of a view's unions only carry types. */
  const bool is_view_head = record->is_union && record->members.count && (record->transparent || !record->tag) &&
                            record->members.at[0].type->kind != EK_T_ARRAY;
  bool is_at_view = false;
  for (int k = 0; k < site->field_count; k++)
    is_at_view |= is_view(&site->fields[k]) && site->fields[k].offset == offset;
  for (size_t i = 0; i < (is_view_head && is_at_view ? 1 : record->members.count); i++)
    if (passes_pointer(site, record->members.at[i].type, offset + record->members.at[i].offset)) return true;
  return false;
}

void ek_analyse_accesses(ek_program *program) {
  const ek_kernel_site *const site = program->site;
  const ek_object *const item = program->roots[EK_ROOT_ITEM];
  analysis a = {
      .program = program, .arena = &program->arena, .facts = &program->translation->facts, .factors = EK_MAX_INDICES};
  if (!site->kernel || !item->type->parameters.count) return;
  a.body = ek_find_object(program->unit, ek_arena_printf(a.arena, "%s_ek_body", site->name), false);
  a.facts->footprint.known = !passes_pointer(site, program->arguments, 0);
  for (size_t i = 0; i < program->definitions.count; i++) {
    const ek_object *const object = program->definitions.at[i];
    if (object->is_global && holds_pointer(object->type)) a.facts->footprint.known = false;
    /* The loops of a function that is called through a pointer are not seen. */
    if (object->body && object->reached->address_taken && !object->at->library) a.facts->library_loops = true;
  }
  bind(&a, item->type->parameters.at[0], (value){.kind = POINTER, .target.kind = ARGUMENTS}, item->at);
  evaluate(&a, item->lowered);
}
