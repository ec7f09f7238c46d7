/* Machines with several GPUs, several NVRTCs or another user of CUDA, played by mocks. */
#include "support.h"

#include <dlfcn.h>
#include <einkorn/einkorn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

EK_KERNELS_BEGIN
EK_FOR(touch, (i), ek_pointer(int, p)) { p[i] = 1; }
EK_KERNELS_END

static const char *built(const char *name) {
  static char path[PATH_MAX];
  assert_non_null(getenv("EK_BUILD_DIR"));
  (void)snprintf(path, sizeof path, "%s/tests/%s", getenv("EK_BUILD_DIR"), name);
  return path;
}

/* A copy of the mock NVRTC, which takes its release from its file's name. The last byte gives it its own identity. */
static void install_nvrtc(const char *name) {
  ek_test_write(ek_test_path(name), "");
  FILE *const from = fopen(built("mock/libmock_nvrtc.so"), "rb"), *const to = fopen(ek_test_path(name), "wb");
  assert_true(from && to);
  for (int byte = 0; (byte = getc(from)) != EOF;) putc(byte, to);
  putc(name[strlen(name) - 1], to);
  assert_int_equal(fclose(from) | fclose(to), 0);
}

static int use_mocks(void **state) {
  (void)state;
  setenv("LD_LIBRARY_PATH", built("mock"), 1);
  setenv("EINKORN_NVRTC", built("mock/libmock_nvrtc.so"), 1);
  setenv("EINKORN_CACHE_DIR", "off", 1);
  setenv("MOCK_TRACE", "1", 1);
  unsetenv("EINKORN_BACKEND");
  return 0;
}

EK_TEST_CHILD(launches) {
  ek_init(NULL, NULL);
  printf("runs on %s\n", ek_exec_name(ek_default_exec()));
  if (ek_exec_is_device(ek_default_exec())) touch(ek_range(ek_default_exec(), 0, 1), NULL);
  return (int)ek_finalize();
}

static void expect_output(const ek_test_outcome outcome, const char *words) {
  assert_string_equal(outcome.err, "");
  assert_int_equal(outcome.status, 0);
  assert_contains(outcome.out, words);
}

static void a_gpu_newer_than_nvrtc_gets_code_that_it_can_run(void **state) {
  (void)state;
  static const char *const rows[][3] = {
      {"MOCK_ARCHS=86", NULL, "loads sm_86 machine code"},
      {"MOCK_ARCHS=88", NULL, "loads sm_80 machine code"},
      {"MOCK_ARCHS=88", "MOCK_DRIVER=integrated", "loads compute_87 PTX"},
      {"MOCK_ARCHS=120", NULL, "loads compute_90 PTX"},
  };
  for (size_t k = 0; k < sizeof rows / sizeof *rows; k++)
    expect_output(ek_test_run_child("launches", rows[k][0], rows[k][1], NULL), rows[k][2]);
}

static void a_gpu_older_than_nvrtc_is_left_with_a_warning(void **state) {
  (void)state;
#define OLD_GPU "MOCK_NVRTC=13", "MOCK_CUDA=13000", "MOCK_ARCHS=70 90"
  ek_test_outcome outcome = ek_test_run_child("launches", OLD_GPU, NULL);
  assert_int_equal(outcome.status, 0);
  assert_string_equal(outcome.out, "runs on threads\n");
  assert_contains(outcome.err, "warning: kernels will run on the CPU");
  assert_contains(outcome.err, "cannot compile for this GPU, an sm_70");

  outcome = ek_test_run_child("launches", OLD_GPU, "EINKORN_BACKEND=cuda", NULL);
  assert_int_equal(outcome.status, 1);
  assert_string_equal(outcome.out, "");
  expect_output(ek_test_run_child("launches", OLD_GPU, "EINKORN_BACKEND=cuda:1", NULL), "loads sm_90 machine code");
}

static void the_search_passes_over_an_nvrtc_that_does_not_suit(void **state) {
  (void)state;
  install_nvrtc("both/libnvrtc.so.13");
  install_nvrtc("both/libnvrtc.so.12");
  ek_test_write(ek_test_path("broken/libnvrtc.so.12"), "not a library");
  char folders[3 * PATH_MAX];
  (void)snprintf(folders, sizeof folders, "%s:%s:%s", built("mock"), ek_test_path("broken"), ek_test_path("both"));
  setenv("LD_LIBRARY_PATH", folders, 1);
  const char *const settings[] = {"", ek_test_path("both")};
  for (int k = 0; k < 2; k++) {
    setenv("EINKORN_NVRTC", settings[k], 1);
    expect_output(ek_test_run_child("launches", NULL), "from NVRTC 12");
    expect_output(ek_test_run_child("launches", "MOCK_CUDA=13000", NULL), "from NVRTC 13");
    expect_output(ek_test_run_child("launches", "MOCK_CUDA=13000", "MOCK_ARCHS=90 70", NULL), "from NVRTC 12");
  }
}

