/* A translation unit, and what every stage shares: symbols, tokens and refusals.
 *
 * A unit holds far more than any one kernel uses, and only what is used is judged. So no stage reports a problem when
 * it meets one. It makes a refusal and hangs it on the token, name, type or function concerned, and the refusals that a
 * kernel reaches are reported together. */
#ifndef EK_FRONTEND_UNIT_H
#define EK_FRONTEND_UNIT_H

#include "base/digest.h"
#include "frontend/arena.h"
#include "frontend/frontend.h"

#include <setjmp.h>
#include <stdint.h>

/* The manual states these. */
enum {
  EK_FILE_LIMIT = 16 << 20,     /* bytes in a file with regions */
  EK_NESTING_LIMIT = 256,       /* of brackets, of conditionals, and of macros */
  EK_DEPTH_LIMIT = 10000,       /* operators in one chain, or branches in one chain of else-ifs */
  EK_MEMBER_LIMIT = 4096,       /* of one struct or union */
  EK_EXPANSION_LIMIT = 4 << 20, /* tokens made for one use of a macro, counting every step */
  EK_TOKEN_LIMIT = 16 << 20,    /* tokens in a unit after preprocessing */
  EK_REFUSAL_LIMIT = 100        /* reported for one kernel */
};

/* What a spelling is. A punctuator of one character has that character as its code. */
// clang-format off
typedef enum ek_code {
  EK_END,
  EK_NUMBER = 128, EK_STRING, EK_CHARACTER, EK_STRAY,

  EK_ARROW, EK_INCREMENT, EK_DECREMENT, EK_SHIFT_LEFT, EK_SHIFT_RIGHT, EK_AT_MOST, EK_AT_LEAST, EK_EQUAL, EK_UNEQUAL,
  EK_AND, EK_OR, EK_ELLIPSIS, EK_PASTE, EK_SCOPE, EK_UPDATE, /* the last is any of += -= and so on */

  EK_NAME, /* an identifier; all that follow are keywords */
  EK_KW_ALIGNOF, EK_KW_ASM, EK_KW_BREAK, EK_KW_CASE, EK_KW_CONTINUE, EK_KW_DEFAULT, EK_KW_DO, EK_KW_ELSE,
  EK_KW_EXTENSION, EK_KW_FALSE, EK_KW_FOR, EK_KW_GENERIC, EK_KW_GOTO, EK_KW_IF, EK_KW_IMAG, EK_KW_LABEL, EK_KW_NULLPTR,
  EK_KW_REAL, EK_KW_RETURN, EK_KW_SIZEOF, EK_KW_STATIC_ASSERT, EK_KW_SWITCH, EK_KW_TRUE, EK_KW_UNROLL, EK_KW_WHILE,

  /* From here on, each can start a declaration. */
  EK_KW_ALIGNAS, EK_KW_ATOMIC, EK_KW_ATTRIBUTE, EK_KW_AUTO, EK_KW_AUTO_TYPE, EK_KW_BIT_INT, EK_KW_BOOL, EK_KW_CHAR,
  EK_KW_COMPLEX, EK_KW_CONST, EK_KW_CONSTEXPR, EK_KW_DOUBLE, EK_KW_ENUM, EK_KW_EXTERN, EK_KW_FLOAT, EK_KW_INLINE,
  EK_KW_INT, EK_KW_INT128, EK_KW_LONG, EK_KW_NORETURN, EK_KW_REGISTER, EK_KW_RESTRICT, EK_KW_SHORT, EK_KW_SIGNED,
  EK_KW_STATIC, EK_KW_STRUCT, EK_KW_THREAD_LOCAL, EK_KW_TYPEDEF, EK_KW_TYPEOF, EK_KW_TYPEOF_UNQUAL, EK_KW_UNION,
  EK_KW_UNSIGNED, EK_KW_VOID, EK_KW_VOLATILE
} ek_code;
// clang-format on

typedef struct ek_file {
  const char *name;
  bool library; /* one of Einkorn's own headers */
} ek_file;

typedef struct ek_refusal {
  const char *file;
  int line;
  const char *message;
  bool maybe_cplusplus;          /* code for the device alone is not C here, so it is worth trying as C++ */
  const struct ek_refusal *next; /* another that comes with it */
} ek_refusal;

/* A spelling, with all that it means at the moment. A unit has one symbol for each spelling. */
typedef struct ek_symbol {
  struct ek_symbol *next; /* in its bucket */
  uint32_t hash;
  int code; /* an ek_code, or a character */
  size_t length;

  /* To the preprocessor. */
  struct ek_macro *macro;
  const struct ek_doubt *doubt; /* the host may have a macro of this name that the device cannot know */
  int imported;                 /* the order of the mark that last imported it, plus one */
  bool settled;                 /* with no macro, the host is known to have none either */
  bool mentioned;               /* it is written in a region */

  /* To the parser. */
  struct ek_binding *binding, *tag;                 /* the innermost of each */
  struct ek_binding *library_binding, *library_tag; /* which those hide */
  struct ek_label *label;
  struct ek_cobject *object; /* of a string literal, or with this name and linkage */
  const ek_refusal *missing; /* why it has no declaration, if a reason is known */
  bool overridden;           /* the host has a definition that `missing` hides, so the C library's will not do */

  /* To the route for C++. */
  struct ek_declarer *declarers;
  bool shared; /* it occurs in code that the host compiles too */

  char text[];
} ek_symbol;

