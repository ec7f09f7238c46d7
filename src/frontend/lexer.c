/* C's preprocessing tokens. Any bytes are accepted, as they must be under "#if 0", and a token's line is the one that
 * the host compiler gives it, whatever the line ends, splices and comments before it. */
#include "frontend/model.h"

#include <stdlib.h>

/* Text with '\n' for every line end and no splices. Each splice leaves its offset behind, to be counted as a line. */
typedef struct lexer {
  char *text;
  EK_LIST(size_t) splices;
} lexer;

static size_t line_end_length(const char *at) {
  if (at[0] == '\r') return at[1] == '\n' ? 2 : 1;
  return at[0] == '\n';
}

static void join_lines(ek_unit *unit, lexer *joined, const char *at) {
  if (strncmp(at, "\xEF\xBB\xBF", 3) == 0) at += 3;
  size_t length = 0;
  while (*at) {
    if (*at == '\\') {
      const char *after = at + 1 + strspn(at + 1, " \t"); /* GCC and Clang forgive the blanks */
      if (line_end_length(after)) {
        if (!ek_list_add(unit, joined->splices, length)) return;
        at = after + line_end_length(after);
        continue;
      }
    }
    const size_t line_end = line_end_length(at);
    joined->text[length++] = (char)(line_end ? '\n' : *at);
    at += line_end ? line_end : 1;
  }
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_word_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80);
}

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

static const char *skip_sign(const char *at) {
  if (strncmp(at, "...", 3) == 0 || strncmp(at, "<<=", 3) == 0 || strncmp(at, ">>=", 3) == 0) return at + 3;
  const bool doubled = at[1] == at[0] && strchr("+-&|<>#:", at[0]);
  const bool with_equals = at[1] == '=' && strchr("+-*/%&|^<>=!", at[0]);
  return at + (doubled || with_equals || (at[0] == '-' && at[1] == '>') ? 2 : 1);
}

/* Sets the kind, and returns the end. */
static const char *skip_token(ek_token *token, const char *at) {
  if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
    token->kind = EK_TOKEN_NUMBER;
    return skip_number(at);
  }
  const size_t prefix = strncmp(at, "u8", 2) == 0 ? 2 : (*at == 'L' || *at == 'u' || *at == 'U');
  if (at[prefix] == '"' || at[prefix] == '\'') {
    token->kind = EK_TOKEN_QUOTED;
    return skip_quoted(at + prefix);
  }
  token->kind = is_word_part(*at) ? EK_TOKEN_WORD : EK_TOKEN_SIGN;
  if (token->kind == EK_TOKEN_SIGN) return skip_sign(at);
  while (is_word_part(*at)) at++;
  return at;
}

/* Passes blanks and comments, and notes them in the token that follows. */
static const char *skip_space(ek_token *token, const char *at) {
  for (;;) {
    if (*at == '\n') {
      *token = (ek_token){.line = token->line + 1, .starts_line = true};
      at++;
      continue;
    }
    if (at[0] == '/' && at[1] == '/') {
      at += strcspn(at, "\n");
    } else if (at[0] == '/' && at[1] == '*') {
      for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++) token->line += *at == '\n';
      if (*at) at += 2;
    } else if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v') {
      at++;
    } else {
      return at;
    }
    if (token->spaces < UINT8_MAX) token->spaces++;
  }
}

static void cut_tokens(ek_unit *unit, ek_token_list *tokens, const lexer *joined, const char *file) {
  ek_token token = {.file = file};
  if (!ek_list_add(unit, *tokens, token)) return;
  token = (ek_token){.line = 1, .starts_line = true};
  size_t splice = 0;
  for (const char *at = joined->text;; token = (ek_token){.line = token.line}) {
    token.text = at = skip_space(&token, at);
    token.file = file;
    for (; splice < joined->splices.count && joined->text + joined->splices.at[splice] <= at; splice++) token.line++;
    if (*at) at = skip_token(&token, at);
    token.length = (int)(at - token.text);
    if (token.kind == EK_TOKEN_WORD) token.symbol = ek_unit_symbol(unit, token.text, (size_t)token.length);
    if (unit->status || !ek_list_add(unit, *tokens, token) || token.kind == EK_TOKEN_END) return;
  }
}

void ek_lex(ek_unit *unit, ek_token_list *tokens, const char *text, const char *file) {
  const size_t length = strnlen(text, EK_FILE_LIMIT + 1);
  if (length > EK_FILE_LIMIT) {
    ek_unit_refuse(unit, file, 1, "a file with kernel regions may hold %d MiB at most. Move them to a smaller one.",
                   EK_FILE_LIMIT >> 20);
    return;
  }
  lexer joined = {.text = ek_unit_allocate(unit, length + 1)};
  if (joined.text) join_lines(unit, &joined, text);
  if (joined.text && !unit->status) cut_tokens(unit, tokens, &joined, file);
  free(joined.splices.at);
}

const ek_token *ek_pair_brackets(ek_unit *unit, ek_token *first) {
  static const char openers[] = "([{", closers[] = ")]}";
  ek_token *open[EK_NESTING_LIMIT];
  int depth = 0;
  const ek_token *unpaired = NULL;
  for (ek_token *token = first; token->kind != EK_TOKEN_END; token++) {
    if (token->kind != EK_TOKEN_SIGN) continue;
    const char *closer = strchr(closers, token->text[0]);
    if (strchr(openers, token->text[0])) {
      if (depth == EK_NESTING_LIMIT) {
        ek_refuse_at(unit, token, "brackets may nest %d deep at most.", EK_NESTING_LIMIT);
        return token;
      }
      open[depth++] = token;
    } else if (closer && depth && open[depth - 1]->text[0] == openers[closer - closers]) {
      ek_token *opener = open[--depth];
      opener->span = (int)(token - opener);
      token->span = -opener->span;
    } else if (closer && !unpaired) {
      unpaired = token;
    }
  }
  return unpaired || !depth ? unpaired : open[depth - 1];
}
