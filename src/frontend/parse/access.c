/* Naming objects and their parts, and changing them. */
#include "frontend/parse/parser.h"

static ek_node *foreign(ek_parser *p, ek_node_kind kind, int op, ek_node *left, ek_node *right, const ek_token *at) {
  const ek_ctype *const type =
      ek_is_foreign(left->type) && (left->type->refusal || !right || !right->type->refusal) ? left->type : right->type;
  ek_node *const node = ek_node_of(p->arena, kind, type, at, right ? 2 : 1, (ek_node *[]){left, right});
  node->op = op;
  return node;
}

void ek_expose(ek_node *lvalue) {
  ek_cobject *const variable = ek_variable_of(lvalue);
  if (variable) variable->addressed = true, variable->changes++;
}

ek_node *ek_size_node(ek_parser *p, const ek_ctype *type, const ek_token *at) {
  const ek_ctype *const size_type = ek_basic(EK_T_ULONG), *element = type;
  while (element->kind == EK_T_ARRAY) element = element->base;
  if (ek_type_refusal(type)) ek_throw(p, ek_type_refusal(type));
  if (element->kind == EK_T_RECORD && !element->record->complete && element->record->tag)
    ek_throw(p, ek_undeclared(
                    p, &(ek_token){.symbol = (ek_symbol *)element->record->tag, .file = at->file, .line = at->line}));
  if (!ek_is_complete(type) && type->kind != EK_T_VOID && type->kind != EK_T_FUNCTION)
    ek_syntax_error(p, at, "the size of this type is not known here.");
  if (!ek_has_variable_size(type)) return ek_integer(p->arena, size_type, ek_size_of(type), at);
  ek_node *const length = type->length_holder ? ek_object_node(p->arena, type->length_holder, at)
                                              : ek_integer(p->arena, size_type, type->length, at);
  return ek_binary(p, '*', length, ek_size_node(p, type->base, at), at);
}

/* The address of a part of what a constant pointer points to, as in a home-made offsetof. */
static bool has_constant_address(const ek_node *lvalue, ek_wide *address) {
  if (!lvalue->count) return false;
  const ek_node *const first = lvalue->child[0];
  if (lvalue->kind == EK_N_DEREF && first->kind == EK_N_NUMBER) return *address = first->integer, true;
  if (lvalue->kind == EK_N_MEMBER && has_constant_address(first, address))
    return *address += lvalue->member->offset, true;
  if (lvalue->kind != EK_N_SUBSCRIPT || lvalue->child[1]->kind != EK_N_NUMBER || !has_constant_address(first, address))
    return false;
  *address += (int64_t)((uint64_t)lvalue->child[1]->integer * ek_size_of(lvalue->type));
  return true;
}

ek_node *ek_address_of(ek_parser *p, ek_node *lvalue) {
  if (ek_is_foreign(lvalue->type)) return foreign(p, EK_N_ADDRESS, 0, lvalue, NULL, lvalue->at);
  if (!ek_is_lvalue(lvalue) || ek_is_bit_field(lvalue)) ek_syntax_error(p, lvalue->at, "this has no address.");
  if (lvalue->kind == EK_N_DEREF) return lvalue->child[0];
  const ek_ctype *const pointer = ek_derived(p->arena, EK_T_POINTER, lvalue->type);
  ek_wide address;
  if (has_constant_address(lvalue, &address)) return ek_integer(p->arena, pointer, address, lvalue->at);
  if (ek_variable_of(lvalue)) ek_variable_of(lvalue)->addressed = true;
  return ek_make(p->arena, EK_N_ADDRESS, pointer, lvalue->at, lvalue);
}

ek_node *ek_dereference(ek_parser *p, ek_node *pointer, const ek_token *at) {
  pointer = ek_value_of(p, pointer);
  if (ek_is_foreign(pointer->type)) return foreign(p, EK_N_DEREF, 0, pointer, NULL, at);
  if (pointer->type->kind != EK_T_POINTER) ek_syntax_error(p, at, "this is no pointer.");
  if (pointer->kind == EK_N_ADDRESS) return pointer->child[0];
  return ek_make(p->arena, EK_N_DEREF, pointer->type->base, at, pointer);
}

ek_node *ek_subscript(ek_parser *p, ek_node *array, ek_node *index, const ek_token *at) {
  const ek_ctype *const type = array->type;
  if (type->kind != EK_T_ARRAY || type->length <= 0 || ek_has_variable_size(type))
    return ek_dereference(p, ek_binary(p, '+', array, index, at), at);
  index = ek_value_of(p, index);
  if (!ek_is_integer(index->type)) index = ek_convert(p, index, ek_basic(EK_T_LONG));
  return ek_make(p->arena, EK_N_SUBSCRIPT, type->base, at, array, index);
}

