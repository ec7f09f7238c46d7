/* Writing expressions, with only the parentheses that they need. */
#include "frontend/emit/writer.h"
#include "frontend/parse/literal.h"

#include <math.h>

const char *ek_object_name(ek_writer *w, ek_cobject *object) {
  if (object->storage != EK_STORAGE_AUTO) object = ek_definition_of(object);
  if (object->stamp.visit != w->program->visit || !object->stamp.name) {
    object->stamp = (ek_stamp){w->program->visit,
                               ek_fresh_name(w, object->type->kind == EK_T_FUNCTION ? 'f' : 'v', object->name), false};
    if (object->storage == EK_STORAGE_AUTO) ek_push(w->arena, w->locals, object);
  }
  if (!w->interleaves || object->storage != EK_STORAGE_AUTO) return object->stamp.name;
  return ek_arena_printf(w->arena, "%s[ek_k_]", object->stamp.name);
}

static const char *operator_text(ek_writer *w, int op) {
  static const char *const longer[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  return op >= EK_SHIFT_LEFT ? longer[op - EK_SHIFT_LEFT] : ek_arena_printf(w->arena, "%c", op);
}

static const char *type_of(ek_writer *w, const ek_node *node) { return ek_type_name(w, node->type, true); }

/* Numbers. */

static void write_floating(ek_writer *w, const ek_node *node) {
  const bool is_float = node->type->kind == EK_T_FLOAT;
  const double size = fabs((double)node->real);
  ek_write(w, "%s", signbit(node->real) ? "(-" : "");
  if (isfinite(size))
    ek_write(w, "%a%s", size, is_float ? "F" : "");
  else
    ek_write(w, "%s%s", isnan(size) ? "EK_NAN" : "EK_INF", is_float ? "F_" : "_");
  ek_write(w, "%s", signbit(node->real) ? ")" : "");
}

static void write_integer(ek_writer *w, const ek_node *node) {
  static const char *const suffixes[] = {[EK_T_INT] = "",     [EK_T_UINT] = "U",   [EK_T_LONG] = "L",
                                         [EK_T_ULONG] = "UL", [EK_T_LLONG] = "LL", [EK_T_ULLONG] = "ULL"};
  const ek_ctype_kind kind = node->type->kind;
  const ek_unsigned_wide bits = (ek_unsigned_wide)node->integer;
  const unsigned long long low = (unsigned long long)bits;
  if (kind == EK_T_INT128 || kind == EK_T_UINT128)
    ek_write(w, "((%s)((unsigned __int128)%lluULL << 64 | %lluULL))", type_of(w, node),
             (unsigned long long)(bits >> 64), low);
  else if (kind == EK_T_POINTER && !low)
    ek_write(w, "((%s)nullptr)", type_of(w, node));
  else if (kind < EK_T_INT || kind == EK_T_POINTER)
    ek_write(w, "((%s)%lldL)", type_of(w, node), (long long)low);
  else if (node->integer >= 0)
    ek_write(w, "%llu%s", low, suffixes[kind]);
  else /* the least value has no positive twin */
    ek_write(w, "(-%llu%s - 1)", ~low, suffixes[kind]);
}

/* Lvalues. */

static bool is_misaligned(const ek_node *lvalue) {
  for (; ek_is_part(lvalue); lvalue = lvalue->child[0])
    if (lvalue->kind == EK_N_MEMBER && lvalue->child[0]->type->record->is_packed) return true;
  return lvalue->kind == EK_N_DEREF && ek_alignment_of(lvalue->type) < ek_natural_alignment(lvalue->type);
}

static bool is_volatile_access(const ek_node *lvalue) {
  return lvalue->type->qualifiers & EK_VOLATILE && (ek_is_real(lvalue->type) || lvalue->type->kind == EK_T_POINTER) &&
         !ek_is_bit_field(lvalue) && !is_misaligned(lvalue) && ek_is_lvalue(ek_whole_of(lvalue));
}

static void write_access(ek_writer *w, const ek_node *lvalue, int binding) {
  if (!is_volatile_access(lvalue)) {
    ek_write_expression(w, lvalue, binding);
    return;
  }
  ek_write(w, "(*(%s volatile *)&", type_of(w, lvalue));
  ek_write_expression(w, lvalue, EK_OPERAND);
  ek_write(w, ")");
}

/* A variable from another file has that file's types, and so may one that was declared with no length. */
static void write_object(ek_writer *w, const ek_node *node) {
  const ek_cobject *const object =
      node->object->storage == EK_STORAGE_AUTO ? node->object : ek_definition_of(node->object);
  const char *const name = ek_object_name(w, node->object);
  if (object->type == node->type || object->type->kind == EK_T_FUNCTION ||
      !strcmp(type_of(w, node), ek_type_name(w, object->type, true)))
    ek_write(w, "%s", name);
  else
    ek_write(w, "(*(%s *)&%s)", type_of(w, node), name);
}

static void write_dereference(ek_writer *w, const ek_node *node) {
  const ek_node *const pointer = node->child[0];
  const char *const type = type_of(w, node);
  if (!ek_is_foreign(node->type) && is_misaligned(node)) {
    ek_write(w, "((ek_unaligned_<%s> *)", type);
    ek_write_expression(w, pointer, EK_OPERAND);
    ek_write(w, ")->value");
  } else if (pointer->kind == EK_N_BINARY && pointer->op == '+' && !ek_is_foreign(node->type)) {
    ek_write_expression(w, pointer->child[0], EK_POSTFIX_OPERAND);
    ek_write(w, "[");
    ek_write_expression(w, pointer->child[1], EK_ARGUMENT);
    ek_write(w, "]");
  } else {
    ek_write(w, "(*");
    ek_write_expression(w, pointer, EK_OPERAND);
    ek_write(w, ")");
  }
}

static void write_member(ek_writer *w, const ek_node *node) {
  const ek_node *const whole = node->child[0];
  const bool has_no_size = !node->member->is_bit_field && !ek_size_of(node->type);
  (void)type_of(w, whole);
  if (has_no_size) ek_write(w, "(*(%s *)((char *)&", type_of(w, node));
  ek_write_expression(w, whole, EK_POSTFIX_OPERAND);
  if (has_no_size)
    ek_write(w, " + %zu))", node->member->offset);
  else
    ek_write(w, ".%s", ek_member_name(w, whole->type->record, node->member));
}

/* Calls. */

void ek_write_exactly(ek_writer *w, const ek_node *node) {
  const ek_ctype *const type = node->type;
  const bool is_text = type->kind == EK_T_POINTER && type->base->plain_char;
  const bool is_cast = is_text || (!ek_is_lvalue(node) && ek_is_integer(type) && node->kind != EK_N_NUMBER);
  if (is_cast) ek_write(w, "(%s)", is_text ? "char *" : type_of(w, node));
  ek_write_expression(w, node, is_cast ? EK_OPERAND : EK_ARGUMENT);
}

/* Opens a conversion between what a declaration says and what the definition does, if they differ. Returns what closes
 * it. */
static const char *open_bridge(ek_writer *w, const ek_ctype *from, const ek_ctype *to) {
  const char *const name = ek_type_name(w, to, true);
  if (from->kind == EK_T_VOID || strcmp(ek_type_name(w, from, true), name) == 0) return "";
  ek_write(w, to->kind == EK_T_RECORD ? "(ek_recast_<%s>(" : "((%s)(", name);
  return "))";
}

static void write_call(ek_writer *w, const ek_node *node) {
  ek_cobject *const callee = ek_callee_of(node) ? ek_definition_of(ek_callee_of(node)) : NULL;
  const bool is_native = callee ? ek_is_intrinsic(callee) : ek_is_foreign(node->type);
  const char *const closing = callee ? open_bridge(w, callee->type->base, node->type) : ((void)type_of(w, node), "");
  if (callee)
    ek_write(w, "%s%s", is_native ? "::" : "", is_native ? callee->name->text : ek_object_name(w, callee));
  else
    ek_write_expression(w, node->child[0], EK_POSTFIX_OPERAND);
  ek_write(w, "(");
  for (int i = 1; i < node->count; i++) {
    const ek_node *const argument = node->child[i];
    const bool has_parameter = callee && (size_t)i <= callee->type->parameters.count;
    const ek_ctype *const parameter = has_parameter ? callee->type->parameters.at[i - 1]->type : argument->type;
    const bool is_text = is_native && parameter->kind == EK_T_POINTER && parameter->base->plain_char;
    ek_write(w, "%s", i > 1 ? ", " : "");
    const char *const end = is_text ? "" : open_bridge(w, argument->type, parameter);
    if (is_native)
      ek_write_exactly(w, argument);
    else
      ek_write_expression(w, argument, EK_ARGUMENT);
    ek_write(w, "%s", end);
  }
  ek_write(w, ")%s", closing);
}

/* Operators. */

/* What a node is written as: a cast that changes nothing is left out, and so is a plain load. */
static const ek_node *essence_of(ek_writer *w, const ek_node *node) {
  while (node->kind == EK_N_CAST && node->type->kind == EK_T_POINTER && node->child[0]->type->kind == EK_T_POINTER &&
         strcmp(type_of(w, node), type_of(w, node->child[0])) == 0)
    node = node->child[0];
  return node;
}

static int binding_of(const ek_node *node) {
  switch (node->kind) {
  case EK_N_COMMA: return EK_ANY_EXPRESSION;
  case EK_N_CHOICE:
  case EK_N_UPDATE: return EK_ARGUMENT;
  case EK_N_ASSIGN: return ek_is_bit_field(node->child[0]) ? EK_OPERAND : EK_ARGUMENT;
  case EK_N_BINARY: return EK_ARGUMENT + ek_precedence(node->op);
  case EK_N_LOAD: return ek_is_bit_field(node->child[0]) ? EK_OPERAND : EK_POSTFIX_OPERAND;
  case EK_N_CLEAR:
  case EK_N_ADDRESS:
  case EK_N_CAST:
  case EK_N_UNARY: return EK_OPERAND;
  default: return EK_POSTFIX_OPERAND;
  }
}

static void write_list(ek_writer *w, const ek_node *node) {
  for (int i = 0; i < node->count; i++) {
    ek_write(w, "%s", i ? ", " : "");
    ek_write_expression(w, node->child[i], EK_ARGUMENT);
  }
}

/* Which child of a floating-point sum or difference is a product to fuse into it, or -1. */
static int fused_child(const ek_node *node) {
  if ((node->op != '+' && node->op != '-') || !ek_is_floating(node->type)) return -1;
  const ek_node *const first = node->child[0];
  if (node->kind == EK_N_UPDATE && (is_misaligned(first) || is_volatile_access(first))) return -1;
  for (int i = 0; i < 2; i++) {
    const ek_node *const child = node->child[i];
    if (child->kind == EK_N_BINARY && child->op == '*' && child->type->kind == node->type->kind) return i;
  }
  return -1;
}

static void write_operand(ek_writer *w, const ek_node *node, int i, int binding) {
  if (i != fused_child(node)) {
    ek_write_expression(w, node->child[i], binding);
    return;
  }
  ek_write(w, "::ek_product_(");
  write_list(w, node->child[i]);
  ek_write(w, ")");
}

/* C++ gives a bit-field its declared type, and C the promoted one. */
static void write_assignment(ek_writer *w, const ek_node *node) {
  const bool is_cast = node->kind == EK_N_ASSIGN && ek_is_bit_field(node->child[0]);
  if (is_cast) ek_write(w, "(%s)(", type_of(w, node));
  write_access(w, node->child[0], EK_OPERAND);
  if (node->kind == EK_N_POSTFIX) {
    ek_write(w, "%c%c", node->op, node->op);
    return;
  }
  ek_write(w, " %s= ", node->kind == EK_N_UPDATE ? operator_text(w, node->op) : "");
  write_operand(w, node, 1, EK_ARGUMENT);
  if (is_cast) ek_write(w, ")");
}

static void write_unbracketed(ek_writer *w, const ek_node *node) {
  const ek_node *const first = node->count ? node->child[0] : node;
  /* Arithmetic on a pointer needs the size of what it points to. */
  if (node->count && first->type->kind == EK_T_POINTER && (node->op == '+' || node->op == '-'))
    (void)ek_type_name(w, first->type->base, true);
  switch (node->kind) {
  case EK_N_OBJECT: write_object(w, node); break;
  case EK_N_DEREF: write_dereference(w, node); break;
  case EK_N_MEMBER: write_member(w, node); break;
  case EK_N_NUMBER: (ek_is_floating(node->type) ? write_floating : write_integer)(w, node); break;
  case EK_N_COMMA: write_list(w, node); break;
  case EK_N_CALL: write_call(w, node); break;
  case EK_N_ASSIGN:
  case EK_N_UPDATE:
  case EK_N_POSTFIX: write_assignment(w, node); break;
  case EK_N_FUNCTOR: ek_write(w, "ek_functor_<%s>()", ek_object_name(w, ek_callee_of(node))); break;
  case EK_N_SUBSCRIPT:
    ek_write_expression(w, first, EK_POSTFIX_OPERAND);
    ek_write(w, "[");
    ek_write_expression(w, node->child[1], EK_ARGUMENT);
    ek_write(w, "]");
    break;
  case EK_N_PART:
    ek_write_expression(w, first, EK_POSTFIX_OPERAND);
    ek_write(w, "%s", node->op ? ".ek_imag_" : ".ek_real_");
    break;
  case EK_N_FOREIGN:
    if (node->count) ek_write_expression(w, first, EK_POSTFIX_OPERAND);
    ek_write(w, "%s%s", node->count ? "." : "::", node->text);
    break;
  case EK_N_COMPLEX:
    ek_write(w, "%s{", type_of(w, node));
    write_list(w, node);
    ek_write(w, "}");
    break;
  case EK_N_LOAD:
    if (ek_is_bit_field(first)) ek_write(w, "(%s)", type_of(w, node));
    write_access(w, first, EK_POSTFIX_OPERAND);
    break;
  case EK_N_ADDRESS: /* the cast drops the const that a static variable keeps */
    if (ek_variable_of(first) && ek_variable_of(first)->storage != EK_STORAGE_AUTO)
      ek_write(w, "(%s)", type_of(w, node));
    ek_write(w, "&");
    ek_write_expression(w, first, EK_POSTFIX_OPERAND);
    break;
  case EK_N_CAST:
    ek_write(w, "(%s)", type_of(w, node));
    ek_write_expression(w, first, EK_OPERAND);
    break;
  case EK_N_UNARY:
    ek_write(w, "%c", node->op);
    ek_write_expression(w, first, first->kind == EK_N_UNARY ? EK_POSTFIX_OPERAND : EK_OPERAND);
    break;
  case EK_N_BINARY:
    write_operand(w, node, 0, binding_of(node));
    ek_write(w, " %s ", operator_text(w, node->op));
    write_operand(w, node, 1, binding_of(node) + 1);
    break;
  case EK_N_CHOICE:
    ek_write_expression(w, first, EK_ARGUMENT + 1);
    ek_write(w, " ? ");
    ek_write_expression(w, node->child[1], EK_ARGUMENT);
    ek_write(w, " : ");
    ek_write_expression(w, node->child[2], EK_ARGUMENT);
    break;
  default:
    ek_write(w, "(void)::memset(&");
    ek_write_expression(w, first, EK_POSTFIX_OPERAND);
    ek_write(w, ", 0, %zu)", ek_size_of(first->type));
  }
}

void ek_write_expression(ek_writer *w, const ek_node *node, int binding) {
  node = essence_of(w, node);
  const bool is_bracketed = binding_of(node) < binding;
  if (is_bracketed) ek_write(w, "(");
  write_unbracketed(w, node);
  if (is_bracketed) ek_write(w, ")");
}
