/* A Kokkos Tools library, through the kokkosp_ interface. Such tools keep one stack and take no lock, so calls to them
 * are serialised, and while one thread has a range or a kernel open, other threads' are not reported.
 *
 * In a process that also holds Kokkos, Kokkos starts and finalizes the tool, and we report only while Kokkos runs. */
#ifndef EK_PROFILE_KOKKOS_H
#define EK_PROFILE_KOKKOS_H

#include "memory/block.h"
#include "runtime/backend.h"

/* Loads the library that KOKKOS_TOOLS_LIBS names, if any. The error is set, not raised. */
ek_status ek_kokkos_load(bool *loaded);
void ek_kokkos_start(void);
void ek_kokkos_stop(void);

/* Whether the tool needs a fence around each command, so that its own timers measure the work. */
bool ek_kokkos_wants_fences(void);

/* An event whose beginning was reported, and whose end therefore must be. All zeros if it was not reported. */
typedef struct ek_kokkos_call {
  void (*end)(uint64_t id);
  uint64_t id;
} ek_kokkos_call;

/* A NULL job is a memset, which Kokkos too reports as a kernel. */
ek_kokkos_call ek_kokkos_begin_kernel(const ek_exec *exec, const ek_job *job);
ek_kokkos_call ek_kokkos_begin_copy(const ek_command *copy, const ek_block_info *to, const ek_block_info *from);
void ek_kokkos_end(ek_kokkos_call call);

/* Pop only if the push returned true. */
bool ek_kokkos_push_range(const char *name);
void ek_kokkos_pop_range(void);

void ek_kokkos_memory(bool allocated, ek_place place, const char *label, const void *data, size_t size);

#endif
