/* A job: one launch, checked and ready for a back end. */
#ifndef EK_RUNTIME_JOB_H
#define EK_RUNTIME_JOB_H

#include "base/arithmetic.h"
#include "base/span.h"
#include "runtime/plan.h"

/* Any view struct, of a rank known from elsewhere: its extents, strides and lower bounds follow one another. */
typedef struct __attribute__((may_alias)) ek_packed_view {
  char *data;
  uint64_t handle;
  ek_index offset;
  ek_index shape[];
} ek_packed_view;

static inline ek_index *ek_packed_extents(ek_packed_view *view) { return view->shape; }
static inline ek_index *ek_packed_strides(ek_packed_view *view, int rank) { return view->shape + rank + !rank; }
static inline ek_index *ek_packed_begins(ek_packed_view *view, int rank) {
  return ek_packed_strides(view, rank) + rank + !rank;
}

/* `to` has the view's rank. */
static inline void ek_pack_view(ek_packed_view *to, const ek_any_view *view) {
  const int rank = view->rank;
  uint64_t offset = 0;
  for (int d = 0; d < rank + !rank; d++) {
    ek_packed_extents(to)[d] = view->extent[d];
    ek_packed_strides(to, rank)[d] = view->stride[d];
    ek_packed_begins(to, rank)[d] = view->begin[d];
    offset -= (uint64_t)view->begin[d] * (uint64_t)view->stride[d];
  }
  to->data = view->data;
  to->handle = view->handle;
  to->offset = (ek_index)offset;
}

static inline ek_span ek_packed_span(ek_packed_view *view, const ek_field *field) {
  return ek_span_of_shape(view->data, field->element_size, field->rank, ek_packed_extents(view),
                          ek_packed_strides(view, field->rank));
}

static inline void *ek_field_in(void *args, const ek_field *field) { return (char *)args + field->offset; }

/* Why a CPU runs a job in its general loop, and not in the unit-stride one, which is the one that vectorises. */
typedef enum ek_miss {
  EK_MISS_NONE,
  EK_MISS_STRIDE, /* the view has unit stride in neither its first dimension nor its last */
  EK_MISS_LAYOUT, /* it has unit stride at the other end from the one that the loop needs, as another view does not */
  EK_MISS_ORDER, /* all the views have it at the other end, but a hint, or the kind of kernel, fixes the loop's order */
  EK_MISS_ATOMICS /* the scatter view is updated with atomics; this is known once the job has run */
} ek_miss;

typedef struct ek_job {
  ek_plan *plan;
  void *args;

  /* The box, outermost loop first; for teams, the league. `hints.tile` is in the same order. */
  int rank;
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES];
  ek_index count; /* of items */
  bool left;      /* that order is the reverse of the kernel's indices */
  bool mixed;     /* some views lie in one order and some in the other */
  ek_unit_stride_ unit;
  ek_miss miss;
  int miss_field; /* the view that `miss` is about, among the plan's fields */
  ek_hints hints;
  int team_size, vector_size; /* as asked, so either may be EK_AUTO */

  size_t record_size;    /* of an accumulator with its arrays; 0 without reducers */
  uint64_t host_results; /* bit k: result k, which is field k, is a host variable */
  bool returns;          /* the caller waits for those */
  bool exclusive;        /* no other code uses its memory before the queue is flushed: see ek_any_policy */

  /* A team's scratch is `team_scratch` bytes, then `thread_scratch` for each thread. Until ek_job_bind_scratch, a
   * scratch view's `data` is its offset within its part, and its handle is 1 if it is a thread's. */
  size_t team_scratch, thread_scratch;

  /* For a foreign launch, which has no device code: what a GPU calls in its place. See ek_launch_foreign_. */
  const char *(*on_stream)(const void *args, void *stream);

  void *globals; /* a clone's values of the EK_GLOBAL variables, packed; NULL means their present values */
} ek_job;

static inline bool ek_job_has_tile_hint(const ek_job *job) {
  bool tiled = false;
  for (int d = 0; d < job->rank; d++) tiled |= job->hints.tile[d] != 0;
  return tiled;
}

/* A job that owns its arguments and a snapshot of the globals, to run later. NULL if memory runs out; free() frees it.
 */
ek_job *ek_job_clone(const ek_job *job);

/* The same in the caller's memory, which is aligned for any type. */
size_t ek_job_clone_size(const ek_job *job);
ek_job *ek_job_clone_at(void *memory, const ek_job *job);

/* Whether any result goes to a view. */
bool ek_job_has_view_result(const ek_job *job);

/* Makes the kernel's finish function pass over the results that are host variables, as a call that fails must. */
void ek_job_drop_host_results(const ek_job *job);

/* Packs the values of the globals that the job sees: plan->globals_size bytes. */
void ek_job_read_globals(const ek_job *job, void *packed);

/* Exchanges a clone's snapshot with the variables themselves. Call it before and after running the clone on the host.
 */
void ek_job_swap_globals(ek_job *job);

/* Points the scratch views in `args`, a copy of the job's arguments, into one team's memory, for one of its threads.
 * The memory must have the plan's alignment. */
void ek_job_bind_scratch(const ek_job *job, void *args, char *memory, int team_rank);

#endif
