/* Messages about memory and handles. Call without the lock of slots.h. */
#ifndef EK_MEMORY_REPORT_H
#define EK_MEMORY_REPORT_H

#include "runtime/queue.h"

/* Sets the error for an allocation that found no room. Needs no memory itself. */
void ek_report_full(const char *label, ek_place place, size_t size);

/* Warns of the blocks that are still live, by label. */
void ek_report_leaks(void);

/* Sets the error that says why `call` cannot take this handle, which is not a live owner. */
ek_status ek_handle_refuse(const char *call, uint64_t handle);

/* The most bytes that each label has had live at once, over all spaces. `visit` must not call the library. */
typedef void (*ek_peak_fn)(const char *label, size_t bytes, void *context);
void ek_memory_peaks(ek_peak_fn visit, void *context);

#endif
