/* A chain is a short program: operations on a few arrays of one shape, repeated with other values. It is made from a
 * seed, holds no view, and never lets the items of one launch depend on each other. */
#ifndef EK_TESTS_FUSION_CHAIN_H
#define EK_TESTS_FUSION_CHAIN_H

#include "support.h"

#include <einkorn/einkorn.h>

enum {
  ARRAYS = 4,
  SCALARS = 3,
  BINS = 61,
  MOST_RANK = 3,
  MOST_OPERATIONS = 16,
  HALO = 3, /* the furthest that any kernel reaches from its item */
};

/* Which file runs an operation, and what operands it takes. */
typedef enum family {
  BOX,   /* boxes.h: any rank, with an index for each dimension */
  PLANE, /* lines.c: rank 2 */
  EDGE,  /* lines.c: whole arrays of rank 2 or 3, with one index fewer */
  FLAT,  /* flat.c: arrays reshaped to rank 1 */
  HOST,  /* calls.c: any rank */
} family;

enum {
  IN_PLACE = 1, /* `to` may be the very same view as `x` or `y` */
  REDUCES = 2,
  WAITS = 4,     /* or does something else that a graph cannot record */
  UNTRACKED = 8, /* a dual view would not notice its access */
};

/* X(name, family, how far it reaches from its item, how often it is chosen, flags) */
/* clang-format off */
#define KINDS(X)                                    \
  X(blend,          BOX,   0, 8, IN_PLACE)           \
  X(difference,     BOX,   0, 5, IN_PLACE)           \
  X(star,           BOX,   1, 8, 0)                  \
  X(lopsided,       BOX,   3, 4, 0)                  \
  X(read_shifted,   BOX,   3, 4, 0)                  \
  X(write_shifted,  BOX,   2, 3, 0)                  \
  X(window,         BOX,   3, 2, 0)                  \
  X(upwind,         BOX,   2, 2, 0)                  \
  X(mirror,         BOX,   0, 3, 0)                  \
  X(dot,            BOX,   1, 3, REDUCES)            \
  X(blend_and_sum,  BOX,   0, 3, IN_PLACE | REDUCES) \
  X(add_scalar,     BOX,   0, 4, 0)                  \
  X(add_global,     BOX,   0, 2, 0)                  \
  X(row_sums,       PLANE, 0, 2, 0)                  \
  X(sweep,          PLANE, 0, 2, IN_PLACE)           \
  X(outer_product,  PLANE, 0, 2, 0)                  \
  X(transpose,      PLANE, 0, 2, 0)                  \
  X(boundary,       EDGE,  0, 16, IN_PLACE)          \
  X(flat_stencil,   FLAT,  0, 4, 0)                  \
  X(gather,         FLAT,  0, 2, 0)                  \
  X(permute,        FLAT,  0, 2, 0)                  \
  X(read_pointer,   FLAT,  1, 1, UNTRACKED)          \
  X(write_pointer,  FLAT,  1, 1, UNTRACKED)          \
  X(hidden_pointer, FLAT,  1, 1, UNTRACKED)          \
  X(past_address,   FLAT,  1, 2, 0)                  \
  X(scan,           FLAT,  0, 2, IN_PLACE | REDUCES) \
  X(team,           FLAT,  0, 2, IN_PLACE | REDUCES) \
  X(tally,          FLAT,  0, 1, 0)                  \
  X(count,          FLAT,  0, 1, 0)                  \
  X(scatter,        FLAT,  0, 1, 0)                  \
  X(add_counts,     FLAT,  0, 3, 0)                  \
  X(mix_scalars,    FLAT,  0, 2, 0)                  \
  X(copy,           HOST,  0, 4, 0)                  \
  X(move,           HOST,  0, 1, WAITS)              \
  X(fill,           HOST,  0, 2, 0)                  \
  X(upload,         HOST,  0, 1, WAITS)              \
  X(get,            HOST,  0, 1, WAITS)              \
  X(fence,          HOST,  0, 1, WAITS)              \
  X(touch_on_host,  HOST,  0, 2, WAITS)              \
  X(temporary,      HOST,  0, 2, WAITS)              \
  X(replace,        HOST,  0, 1, WAITS)              \
  X(other_queue,    HOST,  0, 1, IN_PLACE | WAITS)
/* clang-format on */

#define KIND_NAME(name, ...) do_##name,
typedef enum kind { KINDS(KIND_NAME) KIND_COUNT } kind;

typedef struct kind_facts {
  const char *name;
  family family;
  int reach, weight, flags;
} kind_facts;

extern const kind_facts facts[KIND_COUNT];

/* A view of an array. A slice is cut, then has its first two dimensions exchanged, and then has one reversed. */
typedef struct operand {
  int array;
  enum { WHOLE, SLICE, RESHAPED } form;
  ek_cut cut[MOST_RANK];
  bool permuted;
  int reversed; /* a dimension, or -1 */
} operand;

typedef enum destination { TO_SCALAR, TO_ELEMENT, TO_HOST, TO_NOWHERE } destination;

typedef struct operation {
  kind kind;
  int rank; /* of its operands */
  operand to, x, y;
  ek_index lo[MOST_RANK], hi[MOST_RANK];
  ek_hints hints;
  double a;
  int number[MOST_RANK]; /* shifts, or what else its kind needs */
  int scalar;            /* the one that it reads. A result goes to the next. */
  destination result;    /* an element is the middle one of an array that no operand uses */
  int nesting;           /* +1 for an ek_fuse_begin before it, and -1 for an ek_fuse_end */
} operation;

typedef struct chain {
  uint64_t seed;
  int rank;
  ek_index extent[MOST_RANK], begin[MOST_RANK], cells;
  ek_layout layout[ARRAYS];
  bool padded, dual;

  int repeats;
  int rotation; /* at each repeat the arrays change places by this many */
  bool drifts;  /* shifts and ranges change between repeats too */
  bool twice;   /* each run of operations that a graph can record is done twice */

  int length;
  operation operations[MOST_OPERATIONS];
} chain;

/* Each array has about `cells` elements, and at least room for its halos. */
chain make_chain(uint64_t seed, ek_index cells);

void print_chain(const chain *c);

#endif
