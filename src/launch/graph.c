/* Graphs: recording commands, and replaying them. Every command is checked again before a replay queues any of them,
 * and on a host queue the whole replay is one turn, as it is one launch on a GPU. A replay that goes command by
 * command is fused. */
#include "base/error.h"
#include "base/settings.h"
#include "base/shape.h"
#include "fuse/fuse.h"
#include "launch/arguments.h"
#include "memory/block.h"
#include "memory/dual.h"
#include "profile/tools.h"
#include "runtime/cells.h"
#include "runtime/hold.h"
#include "runtime/order.h"
#include "runtime/submit.h"

#include <einkorn/graph.h>
#include <stdio.h>
#include <stdlib.h>

/* It lives in a cell, so `backend` can still be read after the graph has been destroyed. */
struct ek_graph {
  ek_recording recording;    /* first, so that the thread's recording leads back to its graph */
  const ek_backend *backend; /* of its queue, which it may outlive; NULL once destroyed */
  ek_moment begun;
  void *built; /* the back end's form, if it has one */
};
_Static_assert(sizeof(ek_graph) <= EK_CELL_SIZE, "a graph fits in a cell");

static void free_graph(ek_graph *graph) {
  ek_recording_clear(&graph->recording);
  *graph = (ek_graph){0};
  ek_cell_free(graph);
}

static ek_status require_graph(const ek_graph *graph, const char *call) {
  const ek_status status = ek_require_init(call);
  if (status || (graph && graph->backend)) return status;
  return ek_error_set(EK_ERROR_ARGUMENT, "%s was given %s. Record one with ek_graph_begin and ek_graph_end.", call,
                      graph ? "a graph that has been destroyed" : "NULL for a graph");
}

ek_status ek_graph_begin(ek_exec *exec) {
  const ek_status status = ek_require_exec(exec, "ek_graph_begin");
  if (status) return ek_error_raise(status);
  if (ek_queue_is_recording(NULL))
    return ek_fail(EK_ERROR_STATE, "this thread is already recording a graph. Call ek_graph_end first.");
  ek_graph *const graph = ek_cell_alloc();
  if (!graph) return ek_fail(EK_ERROR_MEMORY, "there is no host memory for a graph.");
  graph->recording.exec = exec;
  graph->backend = exec->backend;
  graph->begun = ek_queues_now();
  ek_recording_swap(&graph->recording);
  return EK_OK;
}

static ek_status build(ek_graph *graph, ek_exec *exec) {
  ek_recording fused = {0};
  ek_status status = ek_fuse_recording(&fused, &graph->recording);
  if (!status) status = exec->backend->build_graph(&graph->built, exec, fused.commands, fused.count);
  ek_recording_clear(&fused);
  return status;
}

ek_status ek_graph_end(ek_graph **out, ek_exec *exec) {
  ek_status status = ek_require_exec(exec, "ek_graph_end");
  if (status) {
    /* If another thread has destroyed the queue, nothing else could end this thread's recording. */
    if (exec && !exec->backend && ek_queue_is_recording(exec)) free_graph((ek_graph *)ek_recording_swap(NULL));
    return ek_error_raise(status);
  }
  if (!out) return ek_fail(EK_ERROR_ARGUMENT, "ek_graph_end was given NULL for its output.");
  if (!ek_queue_is_recording(exec))
    return ek_fail(EK_ERROR_STATE, "ek_graph_end has no ek_graph_begin on this queue and this thread.");
  ek_graph *const graph = (ek_graph *)ek_recording_swap(NULL);
  if (exec->backend->build_graph && graph->recording.count) status = build(graph, exec);
  if (status)
    free_graph(graph);
  else
    *out = graph;
  return ek_error_raise(status);
}

static ek_status check_bytes(bool *has_dual, ek_bytes bytes) {
  ek_block_info block;
  if (!bytes.handle) return EK_OK;
  if (ek_handle_lookup(&block, bytes.handle)) {
    *has_dual |= block.dual;
    return EK_OK;
  }
  const char *const label = ek_handle_last_label(bytes.handle);
  return ek_error_set(EK_ERROR_STALE,
                      "a copy or fill uses the view \"%s\", which has been released. Keep it alive with ek_retain.",
                      label ? label : "?");
}

static ek_status check_command(bool *has_dual, const ek_command *command, const ek_exec *exec) {
  if (command->job) return ek_arguments_check(has_dual, command->job, exec);
  const ek_status status = check_bytes(has_dual, command->to);
  return status ? status : check_bytes(has_dual, command->from);
}

