/* Threads that update the same few cache lines can be slower together than one thread is alone. For a kernel that might
 * do so, this keeps the time that all threads take, and says when the calling thread should try to beat it. */
#ifndef EK_BACKENDS_HOST_CONTENTION_H
#define EK_BACKENDS_HOST_CONTENTION_H

#include "runtime/job.h"

/* Whether the items far outnumber the elements of some view that they write, and the library may choose the
 * schedule. */
bool ek_may_contend(const ek_job *job);

/* Counts a launch. Returns the ticks for an item that one thread must keep within, or 0 if all threads are to run. */
float ek_contention_begin(ek_contention *record);

/* After a launch for which that returned 0. */
void ek_contention_ran_together(ek_contention *record, float item_ticks);

/* After any other. */
void ek_contention_ran_alone(ek_contention *record, bool kept_pace);

#endif
