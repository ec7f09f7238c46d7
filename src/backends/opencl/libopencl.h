/* The OpenCL loader, opened at run time. These few declarations stand in for CL/cl.h and CL/cl_ext.h, so that the
 * library builds without them; tests/vendors/test_vendor_headers.sh holds them against the real headers. */
#ifndef EK_BACKENDS_OPENCL_LIBOPENCL_H
#define EK_BACKENDS_OPENCL_LIBOPENCL_H

#include <einkorn/kernel/status.h>
#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
typedef struct _cl_platform_id *ek_cl_platform;
typedef struct _cl_device_id *ek_cl_device;
typedef struct _cl_context *ek_cl_context;
typedef struct _cl_command_queue *ek_cl_queue;
typedef struct _cl_event *ek_cl_event;
typedef struct _cl_program *ek_cl_program;
typedef struct _cl_kernel *ek_cl_kernel;
// NOLINTEND(bugprone-reserved-identifier)

/* X(the real name, its value). Ours has EK_ in front. */
#define EK_CL_CONSTANTS(X)                                    \
  X(CL_COMPLETE, 0)                                           \
  X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                     \
  X(CL_OUT_OF_RESOURCES, -5)                                  \
  X(CL_OUT_OF_HOST_MEMORY, -6)                                \
  X(CL_BUILD_PROGRAM_FAILURE, -11)                            \
  X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14)        \
  X(CL_INVALID_BINARY, -42)                                   \
  X(CL_PLATFORM_VENDOR, 0x0903)                               \
  X(CL_DEVICE_TYPE_GPU, 4)                                    \
  X(CL_DEVICE_TYPE, 0x1000)                                   \
  X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)                      \
  X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                    \
  X(CL_DEVICE_MAX_PARAMETER_SIZE, 0x1017)                     \
  X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)                       \
  X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)                        \
  X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                         \
  X(CL_DEVICE_NAME, 0x102B)                                   \
  X(CL_DRIVER_VERSION, 0x102D)                                \
  X(CL_DEVICE_EXTENSIONS, 0x1030)                             \
  X(CL_DEVICE_IL_VERSION, 0x105B)                             \
  X(CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0x4108)                  \
  X(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, 0x4190)            \
  X(CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL, 4)      \
  X(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, 0x4254)            \
  X(CL_DEVICE_NUM_THREADS_PER_EU_INTEL, 0x4255)               \
  X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 1 << 7)              \
  X(CL_QUEUE_CONTEXT, 0x1090)                                 \
  X(CL_QUEUE_DEVICE, 0x1091)                                  \
  X(CL_QUEUE_PROPERTIES, 0x1093)                              \
  X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1)                \
  X(CL_QUEUE_PROFILING_ENABLE, 2)                             \
  X(CL_PROGRAM_DEVICES, 0x1163)                               \
  X(CL_PROGRAM_BINARY_SIZES, 0x1165)                          \
  X(CL_PROGRAM_BINARIES, 0x1166)                              \
  X(CL_PROGRAM_BUILD_LOG, 0x1183)                             \
  X(CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)                         \
  X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)                \
  X(CL_PROFILING_COMMAND_END, 0x1283)                         \
  X(CL_MEM_TYPE_HOST_INTEL, 0x4197)                           \
  X(CL_MEM_TYPE_DEVICE_INTEL, 0x4198)                         \
  X(CL_MEM_TYPE_SHARED_INTEL, 0x4199)                         \
  X(CL_MEM_ALLOC_TYPE_INTEL, 0x419A)                          \
  X(CL_MEM_ALLOC_DEVICE_INTEL, 0x419D)                        \
  X(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, 0x4200)   \
  X(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, 0x4201) \
  X(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, 0x4202)

#define EK_CL_ENUMERATOR(name, value) EK_##name = (value),
enum { EK_CL_CONSTANTS(EK_CL_ENUMERATOR) };

/* Only Intel's GPU driver declares these two. */
enum { EK_CL_MEM_FLAGS_INTEL = 0x10001, EK_CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL = 1 << 23 };

#define EK_CL_QUERY unsigned, size_t, void *, size_t *
#define EK_CL_EVENTS unsigned, const ek_cl_event *, ek_cl_event *

