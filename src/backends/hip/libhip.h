/* The HIP runtime of ROCm 6 or 7, opened at run time. These few declarations stand in for hip_runtime_api.h, so that
 * the library builds without ROCm; tests/vendors/test_vendor_headers.sh holds them against the real header. */
#ifndef EK_BACKENDS_HIP_LIBHIP_H
#define EK_BACKENDS_HIP_LIBHIP_H

#include <einkorn/kernel/status.h>
#include <stddef.h>

typedef unsigned ek_hip_result; /* an enum, as is each plain `unsigned` below that is not a set of flags */
typedef struct ihipStream_t *ek_hip_stream;
typedef struct ihipEvent_t *ek_hip_event;
typedef struct ihipModule_t *ek_hip_module;
typedef struct ihipModuleSymbol_t *ek_hip_function;
typedef struct ihipGraph *ek_hip_graph;
typedef struct hipGraphExec *ek_hip_graph_exec;

/* hipDeviceProp_tR0600, whose name promises this layout. Only it tells the architecture. */
typedef struct ek_hip_properties {
  char name[256], unused[32];
  size_t totalGlobalMem;
  char also_unused[864], gcnArchName[256], rest[56];
} ek_hip_properties;

/* hipPointerAttribute_t. */
typedef struct ek_hip_pointer_attributes {
  unsigned type;
  int device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
} ek_hip_pointer_attributes;

