/* Saving a .npy file. The path always holds a whole file, the old or the new. */
#include "io/npy_save.h"

#include "base/error.h"
#include "base/shape.h"
#include "io/npy_header.h"

#include <einkorn/dual.h>
#include <einkorn/host/library.h>
#include <einkorn/npy.h>

/* The file is written straight from the view where it can be, and otherwise from a packed copy. */
ek_status ek_npy_write(const char *path, ek_any_view view, ek_file_writer writer) {
  const bool left = view.rank > 1 && ek_order_of(&view).dimension[view.rank - 1] == 0;
  const ek_layout layout = left ? EK_LEFT : EK_RIGHT;
  const bool ready =
      !ek_is_dual(view) && ek_space_of(view) != EK_DEVICE && ek_is_packed(&view, ek_order_for(layout, view.rank));
  const ek_options options = {.exec = ek_host_exec(), .layout = layout, .no_zero = true};
  ek_any_view copy = {0};
  ek_status status = ready ? ek_access_(&view, NULL, EK_READ) : ek_alloc_any(&copy, path, options, view);
  if (!status && !ready) status = ek_copy_any(copy, view);
  char header[EK_NPY_WRITTEN_HEADER];
  const ek_file_contents contents = {.head = header,
                                     .body = ready ? view.data : copy.data,
                                     .head_size = ek_npy_format(header, &view, layout),
                                     .body_size = (size_t)ek_count_of(&view) * view.element_size};
  if (!status) status = writer(path, contents);
  ek_release(copy);
  return status;
}

ek_status ek_save_npy_any(const char *path, ek_any_view view) {
  ek_status status = ek_check_view_(view, "ek_save_npy");
  if (!status && !path) status = ek_fail(EK_ERROR_ARGUMENT, "ek_save_npy: the path is NULL.");
  if (!status) status = ek_push_error_handler(ek_errors_return, NULL);
  if (status) return status;
  status = ek_npy_write(path, view, ek_replace_file);
  ek_pop_error_handler();
  if (!status) return EK_OK;
  return ek_fail(status, "cannot save view \"%s\" as \"%s\": %s", ek_label(view), path, ek_last_error());
}
