/* Types that are aligned as SIMD vectors and cache lines are get that alignment wherever the library stores them, and
 * those past the limit are refused. Runs on every back end. */
#include "support.h"

#include <einkorn/einkorn.h>

#if __clang_major__ >= 21 /* It sees that an allocation which is refused leaves its view unset. */
#pragma clang diagnostic ignored "-Wuninitialized-const-pointer"
#endif

EK_KERNELS_BEGIN

typedef struct pack {
  _Alignas(256) long count;
  long misplaced;
} pack;
typedef struct line {
  _Alignas(128) long value;
} line;
typedef struct page {
  _Alignas(512) long value;
} page;
EK_VIEW_TYPES(pack)
EK_VIEW_TYPES(page)
EK_MAP_TYPES(int, pack)
EK_MAP_TYPES(int, page)
EK_GROWABLE_TYPES(line)
EK_GROWABLE_TYPES(pack)

EK_GLOBAL(char, before_it)
EK_GLOBAL(pack, global)

/* The volatile keeps a compiler from assuming the answer. */
static int off_by(const void *address, uintptr_t alignment) {
  volatile uintptr_t bits = (uintptr_t)address;
  return bits % alignment != 0;
}
#ifdef __SPIRV__ /* whose drivers align a variable to no more than this */
#define OFF(address) off_by(address, 64)
#else
#define OFF(address) off_by(address, sizeof *(address))
#endif

static void start(pack *p) { p->count = 0, p->misplaced = OFF(p); }
static void join(pack *to, const pack *from) {
  to->count += from->count, to->misplaced |= from->misplaced | OFF(to) | OFF(from);
}

EK_STRUCT(bundle, ek_value(char, small), ek_value(pack, member))

EK_REDUCE(reduce, (i),
          (ek_sum(char, small), ek_custom(pack, whole, start, join), ek_sum_array(char, bytes),
           ek_custom_array(pack, parts, start, join)),
          ek_value(char, one), ek_value(pack, value), ek_constant(line, constant), ek_struct(bundle, b)) {
  whole->count += one + value.count + constant.value + b.member.count + global.count + before_it;
  whole->misplaced |= OFF(whole) | OFF(&value) | OFF(&constant) | OFF(&b.member) | OFF(&global);
  parts[i % 2].count++, parts[i % 2].misplaced |= OFF(parts);
}

EK_SCAN(scan, (i), (ek_custom(pack, sum, start, join)), final, ek_out(pack, 1, before), ek_value(pack, step)) {
  if (final) ek_at(before, i) = *sum;
  sum->count += step.count, sum->misplaced |= OFF(sum) | OFF(&ek_at(before, i));
}

EK_TEAM_REDUCE(teams, team, (ek_custom(pack, whole, start, join)), ek_scratch(char, 1, odd),
               ek_scratch(pack, 1, shared), ek_scratch(char, 1, own_odd), ek_scratch(pack, 1, own),
               ek_value(pack, value)) {
  pack sum;
  EK_THREAD_REDUCE(team, k, 0, 10, custom(start, join), sum) {
    sum.count += value.count, sum.misplaced |= OFF(shared.data) | OFF(own.data);
  }
  EK_SINGLE(team) {
    join(whole, &sum);
  }
}

EK_REDUCE(containers, (i), (ek_sum(int, misplaced)), ek_map_inout(int, pack, map), ek_growable_inout(line, lines)) {
  const pack entry = {i, 0};
  const line element = {i};
  *misplaced += OFF(&ek_map_value(map, ek_map_insert(map, (int)i, entry).index));
  *misplaced += OFF(&ek_growable_at(lines, ek_growable_append(lines, element)));
}

EK_FOR(takes_a_page, (i), ek_value(page, sheet)) {}
EK_TEAM_FOR(keeps_pages, team, ek_scratch(page, 1, sheets)) {}

EK_KERNELS_END

static void reducers_and_arguments(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const pack value = {10, 0};
  const line constant = {100};
  const bundle b = {0, {1000, 0}};
  global.count = 10000, before_it = 2;
  for (ek_index n = 0; n <= 20000; n = 100 * n + 2) {
    pack whole, parts[2];
    char bytes[3];
    assert_ok(reduce(ek_range(exec, 0, n), NULL, &whole, ek_into_array(bytes, 3), ek_into_array(parts, 2), 1, value,
                     constant, b));
    assert_int_equal(whole.count, 11113 * n);
    assert_int_equal(parts[1].count, n / 2);
    assert_int_equal(whole.misplaced | parts[0].misplaced | parts[1].misplaced, 0);
  }
}

