/* A CUDA driver with one GPU that runs nothing, but takes 2 us for each kernel and finishes only what is waited for.
 * For one thread. The variable MOCK_DRIVER says what is wrong with it: "lacks:cuName", "fails:cuName", "old_gpu", or
 * "faults" for a GPU that is dead after its first kernel. MOCK_GPUS may ask for more GPUs. At exit it prints what it
 * counted. */
#include "backends/cuda/libcuda.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ILLEGAL_ADDRESS = 700, FAILURE = 803, VERSION = 12080 };

static long queued, finished; /* kernels */
static int waits, events, most_events;

static bool has(const char *flaw, const char *name) {
  char word[96];
  (void)snprintf(word, sizeof word, "%s%s", flaw, name);
  const char *const flaws = getenv("MOCK_DRIVER");
  return flaws && !strcmp(flaws, word);
}

static ek_cu_result health(void) { return queued && has("faults", "") ? ILLEGAL_ADDRESS : 0; }
static ek_cu_result succeed(void) { return 0; }
static ek_cu_result fail(void) { return FAILURE; }

static ek_cu_result give(int *to, int value) {
  *to = value;
  return 0;
}

static ek_cu_result version(int *to) { return give(to, VERSION); }

static ek_cu_result count_gpus(int *to) {
  const char *const count = getenv("MOCK_GPUS");
  return give(to, count ? (int)strtol(count, NULL, 10) : 1);
}

/* A context is its GPU's number plus one. Tests read these two through dlsym. */
intptr_t mock_current_context;
unsigned mock_opened_gpus; /* a bit for each */

static ek_cu_result retain_context(intptr_t *context, int gpu) {
  mock_opened_gpus |= 1U << gpu;
  *context = gpu + 1;
  return 0;
}

static ek_cu_result get_context(intptr_t *context) {
  *context = mock_current_context;
  return 0;
}

static ek_cu_result set_context(intptr_t context) {
  mock_current_context = context;
  return 0;
}

static ek_cu_result attribute(int *to, unsigned which) {
  if (which == EK_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(to, has("old_gpu", "") ? 6 : 9);
  return give(to, which == EK_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 1 << 14);
}

static ek_cu_result explain(ek_cu_result result, const char **text) {
  *text = result == FAILURE ? "the mock refuses" : "the mock has faulted";
  return 0;
}

static ek_cu_result allocate(void **to, size_t size) {
  if (health()) return health();
  *to = aligned_alloc(256, (size + 255) / 256 * 256);
  return *to ? 0 : EK_CUDA_ERROR_OUT_OF_MEMORY;
}

static ek_cu_result release(void *data) {
  free(data);
  return 0;
}

static ek_cu_result launch(void) {
  const ek_cu_result result = health();
  queued++;
  return result;
}

/* An event is the number of kernels before it. */
static ek_cu_result create_event(long **event) {
  if (++events > most_events) most_events = events;
  return allocate((void **)event, sizeof **event);
}

static ek_cu_result destroy_event(long *event) {
  events--;
  return release(event);
}

static ek_cu_result record(long *event) {
  *event = queued;
  return health();
}

static ek_cu_result query(const long *event) {
  return health() || *event <= finished ? health() : EK_CUDA_ERROR_NOT_READY;
}

static ek_cu_result await(const long *event) {
  if (*event > finished) finished = *event, waits++;
  return health();
}

static ek_cu_result elapsed(float *milliseconds, const long *begin, const long *end) {
  *milliseconds = 0.002F * (float)(*end - *begin);
  return query(end);
}

static ek_cu_result query_stream(void) { return query(&queued); }
static ek_cu_result await_stream(void) { return await(&queued); }

__attribute__((destructor)) static void report(void) {
  if (queued) printf("%ld kernels, %d waits, %d events at most, %d left\n", queued, waits, most_events, events);
}

/* Each ignores any further arguments. */
typedef void (*function)(void);
static const struct {
  const char *name;
  function address;
} functions[] = {
    {"cuDriverGetVersion", (function)version},
    {"cuDeviceGetCount", (function)count_gpus},
    {"cuDeviceGetAttribute", (function)attribute},
    {"cuGetErrorName", (function)explain},
    {"cuGetErrorString", (function)explain},
    {"cuMemAlloc", (function)allocate},
    {"cuMemHostAlloc", (function)allocate},
    {"cuMemFree", (function)release},
    {"cuMemFreeHost", (function)release},
    {"cuLaunchKernel", (function)launch},
    {"cuEventCreate", (function)create_event},
    {"cuEventDestroy", (function)destroy_event},
    {"cuEventRecord", (function)record},
    {"cuEventQuery", (function)query},
    {"cuEventSynchronize", (function)await},
    {"cuEventElapsedTime", (function)elapsed},
    {"cuStreamQuery", (function)query_stream},
    {"cuStreamSynchronize", (function)await_stream},
    {"cuDeviceGet", (function)give},
    {"cuDevicePrimaryCtxRetain", (function)retain_context},
    {"cuCtxGetCurrent", (function)get_context},
    {"cuCtxSetCurrent", (function)set_context},
};

ek_cu_result cuGetProcAddress_v2(const char *name, function *address, int wanted, uint64_t flags, unsigned *outcome);
ek_cu_result cuGetProcAddress_v2(const char *name, function *address, int wanted, uint64_t flags,
                                 unsigned *outcome) { // NOLINT(readability-non-const-parameter)
  (void)flags, (void)outcome;
  *address = (function)succeed;
  for (size_t k = 0; k < sizeof functions / sizeof *functions; k++)
    if (!strcmp(name, functions[k].name)) *address = functions[k].address;
  if (has("fails:", name)) *address = (function)fail;
  if (has("lacks:", name)) *address = NULL;
  return wanted > VERSION;
}
