/* Writes the items of a visit as C++ that means what they did in C. Each token keeps its file and line, so the device
 * compiler's messages, assert and the profilers point into the user's source. */
#include "frontend/headers.h"
#include "frontend/model.h"

/* Identifiers in C11 that C++20 reserves, but for those that C's own headers give the same meaning. */
#define KEYWORDS                                                                                                      \
  "and and_eq bitand bitor catch char8_t class co_await co_return co_yield compl concept consteval constinit delete " \
  "explicit export friend mutable namespace new noexcept not not_eq operator or or_eq private protected public "      \
  "requires template this throw try typeid typename using virtual xor xor_eq"

/* Macros that a region sees as the host has them, whatever the device headers have. */
#define HOST_MACROS "__cplusplus EK_CHECK"

enum { BLANK_LINE_LIMIT = 4 }; /* a longer gap is a #line */

typedef struct writer {
  ek_text *source;
  const ek_unit *unit;
  const char *file;
  int line;
  bool fresh;     /* nothing is on this line yet */
  bool no_assert; /* NDEBUG is defined here */
  int brackets;   /* open parentheses, which may hold the arguments of a macro */
} writer;

static void put(writer *w, const char *text) { ek_text_append(w->source, text, strlen(text)); }

/* The device compiler reads no identifier outside ASCII, so such bytes are written as digits. */
static void spell(ek_text *source, const ek_token *word, bool renamed) {
  if (renamed) ek_text_printf(source, "ek_c_");
  for (int i = 0; i < word->length; i++) {
    const unsigned char byte = (unsigned char)word->text[i];
    if (byte < 0x80)
      ek_text_append(source, word->text + i, 1);
    else
      ek_text_printf(source, "_u%02X", byte);
  }
}

void ek_unit_spell(ek_text *source, const ek_dialect *dialect, const char *name) {
  while (*name) {
    const ek_token word = {.kind = EK_TOKEN_WORD, .text = name, .length = (int)strcspn(name, ".[]")};
    if (word.length) spell(source, &word, ek_token_among(&word, KEYWORDS) || ek_token_among(&word, dialect->names));
    name += word.length;
    if (*name) ek_text_append(source, name++, 1);
  }
}

static void write_word(writer *w, const ek_token *word) {
  const bool bounds_qualifier = ek_token_among(word, "static restrict const") &&
                                (ek_token_is(word - 1, "[") || (word[-1].symbol && ek_token_is(word - 2, "[")));
  if (bounds_qualifier || ek_token_is(word, "register")) return;
  if (w->no_assert && ek_token_is(word, "assert") && !word->symbol->declarers) {
    put(w, "ek_no_assert_");
    return;
  }
  /* Code for the device alone may mean the real built-in, unless the host's code has a use of its own for the name. */
  spell(w->source, word,
        ek_token_among(word, HOST_MACROS) || (!w->unit->cplusplus && ek_token_among(word, KEYWORDS)) ||
            (word->symbol->shared && ek_token_among(word, w->unit->dialect->names)));
}

static void write_token(writer *w, const ek_token *token) {
  if (ek_is_compound_literal(token)) {
    put(w, " ek_type_<");
  } else if (token->span < 0 && ek_is_compound_literal(token + token->span)) {
    put(w, ">");
  } else if (token->symbol) {
    write_word(w, token);
  } else {
    /* A character constant is an int in C. */
    const bool measured = token->text[0] == '\'' && ek_token_is(token - 1 - ek_token_is(token - 1, "("), "sizeof");
    if (measured) put(w, "+");
    ek_text_append(w->source, token->text, (size_t)token->length);
  }
}

static void write_line_mark(writer *w, const ek_token *token) {
  ek_text_printf(w->source, "%s#line %d \"", w->fresh ? "" : "\n", token->line);
  for (const char *at = token->file; *at; at++) ek_text_printf(w->source, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
  put(w, "\"\n");
  w->file = token->file;
  w->line = token->line;
  w->fresh = true;
}

static void end_line(writer *w) {
  put(w, "\n");
  w->line++;
  w->fresh = true;
}

/* Moves to the token's line. No #line goes between the arguments of a macro. */
static void move_to(writer *w, const ek_token *token) {
  const int gap = token->line - w->line;
  if (!w->file || strcmp(w->file, token->file) != 0 || ((gap < 0 || gap > BLANK_LINE_LIMIT) && !w->brackets))
    write_line_mark(w, token);
  while (w->line < token->line) end_line(w);
}

static void write_directive(writer *w, const ek_item *item) {
  if (item->body && ek_token_is(item->begin + 1, "NDEBUG")) w->no_assert = item->kind == EK_ITEM_DEFINE;
  if (item->visit != w->unit->visit) return;
  if (!w->fresh) end_line(w);
  move_to(w, item->begin);
  put(w, "#");
  for (const ek_token *token = item->begin; token < item->end; token++) {
    if (token->spaces || token == item->body) put(w, " ");
    write_token(w, token);
  }
  end_line(w);
}

static void write_code(writer *w, const ek_token *token, bool starts_item) {
  move_to(w, token);
  const int spaces = token->spaces || w->fresh ? token->spaces : starts_item || token->starts_line;
  ek_text_printf(w->source, "%*s", spaces, "");
  write_token(w, token);
  w->brackets += ek_token_is(token, "(") - ek_token_is(token, ")");
  w->fresh = false;
}

/* Leaves no macro of the user's to disturb the code that follows. One that replaced a header's own has to stay. */
static void undefine_macros(writer *w) {
  for (size_t i = 0; i < w->unit->directives.count; i++) {
    const ek_item *item = w->unit->directives.at[i];
    if (item->visit != w->unit->visit || !item->body) continue;
    const ek_token *name = item->begin + 1;
    if (name->symbol->macro != item || ek_headers_define(w->unit->dialect->headers, name->symbol->name)) continue;
    put(w, "#undef ");
    write_word(w, name);
    put(w, "\n");
  }
}

void ek_emit(ek_text *source, const ek_unit *unit) {
  writer w = {.source = source, .unit = unit, .fresh = !source->length || source->data[source->length - 1] == '\n'};
  size_t next = 0; /* directive */
  for (size_t i = 0; i < unit->declarations.count; i++) {
    const ek_item *item = unit->declarations.at[i];
    if (item->visit != unit->visit) continue;
    for (const ek_token *token = item->begin; token < item->end; token++) {
      const size_t position = (size_t)(token - unit->code.at);
      for (; next < unit->directives.count && unit->directives.at[next]->position <= position; next++)
        write_directive(&w, unit->directives.at[next]);
      write_code(&w, token, token == item->begin);
    }
  }
  for (; next < unit->directives.count; next++) write_directive(&w, unit->directives.at[next]);
  if (!w.fresh) end_line(&w);
  undefine_macros(&w);
}
