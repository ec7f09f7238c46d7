/* A set of bytes as sorted ranges. It is exact: no byte is in it that was not added. */
#include "memory/dirty.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>

bool ek_dirty_reserve(ek_dirty_set *set) {
  if (set->count < set->capacity) return true;
  const size_t capacity = ek_max_size(4, 2 * set->capacity);
  ek_byte_range *const grown = realloc(set->items, capacity * sizeof *grown);
  if (!grown) return false;
  set->items = grown;
  set->capacity = capacity;
  return true;
}

/* The index of the first range whose end is `position` or more. */
static size_t first_reaching(const ek_dirty_set *set, size_t position) {
  size_t low = 0, high = set->count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (set->items[middle].end < position)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Puts `count` ranges in the place of those from `first` up to `last`. */
static void splice(ek_dirty_set *set, size_t first, size_t last, const ek_byte_range *ranges, size_t count) {
  memmove(set->items + first + count, set->items + last, (set->count - last) * sizeof *ranges);
  memcpy(set->items + first, ranges, count * sizeof *ranges);
  set->count = set->count - (last - first) + count;
}

void ek_dirty_add(ek_dirty_set *set, ek_byte_range range) {
  const size_t first = first_reaching(set, range.begin);
  size_t last = first;
  for (; last < set->count && set->items[last].begin <= range.end; last++)
    range =
        (ek_byte_range){ek_min_size(range.begin, set->items[last].begin), ek_max_size(range.end, set->items[last].end)};
  splice(set, first, last, &range, 1);
}

void ek_dirty_remove(ek_dirty_set *set, ek_byte_range range) {
  const size_t first = first_reaching(set, range.begin + 1);
  size_t last = first, count = 0;
  while (last < set->count && set->items[last].begin < range.end) last++;
  if (last == first) return;

  ek_byte_range rest[2];
  const size_t begin = set->items[first].begin, end = set->items[last - 1].end;
  if (begin < range.begin) rest[count++] = (ek_byte_range){begin, range.begin};
  if (end > range.end) rest[count++] = (ek_byte_range){range.end, end};
  splice(set, first, last, rest, count);
}

ek_byte_range ek_dirty_first(const ek_dirty_set *set, ek_byte_range within) {
  const size_t first = first_reaching(set, within.begin + 1);
  if (first == set->count || set->items[first].begin >= within.end) return (ek_byte_range){0, 0};
  return (ek_byte_range){ek_max_size(within.begin, set->items[first].begin),
                         ek_min_size(within.end, set->items[first].end)};
}

ek_dual *ek_dual_create(void) {
  ek_dual *const dual = calloc(1, sizeof *dual);
  if (dual) pthread_mutex_init(&dual->mutex, NULL);
  return dual;
}

void ek_dual_destroy(ek_dual *dual) {
  if (!dual) return;
  pthread_mutex_destroy(&dual->mutex);
  free(dual->dirty[EK_DEVICE_SIDE].items);
  free(dual->dirty[EK_HOST_SIDE].items);
  free(dual);
}
