/* Reading text as the device does. Code under a false condition is dropped here, so no later stage sees it. */
#include "frontend/preprocess/preprocessor.h"

#include <stdlib.h>

struct ek_saved_macro {
  ek_symbol *symbol;
  ek_macro *macro;
  const ek_doubt *doubt;
  bool settled;
};

static void refuse_next_token(ek_preprocessor *pp, const ek_refusal *refusal) {
  pp->pending = ek_branch(pp)->doubt ? ek_branch(pp)->doubt : refusal;
}

/* Files. */

void ek_open_text(ek_preprocessor *pp, const ek_token *begin, const ek_token *end) {
  if (pp->file_count == EK_NESTING_LIMIT)
    ek_abandon(pp->unit, ek_refusal_for(pp->unit, begin, "headers may nest %d deep at most.", EK_NESTING_LIMIT));
  pp->files[pp->file_count++] = (ek_input){begin, end, NULL};
}

bool ek_open_header(ek_preprocessor *pp, const char *name) {
  ek_unit *const unit = pp->unit;
  const ek_embedded_file *const header = ek_dialect_header(unit->dialect, name);
  if (!header) return false;
  const size_t number = (size_t)(header - unit->dialect->headers);
  while (pp->headers.count <= number) ek_push(&unit->arena, pp->headers, (ek_token_list){0});
  ek_token_list *const tokens = &pp->headers.at[number];
  if (!tokens->count) {
    ek_file *const file = ek_new(&unit->arena, ek_file);
    *file = (ek_file){header->name, true};
    ek_lex(unit, tokens, header->text, file);
  }
  ek_open_text(pp, tokens->at, tokens->at + tokens->count - 1);
  return true;
}

/* The user's headers are not at hand. At file scope one only declares things, and a use of those is refused in its
 * turn. The C library's headers may change what names mean, and are read in the library's own version. */
static void include(ek_preprocessor *pp, const ek_token *word, const ek_token *end) {
  if (pp->brackets && !word->library) {
    refuse_next_token(pp, ek_refusal_for(pp->unit, word,
                                         "the device cannot read a file that is included inside braces. Make its text "
                                         "a macro, in a header that EK_KERNELS_INCLUDE admits."));
    return;
  }
  if (word + 1 == end || ek_code_of(word + 1) != '<' || end - word > 32) return;
  const char *name = "";
  for (const ek_token *part = word + 2; part < end - 1; part++)
    name = ek_arena_printf(&pp->unit->arena, "%s%.80s", name, part->symbol->text);
  /* Those of device/ are for the device compiler alone. */
  if (word->library ? !ek_starts_with(name, "device/") : !ek_branch(pp)->doubt && ek_among(name, "assert.h iso646.h"))
    (void)ek_open_header(pp, name);
}

/* Conditionals. */

/* Passes a branch that is not taken, up to the directive that ends it. */
static void skip_branch(ek_preprocessor *pp) {
  ek_input *const file = &pp->files[pp->file_count - 1];
  const ek_token *const begin = file->next;
  int depth = 0;
  for (; file->next < file->end; file->next++) {
    if (!ek_starts_directive(file->next) || file->next[1].starts_line) continue;
    const char *const word = file->next[1].symbol->text;
    if (!depth && ek_among(word, "elif elifdef elifndef else endif")) break;
    pp->unit->differences += ek_branch(pp)->differs && ek_among(word, "define undef");
    depth += ek_among(word, "if ifdef ifndef") - (strcmp(word, "endif") == 0);
  }
  /* A region is read a stretch at a time, so the branch may go on in the next one. */
  for (; depth > 0; depth--) {
    if (pp->open_count == EK_NESTING_LIMIT) break;
    pp->open[pp->open_count] = *ek_branch(pp);
    pp->open[pp->open_count++].certain = true;
  }
  if (ek_branch(pp)->doubt) ek_note_doubtful_branch(pp, begin, file->next, ek_branch(pp)->doubt);
}

/* Enters the branch that an #if, #elif or #else starts. */
static void enter_branch(ek_preprocessor *pp, const ek_token *word, const ek_token *end) {
  ek_conditional *const group = &pp->open[--pp->open_count];
  const ek_conditional around = *ek_branch(pp);
  pp->open_count++;
  group->live = false;
  group->differs |= around.differs;
  group->doubt = around.live ? NULL : around.doubt;
  if (!around.live || group->certain) return;

  const ek_condition condition = ek_spelled(word, "else") ? (ek_condition){true, true, NULL} : ek_decide(pp, word, end);
  if (condition.doubt && !group->earlier_doubt) group->earlier_doubt = condition.doubt;
  if (condition.on_device || condition.doubt) group->doubt = around.doubt ? around.doubt : group->earlier_doubt;
  group->live = condition.on_device && !group->taken;
  group->device_only = around.device_only || group->taken_on_host || !condition.on_host;
  group->differs |= condition.on_device != condition.on_host;
  pp->differs |= group->differs;
  group->taken |= condition.on_device;
  group->taken_on_host |= condition.on_host;
  group->certain = condition.on_device && !condition.doubt;
}

