/* The dirty bytes of a dual view: those that one side has written and the other has not yet received. */
#ifndef EK_MEMORY_DIRTY_H
#define EK_MEMORY_DIRTY_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ek_byte_range {
  size_t begin, end;
} ek_byte_range;

/* All zeros is the empty set. */
typedef struct ek_dirty_set {
  struct ek_dirty_node *root, *spare[2];
  int spares;
} ek_dirty_set;

/* Makes room for one add or remove, which then cannot fail. False when memory has run out. */
bool ek_dirty_reserve(ek_dirty_set *set);

/* The range is not empty. */
void ek_dirty_add(ek_dirty_set *set, ek_byte_range range);
void ek_dirty_remove(ek_dirty_set *set, ek_byte_range range);

/* The lowest run of changed bytes inside `within`; empty if there is none. */
ek_byte_range ek_dirty_first(const ek_dirty_set *set, ek_byte_range within);

/* The device side is in the memory of the queue that the view was allocated on, even if that is a CPU's. */
typedef enum ek_dual_side { EK_DEVICE_SIDE, EK_HOST_SIDE } ek_dual_side;

/* The coherence state of one dual view. */
typedef struct ek_dual {
  pthread_mutex_t mutex; /* held through a transfer, so that no other thread sees half of one */
  ek_dirty_set dirty[2]; /* by side */
  uint64_t used;         /* a moment after the last use of the device side was queued */
} ek_dual;

/* NULL when memory has run out. ek_dual_destroy ignores NULL. */
ek_dual *ek_dual_create(void);
void ek_dual_destroy(ek_dual *dual);

#endif
