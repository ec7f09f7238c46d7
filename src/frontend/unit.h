/* A translation unit's kernel regions, as text that a C++ device compiler reads with the meaning it had in C.
 * A unit is named by its first mark, scanned once for each dialect and remembered. Errors are set, not raised. */
#ifndef EK_FRONTEND_UNIT_H
#define EK_FRONTEND_UNIT_H

#include "base/text.h"
#include "frontend/dialect.h"

#include <einkorn/kernel/status.h>
#include <einkorn/regions.h>

/* A kernel, by where it was defined. */
typedef struct ek_kernel_site {
  const ek_mark_ *unit; /* NULL when its file has no region */
  const char *name, *file;
  int line;
} ek_kernel_site;

/* Appends the regions that `kernel` needs, in order and with #line marks, as the body of namespace ek_user. Refuses a
 * kernel outside any region, and anything on which host and device could disagree, by file and line. */
ek_status ek_unit_translate(ek_text *source, const ek_kernel_site *kernel, const ek_dialect *dialect);

/* Whether the kernel's body, or a function or macro of the regions that it leads to, holds the identifier or keyword
 * `word`; a final '*' matches any ending. False for a kernel that has no text. */
bool ek_unit_reaches(const ek_kernel_site *kernel, const ek_dialect *dialect, const char *word);

/* Whether the host compiled the kernel as C++. */
bool ek_unit_is_cplusplus(const ek_kernel_site *kernel);

/* Appends what a C identifier, or a path such as "mesh.class", is called in the translation. */
void ek_unit_spell(ek_text *source, const ek_dialect *dialect, const char *name);

/* Forgets every scanned unit. */
void ek_units_clear(void);

#endif
