/* The path to cuBLAS, over mocks of it and of the driver. */
#include "cases.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The mock's device memory is open to the host, and its graphs do their work as they are captured. */
EK_TEST_CHILD(multiplies_on_mocks) {
  ek_init(NULL, NULL);
  ek_exec *const gpu = ek_default_exec();
  ek_view(double, 2) all = {0}, A = {0}, B = {0}, C = {0};
  vector x = {0}, y = {0};
  ek_alloc(&all, "all", gpu, 5, 5);
  for (int k = 0; k < 25; k++) all.data[k] = k;
  ek_slice(&A, all, EK_SPAN(0, 2), EK_SPAN(0, 3));
  ek_slice(&C, all, EK_SPAN(3, 5), EK_SPAN(0, 2));
  ek_slice(&x, all, EK_SPAN(0, 3), EK_INDEX(4));
  ek_slice(&y, all, EK_SPAN(3, 5), EK_INDEX(4));
  ek_permute(&B, A, 1, 0);

  ek_gemm(gpu, C, 2, A, B, -1);
  ek_fuse_begin(gpu);
  ek_gemv(gpu, y, 1, A, x, 0);
  ek_fuse_end(gpu);
  printf("%g %g %g %g, %g %g", ek_at(C, 0, 0), ek_at(C, 0, 1), ek_at(C, 1, 0), ek_at(C, 1, 1), ek_at(y, 0),
         ek_at(y, 1));

  ek_graph *graph = NULL;
  ek_graph_begin(gpu);
  ek_gemv(gpu, x, 1, B, y, 0);
  printf(", %g", ek_at(x, 2));
  ek_graph_end(&graph, gpu);
  printf(" %g\n", ek_at(x, 2));
  ek_graph_destroy(graph);
  ek_release(all);
  return ek_finalize();
}

void hands_products_to_cublas(void **state) {
  (void)state;
  const char *const build = getenv("EK_BUILD_DIR");
  if (!build) skip();
  char path[PATH_MAX], nvrtc[PATH_MAX];
  snprintf(path, sizeof path, "LD_LIBRARY_PATH=%s/tests/mock", build);
  snprintf(nvrtc, sizeof nvrtc, "EINKORN_NVRTC=%s/tests/mock/libmock_nvrtc.so", build);
#define RUN(setting)                                                                                     \
  ek_test_run_child("multiplies_on_mocks", path, nvrtc, "EINKORN_BACKEND=cuda", "EINKORN_CACHE_DIR=off", \
                    "EINKORN_VERIFY", setting, NULL)
  assert_contains(RUN("EINKORN_PROFILE").out, "-5 24 20 199, 37 172, 14 1278\n");
  assert_contains(RUN("EINKORN_PROFILE=1").err, "ek_blas_double");
  assert_contains(RUN("MOCK_CUBLAS_FAILS=1").err, "'ek_blas_double' failed on cuda:0: execution failed.");
}
