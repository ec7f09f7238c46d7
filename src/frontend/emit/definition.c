/* Writing functions and static variables, and the whole text in order: types, prototypes, variables and bodies. */
#include "frontend/emit/writer.h"

static void write_alignment(ek_writer *w, const ek_cobject *variable) {
  const size_t alignment =
      variable->alignment > ek_alignment_of(variable->type) ? variable->alignment : ek_alignment_of(variable->type);
  if (alignment > ek_natural_alignment(variable->type)) ek_write(w, "alignas(%zu) ", alignment);
}

static void write_declaration(ek_writer *w, ek_cobject *variable) {
  const bool is_restricted =
      variable->type->qualifiers & EK_RESTRICT && variable->type->kind == EK_T_POINTER && !variable->addressed;
  ek_write(w, "%s %s%s", ek_type_name(w, variable->type, true), is_restricted ? "__restrict__ " : "",
           ek_object_name(w, variable));
}

/* Static variables. */

static void write_string(ek_writer *w, const ek_cobject *string) {
  const size_t width = ek_size_of(string->type->base);
  ek_write(w, "%s", width == 1 ? "\"" : "{");
  for (size_t i = 0; i + 1 < (size_t)string->type->length; i++) {
    uint32_t code = 0;
    memcpy(&code, string->bytes + i * width, width);
    const bool is_plain = code >= ' ' && code < 127 && !strchr("\"\\?", (int)code);
    ek_write(w, width > 1 ? "%u, " : is_plain ? "%c" : "\\%03o", code);
  }
  ek_write(w, "%s", width == 1 ? "\"" : "}");
}

static void write_initializer(ek_writer *w, const ek_initializer *init, const ek_ctype *type) {
  if (init && init->value) {
    ek_write_expression(w, init->value, EK_ARGUMENT);
    return;
  }
  ek_write(w, "{");
  for (size_t i = 0; init && i < init->parts.count; i++) {
    const ek_member *const member = type->kind == EK_T_RECORD ? &type->record->members.at[i] : NULL;
    if (member && (!init->parts.at[i] || (!member->is_bit_field && !ek_size_of(member->type)))) continue;
    if (member) ek_write(w, ".%s = ", ek_member_name(w, type->record, member));
    write_initializer(w, init->parts.at[i], member ? member->type : type->base);
    ek_write(w, "%s", i % 16 == 15 ? ",\n" : ", ");
  }
  ek_write(w, "}");
}

/* A launch fills each global before its kernel starts. Files that share one share its place. */
static void write_global(ek_writer *w, ek_cobject *variable) {
  ek_program *const program = w->program;
  const ek_used_global used = {ek_global_mark(program, variable->unit, variable->name->text),
                               ek_object_name(w, variable)};
  ek_write(w, "__shared__ ");
  write_alignment(w, variable);
  write_declaration(w, variable);
  ek_push(&program->arena, program->globals, used);
}

/* Each comes after those whose addresses it holds. */
static void write_variable(ek_writer *w, ek_cobject *variable, int depth) {
  if (variable->type->kind == EK_T_FUNCTION || variable->reached->on_path) return;
  variable->reached->on_path = true;
  for (size_t i = 0; depth < EK_DEPTH_LIMIT && i < variable->reached->uses.count; i++)
    write_variable(w, variable->reached->uses.at[i], depth + 1);
  if (variable->is_global) {
    write_global(w, variable);
  } else {
    const bool is_const = ek_qualifiers_of(variable->type) & EK_CONST || variable->bytes;
    if (!variable->bytes) ek_write_line_mark(w->out, variable->at->file->name, variable->at->line);
    write_alignment(w, variable);
    ek_write(w, "static __device__ %s %s%s = ", ek_type_name(w, variable->type, true), is_const ? "const " : "",
             ek_object_name(w, variable));
    if (variable->bytes)
      write_string(w, variable);
    else
      write_initializer(w, variable->initializer, variable->type);
  }
  ek_write(w, ";\n");
}

/* Functions. */

static bool is_root(const ek_writer *w, const ek_cobject *function) {
  for (int i = 0; i < EK_ROOT_COUNT; i++)
    if (w->program->roots[i] == function) return true;
  return false;
}

