/* A variant is stored as its kernel's signature and its traits. Stored traits only ever say what to compile, and a
 * launch still compares them with its own, so an outdated entry wastes time and changes no result. */
#include "backends/gpu/history.h"

#include "backends/gpu/cache.h"
#include "base/error.h"
#include "base/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* A history takes in older variants only up to these limits, so those that are no longer launched drop out. */
enum { OLDER_FOR_A_KERNEL = 8, OLDER_IN_ALL = 4096 };

static ek_archive launched, recorded;

static ek_digest digest_file_name(ek_digest digest, const char *path) {
  const char *const slash = strrchr(path, '/');
  return ek_digest_string(digest, slash ? slash + 1 : path);
}

/* Each translation unit that includes a header has its own copy of the kernels there. The marks tell most apart. */
ek_digest ek_signature_of(const ek_kernel_ *kernel) {
  const uint64_t shape[] = {kernel->pattern, (uint64_t)kernel->rank, kernel->checked, kernel->args_size};
  ek_digest digest = ek_digest_bytes(ek_digest_string(EK_DIGEST_START, kernel->name), shape, sizeof shape);
  const ek_mark_ *last = *kernel->unit;
  while (last && last->next) last = last->next;
  return digest_file_name(digest_file_name(digest, kernel->file), last ? last->file : "");
}

ek_archive_member ek_variant_member(const ek_plan *plan, const ek_traits *traits) {
  return (ek_archive_member){.key = ek_signature_of(plan->kernel),
                             .kind = EK_MEMBER_VARIANT,
                             .name = plan->site.name,
                             .data = traits,
                             .size = ek_traits_size(traits)};
}

void ek_history_note(const ek_plan *plan, const ek_traits *traits, bool on_gpu) {
  if (plan->site.merge) return; /* no later run could find it before it is made */
  const ek_archive_member variant = ek_variant_member(plan, traits);
  if (on_gpu) ek_archive_add(&launched, &variant, EK_MOST_VARIANTS);
  if (*ek_config.record) ek_archive_add(&recorded, &variant, EK_MOST_VARIANTS);
}

/* The history. */

static ek_digest history_key(void) {
  char program[PATH_MAX];
  const ssize_t length = readlink(EK_OWN_PROGRAM, program, sizeof program);
  return ek_digest_bytes(ek_digest_string(EK_DIGEST_START, "history"), program, length > 0 ? (size_t)length : 0);
}

void ek_history_recall(ek_archive *variants) {
  size_t size = 0;
  void *const bytes = ek_cache_load(&size, history_key());
  if (bytes) (void)ek_archive_decode(variants, bytes, size);
  free(bytes);
}

/* A run that launched nothing new writes nothing. */
static void save_history(void) {
  ek_archive older = {0};
  ek_history_recall(&older);
  const ek_archive_member *fresh = launched.first;
  while (fresh && ek_archive_has(&older, fresh)) fresh = fresh->next;
  if (fresh) {
    for (const ek_archive_member *old = older.first; old && launched.table.count < OLDER_IN_ALL; old = old->next)
      ek_archive_add(&launched, old, OLDER_FOR_A_KERNEL);
    ek_text bytes = {0};
    ek_archive_encode(&bytes, &launched);
    if (!bytes.failed) ek_cache_store(history_key(), bytes.data, bytes.length);
    ek_text_free(&bytes);
  }
  ek_archive_free(&older);
}

/* The recording. */

/* The ranks of a job add to one file. Each replaces it, so they lock its folder. Closing the result unlocks that. */
static int lock_folder_of(const char *path) {
  char copy[PATH_MAX];
  (void)snprintf(copy, sizeof copy, "%s", path);
  const int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) (void)TEMP_FAILURE_RETRY(flock(folder, LOCK_EX));
  return folder;
}

static ek_status save_recording(const char *path) {
  const int lock = lock_folder_of(path);
  ek_archive all = {0};
  ek_status status = access(path, F_OK) == 0 ? ek_archive_read(&all, path) : EK_OK;
  for (const ek_archive_member *variant = recorded.first; variant; variant = variant->next)
    ek_archive_add(&all, variant, EK_MOST_VARIANTS);
  all.failed |= recorded.failed;
  if (!status) status = ek_archive_write(&all, path);
  ek_archive_free(&all);
  if (lock >= 0) close(lock);
  return status ? ek_error_set(status, "the recording %s", ek_last_error()) : EK_OK;
}

ek_status ek_history_save(void) {
  if (launched.first) save_history();
  const ek_status status = *ek_config.record ? save_recording(ek_config.record) : EK_OK;
  ek_archive_free(&launched);
  ek_archive_free(&recorded);
  return status;
}
