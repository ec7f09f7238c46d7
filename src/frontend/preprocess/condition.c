/* The value of an #if. A macro that only the host could know counts as undefined, and puts the result in doubt unless
 * the rest of the condition decides it, as in "defined(FAST) && 0". */
#include "frontend/preprocess/preprocessor.h"

#include "frontend/parse/literal.h"

typedef struct value {
  uint64_t bits;
  bool is_unsigned;
  const ek_refusal *doubt;
} value;

typedef struct evaluation {
  ek_preprocessor *pp;
  const ek_token *directive, *next, *end;
  bool on_host;
  int depth;
  const ek_refusal *error;
} evaluation;

static value truth(bool holds, const ek_refusal *doubt) { return (value){holds, false, doubt}; }

static value malformed(evaluation *e) {
  if (!e->error) e->error = ek_refusal_for(e->pp->unit, e->directive, "this condition is malformed.");
  e->next = e->end;
  return truth(false, NULL);
}

static bool accept(evaluation *e, int code) {
  const bool found = e->next < e->end && ek_code_of(e->next) == code;
  if (found) e->next++;
  return found;
}

/* Why the device cannot know whether the host has this macro, or NULL if it can. */
static const ek_refusal *doubt_about(const evaluation *e, const ek_token *name) {
  const ek_symbol *const symbol = name->symbol;
  if (e->directive->library) return NULL;
  if (symbol->doubt && symbol->doubt->condition) return symbol->doubt->condition;
  if (!symbol->doubt && (symbol->macro || symbol->settled)) return NULL;
  return ek_refusal_for(e->pp->unit, e->directive,
                        "this condition tests the macro '%s', which is set by -D or outside any region, if at all, so "
                        "the device cannot know it. Write EK_IMPORT(%s) before the region.",
                        symbol->text, symbol->text);
}

static value is_defined(evaluation *e) {
  if (e->next == e->end || !ek_is_word(e->next)) return malformed(e);
  const ek_token *const name = e->next++;
  const ek_macro *const macro = name->symbol->macro;
  return truth(macro && !(e->on_host && macro->device_only), doubt_about(e, name));
}

static value word(evaluation *e) {
  const ek_token *const name = e->next++;
  if (ek_spelled(name, "defined")) {
    const bool bracketed = accept(e, '(');
    const value result = is_defined(e);
    return !bracketed || accept(e, ')') ? result : malformed(e);
  }
  if (ek_code_of(name) == EK_KW_TRUE || ek_code_of(name) == EK_KW_FALSE)
    return truth(ek_code_of(name) == EK_KW_TRUE, NULL);
  if (!accept(e, '(')) return truth(false, doubt_about(e, name));
  for (int depth = 1; depth && e->next < e->end; e->next++) depth += ek_nesting(e->next);
  if (e->directive->library) return truth(false, NULL);
  return truth(false, ek_refusal_for(e->pp->unit, e->directive,
                                     "only the host compiler can answer '%s(...)'. Test it outside the regions, set a "
                                     "macro there, and carry that in with EK_IMPORT.",
                                     name->symbol->text));
}

static value conditional(evaluation *e);

static value unary(evaluation *e) {
  if (e->next == e->end || e->depth >= EK_NESTING_LIMIT) return malformed(e);
  const ek_token *const token = e->next;
  const int code = ek_code_of(token);
  value result = {0};
  ek_literal literal;
  e->depth++;
  if (ek_is_word(token)) {
    result = word(e);
  } else if (accept(e, '(')) {
    do result = conditional(e);
    while (accept(e, ','));
    if (!accept(e, ')')) malformed(e);
  } else if (accept(e, '+') || accept(e, '-') || accept(e, '~') || accept(e, '!')) {
    result = unary(e);
    result.bits = code == '-' ? -result.bits : code == '~' ? ~result.bits : code == '!' ? !result.bits : result.bits;
    result.is_unsigned &= code != '!';
  } else if (ek_read_literal(&literal, e->pp->unit, e->next++) && literal.kind < EK_T_FLOAT) {
    result.bits = (uint64_t)literal.integer;
    result.is_unsigned = code == EK_NUMBER && (literal.marked_unsigned || result.bits > INT64_MAX);
  } else {
    malformed(e);
  }
  e->depth--;
  if (!result.doubt) result.doubt = token->refusal;
  return result;
}

