/* Importing managed memory opens no GPU but the default one. The mock driver plays a machine with three. */
#include "io/dlpack_abi.h"
#include "support.h"

#include <dlfcn.h>
#include <einkorn/einkorn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Exits with a bit for each GPU that was opened. The tensor is empty, because the mock knows no addresses. */
EK_TEST_CHILD(imports) {
  int64_t extent = 0;
  ek_dl_legacy managed = {{NULL, {EK_DL_CUDA_MANAGED, 0}, 1, {EK_DL_FLOAT, 64, 1}, &extent, NULL, 0}, NULL, NULL};
  ek_view(double, 1) v;
  ek_init(NULL, NULL);
  ek_from_dlpack_legacy(&v, "managed", &managed);
  const unsigned *const opened = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "mock_opened_gpus");
  ek_release(v);
  ek_finalize();
  return (int)*opened;
}

static void a_managed_tensor_takes_the_default_gpu(void **state) {
  (void)state;
  char folder[PATH_MAX], nvrtc[PATH_MAX];
  assert_non_null(getenv("EK_BUILD_DIR"));
  (void)snprintf(folder, sizeof folder, "%s/tests/mock", getenv("EK_BUILD_DIR"));
  (void)snprintf(nvrtc, sizeof nvrtc, "%s/tests/mock/libmock_nvrtc.so", getenv("EK_BUILD_DIR"));
  setenv("LD_LIBRARY_PATH", folder, 1);
  setenv("EINKORN_NVRTC", nvrtc, 1);
  setenv("MOCK_GPUS", "3", 1);
  assert_int_equal(ek_test_run_child("imports", "EINKORN_BACKEND=cuda:2", NULL).status, 1 << 2);
  assert_int_equal(ek_test_run_child("imports", "EINKORN_BACKEND=serial", "EINKORN_DEVICE=1", NULL).status, 1 << 1);
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(a_managed_tensor_takes_the_default_gpu)};
EK_TEST_MAIN_PLAIN(tests)
