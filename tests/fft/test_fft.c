/* Transforms in place, in graphs and on dual views, and what they refuse. Runs on every back end.
 * test_fft_numpy.py holds the results against NumPy, through the child here. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <einkorn/fft.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A copy of the file in one of these layouts: R as C's, L as Fortran's, P padded, or S shifted by one element. */
static ek_any_view load_as(char layout, const char *name, int number) {
  char path[64];
  ek_any_view file, view;
  snprintf(path, sizeof path, "%s%d.npy", name, number);
  ek_load_npy_any(&file, path, ek_host_exec(), ek_any_shape(EK_TYPE_OTHER, 0, -1, NULL));
  ek_any_view room = file;
  room.extent[0] += layout == 'S';
  ek_alloc_any(&view, name,
               EK_OPTIONS(.layout = layout == 'L' ? EK_LEFT : EK_RIGHT, .pad = layout == 'P', .begin = {3}), room);
  if (layout == 'S' && ek_product_(room.extent, room.rank)) view.data = (char *)view.data + view.element_size;
  view.extent[0] = file.extent[0];
  ek_copy_any(view, file);
  return view;
}

static void save(const char *name, int number, ek_any_view view) {
  char path[64];
  snprintf(path, sizeof path, "%s%d.npy", name, number);
  ek_save_npy_any(path, view);
}

static void require_unchanged(ek_any_view view, const char *name, int number) {
  bool same = false;
  ek_equal_any(ek_default_exec(), &same, view, load_as('R', name, number));
  if (!same) ek_fail(EK_ERROR_CONFLICT, "a transform has changed its input, %s%d.", name, number);
}

/* Each line of input is three layouts and then the axes as digits: "RLP 02". The layouts are those of the signal, of
 * the spectrum, and of the signal that the plan is made for. */
EK_TEST_CHILD(transform_files) {
  ek_test_require(ek_init(NULL, NULL));
  char layouts[4], digits[4];
  for (int number = 0; scanf("%3s %3s", layouts, digits) == 2; number++) {
    ek_scope_begin();
    const ek_index axes[] = {digits[0] - '0', digits[1] - '0', digits[1] ? digits[2] - '0' : 0};
    const ek_any_view signal = load_as(layouts[0], "signal", number),
                      spectrum = load_as(layouts[1], "spectrum", number);
    const ek_any_view forward = load_as(layouts[1], "spectrum", number),
                      inverse = load_as(layouts[0], "signal", number);
    ek_fft_plan *plan = NULL;
    ek_fft_create_any(&plan, ek_default_exec(), spectrum, load_as(layouts[2], "signal", number), axes,
                      (int)strlen(digits));
    ek_fft_forward_any(plan, forward, signal);
    ek_fft_inverse_any(plan, inverse, spectrum);
    save("forward", number, forward), save("inverse", number, inverse);
    require_unchanged(signal, "signal", number), require_unchanged(spectrum, "spectrum", number);
    ek_scope_end();
    ek_fft_destroy(plan);
  }
  return ek_finalize() != EK_OK;
}

enum { N = 12, MODES = N / 2 + 1 };

/* 1 + 2 cos(3 x) - 4 sin(x), and its spectrum. */
static double wave(int j) { return 1 + 2 * cos(6 * M_PI * j / N) - 4 * sin(2 * M_PI * j / N); }
static ek_complex_double mode(int k) {
  return ek_complex(k == 0 || k == 3 || k == N - 3 ? N : 0, k == 1 ? 2 * N : k == N - 1 ? -2 * N : 0);
}

static void put_wave(ek_any_view view) {
  double values[N];
  ek_view(double, 1) host;
  for (int j = 0; j < N; j++) values[j] = wave(j);
  assert_ok(ek_wrap(&host, values, EK_HOST, EK_RIGHT, N));
  assert_ok(ek_convert_any(view, ek_any(host)));
}

static void assert_holds(ek_any_view view, bool spectrum) {
  ek_complex_double values[N];
  ek_view(ek_complex_double, 1) host;
  assert_ok(ek_wrap(&host, values, EK_HOST, EK_RIGHT, view.extent[0]));
  assert_ok(ek_convert_any(ek_any(host), view));
  for (int k = 0; k < view.extent[0]; k++) assert_true(ek_cabs(values[k] - (spectrum ? mode(k) : wave(k))) < 1e-13);
}

/* A CPU may lack FFTW, and a GPU cuFFT. */
static ek_fft_plan *plan_for(ek_any_view spectrum, ek_any_view signal) {
  ek_fft_plan *plan = NULL;
  const ek_status status = ek_fft_create_any(&plan, ek_default_exec(), spectrum, signal, (const ek_index[]){0}, 1);
  if (status == EK_ERROR_UNAVAILABLE) {
    fprintf(stderr, "Skipped: %s\n", ek_last_error());
    _Exit(EK_TEST_SKIP);
  }
  assert_ok(status);
  return plan;
}

