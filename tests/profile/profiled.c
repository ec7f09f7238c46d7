/* The programs that test_profile.py profiles. The first argument names one. */
#include <einkorn/einkorn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

EK_KERNELS_BEGIN
EK_FOR(axpy, (i), ek_inout(double, 1, y), ek_in(double, 1, x)) { ek_at(y, i) += 2 * ek_at(x, i); }
EK_REDUCE(total, (i), (ek_sum(double, sum)), ek_in(double, 1, y)) { *sum += ek_at(y, i); }
EK_SCAN(offsets, (i), (ek_sum(double, sum)), final, ek_in(double, 1, x), ek_out(double, 1, y)) {
  if (final) ek_at(y, i) = *sum;
  *sum += ek_at(x, i);
}
EK_FOR(await, (i), ek_inout(int, 1, flags), ek_value(int, patience)) {
  const volatile int *const released = &ek_at(flags, 0);
  int spins = 0;
  while (!*released && spins < patience) spins++;
  ek_at(flags, 1 + i) += *released;
}
EK_KERNELS_END

enum { COUNT = 5000 };
static ek_exec *exec;
static ek_view(double, 1) x, y;
static char **words;

static void launch(int times) {
  for (int k = 0; k < times; k++) axpy(ek_range(exec, 0, 8), y, x);
}

static void solve(void) {
  ek_view(double, 1) host;
  ek_alloc(&host, "input", ek_host_exec(), COUNT);
  for (int i = 0; i < COUNT; i++) ek_at(host, i) = i % 7;
  ek_copy(x, host);
  ek_release(host);

  double sum = 0;
  ek_profile_begin("solve");
  for (int step = 0; step < 3; step++) {
    ek_profile_begin("step");
    for (int k = 0; k < 2; k++) axpy(ek_range(exec, 0, COUNT), y, x);
    ek_profile_end();
  }
  total(ek_range(exec, 0, COUNT), &sum, y);
  ek_profile_end();
  printf("sum %.0f\n", sum);
  offsets(ek_range(exec, 0, COUNT), &sum, x, y);
}

static void graph(void) {
  ek_graph *pair = NULL;
  ek_graph_begin(exec);
  launch(2);
  ek_graph_end(&pair, exec);
  for (int k = 0; k < 4; k++) ek_graph_launch(pair);
  ek_graph_destroy(pair);
}

/* Prints how many kernels ran after the host had moved on. */
static void run_ahead(void) {
  ek_view(int, 1) flags;
  ek_alloc_with(&flags, "flags", EK_OPTIONS(.space = EK_PINNED), 2);
  const int patience = (int)strtol(words[0], NULL, 10);
  for (int k = 0; k < 3; k++) await(ek_range(exec, 0, 1), flags, patience);
  *(volatile int *)&ek_at(flags, 0) = 1;
  ek_fence(exec);
  printf("behind %d\n", ek_at(flags, 1));
  ek_release(flags);
}

static void names(void) {
  for (char **name = words; *name; name++) {
    ek_profile_begin(*name);
    ek_profile_end();
  }
}

static void many(void) {
  for (int k = 0; k < 5000; k++) {
    char name[32];
    (void)snprintf(name, sizeof name, "step %d", k);
    ek_profile_begin(name);
    launch(1);
    ek_profile_end();
  }
}

static void *work(void *unused) {
  ek_exec *own = NULL;
  ek_view(double, 1) a, b;
  ek_exec_create(&own, ek_exec_name(exec));
  ek_alloc(&a, "a", own, 8), ek_alloc(&b, "b", own, 8);
  for (int k = 0; k < 200; k++) {
    ek_profile_begin("worker");
    axpy(ek_range(own, 0, 8), a, b);
    ek_profile_end();
  }
  ek_release(a, b);
  ek_exec_destroy(own);
  ek_profile_begin("abandoned");
  return unused;
}

static void threads(void) {
  pthread_t others[3];
  for (int k = 0; k < 3; k++) pthread_create(&others[k], NULL, work, NULL);
  for (int k = 0; k < 3; k++) pthread_join(others[k], NULL);
}

static void unbalanced(void) {
  ek_set_error_handler(ek_errors_return, NULL);
  printf("%s\n", ek_status_name(ek_profile_end()));
  printf("%s\n", ek_status_name(ek_profile_begin(NULL)));
  int depth = 0;
  while (!ek_profile_begin("deep")) depth++;
  printf("depth %d: %s\n", depth, ek_last_error());
}

static void exits(void) {
  launch(2);
  ek_fence(exec);
  const pid_t child = fork();
  if (child > 0) waitpid(child, NULL, 0);
  exit(3);
}

static void finalize(void) {
  ek_release(x, y);
  ek_finalize();
}

/* The handler is registered before ek_init's, as the destructor of a C++ global is, and so runs after it. */
static void finalizes_late(void) {
  launch(2);
  ek_fence(exec);
  exit(0);
}

static void restart(void) {
  launch(2);
  ek_release(x, y);
  ek_finalize();
  ek_init(NULL, NULL);
  exec = ek_default_exec();
  ek_alloc(&x, "x", exec, COUNT), ek_alloc(&y, "y", exec, COUNT);
  launch(5);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } programs[] = {{"solve", solve}, {"graph", graph},        {"run_ahead", run_ahead}, {"names", names},
                  {"many", many},   {"threads", threads},    {"restart", restart},     {"unbalanced", unbalanced},
                  {"exits", exits}, {"late", finalizes_late}};
  if (argc > 1 && !strcmp(argv[1], "late") && atexit(finalize)) return 1;
  ek_init(&argc, argv);
  exec = ek_default_exec();
  words = argv + 2;
  ek_alloc(&x, "x", exec, COUNT), ek_alloc(&y, "y", exec, COUNT);
  for (size_t k = 0; argc > 1 && k < sizeof programs / sizeof *programs; k++)
    if (!strcmp(argv[1], programs[k].name)) programs[k].run();
  ek_release(x, y);
  return (int)ek_finalize();
}
