/* What plain OpenMP and plain CUDA share: an array is a restricted pointer, and a subscript is `int` arithmetic on n
 * and m. A shape exists only for the compiler to fold. */
#pragma once

#include "notation.h"
#include "suite.h"

#include <math.h>

typedef struct shape {
  int planes, rows, columns;
  bool first_fastest;
} shape;

BENCH_INLINE shape shape_of(int planes, int rows, int columns, bool first_fastest) {
  const shape s = {planes, rows, columns, first_fastest};
  return s;
}

BENCH_INLINE int subscript(shape s, int i, int j, int k) {
  return s.first_fastest ? i + s.planes * (j + s.rows * k) : (i * s.rows + j) * s.columns + k;
}

#define AT(a, ...) (a)[subscript(a##_shape, THREE((__VA_ARGS__), 0, 0))]

#define DECLARE_ARRAY(access, T, name, ...) , CONST_##access T *__restrict__ name, const shape name##_shape
#define DECLARE_VALUE(access, T, name, ...) , T name

/* The arguments of a body, where n, m and first_fastest are in scope. */
#define PASS_ARRAY(access, T, name, extents, recipe) , name, shape_of(THREE(extents, 1, 1), first_fastest)
#define PASS_VALUE(access, T, name, ...) , name

/* The parameters and the arguments of the function that holds the loop. */
#define RECEIVE_ARRAY(access, T, name, ...) , CONST_##access T *__restrict__ name
#define RECEIVE_VALUE DECLARE_VALUE
#define SEND_ARRAY(access, T, name, ...) , name
#define SEND_VALUE(access, T, name, extents, value) , value

/* A side supplies allocate and release. */
#define ALLOCATE_ARRAY(access, T, name, extents, recipe)    \
  T *name = (T *)allocate(sizeof(T), THREE(extents, 1, 1)); \
  ordinary_attach(problem, name, first_fastest);
#define ALLOCATE_VALUE(...)
#define RELEASE_ARRAY(access, T, name, ...) release(name);
#define RELEASE_VALUE(...)

#define EK_KERNELS_BEGIN
#define EK_KERNELS_END
