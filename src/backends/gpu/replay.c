/* A run is known by its kernels, and by the whole of each copy and set. It may have a few graphs, so that a program
 * which swaps its views at each step need not patch every node each time. */
#include "backends/gpu/replay.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

enum {
  SHORTEST_RUN = 3,     /* fewer calls are quicker than a graph */
  FEWEST_SIGHTINGS = 4, /* building a graph takes as long as several runs */
  GRAPHS_OF_A_RUN = 3,
  RUNS = 64,
};

/* A batch is a string of these, each followed by its parameters. Each parameter is its size and then its bytes. */
typedef struct entry {
  struct {
    const ek_driver_kernel *kernel;
    void *to;
    const void *from;
    size_t size, byte;
    size_t length; /* with the parameters */
  } fixed;         /* what a patch cannot change */
  unsigned blocks[3], threads[3];
  size_t dynamic_shared_bytes;
} entry;

typedef struct graph {
  ek_driver_graph *handle;
  char *batch;            /* as its nodes now have it */
  ek_driver_node **nodes; /* one for each entry */
} graph;

typedef struct run {
  uint64_t hash, last_seen;
  size_t length;
  int sightings; /* since its last graph was built; negative once a build has failed */
  graph graphs[GRAPHS_OF_A_RUN];
} run;

typedef struct ek_replay {
  ek_text batch;
  int count;
  uint64_t hash, clock;
  ek_driver_stream *capture;
  run runs[RUNS];
} ek_replay;

static const entry *entry_at(const char *batch, size_t offset) { return (const void *)(batch + offset); }

static ek_driver_result call(const ek_driver *driver, ek_driver_stream *handle, const ek_operation *operation) {
  if (operation->kernel) return driver->launch(handle, operation->kernel, &operation->launch);
  if (operation->from) return driver->copy(handle, operation->to, operation->from, operation->size);
  return driver->set(handle, operation->to, operation->byte, operation->size);
}

/* Makes the entry's call on `handle`, or with a `node` patches that to make it. */
static ek_driver_result apply(const ek_driver *driver, const entry *self, ek_driver_stream *handle,
                              ek_driver_graph *patched, ek_driver_node *node) {
  ek_operation operation = {.kernel = self->fixed.kernel,
                            .launch.dynamic_shared_bytes = self->dynamic_shared_bytes,
                            .to = self->fixed.to,
                            .from = self->fixed.from,
                            .size = self->fixed.size,
                            .byte = (unsigned char)self->fixed.byte};
  memcpy(operation.launch.blocks, self->blocks, sizeof self->blocks);
  memcpy(operation.launch.threads, self->threads, sizeof self->threads);
  void **parameter = operation.launch.parameters = alloca(self->fixed.length / 2); /* each takes two words or more */
  const char *const end = (const char *)self + self->fixed.length;
  for (const size_t *size = (const void *)(self + 1); (const char *)size < end; size += 1 + *size / sizeof *size)
    *parameter++ = (void *)(size + 1);
  return node ? driver->patch_graph(patched, node, operation.kernel, &operation.launch)
              : call(driver, handle, &operation);
}

static void append(ek_replay *self, const ek_operation *operation) {
  entry head = {{operation->kernel, operation->to, operation->from, operation->size, operation->byte, sizeof head},
                .dynamic_shared_bytes = operation->launch.dynamic_shared_bytes};
  memcpy(head.blocks, operation->launch.blocks, sizeof head.blocks);
  memcpy(head.threads, operation->launch.threads, sizeof head.threads);
  for (int k = 0; k < operation->parameter_count; k++)
    head.fixed.length += sizeof(size_t) + ek_round_up(operation->parameter_sizes[k], sizeof(size_t));
  ek_text_append(&self->batch, (const char *)&head, sizeof head);
  for (int k = 0; k < operation->parameter_count; k++) {
    const size_t size = operation->parameter_sizes[k], padded = ek_round_up(size, sizeof size);
    ek_text_append(&self->batch, (const char *)&padded, sizeof padded);
    ek_text_append(&self->batch, operation->launch.parameters[k], size);
    if (padded > size) ek_text_append(&self->batch, (const char *)&(size_t){0}, padded - size);
  }
  const uint64_t word = (uintptr_t)operation->kernel + (uintptr_t)operation->to + 3 * (uintptr_t)operation->from;
  self->hash = (self->hash ^ self->hash >> 29 ^ (word + operation->size + operation->byte)) * 0x9E3779B97F4A7C15;
}

static void free_graph(const ek_driver *driver, graph *gone) {
  if (gone->handle) driver->destroy_graph(gone->handle);
  free(gone->batch);
  free((void *)gone->nodes);
  *gone = (graph){0};
}

/* The batch's run, which takes the place of the one that was seen longest ago if it is new. */
static run *find_run(ek_replay *self, const ek_driver *driver) {
  run *found = self->runs;
  for (run *each = self->runs; each < self->runs + RUNS; each++) {
    if (each->hash == self->hash && each->length == self->batch.length) return each;
    if (each->last_seen < found->last_seen) found = each;
  }
  for (int k = 0; k < GRAPHS_OF_A_RUN; k++) free_graph(driver, &found->graphs[k]);
  *found = (run){.hash = self->hash, .length = self->batch.length};
  return found;
}

