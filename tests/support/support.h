/* What every test program shares. A program ends with its list of tests and one of the two mains:
 *
 *   static const struct CMUnitTest tests[] = {cmocka_unit_test(copies_between_layouts), ...};
 *   EK_TEST_MAIN(tests)
 *
 * A first argument selects tests by name, with * and ? as wildcards. */
#ifndef EK_TESTS_SUPPORT_H
#define EK_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <einkorn/error.h>

enum { EK_TEST_SKIP = 77 };

/* Runs the tests between ek_init and ek_finalize, which must succeed, with ek_errors_return as the handler. Skips
 * where the back end cannot start. The file includes the header of ek_init itself. */
#define EK_TEST_MAIN(tests)                                         \
  int main(int argc, char **argv) {                                 \
    ek_test_begin(argc, argv);                                      \
    ek_test_require(ek_init(NULL, NULL));                           \
    const int failures = cmocka_run_group_tests(tests, NULL, NULL); \
    return ek_test_end(failures, ek_finalize());                    \
  }

/* The same without ek_init. */
#define EK_TEST_MAIN_PLAIN(tests)                                         \
  int main(int argc, char **argv) {                                       \
    ek_test_begin(argc, argv);                                            \
    return ek_test_end(cmocka_run_group_tests(tests, NULL, NULL), EK_OK); \
  }

/* The parts of those, for a main of your own. In a child process ek_test_begin does not return. ek_test_require exits
 * with a skip if the GPU is missing, an optional back end is not built, or a verify run has no compiler. On any other
 * error it exits with a failure. */
void ek_test_begin(int argc, char **argv);
void ek_test_require(ek_status status);
int ek_test_end(int failures, ek_status finalized);

/* Whether this run is the one for that back end. */
bool ek_test_backend_is(const char *name);

/* Whether its kernels go through a device compiler: cuda, hip or opencl. */
bool ek_test_on_gpu(void);

/* How many variants of the kernel have been compiled for a GPU in this run. */
int ek_test_variants(const char *kernel);

/* Whether they become SPIR-V, which has no recursion, for one: on opencl, and on hip over the stand-in for ROCm. */
bool ek_test_on_spirv(void);

/* Whether a sanitizer is slowing this program down and watching its allocations. */
#if !defined(__has_feature)
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || __has_feature(address_sanitizer) || \
    __has_feature(thread_sanitizer)
#define ek_test_is_sanitized() true
#else
#define ek_test_is_sanitized() false
#endif

#define assert_ok(call) ek_test_check_status((call), EK_OK, NULL, #call, __FILE__, __LINE__)
#define assert_fails(call, status, words) ek_test_check_status((call), status, words, #call, __FILE__, __LINE__)
#define assert_contains(text, words) ek_test_check_contains(text, words, __FILE__, __LINE__)
void ek_test_check_status(ek_status got, ek_status want, const char *words, const char *call, const char *file,
                          int line);
void ek_test_check_contains(const char *text, const char *words, const char *file, int line);

/* SplitMix64. Any value is a seed: ek_test_rng rng = {42}. */
typedef struct ek_test_rng {
  uint64_t state;
} ek_test_rng;

uint64_t ek_test_bits(ek_test_rng *rng);
int64_t ek_test_between(ek_test_rng *rng, int64_t low, int64_t high); /* low <= result < high */
double ek_test_real(ek_test_rng *rng);                                /* 0 <= result < 1 */

/* A folder that is removed at exit, and a path inside it. Both strings last until then. */
const char *ek_test_folder(void);
const char *ek_test_path(const char *name);

/* The memory that this process has resident. */
long ek_test_resident_bytes(void);

/* Creates or replaces a file, and the folders that lead to it. */
void ek_test_write(const char *path, const char *text);

/* Defines a function to run as the main of a fresh process, where nothing is initialised and the handler is the
 * default. The program is executed anew, because CUDA does not survive a fork.
 *
 *   EK_TEST_CHILD(reads_past_the_end) { ek_init(NULL, NULL); ...; return 0; }
 *   const ek_test_outcome outcome = ek_test_run_child("reads_past_the_end", "EINKORN_BACKEND=sim", NULL); */
#define EK_TEST_CHILD(name)                                                                          \
  static int name(void);                                                                             \
  __attribute__((constructor)) static void name##_register(void) { ek_test_add_child(#name, name); } \
  static int name(void)
void ek_test_add_child(const char *name, int (*function)(void));

typedef struct ek_test_outcome {
  int status;                  /* the exit status, or 128 plus the signal; a child that hangs gets SIGALRM */
  char out[16384], err[16384]; /* the start of what it printed */
} ek_test_outcome;

/* After the name come changes to the environment, "NAME=value" or "NAME" to remove one, and then NULL. */
ek_test_outcome ek_test_run_child(const char *name, ...) __attribute__((sentinel));

#endif
