/* Needs a GPU. What only a real one has: foreign streams, staged copies, overlap and faults. */
#include "backends/cuda/libcuda.h"
#include "kernels/data.h"

#include <stdio.h>

EK_KERNELS_BEGIN
EK_FOR(add_index, (i), ek_inout(uint32_t, 1, v)) { ek_at(v, i) += (uint32_t)i; }
EK_REDUCE(wander, (i), (ek_sum(uint32_t, sum)), ek_in(uint32_t, 1, v)) { *sum += ek_at(v, i << 40); }

/* Says that it is running, and then gives the last element a bounded time to change. */
EK_FOR(await_upload, (i), ek_out(int, 1, signs), ek_inout(uint32_t, 1, v)) {
  const volatile uint32_t *const last = &ek_at(v, v.extent[0] - 1);
  *(volatile int *)&ek_at(signs, i) = 1;
  for (int spins = 0; !*last && spins < 1 << 26; spins++) continue;
  ek_at(signs, i + 1) = (int)*last;
}
EK_KERNELS_END

__attribute__((constructor)) static void ask_for_cuda(void) { setenv("EINKORN_BACKEND", "cuda", 1); }

static void shares_a_stream_with_the_caller(void **state) {
  (void)state;
  enum { COUNT = 1 << 22 };
  ek_view(uint32_t, 1) v;
  assert_ok(ek_alloc(&v, "v", ek_default_exec(), COUNT));
  ek_cu_stream stream = NULL;
  assert_int_equal(ek_cu.cuStreamCreate(&stream, EK_CU_STREAM_NON_BLOCKING), 0);
  ek_exec *adopted = NULL;
  assert_ok(ek_exec_from_native(&adopted, "cuda", stream));
  assert_ptr_equal(ek_exec_native(adopted), stream);
  assert_non_null(ek_exec_native(ek_default_exec()));

  uint32_t last = 0;
  assert_int_equal(ek_cu.cuMemsetD8Async((uintptr_t)v.data, 1, (size_t)COUNT * 4, stream), 0);
  assert_ok(add_index(ek_range(adopted, 0, COUNT), v));
  assert_int_equal(ek_cu.cuMemcpyAsync((uintptr_t)&last, (uintptr_t)(v.data + COUNT - 1), 4, stream), 0);
  assert_ok(ek_exec_destroy(adopted));
  assert_int_equal(last, 0x01010101 + COUNT - 1);
  assert_int_equal(ek_cu.cuStreamDestroy(stream), 0);
  assert_ok(ek_release(v));
}

static void stages_large_pageable_copies(void **state) {
  (void)state;
  const ek_index counts[] = {4 << 20, (11 << 20) + 3};
  for (int c = 0; c < COUNT_OF(counts); c++) {
    uint32_t *const values = malloc((size_t)counts[c] * sizeof *values);
    assert_non_null(values);
    for (uint32_t i = 0; i < counts[c]; i++) values[i] = i * 2654435761U;
    ek_view(uint32_t, 1) v;
    upload(&v, values, counts[c]);
    assert_ok(add_index(ek_range(ek_default_exec(), 0, counts[c]), v));
    download(values, v);
    for (uint32_t i = 0; i < counts[c]; i++)
      if (values[i] != i * 2654435762U) fail_msg("element %u", i);
    assert_ok(ek_release(v));
    free(values);
  }
}

/* The kernel starts before a download and an upload, and sees the second arrive. So both ran within its life. */
static void pinned_copies_run_beside_a_kernel(void **state) {
  (void)state;
  enum { COUNT = 1 << 20 };
  ek_exec *const kernels = ek_default_exec(), *copies = NULL;
  ek_view(uint32_t, 1) source, target, host;
  ek_view(int, 1) signs;
  assert_ok(ek_exec_create(&copies, ek_exec_name(kernels)));
  assert_ok(ek_alloc(&source, "source", kernels, COUNT));
  assert_ok(ek_alloc(&target, "target", kernels, COUNT));
  assert_ok(ek_mirror(&host, source));
  assert_ok(ek_alloc_with(&signs, "signs", EK_OPTIONS(.space = EK_PINNED), 2));
  assert_ok(add_index(ek_range(kernels, 0, COUNT), source));
  assert_ok(ek_fence_all());

  const volatile int *const running = &ek_at(signs, 0);
  assert_ok(await_upload(ek_range(kernels, 0, 1), signs, target));
  while (ek_cu.cuStreamQuery(ek_exec_native(kernels)) == EK_CUDA_ERROR_NOT_READY && !*running) continue;
  assert_true(*running);
  assert_ok(ek_copy_on(copies, host, source));
  assert_ok(ek_copy_on(copies, target, host));
  assert_ok(ek_fence_all());
  assert_int_equal(ek_at(signs, 1), COUNT - 1);
  assert_ok(ek_release(source, target, host, signs));
  assert_ok(ek_exec_destroy(copies));
}

