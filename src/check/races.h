/* Conflicts between accesses: races within a kernel, between queues, and with the host. The caller holds the checker's
 * lock. */
#ifndef EK_CHECK_RACES_H
#define EK_CHECK_RACES_H

#include "check/shadow.h"

/* Holds an access of the running command against the records of its bytes, and adds it to them. */
void ek_record_access(ek_shadow *shadow, const ek_memory_access *access, uint32_t site);

/* Holds an access of the host against the records of pending commands. It needs no record of its own, since all later
 * commands are ordered after it. */
void ek_check_pending(const ek_shadow *shadow, const ek_memory_access *access);

#endif
