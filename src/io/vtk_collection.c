/* ParaView's .pvd files, which list other files by time. An append reads the list backwards as far as its own time, and
 * writes over the closing tags, so it costs the same however long the list is. One that drops entries replaces the
 * file.
 */
#include "io/vtk_file.h"

#include "base/error.h"
#include "base/file.h"
#include "io/plain_locale.h"

#include <einkorn/vtk.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char empty_collection[] = "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n"
                                       "<Collection>\n</Collection>\n</VTKFile>\n";

/* A collection's text, and where the new entry goes. What lies from `kept` up to `closing` is dropped. */
typedef struct collection {
  const char *start, *kept, *closing, *end;
  long part;   /* of the new entry */
  bool listed; /* it is there already */
} collection;

/* The last place where `word` starts, and ends by `end`. NULL if there is none. */
static const char *last_of(const char *start, const char *end, const char *word) {
  const size_t length = strlen(word);
  for (size_t left = (size_t)(end - start); left >= length; left--)
    if (!memcmp(start + left - length, word, length)) return start + left - length;
  return NULL;
}

/* The number in an entry's attribute, whose name ends in '='. NaN if there is none. */
static double number_in(const char *entry, const char *end, const char *name) {
  const char *const found = memmem(entry, (size_t)(end - entry), name, strlen(name));
  if (!found) return NAN;
  char text[64] = {0}, *stop = NULL;
  const char *const quote = found + strlen(name);
  memcpy(text, quote, (size_t)(end - quote) < sizeof text ? (size_t)(end - quote) : sizeof text - 1);
  const locale_t previous = ek_use_plain_locale();
  const double number = strtod(text + 1, &stop);
  ek_restore_locale(previous);
  return stop > text + 1 && *stop == *text ? number : NAN;
}

/* `file` is the new entry's attribute of that name. */
static ek_status find_place(collection *list, double time, const char *file) {
  list->kept = list->closing = last_of(list->start, list->end, "</Collection>");
  if (!list->closing)
    return ek_error_set(EK_ERROR_FORMAT, "it is there, and is not a VTK collection. Move it, or choose another name.");
  for (const char *end = list->closing, *entry; (entry = last_of(list->start, end, "<DataSet")); end = entry) {
    const double then = number_in(entry, end, "timestep="), part = number_in(entry, end, "part=");
    if (isnan(then))
      return ek_error_set(EK_ERROR_FORMAT, "its entry at byte %td has no timestep.", entry - list->start);
    if (then < time) break;
    if (then > time && list->kept == end) list->kept = entry;
    if (then > time) continue;
    const long next = part >= 0 && part < INT_MAX ? (long)part + 1 : 1;
    if (next > list->part) list->part = next;
    list->listed |= memmem(entry, (size_t)(end - entry), file, strlen(file)) != NULL;
  }
  return EK_OK;
}

/* The path of `file` as seen from the collection's folder, so that the two can be moved together. */
static ek_status find_relative(ek_text *relative, const char *path, const char *file) {
  char copy[PATH_MAX], folder[PATH_MAX + 1], target[PATH_MAX];
  if (!realpath(file, target)) return ek_error_set(EK_ERROR_IO, "%s: %m. Save it first.", file);
  struct stat about;
  if (stat(target, &about) != 0 || !S_ISREG(about.st_mode))
    return ek_error_set(EK_ERROR_IO, "%s is not a regular file.", file);
  errno = ENAMETOOLONG;
  if (snprintf(copy, sizeof copy, "%s", path) >= PATH_MAX || !realpath(dirname(copy), folder)) return ek_system_error();
  if (folder[1]) memcpy(folder + strlen(folder), "/", 2);
  size_t shared = 0;
  for (size_t k = 0; folder[k] && folder[k] == target[k]; k++)
    if (folder[k] == '/') shared = k + 1;
  for (const char *slash = strchr(folder + shared, '/'); slash; slash = strchr(slash + 1, '/'))
    ek_text_printf(relative, "../");
  ek_text_printf(relative, "%s", target + shared);
  return EK_OK;
}

