/* Macro expansion. A replacement is pushed on a stack of inputs and read again from there. Its macro is inactive again
 * once it has been read, and a name that is met while its macro is active is painted, so that it never expands. */
#include "frontend/preprocess/preprocessor.h"

enum { PARAMETER_LIMIT = 1024, WORK_LIMIT = 64 * EK_EXPANSION_LIMIT };

typedef struct argument {
  ek_token_list written, expanded;
  bool is_expanded;
} argument;

/* One use of a macro. */
typedef struct invocation {
  ek_token name;
  const ek_macro *macro;
  argument *arguments;
  ek_token_list result;
} invocation;

/* Definitions. */

void ek_undefine(ek_symbol *symbol) {
  symbol->macro = NULL;
  symbol->doubt = NULL;
  symbol->imported = 0;
  symbol->settled = true;
}

void ek_define_as(ek_preprocessor *pp, ek_symbol *symbol, const ek_token *body, const ek_token *end) {
  ek_undefine(symbol);
  symbol->macro = ek_new(&pp->unit->arena, ek_macro);
  *symbol->macro = (ek_macro){.body = body, .end = end, .parameter_count = -1};
}

void ek_define(ek_preprocessor *pp, const ek_token *name, const ek_token *end) {
  ek_define_as(pp, name->symbol, name + 1, end);
  ek_macro *const macro = name->symbol->macro;
  macro->device_only = ek_branch(pp)->device_only && !name->library;
  if (name + 1 == end || ek_code_of(name + 1) != '(' || name[1].spaced) return;

  const ek_symbol *parameters[PARAMETER_LIMIT];
  int count = 0;
  const ek_token *token = name + 2;
  for (; token < end && ek_code_of(token) != ')' && count < PARAMETER_LIMIT; token++) {
    if (ek_is_word(token)) parameters[count++] = token->symbol;
    if (ek_code_of(token) != EK_ELLIPSIS) continue;
    macro->variadic = true;
    if (!ek_is_word(token - 1)) parameters[count++] = ek_name(pp->unit, "__VA_ARGS__");
  }
  if (token == end || ek_code_of(token) != ')')
    ek_abandon(pp->unit, ek_refusal_for(pp->unit, name, "a macro's parameters end with ')', and number %d at most.",
                                        PARAMETER_LIMIT));
  macro->parameter_count = count;
  macro->body = token + 1;
  short *const numbers = ek_arena_allocate(&pp->unit->arena, (size_t)(end - macro->body) * sizeof *numbers);
  for (token = macro->body; token < end; token++) {
    int number = ek_is_word(token) ? count - 1 : -1;
    while (number >= 0 && parameters[number] != token->symbol) number--;
    numbers[token - macro->body] = (short)number;
  }
  macro->parameter = numbers;
}

/* Reading. */

static void push_input(ek_preprocessor *pp, const ek_token *begin, size_t count, ek_macro *macro) {
  if (macro) macro->active = true;
  ek_push(&pp->unit->arena, pp->expansions, (ek_input){begin, count ? begin + count : begin, macro});
}

/* Drops the replacements that have been read to their end. */
static bool has_expansion(ek_preprocessor *pp) {
  for (; pp->expansions.count > pp->floor; pp->expansions.count--) {
    const ek_input *const top = &pp->expansions.at[pp->expansions.count - 1];
    if (top->next != top->end) return true;
    if (top->macro) top->macro->active = false;
  }
  return false;
}

static ek_token take(ek_preprocessor *pp) {
  if (!has_expansion(pp)) return pp->isolated ? pp->end : ek_read_text(pp);
  ek_token token = *pp->expansions.at[pp->expansions.count - 1].next++;
  if (token.symbol->macro && token.symbol->macro->active) token.painted = true;
  return token;
}

static void put_back(ek_preprocessor *pp, ek_token token) {
  if (ek_code_of(&token) == EK_END) return;
  ek_token *const kept = ek_new(&pp->unit->scratch, ek_token);
  *kept = token;
  push_input(pp, kept, 1, NULL);
}

