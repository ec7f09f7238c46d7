/* The arithmetic, logical and relational operators, with their operands converted as C converts them. */
#include "frontend/parse/literal.h"
#include "frontend/parse/parser.h"

static ek_node *operation(ek_parser *p, int op, const ek_ctype *type, ek_node *left, ek_node *right,
                          const ek_token *at) {
  ek_node *const node =
      ek_node_of(p->arena, right ? EK_N_BINARY : EK_N_UNARY, type, at, right ? 2 : 1, (ek_node *[]){left, right});
  node->op = op;
  return ek_wrapped(p, ek_fold(p->arena, node));
}

static _Noreturn void wrong_operands(ek_parser *p, const ek_token *at) {
  ek_syntax_error(p, at, "C has no '%s' for these types.", at->symbol->text);
}

static bool is_comparison(int op) {
  return ek_precedence(op) == ek_precedence('<') || op == EK_EQUAL || op == EK_UNEQUAL;
}

static bool is_zero(const ek_node *node) {
  return node->kind == EK_N_NUMBER && !ek_is_floating(node->type) && !node->integer;
}

ek_node *ek_unary(ek_parser *p, int op, ek_node *operand, const ek_token *at) {
  if (op == '!')
    return operation(p, op, operand->type->refusal ? operand->type : ek_basic(EK_T_INT), ek_condition_of(p, operand),
                     NULL, at);
  ek_node *const value = ek_value_of(p, operand);
  if (ek_is_foreign(value->type)) return op == '+' ? value : operation(p, op, value->type, value, NULL, at);
  if (value->type->kind == EK_T_COMPLEX) return ek_complex_unary(p, op, value, at);
  if (!(op == '~' ? ek_is_integer : ek_is_real)(value->type)) wrong_operands(p, at);
  ek_node *const promoted = ek_convert(p, value, ek_promoted(value->type));
  return op == '+' ? promoted : operation(p, op, promoted->type, promoted, NULL, at);
}

/* An operand that is never evaluated is dropped, and so is not judged. */
static ek_node *logical(ek_parser *p, int op, ek_node *left, ek_node *right, const ek_token *at) {
  const ek_ctype *const type = ek_basic(EK_T_INT);
  left = ek_condition_of(p, left);
  right = ek_condition_of(p, right);
  if (left->kind == EK_N_NUMBER && ek_is_true(left) == (op == EK_OR) && !right->has_labels)
    return ek_integer(p->arena, type, op == EK_OR, at);
  return operation(p, op,
                   left->type->refusal    ? left->type
                   : right->type->refusal ? right->type
                                          : type,
                   left, right, at);
}

/* Pointers. */

/* Whether C++ would take another step than C: over void, a function, an empty struct or a variable-length array. */
static bool steps_in_bytes(const ek_ctype *pointer) {
  const ek_ctype *const base = pointer->base;
  return !ek_is_complete(base) || ek_type_refusal(base) || ek_has_variable_size(base) || !ek_size_of(base);
}

static ek_node *as_bytes(ek_parser *p, ek_node *pointer) {
  return ek_convert(p, pointer, ek_derived(p->arena, EK_T_POINTER, ek_basic(EK_T_UCHAR)));
}

static ek_node *step_of(ek_parser *p, const ek_node *pointer, const ek_token *at) {
  return ek_convert(p, ek_size_node(p, pointer->type->base, at), ek_basic(EK_T_LONG));
}

static ek_node *displaced(ek_parser *p, int op, ek_node *pointer, ek_node *count, const ek_token *at) {
  const ek_ctype *const type = pointer->type;
  if (!ek_is_integer(count->type)) wrong_operands(p, at);
  if (steps_in_bytes(type)) {
    ek_node *const bytes = ek_binary(p, '*', ek_convert(p, count, ek_basic(EK_T_LONG)), step_of(p, pointer, at), at);
    return ek_convert(p, displaced(p, op, as_bytes(p, pointer), bytes, at), type);
  }
  if (count->type->kind >= EK_T_INT128) count = ek_convert(p, count, ek_basic(EK_T_LONG));
  /* An element's address stays one, which a static initialiser may need. */
  ek_node *const element = pointer->kind == EK_N_ADDRESS ? pointer->child[0] : NULL;
  if (element && element->kind == EK_N_SUBSCRIPT && element->child[1]->kind == EK_N_NUMBER &&
      count->kind == EK_N_NUMBER) {
    ek_node *const index = ek_binary(p, op, ek_convert(p, element->child[1], ek_basic(EK_T_LONG)),
                                     ek_convert(p, count, ek_basic(EK_T_LONG)), at);
    if (index->integer >= 0 && index->integer <= element->child[0]->type->length)
      return ek_address_of(p, ek_subscript(p, element->child[0], index, at));
  }
  return is_zero(count) ? pointer : operation(p, op, type, pointer, count, at);
}

