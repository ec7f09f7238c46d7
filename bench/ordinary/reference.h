/* The serial reference, which also describes each kernel's arrays and range. */
#pragma once

#include "suite.h"

enum { REFERENCE_MAX_ARRAYS = 8 };

typedef enum reference_access { ACCESS_in, ACCESS_out, ACCESS_inout, ACCESS_shared } reference_access;

typedef struct reference_array {
  const char *name;
  reference_access access;
  ordinary_array array;
  void *data;     /* the side's */
  void *expected; /* while checking a written array: the reference's elements, in row-major order */
  bool *known;    /* which of those the reference has touched */
} reference_array;

typedef struct reference_problem {
  ordinary_problem problem; /* first, so that a side's pointer to it leads here */
  int rank, array_count;
  bool sums;
  reference_array arrays[REFERENCE_MAX_ARRAYS];
  void (*item)(struct reference_problem *p, const int index[3], double *total);
} reference_problem;

/* Fills in everything that follows from problem.n and problem.m. */
typedef void reference_describer(reference_problem *p);

#define REFERENCE_DECLARE(name, ...) reference_describer describe_##name;
ORDINARY_KERNELS(REFERENCE_DECLARE)
ORDINARY_HELD_ASIDE(REFERENCE_DECLARE)
reference_describer describe_copy;

static inline size_t reference_element_size(const ordinary_array *a) { return a->type == ORDINARY_double ? 8 : 4; }

int64_t reference_items(const reference_problem *p);

/* Compares what one launch on fresh data left in the side's arrays and total with the reference. If they differ, it
 * writes how into `error`. */
void reference_check(reference_problem *p, const ordinary_side *side, char *error, size_t capacity);
