/* From a DLPack tensor to a view. Adopting the memory is the last step, so a refused tensor stays its caller's. */
#include "io/dlpack_abi.h"

#include "base/describe.h"
#include "base/error.h"
#include "base/shape.h"
#include "base/span.h"

#include <einkorn/host/library.h>
#include <einkorn/memory.h>

static ek_status describe(ek_any_view *shape, const ek_dl_tensor *tensor, const char *call) {
  const ek_type type = ek_type_for_dl(tensor->type);
  if (!type)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "%s: no element type has DLPack's code %d with %d bits and %d lanes. Convert the tensor first.",
                        call, tensor->type.code, tensor->type.bits, tensor->type.lanes);
  if (tensor->rank < 0 || tensor->rank > EK_MAX_RANK)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the tensor has rank %d, and a view has 0 to %d.", call, tensor->rank,
                        EK_MAX_RANK);
  if (tensor->rank && !tensor->extent)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the tensor has rank %d, but its shape is NULL.", call, tensor->rank);
  *shape = ek_any_shape(type, tensor->type.bits / 8U, tensor->rank, tensor->extent);
  const ek_status status = ek_check_shape(shape, call);
  if (status) return status;

  const size_t alignment = shape->element_size / (tensor->type.code == EK_DL_COMPLEX ? 2 : 1);
  if (tensor->data) shape->data = (void *)((uintptr_t)tensor->data + tensor->byte_offset);
  if (ek_count_of(shape) && (uintptr_t)shape->data % alignment)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the data at %p is not aligned to %zu bytes. Copy the tensor first.",
                        call, shape->data, alignment);
  return ek_lay_out(shape, NULL, ek_order_for(EK_RIGHT, shape->rank), false, call);
}

static ek_status match(const ek_any_view *shape, const ek_any_view *expected, const char *call) {
  const bool typed = expected->element_size != 0;
  if (typed && shape->type != expected->type)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the tensor holds %s, and the view %s.", call,
                        ek_describe_type(shape->type, shape->element_size).text,
                        ek_describe_type(expected->type, expected->element_size).text);
  if (expected->rank >= 0 && shape->rank != expected->rank)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the tensor has the shape %s, and the view has rank %d.", call,
                        ek_describe_tuple(shape->extent, shape->rank).text, expected->rank);
  if (typed && shape->read_only && !expected->read_only)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the tensor is read-only. Take it as an ek_const_view.", call);
  return EK_OK;
}

/* CuPy divides a byte stride by the element size as unsigned numbers, so that a stride of -1 over doubles arrives as
 * 2^61 - 1. Multiplied back, that wraps to the right negative number of bytes. A real stride is never so large, and one
 * that wraps to more than a process can address is left for ek_wrap_strided to refuse. */
static ek_index unwrap_stride(int64_t stride, size_t element_size) {
  const int64_t address_space = INT64_C(1) << 57;
  uint64_t bytes = 0;
  if (stride < 0 || __builtin_mul_overflow((uint64_t)stride, element_size, &bytes)) return stride;
  return (int64_t)bytes < 0 && (int64_t)bytes > -address_space ? (int64_t)bytes / (int64_t)element_size : stride;
}

/* The address says more than the tensor does, as it tells pinned memory from plain. But the two must agree, and an
 * empty tensor has only its word. */
static ek_status wrap(ek_any_view *view, const ek_any_view *shape, const ek_dl_tensor *tensor, const char *call) {
  ek_index stride[EK_MAX_RANK] = {0};
  for (int d = 0; d < shape->rank; d++)
    stride[d] = tensor->stride ? unwrap_stride(tensor->stride[d], shape->element_size) : shape->stride[d];
  uint64_t claimed = 0;
  ek_status status = ek_handle_for_dl(&claimed, tensor->device, call);
  if (!status) status = ek_wrap_strided_any(view, shape->data, EK_DEFAULT_SPACE, *shape, stride);
  if (status) return status;
  if (!ek_count_of(view)) view->handle = claimed;
  const bool on_host = ek_space_of_(claimed) == EK_HOST;
  if (ek_space_of(*view) != (on_host ? EK_DEVICE : EK_HOST)) return EK_OK;
  return ek_fail(EK_ERROR_SPACE, "%s: the tensor has DLPack's device type %d, but its data at %p is in %s.", call,
                 tensor->device.type, view->data,
                 on_host ? ek_out_of_reach_(ek_host_exec(), view->handle) : "host memory");
}

ek_status ek_wrap_dlpack_(ek_any_view *view, const ek_dl_tensor *tensor, uint64_t handle, const char *call) {
  const ek_status status = describe(view, tensor, call);
  if (status) return ek_error_raise(status);
  for (int d = 0; d < view->rank && tensor->stride; d++)
    view->stride[d] = unwrap_stride(tensor->stride[d], view->element_size);
  view->handle = handle;
  return handle ? EK_OK : ek_handle_for_dl(&view->handle, tensor->device, call);
}

/* Who gets a tensor back, once its last owner has gone. */
typedef struct producer {
  ek_finalizer finalizer;
  void *managed;
} producer;

static ek_status import(ek_any_view *view, const char *label, const ek_dl_tensor *tensor, bool read_only,
                        ek_any_view expected, producer from, const char *call) {
  ek_any_view shape = {0}, wrapped = {0};
  ek_status status = describe(&shape, tensor, call);
  shape.read_only = read_only || expected.read_only;
  if (!status) status = match(&shape, &expected, call);
  status = status ? ek_error_raise(status) : wrap(&wrapped, &shape, tensor, call);
  if (status) return status;

  const ek_span span = ek_span_of(&wrapped);
  ek_view(char,
          1) bytes = {.data = span.start, .handle = wrapped.handle, .extent = {(ek_index)span.size}, .stride = {1}};
  status = ek_adopt(&bytes, label, from.finalizer, from.managed);
  wrapped.handle = bytes.handle;
  if (!status) *view = wrapped;
  return status;
}

void ek_dlpack_delete(ek_dl_versioned *tensor) {
  if (tensor && tensor->deleter) tensor->deleter(tensor);
}

void ek_dlpack_delete_legacy(ek_dl_legacy *tensor) {
  if (tensor && tensor->deleter) tensor->deleter(tensor);
}

static void finalize(void *tensor) { ek_dlpack_delete(tensor); }
static void finalize_legacy(void *tensor) { ek_dlpack_delete_legacy(tensor); }

static ek_status refuse_null(const char *call) {
  return ek_fail(EK_ERROR_ARGUMENT, "%s was given NULL for its output or its tensor.", call);
}

ek_status ek_from_dlpack_any(ek_any_view *view, const char *label, ek_dl_versioned *tensor, ek_any_view expected) {
  static const char call[] = "ek_from_dlpack";
  if (!view || !tensor) return refuse_null(call);
  if (tensor->major != EK_DL_MAJOR)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "%s: the tensor has DLPack version %u.%u, and Einkorn reads %d.x. An unversioned tensor goes to "
                   "ek_from_dlpack_legacy.",
                   call, tensor->major, tensor->minor, EK_DL_MAJOR);
  return import(view, label, &tensor->tensor, tensor->flags & EK_DL_READ_ONLY, expected, (producer){finalize, tensor},
                call);
}

ek_status ek_from_dlpack_legacy_any(ek_any_view *view, const char *label, ek_dl_legacy *tensor, ek_any_view expected) {
  static const char call[] = "ek_from_dlpack_legacy";
  if (!view || !tensor) return refuse_null(call);
  return import(view, label, &tensor->tensor, false, expected, (producer){finalize_legacy, tensor}, call);
}