static void the_output_may_overlap_the_input(void **state) {
  ek_view(ek_complex_double, 1) room, first, later, half;
  (void)state;
  assert_ok(ek_alloc(&room, "room", NULL, N + 2));
  assert_ok(ek_slice(&first, room, EK_SPAN(0, N)));
  assert_ok(ek_slice(&later, room, EK_SPAN(2, N + 2)));
  assert_ok(ek_slice(&half, room, EK_SPAN(0, MODES)));
  ek_any_view reals = ek_any(first);
  reals.type = EK_TYPE_DOUBLE, reals.element_size = sizeof(double);
  const ek_any_view pairs[][2] = {
      {ek_any(first), ek_any(first)}, {ek_any(later), ek_any(first)}, {ek_any(half), reals}};
  for (int p = 0; p < 3; p++) {
    ek_fft_plan *const plan = plan_for(pairs[p][0], pairs[p][1]);
    put_wave(pairs[p][1]);
    assert_ok(ek_fft_forward_any(plan, pairs[p][0], pairs[p][1]));
    assert_holds(pairs[p][0], true);
    assert_ok(ek_fft_inverse_any(plan, pairs[p][1], pairs[p][0]));
    assert_holds(pairs[p][1], false);
    assert_ok(ek_fft_destroy(plan));
  }
  assert_ok(ek_release(room));
}

static void graphs_and_fused_queues_keep_the_order_and_sync_dual_views(void **state) {
  ek_exec *const exec = ek_default_exec();
  ek_view(double, 1) signal, back, host;
  ek_view(ek_complex_double, 1) modes;
  ek_graph *graph;
  (void)state;
  assert_ok(ek_alloc_dual(&signal, "signal", exec, N));
  assert_ok(ek_alloc_dual(&back, "back", exec, N));
  assert_ok(ek_alloc(&modes, "modes", exec, MODES));
  ek_fft_plan *const plan = plan_for(ek_any(modes), ek_any(signal));
  assert_ok(ek_graph_begin(exec));
  assert_ok(ek_fft_forward(plan, modes, signal));
  assert_ok(ek_fft_inverse(plan, back, modes));
  assert_fails(ek_fft_destroy(plan), EK_ERROR_STATE, "graph");
  assert_ok(ek_graph_end(&graph, exec));
  assert_ok(ek_host_access(&host, signal, EK_WRITE));
  for (int j = 0; j < N; j++) ek_at(host, j) = wave(j);
  assert_ok(ek_graph_launch(graph));
  assert_ok(ek_host_access(&host, back, EK_READ));
  assert_holds(ek_any(host), false);
  assert_holds(ek_any(modes), true);

  assert_ok(ek_fuse_begin(exec));
  for (int step = 0; step < 8; step++) {
    assert_ok(ek_fill_on(exec, modes, 0));
    assert_ok(ek_fft_forward(plan, modes, back));
    assert_ok(ek_fill_on(exec, back, 0));
    assert_ok(ek_fft_inverse(plan, back, modes));
  }
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_fft_destroy(plan));
  assert_holds(ek_any(back), false);
  assert_fails(ek_graph_launch(graph), EK_ERROR_STALE, "FFT plan");
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(signal, back, modes));
}

static void mistakes_are_named(void **state) {
  ek_exec *const exec = ek_default_exec();
  ek_view(double, 2) u, host;
  ek_view(float, 2) single;
  ek_view(ek_complex_double, 2) modes;
  ek_fft_plan *plan = NULL;
  (void)state;
  assert_ok(ek_alloc(&u, "u", exec, 4, 6));
  assert_ok(ek_alloc(&host, "host", ek_host_exec(), 4, 6));
  assert_ok(ek_alloc(&single, "single", exec, 4, 6));
  assert_ok(ek_alloc(&modes, "modes", exec, 4, 4));
#define assert_refused(call, words) assert_fails(call, EK_ERROR_ARGUMENT, words)
  assert_refused(ek_fft_create(&plan, exec, u, modes, 0), "must be complex");
  assert_refused(ek_fft_create(&plan, exec, modes, single, 1), "that or double");
  assert_refused(ek_fft_create(&plan, exec, modes, u, 1, 0), "extent 4 in dimension 0, and needs 3");
  assert_refused(ek_fft_create(&plan, exec, modes, u, 1, 1), "axis 1 is listed twice");
  assert_refused(ek_fft_create(&plan, exec, modes, u, -1), "axis -1");
  assert_refused(ek_fft_create(&plan, exec, modes, u, 0, 1, 2, 3), "not 4");
  assert_refused(ek_fft_create(NULL, exec, modes, u, 1), "NULL");
  assert_refused(ek_fft_forward(plan, modes, u), "plan is NULL");
  assert_ok(ek_fft_destroy(plan));
  assert_ok(ek_fft_create(&plan, exec, modes, u, 0, 1));
  assert_refused(ek_fft_forward(plan, u, modes), "The output comes first");
  assert_refused(ek_fft_forward_any(plan, ek_any(ek_const(modes)), ek_any(u)), "const");
  if (ek_exec_is_device(exec))
    assert_fails(ek_fft_forward(plan, modes, host), EK_ERROR_SPACE, "(view \"host\") is in host");
  assert_ok(ek_release(u, host, single));
  assert_fails(ek_fft_inverse(plan, u, modes), EK_ERROR_STALE, "the signal");
  assert_ok(ek_fft_destroy(plan));
  assert_ok(ek_release(modes));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(the_output_may_overlap_the_input),
    cmocka_unit_test(graphs_and_fused_queues_keep_the_order_and_sync_dual_views),
    cmocka_unit_test(mistakes_are_named),
};
EK_TEST_MAIN(tests)