static void conditional(ek_preprocessor *pp, const ek_token *word, const ek_token *end) {
  if (word->symbol->text[0] == 'i') {
    if (pp->open_count == EK_NESTING_LIMIT)
      ek_abandon(pp->unit, ek_refusal_for(pp->unit, word, "conditionals may nest %d deep at most.", EK_NESTING_LIMIT));
    pp->open[pp->open_count++] = (ek_conditional){.opening = word};
  }
  if (!pp->open_count)
    ek_abandon(pp->unit,
               ek_refusal_for(pp->unit, word,
                              "this #%s belongs to an #if outside the region. Put all of it inside or outside.",
                              word->symbol->text));
  if (ek_spelled(word, "endif"))
    pp->open_count--;
  else
    enter_branch(pp, word, end);
}

/* Pragmas. */

/* #pragma pack(n), (), (push), (push, n) and (pop), each of which may hold a name as well. */
static void pack(ek_preprocessor *pp, const ek_token *word, const ek_token *end) {
  const ek_token_list parts = ek_expand_list(pp, word + 1, end, false);
  if (ek_branch(pp)->doubt) pp->packing_doubt = ek_branch(pp)->doubt;
  if (parts.count == 2) pp->packing = 0;
  for (size_t i = 0; i < parts.count; i++) {
    const ek_token *const part = &parts.at[i];
    if (part->refusal) pp->packing_doubt = part->refusal;
    if (ek_code_of(part) == EK_NUMBER) {
      const unsigned long bytes = strtoul(part->symbol->text, NULL, 0);
      if (bytes <= 16 && !(bytes & (bytes - 1))) pp->packing = (uint8_t)bytes;
    } else if (ek_spelled(part, "push")) {
      ek_push(&pp->unit->arena, pp->packings, pp->packing);
    } else if (ek_spelled(part, "pop") && pp->packings.count) {
      pp->packing = pp->packings.at[--pp->packings.count];
    } else if (ek_spelled(part, "pop")) {
      pp->packing_doubt = ek_refusal_for(pp->unit, word,
                                         "this #pragma pack(pop) undoes a push from outside the region, so the packing "
                                         "after it is unknown. Put both inside or outside.");
    }
  }
}

static void push_or_pop_macro(ek_preprocessor *pp, const ek_token *word) {
  const ek_symbol *const literal = word[2].symbol;
  if (literal->code != EK_STRING || literal->length < 3) return;
  ek_symbol *const symbol =
      ek_lex_one(pp->unit, ek_arena_printf(&pp->unit->arena, "%.*s", (int)literal->length - 2, literal->text + 1));
  if (!symbol || symbol->code < EK_NAME) return;
  if (ek_spelled(word, "push_macro")) {
    ek_push(&pp->unit->arena, pp->saved,
            (struct ek_saved_macro){symbol, symbol->macro, symbol->doubt, symbol->settled});
    return;
  }
  while (pp->saved.count && !pp->saved.at[pp->saved.count - 1].symbol) pp->saved.count--;
  for (size_t i = pp->saved.count; i-- > 0;) {
    struct ek_saved_macro *const saved = &pp->saved.at[i];
    if (saved->symbol != symbol) continue;
    symbol->macro = saved->macro, symbol->doubt = saved->doubt, symbol->settled = saved->settled;
    saved->symbol = NULL;
    return;
  }
  ek_cast_doubt(pp, symbol,
                ek_refusal_for(pp->unit, word,
                               "this pop_macro undoes a push_macro from outside the regions. Put both "
                               "inside or outside."));
}

/* The parser reads "#pragma unroll n" as "__ek_unroll(n)", since n may be any constant expression. */
static void unroll(ek_preprocessor *pp, const ek_token *word, const ek_token *end) {
  if (word->file->library && pp->unit->as_cplusplus) return;
  const ek_token_list count = ek_expand_list(pp, word + 1, end, false);
  ek_token token = *word;
  token.symbol = ek_name(pp->unit, "__ek_unroll");
  ek_output(pp, token);
  token.symbol = ek_name(pp->unit, "(");
  ek_output(pp, token);
  for (size_t i = 0; i < count.count; i++) ek_output(pp, count.at[i]);
  token.symbol = ek_name(pp->unit, ")");
  ek_output(pp, token);
}

