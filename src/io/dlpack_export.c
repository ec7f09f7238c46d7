/* From a view to a DLPack tensor, which holds an owner of the memory that no scope releases. */
#include "io/dlpack_abi.h"

#include "base/error.h"
#include "base/shape.h"

#include <einkorn/host/library.h>
#include <einkorn/kernel/params.h>
#include <einkorn/memory.h>
#include <stdlib.h>

/* One allocation for all that a tensor points to. The consumer sees one of the two heads. */
typedef struct exported {
  ek_dl_versioned versioned;
  ek_dl_legacy legacy;
  ek_any_view view;
} exported;

/* A consumer may outlive ek_finalize, as Python's objects do at exit. The owner has gone by then. A deleter cannot
 * report a failure, so it runs no handler. */
static void destroy(exported *self) {
  if (ek_is_initialized() && ek_is_live(self->view) && !ek_push_error_handler(ek_errors_return, NULL)) {
    ek_release(self->view);
    ek_pop_error_handler();
  }
  free(self);
}

static void delete_versioned(ek_dl_versioned *tensor) { destroy(tensor->context); }
static void delete_legacy(ek_dl_legacy *tensor) { destroy(tensor->context); }

static ek_status refuse_device(const char *call) {
  return ek_fail(EK_ERROR_SPACE, "%s: DLPack has no name for the memory of an opencl device. Export a host mirror.",
                 call);
}

static ek_status check(const ek_exec *exec, const ek_any_view *view, const char *call) {
  ek_status status = ek_check_view_(*view, call);
  if (status) return status;
  if (!ek_dl_type_for(view->type).bits)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "%s: view \"%s\" holds structs, which DLPack cannot describe. Wrap one member with ek_wrap_strided.",
                   call, ek_label(*view));
  if (exec && (status = ek_check_exec_(exec, call))) return status;
  if (ek_dl_device_for(view->handle).type == EK_DL_NO_DEVICE) return refuse_device(call);
  if (!exec) return EK_OK;
  if (ek_is_recording_(exec))
    return ek_fail(EK_ERROR_STATE, "%s cannot be recorded. Call it before ek_graph_begin.", call);
  const char *const elsewhere = ek_count_of(view) ? ek_out_of_reach_(exec, view->handle) : NULL;
  if (!elsewhere) return EK_OK;
  return ek_fail(EK_ERROR_SPACE, "%s: view \"%s\" is in %s, which %s cannot reach. Pass NULL for the queue.", call,
                 ek_label(*view), elsewhere, ek_exec_name(exec));
}

/* Readies the elements for a consumer on `exec`, or anywhere, and makes *view their owner. Wrapped memory has no
 * owners, and retaining it leaves the handle as it was. */
static ek_status hand_over(ek_any_view *view, ek_exec *exec) {
  ek_status status = ek_access_(view, exec, view->read_only ? EK_READ : EK_READ | EK_WRITE);
  const uint64_t given = view->handle;
  if (status || !given) return status;
  /* Asking for the stream tells the library that other code now reaches the device's memory. */
  if (ek_exec_is_device(ek_home_exec_(given))) (void)ek_exec_native(ek_home_exec_(given));
  /* A consumer on the CPU may use the memory at any time, as it may a mirror's. */
  ek_any_view writable = *view;
  writable.read_only = false;
  const bool is_mirror = ek_space_of(*view) == EK_HOST && !ek_is_dual(*view);
  status = is_mirror ? ek_mirror_any(&writable, writable) : ek_retain(&writable, writable);
  view->handle = writable.handle;
  return status || view->handle == given ? status : ek_scope_keep(*view);
}

static void describe(exported *self) {
  ek_any_view *const view = &self->view;
  const ek_dl_tensor tensor = {.data = ek_count_of(view) ? view->data : NULL,
                               .device = ek_dl_device_for(view->handle),
                               .rank = view->rank,
                               .type = ek_dl_type_for(view->type),
                               .extent = view->extent,
                               .stride = view->stride};
  const uint64_t flags = view->read_only ? EK_DL_READ_ONLY : 0;
  self->versioned = (ek_dl_versioned){EK_DL_MAJOR, EK_DL_MINOR, self, delete_versioned, flags, tensor};
  self->legacy = (ek_dl_legacy){tensor, self, delete_legacy};
}

static ek_status create(exported **out, ek_exec *exec, ek_any_view view, const char *call) {
  ek_status status = check(exec, &view, call);
  if (status) return status;
  exported *const self = malloc(sizeof *self);
  if (!self) return ek_fail(EK_ERROR_MEMORY, "%s: the host is out of memory.", call);
  self->view = view;
  status = hand_over(&self->view, exec);
  if (status) {
    free(self);
  } else {
    describe(self);
    *out = self;
  }
  return status;
}

static ek_status refuse_null(const char *call) {
  return ek_fail(EK_ERROR_ARGUMENT, "%s was given NULL for its output.", call);
}

ek_status ek_to_dlpack_any(ek_dl_versioned **tensor, ek_exec *exec, ek_any_view view) {
  static const char call[] = "ek_to_dlpack";
  if (!tensor) return refuse_null(call);
  exported *self = NULL;
  const ek_status status = create(&self, exec, view, call);
  if (self) *tensor = &self->versioned;
  return status;
}

ek_status ek_to_dlpack_legacy_any(ek_dl_legacy **tensor, ek_exec *exec, ek_any_view view) {
  static const char call[] = "ek_to_dlpack_legacy";
  if (!tensor) return refuse_null(call);
  if (view.read_only)
    return ek_fail(EK_ERROR_ARGUMENT, "%s: view \"%s\" is const, which a legacy tensor cannot say. Use ek_to_dlpack.",
                   call, ek_last_label_(view.handle));
  exported *self = NULL;
  const ek_status status = create(&self, exec, view, call);
  if (self) *tensor = &self->legacy;
  return status;
}

ek_status ek_dlpack_device_any(int *type, int *id, ek_any_view view) {
  static const char call[] = "ek_dlpack_device";
  if (!type || !id) return refuse_null(call);
  const ek_status status = ek_check_view_(view, call);
  if (status) return status;
  const ek_dl_device device = ek_dl_device_for(view.handle);
  if (device.type == EK_DL_NO_DEVICE) return refuse_device(call);
  *type = device.type, *id = device.id;
  return EK_OK;
}
