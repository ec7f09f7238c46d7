/* Who is running in a kernel, and which earlier accesses are concurrent with it.
 *
 * A kernel is a nest of parallel loops with barriers between them, and sim runs it depth first. So at each level the
 * running strand's earlier siblings fill one interval of time: from when their parent began, until the strand did. An
 * access is concurrent if its time is in one of those intervals, and no acquire has ordered it. */
#ifndef EK_CHECK_STRANDS_H
#define EK_CHECK_STRANDS_H

#include "check/cell.h"
#include "check/report.h"
#include "runtime/checker.h"

/* What the siblings are. */
typedef enum ek_siblings { EK_NO_SIBLING = -1, EK_ITEMS, EK_THREADS, EK_LANES, EK_ITERATIONS } ek_siblings;

/* These go on from ek_step's, to the iterations of a loop over lanes. */
enum { EK_STEP_LOOP = EK_STEP_LANE + 1, EK_STEP_ITERATION, EK_STEPS };

typedef struct ek_kernel_clock {
  ek_time now;
  ek_index column;          /* of the running item, in its row */
  ek_time began[EK_STEPS];  /* when each step last did. An item counts as a team. */
  ek_time acquired;         /* the item, or someone in the team, has acquired all that was done before this */
  ek_time observed, fenced; /* what its next fence will acquire, and what its relaxed atomics release */
  bool has_releases;        /* in this pass */
} ek_kernel_clock;
extern EK_INTERNAL ek_kernel_clock ek_clock;

/* For a time in the present pass. */
static inline __attribute__((always_inline)) ek_siblings ek_concurrent_as(ek_time time) {
  const ek_time *const began = ek_clock.began;
  if (time < ek_clock.acquired) return EK_NO_SIBLING;
  if (time < began[EK_STEP_TEAM]) return EK_ITEMS;
  if (time < began[EK_STEP_THREAD]) return time < began[EK_STEP_PHASE] ? EK_NO_SIBLING : EK_THREADS;
  if (time < began[EK_STEP_LANE]) return time < began[EK_STEP_ROUND] ? EK_NO_SIBLING : EK_LANES;
  return time < began[EK_STEP_ITERATION] && time >= began[EK_STEP_LOOP] ? EK_ITERATIONS : EK_NO_SIBLING;
}

/* Ticks, and begins this step and all that are inside it. */
static inline void ek_clock_begin(int step) {
  ek_clock.now += EK_TICK;
  for (; step < EK_STEPS; step++) ek_clock.began[step] = ek_clock.now;
}

/* Nothing is inside an item of a flat kernel. */
static inline void ek_clock_begin_item(void) {
  ek_clock.began[EK_STEP_TEAM] = ek_clock.now += EK_TICK;
  ek_clock.column++;
  ek_clock.acquired = ek_clock.observed = ek_clock.fenced = 0;
}

/* As in ek_checker. */
void ek_strands_step(ek_step step, const ek_task_ *task);
void ek_strands_row(ek_index number);

/* What a kernel's atomics and fences order. The first comes before the access is checked, and the second after. */
void ek_strands_observe(uintptr_t address, bool acquires);
void ek_strands_publish(uintptr_t address, bool releases);
void ek_strands_fence(void);

/* "kernel 'deposit'", "a copy" or "host code". */
ek_phrase ek_name_work(void);

/* Who is running, as in "item 17", "lane 1 of thread 3 of team 0" or "the host"; and who was, among these siblings. */
ek_phrase ek_name_actor(void);
ek_phrase ek_name_sibling(ek_siblings siblings, ek_time time);

void ek_strands_stop(void);

#endif
