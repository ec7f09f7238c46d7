/* Refuses what a device compiler would take with another meaning than the host's, or reject without a word on how to
 * write it. Only the code that a kernel needs is judged, and none that is for the device alone. */
#include "frontend/model.h"

#define LAUNCH_SHAPES "ek_range ek_range2 ek_range3 ek_range4 ek_range5 ek_range6 ek_teams"
#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

static const struct {
  const char *words, *remedy;
} unportable[] = {
    {"_Generic", "Name the function for each type, or paste its name with a macro."},
    {"_Complex __complex__ _Imaginary", "Use Einkorn's complex types."},
    {"_Atomic", "Use a plain type with the ek_atomic_ functions."},
    {"_Thread_local __thread thread_local", "Use a local variable, or a scratch view."},
    {"__float128 _Float128 __float80", "Use double."},
    {"alloca __builtin_alloca", "Use an array of constant size, or a scratch view."},
    {"__COUNTER__", "The device does not count. Use __LINE__."},
};

static bool is_member(const ek_token *word) { return ek_token_among(word - 1, ". ->"); }

static void refuse_variable(ek_unit *unit, const ek_token *name) {
  ek_refuse_at(unit, name,
               "'%s' is a mutable or extern variable with static storage, of which the device would have a private "
               "copy. Define it const (a pointer too, as in \"*const\"), pass it to the kernel, or declare it at file "
               "scope with EK_GLOBAL(type, %s).",
               name->symbol->name, name->symbol->name);
}

static bool is_long_double(const ek_token *token) {
  if (ek_token_is(token, "long")) return ek_token_is(token + 1, "double") || ek_token_is(token - 1, "double");
  if (token->kind != EK_TOKEN_NUMBER || !strchr("lL", token->text[token->length - 1])) return false;
  const bool hexadecimal = token->length > 2 && strchr("xX", token->text[1]);
  return strcspn(token->text, hexadecimal ? "pP" : ".eE") < (size_t)token->length;
}

/* Whether this word is the operand of an assignment, itself or by a member. */
static bool is_assigned(const ek_token *word) {
  if (is_member(word) || ek_token_is(word - 1, "*")) return false;
  const ek_token *after = word + 1;
  while (ek_token_is(after, ".") && after[1].symbol) after += 2;
  return ek_token_among(after, ASSIGNMENTS) || (ek_token_among(word - 1, "++ --") && !ek_token_among(after, "[ ->"));
}

/* Whether the item may declare a parameter or local variable of this name, before this use. */
static bool is_shadowed(const ek_item *item, const ek_token *word) {
  for (const ek_token *token = item->begin; token <= word; token++) {
    if (token->symbol != word->symbol) continue;
    if (token[-1].symbol && !ek_token_among(token - 1, "return else do")) return true;
    if (ek_token_is(token - 1, ",") && token[-2].symbol && ek_token_is(token - 3, "(") &&
        ek_token_among(token - 4, "ek_value ek_constant"))
      return true;
  }
  return false;
}

