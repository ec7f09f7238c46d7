/* A set of bytes is a treap of disjoint ranges, so each operation takes logarithmic time in whatever order the slices
 * of a view are used. The set is exact: no byte is in it that was not added. */
#include "memory/dirty.h"

#include "base/arithmetic.h"
#include "base/table.h"

#include <stdlib.h>

/* A search tree by position, and a heap by priority. No range is empty, and no two touch. */
typedef struct ek_dirty_node {
  ek_byte_range range;
  uint64_t priority;
  struct ek_dirty_node *left, *right;
} node;

/* Joins two trees, where all of `low` comes before all of `high`. */
/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyser cannot see that the trees of a split are disjoint */
static node *join(node *low, node *high) {
  if (!low || !high) return low ? low : high;
  if (low->priority > high->priority) {
    low->right = join(low->right, high);
    return low;
  }
  high->left = join(low, high->left);
  return high;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

/* Divides a tree into the ranges that begin, or with `by_end` end, before `position`, and the rest. */
static void split(node **low, node **high, node *tree, size_t position, bool by_end) {
  if (!tree) {
    *low = *high = NULL;
  } else if ((by_end ? tree->range.end : tree->range.begin) < position) {
    *low = tree;
    split(&tree->right, high, tree->right, position, by_end);
  } else {
    *high = tree;
    split(low, &tree->left, tree->left, position, by_end);
  }
}

/* Frees a tree, but keeps up to two spare nodes. Widens *hull to cover its ranges. */
static void recycle(ek_dirty_set *set, node *tree, ek_byte_range *hull) {
  if (!tree) return;
  *hull = (ek_byte_range){ek_min_size(hull->begin, tree->range.begin), ek_max_size(hull->end, tree->range.end)};
  recycle(set, tree->left, hull);
  recycle(set, tree->right, hull);
  if (set->spares < 2)
    set->spare[set->spares++] = tree;
  else
    free(tree);
}

/* Makes a spare node into a tree of one range. */
static node *make_node(ek_dirty_set *set, size_t begin, size_t end) {
  node *const made = set->spare[--set->spares];
  const uint64_t hash = ek_table_hash(0, &begin, sizeof begin);
  *made = (node){.range = {begin, end}, .priority = hash * 0x9e3779b97f4a7c15};
  return made;
}

/* Takes out every range that overlaps or touches `range`, and leaves the rest in two trees. Returns the smallest range
 * that covers them and `range`. */
static ek_byte_range cut_out(node **low, node **high, ek_dirty_set *set, ek_byte_range range) {
  node *rest, *middle;
  split(low, &rest, set->root, range.begin, true);
  split(&middle, high, rest, range.end + 1, false);
  recycle(set, middle, &range);
  return range;
}

bool ek_dirty_reserve(ek_dirty_set *set) {
  if (!set->spares && (set->spare[0] = malloc(sizeof(node)))) set->spares = 1;
  return set->spares > 0;
}

void ek_dirty_add(ek_dirty_set *set, ek_byte_range range) {
  node *low, *high;
  const ek_byte_range hull = cut_out(&low, &high, set, range);
  set->root = join(join(low, make_node(set, hull.begin, hull.end)), high);
}

/* If anything is left over, at least one node was cut out. With the reserved one, that is enough for both ends. */
void ek_dirty_remove(ek_dirty_set *set, ek_byte_range range) {
  if (!set->root) return;
  node *low, *high;
  const ek_byte_range hull = cut_out(&low, &high, set, range);
  if (hull.begin < range.begin) low = join(low, make_node(set, hull.begin, range.begin));
  if (hull.end > range.end) high = join(make_node(set, range.end, hull.end), high);
  set->root = join(low, high);
}

ek_byte_range ek_dirty_first(const ek_dirty_set *set, ek_byte_range within) {
  const node *first = NULL;
  for (const node *at = set->root; at; at = at->range.end > within.begin ? at->left : at->right)
    if (at->range.end > within.begin) first = at;
  if (!first || first->range.begin >= within.end) return (ek_byte_range){0, 0};
  return (ek_byte_range){ek_max_size(within.begin, first->range.begin), ek_min_size(within.end, first->range.end)};
}

ek_dual *ek_dual_create(void) {
  ek_dual *const dual = calloc(1, sizeof *dual);
  if (dual) pthread_mutex_init(&dual->mutex, NULL);
  return dual;
}

void ek_dual_destroy(ek_dual *dual) {
  if (!dual) return;
  pthread_mutex_destroy(&dual->mutex);
  for (ek_dirty_set *set = dual->dirty; set < dual->dirty + 2; set++) {
    recycle(set, set->root, &(ek_byte_range){0, 0});
    while (set->spares) free(set->spare[--set->spares]);
  }
  free(dual);
}
