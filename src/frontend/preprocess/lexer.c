/* C's preprocessing tokens. Any bytes are accepted, as they must be under "#if 0", and a token's line is the one that
 * the host compiler gives it, whatever the line ends, splices and comments before it. */
#include "frontend/unit.h"

#include <stdlib.h>

enum { SPARE_ENDS = 3 };

/* Text with '\n' for every line end and no splices. Each splice leaves its place behind, to be counted as a line. */
typedef struct joined_text {
  char *text;
  EK_LIST(const char *) splices;
} joined_text;

static size_t line_end_length(const char *at) {
  if (at[0] == '\r') return at[1] == '\n' ? 2 : 1;
  return at[0] == '\n';
}

/* The character at `*at`, which it passes. Only a strict standard mode before C23 has trigraphs. */
static char take_character(const ek_unit *unit, const char **at) {
  static const char endings[] = "=/'()!<>-", meanings[] = "#\\^[]|{}~";
  const char *const from = (*at)++;
  if (from[0] != '?' || from[1] != '?' || !from[2] || !unit->host.strict || unit->host.standard > 201710) return *from;
  const char *const ending = strchr(endings, from[2]);
  if (!ending) return *from;
  *at += 2;
  return meanings[ending - endings];
}

static void join_lines(ek_unit *unit, joined_text *joined, const char *at) {
  if (strncmp(at, "\xEF\xBB\xBF", 3) == 0) at += 3;
  for (char *to = joined->text; *at;) {
    const size_t plain = strcspn(at, "\\\r?");
    to = (char *)memcpy(to, at, plain) + plain;
    at += plain;
    if (*at == '\r') {
      *to++ = '\n';
      at += line_end_length(at);
    } else if (*at) {
      const char c = take_character(unit, &at);
      const char *const after = c == '\\' ? at + strspn(at, " \t") : ""; /* GCC and Clang forgive the blanks */
      if (line_end_length(after)) {
        ek_push(&unit->arena, joined->splices, to);
        at = after + line_end_length(after);
      } else {
        *to++ = c;
      }
    }
  }
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_word_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80);
}

static bool is_universal_name(const char *at) { return at[0] == '\\' && (at[1] == 'u' || at[1] == 'U'); }

/* An unclosed quote runs to the end of its line. */
static const char *skip_quoted(const char *at) {
  const char quote = *at++;
  while (*at && *at != '\n' && *at != quote) at += at[0] == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
  return at + (*at == quote);
}

static const char *skip_number(const char *at) {
  for (at++;; at++) {
    const bool exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
    const bool separator = *at == '\'' && is_word_part(at[1]) && at[2] != '\'';
    if (!is_word_part(*at) && *at != '.' && !exponent_sign && !separator) return at;
  }
}

static const char *skip_punctuator(const char *at) {
  if (!strchr(".+-&|<>#:=%", at[1]) || !at[1]) return at + 1;
  if (strncmp(at, "%:%:", 4) == 0) return at + 4;
  if (strncmp(at, "...", 3) == 0 || strncmp(at, "<<=", 3) == 0 || strncmp(at, ">>=", 3) == 0) return at + 3;
  const char pair[] = {at[0], at[1], 0};
  const bool doubled = at[1] == at[0] && strchr("+-&|<>#:", at[0]);
  const bool with_equals = at[1] == '=' && strchr("+-*/%&|^<>=!", at[0]);
  const bool digraph = ek_among(pair, "<: :> <% %> %:") && strncmp(at, "<::", 3) != 0;
  return at + (doubled || with_equals || digraph || strcmp(pair, "->") == 0 ? 2 : 1);
}

/* Reads the token at `*at`, which it passes. The punctuators are in the table already, with their own codes. */
static ek_symbol *take_symbol(ek_unit *unit, const char **at) {
  const char *const begin = *at, *end = begin;
  const size_t prefix = begin[0] == 'u' && begin[1] == '8' ? 2 : (*begin == 'L' || *begin == 'u' || *begin == 'U');
  int code = EK_STRAY;
  if (is_digit(begin[0]) || (begin[0] == '.' && is_digit(begin[1]))) {
    code = EK_NUMBER;
    end = skip_number(begin);
  } else if (begin[prefix] == '"' || begin[prefix] == '\'') {
    code = begin[prefix] == '"' ? EK_STRING : EK_CHARACTER;
    end = skip_quoted(begin + prefix);
  } else if (is_word_part(*begin) || is_universal_name(begin)) {
    code = EK_NAME;
    while (is_word_part(*end) || is_universal_name(end)) end++;
  } else if (*begin) {
    end = skip_punctuator(begin);
  }
  *at = end;
  return ek_intern(unit, begin, (size_t)(end - begin), code);
}

/* Passes blanks and comments, and notes them in the token that follows. */
static const char *skip_space(ek_token *token, const char *at) {
  for (;; token->spaced = true) {
    if (*at == '\n') {
      token->line++;
      token->starts_line = true;
      at++;
    } else if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v') {
      at++;
    } else if (at[0] == '/' && at[1] == '/') {
      at += strcspn(at, "\n");
    } else if (at[0] == '/' && at[1] == '*') {
      for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++) token->line += *at == '\n';
      if (*at) at += 2;
    } else {
      return at;
    }
  }
}

void ek_lex(ek_unit *unit, ek_token_list *tokens, const char *text, const ek_file *file) {
  const size_t length = strnlen(text, EK_FILE_LIMIT + 1);
  if (length > EK_FILE_LIMIT)
    ek_abandon(unit, ek_refusal_at(&unit->arena, file->name, 1,
                                   "a file with kernel regions may hold %d MiB at most. Move them to a smaller one.",
                                   EK_FILE_LIMIT >> 20));
  joined_text joined = {.text = ek_arena_allocate(&unit->arena, length + 1)};
  join_lines(unit, &joined, text);

  ek_token token = {.file = file, .line = 1, .starts_line = true, .library = file->library};
  size_t splice = 0;
  for (const char *at = joined.text;; token.spaced = token.starts_line = false) {
    at = skip_space(&token, at);
    for (; splice < joined.splices.count && joined.splices.at[splice] <= at; splice++) token.line++;
    token.starts_line |= !*at;
    token.symbol = take_symbol(unit, &at);
    ek_push(&unit->arena, *tokens, token);
    if (ek_code_of(&token) == EK_END) break;
  }
  /* A directive's words are looked at before it is known how many there are. */
  for (int i = 0; i < SPARE_ENDS; i++) ek_push(&unit->arena, *tokens, token);
  tokens->count -= SPARE_ENDS;
}

ek_symbol *ek_lex_one(ek_unit *unit, const char *text) {
  ek_symbol *const symbol = take_symbol(unit, &text);
  return *text ? NULL : symbol;
}
