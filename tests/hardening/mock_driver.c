/* A CUDA driver whose GPUs run nothing, but take 2 us for each kernel and finish only what is waited for. For one
 * thread. At exit it prints what it counted. These variables change it:
 *
 *   MOCK_GPUS    how many GPUs there are; by default one, or as many as MOCK_ARCHS lists
 *   MOCK_ARCHS   their compute capabilities, such as "70 90"; by default 90
 *   MOCK_CUDA    its version, such as 13000
 *   MOCK_DRIVER  "lacks:cuName", "fails:cuName", "integrated", "h100" for that GPU's size and bus, or "faults" for a
 *                GPU that dies after its first kernel
 *   MOCK_TIME    the microseconds of each kernel
 *   MOCK_TRACE   if set, it prints each image that it loads, each copy, and each context that it resets */
#include "backends/cuda/libcuda.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ILLEGAL_ADDRESS = 700, FAILURE = 803, VERSION = 12080, FOREIGN_SHIFT = 57 };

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

static ek_cu_result version(int *to) {
  return give(to, getenv("MOCK_CUDA") ? (int)strtol(getenv("MOCK_CUDA"), NULL, 10) : VERSION);
}

/* 0 past the end of the list. */
static int capability_of(int ordinal) {
  char *list = getenv("MOCK_ARCHS");
  if (!list) return 90;
  while (ordinal--) (void)strtol(list, &list, 10);
  return (int)strtol(list, NULL, 10);
}

static ek_cu_result count_gpus(int *to) {
  if (getenv("MOCK_GPUS")) return give(to, (int)strtol(getenv("MOCK_GPUS"), NULL, 10));
  for (*to = 1; getenv("MOCK_ARCHS") && capability_of(*to);) ++*to;
  return 0;
}

static const struct {
  unsigned which;
  int value;
} h100[] = {{EK_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
            {EK_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
            {EK_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2619000},
            {EK_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120}};

static ek_cu_result attribute(int *to, unsigned which, int ordinal) {
  if (which == EK_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(to, capability_of(ordinal) / 10);
  if (which == EK_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(to, capability_of(ordinal) % 10);
  for (size_t k = 0; has("h100", "") && k < sizeof h100 / sizeof *h100; k++)
    if (which == h100[k].which) return give(to, h100[k].value);
  return give(to, which == EK_CU_DEVICE_ATTRIBUTE_INTEGRATED ? has("integrated", "") : 1 << 14);
}

/* A context is its GPU's number plus one. Tests read these two through dlsym. */
intptr_t mock_current_context;
unsigned mock_opened_gpus; /* a bit for each */

static ek_cu_result retain_context(intptr_t *context, int gpu) {
  mock_opened_gpus |= 1U << gpu;
  *context = gpu + 1;
  return 0;
}

/* Nobody else has retained it. */
static ek_cu_result release_context(int gpu) {
  if (getenv("MOCK_TRACE")) printf("GPU %d resets its context\n", gpu);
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

/* For a test that plays another user of CUDA: an address in a GPU's memory, which the host cannot read. */
void *mock_address_on(int ordinal);
void *mock_address_on(int ordinal) {
  return (void *)((uintptr_t)(ordinal + 1) << FOREIGN_SHIFT); // NOLINT(performance-no-int-to-ptr)
}

static ek_cu_result locate(unsigned count, const unsigned *asked, int **answers, uintptr_t address) {
  const int ordinal = (int)(address >> FOREIGN_SHIFT) - 1;
  for (unsigned k = 0; k < count && ordinal >= 0; k++) {
    if (asked[k] == EK_CU_POINTER_ATTRIBUTE_MEMORY_TYPE) *answers[k] = EK_CU_MEMORYTYPE_DEVICE;
    if (asked[k] == EK_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) *answers[k] = ordinal;
  }
  return 0;
}

static ek_cu_result copy(uintptr_t to, uintptr_t from, size_t size) {
  (void)to, (void)from;
  if (getenv("MOCK_TRACE")) printf("GPU %d copies %zu bytes\n", (int)mock_current_context - 1, size);
  return 0;
}

static ek_cu_result load(void *module, const char *image) {
  (void)module;
  if (getenv("MOCK_TRACE")) printf("loads %s\n", image);
  return 0;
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
  const float each = getenv("MOCK_TIME") ? strtof(getenv("MOCK_TIME"), NULL) / 1000 : 0.002F;
  *milliseconds = each * (float)(*end - *begin);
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
    {"cuDevicePrimaryCtxRelease", (function)release_context},
    {"cuPointerGetAttributes", (function)locate},
    {"cuMemcpyAsync", (function)copy},
    {"cuModuleLoadData", (function)load},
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
