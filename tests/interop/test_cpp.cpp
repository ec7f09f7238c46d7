// Kernels of each kind, defined and launched in C++17, against the standard library. Runs on every back end.
#define X 0 // a program's own macros, which the headers must not meet
#define Y 1
#define Z 2

#include <einkorn/dlpack.h>
#include <einkorn/einkorn.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

extern "C" {
#include "support.h"
}

EK_KERNELS_BEGIN

struct moments {
  long first, second;
};
static inline void clear_moments(moments *m) { *m = moments{0, 0}; }
static inline void add_moments(moments *to, const moments *from) {
  to->first += from->first, to->second += from->second;
}

EK_GLOBAL(long, offset)
EK_STRUCT(bundle, ek_in(long, 1, values), ek_value(long, factor))
EK_MAP_TYPES(long, int)

EK_FOR(outer, (i, j), ek_out(long, 2, A), ek_struct_in(bundle, in), ek_constant(int, step)) {
  ek_at(A, i, j) = in.factor * ek_at(in.values, i) + step * j + offset;
}

EK_REDUCE(survey, (i), (ek_custom(moments, sums, clear_moments, add_moments), ek_minloc(long, least)),
          ek_in(long, 1, x)) {
  const auto &value = ek_at(x, i);
  sums->first += value, sums->second += value * value;
  ek_keep_min(least, value, i);
}

EK_SCAN(running, (i), (ek_sum(long, sum)), final, ek_out(long, 1, y), ek_in(long, 1, x)) {
  *sum += ek_at(x, i);
  if (final) ek_at(y, i) = *sum;
}

EK_TEAM_FOR(reverse_rows, team, ek_inout(long, 2, A), ek_scratch(long, 1, row)) {
  const ek_index n = A.extent[1];
  EK_SPREAD_FOR(team, j, 0, n) {
    ek_at(row, j) = ek_at(A, team.league_rank, j);
  }
  ek_barrier(team);
  EK_SPREAD_FOR(team, j, 0, n) {
    ek_at(A, team.league_rank, j) = ek_at(row, n - 1 - j);
  }
}

EK_TEAM_REDUCE(heaviest_row, team, (ek_max(long, heaviest)), ek_in(long, 2, A)) {
  EK_THREAD_FOR(team, i, 10 * team.league_rank, 10 * team.league_rank + 10) {
    long weight;
    EK_VECTOR_REDUCE(team, j, 0, A.extent[1], sum, weight) {
      weight += ek_at(A, i, j);
    }
    if (weight > *heaviest) *heaviest = weight;
  }
}

EK_FOR(tally, (i), ek_scatter(long, 1, bins), ek_inout(long, 0, odd), ek_map_inout(long, int, seen),
       ek_in(long, 1, x)) {
  ek_scatter_add(bins, 1, ek_at(x, i) % 7);
  ek_atomic_add(&ek_scalar(odd), ek_at(x, i) % 2);
  ek_map_insert(seen, ek_at(x, i), static_cast<int>(i));
}

// A minimum starts from infinity, which the maths functions' header must leave as it was.
EK_REDUCE(least_root, (i), (ek_min(double, least)), ek_in(long, 1, x)) {
  const double root = ek_sqrt(ek_at(x, i));
  if (root < *least && root < HUGE_VAL) *least = root;
}

struct padded {
  char letter;
  double weight;
};
EK_REDUCE(weigh, (i), (ek_sum(double, sum)), ek_constant(padded, p)) { *sum += p.letter * p.weight; }

EK_KERNELS_END

namespace {

using Vector = ek_view(long, 1);
using Matrix = ek_view(long, 2);
using Numbers = std::vector<long>;
constexpr ek_index rows = 30, columns = 41, count = rows * columns;

Numbers numbers;
Vector x;

int set_up(void **) {
  ek_test_rng rng = {6};
  numbers.resize(count);
  std::generate(numbers.begin(), numbers.end(), [&] { return ek_test_between(&rng, 0, 2000); });
  Vector host = {};
  return ek_scope_begin() || ek_wrap(&host, numbers.data(), EK_HOST, EK_RIGHT, count) ||
         ek_alloc(&x, "x", ek_default_exec(), count) || ek_copy(x, host);
}

int tear_down(void **) { return ek_scope_end(); }

Numbers download(ek_const_view(long, 1) v) {
  Vector host = {};
  assert_ok(ek_mirror_new(&host, v));
  assert_ok(ek_copy(host, v));
  return Numbers(host.data, host.data + ek_size(host));
}

void maps_a_box(void **) {
  Matrix A = {};
  Vector column = {};
  assert_ok(ek_alloc(&A, "A", ek_default_exec(), count, 3));
  offset = 5;
  assert_ok(outer(ek_range2(ek_default_exec(), 0, count, 0, 3), A, bundle{x, 3}, 100));
  assert_ok(ek_slice(&column, A, EK_ALL, EK_INDEX(2)));
  for (long &number : numbers) number = 3 * number + 205;
  assert_true(download(column) == numbers);
}

void reduces(void **) {
  moments sums = {};
  ek_loc(long) least = {};
  assert_ok(survey(ek_range(ek_default_exec(), 0, count), &sums, &least, x));
  assert_int_equal(sums.first, std::accumulate(numbers.begin(), numbers.end(), 0L));
  assert_int_equal(sums.second, std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0L));
  assert_int_equal(least.index, std::min_element(numbers.begin(), numbers.end()) - numbers.begin());
  double root = -1;
  assert_ok(least_root(ek_range(ek_default_exec(), 0, count), &root, x));
  assert_true(root == std::sqrt(static_cast<double>(least.value)));
}

