/* Reading a region as the device's preprocessor would. Code under a false condition is dropped here, so no later pass
 * sees it. A condition that only the device compiler can decide is passed on with all its branches, and one that only
 * the host could decide is refused. */
#include "frontend/model.h"

static const ek_conditional *innermost(const ek_reader *reader, int skipped) {
  static const ek_conditional none = {.live = true};
  return reader->depth > skipped ? &reader->open[reader->depth - 1 - skipped] : &none;
}

bool ek_reader_live(const ek_reader *reader) { return innermost(reader, 0)->live; }

/* Copies a token, with what holds at this point of the text. */
static ek_token take(const ek_reader *reader, const ek_token *token) {
  ek_token copy = *token;
  copy.device_only = innermost(reader, 0)->device_only;
  if (token->symbol) {
    const ek_outside *outside = token->symbol->outside;
    if (outside && (!outside->has_parameters || ek_token_calls(token))) copy.outside = outside;
    if (!copy.device_only) token->symbol->shared = true;
  }
  return copy;
}

/* Keeps a directive for the device compiler. Returns its tokens, or NULL. */
static ek_token *keep(ek_reader *reader, ek_item **kept, const ek_token *word, const ek_token *end) {
  ek_unit *unit = reader->unit;
  const size_t count = (size_t)(end - word);
  ek_token *tokens = ek_unit_allocate(unit, (count + 2) * sizeof *tokens);
  ek_item *item = ek_unit_allocate(unit, sizeof *item);
  if (!tokens || !item || !ek_list_add(unit, unit->directives, item)) return NULL;
  tokens++;
  for (size_t i = 0; i < count; i++) tokens[i] = take(reader, word + i);
  (void)ek_pair_brackets(unit, tokens);
  *item = (ek_item){.kind = EK_ITEM_DIRECTIVE, .begin = tokens, .end = tokens + count, .position = unit->code.count};
  if (kept) *kept = item;
  return tokens;
}

/* Keeps a conditional's directive under another word, since the branches before it may have been dropped. */
static void keep_as(ek_reader *reader, const char *spelling, const ek_token *word, const ek_token *end) {
  ek_token *tokens = keep(reader, NULL, word, end);
  if (!tokens) return;
  tokens->text = spelling;
  tokens->length = (int)strlen(spelling);
  tokens->symbol = NULL;
}

static void read_macro(ek_reader *reader, const ek_token *word, const ek_token *end) {
  ek_symbol *symbol = word + 1 < end ? word[1].symbol : NULL;
  if (!symbol) {
    ek_refuse_at(reader->unit, word, "#%s needs a name.", word->symbol->name);
    return;
  }
  symbol->outside = NULL;
  ek_item *item;
  ek_token *tokens = keep(reader, &item, word, end);
  if (!tokens) return;

  item->kind = ek_token_is(word, "define") ? EK_ITEM_DEFINE : EK_ITEM_UNDEF;
  item->body = ek_macro_has_parameters(tokens) ? ek_token_skip(tokens + 2) : tokens + 2;
  /* A parameter hides any macro of its name. */
  for (ek_token *token = tokens + 2; token < item->end; token++)
    for (const ek_token *parameter = tokens + 2; token->outside && parameter < item->body; parameter++)
      if (parameter->symbol == token->symbol) token->outside = NULL;

  item->previous = symbol->macro;
  symbol->macro = item;
  symbol->imported = 0;
  symbol->state = item->kind == EK_ITEM_DEFINE ? EK_MACRO_DEFINED : EK_MACRO_ABSENT;
  if (innermost(reader, 0)->undecided) symbol->state = EK_MACRO_UNDECIDED;
  ek_unit_declare(reader->unit, symbol, item);
}

