/* The CUDA driver, opened at run time. These few declarations stand in for cuda.h, so that the library builds without
 * the toolkit; a test holds them against the real header. */
#ifndef EK_BACKENDS_CUDA_LIBCUDA_H
#define EK_BACKENDS_CUDA_LIBCUDA_H

#include <einkorn/kernel/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned ek_cu_result; /* an enum, as is each plain `unsigned` below that is not a set of flags */
typedef unsigned long long ek_cu_pointer;
typedef struct CUctx_st *ek_cu_context;
typedef struct CUstream_st *ek_cu_stream;
typedef struct CUevent_st *ek_cu_event;
typedef struct CUmod_st *ek_cu_module;
typedef struct CUfunc_st *ek_cu_function;
typedef struct CUgraph_st *ek_cu_graph;
typedef struct CUgraphExec_st *ek_cu_graph_exec;
typedef struct CUgraphNode_st *ek_cu_node;

/* The prototypes take the real structs, and are passed these, which have the same layout. */
struct CUDA_KERNEL_NODE_PARAMS_v2_st;
struct CUgraphNodeParams_st;
struct CUgraphEdgeData_st;

typedef struct ek_cu_kernel_node {
  ek_cu_function function;
  unsigned blocks[3], threads[3], shared_bytes;
  void **parameters, *unused[3];
} ek_cu_kernel_node;

typedef struct ek_cu_any_node {
  unsigned type, reserved[3];
  struct {
    uint64_t handle;
    unsigned type, size;
    ek_cu_graph *graphs;
    ek_cu_context context;
  } conditional;
  uint64_t unused[26];
} ek_cu_any_node;

/* The oldest driver that works, and the oldest that has the later functions. Each is asked for as it was then. */
enum { EK_CU_VERSION = 12000, EK_CU_LATER_VERSION = 12040 };

/* X(the real name, its value). Ours has EK_ in front. */
#define EK_CU_CONSTANTS(X)                                     \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                               \
  X(CUDA_ERROR_DEINITIALIZED, 4)                               \
  X(CUDA_ERROR_NOT_READY, 600)                                 \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                           \
  X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                            \
  X(CUDA_ERROR_ASSERT, 710)                                    \
  X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                      \
  X(CUDA_ERROR_LAUNCH_FAILED, 719)                             \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)              \
  X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18)                        \
  X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)                 \
  X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)           \
  X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)    \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)          \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)          \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                    \
  X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                     \
  X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)        \
  X(CU_LIMIT_STACK_SIZE, 0)                                    \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                       \
  X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                        \
  X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                    \
  X(CU_MEMORYTYPE_HOST, 1)                                     \
  X(CU_MEMORYTYPE_DEVICE, 2)                                   \
  X(CU_MEMHOSTALLOC_PORTABLE, 1)                               \
  X(CU_MEMHOSTALLOC_DEVICEMAP, 2)                              \
  X(CU_MEM_ATTACH_GLOBAL, 1)                                   \
  X(CU_STREAM_DEFAULT, 0)                                      \
  X(CU_STREAM_NON_BLOCKING, 1)                                 \
  X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                         \
  X(CU_STREAM_CAPTURE_STATUS_NONE, 0)                          \
  X(CU_GRAPH_NODE_TYPE_CONDITIONAL, 13)                        \
  X(CU_GRAPH_COND_TYPE_WHILE, 1)                               \
  X(CU_EVENT_DISABLE_TIMING, 2)                                \
  X(CU_GET_PROC_ADDRESS_LEGACY_STREAM, 1)

#define EK_CU_ENUMERATOR(name, value) EK_##name = (value),
enum { EK_CU_CONSTANTS(EK_CU_ENUMERATOR) };

