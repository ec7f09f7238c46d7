/* Machines on which CUDA is absent, broken or mismatched, played by mocks. Asking for cuda there is an error that says
 * what is wrong, and the default is the CPU, with a warning if a GPU is going to waste. */
#include "support.h"

#include <dlfcn.h>
#include <einkorn/einkorn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

EK_KERNELS_BEGIN
EK_FOR(touch, (i), ek_out(int, 1, v)) { ek_at(v, i) = 1; }
EK_REDUCE(count_items, (i, j), (ek_sum(int, total))) { *total += 1; }
EK_KERNELS_END

EK_TEST_CHILD(launches) {
  const char *const count = getenv("LAUNCHES");
  ek_view(int, 1) v;
  ek_init(NULL, NULL);
  ek_alloc(&v, "v", ek_default_exec(), 9);
  for (long k = count ? strtol(count, NULL, 10) : 1; k > 0; k--) touch(ek_range(ek_default_exec(), 0, 9), v);
  printf("ran on %s\n", ek_exec_name(ek_default_exec()));
  ek_release(v);
  return (int)ek_finalize();
}

static void set_from_build(const char *variable, const char *name) {
  char path[PATH_MAX];
  assert_non_null(getenv("EK_BUILD_DIR"));
  (void)snprintf(path, sizeof path, "%s/tests/%s", getenv("EK_BUILD_DIR"), name);
  setenv(variable, path, 1);
}

static int use_mocks(void **state) {
  (void)state;
  set_from_build("LD_LIBRARY_PATH", "mock");
  set_from_build("EINKORN_NVRTC", "mock/libmock_nvrtc.so");
  setenv("EINKORN_CACHE_DIR", "off", 1);
  setenv("EINKORN_BACKEND", "cuda", 1);
  return 0;
}

typedef enum fallback { QUIET, WARNS } fallback;

static void expect_no_cuda(const char *flaw, const char *words, fallback kind) {
  ek_test_outcome outcome = ek_test_run_child("launches", flaw, NULL);
  assert_contains(outcome.err, words);
  assert_int_equal(outcome.status, 1);
  assert_string_equal(outcome.out, "");

  outcome = ek_test_run_child("launches", "EINKORN_BACKEND", flaw, NULL);
  assert_int_equal(outcome.status, 0);
  assert_string_equal(outcome.out, "ran on threads\n");
  if (kind == QUIET) assert_string_equal(outcome.err, "");
  if (kind == WARNS) assert_contains(outcome.err, "warning: kernels will run on the CPU");
  if (kind == WARNS) assert_contains(outcome.err, words);
}

/* Puts the file first on the loader's path, as libcuda.so.1. */
static void install_as_driver(const char *file) {
  (void)unlink(ek_test_path("libcuda.so.1"));
  assert_int_equal(symlink(file, ek_test_path("libcuda.so.1")), 0);
  setenv("LD_LIBRARY_PATH", ek_test_folder(), 1);
}

static void the_mocks_pass_for_a_sound_machine(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("launches", "EINKORN_BACKEND", NULL);
  assert_string_equal(outcome.err, "");
  assert_string_equal(outcome.out, "ran on cuda:0\n1 kernels, 1 waits, 0 events at most, 0 left\n");
}

static void no_driver_loads(void **state) {
  (void)state;
  ek_test_write(ek_test_path("empty"), "");
  install_as_driver(ek_test_path("empty"));
  expect_no_cuda(NULL, "no NVIDIA driver", QUIET);
}

static void the_driver_is_too_old(void **state) {
  (void)state;
  install_as_driver(getenv("EINKORN_NVRTC")); /* any library without cuGetProcAddress_v2 */
  expect_no_cuda(NULL, "older than CUDA 12", QUIET);
}

static void the_driver_is_the_toolkits_stub(void **state) {
  (void)state;
  char stub[PATH_MAX];
  const char *const home = getenv("CUDA_HOME");
  (void)snprintf(stub, sizeof stub, "%s/lib64/stubs/libcuda.so", home ? home : "/usr/local/cuda");
  void *const library = dlopen(stub, RTLD_LAZY | RTLD_LOCAL);
  if (!library) skip();
  install_as_driver(stub);
  expect_no_cuda(NULL, "stubs folder", QUIET);
}

static void the_driver_is_broken(void **state) {
  (void)state;
  expect_no_cuda("MOCK_DRIVER=lacks:cuGraphLaunch", "does not supply cuGraphLaunch", QUIET);
  expect_no_cuda("MOCK_DRIVER=fails:cuInit", "the mock refuses", QUIET);
  expect_no_cuda("MOCK_DRIVER=fails:cuDeviceGetCount", "finds no GPU", QUIET);
}

static void the_gpu_cannot_be_used(void **state) {
  (void)state;
  expect_no_cuda("MOCK_ARCHS=60", "sm_60, and Einkorn needs sm_70", WARNS);
  expect_no_cuda("MOCK_DRIVER=fails:cuDevicePrimaryCtxRetain", "cuda:0 cannot be opened: the mock refuses", WARNS);
  expect_no_cuda("MOCK_DRIVER=fails:cuMemHostAlloc", "can be pinned", WARNS);
  expect_no_cuda("MOCK_DRIVER=fails:cuStreamCreate", "creating a stream", WARNS);
}

