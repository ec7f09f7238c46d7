/* Cutting C++ into declarations, and filing each under the names that it may declare. No type is known here, so this
 * goes by punctuation. It may file one under too many names, and keeps one for good where it finds none. */
#include "frontend/cplusplus/outline.h"

/* Past a word that takes brackets without being a function's name, and past a template's parameters. */
static const ek_token *skip_decoration(const ek_token *token) {
  const int code = ek_code_of(token), after = ek_code_of(token + 1);
  if (after == '(' && (code == EK_KW_ATTRIBUTE || code == EK_KW_ALIGNAS || code == EK_KW_TYPEOF ||
                       ek_among(token->symbol->text, "decltype noexcept requires __launch_bounds__ __align__")))
    return ek_skip_group(token + 1);
  if (code == '[' && after == '[') return ek_skip_group(token);
  if (code != '<') return token;
  int depth = 0;
  do {
    depth += (ek_code_of(token) == '<') - (ek_code_of(token) == '>') - 2 * (ek_code_of(token) == EK_SHIFT_RIGHT);
    token = ek_skip_group(token);
  } while (depth > 0 && ek_code_of(token) != EK_END && ek_code_of(token) != ';');
  return token;
}

/* The next token outside all brackets and decorations. */
static const ek_token *next_outer(const ek_token *token) {
  if (ek_spelled(token, "operator")) return token + (ek_code_of(token + 1) == '(' ? 3 : 2); /* past a '<' too */
  token = ek_skip_group(token);
  for (const ek_token *after; (after = skip_decoration(token)) != token;) token = after;
  return token;
}

static const ek_token *first_outer(const ek_token *token) {
  return skip_decoration(token) == token ? token : next_outer(skip_decoration(token) - 1);
}

static bool opens_parameters(const ek_token *token) {
  return ek_code_of(token) == '(' && ek_code_of(token + 1) != '*' && ek_code_of(token + 1) != '&';
}

/* After its ';', or after the '}' of a function's body. */
static const ek_token *end_of_item(const ek_token *begin) {
  bool is_function = false, has_value = false, initializes_members = false;
  for (const ek_token *token = first_outer(begin);; token = next_outer(token)) {
    const int code = ek_code_of(token);
    if (code == EK_END) return token;
    if (code == ';' || code == '}') return token + 1;
    const bool is_members_value = initializes_members && ek_is_word(token - 1);
    if (code == '{' && is_function && !has_value && !is_members_value) return ek_skip_group(token);
    initializes_members |= code == ':' && is_function;
    is_function |= code == '(';
    has_value |= code == '=';
  }
}

static bool is_tag_word(const ek_token *token) {
  return ek_among(token->symbol->text, "struct union enum class typename");
}

const ek_token *ek_mutable_variable(const ek_token *begin, const ek_token *end) {
  bool is_const = false, is_base_const = false, is_extern = false, is_behind_pointer = false;
  for (const ek_token *token = first_outer(begin), *previous = begin; token < end;
       previous = token, token = next_outer(token)) {
    const int code = ek_code_of(token), after = ek_code_of(next_outer(token));
    if (code == EK_KW_TYPEDEF || opens_parameters(token) ||
        ek_among(token->symbol->text, "using template operator __shared__ namespace"))
      return NULL;
    is_extern |= code == EK_KW_EXTERN && after != EK_STRING;
    if (code == '*' && !is_base_const) is_const = false;
    if (code == '*') is_behind_pointer = true, is_const = false;
    if (code == EK_KW_CONST) is_const = true, is_base_const |= !is_behind_pointer;
    if (ek_spelled(token, "constexpr")) return NULL;
    if (code == ',') is_const = is_base_const, is_behind_pointer = false;
    const bool is_declarator = code == EK_NAME && token > begin && !is_tag_word(previous) &&
                               ek_code_of(previous) != ':' &&
                               (after == ';' || after == ',' || after == '=' || after == '[' || after == '{');
    if (is_declarator && (is_extern || !is_const)) return token;
    if (code == '=')
      while (next_outer(token) < end && ek_code_of(next_outer(token)) != ',' && ek_code_of(token) != ';')
        token = ek_skip_group(token);
    if (ek_code_of(token) == ';') break;
  }
  return NULL;
}

