/* The driver table's entries for graphs; gpu/driver.h specifies them. */
#ifndef EK_BACKENDS_CUDA_GRAPH_H
#define EK_BACKENDS_CUDA_GRAPH_H

#include "backends/gpu/driver.h"

ek_driver_result ek_cuda_begin_capture(ek_driver_stream *stream);
ek_driver_result ek_cuda_end_capture(ek_driver_graph **graph, ek_driver_stream *stream);
ek_driver_result ek_cuda_launch_graph(ek_driver_graph *graph, ek_driver_stream *stream);
void ek_cuda_destroy_graph(ek_driver_graph *graph);

ek_driver_node *ek_cuda_last_node(ek_driver_stream *stream);
ek_driver_result ek_cuda_patch_graph(ek_driver_graph *graph, ek_driver_node *node, const ek_driver_kernel *kernel,
                                     const ek_driver_launch *launch);
ek_driver_graph *ek_cuda_make_loop(ek_driver_context *context, const ek_driver_graph *body,
                                   const ek_driver_kernel *test, void *state);

#endif
