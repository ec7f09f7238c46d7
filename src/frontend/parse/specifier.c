/* Declaration specifiers and attributes. */
#include "frontend/parse/parser.h"

/* Attributes. */

static size_t parse_alignment(ek_parser *p) {
  const ek_token *const at = ek_expect(p, '(', "'('");
  int64_t bytes;
  if (ek_starts_type(p, p->next)) {
    const ek_ctype *const type = ek_parse_type_name(p);
    if (ek_type_refusal(type)) ek_throw(p, ek_type_refusal(type));
    bytes = (int64_t)ek_alignment_of(type);
  } else {
    bytes = ek_parse_constant(p);
  }
  if (bytes < 0 || bytes > 1 << 28 || bytes & (bytes - 1)) ek_syntax_error(p, at, "this is no alignment.");
  ek_expect(p, ')', "')'");
  return (size_t)bytes;
}

static void request_alignment(ek_attributes *attributes, size_t bytes) {
  if (bytes > attributes->alignment) attributes->alignment = bytes;
}

/* Most attributes only steer warnings or optimisation, and are passed over. */
static void parse_attribute(ek_parser *p, ek_attributes *attributes) {
  if (ek_code_of(p->next + 1) == EK_SCOPE && ek_is_word(p->next + 2)) p->next += 2;
  const ek_token *const word = p->next++;
  const size_t length = word->symbol->length;
  const bool is_wrapped = length > 4 && ek_starts_with(word->symbol->text, "__");
  char name[32] = "";
  if (length < sizeof name) memcpy(name, word->symbol->text + (is_wrapped ? 2 : 0), length - (is_wrapped ? 4 : 0));

  if (strcmp(name, "aligned") == 0) {
    request_alignment(attributes, ek_at_code(p, '(') ? parse_alignment(p) : 16);
    return;
  }
  attributes->packed |= strcmp(name, "packed") == 0;
  attributes->transparent |= strcmp(name, "transparent_union") == 0;
  attributes->always_inline |= strcmp(name, "always_inline") == 0;
  attributes->never_inline |= strcmp(name, "noinline") == 0;
  attributes->weak |= strcmp(name, "weak") == 0;
  attributes->global |= strcmp(name, "ek_global") == 0;
  if (!word->library &&
      ek_among(name,
               "cleanup mode vector_size ext_vector_type scalar_storage_order ms_struct alias ifunc overloadable"))
    attributes->refusal =
        ek_refusal_for(p->unit, word, "the device has no attribute '%s'. Write it out in plain C.", name);
  if (ek_at_code(p, '(')) p->next = ek_skip_group(p->next);
}

static void parse_attribute_list(ek_parser *p, ek_attributes *attributes, int open, int close) {
  ek_expect(p, open, "an attribute");
  ek_expect(p, open, "an attribute");
  do
    if (ek_is_word(p->next)) parse_attribute(p, attributes);
  while (ek_accept(p, ','));
  ek_expect(p, close, "the end of the attribute");
  ek_expect(p, close, "the end of the attribute");
}

void ek_parse_attributes(ek_parser *p, ek_attributes *attributes) {
  for (;;) {
    if (ek_accept(p, EK_KW_ATTRIBUTE))
      parse_attribute_list(p, attributes, '(', ')');
    else if (ek_at_code(p, '[') && ek_code_of(p->next + 1) == '[')
      parse_attribute_list(p, attributes, '[', ']');
    else
      return;
  }
}

unsigned ek_parse_qualifiers(ek_parser *p, ek_attributes *attributes) {
  for (unsigned qualifiers = 0;; p->next++) {
    ek_parse_attributes(p, attributes);
    const int code = ek_code_of(p->next);
    if (code == EK_KW_CONST)
      qualifiers |= EK_CONST;
    else if (code == EK_KW_VOLATILE)
      qualifiers |= EK_VOLATILE;
    else if (code == EK_KW_RESTRICT)
      qualifiers |= EK_RESTRICT;
    else if (code == EK_KW_ATOMIC && ek_code_of(p->next + 1) != '(')
      qualifiers |= EK_ATOMIC;
    else
      return qualifiers;
  }
}

/* Types. */

static const ek_binding *typedef_named(const ek_parser *p, const ek_token *token) {
  const ek_binding *const binding = ek_code_of(token) == EK_NAME ? ek_look_up(p, token->symbol, false) : NULL;
  return binding && !binding->object && !binding->constant ? binding : NULL;
}

