/* Preprocessor conditions in three values. A verdict of true or false is the one that the compiler would reach;
 * whatever is out of reach here (a function-like macro, a character, wrapping arithmetic) is left undecided. */
#include "frontend/headers.h"
#include "frontend/model.h"

#include <stdlib.h>

enum { TERM_LIMIT = 1024, STEP_LIMIT = 16 * TERM_LIMIT };

typedef struct value {
  int64_t number;
  bool known, is_unsigned;
} value;

/* An operator or bracket, or with no sign an operand. */
typedef struct term {
  const ek_token *sign;
  value operand;
} term;

typedef struct evaluation {
  const ek_dialect *dialect;
  bool on_device;
  bool lost; /* malformed, or past a limit */
  const ek_token *stranger;
  int count, at, steps;
  term terms[TERM_LIMIT];
} evaluation;

static const value undecided = {0};

static value known(int64_t number) { return (value){.number = number, .known = true}; }

static void add_term(evaluation *e, const ek_token *sign, value operand) {
  if (e->count == TERM_LIMIT)
    e->lost = true;
  else
    e->terms[e->count++] = (term){sign, operand};
}

static value read_number(const ek_token *token) {
  char *suffix;
  const unsigned long long number = strtoull(token->text, &suffix, 0);
  const size_t rest = (size_t)(token->text + token->length - suffix);
  if (number > INT64_MAX || strspn(suffix, "uUlL") != rest) return undecided;
  return (value){(int64_t)number, true, memchr(suffix, 'u', rest) || memchr(suffix, 'U', rest)};
}

/* What is known of a macro, with a note of the first name that the host alone could answer for. */
static ek_macro_state look_up(evaluation *e, const ek_token *word) {
  const ek_symbol *symbol = word->symbol;
  if (symbol->state != EK_MACRO_UNSEEN && !symbol->outside) return symbol->state;
  const bool on_device = !symbol->outside && (ek_token_among(word, e->dialect->macros) ||
                                              ek_headers_define(e->dialect->headers, symbol->name));
  if (!on_device && !e->stranger) e->stranger = word;
  return EK_MACRO_UNDECIDED;
}

static value is_defined(evaluation *e, const ek_token *word) {
  if (ek_token_is(word, "EK_ON_DEVICE")) return known(1);
  const ek_macro_state state = word->symbol ? look_up(e, word) : EK_MACRO_UNDECIDED;
  return state == EK_MACRO_UNDECIDED ? undecided : known(state == EK_MACRO_DEFINED);
}

static const ek_token *skip_arguments(const ek_token *token, const ek_token *end) {
  if (token == end || !ek_token_is(token, "(")) return token;
  int depth = 0;
  do depth += ek_token_is(token, "(") - ek_token_is(token, ")");
  while (++token < end && depth);
  return token;
}

static void expand(evaluation *e, const ek_token *token, const ek_token *end, int depth);

/* Returns the token after the word and whatever belongs to it. */
static const ek_token *expand_word(evaluation *e, const ek_token *word, const ek_token *end, int depth) {
  if (ek_token_is(word, "defined") && word + 1 < end) {
    const bool bracketed = ek_token_is(word + 1, "(") && word + 3 < end;
    add_term(e, NULL, is_defined(e, word + 1 + bracketed));
    return word + (bracketed ? 4 : 2);
  }
  if (ek_token_among(word, "EK_ON_DEVICE true false") && word->symbol->state == EK_MACRO_UNSEEN) {
    add_term(e, NULL, known(ek_token_is(word, "EK_ON_DEVICE") ? e->on_device : ek_token_is(word, "true")));
    return word + 1;
  }
  const ek_macro_state state = look_up(e, word);
  const ek_item *macro = word->symbol->macro;
  if (state == EK_MACRO_DEFINED && macro->body == macro->begin + 2) {
    expand(e, macro->body, macro->end, depth + 1);
    return word + 1;
  }
  add_term(e, NULL, state == EK_MACRO_ABSENT ? known(0) : undecided);
  return skip_arguments(word + 1, end);
}

static void expand(evaluation *e, const ek_token *token, const ek_token *end, int depth) {
  while (token < end && !e->lost) {
    if (depth == EK_NESTING_LIMIT || e->steps++ == STEP_LIMIT) {
      e->lost = true;
    } else if (token->symbol) {
      token = expand_word(e, token, end, depth);
    } else {
      add_term(e, token->kind == EK_TOKEN_SIGN ? token : NULL,
               token->kind == EK_TOKEN_NUMBER ? read_number(token) : undecided);
      token++;
    }
  }
}

static bool accept(evaluation *e, const char *sign) {
  if (e->at == e->count || !e->terms[e->at].sign || !ek_token_is(e->terms[e->at].sign, sign)) return false;
  e->at++;
  return true;
}

