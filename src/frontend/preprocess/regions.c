/* From a unit's marks to its tokens: the library's headers, and then each region, import and admitted header in the
 * order that the host compiler met them. The embedded text is held against the marks, so text other than what the host
 * compiled is refused. */
#include "frontend/preprocess/preprocessor.h"

#include <limits.h>
#include <stdlib.h>

typedef struct source {
  struct source *next;
  ek_file file;
  const char *text;
  ek_token_list tokens;
  const ek_token *cursor; /* how far it has been read */
  int line, order;        /* of its latest mark */
  bool is_header, admitted;
} source;

typedef struct reader {
  ek_preprocessor pp;
  ek_unit *unit;
  source *sources;
  EK_LIST(const ek_symbol *) mentioned;
  bool pastes_names;
} reader;

/* The number that a token spells, or that the latest of `defines` with its name gives it. Otherwise 0. */
static long line_number(const ek_token *token, const ek_token *const *defines, size_t count) {
  while (ek_is_word(token) && count--)
    if (defines[count][2].symbol == token->symbol && ek_next_line(defines[count]) == defines[count] + 4)
      token = defines[count] + 3;
  char *end;
  const long number = strtol(token->symbol->text, &end, 10);
  return *end || number > INT_MAX / 2 ? 0 : number;
}

/* Numbers the lines as the marks do. Markers are found by line, so this comes before preprocessing, and follows only an
 * unconditional #line that leads forward in the same file. After any other, find_marker refuses the text. */
static void follow_line_directives(reader *r, source *s) {
  EK_LIST(const ek_token *) defines = {0};
  int shift = 0, depth = 0;
  for (const ek_token *token = s->tokens.at, *next; ek_code_of(token) != EK_END; token = next) {
    next = ek_next_line(token);
    for (const ek_token *moved = token; moved < next; moved++) s->tokens.at[moved - s->tokens.at].line += shift;
    if (!ek_starts_directive(token) || next - token < 2) continue;
    depth += ek_among(token[1].symbol->text, "if ifdef ifndef") - ek_spelled(token + 1, "endif");
    if (next - token > 2 && ek_spelled(token + 1, "define")) ek_push(&r->unit->scratch, defines, token);
    if (depth || next - token != 3 || !ek_spelled(token + 1, "line")) continue;
    const long number = line_number(token + 2, defines.at, defines.count);
    if (number > token[2].line) shift += (int)number - token[2].line - 1;
  }
  s->tokens.at[s->tokens.count - 1].line += shift;
}

static source *new_source(reader *r, const char *name, const char *text) {
  source *const s = ek_new(&r->unit->arena, source);
  *s = (source){.next = r->sources, .file.name = ek_arena_printf(&r->unit->arena, "%s", name), .text = text};
  ek_token_list tokens = {0};
  ek_lex(r->unit, &tokens, text, &s->file);
  s->tokens = tokens;
  follow_line_directives(r, s);
  s->cursor = s->tokens.at;
  return r->sources = s;
}

/* The file that a mark stands in, or NULL if none of its regions embedded it. */
static source *file_of(reader *r, const ek_mark_ *mark) {
  for (source *s = r->sources; s; s = s->next)
    if (!s->is_header && strcmp(s->file.name, mark->file) == 0) return s;
  return mark->kind == EK_MARK_BEGIN_ && mark->text ? new_source(r, mark->file, mark->text) : NULL;
}

static source *header_of(reader *r, const ek_mark_ *mark) {
  for (source *s = r->sources; s; s = s->next)
    if (s->is_header && strcmp(s->text, mark->text) == 0) return s;
  new_source(r, mark->name, mark->text)->is_header = true;
  return r->sources;
}

static void expand(reader *r, const ek_token *begin, const ek_token *end) {
  ek_open_text(&r->pp, begin, end);
  ek_expand_text(&r->pp);
}

static void expand_header(reader *r, const char *name) {
  if (ek_open_header(&r->pp, name)) ek_expand_text(&r->pp);
}

/* What holds at the start of each region or admitted header. */
static void enter_text(reader *r, const ek_mark_ *mark) {
  ek_import_host(&r->pp, mark);
  expand_header(r, "ek_region.h");
}

/* The library's headers. */

static void mention(reader *r, const ek_token *token, int first_line, int last_line) {
  for (; ek_code_of(token) != EK_END && token->line <= last_line; token++) {
    if (token->line < first_line || !ek_is_word(token) || token->symbol->mentioned) continue;
    token->symbol->mentioned = true;
    /* As in ek_##name, which could become any of the library's names. */
    r->pastes_names |= ek_code_of(token + 1) == EK_PASTE && strncasecmp(token->symbol->text, "ek_", 3) == 0;
    ek_push(&r->unit->arena, r->mentioned, token->symbol);
  }
}

