/* Memory for the front end. Everything is taken from an arena and freed with it, and allocation cannot fail: when
 * memory runs out, the whole job is abandoned. So the passes hold no other resource, and never check for NULL. */
#ifndef EK_FRONTEND_ARENA_H
#define EK_FRONTEND_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* All zeros is the empty arena. */
typedef struct ek_arena {
  struct ek_arena_block *blocks;
  char *next, *end;
  size_t total;
} ek_arena;

/* Runs `job`, which may use arenas, and returns false if memory ran out. It runs on a thread of its own, whose stack
 * holds the deepest tree that the parser accepts, and whose locale and floating-point mode are C's defaults. */
bool ek_run_with_arenas(void (*job)(void *context), void *context);

/* Zeroed, and aligned for any type. */
void *ek_arena_allocate(ek_arena *arena, size_t size) __attribute__((returns_nonnull));
#define ek_new(arena, T) ((T *)ek_arena_allocate(arena, sizeof(T)))

char *ek_arena_printf(ek_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *ek_arena_vprintf(ek_arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

/* Both give back all that was allocated. The first keeps a block to use again. */
void ek_arena_rewind(ek_arena *arena);
void ek_arena_free(ek_arena *arena);

/* An array that grows in an arena. All zeros is the empty list. */
#define EK_LIST(T)          \
  struct {                  \
    T *at;                  \
    size_t count, capacity; \
  }

/* Evaluates `list` several times, and the value once. The value must not itself add to the list. */
#define ek_push(arena, list, ...)                                                                              \
  ((list).count == (list).capacity                                                                             \
       ? (void)((list).at = ek_list_grow(arena, (const void *)(list).at, &(list).capacity, sizeof *(list).at)) \
       : (void)0,                                                                                              \
   (list).at[(list).count] = (__VA_ARGS__), (void)(list).count++)

void *ek_list_grow(ek_arena *arena, const void *items, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#endif
