/* The Matrix Market format, read into triplets on the host. This needs no ek_init, and raises no error. */
#ifndef EK_LINALG_MTX_PARSE_H
#define EK_LINALG_MTX_PARSE_H

#include <einkorn/kernel/status.h>
#include <einkorn/kernel/types.h>
#include <stdio.h>

typedef struct ek_mtx_entry {
  int32_t row, column; /* from 0, and inside the matrix */
  union {
    float narrow;
    double wide;
  } value;
} ek_mtx_entry;

/* Both triangles of a symmetric matrix are among the entries. */
typedef struct ek_mtx {
  ek_index rows, columns, count;
  ek_mtx_entry *entries; /* from malloc, and the caller's to free even after a failure */
  ek_index line;         /* where it failed, from 1 */
  char problem[256];
} ek_mtx;

/* Takes memory in proportion to the entries that the file holds, whatever it claims. Numbers are read as in the "C"
 * locale, and become values of `type`, which is float or double. */
ek_status ek_mtx_parse(ek_mtx *matrix, FILE *file, ek_type type);

#endif
