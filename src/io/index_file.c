/* New rows overwrite the count line at the end of the file, in three steps:
 *
 *   1. Append blank lines to make room, and after them the comment "# undo <offset> <count>". Flush.
 *   2. Write the rows and the new count at the offset, and flush. This is the commit.
 *   3. Cut off the comment.
 *
 * The file is a valid index throughout, except within step 2. If that is torn, the comment tells a reader how the file
 * ended before. A file that does not end as Einkorn leaves it is written anew and renamed instead. */
#include "io/index_file.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNDO "\n# undo "
#define DRAFT_NAME ".einkorn-series-index.tmp"

static ek_status check_memory(const ek_text *text) {
  return text->failed ? ek_error_set(EK_ERROR_MEMORY, "there is no host memory left for it.") : EK_OK;
}

static ek_status read_from(ek_text *text, int descriptor, size_t offset) {
  char buffer[1 << 14];
  ssize_t got = 0;
  while (!text->failed &&
         (got = TEMP_FAILURE_RETRY(pread(descriptor, buffer, sizeof buffer, (off_t)(offset + text->length)))) > 0)
    ek_text_append(text, buffer, (size_t)got);
  return got < 0 ? ek_system_error() : check_memory(text);
}

/* Notes where rows can be added, given the file's text from `offset` to its end. */
static void note_end(ek_index_file *file, const ek_text *text, size_t offset) {
  ek_text last = {0};
  ek_text_append(&last, "\n", 1);
  ek_series_format_count(&last, file->index.count);
  file->rows_end = 0;
  if (file->index.count && !last.failed && text->data && text->length >= last.length &&
      !memcmp(text->data + text->length - last.length, last.data, last.length)) {
    const size_t before = text->length - last.length + 1;
    file->rows_end = offset + before;
    file->anchor_size = ek_min_size(before, sizeof file->anchor);
    memcpy(file->anchor, text->data + before - file->anchor_size, file->anchor_size);
  }
  ek_text_free(&last);
}

/* Takes back a torn step 2, in the text alone. False if it does not end with an undo comment. */
static bool undo(ek_text *text) {
  if (text->length < 2 || text->data[text->length - 1] != '\n') return false;
  const char *const comment = memrchr(text->data, '\n', text->length - 1);
  if (!comment || !ek_starts_with(comment, UNDO)) return false;
  char *end = NULL;
  const size_t offset = strtoull(comment + strlen(UNDO), &end, 10);
  const ek_index count = strtoll(end, &end, 10);
  if (*end != '\n' || offset > (size_t)(comment - text->data)) return false;
  text->length = offset;
  ek_series_format_count(text, count);
  return !text->failed;
}

static ek_status read_whole(ek_index_file *file, int descriptor) {
  ek_text text = {0};
  ek_series_index index;
  ek_status status = read_from(&text, descriptor, 0);
  const bool was_read = !status;
  if (was_read) status = ek_series_parse(&index, ek_text_string(&text), text.length);
  const bool torn = was_read && status == EK_ERROR_FORMAT && undo(&text);
  if (torn) status = ek_series_parse(&index, text.data, text.length);
  if (!status) {
    ek_series_index_free(&file->index);
    file->index = index;
    note_end(file, torn ? &(ek_text){0} : &text, 0);
  }
  ek_text_free(&text);
  return status;
}

/* Reads the rows that other writers have added. False if the file has been changed in any other way. */
static bool read_new_rows(ek_index_file *file, int descriptor, const struct stat *now) {
  const struct stat *const seen = &file->seen;
  const bool untouched = now->st_size == seen->st_size && now->st_mtim.tv_sec == seen->st_mtim.tv_sec &&
                         now->st_mtim.tv_nsec == seen->st_mtim.tv_nsec;
  if (!file->rows_end || now->st_dev != seen->st_dev || now->st_ino != seen->st_ino) return false;
  if (!untouched && now->st_size <= seen->st_size) return false;

  ek_text text = {0};
  const size_t known = file->anchor_size, offset = file->rows_end - known;
  const bool continues = !read_from(&text, descriptor, offset) && text.length > known &&
                         !memcmp(text.data, file->anchor, known) &&
                         !ek_series_parse_more(&file->index, text.data + known, text.length - known);
  if (continues) note_end(file, &text, offset);
  ek_text_free(&text);
  return continues;
}

