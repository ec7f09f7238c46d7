/* From a unit's marks to its tokens: each region, import and admitted header, in the order that the host compiler met
 * them. The embedded text is held against the marks, so text other than what the host compiled is refused. */
#include "frontend/model.h"

#include <limits.h>
#include <stdlib.h>

enum { IMPORT_LIMIT = 16 }; /* what EK_QUOTE_CALLS_ takes */

typedef struct source_file {
  struct source_file *next;
  const char *name, *text;
  ek_token_list tokens;
  const ek_token *cursor; /* how far it has been read */
  int line, order;        /* of its latest mark */
  bool admitted;
} source_file;

typedef struct gatherer {
  ek_unit *unit;
  const ek_mark_ *marks;
  source_file *files;
  ek_reader reader;
} gatherer;

static source_file *open_file(gatherer *g, const char *name, const char *text) {
  source_file *file = ek_unit_allocate(g->unit, sizeof *file);
  if (!file) return NULL;
  *file = (source_file){.next = g->files, .name = ek_unit_copy(g->unit, name, strlen(name)), .text = text};
  g->files = file;
  if (file->name) ek_lex(g->unit, &file->tokens, text, file->name);
  if (g->unit->status || !file->tokens.at) return NULL;
  file->cursor = file->tokens.at + 1;
  return file;
}

/* The file that a mark stands in, or NULL if none of its regions embedded it. */
static source_file *file_of(gatherer *g, const ek_mark_ *mark) {
  for (source_file *file = g->files; file; file = file->next)
    if (!file->admitted && file->cursor && strcmp(file->name, mark->file) == 0) return file;
  for (const ek_mark_ *other = g->marks; other; other = other->next)
    if (other->kind == EK_MARK_BEGIN_ && other->text && strcmp(other->file, mark->file) == 0)
      return open_file(g, other->file, other->text);
  return NULL;
}

/* Imports. */

/* The ',' or END after one entry of a list. */
static const ek_token *entry_end(const ek_token *token) {
  while (token->kind != EK_TOKEN_END && !ek_token_is(token, ",")) token = ek_token_skip(token);
  return token;
}

static const ek_token *next_entry(const ek_token *token) {
  token = entry_end(token);
  return token + (token->kind != EK_TOKEN_END);
}

static int count_entries(const ek_token *token) {
  int count = 1;
  for (; (token = entry_end(token))->kind != EK_TOKEN_END; token++) count++;
  return count;
}

static const ek_token *lex_list(ek_unit *unit, ek_token_list *tokens, const char *text, const ek_mark_ *mark) {
  ek_lex(unit, tokens, text, mark->file);
  if (unit->status) return NULL;
  (void)ek_pair_brackets(unit, tokens->at + 1);
  return tokens->at + 1;
}

static int length_between(const ek_token *begin, const ek_token *end) {
  return begin == end ? 0 : (int)(end[-1].text + end[-1].length - begin->text);
}

/* Reads the directives that give `name` the host's value. A name that expands to itself is no macro. */
static void import_one(gatherer *g, const ek_mark_ *mark, const ek_token *name, const ek_token *value,
                       const ek_token *end) {
  ek_unit *unit = g->unit;
  ek_symbol *symbol = name->symbol;
  const bool absent = end == value + 1 && value->symbol == symbol;
  ek_text text = {0};
  ek_token_list tokens = {0};
  ek_text_printf(&text, "#undef %s\n", symbol->name);
  if (!absent) ek_text_printf(&text, "#define %s %.*s", symbol->name, length_between(value, end), value->text);
  if (text.failed) ek_unit_out_of_memory(unit);
  const char *file = ek_unit_copy(unit, mark->file, strlen(mark->file));
  if (!unit->status) ek_lex(unit, &tokens, text.data, file);
  if (!unit->status) {
    for (size_t i = 0; i < tokens.count; i++) tokens.at[i].line = mark->line;
    for (const ek_token *token = tokens.at + 1; token->kind != EK_TOKEN_END;) token = ek_read(&g->reader, token);
  }
  symbol->imported = mark->order + 1;
  if (ek_token_is(name, "__cplusplus")) unit->cplusplus = !absent;
  free(tokens.at);
  ek_text_free(&text);
}