static void nvrtc_is_missing_or_mismatched(void **state) {
  (void)state;
  expect_no_cuda("MOCK_NVRTC=11", "is NVRTC 11.0, but 12.0 or later", WARNS);
  expect_no_cuda("MOCK_NVRTC=13", "NVRTC 13, whose code this driver for CUDA 12 cannot load", WARNS);
  setenv("EINKORN_NVRTC", ek_test_path("libnvrtc.so.14.0.88"), 1);
  expect_no_cuda(NULL, "NVRTC is not at", WARNS);

  /* Its name is enough to tell, with no need to load it. */
  ek_test_write(getenv("EINKORN_NVRTC"), "not a library");
  expect_no_cuda(NULL, "NVRTC 14, whose code", WARNS);
}

static void a_kernel_cannot_be_loaded_or_launched(void **state) {
  (void)state;
  static const char *const flaws[][2] = {{"MOCK_DRIVER=fails:cuModuleLoadData", "loading a kernel"},
                                         {"MOCK_DRIVER=fails:cuModuleGetFunction", "loading a kernel"},
                                         {"MOCK_DRIVER=fails:cuLaunchKernel", "launching a kernel"}};
  for (size_t k = 0; k < sizeof flaws / sizeof *flaws; k++) {
    const ek_test_outcome outcome = ek_test_run_child("launches", flaws[k][0], "EINKORN_PROFILE=1", NULL);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, flaws[k][1]);
  }
}

EK_TEST_CHILD(allocates_after_a_fault) {
  ek_view(int, 1) v, later;
  ek_init(NULL, NULL);
  ek_alloc(&v, "v", ek_default_exec(), 9);
  ek_set_error_handler(ek_errors_return, NULL);
  touch(ek_range(ek_default_exec(), 0, 9), v);
  assert_fails(ek_alloc(&later, "later", ek_default_exec(), 900), EK_ERROR_DEVICE, "kernel 'touch'");
  ek_release(v);
  return ek_finalize() != EK_ERROR_DEVICE;
}

static void a_faulted_gpu_is_not_called_full(void **state) {
  (void)state;
  const ek_test_outcome outcome =
      ek_test_run_child("allocates_after_a_fault", "MOCK_DRIVER=faults", "EINKORN_PROFILE=1", NULL);
  if (outcome.status) fail_msg("%s", outcome.err);
}

static void a_profile_waits_only_when_its_ring_of_events_is_full(void **state) {
  (void)state;
  ek_test_outcome outcome = ek_test_run_child("launches", "EINKORN_PROFILE=1", "LAUNCHES=1000", NULL);
  assert_contains(outcome.out, "1000 kernels, 1 waits");
  assert_contains(outcome.err, " 1000        2.000         2.00 ");
  outcome = ek_test_run_child("launches", "EINKORN_PROFILE=1", "LAUNCHES=5000", NULL);
  assert_contains(outcome.out, "2048 events at most, 0 left");
  assert_contains(outcome.err, " 5000       10.000         2.00 ");
}

EK_TEST_CHILD(reduces_a_tall_box) {
  ek_view(int, 0) total;
  ek_init(NULL, NULL);
  ek_alloc(&total, "total", ek_default_exec());
  count_items(ek_with(ek_range2(ek_default_exec(), 0, 10000000, 0, 2), .tile = {1, 32}), ek_into(total));
  ek_release(total);
  return (int)ek_finalize();
}

/* The mock has room for more blocks than a grid's y axis holds, and a second grid would overwrite the result. */
static void a_reduction_is_one_grid_on_a_gpu_of_any_size(void **state) {
  (void)state;
  assert_string_equal(ek_test_run_child("reduces_a_tall_box", NULL).out,
                      "1 kernels, 1 waits, 0 events at most, 0 left\n");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_setup(the_mocks_pass_for_a_sound_machine, use_mocks),
    cmocka_unit_test_setup(no_driver_loads, use_mocks),
    cmocka_unit_test_setup(the_driver_is_too_old, use_mocks),
    cmocka_unit_test_setup(the_driver_is_the_toolkits_stub, use_mocks),
    cmocka_unit_test_setup(the_driver_is_broken, use_mocks),
    cmocka_unit_test_setup(the_gpu_cannot_be_used, use_mocks),
    cmocka_unit_test_setup(nvrtc_is_missing_or_mismatched, use_mocks),
    cmocka_unit_test_setup(a_kernel_cannot_be_loaded_or_launched, use_mocks),
    cmocka_unit_test_setup(a_reduction_is_one_grid_on_a_gpu_of_any_size, use_mocks),
    cmocka_unit_test_setup(a_faulted_gpu_is_not_called_full, use_mocks),
    cmocka_unit_test_setup(a_profile_waits_only_when_its_ring_of_events_is_full, use_mocks),
};
EK_TEST_MAIN_PLAIN(tests)
