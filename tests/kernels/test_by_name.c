/* Listing kernels, and launching them by name. Runs on every back end. */
#define EK_BY_NAME
#include "support.h"

#include <dlfcn.h>
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN
EK_STRUCT(terms, ek_inout(double, 2, x), ek_value(short, shift), ek_in(int, 1, unused))

EK_REDUCE(shifted, (i, j), (ek_minloc(float, least), ek_sum_array(int, rows), ek_minmax(short, span)),
          ek_out(double, 2, y), ek_struct_in(terms, t), ek_pointer(const float, weight), ek_bitset_in(skip)) {
  if (ek_bitset_test(skip, j)) return;
  ek_at(y, i, j) = ek_at(t.x, i, j) + t.shift + (weight ? *weight : 0);
  ek_keep_min(least, (float)ek_at(y, i, j), j);
  ek_keep_bounds(span, (short)j);
  rows[i]++;
}

EK_TEAM_REDUCE(count_own, team, (ek_sum(int, strangers), ek_max(ek_index, last)), ek_scratch(int, 1, own)) {
  ek_at(own, 2) = team.team_rank;
  ek_barrier(team);
  *strangers += ek_at(own, 2) != team.team_rank;
  if (team.league_rank > *last) *last = team.league_rank;
}

EK_FOR(add_next, (i), ek_inout(double, 1, y), ek_in(double, 1, x), ek_value(int, step)) {
  ek_at(y, i) += ek_at(x, i + step);
}
EK_KERNELS_END

static const ek_any_kernel *find(const char *name) {
  const ek_any_kernel *kernel = NULL;
  assert_ok(ek_kernel_find(&kernel, name, NULL));
  return kernel;
}

static void kernels_are_listed_with_their_parameters(void **state) {
  (void)state;
  const ek_any_kernel *all[3] = {NULL};
  int count = 0;
  void *const program = dlopen(NULL, RTLD_NOW), *const other = dlopen("libm.so.6", RTLD_NOW);
  assert_ok(ek_kernel_list(all, 2, &count, program));
  assert_true(count == 4 && all[1] && !all[2]);
  assert_ok(ek_kernel_list(NULL, 0, &count, other));
  assert_int_equal(count, 0);
  assert_fails(ek_kernel_find(all, "shifted", other), EK_ERROR_ARGUMENT, "no kernel 'shifted' in that library");
  dlclose(program), dlclose(other);

  static const ek_parameter expected[] = {
      {"least", EK_LOC_PARAMETER, EK_TYPE_FLOAT, 16, 8, 0, false, {0}},
      {"rows", EK_ARRAY_PARAMETER, EK_TYPE_INT32, 4, 4, 0, false, {0}},
      {"span", EK_BOUNDS_PARAMETER, EK_TYPE_INT16, 4, 2, 0, false, {0}},
      {"y", EK_VIEW_PARAMETER, EK_TYPE_DOUBLE, 8, 8, 2, false, {0}},
      {"t.x", EK_VIEW_PARAMETER, EK_TYPE_DOUBLE, 8, 8, 2, true, {0}},
      {"t.shift", EK_VALUE_PARAMETER, EK_TYPE_INT16, 2, 2, 0, false, {0}},
      {"t.unused", EK_VIEW_PARAMETER, EK_TYPE_INT32, 4, 4, 1, true, {0}},
      {"weight", EK_POINTER_PARAMETER, EK_TYPE_FLOAT, 4, 4, 0, true, {0}},
      {"skip", EK_VALUE_PARAMETER, EK_TYPE_OTHER, sizeof(ek_bitset), 8, 0, false, {0}},
  };
  const ek_any_kernel *const kernel = find("shifted");
  assert_true(kernel->indices == 2 && kernel->parameter_count == 9 && find("count_own")->indices == 0);
  assert_string_equal(kernel->file, __FILE__);
  for (int k = 0; k < 9; k++) {
    const ek_parameter *const got = &kernel->parameters[k], *const want = &expected[k];
    assert_string_equal(got->name, want->name);
    assert_true(got->kind == want->kind && got->type == want->type && got->element_size == want->element_size);
    assert_true(got->alignment == want->alignment && got->rank == want->rank && got->read_only == want->read_only);
  }
}

