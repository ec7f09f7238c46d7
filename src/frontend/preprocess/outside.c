/* Text that the host compiler read, or may have read, and that the device does not. It is not parsed. It is only
 * searched for the names that it gives a meaning, so that a region which uses one is refused with the true reason. */
#include "frontend/preprocess/preprocessor.h"

void ek_cast_doubt(ek_preprocessor *pp, ek_symbol *macro, const ek_refusal *condition) {
  ek_doubt *const doubt = ek_new(&pp->unit->arena, ek_doubt);
  doubt->condition = condition;
  macro->doubt = doubt;
}

/* The name in a #define or #undef that starts at `hash`, or NULL. */
static const ek_token *macro_name(const ek_token *hash) {
  if (hash[1].starts_line || !ek_among(hash[1].symbol->text, "define undef")) return NULL;
  return !hash[2].starts_line && ek_is_word(hash + 2) ? hash + 2 : NULL;
}

/* Whether this name at file scope starts the definition of a function or a variable. */
static bool starts_definition(const ek_token *name) {
  if (ek_code_of(name) != EK_NAME) return false;
  if (ek_code_of(name + 1) == '(') return ek_code_of(ek_skip_group(name + 1)) == '{';
  return ek_code_of(name + 1) == '=';
}

static void note_macro(ek_preprocessor *pp, const ek_token *name, int order) {
  ek_symbol *const symbol = name->symbol;
  /* An import in another file since this one's last mark may well have come after this line. */
  if (symbol->imported > order + 1) return;
  symbol->doubt = NULL;
  if (ek_spelled(name - 1, "undef") && !symbol->macro) return;
  ek_doubt *const doubt = ek_new(&pp->unit->arena, ek_doubt);
  doubt->outside = name;
  doubt->takes_arguments = ek_code_of(name + 1) == '(' && !name[1].spaced;
  symbol->doubt = doubt;
}

void ek_note_outside(ek_preprocessor *pp, const ek_token *begin, const ek_token *end, int order) {
  int depth = 0, conditionals = 0;
  for (const ek_token *token = begin; token < end;) {
    if (ek_starts_directive(token)) {
      if (macro_name(token)) note_macro(pp, macro_name(token), order);
      conditionals += ek_among(token[1].symbol->text, "if ifdef ifndef") - ek_spelled(token + 1, "endif");
      token = ek_next_line(token);
      continue;
    }
    if (!depth && !token->symbol->overridden && starts_definition(token)) {
      token->symbol->overridden = conditionals <= 0; /* and so no stand-in for another platform's sake */
      token->symbol->missing = ek_refusal_for(pp->unit, token,
                                              "'%s' is defined here, outside any region. Move it between "
                                              "EK_KERNELS_BEGIN and EK_KERNELS_END.",
                                              token->symbol->text);
    }
    depth += ek_nesting(token++);
    if (depth < 0) depth = 0;
  }
}

/* The branch may have set macros or the packing. Its code may have declared any name that it holds, or have been a part
 * of the declaration around it or after it. */
void ek_note_doubtful_branch(ek_preprocessor *pp, const ek_token *begin, const ek_token *end, const ek_refusal *doubt) {
  int depth = pp->brackets, last = ';';
  bool has_code = false, in_body = false;
  for (const ek_token *token = begin; token < end;) {
    if (ek_starts_directive(token)) {
      const char *const word = token[1].starts_line ? "" : token[1].symbol->text;
      const char *const pragma = strcmp(word, "pragma") == 0 ? token[2].symbol->text : "";
      if (macro_name(token)) ek_cast_doubt(pp, macro_name(token)->symbol, doubt);
      if (strcmp(pragma, "pack") == 0) pp->packing_doubt = doubt;
      if (strcmp(pragma, "omp") == 0) has_code |= ek_among(token[3].symbol->text, "atomic critical");
      has_code |= pp->brackets && ek_among(word, "include embed");
      token = ek_next_line(token);
      continue;
    }
    if (!depth) in_body = ek_code_of(token) == '{' && last == ')';
    if (!pp->brackets && !in_body && ek_code_of(token) == EK_NAME && !token->symbol->overridden) {
      token->symbol->missing = doubt;
      token->symbol->overridden = !depth && starts_definition(token);
    }
    has_code = true;
    last = ek_code_of(token);
    depth += ek_nesting(token++);
    if (depth < 0) depth = 0;
  }
  const bool is_whole = last == ';' || last == '}' || (last == ')' && ek_code_of(begin) != EK_KW_ATTRIBUTE);
  if (has_code && (pp->in_declaration || !is_whole)) pp->pending = doubt;
}
