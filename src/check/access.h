/* One access to memory, as the compiler's instrumentation reports it, and what the checker keeps for each thread. */
#ifndef EK_CHECK_ACCESS_H
#define EK_CHECK_ACCESS_H

#include <einkorn/host/checker.h>

/* Bit 0 says that it writes, and bit 1 that it is atomic. */
typedef enum ek_access_kind { EK_PLAIN_READ, EK_PLAIN_WRITE, EK_ATOMIC_READ, EK_ATOMIC_WRITE } ek_access_kind;
enum { EK_ACCESS_KINDS = 4 };

static inline bool ek_writes(ek_access_kind kind) { return kind & 1; }
static inline bool ek_is_atomic(ek_access_kind kind) { return kind & 2; }

typedef struct ek_memory_access {
  uintptr_t address;
  size_t size;
  uintptr_t pc; /* just after the call that reported it */
  ek_access_kind kind;
  bool updates; /* it is an atomic write that depends on the old value */
} ek_memory_access;

typedef struct ek_thread_state {
  bool takes_shortcuts; /* it is in a kernel, with no doubts */
  bool in_kernel;       /* it is running a kernel on sim, and holds the checker's lock */
  unsigned doubts;      /* a bit for each reason to look closely at every access */
} ek_thread_state;
enum { EK_DOUBT_INDEX = 1, EK_DOUBT_FIRST_WRITE = 2, EK_DOUBT_FOOTPRINT = 4 };

/* This model spares each access a call. So the library must be loaded with the program, and not by dlopen. */
#define EK_PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
#define EK_INTERNAL __attribute__((visibility("hidden")))
extern EK_INTERNAL EK_PER_THREAD ek_thread_state ek_this_thread;

void ek_set_doubt(unsigned doubt, bool raised);
void ek_set_in_kernel(bool in_kernel);

/* One lock covers all that the checker keeps. These do nothing for a thread that is in a kernel. */
void ek_checker_lock(void);
void ek_checker_unlock(void);

/* Whether Clang has compiled any of the program. */
static inline bool ek_built_by_clang(void) { return &ek_checker_clang_ != NULL; }

#endif
