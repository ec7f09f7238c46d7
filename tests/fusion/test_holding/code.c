/* Kernels whose footprint might fall short of what the host's code does, and their neighbours, whose does not. */
#include "holding.h"

#include <string.h>

EK_KERNELS_BEGIN

static inline long shift(void) {
#if !EK_ON_DEVICE
  return 1;
#endif
  return 0;
}

#define SIDE EK_ON_DEVICE

EK_FOR(through_helper, (i), ek_inout(long, 1, x)) { ek_at(x, i + shift()) += 1; }
EK_FOR(through_macro, (i), ek_inout(long, 1, x)) { ek_at(x, i + 1 - SIDE) += 1; }
EK_FOR(for_host_alone, (i), ek_inout(long, 1, x)) {
#if !EK_ON_DEVICE
  ek_at(x, i) += 1;
#endif
}

long replaceable_shift(void);
__attribute__((weak)) long replaceable_shift(void) { return 0; }
EK_FOR(through_weak, (i), ek_inout(long, 1, x)) { ek_at(x, i + replaceable_shift()) += 1; }

typedef struct reference {
  long *to;
} reference;
EK_VIEW_TYPES(reference)
EK_GROWABLE_TYPES(reference)
EK_GROWABLE_TYPES(long)
EK_MAP_TYPES(int, reference)

EK_FOR(through_view, (i), ek_in(reference, 1, references)) {
  if (ek_at(references, i).to) *ek_at(references, i).to = 1;
}
EK_FOR(through_growable, (i), ek_growable_inout(reference, references), ek_value(bool, follows)) {
  if (follows) *ek_growable_at(references, i).to = 1;
}
EK_FOR(through_map, (i), ek_map_in(int, reference, references), ek_value(bool, follows)) {
  if (follows) *ek_map_value(references, i).to = 1;
}
EK_FOR(through_union, (i), ek_value(uintptr_t, address)) {
  const union {
    uintptr_t number;
    long *pointer;
  } both = {address};
  if (address) both.pointer[i] = 1;
}
EK_FOR(through_bytes, (i), ek_value(uintptr_t, address)) {
  long *pointer;
  memcpy((void *)&pointer, &address, sizeof pointer);
  if (address) pointer[i] = 1;
}

static void set_later(uintptr_t address, ek_index steps) {
  if (steps) set_later(address + sizeof(long), steps - 1);
  if (!steps) *(long *)address = 1; /* NOLINT(performance-no-int-to-ptr) */
}
EK_FOR(through_recursion, (i), ek_value(uintptr_t, address)) {
  if (address) set_later(address, i);
}

EK_GLOBAL(long, gain)

EK_FOR(amplify, (i), ek_inout(long, 1, x)) { ek_at(x, i) *= gain; }
EK_REDUCE(find_gain, (i), (ek_sum(long, total)), ek_in(long, 1, x)) { *total += ek_at(x, i); }
EK_FOR(draw, (i), ek_out(double, 1, noise)) {
  ek_random random = ek_random_stream(7, (uint64_t)i);
  ek_at(noise, i) = ek_exp(ek_random_normal(&random));
}
EK_FOR(through_slice, (i), ek_inout(long, 1, x)) {
  ek_view(long, 1) rest;
  ek_slice(&rest, x, EK_SPAN(i, i + 1));
  ek_at(rest, 0) += i + 1;
}
EK_FOR(deposit, (i), ek_scatter(long, 1, x)) { ek_scatter_add(x, i + 1, i); }
EK_TEAM_FOR(by_teams, team, ek_inout(long, 1, x)) {
  EK_THREAD_FOR(team, k, 0, 10) {
    ek_at(x, 10 * team.league_rank + k) += 10 * team.league_rank + k + 1;
  }
}
EK_FOR(read_growable, (i), ek_inout(long, 1, x), ek_growable_inout(long, list)) {
  ek_growable_at(list, i) = ek_at(x, i);
}

EK_FOR(count_up, (i), ek_inout(long, 1, x)) { ek_at(x, i) += 1; }
EK_FOR(add_next, (i), ek_inout(long, 1, sum), ek_in(long, 1, x)) { ek_at(sum, i) += ek_at(x, i + 1); }

EK_KERNELS_END

void code_that_differs_on_the_host_is_not_held(void **state) {
  (void)state;
  const ek_policy1 range = ek_range(ek_default_exec(), 0, COUNT - 1);
  const vector x = ramp(range.exec, 1);
  assert_ok(ek_fuse_begin(range.exec));
  assert_ok(through_helper(range, x));
  assert_flushed_on_cpu(range.exec);
  assert_ok(through_macro(range, x));
  assert_flushed_on_cpu(range.exec);
  assert_ok(for_host_alone(range, x));
  assert_flushed_on_cpu(range.exec);
  assert_ok(through_weak(range, x));
  assert_flushed_on_cpu(range.exec);
  launch_with_a_constant_that_differs(range.exec, x);
  assert_flushed_on_cpu(range.exec);
  assert_ok(ek_fuse_end(range.exec));
  assert_ok(ek_release(x));
}

