/* A series shares its folder: no call replaces or removes a file that it did not make, whatever became of the index. */
#include "samples.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD "# einkorn-series 1\n# dtype f8\n# shape 3 4\n"

static const char *contents_of(const char *path) {
  static char text[4096];
  FILE *const file = fopen(path, "r");
  assert_non_null(file);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  fclose(file);
  return text;
}

static void a_lost_index_is_noticed_by_any_snapshot(void **state) {
  (void)state;
  ek_series *series = make_series(ek_test_path("lost"), LIST(0, 1, 2));
  assert_true(!unlink(ek_test_path("lost/000000.npy")) && !unlink(ek_test_path("lost/000001.npy")));
  assert_int_equal(unlink(ek_test_path("lost/index.txt")), 0);
  assert_fails(append_seeded(series, 5, 6, 5), EK_ERROR_IO, "index.txt");
  ek_series_close(series);
  assert_fails(ek_series_open(&series, ek_test_path("lost"), EK_WRITE), EK_ERROR_FORMAT, "000002.npy");
  assert_int_equal(count_files(ek_test_path("lost")), 1);
}

/* The index is an older copy, put back in place under an open series and then opened afresh. */
static void a_stale_index_loses_no_snapshot(void **state) {
  (void)state;
  const char *const folder = ek_test_path("stale");
  ek_series *series = make_series(folder, LIST(0, 1, 2));
  ek_series *const other = make_series(ek_test_path("other"), LIST(1, 7));
  ek_test_write(ek_test_path("stale/index.txt"), HEAD "0 0 1\n# count 1\n");
  for (int round = 0; round < 2; round++) {
    assert_fails(append_seeded(series, 7, 8, 7), EK_ERROR_CONFLICT, "000001.npy has other data");
    assert_fails(ek_series_merge(series, other), EK_ERROR_CONFLICT, "000002.npy has other data");
    assert_int_equal(ek_series_count(series), 1);
    assert_int_equal(count_files(folder), 4);
    ek_series_close(series);
    series = make_series(folder, NULL, 0);
  }
  ek_series_close(series);
  ek_series_close(other);

  /* A run that repeats itself takes the files back. */
  ek_series_close(make_series(folder, LIST(1, 2, 3)));
  assert_holds(folder, LIST(0, 1, 2, 3));
}

static void other_files_are_left_alone(void **state) {
  (void)state;
  static const char *const names[] = {"shared/.einkorn-1-0.tmp", "shared/.einkorn-notes.tmp", "shared/000002.npy"};
  ek_series *const series = make_series(ek_test_path("shared"), LIST(0));
  for (int k = 0; k < 3; k++) ek_test_write(ek_test_path(names[k]), names[k]);
  ek_series_close(make_series(ek_test_path("shared"), LIST(1)));

  /* A killed writer's draft does not prove that the file with its number is that writer's too. */
  ek_test_write(ek_test_path("shared/.einkorn-series-000002.tmp"), "half a snapshot");
  assert_fails(append_seeded(series, 2, 3, 2), EK_ERROR_CONFLICT, "000002.npy");
  for (int k = 0; k < 3; k++) assert_string_equal(contents_of(ek_test_path(names[k])), names[k]);

  assert_true(!unlink(ek_test_path(names[2])) && !symlink(".einkorn-notes.tmp", ek_test_path(names[2])));
  assert_fails(append_seeded(series, 2, 3, 2), EK_ERROR_CONFLICT, "000002.npy");
  assert_string_equal(contents_of(ek_test_path(names[2])), names[1]);
  ek_series_close(series);
}