static bool opens_arguments(ek_preprocessor *pp) {
  const ek_token next = take(pp);
  put_back(pp, next);
  return ek_code_of(&next) == '(';
}

/* A token that leaves no trace in the output hands its refusal to the next that does. */
static void hand_on(ek_preprocessor *pp, const ek_token *token) {
  if (token->refusal && !pp->pending) pp->pending = token->refusal;
}

static void charge(ek_preprocessor *pp, const ek_token *name, size_t tokens) {
  pp->work += tokens;
  pp->total_work += tokens;
  if (pp->work > EK_EXPANSION_LIMIT || pp->total_work > WORK_LIMIT)
    ek_abandon(pp->unit, ek_refusal_for(pp->unit, name,
                                        "expanding the macros takes too many tokens here: the limits are %d for one "
                                        "use, and %d for all. Make '%.80s' a function.",
                                        EK_EXPANSION_LIMIT, WORK_LIMIT, name->symbol->text));
}

/* Reads from the '(' to the ')'. Returns false if the arguments do not fit the macro. */
static bool collect_arguments(ek_preprocessor *pp, invocation *use) {
  const int wanted = use->macro->parameter_count;
  use->arguments = ek_arena_allocate(&pp->unit->scratch, (size_t)(wanted + 1) * sizeof *use->arguments);
  int number = 0;
  for (int depth = 0;;) {
    const ek_token token = take(pp);
    const int code = ek_code_of(&token);
    if (code == EK_END) return false;
    depth += (code == '(') - (code == ')');
    const bool separates = code == ',' && depth == 1 && !(use->macro->variadic && number == wanted - 1);
    if (separates || !depth || (depth == 1 && code == '(')) {
      hand_on(pp, &token);
      number += separates;
      if (!depth) break;
    } else {
      charge(pp, &use->name, 1);
      ek_push(&pp->unit->scratch, use->arguments[number < wanted ? number : wanted].written, token);
    }
  }
  if (!wanted) return !number && !use->arguments[0].written.count;
  return number == wanted - 1 || (use->macro->variadic && number == wanted - 2);
}

/* Substitution. */

static ek_symbol *quoted(ek_preprocessor *pp, const ek_token *tokens, size_t count) {
  EK_LIST(char) text = {0};
  ek_push(&pp->unit->scratch, text, '"');
  for (size_t i = 0; i < count; i++) {
    const ek_token *const token = &tokens[i];
    const bool is_literal = ek_code_of(token) == EK_STRING || ek_code_of(token) == EK_CHARACTER;
    hand_on(pp, token);
    charge(pp, token, token->symbol->length / 16);
    if (i && token->spaced) ek_push(&pp->unit->scratch, text, ' ');
    for (const char *at = token->symbol->text; *at; at++) {
      if (is_literal && (*at == '"' || *at == '\\')) ek_push(&pp->unit->scratch, text, '\\');
      ek_push(&pp->unit->scratch, text, *at);
    }
  }
  ek_push(&pp->unit->scratch, text, '"');
  return ek_intern(pp->unit, text.at, text.count, EK_STRING);
}

static void paste(ek_preprocessor *pp, ek_token *left, const ek_token *right) {
  const size_t length = left->symbol->length + right->symbol->length;
  charge(pp, left, length / 16);
  char *const text = ek_arena_allocate(&pp->unit->scratch, length + 1);
  memcpy(text, left->symbol->text, left->symbol->length);
  memcpy(text + left->symbol->length, right->symbol->text, right->symbol->length);
  ek_symbol *const symbol = ek_lex_one(pp->unit, text);
  if (right->refusal) left->refusal = right->refusal;
  if (!symbol) left->refusal = ek_refusal_for(pp->unit, left, "## makes '%.80s', which is not one token.", text);
  if (symbol) left->symbol = symbol;
  left->painted = false;
}

/* A token of the macro's body, placed where the macro is used. */
static ek_token placed(const invocation *use, ek_token token) {
  token.file = use->name.file;
  token.line = use->name.line;
  token.device_only = use->name.device_only || use->macro->device_only;
  return token;
}

