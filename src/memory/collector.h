/* Deciding when a block dies. It dies at once when it has neither an owner nor a holder. Blocks that only hold each
 * other are found by marking and sweeping. The caller holds the lock of slots.h, and ek_collector_work, which drops it
 * for a while, is the only function here that frees anything. */
#ifndef EK_MEMORY_COLLECTOR_H
#define EK_MEMORY_COLLECTOR_H

#include "memory/slots.h"

/* The live block, unless the collector has already found that no owner reaches it. */
ek_block *ek_collector_find(uint64_t handle);

/* Call when a block gains an owner, its first included. */
void ek_collector_owned(ek_block *block);

/* Takes away the owner that `handle` is, and ignores a handle that is none. */
void ek_collector_disown(uint64_t handle);

/* False, with nothing changed, when memory has run out, and when there is no such hold. */
bool ek_collector_hold(ek_block *holder, ek_block *held);
bool ek_collector_unhold(ek_block *holder, ek_block *held);

/* Makes `to` hold all that `from` holds, as many times. False when memory has run out partway. */
bool ek_collector_copy_holds(ek_block *to, const ek_block *from);

/* Ends the block's life whoever owns or holds it. */
void ek_collector_kill(ek_block *block);

typedef enum ek_collector_goal {
  EK_FREE_DEAD,     /* free the blocks that have died */
  EK_COLLECT_CYCLES /* and go on until every block that no owner reaches has died */
} ek_collector_goal;

/* Works until the goal is met or *budget is used up, where one block or one hold costs 1. The goal is met if any budget
 * is left. It fails only if it waited for queued work that had a fault, and then has still done its work. */
ek_status ek_collector_work(size_t *budget, ek_collector_goal goal);

/* For ek_finalize, once every block has been freed. */
void ek_collector_stop(void);

#endif
