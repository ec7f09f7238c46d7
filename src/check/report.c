/* Reports go straight to stderr. No error handler or exit handler runs, since those are instrumented code, and this may
 * be the middle of a kernel. A program in which anything was reported ends with a failure status. */
#include "check/report.h"

#include "base/settings.h"
#include "base/table.h"
#include "check/strands.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ek_table seen; /* of links with no item: a hash of 64 bits stands for its key */
static int reports;
static char message[4 * sizeof(ek_phrase)];
static const void *holding_for, *held_for;

__attribute__((noinline)) void ek_checker_reported_(void) { __asm__ volatile(""); }

static _Noreturn void stop(void) {
  (void)fflush(NULL);
  _exit(EXIT_FAILURE);
}

void *ek_checker_require(void *memory) {
  if (memory) return memory;
  (void)fputs("einkorn: the checker has run out of memory. Check a smaller problem.\n", stderr);
  stop();
}

void *ek_checker_calloc(size_t count, size_t size) { return ek_checker_require(calloc(count + !count, size)); }

ek_phrase ek_phrase_of(const char *format, ...) {
  ek_phrase phrase;
  va_list values;
  va_start(values, format);
  (void)vsnprintf(phrase.text, sizeof phrase.text, format, values);
  va_end(values);
  return phrase;
}

ek_phrase ek_name_access(ek_access_kind kind, uintptr_t pc) {
  static const char *const verbs[] = {"reads it", "writes it", "reads it atomically", "updates it atomically"};
  return ek_phrase_of("%s at %s", verbs[kind], ek_name_line(pc).text);
}

static bool is_first(const char *mistake, const void *key, size_t size) {
  const uint64_t hash = ek_table_hash(ek_table_hash(0, mistake, strlen(mistake)), key, size);
  for (const ek_link *link = ek_table_chain(&seen, hash); link; link = link->next)
    if (link->hash == hash) return false;
  ek_table_insert(&seen, ek_checker_calloc(1, sizeof(ek_link)), hash);
  return true;
}

bool ek_is_news(const char *mistake, uintptr_t pc) {
  pc = ek_users_pc(pc);
  return is_first(mistake, &pc, sizeof pc);
}

static void print(void) {
  (void)fflush(stdout);
  (void)fputs(message, stderr);
  reports++;
  ek_checker_reported_();
  if (!ek_config.keep_going) stop();
}

void ek_hold_next_report(const void *subject) { holding_for = subject; }

void ek_drop_held_report(const void *subject) {
  if (held_for == subject) held_for = NULL;
}

void ek_make_held_report(void) {
  if (!held_for) return;
  held_for = NULL;
  print();
}

void ek_report_mistake(const char *mistake, const char *line, const char *place, const char *detail,
                       const char *remedy) {
  const void *const subject = holding_for;
  holding_for = NULL;
  if ((subject && held_for && !ek_config.keep_going) || !is_first(mistake, line, strlen(line))) return;
  ek_make_held_report();
  (void)snprintf(message, sizeof message, "einkorn: %s in %s%s%s.\n  %s.\n%s\n", mistake, ek_name_work().text,
                 place ? " on " : "", place ? place : "", detail, remedy);
  if (!(held_for = subject)) print();
}

void ek_report_access(const char *mistake, const ek_memory_access *access, const char *place, const char *because,
                      const char *remedy) {
  const uintptr_t pc = ek_users_pc(access->pc);
  const ek_phrase detail =
      ek_phrase_of("%s %s%s", ek_name_actor().text, ek_name_access(access->kind, pc).text, because);
  ek_report_mistake(mistake, ek_name_line(pc).text, place, detail.text, remedy);
}

/* The library's destructors run after the program's. */
__attribute__((destructor)) static void sum_up(void) {
  if (!reports) return;
  (void)fprintf(stderr, "einkorn: the checker found %d mistake%s.\n", reports, reports == 1 ? "" : "s");
  stop();
}
