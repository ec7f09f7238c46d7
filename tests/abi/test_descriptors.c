/* What a program built with later headers could pass is refused by name, and nothing runs. The descriptors here are
 * written by hand; tests/release has those of version 1. */
#include "support.h"

#include <einkorn/einkorn.h>

static int runs;
static void count_run(const ek_task_ *task) { runs += (int)(task->hi[0] - task->lo[0]); }

typedef struct sample {
  ek_mark_ mark, *marks;
  ek_param_ members[2], params[2];
  ek_kernel_ kernel;
  ek_hints hints;
} sample;

/* A valid kernel whose one parameter is a bundle of one value. A plan points into it until ek_finalize. */
static sample *new_sample(void) {
  static sample samples[16];
  static int used;
  sample *const s = &samples[used++];
  s->mark = (ek_mark_){.kind = EK_MARK_END_, .file = "later.c", .line = 12};
  s->marks = &s->mark;
  s->members[0] = (ek_param_){
      .name = "depth", .size = 4, .kind = EK_PARAM_VALUE_, .type = EK_TYPE_INT32, .element_size = 4, .alignment = 4};
  s->params[0] =
      (ek_param_){.name = "mesh", .size = 4, .kind = EK_PARAM_BUNDLE_, .members = s->members, .alignment = 4};
  s->kernel = (ek_kernel_){.version = EK_KERNEL_VERSION_,
                           .rank = 1,
                           .name = "later",
                           .file = "later.c",
                           .unit = &s->marks,
                           .params = s->params,
                           .args_size = 4,
                           .run = count_run};
  runs = 0;
  return s;
}

static ek_status launch(sample *s) {
  const ek_index lo = 0, hi = 1;
  int args = 0;
  return ek_launch_range_(&s->kernel, ek_host_exec(), &lo, &hi, &s->hints, &args);
}

#define assert_refused(change, status, words) \
  do {                                        \
    sample *const s = new_sample();           \
    s->change;                                \
    assert_fails(launch(s), status, words);   \
    assert_int_equal(runs, 0);                \
  } while (0)

static void the_unchanged_sample_runs(void **state) {
  (void)state;
  assert_ok(launch(new_sample()));
  assert_int_equal(runs, 1);
}

static void unknown_descriptors_are_refused(void **state) {
  (void)state;
  assert_refused(kernel.version = 3, EK_ERROR_STATE, "descriptor version 3");
  assert_refused(kernel.version = 0, EK_ERROR_STATE, "descriptor version 0");
  assert_refused(kernel.pattern = (ek_pattern_)3, EK_ERROR_STATE, "kernel 'later' has an unknown pattern (3)");
  assert_refused(kernel.reserved[3] = 1, EK_ERROR_STATE, "Upgrade the library");
  assert_refused(params[0].reserved[0] = 1, EK_ERROR_STATE, "parameter mesh of kernel 'later'");
  assert_refused(members[0].kind = (ek_param_kind_)40, EK_ERROR_STATE,
                 "depth of kernel 'later' has an unknown kind (40)");
  assert_refused(members[0].type = (ek_type)16, EK_ERROR_STATE, "type (16)");
}

static void unknown_marks_are_refused(void **state) {
  (void)state;
  assert_refused(mark.kind = 99, EK_ERROR_STATE, "unknown kind 99 at later.c:12");
  assert_refused(mark.host_flags = 1 << 30, EK_ERROR_STATE, "unknown options at later.c:12");
  assert_refused(mark.reserved[1] = &runs, EK_ERROR_STATE, "unknown options at later.c:12");
}

static void unknown_hints_are_refused(void **state) {
  (void)state;
  assert_refused(hints.ek_reserved_[0] = 1, EK_ERROR_ARGUMENT, "a hint that this version of the library lacks");
  assert_refused(hints = ek_with(ek_range(NULL, 0, 1), .ek_reserved_ = {0, 0, 0, 0, 1}).hints, EK_ERROR_ARGUMENT,
                 "a hint");
}

/* By the order of the numbers, the next one would be a complex type. */
static void an_unknown_element_type_is_in_no_class(void **state) {
  (void)state;
  double values[4] = {0};
  const ek_index length = 4;
  ek_any_view view;
  assert_ok(ek_wrap_any(&view, values, EK_HOST, EK_RIGHT, ek_any_shape(EK_TYPE_DOUBLE, 8, 1, &length)));
  view.type = (ek_type)16;
  assert_fails(ek_fill_normal_any(ek_host_exec(), view, 1, 0, 1), EK_ERROR_ARGUMENT, "only built-in types");
  assert_fails(ek_fill_random_any(ek_host_exec(), view, 1, 0, 1), EK_ERROR_ARGUMENT, "only built-in types");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(the_unchanged_sample_runs),
    cmocka_unit_test(unknown_descriptors_are_refused),
    cmocka_unit_test(unknown_marks_are_refused),
    cmocka_unit_test(unknown_hints_are_refused),
    cmocka_unit_test(an_unknown_element_type_is_in_no_class),
};
EK_TEST_MAIN(tests)
