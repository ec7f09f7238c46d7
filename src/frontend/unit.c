/* The symbol table, which grows with the unit, and refusals. */
#include "frontend/unit.h"

#include "base/table.h"

typedef struct spelling {
  const char *words;
  int code;
} spelling;

// clang-format off
static const spelling punctuators[] = {
    {"->", EK_ARROW}, {"++", EK_INCREMENT}, {"--", EK_DECREMENT}, {"<<", EK_SHIFT_LEFT}, {">>", EK_SHIFT_RIGHT},
    {"<=", EK_AT_MOST}, {">=", EK_AT_LEAST}, {"==", EK_EQUAL}, {"!=", EK_UNEQUAL}, {"&&", EK_AND}, {"||", EK_OR},
    {"...", EK_ELLIPSIS}, {"## %:%:", EK_PASTE}, {"::", EK_SCOPE}, {"+= -= *= /= %= &= |= ^= <<= >>=", EK_UPDATE},
    {"<:", '['}, {":>", ']'}, {"<%", '{'}, {"%>", '}'}, {"%:", '#'}, {NULL, 0}};

/* The names that C11's headers define as macros are keywords here, as they are in C23. */
static const spelling keywords[] = {
    {"_Alignas alignas", EK_KW_ALIGNAS}, {"_Alignof alignof __alignof __alignof__", EK_KW_ALIGNOF},
    {"__asm __asm__", EK_KW_ASM}, {"_Atomic", EK_KW_ATOMIC}, {"__attribute __attribute__", EK_KW_ATTRIBUTE},
    {"auto", EK_KW_AUTO}, {"__auto_type", EK_KW_AUTO_TYPE}, {"_BitInt", EK_KW_BIT_INT}, {"_Bool bool", EK_KW_BOOL},
    {"break", EK_KW_BREAK}, {"case", EK_KW_CASE}, {"char", EK_KW_CHAR},
    {"_Complex __complex __complex__", EK_KW_COMPLEX}, {"const __const __const__", EK_KW_CONST},
    {"continue", EK_KW_CONTINUE}, {"default", EK_KW_DEFAULT}, {"do", EK_KW_DO},
    {"double _Float64 _Float32x", EK_KW_DOUBLE}, {"else", EK_KW_ELSE}, {"enum", EK_KW_ENUM},
    {"__extension__", EK_KW_EXTENSION}, {"extern", EK_KW_EXTERN}, {"false", EK_KW_FALSE},
    {"float _Float32", EK_KW_FLOAT}, {"for", EK_KW_FOR}, {"_Generic", EK_KW_GENERIC}, {"goto", EK_KW_GOTO},
    {"if", EK_KW_IF}, {"__imag __imag__", EK_KW_IMAG}, {"inline __inline __inline__", EK_KW_INLINE}, {"int", EK_KW_INT},
    {"__int128", EK_KW_INT128}, {"__label__", EK_KW_LABEL}, {"long", EK_KW_LONG}, {"_Noreturn", EK_KW_NORETURN},
    {"__real __real__", EK_KW_REAL}, {"register", EK_KW_REGISTER}, {"restrict __restrict __restrict__", EK_KW_RESTRICT},
    {"return", EK_KW_RETURN}, {"short", EK_KW_SHORT}, {"signed __signed __signed__", EK_KW_SIGNED},
    {"sizeof", EK_KW_SIZEOF}, {"static", EK_KW_STATIC}, {"_Static_assert static_assert", EK_KW_STATIC_ASSERT},
    {"struct", EK_KW_STRUCT}, {"switch", EK_KW_SWITCH}, {"_Thread_local thread_local __thread", EK_KW_THREAD_LOCAL},
    {"true", EK_KW_TRUE}, {"typedef", EK_KW_TYPEDEF}, {"__typeof __typeof__", EK_KW_TYPEOF},
    {"__typeof_unqual__", EK_KW_TYPEOF_UNQUAL}, {"union", EK_KW_UNION}, {"__ek_unroll", EK_KW_UNROLL},
    {"unsigned", EK_KW_UNSIGNED}, {"void", EK_KW_VOID}, {"volatile __volatile __volatile__", EK_KW_VOLATILE},
    {"while", EK_KW_WHILE}, {NULL, 0}};
static const spelling gnu_keywords[] = {{"asm", EK_KW_ASM}, {"typeof", EK_KW_TYPEOF}, {NULL, 0}};
static const spelling c23_keywords[] = {
    {"constexpr", EK_KW_CONSTEXPR}, {"nullptr", EK_KW_NULLPTR}, {"typeof", EK_KW_TYPEOF},
    {"typeof_unqual", EK_KW_TYPEOF_UNQUAL}, {NULL, 0}};
// clang-format on

