/* The ordinary kernels in plain OpenMP. The outer loops are parallel and the innermost is `simd`, which tells the
 * compiler what Einkorn tells it: that the items are independent. */
#include "plain.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(size_t element, int planes, int rows, int columns) {
  const size_t line = 64, bytes = element * (size_t)(planes * rows * columns);
  void *data = aligned_alloc(line, (bytes + line - 1) / line * line);
  if (data) return data;
  fprintf(stderr, "ordinary-openmp: there is no room for %zu bytes. Try a smaller --size.\n", bytes);
  exit(EXIT_FAILURE);
}

#define release free

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ATOMIC_ADD(target, value) PRAGMA(omp atomic)(target) += (value)

/* clang-format off */
#define LOOPS_1(clause, body, ...)                                                     \
  PRAGMA(omp parallel for simd clause)                                                 \
  for (int i_ = lo0; i_ < hi0; i_++) body(i_, 0, 0, __VA_ARGS__);
#define LOOPS_2(clause, body, ...)                                                     \
  PRAGMA(omp parallel for clause)                                                      \
  for (int i_ = lo0; i_ < hi0; i_++) {                                                 \
    PRAGMA(omp simd clause)                                                            \
    for (int j_ = lo1; j_ < hi1; j_++) body(i_, j_, 0, __VA_ARGS__);                   \
  }
#define LOOPS_3(clause, body, ...)                                                     \
  PRAGMA(omp parallel for collapse(2) clause)                                          \
  for (int i_ = lo0; i_ < hi0; i_++)                                                   \
    for (int j_ = lo1; j_ < hi1; j_++) {                                               \
      PRAGMA(omp simd clause)                                                          \
      for (int k_ = lo2; k_ < hi2; k_++) body(i_, j_, k_, __VA_ARGS__);                \
    }
/* clang-format on */

#define FOR(...) KERNEL(, NULL, __VA_ARGS__)
#define INT_FOR FOR
#define SUM(...) KERNEL(reduction(+ : sum_), &sum_, __VA_ARGS__)

#define INLINE static inline __attribute__((always_inline))
static const bool first_fastest = false;

/* The loop is not inlined into the runner, so that it knows its values no better than any other side does. */
#define KERNEL(clause, sum, name, indices, range, layout, ...)                                             \
  INLINE void name##_body(BODY_HEAD(int, indices) EACH(DECLARE, __VA_ARGS__));                             \
  __attribute__((noinline)) double name(const int *bounds, int n, int m EACH(RECEIVE, __VA_ARGS__)) {      \
    UNUSED const int lo0 = bounds[0], hi0 = bounds[1], lo1 = bounds[2], hi1 = bounds[3], lo2 = bounds[4],  \
                     hi2 = bounds[5];                                                                      \
    double sum_ = 0;                                                                                       \
    JOIN(LOOPS_, COUNT indices)(clause, name##_body, n, m, sum EACH(PASS, __VA_ARGS__)) return sum_;       \
  }                                                                                                        \
  static void run_##name(ordinary_problem *problem) {                                                      \
    const int n = problem->n, m = problem->m;                                                              \
    EACH(ALLOCATE, __VA_ARGS__)                                                                            \
    while (ordinary_repeat(problem)) problem->total = name(problem->bounds, n, m EACH(SEND, __VA_ARGS__)); \
    EACH(RELEASE, __VA_ARGS__)                                                                             \
  }                                                                                                        \
  INLINE void name##_body(BODY_HEAD(int, indices) EACH(DECLARE, __VA_ARGS__))

#include "held_aside.h"
#include "kernels.h"

/* One memcpy for each thread. */
static void run_copy(ordinary_problem *problem) {
  const int n = problem->n;
  EACH(ALLOCATE, OUT(double, to, (n)), IN(double, from, (n), ~))
  while (ordinary_repeat(problem)) {
#pragma omp parallel
    {
      const int64_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
      const int64_t start = n * thread / threads, end = n * (thread + 1) / threads;
      memcpy(to + start, from + start, (size_t)(end - start) * sizeof *to);
    }
  }
  release(to);
  release(from);
}

static void fill(void *data, ordinary_array array) {
  const int size = ordinary_size(&array);
#pragma omp parallel for
  for (int i = 0; i < size; i++) ordinary_fill(data, &array, i);
}

int main(int argc, char **argv) {
  static ordinary_runner *const kernels[] = {ORDINARY_RUNNERS};
  const ordinary_side side = {.fill = fill, .copy = run_copy, .kernels = kernels};
  return ordinary_main(&side, argc, argv);
}
