/* The driver's declarations match cuda.h, where that is installed. */
#include "backends/cuda/libcuda.h"
#include "support.h"

#if __has_include(<cudaTypedefs.h>)

#define NAME(name, parameters) #name,
static const char *const names[] = {EK_CU_FUNCTIONS(NAME) EK_CU_LATER_FUNCTIONS(NAME)};

#include <cuda.h>

static void prototypes_and_constants_match(void **state) {
  (void)state;
#define MATCHES(name, parameters) __builtin_types_compatible_p(__typeof__(&name), ek_cu_result(*) parameters),
#if CUDA_VERSION >= 13000 /* in which the later functions' names mean those versions */
  const bool matches[] = {EK_CU_FUNCTIONS(MATCHES) EK_CU_LATER_FUNCTIONS(MATCHES)};
#else
  const bool matches[] = {EK_CU_FUNCTIONS(MATCHES)};
#endif
  for (size_t k = 0; k < sizeof matches / sizeof *matches; k++)
    if (!matches[k]) fail_msg("%s has another prototype in cuda.h", names[k]);
#define SAME_VALUE(name, value) assert_int_equal(name, value);
  EK_CU_CONSTANTS(SAME_VALUE)
}

static void node_layouts_match(void **state) {
  (void)state;
  assert_int_equal(sizeof(ek_cu_kernel_node), sizeof(CUDA_KERNEL_NODE_PARAMS));
  assert_int_equal(offsetof(ek_cu_kernel_node, threads), offsetof(CUDA_KERNEL_NODE_PARAMS, blockDimX));
  assert_int_equal(offsetof(ek_cu_kernel_node, shared_bytes), offsetof(CUDA_KERNEL_NODE_PARAMS, sharedMemBytes));
  assert_int_equal(offsetof(ek_cu_kernel_node, parameters), offsetof(CUDA_KERNEL_NODE_PARAMS, kernelParams));
  assert_int_equal(sizeof(ek_cu_any_node), sizeof(CUgraphNodeParams));
  assert_int_equal(offsetof(ek_cu_any_node, conditional.handle), offsetof(CUgraphNodeParams, conditional.handle));
  assert_int_equal(offsetof(ek_cu_any_node, conditional.size), offsetof(CUgraphNodeParams, conditional.size));
  assert_int_equal(offsetof(ek_cu_any_node, conditional.graphs), offsetof(CUgraphNodeParams, conditional.phGraph_out));
  assert_int_equal(offsetof(ek_cu_any_node, conditional.context), offsetof(CUgraphNodeParams, conditional.ctx));
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(prototypes_and_constants_match),
                                          cmocka_unit_test(node_layouts_match)};
EK_TEST_MAIN_PLAIN(tests)

#else

int main(void) { return EK_TEST_SKIP; }

#endif