static int parameter_at(const ek_macro *macro, const ek_token *token) {
  return macro->parameter && token < macro->end ? macro->parameter[token - macro->body] : -1;
}

static const ek_token_list *expanded(ek_preprocessor *pp, argument *given) {
  const ek_token_list *const written = &given->written;
  if (given->is_expanded) return &given->expanded;
  size_t plain = 0;
  while (plain < written->count && !written->at[plain].symbol->macro) plain++;
  given->expanded =
      plain == written->count ? *written : ek_expand_list(pp, written->at, written->at + written->count, false);
  given->is_expanded = true;
  return &given->expanded;
}

static bool starts_option(const ek_macro *macro, const ek_token *token, const ek_token *end) {
  return macro->variadic && token + 1 < end && token->symbol->text[0] == '_' && ek_spelled(token, "__VA_OPT__") &&
         ek_code_of(token + 1) == '(';
}

static void substitute(ek_preprocessor *pp, invocation *use, const ek_token *begin, const ek_token *end);

/* The tokens for what stands at `*at` in the body, which it passes: a parameter, a __VA_OPT__ or a plain token. `one`
 * is room for a result of one token. */
static ek_token_list operand(ek_preprocessor *pp, invocation *use, const ek_token **at, const ek_token *end, bool raw,
                             ek_token *one) {
  const ek_macro *const macro = use->macro;
  const ek_token *const token = (*at)++;
  const int number = parameter_at(macro, token);
  if (number >= 0 && use->arguments) {
    raw |= *at < end && ek_code_of(*at) == EK_PASTE;
    return raw ? use->arguments[number].written : *expanded(pp, &use->arguments[number]);
  }
  if (use->arguments && starts_option(macro, token, end) && pp->isolated < EK_NESTING_LIMIT) {
    int depth = 0;
    do depth += (ek_code_of(*at) == '(') - (ek_code_of(*at) == ')');
    while (++*at < end && depth);
    invocation inner = *use;
    inner.result = (ek_token_list){0};
    pp->isolated++;
    if (expanded(pp, &use->arguments[macro->parameter_count - 1])->count) substitute(pp, &inner, token + 2, *at - 1);
    pp->isolated--;
    return inner.result;
  }
  *one = placed(use, *token);
  if (ek_code_of(token) == '#' && (parameter_at(macro, *at) >= 0 || starts_option(macro, *at, end)) && *at < end) {
    ek_token unused;
    const ek_token_list text = operand(pp, use, at, end, true, &unused);
    one->symbol = quoted(pp, text.at, text.count);
  }
  return (ek_token_list){one, 1, 1};
}

static void substitute(ek_preprocessor *pp, invocation *use, const ek_token *begin, const ek_token *end) {
  const ek_macro *const macro = use->macro;
  bool has_left = false; /* the operand before a ## was not empty */
  for (const ek_token *at = begin; at < end;) {
    const bool pastes = ek_code_of(at) == EK_PASTE && at > begin && at + 1 < end;
    at += pastes;
    const ek_token *const written = at;
    ek_token one;
    const ek_token_list tokens = operand(pp, use, &at, end, pastes, &one);
    charge(pp, &use->name, tokens.count + 1);

    size_t first = 0;
    if (pastes && has_left && use->result.count) {
      ek_token *const left = &use->result.at[use->result.count - 1];
      /* GNU C's ", ## __VA_ARGS__" pastes nothing, and drops the comma when there are no arguments. */
      if (ek_code_of(left) == ',' && macro->variadic && parameter_at(macro, written) == macro->parameter_count - 1)
        use->result.count -= !tokens.count;
      else if (tokens.count)
        paste(pp, left, &tokens.at[first++]);
    }
    for (size_t i = first; i < tokens.count; i++) {
      ek_push(&pp->unit->scratch, use->result, tokens.at[i]);
      if (!i) use->result.at[use->result.count - 1].spaced = written->spaced;
    }
    has_left = tokens.count || (pastes && has_left);
  }
}

/* Expansion. */

