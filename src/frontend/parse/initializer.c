/* Initialisers. Designators and elided braces are resolved into a tree with the shape of the object. A static object
 * keeps the tree, and an automatic one gets an assignment for each of its leaves. */
#include "frontend/parse/parser.h"

enum {
  INDEX_LIMIT = 1 << 24,  /* of an element that is given a value */
  REPEAT_LIMIT = 1 << 20, /* elements that the range designators of one function or file stand for */
  TABLE_BYTES = 256       /* a const local of constants that is larger than this becomes static */
};

/* An object or a part of one, while it is being initialised. */
typedef struct target {
  ek_initializer *init;
  const ek_ctype *type;
} target;

/* The state of one list in braces. An expression must be read before its type can tell which part it is for. */
typedef struct reader {
  ek_parser *p;
  ek_node *waiting;
} reader;

static bool is_aggregate(const ek_ctype *type) { return type->kind == EK_T_ARRAY || type->kind == EK_T_RECORD; }
static bool is_union(const ek_ctype *type) { return type->kind == EK_T_RECORD && type->record->is_union; }

/* The first part from `number` on that takes a value, or -1. */
static int64_t part_from(const ek_ctype *type, int64_t number) {
  if (type->kind == EK_T_ARRAY) return type->length < 0 || number < type->length ? number : -1;
  for (; number < (int64_t)type->record->members.count; number++) {
    const ek_member *const member = &type->record->members.at[number];
    if (member->name || !member->is_bit_field) return number;
  }
  return -1;
}

static target part_of(ek_parser *p, target whole, int64_t number) {
  ek_initializer *const init = whole.init;
  if (number >= INDEX_LIMIT)
    ek_syntax_error(p, p->next, "an initialiser may reach element %d at most.", INDEX_LIMIT - 1);
  /* GCC drops a value for the whole when a part is given another, and Clang keeps the rest of it. */
  if (p->unit->host.gcc || is_union(whole.type)) init->value = NULL;
  for (size_t other = 0; is_union(whole.type) && other < init->parts.count; other++)
    if (other != (size_t)number) init->parts.at[other] = NULL;
  while (init->parts.count <= (size_t)number) ek_push(p->arena, init->parts, NULL);
  if (!init->parts.at[number]) init->parts.at[number] = ek_new(p->arena, ek_initializer);
  const ek_ctype *const type = whole.type;
  return (target){init->parts.at[number],
                  type->kind == EK_T_ARRAY ? type->base : type->record->members.at[number].type};
}

/* A const object's own initialiser stands for it, where only a constant will do. */
static void give_value(ek_parser *p, target to, ek_node *value) {
  const ek_node *const source = value->kind == EK_N_LOAD ? value->child[0] : value;
  const ek_initializer *const known =
      p->in_static_initializer && ek_is_lvalue(source) ? ek_initializer_of(source) : NULL;
  if (known && source->type->kind == EK_T_RECORD && to.type->kind == EK_T_RECORD) {
    *to.init = (ek_initializer){0};
    for (size_t i = 0; i < known->parts.count; i++) ek_push(p->arena, to.init->parts, known->parts.at[i]);
    return;
  }
  *to.init = (ek_initializer){ek_convert(p, known && known->value ? known->value : value, to.type), {0}};
}

static bool is_string_for(const ek_node *value, const ek_ctype *type) {
  return value->kind == EK_N_OBJECT && value->object->bytes && type->kind == EK_T_ARRAY && ek_is_integer(type->base);
}

static void give_string(ek_parser *p, target to, const ek_node *string) {
  const size_t width = ek_size_of(string->type->base);
  *to.init = (ek_initializer){0};
  for (int64_t i = 0; i < string->type->length && part_from(to.type, i) >= 0; i++) {
    uint32_t code = 0;
    memcpy(&code, string->object->bytes + (size_t)i * width, width);
    part_of(p, to, i).init->value = ek_integer(p->arena, ek_unqualified(p->arena, to.type->base), code, string->at);
  }
}

static bool at_designator(const ek_parser *p) {
  return ek_at_code(p, '.') || ek_at_code(p, '[') || (ek_at_code(p, EK_NAME) && ek_code_of(p->next + 1) == ':');
}

static void parse_braces(ek_parser *p, target to);
static void parse_one(reader *r, target to);

/* Goes on through the parts of an aggregate that has no braces of its own, until it is full or a designator comes. */
static void parse_rest(reader *r, target to, int64_t after) {
  ek_parser *const p = r->p;
  while (!is_union(to.type) && (after = part_from(to.type, after + 1)) >= 0 && ek_accept(p, ',')) {
    if (ek_at_code(p, '}') || at_designator(p)) {
      p->next--;
      return;
    }
    parse_one(r, part_of(p, to, after));
  }
}

