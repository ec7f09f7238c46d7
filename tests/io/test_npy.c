/* Loading and saving through the typed calls, and what a failure leaves behind. Runs on every back end.
 * test_npy_numpy.py holds the format itself against NumPy, through the child here. */
#include "support.h"

#include <dirent.h>
#include <einkorn/einkorn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* For each path on its input, loads whatever is there, saves it as <path>.out, and prints a line. */
EK_TEST_CHILD(resave) {
  ek_set_error_handler(ek_errors_return, NULL);
  ek_test_require(ek_init(NULL, NULL));
  char path[1024], out[1040];
  while (fgets(path, sizeof path, stdin)) {
    path[strcspn(path, "\n")] = '\0';
    snprintf(out, sizeof out, "%s.out", path);
    ek_any_view view = {0};
    ek_status status = ek_load_npy_any(&view, path, ek_default_exec(), ek_any_shape(EK_TYPE_OTHER, 0, -1, NULL));
    if (!status) status = ek_save_npy_any(out, view);
    printf("%s %s\n", ek_status_name(status), status ? ek_last_error() : "");
    ek_release(view);
  }
  return ek_finalize() != EK_OK;
}

static ek_view(int, 2) numbered(ek_index rows, ek_index columns) {
  ek_view(int, 2) host, view;
  assert_ok(ek_alloc(&host, "numbers", ek_host_exec(), rows, columns));
  for (ek_index k = 0; k < rows * columns; k++) host.data[k] = (int)(k * k);
  assert_ok(ek_mirror_to(&view, ek_default_exec(), host));
  assert_ok(ek_release(host));
  return view;
}

static void a_strided_slice_comes_back_packed(void **state) {
  (void)state;
  const char *const path = ek_test_path("a slice.npy");
  ek_view(int, 2) A = numbered(5, 8), part = {0}, turned, host;
  ek_view(int, 2) loaded;
  assert_ok(ek_slice(&part, A, EK_SPAN(1, 4), EK_STEP(0, 8, 2)));
  assert_ok(ek_permute(&turned, part, 1, 0));
  assert_ok(ek_save_npy(path, turned));
  assert_ok(ek_load_npy(&loaded, path, ek_default_exec()));
  assert_true(loaded.extent[0] == 4 && loaded.extent[1] == 3 && loaded.stride[0] == 1);
  assert_int_equal(ek_space_of(loaded), ek_space_of(A));
  assert_ok(ek_mirror_copy(&host, loaded));
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 3; j++) assert_int_equal(ek_at(host, i, j), (8 * (j + 1) + 2 * i) * (8 * (j + 1) + 2 * i));
  assert_ok(ek_release(A, loaded, host));
}

static void a_wrong_type_rank_or_path_is_named(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const char *const path = ek_test_path("ints.npy");
  const ek_view(int, 2) A = numbered(2, 3);
  ek_view(double, 2) reals = {0};
  ek_view(int, 1) line = {0};
  assert_ok(ek_save_npy(path, A));
  assert_fails(ek_load_npy(&reals, path, exec), EK_ERROR_FORMAT, "holds int32 elements, but the view has float64");
  assert_fails(ek_load_npy(&line, path, exec), EK_ERROR_FORMAT, "rank 2, with shape (2, 3), but the view has rank 1");
  assert_fails(ek_load_npy(&line, ek_test_path("absent.npy"), exec), EK_ERROR_IO, "absent.npy");
  assert_fails(ek_load_npy(&line, ek_test_folder(), exec), EK_ERROR_IO, "not a regular file");
  assert_int_equal(mkfifo(ek_test_path("pipe"), 0600), 0);
  assert_fails(ek_load_npy(&line, ek_test_path("pipe"), exec), EK_ERROR_IO, "not a regular file");
  assert_fails(ek_save_npy(ek_test_path("pipe"), A), EK_ERROR_IO, "not a regular file");
  assert_fails(ek_save_npy(ek_test_path("no/folder.npy"), A), EK_ERROR_IO, "no/folder.npy");
  assert_true(!reals.data && !line.data);
  assert_ok(ek_release(A));
}

