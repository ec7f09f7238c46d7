/* The built-ins that take types, or that must give constants. Every other __builtin_x is the library's x, or a function
 * or macro of that name in frontend/libc/. */
#include "frontend/parse/parser.h"

#include <math.h>

static void comma(ek_parser *p) { ek_expect(p, ',', "','"); }

static ek_node *int_node(ek_parser *p, int value, const ek_token *at) {
  return ek_integer(p->arena, ek_basic(EK_T_INT), value, at);
}

static ek_node *types_compatible(ek_parser *p, const ek_token *at) {
  const ek_ctype *const a = ek_unqualified(p->arena, ek_parse_type_name(p));
  comma(p);
  const ek_ctype *const b = ek_unqualified(p->arena, ek_parse_type_name(p));
  if (a->refusal || b->refusal) return ek_refused(p, a->refusal ? a->refusal : b->refusal, at);
  return int_node(p, ek_compatible(a, b), at);
}

static ek_node *choose_expression(ek_parser *p, const ek_token *at) {
  (void)at;
  const bool takes_first = ek_parse_constant(p);
  comma(p);
  ek_node *const first = ek_parse_assignment(p);
  comma(p);
  ek_node *const second = ek_parse_assignment(p);
  return takes_first ? first : second;
}

/* The numbers are GCC's. */
static ek_node *classify_type(ek_parser *p, const ek_token *at) {
  const ek_ctype *const type = ek_value_of(p, ek_parse_assignment(p))->type;
  if (type->refusal) return ek_refused(p, type->refusal, at);
  if (type->kind == EK_T_RECORD) return int_node(p, type->record->is_union ? 13 : 12, at);
  return int_node(p, ek_is_integer(type) ? 1 : ek_is_real(type) ? 8 : type->kind == EK_T_COMPLEX ? 9 : 5, at);
}

static ek_node *constant_p(ek_parser *p, const ek_token *at) {
  return int_node(p, ek_value_of(p, ek_parse_assignment(p))->kind == EK_N_NUMBER, at);
}

static ek_node *offset_of(ek_parser *p, const ek_token *at) {
  const ek_ctype *const pointer = ek_derived(p->arena, EK_T_POINTER, ek_parse_type_name(p));
  ek_node *part = ek_dereference(p, ek_integer(p->arena, pointer, 0, at), at);
  for (bool named = ek_accept(p, ','); named || ek_accept(p, '['); named = ek_accept(p, '.')) {
    part = named ? ek_select(p, part, ek_expect(p, EK_NAME, "a member's name"))
                 : ek_subscript(p, part, ek_parse_expression(p), at);
    if (!named) ek_expect(p, ']', "']'");
    ek_within_limit(p, part);
  }
  return ek_convert(p, ek_address_of(p, part), ek_basic(EK_T_ULONG));
}

static ek_node *complex_of(ek_parser *p, const ek_token *at) {
  ek_node *const real = ek_value_of(p, ek_parse_assignment(p));
  comma(p);
  if (real->type->refusal) ek_throw(p, real->type->refusal);
  if (!ek_is_floating(real->type)) ek_syntax_error(p, at, "the parts of a complex number are floating.");
  return ek_make_complex(p, real, ek_convert(p, ek_parse_assignment(p), real->type));
}

static ek_node *start_arguments(ek_parser *p, const ek_token *at) {
  ek_node *const list = ek_parse_assignment(p);
  if (ek_accept(p, ',')) (void)ek_parse_assignment(p);
  if (!p->body.function || !p->body.function->rest) ek_syntax_error(p, at, "va_start needs a variadic function.");
  return ek_assign(p, list, ek_object_node(p->arena, p->body.function->rest, at), at);
}

static ek_node *next_argument(ek_parser *p, const ek_token *at) {
  ek_node *const list = ek_parse_assignment(p);
  comma(p);
  return ek_next_argument(p, list, ek_parse_type_name(p), at);
}

/* The hint is passed on, unless the value is a constant. */
static ek_node *expect_value(ek_parser *p, const ek_token *at) {
  ek_node_list arguments = {0};
  do {
    ek_node *const argument = ek_convert(p, ek_parse_assignment(p), ek_basic(EK_T_LONG));
    ek_push(p->arena, arguments, argument);
  } while (ek_accept(p, ','));
  if (arguments.at[0]->kind == EK_N_NUMBER || arguments.count < 2 || arguments.at[1]->kind != EK_N_NUMBER)
    return arguments.at[0];
  arguments.count = 2;
  return ek_call_library(p, "__builtin_expect", arguments, at);
}

/* Infinities and NaNs, whose names end as those of the maths functions do. */
static ek_node *special_number(ek_parser *p, const ek_token *at) {
  const char *const name = at->symbol->text + strlen("__builtin_");
  const ek_ctype_kind kind = ek_among(name, "inff huge_valf nanf")   ? EK_T_FLOAT
                             : ek_among(name, "infl huge_vall nanl") ? EK_T_LONG_DOUBLE
                                                                     : EK_T_DOUBLE;
  if (name[0] == 'n') (void)ek_parse_assignment(p);
  return ek_real_number(p->arena, ek_basic(kind), name[0] == 'n' ? NAN : INFINITY, at);
}

/* The function that has the same name as a struct's tag. It is how the type of a map leads to its hash function. */
static ek_node *namesake(ek_parser *p, const ek_token *at) {
  const ek_ctype *const type = ek_parse_assignment(p)->type;
  if (type->refusal) return ek_refused(p, type->refusal, at);
  ek_cobject *const function = type->record && type->record->tag ? type->record->tag->object : NULL;
  if (!function) ek_syntax_error(p, at, "this is no map or set.");
  return ek_object_node(p->arena, function, at);
}

static const struct {
  const char *names;
  ek_node *(*parse_arguments)(ek_parser *p, const ek_token *at);
} builtins[] = {
    {"types_compatible_p", types_compatible},
    {"choose_expr", choose_expression},
    {"classify_type", classify_type},
    {"constant_p", constant_p},
    {"offsetof", offset_of},
    {"complex", complex_of},
    {"ek_namesake", namesake},
    {"va_start", start_arguments},
    {"va_arg", next_argument},
    {"expect expect_with_probability", expect_value},
    {"inf inff infl huge_val huge_valf huge_vall nan nanf nanl", special_number},
};

ek_node *ek_parse_builtin(ek_parser *p) {
  static const char prefix[] = "__builtin_";
  const ek_token *const at = p->next;
  if (strncmp(at->symbol->text, prefix, sizeof prefix - 1) != 0 || ek_code_of(at + 1) != '(') return NULL;
  for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++) {
    if (!ek_among(at->symbol->text + sizeof prefix - 1, builtins[i].names)) continue;
    p->next += 2;
    ek_node *const node = builtins[i].parse_arguments(p, at);
    ek_expect(p, ')', "')'");
    return node;
  }
  return NULL;
}
