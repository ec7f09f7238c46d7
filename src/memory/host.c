/* A large block is a mapping of its own that starts on a huge page, less than a huge page before its data. */
#include "memory/host.h"

#include "base/aligned.h"
#include "base/arithmetic.h"
#include "runtime/checker.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { SMALL_PAGE = 4096, MAPPED_FROM = 1 << 20, HUGE_PAGE = 2 << 20 };

/* NULL unless the program has ASan, which the library itself need not be built with. */
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t size);

/* Arrays that all began on a huge page would meet, element for element, in the same cache sets, and a load from one
 * would seem to depend on a store to another. So successive blocks start 768 bytes apart within a page, and on
 * different pages where that wastes little. */
static size_t next_stagger(size_t size) {
  static atomic_size_t blocks;
  const size_t n = atomic_fetch_add_explicit(&blocks, 1, memory_order_relaxed);
  const size_t pages = size / 512 / SMALL_PAGE + 1;
  return n * 3 * EK_MAX_ALIGNMENT_ % SMALL_PAGE + n % (pages < 32 ? pages : 32) * SMALL_PAGE;
}

/* Within huge pages, lines that are a multiple of 64 KiB apart fall in one or two sets of the second-level cache, so a
 * walk across more of them than it has ways misses every time. Small pages lie at random, and spread them out. */
bool ek_host_wants_small_pages(size_t lines, size_t pitch) { return lines > 16 && pitch % (64 << 10) == 0; }

void *ek_host_allocate(size_t size, bool small_pages) {
  if (ek_checking) return ek_checking->allocate(size);
  if (size < MAPPED_FROM) return ek_allocate_aligned(size);

  const size_t stagger = next_stagger(size), length = ek_round_up(stagger + size, (size_t)sysconf(_SC_PAGESIZE));
  char *const mapping = mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return NULL;

  const size_t head = -(uintptr_t)mapping % HUGE_PAGE;
  char *const start = mapping + head;
  if (head) munmap(mapping, head);
  munmap(start + length, HUGE_PAGE - head);
  madvise(start, length / HUGE_PAGE * HUGE_PAGE, small_pages ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  return start + stagger;
}

void ek_host_poison(void *data, size_t used, size_t size) {
  if (!__asan_poison_memory_region) return;
  __asan_poison_memory_region(data, size);
  __asan_unpoison_memory_region(data, used);
}

void ek_host_deallocate(void *data, size_t size) {
  ek_host_poison(data, size, size);
  if (ek_checking) {
    ek_checking->deallocate(data, size);
  } else if (size < MAPPED_FROM) {
    free(data);
  } else {
    const size_t stagger = (uintptr_t)data % HUGE_PAGE;
    munmap((char *)data - stagger, stagger + size);
  }
}

size_t ek_host_capacity(void) {
  struct sysinfo machine;
  return sysinfo(&machine) == 0 ? ((size_t)machine.totalram + machine.totalswap) * machine.mem_unit : SIZE_MAX;
}
