/* One public call of this library: its checked arguments, its temporaries and its first failure, for which the handler
 * runs once. After a failure each function here does nothing, so a call reads as a list of steps that ends in
 * ek_la_end.
 */
#ifndef EK_LINALG_CALL_H
#define EK_LINALG_CALL_H

#include <einkorn/einkorn.h>
#include <einkorn/host/library.h>
#include <einkorn/linalg.h>

typedef struct ek_la_call {
  const char *name;
  ek_exec *exec;
  ek_status status;
  ek_type type;      /* float or double, once an operand has been seen */
  const char *typed; /* the role of that operand */
  int temporary_count;
  uint64_t temporaries[24];
} ek_la_call;

ek_la_call ek_la_begin(const char *name, ek_exec *exec);

/* Releases the temporaries, which queued work may still be using, and returns the status. */
ek_status ek_la_end(ek_la_call *call);

/* Evaluates `step`, which gives an ek_status, unless the call has failed. */
#define EK_STEP_OF(call, step) (void)((call)->status || ((call)->status = (step)))

/* The function name_float or name_double, as the call's operands are. both_types.h makes such pairs. */
#define EK_BY_TYPE(call, name) ((call)->type == EK_TYPE_FLOAT ? name##_float : name##_double)

/* Fails the call unless `holds`. The message follows the call's name. */
void ek_la_require(ek_la_call *call, bool holds, ek_status status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* For a call that waits or has temporaries. */
void ek_la_refuse_recording(ek_la_call *call);

/* Checks that the operand is float or double, and like those before it. */
void ek_la_require_type(ek_la_call *call, const char *role, ek_type type);

/* These check the argument that the manual calls `role`, and give it with lower bounds of 0. The third takes a vector
 * of integers, and gives it as signed. */
ek_any_view ek_la_input(ek_la_call *call, const char *role, ek_any_view view, int rank);
ek_any_view ek_la_output(ek_la_call *call, const char *role, ek_any_view view, int rank);
ek_any_view ek_la_indices(ek_la_call *call, const char *role, ek_any_view view);

/* `because` completes "x has 3 elements, but needs 4 to match ". */
void ek_la_require_length(ek_la_call *call, const char *role, const ek_any_view *vector, ek_index length,
                          const char *because);

/* Fails if a corner of one view is an element of the other. That finds any overlap of two vectors or blocks that were
 * cut alike from one array, and never refuses views that only interleave. */
void ek_la_require_apart(ek_la_call *call, const char *roles, const ek_any_view *a, const ek_any_view *b);

/* Memory of the queue's with arbitrary contents, until the call ends. The second is a vector of the call's type. */
ek_any_view ek_la_temporary(ek_la_call *call, const char *label, ek_any_view shape);
ek_any_view ek_la_vector(ek_la_call *call, const char *label, ek_index length);

/* The shape of an array of T, as in EK_SHAPE_OF(int, 2, rows, columns). */
#define EK_SHAPE_OF(T, rank, ...) ek_any_shape(ek_type_of(T), sizeof(T), rank, (const ek_index[]){__VA_ARGS__})

/* The typed view that an ek_any_view is known to be. */
#define EK_AS_VIEW(T, rank, any)                        \
  __extension__({                                       \
    const ek_any_view ek_untyped_ = (any);              \
    ek_view(T, rank) ek_typed_;                         \
    (void)ek_deliver_(&ek_typed_, &ek_untyped_, EK_OK); \
    ek_typed_;                                          \
  })

static inline size_t ek_la_real_size(ek_type type) { return type == EK_TYPE_FLOAT ? sizeof(float) : sizeof(double); }

EK_KERNELS_BEGIN

/* In a file that both_types.h includes: name_float or name_double. */
#define TYPED(name) EK_PASTE_(name##_, REAL)

static inline ek_index ek_la_min(ek_index a, ek_index b) { return a < b ? a : b; }
static inline ek_index ek_la_divide_up(ek_index a, ek_index b) { return (a + b - 1) / b; }

EK_KERNELS_END

/* In the same files, an ek_any_view as a typed vector or matrix. */
#define VECTOR(any) EK_AS_VIEW(REAL, 1, any)
#define MATRIX(any) EK_AS_VIEW(REAL, 2, any)

#endif