// The device compiler is asked where a C++ struct's padding is.
void ignores_a_constants_padding(void **) {
  for (int round = 0; round < 3; round++) {
    padded p;
    std::memset(&p, 85 * round, sizeof p);
    p.letter = 3, p.weight = round < 2 ? 0.5 : 1.5;
    double sum = 0;
    assert_ok(weigh(ek_range(ek_default_exec(), 0, 1), &sum, p));
    assert_true(sum == 3 * p.weight);
    if (!ek_test_variants("weigh")) skip();
    assert_int_equal(ek_test_variants("weigh"), round < 2 ? 1 : 2);
  }
}

void scans_in_a_graph(void **) {
  ek_exec *const exec = ek_default_exec();
  Vector y = {};
  ek_view(long, 0) total = {};
  ek_graph *graph = nullptr;
  assert_ok(ek_alloc(&y, "y", exec, count));
  assert_ok(ek_alloc(&total, "total", exec));
  assert_ok(ek_graph_begin(exec));
  assert_ok(running(ek_range(exec, 0, count), ek_into(total), y, x));
  assert_ok(ek_graph_end(&graph, exec));
  assert_ok(ek_graph_launch(graph));
  long sum = 0;
  assert_ok(ek_get(&sum, total));
  assert_ok(ek_graph_destroy(graph));
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  assert_true(download(y) == numbers && sum == numbers.back());
}

void runs_teams(void **) {
  Matrix A = {};
  long heaviest = 0, expected = 0;
  assert_ok(ek_reshape(&A, x, rows, columns));
  assert_ok(reverse_rows(ek_teams(ek_default_exec(), rows, EK_AUTO, EK_AUTO), A, ek_shape(columns)));
  assert_ok(heaviest_row(ek_teams(ek_default_exec(), rows / 10, 4, 8), &heaviest, A));
  for (auto row = numbers.begin(); row != numbers.end(); row += columns) {
    std::reverse(row, row + columns);
    expected = std::max(expected, std::accumulate(row, row + columns, 0L));
  }
  assert_true(download(x) == numbers && heaviest == expected);
}

void fills_containers(void **) {
  ek_exec *const exec = ek_default_exec();
  Vector bins = {};
  ek_view(long, 0) odd = {};
  ek_map(long, int) seen = {};
  assert_ok(ek_alloc(&bins, "bins", exec, 7));
  assert_ok(ek_alloc(&odd, "odd", exec));
  assert_ok(ek_map_alloc(&seen, "seen", exec, count));
  assert_ok(tally(ek_range(exec, 0, count), bins, odd, seen, x));

  Numbers expected(7);
  for (const long number : numbers) expected[static_cast<size_t>(number % 7)]++;
  assert_true(download(bins) == expected);
  long odds = 0;
  assert_ok(ek_get(&odds, odd));
  assert_int_equal(odds, std::count_if(numbers.begin(), numbers.end(), [](long number) { return number % 2; }));
  std::sort(numbers.begin(), numbers.end());
  assert_int_equal(ek_map_size(seen), std::unique(numbers.begin(), numbers.end()) - numbers.begin());
}

void sorts_through_a_tensor(void **) {
  if (ek_test_backend_is("opencl")) skip(); // whose memory DLPack has no name for
  DLManagedTensorVersioned *tensor = nullptr;
  Vector alias = {};
  assert_ok(ek_to_dlpack(&tensor, ek_default_exec(), x));
  assert_ok(ek_from_dlpack(&alias, "alias", tensor));
  assert_ok(ek_sort(ek_default_exec(), alias));
  std::sort(numbers.begin(), numbers.end());
  assert_true(download(x) == numbers);
}

#define WITH_NUMBERS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
const CMUnitTest tests[] = {WITH_NUMBERS(maps_a_box),
                            WITH_NUMBERS(reduces),
                            WITH_NUMBERS(scans_in_a_graph),
                            WITH_NUMBERS(runs_teams),
                            WITH_NUMBERS(fills_containers),
                            WITH_NUMBERS(sorts_through_a_tensor),
                            cmocka_unit_test(ignores_a_constants_padding)};

} // namespace

EK_TEST_MAIN(tests)