static ek_node *with_pointer(ek_parser *p, int op, ek_node *left, ek_node *right, const ek_token *at) {
  const bool left_points = left->type->kind == EK_T_POINTER, right_points = right->type->kind == EK_T_POINTER;
  if (is_comparison(op)) {
    const ek_ctype *const type = left_points ? left->type : right->type;
    return operation(p, op, ek_basic(EK_T_INT), ek_convert(p, left, type), ek_convert(p, right, type), at);
  }
  if (op == '+') return left_points ? displaced(p, op, left, right, at) : displaced(p, op, right, left, at);
  if (op != '-' || !left_points) wrong_operands(p, at);
  if (!right_points) return displaced(p, op, left, right, at);
  if (!steps_in_bytes(left->type))
    return operation(p, op, ek_basic(EK_T_LONG), left, ek_convert(p, right, left->type), at);
  return ek_binary(p, '/', ek_binary(p, '-', as_bytes(p, left), as_bytes(p, right), at), step_of(p, left, at), at);
}

ek_node *ek_binary(ek_parser *p, int op, ek_node *left, ek_node *right, const ek_token *at) {
  if (op == EK_AND || op == EK_OR) return logical(p, op, left, right, at);
  left = ek_value_of(p, left);
  right = ek_value_of(p, right);
  const ek_ctype *const a = left->type, *const b = right->type;
  if (ek_is_foreign(a) || ek_is_foreign(b))
    return operation(p, op, a->refusal || !ek_is_foreign(b) ? a : b, left, right, at);
  if (!ek_is_scalar(a) || !ek_is_scalar(b)) wrong_operands(p, at);
  if (a->kind == EK_T_POINTER || b->kind == EK_T_POINTER) return with_pointer(p, op, left, right, at);

  const bool takes_floats = is_comparison(op) || op == '+' || op == '-' || op == '*' || op == '/';
  if (!takes_floats && (!ek_is_integer(a) || !ek_is_integer(b))) wrong_operands(p, at);
  if (a->kind == EK_T_COMPLEX || b->kind == EK_T_COMPLEX) return ek_complex_binary(p, op, left, right, at);
  if (op == EK_SHIFT_LEFT || op == EK_SHIFT_RIGHT)
    return operation(p, op, ek_promoted(a), ek_convert(p, left, ek_promoted(a)), ek_convert(p, right, ek_promoted(b)),
                     at);

  const ek_ctype *const type = ek_common_type(a, b);
  left = ek_convert(p, left, type);
  right = ek_convert(p, right, type);
  if ((op == '+' || op == '|') && (is_zero(left) || is_zero(right))) return is_zero(left) ? right : left;
  return operation(p, op, is_comparison(op) ? ek_basic(EK_T_INT) : type, left, right, at);
}

static const ek_ctype *common_pointer(ek_parser *p, const ek_node *a, const ek_node *b) {
  const bool a_is_null = is_zero(a) && (a->type->kind != EK_T_POINTER || a->type->base->kind == EK_T_VOID);
  const bool b_is_null = is_zero(b) && (b->type->kind != EK_T_POINTER || b->type->base->kind == EK_T_VOID);
  if (a->type->kind != EK_T_POINTER || (a_is_null && b->type->kind == EK_T_POINTER)) return b->type;
  if (b->type->kind != EK_T_POINTER || b_is_null) return a->type;
  const ek_ctype *const first = a->type->base, *const second = b->type->base;
  const ek_ctype *const base =
      second->kind == EK_T_VOID || !ek_is_complete(first) ? (first->kind == EK_T_VOID ? first : second) : first;
  return ek_derived(p->arena, EK_T_POINTER,
                    ek_qualified(p->arena, base, ek_qualifiers_of(first) | ek_qualifiers_of(second)));
}

static const ek_ctype *type_of_choice(ek_parser *p, const ek_node *yes, const ek_node *no) {
  const ek_ctype *const a = yes->type, *const b = no->type;
  if (a->kind == EK_T_VOID || b->kind == EK_T_VOID) return ek_basic(EK_T_VOID);
  if (ek_is_foreign(a) || ek_is_foreign(b)) return a->refusal || !ek_is_foreign(b) ? a : b;
  if (ek_is_arithmetic(a) && ek_is_arithmetic(b)) return ek_arithmetic_type(p, a, b);
  return a->kind == EK_T_POINTER || b->kind == EK_T_POINTER ? common_pointer(p, yes, no) : a;
}

ek_node *ek_choice(ek_parser *p, ek_node *condition, ek_node *yes, ek_node *no, const ek_token *at) {
  condition = ek_condition_of(p, condition);
  yes = ek_value_of(p, yes);
  no = ek_value_of(p, no);
  const ek_ctype *const type = type_of_choice(p, yes, no);
  if (!ek_is_foreign(type)) yes = ek_convert(p, yes, type), no = ek_convert(p, no, type);
  if (condition->kind == EK_N_NUMBER && !ek_is_foreign(type) && !yes->has_labels && !no->has_labels)
    return ek_is_true(condition) ? yes : no;
  return ek_make(p->arena, EK_N_CHOICE, type, at, condition, yes, no);
}
