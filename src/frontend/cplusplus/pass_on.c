/* Keeping what a kernel may need, and writing it out token by token, each on its own line of its own file. A C file
 * that comes this way has the C that C++ lacks respelled, as far as single tokens allow. */
#include "frontend/cplusplus/outline.h"

/* Identifiers in C11 that C++20 reserves. */
#define KEYWORDS                                                                                                      \
  "and and_eq bitand bitor catch char8_t class co_await co_return co_yield compl concept consteval constinit delete " \
  "explicit export friend mutable namespace new noexcept not not_eq operator or or_eq private protected public "      \
  "requires template this throw try typeid typename using virtual xor xor_eq"

typedef EK_LIST(ek_item *) item_list;

typedef struct writer {
  const ek_unit *unit;
  ek_text *text;
  const char *file;
  int line, packing;
} writer;

/* Keeping. */

static void keep(ek_program *program, item_list *pending, ek_item *item) {
  if (item->visit == program->visit) return;
  item->visit = program->visit;
  ek_push(&program->arena, *pending, item);
}

/* Returns whether anything declares the name. */
static bool keep_declarers(ek_program *program, item_list *pending, const ek_symbol *name) {
  if (!name || !name->declarers) return false;
  if (name->declarers->visit == program->visit) return true;
  name->declarers->visit = program->visit;
  for (const ek_declarer *declarer = name->declarers; declarer; declarer = declarer->next)
    keep(program, pending, declarer->item);
  const ek_mark_ *const mark = ek_global_mark(program, program->unit, name->text);
  if (mark) {
    program->texts[3].length = 0;
    ek_spell_path(&program->texts[3], program->unit->dialect, name->text);
    const ek_used_global used = {mark, ek_arena_printf(&program->arena, "%s", ek_text_string(&program->texts[3]))};
    ek_push(&program->arena, program->globals, used);
  }
  return true;
}

/* Nothing is known of the footprint, and a loop is known by its keyword, or by the name of what holds one. */
static void guess_loops(ek_facts *facts, const ek_item *item) {
  static const char *const looping[] = {"ek_table_", "ek_exact", "ek_random", "ek_lower_bound", "ek_upper_bound"};
  for (const ek_token *token = item->begin; token < item->end; token++) {
    facts->user_loops |= !token->library && (ek_code_of(token) == EK_KW_FOR || ek_code_of(token) == EK_KW_WHILE);
    for (size_t i = 0; i < sizeof looping / sizeof *looping; i++)
      facts->library_loops |= ek_starts_with(token->symbol->text, looping[i]);
  }
}

static bool keep_what_is_needed(ek_program *program) {
  static const char *const suffixes[] = EK_ROOT_SUFFIXES;
  const ek_unit *const unit = program->unit;
  item_list pending = {0};
  for (int i = 0; i < EK_ROOT_COUNT; i++)
    if (!keep_declarers(program, &pending,
                        ek_find_name(unit, ek_arena_printf(&program->arena, "%s%s", program->site->name, suffixes[i]))))
      return false;
  /* The host compiler has checked what the library's macros assert. */
  for (size_t i = 0; i < unit->items.count; i++)
    if (unit->items.at[i]->always && !unit->items.at[i]->begin->library) keep(program, &pending, unit->items.at[i]);
  while (pending.count) {
    const ek_item *const item = pending.at[--pending.count];
    for (const ek_token *token = item->begin; token < item->end; token++)
      keep_declarers(program, &pending, token->symbol);
    ek_judge_item(program, item);
    ek_note_words(&program->translation->facts, item->begin, item->end);
    guess_loops(&program->translation->facts, item);
  }
  return true;
}

/* Writing. */

void ek_spell_path(ek_text *text, const ek_dialect *dialect, const char *path) {
  while (*path) {
    char name[256] = "";
    const size_t length = strcspn(path, ".");
    memcpy(name, path, length < sizeof name ? length : sizeof name - 1);
    ek_text_printf(text, "%s", ek_among(name, KEYWORDS) || ek_among(name, dialect->names) ? "ek_c_" : "");
    ek_spell(text, name);
    path += length;
    if (*path) ek_text_append(text, path++, 1);
  }
}

/* Whether this is the '(' of "(type){". */
static bool opens_compound_literal(const ek_token *open) {
  if (ek_code_of(open) != '(' || !ek_is_word(open + 1) || ek_code_of(ek_skip_group(open)) != '{') return false;
  const int before = ek_code_of(open - 1);
  return ek_is_word(open - 1) ? before == EK_KW_RETURN || before == EK_KW_ELSE || before == EK_KW_SIZEOF
                              : before != ')' && before != ']' && before != '>' && !ek_spelled(open - 2, "operator");
}

