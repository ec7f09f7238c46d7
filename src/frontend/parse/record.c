/* Structs, unions and enums. */
#include "frontend/parse/parser.h"

#define SIZE_LIMIT ((size_t)1 << 56) /* so that a count of bits cannot overflow */

static const ek_token *parse_tag(ek_parser *p) { return ek_at_code(p, EK_NAME) ? p->next++ : NULL; }

static ek_ctype *new_tagged_type(ek_parser *p, ek_ctype_kind kind, const ek_token *tag) {
  ek_ctype *const type = ek_new(p->arena, ek_ctype);
  type->kind = kind;
  type->record = ek_new(p->arena, ek_record);
  type->record->tag = tag ? tag->symbol : NULL;
  if (tag) ek_bind(p, tag->symbol, true)->type = type;
  return type;
}

/* Structs and unions. */

static void add_member(ek_parser *p, ek_record *record, ek_member member, const ek_token *at) {
  const ek_ctype *const type = member.type, *element = type;
  const bool is_flexible = type->kind == EK_T_ARRAY && ek_is_complete(type->base);
  if (ek_type_refusal(type))
    ek_add_refusals(p->arena, &record->refusal, ek_type_refusal(type));
  else if (ek_has_variable_size(type))
    ek_syntax_error(p, at, "the device has no member of variable length. Use a constant length, or a pointer.");
  else if (!ek_is_complete(type) && !is_flexible)
    (void)ek_size_node(p, type, at); /* which says why it has none */
  while (element->kind == EK_T_ARRAY) element = element->base;
  if (element->kind == EK_T_RECORD && element->record->depth >= record->depth)
    record->depth = element->record->depth + 1;
  record->size += ek_size_of(type);
  if (record->depth > EK_NESTING_LIMIT || record->size > SIZE_LIMIT)
    ek_syntax_error(p, at, "this struct is too large, or holds others more than %d deep.", EK_NESTING_LIMIT);
  if (record->members.count == EK_MEMBER_LIMIT)
    ek_syntax_error(p, at, "a struct may have %d members at most. Group them, or use an array.", EK_MEMBER_LIMIT);
  ek_push(p->arena, record->members, member);
}

static void parse_member(ek_parser *p, ek_record *record, const ek_specifiers *s) {
  const ek_token *const at = p->next;
  ek_declarator d = ek_parse_declarator(p, s->type, s->attributes);
  ek_member member = {.name = d.name ? d.name->symbol : NULL, .type = d.type};
  if (ek_accept(p, ':')) {
    const int64_t width = ek_parse_constant(p);
    if (ek_type_refusal(d.type)) ek_throw(p, ek_type_refusal(d.type));
    if (!ek_is_integer(d.type) || width < 0 || width > ek_precision_of(d.type))
      ek_syntax_error(p, at, "this bit-field does not fit its type.");
    member.is_bit_field = true;
    member.width = (int)width;
    ek_parse_attributes(p, &d.attributes);
  } else if (!d.name) {
    ek_expect(p, EK_NAME, "a member's name");
  }
  member.packed = d.attributes.packed;
  member.requested_alignment = d.attributes.alignment;
  add_member(p, record, member, at);
}

static void parse_members(ek_parser *p, ek_record *record) {
  while (!ek_accept(p, '}')) {
    const ek_token *const at = p->next;
    if (ek_accept(p, ';')) continue;
    if (ek_at_code(p, EK_KW_STATIC_ASSERT)) {
      ek_parse_static_assert(p);
      continue;
    }
    const ek_specifiers s = ek_parse_specifiers(p);
    if (!s.type || s.is_static || s.is_typedef) ek_syntax_error(p, at, "this is no member of a C struct.");
    if (!ek_at_code(p, ';')) {
      do parse_member(p, record, &s);
      while (ek_accept(p, ','));
    } else if (ek_is_foreign(s.type) ||
               (s.type->kind == EK_T_RECORD && !s.type->record->tag && ek_code_of(p->next - 1) != EK_NAME)) {
      add_member(p, record, (ek_member){.type = s.type, .requested_alignment = s.attributes.alignment}, at);
    }
    if (!ek_at_code(p, '}')) ek_expect(p, ';', "';'");
  }
}

static void define_record(ek_parser *p, ek_record *record, ek_attributes attributes) {
  ek_push(p->arena, p->records, record);
  *record = (ek_record){.tag = record->tag, .is_union = record->is_union};
  ek_expect(p, '{', "'{'");
  parse_members(p, record);
  const size_t packing = p->next[-1].packing;
  ek_parse_attributes(p, &attributes);
  ek_add_refusals(p->arena, &record->refusal, attributes.refusal);
  for (size_t i = 0; i < record->members.count; i++) {
    record->members.at[i].packed |= attributes.packed;
    if (ek_is_foreign(record->members.at[i].type)) record->members.at[i].type = ek_basic(EK_T_INT);
  }
  record->transparent = attributes.transparent;
  ek_place_members(record, packing, attributes.alignment);
}

