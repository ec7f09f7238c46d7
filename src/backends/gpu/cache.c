/* An entry is written under a temporary name and renamed, so a reader sees all of it or nothing. It is not synced: what
 * a crash leaves behind fails its checksum. An entry is code that will run, so it is believed only if nobody but its
 * reader, or root, can have written it. */
#include "backends/gpu/cache.h"

#include "base/file.h"
#include "base/settings.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC 'E', 'K', 'K', 'C'
#define SUFFIX ".kernel"

enum {
  FORMAT_VERSION = 1,
  KEY_DIGITS = 32,
  NAME_SIZE = KEY_DIGITS + sizeof SUFFIX ".XXXXXX",
  ENTRY_LIMIT = 256 << 20,
  CHECKS_PER_FILLING = 256 /* how often the folder is measured while stores add up to its cap */
};

/* False if there is to be no cache. */
static bool find_folder(char folder[PATH_MAX]) {
  const char *chosen = ek_config.cache_dir, *xdg = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
  int length = 0;
  if (strcmp(chosen, "off") == 0) return false;
  if (*chosen)
    length = snprintf(folder, PATH_MAX, "%s", chosen);
  else if (xdg && *xdg == '/')
    length = snprintf(folder, PATH_MAX, "%s/einkorn", xdg);
  else if (home && *home)
    length = snprintf(folder, PATH_MAX, "%s/.cache/einkorn", home);
  return length > 0 && length < PATH_MAX;
}

static bool find_entry(char path[PATH_MAX], const char *folder, ek_digest key, const char *ending) {
  const int length = snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX "%s", folder, (uint64_t)(key >> 64),
                              (uint64_t)key, ending);
  return length > 0 && length < PATH_MAX;
}

static ek_cache_header header_for(ek_digest key, const void *image, size_t size) {
  return (ek_cache_header){{MAGIC}, FORMAT_VERSION, size, key, ek_digest_bytes(EK_DIGEST_START, image, size)};
}

bool ek_cache_entry_is_sound(const void *entry, size_t size, ek_digest key) {
  if (size <= sizeof(ek_cache_header)) return false;
  const ek_cache_header expected = header_for(key, (const char *)entry + sizeof expected, size - sizeof expected);
  return memcmp(entry, &expected, sizeof expected) == 0;
}

/* Loading. */

static bool is_believable(const struct stat *file) {
  return S_ISREG(file->st_mode) && (file->st_uid == geteuid() || file->st_uid == 0) &&
         !(file->st_mode & (S_IWGRP | S_IWOTH)) && file->st_size > 0 && file->st_size <= ENTRY_LIMIT;
}

void *ek_cache_load(size_t *size, ek_digest key) {
  char folder[PATH_MAX], path[PATH_MAX];
  if (!find_folder(folder) || !find_entry(path, folder, key, "")) return NULL;
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return NULL;

  struct stat status;
  const size_t whole = fstat(file, &status) == 0 && is_believable(&status) ? (size_t)status.st_size : 0;
  char *entry = whole ? malloc(whole) : NULL;
  if (entry && !ek_read_all(file, entry, whole) && ek_cache_entry_is_sound(entry, whole, key)) {
    *size = whole - sizeof(ek_cache_header);
    memmove(entry, entry + sizeof(ek_cache_header), *size);
    (void)futimens(file, NULL); /* it is now the last to be evicted */
  } else {
    free(entry);
    entry = NULL;
  }
  close(file);
  return entry;
}

/* Evicting. */

typedef struct listed_file {
  int64_t used, size;
  char name[NAME_SIZE];
} listed_file;

/* An entry, or a temporary file that a killed process may have left. Nothing else in the folder is touched. */
static bool is_ours(const char *name) {
  return strspn(name, "0123456789abcdef") == KEY_DIGITS && strlen(name) < NAME_SIZE &&
         ek_starts_with(name + KEY_DIGITS, SUFFIX);
}

static int oldest_first(const void *left, const void *right) {
  const listed_file *a = left, *b = right;
  return (a->used > b->used) - (a->used < b->used);
}

static void evict(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing) return;
  ek_text list = {0}; /* of listed_file */
  int64_t total = 0;
  for (const struct dirent *found; (found = readdir(listing));) {
    struct stat status;
    if (!is_ours(found->d_name) || fstatat(dirfd(listing), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    listed_file file = {.used = status.st_mtim.tv_sec * INT64_C(1000000) + status.st_mtim.tv_nsec / 1000,
                        .size = status.st_size};
    memcpy(file.name, found->d_name, strlen(found->d_name));
    ek_text_append(&list, (const char *)&file, sizeof file);
    total += file.size;
  }
  if (total > ek_config.cache_size && list.data && !list.failed) {
    listed_file *files = (listed_file *)(void *)list.data;
    const size_t count = list.length / sizeof *files;
    qsort(files, count, sizeof *files, oldest_first);
    /* The eighth that is freed is room for the stores until the next check. */
    for (size_t i = 0; i + 1 < count && total > ek_config.cache_size - ek_config.cache_size / 8; i++) {
      (void)unlinkat(dirfd(listing), files[i].name, 0);
      total -= files[i].size;
    }
  }
  ek_text_free(&list);
  closedir(listing);
}

/* Storing. */

static void make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    (void)mkdir(path, S_IRWXU);
    *slash = '/';
  }
}

/* Writing past RLIMIT_FSIZE would raise a signal that ends the process. */
static bool fits(size_t size) {
  struct rlimit limit;
  return size <= ENTRY_LIMIT && (int64_t)size <= ek_config.cache_size && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
         size <= limit.rlim_cur;
}

void ek_cache_store(ek_digest key, const void *image, size_t size) {
  char folder[PATH_MAX], path[PATH_MAX], temporary[PATH_MAX];
  const ek_cache_header header = header_for(key, image, size);
  if (!fits(sizeof header + size) || !find_folder(folder) || !find_entry(path, folder, key, "") ||
      !find_entry(temporary, folder, key, ".XXXXXX"))
    return;
  make_folders(path);
  const int file = mkostemp(temporary, O_CLOEXEC);
  if (file < 0) return;
  const bool written = !ek_write_all(file, (const char *)&header, sizeof header) && !ek_write_all(file, image, size);
  if (close(file) != 0 || !written || rename(temporary, path) != 0) (void)unlink(temporary);

  /* Listing a large folder takes longer than a compilation, so a store does it by lot, weighted by its size. */
  if (header.checksum % (uint64_t)ek_config.cache_size < (sizeof header + size) * CHECKS_PER_FILLING) evict(folder);
}
