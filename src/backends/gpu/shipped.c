/* An image is found by a digest of all the source that it was compiled from, so a stale one can never run. The file's
 * list of variants only tells a stale file from an incomplete one, and says what to prepare. */
#include "backends/gpu/shipped.h"

#include "backends/gpu/history.h"
#include "base/error.h"
#include "base/settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STALE \
  "\"%s\" is stale: kernel '%s' was compiled from other source, by another build of Einkorn, or with another 'fma'."
#define REMEDY "Make the file again with --einkorn-precompile"

static ek_archive archive;
static char path[PATH_MAX]; /* empty if there is no file */
static bool looked;
static atomic_bool warned;

/* The file is code that will run, and the program may stand in a folder that anyone can write. */
static ek_status check_owner(const struct stat *file) {
  struct stat program;
  const bool same_owner = stat(EK_OWN_PROGRAM, &program) == 0 && file->st_uid == program.st_uid;
  if (same_owner || file->st_uid == geteuid() || file->st_uid == 0) return EK_OK;
  return ek_error_set(EK_ERROR_IO,
                      "\"%s\" belongs neither to you nor to the program's owner. To trust it, name it in "
                      "EINKORN_KERNELS.",
                      path);
}

static void open_beside_program(void) {
  static const char suffix[] = ".kernels";
  const ssize_t length = readlink(EK_OWN_PROGRAM, path, sizeof path - sizeof suffix);
  if (length > 0) memcpy(path + length, suffix, sizeof suffix);
  struct stat file;
  if (length > 0 && stat(path, &file) == 0) {
    if (!check_owner(&file) && !ek_archive_read(&archive, path)) return;
    ek_warn("the program's kernel file is ignored, because %s", ek_last_error());
  }
  *path = '\0';
}

ek_status ek_shipped_open(void) {
  const char *const chosen = ek_config.kernels;
  if (looked || !strcmp(chosen, "off")) return EK_OK;
  if (*chosen) {
    const ek_status status = ek_archive_read(&archive, chosen);
    if (status) return ek_error_set(status, "the kernel file %s", ek_last_error());
    (void)snprintf(path, sizeof path, "%s", chosen);
  } else {
    open_beside_program();
  }
  looked = true;
  return EK_OK;
}

void ek_shipped_close(void) {
  ek_archive_free(&archive);
  *path = '\0';
  looked = false;
  warned = false;
}

ek_archive *ek_shipped(void) { return *path ? &archive : NULL; }

const char *ek_shipped_arch(int (*rate)(const char *arch, const void *gpu), const void *gpu) {
  enum { LONGEST_LIST = 256 };
  const char *best = NULL;
  int highest = 0;
  ek_text all = {0};
  for (const ek_archive_member *member = archive.first; member; member = member->next) {
    if (member->kind != EK_MEMBER_IMAGE) continue;
    const int rating = rate(member->name, gpu);
    if (rating > highest) best = member->name, highest = rating;
    if (all.length < LONGEST_LIST && !strstr(ek_text_string(&all), member->name))
      ek_text_printf(&all, "%s%.32s", all.length ? ", " : "", member->name);
  }
  if (!best && *path)
    ek_error_set(EK_ERROR_UNAVAILABLE, "\"%s\" has code for %s, which this GPU cannot run.", path,
                 all.length ? all.data : "no architecture");
  ek_text_free(&all);
  return best;
}

static int is_same(const char *arch, const void *own) { return !strcmp(arch, own); }

ek_status ek_shipped_choose(ek_target *target, const char *no_compiler) {
  char reason[1024];
  (void)snprintf(reason, sizeof reason, "%s", no_compiler ? no_compiler : "");
  target->shipped_arch = ek_shipped_arch(is_same, target->arch);
  target->no_compiler = no_compiler != NULL;
  if (!no_compiler || target->shipped_arch) return EK_OK;
  if (!*path) return ek_error_set(EK_ERROR_UNAVAILABLE, "%s", reason);
  return ek_error_set(EK_ERROR_UNAVAILABLE,
                      "%s Make it again with --einkorn-arch=%s.\nNor can kernels be compiled here: %s", ek_last_error(),
                      target->arch, reason);
}

bool ek_shipped_image(ek_image *image, const char *arch, ek_digest source) {
  const ek_archive_member *member = NULL;
  while ((member = ek_archive_find(&archive, EK_MEMBER_IMAGE, source, member)))
    if (!arch || !strcmp(member->name, arch)) break;
  char *const data = member ? calloc(member->size + 1, 1) : NULL; /* an image may be text, which must end */
  if (data)
    *image = (ek_image){.data = memcpy(data, member->data, member->size), .size = member->size, .shipped = true};
  return data != NULL;
}

ek_status ek_shipped_refuse(const ek_plan *plan) {
  const ek_kernel_site *const site = &plan->site;
  if (ek_archive_find(&archive, EK_MEMBER_VARIANT, ek_signature_of(plan->kernel), NULL))
    return ek_error_set(EK_ERROR_UNAVAILABLE, STALE " There is no device compiler here. " REMEDY ".", path, site->name);
  return ek_error_set(
      EK_ERROR_UNAVAILABLE, "kernel '%s' (%s:%d) is missing from \"%s\", and there is no device compiler here. %s",
      site->name, site->file, site->line, path,
      plan->kernel->version == 1
          ? "It was built with the headers of Einkorn 1.0, which cannot be compiled ahead of time. "
            "Rebuild it with today's, and make the file again."
          : REMEDY ". If the program opens this kernel's library itself, name that in LD_PRELOAD then.");
}

void ek_shipped_warn_if_stale(const ek_plan *plan, const ek_traits *traits) {
  const ek_archive_member variant = ek_variant_member(plan, traits);
  if (ek_archive_has(&archive, &variant) && !atomic_exchange(&warned, true))
    ek_warn(STALE " What has changed is compiled as it is launched. " REMEDY ".", path, plan->site.name);
}
