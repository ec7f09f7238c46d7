/* DLPack's lifetimes, ordering and refusals, on tensors made by hand. Runs on every back end. */
#include "io/dlpack_abi.h"
#include "support.h"

#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN
typedef struct pair {
  int a, b;
} pair;
EK_VIEW_TYPES(pair)
EK_FOR(number, (i, j), ek_out(double, 2, v)) { ek_at(v, i, j) = (double)(100 * i + j); }
EK_KERNELS_END

/* A 3 by 4 tensor on the host that counts the calls of its deleter. */
typedef struct sample {
  ek_dl_versioned managed;
  double data[13];
  int64_t extent[2], stride[2];
  int deletions;
} sample;

static void count_deletion(ek_dl_versioned *tensor) { ((sample *)tensor->context)->deletions++; }

static ek_dl_versioned *make(sample *s) {
  *s = (sample){.extent = {3, 4}, .stride = {4, 1}};
  for (int k = 0; k < 13; k++) s->data[k] = k * k;
  const ek_dl_tensor tensor = {s->data, {EK_DL_CPU, 0}, 2, {EK_DL_FLOAT, 64, 1}, s->extent, s->stride, 0};
  s->managed = (ek_dl_versioned){1, 9, s, count_deletion, 0, tensor};
  return &s->managed;
}

static double element(ek_const_view(double, 2) v, ek_index i, ek_index j) {
  double x = 0;
  assert_ok(ek_get(&x, v, i, j));
  return x;
}

static void an_import_is_deleted_with_its_last_owner(void **state) {
  (void)state;
  sample s;
  make(&s)->tensor.stride = NULL;
  s.managed.tensor.byte_offset = sizeof(double);
  ek_view(double, 2) v = {0}, second = {0};
  assert_ok(ek_from_dlpack(&v, "theirs", &s.managed));
  assert_ptr_equal(v.data, s.data + 1);
  assert_true(element(v, 2, 1) == 100);
  assert_string_equal(ek_label(v), "theirs");
  assert_ok(ek_retain(&second, v));
  assert_ok(ek_release(v));
  assert_int_equal(s.deletions, 0);
  assert_ok(ek_release(second));
  assert_int_equal(s.deletions, 1);

  make(&s)->deleter = NULL;
  s.managed.flags = EK_DL_READ_ONLY;
  ek_const_view(double, 2) constant = {0};
  assert_ok(ek_from_dlpack(&constant, NULL, &s.managed));
  assert_ok(ek_release(constant));
}

#define assert_refused(change, status, words)                         \
  do {                                                                \
    sample s;                                                         \
    ek_dl_tensor *const t = &make(&s)->tensor;                        \
    (void)t, (change);                                                \
    ek_view(double, 2) v = {0};                                       \
    assert_fails(ek_from_dlpack(&v, "v", &s.managed), status, words); \
    assert_true(!v.data && !v.handle && !s.deletions);                \
    ek_dlpack_delete(&s.managed);                                     \
    assert_int_equal(s.deletions, 1);                                 \
  } while (0)

static void a_refused_tensor_stays_the_callers(void **state) {
  (void)state;
  assert_refused(s.managed.major = 2, EK_ERROR_ARGUMENT, "version 2.9");
  assert_refused(s.managed.flags = EK_DL_READ_ONLY, EK_ERROR_ARGUMENT, "ek_const_view");
  assert_refused(t->type.bits = 32, EK_ERROR_ARGUMENT, "holds float32, and the view float64");
  assert_refused(t->type.lanes = 4, EK_ERROR_ARGUMENT, "4 lanes");
  assert_refused(t->type.code = 8, EK_ERROR_ARGUMENT, "code 8");
  assert_refused(t->rank = 1, EK_ERROR_ARGUMENT, "the view has rank 2");
  assert_refused(t->rank = 9, EK_ERROR_ARGUMENT, "rank 9");
  assert_refused(t->rank = -1, EK_ERROR_ARGUMENT, "rank -1");
  assert_refused(t->extent = NULL, EK_ERROR_ARGUMENT, "shape is NULL");
  assert_refused(t->data = NULL, EK_ERROR_ARGUMENT, "NULL");
  assert_refused(t->byte_offset = 4, EK_ERROR_ARGUMENT, "aligned to 8");
  assert_refused(s.extent[1] = -4, EK_ERROR_ARGUMENT, "-4");
  assert_refused(s.stride[0] = INT64_MAX / 2, EK_ERROR_ARGUMENT, "overflow");
  assert_refused(t->device.type = 7, EK_ERROR_SPACE, "device type 7");
  assert_refused(t->device.type = EK_DL_EXTENSION, EK_ERROR_SPACE, "is in host memory");
  assert_refused((t->device = (ek_dl_device){EK_DL_EXTENSION, 99}), EK_ERROR_UNAVAILABLE, "on sim:99");
  ek_view(double, 2) v = {0};
  assert_fails(ek_from_dlpack(&v, "v", NULL), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_from_dlpack_legacy(&v, "v", NULL), EK_ERROR_ARGUMENT, "NULL");
}

