/* Runs on every back end. No build or shape that the tuner tries changes a bit, and a launch whose pins fail is right.
 * Under verify every build is compiled. Elsewhere this checks the kernels against their references. */
#include "base/settings.h"
#include "kernels/data.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

EK_KERNELS_BEGIN
#define ARRAYS ek_out(double, 2, c), ek_in(double, 2, a), ek_in(double, 2, b), ek_value(int, m)

/* Its products reach their sums in every way that a compiler might or might not fuse. */
EK_FOR(product, (i, j), ARRAYS) {
  double sum = 0, last = 1;
  for (int k = 0; k < m; k++) {
    const double term = ek_at(a, i, k) * ek_at(b, k, j);
    sum += ek_at(a, i, k) * ek_at(b, k, j) - last * 0.3 + term;
    last = term;
  }
  ek_at(c, i, j) = sum / m;
}

EK_FOR(sweep, (i), ARRAYS) {
  double beam = 1;
  for (int k = 0; k < m; k++) {
    if (ek_at(a, i, k) < 0.2) continue;
    ek_at(c, i, k) = beam = beam * ek_at(a, i, k) + ek_at(b, i, k);
  }
}

EK_FOR(stencil, (i, j), ARRAYS) {
  const double own = 0.7 * ek_at(a, i, j), next = 0.7 * ek_at(a, i + 1, j);
  ek_at(c, i, j) = own + next + ek_at(b, i, j + m % 3);
}

EK_FOR(waves, (i, j), ARRAYS) {
  float sum = 0;
  for (int k = 0; k < m % 8; k++) sum += sinf(0.37F * (float)k) * expf((float)ek_at(a, i, j)) / (float)m;
  ek_at(c, i, j) = sum + pow(1.1, m) * ek_at(b, i, j);
}

EK_FOR(decay, (i, j), ARRAYS, ek_value(double, step), ek_value(float, scale)) {
  const double kept = ek_exp(-step / 0.7) * ek_cos(1e3 * step), rest = ek_pow(scale, 1.3F) / sqrtf(scale);
  ek_at(c, i, j) = kept * ek_at(a, i, j) + ek_at(b, i, j) / step + rest * m;
}

/* A compiler that unrolls this loop computes exp2f itself. */
EK_FOR(fading, (i), ARRAYS) {
  float sum = 0;
  for (int k = 0; k < 16; k++) sum += exp2f(-0.37F * (float)k) * (float)ek_at(a, i, k) / (float)(m + k);
  ek_at(c, i, 0) = sum;
}

/* Each adds to the element of `c` that its indices number. */
EK_FOR(mark3, (i, j, k), ARRAYS) {
  for (int turn = 0; turn < m; turn++) ek_at(c, 45 * i + j, k) += ek_at(a, 45 * i + j, k);
}
EK_FOR(mark5, (i, j, k, l, n), ARRAYS) {
  const ek_index row = 45 * (7 * i + j) + 5 * k + l;
  ek_at(c, row, n) += m * ek_at(a, row, n);
}

EK_FOR(recount, (i), ek_inout(int, 1, counts), ek_in(int, 1, same), ek_out(double, 2, c)) {
  ek_atomic_add(&ek_at(counts, i), (int)i);
  ek_at(c, i, 0) = ek_at(same, i);
}

EK_REDUCE(norm, (i), (ek_sum(double, total)), ek_in(double, 2, a), ek_value(int, m)) {
  for (int k = 0; k < m; k++) *total += ek_at(a, i, k) * ek_at(a, i, k);
}

EK_TEAM_FOR(row_sums, team, ARRAYS) {
  double row;
  EK_THREAD_REDUCE(team, k, 0, m, sum, row) {
    row += ek_at(a, team.league_rank, k) * ek_at(b, 0, k);
  }
  if (!team.team_rank && !team.vector_rank) ek_at(c, team.league_rank, 0) = row;
}

