/* Writing the tree as a small, explicit subset of C++.
 *
 * Every name gets a number, so none can clash with another, with a keyword or with the device compiler's own. Types
 * have no qualifiers: enums are their integers, and volatile is put on each access. All of a function's variables are
 * declared at its top with no initialiser, so any jump is legal. device/c_runtime.cuh has the few templates that the
 * text uses. */
#ifndef EK_FRONTEND_WRITER_H
#define EK_FRONTEND_WRITER_H

#include "frontend/program.h"

typedef struct ek_writer {
  ek_program *program;
  ek_arena *arena;
  ek_text *types, *out;
  int names;
  EK_LIST(const char *) typedefs; /* a spelling, its name, and so on */

  /* For the function in hand. */
  const ek_cobject *function;
  ek_object_list locals;
  const ek_label *exit, *next; /* where break and continue go here */
  const char *file;
  int line, indent;
  bool interleaves; /* each variable is an array, with an element for each item */
} ek_writer;

/* How tightly an expression must bind, to need no parentheses. The binary operators lie between the middle two. */
enum { EK_ANY_EXPRESSION, EK_ARGUMENT, EK_OPERAND = 14, EK_POSTFIX_OPERAND };

#define ek_write(w, ...) ek_text_printf((w)->out, __VA_ARGS__)

/* emit/types.c */

/* A new name such as "v12_total". */
const char *ek_fresh_name(ek_writer *w, char kind, const ek_symbol *source);

/* The type as a name and some stars. What that needs is declared in w->types, and with `complete` it is also
 * defined. */
const char *ek_type_name(ek_writer *w, const ek_ctype *type, bool complete);

const char *ek_member_name(ek_writer *w, const ek_record *record, const ek_member *member);

/* emit/expression.c */

const char *ek_object_name(ek_writer *w, ek_cobject *object);
void ek_write_expression(ek_writer *w, const ek_node *node, int binding);

/* For the device compiler's own functions and for assembly, which go by an operand's exact type. */
void ek_write_exactly(ek_writer *w, const ek_node *node);

/* emit/statement.c */

void ek_write_statement(ek_writer *w, const ek_node *statement);
void ek_write_statements(ek_writer *w, const ek_node *block);

/* Lines of the emitter's own, among statements. */
void ek_write_line(ek_writer *w, const char *text);

/* emit/interleave.c */

/* The statements of a function that stands for the kernel's body and runs several items. It has the body's parameters,
 * as p0, p1 and so on. */
void ek_write_interleaved(ek_writer *w, const ek_cobject *body);

#endif
