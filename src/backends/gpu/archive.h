/* An archive: a set of variants and images, in memory or as a file. A kernel file, a recording and a program's history
 * are all archives, and docs/ahead-of-time.md specifies their format. Errors are set, not raised. */
#ifndef EK_BACKENDS_GPU_ARCHIVE_H
#define EK_BACKENDS_GPU_ARCHIVE_H

#include "base/digest.h"
#include "base/table.h"
#include "base/text.h"

#include <einkorn/kernel/status.h>

typedef enum ek_archive_member_kind {
  EK_MEMBER_VARIANT = 1, /* the key is a kernel's signature, the name is the kernel's, and the data are traits */
  EK_MEMBER_IMAGE        /* the key is a digest of the source, and the name is the architecture */
} ek_archive_member_kind;

typedef struct ek_archive_member {
  ek_digest key;
  ek_archive_member_kind kind;
  const char *name;
  const void *data;
  size_t size;

  /* The archive's own. */
  ek_link link;
  struct ek_archive_member *next;
} ek_archive_member;

/* All zeros is the empty archive. Running out of memory is sticky, and reported when the archive is written. */
typedef struct ek_archive {
  ek_table table;
  ek_archive_member *first;
  bool failed;
} ek_archive;

/* Copies the member in, unless it is there already or `most` others have its kind and key. Any number of threads may
 * add at once, while none reads. */
void ek_archive_add(ek_archive *archive, const ek_archive_member *member, size_t most);

/* The next member with this kind and key, or NULL. `after` is NULL for the first. */
const ek_archive_member *ek_archive_find(ek_archive *archive, ek_archive_member_kind kind, ek_digest key,
                                         const ek_archive_member *after);

/* Whether it has a member of the same kind, key, name and data. */
bool ek_archive_has(ek_archive *archive, const ek_archive_member *member);

void ek_archive_free(ek_archive *archive);

/* Appends the file's bytes. They depend on the members alone, and not on the order in which those were added. */
void ek_archive_encode(ek_text *bytes, const ek_archive *archive);

/* These fill an empty archive, and a failure leaves it empty. The bytes may be anything, with any alignment. */
ek_status ek_archive_decode(ek_archive *archive, const void *bytes, size_t size);
ek_status ek_archive_read(ek_archive *archive, const char *path);

/* Replaces the file whole, or not at all. */
ek_status ek_archive_write(const ek_archive *archive, const char *path);

#endif
