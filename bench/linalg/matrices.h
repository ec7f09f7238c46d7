/* Generated matrices of the kinds that the field has. */
#pragma once

#include <einkorn/linalg.h>

typedef enum matrix_kind {
  STENCIL_5,  /* on a square; like the next two, it is symmetric and definite */
  STENCIL_7,  /* on a cube */
  STENCIL_27, /* on a cube */
  ELASTICITY, /* 27 blocks of 3 by 3 */
  MESH,       /* rows of 5 to 40 entries, near the diagonal */
  UNIFORM,    /* rows of about 16, anywhere */
  POWER_LAW,  /* the Kronecker graph of the Graph 500 benchmark */
  ARROW,      /* tridiagonal, with two full rows and two full columns */
  MATRIX_KINDS
} matrix_kind;

extern const char *const matrix_names[MATRIX_KINDS];

/* A square matrix of double with roughly so many entries. */
ek_csr make_matrix(ek_exec *exec, matrix_kind kind, double entries);