/* Whether `call`, the host's expansion of "name()", is other than that of "name" and two brackets. */
static bool takes_arguments(const ek_token *call, const ek_token *value, const ek_token *end) {
  for (; value < end; value++, call++)
    if (call->length != value->length || memcmp(call->text, value->text, (size_t)value->length) != 0) return true;
  return !ek_token_is(call, "(") || !ek_token_is(call + 1, ")");
}

static void import_all(gatherer *g, const ek_mark_ *mark, const ek_token *name, const ek_token *value,
                       const ek_token *call) {
  const int count = count_entries(name);
  if (count > IMPORT_LIMIT)
    ek_unit_refuse(g->unit, mark->file, mark->line, "EK_IMPORT takes %d names at most. Write two.", IMPORT_LIMIT);
  if (count > 1 && count_entries(value) != count)
    ek_unit_refuse(g->unit, mark->file, mark->line,
                   "the value of one of these macros holds a comma. Give that one an EK_IMPORT of its own.");
  if (count_entries(value) != count) call = NULL; /* a macro that expanded to a list has no parameters */
  for (int i = 0; i < count && !g->unit->status; i++) {
    const ek_token *end = entry_end(value);
    while (count == 1 && end->kind != EK_TOKEN_END) end++;
    if (!name->symbol || entry_end(name) != name + 1)
      ek_unit_refuse(g->unit, mark->file, mark->line, "EK_IMPORT takes the names of macros, with commas between.");
    else if (call && takes_arguments(call, value, end))
      ek_unit_refuse(g->unit, mark->file, mark->line,
                     "EK_IMPORT cannot carry '%s', which takes arguments. Move its #define into a region.",
                     name->symbol->name);
    else
      import_one(g, mark, name, value, end);
    name = next_entry(name);
    value = next_entry(value);
    if (call) call = next_entry(call);
  }
}

/* The names of an EK_IMPORT, or those of EK_MARK_TEXT_ for the start of a region or header. */
static void import(gatherer *g, const ek_mark_ *mark) {
  const bool listed = mark->kind == EK_MARK_IMPORT_;
  ek_token_list names = {0}, values = {0}, calls = {0};
  const ek_token *name = lex_list(g->unit, &names, listed ? mark->name : "__cplusplus, NDEBUG, EK_CHECK", mark);
  const ek_token *value = lex_list(g->unit, &values, mark->values, mark);
  const ek_token *call = listed ? lex_list(g->unit, &calls, mark->calls, mark) : NULL;
  if (name && value && !g->unit->status) import_all(g, mark, name, value, call);
  free(names.at);
  free(values.at);
  free(calls.at);
}

/* The text between regions. */

static void note_outside(gatherer *g, const source_file *file, const ek_token *word) {
  if (ek_token_is(word, "include") && ek_token_is(word + 1, "<") && ek_token_is(word + 2, "tgmath"))
    ek_refuse_at(g->unit, word,
                 "<tgmath.h> changes what sqrt and its like mean, on the host alone. Include <math.h>, and write sqrtf "
                 "for a float.");
  if (!ek_token_among(word, "define undef") || !word[1].symbol) return;
  ek_symbol *symbol = word[1].symbol;
  /* An import in another file since this one's last mark may well have come after this line. */
  if (symbol->imported > file->order + 1) return;
  symbol->outside = NULL;
  if (ek_token_is(word, "undef") && symbol->state <= EK_MACRO_ABSENT) return;
  ek_outside *outside = ek_unit_allocate(g->unit, sizeof *outside);
  if (outside) *outside = (ek_outside){word->file, word->line, ek_macro_has_parameters(word)};
  symbol->outside = outside;
}

/* Moves on to a mark's line, noting the macros that the host alone sets on the way. */
static void pass_outside(gatherer *g, source_file *file, const ek_mark_ *mark) {
  if (mark->line < file->line) file->cursor = file->tokens.at + 1; /* it is being included again */
  for (; file->cursor->kind != EK_TOKEN_END && file->cursor->line < mark->line; file->cursor++)
    if (ek_token_starts_directive(file->cursor)) note_outside(g, file, file->cursor + 1);
  file->line = mark->line;
  file->order = mark->order;
}