const ek_ctype *ek_parse_record(ek_parser *p) {
  const bool is_union = ek_code_of(p->next++) == EK_KW_UNION;
  ek_attributes attributes = {0};
  ek_parse_attributes(p, &attributes);
  const ek_token *const tag = parse_tag(p);
  const bool defines = ek_at_code(p, '{') || !tag;
  const ek_binding *binding = NULL;
  if (tag) binding = (defines || ek_at_code(p, ';') ? ek_look_up_here : ek_look_up)(p, tag->symbol, true);
  if (binding && binding->type->kind != EK_T_RECORD)
    ek_syntax_error(p, tag, "'%s' is the tag of an enum.", tag->symbol->text);

  const ek_ctype *const type = binding ? binding->type : new_tagged_type(p, EK_T_RECORD, tag);
  if (!binding) type->record->is_union = is_union;
  /* C23 lets a struct be defined again, with the same members. */
  if (defines && type->record->complete)
    define_record(p, ek_new(p->arena, ek_record), attributes);
  else if (defines)
    define_record(p, type->record, attributes);
  return type;
}

/* Enums. */

static bool fits(const ek_ctype *type, ek_wide low, ek_wide high) {
  const int bits = ek_precision_of(type) - ek_is_signed(type);
  return bits > 126 || (high >> bits <= 0 && (ek_is_signed(type) ? low >> bits >= -1 : low >= 0));
}

/* The first that holds every value, and is unsigned if none is negative. */
static ek_ctype_kind underlying_kind(ek_wide low, ek_wide high, bool packed) {
  ek_ctype_kind kind = (packed ? EK_T_SCHAR : EK_T_INT) + (low >= 0);
  while (kind < EK_T_LONG && !fits(ek_basic(kind), low, high)) kind += 2;
  return kind;
}

static void parse_enumerators(ek_parser *p, ek_ctype *type, bool is_fixed, ek_attributes attributes) {
  const ek_ctype *const plain = ek_basic(EK_T_INT), *value_type = plain;
  ek_node_list constants = {0};
  ek_wide value = 0, low = 0, high = 0;
  ek_expect(p, '{', "'{'");
  do {
    if (ek_at_code(p, '}')) break;
    const ek_token *const name = ek_expect(p, EK_NAME, "an enumerator");
    ek_parse_attributes(p, &(ek_attributes){0});
    if (ek_accept(p, '=')) {
      const ek_node *const given = ek_require_constant(p, ek_parse_conditional(p));
      value = (int64_t)given->integer == given->integer ? given->integer : (uint64_t)given->integer;
      value_type = given->type;
    }
    if (!fits(value_type, value, value)) value_type = ek_basic(EK_T_LONG);
    ek_node *const constant = ek_integer(p->arena,
                                         is_fixed                    ? type
                                         : fits(plain, value, value) ? plain
                                                                     : value_type,
                                         value, name);
    ek_push(p->arena, constants, ek_bind(p, name->symbol, false)->constant = constant);
    low = value < low ? value : low;
    high = value > high ? value : high;
    value++;
  } while (ek_accept(p, ','));
  ek_expect(p, '}', "'}'");
  ek_parse_attributes(p, &attributes);
  type->record->complete = true;
  if (is_fixed) return;

  type->kind = underlying_kind(low, high, attributes.packed || p->unit->host.short_enums);
  /* An enumerator is an int, unless it is too large for one. In C23 they then all have the enum's type. */
  const bool all_change = p->unit->host.standard > 201710 && !fits(plain, low, high);
  for (size_t i = 0; i < constants.count; i++)
    if (all_change || constants.at[i]->type != plain) constants.at[i]->type = type;
}

const ek_ctype *ek_parse_enum(ek_parser *p) {
  p->next++;
  ek_attributes attributes = {0};
  ek_parse_attributes(p, &attributes);
  const ek_token *const tag = parse_tag(p);
  const ek_ctype *fixed = NULL;
  if (ek_at_code(p, ':') && ek_starts_type(p, p->next + 1)) {
    const ek_token *const at = ++p->next;
    fixed = ek_parse_specifiers(p).type;
    if (fixed && ek_type_refusal(fixed)) ek_throw(p, ek_type_refusal(fixed));
    if (!fixed || !ek_is_integer(fixed)) ek_syntax_error(p, at, "an enum's type is an integer type.");
  }
  if (tag && !fixed && !ek_at_code(p, '{')) {
    const ek_binding *const binding = ek_look_up(p, tag->symbol, true);
    return binding ? binding->type : ek_refused_type(p->arena, ek_undeclared(p, tag));
  }
  ek_ctype *const type = new_tagged_type(p, fixed ? fixed->kind : EK_T_UINT, tag);
  if (ek_at_code(p, '{') || !fixed) parse_enumerators(p, type, fixed != NULL, attributes);
  return type;
}