typedef struct ek_token {
  ek_symbol *symbol;
  const ek_file *file; /* with `line`, where it was written, or where the macro that made it was used */
  const ek_refusal *refusal;
  int line;
  uint8_t packing; /* the #pragma pack in force, or 0 */
  bool spaced : 1, starts_line : 1;
  bool painted : 1;     /* it names a macro that it may never expand to */
  bool device_only : 1; /* the host compiler did not see it */
  bool differs : 1;     /* the host saw other text of the user's in its place, or just before it */
  bool library : 1;     /* it was written in one of Einkorn's own headers */
} ek_token;

typedef EK_LIST(ek_token) ek_token_list;

/* How the host compiler read the unit. */
typedef struct ek_host {
  long standard; /* as __STDC_VERSION__, or 0 in a binary that does not say */
  bool cplusplus, strict, gcc, unsigned_char, short_enums, short_wchar, single_constants;
} ek_host;

/* The lines of one region, or of one admitted header. */
typedef struct ek_extent {
  const char *file;
  int first, last;
} ek_extent;

typedef struct ek_unit {
  ek_arena arena;
  ek_arena scratch; /* for one macro's expansion */
  const ek_mark_ *marks;
  const ek_dialect *dialect;
  const char *macros; /* the device compiler's, as #define lines */
  bool checked;       /* read with -DEK_CHECK */
  bool as_cplusplus;  /* the library's headers are read in their C++ spelling */
  ek_host host;

  ek_symbol **buckets;
  size_t bucket_count, symbol_count;

  ek_token_list tokens; /* after preprocessing, up to an END */
  EK_LIST(ek_extent) extents;
  EK_LIST(const char *) headers; /* the library's, that the regions asked for */
  const ek_refusal *refusals;    /* these stop every kernel of the unit */
  jmp_buf abandon;               /* taken when a refusal leaves nothing worth reading on for */

  size_t differences; /* from the host's text, outside the bodies of functions, and so of concern to every kernel */

  EK_LIST(struct ek_item *) items; /* if as_cplusplus */
  ek_digest digest;                /* of all that it was made from */
  struct ek_unit *next;
} ek_unit;

/* Finds or makes the symbol. `code` applies to a new one. */
ek_symbol *ek_intern(ek_unit *unit, const char *text, size_t length, int code);
ek_symbol *ek_name(ek_unit *unit, const char *name);

/* NULL if the unit never met the name. */
ek_symbol *ek_find_name(const ek_unit *unit, const char *name);

/* Enters the punctuators, and the keywords of the host's version of C. */
void ek_intern_language(ek_unit *unit);

ek_refusal *ek_refusal_at(ek_arena *arena, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5), returns_nonnull));
#define ek_refusal_for(unit, token, ...) ek_refusal_at(&(unit)->arena, (token)->file->name, (token)->line, __VA_ARGS__)

/* Adds `more`, which may be NULL, and those that come with it, to a chain. */
void ek_add_refusals(ek_arena *arena, const ek_refusal **chain, const ek_refusal *more);

/* Refuses every kernel of the unit, and stops reading it. */
_Noreturn void ek_abandon(ek_unit *unit, const ek_refusal *refusal);

/* Says that the device has no such name, and what to write instead. */
const char *ek_explain_missing(ek_unit *unit, const char *name);

/* Appends the tokens of `text`, and an END. */
void ek_lex(ek_unit *unit, ek_token_list *tokens, const char *text, const ek_file *file);

/* The symbol for `text` if that is exactly one token, and otherwise NULL. */
ek_symbol *ek_lex_one(ek_unit *unit, const char *text);

static inline int ek_code_of(const ek_token *token) { return token->symbol->code; }
static inline bool ek_is_word(const ek_token *token) { return token->symbol->code >= EK_NAME; }
static inline bool ek_spelled(const ek_token *token, const char *text) { return !strcmp(token->symbol->text, text); }

/* 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
static inline int ek_nesting(const ek_token *token) {
  const int code = ek_code_of(token);
  return (code == '(' || code == '[' || code == '{') - (code == ')' || code == ']' || code == '}');
}

/* The token after this one, or after the whole group if it opens one. It never passes an END. */
const ek_token *ek_skip_group(const ek_token *token);

/* Whether `word` is one of the `words`, which single spaces separate. */
bool ek_among(const char *word, const char *words);

/* Whether the path ends with the name that a marker recorded, less any "./" and "../" before that. */
bool ek_same_file(const char *recorded, const char *path);

#endif
