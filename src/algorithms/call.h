/* One call of an algorithm: its checked arguments, its temporaries and its first failure. After a failure each function
 * here does nothing, so an algorithm reads as a list of steps that ends in ek_call_end. It takes all its arguments and
 * temporaries before it writes anything of the user's. */
#ifndef EK_ALGORITHMS_CALL_H
#define EK_ALGORITHMS_CALL_H

#include "algorithms/column.h"

typedef struct ek_call {
  const char *name;
  ek_exec *exec;
  ek_status status; /* already raised */
  int temporary_count;
  uint64_t temporaries[12];
} ek_call;

/* What an argument must be, besides live. */
enum {
  EK_NEED_WRITABLE = 1,
  EK_NEED_BUILTIN = 2,   /* no struct */
  EK_NEED_ORDERED = 4,   /* no struct or complex number */
  EK_NEED_INTEGER = 8,   /* bool counts */
  EK_NEED_ANY_RANK = 16, /* else 1 */
  EK_NEED_ANYWHERE = 32  /* else within reach */
};

ek_call ek_call_begin(const char *name, ek_exec *exec);

/* Releases the temporaries, which queued work may still be using, and returns the status. */
ek_status ek_call_end(ek_call *call);

/* Evaluates `step`, which gives an ek_status, unless the call has failed. */
#define EK_THEN(call, step) (void)((call)->status || ((call)->status = (step)))

/* Fails the call unless `holds`. The message follows the call's name and a colon. */
void ek_call_require(ek_call *call, bool holds, ek_status status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Checks the argument that the manual calls `role`. Gives its column, or after a failure none. Of another
 * rank than 1, that tells only the type: see array.h. */
ek_column ek_call_argument(ek_call *call, const char *role, ek_any_view view, unsigned needs);

void ek_call_require_same_type(ek_call *call, ek_column a, ek_column b);
void ek_call_require_same_length(ek_call *call, const char *roles, ek_column a, ek_column b);

/* Fails if a result that only a host variable can take is an ek_into. */
void ek_call_require_variable(ek_call *call, const char *role, const void *result);

/* Fails unless a column of integers can hold every number from `low` to `high`. */
void ek_call_require_range(ek_call *call, const char *role, ek_column column, ek_index low, ek_index high);

/* Waits, and fails unless all the integers of a view are from `lo` up to `hi`. The message calls that range `what`. */
void ek_call_require_within(ek_call *call, const char *role, ek_any_view view, ek_index lo, ek_index hi,
                            const char *what);

/* Contiguous memory with arbitrary contents, until the call ends. */
ek_column ek_call_temporary(ek_call *call, ek_type type, size_t size, ek_index length);
ek_column ek_call_temporary_like(ek_call *call, ek_column model);

/* The view of the call's only temporary, which is now the caller's to give to ek_end_with_. */
ek_any_view ek_call_detach(ek_call *call, ek_column temporary);

/* A contiguous temporary that holds the same elements. */
ek_column ek_call_clone(ek_call *call, ek_column column);

/* `from`, or a clone of it if writing to `to` could change it. */
ek_column ek_call_unaliased(ek_call *call, ek_column from, ek_column to);

/* Points a column of a dual view at its side on the call's queue, brought up to date and marked as written. */
void ek_call_sync(ek_call *call, ek_column *column);

/* Sets a typed rank-1 view variable to a column whose elements are of its size. */
void ek_call_view(ek_call *call, ek_view_ref_ variable, ek_column column);

/* Queue to[i] = from[order[i] - first], and to[i] = first + i. */
void ek_call_gather(ek_call *call, ek_column to, ek_column from, ek_column order, ek_index first);
void ek_call_iota(ek_call *call, ek_column to, ek_index first);

/* The column of a view's first dimension. */
ek_column ek_column_of(const ek_any_view *view);

/* False only if the two share no byte. Exact for columns of one stride. */
bool ek_columns_may_overlap(ek_column a, ek_column b);

static inline bool ek_column_is_contiguous(ek_column column) { return column.bytes.stride[0] == column.size; }

#endif
