/* CUDA graphs. An executable keeps the graph that it was made from, whose nodes name its own in a patch. */
#include "backends/cuda/graph.h"

#include "backends/cuda/libcuda.h"

#include <stdlib.h>

struct ek_driver_graph {
  ek_cu_graph source;
  ek_cu_graph_exec executable;
};

ek_driver_result ek_cuda_begin_capture(ek_driver_stream *stream) {
  return ek_cu.cuStreamBeginCapture((ek_cu_stream)stream, EK_CU_STREAM_CAPTURE_MODE_RELAXED);
}

/* Takes over the source. With a NULL `graph` it only destroys that. */
static ek_cu_result instantiate(ek_driver_graph **graph, ek_cu_graph source) {
  ek_driver_graph *const made = graph ? malloc(sizeof *made) : NULL;
  ek_cu_result result = graph && !made ? EK_CUDA_ERROR_OUT_OF_MEMORY : 0;
  if (made) result = ek_cu.cuGraphInstantiateWithFlags(&made->executable, made->source = source, 0);
  if (made && !result) {
    *graph = made;
    return 0;
  }
  if (source) ek_cu.cuGraphDestroy(source);
  free(made);
  return result;
}

ek_driver_result ek_cuda_end_capture(ek_driver_graph **graph, ek_driver_stream *stream) {
  ek_cu_graph captured = NULL;
  const ek_cu_result ended = ek_cu.cuStreamEndCapture((ek_cu_stream)stream, &captured);
  const ek_cu_result made = instantiate(ended ? NULL : graph, captured);
  return ended ? ended : made;
}

ek_driver_result ek_cuda_launch_graph(ek_driver_graph *graph, ek_driver_stream *stream) {
  return ek_cu.cuGraphLaunch(graph->executable, (ek_cu_stream)stream);
}

void ek_cuda_destroy_graph(ek_driver_graph *graph) {
  ek_cu.cuGraphExecDestroy(graph->executable);
  ek_cu.cuGraphDestroy(graph->source);
  free(graph);
}

/* The next call on the stream would depend on that node alone. */
ek_driver_node *ek_cuda_last_node(ek_driver_stream *stream) {
  unsigned status = 0;
  const ek_cu_node *nodes = NULL;
  size_t count = 0;
  const bool found = ek_cu.has_later_functions &&
                     !ek_cu.cuStreamGetCaptureInfo((ek_cu_stream)stream, &status, NULL, NULL, &nodes, NULL, &count);
  return found && count == 1 ? (ek_driver_node *)nodes[0] : NULL;
}

static ek_cu_kernel_node kernel_node(const ek_driver_kernel *kernel, const ek_driver_launch *launch) {
  return (ek_cu_kernel_node){.function = (ek_cu_function)kernel->function,
                             .blocks = {launch->blocks[0], launch->blocks[1], launch->blocks[2]},
                             .threads = {launch->threads[0], launch->threads[1], launch->threads[2]},
                             .shared_bytes = (unsigned)launch->dynamic_shared_bytes,
                             .parameters = launch->parameters};
}

ek_driver_result ek_cuda_patch_graph(ek_driver_graph *graph, ek_driver_node *node, const ek_driver_kernel *kernel,
                                     const ek_driver_launch *launch) {
  const ek_cu_kernel_node values = kernel_node(kernel, launch);
  return ek_cu.cuGraphExecKernelNodeSetParams(graph->executable, (ek_cu_node)node, (const void *)&values);
}

/* Fills an empty graph with: test; while (condition) { body; test; }. */
static ek_cu_result add_loop(ek_cu_graph graph, ek_cu_context context, ek_cu_graph body, const ek_driver_kernel *test,
                             void *state) {
  ek_cu_any_node loop = {.type = EK_CU_GRAPH_NODE_TYPE_CONDITIONAL,
                         .conditional = {.type = EK_CU_GRAPH_COND_TYPE_WHILE, .size = 1, .context = context}};
  const int *no_flag = NULL;
  ek_index no_count = 0;
  void *parameters[] = {(void *)&state, (void *)&no_flag, &no_count, &loop.conditional.handle};
  const ek_cu_kernel_node tests = kernel_node(test, &(ek_driver_launch){{1, 1, 1}, {1, 1, 1}, 0, parameters});
  ek_cu_node first = NULL, repeated = NULL, work = NULL, last = NULL;

  ek_cu_result result = ek_cu.cuGraphConditionalHandleCreate(&loop.conditional.handle, graph, context, 0, 0);
  if (!result) result = ek_cu.cuGraphAddKernelNode(&first, graph, NULL, 0, (const void *)&tests);
  if (!result) result = ek_cu.cuGraphAddNode(&repeated, graph, &first, NULL, 1, (void *)&loop);
  if (!result) result = ek_cu.cuGraphAddChildGraphNode(&work, loop.conditional.graphs[0], NULL, 0, body);
  if (!result) result = ek_cu.cuGraphAddKernelNode(&last, loop.conditional.graphs[0], &work, 1, (const void *)&tests);
  return result;
}

ek_driver_graph *ek_cuda_make_loop(ek_driver_context *context, const ek_driver_graph *body,
                                   const ek_driver_kernel *test, void *state) {
  ek_cu_graph source = NULL;
  ek_driver_graph *loop = NULL;
  if (!ek_cu.has_later_functions || ek_cu.cuGraphCreate(&source, 0)) return NULL;
  (void)instantiate(add_loop(source, (ek_cu_context)context, body->source, test, state) ? NULL : &loop, source);
  return loop;
}
