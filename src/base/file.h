/* Writing files so that a failure or a kill loses nothing. Errors are set, not raised, and do not name the file. */
#ifndef EK_BASE_FILE_H
#define EK_BASE_FILE_H

#include <einkorn/kernel/status.h>
#include <stddef.h>

/* The contents of a file: the head, the body, and then whatever `write_rest` writes, if that is not NULL. */
typedef struct ek_file_contents {
  const char *head, *body;
  size_t head_size, body_size;
  ek_status (*write_rest)(int file, const void *context);
  const void *context;
} ek_file_contents;

/* Sets EK_ERROR_IO, with the text of errno. */
ek_status ek_system_error(void);

ek_status ek_read_all(int file, char *bytes, size_t size);
ek_status ek_write_all(int file, const char *bytes, size_t size);

/* Writes and flushes a file that does not exist yet. A failure leaves none, but a kill may leave a part. */
ek_status ek_create_file(const char *path, ek_file_contents contents);

/* Writes a draft beside the path and renames it, so the path holds the old file or the new whenever the process dies.
 * The draft gets a name that is not in use. */
ek_status ek_replace_file(const char *path, ek_file_contents contents);

/* The same with the draft's name given, by a caller that owns that name. An earlier draft is removed. */
ek_status ek_replace_file_via(const char *path, const char *draft_name, ek_file_contents contents);

#endif