/* X(result, name, parameters). Those of the second list come from the platform, and not from the loader. */
/* clang-format off */
#define EK_CL_FUNCTIONS(X)                                                                                            \
  X(int, clGetPlatformIDs, (unsigned, ek_cl_platform *, unsigned *))                                                  \
  X(int, clGetPlatformInfo, (ek_cl_platform, EK_CL_QUERY))                                                            \
  X(void *, clGetExtensionFunctionAddressForPlatform, (ek_cl_platform, const char *))                                 \
  X(int, clGetDeviceIDs, (ek_cl_platform, uint64_t, unsigned, ek_cl_device *, unsigned *))                            \
  X(int, clGetDeviceInfo, (ek_cl_device, EK_CL_QUERY))                                                                \
  X(ek_cl_context, clCreateContext, (const intptr_t *, unsigned, const ek_cl_device *,                                \
                                     void (*)(const char *, const void *, size_t, void *), void *, int *))            \
  X(ek_cl_queue, clCreateCommandQueueWithProperties, (ek_cl_context, ek_cl_device, const uint64_t *, int *))          \
  X(int, clGetCommandQueueInfo, (ek_cl_queue, EK_CL_QUERY))                                                           \
  X(int, clReleaseCommandQueue, (ek_cl_queue))                                                                        \
  X(int, clFlush, (ek_cl_queue))                                                                                      \
  X(int, clFinish, (ek_cl_queue))                                                                                     \
  X(int, clEnqueueMarkerWithWaitList, (ek_cl_queue, EK_CL_EVENTS))                                                    \
  X(int, clEnqueueBarrierWithWaitList, (ek_cl_queue, EK_CL_EVENTS))                                                   \
  X(int, clEnqueueNDRangeKernel, (ek_cl_queue, ek_cl_kernel, unsigned, const size_t *, const size_t *,                \
                                  const size_t *, EK_CL_EVENTS))                                                      \
  X(int, clGetEventInfo, (ek_cl_event, EK_CL_QUERY))                                                                  \
  X(int, clGetEventProfilingInfo, (ek_cl_event, EK_CL_QUERY))                                                         \
  X(int, clWaitForEvents, (unsigned, const ek_cl_event *))                                                            \
  X(int, clRetainEvent, (ek_cl_event))                                                                                \
  X(int, clReleaseEvent, (ek_cl_event))                                                                               \
  X(ek_cl_program, clCreateProgramWithIL, (ek_cl_context, const void *, size_t, int *))                               \
  X(ek_cl_program, clCreateProgramWithBinary, (ek_cl_context, unsigned, const ek_cl_device *, const size_t *,         \
                                               const unsigned char **, int *, int *))                                 \
  X(int, clBuildProgram, (ek_cl_program, unsigned, const ek_cl_device *, const char *,                                \
                          void (*)(ek_cl_program, void *), void *))                                                   \
  X(int, clGetProgramInfo, (ek_cl_program, EK_CL_QUERY))                                                              \
  X(int, clGetProgramBuildInfo, (ek_cl_program, ek_cl_device, EK_CL_QUERY))                                           \
  X(int, clReleaseProgram, (ek_cl_program))                                                                           \
  X(ek_cl_kernel, clCreateKernel, (ek_cl_program, const char *, int *))                                               \
  X(int, clGetKernelWorkGroupInfo, (ek_cl_kernel, ek_cl_device, EK_CL_QUERY))                                         \
  X(int, clSetKernelExecInfo, (ek_cl_kernel, unsigned, size_t, const void *))                                         \
  X(int, clSetKernelArg, (ek_cl_kernel, unsigned, size_t, const void *))                                              \
  X(int, clReleaseKernel, (ek_cl_kernel))

#define EK_CL_EXTENSION_FUNCTIONS(X)                                                                                  \
  X(void *, clHostMemAllocINTEL, (ek_cl_context, const uint64_t *, size_t, unsigned, int *))                          \
  X(void *, clDeviceMemAllocINTEL, (ek_cl_context, ek_cl_device, const uint64_t *, size_t, unsigned, int *))          \
  X(void *, clSharedMemAllocINTEL, (ek_cl_context, ek_cl_device, const uint64_t *, size_t, unsigned, int *))          \
  X(int, clMemFreeINTEL, (ek_cl_context, void *))                                                                     \
  X(int, clGetMemAllocInfoINTEL, (ek_cl_context, const void *, EK_CL_QUERY))                                          \
  X(int, clSetKernelArgMemPointerINTEL, (ek_cl_kernel, unsigned, const void *))                                       \
  X(int, clEnqueueMemcpyINTEL, (ek_cl_queue, unsigned, void *, const void *, size_t, EK_CL_EVENTS))                   \
  X(int, clEnqueueMemFillINTEL, (ek_cl_queue, void *, const void *, size_t, size_t, EK_CL_EVENTS))
/* clang-format on */

#define EK_CL_MEMBER(result, name, parameters) result(*name) parameters;
typedef struct ek_cl_runtime {
  EK_CL_FUNCTIONS(EK_CL_MEMBER)
  EK_CL_EXTENSION_FUNCTIONS(EK_CL_MEMBER)
} ek_cl_runtime;

/* Each of these two fills in one list's functions. Nothing is ever unloaded. Errors are set, not raised. */
extern ek_cl_runtime ek_cl;
ek_status ek_cl_load(void);
ek_status ek_cl_load_extensions(ek_cl_platform platform);

#endif
