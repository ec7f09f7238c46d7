/* Making, storing and loading symbolic values, and noting what that does to the views. */
#include "frontend/analyse/symbolic.h"

/* Where the members of a view lie. */
enum { VIEW_OFFSET = 16, VIEW_EXTENTS = 24 };

/* Integers. */

ek_factor *ek_new_factor(ek_analysis *a, unsigned kind, ek_arena *arena) {
  ek_factor *const factor = ek_new(arena, ek_factor);
  factor->kind = kind;
  factor->number = a->factors++;
  return factor;
}

ek_symbolic ek_integer_value(ek_analysis *a, const ek_polynomial *polynomial, uint64_t sources) {
  if (!polynomial) polynomial = ek_monomial(a->arena, 1, ek_new_factor(a, EK_FACTOR_UNKNOWN, a->arena));
  return (ek_symbolic){.kind = EK_SYMBOLIC_INTEGER, .polynomial = polynomial, .sources = sources};
}

ek_symbolic ek_unknown_value(ek_analysis *a, const ek_ctype *type, uint64_t sources) {
  return ek_is_integer(type) ? ek_integer_value(a, NULL, sources) : (ek_symbolic){.sources = sources};
}

static const ek_factor *argument_at(ek_analysis *a, size_t offset, const ek_ctype *type) {
  for (const ek_factor *factor = a->facts->footprint.arguments; factor; factor = factor->next)
    if (factor->offset == offset && factor->size == ek_size_of(type) && factor->is_signed == ek_is_signed(type))
      return factor;
  ek_factor *const factor = ek_new_factor(a, EK_FACTOR_ARGUMENT, a->program->kept);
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

void ek_steer(ek_analysis *a, uint64_t sources) {
  for (const ek_factor *factor = a->facts->footprint.arguments; factor && sources; factor = factor->next)
    if (bit_of(factor) & sources) ((ek_factor *)factor)->steers = true;
}

ek_symbolic ek_narrowed(ek_analysis *a, ek_symbolic v, const ek_ctype *type) {
  const int bits = ek_precision_of(type) - ek_is_signed(type);
  if (v.kind != EK_SYMBOLIC_INTEGER || type->kind == EK_T_BOOL || ek_polynomial_holds(v.polynomial, EK_FACTOR_UNKNOWN))
    return ek_unknown_value(a, type, v.sources);
  if (ek_polynomial_holds(v.polynomial, EK_FACTOR_CHOICE))
    return ek_integer_value(a, ek_narrowed_choice(a, v.polynomial, type), v.sources);
  const int64_t high = bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1;
  return ek_integer_value(a, ek_polynomial_within(a->arena, v.polynomial, ek_is_signed(type) ? -high - 1 : 0, high),
                          v.sources);
}

const ek_polynomial *ek_scaled(ek_analysis *a, const ek_polynomial *polynomial, int64_t by) {
  return ek_polynomial_product(a->arena, polynomial, ek_monomial(a->arena, by, NULL));
}

/* Views. */

static ek_view_access *note_access(ek_analysis *a, int field, int access, const ek_token *at) {
  ek_view_access *const one = ek_new(a->program->kept, ek_view_access);
  *one = (ek_view_access){.next = a->facts->footprint.accesses, .field = field, .access = access, .line = at->line};
  one->file = one->next && !strcmp(one->next->file, at->file->name)
                  ? one->next->file
                  : ek_arena_printf(a->program->kept, "%s", at->file->name);
  one->conditional = a->conditional || a->has_left;
  one->loop = a->loop;
  a->facts->footprint.accesses = one;
  return one;
}

static void escape_view(ek_analysis *a, int field, const ek_token *at) {
  note_access(a, field, a->program->site->fields[field].access & EK_WRITE ? EK_READ | EK_WRITE : EK_READ, at)->escapes =
      true;
}

void ek_escape(ek_analysis *a, ek_symbolic v, const ek_token *at) {
  const ek_kernel_site *const site = a->program->site;
  if (v.kind == EK_SYMBOLIC_POINTER && v.target.kind >= EK_IS_ELEMENT) escape_view(a, v.target.field, at);
  /* What was taken for fixed may be changed through it. */
  if (v.kind == EK_SYMBOLIC_POINTER &&
      (v.target.kind == EK_IS_ARGUMENTS || v.target.kind == EK_IS_SOMEWHERE_IN_ARGUMENTS))
    a->facts->footprint.known = false;
  for (int k = 0; v.kind == EK_SYMBOLIC_COPY && k < site->field_count; k++)
    if (ek_is_view_field(&site->fields[k]) && site->fields[k].offset - v.target.offset < v.size) escape_view(a, k, at);
}

/* ek_at's index is the view's offset, plus each subscript times its stride. */
static ek_view_access *note_element(ek_analysis *a, ek_location at, int access, const char *atomic,
                                    const ek_token *token) {
  const ek_param_ *const view = &a->program->site->fields[at.field];
  const ek_ctype *const word = ek_basic(EK_T_LONG);
  ek_view_access *const one = note_access(a, at.field, access, token);
  one->atomic = atomic != NULL;
  one->adds = atomic && ek_only_adds(atomic) && at.kind == EK_IS_ELEMENT;
  one->escapes = !at.index;
  if (!at.index) return one;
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
  return one;
}

/* Notes `d` as the dimension of each index that the subscript holds, itself or in the start of a counter. */
static void note_dimension(int *dimensions, const ek_polynomial *subscript, int d) {
  for (int t = 0; subscript && t < subscript->term_count; t++) {
    const ek_factor *const factor = subscript->terms[t].factors[0];
    if (factor && factor->kind == EK_FACTOR_INDEX) dimensions[factor->number] = d;
    if (factor && factor->kind == EK_FACTOR_COUNTER) note_dimension(dimensions, factor->first, d);
  }
}

void ek_touch(ek_analysis *a, ek_location at, int access, const char *atomic, const ek_token *token) {
  if (at.kind < EK_IS_ELEMENT) {
    if (access & EK_WRITE) ek_escape(a, (ek_symbolic){.kind = EK_SYMBOLIC_POINTER, .target = at}, token);
    return;
  }
  const ek_case *each = ek_cases_of(a, at.index);
  if (!each) {
    note_element(a, at, access, atomic, token);
    return;
  }
  ek_arena *const kept = a->program->kept;
  int *const dimensions = ek_arena_allocate(kept, EK_MAX_INDICES * sizeof *dimensions);
  for (int i = 0; i < EK_MAX_INDICES; i++) dimensions[i] = -1;
  for (; each; each = each->next) {
    at.index = each->value;
    ek_view_access *const one = note_element(a, at, access, atomic, token);
    ek_guard *const guards = ek_arena_allocate(kept, (size_t)each->guard_count * sizeof *guards);
    for (int i = 0; i < each->guard_count; i++)
      guards[i] = (ek_guard){ek_polynomial_copy(kept, each->guards[i].value), each->guards[i].signs};
    one->exhaustive = !one->conditional;
    one->alternative = one->conditional = true;
    one->guards = guards, one->guard_count = each->guard_count, one->dimensions = dimensions;
    for (int d = 0; d < EK_MAX_RANK; d++) note_dimension(dimensions, one->subscripts[d], d);
  }
}

/* Variables and locations. */

const ek_symbolic *ek_known_value(const ek_analysis *a, const ek_cobject *variable) {
  return variable->value_visit == a->program->visit ? variable->value : NULL;
}

void ek_set_variable(ek_analysis *a, ek_cobject *variable, ek_symbolic v, const ek_token *at) {
  const bool is_steady =
      !variable->addressed || ek_qualifiers_of(variable->type) & EK_CONST || v.kind == EK_SYMBOLIC_COPY;
  ek_follow(a, variable, v);
  v.is_start = variable->changes != 0;
  if (!is_steady || (v.is_start && (variable->changes > 1 || v.kind != EK_SYMBOLIC_INTEGER))) {
    ek_escape(a, v, at);
    v = (ek_symbolic){0};
  }
  if (!ek_known_value(a, variable)) variable->value = ek_new(a->arena, ek_symbolic);
  variable->value_visit = a->program->visit;
  *variable->value = v;
}

ek_location ek_moved(ek_location from, size_t bytes) {
  if (from.kind == EK_IS_ARGUMENTS) from.offset += bytes;
  if (from.kind == EK_IS_ELEMENT) from.kind = EK_IS_WITHIN_ELEMENT;
  return from.kind == EK_IS_VARIABLE ? (ek_location){0} : from;
}

ek_location ek_stepped(ek_analysis *a, ek_location from, ek_symbolic count, size_t size) {
  int64_t constant;
  if (from.kind < EK_IS_ELEMENT) ek_steer(a, count.sources);
  if (from.kind == EK_IS_ARGUMENTS && ek_polynomial_is_constant(count.polynomial, &constant))
    return ek_moved(from, (size_t)constant * size);
  if (from.kind == EK_IS_ARGUMENTS) from.kind = EK_IS_SOMEWHERE_IN_ARGUMENTS;
  if (from.kind == EK_IS_VARIABLE) from.kind = EK_IS_ELSEWHERE;
  if (from.kind >= EK_IS_ELEMENT)
    from.index = from.kind == EK_IS_ELEMENT ? ek_polynomial_sum(a->arena, from.index, count.polynomial) : NULL;
  return from;
}

ek_symbolic ek_load_from(ek_analysis *a, ek_location from, const ek_ctype *type, const ek_token *at) {
  const ek_kernel_site *const site = a->program->site;
  const ek_local *const local = from.kind == EK_IS_VARIABLE ? ek_find_local(&a->state, from.variable) : NULL;
  if (local) return ek_integer_value(a, local->polynomial, local->sources);
  const ek_symbolic *const known = from.kind == EK_IS_VARIABLE ? ek_known_value(a, from.variable) : NULL;
  if (known && known->kind != EK_SYMBOLIC_OTHER && !known->is_start &&
      ek_size_of(type) == ek_size_of(from.variable->type))
    return *known;
  ek_touch(a, from, EK_READ, NULL, at);
  if (from.kind == EK_IS_SOMEWHERE_IN_ARGUMENTS && !ek_is_arithmetic(type)) a->facts->footprint.known = false;
  if (from.kind != EK_IS_ARGUMENTS || from.offset > site->kernel->args_size ||
      ek_size_of(type) > site->kernel->args_size - from.offset)
    return ek_unknown_value(a, type, known ? known->sources : 0);
  if (type->kind == EK_T_RECORD)
    return (ek_symbolic){.kind = EK_SYMBOLIC_COPY, .target = from, .size = ek_size_of(type)};
  if (ek_is_integer(type) && ek_size_of(type) <= 8) {
    const ek_factor *const factor = argument_at(a, from.offset, type);
    return ek_integer_value(a, ek_monomial(a->arena, 1, factor), bit_of(factor));
  }
  for (int k = 0; k < site->field_count; k++) {
    if (!ek_is_view_field(&site->fields[k]) || site->fields[k].offset != from.offset) continue;
    if (type->kind == EK_T_POINTER && ek_size_of(type->base) == site->fields[k].element_size)
      return (ek_symbolic){.kind = EK_SYMBOLIC_POINTER,
                           .target = {.kind = EK_IS_ELEMENT, .field = k, .index = ek_monomial(a->arena, 0, NULL)}};
    escape_view(a, k, at);
  }
  return ek_unknown_value(a, type, 0);
}
