/* Each operation of an N_Vector on a view, against the same on SUNDIALS's own serial vector. */
#include "support.h"

#include <einkorn/sundials.h>
#include <nvector/nvector_serial.h>

enum { ROWS = 13, COLUMNS = 7, LENGTH = ROWS * COLUMNS, VECTORS = 10 };

static SUNContext context;
static ek_view(double, 2) field;
static N_Vector ours[VECTORS], theirs[VECTORS];

static ek_view(double, 2) on_host(double *data) {
  ek_view(double, 2) view;
  assert_ok(ek_wrap(&view, data, EK_HOST, EK_LEFT, ROWS, COLUMNS));
  return view;
}

static ek_view(double, 2) view_in(N_Vector vector) {
  ek_view(double, 2) view;
  assert_ok(ek_from_nvector(&view, vector));
  return view;
}

/* The last vector holds whole numbers from -2 to 2, for masks and constraints. */
static void draw(void) {
  ek_test_rng rng = {1};
  for (int v = 0; v < VECTORS; v++) {
    double *const data = N_VGetArrayPointer(theirs[v]);
    for (int i = 0; i < LENGTH; i++)
      data[i] = v == VECTORS - 1 ? (double)ek_test_between(&rng, -2, 3) : 4 * ek_test_real(&rng) - 2.5;
    assert_ok(ek_copy(view_in(ours[v]), on_host(data)));
  }
}

/* The vectors must outlive the scope that they are made in. */
static int set_up(void **state) {
  (void)state;
  assert_int_equal(SUNContext_Create(0, &context), 0);
  assert_ok(ek_scope_begin());
  assert_ok(
      ek_alloc_with(&field, "field", EK_OPTIONS(.layout = EK_LEFT, .dual = true, .begin = {1, -1}), ROWS, COLUMNS));
  assert_ok(ek_to_nvector(&ours[0], ek_default_exec(), field, context));
  for (int v = 1; v < VECTORS; v++) ours[v] = N_VClone(ours[v - 1]);
  for (int v = 0; v < VECTORS; v++) theirs[v] = N_VNew_Serial(LENGTH, context);
  return ek_scope_end();
}

static int tear_down(void **state) {
  (void)state;
  for (int v = 0; v < VECTORS; v++) N_VDestroy(ours[v]), N_VDestroy(theirs[v]);
  return SUNContext_Free(&context) || ek_is_live(field);
}

static void require_close(double got, double want, const char *what) {
  if (got != want && !(fabs(got - want) <= 1e-13 * (1 + fabs(want))))
    fail_msg("%s gave %.17g, not %.17g", what, got, want);
}

static void compare_vectors(const char *what) {
  double got[LENGTH];
  for (int v = 0; v < VECTORS; v++) {
    assert_ok(ek_copy(on_host(got), view_in(ours[v])));
    for (int i = 0; i < LENGTH; i++) require_close(got[i], N_VGetArrayPointer(theirs[v])[i], what);
  }
}

