/* Batches, over a mock driver: whatever is replayed or patched, the stream must do exactly the calls that were asked
 * for, in order. */
#include "backends/gpu/replay.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CALLS = 64 };

/* A launch has two parameters. A copy or a set has its address and size there. */
typedef struct call {
  const ek_driver_kernel *kernel;
  uint64_t first, second, blocks;
} call;

struct ek_driver_stream {
  int count;
  call calls[MOST_CALLS];
};

struct ek_driver_graph {
  ek_driver_stream nodes;
};

static ek_driver_stream queue, capture;
static struct {
  int graphs, alive, replays, patches;
  bool cannot_patch;
} driver;

static call call_of(const ek_driver_kernel *kernel, const ek_driver_launch *launch) {
  call made = {.kernel = kernel, .blocks = launch->blocks[0]};
  memcpy(&made.first, launch->parameters[0], sizeof made.first);
  memcpy(&made.second, launch->parameters[1], 3);
  return made;
}

static ek_driver_result launch(ek_driver_stream *stream, const ek_driver_kernel *kernel, const ek_driver_launch *grid) {
  stream->calls[stream->count++] = call_of(kernel, grid);
  return 0;
}

static ek_driver_result set(ek_driver_stream *stream, void *to, unsigned char byte, size_t size) {
  stream->calls[stream->count++] = (call){NULL, (uintptr_t)to, size, byte};
  return 0;
}

static ek_driver_result create_stream(ek_driver_stream **stream, ek_driver_context *context, bool blocking) {
  (void)context, (void)blocking;
  *stream = &capture;
  return 0;
}

static void destroy_stream(ek_driver_stream *stream) { assert_ptr_equal(stream, &capture); }

static ek_driver_result begin_capture(ek_driver_stream *stream) {
  stream->count = 0;
  return 0;
}

static ek_driver_result end_capture(ek_driver_graph **graph, ek_driver_stream *stream) {
  if (!graph) return 0;
  assert_non_null(*graph = malloc(sizeof **graph));
  (*graph)->nodes = *stream;
  driver.graphs++, driver.alive++;
  return 0;
}

static ek_driver_result launch_graph(ek_driver_graph *graph, ek_driver_stream *stream) {
  for (int k = 0; k < graph->nodes.count; k++) stream->calls[stream->count++] = graph->nodes.calls[k];
  driver.replays++;
  return 0;
}

static void destroy_graph(ek_driver_graph *graph) { driver.alive--, free(graph); }

static ek_driver_node *last_node(ek_driver_stream *stream) {
  return driver.cannot_patch ? NULL : (ek_driver_node *)&stream->calls[stream->count - 1];
}

static ek_driver_result patch_graph(ek_driver_graph *graph, ek_driver_node *node, const ek_driver_kernel *kernel,
                                    const ek_driver_launch *grid) {
  call *const patched = &graph->nodes.calls[(call *)node - capture.calls];
  assert_ptr_equal(patched->kernel, kernel);
  *patched = call_of(kernel, grid);
  driver.patches++;
  return 0;
}

static ek_stream open_stream(void) {
  static const ek_driver table = {.launch = launch,
                                  .set = set,
                                  .create_stream = create_stream,
                                  .destroy_stream = destroy_stream,
                                  .begin_capture = begin_capture,
                                  .end_capture = end_capture,
                                  .launch_graph = launch_graph,
                                  .destroy_graph = destroy_graph,
                                  .last_node = last_node,
                                  .patch_graph = patch_graph};
  static ek_gpu gpu = {.driver = &table};
  memset(&driver, 0, sizeof driver);
  return (ek_stream){.gpu = &gpu, .driver = &table, .handle = &queue, .batching = true};
}

static void close_stream(ek_stream *stream) {
  ek_replay_close(stream);
  assert_int_equal(driver.alive, 0);
}

static const ek_driver_kernel kernels[4];
static char memory[4];

static void check_batch(ek_stream *stream, call *calls, int count) {
  queue.count = 0;
  for (call *each = calls; each < calls + count; each++) {
    ek_operation operation = {.kernel = each->kernel};
    void *parameters[] = {&each->first, &each->second};
    size_t sizes[] = {sizeof each->first, 3};
    if (each->kernel) {
      operation.launch = (ek_driver_launch){.blocks = {(unsigned)each->blocks}, .parameters = parameters};
      operation.parameter_count = 2, operation.parameter_sizes = sizes;
    } else {
      operation.to = memory + (each->first - (uintptr_t)memory);
      operation.size = each->second, operation.byte = (unsigned char)each->blocks;
    }
    assert_int_equal(ek_stream_perform(stream, &operation), 0);
  }
  assert_int_equal(queue.count, 0);
  assert_int_equal(ek_stream_drain(stream), 0);
  assert_int_equal(queue.count, count);
  assert_memory_equal(queue.calls, calls, (size_t)count * sizeof *calls);
}

/* Few patterns come back often. Many make the stream forget some. */
static void random_batches_arrive_as_they_were_made(void **state) {
  (void)state;
  ek_test_rng rng = {14};
  ek_stream stream = open_stream();
  for (int round = 0; round < 6000; round++) {
    ek_test_rng pattern = {(uint64_t)ek_test_between(&rng, 0, round < 3000 ? 12 : 90)};
    call calls[MOST_CALLS];
    const int count = (int)ek_test_between(&pattern, 1, 20);
    for (int k = 0; k < count; k++) {
      const uint64_t change = ek_test_between(&rng, 0, 8) ? 0 : (uint64_t)ek_test_between(&rng, 0, 3);
      if (ek_test_between(&pattern, 0, 12))
        calls[k] = (call){&kernels[ek_test_between(&pattern, 0, 4)], change, change << 16, 1 + change / 2};
      else
        calls[k] = (call){NULL, (uintptr_t)memory + change, 8, 0};
    }
    check_batch(&stream, calls, count);
  }
  assert_true(driver.replays > 2000 && driver.patches > 2000);
  close_stream(&stream);
}

static void step(ek_stream *stream, uint64_t view, uint64_t value) {
  check_batch(stream, (call[]){{kernels, view, 0, 1}, {kernels + 1, view, value, 1}, {kernels + 2, view, 0, 1}}, 3);
}

static void swapped_views_get_a_graph_each_and_only_a_changed_value_is_patched(void **state) {
  (void)state;
  ek_stream stream = open_stream();
  for (uint64_t k = 0; k < 20; k++) step(&stream, k % 2, k);
  driver.replays = driver.patches = 0;
  for (uint64_t k = 20; k < 120; k++) step(&stream, k % 2, k);
  assert_int_equal(driver.graphs, 2);
  assert_int_equal(driver.replays, 100);
  assert_int_equal(driver.patches, 100);
  close_stream(&stream);
}

static void a_driver_that_cannot_patch_gets_plain_calls(void **state) {
  (void)state;
  ek_stream stream = open_stream();
  driver.cannot_patch = true;
  for (uint64_t k = 0; k < 20; k++) step(&stream, 0, k);
  assert_int_equal(driver.graphs + driver.replays, 0);
  close_stream(&stream);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(random_batches_arrive_as_they_were_made),
    cmocka_unit_test(swapped_views_get_a_graph_each_and_only_a_changed_value_is_patched),
    cmocka_unit_test(a_driver_that_cannot_patch_gets_plain_calls),
};
EK_TEST_MAIN_PLAIN(tests)