/* CuPy's element strides are its byte strides, as unsigned numbers, over the element size. */
static void wrapped_strides_are_negative(void **state) {
  (void)state;
  sample s;
  make(&s)->tensor.data = s.data + 11;
  s.stride[0] = (int64_t)((uint64_t)-32 / sizeof(double));
  s.stride[1] = (int64_t)((uint64_t)-8 / sizeof(double));
  ek_view(double, 2) v = {0};
  assert_ok(ek_from_dlpack(&v, "reversed", &s.managed));
  for (int k = 0; k < 12; k++) assert_true(element(v, k / 4, k % 4) == (11 - k) * (11 - k));
  assert_ok(ek_release(v));

  int16_t numbers[] = {3, 1, 4, 1, 5};
  make(&s)->tensor = (ek_dl_tensor){numbers + 4, {EK_DL_CPU, 0}, 1, {EK_DL_INT, 16, 1}, s.extent, s.stride, 0};
  s.stride[0] = (int64_t)((uint64_t)-4 / sizeof *numbers);
  ek_view(int16_t, 1) every_other = {0};
  assert_ok(ek_from_dlpack(&every_other, "reversed", &s.managed));
  assert_true(ek_at(every_other, 0) == 5 && ek_at(every_other, 1) == 4 && ek_at(every_other, 2) == 3);
  assert_ok(ek_release(every_other));
}

/* With no address to look up, only the tensor says where it is. */
static void an_empty_import_is_on_its_device(void **state) {
  (void)state;
  sample s;
  make(&s)->tensor.device.type = EK_DL_EXTENSION;
  s.managed.tensor.data = NULL;
  s.extent[0] = 0;
  ek_view(double, 2) v = {0};
  assert_ok(ek_from_dlpack(&v, "empty", &s.managed));
  assert_int_equal(ek_space_of(v), EK_DEVICE);
  int type = 0, id = -1;
  assert_ok(ek_dlpack_device(&type, &id, v));
  assert_true(type == EK_DL_EXTENSION && id == 0);
  assert_ok(ek_release(v));
  assert_int_equal(s.deletions, 1);
}

/* DLPack has no name for the memory of an opencl device. */
static void skip_unless_exportable(void) {
  if (!ek_test_backend_is("opencl")) return;
  ek_view(double, 1) v;
  ek_dl_versioned *tensor = NULL;
  assert_ok(ek_alloc(&v, "v", ek_default_exec(), 3));
  assert_fails(ek_to_dlpack(&tensor, NULL, v), EK_ERROR_SPACE, "Export a host mirror");
  assert_ok(ek_release(v));
  skip();
}

static void an_export_outlives_its_view_and_its_scope(void **state) {
  (void)state;
  skip_unless_exportable();
  ek_exec *exec = ek_default_exec();
  ek_view(double, 2) v = {0}, part = {0}, back = {0};
  ek_dl_legacy *tensor = NULL;
  assert_ok(ek_scope_begin());
  assert_ok(ek_alloc_with(&v, "ours", EK_OPTIONS(.layout = EK_LEFT, .begin = {1, 1}), 6, 7));
  assert_ok(number(ek_range2(exec, 1, 7, 1, 8), v));
  assert_ok(ek_slice(&part, v, EK_SPAN(2, 5), EK_STEP(1, 8, 3)));
  assert_ok(ek_to_dlpack_legacy(&tensor, exec, part));
  assert_ok(ek_scope_end());
  assert_true(ek_is_live(part));

  int type = 0, id = -1;
  assert_ok(ek_dlpack_device(&type, &id, part));
  assert_int_equal(type, ek_test_backend_is("cuda")  ? 2
                         : ek_test_backend_is("hip") ? 10
                         : ek_test_backend_is("sim") ? 12
                                                     : 1);
  assert_int_equal(type, tensor->tensor.device.type);
  assert_int_equal(id, tensor->tensor.device.id);

  assert_ok(ek_from_dlpack_legacy(&back, "back", tensor));
  assert_ptr_equal(back.data, part.data);
  assert_int_equal(ek_space_of(back), ek_space_of(part));
  assert_true(element(back, 2, 1) == 404);
  assert_ok(number(ek_range2(exec, 0, 3, 0, 3), back));
  assert_true(element(part, 2, 1) == 201);
  assert_ok(ek_release(back));
  assert_false(ek_is_live(part));
}

