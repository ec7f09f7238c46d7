/* The order of commands on sim's queues, and of the host, as vector clocks. Each command runs as soon as it is queued,
 * but it is pending until the host has waited for it. All host threads count as one, since the checker does not see how
 * they order each other. The caller holds the checker's lock. */
#ifndef EK_CHECK_ORDER_H
#define EK_CHECK_ORDER_H

#include "check/cell.h"

/* A command that has begun. */
typedef struct ek_work {
  ek_time began;
  int queue;
  const char *kernel; /* NULL for a copy or a fill of bytes */
  const char *device;
  uintptr_t caller; /* where the program asked for it, unless it is the program's own kernel */
} ek_work;

/* NULL between commands. */
extern EK_INTERNAL const ek_work *ek_running_work;

/* The host has waited for all that was done before this. */
extern EK_INTERNAL ek_time ek_waited_until;

void ek_order_reset(void);
void ek_order_begin(ek_work work);
void ek_order_end(void);
void ek_order_waited(int queue);
void ek_order_wait_for(int later, int earlier);

/* The command that was running at an earlier time, unless it is ordered before the running one, or between commands
 * before the host. */
const ek_work *ek_unordered_work(ek_time time);

#endif