/* A copy may have been recorded on either side of a dual view, and it is that side which it needs. */
static ek_status use_dual_bytes(ek_bytes bytes, ek_exec *exec, int access) {
  ek_block_info block;
  if (!ek_handle_lookup(&block, bytes.handle) || !block.dual) return EK_OK;
  return ek_dual_use_span(&bytes, EK_WHOLE_BLOCK, block.place.space == EK_DEVICE ? exec : ek_host_exec(), access);
}

static ek_status use_duals(const ek_command *command, ek_exec *exec) {
  if (command->job) return ek_arguments_use_duals(command->job, exec, true);
  const ek_status status = use_dual_bytes(command->from, exec, EK_READ);
  return status ? status : use_dual_bytes(command->to, exec, EK_WRITE);
}

/* An error that an item reports stops nothing, since it could not on a GPU. The first is returned at the end. */
typedef struct first_report {
  char message[1024];
} first_report;

static ek_status defer_report(first_report *first, ek_status status) {
  if (status != EK_ERROR_KERNEL) return status;
  if (!*first->message) (void)snprintf(first->message, sizeof first->message, "%s", ek_last_error());
  return EK_OK;
}

static ek_status final_status(const first_report *first, ek_status status) {
  return status || !*first->message ? status : ek_error_set(EK_ERROR_KERNEL, "%s", first->message);
}

/* Without the memory to hold the commands, they run unfused. */
static ek_status submit_each(first_report *first, const ek_recording *recording, bool has_dual) {
  ek_exec *const exec = recording->exec;
  const bool runs = !ek_queue_is_recording(exec), fused = runs && recording->count > 1 && !ek_fuse_open(exec);
  ek_status status = EK_OK;
  for (size_t k = 0; k < recording->count && !status; k++) {
    if (has_dual && runs) status = use_duals(&recording->commands[k], exec);
    if (!status) status = defer_report(first, ek_queue_submit(exec, &recording->commands[k]));
  }
  const ek_status flushed = fused ? defer_report(first, ek_fuse_close(exec)) : EK_OK;
  return flushed ? flushed : status;
}

static ek_status check_commands(bool *has_dual, const ek_recording *recording) {
  ek_status status = EK_OK;
  for (size_t k = 0; k < recording->count && !status; k++)
    status = check_command(has_dual, &recording->commands[k], recording->exec);
  return status ? ek_error_set(status, "the graph cannot be replayed: %s", ek_last_error()) : EK_OK;
}

/* A dual view may need a transfer between any two commands, and a graph within a graph is recorded in line. Only
 * Nsight can see into a built graph. */
static bool launches_whole(const ek_graph *graph, bool has_dual) {
  return graph->built && !has_dual && !ek_queue_is_recording(graph->recording.exec) &&
         !(ek_tools & (EK_TOOL_TIMES | EK_TOOL_KOKKOS));
}

static ek_status wait_if_synchronous(ek_exec *exec, ek_status status) {
  return status || !ek_config.sync ? status : ek_queue_wait(exec);
}

/* A built graph goes round the queue's hold, and must not run behind held work that could not start. */
static ek_status flush(first_report *first, ek_exec *exec) {
  ek_queue_flush(exec);
  return defer_report(first, ek_queue_take_error(exec, EK_OK));
}

static ek_status replay_once(first_report *first, const ek_graph *graph, bool has_dual) {
  ek_exec *const exec = graph->recording.exec;
  if (!launches_whole(graph, has_dual)) return submit_each(first, &graph->recording, has_dual);
  const ek_status status = flush(first, exec);
  if (status) return status;
  return defer_report(first, wait_if_synchronous(exec, exec->backend->launch_graph(exec, graph->built)));
}

static ek_status read_flag(int *flag, first_report *first, ek_exec *exec, ek_any_view done) {
  ek_status status = ek_dual_use_view(&done, exec, EK_READ);
  const bool copies = !status && exec->backend->discrete;
  if (copies) status = ek_queue_copy(exec, (ek_bytes){flag, 0}, (ek_bytes){done.data, done.handle}, sizeof *flag);
  status = defer_report(first, status);
  if (!status) status = defer_report(first, ek_queue_wait(exec));
  if (!status && !copies) *flag = *(const int *)done.data;
  return status;
}

