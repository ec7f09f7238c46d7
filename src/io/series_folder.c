/* A snapshot is written as a draft, and published as a hard link to it. The draft stays until the index is committed.
 * So a file that the index does not name is known to be a killed writer's only if it is one file with its draft.
 * The drafts always have consecutive numbers that border on the index's count, so no listing is needed to find them. */
#include "io/series_folder.h"

#include "base/error.h"
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

ek_series_path ek_index_path(const char *folder) {
  ek_series_path path;
  snprintf(path.text, sizeof path.text, "%s/" EK_INDEX_NAME, folder);
  return path;
}

ek_series_path ek_snapshot_path(const char *folder, ek_index number) {
  ek_series_path path;
  snprintf(path.text, sizeof path.text, "%s/%06" PRId64 ".npy", folder, number);
  return path;
}

ek_series_path ek_draft_path(const char *folder, ek_index number) {
  ek_series_path path;
  snprintf(path.text, sizeof path.text, "%s/.einkorn-series-%06" PRId64 ".tmp", folder, number);
  return path;
}

static ek_status lock_folder(int *lock, const char *folder, int operation) {
  *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (*lock < 0) return ek_system_error();
  (void)TEMP_FAILURE_RETRY(flock(*lock, operation));
  return EK_OK;
}

ek_status ek_series_lock(int *lock, const char *folder) { return lock_folder(lock, folder, LOCK_EX); }

/* Closing is not enough: the child of another thread's fork would go on holding the lock. */
void ek_series_unlock(int lock) {
  (void)flock(lock, LOCK_UN);
  close(lock);
}

/* Unlike access, it counts a symbolic link that leads nowhere. */
static bool exists(const char *path) {
  struct stat about;
  return lstat(path, &about) == 0;
}

static ek_status refuse_snapshots(const char *folder) {
  DIR *const listing = opendir(folder);
  if (!listing) return ek_system_error();
  ek_status status = EK_OK;
  for (const struct dirent *entry; !status && (entry = readdir(listing));) {
    const size_t digits = strspn(entry->d_name, "0123456789");
    if (digits == 6 && !strcmp(entry->d_name + digits, ".npy"))
      status =
          ek_error_set(EK_ERROR_FORMAT,
                       "it has snapshots but no " EK_INDEX_NAME ": %s is one. Restore the index, or use a new folder.",
                       entry->d_name);
  }
  closedir(listing);
  return status;
}

ek_status ek_series_start(const char *folder) {
  if (mkdir(folder, 0777) != 0 && errno != EEXIST) return ek_system_error();
  int lock = -1;
  ek_status status = ek_series_lock(&lock, folder);
  if (status) return status;
  const ek_series_path index = ek_index_path(folder);
  if (!exists(index.text)) {
    status = errno == ENOENT ? refuse_snapshots(folder) : ek_error_set(EK_ERROR_IO, EK_INDEX_NAME ": %m.");
    if (!status) status = ek_index_file_write(&(ek_index_file){0}, index.text, 0);
    (void)fsync(lock); /* not every file system can flush a folder */
  }
  ek_series_unlock(lock);
  return status;
}

/* A read that overlaps an append can see parts of two versions. That does not parse, and is tried again with the
 * writers kept out. */
ek_status ek_series_read(ek_index_file *file, const char *folder) {
  ek_status status = ek_index_file_read(file, ek_index_path(folder).text);
  int lock = -1;
  if (status != EK_ERROR_FORMAT || (status = lock_folder(&lock, folder, LOCK_SH))) return status;
  status = ek_index_file_read(file, ek_index_path(folder).text);
  ek_series_unlock(lock);
  return status;
}

ek_status ek_series_publish(const char *folder, ek_index number) {
  const ek_series_path draft = ek_draft_path(folder, number), snapshot = ek_snapshot_path(folder, number);
  if (link(draft.text, snapshot.text) == 0) return EK_OK;
  const int error = errno;
  if (exists(snapshot.text)) return EK_ERROR_CONFLICT;

  /* Without hard links nothing proves whose the snapshot is, so it stays even if the commit fails. */
  const bool lacks_links = error == EPERM || error == ENOTSUP || error == ENOSYS;
  errno = error;
  if (lacks_links && rename(draft.text, snapshot.text) == 0) return EK_OK;
  return ek_error_set(EK_ERROR_IO, "%s: %m.", snapshot.text);
}

static bool same_file(const char *a, const char *b) {
  struct stat of_a, of_b;
  return lstat(a, &of_a) == 0 && lstat(b, &of_b) == 0 && of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
}

/* Each loop removes the draft that is farthest from the count first, so that a kill here leaves no gap either. */
void ek_series_clean_up(const char *folder, ek_index count) {
  ek_index low = count, high = count;
  while (low > 0 && exists(ek_draft_path(folder, low - 1).text)) low--;
  while (exists(ek_draft_path(folder, high).text)) high++;
  for (; low < count; low++) unlink(ek_draft_path(folder, low).text);
  while (high-- > count) {
    const ek_series_path draft = ek_draft_path(folder, high), snapshot = ek_snapshot_path(folder, high);
    if (same_file(draft.text, snapshot.text)) unlink(snapshot.text);
    unlink(draft.text);
  }
}
