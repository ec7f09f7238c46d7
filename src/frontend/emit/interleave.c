/* Writing a body so that one thread runs EK_INTERLEAVE_ items together, which is also called unroll-and-jam. A loop
 * that all items have in common is written once, with each item's statements inside it. The device compiler then loads
 * once what they all read, as in a matrix product, and has independent work to overlap. Each item does its own
 * operations in their own order, so no bit changes.
 *
 * The items differ in the index numbered EK_INTERLEAVED_INDEX_, by steps of EK_INTERLEAVE_STEP_. */
#include "frontend/emit/writer.h"

static void begin_each_item(ek_writer *w) {
  ek_write_line(w, "_Pragma(\"unroll\") for (int ek_k_ = 0; ek_k_ < EK_INTERLEAVE_; ek_k_++) {");
  w->indent++;
}

static void end_block(ek_writer *w) {
  w->indent--;
  ek_write_line(w, "}");
}

static void write_block(ek_writer *w, const ek_node *block);

/* In a body that is written whole for each item, `continue` goes on to the next item, as it should. */
static void write_common_loop(ek_writer *w, const ek_node *loop) {
  const ek_node *const body = loop->child[2];
  const ek_label *const next = w->next;
  ek_write_line(w, "for (bool ek_more_;;) {");
  w->indent++;
  begin_each_item(w);
  ek_write_line(w, "ek_more_ =");
  ek_write_statement(w, loop->child[0]);
  end_block(w);
  ek_write_line(w, "if (!ek_more_) break;");
  w->next = loop->loop->next;
  if (ek_jumps_to(body, w->next))
    begin_each_item(w), ek_write_statements(w, body), end_block(w);
  else
    write_block(w, body);
  w->next = next;
  begin_each_item(w);
  ek_write_statement(w, loop->child[1]);
  end_block(w);
  end_block(w);
}

static bool is_shared(const ek_node *statement) {
  if (statement->kind != EK_N_BLOCK) return ek_is_common_loop(statement);
  for (int i = 0; i < statement->count; i++)
    if (is_shared(statement->child[i])) return true;
  return false;
}

static void write_block(ek_writer *w, const ek_node *block) {
  for (int i = 0; i < block->count;) {
    const ek_node *const statement = block->child[i];
    if (is_shared(statement)) {
      (statement->kind == EK_N_BLOCK ? write_block : write_common_loop)(w, statement);
      i++;
    } else {
      begin_each_item(w);
      while (i < block->count && !is_shared(block->child[i])) ek_write_statement(w, block->child[i++]);
      end_block(w);
    }
  }
}

void ek_write_interleaved(ek_writer *w, const ek_cobject *body) {
  begin_each_item(w);
  for (size_t i = 0; i < body->type->parameters.count; i++) {
    const bool is_index = i < (size_t)w->program->site->kernel->rank;
    const char *const step =
        is_index ? ek_arena_printf(w->arena, " + (EK_INTERLEAVED_INDEX_ == %zu) * ek_k_ * EK_INTERLEAVE_STEP_", i) : "";
    ek_write_line(w,
                  ek_arena_printf(w->arena, "%s = p%zu%s;", ek_object_name(w, body->type->parameters.at[i]), i, step));
  }
  end_block(w);
  write_block(w, body->lowered);
}