static void every_kind_of_argument_arrives(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  double values[2][3] = {{5, -9, 4}, {8, 1, 6}}, got[2][3];
  ek_view(double, 2) host, x, y;
  ek_view(int, 1) rows;
  ek_bitset skip;
  assert_ok(ek_scope_begin());
  assert_ok(ek_wrap(&host, &values[0][0], EK_HOST, EK_RIGHT, 2, 3));
  assert_ok(ek_alloc_with(&x, "x", EK_OPTIONS(.begin = {0, 10}), 2, 3));
  assert_ok(ek_alloc_with(&y, "y", EK_OPTIONS(.layout = EK_LEFT, .begin = {0, 10}), 2, 3));
  assert_ok(ek_alloc(&rows, "rows", exec, 2));
  assert_ok(ek_bitset_alloc(&skip, "skip", exec, 13));
  assert_ok(ek_copy(x, host));

  ek_loc(float) least;
  ek_bounds(short) span;
  short shift = 100;
  const ek_any_view any_x = ek_any(ek_const(x)), any_y = ek_any(y), any_rows = ek_any(rows);
  const ek_argument arguments[] = {{.data = &least, .size = sizeof least},
                                   {.view = &any_rows},
                                   {.data = &span, .size = sizeof span},
                                   {.view = &any_y},
                                   {.view = &any_x},
                                   {.data = &shift, .size = sizeof shift},
                                   {.view = NULL},
                                   {.data = NULL},
                                   {.data = &skip, .size = sizeof skip}};
  assert_ok(
      ek_kernel_launch(find("shifted"), &(ek_any_policy){.exec = exec, .lo = {0, 11}, .hi = {2, 13}}, arguments, 9));
  assert_true(least.value == 91 && least.index == 11 && span.low == 11 && span.high == 12);
  int in_row = 0;
  assert_ok(ek_get(&in_row, rows, 1));
  assert_int_equal(in_row, 2);
  assert_ok(ek_wrap(&host, &got[0][0], EK_HOST, EK_RIGHT, 2, 3));
  assert_ok(ek_copy(host, y));
  assert_memory_equal(got, ((double[2][3]){{0, 91, 104}, {0, 101, 106}}), sizeof got);
  assert_ok(ek_scope_end());
}

static void teams_get_their_scratch(void **state) {
  (void)state;
  int strangers = -1;
  ek_index last = -1, extent = 3;
  ek_any_view shape = ek_any_shape(EK_TYPE_OTHER, 0, 1, &extent);
  const ek_argument arguments[] = {{.data = &strangers, .size = sizeof strangers},
                                   {.data = &last, .size = sizeof last},
                                   {&shape, .per_thread = true}};
  const ek_any_policy teams = {.exec = ek_default_exec(), .hi = {7}, .team_size = 4};
  assert_ok(ek_kernel_launch(find("count_own"), &teams, arguments, 3));
  assert_true(strangers == 0 && last == 6);
  shape.extent[0] = 2;
  assert_fails(ek_kernel_launch(find("count_own"), &teams, arguments, 3), EK_ERROR_BOUNDS,
               "index 2 in dimension 0 of own");
}

