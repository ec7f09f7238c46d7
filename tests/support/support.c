/* The helpers of support.h. They are for the thread that runs the tests, as cmocka's assertions are. */
#include "support.h"

#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CHILDREN = 128, MAX_VARIABLES = 1024, CHILD_SECONDS = 300 };
static const char child_flag[] = "--child";

static struct {
  const char *name;
  int (*function)(void);
} children[MAX_CHILDREN];
static int child_count;
static bool begun;

void ek_test_add_child(const char *name, int (*function)(void)) {
  if (child_count == MAX_CHILDREN) abort();
  children[child_count].name = name;
  children[child_count++].function = function;
}

static _Noreturn void be_child(const char *name) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  setenv("CMOCKA_TEST_ABORT", "1", 1); /* outside a test, a failed assertion would otherwise print nothing */
  alarm(CHILD_SECONDS);
  for (int i = 0; i < child_count; i++)
    if (strcmp(children[i].name, name) == 0) exit(children[i].function());
  fprintf(stderr, "There is no EK_TEST_CHILD(%s).\n", name);
  exit(127);
}

void ek_test_begin(int argc, char **argv) {
  begun = true;
  if (argc == 3 && strcmp(argv[1], child_flag) == 0) be_child(argv[2]);
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  ek_set_error_handler(ek_errors_return, NULL);
}

int ek_test_end(int failures, ek_status finalized) {
  if (finalized != EK_OK) fprintf(stderr, "ek_finalize gave %s: %s\n", ek_status_name(finalized), ek_last_error());
  return failures == 0 && finalized == EK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool ek_test_backend_is(const char *name) {
  const char *backend = getenv("EINKORN_BACKEND");
  return backend && strcspn(backend, ":") == strlen(name) && strncmp(backend, name, strlen(name)) == 0;
}

bool ek_test_on_gpu(void) {
  return ek_test_backend_is("cuda") || ek_test_backend_is("hip") || ek_test_backend_is("opencl");
}

bool ek_test_on_spirv(void) {
  return ek_test_backend_is("opencl") || (ek_test_backend_is("hip") && getenv("EK_STAND_IN_LANES"));
}

void ek_test_check_status(ek_status got, ek_status want, const char *words, const char *call, const char *file,
                          int line) {
  if (got != want) {
    fprintf(stderr, "%s gave %s, not %s. %s\n", call, ek_status_name(got), ek_status_name(want),
            got == EK_OK ? "" : ek_last_error());
    _fail(file, line);
  }
  if (words) ek_test_check_contains(ek_last_error(), words, file, line);
}

void ek_test_check_contains(const char *text, const char *words, const char *file, int line) {
  if (strstr(text, words)) return;
  fprintf(stderr, "\"%s\" is not in:\n%s\n", words, text);
  _fail(file, line);
}

uint64_t ek_test_bits(ek_test_rng *rng) {
  uint64_t bits = rng->state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

int64_t ek_test_between(ek_test_rng *rng, int64_t low, int64_t high) {
  return (int64_t)((uint64_t)low + ek_test_bits(rng) % ((uint64_t)high - (uint64_t)low));
}

double ek_test_real(ek_test_rng *rng) { return (double)(ek_test_bits(rng) >> 11) * 0x1p-53; }

typedef struct kept_path {
  struct kept_path *next;
  char text[];
} kept_path;

static char folder[PATH_MAX];
static pid_t folder_owner;
static kept_path *paths;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_folder(void) {
  if (getpid() == folder_owner) nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *ek_test_folder(void) {
  if (!folder_owner) {
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/einkorn-test-XXXXXX", parent && *parent ? parent : "/tmp");
    assert_non_null(mkdtemp(folder));
    folder_owner = getpid();
    atexit(remove_folder);
  }
  return folder;
}

const char *ek_test_path(const char *name) {
  const size_t size = strlen(ek_test_folder()) + strlen(name) + 2;
  kept_path *path = malloc(sizeof *path + size);
  if (!path) abort();
  snprintf(path->text, size, "%s/%s", folder, name);
  path->next = paths;
  paths = path;
  return path->text;
}

void ek_test_write(const char *path, const char *text) {
  for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
    mkdir(parent, 0700);
  }
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  fputs(text, file);
  assert_int_equal(fclose(file), 0);
}

/* Applies one change to a list of `count` variables, and returns the new count. */
static int change_variable(char **variables, int count, char *change) {
  const size_t length = strcspn(change, "=");
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (strncmp(variables[i], change, length) != 0 || variables[i][length] != '=') variables[kept++] = variables[i];
  assert_true(kept < MAX_VARIABLES);
  if (change[length]) variables[kept++] = change;
  variables[kept] = NULL;
  return kept;
}

static void read_and_close(char *text, size_t size, FILE *file) {
  rewind(file);
  text[fread(text, 1, size - 1, file)] = '\0';
  fclose(file);
}

ek_test_outcome ek_test_run_child(const char *name, ...) {
  assert_true(begun); /* a main without ek_test_begin would run all the tests again, without end */
  char *variables[MAX_VARIABLES + 1] = {NULL};
  int count = 0;
  for (char **variable = environ; variable && *variable; variable++)
    count = change_variable(variables, count, *variable);
  va_list changes;
  va_start(changes, name);
  for (char *change = va_arg(changes, char *); change; change = va_arg(changes, char *))
    count = change_variable(variables, count, change);
  va_end(changes);

  char program[PATH_MAX] = "";
  assert_true(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
  char *const arguments[] = {program, (char *)child_flag, (char *)name, NULL};
  FILE *out = tmpfile(), *err = tmpfile();
  assert_true(out && err);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
  pid_t child = 0;
  assert_int_equal(posix_spawn(&child, program, &actions, NULL, arguments, variables), 0);
  posix_spawn_file_actions_destroy(&actions);

  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  ek_test_outcome outcome = {.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)};
  read_and_close(outcome.out, sizeof outcome.out, out);
  read_and_close(outcome.err, sizeof outcome.err, err);
  return outcome;
}

long ek_test_resident_bytes(void) {
  char line[128], *rest = NULL;
  FILE *const file = fopen("/proc/self/statm", "r");
  assert_non_null(file);
  assert_non_null(fgets(line, sizeof line, file));
  assert_int_equal(fclose(file), 0);
  (void)strtol(line, &rest, 10);
  return strtol(rest, NULL, 10) * sysconf(_SC_PAGESIZE);
}
