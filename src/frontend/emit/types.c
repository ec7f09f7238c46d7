/* Declaring types. Each array and function type gets a typedef, so that no declarator is ever more than stars. */
#include "frontend/emit/writer.h"

static const char *spelled(ek_writer *w, const char *prefix, const char *name) {
  ek_text *const text = &w->program->texts[3];
  text->length = 0;
  ek_text_printf(text, "%s", prefix);
  ek_spell(text, name);
  return ek_arena_printf(w->arena, "%s", ek_text_string(text));
}

const char *ek_fresh_name(ek_writer *w, char kind, const ek_symbol *source) {
  const char *const number = ek_arena_printf(w->arena, source ? "%c%d_" : "%c%d", kind, ++w->names);
  /* The library's macros number their variables, and that count is no reason to compile a kernel again. */
  return !source ? number : spelled(w, number, strncmp(source->text, "ek_local_", 9) ? source->text : "local");
}

const char *ek_member_name(ek_writer *w, const ek_record *record, const ek_member *member) {
  if (member->name) return spelled(w, "m_", member->name->text);
  return ek_arena_printf(w->arena, "m%d", (int)(member - record->members.at));
}

static bool is_empty(const ek_member *member) { return !member->is_bit_field && !ek_size_of(member->type); }

/* C++ has no member of no size, so one is left out, and its place is computed. If it has moved the members after it,
 * or if the struct is packed, every gap is written out. */
static bool needs_explicit_gaps(const ek_record *record) {
  for (size_t i = 0; !record->is_union && i + 1 < record->members.count; i++)
    if (is_empty(&record->members.at[i])) return true;
  return record->is_packed;
}

static void write_gap(ek_text *text, size_t from, size_t to) {
  const size_t to_byte = from % 8 && from / 8 != to / 8 ? 8 - from % 8 : 0;
  if (to_byte) ek_text_printf(text, "  unsigned char : %zu;\n", to_byte);
  from += to_byte;
  if (to / 8 > from / 8)
    ek_text_printf(text, "  unsigned char gap%zu[%zu];\n", from / 8, to / 8 - from / 8), from = to / 8 * 8;
  if (to > from) ek_text_printf(text, "  unsigned char : %zu;\n", to - from);
}

static void define_record(ek_writer *w, ek_record *record) {
  const bool is_explicit = needs_explicit_gaps(record);
  const char **const types = ek_arena_allocate(w->arena, record->members.count * sizeof *types);
  for (size_t i = 0; i < record->members.count; i++) types[i] = ek_type_name(w, record->members.at[i].type, true);

  ek_text *const text = w->types;
  ek_text_printf(text, is_explicit ? "%s __attribute__((packed, aligned(%zu))) %s {\n" : "%s alignas(%zu) %s {\n",
                 record->is_union ? "union" : "struct", record->alignment, record->stamp.name);
  size_t end = 0; /* in bits */
  bool is_plain = !is_explicit;
  for (size_t i = 0; i < record->members.count; i++) {
    const ek_member *const member = &record->members.at[i];
    const size_t start = 8 * member->offset + (size_t)member->bit;
    if (is_empty(member) || (is_explicit && member->is_bit_field && !member->name)) continue;
    if (is_explicit && !record->is_union) write_gap(text, end, start);
    end = start + (member->is_bit_field ? (size_t)member->width : 8 * ek_size_of(member->type));
    ek_text_printf(text, "  ");
    if (!is_explicit && member->alignment > ek_natural_alignment(member->type))
      ek_text_printf(text, "alignas(%zu) ", member->alignment);
    ek_text_printf(text, "%s %s", types[i],
                   member->name || !member->is_bit_field ? ek_member_name(w, record, member) : "");
    ek_text_printf(text, member->is_bit_field ? " : %d;\n" : ";\n", member->width);
    is_plain &= !member->is_bit_field;
  }
  if (is_explicit) write_gap(text, record->is_union ? 0 : end, 8 * record->size);
  ek_text_printf(text, "};\n");
  if (!is_plain && record->size)
    ek_text_printf(text, "static_assert(sizeof(%s) == %zu, \"the device lays out a struct differently\");\n",
                   record->stamp.name, record->size);
}

