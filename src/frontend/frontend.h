/* The C front end: from a kernel's regions to text that any C++ device compiler reads with the host's meaning, and to
 * the facts that tuning needs. It knows no vendor. docs/architecture.md describes its stages. Callable from any
 * thread. */
#ifndef EK_FRONTEND_FRONTEND_H
#define EK_FRONTEND_FRONTEND_H

#include "base/text.h"
#include "frontend/dialect.h"
#include "frontend/footprint.h"

#include <einkorn/host/descriptor.h>

typedef struct ek_translation ek_translation;

/* A kernel, by where it was defined and how the host laid out what it takes. */
typedef struct ek_kernel_site {
  const ek_mark_ *unit; /* NULL when its file has no region */
  const char *name, *file;
  int line;
  const ek_kernel_ *kernel; /* NULL leaves out the checks against the host's layout, and the footprint */
  const ek_param_ *fields;  /* its parameters, with each bundle replaced by its members */
  int field_count;
  const ek_translation **translations; /* where to remember them, initially NULL; or NULL for nowhere */
  const struct ek_merge *merge;        /* NULL unless it is made of other kernels: see merge.h */
} ek_kernel_site;

/* A statement that breaks a rule of a team's loops, if it runs. */
typedef struct ek_team_fault {
  const struct ek_team_fault *next;
  enum { EK_FAULT_RESULT, EK_FAULT_LOCAL, EK_FAULT_BARRIER } kind;
  const char *name; /* of the result or the local variable that a vector or spread loop updates */
  const char *file, *loop_file;
  int line, loop_line;
  const char *message; /* with the remedy, and without the file and line */
} ek_team_fault;

/* What holds for every launch. Where the front end cannot tell, each has its safe value. */
typedef struct ek_facts {
  bool user_loops;    /* a loop that the user wrote, and that can run twice */
  bool library_loops; /* one in Einkorn's own functions that may be long, such as a map's probing */
  bool lane_loops;    /* EK_VECTOR_FOR or its kin */
  bool uses_threads;  /* EK_THREAD_FOR, EK_SPREAD_FOR or their kin, or a team's team_rank */
  bool reports, prints;
  bool deep_stack;                 /* recursion or a variable-length array, so no compiler can size the stack */
  bool recursive, variable_arrays; /* which of those two */
  size_t stack_bytes; /* of arrays and structs, along the deepest chain of calls, and not counting those two */
  bool costly_maths;  /* it divides reals, takes a root, or calls fma as ek_exp and its kin do */
  ek_footprint footprint;
  const ek_team_fault *team_faults;

  /* Where the footprint may fall short of what a processor does. */
  bool differs_on_host; /* the host may have compiled other code of the user's, as under EK_ON_DEVICE */
  bool puns_pointers;   /* it may make a pointer out of other bytes, as it does with a container of pointers */

  /* What may be changed with no effect on the results. Each implies the first. */
  bool transparent;   /* the user's code names nothing of the device compiler's, such as a thread's number */
  bool exact;         /* it calls no function whose value a compiler and a device may round differently */
  bool independent;   /* no item can see what another has done, so they may run in any order */
  bool interleavable; /* the code has an <name>_ek_items: see emit/interleave.c */
} ek_facts;

/* An EK_GLOBAL that the kernel reads. */
typedef struct ek_used_global {
  const ek_mark_ *mark; /* in the kernel's own translation unit */
  const char *name;     /* in namespace ek_user */
} ek_used_global;

/* It never changes, and lasts until ek_translations_clear. */
struct ek_translation {
  ek_status status;
  const char *refusals; /* if it failed: a line for each, with its file, its line and a remedy */
  const char *warnings; /* likewise, or NULL */

  /* The whole text after the definitions of macros. Namespace ek_user holds the two types and four functions of
   * kernel/define.h, under the kernel's spelled name. */
  const char *code;
  bool as_cplusplus; /* it was not parsed, but passed on as C++ */

  ek_facts facts;
  const ek_used_global *globals;
  size_t global_count;
  const unsigned char *value_mask; /* for each byte of the arguments, the bits that are no padding; or NULL */

  struct ek_translation_owner *owner;
};

/* `macros` holds the device compiler's predefined macros, as #define lines. The result is never NULL. */
const ek_translation *ek_translate(const ek_kernel_site *kernel, const ek_dialect *dialect, const char *macros);

/* Appends a name of the user's with only ASCII letters, digits and underscores. */
void ek_spell(ek_text *text, const char *name);

/* Appends what a path such as "mesh.class" is called in a translation that is as_cplusplus. */
void ek_spell_path(ek_text *text, const ek_dialect *dialect, const char *path);

/* What to write in place of a name that the device lacks, or NULL if nothing in particular is known. */
const char *ek_remedy_for(const char *name);

/* Forgets every translation and translation unit. */
void ek_translations_clear(void);

#endif
