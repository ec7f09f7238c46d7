/* Cuts a unit's code into its declarations at file scope, and files each under the names that it declares. An item is
 * NAMED or KERNELS, and so may be left out of a translation, only if all that it declares can be seen. */
#include "frontend/model.h"

#define KERNEL_FORMS "EK_FOR EK_REDUCE EK_SCAN EK_TEAM_FOR EK_TEAM_REDUCE"
#define DECLARING_MARKERS \
  "EK_GLOBAL EK_STRUCT EK_VIEW_TYPES EK_MAP_TYPES EK_MAP_TYPES_WITH EK_SET_TYPES EK_SET_TYPES_WITH EK_GROWABLE_TYPES"
#define HOST_MARKERS "EK_IMPORT EK_KERNELS_INCLUDE EK_KERNELS_INCLUDE_FROM_PATH"

enum { MACRO_DEPTH_LIMIT = 16, MACRO_LOOK_LIMIT = 4096 };

typedef struct outliner {
  ek_unit *unit;
  size_t position;  /* of the declaration in hand, which decides what each macro means */
  int depth, looks; /* into the replacements of macros, for that declaration */
} outliner;

/* One declaration, or all of those in a macro's replacement. */
typedef struct piece {
  const ek_token *end;
  const ek_token *variable; /* as in an item */
  bool closed;              /* it ends as a declaration does, and what follows is another */
  bool kernels;             /* it defines kernels and nothing else */
  bool expanded;            /* it is the use of a macro */
} piece;

static const ek_item *macro_in_force(const outliner *o, const ek_token *token) {
  const ek_item *macro = token->symbol ? token->symbol->macro : NULL;
  while (macro && macro->position > o->position) macro = macro->previous;
  return macro && macro->kind == EK_ITEM_DEFINE ? macro : NULL;
}

static piece cut(outliner *o, const ek_token *begin);

static piece look_into(outliner *o, const ek_item *macro) {
  piece all = {.end = macro->body, .kernels = true};
  if (o->depth == MACRO_DEPTH_LIMIT || o->looks++ >= MACRO_LOOK_LIMIT) return (piece){0};
  o->depth++;
  while (all.end < macro->end) {
    const piece next = cut(o, all.end);
    all.kernels &= next.kernels || ek_token_is(all.end, ";");
    all.end = next.end;
    all.closed = next.closed;
    if (!all.variable) all.variable = next.variable;
  }
  o->depth--;
  return all;
}

/* Sees through a list such as "#define TYPES(X) X(int) X(float)": for its use, returns the macro that it is given. */
static const ek_item *applied_macro(const outliner *o, const ek_item *macro, const ek_token *use) {
  const ek_token *parameter = macro->begin + 3;
  if (macro->body != parameter + 2 || !ek_token_calls(use) || use[1].span != 2) return macro;
  for (const ek_token *token = macro->body; token < macro->end; token = ek_token_skip(token + 1))
    if (!ek_token_calls(token) || token->symbol != parameter->symbol) return macro;
  const ek_item *applied = macro_in_force(o, use + 2);
  return applied ? applied : macro;
}

/* A use of a macro that stands for whole declarations. Its end is NULL if `begin` is no such thing. */
static piece cut_expansion(outliner *o, const ek_token *begin) {
  if (ek_token_calls(begin) && ek_token_among(begin, DECLARING_MARKERS " " HOST_MARKERS))
    return (piece){.end = ek_token_skip(begin + 1), .closed = true, .expanded = true};
  const ek_item *macro = macro_in_force(o, begin);
  if (!macro) return (piece){0};

  piece use = look_into(o, applied_macro(o, macro, begin));
  use.end = ek_macro_has_parameters(macro->begin) && ek_token_calls(begin) ? ek_token_skip(begin + 1) : begin + 1;
  use.expanded = true;
  if (use.closed) return use;
  if (!ek_token_is(use.end, ";") && use.end->kind != EK_TOKEN_END) return (piece){0};
  use.kernels = false;
  return use;
}