EK_FOR(tally, (i, j), ek_inout(int, 1, counts), ek_scatter(double, 1, weights), ek_in(double, 2, a)) {
  const int bin = (int)(ek_at(a, i, j) * ek_at(a, i, j) * (double)counts.extent[0]);
  ek_atomic_sub(&ek_at(counts, bin), 3);
  ek_scatter_add(weights, (double)(i % 5), bin / 2);
}
EK_KERNELS_END

enum { N = 2311, M = 53, ELEMENTS = N * M, MOST_LAUNCHES = 400 };

typedef ek_view(double, 2) matrix;
static matrix a, b, c;
static double host_a[N][M], host_b[N][M];

static void fill(matrix *view, double host[N][M], uint64_t seed, ek_layout layout) {
  ek_test_rng rng = {seed};
  for (int k = 0; k < ELEMENTS; k++) host[k / M][k % M] = ek_test_real(&rng);
  matrix wrapped;
  assert_ok(ek_wrap(&wrapped, &host[0][0], EK_HOST, EK_RIGHT, N, M));
  assert_ok(ek_alloc_with(view, "data", EK_OPTIONS(.layout = layout), N, M));
  assert_ok(ek_copy(*view, wrapped));
}

static void allocate(ek_layout layout) {
  fill(&a, host_a, 1, layout), fill(&b, host_b, 2, layout);
  assert_ok(ek_alloc_like(&c, "c", NULL, a));
}

static int release(void **state) {
  (void)state;
  return ek_release(a, b, c);
}

/* The contests that this kernel has finished. */
static size_t contests(const char *kernel) {
  char pattern[1024];
  glob_t found = {0};
  snprintf(pattern, sizeof pattern, "%s/%s-*.tuning", ek_config.dump_dir, kernel);
  const size_t count = glob(pattern, 0, NULL, &found) ? 0 : found.gl_pathc;
  globfree(&found);
  return count;
}

static void result_of(double result[N][M], void (*launch)(int m), int m) {
  matrix wrapped;
  assert_ok(ek_wrap(&wrapped, &result[0][0], EK_HOST, EK_RIGHT, N, M));
  assert_ok(ek_fill(c, -1));
  launch(m);
  assert_ok(ek_copy(wrapped, c));
}

/* Launches until a contest has ended, and once more for its winner. Returns the result, which never changes. */
static double (*through_a_contest(const char *kernel, void (*launch)(int m), int m))[M] {
  static double untuned[N][M], tuned[N][M];
  ek_config.tune = ek_config.verify ? EK_TUNE_ALL : 0;
  result_of(untuned, launch, m);
  ek_config.tune = EK_TUNE_ALL;
  const size_t before = contests(kernel);
  for (int launches = 0, left = 2; left; launches++) {
    assert_true(launches < MOST_LAUNCHES);
    result_of(tuned, launch, m);
    assert_memory_equal(tuned, untuned, sizeof tuned);
    left -= !ek_test_on_gpu() || contests(kernel) > before;
  }
  return untuned;
}

static void assert_near(double got, double want, double tolerance) {
  if (!(fabs(got - want) <= tolerance * (1 + fabs(want)))) fail_msg("%.17g is not %.17g", got, want);
}

static ek_policy2 box(ek_index rows, ek_index columns) { return ek_range2(ek_default_exec(), 1, rows, 0, columns); }

static void launch_product(int m) { assert_ok(product(box(N, M), c, a, b, m)); }

static void check_product(int m) {
  double(*const got)[M] = through_a_contest("product", launch_product, m);
  for (int i = 1; i < N; i++)
    for (int j = 0; j < M; j++) {
      double sum = -0.3;
      for (int k = 0; k < m; k++) sum += (k + 1 < m ? 1.7 : 2) * host_a[i][k] * host_b[k][j];
      assert_near(got[i][j], sum / m, 1e-13);
    }
}

static void a_product_is_interleaved_and_its_length_may_change(void **state) {
  (void)state;
  allocate(EK_RIGHT);
  check_product(7);
  check_product(M);
}