/* The device loops have types of their own for what a root's parameters point to. */
static bool is_untyped(const ek_writer *w, const ek_cobject *function, const ek_cobject *parameter) {
  return is_root(w, function) && parameter->type->kind == EK_T_POINTER;
}

static void write_signature(ek_writer *w, ek_cobject *function) {
  const ek_ctype *const type = function->type;
  const bool is_forced = function->always_inline && !function->reached->recursive;
  ek_write(w, "static %s%s %s(",
           function->never_inline ? "__attribute__((noinline)) "
           : is_forced            ? "inline __attribute__((always_inline)) "
           : function->is_inline  ? "inline "
                                  : "",
           ek_type_name(w, type->base, true), ek_object_name(w, function));
  for (size_t i = 0; i < type->parameters.count + type->variadic; i++) {
    ek_cobject *const parameter = i < type->parameters.count ? type->parameters.at[i] : function->rest;
    ek_write(w, "%s", i ? ", " : "");
    if (is_untyped(w, function, parameter))
      ek_write(w, "const void *p%zu", i);
    else
      write_declaration(w, parameter);
  }
  ek_write(w, ")");
}

/* One of the device compiler's functions has no address, so a function that calls it stands in. */
static void write_stand_in(ek_writer *w, ek_cobject *function) {
  const ek_ctype *const type = function->type;
  write_signature(w, function);
  ek_write(w, " { return (%s)::%s(", ek_type_name(w, type->base, true), function->name->text);
  for (size_t i = 0; i < type->parameters.count; i++)
    ek_write(w, "%s%s", i ? ", " : "", ek_object_name(w, type->parameters.at[i]));
  ek_write(w, "); }\n");
}

/* Under fast maths, ek_exp_float_ and its kin call the device compiler's own functions. */
static void write_fast_math(ek_writer *w, const ek_cobject *function) {
  const char *const name = function->name ? function->name->text : "";
  const ek_ctype *const type = function->type;
  if (!function->library || !ek_is_floating(type->base) || !ek_starts_with(name, "ek_")) return;
  const char *const stem = ek_arena_printf(w->arena, "%.*s", (int)strcspn(name + 3, "_"), name + 3);
  const char *const suffix = name + 3 + strlen(stem);
  if (!ek_among(suffix, "_float_ _double_") ||
      !ek_among(stem, "exp exp2 expm1 log log2 log10 log1p pow cbrt hypot sin cos tan asin acos atan atan2 sinh cosh "
                      "tanh erf erfc fmin fmax"))
    return;
  ek_write(w, "\n#if EK_FAST_MATH_\n  return ::%s%s(", stem, type->base->kind == EK_T_FLOAT ? "f" : "");
  for (size_t i = 0; i < type->parameters.count; i++)
    ek_write(w, "%s%s", i ? ", " : "", ek_object_name(w, type->parameters.at[i]));
  ek_write(w, ");\n#endif");
}

/* A function's variables are known only once its statements have been written, so those go to a text of their own. */
static void begin_statements(ek_writer *w, const ek_cobject *function) {
  w->function = function, w->file = NULL, w->indent = 1, w->locals.count = 0;
  w->out = &w->program->texts[2];
  w->out->length = 0;
  ek_write(w, "\n");
}

