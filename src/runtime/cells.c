/* Cells are cut in order from mappings that are never unmapped. Once all the cells of a page have been freed, the page
 * goes back to the system and reads as zeros, so an old cell costs address space but no memory. */
#include "runtime/cells.h"

#include "base/sanitizers.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAPPING_SIZE = 256 << 10 };

/* Takes the place of a page's first cell. */
typedef struct page_header {
  size_t freed_bytes;
} page_header;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char *next, *end; /* what is left of the newest mapping */

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }
__attribute__((constructor)) static void guard_fork(void) { pthread_atfork(lock, unlock, unlock); }

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static bool map_more(void) {
  char *const mapping = mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return false;
  if (ek_lsan_add_root) ek_lsan_add_root(mapping, MAPPING_SIZE); /* cells point to heap memory */
  next = mapping, end = mapping + MAPPING_SIZE;
  return true;
}

void *ek_cell_alloc(void) {
  void *cell = NULL;
  lock();
  if (next != end || map_more()) {
    if ((uintptr_t)next % page_size() == 0) next += EK_CELL_SIZE;
    cell = next;
    next += EK_CELL_SIZE;
  }
  unlock();
  return cell;
}

void ek_cell_free(void *cell) {
  const size_t size = page_size();
  page_header *const page = (page_header *)(void *)((char *)cell - (uintptr_t)cell % size);
  lock();
  page->freed_bytes += EK_CELL_SIZE;
  if (page->freed_bytes == size - EK_CELL_SIZE) (void)madvise(page, size, MADV_DONTNEED);
  unlock();
}
