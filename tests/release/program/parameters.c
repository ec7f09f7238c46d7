/* Values, constants, pointers, bundles, dual views, globals, and the parameters of comparisons and predicates. */
#include "program.h"
#include "shared.h"

EK_KERNELS_BEGIN

typedef struct polynomial {
  int c[3];
} polynomial;
EK_GLOBAL(polynomial, curve)

EK_STRUCT(samples, ek_in(int, 1, x), ek_in(int, 1, absent), ek_value(char, sign))
EK_STRUCT(problem, ek_struct_in(samples, in), ek_inout(long, 1, y), ek_constant(int, degree))

EK_FOR(evaluate, (i), ek_struct(problem, p), ek_value(polynomial, more), ek_constant(bool, doubled),
       ek_pointer(long, raw)) {
  long value = 0;
  for (int k = p.degree; k >= 0; k--) value = value * ek_at(p.in.x, i) + curve.c[k] + more.c[k];
  raw[i] = p.in.absent.data ? 0 : shifted(value);
  ek_at(p.y, i) += (doubled ? 2 : 1) * p.in.sign * value;
}

EK_COMPARISON(by_remainder, int, (a, b), ek_value(int, modulus)) { return a % modulus < b % modulus; }
EK_PREDICATE(is_above, int, x, ek_value(int, floor)) { return x > floor; }

EK_KERNELS_END

static void every_kind_of_argument_arrives(void **state) {
  (void)state;
  problem p = {.in = {.x = ek_const(input), .sign = 3}, .degree = 2};
  ek_view(long, 1) y, wrapped;
  ek_alloc_dual(&p.y, "y", exec, N);
  ek_host_access(&y, p.y, EK_WRITE);
  for (int i = 0; i < N; i++) y.data[i] = i;
  long *const raw = ek_malloc(exec, EK_DEFAULT_SPACE, N * sizeof(long), "raw");

  curve = (polynomial){{1, 2, 3}}, shift = 17;
  evaluate(ek_range(exec, 0, N), p, (polynomial){{10, 20, 30}}, true, raw);
  curve = (polynomial){{0}}, shift = 0;

  static long got[N];
  ek_wrap(&wrapped, raw, EK_DEFAULT_SPACE, EK_RIGHT, N);
  DOWNLOAD(long, got, wrapped);
  ek_host_access(&y, p.y, EK_READ);
  for (int i = 0; i < N; i++) {
    const long x = numbers[i], value = 11 + 22 * x + 33 * x * x;
    assert_int_equal(got[i], value + 17);
    assert_int_equal(y.data[i], i + 6 * value);
  }
  ek_free(raw);
}

static void a_shared_library_sees_the_programs_global(void **state) {
  (void)state;
  shift = 5;
  assert_int_equal(library_sum_shifted(100), 4950 + 500);
}

static void callbacks_take_parameters(void **state) {
  (void)state;
  static int got[N];
  ek_view(int, 1) chosen, front;
  ek_index count = 0, at = 0;
  ek_alloc(&chosen, "chosen", exec, N);
  ek_copy_if(exec, &count, chosen, input, is_above, 600);
  ek_slice(&front, chosen, EK_SPAN(0, count));
  ek_sort_with(exec, front, by_remainder, 13);
  DOWNLOAD(int, got, front);
  for (int remainder = 0; remainder < 13; remainder++)
    for (int i = 0; i < N; i++)
      if (numbers[i] > 600 && numbers[i] % 13 == remainder) assert_int_equal(got[at++], numbers[i]);
  assert_int_equal(at, count);
}

int test_parameters(void) {
  const struct CMUnitTest parameters[] = {cmocka_unit_test(every_kind_of_argument_arrives),
                                          cmocka_unit_test(a_shared_library_sees_the_programs_global),
                                          cmocka_unit_test(callbacks_take_parameters)};
  return cmocka_run_group_tests(parameters, NULL, NULL);
}