static void a_load_converts_on_request(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const char *const path = ek_test_path("squares.npy");
  ek_view(int, 2) A = numbered(3, 5), turned;
  ek_view(double, 2) reals;
  ek_view(int8_t, 2) bytes = {0};
  double corner;
  assert_ok(ek_permute(&turned, A, 1, 0));
  assert_ok(ek_save_npy(path, turned));
  assert_ok(ek_load_npy_as(&reals, path, exec));
  assert_true(reals.extent[0] == 5 && reals.stride[0] == 1 && ek_space_of(reals) == ek_space_of(A));
  assert_ok(ek_get(&corner, reals, 4, 1));
  assert_true(corner == 81);
  assert_fails(ek_load_npy_as(&bytes, path, exec), EK_ERROR_FORMAT, "is 144, which int8 cannot hold");
  assert_null(bytes.data);
  ek_any_view structs;
  assert_fails(ek_load_npy_as_any(&structs, path, exec, ek_any_shape(EK_TYPE_OTHER, 4, 2, NULL)), EK_ERROR_FORMAT,
               "Only numbers");
  assert_ok(ek_release(A, reals));
}

static void bfloat16_travels_as_two_bytes(void **state) {
  (void)state;
  ek_view(ek_bfloat16, 0) saved, loaded;
  ek_bfloat16 found = {0};
  assert_ok(ek_alloc(&saved, "saved", ek_default_exec()));
  assert_ok(ek_fill(saved, (ek_bfloat16){0x3fc0}));
  assert_ok(ek_save_npy(ek_test_path("b.npy"), saved));
  assert_ok(ek_load_npy(&loaded, ek_test_path("b.npy"), ek_default_exec()));
  assert_ok(ek_get(&found, loaded));
  assert_int_equal(found.bits, 0x3fc0);
  assert_ok(ek_release(saved, loaded));
}

static ek_index rows_in(const char *path) {
  ek_view(int, 2) loaded;
  assert_ok(ek_load_npy(&loaded, path, ek_host_exec()));
  assert_ok(ek_release(loaded));
  return loaded.extent[0];
}

static int files_in_folder(void) {
  DIR *const folder = opendir(ek_test_folder());
  int count = 0;
  while (folder && readdir(folder)) count++;
  if (folder) closedir(folder);
  return count;
}

static void a_failed_save_leaves_the_old_file_whole(void **state) {
  (void)state;
  const char *const path = ek_test_path("kept.npy");
  const ek_view(int, 2) small = numbered(2, 2), large = numbered(100, 100);
  assert_ok(ek_save_npy(path, small));
  const int files = files_in_folder();

  struct rlimit usual;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  signal(SIGXFSZ, SIG_IGN);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max}), 0);
  const ek_status status = ek_save_npy(path, large);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);

  assert_fails(status, EK_ERROR_IO, "kept.npy");
  assert_int_equal(rows_in(path), 2);
  assert_int_equal(files_in_folder(), files);
  assert_ok(ek_release(small, large));
}

static void a_save_keeps_links_and_permissions(void **state) {
  (void)state;
  const char *const path = ek_test_path("private.npy"), *const link = ek_test_path("link.npy");
  const ek_view(int, 2) A = numbered(3, 1);
  struct stat about;
  ek_test_write(path, "older");
  assert_true(chmod(path, 0600) == 0 && symlink(path, link) == 0);
  assert_ok(ek_save_npy(link, A));
  assert_int_equal(rows_in(path), 3);
  assert_true(stat(path, &about) == 0 && (about.st_mode & 0777) == 0600);
  assert_ok(ek_release(A));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_strided_slice_comes_back_packed),  cmocka_unit_test(a_wrong_type_rank_or_path_is_named),
    cmocka_unit_test(bfloat16_travels_as_two_bytes),      cmocka_unit_test(a_failed_save_leaves_the_old_file_whole),
    cmocka_unit_test(a_save_keeps_links_and_permissions), cmocka_unit_test(a_load_converts_on_request),
};
EK_TEST_MAIN(tests)
