/* Just enough of C's declarations to tell their names, and functions from variables and constants. No type is known
 * here: a declarator's name is its last word, provided that a type came before. */
#include "frontend/model.h"

#define ATTRIBUTES "__attribute__ __attribute _Alignas alignas __asm__ asm _Pragma"

static bool is_const(const ek_token *word) {
  if (ek_token_among(word, "const __const constexpr")) return true;
  const ek_item *macro = word->symbol->macro;
  if (!macro) return false;
  for (const ek_token *token = macro->body; token < macro->end; token++)
    if (ek_token_is(token, "const")) return true;
  return false;
}

/* In a macro, "a##b" is one word. */
static const ek_token *last_part(const ek_token *word) {
  while (ek_token_is(word + 1, "##") && word[2].kind != EK_TOKEN_END) word += 2;
  return word;
}

/* Takes a word that is followed by '('. Returns what follows. */
static const ek_token *read_call(ek_declarator *d, const ek_token *word) {
  const ek_token *after = ek_token_skip(word + 1);
  if (ek_token_among(word, ATTRIBUTES)) return after;
  if (ek_token_is(word + 2, "*") && !d->typed) { /* as in "double (*f)(int)" */
    d->typed = true;
    return word + 1;
  }
  if (!d->typed || ek_token_is(after, "*") || (after->symbol && !ek_token_among(after, ATTRIBUTES))) {
    d->typed = true; /* a type that takes arguments, such as ek_view(double, 2) */
    return after;
  }
  if (ek_token_is(word + 2, "*")) return word + 1;
  d->name = word;
  d->function = !word->symbol->macro || ek_token_among(after, "( {");
  return after;
}

/* Takes a word. Returns what follows. */
static const ek_token *read_word(ek_declarator *d, const ek_token *word, bool behind_pointer) {
  if (ek_token_among(word, "struct union enum")) {
    d->typed = true;
    word++;
    while (ek_token_calls(word) && ek_token_among(word, ATTRIBUTES)) word = ek_token_skip(word + 1);
    if (word->symbol) word = last_part(word) + 1;
    return ek_token_is(word, "{") ? ek_token_skip(word) : word;
  }
  if (ek_token_among(word, "typedef extern")) {
    d->type |= ek_token_is(word, "typedef");
    d->external |= ek_token_is(word, "extern");
  } else if (is_const(word)) {
    d->constant = true;
    d->constant_base |= !behind_pointer;
    d->typed |= word->symbol->macro != NULL;
  } else if (ek_token_among(word, "static inline volatile restrict __restrict __restrict__ _Noreturn __extension__")) {
    return word + 1;
  } else if (ek_token_calls(last_part(word))) {
    return read_call(d, last_part(word));
  } else if (ek_token_is(last_part(word) + 1, "(")) { /* a function whose name ends in a pasted number */
    d->function = true;
    return ek_token_skip(last_part(word) + 1);
  } else if (!d->function) {
    if (d->typed) d->name = word;
    d->typed = true;
  }
  return last_part(word) + 1;
}

void ek_read_declarator(ek_declarator *d, const ek_token *token) {
  d->name = NULL;
  d->function = false;
  d->constant = d->constant_base;
  bool behind_pointer = false;
  while (token->kind != EK_TOKEN_END && !ek_token_among(token, ", ; = { }")) {
    if (token->symbol) {
      token = read_word(d, token, behind_pointer);
    } else if (ek_token_is(token, "*")) {
      behind_pointer = true;
      d->constant = false;
      token++;
    } else {
      const bool holds_the_name = ek_token_is(token, "(") && ek_token_is(token + 1, "*");
      token = holds_the_name ? token + 1 : ek_token_skip(token);
    }
  }
  if (ek_token_is(token, "="))
    while (token->kind != EK_TOKEN_END && !ek_token_among(token, ", ; }")) token = ek_token_skip(token);
  if (ek_token_is(token, "{") && ek_token_is(token - 1, ")")) d->function = true;
  d->next = token;
}

const ek_token *ek_unshared_variable(const ek_token *declaration) {
  ek_declarator d = {0};
  for (const ek_token *token = declaration;; token = d.next + 1) {
    ek_read_declarator(&d, token);
    if (d.name && !d.function && !d.type && (d.external || !d.constant)) return d.name;
    if (!ek_token_is(d.next, ",")) return NULL;
  }
}

bool ek_is_compound_literal(const ek_token *open) {
  if (!ek_token_is(open, "(") || open->span < 2 || !open[1].symbol || !ek_token_is(ek_token_skip(open), "{"))
    return false;
  const ek_token *before = open - 1;
  /* The name of a macro, or its parameters, may stand before its replacement. */
  const ek_token *name = ek_token_is(before, ")") ? before + before->span - 1 : before;
  if (name->symbol && name[-1].kind != EK_TOKEN_END && name[-2].kind == EK_TOKEN_END && ek_token_is(name - 1, "define"))
    return name == before ? open->spaces > 0 : ek_macro_has_parameters(name - 1);
  return before->symbol ? ek_token_among(before, "return else sizeof") : !ek_token_among(before, ") ]");
}
