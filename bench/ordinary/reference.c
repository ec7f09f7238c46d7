/* The kernels as plain serial code, with checked subscripts. Inputs are generated as they are read and take no memory,
 * so a few items of a large problem cost no more than those of a small one. */
#include "reference.h"

#include "notation.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The recipes */

#define uniform(from, to) ((ordinary_recipe){.low = (float)(from), .high = (float)(to)})

/* Strictly increasing, by `step` on average. */
static ordinary_recipe rising(int step) {
  return (ordinary_recipe){.high = (float)step, .step = (float)step, .run = 1};
}

/* For each of `items`, `each` indices within `reach` of its own. */
static ordinary_recipe nearby(int each, float reach, int items) {
  return (ordinary_recipe){.low = -reach, .high = reach, .step = 1, .run = each, .period = items};
}

/* An input is generated into `spare`. An element of a written array is generated when it is first touched. */
static inline void *element(reference_array *a, void *spare, int i, int j, int k) {
  const int *extent = a->array.extent;
  if (i < 0 || i >= extent[0] || j < 0 || j >= extent[1] || k < 0 || k >= extent[2]) {
    fprintf(stderr, "The reference reached (%d, %d, %d), which is outside the array '%s'.\n", i, j, k, a->name);
    abort();
  }
  const int position = (i * extent[1] + j) * extent[2] + k;
  if (a->access == ACCESS_in) {
    ordinary_generate(spare, 0, &a->array, position);
    return spare;
  }
  if (!a->known[position]) ordinary_generate(a->expected, position, &a->array, position);
  a->known[position] = true;
  return (char *)a->expected + (size_t)position * reference_element_size(&a->array);
}

static void add_array(reference_problem *p, const char *name, reference_access access, ordinary_array array) {
  array.stream = p->array_count;
  p->arrays[p->array_count++] = (reference_array){.name = name, .access = access, .array = array};
}

typedef union any_element {
  double as_double;
  float as_float;
  int as_int;
} any_element;

#define AT(a, ...) (*(__typeof__(a))element(a##_array, &(any_element){0}, THREE((__VA_ARGS__), 0, 0)))
#define ATOMIC_ADD(target, value) ((target) += (value))
#define FOR(...) KERNEL(false, __VA_ARGS__)
#define INT_FOR FOR
#define SUM(...) KERNEL(true, __VA_ARGS__)

/* An array's own name is a null pointer, which gives AT the type. */
#define DECLARE_ARRAY(access, T, name, ...) , UNUSED CONST_##access T *name, reference_array *name##_array
#define DECLARE_VALUE(access, T, name, ...) , T name
#define TAKE_ARRAY(access, T, name, ...) reference_array *name = &problem_->arrays[arrays_++];
#define TAKE_VALUE(...)
#define PASS_ARRAY(access, T, name, ...) , NULL, name
#define PASS_VALUE(access, T, name, extents, value) , value
#define DESCRIBE_ARRAY(access, T, name, extents, data) \
  add_array(p, #name, ACCESS_##access, (ordinary_array){ORDINARY_##T, {THREE(extents, 1, 1)}, .recipe = (data)});
#define DESCRIBE_VALUE(...)

#define KERNEL(is_sum, name, indices, range, order, ...)                                                              \
  static inline void name##_body(BODY_HEAD(int, indices) EACH(DECLARE, __VA_ARGS__));                                 \
  static void name##_item(reference_problem *problem_, const int index_[3], double *total_) {                         \
    int arrays_ = 0;                                                                                                  \
    EACH(TAKE, __VA_ARGS__)                                                                                           \
    name##_body(index_[0], index_[1], index_[2], problem_->problem.n, problem_->problem.m,                            \
                total_ EACH(PASS, __VA_ARGS__));                                                                      \
  }                                                                                                                   \
  void describe_##name(reference_problem *p) {                                                                        \
    const int n = p->problem.n, m = p->problem.m;                                                                     \
    *p = (reference_problem){{n, m, {UNWRAP range}, order, 0}, COUNT indices, .sums = (is_sum), .item = name##_item}; \
    EACH(DESCRIBE, __VA_ARGS__)                                                                                       \
  }                                                                                                                   \
  static inline void name##_body(BODY_HEAD(int, indices) EACH(DECLARE, __VA_ARGS__))

#define EK_KERNELS_BEGIN
#define EK_KERNELS_END
#include "held_aside.h"
#include "kernels.h"

FOR(copy, (i), (0, n), ROW_MAJOR, OUT(double, to, (n)), IN(double, from, (n), uniform(-1, 1))) {
  AT(to, i) = AT(from, i);
}