static void a_save_keeps_a_link_and_other_drafts(void **state) {
  (void)state;
  char name[64];
  struct stat about;
  const matrix empty = {0};
  for (int k = 0; k < 200; k++) {
    snprintf(name, sizeof name, "save/.einkorn-%d-%d.tmp", getpid(), k);
    ek_test_write(ek_test_path(name), "not ours");
  }
  assert_int_equal(symlink("target.npy", ek_test_path("save/link.npy")), 0);
  assert_ok(ek_save_npy(ek_test_path("save/link.npy"), empty));
  assert_true(!lstat(ek_test_path("save/link.npy"), &about) && S_ISLNK(about.st_mode));
  assert_contains(contents_of(ek_test_path("save/target.npy")), "NUMPY");
  assert_int_equal(count_files(ek_test_path("save")), 202);
}

static void a_backup_by_hard_link_does_not_change(void **state) {
  (void)state;
  ek_series *const series = make_series(ek_test_path("linked"), LIST(0, 1));
  assert_int_equal(link(ek_test_path("linked/index.txt"), ek_test_path("backup.txt")), 0);
  assert_ok(append_seeded(series, 2, 3, 2));
  assert_ok(append_seeded(series, 3, 4, 3));
  assert_string_equal(contents_of(ek_test_path("backup.txt")), HEAD "# number begin end\n0 0 1\n1 1 2\n# count 2\n");
  assert_string_equal(contents_of(ek_test_path("linked/index.txt")),
                      HEAD "# number begin end\n0 0 1\n1 1 2\n2 2 3\n3 3 4\n# count 4\n");
  ek_series_close(series);
}

static void an_edit_under_an_open_series_is_seen(void **state) {
  (void)state;
  static const char *const edits[] = {HEAD "0 0 1\n1 8 9\n# count 2\n", HEAD "0 0 1\n1 8 9\n# count 2\n# a note",
                                      HEAD
                                      "# a longer note than the line it replaces\r\n0 0 1\r\n1 8 9\r\n# count 2\r\n"};
  for (int k = 0; k < 3; k++) {
    char name[32];
    snprintf(name, sizeof name, "edit%d", k);
    const char *const folder = ek_test_path(name);
    ek_series *const series = make_series(folder, LIST(0));
    assert_ok(append_seeded(series, 1, 2, 8));
    snprintf(name, sizeof name, "edit%d/index.txt", k);
    ek_test_write(ek_test_path(name), edits[k]);
    assert_fails(append_seeded(series, 8.5, 10, 0), EK_ERROR_CONFLICT, "overlaps snapshot 1");
    assert_ok(append_seeded(series, 1, 2, 1));
    assert_holds(folder, LIST(0, 8, 1));
    ek_series_close(series);
  }
}

/* Rows in falling order of time, and so many that a search of them all for each call would never finish. */
static void finding_does_not_search_the_index(void **state) {
  (void)state;
  enum { ROW_COUNT = 600000 };
  ek_test_write(ek_test_path("many/index.txt"), HEAD);
  FILE *const file = fopen(ek_test_path("many/index.txt"), "a");
  assert_non_null(file);
  for (int k = 0; k < ROW_COUNT; k++) fprintf(file, "%d %d %d\n", k, -2 * k, 1 - 2 * k);
  fprintf(file, "# count %d\n", ROW_COUNT);
  assert_int_equal(fclose(file), 0);
  ek_series *const series = make_series(ek_test_path("many"), NULL, 0);
  for (int k = 0; k < ROW_COUNT; k++) {
    assert_int_equal(ek_series_find(series, -2 * k + k % 3 * 0.5), k % 3 == 2 ? -1 : k);
    assert_int_equal(ek_series_latest(series), 0);
  }
  ek_series_close(series);
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(a_lost_index_is_noticed_by_any_snapshot),
                                          cmocka_unit_test(a_stale_index_loses_no_snapshot),
                                          cmocka_unit_test(other_files_are_left_alone),
                                          cmocka_unit_test(a_save_keeps_a_link_and_other_drafts),
                                          cmocka_unit_test(a_backup_by_hard_link_does_not_change),
                                          cmocka_unit_test(an_edit_under_an_open_series_is_seen),
                                          cmocka_unit_test(finding_does_not_search_the_index)};
EK_TEST_MAIN(tests)
