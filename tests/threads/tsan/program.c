/* A user's program for test_tsan.sh. With no argument it is correct, and uses the library from several threads in every
 * way that relies on the library's own ordering. With an argument it has that race. */
#include <einkorn/einkorn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

EK_KERNELS_BEGIN
EK_FOR(add, (i), ek_inout(long, 1, v), ek_value(long, amount)) { ek_at(v, i) += amount + i % 7; }
EK_REDUCE(add_up, (i), (ek_sum(long, sum)), ek_in(long, 1, v)) { *sum += ek_at(v, i); }
EK_SCAN(prefix, (i), (ek_sum(long, sum)), final, ek_in(long, 1, from), ek_out(long, 1, to)) {
  *sum += ek_at(from, i);
  if (final) ek_at(to, i) = *sum;
}
EK_FOR(histogram, (i), ek_scatter(long, 1, bins)) { ek_scatter_add(bins, 1, i % 16); }
EK_FOR(bad_histogram, (i), ek_inout(long, 1, bins)) { ek_at(bins, i % 2) += 1; }
EK_KERNELS_END

enum { COUNT = 40000, THREADS = 3, ROUNDS = 3 };

static ek_view(long, 1) common;

static void use_everything(ek_exec *exec) {
  const ek_policy1 range = ek_range(exec, 0, COUNT);
  ek_view(long, 1) a, b, bins, dual, host;
  long sum = 0;
  ek_alloc(&a, "a", exec, COUNT), ek_alloc(&b, "b", exec, COUNT), ek_alloc(&bins, "bins", exec, 16);
  ek_alloc_dual(&dual, "dual", exec, COUNT);
  add(range, a, 1);
  prefix(range, &sum, a, b);
  ek_copy_on(exec, dual, b);
  ek_fill_on(exec, b, 0);
  histogram(range, bins);
  ek_sort(exec, a);
  add_up(ek_with(range, .schedule = EK_DYNAMIC), &sum, a);
  ek_host_access(&host, dual, EK_READ | EK_WRITE);
  ek_at(host, COUNT - 1) += sum;

  ek_graph *graph = NULL;
  ek_graph_begin(exec);
  add(range, dual, 2);
  ek_graph_end(&graph, exec);
  ek_graph_launch(graph);
  ek_graph_destroy(graph);
  ek_release(a, b, bins, dual);
}

static void *work(void *unused) {
  ek_view(long, 1) held;
  ek_retain(&held, common);
  for (int round = 0; round < ROUNDS; round++) {
    ek_exec *own = NULL;
    long sum = 0;
    add(ek_range(ek_default_exec(), 0, COUNT), held, 1);
    add_up(ek_range(ek_default_exec(), 0, COUNT), &sum, held);
    use_everything(ek_default_exec());
    ek_exec_create(&own, ek_exec_name(ek_default_exec()));
    use_everything(own);
    ek_exec_destroy(own);
  }
  ek_release(held);
  return unused;
}

/* The flag is relaxed, so only the fence orders the kernel before the read. */
static atomic_bool launched;
static void *launch_once(void *exec) {
  add(ek_range(exec, 0, COUNT), common, 1);
  atomic_store_explicit(&launched, true, memory_order_relaxed);
  return NULL;
}

static bool read_after_another_threads_launch(bool fences) {
  pthread_t thread;
  ek_exec *const exec = ek_default_exec();
  pthread_create(&thread, NULL, launch_once, exec);
  while (!atomic_load_explicit(&launched, memory_order_relaxed)) usleep(100);
  if (fences) ek_fence(exec);
  const long first = ek_exec_is_device(exec) ? 1 : ek_at(common, 0);
  pthread_join(thread, NULL);
  return first == 1;
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  const char *const race = argc > 1 ? argv[1] : "";
  ek_alloc(&common, "common", ek_default_exec(), COUNT);
  if (!read_after_another_threads_launch(strcmp(race, "fence") != 0)) return 1;
  if (!strcmp(race, "items")) bad_histogram(ek_range(ek_default_exec(), 0, 3000), common);

  pthread_t threads[THREADS];
  for (int k = 0; k < THREADS && !*race; k++) pthread_create(&threads[k], NULL, work, NULL);
  for (int k = 0; k < THREADS && !*race; k++) pthread_join(threads[k], NULL);
  ek_release(common);
  return ek_finalize();
}
