/* Finding the view that a GPU's neighbouring threads touch at a stride, so that each needs a transaction of its own. */
#ifndef EK_PROFILE_STRIDES_H
#define EK_PROFILE_STRIDES_H

#include "runtime/job.h"

/* What would make those threads touch neighbouring elements. */
typedef enum ek_stride_cure {
  EK_CURE_NATIVE,      /* they step through the view's first dimension, which should be the contiguous one */
  EK_CURE_RIGHT,       /* likewise its last */
  EK_CURE_ORDER_LEFT,  /* the kernel's first index suits every view better than the one that they step through */
  EK_CURE_ORDER_RIGHT, /* likewise its last */
  EK_CURE_SUBSCRIPTS,  /* no layout helps */
  EK_CURE_PACK         /* the view has a stride of its own, in its only dimension */
} ek_stride_cure;

typedef struct ek_strided {
  const ek_view_access *access; /* NULL if no view is worth mentioning */
  ek_index stride;              /* in elements, and positive */
  ek_stride_cure cure;
  int others; /* further views that have the same fault */
} ek_strided;

/* The job has items. Bit k of `ignored` leaves out field k, and its last bit all from there on. Also gives the number
 * of accesses that the launch makes, with a loop of unknown length taken to be short. */
ek_strided ek_find_strided(double *accesses, const ek_job *job, const ek_facts *facts, uint64_t ignored);

static inline uint64_t ek_field_bit(int field) { return (uint64_t)1 << (field < 63 ? field : 63); }

#endif
