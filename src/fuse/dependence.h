/* Whether one command must wait for another. Where a test cannot tell, its answer is the one that forbids more. */
#ifndef EK_FUSE_DEPENDENCE_H
#define EK_FUSE_DEPENDENCE_H

#include "fuse/effects.h"

typedef enum ek_dependence_kind {
  EK_INDEPENDENT, /* they may run in any order, or at once */
  EK_ELEMENTWISE, /* an item of the later waits only for the earlier's item that has the same indices */
  EK_DEPENDENT,
} ek_dependence_kind;

typedef struct ek_dependence {
  ek_dependence_kind kind;
  const ek_touch *earlier, *later; /* a pair that shows it, or NULL if either's touches are unknown */
  bool flows;                      /* the later reads something that the earlier writes */
  bool structs;                    /* some elements that they share are no plain numbers of one type */
} ek_dependence;

ek_dependence ek_dependence_of(const ek_effects *earlier, const ek_effects *later);

/* Whether the two may share a byte that one of them writes. */
bool ek_touches_conflict(const ek_touch *a, const ek_touch *b);

#endif
