/* What the marks recorded of the host: the macros that EK_IMPORT names, and how the compiler read the text. */
#include "frontend/preprocess/preprocessor.h"

#include <limits.h>
#include <stdlib.h>

enum { IMPORT_LIMIT = 16 }; /* what EK_QUOTE_CALLS_ takes */

const ek_token *ek_lex_at_mark(ek_preprocessor *pp, const char *text, const ek_mark_ *mark) {
  ek_file *const file = ek_new(&pp->unit->arena, ek_file);
  ek_token_list tokens = {0};
  file->name = ek_arena_printf(&pp->unit->arena, "%s", mark->file);
  ek_lex(pp->unit, &tokens, text ? text : "", file);
  for (size_t i = 0; i < tokens.count; i++) tokens.at[i].line = mark->line;
  return tokens.at;
}

/* Imports. */

/* The ',' or END after one entry of a list. */
static const ek_token *entry_end(const ek_token *token) {
  while (ek_code_of(token) != EK_END && ek_code_of(token) != ',') token = ek_skip_group(token);
  return token;
}

static const ek_token *next_entry(const ek_token *token) {
  token = entry_end(token);
  return token + (ek_code_of(token) != EK_END);
}

static int count_entries(const ek_token *token) {
  int count = 1;
  for (; ek_code_of(token = entry_end(token)) != EK_END; token++) count++;
  return count;
}

/* Gives a name the host's value. One that expands to itself is no macro. */
static void import_one(ek_preprocessor *pp, const ek_mark_ *mark, ek_symbol *name, const ek_token *value,
                       const ek_token *end) {
  if (end == value + 1 && value->symbol == name)
    ek_undefine(name);
  else
    ek_define_as(pp, name, value, end);
  name->imported = mark->order + 1;
}

/* Whether `call`, the host's expansion of "name()", is other than that of "name" and two brackets. */
static bool takes_arguments(const ek_token *call, const ek_token *value, const ek_token *end) {
  for (; value < end; value++, call++)
    if (call->symbol != value->symbol) return true;
  return ek_code_of(call) != '(' || ek_code_of(call + 1) != ')';
}

void ek_import(ek_preprocessor *pp, const ek_mark_ *mark, const char *names) {
  const ek_token *name = ek_lex_at_mark(pp, names, mark), *value = ek_lex_at_mark(pp, mark->values, mark);
  const int count = count_entries(name);
  const bool has_calls = mark->kind == EK_MARK_IMPORT_ && count_entries(value) == count;
  const ek_token *call = has_calls ? ek_lex_at_mark(pp, mark->calls, mark) : NULL;
  if (count > IMPORT_LIMIT)
    ek_refuse_mark(pp->unit, mark, "EK_IMPORT takes %d names at most. Write two.", IMPORT_LIMIT);
  if (count > 1 && count_entries(value) != count)
    ek_refuse_mark(pp->unit, mark,
                   "the value of one of these macros holds a comma. Give that one an EK_IMPORT of its own.");
  for (int i = 0; i < count; i++, name = next_entry(name), value = next_entry(value)) {
    const ek_token *end = entry_end(value);
    while (count == 1 && ek_code_of(end) != EK_END) end++;
    if (!ek_is_word(name) || entry_end(name) != name + 1)
      ek_refuse_mark(pp->unit, mark, "EK_IMPORT takes the names of macros, with commas between.");
    if (call && takes_arguments(call, value, end))
      ek_refuse_mark(pp->unit, mark,
                     "EK_IMPORT cannot carry '%s', which takes arguments. Move its #define into a region.",
                     name->symbol->text);
    import_one(pp, mark, name->symbol, value, end);
    if (call) call = next_entry(call);
  }
}

/* The host's facts. */

const char *ek_host_macro(const ek_mark_ *mark, const char *name) {
  const size_t length = strlen(name);
  for (const char *line = mark ? mark->host_macros : NULL; line && *line; line = strchrnul(line, '\n'), line += !!*line)
    if (strncmp(line, name, length) == 0 && line[length] == ' ')
      return strncmp(line + length + 1, name, length) == 0 ? NULL : line + length + 1;
  return NULL;
}

void ek_learn_host(ek_host *host, const ek_mark_ *mark) {
  *host = (ek_host){.unsigned_char = CHAR_MIN == 0, .gcc = true};
  host->cplusplus = mark && mark->values && mark->values[0] != '_'; /* only C leaves __cplusplus unexpanded */
  if (!mark || !mark->host_macros) return;
  const char *const standard = ek_host_macro(mark, "__STDC_VERSION__");
  host->standard = standard ? strtol(standard, NULL, 10) : host->cplusplus ? 0 : 199000;
  host->strict = ek_host_macro(mark, "__STRICT_ANSI__") && !host->cplusplus;
  host->gcc = !ek_host_macro(mark, "__clang__");
  host->unsigned_char = mark->host_flags & EK_HOST_UNSIGNED_CHAR_;
  host->short_enums = mark->host_flags & EK_HOST_SHORT_ENUMS_;
  host->short_wchar = mark->host_flags & EK_HOST_SHORT_WCHAR_;
  host->single_constants = mark->host_flags & EK_HOST_SINGLE_CONSTANTS_;
}

void ek_import_host(ek_preprocessor *pp, const ek_mark_ *mark) {
  ek_import(pp, mark, "__cplusplus, NDEBUG, EK_CHECK");
  if (mark->host_macros) {
    for (const ek_token *name = ek_lex_at_mark(pp, mark->host_macros, mark); ek_code_of(name) != EK_END;
         name = ek_next_line(name))
      if (ek_is_word(name)) import_one(pp, mark, name->symbol, name + 1, ek_next_line(name));
    pp->packing = (uint8_t)(mark->host_flags / EK_HOST_PACKING_ % 16);
    pp->packing_doubt = NULL;
  }
}
