/* A translation unit as the scanner sees it, and the passes over it.
 *
 *   once for a unit     gather.c   marks to tokens, through lexer.c, directives.c and condition.c
 *                       outline.c  tokens to items, through declaration.c
 *   once for a kernel   reach.c    the items that it needs
 *                       hazards.c  whether they mean the same on both processors
 *                       emit.c     their text, as C++
 *
 * Macros are not expanded, except in conditions: that is left to the device compiler. A pass that cannot tell what a
 * macro hides keeps the text. Errors are set, not raised. */
#ifndef EK_FRONTEND_MODEL_H
#define EK_FRONTEND_MODEL_H

#include "frontend/unit.h"

#include <stdint.h>
#include <string.h>

enum {
  EK_FILE_LIMIT = 16 << 20, /* bytes in a file with regions */
  EK_NESTING_LIMIT = 256    /* of brackets, of conditionals, and of macros in a condition */
};

typedef struct ek_symbol ek_symbol;
typedef struct ek_item ek_item;

typedef enum ek_token_kind {
  EK_TOKEN_END,
  EK_TOKEN_WORD,
  EK_TOKEN_NUMBER,
  EK_TOKEN_QUOTED,
  EK_TOKEN_SIGN
} ek_token_kind;

/* A #define or #undef outside any region, which the host obeys and the device never sees. */
typedef struct ek_outside {
  const char *file;
  int line;
  bool has_parameters;
} ek_outside;

/* Every array of tokens has an END before its first and after its last, so any other token has two neighbours. */
typedef struct ek_token {
  const char *text, *file;
  ek_symbol *symbol;         /* of a WORD */
  const ek_outside *outside; /* what governs this WORD on the host, or NULL */
  ek_token_kind kind;
  int length, line;
  int span;         /* from a bracket to its partner; 0 if it has none */
  uint8_t spaces;   /* before it */
  bool starts_line; /* a logical line, which splices and comments may stretch */
  bool device_only; /* under a condition that is false on the host */
  bool guarded;     /* "#pragma omp" has made what starts here atomic or critical */
} ek_token;

typedef enum ek_item_kind {
  EK_ITEM_DEFINE,
  EK_ITEM_UNDEF,
  EK_ITEM_DIRECTIVE, /* any other that the device compiler must see */
  EK_ITEM_NAMED,     /* a function, variable or type, needed only by what names it */
  EK_ITEM_KERNELS,   /* kernels and nothing else, needed only to launch one of them */
  EK_ITEM_OPAQUE     /* declares names that cannot be seen, so it is always kept */
} ek_item_kind;

/* A directive from the word after its '#', or a declaration at file scope. */
struct ek_item {
  ek_item_kind kind;
  const ek_token *begin, *end;
  const ek_token *body;     /* DEFINE: the replacement */
  const ek_item *previous;  /* DEFINE, UNDEF: the one before it for the same name */
  size_t position;          /* of a directive: the index of the code token that follows it */
  const ek_token *variable; /* the name of one that it declares, and that host and device would not share */
  unsigned visit;           /* the unit's, if the latest ek_reach kept it */
};

typedef struct ek_declarer {
  ek_item *item;
  struct ek_declarer *next;
} ek_declarer;

typedef enum ek_macro_state {
  EK_MACRO_UNSEEN, /* nothing says what the host has */
  EK_MACRO_ABSENT,
  EK_MACRO_DEFINED,
  EK_MACRO_UNDECIDED /* set under a condition that only the device compiler can decide */
} ek_macro_state;

/* An identifier or keyword. A unit has one for each spelling. */
struct ek_symbol {
  const char *name;
  ek_symbol *next;           /* in its bucket */
  ek_declarer *declarers;    /* the items, directives too, that give it a meaning */
  const ek_item *macro;      /* its latest DEFINE or UNDEF */
  ek_macro_state state;      /* these three follow the text as it is gathered */
  const ek_outside *outside; /* as in a token */
  int imported;              /* the order of the mark that last imported it, plus one */
  bool shared;               /* it occurs in code that the host compiles too */
  bool kernel, global;       /* the name of one */
  unsigned visit;            /* the unit's, if the latest ek_reach met it */
};

#define EK_LIST(T)          \
  struct {                  \
    T *at;                  \
    size_t count, capacity; \
  }

/* False when memory has run out, which fails the unit. */
#define ek_list_add(unit, list, value)                                                         \
  (ek_list_reserve(unit, (void *)&(list).at, &(list).capacity, (list).count, sizeof(value)) && \
   ((list).at[(list).count++] = (value), true))

typedef EK_LIST(ek_token) ek_token_list;
typedef EK_LIST(ek_item *) ek_item_list;

/* The lines of one region, or of one admitted header. */
typedef struct ek_extent {
  const char *file;
  int first, last;
} ek_extent;

enum { EK_SYMBOL_BUCKETS = 2048 };

typedef struct ek_unit {
  const ek_dialect *dialect;
  ek_status status; /* the first failure, after which the passes stop */
  bool cplusplus;   /* the host compiler read it as C++ */
  ek_token_list code;
  ek_item_list directives, declarations; /* each in source order */
  EK_LIST(ek_extent) extents;
  ek_symbol *symbols[EK_SYMBOL_BUCKETS];
  unsigned visit;
  struct ek_arena_block *arena;
} ek_unit;

/* model.c */

