/* Literals have the types and values that the host's compiler gave them. */
#include "frontend/parse/literal.h"

#include <stdlib.h>

static int digit_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : 99;
}

/* Takes one of `letters` out of the suffix, and says whether there was one. */
static bool take_letter(char *suffix, const char *letters) {
  char *const found = strpbrk(suffix, letters);
  if (found) memmove(found, found + 1, strlen(found));
  return found != NULL;
}

static bool read_floating(ek_literal *literal, const ek_host *host, char *text) {
  char *suffix;
  literal->real = strtold(text, &suffix);
  literal->imaginary = take_letter(suffix, "iIjJ");
  if (ek_among(suffix, "l L")) {
    literal->kind = EK_T_LONG_DOUBLE;
  } else if (ek_among(suffix, "f F f32 F32") || (!*suffix && host->single_constants)) {
    literal->kind = EK_T_FLOAT;
    literal->real = strtof(text, NULL);
  } else {
    literal->kind = EK_T_DOUBLE;
    literal->real = strtod(text, NULL);
    return !*suffix || ek_among(suffix, "d D f64 F64 f32x F32x");
  }
  return true;
}

/* The first type of at least the rank of `kind` that holds the value. */
static ek_ctype_kind fitting_kind(const ek_literal *literal, ek_ctype_kind kind, bool decimal) {
  for (; kind < EK_T_ULLONG; kind++) {
    const bool is_signed = ek_is_signed(ek_basic(kind));
    if (is_signed ? literal->marked_unsigned : decimal && !literal->marked_unsigned) continue;
    if (!(literal->integer >> (ek_precision_of(ek_basic(kind)) - is_signed))) break;
  }
  return kind;
}

static bool read_integer(ek_literal *literal, char *text, int base) {
  for (; digit_value(*text) < base; text++) {
    literal->integer = literal->integer * base + digit_value(*text);
    if (literal->integer > UINT64_MAX) return false;
  }
  literal->marked_unsigned = take_letter(text, "uU");
  literal->imaginary = take_letter(text, "iIjJ");
  if (ek_among(text, "wb WB")) {
    for (literal->bits = 1; literal->integer >> literal->bits;) literal->bits++;
    literal->bits += !literal->marked_unsigned;
    return literal->bits <= 64;
  }
  literal->kind = fitting_kind(literal, !*text ? EK_T_INT : text[1] ? EK_T_LLONG : EK_T_LONG, base == 10);
  return !*text || ek_among(text, "l L ll LL");
}

static bool read_number(ek_literal *literal, ek_unit *unit, const ek_symbol *spelling) {
  char *const text = ek_arena_allocate(&unit->arena, spelling->length + 1), *to = text;
  for (const char *at = spelling->text; *at; at++)
    if (*at != '\'') *to++ = *at;
  const int marker = text[0] == '0' ? text[1] | 0x20 : 0;
  if (strpbrk(text, marker == 'x' ? ".pP" : ".eE")) return read_floating(literal, &unit->host, text);
  if (marker == 'x' || marker == 'b') return read_integer(literal, text + 2, marker == 'x' ? 16 : 2);
  return read_integer(literal, text, text[0] == '0' ? 8 : 10);
}

const ek_ctype *ek_character_type(const ek_unit *unit, const ek_token *token) {
  const char *const text = token->symbol->text;
  if (text[0] == 'u' && text[1] == '8')
    return unit->host.standard > 201710 ? ek_basic(EK_T_UCHAR) : ek_plain_char(&unit->host);
  if (text[0] == 'u' || (text[0] == 'L' && unit->host.short_wchar)) return ek_basic(EK_T_USHORT);
  if (text[0] == 'L') return ek_basic((wchar_t)-1 > 0 ? EK_T_UINT : EK_T_INT);
  return text[0] == 'U' ? ek_basic(EK_T_UINT) : ek_plain_char(&unit->host);
}