static void a_product_is_interleaved_along_its_last_index(void **state) {
  (void)state;
  allocate(EK_LEFT);
  check_product(12);
}

static matrix columns_from(matrix view, int first) {
  matrix part;
  assert_ok(ek_slice(&part, view, EK_ALL, EK_SPAN(first, M)));
  return part;
}

static int shift;
static void launch_sweep(int m) {
  assert_ok(sweep(ek_range(ek_default_exec(), 3, N), c, columns_from(a, shift), columns_from(b, shift), m));
}

static void a_recurrence_may_skip_and_lose_its_alignment(void **state) {
  (void)state;
  allocate(EK_RIGHT);
  for (shift = 0; shift < 2; shift++) {
    double(*const got)[M] = through_a_contest("sweep", launch_sweep, 20);
    for (int i = 3; i < N; i++) {
      double beam = 1;
      for (int k = 0; k < 20; k++) {
        const bool skips = host_a[i][k + shift] < 0.2;
        if (!skips) beam = beam * host_a[i][k + shift] + host_b[i][k + shift];
        assert_near(got[i][k], skips ? -1 : beam, 1e-13);
      }
    }
  }
}

static void launch_stencil(int m) { assert_ok(stencil(box(N - 1, M - 2), c, a, b, m)); }

static void items_of_a_batch_share_products(void **state) {
  (void)state;
  allocate(EK_RIGHT);
  double(*const got)[M] = through_a_contest("stencil", launch_stencil, 5);
  for (int i = 1; i < N - 1; i++)
    for (int j = 0; j < M - 2; j++)
      assert_near(got[i][j], 0.7 * (host_a[i][j] + host_a[i + 1][j]) + host_b[i][j + 2], 1e-14);
}

static bool fast;
static void launch_waves(int m) { assert_ok(waves(ek_with(box(N, M), .fast_math = fast), c, a, b, m)); }

static void inexact_functions_keep_their_bits(void **state) {
  (void)state;
  allocate(EK_RIGHT);
  for (int pass = 0; pass < 2; pass++) {
    fast = pass;
    double(*const got)[M] = through_a_contest("waves", launch_waves, 13);
    const double sines = sin(0.37) + sin(0.74) + sin(1.11) + sin(1.48);
    for (int i = 1; i < N; i++)
      assert_near(got[i][7], sines * exp(host_a[i][7]) / 13 + pow(1.1, 13) * host_b[i][7], 1e-5);
  }
}

static void launch_fading(int m) { assert_ok(fading(ek_range(ek_default_exec(), 0, N), c, a, b, m)); }

static void inexact_functions_of_a_counter_keep_their_bits(void **state) {
  (void)state;
  allocate(EK_LEFT);
  double sum = 0;
  for (int k = 0; k < 16; k++) sum += exp2(-0.37 * k) * host_a[N - 1][k] / (3 + k);
  assert_near(through_a_contest("fading", launch_fading, 3)[N - 1][0], sum, 1e-6);
}

static void launch_mark3(int m) { assert_ok(mark3(ek_range3(ek_default_exec(), 0, 49, 0, 45, 0, M), c, a, b, m)); }
static void launch_mark5(int m) {
  assert_ok(mark5(ek_range5(ek_default_exec(), 0, 7, 0, 7, 0, 9, 0, 5, 0, M), c, a, b, m));
}

static void every_item_of_a_box_runs_once(void **state) {
  (void)state;
  allocate(EK_RIGHT);
  for (int pass = 0; pass < 2; pass++) {
    double(*const got)[M] = through_a_contest(pass ? "mark5" : "mark3", pass ? launch_mark5 : launch_mark3, 2);
    for (int k = 0; k < ELEMENTS; k++)
      assert_near(got[k / M][k % M], k / M < 49 * 45 ? 2 * host_a[k / M][k % M] - 1 : -1, 1e-15);
  }
}

static void launch_recount(int start) {
  ek_view(int, 1) counts;
  assert_ok(ek_alloc(&counts, "counts", ek_default_exec(), N));
  assert_ok(ek_fill(counts, start));
  assert_ok(recount(ek_range(ek_default_exec(), 0, N), counts, counts, c));
  assert_ok(ek_release(counts));
}