void pointers_in_disguise_are_not_held(void **state) {
  (void)state;
  const ek_policy1 range = ek_range(ek_default_exec(), 0, 1);
  ek_view(reference, 1) view;
  ek_growable(reference) growable;
  ek_map(int, reference) map;
  assert_ok(ek_alloc(&view, "view", range.exec, 1));
  assert_ok(ek_growable_alloc(&growable, "growable", range.exec, 1));
  assert_ok(ek_map_alloc(&map, "map", range.exec, 1));
  assert_ok(ek_fuse_begin(range.exec));
  assert_ok(through_view(range, view));
  assert_flushed_on_cpu(range.exec);
  assert_ok(through_growable(range, growable, false));
  assert_flushed_on_cpu(range.exec);
  assert_ok(through_map(range, map, false));
  assert_flushed_on_cpu(range.exec);
  assert_ok(through_union(range, 0));
  assert_flushed_on_cpu(range.exec);
  assert_ok(through_bytes(range, 0));
  assert_flushed_on_cpu(range.exec);
  if (!ek_test_on_spirv()) assert_ok(through_recursion(range, 0));
  assert_flushed_on_cpu(range.exec);
  assert_ok(ek_fuse_end(range.exec));
  assert_ok(ek_release(view, growable, map));
}

/* A held kernel keeps the globals of its launch, and a container that has grown is held as before. */
void plain_kernels_of_every_kind_are_held(void **state) {
  (void)state;
  const ek_policy1 range = ek_range(ek_default_exec(), 0, COUNT);
  const vector x = ramp(range.exec, 1);
  ek_view(double, 1) noise;
  ek_growable(long) list;
  assert_ok(ek_alloc(&noise, "noise", range.exec, COUNT));
  assert_ok(ek_growable_alloc(&list, "list", range.exec, 1));
  assert_ok(ek_growable_reserve(&list, COUNT));
  assert_ok(ek_fuse_begin(range.exec));
  for (gain = 2; gain <= 3; gain++) assert_ok(amplify(range, x));
  assert_held(range.exec);
  assert_ok(draw(range, noise));
  assert_held(range.exec);
  assert_ok(through_slice(range, x));
  assert_held(range.exec);
  assert_ok(deposit(range, x));
  assert_held(range.exec);
  assert_ok(by_teams(ek_teams(range.exec, COUNT / 10, EK_AUTO, 1), x));
  assert_held(range.exec);
  assert_ok(read_growable(range, x, list));
  assert_held(range.exec);
  assert_ok(ek_release(list, noise));
  assert_ok(ek_fuse_end(range.exec));
  assert_int_equal(gain, 4);
  assert_ramp(x, 9);
  assert_ok(ek_release(x));
}

/* The time step is often both a global and the result of a reduction. */
void a_global_may_take_a_result_or_a_copy(void **state) {
  (void)state;
  const ek_policy1 range = ek_range(ek_default_exec(), 0, COUNT);
  const vector x = ramp(range.exec, 1), y = ramp(range.exec, 1);
  vector wrapped, first;
  assert_ok(ek_wrap(&wrapped, &gain, EK_HOST, EK_RIGHT, 1));
  assert_ok(ek_slice(&first, y, EK_SPAN(0, 1)));
  assert_ok(ek_fuse_begin(range.exec));
  gain = 2;
  assert_ok(amplify(range, x));
  assert_ok(find_gain(ek_range(range.exec, 0, 2), &gain, x));
  assert_int_equal(gain, 2 + 4);
  assert_ok(amplify(range, x));
  sum_first(range.exec, &gain, x, 2);
  assert_int_equal(gain, 12 + 24);
  assert_ok(amplify(range, x));
  assert_ok(ek_copy_on(range.exec, wrapped, first));
  assert_ok(ek_fence(range.exec));
  assert_int_equal(gain, 1);
  assert_ok(amplify(range, x));
  gain = 7;
  assert_ok(ek_copy_on(range.exec, first, wrapped));
  assert_ok(ek_fuse_end(range.exec));
  long copied = 0;
  assert_ok(ek_get(&copied, y, 0));
  assert_int_equal(copied, 7);
  assert_ramp(x, 2L * 6 * 36);
  assert_ok(ek_release(x, y));
}

/* Reading a ghost cell through a slice of the interior is out of bounds, but it is common, and sim lets it pass. */
void a_slice_may_be_indexed_into_its_neighbour(void **state) {
  (void)state;
  enum { STEPS = 200 };
  const ek_policy1 one = ek_range(ek_default_exec(), 0, 1);
  vector x = ramp(one.exec, 0), sum = ramp(one.exec, 0), interior, ghost;
  assert_ok(ek_slice(&interior, x, EK_SPAN(0, 1)));
  assert_ok(ek_slice(&ghost, x, EK_SPAN(1, 2)));
  assert_ok(ek_fuse_begin(one.exec));
  for (int step = 0; step < STEPS; step++) {
    assert_ok(count_up(one, ghost));
    assert_ok(add_next(one, sum, interior));
    assert_ok(ek_copy_on(one.exec, interior, ghost));
  }
  assert_ok(ek_fuse_end(one.exec));
  long total = 0;
  assert_ok(ek_get(&total, sum, 0));
  assert_int_equal(total, STEPS * (STEPS + 1) / 2);
  assert_ok(ek_release(x, sum));
}
