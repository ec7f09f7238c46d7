/* What the tests of held work share. Each runs on vectors of COUNT numbers, whose values the host can work out. */
#ifndef EK_TESTS_FUSION_HOLDING_H
#define EK_TESTS_FUSION_HOLDING_H

#include "kernels/data.h"
#include "runtime/hold.h"

enum { COUNT = 1000 };
typedef ek_view(long, 1) vector;

/* Element i is scale * (i + 1). */
vector ramp(ek_exec *exec, long scale);
void assert_ramp(vector x, long scale);

/* Launch x(i) += scale * (i + 1), and to(i) += from(i). */
void add_ramp(ek_exec *exec, vector x, long scale);
void add_vector(ek_exec *exec, vector to, vector from);

/* Launch a sum of the first `count` elements, from a file with no globals. */
void sum_first(ek_exec *exec, long *total, vector x, ek_index count);

#define assert_held(exec) assert_true((exec)->held_since != EK_NOTHING_HELD)
#define assert_flushed(exec) assert_true((exec)->held_since == EK_NOTHING_HELD)

/* For work that only a CPU must have finished. */
#define assert_flushed_on_cpu(exec) assert_int_equal((exec)->held_since != EK_NOTHING_HELD, ek_exec_is_device(exec))

/* memory.c */
void a_released_view_outlives_held_work(void **state);
void temporaries_leave_the_work_held(void **state);
void released_memory_is_bounded(void **state);
void adopted_memory_is_never_left_in_use(void **state);
void views_that_move_keep_their_values_and_are_held(void **state);
void copies_between_a_queues_views_are_held(void **state);
void copies_with_the_hosts_memory_finish(void **state);
void a_mirror_may_be_written_at_any_time(void **state);
void only_a_writable_alias_stops_the_holding(void **state);
void the_source_of_a_mirror_may_be_written(void **state);
void a_dual_view_is_held_until_the_host_asks(void **state);
void a_dual_view_under_manual_control_is_not_held(void **state);
void an_exported_tensor_is_up_to_date(void **state);

/* code.c */
void code_that_differs_on_the_host_is_not_held(void **state);
void pointers_in_disguise_are_not_held(void **state);
void a_slice_may_be_indexed_into_its_neighbour(void **state);
void plain_kernels_of_every_kind_are_held(void **state);
void a_global_may_take_a_result_or_a_copy(void **state);

/* elsewhere.c */
void launch_with_a_constant_that_differs(ek_exec *exec, vector x);

#endif
