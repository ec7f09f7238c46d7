/* The embedded device headers are the files of the source tree, byte for byte. */
#include "backends/cuda/compiler.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void match_their_files(void **state) {
  (void)state;
  const char *source = getenv("EK_SOURCE_DIR");
  assert_non_null(ek_cuda_dialect.headers[0].name);
  for (const ek_embedded_file *embedded = ek_cuda_dialect.headers; embedded->name; embedded++) {
    static const char *const folders[] = {"include", "src/backends/gpu", "src/backends/cuda", "src/frontend/libc"};
    FILE *file = NULL;
    for (size_t k = 0; k < sizeof folders / sizeof *folders && !file; k++) {
      char path[4096];
      snprintf(path, sizeof path, "%s/%s/%s", source ? source : ".", folders[k], embedded->name);
      file = fopen(path, "rb");
    }
    assert_non_null(file);
    for (size_t i = 0; i < embedded->size; i++) assert_int_equal(getc(file), (unsigned char)embedded->text[i]);
    assert_int_equal(getc(file), EOF);
    assert_int_equal(embedded->text[embedded->size], 0);
    fclose(file);
  }
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(match_their_files)};
EK_TEST_MAIN_PLAIN(tests)
