/* Saying where the memory has gone. Call without the lock of slots.h. */
#ifndef EK_MEMORY_REPORT_H
#define EK_MEMORY_REPORT_H

#include "runtime/queue.h"

/* Sets the error for an allocation that found no room. Needs no memory itself. */
void ek_report_full(const char *label, ek_place place, size_t size);

/* Warns of the blocks that are still live, by label. */
void ek_report_leaks(void);

#endif