void ek_obey_pragma(ek_preprocessor *pp, const ek_token *begin, const ek_token *end) {
  if (begin == end) return;
  if (ek_spelled(begin, "pack")) pack(pp, begin, end);
  if (ek_spelled(begin, "unroll")) unroll(pp, begin, end);
  if (ek_among(begin->symbol->text, "push_macro pop_macro") && end - begin > 2) push_or_pop_macro(pp, begin);
  if (ek_spelled(begin, "omp") && end - begin > 1 && ek_among(begin[1].symbol->text, "atomic critical") &&
      !begin->device_only && !ek_branch(pp)->device_only)
    refuse_next_token(pp, ek_refusal_for(pp->unit, begin,
                                         "the device ignores #pragma omp %s. Use the ek_atomic_ functions.",
                                         begin[1].symbol->text));
  if (ek_spelled(begin, "scalar_storage_order"))
    pp->packing_doubt =
        ek_refusal_for(pp->unit, begin, "the device has one byte order. Use ek_byte_swap32 and its kin.");
}

/* Other directives. */

static void error(ek_preprocessor *pp, const ek_token *word, const ek_token *end) {
  if (ek_branch(pp)->doubt) return; /* the host compiler got past it, so it took another branch */
  const char *text = "#error";
  for (const ek_token *part = word + 1; part < end && part < word + 64; part++)
    text = ek_arena_printf(&pp->unit->arena, "%s%s%.200s", text, part->spaced ? " " : "", part->symbol->text);
  ek_add_refusals(&pp->unit->arena, &pp->unit->refusals, ek_refusal_for(pp->unit, word, "%s", text));
}

static void define_or_undefine(ek_preprocessor *pp, const ek_token *word, const ek_token *end) {
  if (word + 1 == end || !ek_is_word(word + 1))
    ek_abandon(pp->unit, ek_refusal_for(pp->unit, word, "#%s needs a name.", word->symbol->text));
  if (ek_spelled(word, "define"))
    ek_define(pp, word + 1, end);
  else
    ek_undefine(word[1].symbol);
  pp->unit->differences += ek_branch(pp)->differs;
  if (ek_branch(pp)->doubt) ek_cast_doubt(pp, word[1].symbol, ek_branch(pp)->doubt);
}

static void directive(ek_preprocessor *pp, const ek_token *word, const ek_token *end) {
  const char *const name = word->symbol->text;
  if (strcmp(name, "define") == 0 || strcmp(name, "undef") == 0) {
    define_or_undefine(pp, word, end);
  } else if (ek_among(name, "if ifdef ifndef elif elifdef elifndef else endif")) {
    conditional(pp, word, end);
  } else if (ek_among(name, "include include_next")) {
    include(pp, word, end);
  } else if (strcmp(name, "pragma") == 0) {
    ek_obey_pragma(pp, word + 1, end);
  } else if (strcmp(name, "error") == 0) {
    error(pp, word, end);
  } else if (strcmp(name, "embed") == 0) {
    refuse_next_token(pp, ek_refusal_for(pp->unit, word, "the device cannot read a file. Pass its bytes in a view."));
  }
}

/* Follows the brackets of the text, to tell whether a directive stands inside a declaration. */
static void follow_brackets(ek_preprocessor *pp, const ek_token *token) {
  const int code = ek_code_of(token);
  const bool opens_linkage = code == '{' && !pp->brackets && pp->last_code == EK_STRING; /* extern "C" { */
  pp->brackets += opens_linkage ? 0 : ek_nesting(token);
  if (pp->brackets < 0) pp->brackets = 0;
  pp->last_code = code;
  pp->in_declaration = pp->brackets || (code != ';' && code != '}' && code != ')' && !opens_linkage);
}

ek_token ek_read_text(ek_preprocessor *pp) {
  while (pp->file_count) {
    ek_input *const file = &pp->files[pp->file_count - 1];
    if (!ek_branch(pp)->live) skip_branch(pp);
    const ek_token *const token = file->next;
    if (token >= file->end) {
      pp->file_count--;
    } else if (ek_starts_directive(token)) {
      file->next = ek_next_line(token);
      if (token + 1 < file->next) directive(pp, token + 1, file->next);
    } else {
      ek_token result = *file->next++;
      if (result.library) return result;
      follow_brackets(pp, token);
      result.device_only = ek_branch(pp)->device_only;
      result.refusal = ek_branch(pp)->doubt;
      return result;
    }
  }
  return pp->end;
}
