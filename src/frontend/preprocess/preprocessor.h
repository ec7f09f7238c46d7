/* The preprocessor, which reads a unit's regions as the host's did, but with EK_ON_DEVICE as 1.
 *
 *   regions.c     from the marks to the text: regions, imports and admitted headers, in the host's order
 *   imports.c     the macros and options that the marks recorded
 *   outside.c     what the host saw and the device does not: text between regions, and branches that may have been
 * taken directives.c  conditionals, #define, #include and pragmas condition.c   the value of an #if macros.c expansion
 *
 * Unlike the host's, it has not seen the command line or the other headers. A macro that might come from there is in
 * doubt, and so is every token that depends on it. Such a token carries a refusal, which counts only if it is used. */
#ifndef EK_FRONTEND_PREPROCESSOR_H
#define EK_FRONTEND_PREPROCESSOR_H

#include "frontend/unit.h"

typedef struct ek_macro {
  const ek_token *body, *end;
  const short *parameter; /* for each token of the body, the number of the parameter that it names, or -1 */
  int parameter_count;    /* or -1 if it is object-like */
  bool variadic, device_only;
  bool active; /* it is being expanded */
  enum { EK_MACRO_TEXT, EK_MACRO_FILE, EK_MACRO_LINE, EK_MACRO_COUNTER, EK_MACRO_PRAGMA } kind;
} ek_macro;

typedef struct ek_doubt {
  const ek_refusal *condition; /* the undecidable #if that governs the macro, if that is the cause */
  const ek_token *outside;     /* and otherwise its name in a #define or #undef outside the regions */
  bool takes_arguments;
} ek_doubt;

/* One open #if. */
typedef struct ek_conditional {
  const ek_token *opening;
  bool live, device_only;  /* of the present branch, with the enclosing ones taken into account */
  const ek_refusal *doubt; /* likewise: the host may or may not have taken it */
  bool differs;            /* the host and the device have parted, in this #if or an enclosing one */
  bool taken, taken_on_host;
  bool certain;                    /* an earlier branch is the host's choice, unless a doubtful one before it is */
  const ek_refusal *earlier_doubt; /* of an earlier branch */
} ek_conditional;

/* Tokens that are still to be read: the rest of a file, or of a macro's replacement. */
typedef struct ek_input {
  const ek_token *next, *end;
  ek_macro *macro;
} ek_input;

typedef struct ek_preprocessor {
  ek_unit *unit;
  ek_token end; /* an END */

  /* directives.c */
  ek_input files[EK_NESTING_LIMIT];
  ek_conditional open[EK_NESTING_LIMIT];
  int file_count, open_count;
  int brackets;                   /* open in the text as it is written */
  int last_code;                  /* of the last token of that text */
  bool in_declaration;            /* which ended none */
  EK_LIST(ek_token_list) headers; /* the library's, by their place in the dialect, once lexed */
  EK_LIST(uint8_t) packings;      /* pushed by #pragma pack */
  uint8_t packing;
  const ek_refusal *packing_doubt;
  EK_LIST(struct ek_saved_macro) saved; /* by #pragma push_macro */

  /* macros.c */
  EK_LIST(ek_input) expansions;
  size_t floor;              /* the expansions below this belong to an enclosing macro */
  int isolated;              /* how many lists are being expanded on their own, such as arguments */
  size_t work, total_work;   /* tokens made for the outermost macro, and for all */
  const ek_refusal *pending; /* for the next token */
  bool differs;              /* likewise */
  int counter;
} ek_preprocessor;

/* Fills in unit->tokens, unit->host, unit->extents and unit->headers. */
void ek_preprocess(ek_unit *unit);

/* imports.c */

#define ek_refuse_mark(unit, mark, ...) \
  ek_abandon(unit, ek_refusal_at(&(unit)->arena, (mark)->file, (mark)->line, __VA_ARGS__))

/* The tokens of one of a mark's strings, placed on its line. */
const ek_token *ek_lex_at_mark(ek_preprocessor *pp, const char *text, const ek_mark_ *mark);

/* Gives each of the `names` the value that the mark recorded. */
void ek_import(ek_preprocessor *pp, const ek_mark_ *mark, const char *names);

/* Takes on the macros and the packing that the host had at the start of a region or an admitted header. */
void ek_import_host(ek_preprocessor *pp, const ek_mark_ *mark);

/* The value of one of a mark's host macros, or NULL if the host lacked it. */
const char *ek_host_macro(const ek_mark_ *mark, const char *name);

/* A binary that does not say was built with the platform's defaults. */
void ek_learn_host(ek_host *host, const ek_mark_ *mark);

/* directives.c */

/* The next token of text that the conditionals let through, or END. Obeys any directives before it. */
ek_token ek_read_text(ek_preprocessor *pp);

void ek_open_text(ek_preprocessor *pp, const ek_token *begin, const ek_token *end);

/* Opens one of the library's headers, and returns false if there is none of that name. */
bool ek_open_header(ek_preprocessor *pp, const char *name);

/* Obeys the pragma in these tokens. Any that the parser must see, it appends to the unit's. */
void ek_obey_pragma(ek_preprocessor *pp, const ek_token *begin, const ek_token *end);

static inline const ek_conditional *ek_branch(const ek_preprocessor *pp) {
  static const ek_conditional outermost = {.live = true};
  return pp->open_count ? &pp->open[pp->open_count - 1] : &outermost;
}

static inline bool ek_starts_directive(const ek_token *token) { return token->starts_line && ek_code_of(token) == '#'; }

/* The first token of the next logical line, or END. */
static inline const ek_token *ek_next_line(const ek_token *token) {
  if (ek_code_of(token) == EK_END) return token;
  do token++;
  while (!token->starts_line);
  return token;
}

/* condition.c */

typedef struct ek_condition {
  bool on_device, on_host;
  const ek_refusal *doubt; /* if set, the two are what they would be with the unknown macros undefined */
} ek_condition;

/* Decides the #if, #ifdef, #elif or the like whose word is `directive`, and whose line ends before `end`. */
ek_condition ek_decide(ek_preprocessor *pp, const ek_token *directive, const ek_token *end);

/* macros.c */

/* `name` is followed by the rest of a #define's line, up to `end`. */
void ek_define(ek_preprocessor *pp, const ek_token *name, const ek_token *end);
void ek_undefine(ek_symbol *symbol);

/* Defines an object-like macro, which the host had too. */
void ek_define_as(ek_preprocessor *pp, ek_symbol *symbol, const ek_token *body, const ek_token *end);

/* Expands the open text into the unit's tokens, until there is no more. */
void ek_expand_text(ek_preprocessor *pp);

/* Expands these tokens on their own, into the scratch arena. In a condition, the operand of `defined` is left alone. */
ek_token_list ek_expand_list(ek_preprocessor *pp, const ek_token *begin, const ek_token *end, bool condition);

void ek_output(ek_preprocessor *pp, ek_token token);

/* outside.c */

/* Notes what text outside the regions does to the names that regions may use. `order` is that of the last mark before
 * it. */
void ek_note_outside(ek_preprocessor *pp, const ek_token *begin, const ek_token *end, int order);

/* Notes a branch that is skipped here, but that the host may have taken. */
void ek_note_doubtful_branch(ek_preprocessor *pp, const ek_token *begin, const ek_token *end, const ek_refusal *doubt);

void ek_cast_doubt(ek_preprocessor *pp, ek_symbol *macro, const ek_refusal *condition);

#endif
