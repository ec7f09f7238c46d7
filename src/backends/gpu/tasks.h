/* Variants to make before any launch asks for them, and the threads that make them. */
#ifndef EK_BACKENDS_GPU_TASKS_H
#define EK_BACKENDS_GPU_TASKS_H

#include "backends/gpu/archive.h"
#include "backends/gpu/traits.h"

#include <pthread.h>

typedef struct ek_variant_task {
  ek_plan *plan;
  const ek_target *target;
  ek_traits *traits;
  ek_status status;
  char *message; /* of a failure; NULL if there was no memory for it */
} ek_variant_task;

/* All zeros is the empty list. Running out of memory is sticky. */
typedef struct ek_tasks {
  ek_variant_task *at;
  size_t count, capacity;
  bool failed;
} ek_tasks;

void ek_tasks_add_general(ek_tasks *tasks, ek_plan *plan, const ek_target *target, bool left, int vector_size);

/* The variant of the commonest launch: with no hints, over separate, contiguous views of the default layout. */
void ek_tasks_add_likeliest(ek_tasks *tasks, ek_plan *plan, const ek_target *target);

/* Each of the archive's variants that fits this kernel, other than general ones. */
void ek_tasks_add_stored(ek_tasks *tasks, ek_plan *plan, const ek_target *target, ek_archive *stored);

/* Calls `make` for each task, on as many threads as there are usable processors, and keeps each one's outcome. */
void ek_tasks_run(ek_tasks *tasks, ek_status (*make)(const ek_variant_task *task, void *context), void *context);

void ek_tasks_free(ek_tasks *tasks);

/* The setting `threads`, or else this process's share of the processors. */
int ek_own_processors(void);

/* Starts a joinable thread with stack enough for a compiler, which leaves signals to the program. */
bool ek_start_compiler_thread(pthread_t *thread, void *(*work)(void *), void *argument);

#endif
