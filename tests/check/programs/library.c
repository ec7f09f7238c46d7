/* Right programs that run Einkorn's own kernels, and kernels that come close to a mistake. */
#include "program.h"

#include <ctype.h>

EK_KERNELS_BEGIN

typedef struct record {
  char kind;
  double weight;
} record;
EK_VIEW_TYPES(record)
EK_MAP_TYPES(uint32_t, int)
EK_MAP_TYPES(int64_t, double)
EK_GROWABLE_TYPES(int)

EK_PREDICATE(is_above, double, x, ek_value(double, least)) { return x > least; }
EK_COMPARISON(by_weight, record, (a, b)) { return a.weight < b.weight; }

EK_FOR(make_records, (i), ek_out(record, 1, all)) {
  ek_at(all, i).kind = 'a';
  ek_at(all, i).weight = (double)(i * 7 % all.extent[0]);
}

EK_FOR(use_containers, (i), ek_map_inout(uint32_t, int, small), ek_map_inout(int64_t, double, large),
       ek_growable_inout(int, list), ek_bitset_inout(bits), ek_scatter(double, 1, sums)) {
  ek_map_insert_or_add(small, (uint32_t)(i % 100), 1);
  ek_map_insert_or_add(large, i % 100, 1);
  if (i % 3 == 0 && ek_map_insert(large, 1000 + i, 2).status == EK_INSERTED) ek_map_erase(large, 1000 + i);
  ek_growable_append(list, (int)i);
  ek_bitset_set(bits, i % 70);
  ek_scatter_add(sums, 1, i % 5);
}

EK_REDUCE(add_entries, (at), (ek_sum(double, total)), ek_map_in(int64_t, double, large)) {
  if (ek_map_valid(large, at)) *total += ek_map_value(large, at);
}

EK_FOR(use_tokens, (i), ek_tokens_inout(tokens), ek_inout(double, 1, work)) {
  const int token = ek_token_acquire(tokens);
  ek_at(work, token) += 1;
  ek_token_release(tokens, token);
}

static const double weights[] = {1, 2, 1};
static __attribute__((noinline)) double dot(const double *a, const double *from, const double *to) {
  double sum = 0;
  while (from < to) sum += *a++ * *from++;
  return sum;
}

/* End pointers, a constant table by its address, a local array by its own, and the C library's tables. */
EK_REDUCE(use_pointers, (i), (ek_exact_sum(double, total), ek_sum_array(int, kinds)), ek_in(double, 2, rows)) {
  const double own[] = {1, 1, (double)i};
  for (ek_index r = 0; r < rows.extent[0]; r++) *total += dot(weights, &ek_at(rows, r, 0), &ek_at(rows, r, 3));
  *total += dot(own, weights, weights + 2);
  kinds[isdigit('0' + (int)i) != 0]++;
}

EK_TEAM_FOR(use_team, team, ek_inout(int, 2, rows), ek_scratch(int, 1, shared), ek_scratch(int, 1, own)) {
  const ek_index r = team.league_rank, n = rows.extent[1];
  int first = 0, running;
  EK_SINGLE(team) first = ek_at(rows, r, 0);
  ek_broadcast(team, &first);
  EK_SPREAD_FOR(team, j, 0, n) ek_at(shared, n - 1 - j) = ek_at(rows, r, j) * first;
  ek_barrier(team);
  EK_THREAD_FOR(team, j, 0, n) {
    EK_VECTOR_FOR(team, k, 0, 6) ek_at(own, k) = ek_at(shared, j);
    int sum;
    EK_VECTOR_REDUCE(team, k, 0, 6, sum, sum) sum += ek_at(own, 5 - k);
    EK_SINGLE_THREAD(team) ek_at(shared, j) = sum;
  }
  ek_barrier(team);
  EK_SPREAD_SCAN(team, j, 0, n, sum, running, final) {
    running += ek_at(shared, j);
    if (final) ek_at(rows, r, j) = running;
  }
}

/* Nothing ever writes the padding. */
typedef struct tagged {
  int tag;
  double weight;
} tagged;

EK_FOR(make_tagged, (i), ek_pointer(tagged, all)) { all[i].tag = 1, all[i].weight = (double)i; }

EK_FOR(grow_tagged, (i), ek_pointer(tagged, to), ek_pointer(tagged, from)) {
  tagged one = from[i];
  one.weight += one.tag;
  to[i] = one;
}