static void check_word(ek_unit *unit, const ek_item *item, const ek_token *word) {
  const char *name = word->symbol->name;
  for (size_t i = 0; i < sizeof unportable / sizeof *unportable; i++)
    if (ek_token_among(word, unportable[i].words))
      ek_refuse_at(unit, word, "%s is outside the portable subset. %s", name, unportable[i].remedy);

  if (word->outside && word->outside->has_parameters)
    ek_refuse_at(unit, word, "the macro '%s' is defined outside any region, at %s:%d. Move its #define into one.", name,
                 word->outside->file, word->outside->line);
  if (word->outside)
    ek_refuse_at(unit, word,
                 "the macro '%s' is set outside any region, at %s:%d. Move that line into a region, or write "
                 "EK_IMPORT(%s) after it.",
                 name, word->outside->file, word->outside->line, name);

  if (ek_token_calls(word) && !is_member(word) && (word->symbol->kernel || ek_token_among(word, LAUNCH_SHAPES)))
    ek_refuse_at(unit, word,
                 "'%s' is part of a launch, and a kernel cannot launch another on a GPU. Launch both from the host, or "
                 "nest the loops with EK_TEAM_FOR and EK_THREAD_FOR.",
                 name);

  if (word->symbol->global && is_assigned(word) && !is_shadowed(item, word))
    ek_refuse_at(unit, word, "a kernel may only read the EK_GLOBAL '%s'. Write to a view or a reducer instead.", name);

  /* At file scope the outline has found the variable. In "a[static 3]" there is none. */
  if (ek_token_among(word, "static extern") && word > item->begin && !ek_token_is(word - 1, "[") &&
      word[1].kind != EK_TOKEN_QUOTED) {
    const ek_token *start = word;
    while (ek_token_among(start - 1, "const typedef")) start--;
    const ek_token *variable = ek_unshared_variable(start);
    /* A macro that is only the start of a declaration, such as "static inline real", ends with a type. */
    if (variable && (variable[1].kind != EK_TOKEN_END || item->kind != EK_ITEM_DEFINE || item->body > item->begin + 2))
      refuse_variable(unit, variable);
  }
}

static void check_sign(ek_unit *unit, const ek_token *sign) {
  const ek_token *after = ek_token_skip(sign);
  if (ek_token_is(sign, "(") && ek_token_is(sign + 1, "{") && (!sign[-1].symbol || ek_token_is(sign - 1, "return")))
    ek_refuse_at(unit, sign, "a statement expression is outside the portable subset. Use a static inline function.");

  if (ek_token_among(sign - 1, "{ ,")) {
    if (ek_token_is(sign, "[") && ek_token_is(after, "="))
      ek_refuse_at(unit, sign, "an array designator is outside the portable subset. List the elements in order.");
    if (ek_token_is(sign, ".") && after->symbol && ek_token_among(after + 1, ". ["))
      ek_refuse_at(unit, sign, "a nested designator is outside the portable subset. Write .a = {.b = 1} for .a.b = 1.");
  }

  /* In C++ the object would last only to the end of the expression. */
  if (ek_is_compound_literal(sign)) {
    const bool array_is_kept =
        ek_token_is(after - 2, "]") && ek_token_among(sign - 1, "= ? :") && !ek_token_is(ek_token_skip(after), "[");
    const bool address_is_taken = ek_token_is(sign - 1, "&") && ek_token_among(sign - 2, "= ( , ? :");
    if (array_is_kept || address_is_taken)
      ek_refuse_at(unit, sign,
                   "a pointer to a compound literal is outside the portable subset. Point to a named variable.");
  }
}

static void check_item(ek_unit *unit, const ek_item *item) {
  if (item->variable && !item->variable->device_only) refuse_variable(unit, item->variable);
  for (const ek_token *token = item->body ? item->body : item->begin; token < item->end && !unit->status; token++) {
    if (token->device_only) continue;
    if (is_long_double(token))
      ek_refuse_at(unit, token,
                   "long double is only a double on the device. Use double, and no L on a floating constant.");
    if (token->guarded)
      ek_refuse_at(unit, token, "the device ignores the #pragma omp before this. Use the ek_atomic_ functions.");
    if (token->symbol) check_word(unit, item, token);
    if (token->kind == EK_TOKEN_SIGN) check_sign(unit, token);
  }
}

void ek_check_hazards(ek_unit *unit) {
  for (size_t i = 0; i < unit->declarations.count; i++)
    if (unit->declarations.at[i]->visit == unit->visit) check_item(unit, unit->declarations.at[i]);
  for (size_t i = 0; i < unit->directives.count; i++) {
    const ek_item *item = unit->directives.at[i];
    if (item->visit == unit->visit && item->kind == EK_ITEM_DEFINE) check_item(unit, item);
  }
}
