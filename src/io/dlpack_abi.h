/* The part of DLPack's binary interface that Einkorn uses, and how its codes correspond to ours. */
#ifndef EK_IO_DLPACK_ABI_H
#define EK_IO_DLPACK_ABI_H

#include <einkorn/dlpack.h>

enum { EK_DL_MAJOR = 1, EK_DL_MINOR = 0, EK_DL_READ_ONLY = 1 };
enum { EK_DL_CPU = 1, EK_DL_CUDA = 2, EK_DL_CUDA_HOST = 3, EK_DL_EXTENSION = 12, EK_DL_CUDA_MANAGED = 13 };
enum { EK_DL_NO_DEVICE = 0, EK_DL_ROCM = 10, EK_DL_ROCM_HOST = 11 };
enum { EK_DL_INT = 0, EK_DL_UINT = 1, EK_DL_FLOAT = 2, EK_DL_BFLOAT = 4, EK_DL_COMPLEX = 5, EK_DL_BOOL = 6 };

typedef struct ek_dl_device {
  int32_t type, id;
} ek_dl_device;

typedef struct ek_dl_type {
  uint8_t code, bits;
  uint16_t lanes;
} ek_dl_type;

typedef struct DLTensor {
  void *data;
  ek_dl_device device;
  int32_t rank;
  ek_dl_type type;
  int64_t *extent, *stride; /* strides count elements; NULL means C's order with no gaps */
  uint64_t byte_offset;
} ek_dl_tensor;

typedef struct DLManagedTensor {
  ek_dl_tensor tensor;
  void *context;
  void (*deleter)(struct DLManagedTensor *self); /* may be NULL */
} ek_dl_legacy;

/* Under another major version, only the members up to the deleter may be read. */
typedef struct DLManagedTensorVersioned {
  uint32_t major, minor;
  void *context;
  void (*deleter)(struct DLManagedTensorVersioned *self); /* may be NULL */
  uint64_t flags;
  ek_dl_tensor tensor;
} ek_dl_versioned;

/* Where there is no counterpart these give zero bits, and EK_TYPE_OTHER. */
ek_dl_type ek_dl_type_for(ek_type type);
ek_type ek_type_for_dl(ek_dl_type type);

/* Of a live handle, or of 0. EK_DL_NO_DEVICE for the memory of an opencl device, which DLPack has no name for. */
ek_dl_device ek_dl_device_for(uint64_t handle);

/* The handle of wrapped memory there. This opens the device, so that ek_wrap knows the tensor's address. */
ek_status ek_handle_for_dl(uint64_t *handle, ek_dl_device device, const char *call);

#endif
