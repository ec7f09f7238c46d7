/* A header without markers, which also has declarations that only the host can use. */
#ifndef RELEASE_PARTICLE_H
#define RELEASE_PARTICLE_H

#include <stdio.h>

#define GRAVITY 4

typedef enum species { ELECTRON, ION = 5 } species;
typedef struct particle {
  double x[DIMENSIONS];
  species kind;
  char charge;
} particle;

typedef struct journal {
  FILE *file;
} journal;
extern journal the_journal;

static inline double fall(const particle *p) { return p->x[DIMENSIONS - 1] - GRAVITY * p->charge; }

#endif