static const ek_token *first_on_line(const source *s, int line) {
  size_t low = 0, high = s->tokens.count - 1;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (s->tokens.at[middle].line < line)
      low = middle + 1;
    else
      high = middle;
  }
  return &s->tokens.at[low];
}

static void find_mentions(reader *r) {
  const ek_mark_ *begin = NULL;
  for (const ek_mark_ *mark = r->unit->marks; mark; mark = mark->next) {
    if (mark->kind == EK_MARK_IMPORT_) mention(r, ek_lex_at_mark(&r->pp, mark->values, mark), 0, INT_MAX);
    if (mark->kind == EK_MARK_INCLUDE_ && mark->text) mention(r, header_of(r, mark)->tokens.at, 0, INT_MAX);
    if (mark->kind == EK_MARK_BEGIN_ && file_of(r, mark)) begin = mark;
    if (mark->kind == EK_MARK_END_ && begin)
      mention(r, first_on_line(file_of(r, begin), begin->line), begin->line, mark->line);
  }
}

static bool is_mentioned(const void *context, const char *word, size_t length, bool is_prefix) {
  const reader *const r = context;
  for (size_t i = 0; i < r->mentioned.count; i++) {
    const ek_symbol *const symbol = r->mentioned.at[i];
    if (symbol->text[0] == word[0] && (is_prefix ? symbol->length >= length : symbol->length == length) &&
        memcmp(symbol->text, word, length) == 0)
      return true;
  }
  return r->pastes_names && strncasecmp(word, "ek_", 3) == 0;
}

static void predefine(reader *r, const ek_mark_ *last_text) {
  static const ek_file file = {"predefined", true};
  static const char *const special[] = {"", "__FILE__", "__LINE__", "__COUNTER__", "_Pragma"};
  ek_unit *const unit = r->unit;
  for (unsigned kind = EK_MACRO_FILE; kind <= EK_MACRO_PRAGMA; kind++) {
    ek_define_as(&r->pp, ek_name(unit, special[kind]), NULL, NULL);
    ek_name(unit, special[kind])->macro->kind = kind;
  }
  const bool has_xsi = !last_text || !last_text->host_macros || ek_host_macro(last_text, "M_SQRT1_2");
  const bool has_tgmath = ek_host_macro(last_text, "_TGMATH_H") || ek_host_macro(last_text, "__CLANG_TGMATH_H");
  const char *const text = ek_arena_printf(&unit->arena,
                                           "%s\n#define EK_ON_DEVICE 1\n#define EK_HOST_XSI_ %d\n#define "
                                           "EK_WCHAR_IS_SHORT_ %d\n#define EK_CHAR_IS_UNSIGNED_ %d\n%s%s%s%s",
                                           unit->macros, has_xsi, unit->host.short_wchar, unit->host.unsigned_char,
                                           unit->checked ? "#define EK_CHECK 1\n" : "",
                                           unit->as_cplusplus ? "#define __cplusplus 202002L\n" : "",
                                           ek_host_macro(last_text, "EK_VECTOR") ? "#define EK_VECTOR 1\n" : "",
                                           has_tgmath ? "#define EK_HOST_TGMATH_ 1\n" : "");
  ek_token_list tokens = {0};
  ek_lex(unit, &tokens, text, &file);
  expand(r, tokens.at, tokens.at + tokens.count - 1);
  /* The host had none of the device compiler's own. */
  for (const ek_token *line = tokens.at; !ek_spelled(line + 2, "EK_ON_DEVICE"); line = ek_next_line(line))
    line[2].symbol->macro->device_only = true;
}

static void read_library(reader *r) {
  ek_unit *const unit = r->unit;
  expand_header(r, "ek_prelude.h");
  for (const ek_embedded_file *header = unit->dialect->headers; header->name; header++) {
    if (!ek_header_is_wanted(header, "Device: included for ", is_mentioned, r)) continue;
    ek_push(&unit->arena, unit->headers, header->name);
    expand_header(r, header->name);
  }
}

/* Regions and admitted headers. */

static _Noreturn void refuse_no_text(reader *r, const ek_mark_ *mark) {
  ek_refuse_mark(r->unit, mark,
                 "this file was built without its text, by -DEK_NO_EMBED or for a platform with no GPU support.");
}

/* Closes the reading of a region or header that began with `depth` conditionals open. */
static void finish(reader *r, int depth, ek_extent extent) {
  ek_preprocessor *const pp = &r->pp;
  if (pp->open_count > depth)
    ek_abandon(r->unit,
               ek_refusal_for(r->unit, pp->open[depth].opening,
                              "this conditional does not end in its region. Put all of it inside or outside."));
  ek_push(&r->unit->arena, r->unit->extents, extent);
  if (!depth) pp->pending = NULL;
}

