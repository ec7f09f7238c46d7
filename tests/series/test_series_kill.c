/* A writer is killed, or finds the disk full, at each call that changes the folder in turn. This program's own write,
 * fsync, link and the like stand in for the C library's, so the library is tested as it ships. */
#undef _FORTIFY_SOURCE
#include "samples.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int points_left; /* before the fault; 0 for none */
static bool kills;
static size_t bytes_moved; /* by write and pread */
static bool has_links = true;
static pid_t *bystander; /* if not NULL, the next call forks one, which only waits */

static bool faults(void) {
  if (bystander && !(*bystander = fork()))
    for (;;) pause();
  bystander = NULL;
  if (!points_left || --points_left) return false;
  if (kills) raise(SIGKILL);
  errno = ENOSPC;
  return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved

/* While a fault is due, a write takes part of its bytes, as it may. */
ssize_t write(int file, const void *bytes, size_t size) {
  bytes_moved += size;
  return faults() ? -1 : syscall(SYS_write, file, bytes, points_left && size > 10 ? size * 2 / 3 : size);
}

ssize_t pread(int file, void *bytes, size_t size, off_t offset) {
  const ssize_t got = syscall(SYS_pread64, file, bytes, size, offset);
  bytes_moved += got > 0 ? (size_t)got : 0;
  return got;
}

int link(const char *from, const char *to) {
  errno = EPERM;
  return !has_links || faults() ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

/* These two are points only for a kill. */
int unlink(const char *path) { return kills && faults() ? -1 : unlinkat(AT_FDCWD, path, 0); }
int ftruncate(int file, off_t size) { return kills && faults() ? -1 : (int)syscall(SYS_ftruncate, file, size); }

/* A kill loses no flushed data, so the flush itself can be spared. */
int fsync(int file) { return (void)file, faults() ? -1 : 0; }

int rename(const char *from, const char *to) { return faults() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to); }

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

typedef enum task { START, APPEND, MERGE } task;

static ek_status perform(task what, const char *folder, const char *other) {
  ek_series *series = NULL, *from = NULL;
  ek_status status = ek_series_open(&series, folder, EK_WRITE);
  if (!status && what == MERGE) status = ek_series_open(&from, other, EK_READ);
  if (!status) status = what == MERGE ? ek_series_merge(series, from) : append_seeded(series, 2, 3, 2);
  ek_series_close(series);
  ek_series_close(from);
  return status;
}

EK_TEST_CHILD(victim) {
  const char *const plan = getenv("PLAN");
  char *rest = NULL;
  if (!plan) return 2;
  const task what = (task)strtol(plan, &rest, 10);
  kills = strtol(rest, &rest, 10);
  ek_init(NULL, NULL);
  ek_set_error_handler(ek_errors_return, NULL);
  points_left = (int)strtol(rest, NULL, 10);
  const ek_status status = perform(what, getenv("FOLDER"), getenv("OTHER"));
  const bool faulted = !points_left;
  points_left = 0;
  ek_finalize();
  return status ? 10 + (int)status : faulted;
}

/* Returns false once the point is past the last. */
static bool interrupt(task what, bool by_killing, int point, const char *other) {
  static const double all[] = {0, 1, 2, 3};
  const double *const begins = what == START ? all + 2 : all;
  const int before = what == START ? 0 : 2, after = before + (what == MERGE ? 2 : 1);
  char name[32], plan[64], variables[2][4200];
  snprintf(name, sizeof name, "%d %d %d", what, by_killing, point);
  const char *const folder = ek_test_path(name);
  if (what != START) ek_series_close(make_series(folder, begins, before));
  snprintf(plan, sizeof plan, "PLAN=%s", name);
  snprintf(variables[0], sizeof variables[0], "FOLDER=%s", folder);
  snprintf(variables[1], sizeof variables[1], "OTHER=%s", other);
  const int status =
      ek_test_run_child("victim", plan, variables[0], variables[1], "EINKORN_BACKEND=serial", NULL).status;

  const int files = count_files(folder);
  ek_series *const found = make_series(folder, NULL, 0);
  const bool done = ek_series_count(found) == after;
  ek_series_close(found);
  assert_holds(folder, begins, done ? after : before);
  if (by_killing) {
    assert_int_equal(status, status ? 128 + SIGKILL : !done);
  } else if (!done) {
    assert_int_equal(status, 10 + EK_ERROR_IO);
    assert_true(files <= before + 1);
  } else {
    assert_in_range(status, 0, 1); /* a folder's flush may fail */
  }

  assert_ok(perform(what, folder, other));
  assert_holds(folder, begins, after);
  assert_int_equal(count_files(folder), after + 1);
  return status != 0;
}

static void every_point_leaves_all_or_nothing(void **state) {
  (void)state;
  const char *const other = ek_test_path("other");
  ek_series_close(make_series(other, LIST(3, 1, 2)));
  for (task what = START; what <= MERGE; what++)
    for (int by_killing = 0; by_killing < 2; by_killing++) {
      int point = 1;
      while (interrupt(what, by_killing, point, other)) point++;
      assert_true(point > 8);
    }
}

static void a_fork_during_an_append_keeps_no_lock(void **state) {
  (void)state;
  const char *const folder = ek_test_path("forked");
  ek_series *const series = make_series(folder, NULL, 0);
  pid_t child = 0;
  bystander = &child;
  const ek_status status = append_seeded(series, 0, 1, 0);
  bystander = NULL;
  assert_true(child > 0);
  const int other = open(folder, O_RDONLY), locked = flock(other, LOCK_EX | LOCK_NB);
  kill(child, SIGKILL);
  waitpid(child, NULL, 0);
  close(other);
  ek_series_close(series);
  assert_ok(status);
  assert_int_equal(locked, 0);
}

/* A restart need not repeat the append that was killed. */
static void other_data_may_follow_a_kill(void **state) {
  (void)state;
  for (int point = 1, status = 1; status; point++) {
    char name[32], plan[64], variable[4200];
    snprintf(name, sizeof name, "restart %d", point);
    const char *const folder = ek_test_path(name);
    ek_series *const series = make_series(folder, LIST(0, 1));
    snprintf(plan, sizeof plan, "PLAN=%d 1 %d", APPEND, point);
    snprintf(variable, sizeof variable, "FOLDER=%s", folder);
    status = ek_test_run_child("victim", plan, variable, "EINKORN_BACKEND=serial", NULL).status;
    assert_ok(append_seeded(series, 7, 8, 7));
    if (ek_series_count(series) == 4)
      assert_holds(folder, LIST(0, 1, 2, 7));
    else
      assert_holds(folder, LIST(0, 1, 7));
    assert_int_equal(count_files(folder), ek_series_count(series) + 1);
    ek_series_close(series);
  }
}

/* Two writers take turns, so each has the other's rows to catch up on. */
static void an_append_moves_few_bytes_however_long_the_index(void **state) {
  (void)state;
  const char *const folder = ek_test_path("long");
  ek_series *const series[] = {make_series(folder, NULL, 0), make_series(folder, NULL, 0)};
  double begins[500];
  for (int k = 0; k < 500; k++) {
    begins[k] = k * 37 % 500;
    bytes_moved = 0;
    assert_ok(append_seeded(series[k % 2], begins[k], begins[k] + 1, begins[k]));
    assert_in_range(bytes_moved, 224, 1000);
  }
  assert_holds(folder, begins, 500);
  for (int k = 0; k < 2; k++) ek_series_close(series[k]);
}

static void a_file_system_needs_no_hard_links(void **state) {
  (void)state;
  const char *const folder = ek_test_path("no links");
  has_links = false;
  ek_series *const series = make_series(folder, LIST(0, 1));
  ek_test_write(ek_test_path("no links/000002.npy"), "not ours");
  assert_fails(append_seeded(series, 2, 3, 2), EK_ERROR_CONFLICT, "000002.npy");
  has_links = true;
  assert_holds(folder, LIST(0, 1));
  assert_int_equal(count_files(folder), 4);
  ek_series_close(series);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(other_data_may_follow_a_kill), cmocka_unit_test(an_append_moves_few_bytes_however_long_the_index),
    cmocka_unit_test(a_file_system_needs_no_hard_links), cmocka_unit_test(every_point_leaves_all_or_nothing),
    cmocka_unit_test(a_fork_during_an_append_keeps_no_lock)};
EK_TEST_MAIN(tests)