/* Nothing here is undefined: a division by zero, which may be in a branch that is not taken, gives 0. */
static value apply(int op, value a, value b) {
  const ek_refusal *const doubt = a.doubt ? a.doubt : b.doubt;
  const bool is_unsigned = a.is_unsigned || b.is_unsigned;
  const int64_t left = (int64_t)a.bits, right = (int64_t)b.bits;
  const bool below = is_unsigned ? a.bits < b.bits : left < right, same = a.bits == b.bits;
  const bool plain_division = is_unsigned || right == -1 || !right;
  switch (op) {
  case EK_AND: return truth(a.bits && b.bits, (!a.bits && !a.doubt) || (!b.bits && !b.doubt) ? NULL : doubt);
  case EK_OR: return truth(a.bits || b.bits, (a.bits && !a.doubt) || (b.bits && !b.doubt) ? NULL : doubt);
  case '<': return truth(below, doubt);
  case '>': return truth(!below && !same, doubt);
  case EK_AT_MOST: return truth(below || same, doubt);
  case EK_AT_LEAST: return truth(!below, doubt);
  case EK_EQUAL: return truth(same, doubt);
  case EK_UNEQUAL: return truth(!same, doubt);
  case EK_SHIFT_LEFT: return (value){b.bits < 64 ? a.bits << b.bits : 0, a.is_unsigned, doubt};
  case EK_SHIFT_RIGHT:
    if (a.is_unsigned) return (value){b.bits < 64 ? a.bits >> b.bits : 0, true, doubt};
    return (value){(uint64_t)(left >> (b.bits < 64 ? b.bits : 63)), false, doubt};
  case '/':
    if (!plain_division) return (value){(uint64_t)(left / right), false, doubt};
    return (value){!right ? 0 : is_unsigned ? a.bits / b.bits : -a.bits, is_unsigned, doubt};
  case '%':
    if (!plain_division) return (value){(uint64_t)(left % right), false, doubt};
    return (value){right && is_unsigned ? a.bits % b.bits : 0, is_unsigned, doubt};
  case '*': return (value){a.bits * b.bits, is_unsigned, doubt};
  case '+': return (value){a.bits + b.bits, is_unsigned, doubt};
  case '-': return (value){a.bits - b.bits, is_unsigned, doubt};
  case '&': return (value){a.bits & b.bits, is_unsigned, doubt};
  case '^': return (value){a.bits ^ b.bits, is_unsigned, doubt};
  default: return (value){a.bits | b.bits, is_unsigned, doubt};
  }
}

static value binary(evaluation *e, int lowest) {
  value left = unary(e);
  while (e->next < e->end && ek_precedence(ek_code_of(e->next)) >= lowest) {
    const int op = ek_code_of(e->next++);
    left = apply(op, left, binary(e, ek_precedence(op) + 1));
  }
  return left;
}

static value conditional(evaluation *e) {
  const value test = binary(e, 1);
  if (!accept(e, '?')) return test;
  e->depth++;
  const value yes = conditional(e);
  const value no = accept(e, ':') ? conditional(e) : malformed(e);
  e->depth--;
  value result = test.bits ? yes : no;
  result.is_unsigned = yes.is_unsigned || no.is_unsigned;
  if (test.doubt) result.doubt = test.doubt;
  return result;
}

static value evaluate(ek_preprocessor *pp, const ek_token *directive, const ek_token *end, bool on_host) {
  evaluation e = {.pp = pp, .directive = directive, .next = directive + 1, .end = end, .on_host = on_host};
  const ek_refusal *const pending = pp->pending;
  pp->pending = NULL;
  value result;
  if (strstr(directive->symbol->text, "def")) {
    result = is_defined(&e);
    result.bits ^= strstr(directive->symbol->text, "ndef") != NULL;
  } else {
    ek_token_list tokens = ek_expand_list(pp, directive + 1, end, true);
    /* A macro that the host lacks was a 0 there. */
    for (size_t i = 0; on_host && i < tokens.count; i++)
      if (tokens.at[i].device_only && ek_code_of(&tokens.at[i]) == EK_NUMBER)
        tokens.at[i].symbol = ek_intern(pp->unit, "0", 1, EK_NUMBER);
    e.next = tokens.at;
    e.end = tokens.count ? tokens.at + tokens.count : tokens.at;
    result = conditional(&e);
    if (e.next != e.end) malformed(&e);
  }
  pp->pending = pending;
  if (!result.doubt) result.doubt = e.error;
  return result;
}

ek_condition ek_decide(ek_preprocessor *pp, const ek_token *directive, const ek_token *end) {
  const value on_device = evaluate(pp, directive, end, false);
  ek_condition condition = {on_device.bits != 0, on_device.bits != 0, on_device.doubt};
  if (directive->library) return condition;

  /* The host has EK_ON_DEVICE too, as a 0. */
  const ek_macro *const side = ek_name(pp->unit, "EK_ON_DEVICE")->macro;
  const ek_token zero = {.symbol = ek_intern(pp->unit, "0", 1, EK_NUMBER), .file = directive->file};
  ek_macro on_host = {.body = &zero, .end = &zero + 1, .parameter_count = -1};
  ek_name(pp->unit, "EK_ON_DEVICE")->macro = &on_host;
  condition.on_host = evaluate(pp, directive, end, true).bits != 0;
  ek_name(pp->unit, "EK_ON_DEVICE")->macro = (ek_macro *)side;
  return condition;
}
