/* Devices, queues and places, as the rest of the library sees them. Errors here are set, not raised. */
#ifndef EK_RUNTIME_QUEUE_H
#define EK_RUNTIME_QUEUE_H

#include <einkorn/any_view.h>
#include <einkorn/exec.h>
#include <stdatomic.h>

typedef struct ek_backend ek_backend;

/* The most devices, of all back ends together, that one run can open. */
enum { EK_MAX_DEVICES = 64 };

/* A processor. It is opened on first use and stays open until ek_finalize. */
typedef struct ek_device {
  const ek_backend *backend;
  int ordinal; /* within its back end */
  int number;  /* among open devices, below EK_MAX_DEVICES */
  char name[24];
  ek_exec *exec; /* its own queue, which users cannot destroy */

  int concurrency, max_team_size, max_vector_size;
  size_t fast_scratch;
  double peak_bandwidth; /* of its memory bus, in bytes a second; 0 if unknown */
  void *state;           /* the back end's */
} ek_device;

/* A point in the order of calls, for asking later whether all work queued before it has finished. */
typedef uint64_t ek_moment;

/* The lock that orders a host queue; order.c explains it. All zeros is free. */
typedef struct ek_queue_lock {
  _Atomic uint32_t held;
  _Atomic uint32_t next, serving; /* tickets of the threads that wait for it; equal if there are none */
  atomic_bool head_sleeps;        /* the first of those may be asleep on `held` */
  atomic_bool head_starves;       /* it has waited so long that no newcomer may go before it */
} ek_queue_lock;

/* A queue. It lives in a cell (cells.h), so `backend` can still be read after the queue has been destroyed. */
struct ek_exec {
  const ek_backend *backend; /* NULL once destroyed */
  ek_device *device;
  void *queue;                /* the back end's */
  ek_moment opened;           /* later than that of every older queue */
  _Atomic ek_moment finished; /* on a device, all work queued before this has run */
  _Atomic int visitors;       /* threads in ek_queues_wait that are waiting for it, and keep it from closing */
  atomic_bool lent;           /* other code has its native stream, and may queue work there at any time */
  ek_exec *next, **link;      /* the next older open queue, and the pointer that leads to this one */

  /* Every launch writes the lock, so only what it guards shares its cache line. A device's queue takes it only while
   * it is fused. */
  _Alignas(64) ek_queue_lock order;
  _Atomic int fusers;           /* calls of ek_fuse_begin that have not ended; while there are none, nothing is held */
  _Atomic ek_moment held_since; /* see hold.h */
  struct ek_hold *hold;
};

/* Where memory is. `device` is NULL for EK_HOST, and otherwise a device with a memory of its own. */
typedef struct ek_place {
  ek_space space;
  ek_device *device;
} ek_place;

/* An address, and the handle of the memory that it lies in; 0 where no handle applies. */
typedef struct ek_bytes {
  void *data;
  uint64_t handle;
} ek_bytes;

/* Refuses, naming `call`, before ek_init or after ek_finalize. */
ek_status ek_require_init(const char *call);

/* The same, and also refuses a NULL or destroyed queue, and a device's queue in a kernel or in the child of a fork. */
ek_status ek_require_exec(const ek_exec *exec, const char *call);

bool ek_exec_reaches(const ek_exec *exec, ek_place place);

/* Where `space` is for `exec`. A host queue's EK_DEVICE is host memory. Its EK_PINNED and EK_SHARED belong to the
 * default queue's device, and are host memory if that is the host. */
ek_place ek_place_for(const ek_exec *exec, ek_space space);

/* Where any address is, as far as the back ends with an open device know. For the memory of a GPU that is not open the
 * space is EK_DEVICE and the device is NULL: no queue reaches that place, and it may only be named in a message. */
ek_place ek_place_of(const void *address);

/* The same, but it asks every back end, and opens the GPU that holds the address. Its errors name `call`. */
ek_status ek_place_open(ek_place *place, const void *address, const char *call);

/* A queue whose kernels reach the place: the host's, except for EK_DEVICE and EK_SHARED. */
ek_exec *ek_place_exec(ek_place place);

/* "host memory", "the memory of cuda:0", "pinned memory" or "shared memory". Valid until this thread's next call. */
const char *ek_place_name(ek_place place);

/* The open device with this number, or NULL. */
ek_device *ek_device_numbered(int number);

/* Opens a queue on the device; with `foreign`, on the caller's stream `native`. */
ek_status ek_queue_open(ek_exec **out, ek_device *device, bool foreign, void *native);

/* Close one queue, which must be idle, or all of them. */
void ek_queue_close(ek_exec *exec);
void ek_queues_close(void);

/* From now on something else may reach device memory: see ek_queue_is_alone. A fault in the work that this waits for
 * goes to the next wait. */
void ek_queues_expose(void);

/* Whether this process is the child of a fork that came after a device's queue was opened. */
bool ek_queues_forked(void);

/* Queue a copy or a set of contiguous bytes. A host queue takes only memory that the host reaches, and works in
 * parallel. A device's queue sets what it reaches, and copies between any places of its back end and the host; it has
 * finished with EK_HOST memory, as source or destination, when the call returns. */
ek_status ek_queue_copy(ek_exec *exec, ek_bytes to, ek_bytes from, size_t size);
ek_status ek_queue_set(ek_exec *exec, ek_bytes to, unsigned char byte, size_t size);

/* ek_queue_set for a new block, which on a host queue need not wait for other threads' work. */
ek_status ek_queue_set_new(ek_exec *exec, void *data, unsigned char byte, size_t size);

/* ek_fence and ek_fence_all. Both refuse while this thread records a graph on a queue that they would wait for. */
ek_status ek_queue_wait(ek_exec *exec);
ek_status ek_queues_wait(void);

/* ek_queues_wait without the host queues. Use it under any lock that a host kernel's own calls may need. */
ek_status ek_device_queues_wait(void);

/* ek_queues_passed says, without waiting, whether every device queue but `ignored` (which may be NULL) has finished the
 * work that it had when ek_queues_now gave that moment. Neither takes a lock that is held while memory is allocated. */
ek_moment ek_queues_now(void);
ek_moment ek_queues_present(void); /* the moment that ek_queues_now gave last */
bool ek_queues_passed(ek_moment moment, const ek_exec *ignored);

/* The same question about the work that fused host queues hold, which is all of theirs that outlasts its call. The
 * second runs that work. It leaves any error for the next wait, and takes the queues' turns, so hold no lock. */
bool ek_held_work_passed(ek_moment moment, const ek_exec *ignored);
void ek_held_work_run(const ek_exec *ignored);

/* True while nothing but work queued on `exec` can reach its own memory, so that a new block needs no wait after its
 * zeroing is queued. Whatever ends that state waits for `exec` first. */
bool ek_queue_is_alone(const ek_exec *exec);

/* Whether this thread is recording a graph on `exec`; with NULL, on any queue. */
bool ek_queue_is_recording(const ek_exec *exec);

/* While paused, this thread's work on the queue that it records runs at once, as zeroing a new block must. Nests. */
void ek_recording_pause(void);
void ek_recording_resume(void);

#endif
