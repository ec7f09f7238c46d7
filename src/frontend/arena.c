/* Arenas, and the thread that a job runs on. Running out of memory jumps straight to the end of that thread. */
#include "frontend/arena.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 128 << 10, STACK_SIZE = 64 << 20, ALIGNMENT = _Alignof(max_align_t) };
#define ARENA_LIMIT ((size_t)4 << 30)

typedef struct ek_arena_block {
  struct ek_arena_block *next;
  size_t size;
  max_align_t bytes[];
} block;

typedef struct running_job {
  void (*run)(void *context);
  void *context;
  bool finished;
  jmp_buf out_of_memory;
} running_job;

static _Thread_local running_job *this_job;

/* Numbers are read, folded and written in the C locale and the default rounding mode, whatever the program has set. */
static void *job_thread(void *job) {
  this_job = job;
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) return NULL;
  uselocale(plain);
  fesetenv(FE_DFL_ENV);
  if (!setjmp(this_job->out_of_memory)) {
    this_job->run(this_job->context);
    this_job->finished = true;
  }
  freelocale(uselocale(LC_GLOBAL_LOCALE));
  return NULL;
}

bool ek_run_with_arenas(void (*job)(void *context), void *context) {
  running_job running = {.run = job, .context = context};
  pthread_attr_t attributes;
  pthread_t thread;
  if (pthread_attr_init(&attributes)) return false;
  if (!pthread_attr_setstacksize(&attributes, STACK_SIZE) &&
      !pthread_create(&thread, &attributes, job_thread, &running))
    pthread_join(thread, NULL);
  pthread_attr_destroy(&attributes);
  return running.finished;
}

static void *take(ek_arena *arena, size_t size) {
  if (size > ARENA_LIMIT) longjmp(this_job->out_of_memory, 1);
  size = (size / ALIGNMENT + (size % ALIGNMENT || !size)) * ALIGNMENT;
  if (!arena->next || size > (size_t)(arena->end - arena->next)) {
    const size_t room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
    block *const fresh = arena->total + room <= ARENA_LIMIT ? malloc(sizeof *fresh + room) : NULL;
    if (!fresh) longjmp(this_job->out_of_memory, 1);
    fresh->next = arena->blocks;
    fresh->size = room;
    *arena = (ek_arena){fresh, (char *)fresh->bytes, (char *)fresh->bytes + room, arena->total + room};
  }
  arena->next += size;
  return arena->next - size;
}

void *ek_arena_allocate(ek_arena *arena, size_t size) { return memset(take(arena, size), 0, size); }

void *ek_list_grow(ek_arena *arena, const void *items, size_t *capacity, size_t item_size) {
  const size_t count = *capacity;
  *capacity = count ? 2 * count : 4;
  void *const larger = take(arena, *capacity * item_size);
  return count ? memcpy(larger, items, count * item_size) : larger;
}

char *ek_arena_vprintf(ek_arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *const text = take(arena, size);
  (void)vsnprintf(text, size, format, arguments);
  return text;
}

char *ek_arena_printf(ek_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *const text = ek_arena_vprintf(arena, format, arguments);
  va_end(arguments);
  return text;
}

static void free_blocks(block *first) {
  for (block *next; first; first = next) {
    next = first->next;
    free(first);
  }
}

void ek_arena_rewind(ek_arena *arena) {
  block *const kept = arena->blocks;
  if (!kept) return;
  free_blocks(kept->next);
  kept->next = NULL;
  *arena = (ek_arena){kept, (char *)kept->bytes, (char *)kept->bytes + kept->size, kept->size};
}

void ek_arena_free(ek_arena *arena) {
  free_blocks(arena->blocks);
  *arena = (ek_arena){0};
}