bool ek_starts_type(const ek_parser *p, const ek_token *token) {
  while (ek_code_of(token) == EK_KW_EXTENSION) token++;
  if (ek_code_of(token) >= EK_KW_ALIGNAS || typedef_named(p, token)) return true;
  if (ek_code_of(token) != EK_NAME || ek_look_up(p, token->symbol, false)) return false;
  const ek_token *after = token + 1;
  if (ek_code_of(after) == EK_NAME || ek_code_of(after) >= EK_KW_ALIGNAS) return true;
  if (ek_code_of(after) == ')') /* a cast, or a compound literal */
    return ek_code_of(token - 1) == '(' && !ek_is_word(token - 2) &&
           (ek_code_of(after + 1) == EK_NAME || ek_code_of(after + 1) == EK_NUMBER || ek_code_of(after + 1) == '{');
  if (ek_code_of(after) != '*') return false;
  while (ek_code_of(after) == '*') after++;
  if (ek_code_of(after) == ')' || ek_code_of(after) >= EK_KW_ALIGNAS) return true;
  return ek_code_of(after) == EK_NAME && !ek_look_up(p, after->symbol, false) &&
         (ek_code_of(after + 1) == '=' || ek_code_of(after + 1) == ';');
}

const ek_ctype *ek_bit_precise(ek_parser *p, int bits, bool is_unsigned) {
  const ek_ctype_kind kind = bits <= 8 ? EK_T_SCHAR : bits <= 16 ? EK_T_SHORT : bits <= 32 ? EK_T_INT : EK_T_LONG;
  ek_ctype *const type = ek_variant_of(p->arena, ek_basic(kind + is_unsigned));
  type->bits = bits;
  return type;
}

static const ek_ctype *parse_typeof(ek_parser *p) {
  const bool unqualified = ek_code_of(p->next++) == EK_KW_TYPEOF_UNQUAL;
  ek_expect(p, '(', "'('");
  const ek_ctype *const type = ek_starts_type(p, p->next) ? ek_parse_type_name(p) : ek_parse_expression(p)->type;
  if (ek_is_foreign(type) && !type->refusal) ek_syntax_error(p, p->next, "the type of a '::' name is not C's to take.");
  ek_expect(p, ')', "')'");
  return unqualified ? ek_unqualified(p->arena, type) : type;
}

/* The words that have named the type so far. */
typedef struct type_words {
  const ek_ctype *named; /* by a typedef, a struct or the like */
  int base;              /* the keyword, such as EK_KW_CHAR, or 0 */
  int longs, bits;
  bool is_short, is_signed, is_unsigned, is_complex, is_auto;
} type_words;

static bool names_a_type(const type_words *w) {
  return w->named || w->base || w->longs || w->is_short || w->is_signed || w->is_unsigned || w->is_complex;
}

static const ek_ctype *real_type(ek_parser *p, const type_words *w) {
  switch (w->base) {
  case EK_KW_VOID: return ek_basic(EK_T_VOID);
  case EK_KW_BOOL: return ek_basic(EK_T_BOOL);
  case EK_KW_FLOAT: return ek_basic(EK_T_FLOAT);
  case EK_KW_DOUBLE: return ek_basic(w->longs ? EK_T_LONG_DOUBLE : EK_T_DOUBLE);
  case EK_KW_INT128: return ek_basic(w->is_unsigned ? EK_T_UINT128 : EK_T_INT128);
  case EK_KW_BIT_INT: return ek_bit_precise(p, w->bits, w->is_unsigned);
  case EK_KW_CHAR:
    if (!w->is_signed && !w->is_unsigned) return ek_plain_char(&p->unit->host);
    return ek_basic(w->is_unsigned ? EK_T_UCHAR : EK_T_SCHAR);
  default: {
    if (w->is_complex && !w->base && !w->longs) return ek_basic(EK_T_DOUBLE);
    const ek_ctype_kind kind = w->is_short ? EK_T_SHORT : w->longs > 1 ? EK_T_LLONG : w->longs ? EK_T_LONG : EK_T_INT;
    return ek_basic(kind + w->is_unsigned);
  }
  }
}

static const ek_ctype *type_of_words(ek_parser *p, const type_words *w, const ek_token *at) {
  if (w->named) return w->named;
  const ek_ctype *const type = real_type(p, w);
  if (!w->is_complex) return type;
  if (ek_is_floating(type)) return ek_derived(p->arena, EK_T_COMPLEX, type);
  return ek_refused_type(p->arena, ek_refusal_for(p->unit, at, "the device has no complex integers. Use a struct."));
}

