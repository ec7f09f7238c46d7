/* The disk cache: a load gives exactly what was stored or nothing, whatever happens to the folder. */
#include "backends/gpu/cache.h"
#include "base/settings.h"
#include "support.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SMALLEST = 1000, LARGEST = 2000 };

/* Each key has an image of its own. */
static size_t image_for(unsigned char image[LARGEST], uint64_t key) {
  ek_test_rng rng = {key};
  const size_t size = (size_t)ek_test_between(&rng, SMALLEST, LARGEST);
  for (size_t i = 0; i < size; i++) image[i] = (unsigned char)ek_test_bits(&rng);
  return size;
}

static void store(uint64_t key) {
  unsigned char image[LARGEST];
  const size_t size = image_for(image, key);
  ek_cache_store(key, image, size);
}

/* Aborts on a wrong image, so that it can judge in a forked process. */
static bool hits(uint64_t key) {
  unsigned char expected[LARGEST];
  size_t size = 0;
  void *image = ek_cache_load(&size, key);
  if (!image) return false;
  if (size != image_for(expected, key) || memcmp(image, expected, size) != 0) abort();
  free(image);
  return true;
}

static void use_folder(const char *name) {
  ek_settings_reset();
  ek_config.cache_dir = ek_test_path(name);
}

static const char *entry_path(unsigned key) {
  static char path[4096];
  (void)snprintf(path, sizeof path, "%s/%032x.kernel", ek_config.cache_dir, key);
  return path;
}

static struct stat status_of(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  return status;
}

/* Returns the number of files. */
static size_t measure_folder(int64_t *bytes) {
  char pattern[4096];
  (void)snprintf(pattern, sizeof pattern, "%s/*", ek_config.cache_dir);
  glob_t found = {0};
  (void)glob(pattern, 0, NULL, &found);
  const size_t count = found.gl_pathc;
  for (size_t i = 0; bytes && i < count; i++) *bytes += status_of(found.gl_pathv[i]).st_size;
  globfree(&found);
  return count;
}

static void wait_for_success(void) {
  int status;
  assert_true(wait(&status) > 0);
  assert_int_equal(status, 0);
}

static void entries_come_back_and_are_private(void **state) {
  (void)state;
  use_folder("new/nested folder");
  assert_false(hits(1));
  store(1);
  assert_true(hits(1));
  assert_false(hits(2));
  assert_int_equal(status_of(ek_config.cache_dir).st_mode & 0777, 0700);
  assert_int_equal(status_of(entry_path(1)).st_mode & 0777, 0600);
  assert_int_equal(chmod(entry_path(1), 0666), 0);
  assert_false(hits(1));
}

static void the_default_folder_is_the_users(void **state) {
  (void)state;
  ek_settings_reset();
  setenv("HOME", ek_test_path("home"), 1);
  setenv("XDG_CACHE_HOME", ek_test_path("xdg"), 1);
  store(1);
  assert_true(S_ISDIR(status_of(ek_test_path("xdg/einkorn")).st_mode));
  unsetenv("XDG_CACHE_HOME");
  assert_false(hits(1));
  store(1);
  assert_true(hits(1) && S_ISDIR(status_of(ek_test_path("home/.cache/einkorn")).st_mode));
  ek_config.cache_dir = "off";
  store(1);
  assert_false(hits(1));
}

static void a_damaged_entry_is_a_miss_and_is_replaced(void **state) {
  (void)state;
  use_folder("damaged");
  store(1);
  const off_t size = status_of(entry_path(1)).st_size;
  for (off_t at = 0; at < size; at += at < (off_t)sizeof(ek_cache_header) ? 1 : 97) {
    const int file = open(entry_path(1), O_RDWR);
    char byte = 0;
    assert_int_equal(pread(file, &byte, 1, at), 1);
    byte ^= 1;
    assert_int_equal(pwrite(file, &byte, 1, at), 1);
    close(file);
    assert_false(hits(1));

    store(1);
    assert_int_equal(truncate(entry_path(1), at), 0);
    assert_false(hits(1));
    store(1);
    assert_true(hits(1));
  }
  assert_int_equal(truncate(entry_path(1), size + 1), 0);
  assert_false(hits(1));
}

