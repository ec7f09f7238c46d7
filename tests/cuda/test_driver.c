/* The driver's declarations match cuda.h, where that is installed. */
#include "backends/cuda/libcuda.h"
#include "support.h"

#if __has_include(<cudaTypedefs.h>)

#define NAME(name, parameters) #name,
static const char *const names[] = {EK_CU_FUNCTIONS(NAME)};

#include <cuda.h>

static void prototypes_and_constants_match(void **state) {
  (void)state;
#define MATCHES(name, parameters) __builtin_types_compatible_p(__typeof__(&name), ek_cu_result(*) parameters),
  const bool matches[] = {EK_CU_FUNCTIONS(MATCHES)};
  for (size_t k = 0; k < sizeof matches / sizeof *matches; k++)
    if (!matches[k]) fail_msg("%s has another prototype in cuda.h", names[k]);
#define SAME_VALUE(name, value) assert_int_equal(name, value);
  EK_CU_CONSTANTS(SAME_VALUE)
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(prototypes_and_constants_match)};
EK_TEST_MAIN_PLAIN(tests)

#else

int main(void) { return EK_TEST_SKIP; }

#endif
