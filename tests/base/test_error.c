/* Messages and handlers: each thread has its own, and the default one ends the program. */
#include "base/error.h"
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

typedef struct calls {
  int count;
  ek_status status;
  char message[64];
} calls;

static void note(ek_status status, const char *message, void *context) {
  calls *seen = context;
  seen->count++;
  seen->status = status;
  strncpy(seen->message, message, sizeof seen->message - 1);
}

static int restore_handler(void **state) {
  (void)state;
  ek_set_error_handler(ek_errors_return, NULL);
  return 0;
}

static void setting_records_and_raising_calls_the_handler(void **state) {
  (void)state;
  calls seen = {0};
  ek_set_error_handler(note, &seen);
  assert_fails(ek_error_set(EK_ERROR_IO, "file %d", 7), EK_ERROR_IO, "file 7");
  assert_ok(ek_error_raise(EK_OK));
  assert_int_equal(seen.count, 0);
  assert_int_equal(ek_fail(EK_ERROR_FORMAT, "while reading, %s, %s", ek_last_error(), ek_last_error()),
                   EK_ERROR_FORMAT);
  assert_int_equal(seen.count, 1);
  assert_int_equal(seen.status, EK_ERROR_FORMAT);
  assert_string_equal(seen.message, "while reading, file 7, file 7");
}

static void a_long_message_keeps_its_start(void **state) {
  (void)state;
  assert_fails(ek_fail(EK_ERROR_COMPILE, "start%100000d", 1), EK_ERROR_COMPILE, "start ");
  assert_string_equal(ek_last_error() + strlen(ek_last_error()) - 4, " ...");
}

static void pushed_handlers_nest_to_a_limit(void **state) {
  (void)state;
  calls seen[32] = {0};
  for (int depth = 0; depth < 32; depth++) assert_ok(ek_push_error_handler(note, &seen[depth]));
  assert_fails(ek_push_error_handler(note, NULL), EK_ERROR_STATE, "32");
  for (int depth = 31; depth >= 0; depth--) {
    ek_fail(EK_ERROR_BOUNDS, "at depth %d", depth);
    assert_int_equal(seen[depth].count, depth == 31 ? 2 : 1);
    assert_ok(ek_pop_error_handler());
  }
  assert_fails(ek_pop_error_handler(), EK_ERROR_STATE, "no error handler to pop");
}

static void *fail_elsewhere(void *was_clean) {
  *(bool *)was_clean = !*ek_last_error();
  ek_fail(EK_ERROR_STALE, "theirs");
  return NULL;
}

static void threads_share_only_the_set_handler(void **state) {
  (void)state;
  calls shared = {0}, own = {0};
  ek_set_error_handler(note, &shared);
  assert_ok(ek_push_error_handler(note, &own));
  ek_fail(EK_ERROR_SPACE, "mine");
  pthread_t thread;
  bool was_clean = false;
  assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, &was_clean), 0);
  pthread_join(thread, NULL);
  assert_ok(ek_pop_error_handler());
  assert_true(was_clean);
  assert_string_equal(shared.message, "theirs");
  assert_string_equal(own.message, "mine");
  assert_string_equal(ek_last_error(), "mine");
}

static void every_status_has_its_own_name(void **state) {
  (void)state;
  assert_string_equal(ek_status_name(EK_ERROR_STALE), "EK_ERROR_STALE");
  for (ek_status a = EK_OK; a <= EK_ERROR_CONVERGENCE; a++)
    for (ek_status b = EK_OK; b < a; b++) assert_string_not_equal(ek_status_name(a), ek_status_name(b));
  assert_contains(ek_status_name((ek_status)99), "unknown");
}

EK_TEST_CHILD(fails_by_default) {
  ek_set_error_handler(ek_errors_return, NULL);
  ek_set_error_handler(NULL, NULL);
  ek_warn("about %s", "this");
  ek_fail(EK_ERROR_MEMORY, "%d bytes are too many.", 12);
  return 0;
}

static void the_default_prints_and_exits(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("fails_by_default", NULL);
  assert_int_equal(outcome.status, 1);
  assert_string_equal(outcome.err, "einkorn: warning: about this\neinkorn: 12 bytes are too many.\n");
}

EK_TEST_CHILD(fails_fatally) {
  ek_set_error_handler(ek_errors_return, NULL);
  ek_error_fatal(EK_ERROR_BOUNDS, "index %d", 5);
}

static void a_fatal_error_aborts_if_the_handler_returns(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("fails_fatally", NULL);
  assert_int_equal(outcome.status, 128 + SIGABRT);
  assert_contains(outcome.err, "einkorn: index 5\n");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test_teardown(setting_records_and_raising_calls_the_handler, restore_handler),
    cmocka_unit_test(a_long_message_keeps_its_start),
    cmocka_unit_test(pushed_handlers_nest_to_a_limit),
    cmocka_unit_test_teardown(threads_share_only_the_set_handler, restore_handler),
    cmocka_unit_test(every_status_has_its_own_name),
    cmocka_unit_test(the_default_prints_and_exits),
    cmocka_unit_test(a_fatal_error_aborts_if_the_handler_returns),
};
EK_TEST_MAIN_PLAIN(tests)