/* Zeroed memory that lasts as long as the unit, or NULL. */
void *ek_unit_allocate(ek_unit *unit, size_t size);
const char *ek_unit_copy(ek_unit *unit, const char *text, size_t length);
ek_symbol *ek_unit_find(const ek_unit *unit, const char *text, size_t length);
ek_symbol *ek_unit_symbol(ek_unit *unit, const char *text, size_t length); /* found or made */
void ek_unit_declare(ek_unit *unit, ek_symbol *symbol, ek_item *item);
void ek_unit_free(ek_unit *unit);
bool ek_list_reserve(ek_unit *unit, void *array_address, size_t *capacity, size_t count, size_t size);

void ek_unit_out_of_memory(ek_unit *unit); /* fails it, unless it has failed already */

/* Fails the unit with "file:line: " and the message, unless it has failed already. */
void ek_unit_refuse(ek_unit *unit, const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));
#define ek_refuse_at(unit, token, ...) ek_unit_refuse(unit, (token)->file, (token)->line, __VA_ARGS__)

static inline bool ek_token_is(const ek_token *token, const char *text) {
  return token->kind != EK_TOKEN_END && token->text[0] == text[0] && (size_t)token->length == strlen(text) &&
         memcmp(token->text, text, (size_t)token->length) == 0;
}

/* Whether it is one of the `words`, which single spaces separate. */
bool ek_token_among(const ek_token *token, const char *words);

/* The token after this one, or after the whole group if this one opens it. */
static inline const ek_token *ek_token_skip(const ek_token *token) {
  return token + (token->span > 0 ? token->span : 0) + 1;
}

/* Whether it is a word with '(' after it. */
static inline bool ek_token_calls(const ek_token *token) { return token->symbol && ek_token_is(token + 1, "("); }

/* lexer.c */

/* Appends END, the tokens of `text`, and END. They point into the unit's memory. */
void ek_lex(ek_unit *unit, ek_token_list *tokens, const char *text, const char *file);

/* Sets the spans up to the next END. Returns a bracket that has no partner, or NULL. */
const ek_token *ek_pair_brackets(ek_unit *unit, ek_token *first);

/* condition.c */

typedef enum ek_truth { EK_FALSE, EK_TRUE, EK_UNDECIDED } ek_truth;

/* Evaluates the #if, #ifdef, #ifndef or #elif whose word is `directive` and whose line ends before `end`. If the result
 * hangs on a macro that only the host knows, that name is left in `stranger`, which is otherwise NULL. */
ek_truth ek_condition(const ek_token **stranger, const ek_dialect *dialect, const ek_token *directive,
                      const ek_token *end, bool on_device);

/* directives.c */

/* One open #if. */
typedef struct ek_conditional {
  const ek_token *opening;
  bool live, undecided, device_only; /* of the present branch, with the enclosing ones taken into account */
  bool settled, settled_on_host;     /* an earlier branch was certainly taken */
  bool passed_on;                    /* the device compiler has been given its #if */
} ek_conditional;

/* Reading one region or admitted header. Zero but for the unit at the start. */
typedef struct ek_reader {
  ek_unit *unit;
  int braces, depth;
  bool guarded; /* for the next token of code */
  ek_conditional open[EK_NESTING_LIMIT];
} ek_reader;

/* Takes one token of code or one whole directive into the unit, and returns what follows. */
const ek_token *ek_read(ek_reader *reader, const ek_token *token);

/* Whether what is read next reaches the device. */
bool ek_reader_live(const ek_reader *reader);

static inline bool ek_token_starts_directive(const ek_token *token) {
  return token->starts_line && ek_token_is(token, "#");
}

/* Whether `word`, which follows a '#', defines a function-like macro. */
static inline bool ek_macro_has_parameters(const ek_token *word) {
  return ek_token_is(word, "define") && ek_token_calls(word + 1) && !word[2].spaces && !word[2].starts_line;
}

/* The first token of the next logical line, or END. */
static inline const ek_token *ek_token_next_line(const ek_token *token) {
  do token++;
  while (token->kind != EK_TOKEN_END && !token->starts_line);
  return token;
}

/* declaration.c */

/* One of the names that a declaration introduces. */
typedef struct ek_declarator {
  const ek_token *name; /* NULL if it has none, as in "struct s {...};" */
  const ek_token *next; /* the ',' or ';' after it, a function's '{', or END */
  bool function, constant;
  bool typed; /* these and the rest come from the specifiers, and carry over a ',' */
  bool type, external, constant_base;
} ek_declarator;

/* Reads from the start of a declaration, with `declarator` zeroed, or from after the ',' that it stopped at. */
void ek_read_declarator(ek_declarator *declarator, const ek_token *token);

/* The name of a variable in this declaration that is mutable or extern, or NULL. */
const ek_token *ek_unshared_variable(const ek_token *declaration);

/* Whether this is the '(' of "(type){". */
bool ek_is_compound_literal(const ek_token *open);

/* The passes. */

void ek_gather(ek_unit *unit, const ek_mark_ *marks);
void ek_outline(ek_unit *unit);

/* Starts a new visit, and marks the kernel's items and all that they lead to. With `whole` it adds what a translation
 * must hold anyway. False if no item stands at the kernel's line. */
bool ek_reach(ek_unit *unit, const ek_kernel_site *kernel, bool whole);

/* Whether a kernel's or extent's file, as recorded here, is the one that the host compiler called `path`. */
bool ek_same_file(const char *recorded, const char *path);

/* These work on the items of the latest visit. `word` is as for ek_unit_reaches. */
bool ek_reached_word(const ek_unit *unit, const char *word);
void ek_check_hazards(ek_unit *unit);
void ek_emit(ek_text *source, const ek_unit *unit);

#endif
