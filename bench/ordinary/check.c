/* Checks a side's result against the reference, element by element. A small problem, a sum and a scatter run in full,
 * and every element must be right, those that should not have changed too. Of any other, a sample of items runs. */
#include "reference.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_ITEMS = 4096, SAMPLED_ITEMS = 256 };

/* Relative to the element plus the mean magnitude. There is room for fused and reordered arithmetic and fast maths. */
static const double tolerance[] = {[ORDINARY_double] = 1e-10, [ORDINARY_float] = 1e-4, [ORDINARY_int] = 0};

static void *allocated(void *memory) {
  if (memory) return memory;
  fputs("There is not enough memory to check the result. Try a smaller --size.\n", stderr);
  exit(EXIT_FAILURE);
}

static int range_extent(const reference_problem *p, size_t d) {
  return p->problem.bounds[2 * d + 1] - p->problem.bounds[2 * d];
}

int64_t reference_items(const reference_problem *p) {
  int64_t items = 1;
  for (size_t d = 0; d < (size_t)p->rank; d++) items *= range_extent(p, d);
  return items;
}

static void run_item(reference_problem *p, int item, double *total) {
  int index[3] = {0};
  for (size_t d = (size_t)p->rank; d-- > 0; item /= range_extent(p, d))
    index[d] = p->problem.bounds[2 * d] + item % range_extent(p, d);
  p->item(p, index, total);
}

/* The first item, the last, and one at a random place in each equal part of those between. */
static void run_sample(reference_problem *p, int items) {
  const int part = (items - 2) / SAMPLED_ITEMS;
  run_item(p, 0, NULL);
  for (int s = 0; s < SAMPLED_ITEMS; s++)
    run_item(p, 1 + s * part + (int)(bench_scramble((uint32_t)s) % (uint32_t)part), NULL);
  run_item(p, items - 1, NULL);
}

static double load(const ordinary_array *a, const void *data, int offset) {
  if (a->type == ORDINARY_double) return ((const double *)data)[offset];
  return a->type == ORDINARY_float ? (double)((const float *)data)[offset] : (double)((const int *)data)[offset];
}

static int offset_of(const ordinary_array *a, int position) {
  if (!a->first_fastest) return position;
  const int k = position % a->extent[2], rest = position / a->extent[2];
  return rest / a->extent[1] + a->extent[0] * (rest % a->extent[1] + a->extent[1] * k);
}

/* The first position from `start` on that the reference has touched, or the array's size. */
static int next_known(const reference_array *a, int start) {
  const int size = ordinary_size(&a->array);
  const bool *found = memchr(a->known + start, true, (size_t)(size - start));
  return found ? (int)(found - a->known) : size;
}

static void compare(const reference_array *a, const void *result, char *error, size_t capacity) {
  const int size = ordinary_size(&a->array);
  double magnitude = 0, count = 0;
  for (int p = next_known(a, 0); p < size; p = next_known(a, p + 1)) {
    magnitude += fabs(load(&a->array, a->expected, p));
    count++;
  }
  for (int p = next_known(a, 0); p < size; p = next_known(a, p + 1)) {
    const double got = load(&a->array, result, offset_of(&a->array, p)), want = load(&a->array, a->expected, p);
    if (fabs(got - want) <= tolerance[a->array.type] * (fabs(want) + magnitude / count)) continue;
    snprintf(error, capacity, "element %d of '%s' is %.17g, not %.17g", p, a->name, got, want);
    return;
  }
}

/* The side's array in host memory. The buffer is kept, because fresh pages cost more than the transfer. */
static const void *on_host(const reference_array *a, const ordinary_side *side) {
  static void *buffer;
  static size_t capacity;
  if (!side->gpu) return a->data;
  const size_t bytes = (size_t)ordinary_size(&a->array) * reference_element_size(&a->array);
  if (bytes > capacity) {
    buffer = allocated(realloc(buffer, bytes));
    capacity = bytes;
  }
  side->download(buffer, a->data, bytes);
  return buffer;
}

static void expect_the_rest_unchanged(reference_array *a) {
  for (int p = 0; p < ordinary_size(&a->array); p++) {
    if (!a->known[p]) ordinary_generate(a->expected, p, &a->array, p);
    a->known[p] = true;
  }
}

void reference_check(reference_problem *p, const ordinary_side *side, char *error, size_t capacity) {
  const int items = (int)reference_items(p);
  bool in_full = p->sums || items <= SMALL_ITEMS;
  reference_array *const end = p->arrays + p->array_count;
  for (reference_array *a = p->arrays; a < end; a++) {
    if (a->access == ACCESS_in) continue;
    in_full |= a->access == ACCESS_shared;
    a->expected = allocated(malloc((size_t)ordinary_size(&a->array) * reference_element_size(&a->array)));
    a->known = allocated(calloc((size_t)ordinary_size(&a->array), sizeof *a->known));
  }

  double total = 0;
  if (in_full)
    for (int item = 0; item < items; item++) run_item(p, item, &total);
  else
    run_sample(p, items);
  if (p->sums && !(fabs(p->problem.total - total) <= tolerance[ORDINARY_double] * fabs(total)))
    snprintf(error, capacity, "the sum is %.17g, not %.17g", p->problem.total, total);

  for (reference_array *a = p->arrays; a < end; a++) {
    if (a->access == ACCESS_in) continue;
    if (in_full) expect_the_rest_unchanged(a);
    compare(a, on_host(a, side), error, capacity);
    free(a->expected);
    free(a->known);
  }
}
