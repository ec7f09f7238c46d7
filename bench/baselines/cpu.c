/* The CPU's baselines: a plain OpenMP loop where one is about the best there is, else a raw copy of as many bytes.
 * Data is contiguous and row-major, whatever the workload asks of the libraries. */
#include "data.h"
#include "harness.h"
#include "table.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *allocate(int64_t bytes) {
  void *block = aligned_alloc(64, ((size_t)bytes + 63) / 64 * 64);
  if (!block) {
    fprintf(stderr, "baseline-cpu: cannot allocate %lld bytes. Use a smaller --size.\n", (long long)bytes);
    exit(EXIT_FAILURE);
  }
  return block;
}

static double *filled(int64_t n, int stream) {
  double *a = allocate(n * (int64_t)sizeof *a);
#pragma omp parallel for
  for (int64_t i = 0; i < n; i++) a[i] = bench_value(i, stream);
  return a;
}

static uint64_t digest_and_free(double *a, int64_t n) {
  uint64_t digest = 0;
#pragma omp parallel for reduction(+ : digest)
  for (int64_t i = 0; i < n; i++) digest += bench_digest(a[i], i);
  free(a);
  return digest;
}

/* How many doubles each of `arrays` arrays holds, for all to have the workload's bytes. */
static int64_t doubles_each(const bench_problem *p, int arrays) { return bench_bytes(p) / 8 / arrays; }

static uint64_t yax(const bench_problem *p, bench_timer *timer) {
  const int64_t rows = p->planes * p->rows, columns = p->columns, rows_per_plane = p->rows;
  double *A = filled(p->size, BENCH_A), *x = filled(p->planes * columns, BENCH_X), *y = filled(rows, BENCH_Y);
  double total = 0;
  while (bench_repeat(timer)) {
    total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int64_t j = 0; j < rows; j++) {
      const double *row = A + j * columns, *plane_x = x + j / rows_per_plane * columns;
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int64_t i = 0; i < columns; i++) sum += row[i] * plane_x[i];
      total += y[j] * sum;
    }
  }
  free(A), free(x), free(y);
  return bench_digest(total, 0);
}

static uint64_t gather(const bench_problem *p, bench_timer *timer) {
  const int64_t items = p->rows, slots = p->columns;
  int *index = allocate(p->size * (int64_t)sizeof *index);
  double *x = filled(items, BENCH_X), *out = filled(items, BENCH_Y);
#pragma omp parallel for
  for (int64_t i = 0; i < items; i++)
    for (int64_t j = 0; j < slots; j++) index[i * slots + j] = bench_neighbour(i, j, items);
  while (bench_repeat(timer)) {
#pragma omp parallel for
    for (int64_t i = 0; i < items; i++) {
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int64_t j = 0; j < slots; j++) sum += bench_quadratic(x[index[i * slots + j]]);
      out[i] = sum;
    }
  }
  free(index), free(x);
  return digest_and_free(out, items);
}

static uint64_t triad(const bench_problem *p, bench_timer *timer) {
  const int64_t n = doubles_each(p, 3);
  double *a = filled(n, BENCH_A), *x = filled(n, BENCH_X), *y = filled(n, BENCH_Y);
  bench_stand_in(timer, BENCH_TRIAD, n);
  while (bench_repeat(timer)) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++) a[i] = x[i] + BENCH_TRIAD_SCALE * y[i];
  }
  free(x), free(y);
  return digest_and_free(a, n);
}

static uint64_t dot(const bench_problem *p, bench_timer *timer) {
  const int64_t n = doubles_each(p, 2);
  double *x = filled(n, BENCH_X), *y = filled(n, BENCH_Y), total = 0;
  bench_stand_in(timer, BENCH_DOT, n);
  while (bench_repeat(timer)) {
    total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; i++) total += x[i] * y[i];
  }
  free(x), free(y);
  return bench_digest(total, 0);
}