EK_TEST_CHILD(faults_while_the_host_waits) {
  ek_view(uint32_t, 1) v;
  uint32_t sum = 5;
  ek_init(NULL, NULL);
  ek_alloc(&v, "v", ek_default_exec(), 1);
  ek_set_error_handler(ek_errors_return, NULL);
  const ek_status status = wander(ek_range(ek_default_exec(), 0, 9), &sum, v);
  puts(ek_last_error());
  return status == EK_ERROR_DEVICE && sum == 5 && ek_fence_all() == EK_ERROR_DEVICE && ek_finalize() == EK_ERROR_DEVICE
             ? 0
             : 1;
}

static void a_fault_ends_the_wait_for_a_result(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("faults_while_the_host_waits", NULL);
  assert_contains(outcome.out, "kernel 'wander'");
  assert_contains(outcome.out, "-DEK_CHECK");
  assert_int_equal(outcome.status, 0);
}

static void a_full_device_is_an_error_and_no_more(void **state) {
  (void)state;
  ek_view(uint32_t, 1) kept, huge;
  assert_ok(ek_alloc(&kept, "kept", ek_default_exec(), 100));
  assert_fails(ek_alloc(&huge, "huge", ek_default_exec(), (ek_index)1 << 38), EK_ERROR_MEMORY, "kept");
  uint32_t last = 0;
  assert_ok(add_index(ek_range(ek_default_exec(), 0, 100), kept));
  assert_ok(ek_get(&last, kept, 99));
  assert_int_equal(last, 99);
  assert_ok(ek_release(kept));
}

/* Plays a program that calls cudaMalloc itself, and has Einkorn run on the CPU. */
EK_TEST_CHILD(reads_memory_that_it_did_not_allocate) {
  ek_cu_context context = NULL;
  ek_cu_pointer data = 0;
  setenv("EINKORN_BACKEND", "threads", 1);
  if (ek_cu_open() || ek_cu.cuDevicePrimaryCtxRetain(&context, 0) || ek_cu.cuCtxSetCurrent(context)) return 2;
  if (ek_cu.cuMemAlloc(&data, 64) || ek_cu.cuMemsetD8Async(data, 7, 64, NULL)) return 3;
  ek_view(uint32_t, 1) v;
  uint32_t last = 0;
  ek_init(NULL, NULL);
  ek_wrap(&v, (uint32_t *)data, EK_DEFAULT_SPACE, EK_RIGHT, 16); // NOLINT(performance-no-int-to-ptr)
  ek_get(&last, v, 15);
  return ek_finalize() || last != 0x07070707;
}

/* Plays MPI, which allocates in whatever context is current and frees that in MPI_Finalize. */
EK_TEST_CHILD(uses_the_context_after_finalizing) {
  ek_cu_pointer data = 0;
  ek_init(NULL, NULL);
  if (ek_cu.cuMemAlloc(&data, 64) || ek_finalize()) return 2;
  return ek_cu.cuMemsetD8Async(data, 7, 64, NULL) || ek_cu.cuStreamSynchronize(NULL) || ek_cu.cuMemFree(data);
}

static void shares_the_primary_context_with_other_libraries(void **state) {
  (void)state;
  assert_int_equal(ek_test_run_child("reads_memory_that_it_did_not_allocate", NULL).status, 0);
  assert_int_equal(ek_test_run_child("uses_the_context_after_finalizing", NULL).status, 0);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(shares_a_stream_with_the_caller),
    cmocka_unit_test(stages_large_pageable_copies),
    cmocka_unit_test(pinned_copies_run_beside_a_kernel),
    cmocka_unit_test(a_fault_ends_the_wait_for_a_result),
    cmocka_unit_test(a_full_device_is_an_error_and_no_more),
    cmocka_unit_test(shares_the_primary_context_with_other_libraries),
};
EK_TEST_MAIN(tests)
