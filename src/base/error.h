/* Failing in two steps, for code that holds a lock or may yet recover. ek_fail is both steps at once.
 * A message is whole sentences without the "einkorn: " prefix, which the default handler adds. */
#ifndef EK_BASE_ERROR_H
#define EK_BASE_ERROR_H

#include <einkorn/error.h>

/* Records this thread's message and returns `status`. An argument may be ek_last_error(). */
ek_status ek_error_set(ek_status status, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* Runs the handler on the recorded message unless `status` is EK_OK, and returns it. Call with no lock held. */
ek_status ek_error_raise(ek_status status);

/* Raises the error for a public call whose pointer to `what`, such as "the view", is NULL. */
ek_status ek_fail_null(const char *call, const char *what) __attribute__((cold));

/* For a fault that no caller can be told of, such as a bad index in a kernel: runs the handler, and if that returns,
 * prints the message and aborts. */
_Noreturn void ek_error_fatal(ek_status status, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* Prints one "einkorn: warning: " line to stderr. */
void ek_warn(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* The static analyser reads one file at a time, and would otherwise follow paths on which a failure returns EK_OK. */
#if defined(__clang_analyzer__) && !defined(EK_DEFINING_ERRORS)
#define ek_error_set(status, ...) (ek_error_set(status, __VA_ARGS__), (ek_status)(status))
#define ek_fail(status, ...) (ek_fail(status, __VA_ARGS__), (ek_status)(status))
#define ek_fail_null(call, what) (ek_fail_null(call, what), EK_ERROR_ARGUMENT)
#endif

#endif
