/* The depth is counted whether or not a tool listens, so a program's errors do not depend on being profiled. */
#include "profile/regions.h"

#include "base/error.h"
#include "profile/kokkos.h"
#include "profile/nvtx.h"
#include "profile/tools.h"
#include "profile/trace.h"

#include <einkorn/profile.h>
#include <stdlib.h>

enum { DEEPEST = 256 };

typedef struct frame {
  struct frame *outer;
  ek_timing timing;
  bool told_kokkos;
} frame;

typedef struct stack {
  frame *top; /* there are frames only while a tool listens */
  int depth;
  unsigned run;
} stack;

static unsigned run; /* how often the library has stopped */

/* This thread's stack, emptied if it is left from an earlier run. */
static stack *own_stack(void) {
  static _Thread_local stack own;
  if (own.run == run) return &own;
  for (frame *outer; own.top; own.top = outer) {
    outer = own.top->outer;
    free(own.top);
  }
  own = (stack){.run = run};
  return &own;
}

ek_row *ek_region_innermost(void) {
  const frame *const top = own_stack()->top;
  return top ? top->timing.row : NULL;
}

static ek_status push_frame(stack *regions, const char *name) {
  frame *const top = malloc(sizeof *top);
  if (!top) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory for the profile region \"%.100s\".", name);
  *top = (frame){.outer = regions->top};
  if (ek_tools & EK_TOOL_KOKKOS) top->told_kokkos = ek_kokkos_push_region(name);
  if (ek_tools & EK_TOOL_NVTX) ek_nvtx_push(name);
  if (ek_tools & EK_TOOL_TIMES)
    top->timing = (ek_timing){.row = ek_tally_row(EK_ROW_REGION, ek_region_innermost(), name, ""),
                              .track = ek_trace_track(NULL),
                              .begin = ek_seconds()};
  regions->top = top;
  return EK_OK;
}

static void pop_frame(stack *regions) {
  frame *const top = regions->top;
  top->timing.end = ek_seconds();
  if (ek_tools & EK_TOOL_TIMES) ek_tally_add(&top->timing);
  if (ek_tools & EK_TOOL_NVTX) ek_nvtx_pop();
  if (ek_tools & EK_TOOL_KOKKOS && top->told_kokkos) ek_kokkos_pop_region();
  regions->top = top->outer;
  free(top);
}

ek_status ek_profile_begin(const char *name) {
  ek_status status = ek_require_init("ek_profile_begin");
  if (status) return ek_error_raise(status);
  if (!name) return ek_fail(EK_ERROR_ARGUMENT, "ek_profile_begin was given NULL for a name.");
  stack *const regions = own_stack();
  if (regions->depth == DEEPEST)
    return ek_fail(EK_ERROR_STATE,
                   "the profile region \"%.100s\" would be inside %d others. Close each with ek_profile_end.", name,
                   DEEPEST);
  if (ek_tools) status = push_frame(regions, *name ? name : "unnamed");
  regions->depth += !status;
  return ek_error_raise(status);
}

ek_status ek_profile_end(void) {
  const ek_status status = ek_require_init("ek_profile_end");
  if (status) return ek_error_raise(status);
  stack *const regions = own_stack();
  if (!regions->depth) return ek_fail(EK_ERROR_STATE, "ek_profile_end has no ek_profile_begin on this thread.");
  regions->depth--;
  if (regions->top) pop_frame(regions);
  return EK_OK;
}

void ek_regions_stop(void) {
  stack *const regions = own_stack();
  if (regions->top)
    ek_warn("%d profile region%s still open at ek_finalize. Close each with ek_profile_end.", regions->depth,
            regions->depth == 1 ? " was" : "s were");
  while (regions->top) pop_frame(regions);
  run++;
}
