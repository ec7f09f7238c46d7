/* From addresses in the program to its source, by libbacktrace, and to the segments of its objects. */
#include "base/table.h"
#include "check/order.h"
#include "check/report.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

/* Sites. */

typedef struct known_site {
  ek_link link;
  uintptr_t pc;
  ek_site site;
} known_site;

static ek_table sites;
static uintptr_t numbered[EK_MOST_SITES];
static uint32_t site_count = 1;

ek_site *ek_site_at(uintptr_t pc) {
  const uint64_t hash = pc * 0x9E3779B97F4A7C15 >> 32;
  for (ek_link *link = ek_table_chain(&sites, hash); link; link = link->next)
    if (EK_ITEM_OF(link, known_site, link)->pc == pc) return &EK_ITEM_OF(link, known_site, link)->site;
  known_site *const added = ek_checker_calloc(1, sizeof *added);
  added->pc = pc;
  if (site_count < EK_MOST_SITES) numbered[added->site.number = site_count++] = pc;
  ek_table_insert(&sites, &added->link, hash);
  return &added->site;
}

uintptr_t ek_site_pc(uint32_t number) { return numbered[number]; }

/* Lines. */

static void ignore_error(void *context, const char *message, int number) { (void)context, (void)message, (void)number; }

/* A path is given from the working directory, if it lies below that. */
ek_phrase ek_name_file(const char *file, int line) {
  char here[sizeof(ek_phrase)];
  const size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
  if (length && !strncmp(file, here, length) && file[length] == '/') file += length + 1;
  return ek_phrase_of("%s:%d", file, line);
}

/* Called for each inlined frame from the innermost, until it returns true. */
static int take_frame(void *context, uintptr_t pc, const char *file, int line, const char *function) {
  (void)pc, (void)function;
  if (!file || !line) return false;
  if (strstr(file, "//")) file = strstr(file, "//") + 1; /* libbacktrace joins Clang's absolute names to a folder */
  *(ek_phrase *)context = ek_name_file(file, line);
  return !strstr(file, "/einkorn/kernel/") && !strstr(file, "/einkorn/host/") && !strstr(file, "include/einkorn/") &&
         !strstr(file, "/include/c++/");
}

ek_phrase ek_name_line(uintptr_t pc) {
  static struct backtrace_state *state;
  if (!state) state = backtrace_create_state(NULL, false, ignore_error, NULL);
  Dl_info object;
  ek_phrase line = dladdr((void *)pc, &object)
                       ? ek_phrase_of("%s+%#zx", object.dli_fname, (size_t)(pc - 1 - (uintptr_t)object.dli_fbase))
                       : ek_phrase_of("an unknown line");
  if (state && pc) backtrace_pcinfo(state, pc - 1, take_frame, ignore_error, &line);
  return line;
}

/* Segments. */

typedef struct segment {
  uintptr_t start; /* at first the address that is sought */
  size_t size;
} segment;

static int find_in_object(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  segment *const sought = context;
  for (const ElfW(Phdr) *header = object->dlpi_phdr; header < object->dlpi_phdr + object->dlpi_phnum; header++) {
    const bool constant = header->p_type == PT_GNU_RELRO || (header->p_type == PT_LOAD && !(header->p_flags & PF_W));
    const uintptr_t start = object->dlpi_addr + header->p_vaddr;
    if (!constant || sought->start - start >= header->p_memsz) continue;
    *sought = (segment){start, header->p_memsz};
    return true;
  }
  return false;
}

bool ek_find_constants(uintptr_t *start, size_t *size, uintptr_t address) {
  segment found = {address, 0};
  if (!dl_iterate_phdr(find_in_object, &found)) return false;
  *start = found.start, *size = found.size;
  return true;
}

bool ek_is_in_library(uintptr_t pc) {
  static segment code;
  if (!code.size) ek_find_constants(&code.start, &code.size, (uintptr_t)ek_is_in_library);
  return pc - code.start < code.size;
}

static _Unwind_Reason_Code take_caller(struct _Unwind_Context *frame, void *caller) {
  const uintptr_t pc = _Unwind_GetIP(frame);
  if (ek_is_in_library(pc)) return _URC_NO_REASON;
  *(uintptr_t *)caller = pc;
  return _URC_END_OF_STACK;
}

uintptr_t ek_library_caller(void) {
  uintptr_t caller = 0;
  _Unwind_Backtrace(take_caller, &caller);
  return caller;
}

uintptr_t ek_users_pc(uintptr_t pc) {
  if (!ek_is_in_library(pc)) return pc;
  return ek_this_thread.in_kernel ? ek_running_work->caller : ek_library_caller();
}
