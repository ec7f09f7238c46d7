/* A Kokkos tool that prints its calls. Like the real ones, it keeps one stack and no lock, and aborts if that breaks.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct space {
  char name[64];
} space;

enum { FOR = 1, REDUCE, SCAN, REGION, COPY };
static int stack[512], depth;

static uint64_t push(int kind, const char *name) {
  if (!*name) abort();
  stack[depth] = kind;
  return (uint64_t)depth++;
}

static void pop(int kind, uint64_t id) {
  if (!depth || stack[--depth] != kind || id != (uint64_t)depth) abort();
  puts("end");
}

#define CALLBACK(name, parameters) \
  void kokkosp_##name parameters;  \
  void kokkosp_##name parameters

CALLBACK(init_library, (int sequence, uint64_t version, uint32_t count, void *devices)) {
  (void)count, (void)devices;
  printf("init %d %" PRIu64 "\n", sequence, version);
}

CALLBACK(finalize_library, (void)) { printf("finalize %d\n", depth); }

CALLBACK(request_tool_settings, (uint32_t count, bool *requires_fences)) {
  if (count && getenv("TOOL_NEEDS_NO_FENCES")) *requires_fences = false;
}

#define PATTERN(word, kind)                                                            \
  CALLBACK(begin_parallel_##word, (const char *name, uint32_t device, uint64_t *id)) { \
    *id = push(kind, name);                                                            \
    printf(#word " %s on %u\n", name, device >> 24);                                   \
  }                                                                                    \
  CALLBACK(end_parallel_##word, (uint64_t id)) { pop(kind, id); }

PATTERN(for, FOR)
PATTERN(reduce, REDUCE)
PATTERN(scan, SCAN)

CALLBACK(push_profile_region, (const char *name)) {
  push(REGION, name);
  printf("region %s\n", name);
}

CALLBACK(pop_profile_region, (void)) { pop(REGION, (uint64_t)depth - 1); }

CALLBACK(begin_deep_copy, (space to_space, const char *to_label, const void *to, space from_space,
                           const char *from_label, const void *from, uint64_t size)) {
  if (!to || !from) abort();
  push(COPY, to_label);
  printf("copy %s %s from %s %s %" PRIu64 "\n", to_space.name, to_label, from_space.name, from_label, size);
}

CALLBACK(end_deep_copy, (void)) { pop(COPY, (uint64_t)depth - 1); }

CALLBACK(allocate_data, (space where, const char *label, const void *data, uint64_t size)) {
  printf("allocate %s %s %" PRIu64 " %p\n", where.name, label, size, data);
}

CALLBACK(deallocate_data, (space where, const char *label, const void *data, uint64_t size)) {
  printf("deallocate %s %s %" PRIu64 " %p\n", where.name, label, size, data);
}