static void wrong_arguments_are_refused(void **state) {
  (void)state;
  double values[4] = {1, 2, 3, 4}, sums[3] = {0};
  ek_view(double, 1) x, y;
  assert_ok(ek_wrap(&x, values, EK_HOST, EK_RIGHT, 4));
  assert_ok(ek_wrap(&y, sums, EK_HOST, EK_RIGHT, 3));
  const ek_any_view any_x = ek_any(x);
  const ek_any_kernel *const kernel = find("add_next");

#define assert_launch(change, status, words)                                                              \
  {                                                                                                       \
    int step = 1, count = 3;                                                                              \
    ek_any_view any_y = ek_any(y);                                                                        \
    ek_any_policy policy = {.exec = ek_host_exec(), .hi = {3}};                                           \
    ek_argument arguments[] = {{.view = &any_y}, {.view = &any_x}, {.data = &step, .size = sizeof step}}; \
    change;                                                                                               \
    assert_fails(ek_kernel_launch(kernel, &policy, arguments, count), status, words);                     \
  }
  assert_launch((void)0, EK_OK, NULL);
  assert_launch(count = 2, EK_ERROR_ARGUMENT, "has 3 parameters");
  assert_launch(any_y.type = EK_TYPE_INT64, EK_ERROR_ARGUMENT, "argument y of kernel 'add_next' must hold float64");
  assert_launch(any_y.rank = 2, EK_ERROR_ARGUMENT, "must have rank 1");
  assert_launch(any_y.read_only = true, EK_ERROR_ARGUMENT, "is read-only");
  assert_launch(any_y.data = (char *)sums + 4, EK_ERROR_ARGUMENT, "not aligned");
  assert_launch(arguments[1].view = NULL, EK_ERROR_ARGUMENT, "needs a view");
  assert_launch(arguments[2].size = 8, EK_ERROR_ARGUMENT, "takes 4 bytes");
  assert_launch(arguments[2].data = NULL, EK_ERROR_ARGUMENT, "NULL");
  assert_launch(policy.exec = NULL, EK_ERROR_ARGUMENT, "NULL for a queue");
  assert_launch(policy.ek_reserved_[1] = 1, EK_ERROR_ARGUMENT, "Upgrade the library");
  assert_launch(arguments[2].ek_reserved_[0] = 1, EK_ERROR_ARGUMENT, "Upgrade the library");
  assert_launch(step = 2, EK_ERROR_BOUNDS, "index 4 in dimension 0 of x");
  assert_launch(policy.lo[0] = -1, EK_ERROR_BOUNDS, "index -1 in dimension 0 of y");
  assert_launch(any_y.begin[0] = 1, EK_ERROR_BOUNDS, "from 1 up to 4");
  assert_fails(ek_kernel_launch(NULL, NULL, NULL, 0), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_kernel_list(NULL, 0, NULL, NULL), EK_ERROR_ARGUMENT, "NULL");

  assert_ok(add_next(ek_range(ek_host_exec(), 0, 3), y, x, 0)); /* the typed launcher shares the plan */
  assert_memory_equal(sums, ((double[]){3, 5, 7}), sizeof sums);
}

static const ek_param_ no_parameters[1];

/* What a file without EK_BY_NAME lists. */
static ek_listing_ stranger = {.kernel = {.version = EK_KERNEL_VERSION_,
                                          .rank = 1,
                                          .name = "plain",
                                          .file = "plain.c",
                                          .unit = &ek_unit_,
                                          .params = no_parameters}};

static void a_name_must_lead_to_one_kernel_with_code(void **state) {
  (void)state;
  const ek_any_policy policy = {.exec = ek_default_exec(), .hi = {1}};
  assert_fails(ek_kernel_launch(find("plain"), &policy, NULL, 0), EK_ERROR_STATE, "plain.c with -DEK_BY_NAME");
  stranger.kernel.name = "add_next";
  const ek_any_kernel *kernel = NULL;
  assert_fails(ek_kernel_find(&kernel, "add_next", NULL), EK_ERROR_ARGUMENT, "several kernels are named 'add_next'");
  ek_unlist_kernel_(&stranger);
  assert_null(kernel);
}

__attribute__((constructor)) static void list_stranger(void) { ek_list_kernel_(&stranger); }

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(kernels_are_listed_with_their_parameters),
    cmocka_unit_test(every_kind_of_argument_arrives),
    cmocka_unit_test(teams_get_their_scratch),
    cmocka_unit_test(wrong_arguments_are_refused),
    cmocka_unit_test(a_name_must_lead_to_one_kernel_with_code),
};
EK_TEST_MAIN(tests)