static piece cut(outliner *o, const ek_token *begin) {
  if (ek_token_among(begin, "; }")) return (piece){.end = begin + 1, .closed = true};
  if (ek_token_is(begin, "extern") && begin[1].kind == EK_TOKEN_QUOTED && ek_token_is(begin + 2, "{"))
    return (piece){.end = begin + 3, .closed = true};
  piece expansion = cut_expansion(o, begin);
  if (expansion.end && ek_token_is(expansion.end, ";")) {
    expansion.end++;
    expansion.closed = true;
  }
  if (expansion.end) return expansion;

  ek_declarator d = {0};
  ek_read_declarator(&d, begin);
  while (ek_token_is(d.next, ",")) ek_read_declarator(&d, d.next + 1);
  const bool closed = d.next->kind != EK_TOKEN_END;
  return (piece){.end = closed ? ek_token_skip(d.next) : d.next,
                 .variable = ek_token_is(d.next, "{") ? NULL : ek_unshared_variable(begin),
                 .closed = closed,
                 .kernels = ek_token_among(begin, KERNEL_FORMS) && ek_token_is(d.next, "{")};
}

/* Files an item under a name. False if a macro stands for the name. */
static bool file_under(outliner *o, ek_item *item, const ek_token *name) {
  ek_unit_declare(o->unit, name->symbol, item);
  return !macro_in_force(o, name);
}

/* Files an item under the tags and enumerators that it defines. False if macros may hide more of them. */
static bool file_tags(outliner *o, ek_item *item, const ek_token *end) {
  bool visible = true;
  for (const ek_token *token = item->begin; token < end; token++) {
    const ek_item *macro = macro_in_force(o, token);
    if (macro && ek_macro_has_parameters(macro->begin)) visible = false;
    if (!ek_token_among(token, "struct union enum")) continue;
    const ek_token *body = token + 1;
    while (ek_token_calls(body)) body = ek_token_skip(body + 1);
    if (body->symbol && ek_token_among(body + 1, "{ ;")) visible &= file_under(o, item, body++);
    if (!ek_token_is(token, "enum") || !ek_token_is(body, "{")) continue;
    for (const ek_token *part = body + 1; part < body + body->span; part = ek_token_skip(part))
      if (part->symbol && ek_token_among(part - 1, "{ ,")) visible &= file_under(o, item, part);
  }
  return visible;
}

/* Files an ordinary declaration. False if it may declare more than that, or matters without being named. */
static bool file_declaration(outliner *o, ek_item *item) {
  ek_declarator d = {0};
  bool visible = true, named = false;
  for (const ek_token *token = item->begin; !d.next || ek_token_is(d.next, ","); token = d.next + 1) {
    ek_read_declarator(&d, token);
    if (d.name) visible &= file_under(o, item, d.name);
    named |= d.name != NULL;
  }
  /* What a function's body declares is private to it. */
  const ek_token *end = d.function && d.name ? d.name : item->end;
  return file_tags(o, item, end) && visible && (named || ek_token_among(item->begin, "struct union enum"));
}

static void add_item(outliner *o, const ek_token *begin, piece found) {
  ek_item *item = ek_unit_allocate(o->unit, sizeof *item);
  if (!item || !ek_list_add(o->unit, o->unit->declarations, item)) return;
  *item = (ek_item){.kind = EK_ITEM_OPAQUE, .begin = begin, .end = found.end, .variable = found.variable};
  if (found.kernels) {
    item->kind = EK_ITEM_KERNELS;
    if (!found.expanded && begin[2].symbol && ek_token_is(begin + 3, ",")) begin[2].symbol->kernel = true;
  } else if (!found.expanded && !ek_token_is(found.end - 1, "{") && file_declaration(o, item)) {
    item->kind = EK_ITEM_NAMED;
  }
}

void ek_outline(ek_unit *unit) {
  const ek_token *unpaired = ek_pair_brackets(unit, unit->code.at + 1);
  if (unpaired)
    ek_refuse_at(unit, unpaired,
                 "this '%c' has no partner in the regions. Brackets must pair up outside macros, and within each "
                 "branch of an #if that only the device can decide.",
                 unpaired->text[0]);

  for (const ek_token *token = unit->code.at + 1; token->kind != EK_TOKEN_END && !unit->status;) {
    outliner o = {.unit = unit, .position = (size_t)(token - unit->code.at)};
    const piece found = cut(&o, token);
    if (!ek_token_among(token, HOST_MARKERS " ;")) add_item(&o, token, found);
    token = found.end;
  }
}
