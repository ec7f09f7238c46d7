/* Accesses of host code, and of kernels on a CPU queue. Most are to the program's own memory, or to a block that no
 * pending command uses. Each thread remembers such a range for each instruction, and checks an access there with no
 * lock. */
#ifndef EK_CHECK_HOST_H
#define EK_CHECK_HOST_H

#include "check/unwritten.h"

typedef struct ek_host_permit {
  uint64_t generation;
  uintptr_t start;
  size_t size;
  uint8_t *unwritten;
  uintptr_t first_writer; /* an instruction that is known not to read what it writes */
} ek_host_permit;

enum { EK_HOST_PERMITS = 128 };
extern EK_INTERNAL EK_PER_THREAD ek_host_permit ek_host_permits[EK_HOST_PERMITS];
extern EK_INTERNAL _Atomic uint64_t ek_host_generation;

/* Makes every thread forget its ranges. */
static inline void ek_forget_host_permits(void) {
  atomic_fetch_add_explicit(&ek_host_generation, 1, memory_order_relaxed);
}

/* Calls are at least 4 bytes long. */
static inline ek_host_permit *ek_host_permit_of(uintptr_t pc) { return &ek_host_permits[pc / 4 % EK_HOST_PERMITS]; }

static inline bool ek_host_permit_holds(const ek_host_permit *permit, uintptr_t address, size_t size) {
  const size_t offset = address - permit->start;
  return permit->generation == atomic_load_explicit(&ek_host_generation, memory_order_relaxed) &&
         offset < permit->size && size <= permit->size - offset;
}

static inline bool ek_host_permit_admits(uintptr_t address, size_t size, uintptr_t pc) {
  const ek_host_permit *const permit = ek_host_permit_of(pc);
  return ek_host_permit_holds(permit, address, size) &&
         ek_is_surely_written(permit->unwritten, address - permit->start, size);
}

/* For an access that no permit admits. */
void ek_check_host_access(const ek_memory_access *access);

#endif