/* Regions and admitted headers. */

static void refuse_no_text(gatherer *g, const ek_mark_ *mark) {
  ek_unit_refuse(g->unit, mark->file, mark->line,
                 "this file was built without its text, by -DEK_NO_EMBED or for a platform with no GPU support.");
}

/* Closes the reading of a region or header that began with `depth` conditionals open. */
static void finish(gatherer *g, int depth, ek_extent extent) {
  if (g->reader.depth > depth)
    ek_refuse_at(g->unit, g->reader.open[depth].opening,
                 "this conditional does not end in its region. Put all of it inside or outside.");
  (void)ek_list_add(g->unit, g->unit->extents, extent);

  /* A macro may have ended the last declaration unseen. It must not run on into the next region. */
  const ek_token *last = &g->unit->code.at[g->unit->code.count - 1];
  const ek_token stop = {.kind = EK_TOKEN_SIGN, .text = ";", .length = 1, .file = last->file, .line = last->line};
  if (last->symbol || ek_token_is(last, ")")) (void)ek_list_add(g->unit, g->unit->code, stop);
}

/* The name that guards a whole header against a second inclusion, or NULL. A default, as in "#ifndef N", "#define N 8",
 * "#endif", is no guard: -D may have overridden it. */
static ek_symbol *guard_of(const ek_token *token) {
  if (ek_token_starts_directive(token) && ek_token_is(token + 1, "pragma")) token = ek_token_next_line(token);
  if (!ek_token_starts_directive(token) || !ek_token_among(token + 1, "ifndef if")) return NULL;
  const ek_token *define = ek_token_next_line(token);
  if (!ek_token_starts_directive(define) || !ek_token_is(define + 1, "define") || !define[2].symbol) return NULL;
  for (const ek_token *part = token + 2; part < define; part++)
    if (part->symbol != define[2].symbol && !ek_token_among(part, "! defined ( )")) return NULL;

  const ek_token *inside = ek_token_next_line(define);
  if (inside != define + 3 && !(inside == define + 4 && ek_token_is(define + 3, "1"))) return NULL;
  int depth = 1;
  for (token = inside; depth && token->kind != EK_TOKEN_END; token = ek_token_next_line(token)) {
    if (!ek_token_starts_directive(token)) continue;
    depth += ek_token_among(token + 1, "if ifdef ifndef") - ek_token_is(token + 1, "endif");
    if (!depth && token == inside) return NULL;
  }
  return token->kind == EK_TOKEN_END ? define[2].symbol : NULL;
}

static void admit(gatherer *g, const ek_mark_ *mark) {
  if (!mark->text) {
    refuse_no_text(g, mark);
    return;
  }
  for (const source_file *file = g->files; file; file = file->next)
    if (file->admitted && strcmp(file->text, mark->text) == 0) return;
  source_file *file = open_file(g, mark->name, mark->text);
  if (!file) return;
  file->admitted = true;
  import(g, mark);

  ek_symbol *guard = guard_of(file->cursor);
  if (guard && guard->state == EK_MACRO_UNSEEN) guard->state = EK_MACRO_ABSENT;
  const int depth = g->reader.depth;
  for (const ek_token *token = file->cursor; token->kind != EK_TOKEN_END && !g->unit->status;) {
    if (ek_token_is(token, "EK_KERNELS_BEGIN") && ek_reader_live(&g->reader))
      ek_unit_refuse(g->unit, mark->file, mark->line,
                     "\"%s\" has regions of its own, so its #include is enough. Remove this marker.", mark->name);
    token = ek_read(&g->reader, token);
  }
  finish(g, depth, (ek_extent){file->name, 1, INT_MAX});
}

/* Acts on a mark other than the two that bound a region. */
static void apply(gatherer *g, const ek_mark_ *mark) {
  if (mark->kind == EK_MARK_GLOBAL_) {
    ek_symbol *symbol = ek_unit_symbol(g->unit, mark->name, strlen(mark->name));
    if (symbol) symbol->global = true;
    if (!ek_reader_live(&g->reader))
      ek_unit_refuse(g->unit, mark->file, mark->line, "EK_GLOBAL '%s' is hidden from the device by an #if.",
                     mark->name);
  }
  if (!ek_reader_live(&g->reader)) return;
  if (mark->kind == EK_MARK_IMPORT_) import(g, mark);
  if (mark->kind == EK_MARK_INCLUDE_) admit(g, mark);
}

