/* Windows: ranges of addresses that the running kernel has been found to be free to use. kernel.c opens one when it has
 * judged an access, so that most later ones need only a few comparisons. Each instruction has a shortcut to the window
 * that it last used. A shortcut is only a guess, so none ever has to be cleared. */
#ifndef EK_CHECK_WINDOWS_H
#define EK_CHECK_WINDOWS_H

#include "check/shadow.h"
#include "check/strands.h"

typedef struct ek_window {
  uintptr_t start;
  size_t limit[EK_ACCESS_KINDS]; /* its size, or 0 for a kind that it does not admit */

  /* The part that the footprint gives the first item of the row, to read and to write. It moves by `step` an item. */
  uintptr_t origin[2], step;
  size_t reach[2];

  ek_shadow *shadow; /* NULL if there is nothing more to check */
  bool records;      /* if not, the shadow is there only for its unwritten bytes */

  const ek_field *field;           /* the view or scratch that it stands for, or NULL */
  bool moves;                      /* and if so: */
  uintptr_t first_origin[2];       /* for the job's first item */
  uintptr_t steps[EK_MAX_INDICES]; /* for each of the job's loops */
} ek_window;

/* What an instruction did last: which window admitted its access, and its site's number. */
typedef struct ek_shortcut {
  uintptr_t pc;
  uint32_t site;
  uint32_t window; /* as an offset in bytes */
} ek_shortcut;
enum { EK_SHORTCUTS = 4096 };

/* The first admits nothing. */
enum { EK_NO_WINDOW, EK_STACK_WINDOW, EK_PARTIALS_WINDOW, EK_FIRST_FREE_WINDOW, EK_WINDOWS = 256 };

extern EK_INTERNAL ek_window ek_windows[EK_WINDOWS];
extern EK_INTERNAL uint32_t ek_window_count;
extern EK_INTERNAL ek_shortcut ek_shortcuts[EK_SHORTCUTS];

static inline bool ek_window_admits(const ek_window *window, uintptr_t address, size_t size, ek_access_kind kind) {
  const size_t offset = address - window->start, limit = window->limit[kind];
  const uintptr_t origin = window->origin[ek_writes(kind)] + window->step * (uintptr_t)ek_clock.column;
  return offset < limit && offset + size <= limit && address - origin < window->reach[ek_writes(kind)];
}

/* The number of a window that admits the access, or EK_NO_WINDOW. */
static inline uint32_t ek_window_for(uintptr_t address, size_t size, ek_access_kind kind) {
  for (uint32_t number = EK_NO_WINDOW + 1; number < ek_window_count; number++)
    if (ek_window_admits(&ek_windows[number], address, size, kind)) return number;
  return EK_NO_WINDOW;
}

/* The number of the field's window, or EK_NO_WINDOW. */
uint32_t ek_window_of(const ek_field *field);

/* A window that admits the kinds whose bits are set, whatever the item. */
ek_window ek_window_over(ek_span bytes, unsigned kinds);

/* Opens a window, and returns its number. When all are in use it replaces one. */
uint32_t ek_window_open(const ek_window *window);

/* Opens a window with no shadow, under this number or, for EK_NO_WINDOW, a free one. */
uint32_t ek_window_open_plain(uint32_t number, ek_span bytes, bool writable);

/* Closes all from this number on. */
void ek_windows_close(uint32_t first);

/* These follow the running row or team, the running thread's scratch, and whether it may update the results. */
void ek_windows_move(void);
void ek_windows_bind_scratch(const void *args);
static inline void ek_windows_guard_results(bool guarded) {
  size_t *const limit = ek_windows[EK_PARTIALS_WINDOW].limit;
  limit[EK_PLAIN_WRITE] = limit[EK_ATOMIC_WRITE] = guarded ? 0 : limit[EK_PLAIN_READ];
}

/* Checks an access of the running kernel from the start. */
void ek_check_kernel_access(const ek_memory_access *access);

/* Checks an access that a window has admitted against the window's shadow. */
void ek_check_in_window(const ek_window *window, const ek_memory_access *access);

#endif