EK_TEST_CHILD(says_whether_nvrtc_was_loaded) {
  const int status = launches();
  printf("loaded %d", dlopen(getenv("EINKORN_NVRTC"), RTLD_LAZY | RTLD_NOLOAD) != NULL);
  return status;
}

static void a_run_from_the_cache_chooses_without_loading_nvrtc(void **state) {
  (void)state;
  setenv("EINKORN_CACHE_DIR", ek_test_path("cache"), 1);
  expect_output(ek_test_run_child("says_whether_nvrtc_was_loaded", "MOCK_ARCHS=120", NULL), "loaded 1");
  expect_output(ek_test_run_child("says_whether_nvrtc_was_loaded", "MOCK_ARCHS=120", NULL), "NVRTC 12\nloaded 0");
}

/* MPI_Finalize comes later, and frees streams and memory in that context. */
static void finalizing_leaves_the_primary_context_alive(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("launches", NULL);
  expect_output(outcome, "runs on cuda:0");
  assert_null(strstr(outcome.out, "resets"));
}

/* What another library's cudaMalloc would return on the second GPU. The host cannot read it. */
static int *allocate_on_second_gpu(void) {
  void *(*address_on)(int ordinal) = NULL;
  *(void **)&address_on = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "mock_address_on");
  return address_on(1);
}

EK_TEST_CHILD(copies_foreign_memory) {
  ek_view(int, 1) early, foreign, host;
  int values[4] = {0};
  ek_init(NULL, NULL);
  ek_wrap(&early, values, EK_DEFAULT_SPACE, EK_RIGHT, 4); /* perhaps before the driver is loaded */
  ek_wrap(&foreign, allocate_on_second_gpu(), EK_DEFAULT_SPACE, EK_RIGHT, 4);
  ek_wrap(&host, values, EK_HOST, EK_RIGHT, 4);
  ek_copy(host, foreign);
  return (int)ek_finalize();
}

static void memory_on_a_gpu_that_is_not_open_is_copied_by_that_gpu(void **state) {
  (void)state;
  expect_output(ek_test_run_child("copies_foreign_memory", "MOCK_ARCHS=90 90", NULL), "GPU 1 copies 16 bytes");
  expect_output(ek_test_run_child("copies_foreign_memory", "MOCK_ARCHS=90 90", "EINKORN_BACKEND=threads", NULL),
                "GPU 1 copies 16 bytes");
  const ek_test_outcome outcome = ek_test_run_child("copies_foreign_memory", "MOCK_ARCHS=90 60", NULL);
  assert_int_equal(outcome.status, 1);
  assert_contains(outcome.err, "is in the memory of cuda:1");
  assert_contains(outcome.err, "needs sm_70");
}

EK_TEST_CHILD(launches_on_foreign_memory) {
  ek_init(NULL, NULL);
  touch(ek_range(ek_host_exec(), 0, 1), allocate_on_second_gpu());
  return (int)ek_finalize();
}

static void a_host_kernel_is_refused_memory_on_a_gpu_that_is_not_open(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("launches_on_foreign_memory", "MOCK_ARCHS=90 90", NULL);
  assert_int_equal(outcome.status, 1);
  assert_contains(outcome.err, "points to the memory of a GPU");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_setup(a_gpu_newer_than_nvrtc_gets_code_that_it_can_run, use_mocks),
    cmocka_unit_test_setup(a_gpu_older_than_nvrtc_is_left_with_a_warning, use_mocks),
    cmocka_unit_test_setup(the_search_passes_over_an_nvrtc_that_does_not_suit, use_mocks),
    cmocka_unit_test_setup(a_run_from_the_cache_chooses_without_loading_nvrtc, use_mocks),
    cmocka_unit_test_setup(finalizing_leaves_the_primary_context_alive, use_mocks),
    cmocka_unit_test_setup(memory_on_a_gpu_that_is_not_open_is_copied_by_that_gpu, use_mocks),
    cmocka_unit_test_setup(a_host_kernel_is_refused_memory_on_a_gpu_that_is_not_open, use_mocks),
};
EK_TEST_MAIN_PLAIN(tests)
