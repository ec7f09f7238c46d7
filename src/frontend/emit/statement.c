/* Writing statements. Each has the file and line that it came from, so the device compiler's messages, its debugger and
 * the profilers point into the user's source. */
#include "frontend/emit/writer.h"

enum { INDENT_LIMIT = 40 };

static void start_line(ek_writer *w, const ek_token *at) {
  if (at && (at->file->name != w->file || at->line != w->line))
    ek_write_line_mark(w->out, w->file = at->file->name, w->line = at->line);
  ek_write(w, "%*s", 2 * (w->indent < INDENT_LIMIT ? w->indent : INDENT_LIMIT), "");
}

static void end_line(ek_writer *w, const char *text) {
  ek_write(w, "%s\n", text);
  w->line++;
}

static const char *label_name(ek_writer *w, ek_label *label) {
  if (label->stamp.visit != w->program->visit)
    label->stamp = (ek_stamp){w->program->visit, ek_fresh_name(w, 'l', NULL), false};
  return label->stamp.name;
}

/* A loop's own labels are written only if a jump could not be a break or a continue. */
static void write_label_if_used(ek_writer *w, ek_label *label) {
  if (!label || label->stamp.visit != w->program->visit) return;
  start_line(w, NULL);
  ek_write(w, "%s", label->stamp.name);
  end_line(w, ":;");
}

/* From the '{' to the '}', which is left at the start of a line. */
static void write_braced(ek_writer *w, const ek_node *block) {
  end_line(w, "{");
  w->indent++;
  ek_write_statements(w, block);
  w->indent--;
  start_line(w, NULL);
  ek_write(w, "}");
}

static void write_bracketed(ek_writer *w, const char *word, const ek_node *expression) {
  ek_write(w, "%s (", word);
  ek_write_expression(w, expression, EK_ANY_EXPRESSION);
  ek_write(w, ") ");
}

static void write_if(ek_writer *w, const ek_node *node) {
  write_bracketed(w, "if", node->child[0]);
  write_braced(w, node->child[1]);
  const ek_node *const otherwise = node->child[2];
  if (!otherwise || !otherwise->count) return;
  ek_write(w, " else ");
  if (otherwise->count > 1 || otherwise->child[0]->kind != EK_N_IF) {
    write_braced(w, otherwise);
    return;
  }
  end_line(w, "");
  start_line(w, otherwise->child[0]->at);
  write_if(w, otherwise->child[0]);
}

static void write_loop(ek_writer *w, const ek_node *node) {
  const ek_loop *const loop = node->loop;
  const ek_label *const exit = w->exit, *const next = w->next;
  if (loop->unroll) ek_write(w, loop->unroll > 0 ? "_Pragma(\"unroll %d\") " : "_Pragma(\"unroll\") ", loop->unroll);
  if (node->kind == EK_N_SWITCH) {
    write_bracketed(w, "switch", node->child[0]);
  } else if (loop->tests_last) {
    ek_write(w, "do ");
  } else {
    ek_write(w, "for (; ");
    if (node->child[0]) ek_write_expression(w, node->child[0], EK_ANY_EXPRESSION);
    ek_write(w, "; ");
    if (node->child[1]) ek_write_expression(w, node->child[1], EK_ANY_EXPRESSION);
    ek_write(w, ") ");
  }
  w->exit = loop->exit;
  if (node->kind == EK_N_LOOP) w->next = loop->next;
  write_braced(w, node->child[node->count - 1]);
  w->exit = exit, w->next = next;
  if (loop->tests_last) write_bracketed(w, " while", node->child[0]), ek_write(w, ";");
}

static void write_assembly(ek_writer *w, const ek_node *node) {
  const ek_assembly *const assembly = node->assembly;
  ek_write(w, "asm%s(%s", assembly->is_volatile ? " volatile" : "", assembly->text);
  for (int section = 0, i = 0; assembly->has_operands && section < 2; section++) {
    ek_write(w, " : ");
    for (const int first = i; i < (section ? node->count : assembly->output_count); i++) {
      ek_write(w, "%s%s(", i > first ? ", " : "", assembly->constraints[i]);
      if (section)
        ek_write_exactly(w, node->child[i]);
      else
        ek_write_expression(w, node->child[i], EK_ARGUMENT);
      ek_write(w, ")");
    }
  }
  ek_write(w, "%s%s);", *assembly->clobbers ? " : " : "", assembly->clobbers);
}

static void write_bare(ek_writer *w, const ek_node *node) {
  switch (node->kind) {
  case EK_N_BLOCK: write_braced(w, node); return;
  case EK_N_IF: write_if(w, node); return;
  case EK_N_LOOP:
  case EK_N_SWITCH: write_loop(w, node); return;
  case EK_N_ASM: write_assembly(w, node); return;
  case EK_N_LABEL: ek_write(w, "%s:", label_name(w, node->label)); break;
  case EK_N_CASE:
    ek_write(w, "%s", node->count ? "case " : "default");
    if (node->count) ek_write_expression(w, node->child[0], EK_OPERAND);
    ek_write(w, ":");
    break;
  case EK_N_JUMP:
    if (node->label == w->exit || node->label == w->next)
      ek_write(w, "%s", node->label == w->exit ? "break" : "continue");
    else
      ek_write(w, "goto %s", label_name(w, node->label));
    break;
  case EK_N_RETURN:
    ek_write(w, "return%s", node->count ? " " : w->function->type->base->kind == EK_T_VOID ? "" : " {}");
    if (node->count) ek_write_expression(w, node->child[0], EK_ANY_EXPRESSION);
    break;
  case EK_N_ALLOCATE: { /* C++ ends an object's life by the same rules as C ends a variable-length array's */
    const char *const array = ek_fresh_name(w, 'a', NULL);
    ek_write(w, "const ek_stack_array_ %s(", array);
    ek_write_expression(w, node->child[1], EK_ARGUMENT);
    ek_write(w, "); %s = (%s)%s.data", ek_object_name(w, node->child[0]->object),
             ek_type_name(w, node->child[0]->type, true), array);
    break;
  }
  default: ek_write_expression(w, node, EK_ANY_EXPRESSION);
  }
  ek_write(w, ";");
}

void ek_write_statement(ek_writer *w, const ek_node *statement) {
  start_line(w, statement->kind == EK_N_BLOCK || statement->kind == EK_N_LABEL ? NULL : statement->at);
  write_bare(w, statement);
  end_line(w, "");
  if (statement->kind == EK_N_LOOP || statement->kind == EK_N_SWITCH) write_label_if_used(w, statement->loop->exit);
}

void ek_write_statements(ek_writer *w, const ek_node *block) {
  for (int i = 0; i < block->count; i++) ek_write_statement(w, block->child[i]);
}

void ek_write_line(ek_writer *w, const char *text) {
  start_line(w, NULL);
  end_line(w, text);
}