static uint64_t copy(const bench_problem *p, bench_timer *timer) {
  const int64_t n = doubles_each(p, p->kind == BENCH_UPLOAD ? 1 : 2);
  double *from = filled(n, BENCH_A), *to = filled(n, BENCH_X);
  bench_stand_in(timer, BENCH_UPLOAD, n);
  while (bench_repeat(timer)) {
#pragma omp parallel
    {
      const int64_t part = omp_get_thread_num(), parts = omp_get_num_threads();
      const int64_t begin = n * part / parts, end = n * (part + 1) / parts;
      memcpy(to + begin, from + begin, (size_t)(end - begin) * sizeof *to);
    }
  }
  free(from);
  return digest_and_free(to, n);
}

static void make_keys(uint32_t *keys, int64_t n, bool missing) {
#pragma omp parallel for
  for (int64_t i = 0; i < n; i++) keys[i] = (uint32_t)bench_query(i, n, missing);
}

static void fill_table(uint64_t *table, const uint32_t *keys, int64_t n) {
  const uint32_t slots = 2 * (uint32_t)n;
#pragma omp parallel for
  for (uint32_t at = 0; at < slots; at++) table[at] = 0;
#pragma omp parallel for
  for (int64_t i = 0; i < n; i++) {
    uint32_t at = table_home(keys[i], slots);
    while (!__sync_bool_compare_and_swap(&table[at], 0, table_entry(keys[i], i))) at = table_next(at, slots);
  }
}

static uint64_t search_table(const uint64_t *table, const uint32_t *keys, int64_t n) {
  uint64_t found = 0;
#pragma omp parallel for reduction(+ : found)
  for (int64_t i = 0; i < n; i++) found += table_lookup(table, 2 * (uint32_t)n, keys[i], i);
  return found;
}

static uint64_t map(const bench_problem *p, bench_timer *timer) {
  const int64_t n = p->size, bytes = 2 * n * (int64_t)sizeof(uint64_t);
  uint32_t *keys = allocate(n * (int64_t)sizeof *keys);
  uint64_t *table = allocate(bytes), found = 0;
  char *const first_page = (char *)table - (uintptr_t)table % (uintptr_t)getpagesize();
  madvise(first_page, (size_t)bytes, MADV_HUGEPAGE); /* or each probe would also miss the TLB */
  make_keys(keys, n, false);
  if (p->kind == BENCH_MAP_INSERT) {
    while (bench_repeat(timer)) fill_table(table, keys, n);
    found = search_table(table, keys, n);
  } else {
    fill_table(table, keys, n);
    make_keys(keys, n, p->missing);
    while (bench_repeat(timer)) found = search_table(table, keys, n);
  }
  free(keys), free(table);
  return found;
}

static const bench_entry entries[] = {
    {BENCH_YAX_FLAT, BENCH_DOUBLE, yax},
    {BENCH_YAX_TEAM, BENCH_DOUBLE, yax},
    {BENCH_YAX_THREE_LEVEL, BENCH_DOUBLE, yax},
    {BENCH_GATHER, BENCH_DOUBLE, gather},
    {BENCH_TRIAD, BENCH_DOUBLE, triad},
    {BENCH_TRIAD, BENCH_FLOAT, triad},
    {BENCH_TRIAD, BENCH_INT, triad},
    {BENCH_DOT, BENCH_DOUBLE, dot},
    {BENCH_DOT, BENCH_FLOAT, dot},
    {BENCH_DOT, BENCH_INT, dot},
    {BENCH_SCAN, BENCH_DOUBLE, copy},
    {BENCH_SCAN, BENCH_FLOAT, copy},
    {BENCH_SCAN, BENCH_INT, copy},
    {BENCH_UPLOAD, BENCH_DOUBLE, copy},
    {BENCH_STENCIL, BENCH_DOUBLE, copy},
    {BENCH_RELAYOUT, BENCH_DOUBLE, copy},
    {BENCH_MAP_INSERT, BENCH_U32, map},
    {BENCH_MAP_FIND, BENCH_U32, map},
};

int main(int argc, char **argv) {
  const bench_side side = {.entries = entries, .entry_count = sizeof entries / sizeof *entries};
  return bench_main(&side, argc, argv);
}
