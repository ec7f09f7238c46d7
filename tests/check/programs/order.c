/* Work that is used before it has been waited for. */
#include "program.h"

#include <pthread.h>

EK_KERNELS_BEGIN

EK_FOR(add_one, (i), ek_inout(double, 1, u)) {
  ek_at(u, i) += 1; /* !no_fence_after_kernel !no_wait_for !no_fence_in_other_thread !copy_on_other_queue */
}

EK_FOR(assign, (i), ek_out(double, 1, to), ek_in(double, 1, from)) {
  ek_at(to, i) = ek_at(from, i); /* !no_wait_for !input_overwritten */
}

EK_REDUCE(add_up, (i), (ek_sum(double, total)), ek_in(double, 1, u)) { *total += ek_at(u, i); }

EK_KERNELS_END

static ek_exec *second_queue(void) {
  ek_exec *queue = NULL;
  ek_exec_create(&queue, ek_exec_name(exec));
  return queue;
}

MISTAKE(no_fence_after_copy,
        "missing fence in host code on view .u. at \\(500\\).\n  a copy or fill, queued on sim:0") {
  doubles u = ramp("u", EK_DEVICE, 1000), host;
  ek_mirror(&host, u);
  ek_copy_on(exec, host, u); /* !no_fence_after_copy */
  if (!wrong) ek_fence(exec);
  return ek_at(host, 500) == 500; /* !no_fence_after_copy */
}

MISTAKE(no_fence_after_kernel, "missing fence in host code on view .u. at \\(7\\).\n  kernel 'add_one', queued") {
  const doubles u = ramp("u", EK_SHARED, 1000);
  add_one(upto(1000), u);
  if (!wrong) ek_fence(exec);
  return ek_at(u, 7) == 8; /* !no_fence_after_kernel */
}

MISTAKE(no_fence_after_fill, "missing fence in host code on view .u. at \\(7\\)") {
  const doubles u = ramp("u", EK_SHARED, 1000);
  ek_fill_on(exec, u, 2.5); /* !no_fence_after_fill */
  if (!wrong) ek_fence(exec);
  double few[4];
  memcpy(few, &ek_at(u, 7), sizeof few); /* !no_fence_after_fill */
  return few[3] == 2.5;
}

MISTAKE(source_reused, "missing fence in host code on view .staging. at \\(3\\).\n.* reads it .* writes it ") {
  const doubles u = ramp("u", EK_DEVICE, 100), staging = ramp("staging", EK_PINNED, 100);
  ek_copy_on(exec, u, staging); /* !source_reused */
  if (!wrong) ek_fence(exec);
  ek_at(staging, 3) = 0; /* !source_reused */
  return sum_of(u) == 4950;
}

MISTAKE(input_overwritten, "missing fence in host code on view .input. at \\(99\\).\n  kernel 'assign'") {
  const doubles u = ramp("u", EK_DEVICE, 100), input = ramp("input", EK_SHARED, 100);
  assign(upto(wrong ? 100 : 99), u, input);
  ek_at(input, 99) = ek_at(input, 98); /* !input_overwritten */
  return sum_of(u) == 4950;
}

MISTAKE(result_read_early, "missing fence in host code on view .total. at \\(\\).\n  kernel 'add_up'") {
  ek_view(double, 0) total;
  ek_alloc_with(&total, "total", EK_OPTIONS(.space = EK_PINNED));
  add_up(upto(100), ek_into(total), ramp("u", EK_DEVICE, 100));
  if (!wrong) ek_fence(exec);
  return ek_scalar(total) == 4950; /* !result_read_early */
}

MISTAKE(no_wait_for,
        "missing ek_wait_for in kernel 'assign' on view .u. at \\(\\d+\\).\n  kernel 'add_one', on another") {
  ek_exec *const second = second_queue();
  const doubles u = ramp("u", EK_DEVICE, 100), v = ramp("v", EK_DEVICE, 100);
  add_one(upto(100), u);
  if (!wrong) ek_wait_for(second, exec);
  assign(ek_range(second, 0, 100), v, u);
  ek_exec_destroy(second);
  return sum_of(v) == 5050;
}

