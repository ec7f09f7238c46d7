/* The file index.txt of a series. A writer reads and writes only its end, so an append takes constant time. Whenever
 * the writer dies, the file reads as it was or with all the new rows. Errors are set, not raised. */
#ifndef EK_IO_INDEX_FILE_H
#define EK_IO_INDEX_FILE_H

#include "io/series_index.h"

#include <sys/stat.h>

#define EK_INDEX_NAME "index.txt"

/* The index, and what the file was like when the two last agreed. All zeros is a file that has not been read. */
typedef struct ek_index_file {
  ek_series_index index;
  struct stat seen;
  size_t rows_end;  /* where the count line starts, if it ends the file as Einkorn writes it; else 0 */
  char anchor[128]; /* the bytes before that, by which to recognise the file */
  size_t anchor_size;
} ek_index_file;

/* Brings the index up to date with the file. If that has only grown, reads only what is new. A failure changes
 * nothing. */
ek_status ek_index_file_read(ek_index_file *file, const char *path);

/* Stores the rows from number `first` on, which the file lacks. The caller holds the folder's lock, and has read the
 * file under it. After a failure only another read can tell whether the file has the rows. */
ek_status ek_index_file_write(ek_index_file *file, const char *path, ek_index first);

#endif