static void file_under(ek_unit *unit, ek_item *item, const ek_token *name) {
  if (ek_code_of(name) != EK_NAME) return;
  ek_declarer *const declarer = ek_new(&unit->arena, ek_declarer);
  *declarer = (ek_declarer){.item = item, .next = name->symbol->declarers};
  name->symbol->declarers = declarer;
  item->always = false;
}

/* An operator is wanted with any type of the regions that it takes, unless it is for a stream. */
static void file_operator(ek_unit *unit, ek_item *item, const ek_token *open) {
  const ek_token *const end = ek_skip_group(open);
  for (const ek_token *token = open; token < end; token++)
    if (ek_among(token->symbol->text, "ostream istream")) {
      item->always = false;
      return;
    }
  for (const ek_token *token = open; token < end; token++)
    if (token->symbol->declarers) file_under(unit, item, token);
}

static void file_item(ek_unit *unit, ek_item *item) {
  bool is_enum = false;
  for (const ek_token *token = first_outer(item->begin), *previous = token; token < item->end;
       previous = token, token = next_outer(token)) {
    const int code = ek_code_of(token), after = ek_code_of(next_outer(token));
    if (code == EK_KW_STATIC_ASSERT || (ek_spelled(token, "namespace") && token > item->begin)) return;
    if (ek_spelled(token, "operator")) {
      file_operator(unit, item, next_outer(token));
      return;
    }
    if (opens_parameters(token) && ek_code_of(previous) == EK_NAME) {
      file_under(unit, item, previous);
      if (ek_code_of(item->end - 1) == '}') return;
    }
    if (code == '(' && !opens_parameters(token)) /* as in "double (*f)(int)" */
      for (const ek_token *inner = token; inner < ek_skip_group(token); inner++) file_under(unit, item, inner);
    if (after == ';' || after == ',' || after == '=' || after == '[' || after == '{' || after == ':' ||
        ek_spelled(next_outer(token), "final"))
      if (ek_code_of(previous) != ':') file_under(unit, item, token);
    for (const ek_token *inner = token + 1;
         is_enum && code == '{' && ek_nesting(inner) >= 0 && ek_code_of(inner) != EK_END; inner = ek_skip_group(inner))
      if (ek_code_of(inner - 1) == '{' || ek_code_of(inner - 1) == ',') file_under(unit, item, inner);
    is_enum |= code == EK_KW_ENUM;
    if (code == '=') /* what it names, it does not declare */
      while (ek_skip_group(token) < item->end - 1 && ek_code_of(ek_skip_group(token)) != ',')
        token = ek_skip_group(token);
  }
}

/* The '{' of a namespace or of extern "C", or NULL. */
static const ek_token *opened_scope(const ek_token *token) {
  if (ek_code_of(token) == EK_KW_EXTERN)
    return ek_code_of(token + 1) == EK_STRING && ek_code_of(token + 2) == '{' ? token + 2 : NULL;
  token += ek_code_of(token) == EK_KW_INLINE;
  if (!ek_spelled(token, "namespace")) return NULL;
  while (ek_is_word(token) || ek_code_of(token) == EK_SCOPE) token++;
  return ek_code_of(token) == '{' ? token : NULL;
}

void ek_outline(ek_unit *unit) {
  for (const ek_token *token = unit->tokens.at + 2; ek_code_of(token) != EK_END;) {
    const ek_token *const scope = opened_scope(token);
    ek_item *const item = ek_new(&unit->arena, ek_item);
    *item =
        (ek_item){.begin = token, .end = scope ? scope + 1 : end_of_item(token), .always = ek_code_of(token) != ';'};
    if (!scope) file_item(unit, item);
    if (!scope) item->variable = ek_mutable_variable(item->begin, item->end);
    ek_push(&unit->arena, unit->items, item);
    for (; token < item->end; token++) {
      token->symbol->shared |= !token->device_only && !token->library;
      if (token->refusal && !scope && ek_code_of(item->begin) != '}') item->always = false;
    }
  }
}
