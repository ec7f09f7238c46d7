/* The route for C++: a file built as C++, or a kernel whose code for the device alone is C++. The front end does not
 * parse that. It cuts the preprocessed tokens into declarations, keeps those that the kernel may need, and passes them
 * on. */
#ifndef EK_FRONTEND_OUTLINE_H
#define EK_FRONTEND_OUTLINE_H

#include "frontend/program.h"

/* One declaration at namespace scope, or a line that opens or closes a namespace. */
typedef struct ek_item {
  const ek_token *begin, *end;
  const ek_token *variable; /* the name of a mutable one that it declares */
  bool always;              /* it matters without being named */
  unsigned visit;
} ek_item;

/* The items that may declare a name. */
typedef struct ek_declarer {
  ek_item *item;
  struct ek_declarer *next;
  unsigned visit;
} ek_declarer;

/* The name of a variable in this declaration that is mutable or extern, or NULL. */
const ek_token *ek_mutable_variable(const ek_token *begin, const ek_token *end);

/* Refuses what the device compiler would take with another meaning than the host's. */
void ek_judge_item(ek_program *program, const ek_item *item);

#endif
