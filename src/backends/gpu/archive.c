/* A file is checked whole before any of it is believed, and reading takes time and memory in proportion to its size. */
#include "backends/gpu/archive.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "EKKERNEL"

enum { FORMAT_VERSION = 1 };

typedef struct file_header {
  char magic[8];
  uint64_t version;
  uint64_t size; /* of the members, which follow */
  uint64_t count;
  ek_digest checksum; /* of the members */
} file_header;

/* The name follows, with its terminator, and then the data. */
typedef struct member_header {
  ek_digest key;
  uint32_t kind, name_size;
  uint64_t data_size;
} member_header;

/* In memory. */

static void insert(ek_archive *archive, const ek_archive_member *member) {
  const size_t name_size = strlen(member->name) + 1;
  ek_archive_member *const copy = malloc(sizeof *copy + member->size + name_size);
  archive->failed |= !copy;
  if (!copy) return;
  *copy = *member;
  copy->data = memcpy(copy + 1, member->data, member->size);
  copy->name = memcpy((char *)(copy + 1) + member->size, member->name, name_size);
  copy->next = archive->first;
  archive->first = copy;
  ek_table_insert(&archive->table, &copy->link, ek_table_hash(0, &copy->key, sizeof copy->key));
}

static int compare(const ek_archive_member *a, const ek_archive_member *b) {
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  if (a->size != b->size) return a->size < b->size ? -1 : 1;
  const int names = strcmp(a->name, b->name);
  return names ? names : memcmp(a->data, b->data, a->size);
}

const ek_archive_member *ek_archive_find(ek_archive *archive, ek_archive_member_kind kind, ek_digest key,
                                         const ek_archive_member *after) {
  ek_link *link = after ? after->link.next : ek_table_chain(&archive->table, ek_table_hash(0, &key, sizeof key));
  for (; link; link = link->next) {
    const ek_archive_member *const member = EK_ITEM_OF(link, ek_archive_member, link);
    if (member->kind == kind && member->key == key) return member;
  }
  return NULL;
}

/* Whether there is an equal member, or `most` with this kind and key. */
static bool has_enough(ek_archive *archive, const ek_archive_member *member, size_t most) {
  for (const ek_archive_member *known = NULL; (known = ek_archive_find(archive, member->kind, member->key, known));)
    if (!--most || !compare(known, member)) return true;
  return false;
}

bool ek_archive_has(ek_archive *archive, const ek_archive_member *member) {
  return has_enough(archive, member, SIZE_MAX);
}

void ek_archive_add(ek_archive *archive, const ek_archive_member *member, size_t most) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  if (!has_enough(archive, member, most)) insert(archive, member);
  pthread_mutex_unlock(&lock);
}

void ek_archive_free(ek_archive *archive) {
  ek_table_free(&archive->table);
  for (ek_archive_member *member = archive->first, *next = NULL; member; member = next)
    next = member->next, free(member);
  *archive = (ek_archive){0};
}

/* Writing. */

static int compare_listed(const void *a, const void *b) {
  return compare(*(const ek_archive_member *const *)a, *(const ek_archive_member *const *)b);
}

void ek_archive_encode(ek_text *bytes, const ek_archive *archive) {
  file_header header = {.version = FORMAT_VERSION};
  const ek_archive_member **const sorted = (const ek_archive_member **)calloc(archive->table.count + 1, sizeof *sorted);
  bytes->failed |= !sorted || archive->failed;
  if (!sorted) return;
  for (const ek_archive_member *member = archive->first; member; member = member->next) sorted[header.count++] = member;
  qsort((void *)sorted, header.count, sizeof *sorted, compare_listed);

  const size_t start = bytes->length;
  ek_text_append(bytes, (const char *)&header, sizeof header);
  for (const ek_archive_member **member = sorted; *member; member++) {
    const member_header head = {(*member)->key, (*member)->kind, (uint32_t)strlen((*member)->name) + 1,
                                (*member)->size};
    ek_text_append(bytes, (const char *)&head, sizeof head);
    ek_text_append(bytes, (*member)->name, head.name_size);
    ek_text_append(bytes, (*member)->data, head.data_size);
  }
  free((void *)sorted);
  if (bytes->failed) return;
  memcpy(header.magic, MAGIC, sizeof header.magic);
  header.size = bytes->length - start - sizeof header;
  header.checksum = ek_digest_bytes(EK_DIGEST_START, bytes->data + start + sizeof header, header.size);
  memcpy(bytes->data + start, &header, sizeof header);
}