/* Why a use of this name cannot be trusted. Its symbol has a doubt. */
static const ek_refusal *doubt_about(ek_preprocessor *pp, const ek_token *name) {
  const ek_doubt *const doubt = name->symbol->doubt;
  const char *const text = name->symbol->text;
  if (!doubt->outside) return doubt->condition;
  if (doubt->takes_arguments)
    return ek_refusal_for(pp->unit, name,
                          "the macro '%s' is defined outside any region, at %s:%d. Move its #define into one.", text,
                          doubt->outside->file->name, doubt->outside->line);
  return ek_refusal_for(pp->unit, name,
                        "the macro '%s' is set outside any region, at %s:%d. Move that line into a region, or write "
                        "EK_IMPORT(%s) after it.",
                        text, doubt->outside->file->name, doubt->outside->line, text);
}

static void check_doubt(ek_preprocessor *pp, ek_token *token) {
  const ek_doubt *const doubt = token->symbol->doubt;
  if (!doubt || token->refusal || token->file->library || (token->device_only && doubt->outside)) return;
  if (!doubt->takes_arguments || opens_arguments(pp)) token->refusal = doubt_about(pp, token);
}

/* __FILE__, __LINE__ and __COUNTER__. */
static void spell_position(ek_preprocessor *pp, ek_token *token) {
  const ek_macro *const macro = token->symbol->macro;
  if (macro->kind == EK_MACRO_FILE) {
    EK_LIST(char) text = {0};
    for (const char *at = token->file->name; *at; at++) {
      if (*at == '"' || *at == '\\') ek_push(&pp->unit->scratch, text, '\\');
      ek_push(&pp->unit->scratch, text, *at);
    }
    const char *const literal =
        ek_arena_printf(&pp->unit->scratch, "\"%.*s\"", (int)text.count, text.at ? text.at : "");
    token->symbol = ek_intern(pp->unit, literal, strlen(literal), EK_STRING);
    return;
  }
  const char *const digits =
      ek_arena_printf(&pp->unit->scratch, "%d", macro->kind == EK_MACRO_LINE ? token->line : pp->counter++);
  token->symbol = ek_intern(pp->unit, digits, strlen(digits), EK_NUMBER);
  /* The host has counted uses that the device never sees. The count makes a fine name, but not the same number. */
  if (macro->kind == EK_MACRO_COUNTER && !token->library) {
    const char *const apart = ek_arena_printf(&pp->unit->scratch, "%s_ek_counter", digits);
    token->symbol = ek_intern(pp->unit, apart, strlen(apart), EK_NUMBER);
  }
}

static ek_token next_expanded(ek_preprocessor *pp);

/* _Pragma("text"), after its first word. */
static void pragma_operator(ek_preprocessor *pp, const ek_token *word) {
  const ek_token open = next_expanded(pp), literal = next_expanded(pp), close = next_expanded(pp);
  if (ek_code_of(&open) != '(' || ek_code_of(&literal) != EK_STRING || ek_code_of(&close) != ')') {
    pp->pending = ek_refusal_for(pp->unit, word, "_Pragma takes one string in parentheses.");
    return;
  }
  char *const text = ek_arena_allocate(&pp->unit->scratch, literal.symbol->length), *to = text;
  for (const char *at = strchr(literal.symbol->text, '"') + 1; at[0] && at[1]; at++) {
    at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
    *to++ = *at;
  }
  ek_token_list tokens = {0};
  ek_lex(pp->unit, &tokens, text, word->file);
  for (size_t i = 0; i < tokens.count; i++)
    tokens.at[i].line = word->line, tokens.at[i].device_only = word->device_only;
  ek_obey_pragma(pp, tokens.at, tokens.at + tokens.count - 1);
}