/* X(our name, the real one, its value) */
#define EK_HIP_CONSTANTS(X)                                                           \
  X(EK_HIP_OUT_OF_MEMORY, hipErrorOutOfMemory, 2)                                     \
  X(EK_HIP_DEINITIALIZED, hipErrorDeinitialized, 4)                                   \
  X(EK_HIP_NOT_READY, hipErrorNotReady, 600)                                          \
  X(EK_HIP_ILLEGAL_ADDRESS, hipErrorIllegalAddress, 700)                              \
  X(EK_HIP_OUT_OF_RESOURCES, hipErrorLaunchOutOfResources, 701)                       \
  X(EK_HIP_LAUNCH_TIMEOUT, hipErrorLaunchTimeOut, 702)                                \
  X(EK_HIP_ASSERT, hipErrorAssert, 710)                                               \
  X(EK_HIP_LAUNCH_FAILURE, hipErrorLaunchFailure, 719)                                \
  X(EK_HIP_MULTIPROCESSOR_THREADS, hipDeviceAttributeMaxThreadsPerMultiProcessor, 57) \
  X(EK_HIP_MEMORY_BUS_WIDTH, hipDeviceAttributeMemoryBusWidth, 59)                    \
  X(EK_HIP_MEMORY_CLOCK_RATE, hipDeviceAttributeMemoryClockRate, 60)                  \
  X(EK_HIP_MULTIPROCESSORS, hipDeviceAttributeMultiprocessorCount, 63)                \
  X(EK_HIP_BLOCK_SHARED_BYTES, hipDeviceAttributeMaxSharedMemoryPerBlock, 74)         \
  X(EK_HIP_WARP_SIZE, hipDeviceAttributeWarpSize, 87)                                 \
  X(EK_HIP_STATIC_SHARED_BYTES, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)              \
  X(EK_HIP_FRAME_BYTES, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                       \
  X(EK_HIP_STACK_SIZE, hipLimitStackSize, 0)                                          \
  X(EK_HIP_HOST_MEMORY, hipMemoryTypeHost, 1)                                         \
  X(EK_HIP_DEVICE_MEMORY, hipMemoryTypeDevice, 2)                                     \
  X(EK_HIP_MANAGED_MEMORY, hipMemoryTypeManaged, 3)                                   \
  X(EK_HIP_PORTABLE, hipHostMallocPortable, 1)                                        \
  X(EK_HIP_MAPPED, hipHostMallocMapped, 2)                                            \
  X(EK_HIP_COHERENT, hipHostMallocCoherent, 0x40000000)                               \
  X(EK_HIP_ATTACH_GLOBAL, hipMemAttachGlobal, 1)                                      \
  X(EK_HIP_COPY_BY_ADDRESS, hipMemcpyDefault, 4)                                      \
  X(EK_HIP_BLOCKING, hipStreamDefault, 0)                                             \
  X(EK_HIP_NON_BLOCKING, hipStreamNonBlocking, 1)                                     \
  X(EK_HIP_PER_THREAD_STREAM, hipStreamPerThread, 2)                                  \
  X(EK_HIP_CAPTURE_RELAXED, hipStreamCaptureModeRelaxed, 2)                           \
  X(EK_HIP_NOT_CAPTURING, hipStreamCaptureStatusNone, 0)                              \
  X(EK_HIP_UNTIMED, hipEventDisableTiming, 2)

#define EK_HIP_ENUMERATOR(name, real_name, value) name = (value),
enum { EK_HIP_CONSTANTS(EK_HIP_ENUMERATOR) };

/* X(result, name, parameters) */
/* clang-format off */
#define EK_HIP_FUNCTIONS(X)                                                                                        \
  X(const char *, hipGetErrorName, (ek_hip_result))                                                                \
  X(const char *, hipGetErrorString, (ek_hip_result))                                                              \
  X(ek_hip_result, hipGetLastError, (void))                                                                        \
  X(ek_hip_result, hipRuntimeGetVersion, (int *))                                                                  \
  X(ek_hip_result, hipGetDeviceCount, (int *))                                                                     \
  X(ek_hip_result, hipGetDevice, (int *))                                                                          \
  X(ek_hip_result, hipSetDevice, (int))                                                                            \
  X(ek_hip_result, hipGetDevicePropertiesR0600, (ek_hip_properties *, int))                                        \
  X(ek_hip_result, hipDeviceGetAttribute, (int *, unsigned, int))                                                  \
  X(ek_hip_result, hipDeviceGetLimit, (size_t *, unsigned))                                                        \
  X(ek_hip_result, hipDeviceSetLimit, (unsigned, size_t))                                                          \
  X(ek_hip_result, hipMalloc, (void **, size_t))                                                                   \
  X(ek_hip_result, hipMallocManaged, (void **, size_t, unsigned))                                                  \
  X(ek_hip_result, hipHostMalloc, (void **, size_t, unsigned))                                                     \
  X(ek_hip_result, hipFree, (void *))                                                                              \
  X(ek_hip_result, hipHostFree, (void *))                                                                          \
  X(ek_hip_result, hipPointerGetAttributes, (ek_hip_pointer_attributes *, const void *))                           \
  X(ek_hip_result, hipMemcpyAsync, (void *, const void *, size_t, unsigned, ek_hip_stream))                        \
  X(ek_hip_result, hipMemsetAsync, (void *, int, size_t, ek_hip_stream))                                           \
  X(ek_hip_result, hipStreamCreateWithFlags, (ek_hip_stream *, unsigned))                                          \
  X(ek_hip_result, hipStreamDestroy, (ek_hip_stream))                                                              \
  X(ek_hip_result, hipStreamGetDevice, (ek_hip_stream, int *))                                                     \
  X(ek_hip_result, hipStreamQuery, (ek_hip_stream))                                                                \
  X(ek_hip_result, hipStreamSynchronize, (ek_hip_stream))                                                          \
  X(ek_hip_result, hipStreamWaitEvent, (ek_hip_stream, ek_hip_event, unsigned))                                    \
  X(ek_hip_result, hipStreamIsCapturing, (ek_hip_stream, unsigned *))                                              \
  X(ek_hip_result, hipStreamBeginCapture, (ek_hip_stream, unsigned))                                               \
  X(ek_hip_result, hipStreamEndCapture, (ek_hip_stream, ek_hip_graph *))                                           \
  X(ek_hip_result, hipGraphInstantiateWithFlags, (ek_hip_graph_exec *, ek_hip_graph, unsigned long long))          \
  X(ek_hip_result, hipGraphLaunch, (ek_hip_graph_exec, ek_hip_stream))                                             \
  X(ek_hip_result, hipGraphDestroy, (ek_hip_graph))                                                                \
  X(ek_hip_result, hipGraphExecDestroy, (ek_hip_graph_exec))                                                       \
  X(ek_hip_result, hipEventCreateWithFlags, (ek_hip_event *, unsigned))                                            \
  X(ek_hip_result, hipEventDestroy, (ek_hip_event))                                                                \
  X(ek_hip_result, hipEventElapsedTime, (float *, ek_hip_event, ek_hip_event))                                     \
  X(ek_hip_result, hipEventQuery, (ek_hip_event))                                                                  \
  X(ek_hip_result, hipEventRecord, (ek_hip_event, ek_hip_stream))                                                  \
  X(ek_hip_result, hipEventSynchronize, (ek_hip_event))                                                            \
  X(ek_hip_result, hipModuleLoadData, (ek_hip_module *, const void *))                                             \
  X(ek_hip_result, hipModuleUnload, (ek_hip_module))                                                               \
  X(ek_hip_result, hipModuleGetFunction, (ek_hip_function *, ek_hip_module, const char *))                         \
  X(ek_hip_result, hipFuncGetAttribute, (int *, unsigned, ek_hip_function))                                        \
  X(ek_hip_result, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int *, ek_hip_function, int, size_t))      \
  X(ek_hip_result, hipModuleLaunchKernel, (ek_hip_function, unsigned, unsigned, unsigned, unsigned, unsigned,      \
                                           unsigned, unsigned, ek_hip_stream, void **, void **))
/* clang-format on */

#define EK_HIP_MEMBER(result, name, parameters) result(*name) parameters;
typedef struct ek_hip_runtime {
  EK_HIP_FUNCTIONS(EK_HIP_MEMBER)
} ek_hip_runtime;

/* Complete once ek_hip_load has succeeded. */
extern ek_hip_runtime ek_hip;

/* Takes the runtime that the process has loaded, or else loads one. It is never unloaded. The error is set, not raised.
 */
ek_status ek_hip_load(void);

/* hipPointerGetAttributes, which needs no ek_hip_load. NULL while no part of the process has loaded the runtime. */
typedef __typeof__(ek_hip.hipPointerGetAttributes) ek_hip_pointer_query;
ek_hip_pointer_query ek_hip_find_pointer_query(void);

/* "out of memory (hipErrorOutOfMemory)". Valid until this thread's next call. */
const char *ek_hip_explain(ek_hip_result result);

#endif