EK_FOR(add_one, (i), ek_inout(double, 1, u)) { ek_at(u, i) += 1; }

EK_KERNELS_END

#define UNZEROED(T, length)                                                                                        \
  EK_BLOCK_(ek_view(T, 1) made; (void)ek_alloc_with(&made, #T, EK_OPTIONS(.exec = exec, .no_zero = true), length); \
            made;)

static bool sorts(ek_type type, size_t size, ek_index length) {
  ek_any_view keys = ek_any_shape(type, size, 1, &length);
  ek_alloc_any(&keys, "keys", EK_OPTIONS(.exec = exec, .no_zero = true), keys);
  uint64_t least = 0, first = 0;
  ek_fill_random_any(exec, keys, 1, 1, 100);
  ek_min_element_any(exec, &least, NULL, keys);
  ek_sort_by_key_any(exec, keys, ek_any(ramp("values", EK_DEVICE, length)));
  ek_reverse_any(exec, keys);
  ek_sort_any(exec, keys);
  ek_get_any(&first, keys, &(ek_index){0});
  return least && first == least;
}

RIGHT(sorting) {
  bool right = true;
  for (ek_index length = 37; length < 20000; length *= 150)
    right &= sorts(EK_TYPE_UINT8, 1, length) && sorts(EK_TYPE_INT16, 2, length) && sorts(EK_TYPE_FLOAT, 4, length) &&
             sorts(EK_TYPE_INT64, 8, length);

  const ek_view(record, 1) records = UNZEROED(record, 1000);
  make_records(upto(1000), records);
  ek_sort_with(exec, records, by_weight);
  record last = {0};
  ek_get(&last, records, 999);

  const ints keys = UNZEROED(int, 1000), offsets = UNZEROED(int, 11), order = UNZEROED(int, 1000),
             sorted = UNZEROED(int, 1000);
  ek_fill_random(exec, keys, 2, 0, 10);
  ek_bin(exec, offsets, order, keys);
  ek_gather(exec, sorted, keys, order);
  ek_lower_bound_each(exec, order, sorted, keys);
  ek_upper_bound_each(exec, order, sorted, keys);
  ek_index distinct = 0;
  ek_unique(exec, &distinct, sorted);
  return right && last.weight == 999 && distinct == 10;
}

RIGHT(algorithms) {
  const doubles x = ramp("x", EK_DEVICE, 1000), y = UNZEROED(double, 1000);
  double total = 0, product = 1, highest = 0;
  ek_index found = 0, count = 0, above = 0, first_above = 0, copied = 0, parted = 0;
  bool same = true;
  ek_copy_if(exec, &copied, y, x, is_above, 899);
  ek_fill_normal(exec, y, 1, 0, 1);
  ek_inclusive_scan(exec, &total, y, x);
  ek_exclusive_scan(exec, NULL, y, y);
  ek_reduce_prod(exec, &product, x);
  ek_max_element(exec, &highest, NULL, x);
  ek_find(exec, &found, x, 17);
  ek_count(exec, &count, x, 17);
  ek_equal(exec, &same, x, y);
  ek_count_if(exec, &above, x, is_above, 899);
  ek_find_if(exec, &first_above, x, is_above, 899);
  ek_partition(exec, &parted, x, is_above, 899);
  return total == 499500 && highest == 999 && found == 17 && count == 1 && !same && above == 100 &&
         first_above == 900 && copied == 100 && parted == 100;
}

RIGHT(containers) {
  ek_map(uint32_t, int) small;
  ek_map(int64_t, double) large, mirror;
  ek_growable(int) list;
  ek_bitset bits;
  ek_tokens tokens;
  ek_map_alloc(&small, "small", exec, 100), ek_map_alloc(&large, "large", exec, 110);
  ek_growable_alloc(&list, "list", exec, 1000), ek_bitset_alloc(&bits, "bits", exec, 99);
  ek_tokens_alloc(&tokens, "tokens", exec, 5);
  const doubles sums = ramp("sums", EK_DEVICE, 5);
  use_containers(upto(1000), small, large, list, bits, sums);
  use_tokens(upto(1000), tokens, sums);
  bool again = true;
  ek_growable_commit(&again, &list);
  ek_growable_reserve(&list, 3000);
  ek_map_rehash(&small, 1000), ek_map_rehash(&large, 1000);
  ek_map_mirror_copy(&mirror, large);
  double total = 0;
  add_entries(upto(ek_map_slots(large)), &total, large);
  const bool right = total == 1000 && ek_map_size(small) == 100 && ek_map_value(mirror, ek_map_find(mirror, 7)) == 10 &&
                     ek_growable_size(list) == 1000 && ek_bitset_count(bits) == 70 && sum_of(sums) == 2010;
  ek_bitset_fill(bits), ek_map_clear(small);
  return right && ek_bitset_count(bits) == 99;
}

/* Over 512 rows are copied in tiles. */
static bool transposes(ek_type type, size_t size, ek_index rows) {
  const ek_any_view shape = ek_any_shape(type, size, 2, (const ek_index[]){rows, rows + 3});
  ek_any_view right, left, host;
  ek_alloc_any(&right, "right", EK_OPTIONS(.no_zero = true, .pad = true), shape);
  ek_alloc_any(&left, "left", EK_OPTIONS(.layout = EK_LEFT, .no_zero = true, .pad = true), shape);
  ek_alloc_any(&host, "host", EK_OPTIONS(.space = EK_HOST, .no_zero = true), shape);
  const char value[] = "element";
  ek_fill_any(right, value);
  ek_copy_any(left, right);
  ek_copy_any(host, left);
  return !memcmp((const char *)host.data + size * (size_t)(rows * (rows + 3) - 1), value, size);
}

RIGHT(copies) {
  const ek_view(record, 1) records = UNZEROED(record, 100);
  ek_fill(records, ((record){'b', 2}));
  doubles x = ramp("x", EK_DEVICE, 100), low, high;
  ek_slice(&low, x, EK_SPAN(0, 90));
  ek_slice(&high, x, EK_SPAN(10, 100));
  ek_copy(low, high);
  ek_resize(&x, 120);
  return element_of(x, 0) == 10 && transposes(EK_TYPE_DOUBLE, 8, 20) && transposes(EK_TYPE_FLOAT, 4, 520) &&
         transposes(EK_TYPE_UINT8, 1, 520);
}

RIGHT(on_a_cpu_queue) {
  exec = ek_host_exec();
  return sorting() && algorithms() && containers();
}

RIGHT(dual_views_and_workspaces) {
  doubles u, host, table;
  ek_alloc_with(&u, "u", EK_OPTIONS(.dual = true, .no_zero = true), 100);
  ek_host_access(&host, u, EK_WRITE);
  for (int i = 0; i < 100; i++) ek_at(host, i) = i;
  add_one(upto(100), u);
  add_one(ek_range(ek_host_exec(), 0, 100), u);
  add_one(upto(100), u);
  ek_host_access(&host, u, EK_READ);
  bool revived = false;
  for (int round = 0; round < 2; round++) {
    ek_workspace(&table, &revived, "table", exec, 10000);
    add_one(upto(10000), table);
    if (!round) ek_release(table);
  }
  return ek_at(host, 5) == 8 && revived && sum_of(table) == 20000;
}

RIGHT(written_without_instrumentation) {
  char *const text = ek_malloc(exec, EK_HOST, 16, "text");
  (void)snprintf(text, 16, "Z%d", 42);
  return text[0] == 'Z' && text[2] == '2';
}

RIGHT(pointers_in_a_kernel) {
  ek_view(double, 2) rows;
  ek_alloc(&rows, "rows", exec, 4, 3);
  ek_fill(rows, 1.0);
  double total = 0;
  int kinds[2];
  use_pointers(upto(12), &total, ek_into_array(kinds, 2), rows);
  return total == 12 * (16 + 3) && kinds[1] == 10;
}

RIGHT(every_team_construct) {
  bool right = true;
  for (int teams = 2; teams < 30; teams *= 10) {
    ek_view(int, 2) rows;
    ek_alloc(&rows, "rows", exec, teams, 50);
    ek_fill(rows, 2);
    use_team(league_of(teams), rows, ek_shape(50), ek_thread_shape(6));
    int last = 0;
    ek_get(&last, rows, teams - 1, 49);
    right &= last == 50 * 24;
  }
  return right;
}

RIGHT(structs_with_padding) {
  tagged *const from = ek_malloc(exec, EK_DEVICE, 10 * sizeof *from, "from");
  tagged *const to = ek_malloc(exec, EK_SHARED, 10 * sizeof *to, "to");
  make_tagged(upto(10), from);
  grow_tagged(upto(10), to, from);
  ek_fence(exec);
  return to[9].weight == 10;
}
