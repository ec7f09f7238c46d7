/* A kernel's plan: its parameters with the bundles opened out, and what each part of the library has learned about it.
 * Made at its first launch and freed by ek_finalize. */
#ifndef EK_RUNTIME_PLAN_H
#define EK_RUNTIME_PLAN_H

#include "frontend/unit.h"

#include <einkorn/host/descriptor.h>
#include <stdatomic.h>

/* A parameter that is no bundle. Its name is a path such as "mesh.x", its offset is within the argument struct, and its
 * access is cut down by any ek_struct_in on the way. */
typedef ek_param_ ek_leaf;

/* The head of something that a back end made from the kernel, in one allocation that is freed with the plan. */
typedef struct ek_compiled {
  struct ek_compiled *next;
} ek_compiled;

typedef struct ek_plan {
  const ek_kernel_ *kernel; /* a copy of the descriptor, in today's version */
  void **cached_in;         /* the `plan` member of the program's own descriptor */
  ek_kernel_site site;
  ek_leaf *leaves;
  int leaf_count;
  unsigned kinds;      /* a bit for each ek_param_kind_ among the leaves */
  size_t alignment;    /* enough for its scratch and its partials, and at least 16 */
  size_t globals_size; /* of its unit's EK_GLOBAL variables, packed */

  _Atomic int team_use;     /* ek_job_shape_team's */
  _Atomic float item_ticks; /* what an item last cost on the host; 0 before the first run */
  _Atomic(ek_compiled *) compiled;
  struct ek_plan *next;
} ek_plan;

static inline bool ek_leaf_is_view(const ek_leaf *leaf) {
  return leaf->kind == EK_PARAM_VIEW_ || leaf->kind == EK_PARAM_SCATTER_;
}

static inline bool ek_leaf_is_result(const ek_leaf *leaf) {
  return leaf->kind == EK_PARAM_RESULT_ || leaf->kind == EK_PARAM_ARRAY_RESULT_;
}

static inline bool ek_plan_has(const ek_plan *plan, ek_param_kind_ kind) { return plan->kinds >> kind & 1; }

/* The error is set, not raised. */
ek_status ek_plan_for(ek_plan **plan, ek_kernel_ *kernel);

/* The first of all plans, linked by `next`. For shutting down, when no launch can race. */
ek_plan *ek_plans(void);
void ek_plans_clear(void);

#endif
