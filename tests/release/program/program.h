/* What the files of the program share. Einkorn's default error handler ends the run, so statuses need no checks. */
#ifndef RELEASE_PROGRAM_H
#define RELEASE_PROGRAM_H

#include <einkorn/einkorn.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>

/* Each runs one file's tests, and returns the number that failed. */
int test_loops(void), test_reducers(void), test_teams(void), test_parameters(void), test_sources(void);
int test_numerics(void), test_containers(void), test_checked(void), test_cpp(void);

/* Irregular numbers from 0 to 999, on the host and in a view on the default queue. */
enum { N = 3000 };
extern int numbers[N];
extern ek_view(int, 1) input;
extern ek_exec *exec;

#ifdef __cplusplus
}
#endif

/* Copies a view of rank 1 to an array of its length. */
#define DOWNLOAD(T, array, view)                                      \
  do {                                                                \
    ek_view(T, 1) downloaded;                                         \
    ek_wrap(&downloaded, array, EK_HOST, EK_RIGHT, (view).extent[0]); \
    ek_copy(downloaded, view);                                        \
  } while (0)

#endif