/* clang-format off */
#define EK_CU_FUNCTIONS(X)                                                                                    \
  X(cuInit, (unsigned))                                                                                       \
  X(cuDriverGetVersion, (int *))                                                                              \
  X(cuGetErrorName, (ek_cu_result, const char **))                                                            \
  X(cuGetErrorString, (ek_cu_result, const char **))                                                          \
  X(cuDeviceGetCount, (int *))                                                                                \
  X(cuDeviceGet, (int *, int))                                                                                \
  X(cuDeviceGetName, (char *, int, int))                                                                      \
  X(cuDeviceGetAttribute, (int *, unsigned, int))                                                             \
  X(cuDeviceTotalMem, (size_t *, int))                                                                        \
  X(cuDevicePrimaryCtxRetain, (ek_cu_context *, int))                                                         \
  X(cuCtxGetCurrent, (ek_cu_context *))                                                                       \
  X(cuCtxSetCurrent, (ek_cu_context))                                                                         \
  X(cuCtxGetLimit, (size_t *, unsigned))                                                                      \
  X(cuCtxSetLimit, (unsigned, size_t))                                                                        \
  X(cuMemAlloc, (ek_cu_pointer *, size_t))                                                                    \
  X(cuMemAllocManaged, (ek_cu_pointer *, size_t, unsigned))                                                   \
  X(cuMemFree, (ek_cu_pointer))                                                                               \
  X(cuMemHostAlloc, (void **, size_t, unsigned))                                                              \
  X(cuMemFreeHost, (void *))                                                                                  \
  X(cuPointerGetAttributes, (unsigned, unsigned *, void **, ek_cu_pointer))                                   \
  X(cuMemcpyAsync, (ek_cu_pointer, ek_cu_pointer, size_t, ek_cu_stream))                                      \
  X(cuMemsetD8Async, (ek_cu_pointer, unsigned char, size_t, ek_cu_stream))                                    \
  X(cuStreamCreate, (ek_cu_stream *, unsigned))                                                               \
  X(cuStreamDestroy, (ek_cu_stream))                                                                          \
  X(cuStreamGetCtx, (ek_cu_stream, ek_cu_context *))                                                          \
  X(cuStreamQuery, (ek_cu_stream))                                                                            \
  X(cuStreamSynchronize, (ek_cu_stream))                                                                      \
  X(cuStreamWaitEvent, (ek_cu_stream, ek_cu_event, unsigned))                                                 \
  X(cuStreamBeginCapture, (ek_cu_stream, unsigned))                                                           \
  X(cuStreamIsCapturing, (ek_cu_stream, unsigned *))                                                          \
  X(cuStreamEndCapture, (ek_cu_stream, ek_cu_graph *))                                                        \
  X(cuEventCreate, (ek_cu_event *, unsigned))                                                                 \
  X(cuEventDestroy, (ek_cu_event))                                                                            \
  X(cuEventElapsedTime, (float *, ek_cu_event, ek_cu_event))                                                  \
  X(cuEventQuery, (ek_cu_event))                                                                              \
  X(cuEventRecord, (ek_cu_event, ek_cu_stream))                                                               \
  X(cuEventSynchronize, (ek_cu_event))                                                                        \
  X(cuModuleLoadData, (ek_cu_module *, const void *))                                                         \
  X(cuModuleUnload, (ek_cu_module))                                                                           \
  X(cuModuleGetFunction, (ek_cu_function *, ek_cu_module, const char *))                                      \
  X(cuFuncGetAttribute, (int *, unsigned, ek_cu_function))                                                    \
  X(cuFuncSetAttribute, (ek_cu_function, unsigned, int))                                                      \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, ek_cu_function, int, size_t))                        \
  X(cuLaunchKernel, (ek_cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,    \
                     ek_cu_stream, void **, void **))                                                         \
  X(cuGraphInstantiateWithFlags, (ek_cu_graph_exec *, ek_cu_graph, unsigned long long))                       \
  X(cuGraphLaunch, (ek_cu_graph_exec, ek_cu_stream))                                                          \
  X(cuGraphDestroy, (ek_cu_graph))                                                                            \
  X(cuGraphExecDestroy, (ek_cu_graph_exec))

/* For patching graphs, and for graphs that loop. */
#define EK_CU_LATER_FUNCTIONS(X)                                                                              \
  X(cuStreamGetCaptureInfo, (ek_cu_stream, unsigned *, uint64_t *, ek_cu_graph *, const ek_cu_node **,        \
                             const struct CUgraphEdgeData_st **, size_t *))                                   \
  X(cuGraphExecKernelNodeSetParams, (ek_cu_graph_exec, ek_cu_node,                                            \
                                     const struct CUDA_KERNEL_NODE_PARAMS_v2_st *))                           \
  X(cuGraphCreate, (ek_cu_graph *, unsigned))                                                                 \
  X(cuGraphConditionalHandleCreate, (uint64_t *, ek_cu_graph, ek_cu_context, unsigned, unsigned))             \
  X(cuGraphAddKernelNode, (ek_cu_node *, ek_cu_graph, const ek_cu_node *, size_t,                             \
                           const struct CUDA_KERNEL_NODE_PARAMS_v2_st *))                                     \
  X(cuGraphAddChildGraphNode, (ek_cu_node *, ek_cu_graph, const ek_cu_node *, size_t, ek_cu_graph))           \
  X(cuGraphAddNode, (ek_cu_node *, ek_cu_graph, const ek_cu_node *, const struct CUgraphEdgeData_st *,        \
                     size_t, struct CUgraphNodeParams_st *))
/* clang-format on */

#define EK_CU_MEMBER(name, parameters) ek_cu_result(*name) parameters;
typedef struct ek_cu_driver {
  EK_CU_FUNCTIONS(EK_CU_MEMBER)
  EK_CU_LATER_FUNCTIONS(EK_CU_MEMBER)
  bool has_later_functions;
} ek_cu_driver;

/* Complete once ek_cu_open has succeeded. */
extern ek_cu_driver ek_cu;

/* Loads and initialises the driver. It is never unloaded. The error is set, not raised. */
ek_status ek_cu_open(void);

/* cuPointerGetAttributes, which needs no ek_cu_open. NULL while no part of the process has loaded the driver. */
typedef __typeof__(ek_cu.cuPointerGetAttributes) ek_cu_pointer_query;
ek_cu_pointer_query ek_cu_find_pointer_query(void);

/* "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)". Valid until this thread's next call. */
const char *ek_cu_explain(ek_cu_result result);

#endif
