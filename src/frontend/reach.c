/* What a kernel needs: its own item, and by name whatever a needed item mentions. The result may hold too much, as when
 * a local variable has a function's name, but never too little. */
#include "frontend/headers.h"
#include "frontend/model.h"

#include <stdlib.h>

enum { PASTED_NAME_LIMIT = 128 }; /* a longer name is not taken apart, but kept */

typedef struct search {
  ek_unit *unit;
  ek_item_list pending;
  bool pastes;     /* a macro that was reached makes names with ## */
  bool calls_past; /* something is called that no item is filed under, and that no header has */
} search;

static void reach_item(search *s, ek_item *item) {
  if (item->visit == s->unit->visit) return;
  item->visit = s->unit->visit;
  (void)ek_list_add(s->unit, s->pending, item);
}

static void reach_declarers(search *s, const ek_symbol *symbol) {
  for (const ek_declarer *declarer = symbol->declarers; declarer; declarer = declarer->next)
    reach_item(s, declarer->item);
}

static void follow(search *s, const ek_item *item) {
  for (const ek_token *token = item->begin; token < item->end; token++) {
    ek_symbol *symbol = token->symbol;
    s->pastes |= ek_token_is(token, "##");
    if (!symbol || symbol->visit == s->unit->visit) continue;
    symbol->visit = s->unit->visit;
    reach_declarers(s, symbol);
    if (!s->calls_past && !symbol->declarers && ek_token_calls(token))
      s->calls_past = !ek_headers_mention(s->unit->dialect->headers, symbol->name);
  }
}

#define FOR_EACH_SYMBOL(symbol, unit)                           \
  for (size_t bucket = 0; bucket < EK_SYMBOL_BUCKETS; bucket++) \
    for (const ek_symbol *symbol = (unit)->symbols[bucket]; symbol; symbol = symbol->next)

/* Whether `name` can be cut into numbers, which may end in letters, and words that were reached. */
static bool may_be_pasted(const ek_unit *unit, const char *name) {
  const size_t length = strlen(name);
  if (length > PASTED_NAME_LIMIT) return true;
  bool cut[PASTED_NAME_LIMIT + 1] = {true};
  for (size_t from = 0; from < length; from++) {
    if (cut[from] && name[from] >= '0' && name[from] <= '9') return true;
    for (size_t to = from + 1; cut[from] && to <= length; to++) {
      const ek_symbol *part = ek_unit_find(unit, name + from, to - from);
      cut[to] |= part && part->visit == unit->visit;
    }
  }
  return cut[length];
}

static void reach_pasted_names(search *s) {
  FOR_EACH_SYMBOL(symbol, s->unit) {
    if (symbol->declarers && symbol->visit != s->unit->visit && may_be_pasted(s->unit, symbol->name))
      reach_declarers(s, symbol);
  }
}

static void reach_kind(search *s, const ek_item_list *items, ek_item_kind kind) {
  for (size_t i = 0; i < items->count; i++)
    if (items->at[i]->kind == kind) reach_item(s, items->at[i]);
}

bool ek_same_file(const char *recorded, const char *path) {
  while (strncmp(recorded, "./", 2) == 0 || strncmp(recorded, "../", 3) == 0) recorded = strchr(recorded, '/') + 1;
  const size_t length = strlen(recorded), whole = strlen(path);
  if (whole < length || strcmp(path + whole - length, recorded) != 0) return false;
  return whole == length || path[whole - length - 1] == '/';
}

bool ek_reach(ek_unit *unit, const ek_kernel_site *kernel, bool whole) {
  search s = {.unit = unit};
  unit->visit++;
  /* Compilers differ on which line of a macro's use __LINE__ is. A header included twice has two items on the line. */
  for (size_t i = 0; i < unit->declarations.count; i++) {
    ek_item *item = unit->declarations.at[i];
    if (item->begin->line <= kernel->line && kernel->line <= item->end[-1].line &&
        ek_same_file(item->begin->file, kernel->file))
      reach_item(&s, item);
  }
  const bool found = s.pending.count > 0;
  if (whole) reach_kind(&s, &unit->directives, EK_ITEM_DIRECTIVE);

  while (s.pending.count) {
    while (s.pending.count) follow(&s, s.pending.at[--s.pending.count]);
    if (s.pastes) reach_pasted_names(&s);
    if (whole || s.pastes || s.calls_past) reach_kind(&s, &unit->declarations, EK_ITEM_OPAQUE);
  }
  free((void *)s.pending.at);
  return found;
}

bool ek_reached_word(const ek_unit *unit, const char *word) {
  const size_t length = strlen(word);
  const size_t compared = length && word[length - 1] == '*' ? length - 1 : length + 1;
  FOR_EACH_SYMBOL(symbol, unit) {
    if (symbol->visit == unit->visit && strncmp(symbol->name, word, compared) == 0) return true;
  }
  return false;
}