/* Enters the branch that an #if, #elif or #else starts. */
static void enter_branch(ek_reader *reader, const ek_token *word, const ek_token *end) {
  ek_conditional *group = &reader->open[reader->depth - 1];
  const ek_conditional *around = innermost(reader, 1);
  group->live = false;
  if (!around->live || group->settled) return;

  const ek_token *stranger = NULL;
  const bool is_else = ek_token_is(word, "else");
  const ek_truth on_host = is_else ? EK_TRUE : ek_condition(&stranger, reader->unit->dialect, word, end, false);
  const ek_truth on_device = is_else ? EK_TRUE : ek_condition(&stranger, reader->unit->dialect, word, end, true);
  if (stranger) {
    ek_refuse_at(reader->unit, word,
                 "this condition tests the macro '%s', which is set by -D or outside any region, if at all, so the "
                 "device cannot know it. Write EK_IMPORT(%s) before the region.",
                 stranger->symbol->name, stranger->symbol->name);
    return;
  }
  group->live = on_device != EK_FALSE;
  group->device_only = around->device_only || group->settled_on_host || on_host == EK_FALSE;
  group->settled = on_device == EK_TRUE;
  group->settled_on_host |= on_host == EK_TRUE;

  if (on_device == EK_TRUE && group->passed_on) {
    keep_as(reader, "else", word, word + 1);
  } else if (on_device == EK_UNDECIDED) {
    if (ek_token_is(word, "elif") && !group->passed_on)
      keep_as(reader, "if", word, end);
    else
      keep(reader, NULL, word, end);
    group->passed_on = true;
  }
  group->undecided = around->undecided || group->passed_on;
}

static void read_conditional(ek_reader *reader, const ek_token *word, const ek_token *end) {
  if (ek_token_among(word, "if ifdef ifndef")) {
    if (reader->depth == EK_NESTING_LIMIT) {
      ek_refuse_at(reader->unit, word, "conditionals may nest %d deep at most.", EK_NESTING_LIMIT);
      return;
    }
    reader->open[reader->depth++] = (ek_conditional){.opening = word};
  }
  if (!reader->depth) {
    ek_refuse_at(reader->unit, word, "this #%s belongs to an #if outside the region. Put all of it inside or outside.",
                 word->symbol->name);
  } else if (ek_token_among(word, "elifdef elifndef")) {
    ek_refuse_at(reader->unit, word, "#%s is not C11. Write #elif with defined().", word->symbol->name);
  } else if (!ek_token_is(word, "endif")) {
    enter_branch(reader, word, end);
  } else if (reader->open[--reader->depth].passed_on) {
    keep(reader, NULL, word, word + 1);
  }
}

static void read_directive(ek_reader *reader, const ek_token *word, const ek_token *end) {
  if (ek_token_among(word, "if ifdef ifndef elif elifdef elifndef else endif")) {
    read_conditional(reader, word, end);
  } else if (!ek_reader_live(reader)) {
    return;
  } else if (ek_token_among(word, "define undef")) {
    read_macro(reader, word, end);
  } else if (ek_token_among(word, "include include_next")) {
    /* At file scope a header only declares things, and the use of one that the device lacks is an error. */
    if (reader->braces)
      ek_refuse_at(reader->unit, word,
                   "the device cannot read a file that is included inside braces. Make its text a macro, in a header "
                   "that EK_KERNELS_INCLUDE admits.");
  } else if (ek_token_is(word, "pragma") && ek_token_among(word + 1, "push_macro pop_macro")) {
    ek_refuse_at(reader->unit, word, "the device ignores #pragma %s. Use #undef and #define.", word[1].symbol->name);
  } else if (ek_token_is(word, "pragma") && ek_token_is(word + 1, "omp")) {
    reader->guarded = ek_token_among(word + 2, "atomic critical");
  } else if (ek_token_is(word, "error") ||
             (ek_token_is(word, "pragma") && ek_token_among(word + 1, reader->unit->dialect->pragmas))) {
    keep(reader, NULL, word, end);
  }
}

const ek_token *ek_read(ek_reader *reader, const ek_token *token) {
  if (ek_token_starts_directive(token)) {
    const ek_token *end = ek_token_next_line(token);
    if (token + 1 < end) read_directive(reader, token + 1, end);
    return end;
  }
  if (ek_reader_live(reader)) {
    ek_token copy = take(reader, token);
    copy.guarded = reader->guarded;
    reader->guarded = false;
    (void)ek_list_add(reader->unit, reader->unit->code, copy);
    /* The brace of extern "C" opens no scope. */
    if (ek_token_is(token, "{") && token[-1].kind != EK_TOKEN_QUOTED) reader->braces++;
    if (ek_token_is(token, "}") && reader->braces) reader->braces--;
  }
  return token + 1;
}