static void counters_that_another_view_shows_are_not_private(void **state) {
  (void)state;
  allocate(EK_RIGHT);
  double(*const got)[M] = through_a_contest("recount", launch_recount, 4);
  for (int i = 0; i < N; i++) assert_same(got[i][0], 4 + i);
}

static double step;
static void launch_decay(int m) { assert_ok(decay(box(N, M), c, a, b, m, step, 1.9F)); }

static void reals_are_compiled_in_until_they_change(void **state) {
  (void)state;
  static double untuned[N][M], tuned[N][M];
  allocate(EK_RIGHT);
  step = 0.3;
  through_a_contest("decay", launch_decay, 2);
  step = 0.4;
  ek_config.tune = 0;
  result_of(untuned, launch_decay, 2);
  ek_config.tune = EK_TUNE_ALL;
  for (int launch = 0; launch < 3; launch++) {
    result_of(tuned, launch_decay, 2);
    assert_memory_equal(tuned, untuned, sizeof tuned);
  }
  const double kept = exp(-0.4 / 0.7) * cos(400);
  for (int i = 1; i < N; i++)
    assert_near(tuned[i][5], kept * host_a[i][5] + host_b[i][5] / 0.4 + 2 * pow(1.9, 0.8), 1e-6);
}

static void launch_norm(int m) {
  double total = 0;
  assert_ok(norm(ek_range(ek_default_exec(), 0, N), &total, a, m));
  assert_ok(ek_fill(c, total));
}

static void launch_row_sums(int m) {
  assert_ok(row_sums(ek_teams(ek_default_exec(), N, EK_AUTO, EK_AUTO), c, a, b, m));
}

static void reductions_keep_their_trees(void **state) {
  (void)state;
  allocate(EK_RIGHT);
  double total = 0, row = 0;
  for (int k = 0; k < ELEMENTS; k++) total += host_a[k / M][k % M] * host_a[k / M][k % M];
  for (int k = 0; k < M; k++) row += host_a[N - 1][k] * host_b[0][k];
  assert_near(through_a_contest("norm", launch_norm, M)[0][0], total, 1e-12);
  assert_near(through_a_contest("row_sums", launch_row_sums, M)[N - 1][0], row, 1e-13);
}

/* The counts are every second element of a view, and the weights a column of `c`. */
static void launch_tally(int bins) {
  ek_view(int, 1) all, counts;
  ek_view(double, 1) weights, copied;
  assert_ok(ek_alloc(&all, "all", ek_default_exec(), 2 * bins));
  assert_ok(ek_fill(all, 7));
  assert_ok(ek_slice(&counts, all, EK_STEP(1, 2 * bins, 2)));
  assert_ok(ek_slice(&weights, c, EK_SPAN(0, bins), EK_INDEX(0)));
  assert_ok(tally(box(N, M), counts, weights, a));
  int got[2 * N];
  double as_reals[2 * N];
  download(got, all);
  for (int k = 0; k < 2 * bins; k++) as_reals[k] = got[k];
  assert_ok(ek_wrap(&copied, as_reals, EK_HOST, EK_RIGHT, 2 * bins));
  assert_ok(ek_slice(&weights, c, EK_SPAN(0, 2 * bins), EK_INDEX(1)));
  assert_ok(ek_copy(weights, copied));
  assert_ok(ek_release(all));
}

static void counters_may_be_private_and_may_grow(void **state) {
  (void)state;
  allocate(EK_LEFT);
  for (int bins = 100; bins <= 1000; bins *= 10) {
    double counts[1000] = {0}, weights[1000] = {0};
    for (int k = M; k < ELEMENTS; k++) {
      const int bin = (int)(host_a[k / M][k % M] * host_a[k / M][k % M] * bins);
      counts[bin] -= 3, weights[bin / 2] += k / M % 5;
    }
    double(*const got)[M] = through_a_contest("tally", launch_tally, bins);
    for (int k = 0; k < bins; k++) {
      assert_same(got[k][0], weights[k] - 1);
      assert_same(got[2 * k][1], 7);
      assert_same(got[2 * k + 1][1], 7 + counts[k]);
    }
  }
}