static const ek_token *find_marker(const ek_token *token, const char *marker, int line) {
  for (; token->kind != EK_TOKEN_END && token->line <= line; token++)
    if (token->line == line && ek_token_is(token, marker)) return token;
  return NULL;
}

/* The mark that closes the region which `begin` opens, or NULL. */
static const ek_mark_ *closing_mark(gatherer *g, const ek_mark_ *begin) {
  const ek_mark_ *mark = begin->next;
  while (mark && mark->kind != EK_MARK_END_ && mark->kind != EK_MARK_BEGIN_ && strcmp(mark->file, begin->file) == 0)
    mark = mark->next;
  if (mark && strcmp(mark->file, begin->file) != 0)
    ek_unit_refuse(g->unit, begin->file, begin->line,
                   "this region is still open at the marker on line %d of %s. Regions do not nest: end it with "
                   "EK_KERNELS_END before any #include of a file with markers.",
                   mark->line, mark->file);
  else if (!mark || mark->kind != EK_MARK_END_)
    ek_unit_refuse(g->unit, begin->file, begin->line, "this EK_KERNELS_BEGIN has no EK_KERNELS_END.");
  return g->unit->status ? NULL : mark;
}

/* Returns the last mark that it used. */
static const ek_mark_ *read_region(gatherer *g, source_file *file, const ek_mark_ *begin) {
  const ek_mark_ *end = closing_mark(g, begin);
  if (!end) return begin;
  const ek_token *first = find_marker(file->cursor, "EK_KERNELS_BEGIN", begin->line);
  if (!first) first = find_marker(file->tokens.at + 1, "EK_KERNELS_BEGIN", begin->line);
  const ek_token *last = first ? find_marker(first, "EK_KERNELS_END", end->line) : NULL;
  if (!last) {
    ek_unit_refuse(g->unit, begin->file, first ? end->line : begin->line,
                   "%s is not on this line of the embedded text. Write it out in full, not through a macro or after a "
                   "#line, and rebuild if the file changed during the build.",
                   first ? "EK_KERNELS_END" : "EK_KERNELS_BEGIN");
    return begin;
  }
  import(g, begin);

  const ek_mark_ *mark = begin->next;
  for (const ek_token *token = first + 1; !g->unit->status; token = ek_read(&g->reader, token)) {
    /* A mark takes effect at the end of its line, where no marker is half read. */
    for (; mark != end && (mark->line < token->line || token >= last); mark = mark->next) apply(g, mark);
    if (token >= last) break;
  }
  finish(g, 0, (ek_extent){file->name, begin->line, end->line});
  file->cursor = last + 1;
  file->line = end->line;
  file->order = end->order;
  return end;
}

static const ek_mark_ *read_mark(gatherer *g, const ek_mark_ *mark) {
  source_file *file = file_of(g, mark);
  if (file) pass_outside(g, file, mark);
  if (g->unit->status) return mark;
  switch (mark->kind) {
  case EK_MARK_BEGIN_:
    if (file) return read_region(g, file, mark);
    refuse_no_text(g, mark);
    break;
  case EK_MARK_END_: ek_unit_refuse(g->unit, mark->file, mark->line, "this EK_KERNELS_END ends no region."); break;
  case EK_MARK_GLOBAL_:
    ek_unit_refuse(g->unit, mark->file, mark->line, "EK_GLOBAL '%s' is outside any region. Move it into one.",
                   mark->name);
    break;
  default: apply(g, mark);
  }
  return mark;
}

void ek_gather(ek_unit *unit, const ek_mark_ *marks) {
  gatherer g = {.unit = unit, .marks = marks, .reader.unit = unit};
  const ek_token end = {.kind = EK_TOKEN_END};
  (void)ek_list_add(unit, unit->code, end);
  for (const ek_mark_ *mark = marks; mark && !unit->status; mark = mark->next) mark = read_mark(&g, mark);
  (void)ek_list_add(unit, unit->code, end);
  for (const source_file *file = g.files; file; file = file->next) free(file->tokens.at);
}
