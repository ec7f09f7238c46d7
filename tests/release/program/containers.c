/* Every container. The program's own code fills each, and the library then counts, moves or copies it, so the two
 * must agree on its layout. */
#include "program.h"

EK_KERNELS_BEGIN

typedef struct edge {
  uint32_t a, b;
} edge;
static uint64_t hash_edge(const edge *e) { return ek_hash_mix(e->a) + ek_hash_mix(e->b); }
static bool same_edge(const edge *e, const edge *f) {
  return (e->a == f->a && e->b == f->b) || (e->a == f->b && e->b == f->a);
}

EK_MAP_TYPES(int, int)
EK_MAP_TYPES(long, double)
EK_SET_TYPES_WITH(edge, hash_edge, same_edge)
EK_GROWABLE_TYPES(int)

EK_FOR(insert, (i), ek_map_inout(int, int, counts), ek_map_inout(long, double, halves), ek_set_inout(edge, edges),
       ek_bitset_inout(seen), ek_in(int, 1, x)) {
  const int value = ek_at(x, i);
  const edge digits = {(uint32_t)value % 10, (uint32_t)value / 10 % 10};
  ek_map_insert_or_add(counts, value, 1);
  ek_map_insert(halves, value, value / 2.0);
  ek_set_insert(edges, digits);
  ek_bitset_set(seen, value);
}

EK_STRUCT(tables, ek_map_in(int, int, counts), ek_set_in(edge, edges), ek_bitset_in(seen))

/* Looks up every key, and erases it from `halves`. */
EK_FOR(look_up, (key), ek_out(int, 1, found), ek_struct_in(tables, t), ek_map_inout(long, double, halves)) {
  const edge reversed = {(uint32_t)key / 10 % 10, (uint32_t)key % 10};
  const ek_index count = ek_map_find(t.counts, (int)key), half = ek_map_find(halves, key);
  if (!ek_bitset_test(t.seen, key))
    ek_at(found, key) = count < 0 && half < 0 ? 0 : -1;
  else if (half >= 0 && 2 * ek_map_value(halves, half) == (double)key && ek_map_find(t.edges, reversed) >= 0)
    ek_at(found, key) = ek_map_erase(halves, key) ? ek_map_value(t.counts, count) : -1;
}

EK_FOR(scatter, (i), ek_scatter(long, 1, sums), ek_scatter_with(int, 1, lows, min),
       ek_scatter_with(float, 1, highs, max), ek_in(int, 1, x)) {
  ek_scatter_add(sums, ek_at(x, i), i % 5);
  ek_scatter_min(lows, -ek_at(x, i), i % 5);
  ek_scatter_max(highs, (float)ek_at(x, i), i % 5);
}

EK_FOR(append_large, (i), ek_growable_inout(int, large), ek_in(int, 1, x)) {
  if (ek_at(x, i) >= 700) ek_growable_append(large, (int)i);
}

EK_FOR(add_by_token, (i), ek_tokens_inout(tokens), ek_inout(long, 1, work), ek_in(int, 1, x)) {
  const int token = ek_token_acquire(tokens);
  ek_at(work, token) += ek_at(x, i);
  ek_token_release(tokens, token);
}

EK_KERNELS_END

static void maps_sets_and_bitsets(void **state) {
  (void)state;
  int want[1000] = {0}, got[1000], keys = 0, pairs = 0;
  bool paired[10][10] = {{false}};
  for (int i = 0; i < N; i++) {
    const int a = numbers[i] % 10, b = numbers[i] / 10 % 10;
    keys += !want[numbers[i]]++, pairs += !paired[a][b];
    paired[a][b] = paired[b][a] = true;
  }

  ek_map(int, int) counts;
  ek_map(long, double) halves;
  ek_set(edge) edges;
  ek_bitset seen;
  ek_map_alloc(&counts, "counts", exec, 1000);
  ek_map_alloc(&halves, "halves", exec, 1000);
  ek_map_alloc(&edges, "edges", exec, 100);
  ek_bitset_alloc(&seen, "seen", exec, 1000);
  insert(ek_range(exec, 0, N), counts, halves, edges, seen, input);
  ek_map_rehash(&counts, 3000);
  ek_map_rehash(&halves, 3000);
  ek_map_rehash(&edges, 300);
  assert_true(ek_map_size(counts) == keys && ek_map_size(halves) == keys && ek_bitset_count(seen) == keys);
  assert_int_equal(ek_map_size(edges), pairs);

  ek_view(int, 1) found;
  ek_alloc(&found, "found", exec, 1000);
  const tables t = {ek_map_const(counts), ek_map_const(edges), ek_bitset_const(seen)};
  look_up(ek_range(exec, 0, 1000), found, t, halves);
  DOWNLOAD(int, got, found);
  assert_memory_equal(got, want, sizeof want);
  assert_int_equal(ek_map_size(halves), 0);
}

static void scatter_views(void **state) {
  (void)state;
  ek_view(long, 1) sums;
  ek_view(int, 1) lows;
  ek_view(float, 1) highs;
  ek_alloc(&sums, "sums", exec, 5);
  ek_alloc(&lows, "lows", exec, 5);
  ek_alloc(&highs, "highs", exec, 5);
  scatter(ek_range(exec, 0, N), sums, lows, highs, input);

  long got_sums[5];
  int got_lows[5];
  float got_highs[5];
  DOWNLOAD(long, got_sums, sums);
  DOWNLOAD(int, got_lows, lows);
  DOWNLOAD(float, got_highs, highs);
  for (int bin = 0; bin < 5; bin++) {
    int sum = 0, high = 0;
    for (int i = bin; i < N; i += 5) sum += numbers[i], high = numbers[i] > high ? numbers[i] : high;
    assert_true(got_sums[bin] == sum && got_lows[bin] == -high && got_highs[bin] == (float)high);
  }
}

static void a_growable_view_grows(void **state) {
  (void)state;
  ek_growable(int) large;
  ek_growable_alloc(&large, "large", exec, 10);
  for (bool again = true; again; ek_growable_commit(&again, &large)) append_large(ek_range(exec, 0, N), large, input);

  static int got[N];
  ek_view(int, 1) indices;
  ek_growable_view(&indices, large);
  DOWNLOAD(int, got, indices);
  int appended[N] = {0};
  for (ek_index k = 0; k < ek_size(indices); k++) appended[got[k]]++;
  for (int i = 0; i < N; i++) assert_int_equal(appended[i], numbers[i] >= 700);
}

static void tokens_are_exclusive(void **state) {
  (void)state;
  ek_tokens tokens;
  ek_view(long, 1) work;
  long got[64], total = 0;
  ek_tokens_alloc(&tokens, "tokens", exec, 64);
  ek_alloc(&work, "work", exec, ek_tokens_size(tokens));
  add_by_token(ek_range(exec, 0, N), tokens, work, input);
  DOWNLOAD(long, got, work);
  for (int k = 0; k < 64; k++) total += got[k];
  for (int i = 0; i < N; i++) total -= numbers[i];
  assert_int_equal(total, 0);
}

int test_containers(void) {
  const struct CMUnitTest containers[] = {cmocka_unit_test(maps_sets_and_bitsets), cmocka_unit_test(scatter_views),
                                          cmocka_unit_test(a_growable_view_grows),
                                          cmocka_unit_test(tokens_are_exclusive)};
  return cmocka_run_group_tests(containers, NULL, NULL);
}
