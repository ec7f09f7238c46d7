/* The parser: recursive descent, with a function for each rule of the grammar. It resolves names and types as it goes.
 *
 * The host's compiler has accepted the text, so the parser does not police C's constraints. What it cannot read is
 * nearly always due to a name from outside the regions. Such a name gets a foreign type that carries the refusal, and
 * the type spreads to whatever is computed from it, with no further complaint. A true syntax error jumps to the end of
 * the statement or declaration. */
#ifndef EK_FRONTEND_PARSER_H
#define EK_FRONTEND_PARSER_H

#include "frontend/parse/tree.h"

/* One meaning of a name. With no object and no constant, it is a typedef or a tag. */
typedef struct ek_binding {
  struct ek_binding *hidden; /* by this one */
  struct ek_binding **slot;  /* in the symbol */
  int scope;                 /* 0 at file scope */
  bool is_tag;
  const ek_ctype *type;
  ek_cobject *object; /* for a variable-length array of `type`, the pointer to it */
  ek_node *constant;
} ek_binding;

typedef struct ek_switch {
  const ek_ctype *type;
  ek_node_list ranges; /* the two ends of each "case a ... b" */
} ek_switch;

/* What changes from one function's body to another's. */
typedef struct ek_body_state {
  ek_cobject *function;
  ek_label *exit, *next;
  ek_switch *cases;
  EK_LIST(ek_symbol *) labels;
} ek_body_state;

typedef struct ek_parser {
  ek_unit *unit;
  ek_arena *arena;
  const ek_token *next;
  bool library; /* this is in one of Einkorn's headers, which do not see the user's names */
  int scope, depth;
  EK_LIST(ek_binding *) bindings; /* those of the open blocks, or of this declaration at file scope */
  EK_LIST(ek_record *) records;   /* defined in this declaration */
  ek_node *bounds;                /* computes the lengths of the variable arrays that were declared just now */
  bool in_static_initializer;
  size_t repeats; /* elements that range designators have stood for */
  ek_body_state body;

  const ek_refusal *refusals; /* of this declaration or body */
  const ek_refusal *error;
  jmp_buf *recover;
} ek_parser;

typedef struct ek_attributes {
  size_t alignment;
  bool packed, transparent, always_inline, never_inline, weak, global;
  const ek_refusal *refusal; /* for one that changes the meaning, and that the device lacks */
} ek_attributes;

typedef struct ek_specifiers {
  const ek_ctype *type; /* NULL if it is to be inferred */
  unsigned qualifiers;
  bool is_typedef, is_static, is_extern, is_inline, is_thread_local;
  ek_attributes attributes;
} ek_specifiers;

typedef struct ek_declarator {
  const ek_token *name; /* NULL if it is abstract */
  const ek_ctype *type;
  ek_attributes attributes;
} ek_declarator;

/* parser.c: tokens, errors and scopes. */

static inline bool ek_at_code(const ek_parser *p, int code) { return ek_code_of(p->next) == code; }

static inline bool ek_accept(ek_parser *p, int code) {
  const bool found = ek_at_code(p, code);
  p->next += found;
  return found;
}

const ek_token *ek_expect(ek_parser *p, int code, const char *what);

_Noreturn void ek_throw(ek_parser *p, const ek_refusal *refusal);
#define ek_syntax_error(p, token, ...) ek_throw(p, ek_refusal_for((p)->unit, token, __VA_ARGS__))

/* Runs `rule`, and returns NULL. After a syntax error it returns that, with the scopes as they were before. */
const ek_refusal *ek_attempt(ek_parser *p, void (*rule)(ek_parser *p, void *context), void *context);

/* Adds to p->refusals what these tokens carry, and then `error`, which may be NULL, unless they explain it. */
void ek_collect_refusals(ek_parser *p, const ek_token *begin, const ek_token *end, const ek_refusal *error);

/* Around each rule that can lead back to itself. */
void ek_descend(ek_parser *p);
static inline void ek_ascend(ek_parser *p) { p->depth--; }

/* Returns the node, unless it is too deep. */
ek_node *ek_within_limit(ek_parser *p, ek_node *node);

void ek_open_scope(ek_parser *p);
void ek_close_scope(ek_parser *p);
ek_binding *ek_bind(ek_parser *p, ek_symbol *name, bool is_tag);
ek_binding *ek_look_up(const ek_parser *p, const ek_symbol *name, bool is_tag);

/* The binding, if the innermost scope has one. */
ek_binding *ek_look_up_here(const ek_parser *p, const ek_symbol *name, bool is_tag);

/* Why a name has no declaration, and what to do. */
const ek_refusal *ek_undeclared(ek_parser *p, const ek_token *name);

/* Takes p->bounds, which may be NULL. */
ek_node *ek_take_bounds(ek_parser *p);

/* specifier.c */

/* Whether a type starts at `token`. An undeclared name does if what follows it leaves no other reading. */
bool ek_starts_type(const ek_parser *p, const ek_token *token);

ek_specifiers ek_parse_specifiers(ek_parser *p);
void ek_parse_attributes(ek_parser *p, ek_attributes *attributes);
unsigned ek_parse_qualifiers(ek_parser *p, ek_attributes *attributes);
const ek_ctype *ek_bit_precise(ek_parser *p, int bits, bool is_unsigned);

/* record.c */

const ek_ctype *ek_parse_record(ek_parser *p);
const ek_ctype *ek_parse_enum(ek_parser *p);

/* declarator.c */

ek_declarator ek_parse_declarator(ek_parser *p, const ek_ctype *base, ek_attributes attributes);
const ek_ctype *ek_parse_type_name(ek_parser *p);

/* From the '(' to the ')'. */
const ek_ctype *ek_parse_parameters(ek_parser *p, const ek_ctype *result);

