/* Loading a .npy file. Nothing is allocated until the header has been held against the view and the file's size. */
#include "base/describe.h"
#include "base/error.h"
#include "base/shape.h"
#include "io/npy_header.h"

#include <einkorn/host/library.h>
#include <einkorn/memory.h>
#include <einkorn/npy.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static ek_status read_at(void *to, int file, size_t offset, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = pread(file, (char *)to + done, size - done, (off_t)(offset + done));
    if (got > 0) done += (size_t)got;
    if (got == 0) return ek_error_set(EK_ERROR_FORMAT, "it was truncated while it was being read.");
    if (got < 0 && errno != EINTR) return ek_error_set(EK_ERROR_IO, "%m.");
  }
  return EK_OK;
}

static ek_status read_header(ek_npy_header *header, int file) {
  struct stat about;
  if (fstat(file, &about) != 0) return ek_error_set(EK_ERROR_IO, "%m.");
  if (!S_ISREG(about.st_mode)) return ek_error_set(EK_ERROR_IO, "it is not a regular file.");
  unsigned char start[EK_NPY_LONGEST_HEADER];
  const size_t size = (size_t)about.st_size, count = size < sizeof start ? size : sizeof start;
  ek_status status = read_at(start, file, 0, count);
  if (!status) status = ek_npy_parse(header, start, count);
  if (status || header->data_size <= size - header->size) return status;
  return ek_error_set(EK_ERROR_FORMAT, "it is truncated: its shape %s needs %zu bytes of elements, and it has %zu.",
                      ek_describe_tuple(header->shape.extent, header->shape.rank).text, header->data_size,
                      size - header->size);
}

/* NumPy has no bfloat16, and keeps one as a void of two bytes. */
static ek_status match(ek_any_view *found, const ek_any_view *expected, bool converts) {
  if (expected->type == EK_TYPE_BFLOAT16 && found->type == EK_TYPE_OTHER && found->element_size == 2)
    found->type = EK_TYPE_BFLOAT16;
  const bool convertible = EK_IS_BUILTIN_TYPE_(found->type) && EK_IS_BUILTIN_TYPE_(expected->type);
  const bool differs = found->type != expected->type || found->element_size != expected->element_size;
  if (expected->element_size && differs && !(converts && convertible))
    return ek_error_set(EK_ERROR_FORMAT, "it holds %s elements, but the view has %s. %s",
                        ek_describe_type(found->type, found->element_size).text,
                        ek_describe_type(expected->type, expected->element_size).text,
                        convertible ? "Convert it with ek_load_npy_as." : "Only numbers can be converted.");
  if (expected->rank >= 0 && found->rank != expected->rank)
    return ek_error_set(EK_ERROR_FORMAT, "it has rank %d, with shape %s, but the view has rank %d.", found->rank,
                        ek_describe_tuple(found->extent, found->rank).text, expected->rank);
  return EK_OK;
}

/* Puts the bytes in the host's order, and makes each bool 0 or 1. */
static void make_native(unsigned char *bytes, const ek_npy_header *header) {
  const ek_type type = header->shape.type;
  const bool has_two_parts = type == EK_TYPE_COMPLEX_FLOAT || type == EK_TYPE_COMPLEX_DOUBLE;
  const size_t width = header->shape.element_size / (has_two_parts ? 2 : 1);
  for (size_t at = 0; type == EK_TYPE_BOOL && at < header->data_size; at++) bytes[at] = bytes[at] != 0;
  for (size_t at = 0; header->swapped && at < header->data_size; at += width)
    for (size_t low = at, high = at + width - 1; low < high; low++, high--) {
      const unsigned char byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
}

/* Replaces a host view by one of the expected type. Only a value that does not fit can make the conversion refuse. */
static ek_status retype(ek_any_view *view, const char *path, ek_options options, const ek_any_view *expected) {
  ek_any_view converted = {0};
  ek_status status = ek_alloc_any(&converted, path, options, ek_retype_(*view, *expected));
  if (!status) status = ek_convert_on_any(options.exec, converted, *view);
  ek_release(*view);
  *view = converted;
  return status == EK_ERROR_ARGUMENT ? EK_ERROR_FORMAT : status;
}

static ek_status load(ek_any_view *view, const char *path, ek_exec *exec, const ek_any_view *expected, bool converts) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* opening a pipe would otherwise wait */
  if (file < 0) return ek_error_set(EK_ERROR_IO, "%m.");
  ek_npy_header header = {0};
  ek_any_view on_host = {0};
  ek_status status = read_header(&header, file);
  const ek_options options = {.exec = ek_host_exec(), .layout = header.layout, .no_zero = true};
  if (!status) status = match(&header.shape, expected, converts);
  if (!status) status = ek_alloc_any(&on_host, path, options, header.shape);
  if (!status) status = read_at(on_host.data, file, header.size, header.data_size);
  if (!status) make_native(on_host.data, &header);
  if (!status && expected->element_size && on_host.type != expected->type)
    status = retype(&on_host, path, options, expected);
  if (!status) status = ek_mirror_to_any(view, exec, on_host);
  ek_release(on_host);
  close(file);
  return status;
}

static ek_status check_and_load(ek_any_view *view, const char *path, ek_exec *exec, const ek_any_view *expected,
                                bool converts) {
  const char *const call = converts ? "ek_load_npy_as" : "ek_load_npy";
  ek_status status = ek_check_exec_(exec, call);
  if (status) return status;
  if (!view) return ek_fail_null(call, "the view");
  if (!path) return ek_fail(EK_ERROR_ARGUMENT, "%s: the path is NULL.", call);
  status = ek_push_error_handler(ek_errors_return, NULL);
  if (status) return status;
  status = load(view, path, exec, expected, converts);
  ek_pop_error_handler();
  return status ? ek_fail(status, "cannot load \"%s\": %s", path, ek_last_error()) : EK_OK;
}

ek_status ek_load_npy_any(ek_any_view *view, const char *path, ek_exec *exec, ek_any_view expected) {
  return check_and_load(view, path, exec, &expected, false);
}

ek_status ek_load_npy_as_any(ek_any_view *view, const char *path, ek_exec *exec, ek_any_view expected) {
  return check_and_load(view, path, exec, &expected, true);
}