static ek_status read_open(ek_index_file *file, int descriptor) {
  struct stat now;
  if (fstat(descriptor, &now) != 0) return ek_system_error();
  if (!S_ISREG(now.st_mode)) return ek_error_set(EK_ERROR_IO, "it is not a regular file.");
  if (now.st_size > EK_LONGEST_INDEX)
    return ek_error_set(EK_ERROR_FORMAT, "it has %lld bytes, and the limit is %d.", (long long)now.st_size,
                        EK_LONGEST_INDEX);
  const ek_status status = read_new_rows(file, descriptor, &now) ? EK_OK : read_whole(file, descriptor);
  if (!status) file->seen = now;
  return status;
}

static ek_status name_the_file(ek_status status) {
  return status ? ek_error_set(status, EK_INDEX_NAME ": %s", ek_last_error()) : EK_OK;
}

ek_status ek_index_file_read(ek_index_file *file, const char *path) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe would otherwise wait */
  if (descriptor < 0) return name_the_file(ek_system_error());
  const ek_status status = read_open(file, descriptor);
  close(descriptor);
  return name_the_file(status);
}

static ek_status write_and_flush(int descriptor, size_t offset, const char *bytes, size_t size) {
  if (lseek(descriptor, (off_t)offset, SEEK_SET) < 0) return ek_system_error();
  const ek_status status = ek_write_all(descriptor, bytes, size);
  return status || fsync(descriptor) == 0 ? status : ek_system_error();
}

/* The three steps. `added` is the new rows and count, and `first` the old count. */
static ek_status overwrite_end(const ek_index_file *file, const char *path, const char *added, size_t size,
                               ek_index first) {
  const size_t offset = file->rows_end;
  ek_text old = {0}; /* the file's end as step 1 leaves it */
  ek_series_format_count(&old, first);
  const size_t old_size = old.length;
  while (old.length < size && !old.failed) ek_text_append(&old, "\n", 1);
  ek_text_printf(&old, UNDO "%zu %" PRId64 "\n", offset, first);
  ek_status status = check_memory(&old);
  const int descriptor = status ? -1 : open(path, O_WRONLY | O_CLOEXEC);
  if (!status && descriptor < 0) status = ek_system_error();

  if (!status) {
    status = write_and_flush(descriptor, offset + old_size, old.data + old_size, old.length - old_size);
    bool consistent = true;
    if (!status && (status = write_and_flush(descriptor, offset, added, size)))
      consistent = !write_and_flush(descriptor, offset, old.data, size);
    /* If the comment stays, the next writer only has to write the file anew. */
    if (consistent) (void)!ftruncate(descriptor, (off_t)(offset + (status ? old_size : size)));
    close(descriptor);
  }
  ek_text_free(&old);
  return status;
}

ek_status ek_index_file_write(ek_index_file *file, const char *path, ek_index first) {
  ek_text text = {0};
  ek_text_append(&text, file->anchor, file->anchor_size);
  ek_series_format_rows(&text, &file->index, first);
  ek_series_format_count(&text, file->index.count);

  /* A second hard link is a backup, which must not change. */
  const bool in_place = file->rows_end && file->seen.st_nlink == 1 &&
                        file->rows_end + text.length + sizeof file->anchor <= EK_LONGEST_INDEX;
  if (!in_place) {
    text.length = 0;
    ek_series_format(&text, &file->index);
  }
  ek_status status = check_memory(&text);
  if (!status && in_place)
    status = overwrite_end(file, path, text.data + file->anchor_size, text.length - file->anchor_size, first);
  else if (!status)
    status = ek_replace_file_via(path, DRAFT_NAME, (ek_file_contents){.head = text.data, .head_size = text.length});

  const size_t offset = in_place ? file->rows_end - file->anchor_size : 0;
  if (!status && stat(path, &file->seen) == 0)
    note_end(file, &text, offset);
  else
    file->rows_end = 0;
  ek_text_free(&text);
  return name_the_file(status);
}
