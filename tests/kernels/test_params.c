/* Runs on every back end. Each kind of parameter, and the launches that they make the library refuse. */
#include "data.h"

EK_KERNELS_BEGIN

typedef double real;
typedef struct particle {
  char kind;
  double mass;
  float at[3];
} particle;
EK_VIEW_TYPES(particle)
typedef ek_view(double, 1) column;
EK_VIEW_TYPES(column)

EK_GLOBAL(double, dt)
EK_GLOBAL(particle, probe)
static double scaled(double x) { return x * dt + probe.mass; }

EK_STRUCT(fields, ek_inout(real, 1, u), ek_inout(real, 1, unused), ek_value(int, offset))
EK_STRUCT(mesh, ek_struct(fields, now), ek_in(real, 1, weight), ek_constant(int, factor))

EK_FOR(advance, (i), ek_struct(mesh, m)) { ek_at(m.now.u, i) += m.factor * ek_at(m.weight, i) + m.now.offset; }
EK_REDUCE(inspect, (i), (ek_sum(real, sum)), ek_struct_in(mesh, m)) { *sum += ek_at(m.now.u, i); }

/* Names that a careless macro, or C++, would claim. */
EK_REDUCE(names, (index), (ek_sum(double, result)), ek_value(char, a), ek_value(particle, count),
          ek_constant(double, new), ek_constant(bool, args), ek_value(int, exec)) {
  *result += (double)index + a + count.mass * count.at[2] + (args ? new : -new) + exec;
}

EK_FOR(through_pointers, (i), ek_pointer(double, to), ek_pointer(const double, from)) {
  to[i] = from ? 2 * from[i] : (double)i;
}
EK_FOR(stamp, (i), ek_out(double, 1, v), ek_value(ek_index, at)) { ek_at(v, at) = scaled((double)(at + i)); }
EK_FOR(weigh, (i), ek_inout(particle, 1, p)) { ek_at(p, i).mass = ek_at(p, i).at[1] + (float)ek_at(p, i).kind; }
EK_REDUCE(nested_views, (i), (ek_sum(double, sum)), ek_in(column, 1, columns)) { *sum += ek_at(ek_at(columns, i), i); }

EK_FOR(widen, (i), ek_out(long long, 1, wide), ek_in(unsigned char, 1, bytes), ek_in(unsigned int, 1, words)) {
  ek_view(long long, 0) one;
  if (ek_slice(&one, wide, EK_INDEX(i)) == EK_OK) ek_scalar(one) = ek_at(bytes, i) * (long long)ek_at(words, i) + i;
}