static void parse_one(reader *r, target to) {
  ek_parser *const p = r->p;
  if (!r->waiting && ek_at_code(p, '{')) {
    parse_braces(p, to);
    return;
  }
  ek_node *const value = r->waiting ? r->waiting : ek_parse_assignment(p);
  r->waiting = NULL;
  if (is_string_for(value, to.type)) {
    give_string(p, to, value);
  } else if (!is_aggregate(to.type) || (to.type->kind == EK_T_RECORD && value->type->record == to.type->record) ||
             (value->type->refusal && to.type->kind == EK_T_RECORD)) {
    give_value(p, to, value);
  } else if (part_from(to.type, 0) >= 0) {
    r->waiting = value;
    parse_one(r, part_of(p, to, part_from(to.type, 0)));
    parse_rest(r, to, part_from(to.type, 0));
  }
}

static int64_t parse_designator(reader *r, target to);

/* What follows a designator: more of them, or the value. */
static void parse_designated(reader *r, target to) {
  if (ek_at_code(r->p, '.') || ek_at_code(r->p, '[')) {
    parse_rest(r, to, parse_designator(r, to));
    return;
  }
  if (!ek_accept(r->p, '=')) ek_accept(r->p, ':');
  parse_one(r, to);
}

static int64_t parse_index(reader *r, target to) {
  ek_parser *const p = r->p;
  const ek_token *const at = p->next++;
  const int64_t first = ek_parse_constant(p), last = ek_accept(p, EK_ELLIPSIS) ? ek_parse_constant(p) : first;
  ek_expect(p, ']', "']'");
  if (to.type->kind != EK_T_ARRAY || first < 0 || last < first || part_from(to.type, last) < 0)
    ek_syntax_error(p, at, "this designator names no element.");
  if ((p->repeats += (size_t)(last - first)) > REPEAT_LIMIT)
    ek_syntax_error(p, at, "range designators may stand for %d elements at most.", REPEAT_LIMIT);
  const ek_token *const value = p->next;
  for (int64_t i = first; i <= last; i++) {
    p->next = value;
    const target element = part_of(p, to, i);
    parse_designated(r, element);
    if (first < last && element.init->value && element.init->value->has_effects)
      ek_syntax_error(p, at, "give this value to a variable first, and name that after the range.");
  }
  return last;
}

/* Returns the number of the part that it names, after initialising that. */
static int64_t parse_designator(reader *r, target to) {
  ek_parser *const p = r->p;
  if (ek_type_refusal(to.type)) ek_throw(p, ek_type_refusal(to.type));
  if (ek_at_code(p, '[')) return parse_index(r, to);
  const ek_token *const start = p->next;
  ek_accept(p, '.');
  const ek_token *const name = ek_expect(p, EK_NAME, "a member's name");
  const ek_member *const member = to.type->kind == EK_T_RECORD ? ek_find_member(to.type->record, name->symbol) : NULL;
  if (!member) ek_syntax_error(p, name, "there is no member '%s' here.", name->symbol->text);
  const int64_t number = member - to.type->record->members.at;
  const target part = part_of(p, to, number);
  if (member->name) {
    parse_designated(r, part);
  } else { /* an anonymous member holds it */
    p->next = start;
    parse_rest(r, part, parse_designator(r, part));
  }
  return number;
}

static void parse_braces(ek_parser *p, target to) {
  reader r = {.p = p};
  *to.init = (ek_initializer){0};
  if (ek_is_foreign(to.type)) {
    to.init->value = ek_refused(p, to.type->refusal, p->next);
    p->next = ek_skip_group(p->next);
    return;
  }
  ek_descend(p);
  ek_expect(p, '{', "'{'");
  for (int64_t number = -1; !ek_at_code(p, '}');) {
    if (at_designator(p)) {
      number = parse_designator(&r, to);
    } else if (number >= 0 && (!is_aggregate(to.type) || is_union(to.type) || part_from(to.type, number + 1) < 0)) {
      while (!ek_at_code(p, ',') && !ek_at_code(p, '}') && !ek_at_code(p, EK_END)) p->next = ek_skip_group(p->next);
    } else if (!is_aggregate(to.type) || part_from(to.type, 0) < 0) {
      number = 0;
      parse_one(&r, to);
    } else {
      if (number < 0 && !ek_at_code(p, '{')) r.waiting = ek_parse_assignment(p);
      if (r.waiting && is_string_for(r.waiting, to.type)) {
        number = INT32_MAX;
        parse_one(&r, to);
      } else {
        number = part_from(to.type, number + 1);
        parse_one(&r, part_of(p, to, number));
      }
    }
    if (!ek_accept(p, ',')) break;
  }
  ek_expect(p, '}', "'}'");
  ek_ascend(p);
}

/* Automatic objects. */

/* Whether it leaves no byte to be zeroed, but for padding between members. */
static bool is_full(const ek_initializer *init, const ek_ctype *type) {
  if (!init || init->value || !is_aggregate(type)) return init && init->value;
  if (is_union(type)) return false;
  for (int64_t i = part_from(type, 0); i >= 0; i = part_from(type, i + 1))
    if ((size_t)i >= init->parts.count ||
        !is_full(init->parts.at[i], type->kind == EK_T_ARRAY ? type->base : type->record->members.at[i].type))
      return false;
  return true;
}