/* With the default setting, and a kernel that is long enough to be tuned. It prints the contests that ended. */
EK_TEST_CHILD(runs_until_tuned) {
  enum { GIVE_UP_S = 40, SIDE = 400 };
  ek_init(NULL, NULL);
  ek_exec *const exec = ek_default_exec();
  ek_alloc(&a, "a", exec, SIDE, SIDE), ek_alloc(&b, "b", exec, SIDE, SIDE), ek_alloc(&c, "c", exec, SIDE, SIDE);
  const double patience = getenv("BRIEFLY") ? 1 : GIVE_UP_S;
  const size_t before = contests("product");
  for (const double began = ek_seconds(); contests("product") == before && ek_seconds() < began + patience;) {
    for (int k = 0; k < 20; k++) product(box(SIDE, SIDE), c, a, b, SIDE);
    ek_fence(exec);
  }
  printf("%zu contests\n", contests("product") - before);
  release(NULL);
  return ek_finalize();
}

static void a_hot_kernel_tunes_itself_once(void **state) {
  (void)state;
  allocate(EK_RIGHT);
  if (!ek_test_backend_is("cuda")) skip(); /* a CPU may stand in for the others, and takes minutes */
  char cache[1024], dump[1024];
  snprintf(cache, sizeof cache, "EINKORN_CACHE_DIR=%s", ek_test_path("own-cache"));
  snprintf(dump, sizeof dump, "EINKORN_DUMP_DIR=%s", ek_test_path("first"));
  ek_test_outcome run =
      ek_test_run_child("runs_until_tuned", cache, dump, "EINKORN_TUNE=off", "BRIEFLY=1", "EINKORN_PROFILE=1", NULL);
  assert_contains(run.out, "0 contests");
  assert_null(strstr(run.err, " tuned "));
  run = ek_test_run_child("runs_until_tuned", cache, dump, NULL);
  assert_contains(run.out, "1 contests");
  snprintf(dump, sizeof dump, "EINKORN_DUMP_DIR=%s", ek_test_path("second"));
  run = ek_test_run_child("runs_until_tuned", cache, dump, "BRIEFLY=1", NULL);
  assert_contains(run.out, "0 contests");
  assert_int_equal(run.status, 0);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_teardown(a_product_is_interleaved_and_its_length_may_change, release),
    cmocka_unit_test_teardown(a_product_is_interleaved_along_its_last_index, release),
    cmocka_unit_test_teardown(a_recurrence_may_skip_and_lose_its_alignment, release),
    cmocka_unit_test_teardown(items_of_a_batch_share_products, release),
    cmocka_unit_test_teardown(inexact_functions_keep_their_bits, release),
    cmocka_unit_test_teardown(inexact_functions_of_a_counter_keep_their_bits, release),
    cmocka_unit_test_teardown(every_item_of_a_box_runs_once, release),
    cmocka_unit_test_teardown(counters_that_another_view_shows_are_not_private, release),
    cmocka_unit_test_teardown(reals_are_compiled_in_until_they_change, release),
    cmocka_unit_test_teardown(reductions_keep_their_trees, release),
    cmocka_unit_test_teardown(counters_may_be_private_and_may_grow, release),
    cmocka_unit_test_teardown(a_hot_kernel_tunes_itself_once, release),
};

/* A cached choice would spare the contests. */
int main(int argc, char **argv) {
  ek_test_begin(argc, argv);
  if (ek_test_on_gpu()) setenv("EINKORN_CACHE_DIR", ek_test_path("cache"), 1);
  setenv("EINKORN_DUMP_DIR", ek_test_path("dump"), 1);
  ek_test_require(ek_init(NULL, NULL));
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  return ek_test_end(failures, ek_finalize());
}
