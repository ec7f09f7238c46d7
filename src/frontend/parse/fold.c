/* Constant folding. The front end runs on the host, so its own arithmetic is the host's. Whatever C leaves undefined,
 * such as a division by zero, is left for the device compiler. */
#include "frontend/parse/parser.h"

#include <math.h>

ek_node *ek_real_number(ek_arena *arena, const ek_ctype *type, long double value, const ek_token *at) {
  ek_node *const node = ek_node_of(arena, EK_N_NUMBER, type, at, 0, NULL);
  node->real = type->kind == EK_T_FLOAT ? (float)value : type->kind == EK_T_DOUBLE ? (double)value : value;
  return node;
}

bool ek_is_true(const ek_node *number) {
  return ek_is_floating(number->type) ? number->real != 0 : number->integer != 0;
}

static ek_node *fold_cast(ek_arena *arena, ek_node *node, const ek_node *from) {
  const ek_ctype *const type = node->type;
  const bool from_signed = ek_is_signed(from->type);
  if (type->kind == EK_T_BOOL) return ek_integer(arena, type, ek_is_true(from), node->at);
  if (!ek_is_floating(from->type)) {
    if (!ek_is_floating(type)) return ek_integer(arena, type, from->integer, node->at);
    return ek_real_number(
        arena, type, from_signed ? (long double)from->integer : (long double)(ek_unsigned_wide)from->integer, node->at);
  }
  if (ek_is_floating(type)) return ek_real_number(arena, type, from->real, node->at);
  const long double whole = truncl(from->real), limit = ldexpl(1, ek_precision_of(type) - ek_is_signed(type));
  if (!(whole < limit && whole >= (ek_is_signed(type) ? -limit : 0))) return node;
  return ek_integer(arena, type, whole < 0 ? (ek_wide)whole : (ek_wide)(ek_unsigned_wide)whole, node->at);
}

static ek_node *fold_unary(ek_arena *arena, const ek_node *node, const ek_node *operand) {
  if (node->op == '!') return ek_integer(arena, node->type, !ek_is_true(operand), node->at);
  if (ek_is_floating(node->type)) return ek_real_number(arena, node->type, -operand->real, node->at);
  const ek_unsigned_wide bits = (ek_unsigned_wide)operand->integer;
  return ek_integer(arena, node->type, (ek_wide)(node->op == '-' ? -bits : ~bits), node->at);
}

/* Returns 0 or 1, or -1 for an operator that gives no truth value. */
static int fold_relation(int op, const ek_node *a, const ek_node *b) {
  bool below, above, same;
  if (ek_is_floating(a->type)) {
    below = a->real<b->real, above = a->real> b->real, same = a->real == b->real;
  } else {
    same = a->integer == b->integer;
    below =
        ek_is_signed(a->type) ? a->integer < b->integer : (ek_unsigned_wide)a->integer < (ek_unsigned_wide)b->integer;
    above = !same && !below;
  }
  switch (op) {
  case EK_AND: return ek_is_true(a) && ek_is_true(b);
  case EK_OR: return ek_is_true(a) || ek_is_true(b);
  case '<': return below;
  case '>': return above;
  case EK_AT_MOST: return below || same;
  case EK_AT_LEAST: return above || same;
  case EK_EQUAL: return same;
  case EK_UNEQUAL: return !same;
  default: return -1;
  }
}

#define ARITHMETIC(op, a, b) ((op) == '+' ? (a) + (b) : (op) == '-' ? (a) - (b) : (op) == '*' ? (a) * (b) : (a) / (b))

/* Each type is computed in itself, so that the result is rounded once. */
static ek_node *fold_floating(ek_arena *arena, const ek_node *node, long double a, long double b) {
  const ek_ctype_kind kind = node->type->kind;
  long double result = kind == EK_T_FLOAT    ? ARITHMETIC(node->op, (float)a, (float)b)
                       : kind == EK_T_DOUBLE ? ARITHMETIC(node->op, (double)a, (double)b)
                                             : ARITHMETIC(node->op, a, b);
  return ek_real_number(arena, node->type, isnan(result) && !isnan(a) && !isnan(b) ? NAN : result, node->at);
}