/* The name that guards a whole header against a second inclusion, or NULL. A default, as in "#ifndef N", "#define N 8",
 * "#endif", is no guard: -D may have overridden it. */
static ek_symbol *guard_of(const ek_token *token) {
  if (ek_starts_directive(token) && ek_spelled(token + 1, "pragma")) token = ek_next_line(token);
  if (!ek_starts_directive(token) || !ek_among(token[1].symbol->text, "ifndef if")) return NULL;
  const ek_token *const define = ek_next_line(token);
  if (!ek_starts_directive(define) || !ek_spelled(define + 1, "define") || !ek_is_word(define + 2)) return NULL;
  for (const ek_token *part = token + 2; part < define; part++)
    if (part->symbol != define[2].symbol && !ek_among(part->symbol->text, "! defined ( )")) return NULL;

  const ek_token *const inside = ek_next_line(define);
  if (inside != define + 3 && !(inside == define + 4 && ek_spelled(define + 3, "1"))) return NULL;
  int depth = 1;
  for (token = inside; depth && ek_code_of(token) != EK_END; token = ek_next_line(token)) {
    if (!ek_starts_directive(token)) continue;
    depth += ek_among(token[1].symbol->text, "if ifdef ifndef") - ek_spelled(token + 1, "endif");
    if (!depth && token == inside) return NULL;
  }
  return ek_code_of(token) == EK_END ? define[2].symbol : NULL;
}

static void admit(reader *r, const ek_mark_ *mark) {
  if (!mark->text) refuse_no_text(r, mark);
  source *const header = header_of(r, mark);
  if (header->admitted) return;
  header->admitted = true;
  enter_text(r, mark);
  ek_symbol *const guard = guard_of(header->tokens.at);
  if (guard && !guard->doubt) guard->settled = true;
  const int depth = r->pp.open_count;
  const size_t before = r->unit->tokens.count;
  expand(r, header->tokens.at, header->tokens.at + header->tokens.count - 1);
  for (size_t i = before; i < r->unit->tokens.count; i++)
    if (ek_spelled(&r->unit->tokens.at[i], "EK_KERNELS_BEGIN"))
      ek_refuse_mark(r->unit, mark, "\"%s\" has regions of its own, so its #include is enough. Remove this marker.",
                     mark->name);
  finish(r, depth, (ek_extent){header->file.name, 1, INT_MAX});
}

/* Acts on a mark other than the two that bound a region. The host saw it, whatever doubt there is about its branch. */
static void apply(reader *r, const ek_mark_ *mark) {
  const ek_conditional branch = *ek_branch(&r->pp);
  if (mark->kind == EK_MARK_GLOBAL_ && !branch.live && !branch.doubt)
    ek_refuse_mark(r->unit, mark, "EK_GLOBAL '%s' is hidden from the device by an #if.", mark->name);
  if (!branch.live) return;
  if (mark->kind == EK_MARK_IMPORT_) ek_import(&r->pp, mark, mark->name);
  if (mark->kind == EK_MARK_INCLUDE_) admit(r, mark);
}

static const ek_token *find_marker(reader *r, const source *s, const ek_mark_ *mark, const ek_token *after,
                                   const char *marker) {
  const ek_token *const first = first_on_line(s, mark->line);
  for (const ek_token *token = after > first ? after : first; ek_code_of(token) != EK_END && token->line == mark->line;
       token++)
    if (ek_spelled(token, marker)) return token;
  ek_refuse_mark(
      r->unit, mark,
      "%s is not on this line of the embedded text. Write it out in full, not through a macro or after a #line, "
      "and rebuild if the file changed during the build.",
      marker);
}

/* The mark that closes the region which `begin` opens. */
static const ek_mark_ *closing_mark(reader *r, const ek_mark_ *begin) {
  const ek_mark_ *mark = begin->next;
  while (mark && mark->kind != EK_MARK_END_ && mark->kind != EK_MARK_BEGIN_ && strcmp(mark->file, begin->file) == 0)
    mark = mark->next;
  if (mark && strcmp(mark->file, begin->file) != 0)
    ek_refuse_mark(r->unit, begin,
                   "this region is still open at the marker on line %d of %s. Regions do not nest: end it with "
                   "EK_KERNELS_END before any #include of a file with markers.",
                   mark->line, mark->file);
  if (!mark || mark->kind != EK_MARK_END_)
    ek_refuse_mark(r->unit, begin, "this EK_KERNELS_BEGIN has no EK_KERNELS_END.");
  return mark;
}

/* A mark takes effect at the end of its line, or of the macro's arguments that start there. */
static const ek_token *end_of_mark(const ek_token *token, const ek_token *last, int line) {
  while (token < last && token->line <= line)
    token = ek_starts_directive(token) ? ek_next_line(token) : token->line == line ? ek_skip_group(token) : token + 1;
  return token < last ? token : last;
}

