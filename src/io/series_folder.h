/* The files of a series. No file is replaced or removed unless a series writer made it and no index ever named it.
 * Errors are set, not raised. */
#ifndef EK_IO_SERIES_FOLDER_H
#define EK_IO_SERIES_FOLDER_H

#include "io/index_file.h"

#include <limits.h>

/* A folder's name may be this long, which leaves room for those of its files. */
enum { EK_LONGEST_SERIES_FOLDER = PATH_MAX - 64 };

typedef struct ek_series_path {
  char text[PATH_MAX];
} ek_series_path;
ek_series_path ek_index_path(const char *folder);
ek_series_path ek_snapshot_path(const char *folder, ek_index number);

/* Where a snapshot is written before it gets its own name. */
ek_series_path ek_draft_path(const char *folder, ek_index number);

/* Opens the folder and waits for other writers, where the file system has locks. Unlocking, or dying, lets the next one
 * in. */
ek_status ek_series_lock(int *lock, const char *folder);
void ek_series_unlock(int lock);

/* Makes the folder and an empty index, unless there is an index. Refuses a folder that has snapshots and no index. */
ek_status ek_series_start(const char *folder);

/* Reads the index without the lock. */
ek_status ek_series_read(ek_index_file *file, const char *folder);

/* Gives a draft the snapshot's name as well. EK_ERROR_CONFLICT, with no message, if a file has that name. */
ek_status ek_series_publish(const char *folder, ek_index number);

/* Ends the latest append, given the count of the index on disk. It removes the drafts, and the snapshots that were
 * published from them and never committed. The caller holds the lock. */
void ek_series_clean_up(const char *folder, ek_index count);

#endif