/* An unsigned value that would have wrapped is undecided. */
static value arithmetic(int64_t number, bool is_unsigned) {
  return (value){number, !(is_unsigned && number < 0), is_unsigned};
}

static value compute(const ek_token *sign, int64_t a, int64_t b, bool is_unsigned) {
  int64_t result = 0;
  bool overflow = false;
  if (ek_token_among(sign, "< > <= >= == !=")) {
    const char *holds = a < b ? "< <= !=" : a > b ? "> >= !=" : "<= >= ==";
    return known(ek_token_among(sign, holds));
  }
  switch (sign->text[0]) {
  case '+': overflow = __builtin_add_overflow(a, b, &result); break;
  case '-': overflow = __builtin_sub_overflow(a, b, &result); break;
  case '*': overflow = __builtin_mul_overflow(a, b, &result); break;
  case '&': result = a & b; break;
  case '|': result = a | b; break;
  case '^': result = a ^ b; break;
  case '/':
  case '%':
    if (b <= 0) return undecided;
    result = sign->text[0] == '/' ? a / b : a % b;
    break;
  default: /* a shift, whose type is that of its left side alone */
    if (a < 0 || b < 0 || b > 62 || is_unsigned) return undecided;
    if (sign->text[0] == '>')
      result = a >> b;
    else
      overflow = __builtin_mul_overflow(a, INT64_C(1) << b, &result);
  }
  return overflow ? undecided : arithmetic(result, is_unsigned);
}

static value combine(const ek_token *sign, value a, value b) {
  if (ek_token_among(sign, "&& ||")) {
    const bool decisive = sign->text[0] == '|';
    if ((a.known && (a.number != 0) == decisive) || (b.known && (b.number != 0) == decisive)) return known(decisive);
    return a.known && b.known ? known(!decisive) : undecided;
  }
  const bool is_unsigned = a.is_unsigned || b.is_unsigned;
  if (!a.known || !b.known || (is_unsigned && (a.number < 0 || b.number < 0))) return undecided;
  return compute(sign, a.number, b.number, is_unsigned);
}

static value read_conditional(evaluation *e);

static value read_unary(evaluation *e) {
  if (accept(e, "(")) {
    const value inner = read_conditional(e);
    if (!accept(e, ")")) e->lost = true;
    return inner;
  }
  if (e->at == e->count) {
    e->lost = true;
    return undecided;
  }
  const term first = e->terms[e->at++];
  if (!first.sign) return first.operand;
  if (!ek_token_among(first.sign, "! ~ - +")) e->lost = true;
  const value inner = read_unary(e);
  if (e->lost || !inner.known) return undecided;
  if (first.sign->text[0] == '!') return known(!inner.number);
  if (first.sign->text[0] == '~') return arithmetic(~inner.number, inner.is_unsigned);
  return combine(first.sign, known(0), inner);
}

/* From 1 for the loosest binary operator; 0 for anything else. */
static int precedence(const evaluation *e) {
  static const char *const levels[] = {"||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
  const ek_token *sign = e->at < e->count ? e->terms[e->at].sign : NULL;
  for (size_t level = 0; sign && level < sizeof levels / sizeof *levels; level++)
    if (ek_token_among(sign, levels[level])) return (int)level + 1;
  return 0;
}

static value read_binary(evaluation *e, int above) {
  value left = read_unary(e);
  for (int level; (level = precedence(e)) > above;) {
    const ek_token *sign = e->terms[e->at++].sign;
    left = combine(sign, left, read_binary(e, level));
  }
  return left;
}

static value read_conditional(evaluation *e) {
  const value test = read_binary(e, 0);
  if (!accept(e, "?")) return test;
  const value yes = read_conditional(e);
  if (!accept(e, ":")) e->lost = true;
  const value no = read_conditional(e);
  if (!test.known || !yes.known || !no.known) return undecided;
  return arithmetic(test.number ? yes.number : no.number, yes.is_unsigned || no.is_unsigned);
}

ek_truth ek_condition(const ek_token **stranger, const ek_dialect *dialect, const ek_token *directive,
                      const ek_token *end, bool on_device) {
  evaluation e = {.dialect = dialect, .on_device = on_device};
  value result = undecided;
  if (ek_token_among(directive, "ifdef ifndef")) {
    if (directive + 1 < end) result = is_defined(&e, directive + 1);
    result.number ^= ek_token_is(directive, "ifndef");
  } else {
    expand(&e, directive + 1, end, 0);
    result = read_conditional(&e);
    if (e.lost || e.at < e.count) result = undecided;
  }
  *stranger = result.known ? NULL : e.stranger;
  if (!result.known) return EK_UNDECIDED;
  return result.number ? EK_TRUE : EK_FALSE;
}