ek_node *ek_member_of(ek_parser *p, ek_node *record, const ek_member *member, const ek_token *at) {
  /* An array in a struct that is only a value needs a place in memory. */
  if (member->type->kind == EK_T_ARRAY && !ek_is_lvalue(ek_whole_of(record))) {
    ek_cobject *const holder = ek_temporary(p->arena, record->type, at);
    ek_node *const setup = ek_initialize(p, holder, record);
    record =
        ek_dereference(p, ek_sequence(p->arena, setup, ek_address_of(p, ek_object_node(p->arena, holder, at))), at);
  }
  const ek_ctype *const type = ek_qualified(p->arena, member->type, record->type->qualifiers);
  ek_node *const node = ek_make(p->arena, EK_N_MEMBER, type, at, record);
  node->member = member;
  return node;
}

ek_node *ek_select(ek_parser *p, ek_node *record, const ek_token *name) {
  const ek_ctype *const type = record->type;
  if (ek_type_refusal(type)) return ek_refused(p, ek_type_refusal(type), name);
  if (ek_is_foreign(type)) {
    ek_node *const node = foreign(p, EK_N_FOREIGN, 0, record, NULL, name);
    node->text = name->symbol->text;
    return node;
  }
  if (type->kind == EK_T_RECORD && !type->record->complete) return ek_size_node(p, type, name); /* which says why */
  const ek_member *const member = type->kind == EK_T_RECORD ? ek_find_member(type->record, name->symbol) : NULL;
  if (!member)
    ek_throw(p, name->refusal ? name->refusal
                              : ek_refusal_for(p->unit, name, "there is no member '%s' here.", name->symbol->text));
  ek_node *const node = ek_member_of(p, record, member, name);
  return member->name ? node : ek_select(p, node, name);
}

static void note_change(ek_parser *p, const ek_node *lvalue, const ek_token *at) {
  if (!ek_is_lvalue(lvalue) || lvalue->type->kind == EK_T_ARRAY || lvalue->type->kind == EK_T_FUNCTION ||
      lvalue->type->kind == EK_T_VOID)
    ek_syntax_error(p, at, "this cannot be assigned to.");
  if (ek_variable_of(lvalue)) ek_variable_of(lvalue)->changes++;
}

ek_node *ek_assign(ek_parser *p, ek_node *lvalue, ek_node *value, const ek_token *at) {
  if (ek_is_foreign(lvalue->type)) return foreign(p, EK_N_ASSIGN, 0, lvalue, ek_value_of(p, value), at);
  note_change(p, lvalue, at);
  return ek_make(p->arena, EK_N_ASSIGN, ek_value_type(p, lvalue), at, lvalue, ek_convert(p, value, lvalue->type));
}

/* The same lvalue, with the work of finding it moved to `*setup`. */
static ek_node *reusable_lvalue(ek_parser *p, ek_node *lvalue, ek_node **setup) {
  if (lvalue->kind == EK_N_OBJECT || !ek_is_lvalue(lvalue)) return lvalue;
  ek_node *child[2] = {lvalue->kind == EK_N_DEREF ? ek_reusable(p, lvalue->child[0], setup)
                                                  : reusable_lvalue(p, lvalue->child[0], setup)};
  if (lvalue->kind == EK_N_SUBSCRIPT) child[1] = ek_reusable(p, lvalue->child[1], setup);
  return ek_with_children(p->arena, lvalue, child);
}

/* Whether C++'s own += and ++ mean for this lvalue and value what C's do. */
static bool updates_alike(const ek_node *lvalue, const ek_node *value) {
  const ek_ctype *const type = lvalue->type;
  if (type->kind == EK_T_POINTER)
    return ek_is_integer(value->type) && ek_is_complete(type->base) && !ek_has_variable_size(type->base) &&
           ek_size_of(type->base) && !ek_type_refusal(type->base);
  return ek_is_real(type) && type->kind != EK_T_BOOL && !type->bits && !ek_is_bit_field(lvalue) &&
         !(type->qualifiers & EK_VOLATILE) && ek_is_real(value->type) && !value->type->bits;
}

ek_node *ek_update(ek_parser *p, int op, ek_node *lvalue, ek_node *value, bool postfix, const ek_token *at) {
  value = ek_value_of(p, value);
  if (ek_is_foreign(lvalue->type))
    return foreign(p, postfix ? EK_N_POSTFIX : EK_N_UPDATE, op, lvalue, postfix ? NULL : value, at);
  if (updates_alike(lvalue, value)) {
    note_change(p, lvalue, at);
    if (ek_is_real(lvalue->type) && op != EK_SHIFT_LEFT && op != EK_SHIFT_RIGHT)
      value = ek_convert(p, value, ek_common_type(lvalue->type, value->type));
    ek_node *const node = ek_node_of(p->arena, postfix ? EK_N_POSTFIX : EK_N_UPDATE, ek_value_type(p, lvalue), at,
                                     postfix ? 1 : 2, (ek_node *[]){lvalue, value});
    node->op = op;
    return node;
  }
  ek_node *setup = NULL;
  if (value->has_effects && !ek_is_foreign(value->type)) value = ek_reusable(p, value, &setup);
  lvalue = reusable_lvalue(p, lvalue, &setup);
  ek_node *const old = postfix ? ek_reusable(p, lvalue, &setup) : lvalue;
  ek_node *const change = ek_sequence(p->arena, setup, ek_assign(p, lvalue, ek_binary(p, op, old, value, at), at));
  return postfix ? ek_sequence(p->arena, change, old) : change;
}