/* The sim back end runs nothing until it is waited for. */
static void with_no_queue_an_export_is_ready_anywhere(void **state) {
  (void)state;
  skip_unless_exportable();
  ek_view(double, 2) v = {0};
  ek_dl_versioned *tensor = NULL;
  assert_ok(ek_alloc_with(&v, "pinned", EK_OPTIONS(.space = EK_PINNED), 3, 4));
  assert_ok(number(ek_range2(ek_default_exec(), 0, 3, 0, 4), v));
  assert_ok(ek_to_dlpack(&tensor, NULL, ek_const(v)));
  assert_true(((const double *)tensor->tensor.data)[11] == 203);
  assert_int_equal(tensor->tensor.device.type, EK_DL_CPU);
  assert_int_equal(tensor->flags, EK_DL_READ_ONLY);
  ek_dlpack_delete(tensor);
  assert_ok(ek_release(v));
}

static void a_dual_view_exports_the_home_of_the_queue(void **state) {
  (void)state;
  skip_unless_exportable();
  ek_view(double, 2) v = {0};
  ek_dl_versioned *tensor = NULL;
  assert_ok(ek_alloc_dual(&v, "dual", ek_default_exec(), 3, 4));
  assert_ok(number(ek_range2(ek_default_exec(), 0, 3, 0, 4), v));
  assert_ok(ek_to_dlpack(&tensor, ek_host_exec(), v));
  double *const data = tensor->tensor.data;
  assert_true(tensor->tensor.device.type == EK_DL_CPU && data[11] == 203);
  data[11] = -1;
  assert_ok(number(ek_range2(ek_default_exec(), 0, 1, 0, 1), v));
  assert_true(element(v, 2, 3) == -1);
  ek_dlpack_delete(tensor);
  assert_ok(ek_release(v));
}

static void refuses_what_a_tensor_cannot_be(void **state) {
  (void)state;
  skip_unless_exportable();
  ek_view(pair, 1) pairs = {0};
  ek_view(double, 1) v = {0};
  ek_dl_versioned *tensor = NULL;
  ek_dl_legacy *legacy = NULL;
  assert_ok(ek_alloc(&pairs, "pairs", ek_default_exec(), 3));
  assert_ok(ek_alloc(&v, "v", ek_default_exec(), 3));
  assert_fails(ek_to_dlpack(&tensor, NULL, pairs), EK_ERROR_ARGUMENT, "\"pairs\" holds structs");
  assert_fails(ek_to_dlpack_legacy(&legacy, NULL, ek_const(v)), EK_ERROR_ARGUMENT, "is const");
  assert_fails(ek_to_dlpack(NULL, NULL, v), EK_ERROR_ARGUMENT, "NULL");
  if (ek_exec_is_device(ek_default_exec()))
    assert_fails(ek_to_dlpack(&tensor, ek_host_exec(), v), EK_ERROR_SPACE, "cannot reach");
  assert_ok(ek_release(pairs, v));
  assert_fails(ek_to_dlpack(&tensor, NULL, v), EK_ERROR_STALE, "\"v\"");
  assert_true(!tensor && !legacy);
}

EK_TEST_CHILD(deletes_late) {
  ek_view(float, 1) v = {0};
  ek_dl_versioned *first = NULL, *second = NULL;
  ek_init(NULL, NULL);
  ek_alloc(&v, "before", ek_default_exec(), 5);
  ek_to_dlpack(&first, NULL, v);
  ek_to_dlpack(&second, NULL, v);
  ek_release(v);
  ek_finalize();
  ek_dlpack_delete(first);
  ek_init(NULL, NULL);
  ek_alloc(&v, "after", ek_default_exec(), 5);
  ek_dlpack_delete(second);
  ek_release(v);
  return (int)ek_finalize();
}

static void a_deleter_may_run_after_ek_finalize(void **state) {
  (void)state;
  skip_unless_exportable();
  assert_int_equal(ek_test_run_child("deletes_late", NULL).status, 0);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(an_import_is_deleted_with_its_last_owner),
    cmocka_unit_test(a_refused_tensor_stays_the_callers),
    cmocka_unit_test(wrapped_strides_are_negative),
    cmocka_unit_test(an_empty_import_is_on_its_device),
    cmocka_unit_test(an_export_outlives_its_view_and_its_scope),
    cmocka_unit_test(with_no_queue_an_export_is_ready_anywhere),
    cmocka_unit_test(a_dual_view_exports_the_home_of_the_queue),
    cmocka_unit_test(refuses_what_a_tensor_cannot_be),
    cmocka_unit_test(a_deleter_may_run_after_ek_finalize),
};
EK_TEST_MAIN(tests)
