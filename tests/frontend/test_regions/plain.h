/* A header that knows nothing of Einkorn, with what such headers hold. */
#ifndef PLAIN_H
#define PLAIN_H

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PLAIN_SCALE 3

typedef struct particle {
  double mass;
  int64_t class;
} particle;

typedef struct journal {
  FILE *file;
  long double total;
} journal;

extern int plain_verbosity;
void journal_write(journal *to, const particle *p);

static inline void journal_close(journal *j) { fclose(j->file); }
static inline double weight(particle p) { return PLAIN_SCALE * p.mass; }

#ifdef __cplusplus
}
#endif

#endif
