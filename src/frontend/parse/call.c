/* Calls. A device compiler has no variadic functions, so the further arguments go in an array of 8-byte words, each
 * starting on a new word. The function gets its address as one more parameter, and a va_list is a pointer into it. */
#include "frontend/parse/parser.h"

static size_t bytes_for(const ek_ctype *type) { return (ek_size_of(type) + 7) / 8 * 8; }

static const ek_ctype *byte_pointer(ek_parser *p) { return ek_derived(p->arena, EK_T_POINTER, ek_basic(EK_T_UCHAR)); }

static ek_node *promoted_argument(ek_parser *p, ek_node *argument) {
  ek_node *const value = ek_value_of(p, argument);
  if (value->type->refusal) return ek_convert(p, value, ek_basic(EK_T_LONG));
  if (ek_is_foreign(value->type) || value->type->kind == EK_T_VOID)
    ek_syntax_error(p, value->at, "cast this argument to one of C's types first.");
  return ek_convert(p, value, value->type->kind == EK_T_FLOAT ? ek_basic(EK_T_DOUBLE) : ek_promoted(value->type));
}

/* The object of `type` at this byte of the array. One that is aligned to more than a word may be misaligned there. */
static ek_node *slot_at(ek_parser *p, ek_node *address, const ek_ctype *type, const ek_token *at) {
  ek_ctype *const loose = ek_variant_of(p->arena, type);
  loose->alignment = ek_alignment_of(type) > 8 ? 8 : 0;
  return ek_dereference(p, ek_convert(p, address, ek_derived(p->arena, EK_T_POINTER, loose)), at);
}

static ek_node *pack_rest(ek_parser *p, ek_node **values, size_t count, const ek_token *at) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++) size += bytes_for((values[i] = promoted_argument(p, values[i]))->type);
  if (!size) return ek_integer(p->arena, byte_pointer(p), 0, at);
  ek_cobject *const array = ek_temporary(p->arena, ek_array_of(p->arena, ek_basic(EK_T_ULONG), (int64_t)size / 8), at);
  ek_node *const start = ek_convert(p, ek_object_node(p->arena, array, at), byte_pointer(p)), *setup = NULL;
  for (size_t i = 0, offset = 0; i < count; offset += bytes_for(values[i++]->type)) {
    ek_node *const address = ek_binary(p, '+', start, ek_integer(p->arena, ek_basic(EK_T_ULONG), offset, at), at);
    setup = ek_within_limit(
        p, ek_sequence(p->arena, setup, ek_assign(p, slot_at(p, address, values[i]->type, at), values[i], at)));
  }
  return ek_sequence(p->arena, setup, start);
}

ek_node *ek_next_argument(ek_parser *p, ek_node *list, const ek_ctype *type, const ek_token *at) {
  (void)ek_size_node(p, type, at); /* which says why, if it is unknown */
  ek_node *const step = ek_integer(p->arena, ek_basic(EK_T_ULONG), bytes_for(type), at);
  return ek_value_of(p, slot_at(p, ek_binary(p, '-', ek_update(p, '+', list, step, false, at), step, at), type, at));
}

/* A device function may take a reference, so an lvalue is passed as it is. */
static ek_node *call_foreign(ek_parser *p, ek_node_list parts, const ek_token *at) {
  for (size_t i = 1; i < parts.count; i++) {
    ek_node *const argument = parts.at[i];
    const bool is_changeable = ek_is_lvalue(argument) && !ek_is_bit_field(argument) &&
                               argument->type->kind != EK_T_FUNCTION &&
                               !(ek_qualifiers_of(argument->type) & EK_CONST) &&
                               !(ek_variable_of(argument) && ek_variable_of(argument)->storage != EK_STORAGE_AUTO);
    if (is_changeable)
      ek_expose(argument);
    else
      parts.at[i] = ek_value_of(p, argument);
  }
  return ek_node_of(p->arena, EK_N_CALL, parts.at[0]->type, at, (int)parts.count, parts.at);
}

/* With no prototype, the arguments say what the function takes. */
static const ek_ctype *type_as_called(ek_parser *p, const ek_ctype *function, ek_node_list parts) {
  ek_ctype *const type = ek_variant_of(p->arena, ek_derived(p->arena, EK_T_FUNCTION, function->base));
  type->prototyped = true;
  for (size_t i = 1; i < parts.count; i++) {
    parts.at[i] = promoted_argument(p, parts.at[i]);
    ek_push(p->arena, type->parameters, ek_temporary(p->arena, parts.at[i]->type, parts.at[i]->at));
  }
  return type;
}

/* The device's own variadic functions, such as printf, are templates, which take their arguments one by one. A program
 * may have declared one for itself. Returns NULL for any other function. */
static ek_cobject *variadic_intrinsic(const ek_parser *p, const ek_node *callee) {
  const ek_cobject *const named = callee->kind == EK_N_OBJECT ? callee->object : NULL;
  if (!named || named->defined || named->type->kind != EK_T_FUNCTION) return NULL;
  ek_cobject *const own = ek_find_object(p->unit, named->name->text, true);
  return own && !own->defined && own->type->variadic && !named->name->overridden ? own : NULL;
}

ek_node *ek_call(ek_parser *p, ek_node *callee, ek_node_list arguments, const ek_token *at) {
  ek_cobject *const intrinsic = variadic_intrinsic(p, callee);
  if (intrinsic) callee = ek_object_node(p->arena, intrinsic, at);
  ek_node_list parts = {0};
  ek_push(p->arena, parts, callee = ek_value_of(p, callee));
  for (size_t i = 0; i < arguments.count; i++) ek_push(p->arena, parts, arguments.at[i]);
  if (ek_is_foreign(callee->type)) return call_foreign(p, parts, at);
  if (callee->type->kind != EK_T_POINTER || callee->type->base->kind != EK_T_FUNCTION)
    ek_syntax_error(p, at, "this is no function.");

  const ek_ctype *type = callee->type->base;
  if (!type->prototyped) {
    type = type_as_called(p, type, parts);
    if (callee->kind != EK_N_ADDRESS) parts.at[0] = ek_convert(p, callee, ek_derived(p->arena, EK_T_POINTER, type));
  }
  const size_t fixed = type->parameters.count;
  if (arguments.count < fixed || (arguments.count > fixed && !type->variadic))
    ek_syntax_error(p, at, "this call has %zu arguments for %zu parameters.", arguments.count, fixed);
  for (size_t i = 0; i < fixed; i++) parts.at[i + 1] = ek_convert(p, parts.at[i + 1], type->parameters.at[i]->type);
  for (size_t i = fixed + 1; intrinsic && i < parts.count; i++) parts.at[i] = promoted_argument(p, parts.at[i]);
  if (type->variadic && !intrinsic) {
    ek_node *const rest = pack_rest(p, parts.at + 1 + fixed, arguments.count - fixed, at);
    parts.count = 1 + fixed;
    ek_push(p->arena, parts, rest);
  }
  ek_node *const call = ek_node_of(p->arena, EK_N_CALL, type->base, at, (int)parts.count, parts.at);
  return p->in_static_initializer ? ek_fold_call(p->arena, call) : call;
}

ek_node *ek_call_library(ek_parser *p, const char *name, ek_node_list arguments, const ek_token *at) {
  ek_cobject *const function = ek_find_object(p->unit, name, true);
  if (!function) ek_syntax_error(p, at, "the device has no %s.", name);
  return ek_call(p, ek_object_node(p->arena, function, at), arguments, at);
}
