/* The `simd` setting caps the loops that run, and no result depends on it. */
#include "kernels/data.h"
#include "runtime/plan.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static double limit(double left, double right) { return left * right <= 0 ? 0 : 2 * left * right / (left + right); }

EK_FOR(flux, (int j, int i), ek_out(double, 2, f), ek_in(double, 2, q)) {
  const double here = ek_at(q, j, i), jump = ek_at(q, j, i + 1) - here;
  ek_at(f, j, i) = here > 0 ? here * 0.3 + limit(here - ek_at(q, j, i - 1), jump) : exp(here) * sin(9 * jump) + jump;
}
EK_FOR(columns, (i), ek_inout(double, 2, f), ek_in(double, 2, q), ek_value(int, n)) {
  for (int k = 1; k < n; k++) ek_at(f, i, k) += ek_at(f, i, k - 1) * ek_at(q, i, k);
}
EK_FOR(rotate, (i), ek_inout(double, 1, z), ek_in(double, 1, w)) {
  const double re = ek_at(z, 2 * i), im = ek_at(z, 2 * i + 1);
  ek_at(z, 2 * i) = re * ek_at(w, 2 * i) - im * ek_at(w, 2 * i + 1);
  ek_at(z, 2 * i + 1) = re * ek_at(w, 2 * i + 1) + im * ek_at(w, 2 * i);
}
EK_FOR(multiply, (i), ek_inout(ek_complex_double, 1, z), ek_in(ek_complex_double, 1, w)) {
  ek_at(z, i) = ek_at(z, i) * ek_at(w, i) + ek_at(w, i);
}
EK_REDUCE(dot, (j, i), (ek_sum(double, total), ek_sum(float, rough)), ek_in(double, 2, f), ek_in(double, 2, q)) {
  *total += ek_at(f, j, i) * ek_at(q, j, i);
  *rough += logf((float)ek_at(q, j, i) + 2);
}
EK_TEAM_REDUCE(row_norms, team, (ek_sum(double, total)), ek_in(double, 2, f), ek_value(int, n)) {
  double sum;
  EK_VECTOR_REDUCE(team, k, 0, n, sum, sum) sum += ek_at(f, team.league_rank, k) / 3;
  *total += sin(1e6 * sum);
}
EK_SCAN(running, (i), (ek_sum(double, sum)), final, ek_inout(double, 1, z)) {
  *sum += ek_at(z, i) * 0.7;
  if (final) ek_at(z, i) = *sum;
}

enum { N = 131, SIZE = N * N };

static void print_digest(const char *what, const double *values, int count) {
  uint64_t digest = 0;
  for (int k = 0; k < count; k++) digest = (digest ^ digest >> 29 ^ ek_double_to_bits(values[k])) * 0x9e3779b97f4a7c15U;
  printf("%s %lx\n", what, digest);
}

/* Prints the loops that were chosen, and then a digest of each kernel's results. */
EK_TEST_CHILD(computes) {
  static _Alignas(16) double first[SIZE], second[SIZE];
  ek_init(NULL, NULL);
  ek_exec *const exec = ek_default_exec();
  ek_test_rng rng = {7};
  for (int k = 0; k < SIZE; k++) second[k] = 2 * ek_test_real(&rng) - 1;

  ek_view(double, 2) f, q;
  for (int layouts = 0; layouts < 3; layouts++) {
    ek_wrap(&f, first, EK_HOST, layouts ? EK_LEFT : EK_RIGHT, N, N);
    ek_wrap(&q, second, EK_HOST, layouts == 1 ? EK_LEFT : EK_RIGHT, N, N);
    flux(ek_range2(exec, 0, N, 1, N - 1), f, q);
    if (!layouts) puts(ek_plans()->simd);
    print_digest("flux", first, SIZE);
    columns(ek_range(exec, 0, N), f, q, N);
    print_digest("columns", first, SIZE);
    double total = 0;
    float rough = 0;
    dot(ek_range2(exec, 0, N, 0, N), &total, &rough, f, q);
    printf("dot %a %a\n", total, rough);
    row_norms(ek_teams(exec, N, 1, 1), &total, f, N);
    printf("row_norms %a\n", total);
  }

  ek_view(double, 1) z, w;
  ek_wrap(&z, first, EK_HOST, EK_RIGHT, SIZE);
  ek_wrap(&w, second, EK_HOST, EK_RIGHT, SIZE);
  rotate(ek_range(exec, 0, SIZE / 2), z, w);
  print_digest("rotate", first, SIZE);
  ek_view(ek_complex_double, 1) u, v;
  ek_wrap(&u, (ek_complex_double *)first, EK_HOST, EK_RIGHT, SIZE / 2);
  ek_wrap(&v, (ek_complex_double *)second, EK_HOST, EK_RIGHT, SIZE / 2);
  multiply(ek_range(exec, 0, SIZE / 2), u, v);
  print_digest("multiply", first, SIZE);
  running(ek_range(exec, 0, SIZE), NULL, z);
  print_digest("running", first, SIZE);
  return ek_finalize();
}

/* The loops that the setting should give, on this CPU and with this file's flags. */
static const char *widest(const char *cap) {
#if defined(__x86_64__) && !defined(__AVX512F__)
  if (strcmp(cap, "baseline") == 0) return cap;
  if (strcmp(cap, "avx2") != 0 && __builtin_cpu_supports("avx512vl")) return "avx512";
#ifndef __AVX2__
  if (__builtin_cpu_supports("avx2")) return "avx2";
#endif
#endif
  (void)cap;
  return "baseline";
}

static void every_cap_gives_the_same_bits(void **state) {
  (void)state;
  static const char *const caps[] = {"baseline", "avx2", "avx512", "auto"};
  static ek_test_outcome outcomes[COUNT_OF(caps)];
  for (int k = 0; k < COUNT_OF(caps); k++) {
    char setting[32];
    snprintf(setting, sizeof setting, "EINKORN_SIMD=%s", caps[k]);
    outcomes[k] =
        ek_test_run_child("computes", setting, k % 2 ? "EINKORN_BACKEND=threads" : "EINKORN_BACKEND=serial", NULL);
    assert_int_equal(outcomes[k].status, 0);
    assert_contains(outcomes[k].out, widest(caps[k]));
    assert_string_equal(strchr(outcomes[k].out, '\n'), strchr(outcomes[0].out, '\n'));
  }
}

static void an_unknown_cap_is_refused(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("computes", "EINKORN_SIMD=avx5", NULL);
  assert_int_not_equal(outcome.status, 0);
  assert_contains(outcome.err, "it takes auto, avx512, avx2 or baseline");
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(every_cap_gives_the_same_bits),
                                          cmocka_unit_test(an_unknown_cap_is_refused)};
EK_TEST_MAIN_PLAIN(tests)