static bool is_all_numbers(const ek_initializer *init) {
  if (init && init->value) return init->value->kind == EK_N_NUMBER && !init->parts.count;
  for (size_t i = 0; init && i < init->parts.count; i++)
    if (!is_all_numbers(init->parts.at[i])) return false;
  return true;
}

static void add_assignments(ek_parser *p, ek_node_list *list, ek_node *lvalue, const ek_initializer *init) {
  const ek_token *const at = lvalue->at;
  if (init->value) {
    ek_node *const assignment = ek_make(p->arena, EK_N_ASSIGN, ek_value_type(p, lvalue), at, lvalue, init->value);
    assignment->initializes = true;
    ek_push(p->arena, *list, assignment);
  }
  for (size_t i = 0; i < init->parts.count; i++) {
    if (!init->parts.at[i]) continue;
    ek_node *const part = lvalue->type->kind == EK_T_ARRAY
                              ? ek_subscript(p, lvalue, ek_integer(p->arena, ek_basic(EK_T_INT), (ek_wide)i, at), at)
                              : ek_member_of(p, lvalue, &lvalue->type->record->members.at[i], at);
    if (init->value && !is_full(init->parts.at[i], part->type))
      ek_push(p->arena, *list, ek_make(p->arena, EK_N_CLEAR, NULL, at, part));
    add_assignments(p, list, part, init->parts.at[i]);
  }
}

static ek_node *finish(ek_parser *p, ek_cobject *object, ek_initializer *init) {
  const ek_ctype *const type = object->type;
  const bool is_const = (ek_qualifiers_of(type) & (EK_CONST | EK_VOLATILE)) == EK_CONST;
  if (!init->value && ek_is_scalar(type))
    init->value = ek_convert(p, ek_integer(p->arena, ek_basic(EK_T_INT), 0, object->at), type);
  if (object->storage == EK_STORAGE_AUTO && is_const && ek_size_of(type) > TABLE_BYTES && is_all_numbers(init))
    object->storage = EK_STORAGE_STATIC;
  if (object->storage != EK_STORAGE_AUTO || is_const) object->initializer = init;
  if (object->storage != EK_STORAGE_AUTO) return NULL;

  ek_node *const whole = ek_object_node(p->arena, object, object->at);
  ek_node_list list = {0};
  if (!is_full(init, type)) ek_push(p->arena, list, ek_make(p->arena, EK_N_CLEAR, NULL, whole->at, whole));
  add_assignments(p, &list, whole, init);
  if (list.count <= 1) return list.count ? list.at[0] : NULL;
  return ek_node_of(p->arena, EK_N_COMMA, list.at[list.count - 1]->type, whole->at, (int)list.count, list.at);
}

ek_node *ek_initialize(ek_parser *p, ek_cobject *object, ek_node *value) {
  ek_initializer *const init = ek_new(p->arena, ek_initializer);
  give_value(p, (target){init, object->type}, value);
  return finish(p, object, init);
}

ek_node *ek_parse_initializer(ek_parser *p, ek_cobject *object) {
  const target to = {ek_new(p->arena, ek_initializer), object->type};
  const bool outer = p->in_static_initializer;
  p->in_static_initializer = object->storage != EK_STORAGE_AUTO;
  if (to.type->kind == EK_T_RECORD) (void)ek_size_node(p, to.type, p->next); /* which says why, if it is unknown */
  if (ek_at_code(p, '{')) {
    parse_braces(p, to);
  } else {
    ek_node *const value = ek_parse_assignment(p);
    if (is_string_for(value, to.type))
      give_string(p, to, value);
    else
      give_value(p, to, value);
  }
  p->in_static_initializer = outer;
  if (to.type->kind == EK_T_ARRAY && to.type->length < 0)
    object->type = ek_array_of(p->arena, to.type->base, (int64_t)to.init->parts.count);
  return finish(p, object, to.init);
}

const ek_initializer *ek_initializer_of(const ek_node *lvalue) {
  if (lvalue->kind == EK_N_OBJECT) {
    const ek_cobject *const object = lvalue->object;
    const bool is_const = (ek_qualifiers_of(object->type) & (EK_CONST | EK_VOLATILE)) == EK_CONST;
    return is_const && !object->is_weak && !object->refusals ? object->initializer : NULL;
  }
  if (lvalue->kind != EK_N_MEMBER && lvalue->kind != EK_N_SUBSCRIPT) return NULL;
  if (lvalue->kind == EK_N_SUBSCRIPT ? lvalue->child[1]->kind != EK_N_NUMBER : lvalue->member->is_bit_field)
    return NULL;
  const ek_node *const whole = lvalue->child[0];
  const ek_initializer *const init = ek_initializer_of(whole);
  const ek_wide number =
      lvalue->kind == EK_N_SUBSCRIPT ? lvalue->child[1]->integer : lvalue->member - whole->type->record->members.at;
  return init && number >= 0 && number < (ek_wide)init->parts.count ? init->parts.at[(size_t)number] : NULL;
}
