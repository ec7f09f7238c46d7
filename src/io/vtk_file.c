/* The arrays are raw bytes after the markup, each behind its size. They are packed and written one at a time, so a save
 * takes no more host memory than the largest. */
#include "io/vtk_file.h"

#include "base/error.h"
#include "base/file.h"
#include "base/shape.h"
#include "io/plain_locale.h"

#include <einkorn/host/library.h>
#include <einkorn/kernel/params.h>
#include <einkorn/memory.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void ek_vtk_require(ek_vtk_file *file, bool holds, const char *format, ...) {
  if (holds || file->status) return;
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  file->status = ek_error_set(EK_ERROR_ARGUMENT, "%s", message);
}

void ek_vtk_require_ending(ek_vtk_file *file, const char *path, const char *ending) {
  const char *const dot = strrchr(path, '.');
  ek_vtk_require(file, dot && !strcasecmp(dot, ending), "ParaView knows this kind of file only by the ending %s.",
                 ending);
}

/* The length of the character at `text`, or 0 if it is not UTF-8 or is one that XML excludes from an attribute. */
static size_t character_length(const unsigned char *text) {
  if (*text < 0x80) return *text >= ' ';
  const size_t length = *text >= 0xF8 ? 0 : *text >= 0xF0 ? 4 : *text >= 0xE0 ? 3 : *text >= 0xC0 ? 2 : 0;
  uint32_t code = *text & (0x7FU >> length);
  for (size_t k = 1; k < length; k++) {
    if ((text[k] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[k] & 0x3FU);
  }
  const uint32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool excluded = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return code < least || excluded ? 0 : length;
}

void ek_vtk_attribute(ek_vtk_file *file, const char *name, const char *value) {
  ek_text_printf(&file->markup, " %s=\"", name);
  for (size_t at = 0, length; !file->status && value[at]; at += length) {
    length = character_length((const unsigned char *)value + at);
    ek_vtk_require(file, length,
                   "the name that begins \"%.*s\" goes on with byte 0x%02X, which is not printable UTF-8.", (int)at,
                   value, (unsigned char)value[at]);
    if (strchr("&<>\"'", value[at]))
      ek_text_printf(&file->markup, "&#%d;", value[at]);
    else
      ek_text_append(&file->markup, value + at, length);
  }
  ek_text_printf(&file->markup, "\"");
}

void ek_vtk_numbers(ek_vtk_file *file, const char *name, const double *numbers, int count) {
  const locale_t previous = ek_use_plain_locale();
  ek_text_printf(&file->markup, " %s=\"", name);
  for (int k = 0; k < count; k++) {
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
      snprintf(text, sizeof text, "%.*g", digits, numbers[k]);
      if (strtod(text, NULL) == numbers[k]) break;
    }
    ek_text_printf(&file->markup, "%s%s", text, k + 1 < count ? " " : "\"");
  }
  ek_restore_locale(previous);
}

void ek_vtk_begin(ek_vtk_file *file, const char *type) {
  ek_text_printf(&file->markup,
                 "<?xml version=\"1.0\"?>\n"
                 "<VTKFile type=\"%s\" version=\"1.0\" byte_order=\"%sEndian\" header_type=\"UInt64\">\n<%s",
                 type, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "Little" : "Big", type);
}

ek_index ek_vtk_components(const ek_any_view *view, int leading) {
  return ek_product_(view->extent + leading, view->rank - leading) * (EK_IS_COMPLEX_TYPE_(view->type) ? 2 : 1);
}

/* VTK has no 16-bit floats. */
static ek_any_view as_stored(ek_any_view view) {
  if (view.type == EK_TYPE_HALF || view.type == EK_TYPE_BFLOAT16)
    view.type = EK_TYPE_FLOAT, view.element_size = sizeof(float);
  return view;
}

static uint64_t size_of(const ek_any_view *view) { return (uint64_t)ek_count_of(view) * view->element_size; }

void ek_vtk_array(ek_vtk_file *file, const char *name, ek_any_view view, ek_index components) {
  if (file->status) return;
  const ek_any_view stored = as_stored(view);
  const ek_type type = stored.type;
  const bool is_signed =
      type == EK_TYPE_INT8 || type == EK_TYPE_INT16 || type == EK_TYPE_INT32 || type == EK_TYPE_INT64;
  ek_text_printf(&file->markup, "<DataArray type=\"%s%zu\"",
                 is_signed                   ? "Int"
                 : EK_IS_INTEGER_TYPE_(type) ? "UInt"
                                             : "Float",
                 stored.element_size * (EK_IS_COMPLEX_TYPE_(type) ? 4 : 8));
  ek_vtk_attribute(file, "Name", name);
  ek_text_printf(&file->markup, " NumberOfComponents=\"%" PRId64 "\" format=\"appended\" offset=\"%zu\"/>\n",
                 components, file->data_size);
  ek_text_append(&file->views, (const char *)&view, sizeof view);
  file->data_size += sizeof(uint64_t) + size_of(&stored);
}

/* Straight from the view where that can be, and otherwise from a packed copy. */
static ek_status write_array(int descriptor, ek_any_view view) {
  const ek_any_view stored = as_stored(view);
  const uint64_t size = size_of(&stored);
  ek_status status = ek_write_all(descriptor, (const char *)&size, sizeof size);
  if (status || !size) return status;
  const bool ready = stored.type == view.type && !ek_is_dual(view) && ek_space_of(view) != EK_DEVICE &&
                     ek_is_packed(&view, ek_order_for(EK_RIGHT, view.rank));
  if (ready) return ek_write_all(descriptor, view.data, size);
  ek_any_view copy = {0};
  status = ek_alloc_any(&copy, ek_label(view), EK_OPTIONS(.exec = ek_host_exec(), .no_zero = true), stored);
  if (!status) status = ek_convert_any(copy, view);
  if (!status) status = ek_write_all(descriptor, copy.data, size);
  ek_release(copy);
  return status;
}

static ek_status write_arrays(int descriptor, const void *context) {
  static const char end[] = "\n</AppendedData>\n</VTKFile>\n";
  const ek_text *const views = context;
  ek_status status = EK_OK;
  for (size_t at = 0; !status && at < views->length; at += sizeof(ek_any_view)) {
    ek_any_view view;
    memcpy(&view, views->data + at, sizeof view);
    status = write_array(descriptor, view);
  }
  return status ? status : ek_write_all(descriptor, end, strlen(end));
}

void ek_vtk_write(ek_vtk_file *file, const char *type, const char *path) {
  ek_text_printf(&file->markup, "</Piece>\n</%s>\n<AppendedData encoding=\"raw\">\n_", type);
  if (!file->status && (file->markup.failed || file->views.failed))
    file->status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory for its markup.");
  const ek_file_contents contents = {
      .head = file->markup.data, .head_size = file->markup.length, .write_rest = write_arrays, .context = &file->views};
  if (!file->status) file->status = ek_access_(NULL, NULL, EK_READ);
  if (!file->status) file->status = ek_replace_file(path, contents);
}

ek_status ek_vtk_free(ek_vtk_file *file) {
  ek_text_free(&file->markup);
  ek_text_free(&file->views);
  return file->status;
}
