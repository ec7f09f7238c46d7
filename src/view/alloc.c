/* Views that own new memory. A call that fails leaves nothing allocated. */
#include "view/alloc.h"

#include "base/error.h"
#include "base/text.h"
#include "memory/host.h"

#include <inttypes.h>
#include <string.h>

static bool wants_small_pages(const ek_any_view *view) {
  if (view->rank != 2) return false;
  const int outer = view->stride[1] > view->stride[0];
  return ek_host_wants_small_pages((size_t)view->extent[outer], (size_t)view->stride[outer] * view->element_size);
}

ek_status ek_view_create(ek_any_view *view, ek_order order, bool pad, ek_block_request request, const char *call) {
  ek_bytes block = {NULL, 0};
  ek_status status = ek_lay_out(view, &request.size, order, pad, call);
  if (status && request.label) ek_error_set(status, "%s The view is \"%s\".", ek_last_error(), request.label);
  request.shape = view;
  request.small_pages = !status && wants_small_pages(view);
  if (!status) status = ek_block_create(&block, &request);
  view->data = block.data;
  view->handle = block.handle;
  view->read_only = false;
  return status;
}

ek_block_request ek_request_in(ek_place place, const char *label) {
  ek_exec *const exec = place.device ? place.device->exec : ek_place_exec(place);
  return (ek_block_request){.label = label, .exec = exec, .space = place.space};
}

ek_block_request ek_request_like(const ek_block_info *model, const char *label) {
  ek_block_request request = ek_request_in(model->place, label);
  request.dual = model->dual;
  request.native = model->native;
  if (model->dual) request.space = EK_DEFAULT_SPACE;
  if (!model->place.device && !(model->dual ? model->exposed : model->pageable))
    request.exec = request.exec->device->exec, request.space = EK_DEFAULT_SPACE;
  return request;
}

ek_status ek_view_finish(ek_any_view *out, const ek_any_view *view, ek_status status) {
  if (status)
    ek_handle_release(view->handle);
  else
    *out = *view;
  return ek_error_raise(status);
}

ek_status ek_refuse_alignment_(size_t alignment, size_t most, const char *file, int line) {
  return ek_fail(EK_ERROR_ARGUMENT,
                 "%s:%d allocates elements that are aligned to %zu bytes, and the limit is %zu. Lower the type's "
                 "alignment, or allocate the memory yourself and use ek_wrap.",
                 file, line, alignment, most);
}

static ek_status check_options(ek_options *options, int rank, const char *call) {
  ek_status status = ek_require_init(call);
  if (status) return status;
  if (!options->exec) options->exec = ek_default_exec();
  status = ek_require_exec(options->exec, call);
  if (status) return status;
  if ((unsigned)options->space > EK_SHARED || (unsigned)options->layout > EK_NATIVE)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: space %d or layout %d is not one of ek_space or ek_layout.", call,
                        (int)options->space, (int)options->layout);
  if (options->dual && options->space != EK_DEFAULT_SPACE && options->space != EK_DEVICE)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "%s: a dual view lives in its queue's memory and the host's. Leave out the space.", call);
  for (int d = rank; d < EK_MAX_RANK; d++)
    if (options->begin[d])
      return ek_error_set(EK_ERROR_ARGUMENT, "%s: the options have a lower bound for dimension %d, but the rank is %d.",
                          call, d, rank);
  static const uint64_t zeros[sizeof options->ek_reserved_ / sizeof(uint64_t)];
  if (memcmp(options->ek_reserved_, zeros, sizeof zeros) != 0)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "%s: the options set a field that this version lacks. Make them with EK_OPTIONS.", call);
  return EK_OK;
}

/* On failure *view has handle 0. */
static ek_status allocate(ek_any_view *view, const char *label, ek_options options, const char *call) {
  view->handle = 0;
  ek_status status = view->rank < 0 || view->rank > EK_MAX_RANK ? ek_check_shape(view, call) : EK_OK;
  if (!status) status = check_options(&options, view->rank, call);
  if (status) return status;
  const bool native = options.layout == EK_NATIVE;
  if (native) options.layout = ek_exec_is_device(options.exec) ? EK_LEFT : EK_RIGHT;
  memcpy(view->begin, options.begin, sizeof view->begin);
  const ek_block_request request = {.label = label,
                                    .exec = options.exec,
                                    .space = options.space,
                                    .no_zero = options.no_zero,
                                    .no_cache = options.no_cache,
                                    .dual = options.dual,
                                    .native = native};
  return ek_view_create(view, ek_order_for(options.layout, view->rank), options.pad, request, call);
}

ek_status ek_alloc_any(ek_any_view *view, const char *label, ek_options options, ek_any_view shape) {
  if (!view) return ek_fail_null("ek_alloc", "the view");
  const ek_status status = allocate(&shape, label, options, "ek_alloc");
  return ek_view_finish(view, &shape, status);
}

ek_status ek_alloc_like_any(ek_any_view *view, const char *label, ek_exec *exec, ek_any_view model) {
  static const char call[] = "ek_alloc_like";
  if (!view) return ek_fail_null(call, "the view");
  ek_block_info info;
  ek_status status = ek_check_view(&info, &model, call);
  if (!status && exec) status = ek_require_exec(exec, call);
  if (status) return ek_error_raise(status);
  const ek_block_request request =
      exec ? (ek_block_request){.label = label, .exec = exec, .native = info.native} : ek_request_like(&info, label);
  status = ek_view_create(&model, ek_order_of(&model), false, request, call);
  return ek_view_finish(view, &model, status);
}

/* The cache knows a workspace by its key, element type and extents together, so its bytes never come back as another
 * type or shape. */
ek_status ek_workspace_any(ek_any_view *view, bool *revived, const char *key, ek_exec *exec, ek_any_view shape) {
  static const char call[] = "ek_workspace";
  if (!view) return ek_fail_null(call, "the view");
  ek_status status = ek_require_exec(exec, call);
  if (!status && !key) status = ek_error_set(EK_ERROR_ARGUMENT, "%s: the key is NULL. Use ek_alloc for no key.", call);
  if (!status && (shape.rank < 0 || shape.rank > EK_MAX_RANK)) status = ek_check_shape(&shape, call);
  if (status) return ek_error_raise(status);

  ek_text full_key = {0};
  ek_text_printf(&full_key, "%d,%zu", (int)shape.type, shape.element_size);
  for (int d = 0; d < shape.rank; d++) ek_text_printf(&full_key, ",%" PRId64, shape.extent[d]);
  ek_text_printf(&full_key, ":%s", key);

  const ek_block_request request = {.label = key, .exec = exec, .key = full_key.data, .revived = revived};
  shape.handle = 0;
  status = full_key.failed ? ek_error_set(EK_ERROR_MEMORY, "%s: the host is out of memory.", call)
                           : ek_view_create(&shape, ek_order_for(EK_RIGHT, shape.rank), false, request, call);
  ek_text_free(&full_key);
  return ek_view_finish(view, &shape, status);
}