static ek_status write_at(int descriptor, ptrdiff_t offset, const char *bytes, size_t size) {
  return lseek(descriptor, offset, SEEK_SET) < 0 ? ek_system_error() : ek_write_all(descriptor, bytes, size);
}

/* `tail` is an entry and then the old closing tags, which a failure puts back. */
static ek_status overwrite_tail(int descriptor, const collection *list, const ek_text *tail) {
  const size_t old_size = (size_t)(list->end - list->closing);
  const ek_status status = write_at(descriptor, list->closing - list->start, tail->data, tail->length);
  if (status && !ftruncate(descriptor, list->end - list->start))
    write_at(descriptor, list->closing - list->start, tail->data + tail->length - old_size, old_size);
  return status;
}

/* `descriptor` is negative if the collection is new. */
static ek_status add_entry(collection *list, const char *path, int descriptor, double time, const char *file) {
  ek_vtk_file tail = {.status = find_place(list, time, file)};
  if (tail.status) return tail.status;
  if (!list->listed) {
    ek_text_printf(&tail.markup, "<DataSet");
    ek_vtk_numbers(&tail, "timestep", &time, 1);
    ek_text_printf(&tail.markup, " part=\"%ld\"%s/>\n", list->part, file);
  }
  ek_text_append(&tail.markup, list->closing, (size_t)(list->end - list->closing));
  const ek_file_contents whole = {.head = list->start,
                                  .head_size = (size_t)(list->kept - list->start),
                                  .body = tail.markup.data,
                                  .body_size = tail.markup.length};
  if (tail.markup.failed)
    tail.status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory for the entry.");
  else if (descriptor < 0 || list->kept < list->closing)
    tail.status = ek_replace_file(path, whole);
  else if (!list->listed)
    tail.status = overwrite_tail(descriptor, list, &tail.markup);
  return ek_vtk_free(&tail);
}

/* An empty file counts as none. */
static ek_status open_and_add(const char *path, double time, const char *file) {
  collection list = {.start = empty_collection, .end = empty_collection + strlen(empty_collection)};
  const int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return errno == ENOENT ? add_entry(&list, path, -1, time, file) : ek_system_error();
  struct stat about;
  ek_status status = fstat(descriptor, &about) ? ek_system_error() : EK_OK;
  const size_t size = status ? 0 : (size_t)about.st_size;
  char *const text = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0) : NULL;
  if (text == MAP_FAILED) status = ek_system_error();
  if (!status && text) list = (collection){.start = text, .end = text + size};
  if (!status) status = add_entry(&list, path, text ? descriptor : -1, time, file);
  if (text && text != MAP_FAILED) munmap(text, size);
  if (close(descriptor) != 0 && !status) status = ek_system_error();
  return status;
}

ek_status ek_append_vtk_collection(const char *path, double time, const char *file) {
  if (!path || !file)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_append_vtk_collection: the %s is NULL.", path ? "file" : "path");
  ek_vtk_file attribute = {0};
  ek_text relative = {0};
  ek_vtk_require_ending(&attribute, path, ".pvd");
  ek_vtk_require(&attribute, isfinite(time), "the time is %g.", time);
  if (!attribute.status) attribute.status = find_relative(&relative, path, file);
  ek_vtk_attribute(&attribute, "file", ek_text_string(&relative));
  if (!attribute.status && (relative.failed || attribute.markup.failed))
    attribute.status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory for the entry.");
  if (!attribute.status) attribute.status = open_and_add(path, time, attribute.markup.data);
  ek_text_free(&relative);
  const ek_status status = ek_vtk_free(&attribute);
  return status ? ek_fail(status, "cannot add to the collection \"%s\": %s", path, ek_last_error()) : EK_OK;
}
