/* A program for release 1.0.0 that uses every form of kernel, parameter and container, and checks each in plain C. */
#include "program.h"

#ifdef RELEASED_HEADERS
_Static_assert(EK_KERNEL_VERSION_ == 1, "the released headers must come first on the include path");
#endif

int numbers[N];
ek_view(int, 1) input;
ek_exec *exec;

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  ek_scope_begin();
  exec = ek_default_exec();

  uint32_t state = 11;
  for (int i = 0; i < N; i++) numbers[i] = (int)(((state = state * 1664525 + 1013904223) >> 12) % 1000);
  ek_view(int, 1) host;
  ek_wrap(&host, numbers, EK_HOST, EK_RIGHT, N);
  ek_alloc(&input, "input", exec, N);
  ek_copy(input, host);

  int failures = test_loops() + test_reducers() + test_teams() + test_parameters() + test_sources() + test_numerics() +
                 test_containers() + test_checked();
#ifdef WITH_CPP
  failures += test_cpp();
#endif
  ek_scope_end();
  return ek_finalize() || failures;
}
