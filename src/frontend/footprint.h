/* A kernel's footprint: for each view, the subscripts that an item reads and writes. A subscript is a polynomial in the
 * item's own indices, in integers that are fixed for the launch, and in the counters of the kernel's loops. A footprint
 * may cover more than an item touches, since it ignores most conditions, but never less. A subscript that is one of a
 * few values, as in an upwind scheme or a clamp, makes an access for each. */
#ifndef EK_FRONTEND_FOOTPRINT_H
#define EK_FRONTEND_FOOTPRINT_H

#include <einkorn/kernel/params.h>
#include <einkorn/kernel/team_types.h>
#include <einkorn/range.h>

enum { EK_TERM_LIMIT = 16, EK_DEGREE_LIMIT = 4, EK_ASSUMPTION_LIMIT = 6, EK_COUNTER_LIMIT = 8 };

typedef struct ek_polynomial ek_polynomial;

typedef struct ek_factor {
  enum { EK_FACTOR_INDEX, EK_FACTOR_ARGUMENT, EK_FACTOR_COUNTER, EK_FACTOR_UNKNOWN, EK_FACTOR_CHOICE } kind;
  int number; /* in order of creation; the kernel's indices come first, and a team's league_rank is index 0 */

  /* An integer among the arguments, such as a parameter or a view's extent. */
  size_t offset, size;
  bool is_signed;
  bool steers; /* it bounds a loop, divides, or indexes a local array, so code is better for knowing it */

  const ek_polynomial *first, *last; /* the least and greatest value of a counter */
  bool uniform;                      /* those are the same for all items */
  const struct ek_factor *next;      /* argument */
} ek_factor;

typedef struct ek_term {
  int64_t coefficient;
  const ek_factor *factors[EK_DEGREE_LIMIT]; /* by number, and then NULL */
} ek_term;

/* A value on the way to a polynomial had a narrow type, so the polynomial is right only if that value fits. */
typedef struct ek_assumption {
  const ek_polynomial *value;
  int64_t low, high;
} ek_assumption;

struct ek_polynomial {
  int term_count, assumption_count;
  const ek_term *terms;
  const ek_assumption *assumptions[EK_ASSUMPTION_LIMIT];
};

enum { EK_NEGATIVE = 1, EK_ZERO = 2, EK_POSITIVE = 4, EK_ANY_SIGN = 7 };

static inline unsigned ek_signs_between(int64_t low, int64_t high) {
  return (low < 0 ? EK_NEGATIVE : 0U) | (low <= 0 && high >= 0 ? EK_ZERO : 0U) | (high > 0 ? EK_POSITIVE : 0U);
}

/* The condition that a value has one of these signs. */
typedef struct ek_guard {
  const ek_polynomial *value;
  unsigned signs;
} ek_guard;

/* A loop whose body may run more than once, with the loops around it. */
typedef struct ek_loop_nest {
  const struct ek_loop_nest *outer;
  const ek_factor *counter; /* NULL if the number of iterations is unknown */
  int64_t step;             /* a counter that goes down starts from its `last` */
  bool may_stop;            /* a jump or a return may cut it short */
  bool shared;              /* the members of a team divide its iterations among them, at this `level` */
  ek_level_ level;
} ek_loop_nest;

typedef struct ek_view_access {
  const struct ek_view_access *next;
  int field;  /* the view's number among the kernel's fields */
  int access; /* EK_READ, EK_WRITE or both */
  bool atomic;
  bool adds;                /* it is an atomic addition or subtraction that gives no value */
  bool escapes;             /* its address goes where the analysis cannot follow, so any element may be touched */
  bool conditional;         /* some items may pass it by */
  const ek_loop_nest *loop; /* the innermost that it is in, or NULL */
  const ek_polynomial *subscripts[EK_MAX_RANK]; /* NULL for one that is unknown, such as one read from memory */
  const char *file;
  int line;

  /* An alternative is one of the accesses that a choice of subscripts makes, and is conditional. */
  bool alternative;
  bool exhaustive; /* every item makes it or another of them */
  int guard_count;
  const ek_guard *guards; /* all hold for an item that makes it */
  const int *dimensions;  /* for each index, the subscript that holds it in some of them, or -1 */
} ek_view_access;

typedef struct ek_footprint {
  bool known; /* if not, an item may touch any memory: through a raw pointer, or in code that was not analysed */
  int indices;
  const ek_view_access *accesses;
  const ek_factor *arguments;
} ek_footprint;

/* The subscripts of one view, from `first` to `last` inclusive in each dimension. */
typedef struct ek_subscript_box {
  bool empty;
  ek_index first[EK_MAX_RANK], last[EK_MAX_RANK];
} ek_subscript_box;

/* Bounds what the items from `lo` up to `hi` do to a view with this `access`, in a launch with these `args`. The range
 * is in the order of the kernel's indices, and not empty. False if the bounds are unknown. */
bool ek_footprint_bounds(ek_subscript_box *box, const ek_footprint *footprint, int field, int rank, int access,
                         const void *args, const ek_index *lo, const ek_index *hi);

/* Narrows such a range, which has `indices` indices, to the items whose guards may hold. False if there are none. */
bool ek_footprint_narrow(const ek_view_access *access, const void *args, int indices, ek_index *lo, ek_index *hi);

enum { EK_AXIS_LIMIT = EK_MAX_INDICES + EK_COUNTER_LIMIT };

/* The runs of one access in one launch, as a box. Its axes are the kernel's indices, and then the loops around the
 * access that have counters, outermost first. Each counts from 0. */
typedef struct ek_iterations {
  int axes;
  int64_t count[EK_AXIS_LIMIT];
  const ek_loop_nest *loop[EK_AXIS_LIMIT]; /* NULL for an index */
  bool unbounded;                          /* it is also in a loop of unknown length */
  bool partial;                            /* some points of the box may be left out */
} ek_iterations;

/* A function of a point in that box: `first`, plus each coordinate times its step. */
typedef struct ek_linear {
  int64_t first, step[EK_AXIS_LIMIT];
} ek_linear;

/* Works out an access for a launch with `indices` indices, which is otherwise as above. Returns a bit for each of the
 * view's `rank` subscripts that is linear, and sets those. */
unsigned ek_footprint_linearise(ek_iterations *box, ek_linear *subscripts, const ek_view_access *access, int rank,
                                const void *args, int indices, const ek_index *lo, const ek_index *hi);

/* Adds `factor` times `term` to `sum`. False if that overflows. */
bool ek_linear_add(ek_linear *sum, const ek_linear *term, int64_t factor);

#endif
