/* Which owners each thread's open scopes will release. The caller holds the lock of slots.h. */
#ifndef EK_MEMORY_SCOPES_H
#define EK_MEMORY_SCOPES_H

#include <stdbool.h>
#include <stdint.h>

/* Makes room for one more owner in this thread's innermost scope, if it has one. False when memory has run out. */
bool ek_scope_reserve(void);

/* Cannot fail after ek_scope_reserve. */
void ek_scope_add(uint64_t owner);

/* Takes the owner out of whichever scope has it, on any thread. */
void ek_scope_forget(uint64_t owner);

/* Frees every thread's scopes, once all blocks are dead. */
void ek_scopes_free(void);

/* For a resize or a rehash: the new owner belongs to the scope of the one it replaces, or like it to none.
 * It takes the lock itself. */
void ek_scope_replace(uint64_t successor, uint64_t predecessor);

#endif
