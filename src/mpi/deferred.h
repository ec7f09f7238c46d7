/* Work that is put off until this library next waits for another rank: posting the messages of exchanges whose packing
 * is still queued on a GPU. Posting all of them before any wait is what lets ranks end exchanges in different orders.
 * Any thread may call these. */
#ifndef EK_MPI_DEFERRED_H
#define EK_MPI_DEFERRED_H

typedef struct ek_deferred {
  struct ek_deferred *next;
  void (*run)(struct ek_deferred *self);
} ek_deferred;

/* `work` must stay alive until it has run. */
void ek_defer(ek_deferred *work, void (*run)(ek_deferred *self));

/* Runs the work in the order in which it was deferred. On return all of it has finished, whichever thread ran it. */
void ek_deferred_run_all(void);

#endif