#define EIGHT(p)                                                                                           \
  ek_value(int, p##0), ek_value(int, p##1), ek_value(int, p##2), ek_value(int, p##3), ek_value(int, p##4), \
      ek_value(int, p##5), ek_value(int, p##6), ek_value(int, p##7)
EK_REDUCE(thirty_two, (i), (ek_sum(int, sum)), EIGHT(a), EIGHT(b), EIGHT(c), EIGHT(d)) {
  *sum += a0 + 10 * b3 + 100 * c5 + 1000 * d7;
}

#define VIEWS(p)                                                                                                \
  ek_out(int, 3, p##0), ek_out(int, 3, p##1), ek_out(int, 3, p##2), ek_out(int, 3, p##3), ek_out(int, 3, p##4), \
      ek_out(int, 3, p##5), ek_out(int, 3, p##6), ek_out(int, 3, p##7)
EK_STRUCT(crowd, VIEWS(a), VIEWS(b), VIEWS(c), VIEWS(d), VIEWS(e), VIEWS(f), VIEWS(g), VIEWS(h))
EK_FOR(last_of_many, (i), ek_struct(crowd, c)) { ek_at(c.h7, 0, 1, i) = (int)(i + 1 + c.a0.extent[0]); }

EK_FOR(flat_with_scratch, (i), ek_scratch(int, 1, s)) {}

EK_KERNELS_END

static double sum_of(ek_const_view(real, 1) host) {
  double sum = 0;
  for (ek_index i = 0; i < host.extent[0]; i++) sum += ek_at(host, i);
  return sum;
}

static void element_types_may_have_several_words(void **state) {
  (void)state;
  ek_exec *exec = ek_default_exec();
  ek_view(long long, 1) wide;
  ek_view(uint8_t, 1) bytes;
  ek_view(unsigned, 1) words;
  assert_ok(ek_alloc(&wide, "wide", exec, 5));
  assert_ok(ek_alloc(&bytes, "bytes", exec, 5));
  assert_ok(ek_alloc(&words, "words", exec, 5));
  assert_ok(ek_fill(bytes, 200));
  assert_ok(ek_fill(words, 4000000000U));
  assert_ok(widen(ek_range(exec, 0, 5), wide, bytes, words));
  long long last;
  assert_ok(ek_get(&last, wide, 4));
  assert_int_equal(last, 200 * 4000000000LL + 4);
  assert_ok(ek_release(wide, bytes, words));
}

static void bundles_nest_and_may_have_empty_members(void **state) {
  (void)state;
  enum { COUNT = 1001 };
  double *const values = whole_numbers(1, COUNT, -50, 50), sum = 0;
  ek_view(double, 1) weight, host;
  upload(&weight, values, COUNT);
  assert_ok(ek_wrap(&host, values, EK_HOST, EK_RIGHT, COUNT));
  mesh m = {.now.offset = 2, .weight = ek_const(weight), .factor = 3};
  assert_ok(ek_alloc(&m.now.u, "u", ek_default_exec(), COUNT));
  const ek_policy1 range = ek_range(ek_default_exec(), 0, COUNT);
  assert_ok(advance(range, m));
  m.factor = -7;
  assert_ok(advance(range, m));
  assert_ok(inspect(range, &sum, m));
  assert_same(sum, -4 * sum_of(host) + 4 * COUNT);
  assert_ok(ek_release(weight));
  assert_fails(advance(range, m), EK_ERROR_STALE, "its argument m.weight");
  assert_ok(ek_release(m.now.u));
  free(values);

  if (ek_test_backend_is("opencl")) return; /* whose kernels take fewer bytes */
  static crowd c;
  int got = 0;
  assert_ok(ek_alloc(&c.h7, "h7", range.exec, 1, 2, 5));
  assert_ok(last_of_many(ek_range(range.exec, 0, 5), c));
  assert_ok(ek_get(&got, c.h7, 0, 1, 3));
  assert_int_equal(got, 4);
  assert_ok(ek_release(c.h7));
}

static void values_and_constants_arrive(void **state) {
  (void)state;
  const particle p = {'p', 1.5, {1, 2, 4}};
  const ek_policy1 range = ek_range(ek_default_exec(), 0, 10);
  for (int round = 0; round < 4; round++) {
    double result = 0;
    assert_ok(names(range, &result, 3, p, 0.25 * (round % 3), round % 3 != 1, round));
    assert_same(result, 45 + 10 * (3 + 6 + (round % 3 != 1 ? 0.25 : -0.25) * (round % 3) + round));
  }
  int sum = 0;
  assert_ok(thirty_two(range, &sum, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0,
                       0, 0, 0, 4));
  assert_int_equal(sum, 43210);
}

static void each_launch_takes_the_globals_with_it(void **state) {
  (void)state;
  ek_view(double, 1) v;
  assert_ok(ek_alloc(&v, "v", ek_default_exec(), 20));
  for (int k = 0; k < 20; k++) {
    dt = k + 0.5, probe.mass = -k;
    assert_ok(stamp(ek_range(ek_default_exec(), 0, 1), v, k));
  }
  dt = 1000;
  double got[20];
  download(got, v);
  for (int k = 0; k < 20; k++) assert_same(got[k], k * (k + 0.5) - k);
  assert_same(dt, 1000);
  assert_ok(ek_release(v));
}

static void views_hold_structs_and_views(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  particle particles[50];
  for (int i = 0; i < 50; i++) particles[i] = (particle){(char)i, 0, {0, (float)i * 0.5F, 0}};
  ek_view(particle, 1) p;
  upload(&p, particles, 50);
  assert_ok(weigh(ek_range(exec, 0, 50), p));
  download(particles, p);
  for (int i = 0; i < 50; i++) assert_same(particles[i].mass, 1.5 * i);

  column inner[3];
  for (int k = 0; k < 3; k++) {
    double values[3] = {k + 1, 10 * (k + 1), 100 * (k + 1)};
    upload(&inner[k], values, 3);
  }
  ek_view(column, 1) columns;
  upload(&columns, inner, 3);
  double sum = 0;
  assert_ok(nested_views(ek_range(exec, 0, 3), &sum, columns));
  assert_same(sum, 321);
  assert_ok(ek_release(p, columns, inner[0], inner[1], inner[2]));
}

static void pointers_are_checked_against_the_space(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  double *const first = ek_malloc(exec, EK_DEFAULT_SPACE, 80, "first");
  double *const second = ek_malloc(exec, EK_PINNED, 80, "second");
  assert_ok(through_pointers(ek_range(exec, 0, 10), first, NULL));
  assert_ok(through_pointers(ek_range(exec, 0, 9), second, first + 1));
  assert_ok(ek_fence(exec));
  for (int i = 0; i < 9; i++) assert_same(second[i], 2 * (i + 1));
  if (ek_exec_is_device(exec)) {
    double local[10];
    assert_fails(through_pointers(ek_range(exec, 0, 10), local, NULL), EK_ERROR_SPACE,
                 "argument to points to host memory");
    assert_fails(through_pointers(ek_range(ek_host_exec(), 0, 10), local, first), EK_ERROR_SPACE, "argument from");
  }
  assert_ok(ek_free(first));
  assert_ok(ek_free(second));
}

static void refuses_views_that_are_missing_or_out_of_reach(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ek_view(double, 1) never = {0}, host, own;
  assert_ok(ek_alloc(&host, "weights", ek_host_exec(), 4));
  assert_ok(ek_alloc(&own, "own", exec, 4));
  assert_fails(stamp(ek_range(exec, 0, 1), never, 0), EK_ERROR_ARGUMENT, "never allocated");
  assert_fails(flat_with_scratch(ek_range(exec, 0, 1), ek_shape(1)), EK_ERROR_ARGUMENT, "team kernel");
  if (ek_exec_is_device(exec)) {
    assert_fails(stamp(ek_range(exec, 0, 1), host, 0), EK_ERROR_SPACE,
                 "its argument v (view \"weights\") is in host memory");
    assert_fails(stamp(ek_range(ek_host_exec(), 0, 1), own, 0), EK_ERROR_SPACE, ek_exec_name(exec));
  }
  assert_ok(ek_release(host, own));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(bundles_nest_and_may_have_empty_members),
    cmocka_unit_test(element_types_may_have_several_words),
    cmocka_unit_test(values_and_constants_arrive),
    cmocka_unit_test(each_launch_takes_the_globals_with_it),
    cmocka_unit_test(views_hold_structs_and_views),
    cmocka_unit_test(pointers_are_checked_against_the_space),
    cmocka_unit_test(refuses_views_that_are_missing_or_out_of_reach),
};
EK_TEST_MAIN(tests)