static const char *record_name(ek_writer *w, ek_record *record, bool complete) {
  if (record->stamp.visit != w->program->visit) {
    record->stamp = (ek_stamp){w->program->visit, ek_fresh_name(w, 't', record->tag), false};
    ek_text_printf(w->types, "%s %s;\n", record->is_union ? "union" : "struct", record->stamp.name);
  }
  if (complete && record->complete && !record->stamp.defined) {
    record->stamp.defined = true;
    define_record(w, record);
  }
  return record->stamp.name;
}

static const char *parameter_list(ek_writer *w, const ek_ctype *function) {
  const char *list = "";
  for (size_t i = 0; i < function->parameters.count; i++)
    list = ek_arena_printf(w->arena, "%s%s%s", list, i ? ", " : "",
                           ek_type_name(w, function->parameters.at[i]->type, false));
  return function->variadic ? ek_arena_printf(w->arena, "%s%sunsigned char *", list, *list ? ", " : "") : list;
}

static const char *typedef_name(ek_writer *w, const ek_ctype *type) {
  ek_stamp *const stamp = (ek_stamp *)&type->stamp;
  if (stamp->visit == w->program->visit) return stamp->name;
  const bool is_array = type->kind == EK_T_ARRAY;
  const char *const base = ek_type_name(w, type->base, is_array);
  const char *const suffix = is_array ? ek_arena_printf(w->arena, "[%lld]", (long long)type->length)
                                      : ek_arena_printf(w->arena, "(%s)", parameter_list(w, type));
  /* Types that are spelled alike share a name, which spares casts between them. */
  const char *const spelling = ek_arena_printf(w->arena, " %s%s", base, suffix);
  for (size_t i = 0; i < w->typedefs.count && i < 2 * EK_NESTING_LIMIT; i += 2)
    if (strcmp(w->typedefs.at[i], spelling) == 0)
      return (*stamp = (ek_stamp){w->program->visit, w->typedefs.at[i + 1], true}).name;
  *stamp = (ek_stamp){w->program->visit, ek_fresh_name(w, 't', NULL), true};
  ek_push(w->arena, w->typedefs, spelling);
  ek_push(w->arena, w->typedefs, stamp->name);
  ek_text_printf(w->types, "typedef %s %s%s;\n", base, stamp->name, suffix);
  return stamp->name;
}

const char *ek_type_name(ek_writer *w, const ek_ctype *type, bool complete) {
  static const char *const names[] = {"bool",
                                      "signed char",
                                      "unsigned char",
                                      "short",
                                      "unsigned short",
                                      "int",
                                      "unsigned",
                                      "long",
                                      "unsigned long",
                                      "long long",
                                      "unsigned long long",
                                      "__int128",
                                      "unsigned __int128",
                                      "float",
                                      "double",
                                      "ek_long_double_"};
  switch (type->kind) {
  case EK_T_COMPLEX: return ek_arena_printf(w->arena, "ek_complex_<%s>", ek_type_name(w, type->base, true));
  case EK_T_POINTER: return ek_arena_printf(w->arena, "%s *", ek_type_name(w, type->base, false));
  case EK_T_VOID:
  case EK_T_FOREIGN: return "void";
  case EK_T_RECORD: return record_name(w, type->record, complete);
  case EK_T_FUNCTION: return typedef_name(w, type);
  /* An array of no fixed size is only ever pointed to, and the parser has scaled the arithmetic on such pointers. */
  case EK_T_ARRAY:
    return ek_has_variable_size(type) || !ek_size_of(type) ? ek_type_name(w, type->base, complete)
                                                           : typedef_name(w, type);
  default: return names[type->kind];
  }
}