static ek_status repeat(first_report *first, const ek_graph *graph, bool has_dual, ek_any_view done, ek_index most) {
  ek_exec *const exec = graph->recording.exec;
  ek_status status = EK_OK;
  if (most && exec->backend->repeat_graph && launches_whole(graph, has_dual)) {
    bool queued = false;
    status = ek_dual_use_view(&done, exec, EK_READ);
    if (!status) status = flush(first, exec);
    if (!status) status = exec->backend->repeat_graph(&queued, exec, graph->built, done.data, most);
    if (status || queued) return wait_if_synchronous(exec, status);
  }
  for (int flag = 0; most > 0 && !status; most--) {
    status = read_flag(&flag, first, exec, done);
    if (flag) break;
    if (!status) status = replay_once(first, graph, has_dual);
  }
  return status;
}

/* Replays once, or with `done` until that is set. */
static ek_status replay(const ek_graph *graph, const ek_any_view *done, ek_index most) {
  ek_exec *const exec = graph->recording.exec;
  bool has_dual = false;
  ek_status status = check_commands(&has_dual, &graph->recording);
  if (status) return status;
  first_report first;
  *first.message = '\0';
  ek_turn turn;
  const bool takes_turn = !exec->backend->discrete && !ek_queue_is_recording(exec);
  if (takes_turn) ek_turn_begin(&turn, exec);
  status = done ? repeat(&first, graph, has_dual, *done, most) : replay_once(&first, graph, has_dual);
  if (takes_turn) ek_turn_end(&turn);
  return final_status(&first, status);
}

static bool queue_lives(const ek_graph *graph) { return graph->recording.exec->backend != NULL; }

static ek_status require_replayable(const ek_graph *graph, const char *call) {
  const ek_status status = require_graph(graph, call);
  if (status) return status;
  if (queue_lives(graph)) return ek_require_exec(graph->recording.exec, call);
  return ek_error_set(EK_ERROR_ARGUMENT, "this graph's queue has been destroyed. Record it again on a live one.");
}

ek_status ek_graph_launch(ek_graph *graph) {
  const ek_status status = require_replayable(graph, "ek_graph_launch");
  return ek_error_raise(status ? status : replay(graph, NULL, 1));
}

static ek_status check_repeat(const ek_exec *exec, const ek_any_view *done, ek_index most) {
  ek_block_info block;
  if (ek_queue_is_recording(exec))
    return ek_error_set(EK_ERROR_STATE, "ek_graph_repeat cannot be recorded, since it may wait. End the graph first.");
  if (most < 0) return ek_error_set(EK_ERROR_ARGUMENT, "ek_graph_repeat: the most replays cannot be %ld.", most);
  if (!done->handle) return ek_error_set(EK_ERROR_ARGUMENT, "ek_graph_repeat: the flag was never allocated.");
  if (!ek_handle_lookup(&block, done->handle))
    return ek_error_set(EK_ERROR_STALE, "ek_graph_repeat: the flag has been released. Keep it alive with ek_retain.");
  if (done->type != EK_TYPE_INT32 || ek_check_shape(done, "ek_graph_repeat") || ek_count_of(done) != 1)
    return ek_error_set(EK_ERROR_ARGUMENT, "ek_graph_repeat: the flag \"%s\" must be a view of one int.", block.label);
  if (block.dual || ek_exec_reaches(exec, block.place)) return EK_OK;
  return ek_error_set(EK_ERROR_SPACE,
                      "ek_graph_repeat: the graph runs on %s, but the flag \"%s\" is in %s. Allocate it on that queue.",
                      exec->device->name, block.label, ek_place_name(block.place));
}

ek_status ek_graph_repeat_any(ek_graph *graph, ek_any_view done, ek_index most) {
  ek_status status = require_replayable(graph, "ek_graph_repeat");
  if (!status) status = check_repeat(graph->recording.exec, &done, most);
  return ek_error_raise(status ? status : replay(graph, &done, most));
}

ek_status ek_graph_destroy(ek_graph *graph) {
  if (!graph) return EK_OK;
  ek_status status = require_graph(graph, "ek_graph_destroy");
  if (status) return ek_error_raise(status);
  if (queue_lives(graph)) status = ek_queue_wait(graph->recording.exec);
  if (status == EK_ERROR_STATE) return ek_error_raise(status);
  /* What was built before an ek_finalize refers to a device that has been closed. */
  if (graph->built && ek_host_exec()->opened < graph->begun) graph->backend->destroy_graph(graph->built);
  free_graph(graph);
  return ek_error_raise(status);
}
