/* C's conversions, written out. */
#include "frontend/parse/parser.h"

ek_node *ek_refused(ek_parser *p, const ek_refusal *refusal, const ek_token *at) {
  ek_node *const node = ek_node_of(p->arena, EK_N_FOREIGN, ek_refused_type(p->arena, refusal), at, 0, NULL);
  node->text = "";
  return node;
}

/* A bit-field that an int can hold is promoted to one at once. A wider one keeps its declared type under Clang, but GCC
 * computes with it in its own width. */
const ek_ctype *ek_value_type(ek_parser *p, const ek_node *lvalue) {
  const ek_ctype *const type = ek_unqualified(p->arena, lvalue->type);
  if (!ek_is_bit_field(lvalue) || type->kind == EK_T_BOOL || type->bits) return type;
  const int width = lvalue->member->width;
  if (width <= 32) return ek_basic(width < 32 || ek_is_signed(type) ? EK_T_INT : EK_T_UINT);
  if (!p->unit->host.gcc || width == ek_precision_of(type)) return type;
  ek_ctype *const narrowed = ek_variant_of(p->arena, ek_basic(type->kind));
  narrowed->bits = width;
  return narrowed;
}

static bool is_constant(const ek_node *node) {
  return node->kind == EK_N_NUMBER ||
         (node->kind == EK_N_COMPLEX && is_constant(node->child[0]) && is_constant(node->child[1]));
}

static ek_node *first_element_of(ek_parser *p, ek_node *array) {
  const ek_ctype *const type = array->type;
  if (type->length <= 0 || ek_has_variable_size(type))
    return ek_convert(p, ek_address_of(p, array), ek_derived(p->arena, EK_T_POINTER, type->base));
  return ek_address_of(p, ek_subscript(p, array, ek_integer(p->arena, ek_basic(EK_T_INT), 0, array->at), array->at));
}

ek_node *ek_value_of(ek_parser *p, ek_node *node) {
  if (!ek_is_lvalue(node) || ek_is_foreign(node->type)) return node;
  if (node->type->kind == EK_T_ARRAY) return first_element_of(p, node);
  if (node->type->kind == EK_T_FUNCTION) return ek_address_of(p, node);
  if (node->type->kind == EK_T_VOID && node->kind == EK_N_DEREF) return ek_convert(p, node->child[0], node->type);
  if (!ek_is_complete(node->type)) return ek_size_node(p, node->type, node->at); /* which says why */
  const ek_initializer *const known = ek_initializer_of(node);
  if (known && known->value && is_constant(known->value)) {
    ek_node *const constant = ek_with_children(p->arena, known->value, known->value->child);
    constant->at = node->at;
    return constant;
  }
  return ek_make(p->arena, EK_N_LOAD, ek_value_type(p, node), node->at, node);
}

static ek_node *cast(ek_parser *p, ek_node *value, const ek_ctype *type) {
  return ek_fold(p->arena, ek_make(p->arena, EK_N_CAST, type, value->at, value));
}

/* The bits are shifted to the top of a word and back, which extends the sign or does not. */
ek_node *ek_wrapped(ek_parser *p, ek_node *node) {
  const ek_ctype *const type = node->type;
  if (!type->bits || node->kind == EK_N_NUMBER) return node;
  const ek_ctype_kind word = type->bits > 64 ? EK_T_INT128 : EK_T_LONG;
  ek_node *const spare =
      ek_integer(p->arena, ek_basic(EK_T_INT), ek_precision_of(ek_basic(word)) - type->bits, node->at);
  ek_node *const high = ek_binary(p, EK_SHIFT_LEFT, cast(p, node, ek_basic(word + 1)), spare, node->at);
  return cast(p, ek_binary(p, EK_SHIFT_RIGHT, cast(p, high, ek_basic(word + !ek_is_signed(type))), spare, node->at),
              type);
}

/* GNU C converts a value to a union that has a member of its type. A transparent union takes any pointer as well. */
static ek_node *to_union(ek_parser *p, ek_node *value, const ek_ctype *type) {
  const ek_record *const record = type->record;
  const ek_member *chosen = NULL;
  for (size_t i = record->members.count; record->is_union && i-- > 0;) {
    const ek_ctype *const candidate = ek_unqualified(p->arena, record->members.at[i].type);
    if (ek_compatible(candidate, value->type) || (record->transparent && !chosen && !i && ek_is_scalar(candidate)))
      chosen = &record->members.at[i];
  }
  if (!chosen) ek_syntax_error(p, value->at, "this value is not of the struct or union that is wanted.");
  ek_node *const whole = ek_object_node(p->arena, ek_temporary(p->arena, type, value->at), value->at);
  ek_node *const member = ek_member_of(p, whole, chosen, value->at);
  ek_node *const fill =
      ek_make(p->arena, EK_N_ASSIGN, ek_value_type(p, member), value->at, member, ek_convert(p, value, member->type));
  fill->initializes = true;
  return ek_sequence(p->arena, fill, ek_value_of(p, whole));
}

ek_node *ek_convert(ek_parser *p, ek_node *node, const ek_ctype *type) {
  ek_node *value = ek_value_of(p, node);
  const ek_ctype *const from = value->type;
  type = ek_unqualified(p->arena, type);
  if (from == type) return value;
  if (ek_is_foreign(from) || ek_is_foreign(type) || type->kind == EK_T_VOID)
    return ek_make(p->arena, EK_N_CAST, type, value->at, value);
  if (type->kind == EK_T_RECORD) return from->record == type->record ? value : to_union(p, value, type);
  if (!ek_is_scalar(from) || !ek_is_scalar(type)) ek_syntax_error(p, value->at, "C has no such conversion.");
  if (from->kind == EK_T_COMPLEX || type->kind == EK_T_COMPLEX) return ek_convert_complex(p, value, type);
  if (ek_compatible(from, type) && from->record == type->record && type->kind != EK_T_POINTER) return value;

  if ((from->kind == EK_T_POINTER) != (type->kind == EK_T_POINTER) && type->kind != EK_T_BOOL) {
    if (ek_is_floating(from) || ek_is_floating(type)) ek_syntax_error(p, value->at, "C has no such conversion.");
    value = cast(p, value, ek_basic(EK_T_LONG));
  }
  return ek_wrapped(p, cast(p, value, type));
}

ek_node *ek_condition_of(ek_parser *p, ek_node *node) {
  ek_node *const value = ek_value_of(p, node);
  if (!ek_is_scalar(value->type) && !ek_is_foreign(value->type))
    ek_syntax_error(p, value->at, "this has no truth value.");
  return value->type->kind == EK_T_COMPLEX ? ek_convert(p, value, ek_basic(EK_T_BOOL)) : value;
}

ek_node *ek_reusable(ek_parser *p, ek_node *node, ek_node **setup) {
  ek_node *const value = ek_value_of(p, node);
  if (is_constant(value) || value->type->refusal) return value;
  if (ek_is_foreign(value->type) || value->type->kind == EK_T_VOID)
    ek_syntax_error(p, value->at, "cast this value to one of C's types first.");
  ek_cobject *const holder = ek_temporary(p->arena, value->type, value->at);
  *setup = ek_sequence(p->arena, *setup, ek_initialize(p, holder, value));
  return ek_value_of(p, ek_object_node(p->arena, holder, value->at));
}
