/* Finding NVRTC, and the prototypes that stand in for its header. */
#include "compiling.h"
#include "sample.h"

#include <link.h>

#if __has_include(<nvrtc.h>)
#include <nvrtc.h>

#define SAME_PROTOTYPE(result, name, ...) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name " is declared otherwise");
EK_NVRTC_FUNCTIONS(SAME_PROTOTYPE)
#endif

static void the_declarations_match_the_real_header(void **state) {
  (void)state;
#if __has_include(<nvrtc.h>)
  assert_int_equal(EK_NVRTC_SUCCESS, NVRTC_SUCCESS);
  assert_int_equal(EK_NVRTC_OUT_OF_MEMORY, NVRTC_ERROR_OUT_OF_MEMORY);
  assert_int_equal(EK_NVRTC_INVALID_OPTION, NVRTC_ERROR_INVALID_OPTION);
  assert_int_equal(EK_NVRTC_COMPILATION, NVRTC_ERROR_COMPILATION);
#else
  skip();
#endif
}

static ek_status probe(const char *setting) {
  ek_text description = {0};
  ek_config.nvrtc = setting;
  const ek_status status = ek_nvrtc_probe(&description);
  ek_config.nvrtc = "";
  if (status == EK_OK) assert_contains(description.data, "libnvrtc");
  ek_text_free(&description);
  return status;
}

static void a_wrong_setting_is_explained(void **state) {
  (void)state;
  assert_fails(probe(ek_test_path("missing.so")), EK_ERROR_UNAVAILABLE, "missing.so\", where the setting 'nvrtc'");
  ek_test_write(ek_test_path("text.so"), "not a library");
  assert_fails(probe(ek_test_path("text.so")), EK_ERROR_UNAVAILABLE, "cannot be loaded");
  assert_fails(probe("libm.so.6"), EK_ERROR_UNAVAILABLE, "has no nvrtcVersion");
}

static void the_setting_takes_a_file_or_its_folder(void **state) {
  (void)state;
  const ek_nvrtc *nvrtc;
  if (ek_nvrtc_open(&nvrtc) != EK_OK) skip();
  char *folder = strndup(nvrtc->path, (size_t)(strrchr(nvrtc->path, '/') - nvrtc->path));
  assert_ok(probe(nvrtc->path));
  assert_ok(probe(folder));
  free(folder);
}

static void different_builds_have_different_identities(void **state) {
  (void)state;
  static const char *const files[][2] = {{"a.so", "build 1"}, {"b.so", "build 2"}, {"c.so", "build 1"}};
  ek_digest identities[3];
  for (int i = 0; i < 3; i++) {
    ek_config.nvrtc = ek_test_path(files[i][0]);
    ek_test_write(ek_config.nvrtc, files[i][1]);
    assert_ok(ek_nvrtc_identify(&identities[i]));
  }
  ek_config.nvrtc = "";
  assert_true(identities[0] != identities[1] && identities[0] == identities[2]);
}

static int is_nvrtc(struct dl_phdr_info *library, size_t size, void *context) {
  (void)size;
  (void)context;
  return strstr(library->dlpi_name, "libnvrtc") != NULL;
}

EK_TEST_CHILD(compiles_one_kernel) {
  sample s;
  ek_image image;
  const ek_kernel_site *site = sample_of(&s, REGION(FUNCTION("return i;")));
  if (ek_settings_load(NULL, NULL) || compile_for(&image, site, "", "sm_90")) return 1;
  free(image.data);
  printf("cached %d, loaded %d", image.cached, dl_iterate_phdr(is_nvrtc, NULL));
  return 0;
}

static void a_process_that_hits_the_cache_does_not_load_it(void **state) {
  (void)state;
  const ek_nvrtc *nvrtc;
  if (ek_nvrtc_open(&nvrtc) != EK_OK) skip();
  setenv("EINKORN_NVRTC", nvrtc->path, 1);
  setenv("EINKORN_CACHE_DIR", ek_test_path("cache"), 1);
  ek_test_outcome outcome = ek_test_run_child("compiles_one_kernel", NULL);
  assert_string_equal(outcome.out, "cached 0, loaded 1");
  outcome = ek_test_run_child("compiles_one_kernel", NULL);
  assert_string_equal(outcome.out, "cached 1, loaded 0");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(the_declarations_match_the_real_header),
    cmocka_unit_test(a_wrong_setting_is_explained),
    cmocka_unit_test(the_setting_takes_a_file_or_its_folder),
    cmocka_unit_test(different_builds_have_different_identities),
    cmocka_unit_test(a_process_that_hits_the_cache_does_not_load_it),
};
EK_TEST_MAIN_PLAIN(tests)