/* How many nodes the graph would need patched, or -1 if that cannot make it the batch. */
static int count_changes(const graph *built, const ek_text *batch) {
  int changes = 0;
  for (size_t at = 0; at < batch->length; at += entry_at(batch->data, at)->fixed.length) {
    const entry *const wanted = entry_at(batch->data, at), *const present = entry_at(built->batch, at);
    if (memcmp(&wanted->fixed, &present->fixed, sizeof wanted->fixed) != 0) return -1;
    changes += memcmp((const void *)wanted, (const void *)present, wanted->fixed.length) != 0;
  }
  return changes;
}

static ek_driver_result patch(graph *built, const ek_text *batch, const ek_driver *driver) {
  ek_driver_node *const *node = built->nodes;
  for (size_t at = 0; at < batch->length; at += entry_at(batch->data, at)->fixed.length, node++) {
    const entry *const wanted = entry_at(batch->data, at);
    if (!memcmp((const void *)wanted, built->batch + at, wanted->fixed.length)) continue;
    const ek_driver_result result = apply(driver, wanted, NULL, built->handle, *node);
    if (result) return result;
    memcpy(built->batch + at, wanted, wanted->fixed.length);
  }
  return 0;
}

static bool build(graph *built, ek_stream *stream) {
  ek_replay *const self = stream->replay;
  const ek_driver *const driver = stream->driver;
  if (!self->capture && driver->create_stream(&self->capture, stream->gpu->context, false)) return false;
  built->batch = malloc(self->batch.length);
  built->nodes = (ek_driver_node **)malloc((size_t)self->count * sizeof(ek_driver_node *));
  if (!built->batch || !built->nodes || driver->begin_capture(self->capture)) return false;
  memcpy(built->batch, self->batch.data, self->batch.length);
  ek_driver_node **node = built->nodes;
  bool captured = true;
  for (size_t at = 0; at < self->batch.length && captured; at += entry_at(built->batch, at)->fixed.length)
    captured = !apply(driver, entry_at(built->batch, at), self->capture, NULL, NULL) &&
               (*node++ = driver->last_node(self->capture));
  return !driver->end_capture(captured ? &built->handle : NULL, self->capture) && captured;
}

/* A graph that is now the batch, or NULL. Another is built if the closest keeps needing many patches. */
static graph *graph_for(run *known, ek_stream *stream) {
  const ek_replay *const self = stream->replay;
  graph *closest = NULL, *spare = NULL;
  int fewest = 0;
  for (graph *each = known->graphs; each < known->graphs + GRAPHS_OF_A_RUN; each++) {
    const int changes = each->handle ? count_changes(each, &self->batch) : -1;
    if (changes >= 0 && (!closest || changes < fewest)) closest = each, fewest = changes;
    if (!each->handle) spare = each;
  }
  if (spare && (!closest || 2 * fewest > self->count) && known->sightings >= 0 &&
      ++known->sightings >= FEWEST_SIGHTINGS) {
    known->sightings = build(spare, stream) ? 0 : -1;
    if (spare->handle) return spare;
    free_graph(stream->driver, spare);
  }
  return closest && (!fewest || !patch(closest, &self->batch, stream->driver)) ? closest : NULL;
}

ek_driver_result ek_stream_drain(ek_stream *stream) {
  ek_replay *const self = stream->replay;
  if (!self || !self->count) return 0;
  run *const known = self->count >= SHORTEST_RUN ? find_run(self, stream->driver) : NULL;
  if (known) known->last_seen = ++self->clock;
  const graph *const built = known ? graph_for(known, stream) : NULL;
  ek_driver_result result = built ? stream->driver->launch_graph(built->handle, stream->handle) : 0;
  const char *const batch = self->batch.data;
  for (size_t at = 0; !built && !result && at < self->batch.length; at += entry_at(batch, at)->fixed.length)
    result = apply(stream->driver, entry_at(batch, at), stream->handle, NULL, NULL);
  self->batch.length = 0, self->count = 0, self->hash = 0;
  return result;
}

ek_driver_result ek_stream_perform(ek_stream *stream, const ek_operation *operation) {
  if (stream->batching && !stream->replay) stream->replay = calloc(1, sizeof *stream->replay);
  ek_replay *const self = stream->replay;
  if (stream->batching && self) {
    const size_t length = self->batch.length;
    append(self, operation);
    self->count += !self->batch.failed;
    if (!self->batch.failed) return 0;
    self->batch.length = length, self->batch.failed = false;
  }
  const ek_driver_result result = ek_stream_drain(stream);
  return result ? result : call(stream->driver, stream->handle, operation);
}

void ek_replay_close(ek_stream *stream) {
  ek_replay *const self = stream->replay;
  if (!self) return;
  for (run *each = self->runs; each < self->runs + RUNS; each++)
    for (int k = 0; k < GRAPHS_OF_A_RUN; k++) free_graph(stream->driver, &each->graphs[k]);
  if (self->capture) stream->driver->destroy_stream(self->capture);
  ek_text_free(&self->batch);
  free(self);
}
