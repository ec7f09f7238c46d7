/* What a program built with einkorn-check tells the checker, beyond the loads and stores that the compiler reports.
 * That package defines EK_CHECKER_, and only its library has these functions. Included by kernel/language.h. */
#ifndef EK_HOST_CHECKER_H
#define EK_HOST_CHECKER_H

#include <einkorn/api.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

EK_C_BEGIN_

/* An item is about to run. */
EK_API void ek_checker_item_(void);

/* An iteration of a team's loop is about to run, or if not `goes_on`, the loop has ended. Returns `goes_on`. `level` is
 * an ek_level_, and the iterations of a scan are not `independent`. */
EK_API bool ek_checker_iteration_(bool goes_on, int level, bool independent, const char *file, int line);

/* ek_at has been given an index outside the view, and is about to give `element` for it. `subscripts` holds the index,
 * the lower bound and the extent of each dimension in turn. */
EK_API void ek_checker_index_(const void *data, const void *element, size_t size, int rank, const int64_t *subscripts,
                              const char *file, int line) __attribute__((__cold__));

/* ek_memory_fence. */
EK_API void ek_checker_fence_(void);

/* Called after each report, for a debugger to stop at. */
EK_API void ek_checker_reported_(void);

/* Defined if Clang has compiled any of the program, since its instrumentation needs allowances. */
EK_API extern const char ek_checker_clang_ __attribute__((__weak__));
#if defined(__clang__) && defined(EK_CHECKER_)
const char ek_checker_clang_ = 1;
#endif

EK_C_END_

#endif