/* Takes a name, if it is a typedef, or if it is undeclared and stands where only a type or a macro could. */
static bool parse_name(ek_parser *p, type_words *w, bool is_first) {
  const ek_token *const name = p->next;
  const int after = ek_code_of(name + 1);
  const bool is_declared = ek_look_up(p, name->symbol, false) != NULL;
  if (!names_a_type(w) && typedef_named(p, name) && !(w->is_auto && after == '=')) {
    w->named = typedef_named(p, p->next++)->type;
    return true;
  }
  const bool is_declarator = after != EK_NAME && (after < EK_KW_ALIGNAS || after == EK_KW_ATTRIBUTE) &&
                             (names_a_type(w) || (!is_first && after != '*' && after != '(' && after != ')'));
  if (is_declared || is_declarator) return false;
  const ek_refusal *const refusal = ek_undeclared(p, p->next++);
  if (after == '(' && ek_code_of(name + 2) != '*') p->next = ek_skip_group(p->next);
  w->named = ek_refused_type(p->arena, refusal);
  return true;
}

/* Takes one specifier that has a keyword, and returns whether there was one. */
static bool parse_keyword(ek_parser *p, ek_specifiers *s, type_words *w) {
  const int code = ek_code_of(p->next);
  const ek_ctype *named = NULL;
  // clang-format off
  switch (code) {
  case EK_KW_TYPEDEF: s->is_typedef = true; break;
  case EK_KW_STATIC: s->is_static = true; break;
  case EK_KW_EXTERN: s->is_extern = true; break;
  case EK_KW_INLINE: s->is_inline = true; break;
  case EK_KW_THREAD_LOCAL: s->is_thread_local = true; break;
  case EK_KW_CONSTEXPR: s->qualifiers |= EK_CONST, s->is_static |= !p->scope; break;
  case EK_KW_AUTO: case EK_KW_AUTO_TYPE: w->is_auto = true; break;
  case EK_KW_REGISTER: case EK_KW_NORETURN: case EK_KW_EXTENSION: break;
  case EK_KW_LONG: w->longs++; break;
  case EK_KW_SHORT: w->is_short = true; break;
  case EK_KW_SIGNED: w->is_signed = true; break;
  case EK_KW_UNSIGNED: w->is_unsigned = true; break;
  case EK_KW_COMPLEX: w->is_complex = true; break;
  case EK_KW_VOID: case EK_KW_BOOL: case EK_KW_CHAR: case EK_KW_INT: case EK_KW_INT128: case EK_KW_FLOAT:
  case EK_KW_DOUBLE: w->base = code; break;
  case EK_KW_STRUCT: case EK_KW_UNION: named = ek_parse_record(p); break;
  case EK_KW_ENUM: named = ek_parse_enum(p); break;
  case EK_KW_TYPEOF: case EK_KW_TYPEOF_UNQUAL: named = parse_typeof(p); break;
  // clang-format on
  case EK_KW_ALIGNAS:
    p->next++;
    request_alignment(&s->attributes, parse_alignment(p));
    return true;
  case EK_KW_ATOMIC:
    p->next += 2;
    named = ek_qualified(p->arena, ek_parse_type_name(p), EK_ATOMIC);
    ek_expect(p, ')', "')'");
    break;
  case EK_KW_BIT_INT: {
    const ek_token *const at = p->next++;
    ek_expect(p, '(', "'('");
    const int64_t bits = ek_parse_constant(p);
    if (bits < 1 || bits > 64) ek_syntax_error(p, at, "a _BitInt has up to 64 bits on the device. Use __int128.");
    w->base = code, w->bits = (int)bits;
    ek_expect(p, ')', "')'");
    return true;
  }
  default: return false;
  }
  p->next += !named;
  if (named && !w->named) w->named = named; /* an unknown word before it keeps its refusal */
  return true;
}

ek_specifiers ek_parse_specifiers(ek_parser *p) {
  const ek_token *const first = p->next;
  ek_specifiers s = {0};
  type_words words = {0};
  bool infers = false;
  ek_descend(p);
  do {
    s.qualifiers |= ek_parse_qualifiers(p, &s.attributes);
    /* Before C23, `auto` alone is an int. */
    const long standard = p->unit->host.standard;
    infers |= ek_at_code(p, EK_KW_AUTO_TYPE) ||
              (ek_at_code(p, EK_KW_AUTO) && (!standard || standard > 201710 || p->next->device_only));
  } while (ek_at_code(p, EK_NAME) ? parse_name(p, &words, p->next == first) : parse_keyword(p, &s, &words));
  ek_ascend(p);
  if (p->next == first) ek_expect(p, EK_KW_INT, "a declaration");
  if (names_a_type(&words) || !infers) s.type = ek_qualified(p->arena, type_of_words(p, &words, first), s.qualifiers);
  return s;
}
