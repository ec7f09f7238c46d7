/* Memory that nothing has written. It has a bit set in its shadow, and holds a poison. A read is a mistake only if both
 * say so, since code without instrumentation, such as MPI's, writes without clearing bits. The caller holds the
 * checker's lock, except where a comment says not. */
#ifndef EK_CHECK_UNWRITTEN_H
#define EK_CHECK_UNWRITTEN_H

#include "check/shadow.h"

/* The bits of an access of up to 8 bytes within one byte of a bitmap, or 0 for any other access. */
static inline unsigned ek_bits_of(size_t offset, size_t size) {
  return offset % 8 + size <= 8 ? ((1U << size) - 1) << offset % 8 : 0;
}

/* True only if the bitmap, which may be NULL, has no bit set for the access. It needs no lock. */
static inline bool ek_is_surely_written(const uint8_t *unwritten, size_t offset, size_t size) {
  if (!unwritten) return true;
  return offset % 8 + size <= 8 &&
         !(__atomic_load_n(&unwritten[offset / 8], __ATOMIC_RELAXED) & ek_bits_of(offset, size));
}

/* Clears the bits of these bytes. It needs no lock. */
void ek_mark_written(uint8_t *unwritten, size_t offset, size_t size);

/* Makes the whole block unwritten. */
void ek_unwritten_poison(ek_shadow *shadow);

/* Drops the bitmap if no bit is left in it. All the calls for a block take time in proportion to its size. */
void ek_unwritten_settle(ek_shadow *shadow);

/* Reports a read of unwritten memory, or notes a write. */
void ek_unwritten_check(ek_shadow *shadow, const ek_memory_access *access);

/* A copy carries its source's state along. A shadow is NULL for the program's own memory, and a copy to that, such as
 * ek_get's, counts as a read. */
void ek_unwritten_copy(ek_shadow *to, uintptr_t to_address, ek_shadow *from, const ek_memory_access *read);

/* After a kernel that copies, makes the words of this span unwritten that now hold the poison. */
void ek_unwritten_recover(ek_shadow *shadow, ek_span bytes);

/* Clang does not report the read in `x += y`. So the first time that a site writes unwritten memory, the checker doubts
 * it, and afterwards looks whether the new value came from the poison. The first call is for each later access, and the
 * second for when the store has certainly been made. */
void ek_first_write_follow(const ek_memory_access *access);
void ek_first_write_end(void);

#endif