static void grow_table(ek_unit *unit) {
  const size_t count = unit->bucket_count ? 4 * unit->bucket_count : 8192;
  ek_symbol **const buckets = ek_arena_allocate(&unit->arena, count * sizeof *buckets);
  for (size_t i = 0; i < unit->bucket_count; i++)
    for (ek_symbol *symbol = unit->buckets[i], *next; symbol; symbol = next) {
      next = symbol->next;
      symbol->next = buckets[symbol->hash & (count - 1)];
      buckets[symbol->hash & (count - 1)] = symbol;
    }
  unit->buckets = buckets;
  unit->bucket_count = count;
}

static uint32_t hash_of(const char *text, size_t length) {
  const uint64_t hash = ek_table_hash(0, text, length);
  return (uint32_t)(hash ^ hash >> 32);
}

static ek_symbol *find(const ek_unit *unit, const char *text, size_t length, uint32_t hash) {
  ek_symbol *symbol = unit->bucket_count ? unit->buckets[hash & (unit->bucket_count - 1)] : NULL;
  while (symbol && (symbol->hash != hash || symbol->length != length || memcmp(symbol->text, text, length) != 0))
    symbol = symbol->next;
  return symbol;
}

ek_symbol *ek_intern(ek_unit *unit, const char *text, size_t length, int code) {
  const uint32_t hash = hash_of(text, length);
  ek_symbol *symbol = find(unit, text, length, hash);
  if (symbol) return symbol;
  if (unit->symbol_count++ == unit->bucket_count) grow_table(unit);
  ek_symbol **const bucket = &unit->buckets[hash & (unit->bucket_count - 1)];
  symbol = ek_arena_allocate(&unit->arena, sizeof *symbol + length + 1);
  symbol->next = *bucket;
  symbol->hash = hash;
  symbol->code = code;
  symbol->length = length;
  memcpy(symbol->text, text, length);
  return *bucket = symbol;
}

ek_symbol *ek_name(ek_unit *unit, const char *name) { return ek_intern(unit, name, strlen(name), EK_NAME); }

ek_symbol *ek_find_name(const ek_unit *unit, const char *name) {
  const size_t length = strlen(name);
  return find(unit, name, length, hash_of(name, length));
}

static void intern_all(ek_unit *unit, const spelling *row) {
  for (; row->words; row++)
    for (const char *word = row->words; *word; word += strspn(word, " ")) {
      const size_t length = strcspn(word, " ");
      ek_intern(unit, word, length, row->code)->code = row->code;
      word += length;
    }
}

void ek_intern_language(ek_unit *unit) {
  ek_intern(unit, "", 0, EK_END);
  for (const char *sign = "[](){}.&*+-~!/%<>^|?:;=,#"; *sign; sign++) ek_intern(unit, sign, 1, *sign);
  intern_all(unit, punctuators);
  intern_all(unit, keywords);
  if (!unit->host.strict) intern_all(unit, gnu_keywords);
  if (!unit->host.standard || unit->host.standard > 201710) intern_all(unit, c23_keywords);
}

ek_refusal *ek_refusal_at(ek_arena *arena, const char *file, int line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ek_refusal *const refusal = ek_new(arena, ek_refusal);
  refusal->file = ek_arena_printf(arena, "%s", file);
  refusal->line = line;
  refusal->message = ek_arena_vprintf(arena, format, arguments);
  va_end(arguments);
  return refusal;
}

static bool same_refusal(const ek_refusal *a, const ek_refusal *b) {
  return a->line == b->line && strcmp(a->message, b->message) == 0 && strcmp(a->file, b->file) == 0;
}

void ek_add_refusals(ek_arena *arena, const ek_refusal **chain, const ek_refusal *more) {
  for (; more; more = more->next) {
    int count = 0;
    const ek_refusal *known = *chain;
    for (; known && !same_refusal(known, more); known = known->next) count++;
    /* Past the limit, only the first that may send the kernel on as C++ is added. */
    if (known || (count > EK_REFUSAL_LIMIT && (!more->maybe_cplusplus || (*chain)->maybe_cplusplus))) continue;
    ek_refusal *const copy = ek_new(arena, ek_refusal);
    *copy = *more;
    copy->next = *chain;
    *chain = copy;
  }
}

void ek_abandon(ek_unit *unit, const ek_refusal *refusal) {
  ek_add_refusals(&unit->arena, &unit->refusals, refusal);
  longjmp(unit->abandon, 1);
}

const ek_token *ek_skip_group(const ek_token *token) {
  int depth = 0;
  while (ek_code_of(token) != EK_END && (depth += ek_nesting(token++)) > 0) {
  }
  return token;
}

bool ek_among(const char *word, const char *words) {
  const size_t length = strlen(word);
  for (const char *at = words; length && (at = strstr(at, word)); at++)
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
  return false;
}