static void write_function(ek_writer *w, ek_cobject *function) {
  const ek_ctype *const type = function->type;
  const ek_node *const block = function->lowered;
  ek_text *const out = w->out, *const body = &w->program->texts[2];

  begin_statements(w, function);
  ek_write_statements(w, block);
  w->out = out;

  ek_write_line_mark(out, function->at->file->name, function->at->line);
  write_signature(w, function);
  ek_write(w, " {");
  for (size_t i = 0; i < w->locals.count; i++) {
    ek_write(w, " ");
    write_alignment(w, w->locals.at[i]);
    write_declaration(w, w->locals.at[i]);
    ek_write(w, ";");
  }
  for (size_t i = 0; i < type->parameters.count; i++) {
    ek_cobject *const parameter = type->parameters.at[i];
    if (is_untyped(w, function, parameter) && parameter->stamp.name && parameter->stamp.visit == w->program->visit)
      ek_write(w, " %s = (%s)p%zu;", parameter->stamp.name, ek_type_name(w, parameter->type, true), i);
  }
  if (function->reached->recursive) ek_write(w, " ::ek_check_stack_();");
  write_fast_math(w, function);
  ek_text_append(out, ek_text_string(body), body->length);
  /* In C, only using the value of a function that returned none is undefined. */
  const bool ends_in_return = block->count && block->child[block->count - 1]->kind == EK_N_RETURN;
  ek_write(w, "%s}\n", type->base->kind == EK_T_VOID || ends_in_return ? "" : "  return {};\n");
  for (size_t i = 0; i < w->locals.count; i++) w->locals.at[i]->stamp.name = NULL; /* so it can be written again */
}

static void write_interleaved_body(ek_writer *w, ek_cobject *function) {
  const ek_ctype *const type = function->type;
  ek_text *const out = w->out;
  for (size_t i = 0; i < type->parameters.count; i++) type->parameters.at[i]->stamp.name = NULL; /* now variables */
  begin_statements(w, function);
  w->interleaves = true;
  ek_write_interleaved(w, function);
  w->interleaves = false;
  w->out = out;

  ek_write(w, "static inline __attribute__((always_inline)) void %s(", function->stamp.name);
  for (size_t i = 0; i < type->parameters.count; i++)
    ek_write(w, "%s%s p%zu", i ? ", " : "", ek_type_name(w, type->parameters.at[i]->type, true), i);
  ek_write(w, ") {");
  for (size_t i = 0; i < w->locals.count; i++)
    ek_write(w, " %s %s[EK_INTERLEAVE_];", ek_type_name(w, w->locals.at[i]->type, true), w->locals.at[i]->stamp.name);
  ek_write(w, "%s}\n", ek_text_string(&w->program->texts[2]));
}

static const char *exported_name(ek_writer *w, const char *suffix) {
  ek_text *const text = &w->program->texts[3];
  text->length = 0;
  ek_spell(text, w->program->site->name);
  return ek_arena_printf(w->arena, "%s%s", ek_text_string(text), suffix);
}

void ek_emit(ek_program *program, ek_text *text) {
  static const char *const suffixes[] = EK_ROOT_SUFFIXES;
  ek_writer writer = {.program = program, .arena = &program->arena, .types = text, .out = &program->texts[1]},
            *const w = &writer;
  const ek_object_list all = program->definitions;
  const char *const arguments = ek_type_name(w, program->arguments, true), *const accumulator = ek_type_name(
                                                                               w, program->accumulator, true);
  ek_write(w, "typedef %s %s;\n", arguments, exported_name(w, "_ek_args"));
  ek_write(w, "typedef %s %s;\n", accumulator, exported_name(w, "_ek_acc"));
  for (int i = 0; i < EK_ROOT_COUNT; i++) program->roots[i]->stamp.name = exported_name(w, suffixes[i]);

  for (size_t i = 0; i < all.count; i++) {
    if (all.at[i]->body) write_signature(w, all.at[i]), ek_write(w, ";\n");
    if (ek_is_intrinsic(all.at[i]) && all.at[i]->reached->address_taken) write_stand_in(w, all.at[i]);
  }
  for (size_t i = 0; i < all.count; i++) write_variable(w, all.at[i], 0);
  for (size_t i = 0; i < all.count; i++)
    if (all.at[i]->body) write_function(w, all.at[i]);
  if (program->translation->facts.interleavable) {
    ek_write(w, "#if EK_INTERLEAVE_\n");
    program->body->stamp.name = exported_name(w, "_ek_bodies");
    write_interleaved_body(w, program->body);
    program->roots[EK_ROOT_ITEM]->stamp.name = exported_name(w, "_ek_items");
    write_function(w, program->roots[EK_ROOT_ITEM]);
    ek_write(w, "#endif\n");
  }
  ek_text_append(text, ek_text_string(w->out), w->out->length);
}
