/* A kernel waits while its log is full, and the program may meanwhile be in any call of the driver or of MPI. So the
 * log needs a reader of its own. That thread never calls the driver. */
#include "backends/gpu/printer.h"

#include "base/error.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { POLL_NANOSECONDS = 10000000, NANOSECONDS = 1000000000 };

/* Taken before any printer's own lock. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static ek_printer *printers;
static pid_t process; /* the child of a fork has none of the threads */

static void print_arrivals(ek_printer *printer) {
  const uint64_t lap = printer->reader.position + EK_PRINT_WORDS_; /* a kernel may print for ever */
  while (printer->reader.position < lap && ek_log_print_next(&printer->reader, stdout)) {
  }
}

static void *read_log(void *context) {
  ek_printer *const printer = context;
  pthread_mutex_lock(&printer->lock);
  while (printer->reading) {
    const uint64_t before = printer->reader.position;
    print_arrivals(printer);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += printer->reader.position == before ? POLL_NANOSECONDS : POLL_NANOSECONDS / 100;
    if (until.tv_nsec >= NANOSECONDS) until.tv_sec++, until.tv_nsec -= NANOSECONDS;
    (void)pthread_cond_timedwait(&printer->wake, &printer->lock, &until);
  }
  pthread_mutex_unlock(&printer->lock);
  return NULL;
}

/* From here on, a kernel overwrites the log rather than wait for it. */
static void stop_reading(ek_printer *printer) {
  pthread_mutex_lock(&printer->lock);
  const bool was_reading = printer->reading;
  printer->reading = false;
  if (was_reading) {
    print_arrivals(printer);
    __atomic_store_n(&printer->reader.log->consumed, INT64_MAX, __ATOMIC_RELEASE);
  }
  pthread_cond_signal(&printer->wake);
  pthread_mutex_unlock(&printer->lock);
  if (was_reading) pthread_join(printer->thread, NULL);
}

/* This runs before the driver's own exit handler, which frees the logs. */
static void stop_all(void) {
  if (getpid() != process) return;
  pthread_mutex_lock(&list_lock);
  for (ek_printer *printer = printers; printer; printer = printer->next) {
    const ek_gpu *const gpu = printer->device->state;
    ek_driver_context *const previous = ek_gpu_enter(gpu);
    const ek_driver_result result = printer->stream ? gpu->driver->query_stream(printer->stream) : 0;
    ek_gpu_leave(gpu, previous);
    ek_printer_flush(printer, result);
    if (ek_driver_reports(gpu->driver, result, EK_DRIVER_NOT_READY))
      ek_warn("the program is exiting while kernels run on %s, so what they print may be lost. Call ek_finalize first.",
              printer->device->name);
    stop_reading(printer);
  }
  pthread_mutex_unlock(&list_lock);
}

/* The thread takes none of the program's signals, except the one for its own write to a closed pipe. */
static bool start_reading(ek_printer *printer) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  printer->reading = true;
  const bool started = pthread_create(&printer->thread, NULL, read_log, printer) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

static void free_log(ek_printer *printer) {
  if (printer->reader.log) ek_gpu_deallocate(printer->device, EK_PINNED, printer->reader.log, sizeof(ek_print_log_));
  free(printer->reader.record);
}

static bool can_wait(const ek_device *device) { return !((const ek_gpu *)device->state)->target.misses_host_writes; }

/* A kernel that could not tell when there is room again overwrites the log, which is then read only after a wait. */
static ek_status open_log(ek_printer *printer) {
  const bool waits = can_wait(printer->device);
  ek_print_log_ *const log = ek_gpu_allocate(printer->device, EK_PINNED, sizeof *log);
  if (log) memset(log, 0, sizeof *log);
  if (log && !waits) log->consumed = INT64_MAX;
  printer->reader = (ek_log_reader){.log = log, .record = malloc(sizeof log->words)};
  if (!log || !printer->reader.record || (waits && !start_reading(printer))) {
    free_log(printer);
    printer->reader = (ek_log_reader){0};
    return ek_error_set(EK_ERROR_MEMORY,
                        "a kernel that prints on %s needs %zu bytes of pinned memory and a host thread, and the "
                        "system has refused one of them.",
                        printer->device->name, sizeof *log);
  }
  if (!process && atexit(stop_all) == 0) process = getpid();
  printer->next = printers;
  printers = printer;
  printer->open = true;
  return EK_OK;
}

ek_status ek_printer_open(ek_printer *printer) {
  if (printer->open) return EK_OK;
  pthread_mutex_lock(&list_lock);
  const ek_status status = printer->open ? EK_OK : open_log(printer);
  pthread_mutex_unlock(&list_lock);
  return status;
}

void ek_printer_close(ek_printer *printer) {
  if (!printer->open) return;
  pthread_mutex_lock(&list_lock);
  ek_printer **link = &printers;
  while (*link != printer) link = &(*link)->next;
  *link = printer->next;
  pthread_mutex_unlock(&list_lock);
  stop_reading(printer);
  free_log(printer);
}

void ek_printer_flush_open(ek_printer *printer, ek_driver_result waited) {
  const ek_driver *const driver = ((const ek_gpu *)printer->device->state)->driver;
  if (ek_driver_reports(driver, waited, EK_DRIVER_SHUT_DOWN)) return;
  ek_log_reader *const reader = &printer->reader;
  pthread_mutex_lock(&printer->lock);
  const bool overwritten = !printer->reading && reader->log->reserved > reader->position + EK_PRINT_WORDS_;
  if (overwritten) reader->position = reader->log->reserved, memset(reader->log->words, 0, sizeof reader->log->words);
  print_arrivals(printer);
  const bool cut_off = ek_driver_reports(driver, waited, EK_DRIVER_KERNEL_FAULT) && ek_log_salvage(reader, stdout);
  const bool too_long = __atomic_exchange_n(&reader->log->too_long, 0, __ATOMIC_RELAXED);
  pthread_mutex_unlock(&printer->lock);
  const char *const name = printer->device->name;
  if (overwritten && can_wait(printer->device))
    ek_warn("output from %s was lost, because it came while the program was exiting.", name);
  else if (overwritten)
    ek_warn("output from %s was lost, because it took over %zu bytes between two waits. Call ek_fence more often.",
            name, sizeof reader->log->words);
  if (cut_off) ek_warn("output from %s was lost, because a fault stopped some threads inside printf.", name);
  if (too_long)
    ek_warn("output from %s was lost, because the strings of one printf took over %zu bytes. Print them in parts.",
            name, sizeof reader->log->words);
}