/* Returns the last mark that it used. */
static const ek_mark_ *read_region(reader *r, source *s, const ek_mark_ *begin) {
  const ek_mark_ *const end = closing_mark(r, begin);
  const ek_token *token = find_marker(r, s, begin, s->cursor, "EK_KERNELS_BEGIN") + 1;
  const ek_token *const last = find_marker(r, s, end, token, "EK_KERNELS_END");
  enter_text(r, begin);
  for (const ek_mark_ *mark = begin->next; mark != end; mark = mark->next) {
    const ek_token *const stop = end_of_mark(token, last, mark->line);
    expand(r, token, stop);
    token = stop;
    apply(r, mark);
  }
  expand(r, token, last);
  finish(r, 0, (ek_extent){s->file.name, begin->line, end->line});
  s->cursor = last + 1;
  s->line = end->line;
  s->order = end->order;
  return end;
}

/* Moves on to a mark's line, noting what the host alone saw on the way. */
static void pass_outside(reader *r, source *s, const ek_mark_ *mark) {
  const ek_token *const first = first_on_line(s, mark->line);
  bool is_ahead = mark->line > s->line;
  for (const ek_token *token = s->cursor; !is_ahead && ek_code_of(token) != EK_END && token->line == mark->line;
       token++)
    is_ahead = ek_spelled(token, "EK_KERNELS_BEGIN") || mark->kind != EK_MARK_BEGIN_;
  if (!is_ahead) s->cursor = s->tokens.at; /* the file is being included again */
  if (first > s->cursor) {
    ek_note_outside(&r->pp, s->cursor, first, s->order);
    s->cursor = first;
  }
  s->line = mark->line;
  s->order = mark->order;
}

bool ek_same_file(const char *recorded, const char *path) {
  while (ek_starts_with(recorded, "./") || ek_starts_with(recorded, "../")) recorded = strchr(recorded, '/') + 1;
  const size_t length = strlen(recorded), whole = strlen(path);
  if (whole < length || strcmp(path + whole - length, recorded) != 0) return false;
  return whole == length || path[whole - length - 1] == '/';
}

/* The header's #include may stand before or after its marker, and either may have the longer path. */
static bool is_in_admitted_header(const reader *r, const ek_mark_ *mark) {
  for (const ek_mark_ *each = r->unit->marks; each; each = each->next)
    if (each->kind == EK_MARK_INCLUDE_ &&
        (ek_same_file(each->name, mark->file) || ek_same_file(mark->file, each->name)))
      return true;
  return false;
}

static const ek_mark_ *read_mark(reader *r, const ek_mark_ *mark) {
  source *const s = file_of(r, mark);
  if (s) pass_outside(r, s, mark);
  switch (mark->kind) {
  case EK_MARK_BEGIN_:
    if (!s) refuse_no_text(r, mark);
    return read_region(r, s, mark);
  case EK_MARK_END_: ek_refuse_mark(r->unit, mark, "this EK_KERNELS_END ends no region.");
  case EK_MARK_GLOBAL_:
    if (is_in_admitted_header(r, mark)) return mark;
    ek_refuse_mark(r->unit, mark, "EK_GLOBAL '%s' is outside any region. Move it into one.", mark->name);
  default: apply(r, mark); return mark;
  }
}

void ek_preprocess(ek_unit *unit) {
  static const ek_file nowhere = {"", false};
  reader *const r = ek_new(&unit->arena, reader);
  const ek_mark_ *last_text = NULL;
  for (const ek_mark_ *mark = unit->marks; mark; mark = mark->next)
    if (mark->kind == EK_MARK_BEGIN_ || mark->kind == EK_MARK_INCLUDE_) last_text = mark;
  ek_learn_host(&unit->host, last_text);
  ek_intern_language(unit);
  r->unit = r->pp.unit = unit;
  r->pp.end = (ek_token){.symbol = ek_intern(unit, "", 0, EK_END), .file = &nowhere, .starts_line = true};

  /* Two ENDs stand on each side, so that any token has neighbours to look at. */
  for (int i = 0; i < 2; i++) ek_push(&unit->arena, unit->tokens, r->pp.end);
  find_mentions(r);
  predefine(r, last_text);
  read_library(r);
  for (const ek_mark_ *mark = unit->marks; mark; mark = mark->next) mark = read_mark(r, mark);
  ek_token end = unit->tokens.at[unit->tokens.count - 1];
  end.symbol = r->pp.end.symbol;
  for (int i = 0; i < 3; i++) ek_push(&unit->arena, unit->tokens, end);
  ek_arena_free(&unit->scratch);
}
