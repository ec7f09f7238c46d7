/* The values of literals, and the precedence of operators: what the preprocessor's conditions and the parser share. */
#ifndef EK_FRONTEND_LITERAL_H
#define EK_FRONTEND_LITERAL_H

#include "frontend/parse/type.h"

typedef struct ek_literal {
  ek_ctype_kind kind;
  int bits; /* of a _BitInt */
  bool marked_unsigned, imaginary;
  ek_wide integer;
  long double real;
} ek_literal;

/* Reads a number or a character constant. False if the token is neither. */
bool ek_read_literal(ek_literal *literal, ek_unit *unit, const ek_token *token);

typedef EK_LIST(uint32_t) ek_code_list;

/* The type of a quoted token's characters, by its prefix. */
const ek_ctype *ek_character_type(const ek_unit *unit, const ek_token *token);

/* Appends the characters between the quotes, encoded as UTF-8, UTF-16 or UTF-32 for a `width` of 1, 2 or 4. */
void ek_read_quoted(ek_arena *arena, ek_code_list *codes, const ek_token *token, size_t width);

/* From 1 for || to 10 for *, and 0 for what is no binary operator. */
int ek_precedence(int code);

#endif