static void something_else_in_an_entrys_place_is_a_miss(void **state) {
  (void)state;
  use_folder("impostors");
  store(1);
  char *first = strdup(entry_path(1));
  assert_int_equal(rename(first, entry_path(2)), 0);
  free(first);
  assert_int_equal(mkfifo(entry_path(3), 0600), 0);
  assert_int_equal(mkdir(entry_path(4), 0700), 0);
  store(4);
  assert_false(hits(2) || hits(3) || hits(4));
  assert_int_equal(measure_folder(NULL), 3);

  ek_test_write(ek_test_path("a file"), "text");
  use_folder("a file/cache");
  store(1);
  assert_false(hits(1));
}

static void a_read_only_folder_still_serves(void **state) {
  (void)state;
  use_folder("read-only");
  store(1);
  assert_int_equal(chmod(entry_path(1), 0444), 0);
  assert_int_equal(chmod(ek_config.cache_dir, 0555), 0);
  if (fork() == 0) {
    /* Root may write anywhere, so it reads its own folder as somebody else. */
    enum { NOBODY = 65534 };
    if (chdir(ek_config.cache_dir) != 0 || (geteuid() == 0 && seteuid(NOBODY) != 0)) _exit(2);
    ek_config.cache_dir = ".";
    store(2);
    _exit(!hits(1) || hits(2));
  }
  wait_for_success();
  assert_int_equal(chmod(ek_config.cache_dir, 0700), 0);
}

static void a_store_with_no_room_leaves_nothing(void **state) {
  (void)state;
  use_folder("full");
  store(1);
  if (fork() == 0) {
    if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){SMALLEST / 2, SMALLEST / 2}) != 0) _exit(2);
    store(2);
    _exit(!hits(1) || hits(2));
  }
  wait_for_success();
  assert_int_equal(measure_folder(NULL), 1);
}

static void the_cap_evicts_what_was_used_longest_ago(void **state) {
  (void)state;
  use_folder("capped");
  ek_config.cache_size = 10 * LARGEST;
  ek_test_write(ek_test_path("capped/notes.txt"), "");
  for (unsigned key = 1; key <= 40; key++) {
    store(key);
    assert_int_equal(utimensat(AT_FDCWD, entry_path(key), (struct timespec[]){{key, 0}, {key, 0}}, 0), 0);
    assert_true(hits(1));
    int64_t bytes = 0;
    measure_folder(&bytes);
    assert_true(bytes <= ek_config.cache_size);
  }
  assert_true(hits(40) && hits(39) && !hits(2) && !hits(20));
  assert_true(S_ISREG(status_of(ek_test_path("capped/notes.txt")).st_mode));

  ek_config.cache_size = 0;
  store(41);
  assert_false(hits(41));
}

static void many_processes_fill_one_cache(void **state) {
  (void)state;
  enum { PROCESSES = 8, KEYS = 16 };
  use_folder("shared/by/all");
  for (uint64_t process = 0; process < PROCESSES; process++) {
    if (fork() != 0) continue;
    ek_test_rng rng = {process};
    for (int round = 0; round < 200; round++) {
      const uint64_t key = ek_test_bits(&rng) % KEYS;
      if (!hits(key) || round % 2) store(key);
      if (!hits(key)) _exit(1);
    }
    _exit(0);
  }
  for (int process = 0; process < PROCESSES; process++) wait_for_success();
  assert_int_equal(measure_folder(NULL), KEYS);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(entries_come_back_and_are_private),
    cmocka_unit_test(the_default_folder_is_the_users),
    cmocka_unit_test(a_damaged_entry_is_a_miss_and_is_replaced),
    cmocka_unit_test(something_else_in_an_entrys_place_is_a_miss),
    cmocka_unit_test(a_read_only_folder_still_serves),
    cmocka_unit_test(a_store_with_no_room_leaves_nothing),
    cmocka_unit_test(the_cap_evicts_what_was_used_longest_ago),
    cmocka_unit_test(many_processes_fill_one_cache),
};
EK_TEST_MAIN_PLAIN(tests)