/* Pushes the replacement, and returns true, unless this is no use of the macro after all. */
static bool expand(ek_preprocessor *pp, ek_token *name) {
  ek_macro *const macro = name->symbol->macro;
  invocation use = {.name = *name, .macro = macro};
  if (macro->parameter_count >= 0 && !opens_arguments(pp)) return false;
  if (macro->parameter_count >= 0 && !collect_arguments(pp, &use)) {
    name->refusal = ek_refusal_for(pp->unit, name, "these arguments do not fit the macro '%.80s'.", name->symbol->text);
    name->painted = true;
    return false;
  }
  hand_on(pp, name);
  pp->differs |= !name->library && ek_spelled(name, "EK_ON_DEVICE");
  const ek_refusal *const earlier = pp->pending; /* which no argument may take, since it could be dropped */
  pp->pending = NULL;
  substitute(pp, &use, macro->body, macro->end);
  if (earlier) pp->pending = earlier;
  if (use.result.count) use.result.at[0].spaced = name->spaced;
  /* The whole replacement is in doubt, even if it holds several declarations. */
  for (size_t i = 0; name->refusal && i < use.result.count; i++) use.result.at[i].refusal = name->refusal;
  push_input(pp, use.result.at, use.result.count, macro);
  return true;
}

static ek_token next_expanded(ek_preprocessor *pp) {
  for (;;) {
    ek_token token = take(pp);
    check_doubt(pp, &token);
    const ek_macro *const macro = token.painted ? NULL : token.symbol->macro;
    if (!macro) return token;
    if (macro->kind == EK_MACRO_TEXT) {
      if (!expand(pp, &token)) return token;
    } else if (macro->kind != EK_MACRO_PRAGMA) {
      spell_position(pp, &token);
      return token;
    } else if (pp->isolated) { /* it takes effect where the argument lands */
      return token;
    } else {
      token.symbol->macro = NULL; /* so that a malformed one cannot nest */
      pragma_operator(pp, &token);
      token.symbol->macro = (ek_macro *)macro;
    }
  }
}

static ek_token with_pending(ek_preprocessor *pp, ek_token token) {
  if (!token.refusal) token.refusal = pp->pending;
  pp->pending = NULL;
  return token;
}

ek_token_list ek_expand_list(ek_preprocessor *pp, const ek_token *begin, const ek_token *end, bool condition) {
  ek_token_list result = {0};
  if (begin == end) return result;
  if (pp->isolated >= EK_NESTING_LIMIT)
    ek_abandon(pp->unit, ek_refusal_for(pp->unit, begin, "macros may nest %d deep at most.", EK_NESTING_LIMIT));
  const size_t floor = pp->floor;
  pp->floor = pp->expansions.count;
  pp->isolated++;
  push_input(pp, begin, (size_t)(end - begin), NULL);
  for (bool protect = false;;) {
    const ek_token token = protect ? take(pp) : next_expanded(pp);
    if (ek_code_of(&token) == EK_END) break;
    ek_push(&pp->unit->scratch, result, with_pending(pp, token));
    protect = condition && (ek_spelled(&token, "defined") || (protect && ek_code_of(&token) == '('));
  }
  pp->isolated--;
  pp->floor = floor;
  return result;
}

void ek_output(ek_preprocessor *pp, ek_token token) {
  ek_unit *const unit = pp->unit;
  if (unit->tokens.count == EK_TOKEN_LIMIT)
    ek_abandon(unit,
               ek_refusal_for(unit, &token, "the regions of one translation unit may expand to %d tokens at most.",
                              EK_TOKEN_LIMIT));
  token.packing = pp->packing;
  token.differs = pp->differs;
  unit->differences += pp->differs;
  pp->differs = false;
  const int code = ek_code_of(&token);
  if (pp->packing_doubt && (code == EK_KW_STRUCT || code == EK_KW_UNION)) pp->pending = pp->packing_doubt;
  ek_push(&unit->arena, unit->tokens, with_pending(pp, token));
}

void ek_expand_text(ek_preprocessor *pp) {
  for (;;) {
    if (!has_expansion(pp) && pp->work) {
      ek_arena_rewind(&pp->unit->scratch);
      pp->work = 0;
    }
    const ek_token token = next_expanded(pp);
    if (ek_code_of(&token) == EK_END) return;
    if (!(token.file->library && pp->unit->as_cplusplus)) ek_output(pp, token);
  }
}
