/* Permits: ranges of addresses that the running kernel has been found to be free to use. kernel.c opens one when it has
 * judged an access, so that most later ones need only a few comparisons. Each instruction has a shortcut to the permit
 * that it last used. A shortcut is only a guess, so none ever has to be cleared. */
#ifndef EK_CHECK_PERMITS_H
#define EK_CHECK_PERMITS_H

#include "check/shadow.h"
#include "check/strands.h"

typedef struct ek_permit {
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
} ek_permit;

/* What an instruction did last: which permit admitted its access, and its site's number. */
typedef struct ek_shortcut {
  uintptr_t pc;
  uint32_t site;
  uint32_t permit; /* as an offset in bytes */
} ek_shortcut;
enum { EK_SHORTCUTS = 4096 };

/* The first admits nothing. */
enum { EK_NO_PERMIT, EK_STACK_PERMIT, EK_PARTIALS_PERMIT, EK_FIRST_FREE_PERMIT, EK_PERMITS = 256 };

extern EK_INTERNAL ek_permit ek_permits[EK_PERMITS];
extern EK_INTERNAL uint32_t ek_permit_count;
extern EK_INTERNAL ek_shortcut ek_shortcuts[EK_SHORTCUTS];

static inline bool ek_permit_admits(const ek_permit *permit, uintptr_t address, size_t size, ek_access_kind kind) {
  const size_t offset = address - permit->start, limit = permit->limit[kind];
  const uintptr_t origin = permit->origin[ek_writes(kind)] + permit->step * (uintptr_t)ek_clock.column;
  return offset < limit && offset + size <= limit && address - origin < permit->reach[ek_writes(kind)];
}

/* The number of a permit that admits the access, or EK_NO_PERMIT. */
static inline uint32_t ek_permit_for(uintptr_t address, size_t size, ek_access_kind kind) {
  for (uint32_t number = EK_NO_PERMIT + 1; number < ek_permit_count; number++)
    if (ek_permit_admits(&ek_permits[number], address, size, kind)) return number;
  return EK_NO_PERMIT;
}

/* The number of the field's permit, or EK_NO_PERMIT. */
uint32_t ek_permit_of(const ek_field *field);

/* A permit that admits the kinds whose bits are set, whatever the item. */
ek_permit ek_permit_over(ek_span bytes, unsigned kinds);

/* Opens a permit, and returns its number. When all are in use it replaces one. */
uint32_t ek_permit_open(const ek_permit *permit);

/* Opens a permit with no shadow, under this number or, for EK_NO_PERMIT, a free one. */
uint32_t ek_permit_open_plain(uint32_t number, ek_span bytes, bool writable);

/* Closes all from this number on. */
void ek_permits_close(uint32_t first);

/* These follow the running row or team, the running thread's scratch, and whether it may update the results. */
void ek_permits_move(void);
void ek_permits_bind_scratch(const void *args);
static inline void ek_permits_guard_results(bool guarded) {
  size_t *const limit = ek_permits[EK_PARTIALS_PERMIT].limit;
  limit[EK_PLAIN_WRITE] = limit[EK_ATOMIC_WRITE] = guarded ? 0 : limit[EK_PLAIN_READ];
}

/* Checks an access of the running kernel from the start. */
void ek_check_kernel_access(const ek_memory_access *access);

/* Checks an access that a permit has admitted against the permit's shadow. */
void ek_check_in_permit(const ek_permit *permit, const ek_memory_access *access);

#endif