static ek_node *fold_integers(ek_arena *arena, ek_node *node, ek_wide left, ek_wide right) {
  const ek_ctype *const type = node->type, *const operand = node->child[0]->type;
  const bool is_signed = ek_is_signed(type);
  const ek_unsigned_wide a = (ek_unsigned_wide)left;
  ek_unsigned_wide b = (ek_unsigned_wide)right, result;
  if (type->kind == EK_T_POINTER) b *= ek_size_of(type->base);
  if ((node->op == '/' || node->op == '%') && !b) return node;
  if ((node->op == EK_SHIFT_LEFT || node->op == EK_SHIFT_RIGHT) && b >= (unsigned)ek_precision_of(type)) return node;
  switch (node->op) {
  case '+': result = a + b; break;
  case '-':
    result = operand->kind == EK_T_POINTER && type != operand
                 ? (ek_unsigned_wide)((left - right) / (ek_wide)ek_size_of(operand->base))
                 : a - b;
    break;
  case '*': result = a * b; break;
  case '/': result = !is_signed ? a / b : right == -1 ? -a : (ek_unsigned_wide)(left / right); break;
  case '%': result = !is_signed ? a % b : right == -1 ? 0 : (ek_unsigned_wide)(left % right); break;
  case '&': result = a & b; break;
  case '|': result = a | b; break;
  case '^': result = a ^ b; break;
  case EK_SHIFT_LEFT: result = a << b; break;
  default: result = is_signed ? (ek_unsigned_wide)(left >> b) : a >> b;
  }
  return ek_integer(arena, type, (ek_wide)result, node->at);
}

static bool has_numbers_from(const ek_node *node, int first) {
  for (int i = first; i < node->count; i++)
    if (node->child[i]->kind != EK_N_NUMBER) return false;
  return ek_is_scalar(node->type);
}

ek_node *ek_fold(ek_arena *arena, ek_node *node) {
  if (!has_numbers_from(node, 0)) return node;
  const ek_node *const a = node->child[0], *const b = node->child[node->count - 1];
  if (node->kind == EK_N_CAST) return fold_cast(arena, node, a);
  if (node->kind == EK_N_UNARY) return fold_unary(arena, node, a);
  const int holds = fold_relation(node->op, a, b);
  if (holds >= 0) return ek_integer(arena, node->type, holds, node->at);
  return ek_is_floating(node->type) ? fold_floating(arena, node, a->real, b->real)
                                    : fold_integers(arena, node, a->integer, b->integer);
}

/* GCC takes these calls as constants, and rounds them correctly. Computing in long double all but always agrees. */
ek_node *ek_fold_call(ek_arena *arena, ek_node *call) {
#define UNARY(name) \
  { #name " " #name "f", name##l, NULL }
#define BINARY(name) \
  { #name " " #name "f", NULL, name##l }
  static const struct {
    const char *names;
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
  } functions[] = {UNARY(sqrt),   UNARY(cbrt),   UNARY(exp),   UNARY(exp2),  UNARY(log),    UNARY(log2),
                   UNARY(log10),  UNARY(sin),    UNARY(cos),   UNARY(tan),   UNARY(asin),   UNARY(acos),
                   UNARY(atan),   UNARY(sinh),   UNARY(cosh),  UNARY(tanh),  UNARY(fabs),   UNARY(floor),
                   UNARY(ceil),   UNARY(round),  UNARY(trunc), UNARY(erf),   UNARY(tgamma), BINARY(pow),
                   BINARY(atan2), BINARY(hypot), BINARY(fmin), BINARY(fmax), BINARY(fmod)};
  const ek_cobject *const function = ek_callee_of(call);
  if (!function || !function->library || !ek_is_floating(call->type) || !has_numbers_from(call, 1)) return call;
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    if (!ek_among(function->name->text, functions[i].names)) continue;
    const long double x = call->child[1]->real, y = call->child[call->count - 1]->real;
    return ek_real_number(arena, call->type, functions[i].unary ? functions[i].unary(x) : functions[i].binary(x, y),
                          call->at);
  }
  return call;
}
