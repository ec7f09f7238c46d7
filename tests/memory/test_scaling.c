/* Bookkeeping that must take linear time in all. Each size is one at which a search of all the others for every call
 * would run past the test's time limit. */
#include "common.h"

#include <stdlib.h>

enum { OBJECTS = 20, OWNERS = 1200000 };

static void keeping_and_resizing_do_not_search_the_scope(void **state) {
  (void)state;
  int finalized = 0;
  ek_object objects[OBJECTS], *const owners = calloc(OWNERS, sizeof *owners);
  ek_view(int, 1) v;
  assert_non_null(owners);
  assert_ok(ek_scope_begin());
  assert_ok(ek_alloc(&v, "oldest", ek_host_exec(), 1));
  for (int k = 0; k < OBJECTS; k++) assert_ok(ek_object_create(&objects[k], "shared", count_call, &finalized));
  for (int k = 0; k < OWNERS; k++) assert_ok(ek_retain(&owners[k], objects[k % OBJECTS]));
  assert_ok(ek_scope_begin());
  for (int k = 0; k < 100000; k++) assert_ok(ek_realloc(&v, 1 + k % 2));
  for (int k = 0; k < OWNERS; k++)
    if (k % OBJECTS) assert_ok(ek_scope_keep(owners[k]));
  assert_ok(ek_scope_end());
  assert_true(ek_is_live(v) && finalized == 0);
  assert_ok(ek_scope_end());
  assert_true(!ek_is_live(v) && finalized == 1);
  for (int k = 0; k < OWNERS; k++)
    if (k % OBJECTS) assert_ok(ek_release(owners[k]));
  assert_int_equal(finalized, OBJECTS);
  free(owners);
}

/* An owner's number comes round again after 65535 others, and the new owner is not the scope's. */
static void a_scope_forgets_an_owner_that_was_released(void **state) {
  (void)state;
  ek_object object, first, later;
  assert_ok(ek_object_create(&object, "object", NULL, NULL));
  assert_ok(ek_scope_begin());
  assert_ok(ek_retain(&first, object));
  assert_ok(ek_release(first));
  assert_ok(ek_scope_begin());
  for (assert_ok(ek_retain(&later, object)); later.handle != first.handle; assert_ok(ek_retain(&later, object)))
    assert_ok(ek_release(later));
  assert_ok(ek_scope_keep(later));
  assert_ok(ek_scope_end());
  assert_ok(ek_scope_end());
  assert_ok(ek_release(later, object));
}

static void unholding_does_not_search_the_holds(void **state) {
  (void)state;
  enum { HELD = 200000, TIMES = 8 };
  int finalized = 0;
  ek_object holder, *const held = calloc(HELD, sizeof *held);
  assert_non_null(held);
  assert_ok(ek_object_create(&holder, "holder", NULL, NULL));
  for (int k = 0; k < HELD; k++) {
    assert_ok(ek_object_create(&held[k], "held", count_call, &finalized));
    for (int time = 0; time < TIMES; time++) assert_ok(ek_hold(holder, held[k]));
    assert_ok(ek_release(held[k]));
  }
  for (int k = 0; k < HELD; k++)
    for (int time = 0; time < TIMES; time++) {
      assert_int_equal(finalized, k);
      assert_ok(ek_unhold(holder, held[k]));
    }
  assert_int_equal(finalized, HELD);
  assert_ok(ek_release(holder));
  free(held);
}

/* Every other element is marked, from the last down, and then synced from the first up. */
static void a_dual_view_tracks_many_slices(void **state) {
  (void)state;
  enum { LENGTH = 2000000 };
  ek_exec *queue = NULL;
  ek_view(int, 1) v, one = {0};
  assert_ok(ek_exec_create(&queue, "serial"));
  assert_ok(ek_alloc_dual(&v, "striped", queue, LENGTH));
  for (int k = LENGTH - 2; k >= 0; k -= 2) {
    assert_ok(ek_slice(&one, v, EK_SPAN(k, k + 1)));
    assert_ok(ek_modified(one, ek_host_exec()));
  }
  for (int k = 0; k < LENGTH; k++) {
    assert_ok(ek_slice(&one, v, EK_SPAN(k, k + 1)));
    assert_int_equal(ek_needs_sync(one, queue), k % 2 == 0);
    if (k % 2 == 0) assert_ok(ek_sync(one, queue));
  }
  assert_false(ek_needs_sync(v, queue));
  assert_ok(ek_release(v));
  assert_ok(ek_exec_destroy(queue));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(keeping_and_resizing_do_not_search_the_scope),
    cmocka_unit_test(a_scope_forgets_an_owner_that_was_released),
    cmocka_unit_test(unholding_does_not_search_the_holds),
    cmocka_unit_test(a_dual_view_tracks_many_slices),
};
EK_TEST_MAIN(tests)