ek_status ek_archive_write(const ek_archive *archive, const char *path) {
  ek_text bytes = {0};
  ek_archive_encode(&bytes, archive);
  const ek_status status =
      bytes.failed ? ek_error_set(EK_ERROR_MEMORY, "there is no host memory for its contents.")
                   : ek_replace_file(path, (ek_file_contents){.body = bytes.data, .body_size = bytes.length});
  ek_text_free(&bytes);
  return status ? ek_error_set(status, "\"%s\" cannot be written: %s", path, ek_last_error()) : EK_OK;
}

/* Reading. */

static ek_status run_out_of_memory(void) { return ek_error_set(EK_ERROR_MEMORY, "there is no host memory for it."); }

/* `start` holds the header, if `size`, which is the whole file's, has room for one. */
static ek_status read_header(file_header *header, const void *start, size_t size) {
  if (size >= sizeof *header) memcpy(header, start, sizeof *header);
  if (size < sizeof *header || memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
    return ek_error_set(EK_ERROR_FORMAT, "it is not a file of Einkorn's kernels.");
  if (header->version != FORMAT_VERSION)
    return ek_error_set(EK_ERROR_FORMAT, "it has format %lu, and this library reads format %d. Make it again.",
                        header->version, FORMAT_VERSION);
  if (header->size != size - sizeof *header)
    return ek_error_set(EK_ERROR_FORMAT,
                        "it is damaged: %zu bytes follow its header, and %lu were written. Copy or make it again.",
                        size - sizeof *header, header->size);
  return EK_OK;
}

/* Takes one member from the front of the bytes. False if they do not begin with one. */
static bool take_member(ek_archive_member *member, const char **bytes, size_t *size) {
  member_header head;
  if (*size < sizeof head) return false;
  memcpy(&head, *bytes, sizeof head);
  const char *const name = *bytes + sizeof head;
  const size_t left = *size - sizeof head;
  if (head.kind != EK_MEMBER_VARIANT && head.kind != EK_MEMBER_IMAGE) return false;
  if (head.name_size > left || strnlen(name, head.name_size) + 1 != head.name_size) return false;
  if (!head.data_size || head.data_size > left - head.name_size) return false;
  *member = (ek_archive_member){.key = head.key,
                                .kind = (ek_archive_member_kind)head.kind,
                                .name = name,
                                .data = name + head.name_size,
                                .size = head.data_size};
  *bytes = name + head.name_size + head.data_size;
  *size = left - head.name_size - head.data_size;
  return true;
}

ek_status ek_archive_decode(ek_archive *archive, const void *bytes, size_t size) {
  file_header header;
  ek_status status = read_header(&header, bytes, size);
  if (status) return status;
  const char *rest = (const char *)bytes + sizeof header;
  size -= sizeof header;
  if (header.checksum != ek_digest_bytes(EK_DIGEST_START, rest, size))
    return ek_error_set(EK_ERROR_FORMAT, "it is damaged: its checksum is wrong. Copy or make it again.");
  for (ek_archive_member member; take_member(&member, &rest, &size);) insert(archive, &member);
  if (archive->failed)
    status = run_out_of_memory();
  else if (size || archive->table.count != header.count)
    status = ek_error_set(EK_ERROR_FORMAT, "it is damaged: %zu of its %lu members can be read. Copy or make it again.",
                          archive->table.count, header.count);
  if (status) ek_archive_free(archive);
  return status;
}

/* The header comes first, so that a large file of another kind is refused without being read. */
static ek_status read_open_file(ek_archive *archive, int file) {
  struct stat about;
  if (fstat(file, &about) != 0) return ek_system_error();
  if (!S_ISREG(about.st_mode)) return ek_error_set(EK_ERROR_IO, "it is not a regular file.");
  const size_t size = (size_t)about.st_size;
  file_header start = {0}, header;
  ek_status status = ek_read_all(file, (char *)&start, ek_min_size(size, sizeof start));
  if (!status) status = read_header(&header, &start, size);
  if (status) return status;
  char *const bytes = malloc(size);
  if (!bytes) return run_out_of_memory();
  memcpy(bytes, &start, sizeof start);
  status = ek_read_all(file, bytes + sizeof start, size - sizeof start);
  if (!status) status = ek_archive_decode(archive, bytes, size);
  free(bytes);
  return status;
}

ek_status ek_archive_read(ek_archive *archive, const char *path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const ek_status status = file < 0 ? ek_system_error() : read_open_file(archive, file);
  if (file >= 0) close(file);
  return status ? ek_error_set(status, "\"%s\" cannot be read: %s", path, ek_last_error()) : EK_OK;
}
