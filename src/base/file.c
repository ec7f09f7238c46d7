/* Every file is created exclusively and flushed before it is used, and a failure removes what it had written. */
#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ek_status ek_system_error(void) { return ek_error_set(EK_ERROR_IO, "%m."); }

ek_status ek_read_all(int file, char *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(file, bytes + done, size - done));
    if (got <= 0) return got ? ek_system_error() : ek_error_set(EK_ERROR_IO, "it ends too early.");
    done += (size_t)got;
  }
  return EK_OK;
}

ek_status ek_write_all(int file, const char *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t put = write(file, bytes + done, size - done);
    if (put < 0 && errno != EINTR) return ek_system_error();
    if (put > 0) done += (size_t)put;
  }
  return EK_OK;
}

static int create(const char *path) { return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); }

/* Fills and closes the new file at `path`, and removes it on failure. */
static ek_status fill(int file, const char *path, ek_file_contents contents) {
  ek_status status = ek_write_all(file, contents.head, contents.head_size);
  if (!status) status = ek_write_all(file, contents.body, contents.body_size);
  if (!status && contents.write_rest) status = contents.write_rest(file, contents.context);
  if (!status && fsync(file) != 0) status = ek_system_error();
  if (close(file) != 0 && !status) status = ek_system_error();
  if (status) unlink(path);
  return status;
}

ek_status ek_create_file(const char *path, ek_file_contents contents) {
  const int file = create(path);
  return file < 0 ? ek_system_error() : fill(file, path, contents);
}

/* Writes the path of `name` as seen from the folder of `path`. False, with errno set, if it does not fit. */
static bool path_beside(char beside[PATH_MAX], const char *path, const char *name) {
  const char *const slash = *name == '/' ? NULL : strrchr(path, '/');
  errno = ENAMETOOLONG;
  return snprintf(beside, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name) < PATH_MAX;
}

/* Follows symbolic links to the file that they name, which need not exist. False, with errno set, on failure. */
static bool follow_links(char target[PATH_MAX], const char *path) {
  enum { MOST_LINKS = 40 };
  char link[PATH_MAX], next[PATH_MAX];
  if (!path_beside(target, "", path)) return false;
  for (int links = 0; links < MOST_LINKS; links++) {
    const ssize_t length = readlink(target, link, sizeof link - 1);
    if (length < 0) return true;
    link[length] = '\0';
    if (!path_beside(next, target, link)) return false;
    memcpy(target, next, strlen(next) + 1);
  }
  errno = ELOOP;
  return false;
}

static int create_draft(char draft[PATH_MAX], const char *path, const char *owned_name) {
  static _Atomic unsigned drafts;
  for (;;) {
    char fresh_name[48];
    snprintf(fresh_name, sizeof fresh_name, ".einkorn-%d-%u.tmp", getpid(), drafts++);
    if (!path_beside(draft, path, owned_name ? owned_name : fresh_name)) return -1;
    if (owned_name) unlink(draft);
    const int file = create(draft);
    if (file >= 0 || errno != EEXIST || owned_name) return file;
  }
}

/* An older file keeps its permissions, and a symbolic link stays a link. */
ek_status ek_replace_file_via(const char *path, const char *draft_name, ek_file_contents contents) {
  char target[PATH_MAX], draft[PATH_MAX];
  struct stat older;
  const bool replaces = stat(path, &older) == 0;
  if (replaces && !S_ISREG(older.st_mode)) return ek_error_set(EK_ERROR_IO, "it is not a regular file.");
  if ((replaces && access(path, W_OK) != 0) || !follow_links(target, path)) return ek_system_error();
  const int file = create_draft(draft, target, draft_name);
  if (file < 0) return ek_system_error();

  if (replaces) (void)fchmod(file, older.st_mode & 0777); /* not every file system has permissions */
  ek_status status = fill(file, draft, contents);
  if (status || rename(draft, target) == 0) return status;
  status = ek_system_error();
  unlink(draft);
  return status;
}

ek_status ek_replace_file(const char *path, ek_file_contents contents) {
  return ek_replace_file_via(path, NULL, contents);
}
