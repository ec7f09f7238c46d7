/* Reporting a mistake, and finding the user's file and line. The caller holds the checker's lock. */
#ifndef EK_CHECK_REPORT_H
#define EK_CHECK_REPORT_H

#include "check/access.h"

/* A part of a message. It is returned by value, so that it can be an argument of another. */
typedef struct ek_phrase {
  char text[1024];
} ek_phrase;

ek_phrase ek_phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* "reads it at heat.c:12". */
ek_phrase ek_name_access(ek_access_kind kind, uintptr_t pc);

/* False if this mistake has been reported for this instruction already, so that the caller need not describe it. */
bool ek_is_news(const char *mistake, uintptr_t pc);

/* Prints "<mistake> in <the kernel> on <place>", the detail and the remedy, and ends the program. With the setting
 * keep-going it returns, and prints nothing if it has reported this mistake at this `line`. `place` may be NULL. */
void ek_report_mistake(const char *mistake, const char *line, const char *place, const char *detail,
                       const char *remedy);

/* The same for an access of the running item or of the host. The detail says who does what, and then `because`. */
void ek_report_access(const char *mistake, const ek_memory_access *access, const char *place, const char *because,
                      const char *remedy);

/* Holds back the next report, which concerns `subject`, since a better one may explain it. It is made before any other,
 * unless it has been dropped. While one is held, a second is ignored, or with keep-going takes its turn. */
void ek_hold_next_report(const void *subject);
void ek_drop_held_report(const void *subject);
void ek_make_held_report(void);

/* Returns new memory, or ends the program if that is NULL. */
void *ek_checker_require(void *memory) __attribute__((returns_nonnull));
void *ek_checker_calloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* source.c */

/* An instruction that accesses memory. Its number fits in a shadow cell, and is 0 if there are too many for that. */
typedef struct ek_site {
  uint32_t number;
  bool has_written_first; /* see ek_first_write_follow */
} ek_site;

ek_site *ek_site_at(uintptr_t pc);
uintptr_t ek_site_pc(uint32_t number);

/* "heat.c:12". For code that was inlined from Einkorn's headers, that is where the user's code called it. */
ek_phrase ek_name_line(uintptr_t pc);

/* The same for a line that the source gives. */
ek_phrase ek_name_file(const char *file, int line);

bool ek_is_in_library(uintptr_t pc);

/* Where the program called the library. */
uintptr_t ek_library_caller(void);

/* `pc` if it is the program's, and otherwise where the program asked for the work that is running. */
uintptr_t ek_users_pc(uintptr_t pc);

/* Whether the address lies in a constant segment of a loaded object, and if so that segment's bounds. */
bool ek_find_constants(uintptr_t *start, size_t *size, uintptr_t address);

#endif
