/* Complex arithmetic, in terms of the two parts. A real operand has no imaginary part, not a zero one, so signed zeros
 * and infinities come out as they do on the host. Products and quotients of two complex numbers are the library's. */
#include "frontend/parse/parser.h"

#include <complex.h>

typedef struct parts {
  ek_node *real, *imaginary; /* the second is NULL for a real number */
} parts;

static const ek_ctype *real_type_of(const ek_ctype *type) { return type->kind == EK_T_COMPLEX ? type->base : type; }

const ek_ctype *ek_arithmetic_type(ek_parser *p, const ek_ctype *a, const ek_ctype *b) {
  const ek_ctype *const real = ek_common_type(real_type_of(a), real_type_of(b));
  return a->kind == EK_T_COMPLEX || b->kind == EK_T_COMPLEX ? ek_derived(p->arena, EK_T_COMPLEX, real) : real;
}

ek_node *ek_make_complex(ek_parser *p, ek_node *real, ek_node *imaginary) {
  return ek_make(p->arena, EK_N_COMPLEX, ek_derived(p->arena, EK_T_COMPLEX, real->type), real->at, real, imaginary);
}

ek_node *ek_part_of(ek_parser *p, ek_node *number, int part, const ek_token *at) {
  if (ek_is_foreign(number->type)) return number;
  if (number->type->kind != EK_T_COMPLEX) {
    if (!ek_is_real(number->type)) ek_syntax_error(p, at, "this is no number.");
    if (!part) return number;
    ek_node *const zero = ek_convert(p, ek_integer(p->arena, ek_basic(EK_T_INT), 0, at), number->type);
    return ek_sequence(p->arena, number->has_effects ? ek_value_of(p, number) : NULL, zero);
  }
  if (number->kind == EK_N_COMPLEX && !number->has_effects) return number->child[part];
  const ek_ctype *const type = ek_qualified(p->arena, number->type->base, number->type->qualifiers);
  ek_node *const node = ek_make(p->arena, EK_N_PART, type, at, number);
  node->op = part;
  return node;
}

/* Each can be used several times, once `*setup` has run. */
static parts take_apart(ek_parser *p, ek_node *value, const ek_ctype *type, ek_node **setup) {
  value = ek_reusable(p, value, setup);
  if (value->type->kind != EK_T_COMPLEX) return (parts){ek_convert(p, value, type), NULL};
  ek_node *const whole = value->kind == EK_N_LOAD ? value->child[0] : value;
  return (parts){ek_convert(p, ek_part_of(p, whole, 0, value->at), type),
                 ek_convert(p, ek_part_of(p, whole, 1, value->at), type)};
}

static ek_node *or_zero(ek_parser *p, parts number) {
  return number.imaginary ? number.imaginary : ek_real_number(p->arena, number.real->type, 0, number.real->at);
}

ek_node *ek_convert_complex(ek_parser *p, ek_node *value, const ek_ctype *type) {
  const ek_token *const at = value->at;
  if (!ek_is_arithmetic(value->type) || !ek_is_arithmetic(type)) ek_syntax_error(p, at, "C has no such conversion.");
  if (type->kind == EK_T_BOOL)
    return ek_convert(p, ek_binary(p, EK_UNEQUAL, value, ek_integer(p->arena, ek_basic(EK_T_INT), 0, at), at), type);
  if (type->kind != EK_T_COMPLEX) return ek_convert(p, ek_part_of(p, value, 0, at), type);
  if (ek_compatible(value->type, type)) return value;
  ek_node *setup = NULL;
  const parts z = take_apart(p, value, type->base, &setup);
  ek_node *const result = ek_make_complex(p, z.real, or_zero(p, z));
  return ek_sequence(p->arena, setup, result);
}

/* GNU C's ~ is the conjugate. */
ek_node *ek_complex_unary(ek_parser *p, int op, ek_node *value, const ek_token *at) {
  if (op == '+') return value;
  ek_node *setup = NULL;
  const parts z = take_apart(p, value, value->type->base, &setup);
  ek_node *const real = op == '-' ? ek_unary(p, '-', z.real, at) : z.real;
  return ek_sequence(p->arena, setup, ek_make_complex(p, real, ek_unary(p, '-', z.imaginary, at)));
}

static ek_node *product_or_quotient(ek_parser *p, int op, parts x, parts y, const ek_token *at) {
  ek_node *four[] = {x.real, or_zero(p, x), y.real, y.imaginary};
  const ek_ctype *const type = x.real->type;
  bool is_constant = true;
  for (int i = 0; i < 4; i++) is_constant &= four[i]->kind == EK_N_NUMBER;
  if (is_constant) {
    long double _Complex a, b;
    __real__ a = four[0]->real, __imag__ a = four[1]->real;
    __real__ b = four[2]->real, __imag__ b = four[3]->real;
    const long double _Complex c = op == '*' ? a * b : a / b;
    return ek_make_complex(p, ek_real_number(p->arena, type, creall(c), at),
                           ek_real_number(p->arena, type, cimagl(c), at));
  }
  if (type->kind == EK_T_LONG_DOUBLE) return ek_make_complex(p, x.real, y.real); /* which is refused in its turn */
  const char *const name = ek_arena_printf(p->arena, "ek_complex_%s%s_", op == '*' ? "product" : "quotient",
                                           type->kind == EK_T_FLOAT ? "f" : "");
  return ek_call_library(p, name, (ek_node_list){four, 4, 4}, at);
}

static ek_node *combine(ek_parser *p, int op, parts x, parts y, const ek_token *at) {
  if (op == EK_EQUAL || op == EK_UNEQUAL)
    return ek_binary(p, op == EK_EQUAL ? EK_AND : EK_OR, ek_binary(p, op, x.real, y.real, at),
                     ek_binary(p, op, or_zero(p, x), or_zero(p, y), at), at);
  ek_node *imaginary;
  if (op == '+' || op == '-') {
    imaginary = !y.imaginary   ? x.imaginary
                : !x.imaginary ? ek_unary(p, op, y.imaginary, at)
                               : ek_binary(p, op, x.imaginary, y.imaginary, at);
  } else if (op != '*' && op != '/') {
    ek_syntax_error(p, at, "complex numbers have no order.");
  } else if (!y.imaginary) {
    imaginary = ek_binary(p, op, x.imaginary, y.real, at);
  } else if (!x.imaginary && op == '*') {
    imaginary = ek_binary(p, op, x.real, y.imaginary, at);
  } else {
    return product_or_quotient(p, op, x, y, at);
  }
  return ek_make_complex(p, ek_binary(p, op, x.real, y.real, at), imaginary);
}

ek_node *ek_complex_binary(ek_parser *p, int op, ek_node *left, ek_node *right, const ek_token *at) {
  const ek_ctype *const type = ek_arithmetic_type(p, left->type, right->type)->base;
  ek_node *setup = NULL;
  const parts x = take_apart(p, left, type, &setup), y = take_apart(p, right, type, &setup);
  ek_node *const result = combine(p, op, x, y, at);
  return ek_sequence(p->arena, setup, result);
}