static void a_scan_in_a_graph(void **state) {
  (void)state;
  enum { N = 5000 };
  ek_exec *const exec = ek_default_exec();
  ek_view(pack, 1) before;
  ek_graph *graph = NULL;
  const pack step = {3, 0};
  assert_ok(ek_alloc(&before, "before", exec, N));
  assert_ok(ek_graph_begin(exec));
  for (int copies = 0; copies < 4; copies++) assert_ok(scan(ek_range(exec, 0, N), NULL, before, step));
  assert_ok(ek_graph_end(&graph, exec));
  assert_ok(ek_graph_launch(graph));
  pack last;
  assert_ok(ek_get(&last, before, N - 1));
  assert_true(last.count == 3 * (N - 1) && !last.misplaced);
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(before));
}

/* The second size is too large for a GPU's shared memory. */
static void scratch_and_collectives(void **state) {
  (void)state;
  const pack value = {7, 0};
  for (ek_index packs = 2; packs <= 2000; packs *= 1000) {
    pack whole;
    assert_ok(teams(ek_teams(ek_default_exec(), 9, 32, 1), &whole, ek_shape(3), ek_shape(packs), ek_thread_shape(5),
                    ek_thread_shape(1), value));
    assert_true(whole.count == 9 * 70 && !whole.misplaced);
  }
}

static void views_in_every_space(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  assert_ok(ek_scope_begin());
  for (ek_index k = 1; k < 12; k++) {
    const ek_index n = k % 2 ? k : 4096 + k;
    ek_view(pack, 1) own, pinned, dual, host, mirror;
    ek_view(char, 1) spacer;
    assert_ok(ek_alloc(&spacer, "spacer", ek_host_exec(), 64 * k));
    assert_ok(ek_alloc(&own, "own", exec, n));
    assert_ok(ek_alloc_with(&pinned, "pinned", EK_OPTIONS(.exec = exec, .space = EK_PINNED), n));
    assert_ok(ek_alloc_dual(&dual, "dual", exec, n));
    assert_ok(ek_host_access(&host, dual, EK_READ));
    assert_ok(ek_mirror_new(&mirror, own));
    assert_int_equal(OFF(own.data) | OFF(pinned.data) | OFF(dual.data) | OFF(host.data) | OFF(mirror.data), 0);
    assert_ok(ek_resize(&own, n + 1));
    assert_int_equal(OFF(own.data), 0);
  }
  assert_ok(ek_scope_end());
}

static void maps_and_growable_views(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  assert_ok(ek_scope_begin());
  for (ek_index n = 1; n < 9; n++) {
    ek_map(int, pack) map;
    ek_growable(line) lines;
    int misplaced = -1;
    assert_ok(ek_map_alloc(&map, "map", exec, n));
    assert_ok(ek_growable_alloc(&lines, "lines", exec, n));
    assert_ok(containers(ek_range(exec, 0, n), &misplaced, map, lines));
    assert_true(!misplaced && ek_map_size(map) == n && ek_growable_size(lines) == n);
  }
  assert_ok(ek_scope_end());
}

static void more_than_the_limit_is_refused(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  static page sheet;
  ek_view(page, 1) pages, mirror;
  ek_map(int, page) map;
  ek_growable(pack) packs;
  const char *const words = "aligned to 512 bytes, and the limit is 256";
  assert_fails(ek_alloc(&pages, "pages", exec, 3), EK_ERROR_ARGUMENT, words);
  assert_fails(ek_map_alloc(&map, "map", exec, 3), EK_ERROR_ARGUMENT, words);
  assert_fails(ek_growable_alloc(&packs, "packs", exec, 3), EK_ERROR_ARGUMENT, "256 bytes, and the limit is 128");
  assert_fails(takes_a_page(ek_range(exec, 0, 1), sheet), EK_ERROR_ARGUMENT, "sheet in kernel 'takes_a_page'");
  assert_fails(keeps_pages(ek_teams(exec, 1, 1, 1), ek_shape(2)), EK_ERROR_ARGUMENT, words);
  assert_ok(ek_wrap(&pages, &sheet, EK_HOST, EK_RIGHT, 1));
  assert_fails(ek_mirror_new(&mirror, pages), EK_ERROR_ARGUMENT, words);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(reducers_and_arguments),  cmocka_unit_test(a_scan_in_a_graph),
    cmocka_unit_test(scratch_and_collectives), cmocka_unit_test(views_in_every_space),
    cmocka_unit_test(maps_and_growable_views), cmocka_unit_test(more_than_the_limit_is_refused),
};
EK_TEST_MAIN(tests)
