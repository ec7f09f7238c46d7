/* A kernel's plan: what the library keeps about it between launches. That is a flat list of the fields of its argument
 * struct, and what the back ends have measured or compiled. It is made at the first launch and freed by ek_finalize. */
#ifndef EK_RUNTIME_PLAN_H
#define EK_RUNTIME_PLAN_H

#include "base/arithmetic.h"
#include "frontend/frontend.h"

#include <einkorn/host/descriptor.h>
#include <einkorn/kernel/accumulator.h>
#include <stdatomic.h>

/* A parameter, or a member of a bundle, that is not itself a bundle. Its name is a path such as "mesh.x", and its
 * offset is from the start of the argument struct. Inside an ek_struct_in its access is EK_READ. */
typedef ek_param_ ek_field;

/* The first member of whatever a back end compiles from the kernel. That is one allocation, freed with the plan. */
typedef struct ek_compiled {
  struct ek_compiled *next;
} ek_compiled;

/* See backends/host/contention.h. */
typedef struct ek_contention {
  _Atomic float last, before_last; /* ticks for an item on all threads together; 0 if that is unknown */
  _Atomic int wait, last_wait;     /* launches until one thread tries alone */
  _Atomic unsigned wins;
} ek_contention;

typedef struct ek_plan {
  const ek_kernel_ *kernel; /* a copy of the descriptor, in today's version */
  void **cached_in;         /* the `plan` member of the program's own descriptor */
  void **also_cached_in;    /* where that is a listing's: the launcher's too, from its first launch */
  const char *simd;         /* which of its loops `kernel->run` is: "avx512", "avx2" or "baseline" */
  ek_kernel_site site;
  ek_field *fields;
  int field_count;
  unsigned kinds;      /* a bit for each ek_param_kind_ among the fields */
  size_t alignment;    /* enough for its scratch and its partials, and at least 16 */
  size_t globals_size; /* of its translation unit's EK_GLOBAL variables, packed */

  struct ek_plan *reducer; /* of a merged kernel: the member whose grid it keeps, so that its sums keep their order */

  const ek_translation *translations; /* the front end's */
  _Atomic(const ek_facts *) facts;    /* launch/bounds.c's, from one of those */
  _Atomic int team_use;               /* cached by ek_job_shape_team */
  _Atomic float item_ticks;           /* what an item last cost on the host; 0 before the first run */
  _Atomic unsigned advised;           /* a bit for each kind of advice that the setting 'verify' has printed */
  bool warned_on_sim;                 /* of its team faults */
  ek_index checked_items;             /* how many of its items the checker has run */
  ek_contention contention;
  _Atomic(ek_compiled *) compiled;
  _Atomic(unsigned char *) value_mask; /* ek_value_mask's, from malloc */
  _Atomic(uint64_t *) key_mask;        /* fuse/catalogue.c's, from malloc */
  struct ek_plan *next;
} ek_plan;

static inline bool ek_field_is_view(const ek_field *field) {
  return field->kind == EK_PARAM_VIEW_ || field->kind == EK_PARAM_SCATTER_;
}

static inline bool ek_field_is_result(const ek_field *field) {
  return field->kind == EK_PARAM_RESULT_ || field->kind == EK_PARAM_ARRAY_RESULT_;
}

static inline bool ek_plan_has(const ek_plan *plan, ek_param_kind_ kind) { return plan->kinds >> kind & 1; }

/* The bytes at the start of the arguments that only stand in for results, in a kernel that has none. */
static inline size_t ek_plan_unused_bytes(const ek_plan *plan) {
  return ek_min_size(sizeof(ek_result_), plan->field_count ? plan->fields[0].offset : plan->kernel->args_size);
}

/* Finds or makes the plan. Callable from any thread. The error is set, not raised. */
ek_status ek_plan_for(ek_plan **plan, ek_kernel_ *kernel);

/* The first of all plans, linked by `next`. For shutting down, when no launch can race. */
ek_plan *ek_plans(void);
void ek_plans_clear(void);

#endif
