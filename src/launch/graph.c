/* Graphs: recording commands, and replaying them. Every command is checked again before a replay queues any of them,
 * and on a host queue the whole replay is one turn, as it is one launch on a GPU. */
#include "base/error.h"
#include "base/settings.h"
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
  for (size_t k = 0; k < graph->recording.count; k++) free(graph->recording.commands[k].job);
  free(graph->recording.commands);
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
  if (exec->backend->build_graph && graph->recording.count)
    status = exec->backend->build_graph(&graph->built, exec, graph->recording.commands, graph->recording.count);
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
static ek_status submit_each(const ek_recording *recording, ek_exec *exec, bool syncs_duals) {
  ek_status status = EK_OK;
  char reported[1024];
  *reported = '\0';
  for (size_t k = 0; k < recording->count && !status; k++) {
    if (syncs_duals) status = use_duals(&recording->commands[k], exec);
    if (status) break;
    status = ek_queue_submit(exec, &recording->commands[k]);
    if (status != EK_ERROR_KERNEL) continue;
    if (!*reported) (void)snprintf(reported, sizeof reported, "%s", ek_last_error());
    status = EK_OK;
  }
  return status || !*reported ? status : ek_error_set(EK_ERROR_KERNEL, "%s", reported);
}

static ek_status replay(const ek_graph *graph, ek_exec *exec) {
  const ek_command *const first = graph->recording.commands, *const end = first + graph->recording.count;
  ek_status status = EK_OK;
  bool has_dual = false;
  for (const ek_command *command = first; command != end && !status; command++)
    status = check_command(&has_dual, command, exec);
  if (status) return ek_error_set(status, "the graph cannot be replayed: %s", ek_last_error());

  /* A dual view may need a transfer between any two commands, and a graph within a graph is recorded in line. Only
   * Nsight can see into a built graph. */
  const bool recording = ek_queue_is_recording(exec);
  if (graph->built && !has_dual && !recording && !(ek_tools & (EK_TOOL_TIMES | EK_TOOL_KOKKOS))) {
    ek_queue_flush(exec);
    status = exec->backend->launch_graph(exec, graph->built);
    return status || !ek_config.sync ? status : ek_queue_wait(exec);
  }
  if (recording || exec->backend->discrete) return submit_each(&graph->recording, exec, has_dual && !recording);
  ek_turn turn;
  ek_turn_begin(&turn, exec);
  status = submit_each(&graph->recording, exec, has_dual);
  ek_turn_end(&turn);
  return status;
}

static bool queue_lives(const ek_graph *graph) { return graph->recording.exec->backend != NULL; }

ek_status ek_graph_launch(ek_graph *graph) {
  ek_status status = require_graph(graph, "ek_graph_launch");
  if (!status && !queue_lives(graph))
    status = ek_error_set(EK_ERROR_ARGUMENT, "this graph's queue has been destroyed. Record it again on a live one.");
  if (!status) status = ek_require_exec(graph->recording.exec, "ek_graph_launch");
  return ek_error_raise(status ? status : replay(graph, graph->recording.exec));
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
