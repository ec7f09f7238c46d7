/* ek_profile_begin and ek_profile_end. The depth is counted even when no tool is active, so an unbalanced program gets
 * the same error whether or not it is being profiled. */
#include "profile/ranges.h"

#include "base/error.h"
#include "profile/kokkos.h"
#include "profile/nvtx.h"
#include "profile/tools.h"
#include "profile/trace.h"

#include <einkorn/profile.h>
#include <stdlib.h>

enum { MAX_DEPTH = 256 };

typedef struct frame {
  struct frame *outer;
  ek_timing timing;
  bool reported_to_kokkos;
} frame;

typedef struct stack {
  frame *top; /* NULL unless a tool is active */
  int depth;
  unsigned run; /* the value of `run` when this stack was last used */
} stack;

static unsigned run; /* counts the times that the library has been finalized */

/* This thread's stack, emptied if it is left from an earlier run. */
static stack *thread_stack(void) {
  static _Thread_local stack own;
  if (own.run == run) return &own;
  for (frame *outer; own.top; own.top = outer) {
    outer = own.top->outer;
    free(own.top);
  }
  own = (stack){.run = run};
  return &own;
}

ek_row *ek_profile_innermost_range(void) {
  const frame *const top = thread_stack()->top;
  return top ? top->timing.row : NULL;
}

static ek_status push_frame(stack *ranges, const char *name) {
  frame *const top = malloc(sizeof *top);
  if (!top) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory for the profile region \"%.100s\".", name);
  *top = (frame){.outer = ranges->top};
  if (ek_tools & EK_TOOL_KOKKOS) top->reported_to_kokkos = ek_kokkos_push_range(name);
  if (ek_tools & EK_TOOL_NVTX) ek_nvtx_push(name);
  if (ek_tools & EK_TOOL_TIMES)
    top->timing = (ek_timing){.row = ek_totals_row(EK_ROW_RANGE, ek_profile_innermost_range(), name, ""),
                              .track = ek_trace_track(NULL),
                              .begin = ek_seconds()};
  ranges->top = top;
  return EK_OK;
}

static void pop_frame(stack *ranges) {
  frame *const top = ranges->top;
  top->timing.end = ek_seconds();
  if (ek_tools & EK_TOOL_TIMES) ek_totals_add(&top->timing);
  if (ek_tools & EK_TOOL_NVTX) ek_nvtx_pop();
  if (ek_tools & EK_TOOL_KOKKOS && top->reported_to_kokkos) ek_kokkos_pop_range();
  ranges->top = top->outer;
  free(top);
}

ek_status ek_profile_begin(const char *name) {
  ek_status status = ek_require_init("ek_profile_begin");
  if (status) return ek_error_raise(status);
  if (!name) return ek_fail(EK_ERROR_ARGUMENT, "ek_profile_begin was given NULL for a name.");
  stack *const ranges = thread_stack();
  if (ranges->depth == MAX_DEPTH)
    return ek_fail(EK_ERROR_STATE,
                   "the profile region \"%.100s\" would be inside %d others. Close each with ek_profile_end.", name,
                   MAX_DEPTH);
  if (ek_tools) status = push_frame(ranges, *name ? name : "unnamed");
  ranges->depth += !status;
  return ek_error_raise(status);
}

ek_status ek_profile_end(void) {
  const ek_status status = ek_require_init("ek_profile_end");
  if (status) return ek_error_raise(status);
  stack *const ranges = thread_stack();
  if (!ranges->depth) return ek_fail(EK_ERROR_STATE, "ek_profile_end has no ek_profile_begin on this thread.");
  ranges->depth--;
  if (ranges->top) pop_frame(ranges);
  return EK_OK;
}

void ek_profile_close_ranges(void) {
  stack *const ranges = thread_stack();
  if (ranges->top)
    ek_warn("%d profile region%s still open at ek_finalize. Close each with ek_profile_end.", ranges->depth,
            ranges->depth == 1 ? " was" : "s were");
  while (ranges->top) pop_frame(ranges);
  run++;
}