MISTAKE(copy_on_other_queue, "missing ek_wait_for in a copy or fill on view .u. at \\(40\\)") {
  ek_exec *const second = second_queue();
  const doubles u = ramp("u", EK_DEVICE, 100), host = ramp("host", EK_PINNED, 100);
  add_one(ek_range(exec, 40, 100), u);
  if (!wrong) ek_wait_for(second, exec);
  ek_copy_on(second, host, u); /* !copy_on_other_queue */
  ek_exec_destroy(second);
  return ek_at(host, 40) == 41;
}

MISTAKE(wrong_queue_fenced, "missing fence in host code on view .host. at \\(1\\)") {
  ek_exec *const second = second_queue();
  const doubles u = ramp("u", EK_DEVICE, 100), host = ramp("host", EK_PINNED, 100);
  ek_copy_on(second, host, u); /* !wrong_queue_fenced */
  ek_fence(wrong ? exec : second);
  const bool right = ek_at(host, 1) == 1; /* !wrong_queue_fenced */
  ek_exec_destroy(second);
  return right;
}

MISTAKE(host_copy_too_early, "missing fence in host code on view .staging. at \\(0\\)") {
  const doubles u = ramp("u", EK_DEVICE, 100), staging = ramp("staging", EK_PINNED, 100),
                kept = ramp("kept", EK_HOST, 100);
  ek_copy_on(exec, staging, u); /* !host_copy_too_early */
  if (!wrong) ek_fence(exec);
  ek_copy_on(ek_host_exec(), kept, staging); /* !host_copy_too_early */
  return ek_at(kept, 9) == 9;
}

static void *read_last(void *view) {
  return ek_at(*(doubles *)view, 99) == 100 ? view : NULL; /* !no_fence_in_other_thread */
}

MISTAKE(no_fence_in_other_thread, "missing fence in host code on view .u. at \\(99\\)") {
  doubles u = ramp("u", EK_SHARED, 100);
  add_one(upto(100), u);
  if (!wrong) ek_fence(exec);
  pthread_t thread;
  void *found = NULL;
  return !pthread_create(&thread, NULL, read_last, &u) && !pthread_join(thread, &found) && found;
}

/* Two queues and the host each work on a third of one view, and all read another. */
RIGHT(overlapping_work) {
  ek_exec *const second = second_queue(), *const third = second_queue();
  const doubles u = ramp("u", EK_SHARED, 99), v = ramp("v", EK_SHARED, 99);
  assign(ek_range(exec, 0, 33), u, v);
  assign(ek_range(second, 33, 66), u, v);
  for (int i = 66; i < 99; i++) ek_at(u, i) = ek_at(v, i) + ek_at(v, 0);
  ek_wait_for(second, exec);
  ek_wait_for(third, second);
  add_one(ek_range(third, 0, 99), u);
  ek_fence(third);
  const bool right = ek_at(u, 0) == 1 && ek_at(u, 98) == 99;
  ek_at(v, 0) = 0;
  ek_exec_destroy(second), ek_exec_destroy(third);
  return right;
}

static void *work_alone(void *right) {
  ek_exec *const queue = second_queue();
  *(bool *)right = true;
  for (int round = 0; round < 50; round++) {
    doubles u;
    ek_alloc_with(&u, "own", EK_OPTIONS(.exec = queue, .space = EK_SHARED, .no_zero = true), 200);
    for (int i = 0; i < 200; i++) ek_at(u, i) = round;
    add_one(ek_range(queue, 0, 200), u);
    ek_fence(queue);
    *(bool *)right &= ek_at(u, 199) == round + 1;
    ek_release(u);
  }
  ek_exec_destroy(queue);
  return NULL;
}

RIGHT(several_host_threads) {
  enum { THREADS = 4 };
  pthread_t threads[THREADS];
  bool right[THREADS], all = true;
  for (int k = 0; k < THREADS; k++)
    if (pthread_create(&threads[k], NULL, work_alone, &right[k])) abort();
  for (int k = 0; k < THREADS; k++) all &= !pthread_join(threads[k], NULL) && right[k];
  return all;
}

RIGHT(graph_replayed) {
  const doubles u = ramp("u", EK_DEVICE, 100), host = ramp("host", EK_PINNED, 100);
  ek_graph *step = NULL;
  ek_graph_begin(exec);
  add_one(upto(100), u);
  ek_copy_on(exec, host, u);
  ek_graph_end(&step, exec);
  for (int k = 0; k < 3; k++) ek_graph_launch(step);
  ek_fence(exec);
  ek_graph_destroy(step);
  return ek_at(host, 1) == 4;
}