/* Evaluates an expression in the array x for both kinds of vector, and compares its value and all the elements. */
#define CHECK(...)                                     \
  do {                                                 \
    double values[2];                                  \
    draw();                                            \
    for (int side = 0; side < 2; side++) {             \
      N_Vector *const x = side ? theirs : ours;        \
      values[side] = (double)(__VA_ARGS__);            \
    }                                                  \
    require_close(values[0], values[1], #__VA_ARGS__); \
    compare_vectors(#__VA_ARGS__);                     \
  } while (0)

static void elementwise_operations_agree(void **state) {
  (void)state;
  CHECK(N_VLinearSum(0.3, x[0], -2, x[1], x[2]), N_VLinearSum(1, x[3], 7, x[4], x[4]), N_VGetLength(x[1]));
  CHECK(N_VConst(2.5, x[0]), N_VScale(-3, x[1], x[1]), N_VAddConst(x[2], 0.7, x[3]), N_VAbs(x[4], x[5]), 0);
  CHECK(N_VProd(x[0], x[1], x[0]), N_VDiv(x[2], x[3], x[4]), N_VInv(x[5], x[6]), N_VCompare(1, x[9], x[7]), 0);
  double buffer[LENGTH];
  sunindextype size = 0;
  CHECK(N_VBufSize(x[0], &size), N_VBufPack(x[0], buffer), N_VBufUnpack(x[1], buffer), size);
  CHECK(N_VInvTest(x[0], x[1]) + 2 * N_VInvTest(x[9], x[2]));
  CHECK(N_VConstrMask(x[9], x[0], x[1]) + 2 * N_VConstrMask(x[9], x[9], x[2]));
  CHECK(N_VConst(0, x[0]), N_VConstrMask(x[9], x[0], x[1]));
}

static void reductions_agree(void **state) {
  (void)state;
  CHECK(N_VDotProd(x[0], x[1]));
  CHECK(N_VMaxNorm(x[1]) + 3 * N_VMin(x[2]) + N_VL1Norm(x[3]));
  CHECK(N_VWrmsNorm(x[0], x[1]) + 3 * N_VWrmsNormMask(x[2], x[3], x[9]) + N_VWL2Norm(x[4], x[5]));
  CHECK(N_VWSqrSumLocal(x[0], x[1]) - N_VWSqrSumMaskLocal(x[2], x[3], x[9]));
  CHECK(N_VMinQuotient(x[0], x[9]));
  CHECK(N_VConst(0, x[1]), N_VMinQuotient(x[0], x[1]));
}

static void fused_operations_agree_for_any_count(void **state) {
  double factors[] = {0.5, -1, 2, 0.25, 3, -0.75, 1.5, -4, 6}, dots[VECTORS];
  (void)state;
  for (int count = 1; count < VECTORS; count++) {
    CHECK(N_VLinearCombination(count, factors, x, x[count % 2 ? 0 : 9]));
    CHECK(N_VDotProdMulti(count, x[9], x, dots), dots[0] + 2 * dots[count / 2] + 5 * dots[count - 1]);
  }
}

static void clones_keep_the_shape_and_mistakes_are_named(void **state) {
  ek_exec *const exec = ek_default_exec();
  const ek_view(double, 2) clone = view_in(ours[5]);
  ek_view(double, 2) other;
  ek_view(double, 1) line;
  ek_view(int, 1) integers = {0};
  N_Vector made = NULL;
  (void)state;
  assert_true(ek_begin(clone, 0) == 1 && ek_end(clone, 1) == COLUMNS - 1 && clone.stride[1] == ROWS);
  draw();
  if (ek_exec_is_device(exec)) {
    assert_null(ours[5]->ops->nvgetarraypointer);
    assert_ptr_equal(N_VGetDeviceArrayPointer(ours[5]), clone.data);
  } else {
    N_Vector empty = N_VCloneEmpty(ours[0]);
    N_VSetArrayPointer(N_VGetArrayPointer(ours[2]), empty);
    assert_true(N_VMin(empty) == N_VMin(theirs[2]));
    N_VDestroy(empty);
  }
  assert_ok(ek_slice(&other, clone, EK_SPAN(2, 4), EK_ALL));
  assert_fails(ek_to_nvector(&made, exec, other, context), EK_ERROR_ARGUMENT, "has gaps");
  assert_fails(ek_to_nvector(&made, exec, integers, context), EK_ERROR_ARGUMENT, "sunrealtype, double");
  assert_fails(ek_to_nvector(&made, exec, clone, NULL), EK_ERROR_ARGUMENT, "context is NULL");
  assert_fails(ek_from_nvector(&line, ours[1]), EK_ERROR_ARGUMENT, "rank 2");
  assert_fails(ek_from_nvector(&other, theirs[1]), EK_ERROR_ARGUMENT, "not from ek_to_nvector");
  assert_true(isnan(N_VDotProd(theirs[0], ours[0])));
  assert_contains(ek_last_error(), "another kind");
  assert_ok(ek_alloc(&other, "by rows", exec, ROWS, COLUMNS));
  assert_ok(ek_to_nvector(&made, exec, other, context));
  assert_true(isnan(N_VDotProd(ours[0], made)));
  assert_contains(ek_last_error(), "\"field\" and \"by rows\" differ");
  N_VDestroy(made);
  assert_ok(ek_release(other));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_setup_teardown(elementwise_operations_agree, set_up, tear_down),
    cmocka_unit_test_setup_teardown(reductions_agree, set_up, tear_down),
    cmocka_unit_test_setup_teardown(fused_operations_agree_for_any_count, set_up, tear_down),
    cmocka_unit_test_setup_teardown(clones_keep_the_shape_and_mistakes_are_named, set_up, tear_down),
};
EK_TEST_MAIN(tests)