/* An array as a pointer, and likewise a function. */
const ek_ctype *ek_parameter_type(ek_parser *p, const ek_ctype *declared);

/* declaration.c */

/* In a block, appends what runs when it is reached. */
void ek_parse_declaration(ek_parser *p, ek_node_list *statements);
void ek_parse_static_assert(ek_parser *p);
ek_cobject *ek_new_object(ek_parser *p, const ek_token *name, const ek_ctype *type, ek_storage storage);

/* initializer.c */

/* Reads an initialiser, and completes the object's type if it is an array of unknown length. For an automatic object,
 * returns the assignments. */
ek_node *ek_parse_initializer(ek_parser *p, ek_cobject *object);
ek_node *ek_initialize(ek_parser *p, ek_cobject *object, ek_node *value);

/* The initialiser of a const lvalue, if it is known, and otherwise NULL. */
const ek_initializer *ek_initializer_of(const ek_node *lvalue);

/* statement.c */

/* From the '{' to the '}', with the parameters in scope. */
void ek_parse_function(ek_parser *p, ek_cobject *function);

/* From the '{' to the '}'. */
ek_node *ek_parse_statement_expression(ek_parser *p);

/* expression.c */

ek_node *ek_parse_expression(ek_parser *p);
ek_node *ek_parse_assignment(ek_parser *p);
ek_node *ek_parse_conditional(ek_parser *p);
ek_node *ek_parse_binary(ek_parser *p, int lowest_precedence);
int64_t ek_parse_constant(ek_parser *p);

/* The value as a NUMBER of an integer type. */
ek_node *ek_require_constant(ek_parser *p, ek_node *node);

/* primary.c */

ek_node *ek_parse_primary(ek_parser *p);

/* Adjacent string literals, as one. */
ek_cobject *ek_parse_string(ek_parser *p);

/* builtin.c */

/* Reads the call, if the name at p->next is that of a built-in which no function could stand for. Otherwise NULL. */
ek_node *ek_parse_builtin(ek_parser *p);

/* conversion.c: these take lvalues as well as values. */

ek_node *ek_value_of(ek_parser *p, ek_node *node);
ek_node *ek_convert(ek_parser *p, ek_node *node, const ek_ctype *type);
ek_node *ek_condition_of(ek_parser *p, ek_node *node);

/* Brings the result of arithmetic back within the `bits` of its type. */
ek_node *ek_wrapped(ek_parser *p, ek_node *node);

/* The type of an lvalue's value. */
const ek_ctype *ek_value_type(ek_parser *p, const ek_node *lvalue);

/* A value that can be used several times. What must run before that is appended to `*setup`. */
ek_node *ek_reusable(ek_parser *p, ek_node *node, ek_node **setup);

ek_node *ek_refused(ek_parser *p, const ek_refusal *refusal, const ek_token *at);

/* access.c */

ek_node *ek_address_of(ek_parser *p, ek_node *lvalue);
ek_node *ek_dereference(ek_parser *p, ek_node *pointer, const ek_token *at);
ek_node *ek_subscript(ek_parser *p, ek_node *array, ek_node *index, const ek_token *at);
ek_node *ek_member_of(ek_parser *p, ek_node *record, const ek_member *member, const ek_token *at);
ek_node *ek_select(ek_parser *p, ek_node *record, const ek_token *name);
ek_node *ek_size_node(ek_parser *p, const ek_ctype *type, const ek_token *at);
ek_node *ek_assign(ek_parser *p, ek_node *lvalue, ek_node *value, const ek_token *at);
ek_node *ek_update(ek_parser *p, int op, ek_node *lvalue, ek_node *value, bool postfix, const ek_token *at);

/* Notes that code which the front end cannot see may do anything with this lvalue. */
void ek_expose(ek_node *lvalue);

/* operator.c */

ek_node *ek_unary(ek_parser *p, int op, ek_node *operand, const ek_token *at);
ek_node *ek_binary(ek_parser *p, int op, ek_node *left, ek_node *right, const ek_token *at);
ek_node *ek_choice(ek_parser *p, ek_node *condition, ek_node *yes, ek_node *no, const ek_token *at);

/* call.c */

ek_node *ek_call(ek_parser *p, ek_node *callee, ek_node_list arguments, const ek_token *at);

/* A call of a function in the library's own headers. */
ek_node *ek_call_library(ek_parser *p, const char *name, ek_node_list arguments, const ek_token *at);

/* The argument after `*list`, which is a va_list. */
ek_node *ek_next_argument(ek_parser *p, ek_node *list, const ek_ctype *type, const ek_token *at);

/* complex.c */

ek_node *ek_make_complex(ek_parser *p, ek_node *real, ek_node *imaginary);
ek_node *ek_part_of(ek_parser *p, ek_node *number, int part, const ek_token *at);
ek_node *ek_convert_complex(ek_parser *p, ek_node *value, const ek_ctype *type); /* to or from */
ek_node *ek_complex_unary(ek_parser *p, int op, ek_node *value, const ek_token *at);
ek_node *ek_complex_binary(ek_parser *p, int op, ek_node *left, ek_node *right, const ek_token *at);
const ek_ctype *ek_arithmetic_type(ek_parser *p, const ek_ctype *a, const ek_ctype *b);

/* fold.c: each returns the node's value as a NUMBER if that is known, and otherwise the node. */

ek_node *ek_fold(ek_arena *arena, ek_node *node);
ek_node *ek_fold_call(ek_arena *arena, ek_node *call);
ek_node *ek_real_number(ek_arena *arena, const ek_ctype *type, long double value, const ek_token *at);
bool ek_is_true(const ek_node *number);

#endif