static void write_word(writer *w, const ek_token *word) {
  const int code = ek_code_of(word);
  const char *const text = word->symbol->text;
  const bool is_in_bounds = ek_code_of(word - 1) == '[' || (ek_is_word(word - 1) && ek_code_of(word - 2) == '[');
  if (code == EK_KW_REGISTER ||
      ((code == EK_KW_STATIC || code == EK_KW_RESTRICT || code == EK_KW_CONST) && is_in_bounds))
    return;
  /* Code for the device alone may mean the keyword or the built-in, unless the host's code has its own use for the
   * name. */
  const bool is_renamed =
      word->symbol->shared && (!word->library || !ek_among(text, KEYWORDS)) &&
      ((!w->unit->host.cplusplus && ek_among(text, KEYWORDS)) || ek_among(text, w->unit->dialect->names));
  ek_text_printf(w->text, "%s", is_renamed ? "ek_c_" : "");
  ek_spell(w->text, text);
}

static void move_to(writer *w, const ek_token *token) {
  if (token->packing != w->packing) {
    ek_text_printf(w->text, token->packing ? "\n#pragma pack(%d)\n" : "\n#pragma pack()\n",
                   w->packing = token->packing);
    w->file = NULL;
  }
  if (token->file->name == w->file && token->line == w->line + 1)
    ek_text_printf(w->text, "\n");
  else if (token->file->name != w->file || token->line != w->line)
    ek_write_line_mark(w->text, token->file->name, token->line);
  else if (token->spaced || ek_is_word(token) == ek_is_word(token - 1) || ek_code_of(token) == EK_NUMBER ||
           ek_code_of(token - 1) == EK_NUMBER)
    ek_text_printf(w->text, " ");
  w->file = token->file->name, w->line = token->line;
}

static void write_tokens(writer *w, const ek_token *token, const ek_token *end, int depth) {
  for (; token < end; token++) {
    const ek_token *const close = ek_skip_group(token + (ek_code_of(token) == EK_KW_UNROLL)) - 1;
    move_to(w, token);
    if (ek_code_of(token) == EK_KW_UNROLL) {
      ek_text_printf(w->text, "\n#pragma unroll");
      for (token += 2; token < close; token++) ek_text_printf(w->text, " %s", token->symbol->text);
      w->file = NULL;
    } else if (!token->library && depth < EK_NESTING_LIMIT && opens_compound_literal(token)) {
      ek_text_printf(w->text, " ek_type_<");
      write_tokens(w, token + 1, close, depth + 1);
      ek_text_printf(w->text, ">");
      token = close;
    } else if (ek_is_word(token)) {
      write_word(w, token);
    } else {
      /* A character constant is an int in C. */
      const bool is_measured = ek_code_of(token) == EK_CHARACTER && !w->unit->host.cplusplus &&
                               ek_code_of(token - 1 - (ek_code_of(token - 1) == '(')) == EK_KW_SIZEOF;
      ek_text_printf(w->text, "%s%s", is_measured ? "+" : "", token->symbol->text);
    }
  }
}

#define DIFFERS "has a different size or place on the device than on the host"

/* The arguments and the partials cross as plain bytes, so the two compilers must lay them out alike. */
static void write_layout_checks(const ek_program *program, ek_text *text) {
  const ek_kernel_site *const site = program->site;
  ek_write_line_mark(text, site->file, site->line);
  ek_text_printf(text, "typedef ");
  ek_spell(text, site->name);
  ek_text_printf(
      text, "_ek_args ek_checked_args_; static_assert(sizeof(ek_checked_args_) == %zu, \"an argument " DIFFERS "\");",
      site->kernel->args_size);
  for (const ek_param_ *field = site->fields; field < site->fields + site->field_count; field++) {

    ek_text_printf(text, " EK_CHECK_%s_(ek_checked_args_, ", ek_is_view_field(field) ? "VIEW" : "FIELD");
    ek_spell_path(text, program->unit->dialect, field->name);
    ek_text_printf(text, ", %zu, %zu, %zu, \"argument %s, or its element, " DIFFERS "\")", field->offset, field->size,
                   field->element_size, field->name);
  }
  if (!site->kernel->acc_size) return;
  ek_text_printf(text, " static_assert(sizeof(");
  ek_spell(text, site->name);
  ek_text_printf(text, "_ek_acc) == %zu, \"a reducer " DIFFERS "\");", site->kernel->acc_size);
}

void ek_pass_on(ek_program *program, ek_text *text) {
  const ek_unit *const unit = program->unit;
  const ek_host *const host = &unit->host;
  if (!keep_what_is_needed(program)) ek_refuse_missing_kernel(program);
  if (host->unsigned_char != ((char)-1 > 0) || host->short_enums || host->short_wchar || host->single_constants)
    ek_add_refusals(&program->arena, &program->refusals,
                    ek_refusal_at(&program->arena, program->site->file, program->site->line,
                                  "this kernel is compiled as C++, where the device cannot follow -funsigned-char, "
                                  "-fshort-enums or their like. Build this file without."));
  if (program->refusals) return;
  writer w = {.unit = unit, .text = text};
  for (size_t i = 0; i < unit->items.count; i++)
    if (unit->items.at[i]->visit == program->visit)
      write_tokens(&w, unit->items.at[i]->begin, unit->items.at[i]->end, 0);
  if (w.packing) ek_text_printf(text, "\n#pragma pack()\n");
  if (program->site->kernel) write_layout_checks(program, text);
}