static void encode(ek_arena *arena, ek_code_list *codes, uint32_t point, size_t width) {
  if (width == 2 && point > 0xFFFF) {
    ek_push(arena, *codes, 0xD800 + ((point - 0x10000) >> 10));
    ek_push(arena, *codes, 0xDC00 + (point & 0x3FF));
  } else if (width > 1 || point < 0x80) {
    ek_push(arena, *codes, point);
  } else {
    int more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    ek_push(arena, *codes, (0xFF80U >> more & 0xFF) | point >> 6 * more);
    while (more--) ek_push(arena, *codes, 0x80 | (point >> 6 * more & 0x3F));
  }
}

static uint32_t read_digits(const char **at, int base, int most) {
  uint32_t value = 0;
  for (; most-- && digit_value(**at) < base; ++*at) value = value * (uint32_t)base + (uint32_t)digit_value(**at);
  return value;
}

/* Reads what follows a backslash. */
static void read_escape(ek_arena *arena, ek_code_list *codes, const char **at, size_t width) {
  static const char letters[] = "abeEfnrtv", meanings[] = "\a\b\33\33\f\n\r\t\v";
  const char letter = **at;
  uint32_t code;
  if (digit_value(letter) < 8) {
    code = read_digits(at, 8, 3);
  } else if (++*at, letter == 'u' || letter == 'U') {
    encode(arena, codes, read_digits(at, 16, letter == 'u' ? 4 : 8), width);
    return;
  } else if (letter == 'x') {
    code = read_digits(at, 16, -1);
  } else {
    code = (unsigned char)(strchr(letters, letter) ? meanings[strchr(letters, letter) - letters] : letter);
  }
  ek_push(arena, *codes, code);
}

static uint32_t read_utf8(const char **at) {
  uint32_t point = (unsigned char)*(*at)++;
  int more = (point >= 0xC0) + (point >= 0xE0) + (point >= 0xF0);
  if (more) point &= 0x3FU >> more;
  for (; more-- && (**at & 0xC0) == 0x80; ++*at) point = point << 6 | (**at & 0x3F);
  return point;
}

void ek_read_quoted(ek_arena *arena, ek_code_list *codes, const ek_token *token, size_t width) {
  const char *const end = token->symbol->text + token->symbol->length - 1;
  for (const char *at = token->symbol->text + strcspn(token->symbol->text, "\"'") + 1; at < end;) {
    if (*at == '\\') {
      at++;
      read_escape(arena, codes, &at, width);
    } else if (width == 1) {
      ek_push(arena, *codes, (unsigned char)*at++);
    } else {
      encode(arena, codes, read_utf8(&at), width);
    }
  }
}

static bool read_character(ek_literal *literal, ek_unit *unit, const ek_token *token) {
  const ek_ctype *const type = ek_character_type(unit, token);
  ek_code_list codes = {0};
  ek_read_quoted(&unit->arena, &codes, token, ek_size_of(type));
  if (!codes.count) return false;
  if (token->symbol->text[0] != '\'') {
    literal->kind = type->kind;
    literal->integer = codes.at[codes.count - 1];
    return true;
  }
  uint32_t value = 0;
  for (size_t i = 0; i < codes.count; i++) value = value << 8 | (codes.at[i] & 0xFF);
  literal->kind = EK_T_INT;
  literal->integer = codes.count == 1 && ek_is_signed(type) ? (int8_t)value : (int32_t)value;
  return true;
}

bool ek_read_literal(ek_literal *literal, ek_unit *unit, const ek_token *token) {
  *literal = (ek_literal){0};
  if (ek_code_of(token) == EK_CHARACTER) return read_character(literal, unit, token);
  return ek_code_of(token) == EK_NUMBER && read_number(literal, unit, token->symbol);
}

int ek_precedence(int code) {
  // clang-format off
  switch (code) {
  case EK_OR: return 1;
  case EK_AND: return 2;
  case '|': return 3;
  case '^': return 4;
  case '&': return 5;
  case EK_EQUAL: case EK_UNEQUAL: return 6;
  case '<': case '>': case EK_AT_MOST: case EK_AT_LEAST: return 7;
  case EK_SHIFT_LEFT: case EK_SHIFT_RIGHT: return 8;
  case '+': case '-': return 9;
  case '*': case '/': case '%': return 10;
  default: return 0;
  }
  // clang-format on
}
