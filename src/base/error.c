/* Each thread's latest message and its stack of handlers. Failing allocates nothing, so it works when memory is
 * full. */
#define EK_DEFINING_ERRORS
#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGE_SIZE = 8192, MAX_PUSHED = 32, EXIT_GRACE_SECONDS = 2 };

typedef struct bound_handler {
  ek_error_handler function; /* NULL is the default */
  void *context;
} bound_handler;

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static bound_handler shared_handler;

static _Thread_local char last_message[MESSAGE_SIZE];
static _Thread_local bound_handler pushed[MAX_PUSHED];
static _Thread_local int pushed_count;

static void lock_shared(void) { pthread_mutex_lock(&shared_lock); }
static void unlock_shared(void) { pthread_mutex_unlock(&shared_lock); }

/* The child of a fork must be able to fail, whatever another thread was doing. */
__attribute__((constructor(101))) static void guard_fork(void) {
  pthread_atfork(lock_shared, unlock_shared, unlock_shared);
}

/* Fills MESSAGE_SIZE bytes at most. A message that is cut short ends in dots. */
__attribute__((format(printf, 2, 0))) static void compose(char *message, const char *format, va_list arguments) {
  static const char dots[] = "...";
  const int length = vsnprintf(message, MESSAGE_SIZE, format, arguments);
  if (length < 0) memcpy(message, dots, sizeof dots);
  if (length >= MESSAGE_SIZE) memcpy(message + MESSAGE_SIZE - sizeof dots, dots, sizeof dots);
}

__attribute__((format(printf, 1, 0))) static void record(const char *format, va_list arguments) {
  char message[MESSAGE_SIZE]; /* an argument may be last_message itself */
  compose(message, format, arguments);
  memcpy(last_message, message, strlen(message) + 1);
}

static void print_error(const char *message) { fprintf(stderr, "einkorn: %s\n", message); }

void ek_errors_exit(ek_status status, const char *message, void *context) {
  static atomic_flag exiting = ATOMIC_FLAG_INIT;
  (void)status, (void)context;
  print_error(message);
  if (!atomic_flag_test_and_set(&exiting)) exit(EXIT_FAILURE);
  /* exit may be called only once. The first caller gets time to finish, but may be waiting for this very thread. */
  fflush(stdout);
  sleep(EXIT_GRACE_SECONDS);
  _exit(EXIT_FAILURE);
}

void ek_errors_return(ek_status status, const char *message, void *context) {
  (void)status, (void)message, (void)context;
}

void ek_set_error_handler(ek_error_handler handler, void *context) {
  lock_shared();
  shared_handler = (bound_handler){handler, context};
  unlock_shared();
}

ek_status ek_push_error_handler(ek_error_handler handler, void *context) {
  if (pushed_count == MAX_PUSHED)
    return ek_fail(EK_ERROR_STATE,
                   "this thread has pushed %d error handlers, which is the limit. Pop each one with "
                   "ek_pop_error_handler.",
                   MAX_PUSHED);
  pushed[pushed_count++] = (bound_handler){handler, context};
  return EK_OK;
}

ek_status ek_pop_error_handler(void) {
  if (pushed_count == 0)
    return ek_fail(EK_ERROR_STATE, "this thread has no error handler to pop. Call ek_pop_error_handler once for each "
                                   "ek_push_error_handler, on the same thread.");
  pushed_count--;
  return EK_OK;
}

const char *ek_last_error(void) { return last_message; }

const char *ek_status_name(ek_status status) {
  switch (status) {
  case EK_OK: return "EK_OK";
  case EK_ERROR_ARGUMENT: return "EK_ERROR_ARGUMENT";
  case EK_ERROR_STATE: return "EK_ERROR_STATE";
  case EK_ERROR_MEMORY: return "EK_ERROR_MEMORY";
  case EK_ERROR_STALE: return "EK_ERROR_STALE";
  case EK_ERROR_SPACE: return "EK_ERROR_SPACE";
  case EK_ERROR_UNAVAILABLE: return "EK_ERROR_UNAVAILABLE";
  case EK_ERROR_COMPILE: return "EK_ERROR_COMPILE";
  case EK_ERROR_DEVICE: return "EK_ERROR_DEVICE";
  case EK_ERROR_IO: return "EK_ERROR_IO";
  case EK_ERROR_FORMAT: return "EK_ERROR_FORMAT";
  case EK_ERROR_BOUNDS: return "EK_ERROR_BOUNDS";
  case EK_ERROR_CONFLICT: return "EK_ERROR_CONFLICT";
  case EK_ERROR_KERNEL: return "EK_ERROR_KERNEL";
  case EK_ERROR_CONVERGENCE: return "EK_ERROR_CONVERGENCE";
  default: return "an unknown status";
  }
}

static bound_handler current_handler(void) {
  if (pushed_count > 0) return pushed[pushed_count - 1];
  lock_shared();
  const bound_handler handler = shared_handler;
  unlock_shared();
  return handler;
}

ek_status ek_error_raise(ek_status status) {
  if (status == EK_OK) return EK_OK;
  const bound_handler handler = current_handler();
  (handler.function ? handler.function : ek_errors_exit)(status, last_message, handler.context);
  return status;
}

ek_status ek_error_set(ek_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record(format, arguments);
  va_end(arguments);
  return status;
}

ek_status ek_fail(ek_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record(format, arguments);
  va_end(arguments);
  return ek_error_raise(status);
}

ek_status ek_fail_null(const char *call, const char *what) {
  return ek_fail(EK_ERROR_ARGUMENT, "%s: the pointer to %s is NULL.", call, what);
}

void ek_error_fatal(ek_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record(format, arguments);
  va_end(arguments);
  ek_error_raise(status);
  print_error(last_message);
  abort();
}

void ek_warn(const char *format, ...) {
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  compose(message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "einkorn: warning: %s\n", message);
}
